//! What netcode, renderers and tools need to know of any event, so that none of them works it out again.
//!
//! One match names every variant, so a new event is a compile error here until it has its answers.

use glam::Vec3;

use super::Event;
use crate::{BodyId, FireId, PlayerId, ProjectileId, StackId};

/// What an event happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A character, a buildable or another body.
    Body(BodyId),
    /// A player other than the one who acted, where the event names no body.
    Player(PlayerId),
    /// A projectile.
    Projectile(ProjectileId),
    /// A stack on the ground.
    Stack(StackId),
    /// A fire.
    Fire(FireId),
}

/// Who is told of an event in a networked game. It is exhaustive, so that no netcode overlooks a new kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    /// Clients work it out for themselves, or have no use for it.
    Nobody,
    /// It is private, and must arrive.
    Involved {
        /// This player is told.
        player: Option<PlayerId>,
        /// So is the player who has this body, if that is another.
        victim: Option<BodyId>,
    },
    /// Everyone who sees the place, and the [actor](Event::actor) anywhere. Send them [`Event::public`]. It must arrive.
    Witnesses(Place),
    /// A cue: this player must get it, and those who see them may miss it.
    Onlookers(PlayerId),
    /// A cue for those who can hear it, which they may miss.
    Listeners {
        /// Where the sound is.
        at: Vec3,
        /// Metres that it carries for the rules.
        radius: f32,
    },
}

/// Where an event is seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// At a point.
    Point(Vec3),
    /// Wherever this body is.
    Body(BodyId),
    /// Wherever this player is.
    Player(PlayerId),
}

#[derive(Clone, Copy)]
struct Facts {
    actor: Option<PlayerId>,
    subject: Option<Subject>,
    position: Option<Vec3>,
    audience: Audience,
    is_predicted: bool,
}

impl Facts {
    /// An event that only its actor is told of.
    fn by(actor: impl Into<Option<PlayerId>>) -> Self {
        let actor = actor.into();
        let audience = Audience::Involved { player: actor, victim: None };
        Self { actor, subject: None, position: None, audience, is_predicted: false }
    }

    /// An event that is told to those who see the player.
    fn seen_on(player: PlayerId) -> Self {
        Self::by(player).told(Audience::Witnesses(Place::Player(player)))
    }

    fn about(self, subject: Subject) -> Self {
        Self { subject: Some(subject), ..self }
    }

    fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    fn seen_at(self, position: Vec3) -> Self {
        self.at(position).told(Audience::Witnesses(Place::Point(position)))
    }

    fn told(self, audience: Audience) -> Self {
        Self { audience, ..self }
    }

    fn told_only(self, player: Option<PlayerId>, victim: Option<BodyId>) -> Self {
        self.told(Audience::Involved { player, victim })
    }

    fn predicted(self) -> Self {
        Self { is_predicted: true, ..self }
    }
}

impl Event {
    #[inline]
    fn facts(&self) -> Facts {
        use Subject::{Body, Fire, Player, Projectile, Stack};
        match *self {
            Self::Joined { player }
            | Self::Refused { player, .. }
            | Self::SkinRejected { player, .. }
            | Self::Moved { player, .. } => Facts::by(player),
            // A connection in that seat would be a later login, which was not there.
            Self::Left { player } => Facts::by(player).told(Audience::Nobody),
            Self::LingerEnded { player, body } => Facts::by(player).about(Body(body)).told(Audience::Nobody),

            // These are also how a client keeps other players' hands and clothes up to date.
            Self::Equipped { player, .. } | Self::PutAway { player, .. } | Self::UseCancelled { player, .. } => {
                Facts::seen_on(player).predicted()
            }
            Self::Worn { player, .. }
            | Self::TookOff { player, .. }
            | Self::GarmentChanged { player, .. }
            | Self::Respawned { player } => Facts::seen_on(player),
            Self::UseStarted { player, witnessed: true, .. } | Self::Released { player, .. } => {
                Facts::seen_on(player).predicted()
            }
            Self::Signal { player, at, target, witnessed, .. } => {
                let told = if witnessed { Facts::seen_on(player) } else { Facts::by(player) };
                Facts { position: at, subject: target.map(Body), ..told }.predicted()
            }
            Self::UseStarted { player, .. } => Facts::by(player).told(Audience::Onlookers(player)).predicted(),
            // Others know how long each phase lasts.
            Self::Ready { player, .. } | Self::UseEnded { player, .. } => Facts::by(player).predicted(),
            Self::MannequinChanged { player, mannequin, .. } => {
                Facts::by(player).about(Body(mannequin)).told(Audience::Witnesses(Place::Body(mannequin)))
            }

            Self::Thrown { player, projectile, at, .. } => {
                Facts::by(player).about(Projectile(projectile)).seen_at(at).predicted()
            }
            Self::Stuck { projectile, at, .. }
            | Self::ProjectileGone { projectile, at, .. }
            | Self::Fumbled { projectile, at, .. } => {
                Facts::by(projectile.thrower).about(Projectile(projectile)).seen_at(at)
            }
            // Clients fly projectiles themselves.
            Self::Bounced { projectile, at, .. } => {
                Facts::by(projectile.thrower).about(Projectile(projectile)).at(at).told(Audience::Nobody)
            }
            Self::ProjectileLaunched { projectile, at, .. } => {
                Facts::by(None).about(Projectile(projectile)).at(at).told_only(Some(projectile.thrower), None)
            }

            Self::Placed { player: None, body, at, .. } => Facts::by(None).about(Body(body)).at(at),
            Self::Placed { player, body, at, .. } => Facts::by(player).about(Body(body)).seen_at(at),
            Self::Salvaged { player, body, .. } => Facts::seen_on(player).about(Body(body)),
            Self::Selected { player, charge }
            | Self::Deselected { player, charge, .. }
            | Self::ChargeSkipped { player, charge, .. } => Facts::by(player).about(Body(charge)),
            Self::ChargeFired { player, charge, at, .. } => Facts::by(player).about(Body(charge)).seen_at(at),
            Self::ChargeTriggered { owner, charge, at, .. } => Facts::by(owner).about(Body(charge)).seen_at(at),

            // Others see the lid, and nothing of what is under it.
            Self::Opened { player, storage } | Self::Closed { player, storage } => {
                Facts::by(player).about(Body(storage)).told(Audience::Witnesses(Place::Body(storage)))
            }
            Self::Stored { player, storage, .. } | Self::Taken { player, storage, .. } => {
                Facts::by(player).about(Body(storage))
            }

            Self::FireStarted { fire, at, instigator, .. } => Facts::by(instigator).about(Fire(fire)).seen_at(at),
            Self::FireEnded { fire, at, .. } => Facts::by(None).about(Fire(fire)).seen_at(at),
            Self::Exploded(ref explosion) => Facts::by(explosion.instigator).seen_at(explosion.at),
            Self::Damaged(ref damage) => Facts::by(damage.instigator)
                .about(Body(damage.target))
                .told_only(damage.instigator, Some(damage.target)),
            Self::Spared { target, .. } => Facts::by(None).about(Body(target)).told(Audience::Nobody),
            Self::Launched { target, .. } => Facts::by(None).about(Body(target)).told_only(None, Some(target)),
            Self::Died(ref death) | Self::Destroyed(ref death) => {
                Facts::by(death.killer.or(death.player)).about(Body(death.target)).seen_at(death.at)
            }
            Self::FlashWentOff { at, instigator, .. } => Facts::by(instigator).seen_at(at),
            Self::Flashed { player, instigator, .. } => {
                Facts::by(instigator).about(Player(player)).told_only(Some(player), None)
            }
            Self::Noise { at, radius } => Facts::by(None).at(at).told(Audience::Listeners { at, radius }),

            // The stacks themselves are replicated as state.
            Self::Dropped { player, stack, at, .. } => Facts::by(player).about(Stack(stack)).at(at),
            Self::Fell { stack, at, .. } => Facts::by(None).about(Stack(stack)).at(at),
            Self::PickedUp { player, stack, .. } => Facts::by(player).about(Stack(stack)),
            Self::ItemCreated { player, .. } | Self::ItemDestroyed { player, .. } => Facts::by(player),
        }
    }

    /// The player who acted or, for harm, who caused it.
    pub fn actor(&self) -> Option<PlayerId> {
        self.facts().actor
    }

    /// What it happened to. For a bounce or a sticking that is the projectile, and the body is its
    /// [`surface`](Self::surface).
    pub fn subject(&self) -> Option<Subject> {
        self.facts().subject
    }

    /// The body that a projectile bounced off or stuck to.
    pub fn surface(&self) -> Option<BodyId> {
        if let Self::Bounced { body, .. } | Self::Stuck { body, .. } = *self { Some(body) } else { None }
    }

    /// Where it happened, for an event that says.
    pub fn position(&self) -> Option<Vec3> {
        self.facts().position
    }

    /// Who is told of it.
    pub fn audience(&self) -> Audience {
        self.facts().audience
    }

    /// Whether its actor's client gives it ahead of the server. See [`predict`](crate::predict). For a game's own useable,
    /// it does so only if that [is predicted](crate::Useable::is_predicted).
    pub fn is_predicted(&self) -> bool {
        self.facts().is_predicted
    }

    /// The event as other players may see it, without skin proofs or plugin data.
    #[must_use]
    pub fn public(&self) -> Self {
        let mut public = self.clone();
        if let Self::Worn { garment, .. } | Self::GarmentChanged { garment, .. } = &mut public {
            *garment = garment.public();
        }
        public
    }
}

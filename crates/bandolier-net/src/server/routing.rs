//! Who is told of each event, and how.

use bandolier::{BodyId, Engine, Event, PlayerId};
use glam::Vec3;

use super::peer::{Owed, Peers};
use super::regions::Reach;
use super::replicate::Replicator;
use crate::Replica;
use crate::wire::messages::{EventOrder, Record};

/// A noise is sent this many times as far as it carries for the rules, so that a game can let its sound die away.
const EARSHOT: f32 = 4.0;

enum Audience {
    /// These players, reliably.
    Players([Option<PlayerId>; 2]),
    /// Everyone who sees the place, and its actor wherever they are, reliably.
    Witnesses(Place),
    /// Some of those who see the place, in a datagram that may be lost.
    Cue(Place, Reach),
    /// Clients work it out themselves, or have no use for it.
    Nobody,
}

enum Place {
    Point(Vec3),
    Body(BodyId),
    Player(PlayerId),
}

fn audience(event: &Event, engine: &Engine) -> Audience {
    match *event {
        Event::UseStarted { player, .. } => Audience::Cue(Place::Player(player), Reach::AllBut(player)),
        Event::Noise { at, radius, .. } => Audience::Cue(Place::Point(at), Reach::Within(radius * EARSHOT, at)),

        // These are also how a client keeps other players' hands and clothes up to date.
        Event::Equipped { player, .. }
        | Event::PutAway { player, .. }
        | Event::UseCancelled { player, .. }
        | Event::Worn { player, .. }
        | Event::TookOff { player, .. }
        | Event::Salvaged { player, .. }
        | Event::Respawned { player, .. } => Audience::Witnesses(Place::Player(player)),
        Event::MannequinChanged { mannequin, .. } => Audience::Witnesses(Place::Body(mannequin)),
        Event::Thrown { at, .. }
        | Event::Stuck { at, .. }
        | Event::ProjectileGone { at, .. }
        | Event::Placed { at, player: Some(_), .. }
        | Event::ChargeFired { at, .. }
        | Event::FlashWentOff { at, .. } => Audience::Witnesses(Place::Point(at)),
        Event::Exploded(ref explosion) => Audience::Witnesses(Place::Point(explosion.at)),
        Event::Died(ref death) | Event::Destroyed(ref death) => Audience::Witnesses(Place::Point(death.at)),

        Event::Damaged(ref damage) => {
            let victim = engine.player_of_body(damage.target);
            Audience::Players([victim, damage.instigator.filter(|&instigator| Some(instigator) != victim)])
        }
        Event::Flashed { player, .. } => Audience::Players([Some(player), None]),
        Event::ProjectileLaunched { projectile, .. } => Audience::Players([Some(projectile.thrower), None]),
        Event::Launched { target, .. } => Audience::Players([engine.player_of_body(target), None]),
        // Whoever has the seat of one who left is a later login, and was not there.
        Event::Bounced { .. } | Event::Spared { .. } | Event::Left { .. } | Event::LingerEnded { .. } => {
            Audience::Nobody
        }
        _ => Audience::Players([event.actor(), None]),
    }
}

impl<R: Replica> Replicator<R> {
    pub(super) fn route(&mut self, order: &mut EventOrder, event: &Event, engine: &Engine, peers: &mut Peers<R>) {
        let tick = self.regions.tick;
        let locate = |place| match place {
            Place::Point(point) => self.regions.existing_at(point),
            Place::Body(body) => self.bodies.region_of(body),
            Place::Player(player) => {
                let player = engine.player(player)?;
                self.bodies.region_of(player.body().or(player.lingering_body())?)
            }
        };
        match audience(event, engine) {
            Audience::Players(players) => {
                for player in players.into_iter().flatten() {
                    let Some(peer) = peers.of_player_mut(player) else { continue };
                    peer.queue_event(tick, *order, event.clone());
                    if matches!(event, Event::Refused { .. }) {
                        peer.owes = peer.owes.max(Owed::Status);
                    }
                }
            }
            Audience::Witnesses(place) => {
                let (region, order) = (locate(place), order.next_public());
                let mut public = event.clone();
                if let Event::Worn { garment, .. } = &mut public {
                    *garment = garment.public();
                }
                if let Some(actor) = event.actor().and_then(|player| peers.of_player_mut(player))
                    && actor.view.is_some_and(|view| !region.is_some_and(|it| view.sees(self.regions.name(it))))
                {
                    actor.queue_event(tick, order, public.clone());
                }
                if let Some(region) = region {
                    self.regions.record::<()>(region, &Record::Event(order, public));
                }
            }
            Audience::Cue(place, reach) => {
                // The actor may not have predicted it, and must not miss it.
                if let Reach::AllBut(actor) = reach
                    && let Some(actor) = peers.of_player_mut(actor)
                {
                    actor.queue_event(tick, *order, event.clone());
                }
                let Some(region) = locate(place) else { return };
                self.regions.cue(region, event, reach);
            }
            Audience::Nobody => {}
        }
    }
}

//! Everything that happens in a tick, reported once each and in order.
//!
//! A tick leaves two lists. Its [`Event`]s say what happened, for effects, logs and game logic. Its [`Change`]s say what
//! state is now different, for saving and replication. Add a variant at the end, and `facts.rs` won't compile until it
//! says whom the event is about and who may know of it.

mod facts;
mod journal;
mod reasons;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::facts::{Audience, Place, Subject};
pub use self::journal::Change;
pub(crate) use self::journal::Journal;
pub use self::reasons::{DestroyReason, DropReason, GoneReason, PutAwayReason};
use crate::items::{ItemId, Slot};
use crate::skins::ProofError;
use crate::support::printable;
use crate::{
    Action, BodyId, Cause, Damage, Death, Explosion, FireId, Garment, MannequinAction, Millis, PlayerId, Projectile,
    ProjectileId, Protection, Refusal, StackId, TargetKind, Tick,
};

/// Something that happened.
///
/// Fields mean the same everywhere: `player` acted, `item` is what with, and `at` is where. Any variant may gain
/// fields, so end each pattern with `..`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are explained once above, and by each variant")]
pub enum Event {
    /// A player came online.
    #[non_exhaustive]
    Joined { player: PlayerId },
    /// A player went offline, keeping what they have.
    #[non_exhaustive]
    Left { player: PlayerId },
    /// A dead player is alive again.
    #[non_exhaustive]
    Respawned { player: PlayerId },
    /// A request changed nothing. A hook or a game's useable can give a `message`: see
    /// [`refusal_message`](Self::refusal_message).
    #[non_exhaustive]
    Refused {
        player: PlayerId,
        reason: Refusal,
        #[serde(default)]
        message: Option<String>,
    },

    /// The equip phase began: the cue for the equip animation.
    #[non_exhaustive]
    Equipped { player: PlayerId, item: ItemId },
    /// The equip phase ended.
    #[non_exhaustive]
    Ready { player: PlayerId, item: ItemId },
    /// A press was accepted: the cue for the use animation, which replaces the current one without a cross-fade.
    ///
    /// `held` and `own_length` are those of the [`Holding`](crate::Holding). Other players can miss it unless it is
    /// `witnessed`.
    #[non_exhaustive]
    UseStarted {
        player: PlayerId,
        item: ItemId,
        action: Action,
        #[serde(default)]
        held: bool,
        #[serde(default)]
        own_length: Option<Millis>,
        #[serde(default)]
        witnessed: bool,
    },
    /// A use ran to its end.
    #[non_exhaustive]
    UseEnded { player: PlayerId, item: ItemId },
    /// A use stopped early. Before its commit point, that costs nothing.
    #[non_exhaustive]
    UseCancelled { player: PlayerId, item: ItemId },
    /// The item left the hand.
    #[non_exhaustive]
    PutAway { player: PlayerId, item: ItemId, reason: PutAwayReason },
    /// A game's own [`Useable`](crate::Useable) has something to say. Other players are told if it is `witnessed`.
    #[non_exhaustive]
    Signal {
        player: PlayerId,
        item: ItemId,
        name: String,
        value: f32,
        #[serde(default)]
        at: Option<Vec3>,
        #[serde(default)]
        target: Option<BodyId>,
        #[serde(default)]
        witnessed: bool,
    },

    /// A slot was filled. `effect` says whether to play the sound of dressing.
    #[non_exhaustive]
    Worn { player: PlayerId, slot: Slot, garment: Garment, effect: bool },
    /// A slot was emptied, and not by putting on something else.
    #[non_exhaustive]
    TookOff { player: PlayerId, slot: Slot, item: ItemId, effect: bool },
    /// A garment's skin proof failed, so it is worn plain.
    #[non_exhaustive]
    SkinRejected { player: PlayerId, item: ItemId, reason: ProofError },
    /// A mannequin's clothes or pose changed.
    #[non_exhaustive]
    MannequinChanged { player: PlayerId, mannequin: BodyId, action: MannequinAction },

    /// A projectile left the hand.
    #[non_exhaustive]
    Thrown { player: PlayerId, item: ItemId, projectile: ProjectileId, at: Vec3, velocity: Vec3 },
    /// A projectile bounced off `body`, which it met at `speed`.
    #[non_exhaustive]
    Bounced { projectile: ProjectileId, item: ItemId, body: BodyId, at: Vec3, speed: f32 },
    /// A sticky projectile attached itself to `body`.
    #[non_exhaustive]
    Stuck { projectile: ProjectileId, item: ItemId, body: BodyId, at: Vec3 },
    /// A projectile is no more, and nor is its smoke.
    #[non_exhaustive]
    ProjectileGone { projectile: ProjectileId, item: ItemId, at: Vec3, reason: GoneReason },

    /// A buildable became part of the world. Those of a map have no player.
    #[non_exhaustive]
    Placed { player: Option<PlayerId>, item: ItemId, body: BodyId, at: Vec3 },
    /// A buildable went back into an inventory.
    #[non_exhaustive]
    Salvaged { player: PlayerId, item: ItemId, body: BodyId },
    /// A charge joined the detonator's selection.
    #[non_exhaustive]
    Selected { player: PlayerId, charge: BodyId },
    /// A charge left the selection: on request, or `evicted` to make room.
    #[non_exhaustive]
    Deselected { player: PlayerId, charge: BodyId, evicted: bool },
    /// A selected charge will not fire.
    #[non_exhaustive]
    ChargeSkipped { player: PlayerId, charge: BodyId, reason: Refusal },
    /// A charge's turn came. It is removed, and its explosion follows.
    #[non_exhaustive]
    ChargeFired { player: PlayerId, item: ItemId, charge: BodyId, at: Vec3 },

    /// Something exploded. What it did to each target follows, nearest first.
    Exploded(Explosion),
    /// A body lost health.
    Damaged(Damage),
    /// A body `distance` from an explosion, and within its range, lost none.
    #[non_exhaustive]
    Spared { target: BodyId, kind: TargetKind, item: ItemId, distance: f64, reason: Protection },
    /// A blast added `velocity` to a character or vehicle that survived it, or the game [did](crate::Engine::launch).
    #[non_exhaustive]
    Launched { target: BodyId, velocity: Vec3 },
    /// A character died.
    Died(Death),
    /// Something other than a character was destroyed.
    Destroyed(Death),
    /// A flashbang went off.
    #[non_exhaustive]
    FlashWentOff { item: ItemId, at: Vec3, instigator: Option<PlayerId> },
    /// A player saw a flash of `strength`, from 0 to 1, and is now blind and deaf `until` that tick.
    #[non_exhaustive]
    Flashed {
        player: PlayerId,
        strength: f32,
        until: Tick,
        #[serde(default)]
        instigator: Option<PlayerId>,
    },
    /// Anything that listens within `radius` hears this.
    #[non_exhaustive]
    Noise { at: Vec3, radius: f32 },

    /// A stack moved within an inventory or a chest, on request or because its page shrank.
    #[non_exhaustive]
    Moved { player: PlayerId, item: ItemId },
    /// A stack fell to the ground. One from a destroyed mannequin or chest has no player.
    #[non_exhaustive]
    Dropped { player: Option<PlayerId>, item: ItemId, count: u32, stack: StackId, at: Vec3, reason: DropReason },
    /// A stack now lies `at` another place, because what it lay on is gone or it had been put inside something.
    #[non_exhaustive]
    Fell { item: ItemId, stack: StackId, at: Vec3 },
    /// Items went from this `stack` on the ground to an inventory.
    #[non_exhaustive]
    PickedUp { player: PlayerId, item: ItemId, count: u32, stack: StackId },
    /// The game brought items into existence. With [`ItemDestroyed`](Self::ItemDestroyed) this accounts for every one.
    #[non_exhaustive]
    ItemCreated { player: Option<PlayerId>, item: ItemId, count: u32 },
    /// Items left existence.
    #[non_exhaustive]
    ItemDestroyed { player: Option<PlayerId>, item: ItemId, count: u32, reason: DestroyReason },

    /// A blast added `velocity` to a loose projectile.
    #[non_exhaustive]
    ProjectileLaunched { projectile: ProjectileId, item: ItemId, at: Vec3, velocity: Vec3 },
    /// The `body` that a player left behind no longer counts, and the game should remove it. See
    /// [`Rules::linger`](crate::Rules::linger).
    #[non_exhaustive]
    LingerEnded { player: PlayerId, body: BodyId },
    /// The button of a held use came up, and the use goes on as `action`: the cue for a cooked throwable's swing.
    #[non_exhaustive]
    Released { player: PlayerId, item: ItemId, action: Action },
    /// A lit throwable left the hand without being thrown. If it is `overcooked`, it goes off there in this tick.
    #[non_exhaustive]
    Fumbled { player: PlayerId, item: ItemId, projectile: ProjectileId, at: Vec3, overcooked: bool },

    /// A player opened a chest or other `storage`.
    #[non_exhaustive]
    Opened { player: PlayerId, storage: BodyId },
    /// A player closed it, or can no longer reach it.
    #[non_exhaustive]
    Closed { player: PlayerId, storage: BodyId },
    /// Items went from an inventory into `storage`.
    #[non_exhaustive]
    Stored { player: PlayerId, storage: BodyId, item: ItemId, count: u32 },
    /// Items went from `storage` into an inventory.
    #[non_exhaustive]
    Taken { player: PlayerId, storage: BodyId, item: ItemId, count: u32 },
    /// The quality or the state of a worn garment changed.
    #[non_exhaustive]
    GarmentChanged { player: PlayerId, slot: Slot, garment: Garment },
    /// A charge went off by itself: on its timer, or set off `by` a character. It is removed, and its explosion follows.
    #[non_exhaustive]
    ChargeTriggered {
        owner: Option<PlayerId>,
        item: ItemId,
        charge: BodyId,
        at: Vec3,
        cause: Cause,
        by: Option<BodyId>,
    },
    /// A fire burns within `radius`, `until` that tick.
    #[non_exhaustive]
    FireStarted { fire: FireId, item: ItemId, at: Vec3, radius: f32, until: Tick, instigator: Option<PlayerId> },
    /// A fire went out: in its time, or as the oldest of more than [`Rules::max_fires`](crate::Rules::max_fires).
    #[non_exhaustive]
    FireEnded { fire: FireId, item: ItemId, at: Vec3 },
}

impl Event {
    /// A [`Refused`](Self::Refused), for a request that was turned away before it reached the rules.
    pub fn refused(player: PlayerId, reason: Refusal) -> Self {
        Self::Refused { player, reason, message: None }
    }

    /// What to tell the player of a [`Refused`](Self::Refused): the words of the hook or useable that refused, made
    /// safe to print, or else the reason's own sentence.
    pub fn refusal_message(&self) -> Option<String> {
        let Self::Refused { reason, message, .. } = self else { return None };
        Some(message.as_deref().map_or_else(|| reason.to_string(), |words| printable(words).into_owned()))
    }

    /// A [`Joined`](Self::Joined), to tell code that has just started of a player who was there before it.
    pub fn joined(player: PlayerId) -> Self {
        Self::Joined { player }
    }

    /// The [`Thrown`](Self::Thrown) of a projectile that has not yet moved.
    pub fn thrown(projectile: &Projectile) -> Self {
        let Projectile { id, item, flight, .. } = *projectile;
        Self::Thrown { player: id.thrower, item, projectile: id, at: flight.position, velocity: flight.velocity }
    }
}

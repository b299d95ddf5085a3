//! The server's messages and its datagram.
//!
//! Once a player has [joined](super::joining), the server sends a [`setup`](super::setup) and a [`Welcome`].
//! Every later message is an [`UpdateHeader`] and then [`Record`]s until it ends.

use bandolier::predict::OwnerUpdate;
use bandolier::{
    Account, BodyId, Event, Fire, FireId, Flight, Holding, Outfit, Placed, PlayerId, Projectile, ProjectileId, Stack,
    StackId, Tick,
};
use serde::{Deserialize, Serialize};

use super::brief::{EventPair, Launches, Release, Wounds};
use super::inputs::Sequence;
use super::pose::{Look, PoseSample};
use super::region::Region;
use crate::BodyState;
use crate::protocol::Kind;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) player: PlayerId,
    pub(crate) account: Account,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct UpdateHeader {
    pub(crate) tick: Tick,
    /// The first input frame that had not been applied by the end of that tick.
    pub(crate) applied: Sequence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Entity {
    Body(BodyId),
    Ground(StackId),
    Projectile(ProjectileId),
    Fire(FireId),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Record<Shape> {
    /// The bodies, stacks, projectiles and fires that follow are in this region.
    In(Region),
    /// The records that follow happened this many ticks before the update's own. At first it is none.
    Age(u8),
    /// The view is now centred here. What it no longer covers is forgotten, and what it newly covers follows.
    View(Region),
    Body(BodyId, BodyState<Shape>, Role),
    Health(BodyId, u32),
    /// A character has stopped here, and sends no more poses until it moves.
    Settled(PoseSample),
    Ground(Stack, glam::Vec3),
    /// Another stack at the place of the last, as when a player dies.
    Piled(Stack),
    Projectile(Projectile),
    /// A projectile has bounced, stuck or been launched. In between, clients fly it themselves.
    Flight(ProjectileId, Flight),
    /// A projectile has come to rest here, on these bodies.
    Rested(ProjectileId, glam::Vec3, [BodyId; 2]),
    Removed(Entity),
    /// It went to another region, where it is described in full to those who could not see it before.
    Crossed(Entity, Region),
    /// An event and its place among those of its tick. They travel region by region, and the client sorts them.
    Event(EventOrder, Event),
    Thrown(EventOrder, Release),
    /// The order is that of the second of its two events.
    Events(EventOrder, EventPair),
    /// The blast of the record before this one launched these projectiles, and the client works out how.
    Launched(Launches),
    Wounds(Wounds),
    Owner(OwnerUpdate),
    /// Every entity is forgotten. A view follows.
    Reset,
    /// One of the game's own notices.
    Notice(Kind, Vec<u8>),
    /// The new value of one of the game's own types of state.
    State(Kind, Option<Vec<u8>>),
    /// The game has been given this many more of the client's own requests.
    RequestsTaken(u32),
    /// The server has other items or rules. The rest of the message is a [`setup`](super::setup)'s changes.
    Reload,
    Fire(Fire),
}

impl<Shape> Record<Shape> {
    /// Whether it means nothing without an [`In`](Self::In) before it.
    pub(crate) fn needs_region(&self) -> bool {
        matches!(
            self,
            Self::Thrown(..) | Self::Body(..) | Self::Ground(..) | Self::Piled(_) | Self::Projectile(_) | Self::Fire(_)
        )
    }
}

/// Sorts the events of one tick. Public ones are numbered 1, 3, 5…, and private ones take the even number between
/// their public neighbours, so that nobody can count another player's private events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct EventOrder(u32);

impl EventOrder {
    pub(crate) const FIRST: Self = Self(0);

    /// The number of a public event that comes now.
    pub(crate) fn next_public(&mut self) -> Self {
        self.0 += 2;
        Self(self.0 - 1)
    }

    /// The number of the public event before this public one.
    pub(crate) fn previous_public(self) -> Self {
        Self(self.0.saturating_sub(2))
    }
}

/// What a body is to the rules.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Role {
    Scenery,
    Placed(Placed),
    Player(Box<Appearance>),
}

/// A player in full. After this, their events say what changes.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Appearance {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    pub(crate) outfit: Outfit,
    pub(crate) holding: Option<Holding>,
    pub(crate) look: Look,
}

/// Starts the server's datagram. A count of cues, the cues, and poses until the end follow it.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SnapshotHeader<Motion> {
    pub(crate) update: UpdateHeader,
    /// Frames that have arrived and wait their turn.
    pub(crate) queued: u8,
    /// The fewest that waited at any tick of the last second or so, by which the client sets its pace.
    pub(crate) spare: u8,
    pub(crate) motion: Option<Motion>,
}

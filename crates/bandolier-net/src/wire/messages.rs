//! The server's messages and its datagram.
//!
//! The server answers a login with a [`Setup`] and a [`Welcome`].
//! Every later message is an [`UpdateHeader`] and then [`Record`]s until it ends.

use bandolier::items::ItemSource;
use bandolier::predict::OwnerUpdate;
use bandolier::{
    Account, BodyId, Event, Flight, GroundStack, Holding, Outfit, Placed, PlayerId, Projectile, ProjectileId, StackId,
    Tick,
};
use serde::{Deserialize, Serialize};

use super::inputs::Sequence;
use super::pose::{Look, PoseSample};
use super::region::Region;
use crate::BodyState;

/// The same for every client, and encoded once.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Setup<Map> {
    pub(crate) items: Vec<ItemSource>,
    pub(crate) rules: String,
    pub(crate) map: Map,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Thing {
    Body(BodyId),
    Ground(StackId),
    Projectile(ProjectileId),
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Record<Shape> {
    /// The records up to the next section happened in this region, on this tick.
    Section(Region, Tick),
    /// The view is now centred here. What it no longer covers is forgotten, and what it newly covers follows.
    View(Region),
    Body(BodyId, BodyState<Shape>, Role),
    Health(BodyId, u32),
    /// A character has stopped here, and sends no more poses until it moves.
    Settled(PoseSample),
    Ground(GroundStack),
    Projectile(Projectile),
    /// A projectile's path has a kink. Between kinks, clients fly it themselves.
    Flight(ProjectileId, Flight),
    Removed(Thing),
    /// It went to another region, where it is described in full.
    Crossed(Thing, Region),
    Event(Event),
    Owner(OwnerUpdate),
    /// Every thing is forgotten. A view follows.
    Reset,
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
    /// The fewest that waited at any tick of the last second or so: the delay that the client could do without.
    pub(crate) spare: u8,
    pub(crate) motion: Option<Motion>,
}

//! A thrown item, from its release until its fuse ends.
//!
//! Flight is swept here and not solved by a physics engine: each tick a sphere moves along its velocity through the
//! host's [`Geometry`](crate::Geometry). So a projectile can't tunnel, and a client can fly one again by itself and get
//! the server's path.

mod flight;
mod launch;
mod timers;

use serde::{Deserialize, Serialize};

pub use self::flight::{Contact, Flight};
pub(crate) use self::flight::{FlightContext, Touch};
pub use self::launch::Swing;
pub(crate) use self::launch::first_flight;
pub(crate) use self::timers::{next_noise, next_timer};
use crate::items::{BlastDef, Catalog, ItemId, Payload};
use crate::{BodyId, DamageTable, ProjectileId, RagdollEffect, Tick, finite};

/// A thrown item, from its release until its fuse ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Projectile {
    /// Its id, which names the thrower.
    pub id: ProjectileId,
    /// What was thrown.
    pub item: ItemId,
    /// Its motion.
    pub flight: Flight,
    /// When it was released.
    pub thrown_at: Tick,
    /// When its fuse ends, if ever. After a burst, it is when the next is due.
    pub ends_at: Option<Tick>,
    /// The body that it can't hit.
    pub thrower_body: Option<BodyId>,
    /// The blast in place of its item's own, where throw modifiers or a hook changed it.
    pub blast: Option<Box<BlastDef>>,
    /// Shown on the ragdolls of those that it kills.
    pub ragdoll: Option<RagdollEffect>,
    /// How many times it has gone off so far.
    #[serde(default)]
    pub bursts: u16,
}

impl Projectile {
    /// A projectile with its item's own blast and no thrower to ignore, for restoring a save.
    pub fn new(id: ProjectileId, item: ItemId, flight: Flight, thrown_at: Tick, ends_at: Option<Tick>) -> Self {
        Self { id, item, flight, thrown_at, ends_at, thrower_body: None, blast: None, ragdoll: None, bursts: 0 }
    }

    pub(crate) fn make_blast_finite(&mut self) {
        if let Some(blast) = &mut self.blast {
            blast.range = finite::quantity(blast.range);
            blast.launch_speed = finite::quantity(blast.launch_speed);
            blast.damage = DamageTable::from_fn(|kind| finite::value(blast.damage[kind]));
        }
    }

    /// The radius of the cloud around it, which lasts until `ends_at`.
    pub fn smoke_radius(&self, catalog: &Catalog) -> Option<f32> {
        match catalog[self.item].throwable()?.payload {
            Payload::Distraction { smoke_radius } if smoke_radius > 0.0 => Some(smoke_radius),
            _ => None,
        }
    }
}

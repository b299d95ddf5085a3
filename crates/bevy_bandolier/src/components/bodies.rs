//! Things that take up space. The plugin mirrors these from the ready-made world; on Avian the game writes them.

use bandolier::{BodyId, TargetKind};
use bevy::prelude::*;

/// Metres in one tick beyond which a move is a jump that should not be smoothed. Nothing flies this fast.
const TELEPORT: f32 = 8.0;

/// The id by which the rules know an entity's body.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct Body(pub BodyId);

/// What a body is to a blast. A body without one is indestructible cover.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[require(Health)]
pub struct Target(pub TargetKind);

/// The damage that a body can still take. On Avian a game may write it; elsewhere it is a copy.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Health {
    /// At 0 it is dead or destroyed, and the rules pass through it.
    pub current: u32,
    /// What it started with.
    pub max: u32,
}

impl Health {
    /// Unhurt.
    pub fn full(max: u32) -> Self {
        Self { current: max, max }
    }

    /// Whether any is left.
    pub fn is_alive(self) -> bool {
        self.current > 0
    }
}

impl Default for Health {
    fn default() -> Self {
        Self::full(100)
    }
}

/// A box, centred on its `Transform`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct Block {
    /// Its full extent.
    pub size: Vec3,
}

/// A sphere around its `Transform` in which nothing is thrown, placed or fired, and nothing is harmed.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct SafeZone {
    /// Metres.
    pub radius: f32,
}

impl SafeZone {
    /// A zone of this radius, in metres.
    pub fn new(radius: f32) -> Self {
        Self { radius }
    }
}

/// How a projectile, or a character of the ready-made world, moved in the last tick.
///
/// Each frame its `Transform`'s translation is set between the last two ticks. Rotation and scale are the game's.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct Motion {
    /// Where it was after the last tick: a projectile's centre, or a character's feet.
    pub position: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    pub(crate) previous: Vec3,
}

impl Motion {
    pub(crate) fn after(last: Option<&Self>, position: Vec3, velocity: Vec3) -> Self {
        let previous = last.map(|last| last.position).filter(|last| last.distance(position) < TELEPORT);
        Self { position, velocity, previous: previous.unwrap_or(position) }
    }
}

/// Marks an entity that has left the game. It lasts until `PostUpdate`, so that whoever reads of its end can still
/// look it up.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Gone;

//! Throwables: how they fly and what they do when the fuse ends.

use super::{BlastDef, FireDef};
use crate::Millis;

/// The keys of a throwable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ThrowableDef {
    /// What it does.
    pub payload: Payload,
    /// Whether it stays on the first thing that it hits.
    pub sticky: bool,
    /// Whether hitting something sets it off. A distraction has nothing to set off.
    pub impact: bool,
    /// Time from release until it goes off. `None` (a negative `Fuse_Length`) never ends.
    pub fuse: Option<Millis>,
    /// Newtons, for one tick, of a primary throw.
    pub strong_force: f32,
    /// Newtons, for one tick, of a secondary throw.
    pub weak_force: f32,
    /// Scales the force of an Olympic player.
    pub boost_multiplier: f32,
    /// Kilograms, above 0.
    pub mass: f32,
    /// How it moves through the air and off surfaces.
    pub ballistics: Ballistics,
    /// Whether its fuse starts at the press, and its swing when the button is released. Only one with a fuse can be.
    pub cookable: bool,
    /// How many times an explosive or a flash goes off, at least 1.
    pub bursts: u16,
    /// The time between two bursts.
    pub burst_interval: Millis,
    /// The fire that its last burst leaves.
    pub fire: Option<FireDef>,
}

impl ThrowableDef {
    /// Its blast, if it is explosive.
    pub fn blast(&self) -> Option<&BlastDef> {
        match &self.payload {
            Payload::Explosive(blast) => Some(blast),
            _ => None,
        }
    }
}

/// What a throwable does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Payload {
    /// Explodes.
    Explosive(BlastDef),
    /// Blinds and deafens.
    Flash,
    /// Makes noise until its fuse ends.
    #[non_exhaustive]
    Distraction {
        /// Metres of smoke around it; 0 for none.
        smoke_radius: f32,
    },
    /// Leaves its [fire](ThrowableDef::fire), with no blast.
    Incendiary,
}

/// The physical properties of a projectile.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ballistics {
    /// Metres, from 0.01 to 1.
    pub radius: f32,
    /// The share of its speed that the air takes each second.
    pub drag: f32,
    /// The share of its speed into a surface that it keeps, from 0 to 1.
    pub bounce: f32,
    /// The coefficient of friction against every surface.
    pub friction: f32,
}

impl Default for Ballistics {
    fn default() -> Self {
        Self { radius: 0.1, drag: 0.0, bounce: 0.3, friction: 0.6 }
    }
}

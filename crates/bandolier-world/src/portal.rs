//! A map's way to another world.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A sphere that sends whoever walks into it to another world of the same fleet. Its serde names are stored in worlds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Portal {
    /// Its middle.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
    /// The name of the world that it leads to.
    pub world: String,
    /// Where their feet land in that world. With `None`, that world decides, as for a newcomer.
    pub exit: Option<Vec3>,
}

impl Portal {
    /// One with no exit of its own.
    pub fn new(center: Vec3, radius: f32, world: &str) -> Self {
        Self { center, radius, world: world.to_owned(), exit: None }
    }

    /// Whether a point is in it.
    pub fn contains(&self, point: Vec3) -> bool {
        point.distance(self.center) <= self.radius
    }
}

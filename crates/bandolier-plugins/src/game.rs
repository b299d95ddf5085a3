//! What plugins need of a game, beyond what a server does.

use bandolier::{BodyId, Geometry};
use bandolier_server::Simulation;
use bandolier_world::{Game, Input, World};

/// A game that can have plugins. `bandolier_world::Game` is one.
///
/// Plugins teleport through [`Simulation::teleport`].
pub trait Scriptable: Simulation {
    /// The world, between two ticks.
    fn geometry(&self) -> &dyn Geometry;

    /// The input that gives a character health. Without one, `bandolier.heal` is refused.
    fn heal(_body: BodyId, _amount: u32) -> Option<Self::Input> {
        None
    }

    /// The body that events call "the ground".
    fn ground() -> Option<BodyId> {
        None
    }
}

impl Scriptable for Game {
    fn geometry(&self) -> &dyn Geometry {
        &self.world
    }

    fn heal(body: BodyId, amount: u32) -> Option<Input> {
        Some(Input::Heal(body, amount))
    }

    fn ground() -> Option<BodyId> {
        Some(World::GROUND)
    }
}

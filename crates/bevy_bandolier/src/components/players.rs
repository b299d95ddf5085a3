//! Players, and the controls of those that this app plays.

use bandolier::{Account, Inventory, PlayerId};
use bevy::prelude::*;

/// A player that this app controls. Spawning one joins the game, and despawning or removing it leaves.
///
/// In the ready-made world they appear at a spawn point of the `Game`, whatever their `Transform` was.
/// A connection to a server has one seat, under the name and key that it connected with.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[require(Transform, Aim, Walk)]
#[non_exhaustive]
pub struct LocalPlayer {
    /// What others call them.
    pub name: String,
    /// Who they are. An account that joins again gets its belongings back.
    pub account: Account,
}

impl LocalPlayer {
    /// A player with this account.
    pub fn new(name: impl Into<String>, account: Account) -> Self {
        Self { name: name.into(), account }
    }

    /// A player whose account comes from their name.
    pub fn named(name: &str) -> Self {
        Self::new(name, Account::named(name))
    }
}

/// A player who is in the game, local or not. A [`LocalPlayer`] gets it, and all the rest, with their first tick.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct Player(pub PlayerId);

/// Where a player looks: along +X at first. Write it for a [`LocalPlayer`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Aim(pub Dir3);

impl Default for Aim {
    fn default() -> Self {
        Self(Dir3::X)
    }
}

/// What the legs of a [`LocalPlayer`] or a [`Walker`](crate::Walker) should do, for a game to write.
///
/// It does nothing in `Simulation::avian`, where the game moves its characters itself.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Walk {
    /// Along the world's X and Z. Shorter than 1 is slower.
    pub direction: Vec2,
    /// Whether to run.
    pub sprint: bool,
    /// Whether to jump. One frame is enough, even a frame that runs no tick.
    pub jump: bool,
}

impl Walk {
    /// Walking in this direction, along the world's X and Z. The default stands still.
    pub fn new(direction: Vec2) -> Self {
        Self { direction, ..default() }
    }

    /// The same, running or not.
    #[must_use]
    pub fn sprinting(self, sprint: bool) -> Self {
        Self { sprint, ..self }
    }

    /// The same, jumping or not.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }
}

/// A [`LocalPlayer`]'s inventory.
#[derive(Component, Clone, Debug, PartialEq, Deref, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct Carrying(pub(crate) Inventory);

/// The [`Chest`](crate::Chest) that a [`LocalPlayer`] has open. It is absent while there is none.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LookingInto {
    /// The chest.
    pub chest: Entity,
    /// What it holds, on its one page.
    pub contents: Inventory,
}

/// What flashbangs are doing to a [`LocalPlayer`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dazzled {
    /// The opacity of the white-out, from 0 to 1.
    pub blindness: f32,
    /// The volume of the ringing, from 0 to 1.
    pub ringing: f32,
}

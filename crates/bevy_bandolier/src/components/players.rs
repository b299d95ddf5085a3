//! Players, and the controls of those that this app plays.

use bandolier::{Account, Inventory, PlayerId};
use bevy::prelude::*;

/// A player that this app controls. Spawning one joins the game, and despawning it leaves.
///
/// A connection to a server has one seat, under the name and key that it connected with.
#[derive(Component, Clone, Debug, PartialEq)]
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

/// A player who is in the game, local or not.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Player(pub PlayerId);

/// Where a player looks. Write it for a [`LocalPlayer`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Deref, DerefMut)]
pub struct Aim(pub Dir3);

impl Default for Aim {
    fn default() -> Self {
        Self(Dir3::X)
    }
}

/// What a [`LocalPlayer`]'s legs should do, for a game to write. On Avian the game moves its characters itself.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Walk {
    /// Along the world's X and Z. Shorter than 1 is slower.
    pub direction: Vec2,
    /// Whether to run.
    pub sprint: bool,
    /// Whether the jump button is held.
    pub jump: bool,
}

/// A [`LocalPlayer`]'s inventory.
#[derive(Component, Clone, Debug, PartialEq, Deref)]
pub struct Carrying(pub(crate) Inventory);

/// What flashbangs are doing to a [`LocalPlayer`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Dazzled {
    /// The opacity of the white-out, from 0 to 1.
    pub blindness: f32,
    /// The volume of the ringing, from 0 to 1.
    pub ringing: f32,
}

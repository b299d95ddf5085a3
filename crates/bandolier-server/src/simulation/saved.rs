//! What a game is given in order to load its own state.

use bandolier::items::BuildableDef;
use bandolier::{Account, BodyId, Engine, Placed, PlayerId, Vec3};

use crate::{PlayerBody, Records};

/// A world as it was saved.
#[derive(Debug)]
#[non_exhaustive]
pub struct Saved<'a> {
    /// The rules, with every seat, item and projectile back in place, and the game's useables added.
    pub engine: Engine,
    /// Everyone who has a seat, in its order.
    pub players: Vec<SavedPlayer>,
    /// The engine's buildables, by id. Make their bodies again.
    pub buildables: Vec<SavedBuildable>,
    /// Give new bodies higher ids than this. A buildable of a missing mod is not in the game, but keeps its own.
    pub last_body: BodyId,
    /// What the game has saved of its own.
    pub records: &'a mut Records,
}

/// One seat of a [`Saved`] world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SavedPlayer {
    /// The seat.
    pub player: PlayerId,
    /// The name under which they last joined.
    pub name: String,
    /// What [`Save::players`](crate::Save::players) was given.
    pub body: Option<PlayerBody>,
}

/// One buildable of a [`Saved`] world, as [`Host::place`](bandolier::Host::place) would be given it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SavedBuildable {
    /// The id that its body must have.
    pub body: BodyId,
    /// What and where it is.
    pub placed: Placed,
    /// Its item's definition, with the health that it has left.
    pub def: BuildableDef,
}

/// A player who has come from another world of a fleet.
#[derive(Debug)]
#[non_exhaustive]
pub struct Arrival<'a> {
    /// Their seat here, which is new unless they have been here before.
    pub player: PlayerId,
    /// Their account.
    pub account: Account,
    /// The name under which they last joined.
    pub name: &'a str,
    /// Their body as the other world saved it. Its position means nothing here.
    pub body: Option<PlayerBody>,
    /// Where their feet are to be, unless that is left to the game.
    pub at: Option<Vec3>,
    /// A copy of the [records that came with them](crate::Service::carry), under their keys in this world.
    pub records: &'a mut Records,
}

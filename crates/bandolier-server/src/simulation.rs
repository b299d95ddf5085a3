//! The one trait through which any game is served, saved, recorded and replayed.

mod save;
mod saved;

use std::error::Error;

use bandolier::{BodyId, Engine, Hooks, PlayerId, Refusal, Vec3};
use bandolier_net::Authority;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::save::{PlayerBody, Save};
pub use self::saved::{Arrival, Saved, SavedBuildable, SavedPlayer};

/// Why a game refuses a saved world. It is shown to the server's owner, and the file is left as it was.
pub type LoadError = Box<dyn Error + Send + Sync>;

/// A game's world and its rules, as a server runs them. `bandolier_world::Game` is one.
///
/// [`Authority`] shows a game to its clients. This adds the rest: how it ticks, and how its own state is saved and
/// loaded. Items, inventories, buildables, projectiles and players' names are saved without its help.
///
/// A recording verifies if the game is deterministic: after [`load`](Self::load), the same calls must give the same
/// ticks. So take randomness from a seed that is saved, and don't let the order of a `HashMap` decide anything. What
/// can't be so, such as chat or the time of day, belongs in a [`GameMode`](crate::GameMode).
pub trait Simulation: Authority + Sized + 'static {
    /// Written in worlds and recordings, so that those of another game are refused. Never change it.
    const NAME: &'static str;

    /// What a [`GameMode`](crate::GameMode) can ask of the world, such as healing or a teleport; `()` if nothing.
    ///
    /// Recordings hold these under their serde names.
    type Input: Serialize + DeserializeOwned;

    /// The rules.
    fn engine_mut(&mut self) -> &mut Engine;

    /// The highest id that a new body has been given. It is saved, and comes back as [`Saved::last_body`].
    fn last_body(&self) -> BodyId;

    /// Moves the bodies, and then calls [`Engine::tick_with`] with these hooks.
    fn tick(&mut self, hooks: &mut dyn Hooks);

    /// Applies an input, between two ticks. It may come from a recording, so any value must be safe.
    fn apply(&mut self, _input: Self::Input) -> Result<(), Refusal> {
        Ok(())
    }

    /// The input that puts a character's feet at a point, for the console's `tp`.
    fn teleport(_body: BodyId, _to: Vec3) -> Option<Self::Input> {
        None
    }

    /// The bodies that inputs have changed since the last tick, so that they are saved with the rest of their turn.
    fn pending_bodies(&self) -> &[BodyId] {
        &[]
    }

    /// Gives the seat of a player who has come from another world of a fleet a name, and a body to join in.
    ///
    /// They are offline, and get their items just after this. When they join they must not be given a newcomer's kit.
    /// The default has them join and leave, and empties the seat, so they have their things but not their health.
    fn arrive(&mut self, arrival: Arrival<'_>) {
        self.join(arrival.account, arrival.name);
        self.leave(arrival.player);
        self.engine_mut().empty_seat(arrival.player);
    }

    /// Forgets what the game itself keeps of a player who has been saved, and has left for another world with their
    /// [records](crate::Service::carry). The seat stays theirs, and the engine's part of it is emptied after this.
    fn depart(&mut self, _player: PlayerId) {}

    /// Writes what has changed. It is called between two ticks, every 80 ms or so.
    fn save(&self, save: &mut Save<'_>);

    /// Replaces all that [`save`](Self::save) covers, and the engine, with what was saved. Every player is offline.
    ///
    /// What never changes, such as terrain, stays as it is. A new world is saved and then loaded like any other.
    /// If the game then has another engine, or a buildable with no body, the world is refused and left as it was.
    fn load(&mut self, saved: Saved<'_>) -> Result<(), LoadError>;
}

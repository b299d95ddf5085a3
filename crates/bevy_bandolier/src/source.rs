//! What the plugin asks of a game, wherever that runs.
//!
//! The rest of the plugin knows only [`Source`], so a game's systems work alike on the ready-made world, on Avian and
//! as a client. Each of those is a module here, behind its cargo feature.

#[cfg(feature = "avian")]
mod avian;
#[cfg(feature = "world")]
mod local;
#[cfg(feature = "quic")]
pub(crate) mod remote;
#[cfg(feature = "server")]
mod server;

use std::any::Any;
use std::time::Duration;

use bandolier::{Account, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal};
use bevy::prelude::*;

use crate::mirror::Mirror;
use crate::{EntityMap, LocalPlayer, Walk};

pub(crate) trait Source: Any + Send + Sync {
    /// Knows the items, the rules, the buildables and each local player.
    fn engine(&self) -> &Engine;

    /// The engine, where this app is the authority.
    fn engine_mut(&mut self) -> Option<&mut Engine>;

    /// The ready-made world, where that is the host.
    #[cfg(feature = "world")]
    fn world(&self) -> Option<&bandolier_world::World> {
        None
    }

    #[cfg(feature = "server")]
    fn as_server(&mut self) -> Option<&mut dyn server::ServerSource> {
        None
    }

    /// The game's own messages, where this app is a client.
    #[cfg(feature = "quic")]
    fn client_mailbox(&mut self) -> Option<&mut bandolier_net::ClientMailbox> {
        None
    }

    /// Runs once, before anything else.
    fn start(&mut self, _ecs: &mut World) {}

    /// The seat that a local player with this account would get, if it has been made.
    fn seat_of(&self, account: Account) -> Option<PlayerId> {
        self.engine().player_of_account(account)
    }

    /// The seat for a local player, if there is one to be had.
    fn join(&mut self, entity: Entity, player: &LocalPlayer, commands: &mut Commands) -> Option<PlayerId>;

    fn leave(&mut self, player: PlayerId);

    fn submit(&mut self, player: PlayerId, command: Command);

    /// Takes a local player's controls, which may be any components of their entity.
    fn walk(&mut self, _player: PlayerId, _walk: Walk, _entity: EntityRef) {}

    fn respawn(&mut self, player: PlayerId, commands: &mut Commands);

    fn give(&mut self, player: PlayerId, item: Item, count: u32) -> Result<(), Refusal>;

    /// The real time that a tick takes. A client stretches it a little to keep in step with its server.
    fn tick_interval(&self) -> Duration {
        bandolier::TICK
    }

    /// Runs one tick and returns its events.
    fn tick(&mut self, ecs: &World, hooks: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event>;

    /// Writes to the game's own entities what was done to their bodies. It runs just before [`mirror`](Self::mirror).
    fn write_back(&mut self, _commands: &mut Commands, _map: &mut EntityMap) {}

    /// Tells the mirror of what the last tick may have changed, or of everything if it asks for that.
    fn mirror(&self, mirror: &mut Mirror);

    /// Runs once the game's own systems have had their turn after a tick.
    fn end_tick(&mut self, _ecs: &World) {}

    fn with_geometry(&mut self, ecs: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry));
}

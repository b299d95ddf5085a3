//! A game on the ready-made world, run in this app.

use std::any::Any;

use bandolier::{Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal};
use bandolier_world::{Game, Input, Steer};
use bevy::prelude::*;

use super::Source;
use crate::mirror::Mirror;
use crate::{LocalPlayer, Simulation, Walk};

impl Simulation {
    /// Runs a game in this app, and mirrors its world as entities.
    pub fn local(game: Game) -> Self {
        Self::new(game)
    }

    /// The game of a [`local`](Self::local) simulation.
    pub fn game(&self) -> Option<&Game> {
        (self.source() as &dyn Any).downcast_ref()
    }

    /// The same, to add bodies or change the kit. What is done to it shows after the next tick.
    pub fn game_mut(&mut self) -> Option<&mut Game> {
        (self.source_mut() as &mut dyn Any).downcast_mut()
    }

    /// The ready-made world, or a client's copy of it, for [`Geometry`]'s queries.
    pub fn world(&self) -> Option<&bandolier_world::World> {
        self.source().world()
    }
}

impl Walk {
    pub(crate) fn steer(self) -> Steer {
        Steer::walk(self.direction.to_array().into()).sprinting(self.sprint).jumping(self.jump)
    }
}

impl Source for Game {
    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn engine_mut(&mut self) -> Option<&mut Engine> {
        Some(&mut self.engine)
    }

    fn world(&self) -> Option<&bandolier_world::World> {
        Some(&self.world)
    }

    fn join(&mut self, _: Entity, player: &LocalPlayer, _: &mut Commands) -> Option<PlayerId> {
        Some(Game::join(self, player.account, &player.name))
    }

    fn leave(&mut self, player: PlayerId) {
        _ = self.apply(Input::Leave(player));
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        Game::submit(self, player, command);
    }

    fn walk(&mut self, player: PlayerId, walk: Walk, _: EntityRef) {
        _ = self.apply(Input::Steer(player, walk.steer()));
    }

    fn respawn(&mut self, player: PlayerId, _: &mut Commands) {
        _ = self.apply(Input::Respawn(player));
    }

    fn give(&mut self, player: PlayerId, item: Item, count: u32) -> Result<(), Refusal> {
        self.apply(Input::Give(player, item, count))
    }

    fn tick(&mut self, _: &World, hooks: &mut dyn Hooks, _: &mut Commands) -> Vec<Event> {
        self.tick_with(hooks);
        self.events().to_vec()
    }

    fn mirror(&self, mirror: &mut Mirror) {
        mirror.authority(|player| Some(self.name(player)));
        mirror.world(&self.world, self.changed_bodies(), None);
    }

    fn with_geometry(&mut self, _: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        visit(&self.engine, &self.world);
    }
}

//! A server on the app's own Avian world.
//!
//! The `Service` owns the game and does the serving and saving. This module carries changes between that game and the
//! ECS: colliders and health go in before each tick, and what the tick did comes out after it.

use std::any::Any;

use bandolier::{BodyId, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal};
use bandolier_net::{Admission, Authority, ConnectionId, Goodbye, Mailbox, PendingLogin};
use bandolier_server::{Records, ServeError, Service};
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;

use super::Source;
use crate::avian::host::Effect;
use crate::avian::space::Solid;
use crate::avian::sync::{self, ColliderSync};
use crate::controller::Controller;
use crate::entities::Mirrored;
use crate::mirror::Mirror;
use crate::net::AvianGame;
use crate::{Body, EntityMap, LocalPlayer, Persistent, Replicated, Simulation, SpawnPoint, ToRules, Walk, Walker};

const CLOSED: &str = "the service should be open until the simulation is closed or dropped";

impl Simulation {
    /// Runs a server in this app, on its own Avian world. With a [`LocalPlayer`] it is a listen server.
    ///
    /// Insert it once the level has been spawned, or what was saved lying on the level falls. Dropping it saves the
    /// world and sends everyone away, as does the end of the app. [`close`](Self::close) also says whether that worked.
    pub fn server<C: Controller>(service: Service<AvianGame<C>>) -> Self {
        Self::new(Served { service: Some(service), ids: default(), remapped: Vec::new(), ecs: None })
    }

    /// The service of a [`server`](Self::server) whose controller is `C`, for its console and its game.
    pub fn service_mut<C: Controller>(&mut self) -> Option<&mut Service<AvianGame<C>>> {
        Some((self.source_mut() as &mut dyn Any).downcast_mut::<Served<C>>()?.service_mut())
    }

    /// A server's own records. What `AfterTick` writes is saved in one transaction with that tick's items.
    pub fn records(&mut self) -> Option<&mut Records> {
        Some(self.source_mut().as_server()?.records())
    }

    /// The logins that wait for an [`answer`](Self::answer), on a server with `manual_admission`.
    pub fn pending_logins(&mut self) -> Vec<PendingLogin> {
        self.source_mut().as_server().map_or_else(Vec::new, |server| server.pending_logins())
    }

    /// Accepts, refuses or redirects a pending login. Returns whether it was still waiting.
    pub fn answer(&mut self, connection: ConnectionId, admission: Admission) -> bool {
        self.source_mut().as_server().is_some_and(|server| server.answer(connection, admission))
    }

    /// Ends a player's connection to this server. Returns whether they had one.
    pub fn disconnect(&mut self, player: PlayerId, reason: Goodbye) -> bool {
        self.source_mut().as_server().is_some_and(|server| server.disconnect(player, reason))
    }

    /// Puts a server's player or [`Walker`] down with its feet at a point, or at the nearest free one.
    pub fn teleport(&mut self, character: Body, feet: Vec3) {
        if let Some(server) = self.source_mut().as_server() {
            server.teleport(character.0, feet);
        }
    }

    /// Ends the simulation. A server sends everyone away, saves, and waits for the disk.
    ///
    /// # Errors
    ///
    /// If the last changes could not be saved.
    pub fn close(mut self) -> Result<(), ServeError> {
        self.source_mut().as_server().map_or(Ok(()), |server| server.close())
    }
}

/// What only a server can do, whatever its controller.
pub(crate) trait ServerSource {
    fn mailbox(&mut self) -> &mut Mailbox;
    fn records(&mut self) -> &mut Records;
    fn pending_logins(&self) -> Vec<PendingLogin>;
    fn answer(&mut self, connection: ConnectionId, admission: Admission) -> bool;
    fn disconnect(&mut self, player: PlayerId, reason: Goodbye) -> bool;
    fn teleport(&mut self, body: BodyId, feet: Vec3);
    fn close(&mut self) -> Result<(), ServeError>;
}

struct Served<C: Controller> {
    /// `None` once it is closed.
    service: Option<Service<AvianGame<C>>>,
    /// The body of each entity that has one, apart from players.
    ids: EntityHashMap<BodyId>,
    /// Bodies whose entity the [`EntityMap`] has yet to learn or to forget.
    remapped: Vec<(BodyId, Option<Entity>)>,
    /// `None` until the simulation starts.
    ecs: Option<EcsReader>,
}

struct EcsReader {
    colliders: ColliderSync,
    spawn_points: QueryState<&'static GlobalTransform, With<SpawnPoint>>,
    walkers: QueryState<(Entity, &'static Walk), With<Walker>>,
}

impl<C: Controller> Served<C> {
    fn service(&self) -> &Service<AvianGame<C>> {
        self.service.as_ref().expect(CLOSED)
    }

    fn service_mut(&mut self) -> &mut Service<AvianGame<C>> {
        self.service.as_mut().expect(CLOSED)
    }

    fn game(&self) -> &AvianGame<C> {
        self.service().game()
    }

    fn game_mut(&mut self) -> &mut AvianGame<C> {
        self.service_mut().game_mut()
    }

    fn read_ecs(&mut self, ecs: &World) {
        let Some(mut reader) = self.ecs.take() else { return };
        let changes = reader.colliders.changes(ecs);
        for (entity, solid) in changes.bodies {
            match solid {
                Some(solid) => self.update(ecs, entity, solid),
                None => self.remove(entity),
            }
        }
        for (entity, &walk) in reader.walkers.iter(ecs) {
            if let Some(&id) = self.ids.get(&entity)
                && let Some(character) = self.game_mut().characters.get_mut(&id)
            {
                character.input = C::input(walk, ecs.entity(entity));
            }
        }
        let game = self.game_mut();
        game.bodies.space.safe_zones = changes.safe_zones;
        game.spawn_points = reader.spawn_points.iter(ecs).map(GlobalTransform::translation).collect();
        self.ecs = Some(reader);
    }

    fn remove(&mut self, entity: Entity) {
        if let Some(id) = self.ids.remove(&entity) {
            self.game_mut().update_body(id, None);
            self.remapped.push((id, None));
        }
    }

    fn update(&mut self, ecs: &World, entity: Entity, mut solid: Solid) {
        // The plugin made the bodies of players and buildables, and gave their entities the id.
        let is_ours = ecs.get::<Mirrored>(entity).is_some() || ecs.get::<LocalPlayer>(entity).is_some();
        let id = match self.ids.get(&entity) {
            Some(&id) => id,
            None if !is_ours => self.adopt(ecs, entity, &mut solid),
            None => match ecs.get::<Body>(entity) {
                Some(&Body(id)) if self.game().bodies.space.get(id).is_some() => id,
                _ => return,
            },
        };
        let game = self.service.as_mut().expect(CLOSED).game_mut();
        if sync::is_replicated(ecs, entity) && !is_ours {
            let prefab = ecs.get::<Replicated>(entity).map(|prefab| prefab.0.clone());
            game.replicated.insert(id, prefab);
        }
        // The entity is out of date in whatever has yet to be written back to it.
        if let Some(known) = game.bodies.space.get(id) {
            for (_, effect) in game.bodies.effects.iter().filter(|(body, _)| *body == id) {
                match effect {
                    Effect::HealthChanged => solid.health = known.health,
                    Effect::Moved => solid.origin = known.origin,
                    Effect::Placed | Effect::Launched(_) => {}
                }
            }
        }
        match game.bodies.space.get(id) {
            // The controller owns a character's shape and place, so only its health is the game's to write.
            Some(known) if game.characters.contains_key(&id) => {
                if known.health != solid.health {
                    game.update_body(id, Some(Solid { health: solid.health, ..known.clone() }));
                }
            }
            known => {
                solid.blocks_walking &= !is_ours || known.is_none_or(|known| known.blocks_walking);
                self.ids.insert(entity, id);
                game.update_body(id, Some(solid));
            }
        }
    }

    /// Gives an id to an entity that the game has spawned: the saved one, if it is persistent.
    fn adopt(&mut self, ecs: &World, entity: Entity, solid: &mut Solid) -> BodyId {
        let game = self.game_mut();
        let name = ecs.get::<Persistent>(entity).map(|name| &name.0);
        let id = match name.and_then(|name| game.unclaimed.remove(name)) {
            Some((id, saved)) => {
                saved.restore(solid);
                if ecs.get::<Walker>(entity).is_none() {
                    game.bodies.effects.push((id, Effect::Moved));
                }
                if solid.kind.is_some() {
                    game.bodies.effects.push((id, Effect::HealthChanged));
                }
                id
            }
            None => game.new_id(),
        };
        if let Some(name) = name {
            game.persistent.insert(id, name.clone());
        }
        if let Some(kind) = solid.kind.filter(|_| ecs.get::<Walker>(entity).is_some()) {
            game.add_character(id, kind, solid.health, C::new_state(solid.origin.translation, Vec3::ZERO));
        }
        self.ids.insert(entity, id);
        self.remapped.push((id, Some(entity)));
        id
    }
}

impl<C: Controller> Source for Served<C> {
    fn engine(&self) -> &Engine {
        &self.game().engine
    }

    fn engine_mut(&mut self) -> Option<&mut Engine> {
        Some(&mut self.game_mut().engine)
    }

    fn as_server(&mut self) -> Option<&mut dyn ServerSource> {
        Some(self)
    }

    fn start(&mut self, ecs: &mut World) {
        let (spawn_points, walkers) = (ecs.query_filtered(), ecs.query_filtered());
        self.ecs = Some(EcsReader { colliders: ColliderSync::new(ecs), spawn_points, walkers });
        // A simulation that was removed and inserted again has lost its buildables' entities, and perhaps others.
        let buildables: Vec<_> = self.engine().all_placed().map(|(body, _)| body).collect();
        for (entity, id) in self.ids.clone() {
            if self.engine().placed(id).is_some() {
                self.ids.remove(&entity);
            } else if ecs.get_entity(entity).is_ok() {
                self.remapped.push((id, Some(entity)));
            } else {
                self.remove(entity);
            }
        }
        self.read_ecs(ecs);
        self.game_mut().bodies.effects.extend(buildables.into_iter().map(|body| (body, Effect::Placed)));
    }

    fn join(&mut self, _: Entity, player: &LocalPlayer, _: &mut Commands) -> Option<PlayerId> {
        Some(self.game_mut().join(player.account, &player.name))
    }

    fn leave(&mut self, player: PlayerId) {
        self.game_mut().leave(player);
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        self.game_mut().submit(player, command);
    }

    fn walk(&mut self, player: PlayerId, walk: Walk, entity: EntityRef) {
        self.game_mut().steer(player, C::input(walk, entity));
    }

    fn respawn(&mut self, player: PlayerId, _: &mut Commands) {
        self.game_mut().respawn(player);
    }

    fn give(&mut self, player: PlayerId, item: Item, count: u32) -> Result<(), Refusal> {
        self.game_mut().engine.give(player, item, count)
    }

    fn tick(&mut self, ecs: &World, hooks: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event> {
        self.read_ecs(ecs);
        self.service_mut().tick(hooks);
        if self.service().is_stopping() {
            commands.write_message(AppExit::Success);
        }
        self.engine().events().to_vec()
    }

    fn write_back(&mut self, commands: &mut Commands, map: &mut EntityMap) {
        let game = self.service.as_mut().expect(CLOSED).game_mut();
        for (id, entity) in self.remapped.drain(..) {
            if let Some(entity) = entity {
                commands.entity(entity).try_insert(Body(id));
                map.bodies.insert(id, entity);
            } else {
                map.bodies.remove(&id);
            }
        }
        for &(id, effect) in &game.bodies.effects {
            if matches!(effect, Effect::Placed) {
                map.bodies.insert(id, commands.spawn((Mirrored, Body(id))).id());
            }
        }
        game.bodies.write_effects(commands, |body| map.body(body));
    }

    fn mirror(&self, mirror: &mut Mirror) {
        let game = self.game();
        mirror.authority(|player| Some(game.name(player)));
        for (&id, character) in &game.characters {
            let Some(solid) = game.bodies.space.get(id) else { continue };
            let entity = mirror.body(id);
            mirror.target(entity, solid.kind, solid.health);
            mirror.motion(entity, C::feet(&character.state).to_rules(), C::velocity(&character.state).to_rules());
        }
        for &id in game.changed_bodies() {
            if game.bodies.space.get(id).is_none() {
                mirror.mark_body_gone(id);
            }
        }
    }

    fn end_tick(&mut self, ecs: &World) {
        // So that health and bodies that the game's systems changed are saved along with the rest of their turn.
        self.read_ecs(ecs);
        self.service_mut().save();
    }

    fn with_geometry(&mut self, _: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        visit(self.engine(), &self.game().bodies.space);
    }
}

impl<C: Controller> ServerSource for Served<C> {
    fn mailbox(&mut self) -> &mut Mailbox {
        self.service_mut().server_mut().mailbox_mut()
    }

    fn records(&mut self) -> &mut Records {
        self.service_mut().records()
    }

    fn pending_logins(&self) -> Vec<PendingLogin> {
        self.service().server().pending_logins()
    }

    fn answer(&mut self, connection: ConnectionId, admission: Admission) -> bool {
        self.service_mut().server_mut().answer(connection, admission)
    }

    fn disconnect(&mut self, player: PlayerId, reason: Goodbye) -> bool {
        let server = self.service_mut().server_mut();
        let Some(connection) = server.connection_of(player) else { return false };
        server.disconnect(connection, reason);
        true
    }

    fn teleport(&mut self, body: BodyId, feet: Vec3) {
        self.game_mut().teleport(body, feet);
    }

    fn close(&mut self) -> Result<(), ServeError> {
        self.service.take().map_or(Ok(()), Service::close)
    }
}

impl<C: Controller> Drop for Served<C> {
    fn drop(&mut self) {
        // A tick that panicked is only half done. The file keeps the last whole one, as after a crash.
        if !std::thread::panicking()
            && let Err(error) = self.close()
        {
            error!("{error}: {}", std::error::Error::source(&error).map(ToString::to_string).unwrap_or_default());
        }
    }
}

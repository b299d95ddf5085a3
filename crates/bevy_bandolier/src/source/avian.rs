//! The rules on the app's own Avian world, with no network. The game moves its characters itself.

use bandolier::{BodyId, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal, TargetKind};
use bevy::prelude::*;

use super::Source;
use crate::avian::host::Bodies;
use crate::avian::sync::ColliderSync;
use crate::mirror::Mirror;
use crate::{Body, EntityMap, LocalPlayer, Simulation, Target};

impl Simulation {
    /// Runs the rules in this app, on its own Avian world.
    ///
    /// Every collider but a sensor is cover, and something to bounce off. A body with a [`Target`] is hurt through its
    /// [`Health`](crate::Health) and launched through its `LinearVelocity`. A character's feet are the bottom of its
    /// colliders. What players place is spawned as a static box and despawned when it goes; despawning anything else is up
    /// to the game.
    ///
    /// The game may write `Health` too. At 0 a player dies and a buildable breaks, and above 0 a body is back.
    pub fn avian(engine: Engine) -> Self {
        Self::new(OnAvian { engine, bodies: default(), sync: None })
    }
}

impl Body {
    /// The id of an entity in an [`avian`](Simulation::avian) simulation.
    pub fn of(entity: Entity) -> Self {
        Self(BodyId(entity.to_bits()))
    }
}

struct OnAvian {
    engine: Engine,
    bodies: Bodies,
    /// `None` until the simulation starts.
    sync: Option<ColliderSync>,
}

fn entity_of(body: BodyId) -> Option<Entity> {
    Entity::try_from_bits(body.0)
}

impl OnAvian {
    fn read_colliders(&mut self, ecs: &World) {
        let Some(sync) = &mut self.sync else { return };
        let changes = sync.changes(ecs);
        for (entity, solid) in changes.bodies {
            self.bodies.update(Body::of(entity).0, solid);
        }
        self.bodies.space.safe_zones = changes.safe_zones;
    }
}

impl Source for OnAvian {
    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn engine_mut(&mut self) -> Option<&mut Engine> {
        Some(&mut self.engine)
    }

    fn start(&mut self, ecs: &mut World) {
        ecs.resource_mut::<EntityMap>().bodies_are_entities = true;
        (self.bodies, self.sync) = (default(), Some(ColliderSync::new(ecs)));
    }

    fn join(&mut self, entity: Entity, player: &LocalPlayer, commands: &mut Commands) -> Option<PlayerId> {
        let name = Name::new(player.name.clone());
        commands.entity(entity).try_insert(Target(TargetKind::Player)).try_insert_if_new(name);
        Some(self.engine.join(player.account, Body::of(entity).0))
    }

    fn leave(&mut self, player: PlayerId) {
        self.engine.leave(player);
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        self.engine.submit(player, command);
    }

    fn respawn(&mut self, player: PlayerId, commands: &mut Commands) {
        if let Some(body) = self.engine.player(player).and_then(|player| player.body())
            && let Some(max) = self.bodies.space.get(body).map(|solid| solid.health.max)
            && self.engine.respawn(player)
        {
            self.bodies.set_health(body, max);
            self.bodies.write_effects(commands, entity_of);
        }
    }

    fn give(&mut self, player: PlayerId, item: Item, count: u32) -> Result<(), Refusal> {
        self.engine.give(player, item, count)
    }

    fn tick(&mut self, ecs: &World, hooks: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event> {
        self.read_colliders(ecs);
        self.bodies.tick(&mut self.engine, hooks, &mut || Body::of(commands.spawn_empty().id()).0);
        self.bodies.write_effects(commands, entity_of);
        self.engine.events().to_vec()
    }

    fn mirror(&self, mirror: &mut Mirror) {
        mirror.authority(|_| None);
    }

    fn with_geometry(&mut self, ecs: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        self.read_colliders(ecs);
        visit(&self.engine, &self.bodies.space);
    }
}

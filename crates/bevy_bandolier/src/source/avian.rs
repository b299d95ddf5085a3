//! The rules on the app's own Avian world.

mod host;

use avian3d::prelude::*;
use bandolier::{BodyId, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal, TargetKind};
use bevy::ecs::system::SystemState;
use bevy::prelude::*;

use self::host::{AvianHost, Bodies};
use super::Source;
use crate::mirror::Mirror;
use crate::{Body, EntityMap, Gone, Health, LocalPlayer, Simulation, Target, ToRules};

impl Simulation {
    /// Runs the rules in this app, on its own Avian world.
    ///
    /// Every collider but a sensor is cover, and something to bounce off. A rigid body with a [`Target`] is hurt through
    /// its [`Health`] and launched through its `LinearVelocity`. A character's feet are the bottom of its collider. What
    /// players place is spawned as a static box and despawned when it goes; despawning anything else is up to the game.
    pub fn avian(engine: Engine) -> Self {
        Self::new(Hosted { engine, bodies: None })
    }
}

impl Body {
    /// The id of an entity in an [`avian`](Simulation::avian) simulation.
    pub fn of(entity: Entity) -> Self {
        Self(BodyId(entity.to_bits()))
    }
}

struct Hosted {
    engine: Engine,
    /// `None` until the simulation starts, and in an app without Avian's plugins.
    bodies: Option<SystemState<Bodies<'static, 'static>>>,
}

/// Lets what rested on a body fall when the game despawns it, and breaks it if it is a buildable.
pub(crate) fn report_removed(
    removed: On<Remove, Collider>,
    poses: Query<&Position, Without<Gone>>,
    simulation: Option<ResMut<Simulation>>,
    map: Res<EntityMap>,
) {
    let Some(mut simulation) = simulation.filter(|_| map.bodies_are_entities) else { return };
    if let (Some(engine), Ok(position)) = (simulation.engine_mut(), poses.get(removed.entity)) {
        engine.report_destroyed(Body::of(removed.entity).0, position.to_rules());
    }
}

impl Source for Hosted {
    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn engine_mut(&mut self) -> Option<&mut Engine> {
        Some(&mut self.engine)
    }

    fn start(&mut self, ecs: &mut World) {
        ecs.resource_mut::<EntityMap>().bodies_are_entities = true;
        let mut bodies = SystemState::<Bodies>::new(ecs);
        match bodies.get(ecs) {
            Ok(_) => self.bodies = Some(bodies),
            Err(error) => error!("nothing will happen until the app has Avian's `PhysicsPlugins`: {error}"),
        }
    }

    fn join(&mut self, entity: Entity, player: &LocalPlayer, commands: &mut Commands) -> Option<PlayerId> {
        let body = Body::of(entity);
        commands.entity(entity).insert((body, Target(TargetKind::Player)));
        commands.entity(entity).insert_if_new(Name::new(player.name.clone()));
        Some(self.engine.join(player.account, body.0))
    }

    fn leave(&mut self, player: PlayerId) {
        self.engine.leave(player);
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        self.engine.submit(player, command);
    }

    fn respawn(&mut self, player: PlayerId, commands: &mut Commands) {
        let body = self.engine.player(player).and_then(|player| Entity::try_from_bits(player.body()?.0));
        if let Some(entity) = body
            && self.engine.respawn(player)
        {
            commands.entity(entity).entry::<Health>().and_modify(|mut health| health.current = health.max);
        }
    }

    fn give(&mut self, player: PlayerId, item: Item, count: u32) -> Result<(), Refusal> {
        self.engine.give(player, item, count)
    }

    fn tick(&mut self, ecs: &World, hooks: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event> {
        let Some(Ok(bodies)) = self.bodies.as_mut().map(|bodies| bodies.get(ecs)) else { return Vec::new() };
        self.engine.tick_with(&mut AvianHost::new(bodies, commands), hooks);
        self.engine.events().to_vec()
    }

    fn show(&self, mirror: &mut Mirror) {
        mirror.engine(&self.engine, |_| None);
    }

    fn with_geometry(&mut self, ecs: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        if let Some(Ok(bodies)) = self.bodies.as_mut().map(|bodies| bodies.get(ecs)) {
            visit(&self.engine, &bodies);
        }
    }
}

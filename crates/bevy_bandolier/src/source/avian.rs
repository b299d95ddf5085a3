//! The rules on the app's own Avian world.

mod host;

use avian3d::prelude::*;
use bandolier::{BodyId, Command, Engine, Event, Geometry, Hooks, Item, PlayerId, Refusal, TargetKind};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemState;
use bevy::prelude::*;

use self::host::{AvianHost, Bodies};
use super::Source;
use crate::mirror::Mirror;
use crate::{Body, EntityMap, Gone, Health, LocalPlayer, Simulation, Target, ToRules};

impl Simulation {
    /// Runs the rules in this app, on its own Avian world.
    ///
    /// Every collider but a sensor is cover, and something to bounce off. A body with a [`Target`] is hurt through its
    /// [`Health`] and launched through its `LinearVelocity`. A character's feet are the bottom of its colliders. What
    /// players place is spawned as a static box and despawned when it goes; despawning anything else is up to the game.
    ///
    /// The game may write `Health` too. At 0 a player dies and a buildable breaks, and above 0 a body is back.
    pub fn avian(engine: Engine) -> Self {
        Self::new(Hosted { engine, queries: None, ended: default() })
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
    queries: Option<Queries>,
    /// What the last tick counted as destroyed, apart from players.
    ended: EntityHashSet,
}

struct Queries {
    bodies: SystemState<Bodies<'static, 'static>>,
    changed_health: SystemState<Query<'static, 'static, (Entity, &'static Health), Changed<Health>>>,
}

/// What the game may have taken out of the world since the last tick, and where it was.
#[derive(Resource, Default)]
struct Removed(Vec<(Entity, Vec3)>);

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Removed>()
        .add_observer(note_removed::<Remove, (Collider, Target)>)
        .add_observer(note_removed::<Add, (ColliderDisabled, Sensor)>);
}

fn note_removed<E: EntityEvent, B: Bundle>(
    change: On<E, B>,
    positions: Query<&Position, Without<Gone>>,
    map: Res<EntityMap>,
    mut removed: ResMut<Removed>,
) {
    let entity = change.event_target();
    removed.0.extend(positions.get(entity).ok().filter(|_| map.bodies_are_entities).map(|at| (entity, at.0)));
}

/// Tells the rules whom the game itself has killed, revived or removed, and returns the bodies that ended.
fn reconcile(engine: &mut Engine, bodies: &Bodies, suspects: impl Iterator<Item = (Entity, Vec3)>) -> EntityHashSet {
    let mut ended = EntityHashSet::default();
    for (entity, at) in suspects {
        if !bodies.exists(entity) && ended.insert(entity) {
            engine.report_destroyed(Body::of(entity).0, at.to_rules());
        }
    }
    for id in engine.online().to_vec() {
        let Some((entity, was_alive)) = body_of(engine, id).zip(engine.player(id).map(|it| it.is_alive())) else {
            continue;
        };
        match (was_alive, bodies.exists(entity), bodies.place(entity)) {
            (true, false, Some((at, _))) => engine.report_destroyed(Body::of(entity).0, at.to_rules()),
            (false, true, _) => _ = engine.respawn(id),
            _ => {}
        }
    }
    ended
}

fn body_of(engine: &Engine, player: PlayerId) -> Option<Entity> {
    Entity::try_from_bits(engine.player(player)?.body()?.0)
}

fn edit_health(commands: &mut Commands, entity: Entity, edit: fn(&mut Health)) {
    commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
        if let Some(mut health) = entity.get_mut::<Health>() {
            edit(&mut health);
        }
    });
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
            Ok(_) => self.queries = Some(Queries { bodies, changed_health: SystemState::new(ecs) }),
            Err(error) => error!("nothing will happen until the app has Avian's `PhysicsPlugins`: {error}"),
        }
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
        if let Some(entity) = body_of(&self.engine, player)
            && self.engine.respawn(player)
        {
            edit_health(commands, entity, |health| health.current = health.max);
        }
    }

    fn give(&mut self, player: PlayerId, item: Item, count: u32) -> Result<(), Refusal> {
        self.engine.give(player, item, count)
    }

    fn tick(&mut self, ecs: &World, hooks: &mut dyn Hooks, commands: &mut Commands) -> Vec<Event> {
        // First in the queue, ahead of whatever this tick's effects lead the game to remove.
        commands.insert_resource(Removed::default());
        let Some(queries) = &mut self.queries else { return Vec::new() };
        let (Ok(bodies), Ok(changed)) = (queries.bodies.get(ecs), queries.changed_health.get(ecs)) else {
            return Vec::new();
        };
        let dead = changed.iter().filter(|(_, health)| !health.is_alive());
        let dead = dead.filter_map(|(entity, _)| Some((entity, bodies.place(entity)?.0)));
        let mut ended = reconcile(&mut self.engine, &bodies, ecs.resource::<Removed>().0.iter().copied().chain(dead));
        self.engine.tick_with(&mut AvianHost::new(bodies, &self.ended, commands), hooks);

        for event in self.engine.events() {
            if let Event::Died(death) | Event::Destroyed(death) = event
                && let Some(entity) = Entity::try_from_bits(death.target.0)
            {
                ended.insert(entity);
                if death.player.is_some() {
                    // `Engine::report_destroyed` kills without any damage, and health would bring them back.
                    edit_health(commands, entity, |health| health.current = 0);
                }
            }
        }
        ended.retain(|&entity| self.engine.player_of_body(Body::of(entity).0).is_none());
        self.ended = ended;
        self.engine.events().to_vec()
    }

    fn mirror(&self, mirror: &mut Mirror) {
        mirror.authority(|_| None);
    }

    fn with_geometry(&mut self, ecs: &World, visit: &mut dyn FnMut(&Engine, &dyn Geometry)) {
        if let Some(Ok(bodies)) = self.queries.as_mut().map(|queries| queries.bodies.get(ecs)) {
            visit(&self.engine, &bodies);
        }
    }
}

//! An app with one player at the origin, on either world.

use std::time::Duration;

use avian3d::prelude::*;
use bandolier_world::Character;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_bandolier::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Host {
    BuiltIn,
    Avian,
}

/// Makes a test for each host out of each function that takes one.
macro_rules! on_both_hosts {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn built_in() {
                super::$test(crate::rig::Host::BuiltIn);
            }

            #[test]
            fn avian() {
                super::$test(crate::rig::Host::Avian);
            }
        }
    )*};
}
pub(crate) use on_both_hosts;

#[derive(Resource, Default)]
struct Log(Vec<Happened>);

#[derive(Resource)]
struct Collected<M: Message>(Vec<M>);

pub(crate) struct Rig {
    pub(crate) app: App,
    pub(crate) player: Entity,
    host: Host,
}

impl Rig {
    pub(crate) fn new(host: Host) -> Self {
        Self::with_rules(host, Rules::standard())
    }

    pub(crate) fn with_rules(host: Host, rules: Rules) -> Self {
        let mut rig = Self::idle(host);
        rig.app.insert_resource(match host {
            Host::BuiltIn => Simulation::local(Game::new(Catalog::starter(), rules)),
            Host::Avian => Simulation::avian(Engine::new(Catalog::starter(), rules)),
        });
        rig.frames(3);
        rig
    }

    /// An app that has no simulation yet.
    pub(crate) fn idle(host: Host) -> Self {
        let mut app = headless_app();
        let player = app.world_mut().spawn((LocalPlayer::named("Ash"), Viewpoint::default())).id();
        if host == Host::Avian {
            app.add_plugins((TransformPlugin, PhysicsPlugins::default()));
            let ground = (RigidBody::Static, Collider::cuboid(200.0, 1.0, 200.0), Transform::from_xyz(0.0, -0.5, 0.0));
            app.world_mut().spawn(ground);
            app.world_mut().entity_mut(player).insert(capsule(Vec3::ZERO));
        }
        app.finish();
        let mut rig = Self { app, player, host };
        rig.set_frame_time(bandolier::TICK);
        rig
    }

    /// An app with Avian, and no player or simulation yet.
    pub(crate) fn with_physics(set_up: fn(&mut App)) -> Self {
        let mut app = headless_app();
        app.add_plugins((TransformPlugin, PhysicsPlugins::default()));
        set_up(&mut app);
        app.finish();
        let mut rig = Self { app, player: Entity::PLACEHOLDER, host: Host::Avian };
        rig.set_frame_time(bandolier::TICK);
        rig
    }

    pub(crate) fn seat(&mut self, name: &str) -> &mut Self {
        self.player = self.app.world_mut().spawn(LocalPlayer::named(name)).id();
        self
    }

    pub(crate) fn id(&self) -> bandolier::PlayerId {
        self.get::<Player>(self.player).expect("the player should have joined").0
    }

    pub(crate) fn named(&self, name: &str) -> Entity {
        let mut players = self.app.world().try_query_filtered::<(Entity, &Name), With<Player>>().unwrap();
        players.iter(self.app.world()).find(|(_, it)| it.as_str() == name).expect("the player should be in sight").0
    }

    pub(crate) fn body(&self, id: bandolier::BodyId) -> Entity {
        self.app.world().resource::<EntityMap>().body(id).expect("the body should be in sight")
    }

    /// Where a character or a projectile was after the last tick.
    #[track_caller]
    pub(crate) fn feet(&self, entity: Entity) -> Vec3 {
        self.get::<Motion>(entity).expect("it should have a motion").position
    }

    pub(crate) fn walk(&mut self, walk: Walk) {
        self.app.world_mut().entity_mut(self.player).insert(walk);
    }

    pub(crate) fn teleport(&mut self, feet: Vec3) {
        let body = *self.get(self.player).expect("the player should have a body");
        self.app.world_mut().resource_mut::<Simulation>().teleport(body, feet);
    }

    /// Starts keeping the messages of one type.
    pub(crate) fn collect<M: Message + Clone>(&mut self) {
        let keep =
            |mut messages: MessageReader<M>, mut kept: ResMut<Collected<M>>| kept.0.extend(messages.read().cloned());
        self.app.insert_resource(Collected::<M>(Vec::new())).add_systems(Update, keep);
    }

    pub(crate) fn collected<M: Message>(&self) -> &[M] {
        &self.app.world().resource::<Collected<M>>().0
    }

    pub(crate) fn has_seen(&self, wanted: impl Fn(&GameEvent) -> bool) -> bool {
        self.app.world().resource::<Log>().0.iter().any(|happened| wanted(&happened.event))
    }

    pub(crate) fn set_frame_time(&mut self, time: Duration) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(time));
    }

    pub(crate) fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.app.update());
    }

    pub(crate) fn zombie(&mut self, feet: Vec3) -> Entity {
        if self.host == Host::Avian {
            let zombie = self.app.world_mut().spawn((Target(TargetKind::Zombie), capsule(feet))).id();
            self.frames(2);
            return zombie;
        }
        let mut zombie = Character::new(TargetKind::Zombie, feet.to_rules());
        zombie.temper = bandolier_world::Temper::Calm;
        let body = self.game().world.add_character(zombie);
        self.frames(1);
        self.app.world().resource::<EntityMap>().body(body).expect("the zombie should be mirrored")
    }

    pub(crate) fn game(&mut self) -> &mut Game {
        self.app.world_mut().resource_mut::<Simulation>().into_inner().game_mut().expect("the game should be local")
    }

    pub(crate) fn engine(&mut self) -> &mut Engine {
        let simulation = self.app.world_mut().resource_mut::<Simulation>().into_inner();
        simulation.engine_mut().expect("this app should be the authority")
    }

    pub(crate) fn item(&self, name: &str) -> ItemId {
        self.app.world().resource::<Simulation>().catalog().find(name).expect("the item should be in the starter pack")
    }

    pub(crate) fn ask(&mut self, intent: Intent) {
        self.app.world_mut().write_message(Request::new(self.player, intent));
    }

    pub(crate) fn aim(&mut self, direction: Vec3) {
        self.app.world_mut().entity_mut(self.player).insert(Aim(Dir3::new(direction).expect("a direction")));
    }

    /// Gives the player an item, and waits until it is ready in their hand.
    pub(crate) fn draw(&mut self, name: &str) -> ItemId {
        let item = self.item(name);
        self.app.world_mut().write_message(Give::new(self.player, item, 1));
        self.ask(Intent::Equip(item.into()));
        self.until(|event| matches!(event, GameEvent::Ready { .. }));
        item
    }

    pub(crate) fn place(&mut self, name: &str, towards: Vec3) -> Entity {
        self.aim(towards);
        self.draw(name);
        self.ask(Intent::Primary);
        self.until(|event| matches!(event, GameEvent::Placed { .. })).subject.expect("the buildable should be mirrored")
    }

    /// Runs frames until an event matches, and forgets the events up to it.
    #[track_caller]
    pub(crate) fn until(&mut self, wanted: impl Fn(&GameEvent) -> bool) -> Happened {
        for _ in 0..1000 {
            let log = &mut self.app.world_mut().resource_mut::<Log>().into_inner().0;
            if let Some(index) = log.iter().position(|happened| wanted(&happened.event)) {
                return log.drain(..=index).next_back().expect("the match should be among those drained");
            }
            self.app.update();
        }
        panic!("the event never came, only {:#?}", self.app.world().resource::<Log>().0);
    }

    pub(crate) fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.app.world().get(entity)
    }

    pub(crate) fn all<C: Component>(&mut self) -> Vec<Entity> {
        let world = self.app.world_mut();
        world.query_filtered::<Entity, With<C>>().iter(world).collect()
    }

    pub(crate) fn ticks(&self) -> u64 {
        self.app.world().resource::<TickClock>().ticks().0
    }
}

fn headless_app() -> App {
    let mut app = App::new();
    let keep = |mut events: MessageReader<Happened>, mut log: ResMut<Log>| log.0.extend(events.read().cloned());
    app.add_plugins((MinimalPlugins, BandolierPlugin)).init_resource::<Log>().add_systems(Update, keep);
    app
}

fn capsule(feet: Vec3) -> impl Bundle {
    (RigidBody::Kinematic, Collider::capsule(0.4, 1.2), Transform::from_translation(feet + Vec3::Y))
}

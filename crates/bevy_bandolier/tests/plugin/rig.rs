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
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, BandolierPlugin))
            .init_resource::<Log>()
            .add_systems(Update, |mut events: MessageReader<Happened>, mut log: ResMut<Log>| {
                log.0.extend(events.read().cloned())
            });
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

fn capsule(feet: Vec3) -> impl Bundle {
    (RigidBody::Kinematic, Collider::capsule(0.4, 1.2), Transform::from_translation(feet + Vec3::Y))
}

//! An Avian server and its clients, each an app of its own, over a link in memory. They take turns, a frame each.

use std::path::Path;
use std::time::Duration;

use avian3d::prelude::*;
use bandolier_net::ServerConfig;
use bandolier_net::memory::{Conditions, Dialer, Listener};
use bandolier_server::Store;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;
use bevy_bandolier::{Controller, StandardController};

use crate::rig::Rig;
use crate::terrain::flat_mesh;

/// A round trip of 100 ms, with a tenth of the packets lost each way.
pub(crate) fn bad_link() -> Conditions {
    Conditions::new(Duration::from_millis(50), Duration::from_millis(10), 0.1)
}

/// A floor of many triangles, and a ramp that rises from X = 4 to a platform 2 m high between X = 10 and 30.
pub(crate) fn level(app: &mut App) {
    let ramp = [4.0, 10.0].map(|x| [-4.0, 4.0].map(|z| Vec3::new(x, (x - 4.0) / 3.0, z))).concat();
    let world = app.world_mut();
    world.spawn((RigidBody::Static, flat_mesh(24), Transform::from_scale(Vec3::splat(4.0))));
    world.spawn((RigidBody::Static, Collider::trimesh(ramp, vec![[0, 1, 2], [2, 1, 3]])));
    world.spawn((RigidBody::Static, Collider::cuboid(20.0, 2.0, 8.0), Transform::from_xyz(20.0, 1.0, 0.0)));
    world.spawn_batch([-1.0, 1.0].map(|z| (SpawnPoint, Transform::from_xyz(0.0, 0.0, z))));
}

pub(crate) fn new_game<C: Controller>(controller: C) -> AvianGame<C> {
    let mut game = AvianGame::with_controller(Engine::new(Catalog::starter(), Rules::standard()), controller);
    let item = |name| game.engine.catalog().find(name).unwrap().into();
    game.kit.carries = vec![(item("Frag"), 2), (item("Sandbag"), 1), (item("Charge"), 1), (item("Cap"), 1)];
    game
}

pub(crate) struct Party {
    pub(crate) server: Rig,
    pub(crate) clients: Vec<Rig>,
    dialer: Dialer,
    set_up: fn(&mut App),
}

impl Party {
    /// A dedicated server with no file. `set_up` is run on its app and on each client's.
    pub(crate) fn new(set_up: fn(&mut App)) -> Self {
        Self::serve(new_game(StandardController::default()), None, default(), default(), set_up)
    }

    pub(crate) fn serve<C: Controller>(
        mut game: AvianGame<C>,
        file: Option<&Path>,
        mut config: ServerConfig,
        link: Conditions,
        set_up: fn(&mut App),
    ) -> Self {
        let mut server = Rig::with_physics(set_up);
        config.protocol = protocol_of(&server);
        let listener = Listener::new(link, 7);
        let dialer = listener.dialer();
        let store = file.map(|file| Store::open_game(file, &mut game).unwrap());
        server.app.insert_resource(Simulation::server(Service::from_parts(game, store, None, listener, config)));
        Self { server, clients: Vec::new(), dialer, set_up }
    }

    /// Starts a client's app and its connection.
    pub(crate) fn dial<C: Controller>(&mut self, name: &str) -> &mut Rig {
        let mut client = Rig::with_physics(self.set_up);
        let useables = self.server.app.world().resource::<Simulation>().engine().useables().clone();
        let login = Login::new(name).with_protocol(protocol_of(&client)).with_useables(useables);
        client.app.insert_resource(Connecting::avian_over::<C>(self.dialer.dial(Account::named(name)), login));
        client.seat(name);
        self.clients.push_mut(client)
    }

    /// Adds a client, and waits until it is playing.
    pub(crate) fn join(&mut self, name: &str) {
        self.dial::<StandardController>(name);
        self.until(|party| party.clients.last().is_some_and(|it| it.get::<Carrying>(it.player).is_some()));
    }

    pub(crate) fn frames(&mut self, count: u32) {
        for _ in 0..count {
            for rig in [&mut self.server].into_iter().chain(&mut self.clients) {
                rig.frames(1);
            }
        }
    }

    #[track_caller]
    pub(crate) fn until(&mut self, done: impl Fn(&mut Self) -> bool) {
        assert!((0..600).any(|_| (self.frames(1), done(self)).1), "it never happened");
    }

    /// Waits until a client has had an event, and returns it.
    #[track_caller]
    pub(crate) fn event(&mut self, client: usize, wanted: impl Fn(&GameEvent) -> bool) -> Happened {
        self.until(|party| party.clients[client].has_seen(&wanted));
        self.clients[client].until(wanted)
    }

    /// Has a client take an item in hand, aim it, and press.
    pub(crate) fn use_item(&mut self, client: usize, name: &str, towards: Vec3, press: Intent) {
        let item = self.clients[client].item(name);
        self.clients[client].aim(towards);
        self.clients[client].ask(Intent::Equip(item.into()));
        self.event(client, |event| matches!(event, GameEvent::Ready { item: ready, .. } if *ready == item));
        self.clients[client].ask(press);
    }
}

fn protocol_of(rig: &Rig) -> bandolier_net::Protocol {
    rig.app.world().get_resource().map(GameProtocol::protocol).unwrap_or_default()
}

//! The plugin as the client of a real server on loopback. The two take turns, a tick each.

use bandolier::TICK;
use bandolier_net::quic::{Dialer, Identity, Listener, Pins};
use bandolier_net::{Server, ServerConfig};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig};

struct Served {
    game: Game,
    server: Server,
    listener: Listener,
}

#[derive(Resource, Default)]
struct Goodbyes(Vec<String>);

fn serve(mut served: If<NonSendMut<Served>>) {
    let Served { game, server, listener } = &mut **served;
    std::thread::sleep(TICK / 4);
    listener.receive(server);
    server.feed(game);
    game.tick();
    server.publish(game, listener);
}

fn connect(name: &str) -> Rig {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    let [frag, vest, cap] = ["Frag", "Vest", "Cap"].map(|name| game.engine.catalog().find(name).unwrap());
    game.kit.carries = vec![(frag.into(), 1), (vest.into(), 1)];
    let other = game.join(Account::named("Birch"), "Birch");
    game.engine.dress(other, cap).unwrap();

    let server = Server::new(&game, ServerConfig::default());
    let listener = Listener::bind("127.0.0.1:0".parse().unwrap(), &Identity::generate().unwrap()).unwrap();
    let mut rig = Rig::idle(Host::BuiltIn);
    rig.app
        .insert_non_send(Served { game, server, listener })
        .init_resource::<Goodbyes>()
        .add_systems(First, serve)
        .add_systems(AfterTick, |_: Res<Simulation>| {})
        .add_systems(Update, |players: Query<&Player>| {
            assert!(players.iter_combinations().all(|[a, b]| a != b), "a player should have one entity");
        })
        .add_systems(Update, |mut ends: MessageReader<Disconnected>, mut goodbyes: ResMut<Goodbyes>| {
            goodbyes.0.extend(ends.read().map(Disconnected::to_string));
        });
    dial(&mut rig, name);
    rig
}

fn dial(rig: &mut Rig, name: &str) {
    let address = rig.app.world().non_send::<Served>().listener.local_addr().to_string();
    let connection = Dialer::new(&address, Pins::in_memory()).unwrap().dial(&Identity::generate().unwrap());
    rig.app.insert_resource(Connecting::over(connection, Login::new(name)));
    wait(rig, |rig| !rig.app.world().contains_resource::<Connecting>());
}

#[track_caller]
fn wait(rig: &mut Rig, done: impl Fn(&mut Rig) -> bool) {
    assert!((0..4000).any(|_| (rig.frames(1), done(rig)).1), "it never happened");
}

#[test]
fn a_client_sees_others_and_wears_and_throws() {
    let mut rig = connect("Ash");
    wait(&mut rig, |rig| rig.all::<Player>().len() == 2 && rig.all::<Garment>().len() == 1);
    let cap = rig.all::<Garment>()[0];
    assert_eq!(rig.get::<Name>(rig.get::<WornBy>(cap).unwrap().0).unwrap().as_str(), "Birch");

    for name in ["Vest", "Frag"] {
        rig.ask(Intent::Equip(rig.item(name).into()));
        rig.until(|event| matches!(event, GameEvent::Ready { .. }));
        rig.ask(Intent::Primary);
        rig.until(|event| matches!(event, GameEvent::Worn { effect: true, .. } | GameEvent::Thrown { .. }));
    }
    assert_eq!((rig.all::<Garment>().len(), rig.all::<Projectile>().len()), (2, 1));
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Exploded(_))).actor, Some(rig.player));
    wait(&mut rig, |rig| rig.all::<Projectile>().is_empty());
    assert_eq!(rig.get::<Carrying>(rig.player).unwrap().iter().count(), 0);
}

#[test]
fn a_refused_join_is_told_in_words() {
    let mut rig = connect("");
    rig.frames(1);
    let [goodbye] = &rig.app.world().resource::<Goodbyes>().0[..] else { panic!("there should be one goodbye") };
    assert!(goodbye.contains("name") && !rig.app.world().contains_resource::<Simulation>(), "{goodbye}");
}

#[test]
fn a_lost_server_clears_the_world() {
    let mut rig = connect("Ash");
    wait(&mut rig, |rig| rig.all::<Player>().len() == 2);
    rig.app.world_mut().remove_non_send::<Served>();
    wait(&mut rig, |rig| (std::thread::sleep(TICK / 4), rig.all::<Player>().is_empty()).1);
    assert_eq!((rig.app.world().resource::<Goodbyes>().0.len(), rig.all::<Garment>()), (1, vec![]));
}

#[test]
fn a_second_connection_takes_the_place_of_the_first() {
    let mut rig = connect("Ash");
    wait(&mut rig, |rig| rig.all::<Player>().len() == 2);
    let first = *rig.get::<Player>(rig.player).unwrap();
    dial(&mut rig, "Cedar");
    wait(&mut rig, |rig| rig.all::<Player>().len() == 2 && rig.all::<Garment>().len() == 1);
    assert_ne!(rig.get(rig.player), Some(&first));
    rig.ask(Intent::Equip(rig.item("Frag").into()));
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Ready { .. })).actor, Some(rig.player));
    assert!(rig.app.world().resource::<Goodbyes>().0.is_empty());
}

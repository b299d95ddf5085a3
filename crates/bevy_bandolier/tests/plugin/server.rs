//! A Bevy app as the server, and Bevy apps as its clients.

use avian3d::prelude::*;
use bandolier::{Millis, TICK_SECONDS};
use bandolier_net::{Admission, ServerConfig};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;
use bevy_bandolier::{Controller, Obstacles, StandardController};
use serde::{Deserialize, Serialize};

use crate::party::{Party, bad_link, level, new_game};
use crate::rig::Rig;

fn standard_game() -> AvianGame {
    new_game(StandardController::default())
}

fn carried(rig: &Rig, name: &str) -> u64 {
    rig.get::<Carrying>(rig.player).unwrap().count(rig.item(name)).into()
}

#[test]
fn two_clients_on_a_bad_link_climb_throw_and_agree_with_a_server_that_then_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let start = || Party::serve(standard_game(), Some(&folder.path().join("ramp.world")), default(), bad_link(), level);
    let mut party = start();
    let zombie = party.server.app.world_mut().spawn((Walker, Transform::from_xyz(22.0, 2.0, 0.0))).id();
    party.join("Ash");
    party.join("Birch");

    // Each moves in the very frame in which it asks to, long before the server can know.
    party.frames(30);
    for client in &mut party.clients {
        let before = client.feet(client.player);
        client.walk(Walk::new(Vec2::X));
        client.frames(2);
        assert!(client.feet(client.player).x > before.x);
    }
    party.until(|party| party.clients.iter().all(|client| client.feet(client.player).x > 11.0));
    for client in &mut party.clients {
        client.walk(default());
    }
    party.frames(60);
    let places = ["Ash", "Birch"].map(|name| party.server.feet(party.server.named(name)));
    assert!(places.iter().all(|feet| (feet.y - 2.0).abs() < 0.011 && feet.x > 11.0), "{places:?}");
    for (index, client) in party.clients.iter().enumerate() {
        assert_eq!(client.feet(client.player), places[index]);
        let other = client.feet(client.named(["Birch", "Ash"][index]));
        assert!(other.distance(places[1 - index]) < 0.02, "{other}");
    }

    // Ash throws along the platform at the zombie, and Birch back down the ramp.
    for (index, towards) in [Vec3::new(1.0, -0.1, 0.0), Vec3::new(-1.0, -0.3, 0.0)].into_iter().enumerate() {
        party.use_item(index, "Frag", towards, Intent::Secondary);
        let player = party.clients[index].id();
        let is_theirs = |event: &GameEvent| matches!(event, GameEvent::Thrown { player: by, .. } if *by == player);
        let grenade = party.event(index, is_theirs).subject.unwrap();
        assert!(!party.server.has_seen(is_theirs), "the throw should be predicted");
        party.frames(115);
        let shown = party.clients[index].feet(grenade);
        let is_blast = |event: &GameEvent| matches!(event, GameEvent::Exploded(it) if it.instigator == Some(player));
        let blasts = [0, 1].map(|client| party.event(client, is_blast).at.unwrap());
        let truth = party.server.until(is_blast).at.unwrap();
        assert!(blasts == [truth; 2] && shown.distance(truth) < 0.3, "{blasts:?} and {shown} for {truth}");
    }
    let health = *party.server.get::<Health>(zombie).unwrap();
    let body = party.server.get::<Body>(zombie).unwrap().0;
    assert!(health.current < 100 && body.0 < 100, "{health:?} for {body:?}");
    for client in &party.clients {
        assert_eq!(client.get(client.body(body)), Some(&health));
    }

    party.use_item(0, "Sandbag", Vec3::new(2.0, -1.75, 0.0), Intent::Primary);
    let placed = party.event(1, |event| matches!(event, GameEvent::Placed { .. }));
    let sandbag = *party.clients[1].get::<Body>(placed.subject.unwrap()).unwrap();
    let cap = party.clients[1].item("Cap");
    party.clients[1].ask(Intent::Drop(cap.into()));
    let dropped = party.event(1, |event| matches!(event, GameEvent::Dropped { .. })).at.unwrap();
    let players = ["Ash", "Birch"].map(|name| party.server.named(name));
    party.server.app.world_mut().get_mut::<Health>(players[0]).unwrap().current = 37;
    party.frames(2);
    let before = players.map(|player| (party.server.feet(player), *party.server.get::<Health>(player).unwrap()));
    party.server.app.world_mut().remove_resource::<Simulation>().unwrap().close().unwrap();

    let mut party = start();
    party.join("Birch");
    party.join("Ash");
    party.frames(30);
    for (client, (feet, health)) in party.clients.iter_mut().rev().zip(before) {
        assert!(client.feet(client.player).distance(feet) < 0.01);
        assert_eq!((client.get(client.player), carried(client, "Frag")), (Some(&health), 1));
        assert_eq!(client.get::<Transform>(client.body(sandbag.0)).unwrap().translation, placed.at.unwrap());
        let [stack] = client.all::<GroundItem>()[..] else { panic!("there should be one stack") };
        assert_eq!(client.get::<Transform>(stack).unwrap().translation, dropped);
    }
    let [birch, ash] = &party.clients[..] else { unreachable!() };
    assert_eq!(
        [carried(ash, "Sandbag"), carried(ash, "Cap"), carried(birch, "Sandbag"), carried(birch, "Cap")],
        [0, 1, 1, 0]
    );
    assert!(party.server.get::<Collider>(party.server.body(sandbag.0)).is_some());

    // The sandbag is still in the way, on both ends.
    party.clients[1].walk(Walk::new(Vec2::X));
    party.frames(60);
    let stopped = party.clients[1].feet(party.clients[1].player);
    assert!(stopped.x < placed.at.unwrap().x && stopped.distance(party.server.feet(party.server.named("Ash"))) < 0.001);
}

#[test]
fn prediction_over_a_ramp_and_its_edge_is_exact() {
    let delay = bandolier_net::memory::Conditions::new(bandolier::TICK * 3, default(), 0.0);
    let mut party = Party::serve(standard_game(), None, default(), delay, level);
    party.join("Ash");
    party.frames(40);
    let (mut predicted, mut served) = (Vec::new(), Vec::new());
    for frame in 0..220 {
        let direction = if frame < 90 { Vec2::X } else { Vec2::new(-0.5, -1.0) };
        party.clients[0].walk(Walk::new(direction).sprinting(true).jumping(frame % 50 == 45));
        party.frames(1);
        predicted.push(party.clients[0].feet(party.clients[0].player));
        served.push(party.server.feet(party.server.named("Ash")));
    }
    assert!(predicted.iter().any(|feet| feet.y > 2.0) && predicted[219].z < -5.0);
    assert_eq!(predicted[..200].iter().filter(|feet| !served.contains(feet)).count(), 0);
}

#[test]
fn a_listen_servers_own_player_and_a_client_see_each_other() {
    let mut party = Party::new(level);
    party.server.seat("Host");
    party.join("Ash");
    party.server.walk(Walk::new(Vec2::NEG_X));
    party.server.ask(Intent::Equip(party.server.item("Cap").into()));
    party.until(|party| party.clients[0].feet(party.clients[0].named("Host")).x < -2.0);
    assert!(party.clients[0].get::<Holds>(party.clients[0].named("Host")).is_some());

    let (ash, smoke) = (party.server.named("Ash"), party.server.item("Smoke"));
    party.server.app.world_mut().write_message(Give::new(ash, smoke, 2));
    party.until(|party| carried(&party.clients[0], "Smoke") == 2);

    // Chat needs no protocol.
    party.server.collect::<FromPlayer<ChatRequest>>();
    party.clients[0].collect::<FromServer<ChatLine>>();
    party.clients[0].app.world_mut().write_message(ToServer(ChatRequest("thanks".into())));
    party.until(|party| party.server.collected::<FromPlayer<ChatRequest>>().iter().any(|it| it.player == ash));
    let line = ChatLine::new(None, bandolier_net::chat::ChatChannel::Private, "you're welcome");
    party.server.app.world_mut().write_message(ToPlayers::one(ash, line.clone()));
    party.until(|party| party.clients[0].collected().contains(&FromServer(line.clone())));

    party.clients.clear();
    party.until(|party| party.server.all::<Player>() == [party.server.player]);
}

#[test]
fn a_moving_body_reaches_clients_with_its_rotation_and_blocks_them() {
    let mut party = Party::new(level);
    let door = (Replicated::new("door"), RigidBody::Kinematic, Transform::from_xyz(-3.0, 1.5, 0.0));
    let mut door = party.server.app.world_mut().spawn((door, AngularVelocity(Vec3::Y)));
    let door = door.with_child((Collider::cuboid(0.2, 3.0, 4.0), Transform::from_xyz(0.0, 0.0, -1.0))).id();
    party.join("Ash");
    let [copy] = party.clients[0].all::<Replicated>()[..] else { panic!("there should be one body") };
    assert_eq!(party.clients[0].get(copy), Some(&Replicated::new("door")));

    let turn = |party: &Party| party.clients[0].get::<Transform>(copy).unwrap().rotation;
    party.frames(20);
    for _ in 0..10 {
        let before = turn(&party);
        party.frames(1);
        assert!((turn(&party).angle_between(before) - TICK_SECONDS).abs() < 0.015);
    }
    let shut = (AngularVelocity::ZERO, Rotation::IDENTITY, Position(Vec3::new(-3.0, 1.5, 0.0)));
    party.server.app.world_mut().entity_mut(door).insert(shut);
    party.until(|party| turn(party) == Quat::IDENTITY);
    party.clients[0].walk(Walk::new(Vec2::NEG_X));
    party.frames(50);
    assert!((party.clients[0].feet(party.clients[0].player).x + 2.5).abs() < 0.011);
    party.server.app.world_mut().despawn(door);
    party.until(|party| party.clients[0].all::<Replicated>().is_empty());
    party.until(|party| party.clients[0].feet(party.clients[0].player).x < -4.0);
}

#[test]
fn a_persistent_body_keeps_its_id_pose_health_and_charge_over_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let start = |extra_entities: usize| {
        let file = folder.path().join("truck.world");
        let mut server = Party::serve(standard_game(), Some(&file), default(), default(), level).server;
        let world = server.app.world_mut();
        for _ in 0..extra_entities {
            world.spawn((Collider::sphere(1.0), Transform::from_xyz(0.0, 50.0, 0.0)));
        }
        let truck = (Persistent::new("truck"), Target(TargetKind::Vehicle), RigidBody::Kinematic);
        let truck = world.spawn((truck, Collider::cuboid(1.0, 3.0, 4.0), Transform::from_xyz(-2.0, 1.5, 0.0))).id();
        server.seat("Ash");
        server.frames(4);
        (server, truck)
    };
    let position = |server: &Rig, entity| server.get::<Transform>(entity).unwrap().translation;

    let (mut server, truck) = start(0);
    let charge = server.place("Charge", Vec3::NEG_X);
    let (body, offset) = (*server.get::<Body>(truck).unwrap(), position(&server, charge) - position(&server, truck));
    server.app.world_mut().entity_mut(truck).insert(Position(Vec3::new(-9.0, 1.5, 3.0)));
    server.app.world_mut().get_mut::<Health>(truck).unwrap().current = 60;
    server.frames(3);
    drop(server);

    let (mut server, truck) = start(5);
    assert_eq!((server.get(truck), server.get::<Health>(truck).unwrap().current), (Some(&body), 60));
    assert_eq!(position(&server, truck), Vec3::new(-9.0, 1.5, 3.0));
    server.app.world_mut().entity_mut(truck).insert(Position(Vec3::new(-20.0, 1.5, 0.0)));
    server.frames(3);
    let [charge] = server.all::<Charge>()[..] else { panic!("there should be one charge") };
    assert!(position(&server, charge).distance(Vec3::new(-20.0, 1.5, 0.0) + offset) < 0.01);
}

#[test]
fn a_body_lingers_after_a_disconnect_and_is_the_same_one_on_return() {
    let mut rules = Rules::standard();
    rules.linger = Millis(1000);
    let game = AvianGame::new(Engine::new(Catalog::starter(), rules));
    let mut party = Party::serve(game, None, default(), default(), level);
    party.join("Ash");
    let body = *party.clients[0].get::<Body>(party.clients[0].player).unwrap();
    party.clients.clear();
    party.until(|party| party.server.all::<Player>().is_empty());
    party.server.engine().hurt(bandolier::Damage::new(body.0, TargetKind::Player, 30, bandolier::Cause::Other));
    party.join("Ash");
    let client = &party.clients[0];
    assert_eq!((client.get(client.player), client.get::<Health>(client.player).unwrap().current), (Some(&body), 70));
    party.clients.clear();
    party.until(|party| party.server.all::<Target>().is_empty());
}

#[test]
fn a_system_decides_who_gets_in() {
    let mut config = ServerConfig::default();
    config.manual_admission = true;
    let mut party = Party::serve(standard_game(), None, config, default(), level);
    party.server.app.add_systems(Update, |mut simulation: ResMut<Simulation>| {
        for pending in simulation.pending_logins().into_iter().filter(|pending| pending.waited.0 > 5) {
            let is_listed = pending.account == Account::named("Ash");
            let refusal = Admission::Refuse("you are not on the list".into());
            simulation.answer(pending.connection, if is_listed { Admission::Accept } else { refusal });
        }
    });
    party.dial::<StandardController>("Birch").collect::<Disconnected>();
    party.join("Ash");
    party.frames(5);
    assert!(party.clients[0].collected::<Disconnected>()[0].to_string().contains("you are not on the list"));
    assert_eq!(party.server.all::<Player>().len(), 1);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Chat(String);

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Words(usize);

impl Record for Words {
    const KIND: &'static str = "words";
    type Key = Account;
}

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct LastLine(String);

fn chatty(app: &mut App) {
    let protocol = GameProtocol::new("chat").request::<Chat>().notice::<Chat>();
    app.add_plugins((level, protocol.state::<Words>().shared_state::<LastLine>()));
    app.save_with_players::<Words>().add_systems(AfterTick, pass_on_chat);
}

fn pass_on_chat(
    mut commands: Commands,
    mut requests: MessageReader<FromPlayer<Chat>>,
    mut players: Query<(&mut Words, &Transform)>,
) {
    for FromPlayer { player, request, .. } in requests.read() {
        let (mut words, at) = players.get_mut(*player).unwrap();
        words.0 += request.0.split(' ').count();
        commands.insert_resource(LastLine(request.0.clone()));
        commands.write_message(match request.0.as_str() {
            "psst" => ToPlayers::near(at.translation, 1.0, request.clone()),
            "note to self" => ToPlayers::one(*player, request.clone()),
            _ => ToPlayers::all(request.clone()),
        });
    }
}

#[test]
fn a_games_own_messages_state_and_records_work_for_clients_and_the_host_alike() {
    let folder = tempfile::tempdir().unwrap();
    let start =
        || Party::serve(standard_game(), Some(&folder.path().join("chat.world")), default(), bad_link(), chatty);
    let mut party = start();
    party.server.seat("Host").collect::<FromServer<Chat>>();
    party.join("Ash");
    party.clients[0].collect::<FromServer<Chat>>();
    for (is_host, line) in
        [(false, "hello all"), (false, "psst"), (true, "note to self"), (true, "psst"), (true, "bye")]
    {
        let speaker = if is_host { &mut party.server } else { &mut party.clients[0] };
        speaker.app.world_mut().write_message(ToServer(Chat(line.into())));
        party.until(|party| party.clients[0].app.world().get_resource() == Some(&LastLine(line.into())));
    }
    party.frames(20);
    let heard = |rig: &Rig| rig.collected::<FromServer<Chat>>().iter().map(|it| it.0.0.clone()).collect::<Vec<_>>();
    assert_eq!(heard(&party.server), ["hello all", "note to self", "psst", "bye"]);
    assert_eq!(heard(&party.clients[0]), ["hello all", "psst", "bye"]);
    let client = &party.clients[0];
    assert_eq!((client.get(client.player), client.get::<Words>(client.named("Host"))), (Some(&Words(3)), None));
    drop(party);

    let mut party = start();
    party.join("Ash");
    party.until(|party| party.clients[0].get(party.clients[0].player) == Some(&Words(3)));
    let mut simulation = party.server.app.world_mut().resource_mut::<Simulation>();
    assert_eq!(simulation.records().unwrap().get::<Words>(&Account::named("Host")), Some(Words(5)));
}

/// Flies straight up while the player has a [`Thrust`], until it bumps into something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Jetpack {
    speed: f32,
}

#[derive(Component)]
struct Thrust;

impl Controller for Jetpack {
    type Input = bool;
    type State = [f32; 3];

    fn input(_: Walk, character: EntityRef) -> bool {
        character.contains::<Thrust>()
    }

    fn new_state(feet: Vec3, _: Vec3) -> [f32; 3] {
        feet.into()
    }

    fn feet(state: &[f32; 3]) -> Vec3 {
        (*state).into()
    }

    fn velocity(_: &[f32; 3]) -> Vec3 {
        Vec3::ZERO
    }

    fn step(&self, state: &mut [f32; 3], thrusts: bool, _: f32, obstacles: &Obstacles) {
        let rise = f32::from(thrusts) * self.speed * TICK_SECONDS;
        let head = Self::feet(state) + Vec3::Y * 1.5;
        state[1] += obstacles.cast(head, 0.5, Dir3::Y, rise).map_or(rise, |hit| hit.distance);
    }
}

#[test]
fn a_game_brings_its_own_controller_and_a_client_with_another_is_refused() {
    let mut party = Party::serve(new_game(Jetpack { speed: 10.0 }), None, default(), bad_link(), |app| {
        app.world_mut().spawn((Collider::cuboid(9.0, 1.0, 9.0), Transform::from_xyz(0.0, 7.5, 0.0)));
    });
    party.dial::<Jetpack>("Ash");
    party.dial::<StandardController>("Birch").collect::<Disconnected>();
    party.frames(50);
    let client = &mut party.clients[0];
    client.app.world_mut().entity_mut(client.player).insert(Thrust);
    client.frames(2);
    assert!(client.feet(client.player).y > 0.19, "it should be predicted, at the server's speed");
    party.frames(60);
    let heights = [party.clients[0].feet(party.clients[0].player).y, party.server.feet(party.server.named("Ash")).y];
    assert!(heights.iter().all(|height| (height - 5.0).abs() < 0.001), "{heights:?}");
    assert_eq!(party.clients[1].collected::<Disconnected>().len(), 1);
}

//! King of the hill, a whole networked game on the ready-made world. Whoever stands alone on the hill scores, and a
//! gust blows them off it.
//!
//! `cargo run --example hill` serves it, and `cargo run --example hill -- NAME` is a player who wants the hill.

use std::error::Error;
use std::path::Path;

use bandolier::items::{Catalog, ItemSource};
use bandolier::{Command, Event, Hooks, PlayerId, Rules, Sweep, UseContext, Useable, Useables, Vec3};
use bandolier_net::quic::{DEFAULT_PORT, Dialer, Identity, Pins};
use bandolier_net::{Client, Login, Protocol, Session};
use bandolier_server::{GameMode, Record, Service, ServiceConfig, WorldSetup, stop_on_signals};
use bandolier_world::scenario::Scenario;
use bandolier_world::{Steer, Vec2, World};
use serde::{Deserialize, Serialize};

const MAP: &str = "spawn_points = [[8, 0, 0], [-8, 0, 0]]\nkit = { carries = ['Gust'] }";
const GUST: &str = "Type Tool\nUseable Gust\nUse_Length 1";
/// In metres, around the origin.
const HILL_RADIUS: f32 = 3.0;
const TICKS_A_POINT: u64 = 25;

/// It is both saved with the world and sent to its owner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Score(u32);

impl Record for Score {
    const KIND: &str = "score";
    type Key = PlayerId;
}

fn protocol() -> Protocol {
    Protocol::new("hill").state::<Score>()
}

struct Gust;

impl Useable for Gust {
    fn commit(&self, using: &mut UseContext<'_>) {
        let aim = using.player().aim();
        if let Some(hit) = using.cast(Sweep::ray(using.eye(), aim, 10.0)) {
            using.launch(hit.body, aim * 12.0 + Vec3::Y * 5.0);
        }
    }
}

struct Hill;

impl Hooks for Hill {}

impl GameMode for Hill {
    fn turn(&mut self, service: &mut Service) {
        for event in service.game().events().to_vec() {
            if let Event::Joined { player, .. } = event {
                add_points(service, player, 0);
            }
        }
        let game = service.game();
        let is_on_hill = |&player: &PlayerId| {
            game.character(player).is_some_and(|it| it.is_alive() && it.motion.position.length() < HILL_RADIUS)
        };
        let on_hill: Vec<_> = game.engine.online().iter().copied().filter(is_on_hill).collect();
        if let [king] = on_hill[..]
            && game.engine.now().0.is_multiple_of(TICKS_A_POINT)
        {
            add_points(service, king, 1);
        }
    }
}

fn add_points(service: &mut Service, player: PlayerId, points: u32) {
    if let Ok(score) = service.records().update(&player, |score: &mut Score| score.0 += points) {
        _ = service.server_mut().mailbox_mut().set_state(player, &score);
    }
}

fn open(world: &Path, port: u16) -> Result<Service, Box<dyn Error>> {
    let catalog = Catalog::from_sources([ItemSource::new("Gust.dat", GUST)]).0.with_starter_pack();
    let mut game = Scenario::parse(MAP)?.build_map(catalog, Rules::standard())?.game;
    game.engine.add_useables(&Useables::new().with("Gust", Gust));

    // A world that exists keeps the map and the kit that it was made with, unless the set-up replaces them.
    let mut setup = WorldSetup::new(game);
    setup.kit = Some(setup.game.kit.clone());
    let ((game, options), mut config) = (setup.into_parts(), ServiceConfig::new(world));
    (config.options, config.server.protocol) = (Some(options), protocol());
    config.listen.set_port(port);
    Ok(Service::open(game, config)?)
}

/// Walks to the hill, and blows at whoever else is in view.
fn think(session: &mut Session) {
    let (here, own) = (session.position(), session.player().body());
    session.steer(if here.length() > 2.0 { Steer::walk(Vec2::new(-here.x, -here.z)) } else { Steer::default() });
    let rival = session.world().characters().find(|(body, _)| Some(*body) != own).map(|(_, it)| it.motion.position);
    let gust = session.player().inventory().iter().next().map(|carried| carried.stack.id);
    match (session.hand().map(|hand| hand.is_busy()), gust, rival) {
        (None, Some(gust), _) => session.submit(Command::Equip(gust.into())),
        (Some(false), _, Some(_)) if session.stats().frames.is_multiple_of(100) => session.submit(Command::Primary),
        (Some(_), _, Some(rival)) => session.submit(Command::Aim(rival - here - Vec3::Y * 0.7)),
        _ => {}
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(name) = std::env::args().nth(1) else {
        tracing_subscriber::fmt().init();
        return Ok(open(Path::new("hill.world"), DEFAULT_PORT)?.run_mode(stop_on_signals()?, &mut Hill)?);
    };
    let identity = Identity::load_or_create(format!("{name}.key"))?;
    let mut connection = Dialer::new("localhost", Pins::in_memory())?.dial(&identity);
    let (mut client, mut shown) = (Client::<World>::new(Login::new(&name).with_protocol(protocol())), None);
    while client.ended().is_none() {
        connection.receive(&mut client);
        if let Some(session) = client.session_mut() {
            think(session);
            if let Some(&score) = session.state::<Score>().filter(|&&score| Some(score) != shown) {
                println!("{name} has {} points", shown.insert(score).0);
            }
        }
        connection.tick(&mut client);
        std::thread::sleep(client.tick_interval());
    }
    Ok(())
}

#[test]
fn players_score_and_blow_each_other_away_and_the_scores_outlast_a_restart() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let mut service = open(&folder.path().join("world"), 0)?;
    let dialer = Dialer::new(&service.local_addr().ok_or("no address")?.to_string(), Pins::in_memory())?;
    let player = |key| {
        (dialer.dial(&Identity::from_seed([key; 32])), <Client>::new(Login::new("Ash").with_protocol(protocol())))
    };
    let (mut players, mut is_blown, mut has_scored) = ([1, 2].map(player), false, false);
    while !(is_blown && has_scored) {
        assert!(service.game().engine.now().0 < 6000, "blown: {is_blown}, scored: {has_scored}");
        service.step(&mut Hill);
        is_blown |= service.game().events().iter().any(|event| matches!(event, Event::Launched { .. }));
        for (index, (connection, client)) in players.iter_mut().enumerate() {
            connection.receive(client);
            // The second stands still, so that the two never blow each other off in step.
            if let Some(session) = client.session_mut().filter(|_| index == 0) {
                think(session);
                has_scored |= session.state::<Score>().is_some_and(|score| score.0 > 0);
            }
            connection.tick(client);
        }
        std::thread::sleep(bandolier::TICK);
    }
    let scores = service.records().all::<Score>();
    service.close()?;
    assert_eq!(open(&folder.path().join("world"), 0)?.records().all::<Score>(), scores);
    Ok(())
}

//! Bots cross between three real servers, which are killed, paused and cut off while PostgreSQL is restarted.
//!
//! Each item is the only one of its kind, and none is ever made or destroyed. After each fault, one snapshot of the
//! whole database must have each item once, and each account in one world.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use bandolier::{Command, Event, TICK, Tick};
use bandolier_fleet::Database;
use bandolier_net::quic::{Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, Login};
use fastrand::Rng;

use super::postgres::{Cluster, Line, State};
use crate::folder::Folder;
use crate::running::Process;

const WORLDS: [&str; 3] = ["north", "south", "west"];
const BOTS: usize = 8;
const ITEMS: usize = 4 * BOTS;
const LEASE: Duration = Duration::from_secs(1);
/// A bot that has heard nothing for this long dials again, as a player would.
const SILENCE: Duration = Duration::from_millis(1500);

struct Server {
    process: Process,
    /// Which of all that have been started it is.
    number: u32,
    address: Option<String>,
    line: Line,
    /// When its line is mended.
    mended_at: Option<Instant>,
}

struct Bot {
    client: Client,
    connection: Connection,
    heard: (Option<Tick>, Instant),
}

/// With its server's number.
type LogLine = (u32, String);

struct Chaos {
    servers: [Option<Server>; 3],
    /// Paused or cut off, with the world whose next server they wait for. They must then stop by themselves.
    replaced: Vec<(Server, Option<usize>)>,
    bots: Vec<Option<Bot>>,
    log: (Sender<LogLine>, Receiver<LogLine>),
    counts: BTreeMap<&'static str, u32>,
    random: Rng,
    cluster: Cluster,
    folder: Folder,
}

impl Chaos {
    fn new() -> Self {
        let item = |number: usize| {
            let text = if number.is_multiple_of(4) { "Type Hat\nUseable Clothing" } else { "Type Supply" };
            (format!("items/Item_{number}/Item_{number}.dat"), format!("{text}\nSize_X 1\nSize_Y 1"))
        };
        let files: Vec<_> = (0..ITEMS).map(item).chain([("map.toml".to_owned(), String::new())]).collect();
        let folder = Folder::with(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), text.as_str()))));
        let (cluster, bots) = (Cluster::new(), (0..BOTS).map(|_| None).collect());
        cluster.control("start");
        let (servers, replaced, counts) = Default::default();
        Self { servers, replaced, bots, log: mpsc::channel(), counts, random: Rng::with_seed(21), cluster, folder }
    }

    fn count(&mut self, what: &'static str) -> u32 {
        *self.counts.entry(what).and_modify(|count| *count += 1).or_insert(1)
    }

    fn counted(&self, what: &str) -> u32 {
        self.counts.get(what).copied().unwrap_or(0)
    }

    fn start(&mut self, world: usize) {
        let (line, number) = (self.cluster.database().line(), self.count("servers started"));
        let mut command =
            self.folder.command(&["serve", "--listen", "127.0.0.1:0", "--items", "items", "--map", "map.toml"]);
        command.args(["--database", &line.url, "--world", WORLDS[world], "--lease", &LEASE.as_secs().to_string()]);
        let (output, input) = std::io::pipe().unwrap();
        command.env_remove("RUST_LOG").stdin(Stdio::piped()).stdout(input.try_clone().unwrap()).stderr(input);
        let (process, log) = (Process(command.spawn().unwrap()), self.log.0.clone());
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| log.send((number, it)))
        });
        self.servers[world] = Some(Server { process, number, address: None, line, mended_at: None });
    }

    /// Starts a server for each world that has none, and lets those that have been replaced find that out.
    fn supervise(&mut self) {
        while let Ok((number, line)) = self.log.1.try_recv() {
            let is_fault = ["panicked", "elsewhere than", "last save is not", "must wait", "stays in the database"];
            assert!(!is_fault.iter().any(|words| line.contains(words)), "server {number}: {line}");
            if let Some(server) = self.servers.iter_mut().flatten().find(|server| server.number == number) {
                server.address = line.strip_prefix("listening on ").map(str::to_owned).or(server.address.take());
            }
            for what in ["went to the world", "came from the world", "lost the world's lease", "joined"] {
                if line.contains(what) {
                    self.count(what);
                }
            }
        }
        for world in 0..WORLDS.len() {
            if let Some(server) = &mut self.servers[world] {
                if server.mended_at.take_if(|at| *at < Instant::now()).is_some() {
                    server.line.set(State::Open);
                }
                if server.process.0.try_wait().unwrap().is_none() {
                    continue;
                }
            }
            self.start(world);
        }
        let is_served = |world: &mut usize| self.servers[*world].as_ref().is_some_and(|it| it.address.is_some());
        self.replaced.retain_mut(|(server, awaited)| {
            if awaited.take_if(is_served).is_some() {
                server.line.set(State::Open);
                server.process.signal("-CONT");
            }
            let status = awaited.is_none().then(|| server.process.0.try_wait().unwrap()).flatten();
            status.inspect(|status| assert_eq!(status.code(), Some(1))).is_none()
        });
    }

    /// Each drops, picks up and wears at random. They all stand in one spot, so items pass from hand to hand.
    fn play(&mut self) {
        for (number, slot) in self.bots.iter_mut().enumerate() {
            slot.take_if(|bot| bot.client.ended().is_some() || bot.heard.1.elapsed() > SILENCE);
            let Some(Bot { client, connection, heard }) = slot else {
                let server =
                    self.servers[self.random.usize(..WORLDS.len())].as_ref().filter(|_| self.random.u8(..8) == 0);
                *slot = server.and_then(|server| server.address.as_ref()).map(|address| Bot {
                    client: Client::new(Login::new(format!("bot{number}"))),
                    connection: Dialer::new(address, Pins::in_memory())
                        .unwrap()
                        .dial(&Identity::from_seed([number as u8; 32])),
                    heard: (None, Instant::now()),
                });
                continue;
            };
            connection.receive(client);
            let tick = client.session().map(|session| session.server_tick());
            if tick != heard.0 {
                *heard = (tick, Instant::now());
            }
            if let Some(session) = client.session_mut() {
                let own = session.events().iter().filter(|event| event.actor() == Some(session.id()));
                let is_move =
                    |it: &&Event| matches!(it, Event::Dropped { .. } | Event::PickedUp { .. } | Event::Worn { .. });
                *self.counts.entry("items dropped, picked up or worn").or_default() +=
                    own.filter(is_move).count() as u32;
                let carried =
                    self.random.choice(Vec::from_iter(session.player().inventory().iter().map(|it| it.stack.id)));
                let lying = self.random.choice(Vec::from_iter(session.ground().map(|it| it.stack.id)));
                match (self.random.u8(..24), carried, lying) {
                    (0, Some(stack), _) => session.submit(Command::Drop(stack.into())),
                    (1 | 2, _, Some(stack)) => session.submit(Command::PickUp(stack)),
                    (3, Some(stack), _) if session.hand().is_none() => session.submit(Command::Equip(stack.into())),
                    (4, ..) => session.submit(Command::Primary),
                    _ => {}
                }
            }
            connection.tick(client);
        }
    }

    fn tell(&mut self, world: usize, line: &str) {
        if let Some(server) = self.servers[world].as_ref().filter(|server| server.address.is_some()) {
            _ = writeln!(server.process.0.stdin.as_ref().unwrap(), "{line}");
        }
    }

    #[track_caller]
    fn until(&mut self, is_crossing: bool, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(180), "it never happened: {:?}", self.counts);
            self.supervise();
            self.play();
            // Most of these name a bot that is elsewhere, and are refused.
            if is_crossing && self.random.bool() {
                let (from, to, bot) = (self.random.usize(..3), self.random.usize(1..3), self.random.usize(..BOTS));
                self.tell(from, &format!("transfer bot{bot} {}", WORLDS[(from + to) % 3]));
            }
            thread::sleep(TICK);
        }
    }

    /// The places of each item and of each account.
    fn census(&self) -> BTreeMap<String, Vec<String>> {
        let mut places = BTreeMap::<_, Vec<_>>::new();
        for (world, image) in Database::connect(&self.cluster.database().url()).unwrap().read_all().unwrap() {
            let summary = image.summary().unwrap();
            let items = summary.items.iter().flat_map(|it| (0..it.total).map(|_| it.item.clone()));
            let (here, away): (Vec<_>, Vec<_>) = summary.players.iter().partition(|it| it.left_for.is_none());
            assert!(away.iter().all(|player| player.items == 0), "{summary:?}");
            for name in items.chain(here.iter().map(|player| player.name.clone())) {
                places.entry(name).or_default().push(world.clone());
            }
        }
        places
    }

    fn audit(&self) {
        let places = self.census();
        assert!(places.len() == BOTS + ITEMS && places.values().all(|worlds| worlds.len() == 1), "{places:?}");
    }

    /// The items lie in the north's map, so they exist from its first save on.
    fn stock(&mut self) {
        let ground = (0..ITEMS).map(|number| format!("[[ground]]\nitem = 'Item_{number}'\nat = [0, 0, 0]\n"));
        let map = self.folder.0.path().join("map.toml");
        std::fs::write(&map, String::from_iter(ground)).unwrap();
        let url = self.cluster.database().url();
        super::serve(&self.folder, &url, WORLDS[0], &["--items", "items", "--map", "map.toml"]).stop();
        std::fs::write(&map, "").unwrap();
        let mut steps = 0;
        self.until(false, |chaos| (steps += 1, steps % 25 == 0 && chaos.census().len() == BOTS + ITEMS).1);
    }

    /// Nothing waits for a fault to end, so the next often comes on top of it.
    fn strike(&mut self, round: u32) {
        let serving =
            (0..WORLDS.len()).filter(|&world| self.servers[world].as_ref().is_some_and(|it| it.address.is_some()));
        let world = self.random.choice(Vec::from_iter(serving)).unwrap();
        let mut server = self.servers[world].take().unwrap();
        let fault =
            ["kill", "pause", "cut", "restart", "stall", "kill", "pause", "lost answer", "cut and replace", "crash"];
        let fault = fault[round as usize % fault.len()];
        self.count(fault);
        match fault {
            "kill" => return drop(server),
            "pause" => server.process.signal("-STOP"),
            "cut" => server.line.set(State::Cut),
            "stall" | "cut and replace" => server.line.set(State::Stalled),
            "lost answer" => server.line.set(State::LosesAnswer(&State::Cut)),
            _ => {
                self.cluster.control(if fault == "crash" { "crash" } else { "stop" });
                self.cluster.control("start");
            }
        }
        if ["pause", "cut and replace"].contains(&fault) {
            self.replaced.push((server, Some(world)));
        } else {
            server.mended_at = Some(Instant::now() + LEASE.mul_f32(0.2 + 1.6 * self.random.f32()));
            self.servers[world] = Some(server);
        }
    }

    fn run(rounds: u32) {
        let (mut chaos, start) = (Self::new(), Instant::now());
        chaos.stock();
        for round in 0..rounds {
            let (crossed, mut delay) = (chaos.counted("went to the world"), chaos.random.u32(..12));
            chaos.until(true, |chaos| chaos.counted("went to the world") >= crossed + 2);
            chaos.until(true, |chaos| {
                delay = delay.saturating_sub(1);
                delay == 0 && chaos.servers.iter().flatten().any(|server| server.address.is_some())
            });
            chaos.strike(round);
            chaos.audit();
            if round % 50 == 49 {
                println!("{} rounds in {:.0?}", round + 1, start.elapsed());
            }
        }
        // Every stale server stops, and everyone can play again.
        chaos.until(false, |chaos| {
            chaos.replaced.is_empty()
                && chaos.bots.iter().all(|bot| bot.as_ref().is_some_and(|it| it.client.session().is_some()))
        });
        chaos.audit();
        println!("{rounds} rounds in {:.0?}: {:#?}", start.elapsed(), chaos.counts);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn through_each_kind_of_fault_every_account_and_item_is_in_exactly_one_place() {
    Chaos::run(10);
}

#[test]
#[ignore = "needs PostgreSQL, and a quarter of an hour"]
fn five_hundred_rounds() {
    Chaos::run(500);
}

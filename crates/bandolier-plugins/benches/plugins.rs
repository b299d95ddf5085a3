//! What the five example plugins add to a server's tick with 250 bots. `docs/performance.md` explains the figures.

#[path = "../../bandolier-cli/src/commands/bots/brain.rs"]
mod brain;

use std::path::Path;
use std::time::Duration;

use bandolier::items::Catalog;
use bandolier::{Account, Command, Event};
use bandolier_net::memory::{Conditions, Connection, Listener};
use bandolier_net::{Client, ClientTransport, Login, ServerConfig};
use bandolier_plugins::{Plugins, Source};
use bandolier_server::{GameMode, Service, Store, WorldSetup};
use bandolier_world::scenario::Scenario;
use cpu_time::ThreadTime;

use crate::brain::Brain;

const BOTS: u16 = 250;
const WARM_UP: u64 = 250;
const TICKS: u64 = 3000;
/// Each bot types one of these and tries a bandage once in so many ticks: 20 s.
const COMMANDS: [&str; 4] = ["/kit", "/claim", "/kills", "/unclaim"];
const CHORE_PERIOD: u64 = 1000;

struct Match {
    service: Service,
    mode: Box<dyn GameMode>,
    bots: Vec<(Client, Connection, Brain)>,
    /// Processor time of the thread that ticks.
    laps: Vec<Duration>,
    /// Throws, hits, deaths and bandages used.
    work: [u64; 4],
}

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut matches = [("without", None), ("with", Some(examples()))]
        .map(|(name, sources)| Match::new(&folder.path().join(name), sources));
    // They take turns, so that a slow moment of the machine falls on both.
    for tick in 0..WARM_UP + TICKS {
        for served in &mut matches {
            if tick == WARM_UP {
                (served.laps, served.work) = Default::default();
            }
            served.step(tick);
        }
    }

    let [without, with] = &mut matches;
    println!("{:<36}{:>8}{:>8}{:>8}", "ms of processor time a tick", "mean", "median", "99%");
    let (bare, full) = (without.report("no plugins"), with.report("the five examples"));
    let list = with.service.run_command("plugins");
    println!("\n{list}\n");
    assert!(list.starts_with("5 running") && !list.contains("failure"), "a plugin has failed");
    assert!(!with.work.contains(&0), "the bots have not given every plugin work");
    println!(r#"{{"plugins_vs_none": {:.3}, "plugins_vs_none_median": {:.3}}}"#, full[0] / bare[0], full[1] / bare[1]);
}

/// It is always raid time and plots are tiny, since vetoes of charges would spare the server work.
fn examples() -> Vec<Source> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/plugins");
    let read = |(name, settings)| {
        let code = std::fs::read_to_string(folder.join(format!("{name}.luau"))).expect("an example plugin");
        Source::new(name, &code).with_settings(settings)
    };
    [("bandage", ""), ("claims", "size = 0.01"), ("kill_feed", ""), ("kits", ""), ("raid_hours", "from = 0\nto = 24")]
        .map(read)
        .into()
}

impl Match {
    fn new(world: &Path, sources: Option<Vec<Source>>) -> Self {
        let scenario = Scenario::playground();
        let map = scenario.build_map(Catalog::starter(), scenario.rules().clone()).expect("the built-in map");
        let mut setup = WorldSetup::new(map.game);
        setup.names = map.names;
        let (store, game) = Store::open(world, setup).expect("a new world");

        let (listener, mut config) = (Listener::new(Conditions::default(), 1), ServerConfig::default());
        (config.max_players, config.threads) = (BOTS.into(), 1);
        let bot = |number| {
            let name = format!("bot-{number}");
            let account = Account::named(&name);
            (Client::new(Login::new(name)), listener.dialer().dial(account), Brain::new(account, BOTS))
        };
        let bots = (0..BOTS).map(bot).collect();
        let mut service = Service::from_parts(game, Some(store), None, listener, config);
        let mode: Box<dyn GameMode> = match sources {
            Some(sources) => Box::new(Plugins::new(&mut service, sources).expect("the examples should load")),
            None => Box::new(()),
        };
        Self { service, mode, bots, laps: Vec::new(), work: [0; 4] }
    }

    fn step(&mut self, tick: u64) {
        for (number, (client, connection, brain)) in (0..).zip(&mut self.bots) {
            connection.receive(client);
            if let Some(session) = client.session_mut() {
                let clock = tick + number * CHORE_PERIOD / u64::from(BOTS);
                let bandage = session.catalog().find("Bandage").expect("a starter item");
                match clock % CHORE_PERIOD {
                    0 => session.say(COMMANDS[(clock / CHORE_PERIOD) as usize % COMMANDS.len()]).expect("a short line"),
                    1 => session.submit(Command::Equip(bandage.into())),
                    40 => session.submit(Command::Primary),
                    2..110 => {}
                    _ => brain.think(session),
                }
            }
            connection.tick(client);
        }

        let start = ThreadTime::now();
        self.service.step(&mut *self.mode);
        self.laps.push(start.elapsed());

        for event in self.service.game().events() {
            match event {
                Event::Thrown { .. } => self.work[0] += 1,
                Event::Damaged(_) => self.work[1] += 1,
                Event::Died(_) => self.work[2] += 1,
                Event::Signal { .. } => self.work[3] += 1,
                _ => {}
            }
        }
    }

    /// Prints its rows, and returns its mean and median tick.
    fn report(&mut self, name: &str) -> [f64; 2] {
        assert_eq!(self.service.game().engine.online().len(), usize::from(BOTS), "a bot has been dropped");
        self.laps.sort();
        let (count, [throws, hits, deaths, bandages]) = (self.laps.len(), self.work);
        let mean = self.laps.iter().sum::<Duration>() / count as u32;
        let [mean, median, slow] =
            [mean, self.laps[count / 2], self.laps[count * 99 / 100]].map(|time| time.as_secs_f64() * 1000.0);
        println!("{name:<36}{mean:>8.3}{median:>8.3}{slow:>8.3}");
        println!("  in {count} ticks: {throws} throws, {hits} hits, {deaths} deaths, {bandages} bandages used");
        [mean, median]
    }
}

//! `bandolier serve`: the dedicated server.

mod config;

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result, ensure};
use bandolier_net::quic::{Identity, Listener};
use bandolier_server::{Console, Recorder, Service, Store, WorldSetup};
use bandolier_world::Game;
use bandolier_world::scenario::Scenario;
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

use self::config::Config;
use crate::interrupt;
use crate::item_args::ItemArgs;
use crate::output::{self, printable};
use crate::rules_args::RulesArgs;
use crate::scenario_file::ScenarioFile;

const MAX_LINE_BYTES: u64 = 1024;

/// Run a dedicated server
///
/// It needs no set-up, saves as it goes, and reads list, give, kick and stop from standard input. Ctrl-C stops it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The address to listen on, with or without a port [default: 127.0.0.1]
    #[arg(long, value_name = "ADDR", value_parser = parse_listen)]
    listen: Option<(IpAddr, Option<u16>)>,

    /// The world's SQLite file, which is made if there is none
    #[arg(long, value_name = "FILE", default_value = super::world::DEFAULT_FILE)]
    world: PathBuf,

    /// The scenario file that a new world is made from, in place of the built-in map
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// A TOML file with keys such as port, max_players, password, economy_key and kit
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    rules: RulesArgs,

    /// Record the match for `bandolier replay`. An earlier recording there is renamed, not overwritten
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The key that clients know this server by, made on first use [default: bandolier.key beside the world]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  bandolier serve
  bandolier serve --listen 0.0.0.0 --world island.world --map island.toml --config server.toml";

pub(crate) fn run(args: &Args) -> Result<()> {
    let (_log, stop) = (start_log(), interrupt::flag()?);
    let config = args.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let (ip, port) = args.listen.unwrap_or((Ipv4Addr::LOCALHOST.into(), None));
    let address = SocketAddr::new(ip, port.unwrap_or(config.port));
    let (setup, map) = prepare_world(args, &config)?;

    // Making the key would make its folder, and a disk that isn't mounted must not get a new world in its place.
    let folder = args.world.with_file_name(".");
    ensure!(folder.is_dir(), "can't open the world {}: its folder doesn't exist", args.world.display());
    let identity = Identity::load_or_create(args.key.clone().unwrap_or(args.world.with_file_name("bandolier.key")))?;
    // Before the world, so that a port in use leaves that as it was.
    let listener = Listener::bind(address, &identity).with_context(|| format!("can't listen on {address}"))?;
    let (store, mut game) = open_world(args, setup, &map)?;
    let recorder = args.record.as_deref().map(|path| record(path, &mut game, &store)).transpose()?;

    let address = listener.local_addr();
    let service = Service::new(game, store, recorder, listener, config.server);
    say(&format!("listening on {address}"));
    if ip.is_loopback() {
        tracing::info!("only this machine can connect: `--listen 0.0.0.0` lets others in");
    }
    let console = service.console();
    thread::Builder::new().name("console".to_owned()).spawn(move || read_commands(&console))?;
    Ok(service.run(&stop)?)
}

/// What the world is opened with, and the title of its map.
fn prepare_world(args: &Args, config: &Config) -> Result<(WorldSetup, String)> {
    let (catalog, faulty) = args.items.load_and_count_faulty()?;
    // Any item can be given, so a server uses them all.
    if faulty > 0 {
        tracing::warn!("there are warnings about {}: `bandolier check` shows them", output::count(faulty, "item"));
    }
    let file = match &args.map {
        Some(path) => ScenarioFile::read(path)?,
        None => ScenarioFile::built_in("the built-in map", Scenario::playground()),
    };
    let rules = args.rules.given()?.or(config.rules());
    let map_rules = rules.clone().unwrap_or(file.scenario.rules().clone());
    let kit = config.kit(&catalog, &map_rules)?;

    // A world that exists has no use for the map, so the map's missing items must not keep it from opening.
    let map = match args.world.metadata() {
        Ok(world) if world.len() > 0 => file.scenario.build_map(catalog.clone(), map_rules.clone()).ok(),
        _ => Some(file.build_map(catalog.clone(), map_rules.clone())?),
    };
    let (game, names) =
        map.map_or_else(|| (Game::new(catalog, map_rules), Default::default()), |it| (it.game, it.names));
    let mut setup = WorldSetup::new(game);
    (setup.names, setup.rules, setup.kit, setup.economy_key) = (names, rules, kit, config.economy_key());
    Ok((setup, file.title))
}

fn open_world(args: &Args, setup: WorldSetup, map: &str) -> Result<(Store, Game)> {
    let (world, map) = (shown(&args.world), printable(map));
    let (store, game) = Store::open(&args.world, setup).with_context(|| format!("can't open the world {world}"))?;
    if store.is_new() {
        tracing::info!("made the world {world} from {map}");
    } else {
        let players = output::count(game.engine.players().count(), "player");
        tracing::info!("opened the world {world} at tick {}, with {players}", game.engine.now());
        if args.map.is_some() {
            tracing::warn!("{map} is not used, because this world has its map already: a new `--world` would use it");
        }
    }
    if store.things_awaiting_items() > 0 {
        let things = output::count(store.things_awaiting_items(), "thing");
        tracing::warn!("{things} must wait for items that are missing or changed: `bandolier world` lists them");
    }
    Ok((store, game))
}

fn record(path: &Path, game: &mut Game, store: &Store) -> Result<Recorder> {
    let context = || format!("can't record to {}", path.display());
    if let Some(earlier) = Recorder::set_aside(path).with_context(context)? {
        tracing::info!("the earlier recording is now {}", shown(&earlier));
    }
    Recorder::create(path, game, store.names()).with_context(context)
}

/// A thread of its own writes the log, so that a paused terminal or a full pipe never holds up a tick.
fn start_log() -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(10_000).finish(io::stderr());
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("error,bandolier=info"));
    let log = tracing_subscriber::fmt().with_writer(writer).with_env_filter(filter).with_target(false);
    if io::stderr().is_terminal() {
        log.init()
    } else {
        log.with_ansi(false).init()
    }
    guard
}

/// The end of the input ends only the console: a service has none.
fn read_commands(console: &Console) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if (&mut input).take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            say(&format!("error: a line can have at most {MAX_LINE_BYTES} bytes"));
            input.skip_until(b'\n')?;
        } else if let Some(answer) = console.ask(&bandolier_dat::decode(&line)) {
            say(&answer);
        } else {
            return Ok(());
        }
    }
}

fn say(text: &str) {
    // A server goes on whether or not anyone is listening.
    _ = writeln!(io::stdout(), "{text}");
}

fn shown(path: &Path) -> String {
    printable(&path.display().to_string()).into_owned()
}

fn parse_listen(text: &str) -> Result<(IpAddr, Option<u16>), String> {
    if let Ok(ip) = text.trim_matches(['[', ']']).parse() {
        return Ok((ip, None));
    }
    let address = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    address.map(|it| (it.ip(), Some(it.port()))).ok_or("expected an address such as 0.0.0.0 or 127.0.0.1:27415".into())
}

//! `bandolier serve`: the dedicated server.

pub(super) mod config;
mod fleet;
mod reload;
mod remote;

use std::io::{self, IsTerminal, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use anyhow::{Result, bail};
use bandolier_fleet::Agones;
use bandolier_plugins::Plugins;
use bandolier_server::{Service, ServiceConfig, Store, WorldSetup, stop_on_signals};
use bandolier_world::scenario::Scenario;
use bandolier_world::{Game, Portal};
use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::EnvFilter;

use self::config::Config;
use self::fleet::FleetArgs;
use self::remote::RemoteArgs;
use crate::item_args::ItemArgs;
use crate::output::{self, printable};
use crate::rules_args::RulesArgs;
use crate::scenario_file::ScenarioFile;

/// Run a dedicated server
///
/// It needs no set-up, saves as it goes, and reads commands from standard input: try help. Ctrl-C stops it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The address to listen on, with or without a port [default: 127.0.0.1]
    #[arg(long, value_name = "ADDR", value_parser = parse_listen)]
    listen: Option<(IpAddr, Option<u16>)>,

    /// The world's SQLite file, or its name in --database. It is made if there is none [default: bandolier.world]
    #[arg(long, value_name = "FILE")]
    world: Option<PathBuf>,

    /// The scenario or level file that a new world is made from, in place of the built-in map
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// A TOML file with keys such as name, port, max_players, password, economy_key and kit
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    rules: RulesArgs,

    /// Reload the items and rules whenever one of their files is saved
    #[arg(long)]
    watch: bool,

    /// Run each `.luau` file in this folder as a plugin, and reload it whenever it is saved
    #[arg(long, value_name = "DIR")]
    plugins: Option<PathBuf>,

    /// Record the match for `bandolier replay`. An earlier recording there is renamed, not overwritten
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// The key that clients know this server by, made on first use [default: bandolier.key beside the world]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,

    #[command(flatten)]
    remote: RemoteArgs,

    /// Write the log as JSON, one object a line
    #[arg(long)]
    log_json: bool,

    #[command(flatten)]
    fleet: FleetArgs,
}

const EXAMPLES: &str = "\
Examples:
  bandolier serve
  bandolier serve --items MyMod --starter --watch
  bandolier serve --listen 0.0.0.0 --world island.world --map island.toml --config server.toml
  bandolier serve --database postgres://game@localhost/fleet --world north";

pub(crate) fn run(args: &Args) -> Result<()> {
    let (_log, stop) = (start_log(args.log_json), stop_on_signals()?);
    let agones = Agones::from_env()?;
    let outcome = serve(args, agones.as_ref(), stop);
    if let Some(agones) = agones {
        agones.shut_down(stop);
    }
    outcome
}

fn serve(args: &Args, agones: Option<&Agones>, stop: &AtomicBool) -> Result<()> {
    let files = reload::Files::of(args);
    let watcher = args.watch.then(|| files.watcher()).transpose()?;
    let config = args.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let (ip, port) = args.listen.unwrap_or((Ipv4Addr::LOCALHOST.into(), None));
    let rcon_password = args.remote.rcon_password(&config)?;
    if args.fleet.has_database() && config.has_backups() {
        bail!("`backup_every` is for a world file: back up a fleet with PostgreSQL's own tools");
    }
    let Some(home) = args.fleet.find(args.world.as_deref(), agones, stop)? else { return Ok(()) };
    let backups = home.file().and_then(|world| config.backups(world));
    let (setup, map, portals) = prepare_world(args, &config, home.exists)?;

    let (game, options) = setup.into_parts();
    let mut service = ServiceConfig::new(home.file().unwrap_or("".as_ref()));
    (service.listen, service.server) = (SocketAddr::new(ip, port.unwrap_or(config.port)), config.server);
    (service.key, service.record, service.options) = (args.key.clone(), args.record.clone(), Some(options));
    service.rotation = config.rotation;

    let mut service = home.open(game, service)?;
    if args.map.is_some() && (args.fleet.has_database() || service.store().is_some_and(Store::is_new)) {
        set_portals(&mut service, portals)?;
    }
    service.reload_from(move || files.read().map_err(|error| format!("{error:#}")));
    if let Some(watcher) = watcher {
        reload::watch(watcher, service.console())?;
    }
    *service.policy_mut() = config.policy;
    let plugins = args.plugins.as_ref().map(|folder| Plugins::from_folder(&mut service, folder)).transpose()?;
    if plugins.is_none()
        && let names = Plugins::with_stores(&mut service)
        && !names.is_empty()
    {
        let names = names.join(", ");
        tracing::warn!(
            "no plugins run without `--plugins DIR`, though this world has stores of: {}",
            printable(&names)
        );
    }
    args.remote.start(&mut service, rcon_password)?;
    if let Some((backups, period)) = backups {
        backups.schedule(period)?;
    }
    if service.store().is_some_and(Store::is_new) {
        tracing::info!("its map is {}", printable(&map));
    } else if args.map.is_some() && args.fleet.has_database() {
        tracing::info!("this world has its map already, and takes only the portals of {}", printable(&map));
    } else if args.map.is_some() {
        let map = printable(&map);
        tracing::warn!("{map} is not used, because this world has its map already: a new `--world` would use it");
    }
    if let Some(address) = service.local_addr() {
        // A server goes on whether or not anyone is listening.
        _ = writeln!(io::stdout(), "listening on {address}");
    }
    if ip.is_loopback() {
        tracing::info!("only this machine can connect: `--listen 0.0.0.0` lets others in");
    }
    service.console().attach_to_terminal()?;
    if let Some(agones) = agones {
        agones.watch(service.monitor());
    }
    match plugins {
        Some(mut plugins) => Ok(service.run_mode(stop, &mut plugins)?),
        None => Ok(service.run(stop)?),
    }
}

fn set_portals(service: &mut Service, portals: Vec<Portal>) -> Result<()> {
    if !portals.is_empty() && service.world_name().is_none() {
        tracing::warn!("the map's portals do nothing without --database");
    }
    // One map can serve several worlds, and in each a portal to itself is closed.
    let here = service.world_name().map(str::to_owned);
    Ok(service.set_portals(portals.into_iter().filter(|portal| Some(&portal.world) != here.as_ref()).collect())?)
}

/// What the world is opened with, and the title and portals of its map.
fn prepare_world(args: &Args, config: &Config, exists: bool) -> Result<(WorldSetup, String, Vec<Portal>)> {
    let (catalog, faulty) = args.items.load_and_count_faulty()?;
    // Any item can be given, so a server uses them all.
    if faulty > 0 {
        tracing::warn!("there are warnings about {}: `bandolier check` shows them", output::count(faulty, "item"));
    }
    let file = match &args.map {
        Some(path) if exists => ScenarioFile::read_without_level(path)?,
        Some(path) => ScenarioFile::read(path)?,
        None => ScenarioFile::built_in("the built-in map", Scenario::playground()),
    };
    let rules = args.rules.given()?.or(config.rules());
    let map_rules = rules.clone().unwrap_or(file.scenario.rules().clone());
    let kit = config.kit(&catalog, &map_rules)?;

    // A world that exists has no use for the map, so the map's missing items must not keep it from opening.
    let map = if exists { None } else { Some(file.build_map(catalog.clone(), map_rules.clone())?) };
    let (game, names) =
        map.map_or_else(|| (Game::new(catalog, map_rules), Default::default()), |it| (it.game, it.names));
    let mut setup = WorldSetup::new(game);
    (setup.names, setup.rules, setup.kit, setup.economy_key) = (names, rules, kit, config.economy_key());
    Ok((setup, file.title, file.scenario.portals()))
}

/// A thread of its own writes the log, so that a paused terminal or a full pipe never holds up a tick.
fn start_log(as_json: bool) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default().buffered_lines_limit(10_000).finish(io::stderr());
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("error,bandolier=info"));
    let log = tracing_subscriber::fmt().with_writer(writer).with_env_filter(filter).with_target(false);
    if as_json {
        log.json().flatten_event(true).init()
    } else if io::stderr().is_terminal() {
        log.init()
    } else {
        log.with_ansi(false).init()
    }
    guard
}

fn parse_listen(text: &str) -> Result<(IpAddr, Option<u16>), String> {
    if let Ok(ip) = text.trim_matches(['[', ']']).parse() {
        return Ok((ip, None));
    }
    let address = text.to_socket_addrs().ok().and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    address.map(|it| (it.ip(), Some(it.port()))).ok_or("expected an address such as 0.0.0.0 or 127.0.0.1:27415".into())
}

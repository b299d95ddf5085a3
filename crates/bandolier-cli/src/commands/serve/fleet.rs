//! Where `serve` keeps its world: in a file, or in a fleet's database, perhaps as Agones directs.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result};
use bandolier_fleet::{Agones, Database, DatabaseWorld};
use bandolier_server::{Service, ServiceConfig};
use bandolier_world::Game;

use crate::commands::world::DEFAULT_FILE;

#[derive(clap::Args)]
#[group(id = "fleet")]
#[command(next_help_heading = "Fleet")]
pub(super) struct FleetArgs {
    /// Keep the world in this PostgreSQL database, under the name that --world gives. PGPASSWORD can hold the password
    #[arg(long, value_name = "URL", conflicts_with = "key")]
    database: Option<String>,

    /// How long play goes on without the database, and a dead server's world waits for the next [default: 10s]
    #[arg(long, value_name = "TIME", requires = "database", value_parser = parse_lease)]
    lease: Option<Duration>,

    /// The host and port that other servers send players to [default: from Agones, or else from --listen]
    #[arg(long, value_name = "ADDR", requires = "database", value_parser = parse_advertised)]
    advertise: Option<String>,
}

pub(super) struct Home<'a> {
    /// Whether the world has been made already.
    pub(super) exists: bool,
    place: Place<'a>,
}

enum Place<'a> {
    File(&'a Path),
    /// With the address to advertise.
    Database(Box<DatabaseWorld>, Option<String>),
}

impl FleetArgs {
    pub(super) fn has_database(&self) -> bool {
        self.database.is_some()
    }

    /// `None` if the server was stopped while it waited for Agones.
    pub(super) fn find<'a>(
        &self,
        world: Option<&'a Path>,
        agones: Option<&Agones>,
        stop: &AtomicBool,
    ) -> Result<Option<Home<'a>>> {
        let Some(url) = &self.database else {
            let path = world.unwrap_or(Path::new(DEFAULT_FILE));
            return Ok(Some(Home { exists: path.exists(), place: Place::File(path) }));
        };
        let name = match (world, agones) {
            (Some(name), _) => name.to_str().context("a world's name must be UTF-8")?.to_owned(),
            (None, Some(agones)) => {
                // A server that can't reach its database must not be offered for allocation.
                Database::connect(url)?;
                let Some(name) = agones.wait_for_world(stop) else { return Ok(None) };
                name
            }
            (None, None) => {
                let kind = clap::error::ErrorKind::MissingRequiredArgument;
                return Err(clap::Error::raw(kind, "--database needs the world's name: --world NAME").into());
            }
        };
        let address = self.advertise.clone().or_else(|| agones?.wait_for_address(stop));
        let mut database = Database::connect(url)?;
        let exists = database.worlds()?.iter().any(|world| world.name == name);
        let world = database.into_world(&name)?.with_lease(self.lease.unwrap_or(DatabaseWorld::DEFAULT_LEASE));
        Ok(Some(Home { exists, place: Place::Database(Box::new(world), address) }))
    }
}

impl<'a> Home<'a> {
    pub(super) fn file(&self) -> Option<&'a Path> {
        if let Place::File(path) = self.place { Some(path) } else { None }
    }

    pub(super) fn open(self, game: Game, mut config: ServiceConfig) -> Result<Service> {
        Ok(match self.place {
            Place::File(_) => Service::open(game, config),
            Place::Database(world, address) => {
                config.advertise = address;
                Service::open_in(*world, game, config)
            }
        }?)
    }
}

fn parse_lease(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let length = seconds.or_else(|| humantime::parse_duration(text).ok());
    length.filter(|length| DatabaseWorld::LEASES.contains(length)).ok_or("expected a time from 1s to 1h")
}

fn parse_advertised(text: &str) -> Result<String, &'static str> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.:[]".contains(letter);
    let has_port = text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<std::num::NonZeroU16>().is_ok());
    if has_port && text.len() <= 260 && text.chars().all(is_plain) {
        Ok(text.to_owned())
    } else {
        Err("expected a host and port such as play.example.org:27415, or :27415 for whichever host a player is on")
    }
}

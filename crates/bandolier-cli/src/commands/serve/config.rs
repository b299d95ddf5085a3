//! The server's config file.

use std::num::{NonZeroU8, NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use bandolier::Rules;
use bandolier::items::Catalog;
use bandolier::skins::EconomyKey;
use bandolier_dat::Lines;
use bandolier_net::ServerConfig;
use bandolier_net::quic::DEFAULT_PORT;
use bandolier_server::{Backups, Policy, Rotation};
use bandolier_world::Kit;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;
use toml::de::DeTable;

use crate::scenario_file::ScenarioFile;
use crate::text_file;

pub(crate) const RCON_PASSWORD_VARIABLE: &str = "BANDOLIER_RCON_PASSWORD";
const DEFAULT_BACKUPS_KEPT: NonZeroUsize = NonZeroUsize::new(24).expect("24 is not 0");
const MAX_FILE_BYTES: usize = 1 << 20;
/// These mean what they mean in a map, and the same code reads them.
const MAP_KEYS: [&str; 3] = ["economy_key", "rules", "kit"];
const VIEW_DISTANCES: std::ops::RangeInclusive<f32> = 16.0..=4096.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    port: Option<u16>,
    max_players: Option<NonZeroU16>,
    password: Option<Spanned<String>>,
    view_distance: Option<Spanned<f32>>,
    bytes_per_second: Option<NonZeroU32>,
    threads: Option<NonZeroU8>,
    name: Option<String>,
    motd: Option<String>,
    max_seats: Option<NonZeroUsize>,
    rcon_password: Option<String>,
    backup_every: Option<Period>,
    backup_folder: Option<PathBuf>,
    backups_kept: Option<NonZeroUsize>,
    rotate_every: Option<Period>,
    rotate_megabytes: Option<NonZeroU32>,
    #[serde(rename = "economy_key")]
    _economy_key: Option<IgnoredAny>,
    rules: Option<IgnoredAny>,
    kit: Option<IgnoredAny>,
}

/// A time such as `"90m"`, of at least a second.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
struct Period(Duration);

impl TryFrom<String> for Period {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let period = humantime::parse_duration(&text).ok().filter(|period| period.as_secs() > 0);
        period.map(Self).ok_or(r#"expected a time such as "90m", "6h" or "1d""#)
    }
}

pub(crate) struct Config {
    pub(super) port: u16,
    pub(super) server: ServerConfig,
    pub(super) policy: Policy,
    pub(super) rotation: Rotation,
    rcon_password: Option<String>,
    /// How often, where and how many.
    backups: Option<(Duration, Option<PathBuf>, NonZeroUsize)>,
    /// The file's [`MAP_KEYS`] alone, as a map.
    map: Option<ScenarioFile>,
    has_rules: bool,
    has_kit: bool,
}

impl Default for Config {
    fn default() -> Self {
        let (server, policy, rotation, rcon_password, backups, map, has_rules, has_kit) = Default::default();
        Self { port: DEFAULT_PORT, server, policy, rotation, rcon_password, backups, map, has_rules, has_kit }
    }
}

impl Config {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let (title, text) = (path.display().to_string(), text_file::read(path, MAX_FILE_BYTES)?);
        // The line is named but not shown, because it may hold the password.
        let at = |offset: usize, cause: &str| anyhow!("{title}:{}: {cause}", Lines::new(&text).line_of(offset));
        let locate = |error: toml::de::Error| at(error.span().unwrap_or_default().start, error.message());
        let file: File = toml::from_str(&text).map_err(locate)?;

        let mut server = Self::default().server;
        server.bytes_per_second = file.bytes_per_second.map_or(server.bytes_per_second, |rate| rate.get() as usize);
        server.max_players = file.max_players.map_or(server.max_players, |most| most.get().into());
        server.threads = file.threads.map_or(server.threads, |threads| threads.get().into());
        if let Some(password) = file.password {
            let start = password.span().start;
            server.password = password.into_inner();
            server.validate().map_err(|error| at(start, &error.to_string()))?;
        }
        if let Some(distance) = file.view_distance {
            if !VIEW_DISTANCES.contains(distance.get_ref()) {
                return Err(at(distance.span().start, "`view_distance` runs from 16 to 4096"));
            }
            server.view_distance = distance.into_inner();
        }

        let Self { mut policy, mut rotation, .. } = Self::default();
        (policy.name, policy.message_of_the_day) = (file.name.unwrap_or(policy.name), file.motd.unwrap_or_default());
        policy.max_seats = file.max_seats.map_or(policy.max_seats, NonZeroUsize::get);
        rotation.time = file.rotate_every.map(|period| period.0);
        rotation.bytes = file.rotate_megabytes.map(|megabytes| u64::from(megabytes.get()) * 1_000_000);
        if file.backup_every.is_none() && (file.backup_folder.is_some() || file.backups_kept.is_some()) {
            bail!("{title}: no backups are made without `backup_every`");
        }
        let folder = file.backup_folder.map(|folder| path.with_file_name("").join(folder));

        // Blanking the server's own keys leaves a map in which every mistake is still on its line.
        let mut map = text.clone();
        for (key, value) in DeTable::parse(&text).map_err(locate)?.get_ref() {
            if !MAP_KEYS.contains(&key.get_ref().as_ref()) {
                let span = key.span().start..value.span().end;
                let blank = text[span.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
                map.replace_range(span, &blank.collect::<String>());
            }
        }
        Ok(Self {
            port: file.port.unwrap_or(DEFAULT_PORT),
            server,
            policy,
            rotation,
            rcon_password: file.rcon_password,
            backups: file
                .backup_every
                .map(|period| (period.0, folder, file.backups_kept.unwrap_or(DEFAULT_BACKUPS_KEPT))),
            map: Some(ScenarioFile::parse(title, &map)?),
            has_rules: file.rules.is_some(),
            has_kit: file.kit.is_some(),
        })
    }

    /// The environment wins over the file.
    pub(crate) fn rcon_password(&self) -> Option<String> {
        let is_set = |password: &String| !password.trim().is_empty();
        std::env::var(RCON_PASSWORD_VARIABLE).ok().filter(is_set).or(self.rcon_password.clone().filter(is_set))
    }

    pub(super) fn has_backups(&self) -> bool {
        self.backups.is_some()
    }

    /// The backups that it asks for, and how often.
    pub(super) fn backups(&self, world: &Path) -> Option<(Backups, Duration)> {
        let (period, folder, keep) = self.backups.clone()?;
        Some((Backups::new(world, folder.unwrap_or(world.with_file_name("backups")), keep), period))
    }

    pub(super) fn economy_key(&self) -> Option<EconomyKey> {
        self.map.as_ref()?.scenario.economy_key()
    }

    pub(super) fn rules(&self) -> Option<Rules> {
        self.map.as_ref().filter(|_| self.has_rules).map(|map| map.scenario.rules().clone())
    }

    pub(super) fn kit(&self, catalog: &Arc<Catalog>, rules: &Rules) -> Result<Option<Kit>> {
        let map = self.map.as_ref().filter(|_| self.has_kit);
        map.map(|map| Ok(map.build_map(catalog.clone(), rules.clone())?.game.kit)).transpose()
    }
}

//! The server's config file.

use std::num::{NonZeroU8, NonZeroU16, NonZeroU32};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use bandolier::Rules;
use bandolier::items::Catalog;
use bandolier::skins::EconomyKey;
use bandolier_dat::Lines;
use bandolier_net::ServerConfig;
use bandolier_net::quic::DEFAULT_PORT;
use bandolier_world::Kit;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;
use toml::de::DeTable;

use crate::scenario_file::ScenarioFile;
use crate::text_file;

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
    #[serde(rename = "economy_key")]
    _economy_key: Option<IgnoredAny>,
    rules: Option<IgnoredAny>,
    kit: Option<IgnoredAny>,
}

pub(super) struct Config {
    pub(super) port: u16,
    pub(super) server: ServerConfig,
    /// The file's [`MAP_KEYS`] alone, as a map.
    map: Option<ScenarioFile>,
    has_rules: bool,
    has_kit: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self { port: DEFAULT_PORT, server: ServerConfig::default(), map: None, has_rules: false, has_kit: false }
    }
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self> {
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
            map: Some(ScenarioFile::parse(title, &map)?),
            has_rules: file.rules.is_some(),
            has_kit: file.kit.is_some(),
        })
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

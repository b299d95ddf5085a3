//! The message that starts a session, which is the same for every client: a count of item files, each one, the rules and the
//! map. After a reload, clients are sent only the files that they lack, and the rules.

use std::collections::BTreeMap;

use bandolier::items::{Catalog, ItemSource, Severity};
use bandolier::{Engine, Rules};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::joining::Joining;
use super::{Malformed, Reader};
use crate::{Disconnect, Wire};

/// The standard rules take about a kilobyte.
const MAX_RULES_BYTES: usize = 64 << 10;

pub(crate) fn write(engine: &Engine, map: &impl Wire) -> Vec<u8> {
    let items: Vec<_> = engine.catalog().sources().iter().map(without_folders).collect();
    super::encode(&(Joining::Setup, items, engine.rules().to_toml(), map))
}

/// One source of a catalog, to a client that has the one before.
#[derive(Serialize, Deserialize)]
enum Change {
    /// By its place among the earlier sources.
    Kept(usize),
    New(ItemSource),
}

pub(crate) fn write_changes(bytes: &mut Vec<u8>, earlier: &Catalog, engine: &Engine) {
    let places: BTreeMap<_, _> = earlier.sources().iter().enumerate().map(|(place, it)| (it.path(), place)).collect();
    let change = |source: &ItemSource| match places.get(source.path()) {
        Some(&place) if earlier.sources()[place] == *source => Change::Kept(place),
        _ => Change::New(without_folders(source)),
    };
    let changes: Vec<_> = engine.catalog().sources().iter().map(change).collect();
    super::write(bytes, &(changes, engine.rules().to_toml()));
}

/// Where a server keeps its mods is its owner's business. An item's own folder can be its name, so that stays.
fn without_folders(source: &ItemSource) -> ItemSource {
    let start = source.path().rmatch_indices(['/', '\\']).nth(1).map_or(0, |(slash, _)| slash + 1);
    source.english().into_iter().fold(ItemSource::new(&source.path()[start..], source.text()), ItemSource::with_english)
}

/// A setup with the slow part of reading it done.
#[derive(Debug)]
pub(crate) struct Setup {
    pub(crate) catalog: Catalog,
    pub(crate) rules: Rules,
    map: Vec<u8>,
}

impl Setup {
    /// Reads what follows [`Joining::Setup`].
    pub(crate) fn load(mut reader: Reader<'_>) -> Result<Self, Disconnect> {
        let (items, rules) = read_texts(&mut reader).map_err(|Malformed| Disconnect::Malformed)?;
        Self::build(items.len(), items.into_iter(), &rules, reader)
    }

    /// Reads what [`write_changes`] wrote. There is no map.
    pub(crate) fn load_changes(mut reader: Reader<'_>, earlier: &Catalog) -> Result<Self, Disconnect> {
        let (changes, rules) = read_texts(&mut reader).map_err(|Malformed| Disconnect::Malformed)?;
        let count = changes.len();
        // One at a time, so that a catalog's limits stop a server that names its largest file over and over.
        let items = changes.into_iter().map_while(|change| match change {
            Change::Kept(place) => earlier.sources().get(place).cloned(),
            Change::New(source) => Some(source),
        });
        Self::build(count, items, &rules, reader)
    }

    fn build(
        count: usize,
        items: impl Iterator<Item = ItemSource>,
        rules: &str,
        reader: Reader<'_>,
    ) -> Result<Self, Disconnect> {
        let rules =
            Rules::from_toml(rules).map_err(|error| Disconnect::incompatible(&format!("its rules: {error}")))?;
        let (catalog, diagnostics) = Catalog::from_sources(items);
        // Every item must load, or the two ends would number them differently.
        if catalog.sources().len() == count {
            return Ok(Self { catalog, rules, map: reader.0.to_vec() });
        }
        let fault = diagnostics.iter().find(|it| it.severity == Severity::Error && it.item.is_none());
        Err(Disconnect::incompatible(&fault.map_or("one of its files is not an item".into(), ToString::to_string)))
    }

    pub(crate) fn map<Map: Wire>(&self) -> Result<Map, Disconnect> {
        let mut reader = Reader(&self.map);
        let map = reader.read_if_sane(self.catalog.len()).and_then(|map| reader.finish().map(|()| map));
        map.map_err(|Malformed| Disconnect::Malformed)?
            .ok_or_else(|| Disconnect::incompatible("its map has a number that is not finite, or an unknown item"))
    }
}

/// An empty file is three bytes to send and a hundred to hold, so their number is checked before any is read.
fn read_texts<T: DeserializeOwned>(reader: &mut Reader<'_>) -> Result<(Vec<T>, String), Malformed> {
    let count = Some(reader.read()?).filter(|&count| count <= Catalog::MAX_ITEMS).ok_or(Malformed)?;
    let items = (0..count).map(|_| reader.read()).collect::<Result<_, _>>()?;
    let rules = Some(reader.read::<String>()?).filter(|rules| rules.len() <= MAX_RULES_BYTES).ok_or(Malformed)?;
    Ok((items, rules))
}

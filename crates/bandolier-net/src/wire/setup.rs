//! The message that starts a session, which is the same for every client: a count of item files, each one, the rules and the
//! map.

use bandolier::items::{Catalog, ItemSource, Severity};
use bandolier::{Engine, Rules};

use super::joining::Joining;
use super::{Malformed, Reader};
use crate::{Disconnect, Wire};

/// The standard rules take about a kilobyte.
const MAX_RULES_BYTES: usize = 64 << 10;

pub(crate) fn write(engine: &Engine, map: &impl Wire) -> Vec<u8> {
    let items: Vec<_> = engine.catalog().sources().iter().map(without_folders).collect();
    super::encode(&(Joining::Setup, items, engine.rules().to_toml(), map))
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
        let rules =
            Rules::from_toml(&rules).map_err(|error| Disconnect::incompatible(&format!("its rules: {error}")))?;
        let count = items.len();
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
fn read_texts(reader: &mut Reader<'_>) -> Result<(Vec<ItemSource>, String), Malformed> {
    let count = Some(reader.read()?).filter(|&count| count <= Catalog::MAX_ITEMS).ok_or(Malformed)?;
    let items = (0..count).map(|_| reader.read()).collect::<Result<_, _>>()?;
    let rules = Some(reader.read::<String>()?).filter(|rules| rules.len() <= MAX_RULES_BYTES).ok_or(Malformed)?;
    Ok((items, rules))
}

//! The set of item definitions that one game uses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use bandolier_dat::{keys_match, parse_guid};

use super::diagnostic::{quoted, shortened};
use super::load;
use super::{Diagnostic, Guid, ItemDef, ItemId, ItemSource, Setting, suggest};

/// Every item definition of one game. It never changes once built, so share it in an `Arc`.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    defs: Vec<ItemDef>,
    sources: Vec<ItemSource>,
    by_guid: BTreeMap<Guid, ItemId>,
    by_legacy_id: BTreeMap<u16, ItemId>,
    /// In lower case.
    by_name: BTreeSet<(String, ItemId)>,
}

/// Why [`Catalog::find`] found no single item.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FindError {
    /// No item has this name, legacy ID or GUID.
    #[error("unknown item {}{}", quoted(.query), did_you_mean(.suggestions))]
    #[non_exhaustive]
    Unknown {
        /// What was asked for.
        query: String,
        /// Internal names that are near it.
        suggestions: Vec<String>,
    },
    /// Several items have this name.
    #[error("the name {} is ambiguous: use one of the IDs {}", quoted(.query), .ids.join(", "))]
    #[non_exhaustive]
    Ambiguous {
        /// What was asked for.
        query: String,
        /// The legacy ID of each, or its GUID where it has none.
        ids: Vec<String>,
    },
}

fn did_you_mean(names: &[String]) -> String {
    let names: Vec<_> = names.iter().map(|name| quoted(name)).collect();
    match names.as_slice() {
        [] => String::new(),
        [only] => format!("; did you mean {only}?"),
        [others @ .., last] => format!("; did you mean {} or {last}?", others.join(", ")),
    }
}

/// One character at a time, so that names which [`keys_match`] come out the same.
fn lower_case(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).collect()
}

impl Catalog {
    /// The most item files that one catalog reads.
    pub const MAX_ITEMS: usize = 65_536;

    /// The most bytes of paths and text that one catalog reads: 32 MiB.
    pub const MAX_BYTES: usize = 32 << 20;

    /// Builds a catalog with no I/O. A source that can't be loaded is reported and left out.
    ///
    /// The sources may come from a stranger: nothing past [`Self::MAX_ITEMS`] or [`Self::MAX_BYTES`] is read.
    pub fn from_sources(sources: impl IntoIterator<Item = ItemSource>) -> (Self, Vec<Diagnostic>) {
        let mut builder = Builder::default();
        for source in sources {
            if builder.admits(&source) {
                builder.add(source);
            } else {
                break;
            }
        }
        builder.finish()
    }

    /// The source of each item, in order. [`Self::from_sources`] turns them into the same items with the same ids.
    pub fn sources(&self) -> &[ItemSource] {
        &self.sources
    }

    /// The source of one item.
    pub fn source(&self, id: ItemId) -> Option<&ItemSource> {
        self.sources.get(id.0 as usize)
    }

    /// The definition of `id`, or `None` if the id is not from this catalog. Use this for ids from a peer.
    pub fn get(&self, id: ItemId) -> Option<&ItemDef> {
        self.defs.get(id.0 as usize)
    }

    /// Every item, in the order of its id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ItemId, &ItemDef)> + Clone {
        self.defs.iter().enumerate().map(|(index, def)| (ItemId(index as u32), def))
    }

    /// How many items there are.
    pub fn len(&self) -> usize {
        self.defs.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.defs.is_empty()
    }

    /// The item with this GUID.
    pub fn by_guid(&self, guid: Guid) -> Option<ItemId> {
        self.by_guid.get(&guid).copied()
    }

    /// The item with this `ID`.
    pub fn by_legacy_id(&self, legacy_id: u16) -> Option<ItemId> {
        self.by_legacy_id.get(&legacy_id).copied()
    }

    /// Finds an item by legacy ID, GUID or internal name. Letter case matters only where names differ in nothing else.
    ///
    /// # Errors
    ///
    /// If no item matches, with near names; or if several have the name, with their IDs.
    pub fn find(&self, query: &str) -> Result<ItemId, FindError> {
        let query = query.trim();
        let lasting_id = |def: &ItemDef| def.legacy_id.map_or_else(|| def.guid.to_string(), |id| id.to_string());
        match self.matching(query).as_slice() {
            [id] => Ok(*id),
            [] => Err(FindError::Unknown { query: query.to_owned(), suggestions: self.names_like(query) }),
            several => {
                let ids = several.iter().map(|&id| lasting_id(&self[id])).collect();
                Err(FindError::Ambiguous { query: query.to_owned(), ids })
            }
        }
    }

    /// Every item that [`find`](Self::find) could take `query` for. Unlike that, it is quick when there is none.
    pub fn matching(&self, query: &str) -> Vec<ItemId> {
        let query = query.trim();
        let by_legacy_id = query.parse().ok().and_then(|legacy_id| self.by_legacy_id(legacy_id));
        if let Some(id) = by_legacy_id.or_else(|| self.by_guid(Guid(parse_guid(query)?))) {
            return vec![id];
        }
        let alike = self.by_name.range((lower_case(query), ItemId(0))..=(lower_case(query), ItemId(u32::MAX)));
        let mut named: Vec<_> = alike.map(|&(_, id)| id).filter(|&id| keys_match(&self[id].name, query)).collect();
        if named.iter().any(|&id| self[id].name == query) {
            named.retain(|&id| self[id].name == query);
        }
        named
    }

    /// Names that are a few keystrokes from `query`, then those of items whose names hold all of its words.
    fn names_like(&self, query: &str) -> Vec<String> {
        const MOST: usize = 5;
        let query = shortened(query).to_lowercase();
        let holds_words = |def: &&ItemDef| {
            let names = format!("{} {}", def.name, def.display_name).to_lowercase();
            !query.is_empty() && query.split([' ', '_', '-']).all(|word| names.contains(word))
        };
        let near = suggest::near(&query, self.defs.iter().map(|def| def.name.as_str()));
        let mut names = Vec::new();
        for name in near.into_iter().chain(self.defs.iter().filter(holds_words).map(|def| def.name.as_str())) {
            if names.len() < MOST && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    /// What is wrong with the files of one item. It reads their text again, so call it once for each item in use.
    pub fn warnings(&self, id: ItemId) -> Vec<Diagnostic> {
        let diagnostics = self.reload(id).map(|loaded| loaded.diagnostics).unwrap_or_default();
        diagnostics.into_iter().map(|diagnostic| Diagnostic { item: Some(id), ..diagnostic }).collect()
    }

    /// Every key that applies to one item, with the value that it ended up with.
    pub fn settings(&self, id: ItemId) -> Vec<Setting> {
        self.reload(id).map(|loaded| loaded.settings).unwrap_or_default()
    }

    fn reload(&self, id: ItemId) -> Option<load::Loaded> {
        Some(load::item(self.source(id)?, &Taken { catalog: self, before: id }, load::Detail::Everything))
    }
}

/// The identities that the items loaded `before` one have claimed.
pub(super) struct Taken<'c> {
    catalog: &'c Catalog,
    before: ItemId,
}

impl Taken<'_> {
    pub(super) fn path_with_guid(&self, guid: Guid) -> Option<&str> {
        self.path_of(self.catalog.by_guid(guid)?)
    }

    pub(super) fn path_with_legacy_id(&self, legacy_id: u16) -> Option<&str> {
        self.path_of(self.catalog.by_legacy_id(legacy_id)?)
    }

    fn path_of(&self, id: ItemId) -> Option<&str> {
        self.catalog.source(id).filter(|_| id < self.before).map(ItemSource::path)
    }
}

/// Panics if the id is not from this catalog.
impl Index<ItemId> for Catalog {
    type Output = ItemDef;

    fn index(&self, id: ItemId) -> &ItemDef {
        &self.defs[id.0 as usize]
    }
}

/// A catalog in the making, which holds its input to the limits.
#[derive(Default)]
pub(super) struct Builder {
    catalog: Catalog,
    diagnostics: Vec<Diagnostic>,
    files: usize,
    bytes: usize,
}

impl Builder {
    /// Past this many, only the first error of each file is kept.
    const MAX_DIAGNOSTICS: usize = 10_000;
    const MAX_PATH_BYTES: usize = 4096;

    /// Counts a source against the limits. After a refusal, which is reported, the caller stops.
    pub(super) fn admits(&mut self, source: &ItemSource) -> bool {
        self.files += 1;
        self.bytes += source.files().map(|file| file.path.len() + file.text.len()).sum::<usize>();
        let limit = if self.files > Catalog::MAX_ITEMS {
            format!("{} item files", Catalog::MAX_ITEMS)
        } else if self.bytes > Catalog::MAX_BYTES {
            format!("{} MiB of item files", Catalog::MAX_BYTES >> 20)
        } else if source.files().any(|file| file.path.len() > Self::MAX_PATH_BYTES) {
            format!("{} bytes in a path", Self::MAX_PATH_BYTES)
        } else {
            return true;
        };
        let cause = format!("this is past the limit of {limit}, so neither it nor any later file is loaded");
        self.diagnostics.push(Diagnostic::error(&shortened(source.path()), "over-limit", cause, "load fewer items"));
        false
    }

    pub(super) fn add(&mut self, source: ItemSource) {
        let id = ItemId(self.catalog.defs.len() as u32);
        let loaded = load::item(&source, &Taken { catalog: &self.catalog, before: id }, self.detail());
        let item = loaded.def.is_some().then_some(id);
        self.report(loaded.diagnostics.into_iter().map(|diagnostic| Diagnostic { item, ..diagnostic }));
        if let Some(def) = loaded.def {
            self.catalog.by_guid.insert(def.guid, id);
            self.catalog.by_legacy_id.extend(def.legacy_id.map(|legacy_id| (legacy_id, id)));
            self.catalog.by_name.insert((lower_case(&def.name), id));
            self.catalog.defs.push(def);
            self.catalog.sources.push(source);
        }
    }

    /// Reports on a file that is not loaded because of its name.
    pub(super) fn add_stray(&mut self, source: &ItemSource, misnamed: load::Fault) {
        let nothing = Taken { catalog: &self.catalog, before: ItemId(0) };
        self.report(load::stray_file(&source.file, misnamed, &nothing, self.detail()));
    }

    fn detail(&self) -> load::Detail {
        if self.diagnostics.len() < Self::MAX_DIAGNOSTICS { load::Detail::Everything } else { load::Detail::FirstError }
    }

    pub(super) fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        let before = self.detail();
        self.diagnostics.extend(diagnostics);
        if let Some(last) = self.diagnostics.last().filter(|_| self.detail() != before) {
            let cause =
                format!("after {} diagnostics, only the first error of each file is listed", Self::MAX_DIAGNOSTICS);
            self.diagnostics.push(Diagnostic::warning(&last.path, "over-limit", cause, "fix these and check again"));
        }
    }

    pub(super) fn finish(self) -> (Catalog, Vec<Diagnostic>) {
        (self.catalog, self.diagnostics)
    }
}

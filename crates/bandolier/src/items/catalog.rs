//! The set of item definitions that one game uses.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use bandolier_dat::{keys_match, parse_guid};

use super::diagnostic::{quoted, shortened};
use super::vocabulary::Vocabulary;
use super::{Diagnostic, Guid, ItemDef, ItemId, ItemSource, suggest};

/// Every item definition of one game. It never changes once built, so share it in an `Arc`.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    defs: Vec<ItemDef>,
    /// The files of the vocabulary, and then one for each item.
    sources: Vec<ItemSource>,
    vocabulary: Vocabulary,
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
    /// The source of each item in order, after those of any vocabularies. [`Self::from_sources`] turns them into the
    /// same items with the same ids.
    pub fn sources(&self) -> &[ItemSource] {
        &self.sources
    }

    /// The source of one item.
    pub fn source(&self, id: ItemId) -> Option<&ItemSource> {
        self.sources[self.vocabulary.files..].get(id.0 as usize)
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
        self.place_of(guid).filter(|&id| !self[id].retired)
    }

    /// The same, for retired items too.
    pub(crate) fn place_of(&self, guid: Guid) -> Option<ItemId> {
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
        let defs = || self.defs.iter().filter(|def| !def.retired);
        let near = suggest::near(&query, defs().map(|def| def.name.as_str()));
        let mut names = Vec::new();
        for name in near.into_iter().chain(defs().filter(holds_words).map(|def| def.name.as_str())) {
            if names.len() < MOST && !names.iter().any(|known| known == name) {
                names.push(name.to_owned());
            }
        }
        names
    }

    pub(super) fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(super) fn push(&mut self, def: ItemDef, source: ItemSource) -> ItemId {
        let id = ItemId(self.defs.len() as u32);
        self.by_guid.insert(def.guid, id);
        self.by_legacy_id.extend(def.legacy_id.map(|legacy_id| (legacy_id, id)));
        if !def.retired {
            self.by_name.insert((lower_case(&def.name), id));
        }
        self.defs.push(def);
        self.sources.push(source);
        id
    }

    pub(super) fn push_vocabulary(&mut self, source: ItemSource) -> Result<(), Box<Diagnostic>> {
        self.vocabulary.add(&source.file)?;
        self.sources.insert(self.vocabulary.files - 1, source);
        Ok(())
    }
}

/// Panics if the id is not from this catalog.
impl Index<ItemId> for Catalog {
    type Output = ItemDef;

    fn index(&self, id: ItemId) -> &ItemDef {
        &self.defs[id.0 as usize]
    }
}

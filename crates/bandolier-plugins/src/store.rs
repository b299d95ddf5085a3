//! A plugin's saved values.
//!
//! A handler may run in the middle of a tick, when the world's records are out of reach. So each plugin has its values
//! at hand, and its changes go to the records before the tick is saved.

use std::collections::{BTreeMap, BTreeSet};

use bandolier_server::{Record, Records};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What each entry costs besides its key and value, so that the limit also bounds how many there are.
const ENTRY_BYTES: usize = 64;

#[derive(Serialize, Deserialize)]
struct Entry(Value);

impl Record for Entry {
    const KIND: &'static str = "bandolier.plugin";
    /// The plugin's name, and its own key.
    type Key = (String, String);
}

#[derive(Clone, Default)]
pub(crate) struct Store {
    /// As JSON text, which is small.
    entries: BTreeMap<String, String>,
    bytes: usize,
    changed: BTreeSet<String>,
}

impl Store {
    /// The store of every plugin that has ever saved anything, by its name.
    pub(crate) fn read_all(records: &mut Records) -> BTreeMap<String, Self> {
        let mut stores = BTreeMap::<String, Self>::new();
        for ((plugin, key), Entry(value)) in records.all::<Entry>() {
            let (store, json) = (stores.entry(plugin).or_default(), value.to_string());
            store.bytes += cost(&key, &json);
            store.entries.insert(key, json);
        }
        stores
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn get(&self, key: &str) -> Option<Value> {
        serde_json::from_str(self.entries.get(key)?).ok()
    }

    pub(crate) fn keys<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let from = self.entries.range(prefix.to_owned()..).map(|(key, _)| key.as_str());
        from.take_while(move |key| key.starts_with(prefix))
    }

    /// `None` removes. Returns whether it fits; a store that is over a lowered limit can still shrink.
    pub(crate) fn set(&mut self, key: &str, json: Option<String>, max_bytes: usize) -> bool {
        let old = self.entries.get(key).map_or(0, |json| cost(key, json));
        let bytes = self.bytes - old + json.as_ref().map_or(0, |json| cost(key, json));
        if bytes > max_bytes.max(self.bytes) {
            return false;
        }
        self.bytes = bytes;
        self.changed.insert(key.to_owned());
        match json {
            Some(json) => self.entries.insert(key.to_owned(), json),
            None => self.entries.remove(key),
        };
        true
    }

    pub(crate) fn is_changed(&self) -> bool {
        !self.changed.is_empty()
    }

    pub(crate) fn save(&mut self, plugin: &str, records: &mut Records) {
        for key in std::mem::take(&mut self.changed) {
            match (self.get(&key), (plugin.to_owned(), key)) {
                (Some(value), key) => {
                    records.put(&key, &Entry(value)).unwrap_or_else(|error| tracing::error!("{error}"))
                }
                (None, key) => records.remove::<Entry>(&key),
            }
        }
    }
}

fn cost(key: &str, json: &str) -> usize {
    ENTRY_BYTES + key.len() + json.len()
}

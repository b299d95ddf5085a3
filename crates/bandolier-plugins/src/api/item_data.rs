//! What plugins keep on an item: one record of its state, with a JSON object that has a value for each plugin.

use bandolier::ItemState;
use serde_json::{Map, Value};

/// The last of the tags for games and plugins.
const TAG: u8 = u8::MAX;

fn all(state: &ItemState) -> Map<String, Value> {
    state.record(TAG).and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default()
}

pub(super) fn get(state: &ItemState, plugin: &str) -> Option<Value> {
    all(state).remove(plugin)
}

/// A null removes. Equal data gives equal bytes, so that such items still stack.
pub(super) fn set(state: &mut ItemState, plugin: &str, value: Value) -> Result<(), String> {
    let mut all = all(state);
    all.insert(plugin.to_owned(), value);
    all.retain(|_, value| !value.is_null());
    all.sort_keys();
    if all.is_empty() {
        state.remove_record(TAG);
        return Ok(());
    }
    state.set_record(TAG, Value::from(all).to_string().as_bytes()).map_err(|error| error.to_string())
}

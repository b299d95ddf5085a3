//! Any state can be read and edited, keeps its secrets, and earns no skin.
#![no_main]

use std::sync::LazyLock;

use bandolier::ItemState;
use bandolier::skins::{EconomyKey, EconomySecret};

static KEY: LazyLock<EconomyKey> = LazyLock::new(|| EconomySecret::from_seed([1; 32]).key());

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8], Vec<u8>)| {
    let (tag, data, bytes) = input;
    let Ok(mut state) = ItemState::from_bytes(bytes.clone()) else {
        return assert!(bytes.len() > ItemState::MAX_LEN);
    };
    assert_eq!(state.as_bytes(), bytes);
    assert_eq!(state.public().dye(), state.dye());
    assert_eq!(state.public().as_bytes().len(), if state.dye().is_some() { 6 } else { 0 });
    assert!(KEY.verify(state.record(ItemState::SKIN_PROOF).unwrap_or(data)).is_err());

    let was_absent = state.record(tag).is_none();
    if state.set_record(tag, data).is_err() {
        return assert_eq!(state.as_bytes(), bytes);
    }
    assert_eq!(state.record(tag), Some(data));
    state.remove_record(tag);
    assert!(!was_absent || state.as_bytes() == bytes);
});

//! What an item does besides one blast, in a few words each.

use bandolier::items::{FireDef, ItemDef};

/// Such as `3 bursts 0.5 s apart`.
pub(crate) fn in_words(def: &ItemDef) -> Vec<String> {
    let mut words = Vec::new();
    if let Some(throwable) = def.throwable() {
        if throwable.cookable {
            words.push("cookable".to_owned());
        }
        if throwable.bursts > 1 {
            words.push(format!("{} bursts {} s apart", throwable.bursts, throwable.burst_interval.seconds()));
        }
    }
    if let Some(buildable) = def.buildable() {
        words.extend(buildable.timer.map(|timer| format!("{} s timer", timer.seconds())));
        words.extend(buildable.trigger_radius.map(|radius| format!("fired by a stranger within {radius} m")));
        words.extend(buildable.storage.map(|grid| format!("holds {} × {}", grid.width, grid.height)));
    }
    if let Some(FireDef { radius, length, damage, .. }) = def.fire() {
        words.push(format!("{radius} m of fire for {} s at {damage} a second", length.seconds()));
    }
    words
}

/// How many times one of it goes off.
pub(crate) fn bursts(def: &ItemDef) -> u32 {
    def.throwable().map_or(1, |throwable| throwable.bursts.into())
}

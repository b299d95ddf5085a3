//! An item's keys as its file has them, for useables that a game adds.

use std::fmt;
use std::ops::Range;

use bandolier_dat::{Dict, keys_match, parse_bool, parse_number};

use super::ItemDef;

/// The top-level keys and their strings, packed into one allocation because a catalog keeps them all.
#[derive(Clone, Default, PartialEq)]
pub(super) struct RawKeys {
    text: String,
    entries: Vec<(Range<u32>, Option<u32>)>,
}

impl RawKeys {
    pub(super) fn new(dict: &Dict<'_>) -> Self {
        let mut text = String::new();
        let mut push = |part: &str| {
            text.push_str(part);
            (text.len() - part.len()) as u32..text.len() as u32
        };
        let entries = dict.entries().map(|entry| (push(entry.key), entry.node.text().map(|value| push(value).end)));
        Self { entries: entries.collect(), text }
    }

    fn iter(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let slice = |start: u32, end: u32| &self.text[start as usize..end as usize];
        self.entries.iter().map(move |(key, end)| (slice(key.start, key.end), end.map(|end| slice(key.end, end))))
    }

    fn get(&self, key: &str) -> Option<Option<&str>> {
        self.iter().find(|(name, _)| keys_match(name, key)).map(|(_, value)| value)
    }
}

impl fmt::Debug for RawKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

/// Any top-level key of the item's file, in any letter case. This is how a game's own useables read their settings.
///
/// ```
/// # use bandolier::items::Catalog;
/// let catalog = Catalog::starter();
/// let bandage = &catalog[catalog.find("Bandage")?];
/// assert_eq!(bandage.number("Heal_Amount"), Some(25.0));
/// # Ok::<(), bandolier::items::FindError>(())
/// ```
impl ItemDef {
    /// The value of `key`, as written. `None` if it is missing, has no value or is a block.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.raw.get(key)?
    }

    /// The value of `key`, if it is a finite number. It may be negative.
    pub fn number(&self, key: &str) -> Option<f32> {
        parse_number(self.text(key)?).map(|number| number as f32).filter(|number| number.is_finite())
    }

    /// The value of `key`, if it is `true` or `false`.
    pub fn bool(&self, key: &str) -> Option<bool> {
        parse_bool(self.text(key)?)
    }

    /// Whether the file has `key`, whatever its value.
    pub fn flag(&self, key: &str) -> bool {
        self.raw.get(key).is_some()
    }

    /// Every top-level key with its value, in file order.
    pub fn keys(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.raw.iter()
    }
}

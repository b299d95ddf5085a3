//! Sets of keys in which `#` stands for a number and a final `*` for any ending, as in `Blueprint_#_Reward_*`.

use std::collections::BTreeMap;

/// Bytes. A longer key is in no set.
const LONGEST_KEY: usize = 128;

/// Keys, each with a value. Letter case is ignored.
#[derive(Clone, Debug)]
pub(super) struct KeySet<T>(BTreeMap<String, T>);

impl<T> Default for KeySet<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> KeySet<T> {
    /// The value of a key or pattern, which is added if it is new.
    pub(super) fn entry(&mut self, pattern: &str, new: impl FnOnce() -> T) -> &mut T {
        self.0.entry(pattern.to_lowercase()).or_insert_with(new)
    }

    /// The value of each pattern that `key` fits, the most exact first.
    pub(super) fn matches(&self, key: &str) -> Vec<&T> {
        if key.len() > LONGEST_KEY || self.0.is_empty() {
            return Vec::new();
        }
        let key = key.to_lowercase();
        let numbered = with_numbers_hidden(&key);
        let mut found = Vec::from_iter(self.0.get(&key));
        if numbered != key {
            found.extend(self.0.get(&numbered));
        }
        for (at, _) in numbered.rmatch_indices('_') {
            found.extend(self.0.get(&format!("{}*", &numbered[..=at])));
        }
        found
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.values()
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Drop_12` as `Drop_#`.
pub(super) fn with_numbers_hidden(key: &str) -> String {
    Vec::from_iter(key.split('_').map(|word| if is_number(word) { "#" } else { word })).join("_")
}

/// A pattern as a key, with the numbers of `model` in turn, and then zeroes.
pub(super) fn with_numbers_of(pattern: &str, model: &str) -> String {
    let mut numbers = model.split('_').filter(|word| is_number(word));
    let words = pattern.split('_').map(|word| if word == "#" { numbers.next().unwrap_or("0") } else { word });
    Vec::from_iter(words).join("_")
}

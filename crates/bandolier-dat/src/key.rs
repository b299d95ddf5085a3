//! Keys, which match whatever their letter case.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use indexmap::Equivalent;

/// Whether two spellings are the same key: letter case is ignored, one character at a time.
pub fn keys_match(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || (!a.is_ascii() && a.chars().map(fold).eq(b.chars().map(fold)))
}

/// Upper case, where that can be undone. `ß`, `ı`, `ſ`, `ς` and `µ` thus stay apart from the letters they resemble.
fn fold(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_uppercase();
    }
    c.to_uppercase().next().filter(|upper| upper.to_lowercase().eq([c])).unwrap_or(c)
}

#[derive(Clone, Debug)]
pub(crate) struct Key<'a>(pub(crate) Cow<'a, str>);

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        keys_match(&self.0, &other.0)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Query(&self.0).hash(state);
    }
}

/// A key to look up, free of the lifetime of the text.
pub(crate) struct Query<'q>(pub(crate) &'q str);

impl Hash for Query<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Nearly every key is short and ASCII, and one write is much faster than one for each character.
        let mut buffer = [0; 64];
        match buffer.get_mut(..self.0.len()) {
            Some(folded) if self.0.is_ascii() => {
                folded.copy_from_slice(self.0.as_bytes());
                folded.make_ascii_uppercase();
                state.write(folded);
            }
            _ => self.0.chars().for_each(|c| fold(c).hash(state)),
        }
    }
}

impl Equivalent<Key<'_>> for Query<'_> {
    fn equivalent(&self, key: &Key<'_>) -> bool {
        keys_match(self.0, &key.0)
    }
}

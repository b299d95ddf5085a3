//! What bodies are called.

use bandolier::BodyId;
use rustc_hash::FxHashMap;

/// The names that a map or a game has given to bodies, players aside. A name outlasts its body.
#[derive(Clone, Debug, Default)]
pub struct Names {
    all: Vec<(BodyId, String)>,
    by_body: FxHashMap<BodyId, usize>,
    by_name: FxHashMap<String, BodyId>,
}

impl Names {
    /// What a body is called.
    pub fn name(&self, body: BodyId) -> Option<&str> {
        self.by_body.get(&body).map(|&index| self.all[index].1.as_str())
    }

    /// The body with this name.
    pub fn body(&self, name: &str) -> Option<BodyId> {
        self.by_name.get(name).copied()
    }

    /// Every named body, oldest first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (BodyId, &str)> {
        self.all.iter().map(|(body, name)| (*body, name.as_str()))
    }

    /// Names a body that has no name yet.
    pub fn insert(&mut self, body: BodyId, name: &str) {
        self.by_body.insert(body, self.all.len());
        self.by_name.insert(name.to_owned(), body);
        self.all.push((body, name.to_owned()));
    }
}

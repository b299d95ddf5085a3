//! A game's useables, by name.

use std::fmt;
use std::sync::Arc;

use crate::Useable;
use crate::items::{ItemDef, UseableKind};

/// A game's own useables, each under the value of `Useable` in its items' files, in any letter case.
///
/// Make one set, and give it to the server's [`Engine`](crate::Engine::add_useables) and to each client. Two sets are
/// equal if they have the same names and versions, and predict the same of them.
///
/// ```
/// # use bandolier::{UseContext, Useable, Useables};
/// struct Whistle;
///
/// impl Useable for Whistle {
///     fn is_predicted(&self) -> bool {
///         true
///     }
///
///     fn commit(&self, using: &mut UseContext<'_>) {
///         using.signal("blown", 1.0);
///     }
/// }
///
/// let useables = Useables::new().with("Whistle", Whistle);
/// assert_eq!(Vec::from_iter(useables.versions()), [("whistle", 0)]);
/// ```
#[derive(Clone, Default)]
pub struct Useables {
    /// Sorted by name, in lower case. A game has few, so they are searched in turn.
    entries: Vec<(String, Arc<dyn Useable>)>,
}

impl Useables {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same set with one more useable, in place of any of that name.
    #[must_use]
    pub fn with(mut self, name: &str, useable: impl Useable + 'static) -> Self {
        self.insert(name, Arc::new(useable));
        self
    }

    /// Whether it has one of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.entries.iter().any(|(other, _)| other.eq_ignore_ascii_case(name))
    }

    /// Those that [are predicted](Useable::is_predicted), which are all that a client needs.
    #[must_use]
    pub fn predicted(&self) -> Self {
        Self { entries: self.entries.iter().filter(|(_, useable)| useable.is_predicted()).cloned().collect() }
    }

    /// Each name, in lower case and in order, with its [version](Useable::version).
    pub fn versions(&self) -> impl Iterator<Item = (&str, u32)> {
        self.entries.iter().map(|(name, useable)| (name.as_str(), useable.version()))
    }

    /// Adds those of another set, in place of any of the same names.
    pub fn extend(&mut self, more: &Self) {
        for (name, useable) in &more.entries {
            self.insert(name, useable.clone());
        }
    }

    pub(crate) fn insert(&mut self, name: &str, useable: Arc<dyn Useable>) {
        self.remove(name);
        let name = name.to_ascii_lowercase();
        self.entries.insert(self.entries.partition_point(|(other, _)| *other < name), (name, useable));
    }

    pub(crate) fn remove(&mut self, name: &str) -> bool {
        self.entries.extract_if(.., |(other, _)| other.eq_ignore_ascii_case(name)).count() > 0
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn of_item(&self, def: &ItemDef) -> Option<&dyn Useable> {
        let Some(UseableKind::Other(spelt)) = &def.useable else { return None };
        self.entries.iter().find(|(name, _)| name.eq_ignore_ascii_case(spelt)).map(|(_, useable)| &**useable)
    }
}

impl PartialEq for Useables {
    fn eq(&self, other: &Self) -> bool {
        let predicts = |(_, useable): &(String, Arc<dyn Useable>)| useable.is_predicted();
        self.versions().eq(other.versions()) && self.entries.iter().map(predicts).eq(other.entries.iter().map(predicts))
    }
}

impl Eq for Useables {}

// A set is only ever read. Without these, whatever holds one would stop being unwind safe.
impl std::panic::UnwindSafe for Useables {}
impl std::panic::RefUnwindSafe for Useables {}

impl fmt::Debug for Useables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.versions()).finish()
    }
}

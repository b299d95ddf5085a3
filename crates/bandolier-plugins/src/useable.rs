//! The one useable behind every item that a plugin has given a use.
//!
//! It runs no script. It only signals that a use has ended, and the plugin's handler runs after that tick, when it can
//! change the game. Both are saved together.

use std::sync::{Arc, PoisonError, RwLock};

use bandolier::{Button, Refusal, UseContext, Useable};
use rustc_hash::FxHashMap;

/// The name of the signal.
pub(crate) const USED: &str = "plugin";

/// For each item's name, whether a use costs one.
#[derive(Clone, Default)]
pub(crate) struct PluginUseable(Arc<RwLock<FxHashMap<String, bool>>>);

impl PluginUseable {
    pub(crate) fn set_items(&self, items: FxHashMap<String, bool>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = items;
    }

    fn consumes(&self, using: &UseContext<'_>) -> Option<bool> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(&using.def().name).copied()
    }
}

impl Useable for PluginUseable {
    fn start(&self, using: &UseContext<'_>) -> Result<(), Refusal> {
        let is_accepted = using.button() == Button::Primary && self.consumes(using).is_some();
        if is_accepted { Ok(()) } else { Err(Refusal::NoSuchAction) }
    }

    fn commit(&self, using: &mut UseContext<'_>) {
        // The plugin may have gone since the press.
        let Some(consumes) = self.consumes(using) else { return };
        using.signal(USED, 0.0);
        if consumes {
            using.consume();
        }
    }
}

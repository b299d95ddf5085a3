//! What stays the same from tick to tick: the items, the rules, and what the game has plugged in.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::items::{Catalog, UseableKind};
use crate::skins::EconomyKey;
use crate::{Item, Refusal, Rules, Useable};

pub(crate) struct Setup {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) rules: Rules,
    pub(crate) economy: Option<EconomyKey>,
    /// By each spelling that an item has.
    pub(crate) useables: BTreeMap<String, Arc<dyn Useable>>,
    /// By name, in lower case. A reload may bring items for one that has none yet.
    pub(crate) added_useables: BTreeMap<String, Arc<dyn Useable>>,
}

impl Setup {
    /// Refuses an item from another catalog, a retired one, and a cosmetic, which is only ever shown.
    pub(crate) fn check_can_exist(&self, item: &Item) -> Result<(), Refusal> {
        let def = self.catalog.get(item.id).filter(|def| !def.retired).ok_or(Refusal::Invalid)?;
        if def.cosmetic { Err(Refusal::Cosmetic) } else { Ok(()) }
    }

    pub(crate) fn replace(&mut self, catalog: Arc<Catalog>, rules: Rules) {
        for (_, def) in catalog.iter() {
            if let Some(UseableKind::Other(spelt)) = &def.useable
                && let Some(useable) = self.added_useables.get(&spelt.to_ascii_lowercase())
            {
                self.useables.insert(spelt.clone(), useable.clone());
            }
        }
        (self.catalog, self.rules) = (catalog, rules);
    }
}

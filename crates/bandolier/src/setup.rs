//! What stays the same from tick to tick: the items, the rules, and what the game has plugged in.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::items::Catalog;
use crate::skins::EconomyKey;
use crate::{Item, Refusal, Rules, Useable};

pub(crate) struct Setup {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) rules: Rules,
    pub(crate) economy: Option<EconomyKey>,
    pub(crate) useables: BTreeMap<String, Arc<dyn Useable>>,
}

impl Setup {
    /// Refuses an item from another catalog, and a cosmetic, which is only ever shown.
    pub(crate) fn check_can_exist(&self, item: &Item) -> Result<(), Refusal> {
        if self.catalog.get(item.id).ok_or(Refusal::Invalid)?.cosmetic { Err(Refusal::Cosmetic) } else { Ok(()) }
    }
}

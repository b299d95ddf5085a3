//! What stays the same from tick to tick: the items, the rules, and what the game has plugged in.

use std::sync::Arc;

use crate::items::Catalog;
use crate::skins::EconomyKey;
use crate::{Item, Packed, Refusal, Rules, Useables};

pub(crate) struct Setup {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) rules: Rules,
    pub(crate) economy: Option<EconomyKey>,
    pub(crate) useables: Useables,
}

impl Setup {
    /// Refuses an item from another catalog, a retired one, and a cosmetic, which is only ever shown.
    pub(crate) fn check_can_exist(&self, item: &Item) -> Result<(), Refusal> {
        self.check_contents(item)?;
        let def = self.catalog.get(item.id).filter(|def| !def.retired).ok_or(Refusal::Invalid)?;
        if def.cosmetic { Err(Refusal::Cosmetic) } else { Ok(()) }
    }

    /// Refuses an item from another catalog, and one that holds what it never could.
    pub(crate) fn check_contents(&self, item: &Item) -> Result<(), Refusal> {
        let can_be_inside = |packed: &Packed| !self.catalog[packed.id].retired && !self.catalog[packed.id].cosmetic;
        let can_hold = || self.catalog[item.id].garment().is_some() && item.contents.iter().all(can_be_inside);
        if item.is_valid(&self.catalog) && (!item.is_packed() || can_hold()) { Ok(()) } else { Err(Refusal::Invalid) }
    }

    pub(crate) fn replace(&mut self, catalog: Arc<Catalog>, rules: Rules) {
        (self.catalog, self.rules) = (catalog, rules);
    }
}

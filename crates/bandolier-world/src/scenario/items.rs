//! Finding the items that a file names in a catalog.

use std::collections::BTreeSet;
use std::sync::Arc;

use bandolier::items::{Catalog, ItemId};
use bandolier::{Item, ItemState, Quality, Slots};

use super::error::Fault;
use super::format::{ItemName, Stock};

pub(super) struct Items {
    pub(super) catalog: Arc<Catalog>,
    pub(super) used: BTreeSet<ItemId>,
    pub(super) left_out: BTreeSet<String>,
    skip_missing: bool,
}

impl Items {
    pub(super) fn new(catalog: Arc<Catalog>, skip_missing: bool) -> Self {
        Self { catalog, skip_missing, used: BTreeSet::new(), left_out: BTreeSet::new() }
    }

    pub(super) fn id(&mut self, name: &ItemName) -> Result<ItemId, Fault> {
        let id = self.catalog.find(&name.get_ref().0).map_err(|error| Fault::at(name, error))?;
        self.used.insert(id);
        Ok(id)
    }

    /// Passes on a fault in putting an item to use, unless the file asks for such items to be left out.
    pub(super) fn unless_skipped<T>(
        &mut self,
        stock: &Stock,
        put_to_use: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        if !self.skip_missing {
            return put_to_use(self).map(Some);
        }
        // Explaining why an item is missing takes a search of the whole catalog, and nobody would read it.
        let name = &stock.item.get_ref().0;
        let outcome = if self.catalog.matching(name).len() == 1 { put_to_use(self).ok() } else { None };
        if outcome.is_none() {
            self.left_out.insert(bandolier_dat::printable(name).into_owned());
        }
        Ok(outcome)
    }

    pub(super) fn stack(&mut self, stock: &Stock) -> Result<(Item, u32), Fault> {
        let mut item = Item::new(self.id(&stock.item)?);
        item.quality = stock.quality.and_then(|it| Quality::try_from(it.0 as u8).ok()).unwrap_or_default();
        let state = || {
            let mut state = ItemState::from_bytes(stock.state.clone().map(|it| it.0).unwrap_or_default())?;
            stock.proof.iter().try_for_each(|proof| state.set_record(ItemState::SKIN_PROOF, &proof.0))?;
            stock.dye.iter().try_for_each(|dye| state.set_dye(dye.0)).map(|()| state)
        };
        item.state = state().map_err(|too_large| Fault::at(&stock.item, too_large))?;
        Ok((item, stock.count.as_ref().map_or(1, |count| count.get_ref().0)))
    }

    pub(super) fn one(&mut self, stock: &Stock) -> Result<Item, Fault> {
        match stock.count.as_ref().filter(|count| count.get_ref().0 > 1) {
            Some(count) => Err(Fault::at(count, "only one item goes here")),
            None => Ok(self.stack(stock)?.0),
        }
    }

    pub(super) fn outfit(&mut self, garments: &[Stock]) -> Result<Slots<Item>, Fault> {
        let mut slots = Slots::default();
        for stock in garments {
            self.unless_skipped(stock, |items| items.put_on(stock, &mut slots))?;
        }
        Ok(slots)
    }

    fn put_on(&mut self, stock: &Stock, slots: &mut Slots<Item>) -> Result<(), Fault> {
        let item = self.one(stock)?;
        let def = &self.catalog[item.id];
        let fault = |cause: &str| Fault::at(&stock.item, format_args!("`{}` {cause}", def.name));
        let slot = def.garment().ok_or_else(|| fault("is not clothing"))?.slot;
        if let Some(other) = &slots[slot] {
            return Err(fault(&format!("needs the {slot} slot, which `{}` has", self.catalog[other.id].name)));
        }
        slots[slot] = Some(item);
        Ok(())
    }
}

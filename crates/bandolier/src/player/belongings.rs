//! Items moving between a player's inventory and their body, and from there to the ground.

use glam::Vec3;

use super::{PlayerContext, WorldEffect};
use crate::event::Journal;
use crate::items::Slot;
use crate::setup::Setup;
use crate::skins::ProofError;
use crate::{
    Attempt, Carried, Cell, Change, DestroyReason, DropReason, Event, Garment, GroundStack, Item, ItemState, Packed,
    Page, Player, PutAwayReason, Refusal, Stack, StackId, Sweep, Which,
};

/// Metres ahead of the player that a dropped stack lands.
const DROP_AHEAD: f32 = 0.5;
/// Metres that it stays clear of a wall.
const DROP_CLEARANCE: f32 = 0.1;

impl PlayerContext<'_> {
    pub(crate) fn take_one_held(&mut self) -> Option<Item> {
        let stack = self.player.hand()?.stack();
        self.mark_changed(Change::Inventory);
        self.player.inventory.take(stack, 1).map(|(item, _)| item)
    }

    /// Fills or empties a slot and returns what was there. The caller then calls [`repack`](Self::repack).
    pub(crate) fn set_slot(&mut self, slot: Slot, mut item: Option<Item>) -> Option<Item> {
        let incoming = item.as_mut().map(|item| std::mem::take(&mut item.contents)).unwrap_or_default();
        let old = self.set_slot_packing(slot, item, true);
        if !incoming.is_empty() {
            self.unpack(&incoming, Page::of_slot(slot).unwrap_or(Page::Hands));
        }
        old
    }

    /// The same for a garment with no contents. The old one leaves with what is on its page, if the rules say so.
    fn set_slot_packing(&mut self, slot: Slot, item: Option<Item>, effect: bool) -> Option<Item> {
        let old = self.player.set_slot(slot, item, effect, self.setup, self.side.journal())?;
        let Some(page) = Page::of_slot(slot).filter(|_| self.setup.rules.bags_keep_contents) else { return Some(old) };
        // What can't be dropped stays behind, or a bag would be a way to drop it.
        let catalog = &self.setup.catalog;
        let goes_along = |it: &Carried| it.cell.page == page && catalog[it.stack.item.id].allows_manual_drop;
        if self.player.held().is_some_and(goes_along) {
            self.put_away(PutAwayReason::Moved);
        }
        let inside = self.player.inventory.take_if(goes_along).into_iter();
        Some(old.with_contents(inside.map(|it| Packed::of(it.stack.item, it.stack.count, it.cell))))
    }

    fn unpack(&mut self, contents: &[Packed], page: Page) {
        self.repack([]);
        let mut misfits = Vec::new();
        for packed in contents {
            let stack = Stack { id: self.side.stack_ids().issue(), item: packed.item(), count: packed.count };
            misfits.extend(self.player.inventory.insert(stack, packed.cell(page), &self.setup.catalog).err());
        }
        for Stack { item, count, .. } in misfits {
            self.stow(item, count);
        }
    }

    /// Fits the pages to the outfit, then finds room for what that displaced and for `incoming`. The rest drops.
    pub(crate) fn repack(&mut self, incoming: impl IntoIterator<Item = Item>) {
        for stack in self.player.resize_pages(&self.setup.catalog, &self.setup.rules) {
            let held = self.player.hand().is_some_and(|hand| hand.stack() == stack.id);
            let (player, item) = (self.player.id, stack.item.id);
            let stowed = self.stow(stack.item, stack.count);
            if stowed {
                self.emit(Event::Moved { player, item });
            }
            if held {
                self.put_away(if stowed { PutAwayReason::Moved } else { PutAwayReason::Dropped });
            }
        }
        for item in incoming {
            self.stow(item, 1);
        }
    }

    /// Adds items to the inventory and drops those that don't fit. Returns whether any did.
    pub(crate) fn stow(&mut self, item: Item, count: u16) -> bool {
        let left = self.add(&item, count);
        if left > 0 {
            self.drop_items(item, left, self.feet, DropReason::NoRoom);
        }
        left < count
    }

    /// Adds as many as fit, and returns how many did not.
    pub(crate) fn add(&mut self, item: &Item, count: u16) -> u16 {
        self.mark_changed(Change::Inventory);
        self.player.inventory.add(item, count.into(), &self.setup.catalog, self.side.stack_ids()) as u16
    }

    fn drop_items(&mut self, item: Item, count: u16, from: Vec3, reason: DropReason) {
        self.apply(WorldEffect::Drop { item, count, from, reason });
    }

    /// Returns whether this is the held stack, or refuses if it is and its use is past the commit point.
    pub(crate) fn check_movable(&self, stack: StackId) -> Result<bool, Refusal> {
        let held = self.player.hand().is_some_and(|hand| hand.stack() == stack);
        if held {
            self.player.check_uncommitted()?;
        }
        Ok(held)
    }

    /// Asks the hooks about the garment in a slot, if there is one. Every way of getting it off comes through here.
    pub(crate) fn check_may_take_off(&mut self, slot: Slot) -> Result<(), Refusal> {
        let Some(Garment { item, .. }) = self.player.outfit[slot].clone() else { return Ok(()) };
        self.attempt(Attempt::TakeOff { item: &item, slot })
    }

    pub(crate) fn take_off(&mut self, slot: Slot) -> Result<(), Refusal> {
        self.player.outfit[slot].as_ref().ok_or(Refusal::EmptySlot)?;
        if self.player.held().is_some_and(|held| held.cell.page.slot() == Some(slot)) {
            self.player.check_uncommitted()?;
        }
        self.check_may_take_off(slot)?;
        let old = self.set_slot(slot, None);
        self.repack(old);
        Ok(())
    }

    pub(crate) fn move_stack(&mut self, which: Which, to: Cell) -> Result<(), Refusal> {
        let Carried { ref stack, cell: from, .. } = self.player.carried(which)?.clone();
        let (item, held) = (stack.item.id, self.check_movable(stack.id)?);
        let mut inventory = self.player.inventory.clone();
        inventory.shift(stack.id, to, &self.setup.catalog)?;
        self.ask_about_pouches(stack, Some(from), Some(to))?;
        self.player.inventory = inventory;
        if held {
            self.put_away(PutAwayReason::Moved);
        }
        self.emit(Event::Moved { player: self.player.id, item });
        self.mark_changed(Change::Inventory);
        Ok(())
    }

    /// Asks the hooks about a stack that is about to leave a pouch, or be put in one. `None` is outside the inventory.
    pub(crate) fn ask_about_pouches(
        &mut self,
        stack: &Stack,
        from: Option<Cell>,
        to: Option<Cell>,
    ) -> Result<(), Refusal> {
        let pouch = |cell: Option<Cell>| cell.map(|it| it.page).filter(|page| Page::POUCHES.contains(page));
        let (from, to) = (pouch(from), pouch(to));
        if from == to { Ok(()) } else { self.attempt(Attempt::Pouch { stack, from, to }) }
    }

    pub(crate) fn drop_stack(&mut self, which: Which) -> Result<(), Refusal> {
        let Carried { ref stack, cell, .. } = self.player.carried(which)?.clone();
        if !self.setup.catalog[stack.item.id].allows_manual_drop {
            return Err(Refusal::NotDroppable);
        }
        let held = self.check_movable(stack.id)?;
        self.attempt(Attempt::Drop { stack })?;
        self.ask_about_pouches(stack, Some(cell), None)?;
        if held {
            self.put_away(PutAwayReason::Dropped);
        }
        let (item, count) = self.player.inventory.take(stack.id, u16::MAX).ok_or(Refusal::NotCarried)?;
        let (from, ahead) =
            (self.feet + Vec3::Y * GroundStack::HEIGHT, self.player.aim().with_y(0.0).normalize_or(Vec3::X));
        let wall = self.view().obstacles().cast(Sweep::ray(from, ahead, DROP_AHEAD + DROP_CLEARANCE));
        let distance = wall.map_or(DROP_AHEAD, |hit| (hit.distance - DROP_CLEARANCE).max(0.0));
        self.drop_items(item, count, from + ahead * distance, DropReason::Requested);
        self.mark_changed(Change::Inventory);
        Ok(())
    }

    pub(crate) fn die(&mut self) {
        self.put_away(PutAwayReason::Died);
        self.player.status.alive = false;
        self.mark_changed(Change::Status);
        self.mark_changed(Change::Inventory);

        let catalog = &self.setup.catalog;
        let mut clothes = Vec::new();
        for slot in Slot::ALL {
            let no_drop = self.player.outfit[slot].as_ref().is_some_and(|worn| !catalog[worn.item.id].drops_on_death);
            if no_drop || self.setup.rules.drop_clothes_on_death {
                clothes.extend(self.set_slot_packing(slot, None, false).map(|item| (item, 1)));
            }
        }
        let kept: Vec<_> = self.player.inventory.pouches().filter(|it| it.1.kept_on_death).map(|it| it.0).collect();
        let is_lost = |it: &Carried| !kept.contains(&it.cell.page) || !catalog[it.stack.item.id].drops_on_death;
        let carried = self.player.inventory.take_if(is_lost).into_iter().map(|it| (it.stack.item, it.stack.count));
        self.repack([]);
        for (item, count) in carried.chain(clothes) {
            self.lose_on_death(item, count);
        }
    }

    /// A bag neither saves what death destroys, nor takes anything else with it.
    fn lose_on_death(&mut self, mut item: Item, count: u16) {
        let catalog = &self.setup.catalog;
        let drops = catalog[item.id].drops_on_death;
        for (inside, count) in item.unpack_if(|inside| !drops || !catalog[inside].drops_on_death) {
            self.lose_on_death(inside, count);
        }
        if drops {
            self.drop_items(item, count, self.feet, DropReason::Death);
        } else {
            self.destroy(&item, count.into(), DestroyReason::Death);
        }
    }
}

impl Player {
    /// The one place where a slot changes. Returns what was in it.
    pub(crate) fn set_slot(
        &mut self,
        slot: Slot,
        item: Option<Item>,
        effect: bool,
        setup: &Setup,
        journal: &mut Journal,
    ) -> Option<Item> {
        let player = self.id;
        let garment = item.map(|item| self.with_skin(item, setup, journal));
        let old = std::mem::replace(&mut self.outfit[slot], garment.clone()).map(|garment| garment.item);
        journal.emit(match (garment, &old) {
            (Some(garment), _) => Event::Worn { player, slot, garment, effect },
            (None, Some(old)) => Event::TookOff { player, slot, item: old.id, effect },
            (None, None) => return None,
        });
        journal.mark_changed(Change::Outfit(player));
        journal.mark_changed(Change::Inventory(player));
        old
    }

    /// Changes the quality or state of the garment in a slot, which stays on.
    pub(crate) fn edit_garment(&mut self, slot: Slot, item: Item, setup: &Setup, journal: &mut Journal) {
        let Some(old) = self.outfit[slot].take() else { return };
        // A proof takes long to check, and wear changes a garment on every hit.
        let garment =
            if item.state == old.item.state { Garment { item, ..old } } else { self.with_skin(item, setup, journal) };
        self.outfit[slot] = Some(garment.clone());
        journal.emit(Event::GarmentChanged { player: self.id, slot, garment });
        journal.mark_changed(Change::Outfit(self.id));
    }

    fn with_skin(&self, item: Item, setup: &Setup, journal: &mut Journal) -> Garment {
        let checked = item.state.record(ItemState::SKIN_PROOF).map(|proof| {
            let key = setup.economy.ok_or(ProofError::NoEconomyKey)?;
            key.verify_for(proof, self.account, setup.catalog[item.id].skin_lookup_id)
        });
        if let Some(Err(reason)) = checked {
            journal.emit(Event::SkinRejected { player: self.id, item: item.id, reason });
        }
        let grant = checked.and_then(Result::ok);
        let own_effect = grant.and_then(|grant| self.profile().particle_effects.get(&grant.definition).copied());
        Garment { item, skin: grant.map(|grant| grant.skin), mythic: grant.and_then(|it| it.mythic).or(own_effect) }
    }
}

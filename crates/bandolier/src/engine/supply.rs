//! How a game brings items into existence and takes them out: rewards, loot, crafting and trades.

use glam::Vec3;

use super::Engine;
use crate::{
    Change, DestroyReason, Event, GroundStack, Item, ItemPlace, ItemState, Page, PlayerId, Pouch, PutAwayReason,
    Refusal, Stack, StackId, Which, finite,
};

impl Engine {
    /// Creates items in a player's inventory: all of them, or none.
    pub fn give(&mut self, id: PlayerId, item: impl Into<Item>, count: u32) -> Result<(), Refusal> {
        let (item, player) = (item.into(), self.roster.get_mut(id).ok_or(Refusal::Absent)?);
        self.setup.check_can_exist(&item)?;
        let (mut inventory, mut stack_ids) = (player.inventory.clone(), self.scene.stack_ids.clone());
        if inventory.add(&item, count, &self.setup.catalog, &mut stack_ids) > 0 {
            return Err(Refusal::NoRoom);
        }
        (player.inventory, self.scene.stack_ids) = (inventory, stack_ids);
        self.scene.journal.mark_changed(Change::Inventory(id));
        self.created(Some(id), &item, count);
        Ok(())
    }

    /// Creates a garment on a player whose slot for it is empty, without the sound of dressing. It can have no contents.
    pub fn dress(&mut self, id: PlayerId, item: impl Into<Item>) -> Result<(), Refusal> {
        let (item, player) = (item.into(), self.roster.get_mut(id).ok_or(Refusal::Absent)?);
        self.setup.check_can_exist(&item)?;
        let slot = self.setup.catalog[item.id].garment().ok_or(Refusal::NotClothing)?.slot;
        if item.is_packed() {
            return Err(Refusal::Invalid);
        }
        if player.outfit[slot].is_some() {
            return Err(Refusal::SlotTaken);
        }
        self.scene.journal.emit(Event::ItemCreated { player: Some(id), item: item.id, count: 1 });
        player.set_slot(slot, Some(item), false, &self.setup, &mut self.scene.journal);
        // Pages only grow here, so nothing is displaced.
        player.resize_pages(&self.setup.catalog, &self.setup.rules);
        Ok(())
    }

    /// Destroys up to `count` of one carried stack, as crafting or a trade would, and returns what was taken.
    pub fn take(&mut self, id: PlayerId, which: impl Into<Which>, count: u32) -> Result<(Item, u32), Refusal> {
        let count = within_a_stack(count);
        let player = self.roster.get_mut(id).ok_or(Refusal::Absent)?;
        let stack = &player.carried(which.into())?.stack;
        let (stack, empties) = (stack.id, count >= stack.count);
        if empties && player.hand().is_some_and(|hand| hand.stack() == stack && !hand.is_committed()) {
            player.put_away(PutAwayReason::Moved, &mut self.scene.journal);
        }
        let (item, count) = player.inventory.take(stack, count).ok_or(Refusal::NotCarried)?;
        self.scene.journal.destroyed(Some(id), &item, count.into(), DestroyReason::Taken);
        self.scene.journal.mark_changed(Change::Inventory(id));
        Ok((item, count.into()))
    }

    /// Replaces the state of a carried stack, to dye it or add a skin proof.
    pub fn set_state(&mut self, id: PlayerId, which: impl Into<Which>, state: ItemState) -> Result<(), Refusal> {
        self.edit_item(ItemPlace::Carried(id, which.into()), |item| item.state = state)
    }

    /// Gives a player a pouch on one of [`Page::POUCHES`], changes it, or with `None` takes it away.
    ///
    /// What can't stay in it is repacked, or else the change is refused with [`Refusal::NoRoom`]. A pouch lists at most
    /// 64 things, and each of its names has at most 64 bytes.
    pub fn set_pouch(&mut self, id: PlayerId, page: Page, pouch: impl Into<Option<Pouch>>) -> Result<(), Refusal> {
        let (pouch, player) = (pouch.into(), self.roster.get_mut(id).ok_or(Refusal::Absent)?);
        if !Page::POUCHES.contains(&page) || !pouch.as_ref().is_none_or(Pouch::is_within_limits) {
            return Err(Refusal::Invalid);
        }
        let (mut inventory, mut stack_ids) = (player.inventory.clone(), self.scene.stack_ids.clone());
        let displaced = inventory.set_pouch(page, pouch, &self.setup.catalog);
        if displaced.iter().any(|it| inventory.add(&it.item, it.count.into(), &self.setup.catalog, &mut stack_ids) > 0)
        {
            return Err(Refusal::NoRoom);
        }
        (player.inventory, self.scene.stack_ids) = (inventory, stack_ids);
        for stack in displaced {
            if player.hand().is_some_and(|hand| hand.stack() == stack.id && !hand.is_committed()) {
                player.put_away(PutAwayReason::Moved, &mut self.scene.journal);
            }
            self.scene.journal.emit(Event::Moved { player: id, item: stack.item.id });
        }
        // A pouch is saved with its player, and its contents with their belongings.
        self.scene.journal.mark_changed(Change::Status(id));
        self.scene.journal.mark_changed(Change::Inventory(id));
        Ok(())
    }

    /// Destroys up to `count` of one stack on the ground, and returns what was taken.
    pub fn take_from_ground(&mut self, stack: StackId, count: u32) -> Result<(Item, u32), Refusal> {
        let taken = self.scene.destroy_on_ground(stack, within_a_stack(count), DestroyReason::Taken);
        taken.map(|(item, count)| (item, count.into())).ok_or(Refusal::Gone)
    }

    /// Creates a stack of at least one item on the ground. One that is put in the air stays there.
    /// A bag with contents is always one.
    ///
    /// One that is put inside something moves to the nearest free spot on the next tick. A NaN in `at` counts as 0.
    pub fn add_to_ground(&mut self, item: impl Into<Item>, count: u16, at: Vec3) -> StackId {
        let item = item.into();
        let count = if item.can_be_stack_of(count) { count } else { 1 };
        let stack = Stack { id: self.scene.stack_ids.issue(), item, count };
        self.create_on_ground(GroundStack::new(stack, finite::point(at)))
    }

    pub(super) fn create_on_ground(&mut self, ground: GroundStack) -> StackId {
        let id = ground.stack.id;
        self.created(None, &ground.stack.item, ground.stack.count.into());
        self.scene.put_on_ground(ground);
        id
    }

    pub(super) fn created(&mut self, player: Option<PlayerId>, item: &Item, count: u32) {
        self.scene.journal.created(player, item, count);
    }
}

fn within_a_stack(count: u32) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

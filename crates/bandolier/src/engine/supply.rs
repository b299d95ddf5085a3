//! How a game brings items into existence and takes them out: rewards, loot, crafting and trades.

use glam::Vec3;

use super::Engine;
use crate::{
    Change, DestroyReason, Event, GroundStack, Item, ItemState, PlayerId, PutAwayReason, Refusal, Stack, StackId,
    Which, finite,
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

    /// Creates a garment on a player whose slot for it is empty, without the sound of dressing.
    pub fn dress(&mut self, id: PlayerId, item: impl Into<Item>) -> Result<(), Refusal> {
        let (item, player) = (item.into(), self.roster.get_mut(id).ok_or(Refusal::Absent)?);
        self.setup.check_can_exist(&item)?;
        let slot = self.setup.catalog[item.id].garment().ok_or(Refusal::NotClothing)?.slot;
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
        let reason = DestroyReason::Taken;
        self.scene.journal.emit(Event::ItemDestroyed { player: Some(id), item: item.id, count: count.into(), reason });
        self.scene.journal.mark_changed(Change::Inventory(id));
        Ok((item, count.into()))
    }

    /// Replaces the state of a carried stack, to dye it or add a skin proof.
    pub fn set_state(&mut self, id: PlayerId, which: impl Into<Which>, state: ItemState) -> Result<(), Refusal> {
        let player = self.roster.get_mut(id).ok_or(Refusal::Absent)?;
        let stack = player.carried(which.into())?.stack.id;
        player.inventory.item_mut(stack).ok_or(Refusal::NotCarried)?.state = state;
        self.scene.journal.mark_changed(Change::Inventory(id));
        Ok(())
    }

    /// Destroys up to `count` of one stack on the ground, and returns what was taken.
    pub fn take_from_ground(&mut self, stack: StackId, count: u32) -> Result<(Item, u32), Refusal> {
        let taken = self.scene.destroy_on_ground(stack, within_a_stack(count), DestroyReason::Taken);
        taken.map(|(item, count)| (item, count.into())).ok_or(Refusal::Gone)
    }

    /// Creates a stack of at least one item on the ground. One that is put in the air stays there.
    ///
    /// One that is put inside something moves to the nearest free spot on the next tick. A NaN in `at` counts as 0.
    pub fn add_to_ground(&mut self, item: impl Into<Item>, count: u16, at: Vec3) -> StackId {
        let stack = Stack { id: self.scene.stack_ids.issue(), item: item.into(), count: count.max(1) };
        self.create_on_ground(GroundStack::new(stack, finite::point(at)))
    }

    pub(super) fn create_on_ground(&mut self, ground: GroundStack) -> StackId {
        let id = ground.stack.id;
        self.created(None, &ground.stack.item, ground.stack.count.into());
        self.scene.put_on_ground(ground);
        id
    }

    pub(super) fn created(&mut self, player: Option<PlayerId>, item: &Item, count: u32) {
        self.scene.journal.emit(Event::ItemCreated { player, item: item.id, count });
    }
}

fn within_a_stack(count: u32) -> u16 {
    count.try_into().unwrap_or(u16::MAX)
}

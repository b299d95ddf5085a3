//! How a game brings items into existence and takes them out: rewards, maps and saves.

use glam::Vec3;

use super::Engine;
use crate::{
    BodyId, Cell, Change, DestroyReason, Event, GroundStack, Item, ItemState, Placed, PlayerId, Projectile,
    PutAwayReason, Refusal, Stack, StackId, Which,
};

impl Engine {
    /// Creates items in a player's inventory: all of them, or none.
    pub fn give(&mut self, id: PlayerId, item: impl Into<Item>, count: u32) -> Result<(), Refusal> {
        let (item, player) = (item.into(), self.roster.get_mut(id).ok_or(Refusal::Absent)?);
        self.setup.check_real(&item)?;
        let (mut inventory, mut stack_ids) = (player.inventory.clone(), self.scene.stack_ids.clone());
        if inventory.add(&item, count, &self.setup.catalog, &mut stack_ids) > 0 {
            return Err(Refusal::NoRoom);
        }
        (player.inventory, self.scene.stack_ids) = (inventory, stack_ids);
        self.scene.journal.touch(Change::Inventory(id));
        self.created(Some(id), &item, count);
        Ok(())
    }

    /// Creates a garment on a player whose slot for it is empty, without the sound of dressing.
    pub fn dress(&mut self, id: PlayerId, item: impl Into<Item>) -> Result<(), Refusal> {
        let (item, player) = (item.into(), self.roster.get_mut(id).ok_or(Refusal::Absent)?);
        self.setup.check_real(&item)?;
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
    pub fn take(&mut self, id: PlayerId, which: impl Into<Which>, count: u16) -> Result<(Item, u16), Refusal> {
        let player = self.roster.get_mut(id).ok_or(Refusal::Absent)?;
        let stack = &player.carried(which.into())?.stack;
        let (stack, empties) = (stack.id, count >= stack.count);
        if empties && player.hand().is_some_and(|hand| hand.stack() == stack && !hand.is_committed()) {
            player.put_away(PutAwayReason::Moved, &mut self.scene.journal);
        }
        let (item, count) = player.inventory.take(stack, count).ok_or(Refusal::NotCarried)?;
        let reason = DestroyReason::Taken;
        self.scene.journal.emit(Event::ItemDestroyed { player: Some(id), item: item.id, count: count.into(), reason });
        self.scene.journal.touch(Change::Inventory(id));
        Ok((item, count))
    }

    /// Replaces the state of a carried stack, to dye it or add a skin proof.
    pub fn set_state(&mut self, id: PlayerId, which: impl Into<Which>, state: ItemState) -> Result<(), Refusal> {
        let player = self.roster.get_mut(id).ok_or(Refusal::Absent)?;
        let stack = player.carried(which.into())?.stack.id;
        player.inventory.item_mut(stack).ok_or(Refusal::NotCarried)?.state = state;
        self.scene.journal.touch(Change::Inventory(id));
        Ok(())
    }

    /// Destroys up to `count` of one stack on the ground, and returns what was taken.
    pub fn take_from_ground(&mut self, stack: StackId, count: u16) -> Result<(Item, u16), Refusal> {
        self.scene.destroy_on_ground(stack, count, DestroyReason::Taken).ok_or(Refusal::Gone)
    }

    /// Creates a stack of at least one item on the ground. One that is put in the air stays there.
    pub fn add_to_ground(&mut self, item: impl Into<Item>, count: u16, at: Vec3) -> StackId {
        let id = self.scene.stack_ids.issue();
        self.restore_ground(GroundStack { stack: Stack { id, item: item.into(), count: count.max(1) }, at });
        id
    }

    /// Creates a buildable whose body the host has already made, as for a map or a save.
    ///
    /// It is handed back if its item is not a buildable or the body is taken.
    pub fn add_placed(&mut self, body: BodyId, placed: Placed) -> Result<(), Placed> {
        let catalog = self.setup.catalog.clone();
        let Some(def) = catalog[placed.item.id].buildable().filter(|_| self.placed(body).is_none()) else {
            return Err(placed);
        };
        let garments = placed.mannequin.iter().flat_map(|mannequin| mannequin.garments.iter());
        for item in garments.map(|(_, item)| item).chain([&placed.item]) {
            self.created(None, item, 1);
        }
        self.scene.journal.emit(Event::Placed { player: None, item: placed.item.id, body, at: placed.at });
        self.scene.add_placed(body, placed, def);
        Ok(())
    }

    /// Puts a saved stack back in its cell, with its id. [`dress`](Self::dress) the player first.
    ///
    /// It is handed back if it is empty, if its id is taken, or if that cell is no longer there or free.
    pub fn restore_carried(&mut self, id: PlayerId, stack: Stack, cell: Cell) -> Result<(), Stack> {
        self.scene.stack_ids.reserve(stack.id);
        let Some(player) = self.roster.get_mut(id) else { return Err(stack) };
        let (item, count) = (stack.item.clone(), stack.count);
        player.inventory.insert(stack, cell, &self.setup.catalog)?;
        self.scene.journal.touch(Change::Inventory(id));
        self.created(Some(id), &item, count.into());
        Ok(())
    }

    /// Puts a saved stack back on the ground, with its id unless that is taken.
    ///
    /// Restore every stack before creating new ones.
    pub fn restore_ground(&mut self, mut ground: GroundStack) {
        self.scene.stack_ids.reserve(ground.stack.id);
        if ground.stack.count == 0 {
            return;
        }
        if self.scene.ground.get(ground.stack.id).is_some() {
            ground.stack.id = self.scene.stack_ids.issue();
        }
        self.created(None, &ground.stack.item, ground.stack.count.into());
        self.scene.put_on_ground(ground);
    }

    /// Puts a saved projectile back. One whose fuse has ended goes off on the next tick.
    pub fn restore_projectile(&mut self, projectile: Projectile) {
        if let Some(thrower) = self.roster.get_mut(projectile.id.thrower) {
            let throws = &mut thrower.status.tally.throws;
            *throws = projectile.id.serial.wrapping_add(1).max(*throws);
            self.scene.journal.touch(Change::Status(thrower.id));
        }
        self.scene.add_projectile(projectile, &self.setup, self.now);
    }

    fn created(&mut self, player: Option<PlayerId>, item: &Item, count: u32) {
        self.scene.journal.emit(Event::ItemCreated { player, item: item.id, count });
    }
}

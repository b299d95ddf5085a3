//! Items moving between a player's inventory, their body, the ground and the world.

use glam::Vec3;

use super::Turn;
use crate::event::Journal;
use crate::items::{Pickup, Slot};
use crate::setup::Setup;
use crate::skins::ProofError;
use crate::{
    Attempt, BodyId, Cell, Change, DestroyReason, DropReason, Event, Garment, GroundStack, Item, ItemState,
    MannequinAction, Player, PutAwayReason, Refusal, StackId, Sweep, Which,
};

/// Metres ahead of the player that a dropped stack lands.
const DROP_AHEAD: f32 = 0.5;
/// Metres that it stays clear of a wall.
const DROP_CLEARANCE: f32 = 0.1;
/// A stack is dropped from, and looked for at, this height above its floor.
const STACK_HEIGHT: f32 = 0.2;

impl Turn<'_> {
    pub(crate) fn take_one_held(&mut self) -> Option<Item> {
        let stack = self.player.hand()?.stack();
        self.touch(Change::Inventory);
        self.player.inventory.take(stack, 1).map(|(item, _)| item)
    }

    /// Fills or empties a slot and returns what was there. The caller then calls [`repack`](Self::repack).
    pub(crate) fn set_slot(&mut self, slot: Slot, item: Option<Item>) -> Option<Item> {
        self.player.set_slot(slot, item, true, self.setup, &mut self.scene.journal)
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
    fn stow(&mut self, item: Item, count: u16) -> bool {
        let left = self.add(&item, count);
        if left > 0 {
            self.drop_items(item, left, self.feet, DropReason::NoRoom);
        }
        left < count
    }

    fn add(&mut self, item: &Item, count: u16) -> u16 {
        self.touch(Change::Inventory);
        self.player.inventory.add(item, count.into(), &self.setup.catalog, &mut self.scene.stack_ids) as u16
    }

    fn drop_items(&mut self, item: Item, count: u16, above: Vec3, reason: DropReason) {
        self.scene.drop_items(Some(self.player.id), (item, count), above, reason, self.host, self.now);
    }

    /// Refuses to disturb the held stack after its commit point, and says whether this is the held stack.
    fn check_movable(&self, stack: StackId) -> Result<bool, Refusal> {
        let held = self.player.hand().is_some_and(|hand| hand.stack() == stack);
        if held { self.check_uncommitted().map(|()| true) } else { Ok(false) }
    }

    /// Asks the hooks about the garment in a slot, if there is one. Every way of getting it off comes through here.
    pub(crate) fn check_may_take_off(&mut self, slot: Slot) -> Result<(), Refusal> {
        let Some(Garment { item, .. }) = self.player.outfit[slot].clone() else { return Ok(()) };
        self.attempt(Attempt::TakeOff { item: &item, slot })
    }

    pub(super) fn take_off(&mut self, slot: Slot) -> Result<(), Refusal> {
        self.player.outfit[slot].as_ref().ok_or(Refusal::EmptySlot)?;
        if self.player.held().is_some_and(|held| held.cell.page.slot() == Some(slot)) {
            self.check_uncommitted()?;
        }
        self.check_may_take_off(slot)?;
        let old = self.set_slot(slot, None);
        self.repack(old);
        Ok(())
    }

    pub(super) fn move_stack(&mut self, which: Which, to: Cell) -> Result<(), Refusal> {
        let stack = &self.player.carried(which)?.stack;
        let (stack, item) = (stack.id, stack.item.id);
        let held = self.check_movable(stack)?;
        self.player.inventory.shift(stack, to, &self.setup.catalog)?;
        if held {
            self.put_away(PutAwayReason::Moved);
        }
        self.emit(Event::Moved { player: self.player.id, item });
        self.touch(Change::Inventory);
        Ok(())
    }

    pub(super) fn drop_stack(&mut self, which: Which) -> Result<(), Refusal> {
        let stack = &self.player.carried(which)?.stack.clone();
        if !self.setup.catalog[stack.item.id].allows_manual_drop {
            return Err(Refusal::NotDroppable);
        }
        let held = self.check_movable(stack.id)?;
        self.attempt(Attempt::Drop { stack })?;
        if held {
            self.put_away(PutAwayReason::Dropped);
        }
        let (item, count) = self.player.inventory.take(stack.id, u16::MAX).ok_or(Refusal::NotCarried)?;
        let (from, ahead) = (self.feet + Vec3::Y * STACK_HEIGHT, self.player.aim().with_y(0.0).normalize_or(Vec3::X));
        let wall = self.scene.bodies.obstacles(self.host).cast(Sweep::ray(from, ahead, DROP_AHEAD + DROP_CLEARANCE));
        let distance = wall.map_or(DROP_AHEAD, |hit| (hit.distance - DROP_CLEARANCE).max(0.0));
        self.drop_items(item, count, from + ahead * distance, DropReason::Requested);
        self.touch(Change::Inventory);
        Ok(())
    }

    /// Checks that a point, on a thing that extends `extent` from it, is near enough and in sight.
    fn check_within_reach(&self, point: Vec3, extent: f32, thing: Option<BodyId>) -> Result<(), Refusal> {
        if self.eye()?.distance(point) > self.setup.rules.pick_up_reach + extent {
            return Err(Refusal::OutOfReach);
        }
        self.check_in_sight(point, thing)
    }

    /// Checks that nothing but the thing itself is between the eye and a point on it.
    pub(super) fn check_in_sight(&self, point: Vec3, thing: Option<BodyId>) -> Result<(), Refusal> {
        let cover = self.scene.bodies.cover(self.host, self.eye()?, point, |body, _| Some(body) == thing);
        cover.map_or(Ok(()), |_| Err(Refusal::Obstructed))
    }

    fn check_can_carry(&self, item: &Item) -> Result<(), Refusal> {
        self.setup.check_real(item)?;
        if self.player.inventory.has_room_for(item, &self.setup.catalog) { Ok(()) } else { Err(Refusal::NoRoom) }
    }

    pub(super) fn pick_up(&mut self, id: StackId) -> Result<(), Refusal> {
        let GroundStack { stack, at, .. } = self.scene.ground.get(id).ok_or(Refusal::Gone)?.clone();
        self.check_within_reach(at + Vec3::Y * STACK_HEIGHT, 0.0, None)?;
        self.check_can_carry(&stack.item)?;
        self.attempt(Attempt::PickUp { stack: &stack })?;
        let count = stack.count - self.add(&stack.item, stack.count);
        self.scene.take_from_ground(id, count);
        self.emit(Event::PickedUp { player: self.player.id, item: stack.item.id, count: count.into(), stack: id });
        Ok(())
    }

    pub(super) fn salvage(&mut self, body: BodyId) -> Result<(), Refusal> {
        let (placed, def) = self.buildable(body)?;
        match def.pickup {
            Pickup::Nobody => return Err(Refusal::Fixed),
            Pickup::Owner if !placed.belongs_to(self.player) => return Err(Refusal::NotOwned),
            Pickup::Owner | Pickup::Anyone => {}
        }
        self.check_within_reach(placed.at, def.size.length() / 2.0, Some(body))?;
        let mut item = placed.item.clone();
        let damage =
            self.host.health(body).map_or(self.scene.bodies.damage(body), |left| def.health.saturating_sub(left));
        // With no room in its state for the damage, it would come back whole.
        item.state.set_damage(damage).map_err(|_| Refusal::NoRoom)?;
        let is_dressed = placed.mannequin.as_ref().is_some_and(|it| it.garments.iter().next().is_some());
        self.check_can_carry(&item)?;
        self.attempt(Attempt::Salvage { body })?;
        if is_dressed {
            self.attempt(Attempt::Mannequin { body, action: MannequinAction::Remove })?;
        }
        self.stow(item.clone(), 1);
        self.emit(Event::Salvaged { player: self.player.id, item: item.id, body });
        self.scene.remove_placed(body, self.host, self.now);
        self.host.remove(body);
        Ok(())
    }

    pub(super) fn die(&mut self) {
        self.put_away(PutAwayReason::Died);
        self.player.status.alive = false;
        self.touch(Change::Status);
        self.touch(Change::Inventory);

        let catalog = &self.setup.catalog;
        let mut lost: Vec<_> = self.player.inventory.take_all().into_iter().map(|it| (it.item, it.count)).collect();
        for slot in Slot::ALL {
            let no_drop = self.player.outfit[slot].as_ref().is_some_and(|worn| !catalog[worn.item.id].drops_on_death);
            if no_drop || self.setup.rules.drop_clothes_on_death {
                let old = self.player.set_slot(slot, None, false, self.setup, &mut self.scene.journal);
                lost.extend(old.map(|item| (item, 1)));
            }
        }
        self.repack([]);
        for (item, count) in lost {
            if catalog[item.id].drops_on_death {
                self.drop_items(item, count, self.feet, DropReason::Death);
            } else {
                self.destroy(item.id, count.into(), DestroyReason::Death);
            }
        }
    }
}

impl Player {
    /// The one place where a slot changes. Returns what was in it.
    pub(super) fn set_slot(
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
        journal.touch(Change::Outfit(player));
        journal.touch(Change::Inventory(player));
        old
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

//! Putting back what a map or a save holds. Whatever can't go back is handed back.

use std::fmt;

use super::Engine;
use crate::items::{ItemDef, Role};
use crate::{
    BodyId, Carried, Cell, Change, Event, Fire, GroundStack, Inventory, Placed, Player, PlayerId, Projectile,
    PutAwayReason, Stack, StackId, finite,
};

/// Counting on from here never passes 2⁵³, above which JSON and world files lose digits.
const MAX_STACK_ID: StackId = StackId(1 << 52);

/// Something that the engine could not take in. It prints as the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HandedBack<T> {
    thing: Box<T>,
    cause: RestoreError,
}

/// Why something was [handed back](HandedBack).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says it")]
pub enum RestoreError {
    #[error("the item is not a buildable")]
    NotBuildable,
    #[error("that body is already a buildable")]
    BodyTaken,
    #[error("only a charge can be on a vehicle")]
    NotACharge,
    #[error("the buildable is not a mannequin")]
    NotAMannequin,
    #[error("the mannequin wears an item in a slot that is not for it")]
    WrongSlot,
    #[error("another stack has that id, or it is over 2^52")]
    IdTaken,
    #[error("there is no such player")]
    NoSuchPlayer,
    #[error("the stack is empty, or its cell is not free")]
    NoRoom,
    #[error("the stack is empty")]
    Empty,
    #[error("the item is not a throwable")]
    NotThrowable,
    #[error("that projectile already exists")]
    ProjectileExists,
    #[error("its position or motion is not a number, or is over a million")]
    NotFinite,
    #[error("the buildable is not storage")]
    NotStorage,
    #[error("it has contents that it can't have")]
    BadContents,
    #[error("that fire already exists, or its item doesn't")]
    BadFire,
}

impl<T> HandedBack<T> {
    fn new(thing: T, cause: RestoreError) -> Self {
        Self { thing: Box::new(thing), cause }
    }

    /// Why it was handed back.
    pub fn cause(&self) -> RestoreError {
        self.cause
    }

    /// The thing, unchanged.
    pub fn into_inner(self) -> T {
        *self.thing
    }
}

impl<T> fmt::Display for HandedBack<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

impl<T: fmt::Debug> std::error::Error for HandedBack<T> {}

impl Engine {
    /// Creates a buildable whose body the host has already made, as for a map or a save.
    ///
    /// It is handed back if its item is not a buildable, if the body is taken, if it wears or holds what it can't,
    /// or if its place is not finite. A charge's timer starts now, unless it has a [time](Placed::fires_at).
    pub fn add_placed(&mut self, body: BodyId, mut placed: Placed) -> Result<(), HandedBack<Placed>> {
        let catalog = self.setup.catalog.clone();
        let Some(def) = catalog.get(placed.item.id).and_then(ItemDef::buildable) else {
            return Err(HandedBack::new(placed, RestoreError::NotBuildable));
        };
        if self.placed(body).is_some() {
            return Err(HandedBack::new(placed, RestoreError::BodyTaken));
        }
        if !placed.is_valid() {
            return Err(HandedBack::new(placed, RestoreError::NotFinite));
        }
        if placed.mount.is_some() && def.charge().is_none() {
            return Err(HandedBack::new(placed, RestoreError::NotACharge));
        }
        if placed.mannequin.is_some() && def.role != Role::Mannequin {
            return Err(HandedBack::new(placed, RestoreError::NotAMannequin));
        }
        let garments = || placed.mannequin.iter().flat_map(|mannequin| mannequin.garments.iter());
        if garments().any(|(slot, item)| {
            catalog.get(item.id).and_then(ItemDef::garment).is_none_or(|garment| garment.slot != slot)
        }) {
            return Err(HandedBack::new(placed, RestoreError::WrongSlot));
        }
        let stored = || placed.stored().map(|it| (&it.stack.item, it.stack.count));
        let items = || garments().map(|(_, item)| (item, 1)).chain(stored()).chain([(&placed.item, 1)]);
        if items().any(|(item, _)| self.setup.check_contents(item).is_err()) {
            return Err(HandedBack::new(placed, RestoreError::BadContents));
        }
        let mut storage = def.storage.map(|size| Inventory::of_storage(size, &self.setup.rules));
        let refilled = placed.stored().cloned().try_for_each(|Carried { stack, cell, .. }| {
            let storage = storage.as_mut().ok_or(RestoreError::NotStorage)?;
            let id = if self.claim_stack_id(stack.id) { stack.id } else { self.scene.stack_ids.issue() };
            storage.insert(Stack { id, ..stack }, cell, &catalog).map_err(|_| RestoreError::NoRoom)
        });
        if let Err(cause) = refilled {
            return Err(HandedBack::new(placed, cause));
        }
        for (item, count) in items() {
            self.created(None, item, count.into());
        }
        placed.storage = storage.map(Box::new);
        self.scene.journal.emit(Event::Placed { player: None, item: placed.item.id, body, at: placed.at });
        self.scene.add_placed(body, placed, def, &self.setup.rules, self.now);
        Ok(())
    }

    /// Marks a saved player as dead until they [`respawn`](Self::respawn). Nothing drops, and no death is reported.
    pub fn restore_dead(&mut self, id: PlayerId) {
        let Some(player) = self.roster.get_mut(id) else { return };
        player.put_away(PutAwayReason::Died, &mut self.scene.journal);
        player.status.alive = false;
        if let Some(body) = player.body().or(player.lingering_body()) {
            self.scene.mark_gone(body);
        }
        self.scene.journal.mark_changed(Change::Status(id));
    }

    /// Puts a saved stack back in its cell, with its id. [`dress`](Self::dress) the player first.
    ///
    /// It is handed back if it is empty, if its id is taken or over 2⁵², or if that cell is no longer there or free.
    pub fn restore_carried(&mut self, id: PlayerId, stack: Stack, cell: Cell) -> Result<(), HandedBack<Stack>> {
        if !self.claim_stack_id(stack.id) {
            return Err(HandedBack::new(stack, RestoreError::IdTaken));
        }
        let Some(player) = self.roster.get_mut(id) else {
            return Err(HandedBack::new(stack, RestoreError::NoSuchPlayer));
        };
        let (item, count) = (stack.item.clone(), stack.count);
        let inserted = player.inventory.insert(stack, cell, &self.setup.catalog);
        inserted.map_err(|stack| HandedBack::new(stack, RestoreError::NoRoom))?;
        self.scene.journal.mark_changed(Change::Inventory(id));
        self.created(Some(id), &item, count.into());
        Ok(())
    }

    /// Puts a saved stack back in its cell of a chest, with its id. It is handed back as by
    /// [`restore_carried`](Self::restore_carried).
    pub fn restore_stored(&mut self, storage: BodyId, stack: Stack, cell: Cell) -> Result<(), HandedBack<Stack>> {
        if !self.claim_stack_id(stack.id) {
            return Err(HandedBack::new(stack, RestoreError::IdTaken));
        }
        let Some(contents) = self.scene.bodies.placed_mut(storage).and_then(|placed| placed.storage.as_mut()) else {
            return Err(HandedBack::new(stack, RestoreError::NotStorage));
        };
        let (item, count) = (stack.item.clone(), stack.count);
        let inserted = contents.insert(stack, cell, &self.setup.catalog);
        inserted.map_err(|stack| HandedBack::new(stack, RestoreError::NoRoom))?;
        self.scene.journal.mark_changed(Change::Storage(storage));
        self.created(None, &item, count.into());
        Ok(())
    }

    /// Puts a saved fire back. It is handed back if its id is taken, its item unknown, or its place or radius impossible.
    pub fn restore_fire(&mut self, fire: Fire) -> Result<(), HandedBack<Fire>> {
        if self.fire(fire.id).is_some() || fire.id.0 > MAX_STACK_ID.0 || self.catalog().get(fire.item).is_none() {
            return Err(HandedBack::new(fire, RestoreError::BadFire));
        }
        if !fire.is_valid() {
            return Err(HandedBack::new(fire, RestoreError::NotFinite));
        }
        self.scene.add_fire(fire, &self.setup.rules, self.now);
        Ok(())
    }

    /// Puts a saved stack back on the ground, and returns its id: the saved one, unless that is taken or over 2⁵².
    ///
    /// It is handed back if it is empty, or its place is not finite. Restore every stack before creating new ones.
    pub fn restore_ground(&mut self, mut ground: GroundStack) -> Result<StackId, HandedBack<GroundStack>> {
        let is_free = self.claim_stack_id(ground.stack.id);
        if ground.stack.count == 0 {
            return Err(HandedBack::new(ground, RestoreError::Empty));
        }
        if !ground.stack.item.can_be_stack_of(ground.stack.count) {
            return Err(HandedBack::new(ground, RestoreError::BadContents));
        }
        if !finite::is_valid(ground.at) {
            return Err(HandedBack::new(ground, RestoreError::NotFinite));
        }
        if !is_free {
            ground.stack.id = self.scene.stack_ids.issue();
        }
        Ok(self.create_on_ground(ground))
    }

    /// Puts a saved projectile back. One whose fuse has ended goes off on the next tick.
    ///
    /// It is handed back if its item is not a throwable, its id is taken, or its flight is not finite.
    pub fn restore_projectile(&mut self, mut projectile: Projectile) -> Result<(), HandedBack<Projectile>> {
        if self.setup.catalog[projectile.item].throwable().is_none() {
            return Err(HandedBack::new(projectile, RestoreError::NotThrowable));
        }
        if self.projectile(projectile.id).is_some() {
            return Err(HandedBack::new(projectile, RestoreError::ProjectileExists));
        }
        if !projectile.flight.is_valid() {
            return Err(HandedBack::new(projectile, RestoreError::NotFinite));
        }
        projectile.make_blast_finite();
        if let Some(thrower) = self.roster.get_mut(projectile.id.thrower) {
            let throws = &mut thrower.status.counters.throws;
            *throws = projectile.id.serial.wrapping_add(1).max(*throws);
            self.scene.journal.mark_changed(Change::Status(thrower.id));
        }
        self.scene.add_projectile(projectile, &self.setup, self.now);
        Ok(())
    }

    /// Keeps an id from ever being issued, and returns whether a stack can have it.
    fn claim_stack_id(&mut self, id: StackId) -> bool {
        if id > MAX_STACK_ID {
            return false;
        }
        // Searching every inventory for every stack of a save would be quadratic, so only an id seen before is looked for.
        let seen_before = !self.restored_stacks.insert(id) || self.scene.stack_ids.may_have_issued(id);
        self.scene.stack_ids.reserve(id);
        let chests = self.all_placed().filter_map(|(_, placed)| placed.storage.as_deref());
        let mut inventories = self.players().map(Player::inventory).chain(chests);
        !seen_before || (self.ground_stack(id).is_none() && inventories.all(|it| it.get(id).is_none()))
    }
}

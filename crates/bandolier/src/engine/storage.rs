//! Chests and other storage: opening one, and moving stacks into it, out of it and within it.
//!
//! Two players may want the same stack, so none of this is predicted. Commands run one at a time, and the second finds
//! the stack gone. A player who has a chest open gets a copy of its contents among their own belongings, which is all
//! that any netcode sends of it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::server_side::ServerContext;
use super::{Engine, ServerTick};
use crate::scene::Scene;
use crate::{
    Attempt, BodyId, Carried, Cell, Change, DestroyReason, Event, Inventory, Item, OpenStorage, Player, PutAwayReason,
    Refusal, Stack, Which,
};

/// The share of a chest's height by which its lid is above its centre.
const LID_SHARE: f32 = 0.45;

impl Engine {
    /// Creates items in a chest, as loot: all of them, or none.
    pub fn give_to_storage(&mut self, storage: BodyId, item: impl Into<Item>, count: u32) -> Result<(), Refusal> {
        let item = item.into();
        self.add_to_storage(storage, &item, count)?;
        self.created(None, &item, count);
        Ok(())
    }

    pub(super) fn add_to_storage(&mut self, storage: BodyId, item: &Item, count: u32) -> Result<(), Refusal> {
        self.setup.check_can_exist(item)?;
        let (mut contents, mut stack_ids) = (self.scene.storage(storage)?.clone(), self.scene.stack_ids.clone());
        if contents.add(item, count, &self.setup.catalog, &mut stack_ids) > 0 {
            return Err(Refusal::NoRoom);
        }
        self.scene.stack_ids = stack_ids;
        self.scene.set_storage(storage, contents);
        Ok(())
    }

    /// Destroys up to `count` of one stack in a chest, and returns what was taken.
    pub fn take_from_storage(
        &mut self,
        storage: BodyId,
        which: impl Into<Which>,
        count: u32,
    ) -> Result<(Item, u32), Refusal> {
        let mut contents = self.scene.storage(storage)?.clone();
        let stack = contents.resolve(which.into()).ok_or(Refusal::Gone)?.stack.id;
        let (item, count) = contents.take(stack, count.try_into().unwrap_or(u16::MAX)).ok_or(Refusal::Gone)?;
        self.scene.set_storage(storage, contents);
        self.scene.journal.destroyed(None, &item, count.into(), DestroyReason::Taken);
        Ok((item, count.into()))
    }
}

impl Scene {
    pub(crate) fn storage(&self, body: BodyId) -> Result<&Inventory, Refusal> {
        self.bodies.placed(body).ok_or(Refusal::Gone)?.storage.as_deref().ok_or(Refusal::NotStorage)
    }

    pub(super) fn set_storage(&mut self, body: BodyId, contents: Inventory) {
        if let Some(storage) = self.bodies.placed_mut(body).and_then(|placed| placed.storage.as_deref_mut()) {
            *storage = contents;
            self.journal.mark_changed(Change::Storage(body));
        }
    }

    fn show_storage(&mut self, player: &mut Player, body: BodyId) {
        player.opened = self.storage(body).ok().map(|it| Box::new(OpenStorage { body, contents: it.public() }));
        self.openers.insert(player.id);
        self.journal.mark_changed(Change::Inventory(player.id));
    }

    fn close_storage(&mut self, player: &mut Player) {
        self.openers.remove(&player.id);
        if let Some(open) = player.opened.take() {
            self.journal.emit(Event::Closed { player: player.id, storage: open.body });
            self.journal.mark_changed(Change::Inventory(player.id));
        }
    }
}

impl ServerContext<'_> {
    pub(super) fn open(&mut self, storage: BodyId) -> Result<(), Refusal> {
        self.check_can_reach(storage)?;
        if !self.has_open(storage) {
            self.shared().attempt(Attempt::Open { storage })?;
            self.close();
            self.side.scene.show_storage(self.player, storage);
            self.side.scene.journal.emit(Event::Opened { player: self.player.id, storage });
        }
        Ok(())
    }

    pub(super) fn close(&mut self) {
        self.side.scene.close_storage(self.player);
    }

    pub(super) fn store(&mut self, storage: BodyId, which: Which, to: Option<Cell>) -> Result<(), Refusal> {
        let mut contents = self.check_can_reach(storage)?.clone();
        let Carried { ref stack, cell: from, .. } = self.player.carried(which)?.clone();
        let catalog = &self.side.setup.catalog;
        // A chest would be a way to hand it to someone else.
        if !catalog[stack.item.id].allows_manual_drop {
            return Err(Refusal::NotDroppable);
        }
        let is_held = self.shared().check_movable(stack.id)?;
        let mut stack_ids = self.side.scene.stack_ids.clone();
        let count = contents.receive(stack, to, catalog, &mut stack_ids)?;
        self.ask_to_open(storage)?;
        self.shared().attempt(Attempt::Store { storage, stack })?;
        self.shared().ask_about_pouches(stack, Some(from), None)?;

        if is_held {
            self.shared().put_away(PutAwayReason::Moved);
        }
        self.player.inventory.take(stack.id, count);
        self.side.scene.stack_ids = stack_ids;
        let stored = Event::Stored { player: self.player.id, storage, item: stack.item.id, count: count.into() };
        self.finish(storage, contents, stored);
        Ok(())
    }

    pub(super) fn take(&mut self, storage: BodyId, which: Which, to: Option<Cell>) -> Result<(), Refusal> {
        let mut contents = self.check_can_reach(storage)?.clone();
        let stack = &stored(&contents, which)?;
        let (mut inventory, mut stack_ids) = (self.player.inventory.clone(), self.side.scene.stack_ids.clone());
        let count = inventory.receive(stack, to, &self.side.setup.catalog, &mut stack_ids)?;
        self.ask_to_open(storage)?;
        self.shared().attempt(Attempt::Take { storage, stack })?;
        self.shared().ask_about_pouches(stack, None, to)?;

        contents.take(stack.id, count);
        (self.player.inventory, self.side.scene.stack_ids) = (inventory, stack_ids);
        let taken = Event::Taken { player: self.player.id, storage, item: stack.item.id, count: count.into() };
        self.finish(storage, contents, taken);
        Ok(())
    }

    pub(super) fn arrange(&mut self, storage: BodyId, which: Which, to: Cell) -> Result<(), Refusal> {
        let mut contents = self.check_can_reach(storage)?.clone();
        let stack = stored(&contents, which)?;
        contents.shift(stack.id, to, &self.side.setup.catalog)?;
        self.ask_to_open(storage)?;
        self.finish(storage, contents, Event::Moved { player: self.player.id, item: stack.item.id });
        Ok(())
    }

    fn finish(&mut self, storage: BodyId, contents: Inventory, event: Event) {
        self.side.scene.set_storage(storage, contents);
        self.shared().mark_changed(Change::Inventory);
        self.shared().emit(event);
    }

    fn has_open(&self, storage: BodyId) -> bool {
        self.player.open_storage().is_some_and(|open| open.body == storage)
    }

    /// Reaching into a closed chest is opening it too, or a veto on opening would have a way round it.
    fn ask_to_open(&mut self, storage: BodyId) -> Result<(), Refusal> {
        if self.has_open(storage) { Ok(()) } else { self.shared().attempt(Attempt::Open { storage }) }
    }

    fn check_can_reach(&self, storage: BodyId) -> Result<&Inventory, Refusal> {
        let (placed, def) = self.view().buildable(storage)?;
        let contents = placed.storage.as_deref().ok_or(Refusal::NotStorage)?;
        // Its lid may show over what hides its middle.
        let (extent, lid) = (def.size.length() / 2.0, placed.at + Vec3::Y * def.size.y * LID_SHARE);
        match self.check_within_reach(placed.at, extent, Some(storage)) {
            Err(Refusal::Obstructed) => self.check_in_sight(lid, Some(storage))?,
            other => other?,
        }
        if def.locked && !placed.belongs_to(self.player) { Err(Refusal::NotOwned) } else { Ok(contents) }
    }
}

fn stored(contents: &Inventory, which: Which) -> Result<Stack, Refusal> {
    Ok(contents.resolve(which).ok_or(Refusal::Gone)?.stack.clone())
}

impl ServerTick<'_> {
    /// Ends a tick: whoever could no longer open their chest closes it, and the others see what it holds now.
    pub(super) fn update_open_storage(&mut self) {
        if self.scene.openers.is_empty() {
            return;
        }
        let changes = self.scene.journal.changes.iter();
        let changed: BTreeSet<_> = changes.filter(|it| matches!(it, Change::Storage(_))).copied().collect();
        for id in self.scene.openers.clone() {
            let open = self.roster.get(id).and_then(|player| Some(player.open_storage()?.body));
            let open = open.filter(|&it| self.context(id).is_ok_and(|cx| cx.check_can_reach(it).is_ok()));
            let Some(player) = self.roster.get_mut(id) else { continue };
            match open {
                Some(body) if changed.contains(&Change::Storage(body)) => self.scene.show_storage(player, body),
                Some(_) => {}
                None => self.scene.close_storage(player),
            }
        }
    }
}

//! Fitting what is in the game to new definitions of its items.
//!
//! Whatever no longer fits is taken out. Then that, and all that was waiting already, goes back wherever it can, just as
//! from a save: first to its old place, and a player's things then anywhere in their inventory. The rest waits.

use std::collections::BTreeMap;
use std::mem::discriminant;

use glam::Vec3;

use super::{Engine, Waiting};
use crate::items::{BuildableDef, Catalog, Role, Slot};
use crate::projectile::next_timer;
use crate::{
    BodyId, Carried, Cell, Change, Contact, DestroyReason, Event, GoneReason, Host, Inventory, Item, Placed, PlayerId,
    Projectile, PutAwayReason, Stack, Tick,
};

/// A thing on its way back.
struct Returning {
    thing: Waiting,
    /// Whether it was in the game until this tick. If it finds a place, it has then neither gone nor come.
    was_in_game: bool,
}

fn fits(catalog: &Catalog, item: &Item, slot: Slot) -> bool {
    catalog[item.id].garment().is_some_and(|garment| garment.slot == slot)
}

/// Takes out of a bag what it can no longer hold.
fn unpack_misfits(catalog: &Catalog, bag: &mut Item) -> Vec<(Item, u16)> {
    let is_garment = catalog[bag.id].garment().is_some();
    bag.unpack_if(|inside| !is_garment || catalog[inside].retired || catalog[inside].cosmetic)
}

/// Puts stacks back in their cells of an inventory, and returns those that can't be there, with the cells that they had.
fn refill(inventory: &mut Inventory, stacks: Vec<Carried>, catalog: &Catalog) -> Vec<(Option<Cell>, Item, u16)> {
    let mut misfits = Vec::new();
    for Carried { mut stack, cell, .. } in stacks {
        misfits.extend(unpack_misfits(catalog, &mut stack.item).into_iter().map(|(item, count)| (None, item, count)));
        let inserted = if catalog[stack.item.id].retired { Err(stack) } else { inventory.insert(stack, cell, catalog) };
        misfits.extend(inserted.err().map(|stack| (Some(cell), stack.item, stack.count)));
    }
    misfits
}

impl Engine {
    pub(super) fn refit(&mut self, old: &Catalog, host: &mut dyn Host) {
        let mut misfits = Vec::new();
        self.take_out_garments(old, &mut misfits);
        self.take_out_buildables(old, host, &mut misfits);
        self.take_out_loose_things(&mut misfits);
        let waited = std::mem::take(&mut self.reloads.waiting);
        let misfits = misfits.into_iter().map(|thing| Returning { thing, was_in_game: true });
        let mut things: Vec<_> =
            misfits.chain(waited.into_iter().map(|thing| Returning { thing, was_in_game: false })).collect();

        // Garments make the pages that stacks lie in, and what was in the game keeps its cell against what waited.
        self.put_back(&mut things, Self::put_on);
        things.splice(..0, self.take_out_stacks().into_iter().map(|thing| Returning { thing, was_in_game: true }));
        let mut bodies = BTreeMap::new();
        self.put_back(&mut things, |engine, thing| engine.rebuild(thing, host, &mut bodies));
        for Returning { thing, .. } in &mut things {
            if let Waiting::Mannequin { body, .. } | Waiting::Stored { body, .. } = thing {
                *body = bodies.get(body).copied().flatten().unwrap_or(*body);
            }
        }
        self.put_back(&mut things, |engine, thing| engine.put_in_its_place(thing, &bodies, host));
        self.put_back(&mut things, Self::repack);

        for Returning { thing, was_in_game } in things {
            // A projectile is no longer an item, and has had its own event.
            if was_in_game && !matches!(thing, Waiting::Projectile { .. }) {
                let (item, count) = thing.stack();
                self.scene.journal.destroyed(thing.player(), &item, count.into(), DestroyReason::SetAside);
            }
            self.reloads.waiting.push(thing);
        }
    }

    /// Removes the things for which `place` finds a place, and reports them.
    fn put_back(&mut self, things: &mut Vec<Returning>, mut place: impl FnMut(&mut Self, &Waiting) -> bool) {
        things.retain(|Returning { thing, was_in_game }| {
            if !place(self, thing) {
                return true;
            }
            let ((item, count), player) = (thing.stack(), thing.player());
            match (was_in_game, player) {
                _ if matches!(thing, Waiting::Projectile { .. }) => {}
                (false, _) => self.scene.journal.created(player, &item, count.into()),
                (true, Some(player)) => self.scene.journal.emit(Event::Moved { player, item: item.id }),
                (true, None) => {}
            }
            false
        });
    }

    /// Also empties each hand whose item has changed, since its stage and timers came from the old definition.
    fn take_out_garments(&mut self, old: &Catalog, misfits: &mut Vec<Waiting>) {
        let Self { roster, setup, scene, .. } = self;
        for id in (0..roster.next_seat().0).map(PlayerId) {
            let Some(player) = roster.get_mut(id) else { continue };
            if player.hand().is_some_and(|hand| old.get(hand.item()) != setup.catalog.get(hand.item())) {
                player.put_away(PutAwayReason::Moved, &mut scene.journal);
            }
            for slot in Slot::ALL {
                let stays = |item: &Item| fits(&setup.catalog, item, slot) && setup.check_can_exist(item).is_ok();
                if player.outfit[slot].as_ref().is_some_and(|worn| !stays(&worn.item))
                    && let Some(item) = player.set_slot(slot, None, false, setup, &mut scene.journal)
                {
                    misfits.push(Waiting::Worn { player: id, slot, item });
                }
            }
            // Their speed may have changed, and their client has to predict afresh.
            if player.body().is_some() {
                scene.journal.mark_changed(Change::Status(id));
            }
        }
    }

    /// Sizes every page and stack anew. A stack that still fits its cell stays there.
    fn take_out_stacks(&mut self) -> Vec<Waiting> {
        let (Self { roster, setup, scene, .. }, mut misfits) = (self, Vec::new());
        for id in (0..roster.next_seat().0).map(PlayerId) {
            let Some(player) = roster.get_mut(id) else { continue };
            let (before, held) = (player.inventory.clone(), player.held().is_some());
            let stacks = player.inventory.take_if(|_| true);
            player.resize_pages(&setup.catalog, &setup.rules);
            let left_out = refill(&mut player.inventory, stacks, &setup.catalog).into_iter();
            misfits.extend(left_out.map(|(cell, item, count)| Waiting::Carried { player: id, cell, item, count }));
            if held && player.held().is_none() {
                player.put_away(PutAwayReason::Moved, &mut scene.journal);
            }
            if player.inventory != before {
                scene.journal.mark_changed(Change::Inventory(id));
            }
        }
        misfits
    }

    /// One that has another role needs another sort of body, so it is taken out too, and at once rebuilt.
    fn take_out_buildables(&mut self, old: &Catalog, host: &mut dyn Host, misfits: &mut Vec<Waiting>) {
        let catalog = self.setup.catalog.clone();
        let mut bodies: Vec<_> = self.all_placed().map(|(body, _)| body).collect();
        bodies.sort_unstable();
        for body in bodies {
            let damage = self.scene.bodies.damage(body);
            let Some(placed) = self.scene.bodies.placed_mut(body) else { continue };
            let Some(was) = old[placed.item.id].buildable() else { continue };
            let def =
                catalog[placed.item.id].buildable().filter(|it| discriminant(&it.role) == discriminant(&was.role));
            let (before, at) = (placed.clone(), placed.at - Vec3::Y * (was.size.y / 2.0));
            if let Some(mannequin) = &mut placed.mannequin {
                for slot in Slot::ALL {
                    let Some(garment) = &mut mannequin.garments[slot] else { continue };
                    let unpacked = unpack_misfits(&catalog, garment).into_iter();
                    misfits.extend(unpacked.map(|(item, count)| Waiting::Ground { at, item, count }));
                    let taken = mannequin.garments[slot].take_if(|item| def.is_none() || !fits(&catalog, item, slot));
                    misfits.extend(taken.map(|item| Waiting::Mannequin { body, slot, item, at }));
                }
            }
            let size = def.and_then(|def| def.storage);
            let mut storage = Inventory::of_storage(size.unwrap_or_default(), &self.setup.rules);
            let left_out = refill(&mut storage, placed.stored().cloned().collect(), &catalog).into_iter();
            misfits.extend(left_out.map(|(cell, item, count)| Waiting::Stored { body, cell, item, count, at }));
            placed.storage = size.map(|_| Box::new(storage));

            if let Some(def) = def {
                self.scene.arm(body, def, self.now);
                if self.placed(body) != Some(&before) {
                    self.scene.journal.mark_changed(Change::Placed(body));
                    self.scene.journal.mark_changed(Change::Storage(body));
                }
            } else {
                let health = host.health(body).unwrap_or(was.health.saturating_sub(damage));
                misfits.push(Waiting::Buildable { body, placed: Placed { fires_at: None, ..placed.clone() }, health });
                self.scene.remove_placed(body, host, self.now);
                host.remove(body);
            }
        }
    }

    fn take_out_loose_things(&mut self, misfits: &mut Vec<Waiting>) {
        let catalog = self.setup.catalog.clone();
        let bags = self.ground().filter(|ground| ground.stack.item.is_packed());
        for (id, at) in Vec::from_iter(bags.map(|ground| (ground.stack.id, ground.at))) {
            let unpacked = self.scene.ground.item_mut(id).map(|bag| unpack_misfits(&catalog, bag)).unwrap_or_default();
            misfits.extend(unpacked.into_iter().map(|(item, count)| Waiting::Ground { at, item, count }));
            self.scene.journal.mark_changed(Change::Ground(id));
        }
        let retired = self.ground().filter(|ground| catalog[ground.stack.item.id].retired);
        for (id, at) in Vec::from_iter(retired.map(|ground| (ground.stack.id, ground.at))) {
            misfits.extend(self.scene.take_from_ground(id, u16::MAX).map(|(item, count)| Waiting::Ground {
                at,
                item,
                count,
            }));
        }
        let mut projectiles: Vec<_> = self.projectiles().cloned().collect();
        projectiles.sort_unstable_by_key(|projectile| projectile.id);
        for projectile in projectiles {
            if catalog[projectile.item].throwable().is_some() {
                // Its noises may come at other times now, and clients must fly it on from here.
                self.scene.projectiles.set_timer(projectile.id, next_timer(&projectile, &self.setup, self.now));
                self.scene.journal.mark_changed(Change::Projectile(projectile.id));
            } else {
                self.scene.remove_projectile(projectile.id, GoneReason::SetAside);
                misfits.push(Waiting::Projectile { projectile, since: self.now });
            }
        }
    }

    fn put_on(&mut self, thing: &Waiting) -> bool {
        let Waiting::Worn { player, slot, ref item } = *thing else { return false };
        let Some(player) = self.roster.get_mut(player).filter(|player| player.outfit[slot].is_none()) else {
            return false;
        };
        let can_wear = fits(&self.setup.catalog, item, slot) && self.setup.check_can_exist(item).is_ok();
        if can_wear {
            player.set_slot(slot, Some(item.clone()), false, &self.setup, &mut self.scene.journal);
        }
        can_wear
    }

    /// Notes each buildable's new body under its old one, or `None` if it goes on waiting.
    fn rebuild(&mut self, thing: &Waiting, host: &mut dyn Host, bodies: &mut BTreeMap<BodyId, Option<BodyId>>) -> bool {
        let Waiting::Buildable { body: old, ref placed, health } = *thing else { return false };
        let body = self.setup.catalog[placed.item.id].buildable().map(|def| {
            let mut placed = Placed { storage: None, fires_at: None, ..placed.clone() };
            placed.mount = placed.mount.filter(|_| def.charge().is_some());
            placed.mannequin = placed.mannequin.filter(|_| def.role == Role::Mannequin);
            let def = &BuildableDef { health: health.max(1), ..def.clone() };
            let body = host.place(&placed, def);
            self.scene.journal.emit(Event::Placed { player: None, item: placed.item.id, body, at: placed.at });
            self.scene.add_placed(body, placed, def, &self.setup.rules, self.now);
            body
        });
        bodies.insert(old, body);
        body.is_some()
    }

    fn put_in_its_place(
        &mut self,
        thing: &Waiting,
        bodies: &BTreeMap<BodyId, Option<BodyId>>,
        host: &dyn Host,
    ) -> bool {
        let catalog = self.setup.catalog.clone();
        if thing.stack().0.tally(1).any(|(item, _)| catalog[item].retired) {
            return false;
        }
        match thing.clone() {
            Waiting::Carried { player: id, cell: Some(cell), item, count } => {
                let stack = Stack { id: self.scene.stack_ids.issue(), item, count };
                let fits = self.roster.get_mut(id).is_some_and(|it| it.inventory.insert(stack, cell, &catalog).is_ok());
                if fits {
                    self.scene.journal.mark_changed(Change::Inventory(id));
                }
                fits
            }
            Waiting::Ground { at, item, count } => self.lay_down(item, count, at),
            Waiting::Mannequin { body, slot, item, at } => match self.scene.bodies.placed_mut(body) {
                Some(placed) => {
                    let is_free = |it: &&mut Box<crate::Mannequin>| {
                        it.garments[slot].is_none() && it.cosmetics.iter().next().is_none()
                    };
                    let Some(mannequin) =
                        placed.mannequin.as_mut().filter(is_free).filter(|_| fits(&catalog, &item, slot))
                    else {
                        return false;
                    };
                    mannequin.garments[slot] = Some(item);
                    self.scene.journal.mark_changed(Change::Placed(body));
                    true
                }
                None => !bodies.contains_key(&body) && self.lay_down(item, 1, at),
            },
            Waiting::Stored { body, cell, item, count, at } => {
                if self.placed(body).is_none() {
                    return !bodies.contains_key(&body) && self.lay_down(item, count, at);
                }
                let Some((mut contents, cell)) = self.scene.storage(body).ok().cloned().zip(cell) else { return false };
                let fits =
                    contents.insert(Stack { id: self.scene.stack_ids.issue(), item, count }, cell, &catalog).is_ok();
                if fits {
                    self.scene.set_storage(body, contents);
                }
                fits
            }
            Waiting::Projectile { projectile, since } => self.resume(projectile, since, host),
            Waiting::Carried { cell: None, .. } | Waiting::Worn { .. } | Waiting::Buildable { .. } => false,
        }
    }

    /// It has no age, or it might expire as soon as it was back.
    fn lay_down(&mut self, item: Item, count: u16, at: Vec3) -> bool {
        let stack = Stack { id: self.scene.stack_ids.issue(), item, count };
        self.scene.put_on_ground(crate::GroundStack::new(stack, at));
        true
    }

    fn resume(&mut self, mut projectile: Projectile, since: Tick, host: &dyn Host) -> bool {
        let paused = self.now.0.saturating_sub(since.0);
        let resumed = |tick: Tick| Tick(tick.0.saturating_add(paused));
        (projectile.thrown_at, projectile.ends_at) =
            (resumed(projectile.thrown_at).min(self.now), projectile.ends_at.map(resumed));
        // What it lay on may have gone since. If not, it comes to rest there again.
        if !matches!(projectile.flight.contact, Contact::Stuck { to, .. } if host.pose(to).is_some()) {
            projectile.flight.contact = Contact::Free;
        }
        // After a restart its thrower may have used its id again.
        while self.projectile(projectile.id).is_some() {
            projectile.id.serial = projectile.id.serial.wrapping_add(1);
        }
        self.setup.catalog[projectile.item].throwable().is_some() && self.restore_projectile(projectile).is_ok()
    }

    /// All of a stack or none. Dropping the rest would leave an absent player's things to anyone.
    fn repack(&mut self, thing: &Waiting) -> bool {
        if let Waiting::Stored { body, ref item, count, .. } = *thing {
            return self.add_to_storage(body, item, count.into()).is_ok();
        }
        let (Waiting::Worn { player: id, item, .. } | Waiting::Carried { player: id, item, .. }) = thing else {
            return false;
        };
        let Some(player) = self.roster.get_mut(*id).filter(|_| self.setup.check_can_exist(item).is_ok()) else {
            return false;
        };
        let mut inventory = player.inventory.clone();
        let fits = inventory.add(item, thing.item().1.into(), &self.setup.catalog, &mut self.scene.stack_ids) == 0;
        if fits {
            player.inventory = inventory;
            self.scene.journal.mark_changed(Change::Inventory(*id));
        }
        fits
    }
}

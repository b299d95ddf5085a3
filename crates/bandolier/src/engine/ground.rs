//! Stacks on the ground. Each knows what it lies on, so it costs nothing until that goes.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::Scene;
use crate::{
    BodyId, Change, DestroyReason, DropReason, Event, Geometry, GroundStack, Item, PlayerId, Rules, Stack, StackId,
    Sweep,
};

/// Metres below a falling stack within which a floor is looked for.
const FALL_DEPTH: f32 = 1000.0;
/// A stack lies on a floor that is within this many metres of it, above or below.
const CONTACT: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Ground {
    stacks: BTreeMap<StackId, Entry>,
    by_floor: BTreeSet<(BodyId, StackId)>,
    /// Put there by the game, between ticks, when no geometry is at hand to find their floors.
    arrived: Vec<StackId>,
    /// Their floor has gone in this tick.
    loose: Vec<StackId>,
}

struct Entry {
    stack: GroundStack,
    floor: Option<BodyId>,
}

impl Ground {
    pub(crate) fn get(&self, id: StackId) -> Option<&GroundStack> {
        Some(&self.stacks.get(&id)?.stack)
    }

    pub(super) fn all(&self) -> impl ExactSizeIterator<Item = &GroundStack> {
        self.stacks.values().map(|entry| &entry.stack)
    }

    /// Lets go of whatever lies on a body.
    pub(super) fn release(&mut self, floor: BodyId) {
        let on_it = self.by_floor.extract_if((floor, StackId(0))..=(floor, StackId(u64::MAX)), |_| true);
        self.loose.extend(on_it.map(|(_, id)| id));
    }

    fn set_floor(&mut self, id: StackId, floor: Option<BodyId>) {
        let Some(entry) = self.stacks.get_mut(&id) else { return };
        if let Some(old) = std::mem::replace(&mut entry.floor, floor) {
            self.by_floor.remove(&(old, id));
        }
        self.by_floor.extend(floor.map(|floor| (floor, id)));
    }
}

impl Scene {
    /// Lets items fall from a point to the floor under it.
    pub(super) fn drop_items(
        &mut self,
        player: Option<PlayerId>,
        (item, count): (Item, u16),
        from: Vec3,
        reason: DropReason,
        geometry: &dyn Geometry,
    ) {
        // A fresh id keeps the ground in the order in which things fell.
        let id = self.stack_ids.issue();
        let floor = self.floor_under(from, FALL_DEPTH, geometry);
        let at = floor.map_or(from, |(_, at)| at);
        self.journal.emit(Event::Dropped { player, item: item.id, count: count.into(), stack: id, at, reason });
        self.insert_ground(GroundStack { stack: Stack { id, item, count }, at });
        self.ground.set_floor(id, floor.map(|(body, _)| body));
    }

    /// Puts a stack exactly where the game says, which may be in the air.
    pub(super) fn put_on_ground(&mut self, stack: GroundStack) {
        self.ground.arrived.push(stack.stack.id);
        self.insert_ground(stack);
    }

    /// Takes up to `count` from a stack, and removes the stack if that empties it.
    pub(super) fn take_from_ground(&mut self, id: StackId, count: u16) -> Option<(Item, u16)> {
        let stack = &mut self.ground.stacks.get_mut(&id)?.stack.stack;
        let taken = (stack.item.clone(), count.min(stack.count));
        stack.count -= taken.1;
        if stack.count == 0 {
            self.ground.set_floor(id, None);
            self.ground.stacks.remove(&id);
        }
        self.journal.touch(Change::Ground(id));
        Some(taken)
    }

    pub(super) fn destroy_on_ground(&mut self, id: StackId, count: u16, reason: DestroyReason) -> Option<(Item, u16)> {
        let (item, count) = self.take_from_ground(id, count)?;
        self.journal.emit(Event::ItemDestroyed { player: None, item: item.id, count: count.into(), reason });
        Some((item, count))
    }

    /// Finds what the game's new stacks lie on, before anything in this tick can destroy it.
    pub(super) fn find_floors(&mut self, geometry: &dyn Geometry) {
        for id in std::mem::take(&mut self.ground.arrived) {
            self.find_floor(id, CONTACT, geometry);
        }
    }

    /// Ends a tick: stacks whose floor has gone fall to the next, and the oldest go if there are too many.
    pub(super) fn settle_ground(&mut self, rules: &Rules, geometry: &dyn Geometry) {
        for id in std::mem::take(&mut self.ground.loose) {
            if let Some(at) = self.find_floor(id, FALL_DEPTH, geometry)
                && let Some(Entry { stack, .. }) = self.ground.stacks.get_mut(&id)
                && stack.at.y - at.y > CONTACT
            {
                stack.at = at;
                self.journal.emit(Event::Fell { item: stack.stack.item.id, stack: id, at });
                self.journal.touch(Change::Ground(id));
            }
        }
        while rules.max_ground_stacks > 0
            && self.ground.stacks.len() > rules.max_ground_stacks as usize
            && let Some((&oldest, _)) = self.ground.stacks.first_key_value()
        {
            self.destroy_on_ground(oldest, u16::MAX, DestroyReason::Despawned);
        }
    }

    fn insert_ground(&mut self, stack: GroundStack) {
        self.journal.touch(Change::Ground(stack.stack.id));
        self.ground.stacks.insert(stack.stack.id, Entry { stack, floor: None });
    }

    /// Files a stack under the first body within `depth` below it, and returns the point on that.
    fn find_floor(&mut self, id: StackId, depth: f32, geometry: &dyn Geometry) -> Option<Vec3> {
        let floor = self.floor_under(self.ground.get(id)?.at, depth, geometry);
        self.ground.set_floor(id, floor.map(|(body, _)| body));
        floor.map(|(_, at)| at)
    }

    /// The first body within `depth` below a point, and the point on it.
    fn floor_under(&self, point: Vec3, depth: f32, geometry: &dyn Geometry) -> Option<(BodyId, Vec3)> {
        let from = point + Vec3::Y * CONTACT;
        let hit = self.bodies.cast(geometry, Sweep::ray(from, Vec3::NEG_Y, CONTACT + depth))?;
        Some((hit.body, from - Vec3::Y * hit.distance))
    }
}

//! Stacks on the ground. Each knows what it lies on, so it costs nothing until that goes.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::Scene;
use crate::host::space::FALL_DEPTH;
use crate::support::PointGrid;
use crate::{
    BodyId, Change, DestroyReason, DropReason, Event, Geometry, GroundStack, Hit, Item, PlayerId, Pose, Rules, Stack,
    StackId, Sweep, TargetKind, Tick,
};

const CELL_WIDTH: f32 = 8.0;
/// A stack lies on a floor that is within this many metres of it, above or below.
const CONTACT: f32 = 0.1;

pub(crate) struct Ground {
    stacks: BTreeMap<StackId, Entry>,
    by_floor: BTreeSet<(BodyId, StackId)>,
    by_age: BTreeSet<(Tick, StackId)>,
    grid: PointGrid<StackId>,
    /// The vehicles that stacks have landed on, and where each was then.
    vehicles: BTreeMap<BodyId, Option<Pose>>,
    /// Put there by the game, between ticks, when no geometry is at hand to find their floors.
    arrived: Vec<StackId>,
    /// Their floor has gone in this tick, or they were dropped where there is none.
    loose: Vec<StackId>,
}

struct Entry {
    stack: GroundStack,
    floor: Option<BodyId>,
}

impl Default for Ground {
    fn default() -> Self {
        let (stacks, by_floor, by_age, vehicles, arrived, loose) = Default::default();
        Self { stacks, by_floor, by_age, grid: PointGrid::new(CELL_WIDTH), vehicles, arrived, loose }
    }
}

impl Ground {
    pub(crate) fn get(&self, id: StackId) -> Option<&GroundStack> {
        Some(&self.stacks.get(&id)?.stack)
    }

    pub(crate) fn all(&self) -> impl ExactSizeIterator<Item = &GroundStack> {
        self.stacks.values().map(|entry| &entry.stack)
    }

    pub(crate) fn item_mut(&mut self, id: StackId) -> Option<&mut Item> {
        Some(&mut self.stacks.get_mut(&id)?.stack.stack.item)
    }

    /// Whether the place of any stack within `radius` passes a test.
    pub(crate) fn any_stack(&self, center: Vec3, radius: f32, test: impl Fn(Vec3) -> bool) -> bool {
        let mut found = false;
        self.grid.visit(center, radius, |id| found |= self.get(id).is_some_and(|ground| test(ground.at)));
        found
    }

    pub(crate) fn release_from_moved_vehicles(&mut self, geometry: &dyn Geometry) {
        let moved: Vec<_> = self.vehicles.extract_if(.., |&vehicle, pose| geometry.pose(vehicle) != *pose).collect();
        for (vehicle, _) in moved {
            self.release(vehicle);
        }
    }

    /// Lets go of whatever lies on a body.
    pub(crate) fn release(&mut self, floor: BodyId) {
        let on_it = self.by_floor.extract_if((floor, StackId(0))..=(floor, StackId(u64::MAX)), |_| true);
        self.loose.extend(on_it.map(|(_, id)| id));
    }

    fn set_floor(&mut self, id: StackId, floor: Option<Hit>, geometry: &dyn Geometry) {
        let Some(entry) = self.stacks.get_mut(&id) else { return };
        if let Some(old) = std::mem::replace(&mut entry.floor, floor.map(|hit| hit.body)) {
            self.by_floor.remove(&(old, id));
        }
        let Some(Hit { body, kind, .. }) = floor else { return };
        self.by_floor.insert((body, id));
        if kind == Some(TargetKind::Vehicle) {
            self.vehicles.entry(body).or_insert_with(|| geometry.pose(body));
        }
    }

    fn insert(&mut self, stack: GroundStack) {
        let id = stack.stack.id;
        self.grid.insert(id, stack.at);
        if let Some(dropped_at) = stack.dropped_at {
            self.by_age.insert((dropped_at, id));
        }
        self.stacks.insert(id, Entry { stack, floor: None });
    }

    fn remove(&mut self, id: StackId) {
        let Some(Entry { stack, floor }) = self.stacks.remove(&id) else { return };
        self.grid.remove(id, stack.at);
        if let Some(dropped_at) = stack.dropped_at {
            self.by_age.remove(&(dropped_at, id));
        }
        if let Some(floor) = floor {
            self.by_floor.remove(&(floor, id));
        }
    }
}

impl Scene {
    /// Lets items fall from a point to the floor under it.
    pub(crate) fn drop_items(
        &mut self,
        player: Option<PlayerId>,
        (item, count): (Item, u16),
        from: Vec3,
        reason: DropReason,
        geometry: &dyn Geometry,
        now: Tick,
    ) {
        // A fresh id keeps the ground in the order in which things fell.
        let id = self.stack_ids.issue();
        let from = self.bodies.obstacles(geometry).free_stack(from).unwrap_or(from);
        let floor = self.floor_under(from, FALL_DEPTH, geometry);
        let at = floor.map_or(from, |(_, at)| at);
        self.journal.emit(Event::Dropped { player, item: item.id, count: count.into(), stack: id, at, reason });
        self.insert_ground(GroundStack { stack: Stack { id, item, count }, at, dropped_at: Some(now) });
        self.ground.set_floor(id, floor.map(|(hit, _)| hit), geometry);
        if floor.is_none() {
            self.ground.loose.push(id);
        }
    }

    /// Puts a stack where the game says, which may be in the air.
    pub(crate) fn put_on_ground(&mut self, stack: GroundStack) {
        self.ground.arrived.push(stack.stack.id);
        self.insert_ground(stack);
    }

    /// Takes up to `count` from a stack, and removes the stack if that empties it.
    pub(crate) fn take_from_ground(&mut self, id: StackId, count: u16) -> Option<(Item, u16)> {
        let stack = &mut self.ground.stacks.get_mut(&id)?.stack.stack;
        let taken = (stack.item.clone(), count.min(stack.count));
        stack.count -= taken.1;
        if stack.count == 0 {
            self.ground.remove(id);
        }
        self.journal.mark_changed(Change::Ground(id));
        Some(taken)
    }

    pub(crate) fn destroy_on_ground(&mut self, id: StackId, count: u16, reason: DestroyReason) -> Option<(Item, u16)> {
        let (item, count) = self.take_from_ground(id, count)?;
        self.journal.destroyed(None, &item, count.into(), reason);
        Some((item, count))
    }

    /// Takes the game's new stacks out of anything that they are in, and finds their floors before this tick can destroy them.
    pub(crate) fn find_floors(&mut self, geometry: &dyn Geometry) {
        for id in std::mem::take(&mut self.ground.arrived) {
            let Some(at) = self.ground.get(id).map(|ground| ground.at) else { continue };
            let free_spot = self.bodies.obstacles(geometry).free_stack(at);
            if let Some(spot) = free_spot {
                self.move_stack(id, self.floor_under(spot, FALL_DEPTH, geometry).map_or(spot, |(_, floor)| floor));
            }
            self.find_floor(id, CONTACT, geometry);
        }
    }

    /// Ends a tick: stacks whose floor has gone fall to the next, and those that are too old or too many go.
    pub(crate) fn settle_ground(&mut self, rules: &Rules, geometry: &dyn Geometry, now: Tick) {
        for id in std::mem::take(&mut self.ground.loose) {
            let Some(from) = self.ground.get(id).map(|ground| ground.at) else { continue };
            match self.find_floor(id, FALL_DEPTH, geometry) {
                Some(floor) if from.y - floor.y > CONTACT => self.move_stack(id, floor),
                None if geometry.is_out_of_world(from - Vec3::Y * FALL_DEPTH) => {
                    self.destroy_on_ground(id, u16::MAX, DestroyReason::LeftWorld);
                }
                _ => {}
            }
        }
        while rules.ground_lifetime.0 > 0
            && let Some(&(dropped_at, oldest)) = self.ground.by_age.first()
            && now >= dropped_at + rules.ground_lifetime.timer()
        {
            self.destroy_on_ground(oldest, u16::MAX, DestroyReason::Expired);
        }
        while rules.max_ground_stacks > 0
            && self.ground.stacks.len() > rules.max_ground_stacks as usize
            && let Some((&oldest, _)) = self.ground.stacks.first_key_value()
        {
            self.destroy_on_ground(oldest, u16::MAX, DestroyReason::Despawned);
        }
    }

    fn insert_ground(&mut self, stack: GroundStack) {
        self.journal.mark_changed(Change::Ground(stack.stack.id));
        self.ground.insert(stack);
    }

    fn move_stack(&mut self, id: StackId, to: Vec3) {
        let Some(Entry { stack, .. }) = self.ground.stacks.get_mut(&id) else { return };
        self.ground.grid.shift(id, std::mem::replace(&mut stack.at, to), to);
        self.journal.emit(Event::Fell { item: stack.stack.item.id, stack: id, at: to });
        self.journal.mark_changed(Change::Ground(id));
    }

    /// Files a stack under the first body within `depth` below it, and returns the point on that.
    fn find_floor(&mut self, id: StackId, depth: f32, geometry: &dyn Geometry) -> Option<Vec3> {
        let floor = self.floor_under(self.ground.get(id)?.at, depth, geometry);
        self.ground.set_floor(id, floor.map(|(hit, _)| hit), geometry);
        floor.map(|(_, at)| at)
    }

    /// The first body within `depth` below a point, and the point on it.
    pub(crate) fn floor_under(&self, point: Vec3, depth: f32, geometry: &dyn Geometry) -> Option<(Hit, Vec3)> {
        let from = point + Vec3::Y * CONTACT;
        let hit = self.bodies.obstacles(geometry).cast(Sweep::ray(from, Vec3::NEG_Y, CONTACT + depth))?;
        Some((hit, from - Vec3::Y * hit.distance))
    }
}

//! Where projectiles are kept, so that one at rest costs nothing until its support goes or its timer is due.

use std::collections::BTreeSet;

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::support::PointGrid;
use crate::{BodyId, Contact, Flight, PlayerId, Projectile, ProjectileId, Tick};

const CELL_WIDTH: f32 = 16.0;
const LOWEST_ID: ProjectileId = ProjectileId { thrower: PlayerId(0), serial: 0 };

pub(crate) struct Projectiles {
    /// The first `awake` of these are stepped each tick.
    entries: Vec<Entry>,
    awake: usize,
    index: FxHashMap<ProjectileId, usize>,
    grid: PointGrid<ProjectileId>,
    timers: BTreeSet<(Tick, ProjectileId)>,
    by_age: BTreeSet<(Tick, ProjectileId)>,
    supports: BTreeSet<(BodyId, ProjectileId)>,
}

struct Entry {
    projectile: Projectile,
    timer: Option<Tick>,
}

impl Default for Projectiles {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            awake: 0,
            index: FxHashMap::default(),
            grid: PointGrid::new(CELL_WIDTH),
            timers: BTreeSet::new(),
            by_age: BTreeSet::new(),
            supports: BTreeSet::new(),
        }
    }
}

impl Projectiles {
    pub(crate) fn get(&self, id: ProjectileId) -> Option<&Projectile> {
        Some(&self.entries[*self.index.get(&id)?].projectile)
    }

    pub(crate) fn all(&self) -> impl ExactSizeIterator<Item = &Projectile> {
        self.entries.iter().map(|entry| &entry.projectile)
    }

    pub(crate) fn awake(&self) -> impl ExactSizeIterator<Item = &Projectile> {
        self.all().take(self.awake)
    }

    pub(crate) fn oldest(&self) -> Option<ProjectileId> {
        self.by_age.first().map(|&(_, id)| id)
    }

    pub(crate) fn supported_by(&self, body: BodyId) -> Option<ProjectileId> {
        self.supports.range((body, LOWEST_ID)..).next().filter(|entry| entry.0 == body).map(|&(_, id)| id)
    }

    /// Those that may be within `radius`, by id.
    pub(crate) fn near(&self, center: Vec3, radius: f32, found: &mut Vec<ProjectileId>) {
        found.clear();
        self.grid.visit(center, radius, |id| found.push(id));
        found.sort_unstable();
    }

    pub(crate) fn insert(&mut self, projectile: Projectile, timer: Option<Tick>) {
        let (id, flight) = (projectile.id, projectile.flight);
        self.remove(id);
        self.grid.insert(id, flight.position);
        self.by_age.insert((projectile.thrown_at, id));
        self.index.insert(id, self.entries.len());
        self.entries.push(Entry { projectile, timer: None });
        self.set_timer(id, timer);
        self.reindex(self.entries.len() - 1, Contact::Free);
    }

    pub(crate) fn remove(&mut self, id: ProjectileId) -> Option<Projectile> {
        self.set_timer(id, None);
        let index = self.set_awake(*self.index.get(&id)?, false);
        self.swap(index, self.entries.len() - 1);
        let projectile = self.entries.pop()?.projectile;
        self.index.remove(&id);
        self.grid.remove(id, projectile.flight.position);
        self.by_age.remove(&(projectile.thrown_at, id));
        for body in projectile.flight.contact.supports() {
            self.supports.remove(&(body, id));
        }
        Some(projectile)
    }

    pub(crate) fn set_timer(&mut self, id: ProjectileId, timer: Option<Tick>) {
        let Some(&index) = self.index.get(&id) else { return };
        if let Some(old) = std::mem::replace(&mut self.entries[index].timer, timer) {
            self.timers.remove(&(old, id));
        }
        if let Some(tick) = timer {
            self.timers.insert((tick, id));
        }
    }

    /// The projectile whose timer is earliest, if that is due.
    pub(crate) fn due(&self, now: Tick) -> Option<&Projectile> {
        self.get(self.timers.first().filter(|entry| entry.0 <= now)?.1)
    }

    /// Changes one projectile's velocity or contact, waking it or putting it to sleep to match.
    pub(crate) fn edit(&mut self, id: ProjectileId, edit: impl FnOnce(&mut Flight)) {
        let Some(&index) = self.index.get(&id) else { return };
        let flight = &mut self.entries[index].projectile.flight;
        let contact = flight.contact;
        edit(flight);
        self.reindex(index, contact);
    }

    /// Counts a burst that a projectile outlasts, and sets the time of its next.
    pub(crate) fn count_burst(&mut self, id: ProjectileId, next_at: Tick) {
        let Some(&index) = self.index.get(&id) else { return };
        let projectile = &mut self.entries[index].projectile;
        (projectile.bursts, projectile.ends_at) = (projectile.bursts.saturating_add(1), Some(next_at));
        self.set_timer(id, Some(next_at));
    }

    /// Lets `step` move each projectile that is awake.
    pub(crate) fn step_awake(&mut self, mut step: impl FnMut(&mut Projectile)) {
        // Backwards, because one that falls asleep changes places with the last that is awake.
        for index in (0..self.awake).rev() {
            let projectile = &mut self.entries[index].projectile;
            let before = projectile.flight;
            step(projectile);
            self.grid.shift(projectile.id, before.position, projectile.flight.position);
            if projectile.flight.contact != before.contact {
                self.reindex(index, before.contact);
            }
        }
    }

    fn reindex(&mut self, index: usize, old: Contact) {
        let Projectile { id, flight: Flight { contact, .. }, .. } = self.entries[index].projectile;
        for body in old.supports() {
            self.supports.remove(&(body, id));
        }
        self.supports.extend(contact.supports().map(|body| (body, id)));
        self.set_awake(index, !matches!(contact, Contact::Resting(_)));
    }

    /// Moves an entry among the awake ones or the sleeping ones, and returns its new index.
    fn set_awake(&mut self, index: usize, awake: bool) -> usize {
        if awake == (index < self.awake) {
            return index;
        }
        let target = if awake { self.awake } else { self.awake - 1 };
        self.awake = if awake { target + 1 } else { target };
        self.swap(index, target);
        target
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.entries.swap(a, b);
        self.index.insert(self.entries[a].projectile.id, a);
        self.index.insert(self.entries[b].projectile.id, b);
    }
}

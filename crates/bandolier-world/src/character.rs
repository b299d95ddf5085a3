//! Players' bodies, zombies and animals.

pub(crate) mod surroundings;
pub(crate) mod walk;

use bandolier::support::{IdMap, PointGrid};
use bandolier::{BodyId, Millis, TargetKind, Ticks};
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::character::surroundings::Surroundings;
use crate::character::walk::WALK_SPEED;
use crate::shape::{Bounds, Shape};
use crate::{MAX_COORDINATE, Motion, Steer};

const CELL_WIDTH: f32 = 32.0;
/// Metres a second of a zombie or animal that is going somewhere.
const BEAST_SPEED: f32 = 5.5;
/// Metres from a noise at which a listener has arrived.
const ARRIVED: f32 = 0.5;
/// Slower than this, in metres a second, a listener has stopped or is stuck.
const STUCK_SPEED: f32 = 0.5;
/// A listener that has stopped gives up once it has been alert this long.
const PATIENCE: Millis = Millis(3000);

/// A body that walks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// Player, zombie or animal.
    pub kind: TargetKind,
    /// Where its feet are and how they move.
    pub motion: Motion,
    /// Damage that it can still take. At 0 it is dead, and nothing touches it.
    pub health: u32,
    /// The health that it respawns with.
    pub max_health: u32,
    /// Where it is trying to go.
    pub steer: Steer,
    /// Scales its speed.
    pub speed_multiplier: f32,
    /// What it does about a noise.
    pub temper: Temper,
    /// Where it returns to life by itself. Without this a dead beast is removed.
    pub nest: Option<Nest>,
    #[serde(rename = "errand")]
    alert: Option<Alert>,
    dead_for: Ticks,
}

/// Where and when a dead zombie or animal returns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Nest {
    /// Where its feet will be.
    pub at: Vec3,
    /// The time from its death to its return.
    pub delay: Ticks,
}

impl Nest {
    /// Brings it back `at` a point, `delay` after each death.
    pub fn new(at: Vec3, delay: Ticks) -> Self {
        Self { at, delay }
    }
}

/// What a zombie or animal does about a noise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Temper {
    /// Nothing. This is how animals start.
    #[default]
    Calm,
    /// Walks to it. This is how zombies start.
    Aggressive,
    /// Runs out of earshot.
    Timid,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Alert {
    goal: Vec3,
    alert_for: Ticks,
}

impl Character {
    /// The radius of every character.
    pub const RADIUS: f32 = 0.4;
    /// The height of every character.
    pub const HEIGHT: f32 = 2.0;

    /// A player, zombie or animal with 100 health, standing still.
    pub fn new(kind: TargetKind, feet: Vec3) -> Self {
        Self {
            kind,
            motion: Motion::at(feet),
            health: 100,
            max_health: 100,
            steer: Steer::default(),
            speed_multiplier: if kind == TargetKind::Player { 1.0 } else { BEAST_SPEED / WALK_SPEED },
            temper: if kind == TargetKind::Zombie { Temper::Aggressive } else { Temper::Calm },
            nest: None,
            alert: None,
            dead_for: Ticks(0),
        }
    }

    /// The same character with this much health, now and after a respawn.
    #[must_use]
    pub fn with_health(self, health: u32) -> Self {
        Self { health, max_health: health, ..self }
    }

    /// Whether it has health left.
    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    /// The point that a noise has sent it to.
    pub fn goal(&self) -> Option<Vec3> {
        self.alert.map(|alert| alert.goal)
    }

    /// The character with every number finite and within the world's limits, whoever supplied it.
    pub(crate) fn tamed(self) -> Self {
        let nest = self.nest.map(|nest| Nest { at: crate::tame(nest.at, MAX_COORDINATE), ..nest });
        let speed_multiplier = crate::tame_number(self.speed_multiplier, MAX_COORDINATE);
        Self { motion: self.motion.tamed(), nest, speed_multiplier, ..self }
    }

    pub(crate) fn shape(&self) -> Shape {
        Shape::capsule(self.motion.position, Self::RADIUS, Self::HEIGHT)
    }

    pub(crate) fn revive(&mut self, feet: Vec3) {
        let (motion, steer) = (Motion::at(feet), Steer::default());
        *self = Self { motion, steer, health: self.max_health, alert: None, dead_for: Ticks(0), ..*self };
    }

    /// Counts a tick of death, and returns whether that brought it back.
    pub(crate) fn wait_to_respawn(&mut self) -> bool {
        let Some(Nest { at: home, delay }) = self.nest else { return false };
        self.dead_for.0 = self.dead_for.0.saturating_add(1);
        // The rules have to see it gone for one whole tick before they count it again.
        let due = self.dead_for > delay.max(Ticks(1));
        if due {
            self.revive(home);
        }
        due
    }

    pub(crate) fn hear(&mut self, at: Vec3, radius: f32) {
        let feet = self.motion.position;
        if !self.is_alive() || feet.distance(at) >= radius {
            return;
        }
        let goal = match self.temper {
            Temper::Calm => return,
            Temper::Aggressive if self.goal().is_some_and(|goal| feet.distance(goal) <= feet.distance(at)) => return,
            Temper::Aggressive => at,
            Temper::Timid => at + (feet - at).with_y(0.0).normalize_or(Vec3::X) * (radius + 2.0 * ARRIVED),
        };
        self.alert = Some(Alert { goal, alert_for: self.alert.map_or(Ticks(0), |alert| alert.alert_for) });
    }

    /// Steers towards the goal, if a noise has given it one.
    pub(crate) fn steer_to_goal(&mut self) {
        let Some(alert) = &mut self.alert else { return };
        alert.alert_for.0 = alert.alert_for.0.saturating_add(1);
        let (direction, distance) = (alert.goal - self.motion.position).xz().normalize_and_length();
        let gives_up = alert.alert_for >= PATIENCE.timer() && self.motion.velocity.length() < STUCK_SPEED;
        self.steer = if gives_up || distance < ARRIVED { Steer::default() } else { Steer::walk(direction) };
        if gives_up {
            self.alert = None;
        }
    }
}

/// Every character, densely for the step and by place for queries.
#[derive(Clone, Debug)]
pub(crate) struct Characters {
    all: Vec<(BodyId, Character)>,
    surroundings: Vec<Surroundings>,
    by_id: IdMap<BodyId, u32>,
    grid: PointGrid<u32>,
}

impl Default for Characters {
    fn default() -> Self {
        Self { all: Vec::new(), surroundings: Vec::new(), by_id: IdMap::default(), grid: PointGrid::new(CELL_WIDTH) }
    }
}

impl Characters {
    pub(crate) fn get(&self, id: BodyId) -> Option<&Character> {
        Some(&self.all[*self.by_id.get(&id)? as usize].1)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (BodyId, &Character)> {
        self.all.iter().map(|(id, character)| (*id, character))
    }

    pub(crate) fn put(&mut self, id: BodyId, character: Character) {
        if self.edit(id, |old| *old = character).is_none() {
            let index = self.all.len() as u32;
            self.by_id.insert(id, index);
            self.grid.insert(index, character.motion.position);
            self.all.push((id, character));
            self.surroundings.push(Surroundings::default());
        }
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Option<Character> {
        let index = self.by_id.remove(&id)?;
        let (_, character) = self.all.swap_remove(index as usize);
        self.surroundings.swap_remove(index as usize);
        self.grid.remove(index, character.motion.position);
        if let Some((moved_id, moved)) = self.all.get(index as usize) {
            self.grid.remove(self.all.len() as u32, moved.motion.position);
            self.grid.insert(index, moved.motion.position);
            self.by_id.insert(*moved_id, index);
        }
        Some(character)
    }

    pub(crate) fn edit<R>(&mut self, id: BodyId, edit: impl FnOnce(&mut Character) -> R) -> Option<R> {
        let index = *self.by_id.get(&id)?;
        Some(self.edit_at(index, |_, character, _| edit(character)))
    }

    pub(crate) fn edit_all(&mut self, mut edit: impl FnMut(BodyId, &mut Character, &mut Surroundings)) {
        for index in 0..self.all.len() as u32 {
            self.edit_at(index, &mut edit);
        }
    }

    /// Visits the living whose feet may be within `radius`, measured horizontally.
    pub(crate) fn visit(&self, center: Vec3, radius: f32, mut visitor: impl FnMut(BodyId, &Character)) {
        self.grid.visit(center, radius, |index| {
            let (id, character) = &self.all[index as usize];
            if character.is_alive() {
                visitor(*id, character);
            }
        });
    }

    pub(crate) fn hear(&mut self, at: Vec3, radius: f32) {
        self.grid.visit(at, radius, |index| self.all[index as usize].1.hear(at, radius));
    }

    pub(crate) fn forget_surroundings(&mut self) {
        self.surroundings.fill(Surroundings::default());
    }

    /// Clears the cached surroundings of characters near a block that has been added or removed.
    pub(crate) fn invalidate_surroundings(&mut self, bounds: Bounds) {
        let radius = (bounds.max - bounds.min).with_y(0.0).max_element() / 2.0 + Surroundings::REACH;
        self.grid.visit(bounds.min.midpoint(bounds.max), radius, |index| {
            self.surroundings[index as usize].forget_if(|known| known.overlaps(&bounds));
        });
    }

    #[inline]
    fn edit_at<R>(&mut self, index: u32, edit: impl FnOnce(BodyId, &mut Character, &mut Surroundings) -> R) -> R {
        let (id, character) = &mut self.all[index as usize];
        let before = character.motion.position;
        let surroundings = &mut self.surroundings[index as usize];
        let result = edit(*id, character, surroundings);
        // A cache is cleared only while its character is near the changed block, so one that it has left must go.
        surroundings.forget_if(|known| !known.contains(character.motion.position));
        self.grid.shift(index, before, character.motion.position);
        result
    }
}

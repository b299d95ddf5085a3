//! One tick of walking, jumping and falling. Server and client both run it.
//!
//! Among boxes alone a character is a cylinder that is pushed out of them. On a level it is a swept [`Capsule`].

use bandolier::TICK_SECONDS;
use bandolier_level::{Capsule, Cuboid, Level, Walker};
use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::block::Blocks;
use crate::character::surroundings::Surroundings;
use crate::shape::{Bounds, Shape};
use crate::{Character, MAX_COORDINATE};

// Speeds are in metres a second, and accelerations in metres a second squared.
pub(crate) const WALK_SPEED: f32 = 4.5;
const SPRINT_SPEED: f32 = 7.0;
const JUMP_SPEED: f32 = 7.0;
const MAX_SPEED: f32 = 100.0;
/// Three times the real thing, so that a jump feels brisk.
const GRAVITY: f32 = 3.0 * 9.81;
const GROUND_GRIP: f32 = 60.0;
const AIR_CONTROL: f32 = 10.0;
/// What slows a launched character, who has no control until back at walking speed.
const AIR_DRAG: f32 = 2.0;

/// Metres that a character steps up without jumping.
const STEP_HEIGHT: f32 = 0.5;
/// Half the radius, so that the centre never gets to the far side of a thin wall between two checks.
const MAX_STRIDE: f32 = Character::RADIUS / 2.0;
/// Metres of overlap that count as touching.
const SLACK: f32 = 0.01;

/// Where a character is and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motion {
    /// The point between its feet.
    pub position: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    /// Whether it stands on something.
    pub grounded: bool,
}

/// What a character's legs are told to do. Every value is valid, and none is faster than a sprint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Steer {
    heading: [i8; 2],
    sprint: bool,
    jump: bool,
}

impl Steer {
    /// Walks along X and Z. A direction shorter than 1 is slower.
    pub fn walk(direction: Vec2) -> Self {
        // Adding a half before truncating rounds, without the library call that `round` is on baseline x86-64.
        let scaled = direction.clamp_length_max(1.0) * 127.0;
        Self { heading: scaled.to_array().map(|part| (part + 0.5f32.copysign(part)) as i8), ..Self::default() }
    }

    /// Walks along exactly this [`heading`](Self::heading), as a recording needs.
    pub fn from_heading(heading: [i8; 2]) -> Self {
        Self { heading, ..Self::default() }
    }

    /// The direction along X and Z, in 127ths.
    pub fn heading(self) -> [i8; 2] {
        self.heading
    }

    /// Whether it sprints.
    pub fn is_sprinting(self) -> bool {
        self.sprint
    }

    /// Whether the jump button is held.
    pub fn is_jumping(self) -> bool {
        self.jump
    }

    /// The same, with sprinting on or off.
    #[must_use]
    pub fn sprinting(self, sprint: bool) -> Self {
        Self { sprint, ..self }
    }

    /// The same, with the jump button held or not.
    #[must_use]
    pub fn jumping(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    fn velocity(self) -> Vec2 {
        let direction = (Vec2::from(self.heading.map(f32::from)) / 127.0).clamp_length_max(1.0);
        direction * if self.sprint { SPRINT_SPEED } else { WALK_SPEED }
    }
}

impl Motion {
    /// At rest with its feet at `position`, which on a level may be below y = 0.
    pub fn at(position: Vec3) -> Self {
        let position = crate::tame(position, MAX_COORDINATE);
        Self { position, velocity: Vec3::ZERO, grounded: position.y == 0.0 }
    }

    /// At rest with its feet at `position`, or on flat ground if that is below it.
    pub fn standing(position: Vec3) -> Self {
        let position = crate::tame(position, MAX_COORDINATE);
        Self { position: position.with_y(position.y.max(0.0)), velocity: Vec3::ZERO, grounded: position.y <= 0.0 }
    }

    /// The motion with every number finite and within the world's limits, whoever supplied it.
    pub(crate) fn tamed(self) -> Self {
        let [position, velocity] = [self.position, self.velocity].map(|it| crate::tame(it, MAX_COORDINATE));
        Self { position, velocity, ..self }
    }

    pub(crate) fn launch(&mut self, velocity: Vec3) {
        self.velocity = crate::tame(self.velocity + velocity, MAX_COORDINATE).clamp_length_max(MAX_SPEED);
        self.grounded &= self.velocity.y <= 0.0;
    }

    /// Moves by one tick, and returns the speed of the landing if there was one.
    pub(crate) fn step(
        &mut self,
        steer: Steer,
        speed_multiplier: f32,
        level: Option<&Level>,
        blocks: &Blocks,
        around: &mut Surroundings,
    ) -> Option<f32> {
        if let Some(level) = level {
            return self.step_on_level(steer, speed_multiplier, level, blocks, around);
        }
        // The ground can't be destroyed, so whoever stands still on it needs no look around.
        if self.grounded && self.position.y == 0.0 && self.velocity == Vec3::ZERO && steer == Steer::default() {
            return None;
        }
        self.accelerate(steer, speed_multiplier);
        let travel = self.velocity * TICK_SECONDS;
        // Sliding along one wall can lead to another that is well off the straight path.
        let aside = 2.0 * Character::RADIUS + travel.xz().length();
        let reach = Vec3::new(aside, Character::HEIGHT + STEP_HEIGHT, aside);
        let query = Bounds::around(self.position, self.position + travel, reach);
        let near: SmallVec<[&Shape; 8]> = around.shapes(query, blocks).collect();

        let strides = if near.is_empty() { 1 } else { (travel.xz().length() / MAX_STRIDE) as u32 + 1 };
        let start = self.position;
        for _ in 0..strides {
            self.stride(TICK_SECONDS / strides as f32, &near);
        }
        let (mut floor, mut ceiling) = self.headroom(&near);
        // A step with no room to stand on it is a wall.
        if floor > ceiling.max(start.y) + SLACK {
            self.stop_at(start);
            (floor, ceiling) = self.headroom(&near);
        }
        let landing = self.rise_or_fall(travel.y, floor, ceiling);
        self.position = self.position.clamp(Vec3::splat(-MAX_COORDINATE), Vec3::splat(MAX_COORDINATE));
        landing
    }

    fn step_on_level(
        &mut self,
        steer: Steer,
        speed_multiplier: f32,
        level: &Level,
        blocks: &Blocks,
        around: &mut Surroundings,
    ) -> Option<f32> {
        let (before, is_idle) = (*self, steer == Steer::default());
        if is_idle && around.is_at_rest(before) {
            return None;
        }
        self.accelerate(steer, speed_multiplier);
        let velocity = crate::tame(self.velocity, MAX_SPEED);
        let reach = Vec3::splat(Capsule::HUMAN.reach(velocity.length() * TICK_SECONDS));
        let query = Bounds::around(self.position, self.position + Vec3::Y * Character::HEIGHT, reach);
        let near = around.ids(query, blocks).filter_map(|id| blocks.get(id));
        let boxes: SmallVec<[_; 8]> = near.map(|block| Cuboid::new(block.center, block.size, block.yaw)).collect();

        let mut walker = Walker::new(self.position, velocity, self.grounded);
        let landing = level.walk(&Capsule::HUMAN, &mut walker, TICK_SECONDS, &boxes);
        *self = Self { position: walker.position, velocity: walker.velocity, grounded: walker.grounded }.tamed();
        if is_idle && *self == before {
            around.rest(before);
        }
        landing
    }

    fn accelerate(&mut self, steer: Steer, speed_multiplier: f32) {
        let (wish, along) = (steer.velocity() * speed_multiplier, self.velocity.xz());
        let launched = along.length() > wish.length().max(WALK_SPEED) + SLACK;
        let rate = match (self.grounded, launched) {
            (true, _) => GROUND_GRIP,
            (false, false) => AIR_CONTROL,
            (false, true) => AIR_DRAG,
        };
        let along = along.move_towards(wish, rate * TICK_SECONDS).clamp_length_max(MAX_SPEED);
        let up = if self.grounded && steer.jump { JUMP_SPEED } else { self.velocity.y - GRAVITY * TICK_SECONDS };
        self.velocity = Vec3::new(along.x, up.max(-MAX_SPEED), along.y);
    }

    /// Moves horizontally and slides along whatever is too high to step onto.
    fn stride(&mut self, seconds: f32, near: &[&Shape]) {
        let before = self.position;
        let walls = || {
            let (knee, head) = (before.y + STEP_HEIGHT, before.y + Character::HEIGHT - SLACK);
            near.iter().filter(move |shape| shape.top() > knee && shape.bottom() < head)
        };
        self.position += self.velocity.with_y(0.0) * seconds;
        let mut pushes = 0;
        for wall in walls() {
            let (away, distance) = wall.clearance(self.position);
            if distance < Character::RADIUS {
                let away = Vec3::new(away.x, 0.0, away.y);
                self.position += away * (Character::RADIUS - distance).min(2.0 * MAX_STRIDE);
                self.velocity -= away * self.velocity.dot(away).min(0.0);
                pushes += 1;
            }
        }
        // In a wedge one wall pushes into another, and going on would squeeze through it.
        let gap = |at: Vec3| walls().map(|wall| wall.clearance(at).1).fold(Character::RADIUS - SLACK, f32::min);
        if pushes > 0 && gap(self.position) < gap(before) {
            self.stop_at(before);
        }
    }

    fn stop_at(&mut self, position: Vec3) {
        self.position = position;
        self.velocity = Vec3::Y * self.velocity.y;
    }

    /// The lowest and highest that the feet can be here.
    fn headroom(&self, near: &[&Shape]) -> (f32, f32) {
        let feet = self.position.y;
        let (mut floor, mut ceiling) = (0.0f32, f32::MAX);
        for shape in near.iter().filter(|shape| shape.clearance(self.position).1 < Character::RADIUS - 2.0 * SLACK) {
            if shape.top() <= feet + STEP_HEIGHT {
                floor = floor.max(shape.top());
            } else if shape.bottom() >= feet + Character::HEIGHT - SLACK {
                ceiling = ceiling.min(shape.bottom() - Character::HEIGHT);
            }
        }
        (floor, ceiling)
    }

    fn rise_or_fall(&mut self, rise: f32, floor: f32, ceiling: f32) -> Option<f32> {
        let feet = self.position.y;
        let was_grounded = std::mem::replace(&mut self.grounded, feet + rise <= floor && rise <= 0.0);
        let speed = -self.velocity.y;
        if self.grounded || feet + rise > ceiling {
            self.velocity.y = 0.0;
        }
        self.position.y = (feet + rise).min(ceiling).max(floor);
        (self.grounded && !was_grounded).then_some(speed)
    }
}

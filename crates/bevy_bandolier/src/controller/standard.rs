//! The ready-made controller: a kinematic capsule that slides along what it meets.
//!
//! A tick pushes the capsule out of anything that has come to overlap it, and then moves it. On the ground it moves
//! level, up any slope that is gentle enough, tries a step up when that is blocked, and snaps down to the floor. In the
//! air it falls and slides until it lands. The capsule is a column of spheres, and stays [`SKIN`] clear of everything,
//! so it never touches the seams of a floor or a wall.

use bandolier::TICK_SECONDS;
use bandolier_world::Steer;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Controller, Obstacles};
use crate::{ToBevy, Walk};

/// Metres by which the sphere that is cast is smaller than the character.
const SKIN: f32 = 0.01;
/// Metres of movement that are only rounding.
const NEGLIGIBLE: f32 = 1e-4;
/// Surfaces met in one move: a corner has three, and the last cast leaves it.
const MAX_SLIDES: usize = 4;
const MAX_SPHERES: f32 = 8.0;
/// Metres a second.
const MAX_SPEED: f32 = 100.0;
/// Metres a second squared that slow a launched character, who has no control until back at their own speed.
const AIR_DRAG: f32 = 2.0;

/// Walks, sprints, jumps, climbs slopes and steps, and slides off what is too steep.
///
/// The defaults feel like the ready-made world. A moving platform lifts or pushes a character, but doesn't carry one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StandardController {
    /// Metres; 0.4.
    pub radius: f32,
    /// Metres from the feet to the top of the head; 2.
    pub height: f32,
    /// Metres a second; 4.5.
    pub walk_speed: f32,
    /// Metres a second; 7.
    pub sprint_speed: f32,
    /// Metres a second upwards; 7.
    pub jump_speed: f32,
    /// Metres a second squared; three times the real thing, so that a jump feels brisk.
    pub gravity: f32,
    /// Metres a second squared on the ground; 60.
    pub ground_acceleration: f32,
    /// Metres a second squared in the air; 10.
    pub air_acceleration: f32,
    /// Metres that it steps up or down without leaving the ground; 0.5.
    pub step_height: f32,
    /// The steepest ground that it stands on, as rise over run; 1.2, which is 50°.
    pub max_slope: f32,
}

impl Default for StandardController {
    fn default() -> Self {
        Self {
            radius: 0.4,
            height: 2.0,
            walk_speed: 4.5,
            sprint_speed: 7.0,
            jump_speed: 7.0,
            gravity: 3.0 * 9.81,
            ground_acceleration: 60.0,
            air_acceleration: 10.0,
            step_height: 0.5,
            max_slope: 1.2,
        }
    }
}

/// Where a [`StandardController`] has a character, and how it moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandardState {
    feet: [f32; 3],
    velocity: [f32; 3],
    grounded: bool,
}

impl StandardState {
    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.grounded
    }
}

impl Controller for StandardController {
    type Input = Steer;
    type State = StandardState;

    fn capsule(&self) -> (f32, f32) {
        (self.radius, self.height)
    }

    fn input(walk: Walk, _: EntityRef) -> Steer {
        walk.steer()
    }

    fn new_state(feet: Vec3, velocity: Vec3) -> StandardState {
        StandardState { feet: feet.into(), velocity: velocity.clamp_length_max(MAX_SPEED).into(), grounded: false }
    }

    fn feet(state: &StandardState) -> Vec3 {
        state.feet.into()
    }

    fn velocity(state: &StandardState) -> Vec3 {
        state.velocity.into()
    }

    fn step(&self, state: &mut StandardState, input: Steer, speed_multiplier: f32, obstacles: &Obstacles) {
        let capsule = Capsule { tuning: self, obstacles };
        let velocity = self.accelerate(state, input, speed_multiplier);
        let start = Moving { feet: capsule.depenetrate(state.feet.into()), velocity };
        let (end, grounded) =
            if state.grounded && !input.is_jumping() { capsule.walk(start) } else { capsule.fly(start) };
        if end.feet.is_finite() && end.velocity.is_finite() {
            *state = StandardState { feet: end.feet.into(), velocity: end.velocity.into(), grounded };
        }
    }
}

impl StandardController {
    fn accelerate(&self, state: &StandardState, input: Steer, speed_multiplier: f32) -> Vec3 {
        let heading = (Vec2::from(input.heading().map(f32::from)) / 127.0).clamp_length_max(1.0);
        let wish = heading * speed_multiplier * if input.is_sprinting() { self.sprint_speed } else { self.walk_speed };
        let velocity = Vec3::from(state.velocity);
        let is_launched = velocity.xz().length() > wish.length().max(self.walk_speed) + 0.01;
        let rate = match (state.grounded, is_launched) {
            (true, _) => self.ground_acceleration,
            (false, false) => self.air_acceleration,
            (false, true) => AIR_DRAG,
        };
        let along = velocity.xz().move_towards(wish, rate * TICK_SECONDS).clamp_length_max(MAX_SPEED);
        let up = match (state.grounded, input.is_jumping()) {
            (true, true) => self.jump_speed,
            (true, false) => 0.0,
            (false, _) => (velocity.y - self.gravity * TICK_SECONDS).max(-MAX_SPEED),
        };
        Vec3::new(along.x, up, along.y)
    }

    fn is_walkable(&self, normal: Vec3) -> bool {
        normal.xz().length() <= normal.y * self.max_slope
    }
}

#[derive(Clone, Copy)]
struct Moving {
    feet: Vec3,
    velocity: Vec3,
}

/// Where a move was stopped.
#[derive(Clone, Copy)]
struct Stop {
    /// The share of the move that is free.
    share: f32,
    normal: Vec3,
    /// The point on the obstacle.
    point: Vec3,
}

struct Capsule<'a> {
    tuning: &'a StandardController,
    obstacles: &'a Obstacles<'a>,
}

impl Capsule<'_> {
    /// The centres of the spheres, which are at most a radius apart.
    fn spheres(&self, feet: Vec3) -> impl Iterator<Item = Vec3> {
        let StandardController { radius, height, .. } = *self.tuning;
        let length = (height - 2.0 * radius).max(0.0);
        let gaps = (length / radius).ceil().clamp(1.0, MAX_SPHERES - 1.0);
        (0..=gaps as u8).map(move |index| feet + Vec3::Y * (radius + length * f32::from(index) / gaps))
    }

    fn depenetrate(&self, mut feet: Vec3) -> Vec3 {
        for _ in 0..MAX_SLIDES {
            let pushes = self.spheres(feet).filter_map(|center| self.obstacles.penetration(center, self.tuning.radius));
            match pushes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())) {
                Some(push) if push.length() > SKIN / 2.0 => feet += push,
                _ => break,
            }
        }
        feet
    }

    fn cast(&self, feet: Vec3, travel: Vec3) -> Option<Stop> {
        let (direction, distance) = Dir3::new_and_length(travel).ok()?;
        let radius = self.tuning.radius - SKIN;
        let stops = self.spheres(feet).filter_map(|center| {
            // Further than the move, to find what it would end within a skin of.
            let hit = self.obstacles.cast(center, radius, direction, distance + 4.0 * SKIN)?;
            let normal = hit.normal.to_bevy();
            let free = (hit.distance - SKIN / -direction.dot(normal)).max(0.0);
            let point = center + direction * hit.distance - normal * radius;
            (free < distance).then_some(Stop { share: free / distance, normal, point })
        });
        stops.min_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// Whether it could stand on what stopped it: gentle ground, or the edge of some.
    fn is_ground(&self, stop: Stop) -> bool {
        if self.tuning.is_walkable(stop.normal) {
            return true;
        }
        // At an edge the normal points at the sphere's centre. The surface just beyond the edge is what counts.
        let beyond = stop.point - stop.normal.with_y(0.0).normalize_or_zero() * SKIN + Vec3::Y * 3.0 * SKIN;
        let surface = || self.obstacles.cast(beyond, 0.0, Dir3::NEG_Y, 6.0 * SKIN).filter(|hit| hit.distance > 0.0);
        stop.normal.y > 0.05 && surface().is_some_and(|hit| self.tuning.is_walkable(hit.normal.to_bevy()))
    }

    /// A tick on the ground. Returns whether it is still there.
    fn walk(&self, start: Moving) -> (Moving, bool) {
        let (level, was_blocked) = self.slide_level(start);
        if was_blocked && let Some(stepped) = self.step_up(start) {
            let progress = |end: Moving| (end.feet - start.feet).dot(start.velocity.normalize_or_zero());
            if progress(stepped) > progress(level) + NEGLIGIBLE {
                return (stepped, true);
            }
        }
        match self.ground_below(level.feet, self.tuning.step_height + SKIN) {
            Some((feet, _)) => (Moving { feet, ..level }, true),
            None => (level, false),
        }
    }

    /// Moves over gentle ground at full speed, and along anything steeper as if that were upright. Returns whether it
    /// met any such wall.
    fn slide_level(&self, Moving { mut feet, mut velocity }: Moving) -> (Moving, bool) {
        let mut travel = velocity * TICK_SECONDS;
        let mut last_wall = None;
        for _ in 0..MAX_SLIDES {
            let Some(stop) = self.cast(feet, travel) else {
                feet += travel;
                break;
            };
            feet += travel * stop.share;
            travel = travel.with_y(0.0) * (1.0 - stop.share);
            if self.tuning.is_walkable(stop.normal) {
                travel.y = -travel.dot(stop.normal) / stop.normal.y;
                continue;
            }
            let wall = stop.normal.with_y(0.0).normalize_or(-travel.normalize_or_zero());
            (travel, velocity) = (clip(travel, wall), clip(velocity, wall));
            // In a wedge, sliding along one wall leads back into the other.
            if last_wall.replace(wall).is_some_and(|last| travel.dot(last) < -NEGLIGIBLE) {
                velocity = Vec3::ZERO;
                break;
            }
        }
        (Moving { feet, velocity }, last_wall.is_some())
    }

    /// The same move from a step higher, if it then comes down on ground that is at most a step up.
    fn step_up(&self, start: Moving) -> Option<Moving> {
        let height = self.tuning.step_height;
        let rise = height * self.cast(start.feet, Vec3::Y * height).map_or(1.0, |stop| stop.share);
        let (raised, _) = self.slide_level(Moving { feet: start.feet + Vec3::Y * rise, ..start });
        let (feet, ground) = self.ground_below(raised.feet, raised.feet.y - start.feet.y + SKIN)?;
        (ground.point.y - start.feet.y <= height + SKIN).then_some(Moving { feet, ..raised })
    }

    /// Where the feet come to rest within `depth`, and on what.
    fn ground_below(&self, feet: Vec3, depth: f32) -> Option<(Vec3, Stop)> {
        let stop = self.cast(feet, Vec3::NEG_Y * depth).filter(|&stop| self.is_ground(stop))?;
        let drop = depth * stop.share;
        Some((if drop > NEGLIGIBLE { feet - Vec3::Y * drop } else { feet }, stop))
    }

    /// A tick in the air. Returns whether it has landed.
    fn fly(&self, start: Moving) -> (Moving, bool) {
        let Moving { mut feet, mut velocity } = start;
        let is_falling = velocity.y <= 0.0;
        let mut seconds = TICK_SECONDS;
        let mut last_surface: Option<Vec3> = None;
        for _ in 0..MAX_SLIDES {
            let Some(stop) = self.cast(feet, velocity * seconds) else {
                return (Moving { feet: feet + velocity * seconds, velocity }, false);
            };
            feet += velocity * seconds * stop.share;
            seconds *= 1.0 - stop.share;
            if self.tuning.is_walkable(stop.normal) || (is_falling && self.is_ground(stop)) {
                return (Moving { feet, velocity: velocity.with_y(0.0) }, true);
            }
            let rising = velocity.y.max(0.0);
            velocity = clip(velocity, stop.normal);
            if let Some(last) = last_surface.replace(stop.normal).filter(|&last| velocity.dot(last) < 0.0) {
                let crease = last.cross(stop.normal).normalize_or_zero();
                velocity = crease * velocity.dot(crease);
            }
            // Running at a steep slope is no way up it.
            if velocity.y > rising {
                velocity = clip(velocity.with_y(rising), stop.normal.with_y(0.0).normalize_or_zero());
            }
            // Held up between steep slopes, it counts as standing, so that it can jump out.
            if is_falling && last_surface.is_some() && velocity.length() < NEGLIGIBLE && stop.normal.y > 0.0 {
                return (Moving { feet, velocity }, self.is_wedged(feet, stop));
            }
        }
        (Moving { feet, velocity }, false)
    }

    /// Whether the way down a steep slope is blocked.
    fn is_wedged(&self, feet: Vec3, slope: Stop) -> bool {
        self.cast(feet, clip(Vec3::NEG_Y, slope.normal) * SKIN).is_some()
    }
}

/// A vector without its part into a surface.
fn clip(vector: Vec3, normal: Vec3) -> Vec3 {
    vector - normal * vector.dot(normal).min(0.0)
}

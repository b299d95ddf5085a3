//! A character controller: an upright capsule that is swept through the level, and so can't pass through it.
//!
//! On the ground a move goes horizontally, up whatever is gentle and along whatever is steep. If a wall stops it, it is
//! tried again from a step's height. Either way it then snaps down to the floor, which keeps it there on the way
//! downhill. In the air it slides along all that it meets, until something holds it up.
//!
//! A move depends on nothing but its arguments, so a client predicts it exactly.

mod nearby;
mod slide;

use glam::{DVec3, Vec3};

use self::nearby::Nearby;
use crate::{Cuboid, Level};

/// The shape of a character, and what it can climb. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capsule {
    /// Half its width.
    pub radius: f32,
    /// From its feet to the top of its head.
    pub height: f32,
    /// What it steps onto without jumping, and down from without falling.
    pub step_height: f32,
    /// The cosine of the steepest slope that it stands on.
    pub slope_cosine: f32,
}

/// Where a [`Capsule`] is and how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Walker {
    /// The capsule's lowest point.
    pub position: Vec3,
    /// Metres a second. On the ground it is level, whatever the slope.
    pub velocity: Vec3,
    /// Whether something holds it up.
    pub grounded: bool,
}

impl Capsule {
    /// 2 m tall and 0.8 m wide. It climbs steps of 0.5 m and slopes of 50°.
    pub const HUMAN: Self = Self { radius: 0.4, height: 2.0, step_height: 0.5, slope_cosine: 0.6427 };

    /// Metres around the capsule, beyond its `travel` in one move, within which a box may matter to that move.
    pub fn reach(&self, travel: f32) -> f32 {
        2.0 * self.radius + self.step_height + travel / self.slope_cosine
    }
}

impl Walker {
    /// A walker with its feet at `position`.
    pub fn new(position: Vec3, velocity: Vec3, grounded: bool) -> Self {
        Self { position, velocity, grounded }
    }
}

impl Level {
    /// Moves a walker at its velocity for `seconds`, and returns its downward speed if it landed.
    ///
    /// The caller adds gravity, steering and jumps to the velocity first. `boxes` are further obstacles: the order of
    /// those within [`Capsule::reach`] must be the same wherever the result must be.
    pub fn walk(&self, capsule: &Capsule, walker: &mut Walker, seconds: f32, boxes: &[Cuboid]) -> Option<f32> {
        if !(walker.position.is_finite() && walker.velocity.is_finite() && seconds > 0.0) {
            return None;
        }
        let (mut feet, mut velocity) = (walker.position.as_dvec3(), walker.velocity.as_dvec3());
        if self.has_flat_ground() {
            feet.y = feet.y.max(0.0);
        }
        let walks = walker.grounded && velocity.y <= 0.0;
        let seconds = f64::from(seconds);
        let travel = if walks { velocity.with_y(0.0) } else { velocity } * seconds;

        let mut nearby = Nearby::new(self, boxes, capsule, feet, travel.length());
        if let Some(freed) = nearby.freed(feet) {
            feet = freed;
            nearby = Nearby::new(self, boxes, capsule, feet, travel.length());
        }
        let moved = if walks { nearby.walk(feet, travel) } else { nearby.fly(feet, travel) };

        let landing = (moved.grounded && !walker.grounded).then_some((-velocity.y).max(0.0) as f32);
        velocity = moved.travel / seconds;
        // Adding a radius and taking it away again leaves dust where there should be 0.
        let position = DVec3::select(moved.feet.abs().cmplt(DVec3::splat(1e-9)), DVec3::ZERO, moved.feet).as_vec3();
        *walker = Walker { position, velocity: velocity.as_vec3(), grounded: moved.grounded };
        landing
    }

    /// Whether a capsule has room with its feet here, give or take a few centimetres.
    pub fn has_room(&self, capsule: &Capsule, feet: Vec3) -> bool {
        Nearby::new(self, &[], capsule, feet.as_dvec3(), 0.0).has_room(feet.as_dvec3())
    }

    /// Where a capsule stands on the first surface within `depth` below a point, if that is gentle and has room.
    pub fn footing(&self, capsule: &Capsule, above: Vec3, depth: f32) -> Option<Vec3> {
        let hit = self.sweep(above, Vec3::NEG_Y, depth, 0.0).filter(|hit| hit.normal.y >= capsule.slope_cosine)?;
        // On a slope a capsule touches with its side, so its lowest point is a little above the surface.
        let feet = above + Vec3::Y * (capsule.radius * (1.0 / hit.normal.y - 1.0) - hit.distance);
        self.has_room(capsule, feet).then_some(feet)
    }

    /// A place to stand on top of the level, as near its middle as a coarse search finds one.
    pub fn middle_footing(&self, capsule: &Capsule) -> Option<Vec3> {
        const RINGS: i32 = 32;
        let (min, max) = self.bounds()?;
        let (middle, step) = (min.midpoint(max).with_y(max.y + 1.0), (max - min) / (2 * RINGS + 1) as f32);
        let mut cells: Vec<_> = (-RINGS..=RINGS).flat_map(|x| (-RINGS..=RINGS).map(move |z| (x, z))).collect();
        cells.sort_by_key(|&(x, z)| x * x + z * z);
        let columns = cells.into_iter().map(|(x, z)| middle + step * Vec3::new(x as f32, 0.0, z as f32));
        columns.filter_map(|above| self.footing(capsule, above, f32::MAX)).next()
    }
}

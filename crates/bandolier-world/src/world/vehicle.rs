//! Vehicles are parked boxes. All that moves one is a blast, after which it skids to a stop.

use bandolier::{BodyId, Geometry, Sweep};
use bandolier_level::Capsule;
use glam::Vec3;

use crate::{Block, World};

/// Metres a second squared of locked wheels on the ground.
const SKID_BRAKING: f32 = 20.0;
/// Metres a second.
const MAX_SKID_SPEED: f32 = 50.0;
/// Metres that wheels go up or down at once.
const KERB_HEIGHT: f32 = 0.3;

impl World {
    pub(crate) fn shove(&mut self, id: BodyId, velocity: Vec3) {
        let total = self.skidding.entry(id).or_default();
        *total = crate::tame(*total + velocity.with_y(0.0), MAX_SKID_SPEED);
    }

    pub(crate) fn skid(&mut self, id: BodyId, velocity: Vec3, seconds: f32) {
        let Some(&block) = self.block(id) else { return };
        let (direction, speed) = velocity.normalize_and_length();
        // The leading edge is found along the path, and the width is that of the largest sphere that clears the ground.
        let radius = block.size.min_element() * 0.45;
        let heading = bandolier::Pose::upright(block.center, block.yaw).rotation.conjugate() * direction;
        let nose = (heading.abs() * block.size).element_sum() / 2.0 - radius;
        let passable = |other, _| other == id || self.block(other).is_none_or(|block| !block.blocks_walking);
        let path = Sweep::ray(block.center, direction, nose + speed * seconds).with_radius(radius);
        if speed == 0.0 || self.sweep(&path.with_mobiles(true).ignoring(&passable)).is_some() {
            return;
        }
        let Some(center) = self.follow_ground(&block, velocity * seconds) else { return };
        self.put_block(id, Block { center, ..block });
        self.skidding.insert(id, velocity.move_towards(Vec3::ZERO, SKID_BRAKING * seconds));
    }

    /// Where a vehicle's centre goes, keeping its height over a level. `None` at a wall, a steep slope or a drop.
    fn follow_ground(&self, block: &Block, travel: Vec3) -> Option<Vec3> {
        let ahead = block.center + travel;
        let Some(level) = &self.level else { return Some(ahead) };
        let (direction, length) = travel.normalize_and_length();
        let wall = level.sweep(block.center, direction, length + block.size.with_y(0.0).max_element() / 2.0, 0.0);
        if wall.is_some_and(|hit| hit.normal.y < Capsule::HUMAN.slope_cosine) {
            return None;
        }
        let depth = |from| level.sweep(from, Vec3::NEG_Y, block.size.y + length, 0.0).map(|hit| hit.distance);
        // One that stands on boxes, high above the level, stays at its height.
        let Some(here) = depth(block.center) else { return Some(ahead) };
        let rise = here - depth(ahead)?;
        (rise.abs() <= length + KERB_HEIGHT).then_some(ahead + Vec3::Y * rise)
    }
}

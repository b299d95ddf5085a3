//! Vehicles are parked boxes. All that moves one is a blast, after which it skids to a stop.

use bandolier::{BodyId, Geometry, Sweep};
use glam::Vec3;

use crate::{Block, World};

/// Metres a second squared of locked wheels on the ground.
const SKID_BRAKING: f32 = 20.0;
/// Metres a second.
const MAX_SKID_SPEED: f32 = 50.0;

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
        self.put_block(id, Block { center: block.center + velocity * seconds, ..block });
        self.skidding.insert(id, velocity.move_towards(Vec3::ZERO, SKID_BRAKING * seconds));
    }
}

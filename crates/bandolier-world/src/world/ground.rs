//! What a world stands on: flat ground at y = 0, or a [`Level`].

use std::sync::Arc;

use bandolier::BodyId;
use bandolier_level::Level;
use glam::Vec3;

use crate::{Character, Motion, World};

impl World {
    /// Sets the ground. `None` is flat ground alone.
    ///
    /// Do it before adding characters, and before serving, saving or recording: those take the level only once.
    pub fn set_level(&mut self, level: Option<Arc<Level>>) {
        self.level = level;
        self.characters.forget_surroundings();
    }

    /// Its level, unless it has only flat ground.
    pub fn level(&self) -> Option<&Arc<Level>> {
        self.level.as_ref()
    }

    /// Whether there is endless solid ground below y = 0.
    pub fn has_flat_ground(&self) -> bool {
        self.level.as_ref().is_none_or(|level| level.has_flat_ground())
    }

    /// The same point, or the one on the terrain above if it is [buried](Level::unburied).
    pub fn unburied(&self, point: Vec3) -> Vec3 {
        self.level.as_ref().and_then(|level| level.unburied(point)).unwrap_or(point)
    }

    pub(crate) fn kill_height(&self) -> Option<f32> {
        self.level.as_ref()?.kill_height()
    }

    /// The living who have fallen out of the world, by id.
    pub(crate) fn fallen(&self) -> Vec<(BodyId, &Character)> {
        let Some(height) = self.kill_height() else { return Vec::new() };
        let mut fallen: Vec<_> =
            self.characters().filter(|(_, it)| it.motion.position.y < height && it.is_alive()).collect();
        fallen.sort_unstable_by_key(|&(id, _)| id);
        fallen
    }

    /// The same motion, or one on the flat ground if it is under that.
    pub(crate) fn above_ground(&self, motion: Motion) -> Motion {
        if motion.position.y < 0.0 && self.has_flat_ground() { Motion::standing(motion.position) } else { motion }
    }
}

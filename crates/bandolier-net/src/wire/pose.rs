//! Where another character is and looks, in about ten bytes.

use std::f32::consts::{FRAC_PI_2, PI};

use bandolier::support::floor;
use bandolier::{BodyId, Pose};
use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

/// Positions are sent to 8 mm.
const STEPS_PER_METRE: f32 = 128.0;
const STEPS_PER_RADIAN_OF_YAW: f32 = 128.0 / PI;
const STEPS_PER_RADIAN_OF_PITCH: f32 = 127.0 / FRAC_PI_2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PoseSample {
    pub(crate) body: BodyId,
    position: [i32; 3],
    look: Look,
}

/// An aim, to within a degree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Look {
    yaw: i8,
    pitch: i8,
}

fn round(value: f32) -> i32 {
    floor(value + 0.5)
}

impl PoseSample {
    pub(crate) fn new(body: BodyId, position: Vec3, look: Look) -> Self {
        Self { body, position: (position * STEPS_PER_METRE).to_array().map(round), look }
    }

    pub(crate) fn position(&self) -> Vec3 {
        Vec3::from(self.position.map(|steps| steps as f32)) / STEPS_PER_METRE
    }

    pub(crate) fn look(&self) -> Look {
        self.look
    }
}

impl Look {
    pub(crate) fn new(aim: Vec3) -> Self {
        // Half a turn wraps round to minus half a turn, which is the same direction.
        let yaw = round(Pose::yaw_of(aim) * STEPS_PER_RADIAN_OF_YAW) as i8;
        Self { yaw, pitch: round(libm::atan2f(aim.y, aim.xz().length()) * STEPS_PER_RADIAN_OF_PITCH) as i8 }
    }

    pub(crate) fn aim(self) -> Vec3 {
        let (yaw_sin, yaw_cos) = libm::sincosf(f32::from(self.yaw) / STEPS_PER_RADIAN_OF_YAW);
        let (rise, level) = libm::sincosf(f32::from(self.pitch) / STEPS_PER_RADIAN_OF_PITCH);
        Vec3::new(level * yaw_cos, rise, -level * yaw_sin)
    }
}

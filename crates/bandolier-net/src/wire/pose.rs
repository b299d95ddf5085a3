//! Where another character is and looks, in about ten bytes, or where a moving body is and how it is
//! turned, in about eighteen.

use std::f32::consts::{FRAC_PI_2, PI};

use bandolier::support::floor;
use bandolier::{BodyId, Pose};
use glam::{Quat, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Malformed, Reader};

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

/// A rotation, to within a hundredth of a degree: the four parts of a quaternion, in two bytes each.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PackedRotation([[u8; 2]; 4]);

fn round(value: f32) -> i32 {
    floor(value + 0.5)
}

impl PoseSample {
    pub(crate) fn new(body: BodyId, position: Vec3, look: Look) -> Self {
        Self { body, position: (position * STEPS_PER_METRE).to_array().map(round), look }
    }

    /// The pose of a body that doesn't walk, as it goes in a snapshot.
    pub(crate) fn rigid(body: BodyId, pose: Pose) -> (Self, PackedRotation) {
        let parts = (glam::Vec4::from(pose.rotation).normalize_or_zero() * f32::from(i16::MAX)).to_array();
        let rotation = PackedRotation(parts.map(|part| (round(part) as i16).to_le_bytes()));
        (Self::new(body, pose.position, Look::ROTATION_FOLLOWS), rotation)
    }

    /// Reads a pose from a snapshot, with its rotation if it is of a body that doesn't walk.
    pub(crate) fn read(reader: &mut Reader<'_>) -> Result<(Self, Option<Quat>), Malformed> {
        let sample: Self = reader.read()?;
        if sample.look != Look::ROTATION_FOLLOWS {
            return Ok((sample, None));
        }
        let PackedRotation(parts) = reader.read()?;
        let parts = glam::Vec4::from(parts.map(|part| f32::from(i16::from_le_bytes(part))));
        Ok((sample, Some(Quat::from_vec4(parts.normalize_or(glam::Vec4::W)))))
    }

    pub(crate) fn position(&self) -> Vec3 {
        Vec3::from(self.position.map(|steps| steps as f32)) / STEPS_PER_METRE
    }

    pub(crate) fn look(&self) -> Look {
        self.look
    }
}

impl Look {
    /// No aim has this pitch. A tag would add a tenth to every character's pose.
    const ROTATION_FOLLOWS: Self = Self { yaw: 0, pitch: i8::MIN };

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

/// An exact rotation, in one byte for the many bodies that are not turned, and in nine for those that are upright.
pub(crate) mod compact_rotation {
    use glam::Quat;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    enum Rotation {
        Identity,
        Upright { y: f32, w: f32 },
        Any(Quat),
    }

    pub(crate) fn serialize<S: Serializer>(rotation: &Quat, serializer: S) -> Result<S::Ok, S::Error> {
        match rotation.to_array() {
            [0.0, 0.0, 0.0, 1.0] => Rotation::Identity,
            [0.0, y, 0.0, w] => Rotation::Upright { y, w },
            _ => Rotation::Any(*rotation),
        }
        .serialize(serializer)
    }

    /// It is always a unit quaternion. One that is so already keeps every bit.
    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Quat, D::Error> {
        let rotation = match Rotation::deserialize(deserializer)? {
            Rotation::Identity => Quat::IDENTITY,
            Rotation::Upright { y, w } => Quat::from_xyzw(0.0, y, 0.0, w),
            Rotation::Any(rotation) => rotation,
        };
        let normalized = || Quat::from_vec4(glam::Vec4::from(rotation).normalize_or(glam::Vec4::W));
        Ok(if rotation.is_normalized() { rotation } else { normalized() })
    }
}

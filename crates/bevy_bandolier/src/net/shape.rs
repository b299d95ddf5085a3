//! A body's colliders, as they are sent.

use avian3d::parry::math::Pose as Isometry;
use avian3d::parry::shape::{Shape, SharedShape, TypedShape};
use bandolier::TargetKind;
use bandolier_net::BodyState;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::avian::space::Solid;
use crate::{Health, ToBevy, ToRules};

/// A body with more colliders than this is sent as the box around them.
const MAX_PARTS: usize = 64;
/// Metres. Parry divides by sizes, and a client takes any that a server sends.
const MIN_SIZE: f32 = 1e-4;

/// What a client is told of a body on an Avian server. Its encoding changes with the protocol, so don't store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AvianShape {
    /// Its [`Replicated`](crate::Replicated), if it has one.
    pub(crate) prefab: Option<String>,
    kind: Option<TargetKind>,
    max_health: u32,
    blocks_walking: bool,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    /// `None` for the usual collider, which is at its body's origin.
    offset: Option<(bandolier::Vec3, bandolier::Quat)>,
    primitive: Primitive,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Primitive {
    Cuboid { half_size: bandolier::Vec3 },
    Sphere { radius: f32 },
    Capsule { ends: [bandolier::Vec3; 2], radius: f32 },
    Cylinder { half_height: f32, radius: f32 },
}

impl AvianShape {
    #[cfg_attr(not(feature = "server"), expect(dead_code, reason = "a client only reads shapes"))]
    pub(crate) fn new(solid: &Solid, prefab: Option<String>) -> Self {
        let mut parts = Vec::new();
        for (offset, shape) in &solid.parts {
            match shape.as_compound() {
                Some(compound) => {
                    parts.extend(compound.shapes().iter().map(|(inner, shape)| Part::new(*offset * *inner, &**shape)));
                }
                None => parts.push(Part::new(*offset, &**shape)),
            }
        }
        if parts.len() > MAX_PARTS
            && let Some(bounds) = (Solid { origin: Isometry::identity(), ..solid.clone() }).bounds()
        {
            parts = vec![Part::new(Isometry::from_translation(bounds.center()), &*cuboid(bounds.half_extents()))];
        }
        Self { prefab, kind: solid.kind, max_health: solid.health.max, blocks_walking: solid.blocks_walking, parts }
    }

    pub(crate) fn to_solid(body: &BodyState<Self>) -> Solid {
        let shape = &body.shape;
        Solid {
            kind: shape.kind,
            health: Health { current: body.health, max: shape.max_health },
            blocks_walking: shape.blocks_walking,
            origin: isometry(body.position, body.rotation),
            parts: shape.parts.iter().take(MAX_PARTS).map(Part::to_collider).collect(),
        }
    }

    /// Metres from the body's origin to its furthest point, or a little more.
    pub(crate) fn reach(&self) -> f32 {
        let bounds = self.parts.iter().map(Part::to_collider).map(|(offset, shape)| shape.compute_aabb(&offset));
        bounds.map(|bounds| bounds.mins.abs().max(bounds.maxs.abs()).length()).fold(0.0, f32::max)
    }
}

impl Part {
    /// Any shape that is not a primitive becomes the box around it.
    fn new(offset: Isometry, shape: &dyn Shape) -> Self {
        let primitive = match shape.as_typed_shape() {
            TypedShape::Cuboid(cuboid) => Primitive::Cuboid { half_size: cuboid.half_extents.to_rules() },
            TypedShape::Ball(ball) => Primitive::Sphere { radius: ball.radius },
            TypedShape::Capsule(capsule) => {
                let ends = [capsule.segment.a, capsule.segment.b].map(ToRules::to_rules);
                Primitive::Capsule { ends, radius: capsule.radius }
            }
            TypedShape::Cylinder(it) => Primitive::Cylinder { half_height: it.half_height, radius: it.radius },
            _ => {
                let bounds = shape.compute_local_aabb();
                return Self::new(offset.prepend_translation(bounds.center()), &*cuboid(bounds.half_extents()));
            }
        };
        let is_offset = offset != Isometry::identity();
        Self { offset: is_offset.then(|| (offset.translation.to_rules(), offset.rotation.to_rules())), primitive }
    }

    fn to_collider(&self) -> (Isometry, SharedShape) {
        let shape = match self.primitive {
            Primitive::Cuboid { half_size } => cuboid(half_size.to_bevy()),
            Primitive::Sphere { radius } => SharedShape::ball(radius.max(MIN_SIZE)),
            Primitive::Capsule { ends: [a, b], radius } => {
                SharedShape::capsule(a.to_bevy(), b.to_bevy(), radius.max(MIN_SIZE))
            }
            Primitive::Cylinder { half_height, radius } => {
                SharedShape::cylinder(half_height.max(MIN_SIZE), radius.max(MIN_SIZE))
            }
        };
        (self.offset.map_or(Isometry::identity(), |(translation, rotation)| isometry(translation, rotation)), shape)
    }
}

fn cuboid(half_size: Vec3) -> SharedShape {
    let half = half_size.max(Vec3::splat(MIN_SIZE));
    SharedShape::cuboid(half.x, half.y, half.z)
}

/// A unit rotation is kept bit for bit, since the server collides with that very one.
pub(crate) fn isometry(position: bandolier::Vec3, rotation: bandolier::Quat) -> Isometry {
    let rotation = rotation.to_bevy();
    let repaired = || Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
    Isometry::from_parts(position.to_bevy(), if rotation.is_normalized() { rotation } else { repaired() })
}

//! Exact queries against one shape: an upright box, which can be rounded into a capsule.

use bandolier::Sweep;
use glam::{DVec3, Vec2, Vec3};

/// Metres within which a sweep counts as touching.
const CONTACT: f64 = 1e-7;
/// Faces take at most three advances and edges about five. Only a graze takes more, and then it counts as a touch.
const MAX_ADVANCES: usize = 32;

/// A box that is turned about the vertical and grown by `rounding` on all sides.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(crate) center: Vec3,
    pub(crate) half: Vec3,
    rounding: f32,
    sin: f32,
    cos: f32,
}

/// A box along the world's axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: Vec3,
    pub(crate) max: Vec3,
}

impl Bounds {
    #[inline]
    pub(crate) fn around(a: Vec3, b: Vec3, margin: Vec3) -> Self {
        Self { min: a.min(b) - margin, max: a.max(b) + margin }
    }

    #[inline]
    pub(crate) fn contains(&self, point: Vec3) -> bool {
        self.overlaps(&Self { min: point, max: point })
    }

    #[inline]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl Shape {
    pub(crate) fn cuboid(center: Vec3, size: Vec3, yaw: f32) -> Self {
        let (sin, cos) = libm::sincosf(yaw);
        Self { center, half: size / 2.0, rounding: 0.0, sin, cos }
    }

    pub(crate) fn capsule(feet: Vec3, radius: f32, height: f32) -> Self {
        let half = Vec3::Y * (height / 2.0 - radius);
        Self { center: feet + Vec3::Y * height / 2.0, half, rounding: radius, sin: 0.0, cos: 1.0 }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        let (sin, cos, half) = (self.sin.abs(), self.cos.abs(), self.half);
        let reach = Vec3::new(cos * half.x + sin * half.z, half.y, sin * half.x + cos * half.z);
        Bounds::around(self.center, self.center, reach + self.rounding)
    }

    pub(crate) fn top(&self) -> f32 {
        self.center.y + self.half.y
    }

    pub(crate) fn bottom(&self) -> f32 {
        self.center.y - self.half.y
    }

    /// The nearest point of the box, or `point` itself if that is inside.
    pub(crate) fn closest_point(&self, point: Vec3) -> Vec3 {
        let (local, half) = (self.local_point(point), self.half.as_dvec3());
        (point.as_dvec3() + self.turn_out(local.clamp(-half, half) - local)).as_vec3()
    }

    /// The horizontal direction away from the box, and the distance from it, which is negative inside.
    pub(crate) fn clearance(&self, point: Vec3) -> (Vec2, f32) {
        let (normal, distance) = outward(self.local_point(point).with_y(0.0), self.half.as_dvec3().with_y(f64::MAX));
        let normal = self.turn_out(normal);
        (Vec2::new(normal.x as f32, normal.z as f32), distance as f32)
    }

    /// The distance and normal of the first touch, if that is no further than `limit`.
    ///
    /// The shape is convex, so the sweep can always advance to the plane through the nearest point without passing a
    /// touch. Working relative to the centre in 64 bits keeps that true for huge boxes and far from the origin.
    pub(crate) fn sweep(&self, sweep: &Sweep<'_>, limit: f32) -> Option<(f32, Vec3)> {
        let (from, direction) = (self.local_point(sweep.from), self.turn_in(sweep.direction.as_dvec3()));
        let (half, radius) = (self.half.as_dvec3(), f64::from(sweep.radius + self.rounding));
        let (mut normal, mut distance) = outward(from, half);
        let mut travelled = 0.0;
        for _ in 0..MAX_ADVANCES {
            let closing = -direction.dot(normal);
            if closing <= 0.0 {
                return None;
            }
            if distance - radius <= CONTACT {
                break;
            }
            travelled += (distance - radius) / closing;
            if travelled > limit.into() {
                return None;
            }
            let next = outward(from + direction * travelled, half);
            // A ray that has arrived has no direction to the surface left to measure, so it keeps the last.
            if next.1 <= CONTACT {
                break;
            }
            (normal, distance) = next;
        }
        Some((travelled as f32, self.turn_out(normal).as_vec3()))
    }

    fn local_point(&self, point: Vec3) -> DVec3 {
        self.turn_in(point.as_dvec3() - self.center.as_dvec3())
    }

    fn turn_in(&self, v: DVec3) -> DVec3 {
        let (sin, cos) = (f64::from(self.sin), f64::from(self.cos));
        DVec3::new(cos * v.x - sin * v.z, v.y, sin * v.x + cos * v.z)
    }

    fn turn_out(&self, v: DVec3) -> DVec3 {
        let (sin, cos) = (f64::from(self.sin), f64::from(self.cos));
        DVec3::new(cos * v.x + sin * v.z, v.y, cos * v.z - sin * v.x)
    }
}

/// The way out of a centred box from `point`, and the signed distance to its surface.
fn outward(point: DVec3, half: DVec3) -> (DVec3, f64) {
    let offset = point - point.max(-half).min(half);
    let distance = offset.length();
    if distance > CONTACT {
        return (offset / distance, distance);
    }
    let depths = point.abs() - half;
    let axis = depths.max_position();
    (DVec3::AXES[axis] * point[axis].signum(), depths[axis])
}

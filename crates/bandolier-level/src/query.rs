//! Rays, swept spheres and overlaps.

use glam::{DVec3, Vec3};

use crate::bvh::{Path, Region};
use crate::triangle::{ROUNDING, Rod, Triangle};
use crate::{Cuboid, Level};

/// Where a ray or a sphere first touched a level.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelHit {
    /// How far it had travelled.
    pub distance: f32,
    /// The unit normal of the surface, on the side that was hit.
    pub normal: Vec3,
}

impl Level {
    /// The first touch of a sphere that moves `distance` along the unit vector `direction`. A radius of 0 is a ray.
    ///
    /// One that starts out touching a surface hits it at 0 if it heads further in, and otherwise passes.
    pub fn sweep(&self, from: Vec3, direction: Vec3, distance: f32, radius: f32) -> Option<LevelHit> {
        if !(from.is_finite() && direction.is_finite() && radius.is_finite() && distance >= 0.0) {
            return None;
        }
        let (from, direction, radius) = (from.as_dvec3(), direction.as_dvec3(), f64::from(radius.max(0.0)));
        let mut first = FirstHit { limit: f64::from(distance.min(f32::MAX)), clearance: f64::MAX, normal: None };
        if self.has_flat_ground() && direction.y < 0.0 {
            first.offer(((from.y - radius) / -direction.y).max(0.0), from.y.min(radius), DVec3::Y);
        }
        let (path, ball) =
            (Path { from, direction, margin: radius + ROUNDING }, Rod { base: from, length: 0.0, radius });
        self.bvh.trace(&path, first.limit, |item| {
            let limit = first.limit;
            let crossed = |bounds| {
                let (enters, leaves) = path.clip(bounds, limit)?;
                Some(Region::around(from + direction * enters, from + direction * leaves, DVec3::splat(path.margin)))
            };
            self.visit_item(item, crossed, |corners| {
                let Some(triangle) = Triangle::new(corners) else { return };
                if radius == 0.0 {
                    if let Some((distance, normal)) = triangle.cast_ray(from, direction) {
                        first.offer(distance, 0.0, normal);
                    }
                } else if let Some((distance, contact)) = triangle.sweep(ball, direction, first.limit) {
                    first.offer(distance, contact.clearance, contact.normal);
                }
            });
            first.limit
        });
        Some(LevelHit { distance: first.limit as f32, normal: first.normal?.as_vec3() })
    }

    /// Whether any surface passes through a box, or the box is in the flat ground. Touching doesn't count.
    pub fn overlaps(&self, cuboid: &Cuboid) -> bool {
        let region = Region::around(cuboid.center, cuboid.center, cuboid.reach());
        let mut overlaps = self.has_flat_ground() && region.min.y < 0.0;
        self.visit(&region, |triangle, _| overlaps = overlaps || cuboid.overlaps(&triangle));
        overlaps
    }

    /// The point on the terrain above, if this one is buried: under a terrain, with no mesh below it to stand on.
    pub fn unburied(&self, point: Vec3) -> Option<Vec3> {
        let heights = || self.terrains().iter().filter_map(|terrain| terrain.height_at(point));
        let lowest = heights().reduce(f32::min).filter(|&lowest| lowest > point.y)?;
        let floor = self.sweep(point, Vec3::NEG_Y, f32::MAX, 0.0).map(|hit| point.y - hit.distance);
        let in_cave = floor.is_some_and(|floor| !self.has_flat_ground() || floor > ROUNDING as f32);
        (!in_cave).then_some(point.with_y(lowest))
    }

    /// Visits each solid triangle whose bounds overlap a region, with those bounds.
    #[inline]
    pub(crate) fn visit(&self, region: &Region, mut visitor: impl FnMut(Triangle, Region)) {
        self.bvh.visit(region, |item| {
            self.visit_item(
                item,
                |bounds| bounds.region().overlaps(region).then_some(*region),
                |corners| {
                    let bounds = Region::of(corners);
                    if bounds.overlaps(region)
                        && let Some(triangle) = Triangle::new(corners)
                    {
                        visitor(triangle, bounds);
                    }
                },
            );
        });
    }
}

/// The nearest hit so far. Of several at the start, the deepest wins: that is the face, and not its neighbour's edge.
struct FirstHit {
    limit: f64,
    clearance: f64,
    normal: Option<DVec3>,
}

impl FirstHit {
    fn offer(&mut self, distance: f64, clearance: f64, normal: DVec3) {
        if (distance, clearance) < (self.limit, self.clearance) {
            *self = Self { limit: distance, clearance, normal: Some(normal) };
        }
    }
}

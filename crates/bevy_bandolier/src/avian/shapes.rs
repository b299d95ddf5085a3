//! Rays and spheres against one collider.
//!
//! Every shape is taken as convex pieces, of which only those near the query are visited. A sphere is moved by
//! conservative advancement: find the piece's closest point, advance to the plane that touches it there, and repeat.
//!
//! Parry's own queries won't do. Its shape cast skips cells of a height field, loses precision on large boxes, and
//! catches on the seams of a flat mesh; and its point projection visits a height field's every triangle.

use avian3d::parry::bounding_volume::{Aabb, BoundingVolume};
use avian3d::parry::math::Pose as Isometry;
use avian3d::parry::query::{PointQuery, Ray};
use avian3d::parry::shape::{Cuboid, Shape, Triangle};
use bevy::prelude::*;

/// Metres within which a sphere or the start of a ray is touching.
const TOUCHING: f32 = 1e-5;
/// Metres beyond which the direction to a closest point is more than rounding.
const PROBE: f32 = 0.001;
/// The cosine below which a path runs along a surface and not into it.
const GRAZING: f32 = 1e-5;
/// A flat face takes one step. Only a path that all but misses an edge takes more than a few.
const MAX_STEPS: usize = 24;
/// The share of its size by which a triangle is widened for rays, so that none slips between two.
const SEAM: f32 = 1e-5;
/// A long path over a grid is searched this many cells at a time, and not as one large box.
const CELLS_PER_STRETCH: f32 = 4.0;

/// The line that a ray or a sphere's centre follows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub(crate) from: Vec3,
    /// A unit vector.
    pub(crate) direction: Vec3,
    pub(crate) distance: f32,
    /// 0 for a ray.
    pub(crate) radius: f32,
}

/// A place on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contact {
    /// Metres along a path, or from a point. From a point inside the shape it is negative.
    pub(crate) distance: f32,
    /// Outward, and of unit length.
    pub(crate) normal: Vec3,
}

impl Contact {
    /// Breaks ties by the normal, so that the order of the search can't change a client's prediction.
    pub(crate) fn is_nearer_than(self, other: Option<Self>) -> bool {
        let key = |it: Self| (it.distance, -it.normal.y, it.normal.x, it.normal.z);
        other.is_none_or(|other| key(self) < key(other))
    }
}

impl Path {
    fn point(center: Vec3, radius: f32) -> Self {
        Self { from: center, direction: Vec3::Y, distance: 0.0, radius }
    }

    /// The stretch of the path that comes near a box, if any does.
    pub(crate) fn clip(&self, aabb: &Aabb) -> Option<(f32, f32)> {
        let ray = Ray::new(self.from, self.direction);
        let (enter, exit) = aabb.loosened(self.radius + PROBE).clip_ray_parameters(&ray)?;
        (enter <= self.distance).then_some((enter, exit.min(self.distance)))
    }

    fn local_to(&self, pose: &Isometry) -> Self {
        let (from, direction) =
            (pose.inverse_transform_point(self.from), pose.inverse_transform_vector(self.direction));
        Self { from, direction, ..*self }
    }

    /// Boxes that together cover the path's way through a grid.
    fn stretches(&self, grid: &Aabb, cell: f32) -> impl Iterator<Item = Aabb> {
        let (enter, exit) = self.clip(grid).unwrap_or_default();
        let count = ((exit - enter) / (cell * CELLS_PER_STRETCH).max(self.radius)).clamp(0.0, 4096.0) as u32 + 1;
        let at = move |index: u32| self.from + self.direction * enter.lerp(exit, index as f32 / count as f32);
        (0..count).map(move |index| Aabb::from_points([at(index), at(index + 1)]).loosened(self.radius + PROBE))
    }
}

/// Where a path first touches a shape. One that starts touching it, or inside, hits only if it heads further in.
pub(crate) fn cast(shape: &dyn Shape, pose: &Isometry, path: &Path) -> Option<Contact> {
    nearest_of_pieces(shape, pose, path, |piece, path| match piece.as_triangle() {
        _ if path.radius > 0.0 => cast_sphere(piece, path),
        Some(triangle) => cast_ray_at_triangle(triangle, path),
        None => cast_ray(piece, path),
    })
}

/// The way from a shape's closest point to `point`, if that is within `radius`. Meshes and height fields are hollow.
pub(crate) fn closest(shape: &dyn Shape, pose: &Isometry, point: Vec3, radius: f32) -> Option<Contact> {
    nearest_of_pieces(shape, pose, &Path::point(point, radius), |piece, path| {
        Some(separation(piece, path.from)).filter(|contact| contact.distance <= radius)
    })
}

/// Asks each convex piece near the path, which is given in the piece's own frame.
fn nearest_of_pieces(
    shape: &dyn Shape,
    pose: &Isometry,
    path: &Path,
    query: impl Fn(&dyn Shape, &Path) -> Option<Contact>,
) -> Option<Contact> {
    let path = path.local_to(pose);
    let mut nearest = None;
    let mut visit = |offset: Option<&Isometry>, piece: &dyn Shape| {
        let path = offset.map_or(path, |offset| path.local_to(offset));
        let contact = match piece.as_triangle() {
            // With the path's start as the origin, a triangle far out in a level is as precise as any.
            Some(Triangle { a, b, c }) => {
                query(&Triangle::new(a - path.from, b - path.from, c - path.from), &Path { from: Vec3::ZERO, ..path })
            }
            None => query(piece, &path),
        };
        if let Some(Contact { distance, normal }) = contact {
            let normal = pose.rotation * offset.map_or(normal, |offset| offset.rotation * normal);
            if (Contact { distance, normal }).is_nearer_than(nearest) {
                nearest = Some(Contact { distance, normal });
            }
        }
    };

    if let Some(composite) = shape.as_composite_shape() {
        for index in composite.bvh().leaves(|node| path.clip(&node.aabb()).is_some()) {
            composite.map_part_at(index, &mut |offset, piece, _| visit(offset, piece));
        }
    } else if let Some(field) = shape.as_heightfield() {
        for stretch in path.stretches(field.root_aabb(), field.cell_width().min(field.cell_height())) {
            field.map_elements_in_local_aabb(&stretch, &mut |_, triangle| visit(None, triangle));
        }
    } else if let Some(voxels) = shape.as_voxels() {
        let cube = Cuboid::new(voxels.voxel_size() / 2.0);
        for stretch in path.stretches(&voxels.local_aabb(), voxels.voxel_size().min_element()) {
            for voxel in voxels.voxels_intersecting_local_aabb(&stretch).filter(|voxel| !voxel.state.is_empty()) {
                visit(Some(&Isometry::from_translation(voxel.center)), &cube);
            }
        }
    } else {
        visit(None, shape);
    }
    nearest
}

/// The signed distance from a convex piece to a point, and the direction in which that grows.
fn separation(piece: &dyn Shape, point: Vec3) -> Contact {
    if let Some(triangle) = piece.as_triangle() {
        let (away, distance) = (point - triangle.project_local_point(point, true).point).normalize_and_length();
        let face = triangle.normal().unwrap_or(Vec3::Y);
        // Over the face, its own normal is exact where `away` has the rounding of a large triangle.
        let normal = match away.dot(face) {
            _ if distance < TOUCHING => face,
            cosine if cosine.abs() > 1.0 - 1e-6 => face * cosine.signum(),
            _ => away,
        };
        return Contact { distance, normal };
    }
    let signed = |point: Vec3| {
        let surface = piece.project_local_point(point, false);
        let (away, distance) = (point - surface.point).normalize_and_length();
        if surface.is_inside { (-distance, -away) } else { (distance, away) }
    };
    let (distance, normal) = signed(point);
    if distance.abs() >= PROBE {
        return Contact { distance, normal };
    }
    let slope = |axis: Vec3| signed(point + axis * PROBE).0 - signed(point - axis * PROBE).0;
    Contact { distance, normal: Vec3::from(Vec3::AXES.map(slope)).normalize_or(Vec3::Y) }
}

fn cast_sphere(piece: &dyn Shape, path: &Path) -> Option<Contact> {
    let mut travelled = 0.0;
    for step in 1.. {
        let Contact { distance, normal } = separation(piece, path.from + path.direction * travelled);
        let (gap, closing) = (distance - path.radius, -path.direction.dot(normal));
        // The piece is convex, so a sphere that has stopped closing in never will again.
        if closing <= GRAZING {
            break;
        }
        if gap <= TOUCHING || step == MAX_STEPS {
            return Some(Contact { distance: travelled, normal });
        }
        travelled += gap / closing;
        if travelled > path.distance || !travelled.is_finite() {
            break;
        }
    }
    None
}

fn cast_ray(piece: &dyn Shape, path: &Path) -> Option<Contact> {
    let hit = piece.cast_local_ray_and_get_normal(&Ray::new(path.from, path.direction), path.distance, true)?;
    if hit.time_of_impact > TOUCHING {
        return Some(Contact { distance: hit.time_of_impact, normal: hit.normal.normalize_or(-path.direction) });
    }
    let normal = separation(piece, path.from).normal;
    (-path.direction.dot(normal) > GRAZING).then_some(Contact { distance: 0.0, normal })
}

/// Either side stops a ray, but one that starts on the triangle may leave by its front.
fn cast_ray_at_triangle(&Triangle { a, b, c }: &Triangle, path: &Path) -> Option<Contact> {
    let area = (b - a).cross(c - a);
    let front = area.try_normalize()?;
    let closing = -path.direction.dot(front);
    let height = (path.from - a).dot(front);
    let distance = if height.abs() <= TOUCHING && closing > GRAZING { 0.0 } else { height / closing };
    if !(0.0..=path.distance).contains(&distance) || (height.abs() <= TOUCHING && closing <= GRAZING) {
        return None;
    }
    let point = path.from + path.direction * distance;
    let is_within = |from: Vec3, to: Vec3| (to - from).cross(point - from).dot(area) >= -SEAM * area.length_squared();
    (is_within(a, b) && is_within(b, c) && is_within(c, a))
        .then_some(Contact { distance, normal: front * closing.signum() })
}

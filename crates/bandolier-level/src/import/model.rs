//! A file's contents before they are placed, and guesses at the two commonest mistakes in exporting them.

use glam::Vec3;

use crate::Surface;
use crate::bvh::Aabb;

/// A level that is narrower than this would be too small to play on if it were in centimetres.
const WIDE: f32 = 500.0;
/// In metres, most triangles of a built level have a side shorter than this. In centimetres, few do.
const COARSE: f32 = 10.0;
/// The cosine of the angle within which a triangle faces along an axis.
const FACING: f32 = 0.8;

#[derive(Default)]
pub(super) struct Model {
    pub(super) triangles: Vec<(Surface, [Vec3; 3])>,
    pub(super) spawn_points: Vec<Vec3>,
}

impl Model {
    pub(super) fn size_if_in_centimetres(&self) -> Option<Vec3> {
        let is_coarse = |[a, b, c]: &[Vec3; 3]| a.distance(*b).min(b.distance(*c)).min(c.distance(*a)) > COARSE;
        let (size, coarse) = (self.size(), self.finite().filter(is_coarse).count());
        (size.max_element() > WIDE && 4 * coarse > self.triangles.len()).then_some(size)
    }

    /// A level is wider than it is tall, and more of it is floor than faces along either other axis.
    pub(super) fn looks_z_up(&self) -> bool {
        let mut facing = Vec3::ZERO;
        for [a, b, c] in self.finite() {
            let area = (b - a).cross(c - a).abs();
            facing += Vec3::select(area.cmpgt(Vec3::splat(FACING * area.length())), area, Vec3::ZERO);
        }
        let size = self.size();
        size.z < 0.8 * size.x.min(size.y) && facing.z > facing.y
    }

    fn size(&self) -> Vec3 {
        let bounds = Aabb::of(self.finite().flatten());
        bounds.max - bounds.min
    }

    fn finite(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|&(_, corners)| corners).filter(|corners| corners.iter().all(|it| it.is_finite()))
    }
}

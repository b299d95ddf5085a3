//! Upright boxes, as triangles.

use glam::{DVec3, Vec3};

use crate::triangle::Triangle;

/// Each face's corners, anticlockwise from outside. A corner's three bits choose its side on X, Y and Z.
const FACES: [[usize; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// A box that is turned about the vertical.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid {
    pub(crate) center: DVec3,
    pub(crate) half: DVec3,
    sin: f64,
    cos: f64,
}

impl Cuboid {
    /// A box of this full extent, turned by `yaw` radians anticlockwise seen from above.
    pub fn new(center: Vec3, size: Vec3, yaw: f32) -> Self {
        let (sin, cos) = libm::sincos(yaw.into());
        Self { center: center.as_dvec3(), half: size.abs().as_dvec3() / 2.0, sin, cos }
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> + use<> {
        let corners: [DVec3; 8] = std::array::from_fn(|bits| {
            let side = |bit: usize| if bits >> bit & 1 == 1 { 1.0 } else { -1.0 };
            let DVec3 { x, y, z } = self.half * DVec3::new(side(0), side(1), side(2));
            self.center + DVec3::new(self.cos * x + self.sin * z, y, self.cos * z - self.sin * x)
        });
        FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).map(move |face| face.map(|it| corners[it]))
    }

    /// How far it extends from its centre along the world's axes.
    pub(crate) fn reach(&self) -> DVec3 {
        let (sin, cos, half) = (self.sin.abs(), self.cos.abs(), self.half);
        DVec3::new(cos * half.x + sin * half.z, half.y, sin * half.x + cos * half.z)
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.local_point(point).abs().cmplt(self.half).all()
    }

    /// Whether a triangle passes through it, by the separating axis test. Touching doesn't count.
    pub(crate) fn overlaps(&self, triangle: &Triangle) -> bool {
        let [a, b, c] = triangle.corners.map(|corner| self.local_point(corner));
        let separates = |axis: DVec3| {
            let (spans, reach) = (DVec3::new(axis.dot(a), axis.dot(b), axis.dot(c)), axis.abs().dot(self.half));
            axis != DVec3::ZERO && (spans.min_element() >= reach || spans.max_element() <= -reach)
        };
        let crossed = [b - a, c - b, a - c].into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge)));
        !DVec3::AXES.into_iter().chain([(b - a).cross(c - a)]).chain(crossed).any(separates)
    }

    fn local_point(&self, point: DVec3) -> DVec3 {
        let DVec3 { x, y, z } = point - self.center;
        DVec3::new(self.cos * x - self.sin * z, y, self.sin * x + self.cos * z)
    }
}

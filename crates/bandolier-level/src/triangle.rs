//! Exact queries against one triangle.
//!
//! A sphere and an upright capsule are both a [`Rod`]: a vertical segment with a radius. It and a triangle are convex,
//! so a sweep can always advance to the plane through their nearest points without passing a touch. That is
//! conservative advancement, and it needs nothing but the distance between the two.

use glam::DVec3;

/// Metres within which a sweep counts as touching.
const CONTACT: f64 = 1e-7;
/// A direction that closes on a surface by less than this for each metre runs along it.
const PARALLEL: f64 = 1e-8;
/// A face takes one advance and an edge about five. Only a graze takes more, and then it counts as a touch.
const MAX_ADVANCES: usize = 32;
/// Metres that rounding to 32 bits may put a point behind a surface, at the far end of the world.
pub(crate) const ROUNDING: f64 = 0.002;
/// Twice the area, in square metres, below which a triangle has no reliable normal.
const DEGENERATE: f64 = 1e-12;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub(crate) corners: [DVec3; 3],
    /// Towards the side from which the corners run anticlockwise.
    pub(crate) normal: DVec3,
}

/// Every point within `radius` of the segment from `base` up to `length` above it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rod {
    pub(crate) base: DVec3,
    pub(crate) length: f64,
    pub(crate) radius: f64,
}

/// Where a rod is nearest to a triangle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// On the triangle.
    pub(crate) point: DVec3,
    /// From there towards the rod's segment.
    pub(crate) normal: DVec3,
    /// From there to the segment.
    pub(crate) clearance: f64,
}

impl Triangle {
    /// `None` if it is degenerate or not finite.
    #[inline]
    pub(crate) fn new(corners @ [a, b, c]: [DVec3; 3]) -> Option<Self> {
        let cross = (b - a).cross(c - a);
        let length = cross.length();
        (length > DEGENERATE && length.is_finite()).then(|| Self { corners, normal: cross / length })
    }

    /// The distance along a ray to the triangle, and the normal of the side that it meets.
    pub(crate) fn cast_ray(&self, from: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
        // Two triangles compute exactly opposite numbers for the edge that they share, so no ray slips between them.
        let [a, b, c] = self.corners.map(|corner| corner - from);
        let sides = DVec3::new(direction.dot(a.cross(b)), direction.dot(b.cross(c)), direction.dot(c.cross(a)));
        let (height, closing) = (-self.normal.dot(a), -self.normal.dot(direction));
        if (sides.min_element() < 0.0 && sides.max_element() > 0.0) || closing.abs() < PARALLEL {
            return None;
        }
        // A ray that starts on the surface may be rounded to either side of it, and is taken to be in front.
        if closing > 0.0 {
            (height > -ROUNDING).then(|| (height.max(0.0) / closing, self.normal))
        } else {
            (height < -ROUNDING).then(|| (height / closing, -self.normal))
        }
    }

    /// How far a rod goes before it touches, if that is within `limit`, and the contact there.
    pub(crate) fn sweep(&self, rod: Rod, direction: DVec3, limit: f64) -> Option<(f64, Contact)> {
        if let Some((gap, side)) = self.plane_gap(rod) {
            let closing = -direction.dot(side);
            // What slides along a surface is rounded a little way into it, and would catch on the next triangle's edge.
            let slides = closing <= PARALLEL && gap > rod.radius - (2.0 * ROUNDING).min(rod.radius / 4.0);
            if slides || gap - closing.max(0.0) * limit > rod.radius {
                return None;
            }
        }
        let mut travelled = 0.0;
        let mut contact = self.nearest(rod);
        for _ in 0..MAX_ADVANCES {
            let closing = -direction.dot(contact.normal);
            if closing <= PARALLEL {
                return None;
            }
            if contact.clearance - rod.radius <= CONTACT {
                break;
            }
            travelled += (contact.clearance - rod.radius) / closing;
            if travelled > limit {
                return None;
            }
            contact = self.nearest(Rod { base: rod.base + direction * travelled, ..rod });
        }
        Some((travelled, contact))
    }

    /// The contact with a rod, if it is within the rod's radius.
    pub(crate) fn touch(&self, rod: Rod) -> Option<Contact> {
        if self.plane_gap(rod).is_some_and(|(gap, _)| gap > rod.radius) {
            return None;
        }
        Some(self.nearest(rod)).filter(|contact| contact.clearance <= rod.radius)
    }

    /// The distance from the triangle's plane to a segment that is all on one side of it, and that side's normal.
    #[inline]
    fn plane_gap(&self, rod: Rod) -> Option<(f64, DVec3)> {
        let [bottom, top] = self.heights(rod);
        if bottom > 0.0 && top > 0.0 {
            Some((bottom.min(top), self.normal))
        } else if bottom < 0.0 && top < 0.0 {
            Some((-bottom.max(top), -self.normal))
        } else {
            None
        }
    }

    /// How far each end of the segment is in front of the plane.
    #[inline]
    fn heights(&self, rod: Rod) -> [f64; 2] {
        let bottom = self.normal.dot(rod.base - self.corners[0]);
        [bottom, bottom + self.normal.y * rod.length]
    }

    fn nearest(&self, rod: Rod) -> Contact {
        // The point of the segment that is nearest the plane settles it, if it lies over the face.
        let [bottom, top] = self.heights(rod);
        let (rise, height) = if bottom * top < 0.0 {
            (rod.length * bottom / (bottom - top), 0.0)
        } else if bottom.abs() <= top.abs() {
            (0.0, bottom)
        } else {
            (rod.length, top)
        };
        let point = rod.base + DVec3::Y * rise - self.normal * height;
        let [a, b, c] = self.corners;
        let edges = [(a, b - a), (b, c - b), (c, a - c)];
        if edges.iter().all(|&(start, edge)| edge.cross(point - start).dot(self.normal) >= 0.0) {
            let normal = if height < 0.0 { -self.normal } else { self.normal };
            return Contact { point, normal, clearance: height.abs() };
        }

        // Otherwise the distance falls all the way to the triangle's outline.
        let mut best = nearest_on_edge(rod, a, b - a);
        for other in [nearest_on_edge(rod, b, c - b), nearest_on_edge(rod, c, a - c)] {
            if other.1.length_squared() < best.1.length_squared() {
                best = other;
            }
        }
        let (point, clearance) = (best.0, best.1.length());
        Contact { point, normal: if clearance > CONTACT { best.1 / clearance } else { self.normal }, clearance }
    }
}

/// The point of an edge that is nearest a rod's segment, and the offset from there to the segment.
#[inline(always)]
fn nearest_on_edge(rod: Rod, start: DVec3, edge: DVec3) -> (DVec3, DVec3) {
    let on_rod = |point: DVec3| rod.base.with_y(point.y.max(rod.base.y).min(rod.base.y + rod.length));
    let on_edge = |point: DVec3, along: DVec3| {
        let share = (point - start).dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
        start + edge * share.clamp(0.0, 1.0)
    };
    let seen_from_above = on_edge(rod.base, edge.with_y(0.0));
    let point = on_edge(on_rod(seen_from_above), edge);
    (point, on_rod(point) - point)
}

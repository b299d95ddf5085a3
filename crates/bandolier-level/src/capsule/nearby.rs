//! The triangles around a capsule, gathered once for each move, and what the capsule can feel of them.

use glam::DVec3;
use smallvec::SmallVec;

use super::slide::Planes;
use crate::bvh::Region;
use crate::triangle::{Contact, ROUNDING, Rod, Triangle};
use crate::{Capsule, Cuboid, Level};

/// Metres beyond its radius at which a capsule still touches.
const TOUCH: f64 = 1.5 * ROUNDING;
/// A capsule can be squeezed by this share of its radius and still have room.
const SQUEEZE: f64 = 0.1;
/// A corner takes a push from each of its three sides, and a few more if they are not square.
const MAX_PUSHES: usize = 8;
/// The edge of a floor holds a capsule up while their contact points upwards by at least this.
pub(super) const LEDGE_GRIP: f64 = 0.1;
/// Beside each true contact, the edges of neighbouring triangles make false ones: further, and tilted by up to 12°.
const SEAM_COSINE: f64 = 0.978;
/// Contacts among which a nearer one is looked for, so that a heap of triangles doesn't cost its square.
const MAX_COMPARED: usize = 64;
/// Metres between the places that are tried for a capsule that is inside something.
const SEARCH_STEP: f64 = 0.25;

pub(super) struct Nearby<'a> {
    level: &'a Level,
    boxes: &'a [Cuboid],
    pub(super) capsule: &'a Capsule,
    triangles: Vec<(Triangle, Region)>,
}

impl<'a> Nearby<'a> {
    /// All that a capsule can touch on a move of this length.
    pub(super) fn new(level: &'a Level, boxes: &'a [Cuboid], capsule: &'a Capsule, feet: DVec3, travel: f64) -> Self {
        let (radius, step) = (f64::from(capsule.radius), f64::from(capsule.step_height));
        let reach = travel / f64::from(capsule.slope_cosine) + 4.0 * TOUCH;
        let head = feet + DVec3::Y * (f64::from(capsule.height) + radius);
        let region = Region::around(feet, head, DVec3::new(radius, step, radius) + reach);

        let mut triangles = Vec::with_capacity(32);
        level.visit(&region, |triangle, bounds| triangles.push((triangle, bounds)));
        let mut add = |corners| {
            let bounds = Region::of(corners);
            if bounds.overlaps(&region)
                && let Some(triangle) = Triangle::new(corners)
            {
                triangles.push((triangle, bounds));
            }
        };
        boxes.iter().flat_map(Cuboid::triangles).for_each(&mut add);
        if level.has_flat_ground() {
            let span = 8.0 * (radius + reach);
            add([(-span, -span), (0.0, span), (span, -span)].map(|(x, z)| DVec3::new(feet.x + x, 0.0, feet.z + z)));
        }
        Self { level, boxes, capsule, triangles }
    }

    /// The same world, seen from somewhere else.
    pub(super) fn around(&self, feet: DVec3, travel: f64) -> Self {
        Self::new(self.level, self.boxes, self.capsule, feet, travel)
    }

    pub(super) fn is_gentle(&self, normal: DVec3) -> bool {
        normal.y >= self.capsule.slope_cosine.into()
    }

    /// How far the capsule gets along a unit vector, and what stops it there if anything does.
    pub(super) fn sweep(&self, feet: DVec3, direction: DVec3, mut limit: f64) -> (f64, Option<Contact>) {
        let (rod, mut first) = (self.rod(feet, 0.0), None::<Contact>);
        let (start, end) = (bounds(rod), bounds(self.rod(feet + direction * limit, 0.0)));
        let swept = Region { min: start.min.min(end.min), max: start.max.max(end.max) };
        for (triangle, _) in self.triangles.iter().filter(|(_, bounds)| bounds.overlaps(&swept)) {
            if let Some((distance, contact)) = triangle.sweep(rod, direction, limit)
                && first.is_none_or(|first| (distance, contact.clearance) < (limit, first.clearance))
            {
                (limit, first) = (distance, Some(contact));
            }
        }
        (limit, first)
    }

    /// The height of the lowest point that holds the capsule up, if any does.
    ///
    /// A gentle face does so even with its edge, which is how stairs are climbed. Steep faces do so together, in a gully.
    pub(super) fn support(&self, feet: DVec3) -> Option<f64> {
        let (mut floor, mut lowest, mut planes) = (f64::MAX, f64::MAX, Planes::default());
        let contacts: SmallVec<[_; 8]> = self.contacts(feet, TOUCH).collect();
        for &(triangle, contact) in &contacts {
            let hides = |other: &Contact| {
                other.clearance < contact.clearance - 1e-6 && other.normal.dot(contact.normal) > SEAM_COSINE
            };
            if contacts.iter().take(MAX_COMPARED).any(|(_, other)| hides(other)) {
                continue;
            }
            let face = if triangle.normal.y < 0.0 { -triangle.normal } else { triangle.normal };
            let on_ledge = self.is_gentle(face) && contact.normal.y > LEDGE_GRIP && contact.normal.dot(face) > 0.0;
            if on_ledge || self.is_gentle(contact.normal) {
                floor = floor.min(contact.point.y);
            } else {
                lowest = lowest.min(contact.point.y);
                planes.add(contact.normal);
            }
        }
        if floor < f64::MAX {
            return Some(floor);
        }
        // What is left of a unit fall is the sine of the slope that it would slide down.
        let cosine = f64::from(self.capsule.slope_cosine);
        (planes.constrain(DVec3::NEG_Y).length_squared() <= 1.0 - cosine * cosine).then_some(lowest)
    }

    pub(super) fn has_room(&self, feet: DVec3) -> bool {
        let squeeze = SQUEEZE * f64::from(self.capsule.radius);
        let middle = feet + DVec3::Y * f64::from(self.capsule.height) / 2.0;
        self.contacts(feet, -squeeze).next().is_none()
            && !self.boxes.iter().any(|cuboid| cuboid.contains(middle))
            && !(self.level.has_flat_ground() && feet.y < -squeeze)
    }

    /// Where a capsule goes that overlaps something: by rounding, or because it was put there. `None` if it stays.
    pub(super) fn freed(&self, feet: DVec3) -> Option<DVec3> {
        let overlap = self.deepest(feet)?;
        let wider = self.around(feet, self.capsule.radius.into());
        let pushed = wider.pushed_out(feet, overlap);
        if wider.has_room(pushed) {
            return Some(pushed);
        }
        let sideways = [DVec3::ZERO, DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z]
            .map(|it| it * 1.5 * f64::from(self.capsule.radius));
        let lifts = (0..=(f64::from(self.capsule.height) / SEARCH_STEP) as u32).map(|it| f64::from(it) * SEARCH_STEP);
        let mut places = lifts.flat_map(|lift| sideways.map(|aside| feet + aside + DVec3::Y * lift));
        places.find(|&place| self.around(place, 0.0).has_room(place))
    }

    /// The best place that pushing out of one overlap after another finds.
    fn pushed_out(&self, mut feet: DVec3, mut overlap: Contact) -> DVec3 {
        let (radius, mut best) = (f64::from(self.capsule.radius), (overlap.clearance, feet));
        for _ in 0..MAX_PUSHES {
            // Nothing is nearer to the axis than this overlap, so a shorter push can't take it through anything.
            feet += overlap.normal * (radius - overlap.clearance).min(0.9 * overlap.clearance);
            let Some(next) = self.deepest(feet) else { return feet };
            if next.clearance > best.0 {
                best = (next.clearance, feet);
            }
            overlap = next;
        }
        best.1
    }

    fn deepest(&self, feet: DVec3) -> Option<Contact> {
        self.contacts(feet, -ROUNDING).map(|(_, contact)| contact).min_by(|a, b| a.clearance.total_cmp(&b.clearance))
    }

    /// What touches the capsule when it is grown by `margin`.
    fn contacts(&self, feet: DVec3, margin: f64) -> impl Iterator<Item = (&Triangle, Contact)> {
        let rod = self.rod(feet, margin);
        let region = bounds(rod);
        let near = self.triangles.iter().filter(move |(_, bounds)| bounds.overlaps(&region));
        near.filter_map(move |(triangle, _)| Some((triangle, triangle.touch(rod)?)))
    }

    fn rod(&self, feet: DVec3, margin: f64) -> Rod {
        let radius = f64::from(self.capsule.radius);
        let length = (f64::from(self.capsule.height) - 2.0 * radius).max(0.0);
        Rod { base: feet + DVec3::Y * radius, length, radius: radius + margin }
    }
}

fn bounds(rod: Rod) -> Region {
    Region::around(rod.base, rod.base + DVec3::Y * rod.length, DVec3::splat(rod.radius + 1e-6))
}

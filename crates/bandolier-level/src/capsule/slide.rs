//! Collide and slide: one move on the ground or through the air.

use glam::DVec3;
use smallvec::SmallVec;

use super::nearby::{LEDGE_GRIP, Nearby};
use crate::triangle::ROUNDING;

/// Surfaces met in one move. What is left of the move after that is lost.
const MAX_SWEEPS: usize = 6;
/// Metres below which a move is not worth making.
const NEGLIGIBLE: f64 = 1e-5;
/// Metres by which a step may be higher than its limit, for the rounding of both its ends.
const STEP_SLACK: f64 = 2.0 * ROUNDING;

pub(super) struct Moved {
    pub(super) feet: DVec3,
    /// The move that was asked for, less what the surfaces took from it. It becomes the velocity.
    pub(super) travel: DVec3,
    pub(super) grounded: bool,
}

/// The normals of the surfaces that are in a move's way.
#[derive(Default)]
pub(super) struct Planes(SmallVec<[DVec3; 2 * MAX_SWEEPS]>);

impl Planes {
    pub(super) fn add(&mut self, normal: DVec3) {
        if self.0.len() < self.0.inline_size() && !self.0.contains(&normal) {
            self.0.push(normal);
        }
    }

    /// The nearest move to `wanted` that heads into none of them: itself, along one, along a crease, or none.
    pub(super) fn constrain(&self, wanted: DVec3) -> DVec3 {
        let is_free = |travel: &DVec3| self.0.iter().all(|normal| normal.dot(*travel) >= -1e-13);
        let along_planes = self.0.iter().map(|&normal| wanted - normal * normal.dot(wanted).min(0.0));
        if let Some(travel) = std::iter::once(wanted).chain(along_planes).find(is_free) {
            return travel;
        }
        let pairs = self.0.iter().enumerate().flat_map(|(index, &a)| self.0[..index].iter().map(move |&b| (a, b)));
        // Crossing with the difference keeps the crease exact between planes that are all but the same, or opposite.
        let creases = pairs.map(|(a, b)| a.cross(b - a * a.dot(b).signum())).filter(|it| it.length_squared() > 1e-30);
        let along_creases = creases.map(|crease| wanted.project_onto(crease)).filter(is_free);
        along_creases.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }
}

impl Nearby<'_> {
    /// A level move by one who stands on something.
    pub(super) fn walk(&self, start: DVec3, travel: DVec3) -> Moved {
        if travel == DVec3::ZERO && self.support(start).is_some() {
            return Moved { feet: start, travel, grounded: true };
        }
        let (slid, blocked) = self.slide(start, travel);
        if blocked && let Some(stepped) = self.step_up(start, travel, (slid - start).dot(travel)) {
            return stepped;
        }
        let cosine = f64::from(self.capsule.slope_cosine);
        let steepest_descent = travel.length() * (1.0 - cosine * cosine).sqrt() / cosine;
        let snap = steepest_descent.max(f64::from(self.capsule.step_height) + STEP_SLACK) + (slid.y - start.y).max(0.0);
        let floor = self.drop(slid, snap).filter(|&feet| self.support(feet).is_some());
        let travel = if blocked { achieved(start, slid, travel) } else { travel };
        Moved { feet: floor.unwrap_or(slid), travel, grounded: floor.is_some() }
    }

    /// A move through the air, which goes on along the ground if it lands.
    pub(super) fn fly(&self, mut feet: DVec3, wanted: DVec3) -> Moved {
        let (mut travel, mut share_left, mut planes) = (wanted, 1.0, Planes::default());
        for _ in 0..MAX_SWEEPS {
            let length = travel.length();
            if length * share_left < NEGLIGIBLE {
                break;
            }
            let (distance, contact) = self.sweep(feet, travel / length, length * share_left);
            feet += travel / length * distance;
            share_left -= distance / length;
            let Some(contact) = contact else { break };
            if wanted.y <= 0.0 && contact.normal.y > 0.0 && self.support(feet).is_some() {
                let level = travel.with_y(0.0);
                return Moved { travel: level, ..self.around(feet, length).walk(feet, level * share_left) };
            }
            planes.add(contact.normal);
            travel = planes.constrain(wanted);
        }
        Moved { feet, travel, grounded: false }
    }

    /// Moves up gentle slopes and along all else. Returns the end, and whether anything but a gentle slope was met.
    fn slide(&self, mut feet: DVec3, mut wanted: DVec3) -> (DVec3, bool) {
        let (mut planes, mut blocked) = (Planes::default(), false);
        for _ in 0..MAX_SWEEPS {
            let travel = planes.constrain(wanted);
            let length = travel.length();
            if length < NEGLIGIBLE {
                break;
            }
            let (distance, contact) = self.sweep(feet, travel / length, length);
            feet += travel / length * distance;
            wanted *= 1.0 - distance / length;
            let Some(normal) = contact.map(|contact| contact.normal) else { break };
            planes.add(normal);
            if self.is_gentle(normal) {
                // Rising by just enough keeps the heading and the speed over the ground.
                wanted.y = wanted.y.max(-normal.with_y(0.0).dot(wanted) / normal.y);
            } else {
                blocked = true;
                if normal.y > 0.0 {
                    // A steep slope is an upright wall, or sliding along it would climb it.
                    planes.add(normal.with_y(0.0).normalize_or_zero());
                }
            }
        }
        (feet, blocked)
    }

    /// Up, across and down again, if that gets further than `progress` and ends on a step that is low enough.
    fn step_up(&self, start: DVec3, travel: DVec3, progress: f64) -> Option<Moved> {
        let step = f64::from(self.capsule.step_height) + STEP_SLACK;
        let highest = self.support(start).unwrap_or(start.y) + step;
        let raised = start + DVec3::Y * self.sweep(start, DVec3::Y, (highest - start.y).max(0.0)).0;
        let (across, blocked) = self.slide(raised, travel);
        if (across - start).dot(travel) <= progress + NEGLIGIBLE * travel.length() {
            return None;
        }
        let depth = across.y - start.y + step;
        let (distance, contact) = self.sweep(across, DVec3::NEG_Y, depth);
        let (feet, contact) = (across - DVec3::Y * distance, contact?);
        let support = self.support(feet).or_else(|| {
            // One move may end on a kerb's sloping face or a rail's edge. It counts if going on would reach the top.
            let onward = (contact.point - across).with_y(0.0);
            let ahead = self.around(across, onward.length());
            let over = ahead.slide(across, onward).0;
            ahead.support(ahead.drop(over, depth)?).filter(|_| onward.dot(travel) > 0.0)
        })?;
        let travel = if blocked { achieved(start, feet, travel) } else { travel };
        (support <= highest).then_some(Moved { feet, travel, grounded: true })
    }

    /// Where the capsule comes down, if it does within `depth`.
    fn drop(&self, feet: DVec3, depth: f64) -> Option<DVec3> {
        let (distance, contact) = self.sweep(feet, DVec3::NEG_Y, depth);
        let (feet, normal) = (feet - DVec3::Y * distance, contact?.normal);
        if normal.y > LEDGE_GRIP {
            return Some(feet);
        }
        // It has only brushed the edge of the step that it is leaving.
        let aside = normal.with_y(0.0).normalize_or_zero();
        let feet = feet + aside * self.sweep(feet, aside, 2.0 * ROUNDING).0;
        let (distance, contact) = self.sweep(feet, DVec3::NEG_Y, depth - distance);
        contact.map(|_| feet - DVec3::Y * distance)
    }
}

/// The level part of a move that was obstructed.
fn achieved(start: DVec3, end: DVec3, wanted: DVec3) -> DVec3 {
    (end - start).with_y(0.0).clamp_length_max(wanted.length())
}

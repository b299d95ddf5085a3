//! Whether a space is free, and where the nearest free one is.
//!
//! Every answer is made of sweeps, so each host has them without writing an overlap test of its own.

use glam::Vec3;

use crate::{BodyId, EYE_HEIGHT, Geometry, Hit, Pose, Sweep, TargetKind};

/// The size of a character, for deciding whether one fits or is in the way.
pub(crate) const CHARACTER_RADIUS: f32 = 0.4;
pub(crate) const CHARACTER_HEIGHT: f32 = 2.0;
/// A surface whose normal rises this much, which is a slope of up to 60°, is ground. A steeper one is a side.
pub(crate) const GROUND_NORMAL: f32 = 0.5;
/// Metres below a falling thing within which a floor is looked for.
pub(crate) const FALL_DEPTH: f32 = 1000.0;

/// Metres that a buildable may pass into something else, so that walls can meet at a corner.
const MAX_OVERLAP: f32 = 0.3;
/// Metres between the rays that search a buildable's space. A thinner pole can slip between them.
const RAY_SPACING: f32 = 0.25;
/// Past this many gaps across a buildable the rays spread out, so that a huge one costs no more.
const MAX_GAPS: f32 = 24.0;
/// Metres of each sweep that tests for an overlap.
const PROBE: f32 = 0.01;
/// Metres above its base at which something is tested, clear of the floor that it stands on or has sunk into.
const LIFT: f32 = 0.1;
/// Metres between the first rings on which a free spot is looked for. Further out, each is a tenth wider than the last.
const SEARCH_STEP: f32 = 0.1;
const SEARCH_DIRECTIONS: u8 = 16;

/// The corners of a tetrahedron. Whichever way a surface faces, at least one of them heads into it.
const PROBE_DIRECTIONS: [Vec3; 4] = {
    const PART: f32 = 0.577_350_26;
    [
        Vec3::new(PART, PART, PART),
        Vec3::new(PART, -PART, -PART),
        Vec3::new(-PART, PART, -PART),
        Vec3::new(-PART, -PART, PART),
    ]
};

/// What takes up room: solids, buildables and vehicles.
pub(crate) struct Obstacles<'a, F> {
    pub(crate) geometry: &'a dyn Geometry,
    /// The bodies that are gone, or that everything passes through.
    pub(crate) ignores: F,
}

impl<F: Fn(BodyId, Option<TargetKind>) -> bool> Obstacles<'_, F> {
    pub(crate) fn cast(&self, sweep: Sweep<'_>) -> Option<Hit> {
        self.cast_past(None, sweep)
    }

    /// Whether a point is inside something other than `except`.
    pub(crate) fn contain(&self, point: Vec3, except: Option<BodyId>) -> bool {
        let starts_inside =
            |way| self.cast_past(except, Sweep::ray(point, way, PROBE)).is_some_and(|hit| hit.distance == 0.0);
        PROBE_DIRECTIONS.into_iter().any(starts_inside)
    }

    /// The nearest place to stand, for a character whose feet or eye or anything between them is inside something.
    ///
    /// One who only brushes a wall is left alone, because a game's characters may be slimmer than ours.
    pub(crate) fn free_character(&self, feet: Vec3) -> Option<Vec3> {
        let ankle = feet + Vec3::Y * LIFT;
        if !self.contain(ankle, None) && self.cast(Sweep::ray(ankle, Vec3::Y, EYE_HEIGHT - LIFT)).is_none() {
            return None;
        }
        let heights = [CHARACTER_RADIUS + LIFT / 2.0, CHARACTER_HEIGHT / 2.0, CHARACTER_HEIGHT - CHARACTER_RADIUS];
        self.nearest_spot(feet, |feet| {
            !heights.iter().any(|&height| self.touch_sphere(feet + Vec3::Y * height, CHARACTER_RADIUS))
        })
    }

    /// The nearest place to lie, for a stack that is inside something.
    pub(crate) fn free_stack(&self, at: Vec3) -> Option<Vec3> {
        if !self.contain(at + Vec3::Y * LIFT / 2.0, None) {
            return None;
        }
        self.nearest_spot(at, |at| !self.touch_sphere(at + Vec3::Y * LIFT, LIFT / 2.0))
    }

    /// Whether an upright box that stands on `support` passes too far into anything. Uneven ground doesn't count.
    pub(crate) fn block(&self, pose: Pose, size: Vec3, support: BodyId) -> bool {
        // The core is the box less the overlap on each side. That of a wall or a floor is flat.
        let half = size / 2.0;
        let bottom = (MAX_OVERLAP - half.y).min(half.y - PROBE);
        let high = (half - MAX_OVERLAP).max(Vec3::ZERO).with_y(bottom.max(half.y - MAX_OVERLAP));
        let low = (-high).with_y(bottom);

        // The foot is known to be outside everything, so this finds whatever holds the whole core.
        let foot = pose.position - Vec3::Y * (half.y - PROBE);
        if self.cast(Sweep::ray(foot, Vec3::Y, half.y - PROBE + high.y)).is_some() {
            return true;
        }
        (0..3).filter(|&axis| high[axis] > low[axis]).any(|axis| {
            let (direction, length) = (pose.rotation * Vec3::AXES[axis], high[axis] - low[axis]);
            lattice(low, high, axis).map(|start| pose.world_point(start)).any(|start| {
                if axis == 1 {
                    // It may start under a rise of the ground that the box stands on.
                    self.hits_more_than_ground(Some(support), Sweep::ray(start, direction, length), |hit| {
                        hit.distance == 0.0
                    })
                } else {
                    // A ray passes out of what it starts in, so each line is searched from both ends.
                    let is_ground = |hit: &Hit| hit.distance == 0.0 || hit.normal.y.abs() > GROUND_NORMAL;
                    let back = Sweep::ray(start + direction * length, -direction, length);
                    self.hits_more_than_ground(None, Sweep::ray(start, direction, length), is_ground)
                        || self.hits_more_than_ground(None, back, is_ground)
                }
            })
        })
    }

    /// Only what is indestructible can be ground.
    fn hits_more_than_ground(&self, past: Option<BodyId>, ray: Sweep<'_>, is_ground: impl Fn(&Hit) -> bool) -> bool {
        let is_obstacle = |hit: &Hit| hit.kind.is_some() || !is_ground(hit);
        match self.cast_past(past, ray) {
            Some(first) if !is_obstacle(&first) => {
                self.cast_past(Some(first.body), ray).is_some_and(|hit| is_obstacle(&hit))
            }
            first => first.is_some(),
        }
    }

    fn cast_past(&self, past: Option<BodyId>, sweep: Sweep<'_>) -> Option<Hit> {
        let ignores = |body, kind: Option<TargetKind>| {
            Some(body) == past || kind.is_some_and(TargetKind::is_character) || (self.ignores)(body, kind)
        };
        self.geometry.sweep(&sweep.with_mobiles(true).ignoring(&ignores))
    }

    fn touch_sphere(&self, center: Vec3, radius: f32) -> bool {
        PROBE_DIRECTIONS.iter().any(|&way| self.cast(Sweep::ray(center, way, PROBE).with_radius(radius)).is_some())
    }

    /// Looks to the sides and straight up, nearest first, for a spot that is free and has a floor somewhere below.
    fn nearest_spot(&self, from: Vec3, is_free: impl Fn(Vec3) -> bool) -> Option<Vec3> {
        let distances = std::iter::successors(Some(SEARCH_STEP), |last| Some(last + SEARCH_STEP.max(last / 10.0)));
        let side = |index: u8| {
            let yaw = std::f32::consts::TAU * f32::from(index) / f32::from(SEARCH_DIRECTIONS);
            Pose::upright(Vec3::ZERO, yaw).world_point(Vec3::X)
        };
        let candidates = distances.take_while(|&distance| distance < FALL_DEPTH).flat_map(|distance| {
            (0..SEARCH_DIRECTIONS).map(side).chain([Vec3::Y]).map(move |way| from + way * distance)
        });
        candidates.filter(|&spot| is_free(spot)).find_map(|spot| {
            let above = spot + Vec3::Y * LIFT;
            let floor = self.cast(Sweep::ray(above, Vec3::NEG_Y, FALL_DEPTH))?;
            Some(if floor.distance < 2.0 * LIFT { above - Vec3::Y * floor.distance } else { spot })
        })
    }
}

/// Evenly spaced points on the low face of a box that lies across `axis`, its edges included.
fn lattice(low: Vec3, high: Vec3, axis: usize) -> impl Iterator<Item = Vec3> {
    let offsets = move |across: usize| {
        let span = high[across] - low[across];
        let gaps = (span / RAY_SPACING).ceil().min(MAX_GAPS);
        (0..=gaps as u8).map(move |index| Vec3::AXES[across] * span * f32::from(index) / gaps.max(1.0))
    };
    offsets((axis + 1) % 3).flat_map(move |first| offsets((axis + 2) % 3).map(move |second| low + first + second))
}

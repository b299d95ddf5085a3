//! A host as the engine uses it, with every answer finite.

use glam::Vec3;

use crate::items::BuildableDef;
use crate::{BodyId, Damage, Geometry, Hit, Host, Outcome, Placed, Pose, Sweep, Target, finite};

/// A physics engine that has blown up reports NaN. A body with such a pose counts as absent until it has a real one.
pub(crate) struct CheckedHost<'a>(pub(crate) &'a mut dyn Host);

impl Geometry for CheckedHost<'_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let mut hit = self.0.sweep(sweep)?;
        if !(hit.distance.is_finite() && hit.normal.is_finite()) {
            (hit.distance, hit.normal) = (finite::quantity(hit.distance).min(sweep.distance), -sweep.direction);
        }
        Some(hit)
    }

    /// A target that is not finite is within no range, so it needs no check.
    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        self.0.targets_within(center, radius, found);
    }

    fn characters_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        self.0.characters_within(center, radius, found);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.0.pose(body).filter(|pose| finite::is_valid(pose.position) && pose.rotation.is_finite())
    }

    fn eye(&self, body: BodyId) -> Option<Vec3> {
        self.0.eye(body).filter(|&eye| finite::is_valid(eye))
    }

    fn is_safe(&self, point: Vec3) -> bool {
        self.0.is_safe(point)
    }

    fn is_out_of_world(&self, point: Vec3) -> bool {
        self.0.is_out_of_world(point)
    }
}

impl Host for CheckedHost<'_> {
    fn damage(&mut self, damage: &Damage) -> Outcome {
        self.0.damage(damage)
    }

    fn launch(&mut self, body: BodyId, velocity: Vec3) {
        self.0.launch(body, velocity);
    }

    fn place(&mut self, placed: &Placed, buildable: &BuildableDef) -> BodyId {
        self.0.place(placed, buildable)
    }

    fn remove(&mut self, body: BodyId) {
        self.0.remove(body);
    }

    fn hear(&mut self, at: Vec3, radius: f32) {
        self.0.hear(at, radius);
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.0.set_pose(body, pose);
    }

    fn health(&self, body: BodyId) -> Option<u32> {
        self.0.health(body)
    }

    fn mark_charge(&mut self, body: BodyId, is_charge: bool) {
        self.0.mark_charge(body, is_charge);
    }
}

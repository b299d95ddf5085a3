//! A Rapier world as a host for the rules.

use std::collections::BTreeMap;

use bandolier::items::BuildableDef;
use bandolier::{BodyId, Damage, Geometry, Hit, Host, Outcome, Placed, Sweep, TICK_SECONDS, Target, TargetKind, Vec3};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::*;

/// Each body is one rigid body with one collider, whose `user_data` is the [`BodyId`].
pub(crate) struct Arena {
    physics: PhysicsWorld,
    bodies: BTreeMap<BodyId, Body>,
    last_id: u64,
}

struct Body {
    handle: RigidBodyHandle,
    /// `None` for what can't be destroyed.
    kind: Option<TargetKind>,
    health: u32,
}

impl Arena {
    /// Flat ground and nothing else.
    pub(crate) fn new() -> Self {
        let mut arena = Self { physics: PhysicsWorld::new(), bodies: BTreeMap::new(), last_id: 0 };
        arena.physics.integration_parameters.dt = TICK_SECONDS;
        arena.add(RigidBodyBuilder::fixed(), ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)), None, 0);
        arena
    }

    /// An upright capsule. Its origin is between its feet, which is where the rules expect a character's pose.
    pub(crate) fn add_character(&mut self, kind: TargetKind, feet: Vec3) -> BodyId {
        let body = RigidBodyBuilder::dynamic().translation(feet).lock_rotations();
        self.add(body, ColliderBuilder::capsule_y(0.6, 0.4).translation(Vec3::Y), Some(kind), 100)
    }

    /// Moves the bodies, and brings Rapier's queries up to date with those that were added.
    pub(crate) fn step(&mut self) {
        self.physics.step();
    }

    fn add(&mut self, body: RigidBodyBuilder, shape: ColliderBuilder, kind: Option<TargetKind>, health: u32) -> BodyId {
        self.last_id += 1;
        let (handle, _) = self.physics.insert(body, shape.user_data(self.last_id.into()));
        self.bodies.insert(BodyId(self.last_id), Body { handle, kind, health });
        BodyId(self.last_id)
    }

    fn identify(&self, collider: &Collider) -> (BodyId, Option<TargetKind>) {
        let id = BodyId(collider.user_data as u64);
        (id, self.bodies[&id].kind)
    }
}

impl Geometry for Arena {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let accepts = |_, collider: &Collider| {
            let (body, kind) = self.identify(collider);
            sweep.accepts(body, kind)
        };
        let queries = self.physics.query_pipeline_with_filter(QueryFilter::new().predicate(&accepts));
        let (collider, distance, normal) = if sweep.radius == 0.0 {
            let ray = Ray::new(sweep.from, sweep.direction);
            let (collider, hit) = queries.cast_ray_and_get_normal(&ray, sweep.distance, true)?;
            (collider, hit.time_of_impact, hit.normal)
        } else {
            // A ball that touches a surface has to be able to leave it.
            let options = ShapeCastOptions::with_max_time_of_impact(sweep.distance);
            let options = ShapeCastOptions { stop_at_penetration: false, ..options };
            let (from, ball) = (Pose::from_translation(sweep.from), Ball::new(sweep.radius));
            let (collider, hit) = queries.cast_shape(&from, sweep.direction, &ball, options)?;
            (collider, hit.time_of_impact, hit.normal1)
        };
        let (body, kind) = self.identify(&self.physics.colliders[collider]);
        Some(Hit::new(body, kind, distance, normal.normalize_or(-sweep.direction)))
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        let bounds = Aabb::from_half_extents(center, Vec3::splat(radius));
        for (_, collider) in self.physics.intersect_aabb_conservative(bounds, QueryFilter::new()) {
            let (body, Some(kind)) = self.identify(collider) else { continue };
            let point = match self.pose(body) {
                Some(pose) if kind.is_character() => pose.position,
                _ => collider.shape().project_point(collider.position(), center, true).point,
            };
            found.push(Target::new(body, kind, point));
        }
    }

    fn pose(&self, body: BodyId) -> Option<bandolier::Pose> {
        let pose = self.physics.bodies[self.bodies.get(&body)?.handle].position();
        Some(bandolier::Pose { position: pose.translation, rotation: pose.rotation })
    }
}

impl Host for Arena {
    fn damage(&mut self, &Damage { target: id, amount, .. }: &Damage) -> Outcome {
        let Some(body) = self.bodies.get_mut(&id) else { return Outcome::Survived };
        body.health = body.health.saturating_sub(amount);
        if body.health > 0 {
            return Outcome::Survived;
        }
        // A player's body stays for the respawn. The rules ignore it until then.
        if body.kind != Some(TargetKind::Player) {
            self.remove(id);
        }
        Outcome::Destroyed
    }

    fn launch(&mut self, id: BodyId, velocity: Vec3) {
        if let Some(body) = self.bodies.get(&id) {
            let body = &mut self.physics.bodies[body.handle];
            body.set_linvel(body.linvel() + velocity, true);
        }
    }

    fn place(&mut self, &Placed { at, yaw, .. }: &Placed, buildable: &BuildableDef) -> BodyId {
        let half = buildable.size / 2.0;
        let body = RigidBodyBuilder::fixed().translation(at).rotation(Vec3::Y * yaw);
        // Nobody should trip over a charge.
        let shape = ColliderBuilder::cuboid(half.x, half.y, half.z).sensor(buildable.charge().is_some());
        self.add(body, shape, Some(buildable.target_kind()), buildable.health)
    }

    fn remove(&mut self, id: BodyId) {
        if let Some(body) = self.bodies.remove(&id) {
            self.physics.remove_body(body.handle);
        }
    }

    fn set_pose(&mut self, id: BodyId, pose: bandolier::Pose) {
        if let Some(body) = self.bodies.get(&id) {
            self.physics.bodies[body.handle].set_position(Pose::from_parts(pose.position, pose.rotation), true);
        }
    }

    fn health(&self, id: BodyId) -> Option<u32> {
        Some(self.bodies.get(&id)?.health)
    }
}

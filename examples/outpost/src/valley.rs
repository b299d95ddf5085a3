//! The world: hills, characters and whatever has been built. Server and clients each have one.

use std::collections::BTreeMap;

use bandolier::items::BuildableDef;
use bandolier::{
    BodyId, Damage, Geometry, Hit, Host, Outcome, Placed, Pose, Sweep, TICK_SECONDS, Target, TargetKind, Vec3,
};
use bandolier_net::BodyState;
use parry3d::math::Pose as Isometry;
use parry3d::query::{Ray, ShapeCastOptions, cast_shapes};
use parry3d::shape::{Ball, Capsule, Cuboid, Shape};
use serde::{Deserialize, Serialize};

use crate::hills::{HILLS, ground_at};

const GROUND: BodyId = BodyId(0);
/// Metres a second.
const WALK_SPEED: f32 = 5.0;
/// Of a character, in metres.
const RADIUS: f32 = 0.4;

/// A few dozen bodies need no index, so every query looks at them all.
#[derive(Debug, Default)]
pub struct Valley {
    /// In the order of their ids, so that every run finds the same one first.
    pub(crate) bodies: BTreeMap<BodyId, Body>,
    pub(crate) last_id: u64,
    /// Added, removed or hurt since the last tick ended.
    pub(crate) touched: Vec<BodyId>,
}

pub(crate) type Body = BodyState<Form>;

/// What a body is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    Player,
    Zombie,
    Buildable { kind: TargetKind, size: Vec3, yaw: f32 },
}

/// The way that a character walks along X and Z, in 127ths of its full speed.
pub(crate) type Heading = [i8; 2];

pub(crate) fn heading(direction: Vec3) -> Heading {
    let direction = direction.with_y(0.0).clamp_length_max(1.0) * 127.0;
    [direction.x as i8, direction.z as i8]
}

impl Valley {
    pub(crate) fn add(&mut self, body: Body) -> BodyId {
        self.last_id += 1;
        self.bodies.insert(BodyId(self.last_id), body);
        self.touched.push(BodyId(self.last_id));
        BodyId(self.last_id)
    }

    pub(crate) fn step(&mut self, id: BodyId, heading: Heading, speed_multiplier: f32) {
        if let Some(feet) = self.bodies.get(&id).map(|body| self.walk(body.position, heading, speed_multiplier)) {
            self.move_to(id, feet);
        }
    }

    pub(crate) fn move_to(&mut self, id: BodyId, position: Vec3) {
        if let Some(body) = self.bodies.get_mut(&id) {
            body.position = position;
        }
    }

    /// Where a character's feet are after one tick. Server and client both walk with this.
    pub(crate) fn walk(&self, feet: Vec3, [x, z]: Heading, speed_multiplier: f32) -> Vec3 {
        let velocity =
            (Vec3::new(x.into(), 0.0, z.into()) / 127.0).clamp_length_max(1.0) * WALK_SPEED * speed_multiplier;
        let (direction, distance) = (velocity * TICK_SECONDS).normalize_and_length();
        let path =
            Sweep::ray(feet + Vec3::Y, direction, distance).with_radius(RADIUS).ignoring(&|body, _| body == GROUND);
        if distance == 0.0 || self.sweep(&path).is_some() { feet } else { ground_at(feet + direction * distance) }
    }
}

impl Form {
    pub(crate) fn buildable(placed: &Placed, def: &BuildableDef) -> Self {
        Self::Buildable { kind: def.target_kind(), size: def.size, yaw: placed.yaw }
    }

    fn kind(self) -> TargetKind {
        match self {
            Self::Player => TargetKind::Player,
            Self::Zombie => TargetKind::Zombie,
            Self::Buildable { kind, .. } => kind,
        }
    }

    fn pose(self, position: Vec3) -> Pose {
        Pose::upright(position, if let Self::Buildable { yaw, .. } = self { yaw } else { 0.0 })
    }
}

/// Lends a body's shape, and where that is, to `query`.
fn with_shape<T>(body: &Body, query: impl FnOnce(&Isometry, &dyn Shape) -> T) -> T {
    let place = Isometry::from_parts(body.position, body.shape.pose(body.position).rotation);
    match body.shape {
        Form::Buildable { size, .. } => query(&place, &Cuboid::new(size / 2.0)),
        _ => query(&place, &Capsule::new(Vec3::Y * RADIUS, Vec3::Y * (2.0 - RADIUS), RADIUS)),
    }
}

/// The distance to the first touch, and the normal there.
fn cast(sweep: &Sweep<'_>, place: &Isometry, shape: &dyn Shape) -> Option<(f32, Vec3)> {
    if sweep.radius == 0.0 {
        let hit = shape.cast_ray_and_get_normal(place, &Ray::new(sweep.from, sweep.direction), sweep.distance, true)?;
        return Some((hit.time_of_impact, hit.normal));
    }
    // A ball that touches a surface has to be able to leave it.
    let options =
        ShapeCastOptions { stop_at_penetration: false, ..ShapeCastOptions::with_max_time_of_impact(sweep.distance) };
    let (from, ball) = (Isometry::from_translation(sweep.from), Ball::new(sweep.radius));
    let hit = cast_shapes(&from, sweep.direction, &ball, place, Vec3::ZERO, shape, options).ok()??;
    Some((hit.time_of_impact, -hit.normal1))
}

impl Geometry for Valley {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let hit = |body, kind, (distance, normal): (f32, Vec3)| {
            Hit::new(body, kind, distance, normal.normalize_or(-sweep.direction))
        };
        let ground = sweep.accepts(GROUND, None).then(|| cast(sweep, &Isometry::IDENTITY, &*HILLS)).flatten();
        let bodies = self.bodies.iter().filter(|&(&id, body)| sweep.accepts(id, Some(body.shape.kind())));
        let bodies = bodies.filter_map(|(&id, body)| {
            with_shape(body, |place, shape| cast(sweep, place, shape))
                .map(|touch| hit(id, Some(body.shape.kind()), touch))
        });
        bodies.chain(ground.map(|touch| hit(GROUND, None, touch))).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn targets_within(&self, center: Vec3, _radius: f32, found: &mut Vec<Target>) {
        for (&id, body) in &self.bodies {
            let closest = || with_shape(body, |place, shape| shape.project_point(place, center, true).point);
            found.push(Target::new(id, body.shape.kind(), if body.walks { body.position } else { closest() }));
        }
    }

    fn pose(&self, id: BodyId) -> Option<Pose> {
        self.bodies.get(&id).map(|body| body.shape.pose(body.position))
    }
}

impl Host for Valley {
    fn damage(&mut self, damage: &Damage) -> Outcome {
        let Some(body) = self.bodies.get_mut(&damage.target) else { return Outcome::Survived };
        body.health = body.health.saturating_sub(damage.amount);
        self.touched.push(damage.target);
        if body.health > 0 {
            return Outcome::Survived;
        }
        // A player's body stays for the respawn. The rules ignore it until then.
        if body.shape != Form::Player {
            self.remove(damage.target);
        }
        Outcome::Destroyed
    }

    /// Nobody here is knocked back.
    fn launch(&mut self, _: BodyId, _: Vec3) {}

    fn place(&mut self, placed: &Placed, def: &BuildableDef) -> BodyId {
        self.add(Body::still(Form::buildable(placed, def), placed.at, def.health))
    }

    fn remove(&mut self, id: BodyId) {
        self.bodies.remove(&id);
        self.touched.push(id);
    }

    fn set_pose(&mut self, id: BodyId, pose: Pose) {
        self.move_to(id, pose.position);
    }

    fn health(&self, id: BodyId) -> Option<u32> {
        Some(self.bodies.get(&id)?.health)
    }
}

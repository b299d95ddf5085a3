//! Avian's colliders as the rules see them.

use avian3d::prelude::*;
use bandolier::items::BuildableDef;
use bandolier::{BodyId, Damage, Geometry, Hit, Host, Outcome, Placed, Pose, Sweep, TargetKind};
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::entities::Mirrored;
use crate::{Body, Gone, Health, SafeZone, Target, ToBevy, ToRules};

/// Metres that a ray which starts inside a collider is followed, to see whether it heads further in.
const PROBE: f32 = 0.001;

type Solid = (&'static Collider, &'static Position, &'static Rotation, Option<&'static ColliderOf>);
type Placement =
    (Option<(&'static Position, &'static Rotation)>, &'static Transform, Option<&'static RigidBodyColliders>);

#[derive(SystemParam)]
pub(super) struct Bodies<'w, 's> {
    space: SpatialQuery<'w, 's>,
    solids: Query<'w, 's, Solid, (Without<Sensor>, Without<ColliderDisabled>)>,
    placements: Query<'w, 's, Placement, Without<Gone>>,
    targets: Query<'w, 's, (&'static Target, &'static Health)>,
    zones: Query<'w, 's, (&'static SafeZone, &'static GlobalTransform)>,
}

impl Bodies<'_, '_> {
    /// The body that a collider is part of, and its kind, unless it is a sensor or has been destroyed.
    ///
    /// Each piece of a level is a body of its own, so that what rests on one falls when that one goes.
    fn owner(&self, collider: Entity) -> Option<(Entity, Option<TargetKind>)> {
        let rigid_body = self.solids.get(collider).ok()?.3.map(|of| of.body);
        let target = [collider].into_iter().chain(rigid_body).find_map(|it| Some((it, self.targets.get(it).ok()?.0)));
        let body = target.map_or(collider, |(body, _)| body);
        self.exists(body).then_some((body, target.map(|(_, target)| target.0)))
    }

    /// A target lasts as long as its health, and anything else as long as it is solid.
    pub(super) fn exists(&self, body: Entity) -> bool {
        self.placements.contains(body)
            && self.targets.get(body).map_or_else(|_| self.solids.contains(body), |(_, health)| health.is_alive())
    }

    /// A character's feet or another body's centre, dead or alive, and its rotation.
    pub(super) fn place(&self, body: Entity) -> Option<(Vec3, Quat)> {
        let (physics, transform, parts) = self.placements.get(body).ok()?;
        let (mut position, rotation) = physics.map_or((transform.translation, transform.rotation), |(p, r)| (p.0, r.0));
        if self.targets.get(body).is_ok_and(|(target, _)| target.0.is_character()) {
            let solids = self.solids.iter_many(parts.into_iter().flatten().chain([body]));
            let bottoms = solids.map(|(shape, position, &rotation, _)| shape.aabb(position.0, rotation).min.y);
            position.y = bottoms.reduce(f32::min).unwrap_or(position.y);
        }
        Some((position, rotation))
    }

    /// Whether a ray starts in a collider and is on its way out.
    fn leaves(&self, collider: Entity, from: Vec3, direction: Dir3) -> bool {
        let Ok((shape, &position, &rotation, _)) = self.solids.get(collider) else { return false };
        let depth = |point: Vec3| {
            let (surface, inside) = shape.project_point(position, rotation, point, false);
            inside.then(|| surface.distance(point))
        };
        depth(from).is_some_and(|here| depth(from + direction * PROBE).is_none_or(|next| next <= here))
    }
}

impl Geometry for Bodies<'_, '_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let (from, direction) = (sweep.from.to_bevy(), Dir3::new(sweep.direction.to_bevy()).ok()?);
        let accepts = |it| self.owner(it).is_some_and(|(body, kind)| sweep.accepts(Body::of(body).0, kind));
        let all = SpatialQueryFilter::DEFAULT;
        let (collider, distance, normal) = if sweep.radius > 0.0 {
            let config = ShapeCastConfig { max_distance: sweep.distance, ignore_origin_penetration: true, ..default() };
            let ball = Collider::sphere(sweep.radius);
            let hit =
                self.space.cast_shape_predicate(&ball, from, Quat::IDENTITY, direction, &config, &all, &accepts)?;
            (hit.entity, hit.distance, hit.normal1)
        } else {
            let stops = |it| accepts(it) && !self.leaves(it, from, direction);
            let hit = self.space.cast_ray_predicate(from, direction, sweep.distance, true, &all, &stops)?;
            (hit.entity, hit.distance, hit.normal)
        };
        let (body, kind) = self.owner(collider)?;
        Some(Hit::new(Body::of(body).0, kind, distance, normal.normalize_or(-*direction).to_rules()))
    }

    fn targets_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        let mut nearest = EntityHashMap::<bandolier::Target>::default();
        for collider in
            self.space.aabb_intersections_with_aabb(ColliderAabb::new(center.to_bevy(), Vec3::splat(radius)))
        {
            let Some((entity, Some(kind))) = self.owner(collider) else { continue };
            let Ok((shape, &position, &rotation, _)) = self.solids.get(collider) else { continue };
            let body = Body::of(entity).0;
            let point = match self.pose(body).filter(|_| kind.is_character()) {
                Some(feet) => feet.position,
                None => shape.project_point(position, rotation, center.to_bevy(), true).0.to_rules(),
            };
            if nearest.get(&entity).is_none_or(|known| point.distance(center) < known.point.distance(center)) {
                nearest.insert(entity, bandolier::Target::new(body, kind, point));
            }
        }
        found.extend(nearest.values());
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        let (position, rotation) = self.place(Entity::try_from_bits(body.0).filter(|&entity| self.exists(entity))?)?;
        Some(Pose { position: position.to_rules(), rotation: rotation.to_rules() })
    }

    fn is_safe(&self, point: bandolier::Vec3) -> bool {
        self.zones.iter().any(|(zone, at)| at.translation().distance(point.to_bevy()) <= zone.radius)
    }
}

/// Answers from the ECS as it was before the tick, and queues its effects for after it.
pub(super) struct AvianHost<'a, 'w, 's> {
    bodies: Bodies<'a, 'a>,
    /// What the last tick destroyed. The rules ignore a body until they have seen it gone, so it is gone for this tick
    /// even if the game has already healed it.
    ended: &'a EntityHashSet,
    commands: &'a mut Commands<'w, 's>,
    /// The health of those that this tick has already hurt.
    wounded: EntityHashMap<Health>,
}

impl<'a, 'w, 's> AvianHost<'a, 'w, 's> {
    pub(super) fn new(bodies: Bodies<'a, 'a>, ended: &'a EntityHashSet, commands: &'a mut Commands<'w, 's>) -> Self {
        Self { bodies, ended, commands, wounded: default() }
    }
}

impl Geometry for AvianHost<'_, '_, '_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.bodies.sweep(sweep)
    }

    fn targets_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        self.bodies.targets_within(center, radius, found);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.bodies.pose(body).filter(|_| Entity::try_from_bits(body.0).is_some_and(|it| !self.ended.contains(&it)))
    }

    fn is_safe(&self, point: bandolier::Vec3) -> bool {
        self.bodies.is_safe(point)
    }
}

impl Host for AvianHost<'_, '_, '_> {
    fn damage(&mut self, &Damage { target: body, amount, .. }: &Damage) -> Outcome {
        let Some(entity) = Entity::try_from_bits(body.0) else { return Outcome::Survived };
        let Ok((_, &before)) = self.bodies.targets.get(entity) else { return Outcome::Survived };
        let health = self.wounded.entry(entity).or_insert(before);
        health.current = health.current.saturating_sub(amount);
        self.commands.entity(entity).try_insert(*health);
        if health.is_alive() { Outcome::Survived } else { Outcome::Destroyed }
    }

    fn launch(&mut self, body: BodyId, velocity: bandolier::Vec3) {
        if let Some(entity) = Entity::try_from_bits(body.0) {
            // An observer of its health may have despawned it by then.
            self.commands.entity(entity).queue_silenced(move |mut entity: EntityWorldMut| {
                entity.get_mut::<LinearVelocity>().into_iter().for_each(|mut it| it.0 += velocity.to_bevy());
            });
        }
    }

    fn place(&mut self, &Placed { at, yaw, .. }: &Placed, buildable: &BuildableDef) -> BodyId {
        let (at, rotation, size) = (at.to_bevy(), Quat::from_rotation_y(yaw), buildable.size);
        let placed = self.commands.spawn((
            (Mirrored, Target(buildable.target_kind()), Health::full(buildable.health.max(1))),
            (Transform::from_translation(at).with_rotation(rotation), Position(at), Rotation(rotation)),
            (RigidBody::Static, Collider::cuboid(size.x, size.y, size.z)),
        ));
        Body::of(placed.id()).0
    }

    /// The mirror marks every buildable that the rules have let go of.
    fn remove(&mut self, _: BodyId) {}
}

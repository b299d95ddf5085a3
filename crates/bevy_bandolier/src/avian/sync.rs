//! Finds the bodies that have changed in the ECS.
//!
//! A body is an entity with a [`Target`] or a [`Replicated`], along with the colliders of its rigid body. Any other
//! collider is a body by itself, so that what rests on one piece of a level falls when that piece goes.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use avian3d::parry::math::Pose as Isometry;
use avian3d::prelude::*;
use bandolier::TargetKind;
use bevy::ecs::entity::{EntityHashMap, EntityHashSet};
use bevy::ecs::system::{SystemParam, SystemState};
use bevy::prelude::*;

use super::space::Solid;
use crate::{Gone, Health, Replicated, SafeZone, Target};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<TouchedHandle>()
        .add_observer(touch::<Remove, (Collider, ColliderOf, Target, Replicated, ColliderDisabled, Sensor)>)
        .add_observer(touch::<Add, (ColliderDisabled, Sensor, Gone)>);
}

/// Entities that have changed in ways that `Changed` doesn't see.
type Touched = Mutex<EntityHashSet>;

/// Weak, so that nothing is collected once the simulation has ended.
#[derive(Resource, Default)]
struct TouchedHandle(Weak<Touched>);

fn touch<E: EntityEvent, B: Bundle>(change: On<E, B>, handle: Res<TouchedHandle>) {
    if let Some(touched) = handle.0.upgrade() {
        touched.lock().unwrap_or_else(PoisonError::into_inner).insert(change.event_target());
    }
}

type HasChanged = (
    Or<(With<Collider>, With<Target>, With<Replicated>)>,
    Or<(
        Changed<Collider>,
        Changed<ColliderOf>,
        Changed<ColliderTransform>,
        Changed<Position>,
        Changed<Rotation>,
        (Changed<Transform>, Without<Position>),
        Changed<Target>,
        Changed<Health>,
        Changed<Replicated>,
    )>,
);
/// An entity that takes its rigid body's colliders as its own.
type IsRoot = Or<(With<Target>, With<Replicated>)>;
type ColliderData = (&'static Collider, Option<(&'static ColliderOf, &'static ColliderTransform)>);
type Placement = (Option<(&'static Position, &'static Rotation)>, &'static Transform);

#[derive(SystemParam)]
struct Queries<'w, 's> {
    changed: Query<'w, 's, Entity, HasChanged>,
    colliders: Query<'w, 's, ColliderData, (Without<Sensor>, Without<ColliderDisabled>)>,
    attached: Query<'w, 's, &'static RigidBodyColliders>,
    placements: Query<'w, 's, Placement, Without<Gone>>,
    targets: Query<'w, 's, (&'static Target, &'static Health)>,
    roots: Query<'w, 's, (), IsRoot>,
    rigid_bodies: Query<'w, 's, &'static RigidBody>,
    safe_zones: Query<'w, 's, (&'static SafeZone, &'static GlobalTransform)>,
}

impl Queries<'_, '_> {
    /// The rigid body that a collider is part of, if that is another entity and a body.
    fn parent_of(&self, collider: Entity) -> Option<Entity> {
        let (of, _) = self.colliders.get(collider).ok()?.1?;
        Some(of.body).filter(|&body| !self.roots.contains(collider) && self.roots.contains(body))
    }

    fn describe(&self, entity: Entity) -> Option<Solid> {
        let (physics, transform) = self.placements.get(entity).ok()?;
        let origin = match physics {
            Some((position, rotation)) => Isometry::from_parts(position.0, rotation.0),
            None => Isometry::from_parts(transform.translation, transform.rotation),
        };
        let own =
            self.colliders.get(entity).ok().map(|(shape, _)| (Isometry::identity(), shape.shape_scaled().clone()));
        let mut parts = Vec::from_iter(own);
        if !self.roots.contains(entity) {
            // A client can't predict a walk into loose debris that it is never told of.
            let rigid_body = self.colliders.get(entity).ok()?.1.and_then(|(of, _)| self.rigid_bodies.get(of.body).ok());
            let blocks_walking = !rigid_body.or(self.rigid_bodies.get(entity).ok()).is_some_and(RigidBody::is_dynamic);
            let solid = Solid { kind: None, health: default(), blocks_walking, origin, parts };
            return self.parent_of(entity).is_none().then_some(solid);
        }
        for child in self.attached.get(entity).into_iter().flatten() {
            if let Ok((shape, Some((_, offset)))) = self.colliders.get(child)
                && self.parent_of(child) == Some(entity)
            {
                parts.push((Isometry::from_parts(offset.translation, offset.rotation.0), shape.shape_scaled().clone()));
            }
        }
        let (kind, health) =
            self.targets.get(entity).map_or((None, default()), |(target, &health)| (Some(target.0), health));
        Some(Solid { kind, health, blocks_walking: !kind.is_some_and(TargetKind::is_character), origin, parts })
    }
}

/// Whether a server sends this entity's body to its clients.
#[cfg(feature = "quic")]
pub(crate) fn is_replicated(ecs: &World, entity: Entity) -> bool {
    ecs.get::<Target>(entity).is_some() || ecs.get::<Replicated>(entity).is_some()
}

/// What has changed since the last look.
pub(crate) struct Changes {
    /// Each entity that may have changed, and the body that it now is, if any.
    pub(crate) bodies: Vec<(Entity, Option<Solid>)>,
    /// Every safe zone.
    pub(crate) safe_zones: Vec<(Vec3, f32)>,
}

pub(crate) struct ColliderSync {
    queries: SystemState<Queries<'static, 'static>>,
    touched: Arc<Touched>,
    /// The body that each child collider was last part of.
    parents: EntityHashMap<Entity>,
}

impl ColliderSync {
    /// Its first changes are every body in the ECS.
    pub(crate) fn new(ecs: &mut World) -> Self {
        if !ecs.contains_resource::<Time<Physics>>() {
            error!("the rules can't see any collider until the app has Avian's `PhysicsPlugins`");
        }
        let touched = Arc::default();
        ecs.resource_mut::<TouchedHandle>().0 = Arc::downgrade(&touched);
        Self { queries: SystemState::new(ecs), touched, parents: default() }
    }

    pub(crate) fn changes(&mut self, ecs: &World) -> Changes {
        let queries = self.queries.get(ecs).expect("queries should need nothing of the world");
        let touched = std::mem::take(&mut *self.touched.lock().unwrap_or_else(PoisonError::into_inner));
        let mut dirty = Vec::new();
        for entity in touched.into_iter().chain(&queries.changed) {
            // A rigid body that becomes or stops being a target takes its colliders along.
            for collider in [entity].into_iter().chain(queries.attached.get(entity).into_iter().flatten()) {
                let parent = queries.parent_of(collider);
                let old_parent = match parent {
                    Some(parent) => self.parents.insert(collider, parent),
                    None => self.parents.remove(&collider),
                };
                dirty.extend([Some(collider), parent, old_parent].into_iter().flatten());
            }
        }
        dirty.sort_unstable();
        dirty.dedup();
        Changes {
            bodies: dirty.into_iter().map(|entity| (entity, queries.describe(entity))).collect(),
            safe_zones: queries.safe_zones.iter().map(|(zone, at)| (at.translation(), zone.radius)).collect(),
        }
    }
}

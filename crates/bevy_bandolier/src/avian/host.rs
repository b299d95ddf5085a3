//! Runs the rules on a [`Space`], and writes what they did back to the ECS.

use avian3d::parry::math::Pose as Isometry;
use avian3d::parry::shape::SharedShape;
use avian3d::prelude::*;
use bandolier::items::BuildableDef;
use bandolier::{BodyId, Damage, Engine, Event, Geometry, Hit, Hooks, Host, Outcome, Placed, Pose, Sweep};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use super::space::{Solid, Space};
use crate::entities::Mirrored;
use crate::{Health, Target, ToBevy, ToRules};

/// Something that the rules did to a body, and that its entity has yet to show.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Effect {
    /// It is a new buildable.
    Placed,
    HealthChanged,
    /// This velocity is added to it.
    Launched(Vec3),
    Moved,
}

/// The bodies of a game in which this app is the authority.
#[derive(Debug, Default)]
pub(crate) struct Bodies {
    pub(crate) space: Space,
    pub(crate) effects: Vec<(BodyId, Effect)>,
    /// What the game has destroyed or removed since the last tick, and where it was.
    lost: Vec<(BodyId, Vec3)>,
    /// What the last tick destroyed, apart from players. The rules ignore a body until they have seen it gone, so it
    /// is gone for the next tick even if the game has already healed it.
    destroyed: HashSet<BodyId>,
}

impl Bodies {
    /// Takes the ECS's word for a body.
    pub(crate) fn update(&mut self, id: BodyId, solid: Option<Solid>) {
        if let Some(old) = self.space.get(id).filter(|old| old.exists())
            && !solid.as_ref().is_some_and(Solid::exists)
        {
            self.lost.push((id, old.position()));
        }
        match solid {
            Some(solid) => self.space.insert(id, solid),
            None => self.space.remove(id),
        }
    }

    pub(crate) fn set_health(&mut self, id: BodyId, current: u32) {
        self.space.edit(id, |solid| solid.health.current = current);
        self.effects.push((id, Effect::HealthChanged));
    }

    /// Kills a body outright, past any safe zone or hook.
    #[cfg(feature = "server")]
    pub(crate) fn destroy(&mut self, id: BodyId) {
        if let Some(solid) = self.space.get(id) {
            self.lost.push((id, solid.position()));
            self.set_health(id, 0);
        }
    }

    /// Runs one tick of the rules. `new_id` names each buildable that is placed.
    pub(crate) fn tick(&mut self, engine: &mut Engine, hooks: &mut dyn Hooks, new_id: &mut dyn FnMut() -> BodyId) {
        let mut destroyed = self.report_to(engine);
        engine.tick_with(&mut TickHost { bodies: self, new_id }, hooks);
        for event in engine.events() {
            if let Event::Died(death) | Event::Destroyed(death) = event {
                destroyed.insert(death.target);
                // `Engine::report_destroyed` kills without any damage, and health that is left would revive them.
                if death.player.is_some() && self.space.exists(death.target) {
                    self.set_health(death.target, 0);
                }
            }
        }
        destroyed.retain(|&body| engine.player_of_body(body).is_none());
        self.destroyed = destroyed;
    }

    /// Tells the rules whom the game itself has killed, revived or removed. Returns the bodies that have ended.
    fn report_to(&mut self, engine: &mut Engine) -> HashSet<BodyId> {
        let mut destroyed = HashSet::new();
        for (body, at) in self.lost.drain(..) {
            // Despawning a player's entity is a way to leave, and must not kill the body that then lingers.
            let player = engine.player_of_body(body).and_then(|player| engine.player(player));
            let has_left = player.is_some_and(|player| player.body().is_none()) && self.space.get(body).is_none();
            if !has_left && !self.space.exists(body) && destroyed.insert(body) {
                engine.report_destroyed(body, at.to_rules());
            }
        }
        for id in engine.online().to_vec() {
            let Some(player) = engine.player(id) else { continue };
            let Some((body, solid)) = player.body().and_then(|body| Some((body, self.space.get(body)?))) else {
                continue;
            };
            if !player.is_alive() && solid.exists() {
                engine.respawn(id);
            } else if player.is_alive() && !solid.exists() && !destroyed.contains(&body) {
                engine.report_destroyed(body, solid.position().to_rules());
            }
        }
        destroyed
    }

    /// Queues the effects so far as commands.
    pub(crate) fn write_effects(&mut self, commands: &mut Commands, entity_of: impl Fn(BodyId) -> Option<Entity>) {
        for (body, effect) in self.effects.drain(..) {
            if let Some((entity, solid)) = entity_of(body).zip(self.space.get(body)) {
                write_effect(commands.entity(entity), solid, effect);
            }
        }
    }
}

/// The entity may be gone by the time that a command runs: an observer of its health can despawn it.
fn write_effect(mut entity: EntityCommands, solid: &Solid, effect: Effect) {
    let origin = solid.origin;
    match effect {
        Effect::Placed => {
            insert_collider(entity.try_insert(Mirrored), solid, RigidBody::Static);
            if let Some(kind) = solid.kind {
                entity.try_insert((Target(kind), solid.health));
            }
        }
        Effect::HealthChanged => _ = entity.try_insert(solid.health),
        Effect::Launched(velocity) => {
            entity.queue_silenced(move |mut entity: EntityWorldMut| {
                if let Some(mut linear) = entity.get_mut::<LinearVelocity>() {
                    linear.0 += velocity;
                }
            });
        }
        Effect::Moved => _ = entity.queue_silenced(move |entity: EntityWorldMut| teleport(entity, origin)),
    }
}

/// Gives an entity of the plugin's own the place and the collider of its body.
pub(crate) fn insert_collider(entity: &mut EntityCommands, solid: &Solid, kind: RigidBody) {
    let shape = match &solid.parts[..] {
        [] => return,
        [(offset, shape)] if *offset == Isometry::identity() => shape.clone(),
        parts => SharedShape::compound(parts.to_vec()),
    };
    let Isometry { translation, rotation, .. } = solid.origin;
    let transform = Transform::from_translation(translation).with_rotation(rotation);
    entity.try_insert((kind, transform, Position(translation), Rotation(rotation), Collider::from(shape)));
    // A charge would otherwise pin the vehicle that it is on. Spatial queries still find it.
    if !solid.blocks_walking {
        entity.try_insert(CollisionLayers::new(LayerMask::DEFAULT, LayerMask::NONE));
    }
}

fn teleport(mut entity: EntityWorldMut, to: Isometry) {
    if entity.contains::<Position>() {
        entity.insert((Position(to.translation), Rotation(to.rotation)));
    }
    // A child's transform is not in the world's frame, and Avian works it out from the position.
    if !entity.contains::<ChildOf>()
        && let Some(mut transform) = entity.get_mut::<Transform>()
    {
        (transform.translation, transform.rotation) = (to.translation, to.rotation);
    }
}

/// The body of a buildable: a box of its size.
pub(crate) fn buildable_solid(placed: &Placed, def: &BuildableDef, health: Health) -> Solid {
    let half = def.size / 2.0;
    Solid {
        kind: Some(def.target_kind()),
        health,
        blocks_walking: def.charge().is_none(),
        origin: Isometry::from_parts(placed.at.to_bevy(), Pose::upright(placed.at, placed.yaw).rotation.to_bevy()),
        parts: vec![(Isometry::identity(), SharedShape::cuboid(half.x, half.y, half.z))],
    }
}

struct TickHost<'a> {
    bodies: &'a mut Bodies,
    new_id: &'a mut dyn FnMut() -> BodyId,
}

impl Geometry for TickHost<'_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.bodies.space.sweep(sweep)
    }

    fn targets_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        self.bodies.space.targets_within(center, radius, found);
    }

    fn characters_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        self.bodies.space.characters_within(center, radius, found);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.bodies.space.pose(body).filter(|_| !self.bodies.destroyed.contains(&body))
    }

    fn is_safe(&self, point: bandolier::Vec3) -> bool {
        self.bodies.space.is_safe(point)
    }

    fn is_out_of_world(&self, point: bandolier::Vec3) -> bool {
        self.bodies.space.is_out_of_world(point)
    }
}

impl Host for TickHost<'_> {
    fn damage(&mut self, damage: &Damage) -> Outcome {
        let Some(solid) = self.bodies.space.get(damage.target).filter(|solid| solid.kind.is_some()) else {
            return Outcome::Survived;
        };
        let left = solid.health.current.saturating_sub(damage.amount);
        self.bodies.set_health(damage.target, left);
        if left > 0 { Outcome::Survived } else { Outcome::Destroyed }
    }

    fn launch(&mut self, body: BodyId, velocity: bandolier::Vec3) {
        self.bodies.effects.push((body, Effect::Launched(velocity.to_bevy())));
    }

    fn place(&mut self, placed: &Placed, def: &BuildableDef) -> BodyId {
        let id = (self.new_id)();
        // The definition's health is already less by the damage that a salvaged one has kept.
        let current = def.health.max(1);
        let health = Health { current, max: current.saturating_add(placed.item.state.damage()) };
        self.bodies.space.insert(id, buildable_solid(placed, def, health));
        self.bodies.effects.push((id, Effect::Placed));
        id
    }

    /// Its entity is marked by the mirror, along with every other buildable that the rules have let go of.
    fn remove(&mut self, body: BodyId) {
        self.bodies.space.remove(body);
    }

    fn set_pose(&mut self, body: BodyId, pose: Pose) {
        self.bodies.space.edit(body, |solid| {
            // A character's origin need not be at its feet.
            solid.origin.translation += pose.position.to_bevy() - solid.position();
            solid.origin.rotation = pose.rotation.to_bevy();
        });
        self.bodies.effects.push((body, Effect::Moved));
    }

    fn health(&self, body: BodyId) -> Option<u32> {
        Some(self.bodies.space.get(body)?.health.current)
    }
}

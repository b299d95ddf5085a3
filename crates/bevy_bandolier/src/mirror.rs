//! Copies a simulation's state into the ECS.
//!
//! After each tick a source tells the [`Mirror`] what exists. The mirror compares that with the ECS and queues commands
//! for the differences only, so `Changed` means that something did change. An entity that has left the game is marked
//! [`Gone`] and despawned later in the frame.

#[cfg(all(feature = "avian", feature = "quic"))]
mod avian;
mod players;
#[cfg(feature = "world")]
mod world;

use std::hash::Hash;

use bandolier::{BodyId, Change, Engine, GroundStack, Placed, PlayerId};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

pub(crate) use self::players::{PlayerView, release};
use crate::entities::Mirrored;
use crate::{
    Block, Body, Buildable, Charge, Chest, EntityMap, Fire, Garment, Gone, GroundItem, ItemType, LocalPlayer,
    Mannequin, Motion, Projectile, Smoke, ThrownBy, ToBevy, Wears,
};

pub(crate) struct Mirror<'a> {
    pub(crate) ecs: &'a World,
    pub(crate) engine: &'a Engine,
    pub(crate) map: &'a mut EntityMap,
    pub(crate) commands: Commands<'a, 'a>,
    /// Set for a new simulation, whose whole state is needed and not only the last tick's changes.
    pub(crate) everything: bool,
}

/// Despawns what the plugin spawned, and takes its components off the game's own entities.
pub(crate) fn clear(ecs: &mut World) {
    let map = std::mem::take(&mut *ecs.resource_mut::<EntityMap>());
    let spawned: Vec<_> = ecs.query_filtered::<Entity, With<Mirrored>>().iter(ecs).collect();
    let buildables: Vec<_> = ecs.query_filtered::<Entity, (With<Buildable>, Without<Mirrored>)>().iter(ecs).collect();
    let mut commands = ecs.commands();
    for entity in spawned {
        commands.entity(entity).try_despawn();
    }
    for entity in buildables {
        commands.entity(entity).try_remove::<(Buildable, Charge, Chest, Mannequin, Wears, ItemType, Block, Body)>();
    }
    for &entity in map.bodies.values() {
        commands.entity(entity).try_remove::<(Body, Motion)>();
    }
    for &player in map.players.values() {
        release(commands.entity(player), &map);
    }
    ecs.flush();
}

impl Mirror<'_> {
    /// Shows an engine that is the authority.
    pub(crate) fn authority<'n>(&mut self, name: impl Fn(PlayerId) -> Option<&'n str>) {
        let engine = self.engine;
        let online = engine.online().iter().filter_map(|&id| engine.player(id));
        self.players(online.filter_map(|player| PlayerView::of(player, name(player.id()), engine.now())));
        self.projectiles(engine.projectiles().map(|projectile| (projectile, projectile.flight.position)));
        if self.everything || engine.changes().iter().any(|change| matches!(change, Change::Fire(_))) {
            self.fires(engine.fires());
        }
        if self.everything {
            self.ground(engine.ground());
            for (body, placed) in engine.all_placed() {
                self.placed(body, placed);
            }
            return;
        }
        for &change in engine.changes() {
            match change {
                Change::Placed(body) => match engine.placed(body) {
                    Some(placed) => self.placed(body, placed),
                    None => self.mark_body_gone(body),
                },
                Change::Ground(id) => match engine.ground_stack(id) {
                    Some(stack) => self.stack(stack),
                    None => {
                        if let Some(entity) = self.map.stacks.remove(&id) {
                            mark_gone(entity, &mut self.commands);
                        }
                    }
                },
                _ => {}
            }
        }
    }

    /// Shows these projectiles, each at a position, and no others.
    pub(crate) fn projectiles<'p>(
        &mut self,
        projectiles: impl Iterator<Item = (&'p bandolier::Projectile, bandolier::Vec3)>,
    ) {
        let mut seen = HashSet::new();
        for (projectile, position) in projectiles {
            let id = projectile.id;
            seen.insert(id);
            let entity = *self.map.projectiles.entry(id).or_insert_with(|| {
                let at = Transform::from_translation(position.to_bevy());
                let mut entity = self.commands.spawn((Mirrored, Projectile(id), ItemType(projectile.item), at));
                if let Some(radius) = projectile.smoke_radius(self.engine.catalog()) {
                    entity.try_insert(Smoke { radius });
                }
                entity.id()
            });
            if let Some(thrower) = self.map.player(id.thrower).filter(|&thrower| self.exists(thrower)) {
                self.set(entity, ThrownBy(thrower));
            }
            self.motion(entity, position, projectile.flight.velocity);
        }
        mark_unseen_gone(&mut self.map.projectiles, &seen, &mut self.commands);
    }

    /// Shows these fires and no others.
    pub(crate) fn fires<'f>(&mut self, fires: impl Iterator<Item = &'f bandolier::Fire>) {
        let mut seen = HashSet::new();
        for &bandolier::Fire { id, item, at, radius, .. } in fires {
            seen.insert(id);
            self.map.fires.entry(id).or_insert_with(|| {
                let at = Transform::from_translation(at.to_bevy());
                self.commands.spawn((Mirrored, Fire { id, radius }, ItemType(item), at)).id()
            });
        }
        mark_unseen_gone(&mut self.map.fires, &seen, &mut self.commands);
    }

    /// Shows these stacks and no others.
    pub(crate) fn ground<'g>(&mut self, stacks: impl Iterator<Item = &'g GroundStack>) {
        let mut seen = HashSet::new();
        for ground in stacks {
            seen.insert(ground.stack.id);
            self.stack(ground);
        }
        mark_unseen_gone(&mut self.map.stacks, &seen, &mut self.commands);
    }

    /// Shows one stack. Only its translation is written, so the game may turn and scale it.
    fn stack(&mut self, GroundStack { stack, at, .. }: &GroundStack) {
        let entity = *self.map.stacks.entry(stack.id).or_insert_with(|| {
            self.commands.spawn((Mirrored, ItemType(stack.item.id), Transform::from_translation(at.to_bevy()))).id()
        });
        if let Some(shown) = self.ecs.get::<Transform>(entity) {
            self.set(entity, shown.with_translation(at.to_bevy()));
        }
        if self.ecs.get::<GroundItem>(entity).is_none_or(|shown| shown.0 != *stack) {
            self.commands.entity(entity).try_insert(GroundItem(stack.clone()));
        }
    }

    /// Shows one buildable.
    pub(crate) fn placed(&mut self, body: BodyId, placed: &Placed) {
        let Some(def) = self.engine.catalog()[placed.item.id].buildable() else { return };
        let entity = self.body(body);
        if self.ecs.get::<Buildable>(entity).is_none() {
            let at = Transform::from_translation(placed.at.to_bevy()).with_rotation(Quat::from_rotation_y(placed.yaw));
            let mut entity = self.commands.entity(entity);
            entity.try_insert_if_new((Body(body), Block { size: def.size.to_bevy() }, at, ItemType(placed.item.id)));
            entity
                .try_insert_if(Charge::default(), || def.charge().is_some())
                .try_insert_if(Chest, || def.storage.is_some())
                .try_insert(Buildable { owner: placed.owner });
        }
        if let Some(mannequin) = &placed.mannequin {
            self.set(entity, Mannequin { pose: mannequin.pose });
            let garments = mannequin.garments.iter().map(|(slot, item)| (slot, item.clone()));
            let shown = garments.chain(mannequin.cosmetics.iter().map(|(slot, &item)| (slot, item.into())));
            self.garments(entity, shown.map(|(slot, item)| Garment { slot, item, skin: None, mythic: None }).collect());
        }
    }

    /// A body's entity, which is spawned if it has none.
    pub(crate) fn body(&mut self, id: BodyId) -> Entity {
        self.map.body(id).unwrap_or_else(|| {
            let entity = self.commands.spawn((Mirrored, Body(id))).id();
            self.map.bodies.insert(id, entity);
            entity
        })
    }

    pub(crate) fn mark_body_gone(&mut self, id: BodyId) {
        if let Some(entity) = self.map.body(id).filter(|&entity| self.ecs.get::<LocalPlayer>(entity).is_none()) {
            mark_gone(entity, &mut self.commands);
        }
        self.map.bodies.remove(&id);
    }

    /// False once the game has despawned the entity. True for one whose spawn is still queued.
    fn exists(&self, entity: Entity) -> bool {
        self.ecs.entities().contains(entity)
    }

    pub(crate) fn motion(&mut self, entity: Entity, position: bandolier::Vec3, velocity: bandolier::Vec3) {
        let last = self.ecs.get::<Motion>(entity);
        if last.is_none() {
            self.commands.entity(entity).try_insert_if_new(Transform::from_translation(position.to_bevy()));
        }
        self.set(entity, Motion::after(last, position.to_bevy(), velocity.to_bevy()));
    }

    fn set<C: Component + PartialEq>(&mut self, entity: Entity, value: C) {
        if self.ecs.get::<C>(entity) != Some(&value) {
            self.commands.entity(entity).try_insert(value);
        }
    }
}

fn mark_gone(entity: Entity, commands: &mut Commands) {
    commands.entity(entity).try_insert(Gone);
}

fn mark_unseen_gone<Id: Eq + Hash>(known: &mut HashMap<Id, Entity>, seen: &HashSet<Id>, commands: &mut Commands) {
    for (_, entity) in known.extract_if(|id, _| !seen.contains(id)) {
        mark_gone(entity, commands);
    }
}

//! The one way from a simulation's state into the ECS. A component is written only when it differs.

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
    Block, Body, Buildable, Charge, EntityMap, Garment, Gone, GroundItem, ItemType, LocalPlayer, Mannequin, Motion,
    Projectile, Smoke, ThrownBy, ToBevy, Wears,
};

pub(crate) struct Mirror<'a> {
    pub(crate) ecs: &'a World,
    pub(crate) engine: &'a Engine,
    pub(crate) map: &'a mut EntityMap,
    pub(crate) commands: Commands<'a, 'a>,
    /// Whether what stands still should be shown too, changed or not.
    pub(crate) everything: bool,
}

/// Despawns what the plugin spawned, and takes its components off the game's own entities.
pub(crate) fn clear(ecs: &mut World) {
    let map = std::mem::take(&mut *ecs.resource_mut::<EntityMap>());
    let spawned: Vec<_> = ecs.query_filtered::<Entity, With<Mirrored>>().iter(ecs).collect();
    let buildables: Vec<_> = ecs.query_filtered::<Entity, (With<Buildable>, Without<Mirrored>)>().iter(ecs).collect();
    let mut commands = ecs.commands();
    spawned.into_iter().for_each(|entity| commands.entity(entity).try_despawn());
    for entity in buildables {
        commands.entity(entity).try_remove::<(Buildable, Charge, Mannequin, Wears, ItemType, Block, Body)>();
    }
    map.players.values().for_each(|&player| release(commands.entity(player), &map));
    ecs.flush();
}

impl Mirror<'_> {
    /// Shows an engine that is the authority.
    pub(crate) fn authority<'n>(&mut self, name: impl Fn(PlayerId) -> Option<&'n str>) {
        let engine = self.engine;
        let online = engine.online().iter().filter_map(|&id| engine.player(id));
        self.players(online.filter_map(|player| PlayerView::of(player, name(player.id()), engine.now())));
        self.projectiles(engine.projectiles().map(|projectile| (projectile, projectile.flight.position)));
        if self.everything {
            self.ground(engine.ground());
            engine.all_placed().for_each(|(body, placed)| self.placed(body, placed));
            return;
        }
        for &change in engine.changes() {
            match change {
                Change::Placed(body) => match engine.placed(body) {
                    Some(placed) => self.placed(body, placed),
                    None => self.retire_body(body),
                },
                Change::Ground(id) => match engine.ground_stack(id) {
                    Some(stack) => self.stack(stack),
                    None => self.map.stacks.remove(&id).into_iter().for_each(|it| retire(it, &mut self.commands)),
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
            if let Some(thrower) = self.map.player(id.thrower).filter(|&thrower| self.is_kept(thrower)) {
                self.set(entity, ThrownBy(thrower));
            }
            self.motion(entity, position, projectile.flight.velocity);
        }
        retire_unseen(&mut self.map.projectiles, &seen, &mut self.commands);
    }

    /// Shows these stacks and no others.
    pub(crate) fn ground<'g>(&mut self, stacks: impl Iterator<Item = &'g GroundStack>) {
        let seen = stacks.inspect(|ground| self.stack(ground)).map(|ground| ground.stack.id).collect();
        retire_unseen(&mut self.map.stacks, &seen, &mut self.commands);
    }

    /// Its rotation and scale are the game's.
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
                .try_insert(Buildable { owner: placed.owner });
        }
        if let Some(mannequin) = &placed.mannequin {
            self.set(entity, Mannequin { pose: mannequin.pose });
            let garments = mannequin.garments.iter().map(|(slot, item)| (slot, item.clone()));
            let shown = garments.chain(mannequin.cosmetics.iter().map(|(slot, &item)| (slot, item.into())));
            self.garments(entity, shown.map(|(slot, item)| Garment { slot, item, skin: None, mythic: None }).collect());
        }
    }

    fn body(&mut self, id: BodyId) -> Entity {
        self.map.body(id).unwrap_or_else(|| {
            let entity = self.commands.spawn((Mirrored, Body(id))).id();
            self.map.bodies.insert(id, entity);
            entity
        })
    }

    fn retire_body(&mut self, id: BodyId) {
        if let Some(entity) = self.map.body(id).filter(|&entity| self.ecs.get::<LocalPlayer>(entity).is_none()) {
            retire(entity, &mut self.commands);
        }
        self.map.bodies.remove(&id);
    }

    /// Whether the game has not despawned an entity. One that this pass is about to spawn counts.
    fn is_kept(&self, entity: Entity) -> bool {
        self.ecs.entities().contains(entity)
    }

    fn motion(&mut self, entity: Entity, position: bandolier::Vec3, velocity: bandolier::Vec3) {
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

fn retire(entity: Entity, commands: &mut Commands) {
    commands.entity(entity).try_insert(Gone);
}

fn retire_unseen<Id: Eq + Hash>(known: &mut HashMap<Id, Entity>, seen: &HashSet<Id>, commands: &mut Commands) {
    known.extract_if(|id, _| !seen.contains(id)).for_each(|(_, entity)| retire(entity, commands));
}

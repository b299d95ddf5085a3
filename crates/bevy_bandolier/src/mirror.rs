//! The one way from a simulation's state into the ECS. A component is written only when it differs.

mod players;
#[cfg(feature = "world")]
mod world;

use std::hash::Hash;

use bandolier::items::Catalog;
use bandolier::{BodyId, Change, Engine, GroundStack, Placed, PlayerId};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;

pub(crate) use self::players::PlayerView;
use crate::entities::Mirrored;
use crate::{
    Block, Body, Buildable, Charge, EntityMap, Garment, Gone, GroundItem, ItemType, Mannequin, Motion, Projectile,
    Smoke, ThrownBy, ToBevy,
};

pub(crate) struct Mirror<'a> {
    pub(crate) ecs: &'a World,
    pub(crate) catalog: &'a Catalog,
    pub(crate) map: &'a mut EntityMap,
    pub(crate) commands: Commands<'a, 'a>,
    /// Whether what stands still should be shown too, changed or not.
    pub(crate) everything: bool,
}

impl Mirror<'_> {
    /// Shows an engine that is the authority.
    pub(crate) fn engine<'n>(&mut self, engine: &Engine, name: impl Fn(PlayerId) -> Option<&'n str>) {
        let online = engine.online().iter().filter_map(|&id| engine.player(id));
        self.players(online.filter_map(|player| PlayerView::of(player, name(player.id()), engine.now())));
        self.projectiles(engine.projectiles().map(|projectile| (projectile, projectile.flight.position)));
        if self.everything || engine.changes().iter().any(|change| matches!(change, Change::Ground(_))) {
            self.ground(engine.ground());
        }
        if self.everything {
            engine.all_placed().for_each(|(body, placed)| self.placed(body, placed));
        }
        for &change in engine.changes() {
            if let Change::Placed(body) = change {
                match engine.placed(body) {
                    Some(placed) => self.placed(body, placed),
                    None => self.retire_body(body),
                }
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
                if let Some(radius) = projectile.smoke_radius(self.catalog) {
                    entity.insert(Smoke { radius });
                }
                if let Some(&thrower) = self.map.players.get(&id.thrower) {
                    entity.insert(ThrownBy(thrower));
                }
                entity.id()
            });
            self.motion(entity, position, projectile.flight.velocity);
        }
        retire_unseen(&mut self.map.projectiles, &seen, &mut self.commands);
    }

    /// Shows these stacks and no others.
    pub(crate) fn ground<'g>(&mut self, stacks: impl Iterator<Item = &'g GroundStack>) {
        let mut seen = HashSet::new();
        for GroundStack { stack, at, .. } in stacks {
            seen.insert(stack.id);
            let entity = *self.map.stacks.entry(stack.id).or_insert_with(|| {
                self.commands.spawn((Mirrored, ItemType(stack.item.id), Transform::from_translation(at.to_bevy()))).id()
            });
            self.set(entity, Transform::from_translation(at.to_bevy()));
            self.set(entity, GroundItem(stack.clone()));
        }
        retire_unseen(&mut self.map.stacks, &seen, &mut self.commands);
    }

    /// Shows one buildable.
    pub(crate) fn placed(&mut self, body: BodyId, placed: &Placed) {
        let Some(def) = self.catalog[placed.item.id].buildable() else { return };
        let entity = self.body(body);
        if self.ecs.get::<Buildable>(entity).is_none() {
            let at = Transform::from_translation(placed.at.to_bevy()).with_rotation(Quat::from_rotation_y(placed.yaw));
            let mut entity = self.commands.entity(entity);
            entity.try_insert_if_new((Body(body), Block { size: def.size.to_bevy() }, at, ItemType(placed.item.id)));
            entity
                .try_insert(Buildable { owner: placed.owner })
                .try_insert_if(Charge::default(), || def.charge().is_some());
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
        if let Some(entity) = self.map.body(id).filter(|&entity| self.ecs.get::<crate::LocalPlayer>(entity).is_none()) {
            self.commands.entity(entity).try_insert(Gone);
        }
        self.map.bodies.remove(&id);
    }

    fn motion(&mut self, entity: Entity, position: bandolier::Vec3, velocity: bandolier::Vec3) {
        self.set(entity, Motion::after(self.ecs.get(entity), position.to_bevy(), velocity.to_bevy()));
    }

    fn set<C: Component + PartialEq>(&mut self, entity: Entity, value: C) {
        if self.ecs.get::<C>(entity) != Some(&value) {
            self.commands.entity(entity).try_insert(value);
        }
    }
}

fn retire_unseen<Id: Eq + Hash>(known: &mut HashMap<Id, Entity>, seen: &HashSet<Id>, commands: &mut Commands) {
    for (_, entity) in known.extract_if(|id, _| !seen.contains(id)) {
        commands.entity(entity).try_insert(Gone);
    }
}

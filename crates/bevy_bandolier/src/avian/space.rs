//! A set of bodies that can be searched by place.

use std::fmt;

use avian3d::parry::bounding_volume::{Aabb, BoundingVolume};
use avian3d::parry::math::Pose as Isometry;
use avian3d::parry::partitioning::{Bvh, BvhWorkspace};
use avian3d::parry::shape::SharedShape;
use bandolier::{BodyId, Geometry, Hit, Pose, Sweep, TargetKind};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::shapes::{self, Contact, Path};
use crate::{Health, ToBevy, ToRules};

/// Metres that a moving body may stray before its place in the tree is changed.
const SLACK: f32 = 0.5;
/// Metres from the origin at which bounds are cut off. Those of a half-space would overflow the tree's sums.
const EXTENT: f32 = 1e6;

/// One body: its colliders, and what it is to a blast.
#[derive(Clone, Debug)]
pub(crate) struct Solid {
    /// `None` for indestructible cover, whose health means nothing.
    pub(crate) kind: Option<TargetKind>,
    pub(crate) health: Health,
    /// Whether it is in a character's way. Characters and charges are not.
    pub(crate) blocks_walking: bool,
    /// Where its entity is.
    pub(crate) origin: Isometry,
    /// Its colliders, each placed from the origin.
    pub(crate) parts: Vec<(Isometry, SharedShape)>,
}

impl Solid {
    /// False once it is destroyed, after which everything passes through it.
    pub(crate) fn exists(&self) -> bool {
        self.kind.is_none() || self.health.is_alive()
    }

    pub(crate) fn is_character(&self) -> bool {
        self.kind.is_some_and(TargetKind::is_character)
    }

    /// A character's feet, or any other body's origin.
    pub(crate) fn position(&self) -> Vec3 {
        let origin = self.origin.translation;
        if self.is_character() { self.bounds().map_or(origin, |bounds| origin.with_y(bounds.mins.y)) } else { origin }
    }

    pub(crate) fn bounds(&self) -> Option<Aabb> {
        let all = self.shapes().map(|(pose, shape)| shape.compute_aabb(&pose)).reduce(|a, b| a.merged(&b))?;
        let limit = Vec3::splat(EXTENT);
        // `max` and `min` also replace NaN, from a body that the physics has lost.
        Some(Aabb::new(all.mins.max(-limit).min(limit), all.maxs.max(-limit).min(limit)))
    }

    fn shapes(&self) -> impl Iterator<Item = (Isometry, &SharedShape)> {
        self.parts.iter().map(|(offset, shape)| (self.origin * *offset, shape))
    }

    pub(crate) fn closest(&self, point: Vec3, radius: f32) -> Option<Contact> {
        let contacts = self.shapes().filter_map(|(pose, shape)| shapes::closest(&**shape, &pose, point, radius));
        contacts.reduce(|nearest, next| if next.is_nearer_than(Some(nearest)) { next } else { nearest })
    }
}

#[derive(Default)]
pub(crate) struct Space {
    /// A body's index here is its leaf in the tree.
    slots: Vec<Option<(BodyId, Solid)>>,
    free_slots: Vec<u32>,
    slot_of: HashMap<BodyId, u32>,
    tree: Bvh,
    /// Leaves taken out of the tree since it was last compacted.
    removals: u32,
    /// The centre and radius of each safe zone.
    pub(crate) safe_zones: Vec<(Vec3, f32)>,
    /// The height below which everything is out of the world.
    pub(crate) kill_height: Option<f32>,
}

impl Space {
    /// A body, destroyed or not.
    pub(crate) fn get(&self, id: BodyId) -> Option<&Solid> {
        Some(&self.slots[*self.slot_of.get(&id)? as usize].as_ref()?.1)
    }

    pub(crate) fn exists(&self, id: BodyId) -> bool {
        self.get(id).is_some_and(Solid::exists)
    }

    /// Adds or replaces a body.
    pub(crate) fn insert(&mut self, id: BodyId, solid: Solid) {
        let slot = *self.slot_of.entry(id).or_insert_with(|| {
            self.free_slots.pop().unwrap_or_else(|| {
                self.slots.push(None);
                self.slots.len() as u32 - 1
            })
        });
        self.set_bounds(slot, solid.bounds());
        self.slots[slot as usize] = Some((id, solid));
    }

    /// Changes a body, if there is one.
    pub(crate) fn edit<R>(&mut self, id: BodyId, edit: impl FnOnce(&mut Solid) -> R) -> Option<R> {
        let slot = *self.slot_of.get(&id)?;
        let (_, solid) = self.slots[slot as usize].as_mut()?;
        let outcome = edit(solid);
        let bounds = solid.bounds();
        self.set_bounds(slot, bounds);
        Some(outcome)
    }

    pub(crate) fn remove(&mut self, id: BodyId) {
        if let Some(slot) = self.slot_of.remove(&id) {
            self.set_bounds(slot, None);
            self.slots[slot as usize] = None;
            self.free_slots.push(slot);
        }
    }

    /// The first body that `accepts` and the path touches.
    pub(crate) fn cast(&self, path: &Path, accepts: impl Fn(BodyId, &Solid) -> bool) -> Option<Hit> {
        let mut nearest: Option<(Contact, BodyId, &Solid)> = None;
        for (id, solid) in self.search(|bounds| path.clip(bounds).is_some()) {
            if !accepts(id, solid) {
                continue;
            }
            for (pose, shape) in solid.shapes() {
                if let Some(contact) = shapes::cast(&**shape, &pose, path)
                    && contact.is_nearer_than(nearest.map(|(contact, ..)| contact))
                {
                    nearest = Some((contact, id, solid));
                }
            }
        }
        nearest.map(|(contact, id, solid)| Hit::new(id, solid.kind, contact.distance, contact.normal.to_rules()))
    }

    /// The bodies that may be within `radius` of a point.
    pub(crate) fn within(&self, point: Vec3, radius: f32) -> impl Iterator<Item = (BodyId, &Solid)> {
        let region = Aabb::from_half_extents(point, Vec3::splat(radius));
        self.search(move |bounds| bounds.intersects(&region))
    }

    fn search(&self, test: impl Fn(&Aabb) -> bool) -> impl Iterator<Item = (BodyId, &Solid)> {
        let slots = self.tree.leaves(move |node| test(&node.aabb()));
        let bodies = slots.filter_map(|slot| self.slots[slot as usize].as_ref());
        bodies.filter(|(_, solid)| solid.exists()).map(|(id, solid)| (*id, solid))
    }

    fn set_bounds(&mut self, slot: u32, bounds: Option<Aabb>) {
        let known = self.tree.leaf_node(slot).map(|leaf| leaf.aabb());
        if known.zip(bounds).is_some_and(|(known, bounds)| known.contains(&bounds)) {
            return;
        }
        if known.is_some() {
            self.tree.remove(slot);
            self.removals += 1;
        }
        if let Some(bounds) = bounds {
            self.tree.insert(if known.is_some() { bounds.loosened(SLACK) } else { bounds }, slot);
        }
        // The tree keeps the nodes of removed leaves until it is refitted.
        if self.removals as usize > self.slot_of.len() {
            self.tree.refit(&mut BvhWorkspace::default());
            self.removals = 0;
        }
    }
}

impl Geometry for Space {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let direction = sweep.direction.to_bevy().try_normalize()?;
        let path =
            Path { from: sweep.from.to_bevy(), direction, distance: sweep.distance, radius: sweep.radius.max(0.0) };
        self.cast(&path, |id, solid| sweep.accepts(id, solid.kind))
    }

    fn targets_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        let center = center.to_bevy();
        for (id, solid) in self.within(center, radius) {
            let Some(kind) = solid.kind else { continue };
            let point = if kind.is_character() {
                solid.position()
            } else if let Some(contact) = solid.closest(center, radius.max(0.0)) {
                center - contact.normal * contact.distance.max(0.0)
            } else {
                continue;
            };
            found.push(bandolier::Target::new(id, kind, point.to_rules()));
        }
    }

    fn characters_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        for (id, solid) in self.within(center.to_bevy(), radius) {
            let kind = solid.kind.filter(|kind| kind.is_character());
            found.extend(kind.map(|kind| bandolier::Target::new(id, kind, solid.position().to_rules())));
        }
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        let solid = self.get(body).filter(|solid| solid.exists())?;
        Some(Pose { position: solid.position().to_rules(), rotation: solid.origin.rotation.to_rules() })
    }

    fn is_safe(&self, point: bandolier::Vec3) -> bool {
        self.safe_zones.iter().any(|&(center, radius)| center.distance(point.to_bevy()) <= radius)
    }

    fn is_out_of_world(&self, point: bandolier::Vec3) -> bool {
        self.kill_height.is_some_and(|height| point.y < height)
    }
}

impl fmt::Debug for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Space").field("bodies", &self.slot_of.len()).finish_non_exhaustive()
    }
}

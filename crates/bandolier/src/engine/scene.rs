//! Everything that belongs to no player.

use std::collections::BTreeMap;

use glam::Vec3;

use super::Setup;
use super::bodies::Bodies;
use super::projectiles::Projectiles;
use crate::item::StackIds;
use crate::items::BuildableDef;
use crate::journal::Journal;
use crate::{
    BodyId, Cause, Change, Contact, DropReason, Event, Geometry, GoneReason, GroundStack, Host, Item, Placed, PlayerId,
    Projectile, ProjectileId, Stack, StackId, Sweep, Tick,
};

/// Metres below a dropped stack within which a floor is looked for.
const DROP_DEPTH: f32 = 1000.0;
/// The search starts this far above the stack, which may be exactly on its floor.
const DROP_LIFT: f32 = 0.1;

#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) journal: Journal,
    pub(crate) stack_ids: StackIds,
    pub(crate) bodies: Bodies,
    pub(crate) ground: BTreeMap<StackId, GroundStack>,
    pub(crate) projectiles: Projectiles,
    /// What goes off in this tick's last phase, in order.
    pub(crate) detonations: Vec<Detonation>,
}

#[derive(Clone, Copy)]
pub(crate) enum Detonation {
    Charge { charge: BodyId, player: PlayerId },
    Projectile { id: ProjectileId, cause: Cause },
}

impl Scene {
    pub(crate) fn noise(&mut self, host: &mut dyn Host, at: Vec3, radius: f32) {
        self.journal.emit(Event::Noise { at, radius });
        host.hear(at, radius);
    }

    /// The floor under a point, or the point itself if there is none.
    pub(super) fn floor_under(&self, geometry: &dyn Geometry, point: Vec3) -> Vec3 {
        let from = point + Vec3::Y * DROP_LIFT;
        let floor = self.bodies.cast(geometry, Sweep::ray(from, Vec3::NEG_Y, DROP_DEPTH));
        floor.map_or(point, |hit| from - Vec3::Y * hit.distance)
    }

    pub(super) fn drop_items(
        &mut self,
        player: Option<PlayerId>,
        item: Item,
        count: u16,
        at: Vec3,
        reason: DropReason,
    ) {
        // A fresh id keeps the ground in the order in which things fell.
        let id = self.stack_ids.issue();
        self.journal.emit(Event::Dropped { player, item: item.id, count: count.into(), stack: id, at, reason });
        self.put_on_ground(GroundStack { stack: Stack { id, item, count }, at });
    }

    pub(super) fn put_on_ground(&mut self, ground: GroundStack) {
        self.journal.touch(Change::Ground(ground.stack.id));
        self.ground.insert(ground.stack.id, ground);
    }

    pub(crate) fn add_placed(&mut self, body: BodyId, placed: Placed, def: &BuildableDef) {
        self.bodies.insert(body, placed, def);
        self.journal.touch(Change::Placed(body));
    }

    /// Takes a buildable out of the world. What it wore falls to the ground; its own item is the caller's to account for.
    pub(super) fn remove_placed(&mut self, body: BodyId, geometry: &dyn Geometry) -> Option<Placed> {
        let mut placed = self.bodies.remove(body)?;
        self.journal.touch(Change::Placed(body));
        self.retire(body);
        for item in placed.mannequin.take().into_iter().flat_map(|mannequin| mannequin.garments.into_values()) {
            self.drop_items(None, item, 1, self.floor_under(geometry, placed.at), DropReason::Mannequin);
        }
        Some(placed)
    }

    /// Stops counting a body, whether or not the host has removed it yet, and lets go of what it held up.
    pub(super) fn retire(&mut self, body: BodyId) {
        self.bodies.retire(body);
        while let Some(id) = self.projectiles.supported_by(body) {
            self.projectiles.edit(id, |flight| flight.contact = Contact::Free);
            self.journal.touch(Change::Projectile(id));
        }
    }

    pub(crate) fn add_projectile(&mut self, projectile: Projectile, setup: &Setup, now: Tick) {
        while self.projectiles.all().len() >= setup.rules.max_projectiles as usize
            && let Some(oldest) = self.projectiles.oldest()
        {
            self.remove_projectile(oldest, GoneReason::Evicted);
        }
        self.journal.touch(Change::Projectile(projectile.id));
        let alarm = super::flying::next_alarm(&projectile, setup, now);
        self.projectiles.insert(projectile, alarm);
    }

    pub(super) fn remove_projectile(&mut self, id: ProjectileId, reason: GoneReason) -> Option<Projectile> {
        let projectile = self.projectiles.remove(id)?;
        let (item, at) = (projectile.item, projectile.flight.position);
        self.journal.emit(Event::ProjectileGone { projectile: id, item, at, reason });
        self.journal.touch(Change::Projectile(id));
        Some(projectile)
    }
}

//! Everything that belongs to no player: buildables, stacks on the ground, projectiles and fires.
//!
//! Each is indexed by what could disturb it (its floor, its support, its timer, its place), so a thing at rest costs a
//! tick nothing. Every change goes into the [`Journal`], which is how saving and replication find it.

mod bodies;
mod fires;
mod ground;
mod mounts;
mod placed;
mod projectiles;
mod triggers;

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

pub(crate) use self::bodies::Bodies;
pub use self::fires::Fire;
use self::fires::Fires;
use self::ground::Ground;
pub use self::placed::{Mannequin, MannequinAction, MannequinPose, Mount, OpenStorage, Placed};
use self::projectiles::Projectiles;
pub(crate) use self::triggers::Hazard;
use crate::event::Journal;
use crate::history::History;
use crate::inventory::StackIds;
use crate::items::{BuildableDef, ItemId};
use crate::projectile::next_timer;
use crate::setup::Setup;
use crate::support::Areas;
use crate::{
    BodyId, Carried, Cause, Change, Contact, Damage, DropReason, Event, Geometry, GoneReason, Host, Inventory,
    PlayerId, Projectile, ProjectileId, Rules, Tick,
};

#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) journal: Journal,
    pub(crate) stack_ids: StackIds,
    pub(crate) bodies: Bodies,
    pub(crate) ground: Ground,
    pub(crate) projectiles: Projectiles,
    /// Those that are lit, and still in a hand.
    pub(crate) cooking: BTreeMap<ProjectileId, Projectile>,
    pub(crate) history: History,
    pub(crate) fires: Fires,
    pub(crate) hazards: Areas<Hazard>,
    charge_timers: BTreeSet<(Tick, BodyId)>,
    /// The players who have a chest open.
    pub(crate) openers: BTreeSet<PlayerId>,
    /// What goes off in this tick's last phase, in order.
    pub(crate) detonations: Vec<Detonation>,
}

pub(crate) enum Detonation {
    Charge {
        charge: BodyId,
        player: PlayerId,
    },
    /// A charge that fires by itself.
    Triggered {
        charge: BodyId,
        cause: Cause,
        by: Option<BodyId>,
    },
    Projectile {
        id: ProjectileId,
        cause: Cause,
    },
    Item {
        item: ItemId,
        at: Vec3,
        instigator: Option<PlayerId>,
    },
    /// From a game's own useable.
    Hit(Box<Damage>),
    /// From game code or its useables.
    Launch {
        body: BodyId,
        velocity: Vec3,
    },
}

impl Scene {
    pub(crate) fn noise(&mut self, host: &mut dyn Host, at: Vec3, radius: f32) {
        self.journal.emit(Event::Noise { at, radius });
        host.hear(at, radius);
    }

    pub(crate) fn add_placed(
        &mut self,
        body: BodyId,
        mut placed: Placed,
        def: &BuildableDef,
        rules: &Rules,
        now: Tick,
    ) {
        placed.storage =
            def.storage.map(|size| placed.storage.unwrap_or_else(|| Box::new(Inventory::of_storage(size, rules))));
        self.bodies.insert(body, placed, def);
        self.arm(body, def, now);
        self.journal.mark_changed(Change::Placed(body));
    }

    /// Takes a buildable out of the world. What it wore or held falls to the ground; its own item is the caller's to account for.
    pub(crate) fn remove_placed(&mut self, body: BodyId, geometry: &dyn Geometry, now: Tick) -> Option<Placed> {
        self.disarm(body);
        let mut placed = self.bodies.remove(body)?;
        self.journal.mark_changed(Change::Placed(body));
        self.mark_gone(body);
        for item in placed.mannequin.take().into_iter().flat_map(|mannequin| mannequin.garments.into_values()) {
            self.drop_items(None, (item, 1), placed.at, DropReason::Mannequin, geometry, now);
        }
        for Carried { stack, .. } in placed.storage.take().into_iter().flat_map(|mut chest| chest.take_if(|_| true)) {
            self.drop_items(None, (stack.item, stack.count), placed.at, DropReason::Spilled, geometry, now);
        }
        Some(placed)
    }

    /// Stops counting a body, whether or not the host has removed it yet, and lets go of what it held up.
    pub(crate) fn mark_gone(&mut self, body: BodyId) {
        self.bodies.mark_gone(body);
        self.ground.release(body);
        while let Some(id) = self.projectiles.supported_by(body) {
            self.projectiles.edit(id, |flight| flight.contact = Contact::Free);
            self.journal.mark_changed(Change::Projectile(id));
        }
    }

    pub(crate) fn add_projectile(&mut self, projectile: Projectile, setup: &Setup, now: Tick) {
        while self.projectiles.all().len() >= setup.rules.max_projectiles as usize
            && let Some(oldest) = self.projectiles.oldest()
        {
            self.remove_projectile(oldest, GoneReason::Evicted);
        }
        self.journal.mark_changed(Change::Projectile(projectile.id));
        let timer = next_timer(&projectile, setup, now);
        self.projectiles.insert(projectile, timer);
    }

    pub(crate) fn remove_projectile(&mut self, id: ProjectileId, reason: GoneReason) -> Option<Projectile> {
        let projectile = self.projectiles.remove(id)?;
        let (item, at) = (projectile.item, projectile.flight.position);
        self.journal.emit(Event::ProjectileGone { projectile: id, item, at, reason });
        self.journal.mark_changed(Change::Projectile(id));
        Some(projectile)
    }
}

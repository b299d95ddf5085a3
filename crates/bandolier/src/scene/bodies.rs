//! What the rules know about the host's bodies: which are buildables, and which no longer count.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::host::space::Obstacles;
use crate::items::{BuildableDef, Role};
use crate::support::{IdMap, PointGrid};
use crate::{BodyId, Geometry, Hit, Host, Mount, Placed, Player, Sweep, TargetKind};

const CHARGE_CELL_WIDTH: f32 = 64.0;
/// Metres at the far end of a line of sight in which nothing counts as cover, so that a surface doesn't hide itself.
const COVER_TOLERANCE: f32 = 0.01;

pub(crate) struct Bodies {
    placed: IdMap<BodyId, Entry>,
    mounts: BTreeMap<BodyId, Mount>,
    charges: FxHashSet<BodyId>,
    charge_grid: PointGrid<BodyId>,
    charge_revision: u64,
    /// Whether each body is a charge, where the host has yet to be told.
    unmarked: BTreeMap<BodyId, bool>,
    /// A client's engine has no host to tell, and so keeps no note of the charges that have gone.
    has_marked: bool,
    /// Destroyed, dead or taken, but perhaps still in the host: an ECS removes things late.
    gone: FxHashSet<BodyId>,
}

struct Entry {
    placed: Placed,
    /// What it came with and what the rules have dealt since, for a host that doesn't tell its health.
    damage: u32,
}

impl Default for Bodies {
    fn default() -> Self {
        Self {
            placed: IdMap::default(),
            mounts: BTreeMap::new(),
            charges: FxHashSet::default(),
            charge_grid: PointGrid::new(CHARGE_CELL_WIDTH),
            charge_revision: 0,
            unmarked: BTreeMap::new(),
            has_marked: false,
            gone: FxHashSet::default(),
        }
    }
}

impl Bodies {
    pub(crate) fn placed(&self, body: BodyId) -> Option<&Placed> {
        Some(&self.placed.get(&body)?.placed)
    }

    pub(crate) fn placed_mut(&mut self, body: BodyId) -> Option<&mut Placed> {
        Some(&mut self.placed.get_mut(&body)?.placed)
    }

    pub(crate) fn all_placed(&self) -> impl Iterator<Item = (BodyId, &Placed)> {
        self.placed.iter().map(|(&body, entry)| (body, &entry.placed))
    }

    pub(crate) fn damage(&self, body: BodyId) -> u32 {
        self.placed.get(&body).map_or(0, |entry| entry.damage)
    }

    pub(crate) fn add_damage(&mut self, body: BodyId, amount: u32) {
        if let Some(entry) = self.placed.get_mut(&body) {
            entry.damage = entry.damage.saturating_add(amount);
        }
    }

    pub(crate) fn insert(&mut self, body: BodyId, mut placed: Placed, def: &BuildableDef) {
        self.remove(body);
        match def.role {
            Role::Mannequin => _ = placed.mannequin.get_or_insert_default(),
            Role::Charge(_) => {
                self.charges.insert(body);
                self.unmarked.insert(body, true);
                self.charge_grid.insert(body, placed.at);
                self.charge_revision += 1;
                if let Some(mount) = placed.mount {
                    self.mounts.insert(body, mount);
                }
            }
            Role::Structure | Role::Barricade => {}
        }
        self.placed.insert(body, Entry { damage: placed.item.state.damage(), placed });
    }

    pub(crate) fn remove(&mut self, body: BodyId) -> Option<Placed> {
        let placed = self.placed.remove(&body)?.placed;
        if self.charges.remove(&body) {
            self.charge_grid.remove(body, placed.at);
            self.unmarked.remove(&body);
            if self.has_marked {
                self.unmarked.insert(body, false);
            }
            self.mounts.remove(&body);
            self.charge_revision += 1;
        }
        Some(placed)
    }

    pub(crate) fn mark_charges(&mut self, host: &mut dyn Host) {
        self.has_marked = true;
        for (body, is_charge) in std::mem::take(&mut self.unmarked) {
            host.mark_charge(body, is_charge);
        }
    }

    /// The charges that are on vehicles.
    pub(crate) fn mounted(&self) -> Vec<(BodyId, Mount)> {
        self.mounts.iter().map(|(&charge, &mount)| (charge, mount)).collect()
    }

    pub(crate) fn unmount(&mut self, charge: BodyId) {
        self.mounts.remove(&charge);
        if let Some(placed) = self.placed_mut(charge) {
            placed.mount = None;
        }
    }

    pub(crate) fn move_charge(&mut self, charge: BodyId, at: Vec3, yaw: f32) {
        let Some(Entry { placed, .. }) = self.placed.get_mut(&charge) else { return };
        self.charge_grid.shift(charge, placed.at, at);
        self.charge_revision += 1;
        (placed.at, placed.yaw) = (at, yaw);
    }

    /// Whether the centre of any charge within `radius` passes a test.
    pub(crate) fn any_charge(&self, center: Vec3, radius: f32, test: impl Fn(Vec3) -> bool) -> bool {
        let mut found = false;
        self.charge_grid.visit(center, radius, |body| found |= self.placed(body).is_some_and(|it| test(it.at)));
        found
    }

    /// Goes up whenever a charge comes, goes or moves.
    pub(crate) fn charge_revision(&self) -> u64 {
        self.charge_revision
    }

    /// Replaces `found` with a player's charges within `range`, and their positions.
    pub(crate) fn owned_charges(&self, player: &Player, center: Vec3, range: f32, found: &mut Vec<(BodyId, Vec3)>) {
        found.clear();
        self.charge_grid.visit(center, range, |body| {
            if let Some(charge) = self.placed(body)
                && charge.belongs_to(player)
                && charge.at.distance(center) <= range
            {
                found.push((body, charge.at));
            }
        });
    }

    pub(crate) fn mark_gone(&mut self, body: BodyId) {
        self.gone.insert(body);
    }

    pub(crate) fn mark_present(&mut self, body: BodyId) {
        self.gone.remove(&body);
    }

    pub(crate) fn is_gone(&self, body: BodyId) -> bool {
        self.gone.contains(&body)
    }

    pub(crate) fn forget_removed(&mut self, geometry: &dyn Geometry) {
        self.gone.retain(|&body| geometry.pose(body).is_some());
    }

    /// Whether everything passes through this body: it is gone, or a charge.
    pub(crate) fn is_intangible(&self, body: BodyId, kind: Option<TargetKind>) -> bool {
        self.is_gone(body) || (kind == Some(TargetKind::Barricade) && self.charges.contains(&body))
    }

    pub(crate) fn obstacles<'a>(
        &'a self,
        geometry: &'a dyn Geometry,
    ) -> Obstacles<'a, impl Fn(BodyId, Option<TargetKind>) -> bool> {
        Obstacles { geometry, ignores: |body, kind| self.is_intangible(body, kind) }
    }

    pub(crate) fn cast(&self, geometry: &dyn Geometry, sweep: Sweep<'_>) -> Option<Hit> {
        geometry.sweep(&sweep.ignoring(&|body, kind| self.is_intangible(body, kind)).past_charges())
    }

    /// The first solid between two points, other than those that `ignores` names.
    pub(crate) fn cover(
        &self,
        geometry: &dyn Geometry,
        from: Vec3,
        to: Vec3,
        ignores: impl Fn(BodyId, Option<TargetKind>) -> bool,
    ) -> Option<BodyId> {
        let (direction, distance) = (to - from).normalize_and_length();
        if distance <= COVER_TOLERANCE {
            return None;
        }
        let ignores = |body, kind| ignores(body, kind) || self.is_intangible(body, kind);
        let sight = Sweep::ray(from, direction, distance - COVER_TOLERANCE).ignoring(&ignores).past_charges();
        Some(geometry.sweep(&sight)?.body)
    }
}

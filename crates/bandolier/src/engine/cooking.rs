//! Throwables whose fuses burn in a hand.
//!
//! From the press on, such a thing is a projectile in waiting, and no longer an item. One rule covers every way in which
//! it can fail to be thrown: once its holder's hand has stopped cooking it, it falls from where that hand was, with the
//! fuse that it had left. So dying, leaving or a restart neither defuses it nor gives it back.

use glam::Vec3;

use super::{Engine, ServerTick};
use crate::items::Catalog;
use crate::scene::Scene;
use crate::setup::Setup;
use crate::useable::throwable::hand_position;
use crate::{Action, Event, Geometry, Hand, Phase, Player, PlayerId, Projectile, ProjectileId, Swing, Tick, View};

impl Engine {
    /// The throwables that players are cooking, each as it would be if it were dropped now.
    ///
    /// They are not among the [`projectiles`](Self::projectiles), but are listed as a
    /// [`Change::Projectile`](crate::Change::Projectile) when lit, and follow their hands without one. A game that saves
    /// for itself should save them as projectiles.
    pub fn cooking(&self) -> impl ExactSizeIterator<Item = &Projectile> {
        self.scene.cooking.values()
    }

    /// One projectile, whether it is in the world or still [`cooking`](Self::cooking).
    pub fn projectile_or_cooking(&self, id: ProjectileId) -> Option<&Projectile> {
        self.projectile(id).or_else(|| self.scene.cooking.get(&id))
    }

    /// The [`trajectory`](Self::trajectory) of what a player holds, until they have thrown it.
    ///
    /// `swing` counts only until they press. A lit throwable's path ends where the rest of its fuse would, if they
    /// released the button now, and is empty once it is too late for that.
    pub fn held_trajectory(&self, player: PlayerId, swing: Swing, geometry: &dyn Geometry) -> Vec<Vec3> {
        let Some(hand) = self.player(player).and_then(Player::hand) else { return Vec::new() };
        let (swing, swung_at) = match hand.phase() {
            Phase::Using(_) if !hand.may_yet_throw() => return Vec::new(),
            Phase::Using(Action::Swing(begun)) => (begun, hand.holding().since),
            Phase::Using(Action::Cook(begun)) => (begun, self.now),
            _ => (swing, self.now),
        };
        let mut path = self.trajectory(player, hand.item(), swing, geometry);
        if let Some(ends_at) = hand.fuse_ends_at() {
            let thrown_at =
                swung_at + self.catalog()[hand.item()].use_length.percent(self.rules().release_percent).timer();
            // Its start, and then a point for each tick from that of the throw to that of the blast.
            path.truncate(if thrown_at < ends_at { (ends_at - thrown_at).0 as usize + 2 } else { 0 });
        }
        path
    }

    /// Before a reload empties the hands whose items have changed, so that it treats what they cook as any projectile.
    pub(super) fn drop_changed_cooking(&mut self, old: &Catalog) {
        let has_changed = |it: &&Projectile| old.get(it.item) != self.setup.catalog.get(it.item);
        for projectile in Vec::from_iter(self.cooking().filter(has_changed).cloned()) {
            self.scene.fumble(projectile, &self.setup, self.now);
        }
    }
}

impl ServerTick<'_> {
    /// Moves each lit throwable with its hand, or drops it. One whose fuse has ended then goes off in this same tick.
    pub(super) fn follow_cooking(&mut self) {
        let mut dropped = Vec::new();
        for projectile in self.scene.cooking.values_mut() {
            let holder = self.roster.get(projectile.id.thrower);
            let locate = |body| Some(hand_position(self.host.pose(body)?.position, self.host.eye(body)?));
            if let Some(position) = holder.and_then(Player::body).and_then(locate)
                && holder.and_then(Player::body) == projectile.thrower_body
                && holder.is_some_and(Player::is_alive)
            {
                projectile.flight.position = position;
            }
            projectile.thrown_at = self.now;
            let is_held = holder.and_then(Player::hand).and_then(Hand::lit).is_some_and(|lit| lit.id == projectile.id);
            // A hand stands still while the host has no pose for its body, but a fuse doesn't.
            if !is_held || projectile.ends_at <= Some(self.now) {
                dropped.push(projectile.clone());
            }
        }
        for mut projectile in dropped {
            if let Some(holder) = self.roster.get(projectile.id.thrower) {
                let view = View::new(self.setup, self.roster.seats(), self.scene, self.host, self.now);
                self.referee.edit_projectile(holder, &mut projectile, &view);
            }
            self.scene.fumble(projectile, self.setup, self.now);
        }
    }
}

impl Scene {
    fn fumble(&mut self, projectile: Projectile, setup: &Setup, now: Tick) {
        let Projectile { id, item, flight, ends_at, .. } = projectile;
        self.cooking.remove(&id);
        let overcooked = ends_at.is_some_and(|end| end <= now);
        self.journal.emit(Event::Fumbled { player: id.thrower, item, projectile: id, at: flight.position, overcooked });
        self.add_projectile(projectile, setup, now);
    }
}

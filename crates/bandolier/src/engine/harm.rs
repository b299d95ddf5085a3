//! Dealing damage and pushes, and what follows when damage kills or destroys.

use glam::Vec3;

use super::ServerTick;
use crate::blast::{Exposure, clothing_armor};
use crate::items::Slot;
use crate::{
    BodyId, Cause, Damage, Death, DestroyReason, Event, Garment, Outcome, Protection, RagdollEffect, TargetKind,
    Verdict, View, finite,
};

/// How damage lands, for the death that it may cause.
#[derive(Clone, Copy)]
pub(super) struct Blow {
    pub(super) at: Vec3,
    pub(super) velocity: Vec3,
    pub(super) ragdoll: Option<RagdollEffect>,
}

impl Blow {
    fn still(at: Vec3) -> Self {
        Self { at, velocity: Vec3::ZERO, ragdoll: None }
    }
}

impl ServerTick<'_> {
    pub(super) fn hurt(&mut self, mut damage: Damage) {
        damage.kind = self.known_kind(damage.target).unwrap_or(damage.kind);
        let Some(pose) = self.host.pose(damage.target) else { return };
        if !self.scene.bodies.is_gone(damage.target) && !self.host.is_safe(pose.position) {
            // `Spared` is for blasts alone, so the reason for no damage is dropped.
            _ = self.deal(damage, Blow::still(pose.position));
        }
    }

    pub(super) fn launch(&mut self, body: BodyId, velocity: Vec3) {
        let Some(pose) = self.host.pose(body).filter(|_| finite::is_valid(velocity)) else { return };
        // Only the host knows the kind of most bodies, and it says so only of those near a point.
        let mut near = Vec::new();
        self.host.targets_within(pose.position, 1.0, &mut near);
        let is_mobile = near.iter().any(|target| target.body == body && target.kind.is_mobile());
        if is_mobile && !self.scene.bodies.is_gone(body) && !self.host.is_safe(pose.position) {
            self.host.launch(body, velocity);
            self.scene.journal.emit(Event::Launched { target: body, velocity });
        }
    }

    pub(super) fn note_destroyed(&mut self, body: BodyId, at: Vec3) {
        match self.known_kind(body) {
            Some(kind) => self.destroy_target(&Damage::new(body, kind, 0, Cause::Other), Blow::still(at)),
            None => self.scene.mark_gone(body),
        }
    }

    /// The kind of a buildable or a living player. Only the host knows that of other bodies.
    fn known_kind(&self, body: BodyId) -> Option<TargetKind> {
        let placed = self.scene.bodies.placed(body).and_then(|placed| self.setup.catalog[placed.item.id].buildable());
        let player = self.roster.of_body(body).and_then(|id| self.roster.get(id)).filter(|player| player.is_alive());
        placed.map(|def| def.target_kind()).or(player.map(|_| TargetKind::Player))
    }

    pub(super) fn deal(&mut self, mut damage: Damage, blow: Blow) -> Result<(), Protection> {
        if damage.kind == TargetKind::Player && damage.instigator.is_some() && !self.setup.rules.pvp {
            return Err(Protection::PvpOff);
        }
        let (target, kind) = (damage.target, damage.kind);
        damage.exposure = damage.exposure.filter(Exposure::is_valid);
        let view = View::new(self.setup, self.roster.seats(), self.scene, self.host, self.now);
        if damage.amount > 0 && self.referee.edit_damage(&mut damage, &view) == Verdict::Veto {
            return Err(Protection::Vetoed);
        }
        if let Some(exposure) = damage.exposure.filter(|_| kind == TargetKind::Player) {
            self.wear_out_clothes(target, exposure);
        }
        if damage.amount == 0 {
            return Err(Protection::Negligible);
        }
        if kind.is_buildable() {
            self.scene.bodies.add_damage(target, damage.amount);
        }
        // The host may forget where a body was as soon as it is destroyed.
        let at = if kind.is_character() { blow.at } else { self.host.pose(target).map_or(blow.at, |it| it.position) };
        let outcome = self.host.damage(&damage);
        self.scene.journal.emit(Event::Damaged(damage.clone()));
        if outcome == Outcome::Destroyed {
            self.destroy_target(&damage, Blow { at, ..blow });
        }
        Ok(())
    }

    /// Each garment loses quality for the part of a blast that it stopped.
    fn wear_out_clothes(&mut self, body: BodyId, exposure: Exposure) {
        let wear = f64::from(self.setup.rules.clothing_wear);
        let Some(player) = self.roster.of_body(body).filter(|_| wear > 0.0).and_then(|id| self.roster.get_mut(id))
        else {
            return;
        };
        for slot in Slot::ALL {
            let Some(Garment { item, .. }) = &player.outfit[slot] else { continue };
            let share = 1.0 - clothing_armor(self.setup.catalog[item.id].garment());
            let quality = item.quality.less(f64::from(exposure.base) * exposure.falloff * share * wear);
            if quality != item.quality {
                player.edit_garment(slot, item.clone().with_quality(quality), self.setup, &mut self.scene.journal);
            }
        }
    }

    fn destroy_target(&mut self, damage: &Damage, Blow { at, velocity, ragdoll }: Blow) {
        let Damage { target, kind, instigator, item, cause, attacker, .. } = *damage;
        let player = self.roster.of_body(target);
        let killer = instigator.filter(|&killer| Some(killer) != player);
        let death = Death { target, kind, player, at, killer, item, cause, velocity, ragdoll, attacker };
        self.scene.journal.emit(if kind.is_character() { Event::Died(death) } else { Event::Destroyed(death) });
        self.scene.mark_gone(target);

        if let Some(mut context) = player.and_then(|id| self.context_at(id, target, at)) {
            context.shared().die();
        } else if let Some(placed) = self.scene.remove_placed(target, self.host, self.now) {
            self.scene.journal.destroyed(None, &placed.item, 1, DestroyReason::Broken);
        }
    }
}

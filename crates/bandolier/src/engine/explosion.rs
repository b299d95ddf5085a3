//! The last phase of a tick: charges, grenades and flashbangs go off.

use glam::Vec3;

use super::ServerTick;
use super::harm::Blow;
use crate::blast::{Exposure, buildable_armor, flash_strength, launch_speed};
use crate::items::{BlastDef, ItemId, Payload};
use crate::scene::Detonation;
use crate::{
    BodyId, Cause, Change, Contact, Damage, DestroyReason, EYE_HEIGHT, Event, Explosion, GoneReason, Item, Millis,
    Placed, PlayerId, Projectile, ProjectileId, Protection, RagdollEffect, Refusal, Target, TargetKind,
};

/// A character is launched as if pushed this far above its feet, so that a blast on the ground lifts it.
const LAUNCH_HEIGHT: f32 = 1.0;
/// A blast looks this far above a character's feet, which a physics engine lets sink a little into the floor.
const SOLE_HEIGHT: f32 = 0.02;
/// Metres around a flashbang in which nothing hides it.
const FLASH_GLARE: f32 = 0.5;

/// An explosion in progress.
struct Blast<'a> {
    def: &'a BlastDef,
    source: Source,
}

/// What goes off, where and why.
#[derive(Clone, Copy)]
struct Source {
    item: ItemId,
    at: Vec3,
    instigator: Option<PlayerId>,
    cause: Cause,
    ragdoll: Option<RagdollEffect>,
    /// The projectile, if it has more bursts to come.
    outlasted_by: Option<ProjectileId>,
}

/// Lists that are reused from one explosion to the next.
#[derive(Default)]
struct Scratch {
    targets: Vec<Target>,
    nearest_first: Vec<(f64, Target)>,
    projectiles: Vec<ProjectileId>,
}

impl ServerTick<'_> {
    pub(super) fn detonate(&mut self) {
        let mut detonations = std::mem::take(&mut self.scene.detonations);
        let scratch = &mut Scratch::default();
        for detonation in detonations.drain(..) {
            match detonation {
                Detonation::Charge { charge, player } => self.fire_charge(charge, player, scratch),
                Detonation::Projectile { id, cause } => self.burst(id, cause, scratch),
                Detonation::Triggered { charge, cause, by } => self.trigger_charge(charge, cause, by, scratch),
                Detonation::Hit(damage) => self.hurt(*damage),
                Detonation::Launch { body, velocity } => self.launch(body, velocity),
                Detonation::Item { item, at, instigator } => {
                    let ragdoll = self.ragdoll_of(instigator);
                    let source = Source { item, at, instigator, cause: Cause::Other, ragdoll, outlasted_by: None };
                    self.go_off(source, None, scratch);
                }
            }
        }
        self.scene.detonations = detonations;
    }

    fn fire_charge(&mut self, charge: BodyId, player: PlayerId, scratch: &mut Scratch) {
        let Some(Placed { item, at, .. }) = self.remove_charge(charge) else {
            return self.scene.journal.emit(Event::ChargeSkipped { player, charge, reason: Refusal::Gone });
        };
        self.scene.journal.emit(Event::ChargeFired { player, item: item.id, charge, at });
        self.spend_charge(&item, at, Some(player), Cause::Detonator, scratch);
    }

    /// One that an earlier blast of this tick has destroyed doesn't go off.
    fn trigger_charge(&mut self, charge: BodyId, cause: Cause, by: Option<BodyId>, scratch: &mut Scratch) {
        let Some(Placed { item, at, owner, .. }) = self.remove_charge(charge) else { return };
        self.scene.journal.emit(Event::ChargeTriggered { owner, item: item.id, charge, at, cause, by });
        self.spend_charge(&item, at, owner, cause, scratch);
    }

    fn remove_charge(&mut self, charge: BodyId) -> Option<Placed> {
        let placed = self.scene.remove_placed(charge, self.host, self.now)?;
        self.host.remove(charge);
        Some(placed)
    }

    fn spend_charge(
        &mut self,
        item: &Item,
        at: Vec3,
        instigator: Option<PlayerId>,
        cause: Cause,
        scratch: &mut Scratch,
    ) {
        self.scene.journal.destroyed(instigator, item, 1, DestroyReason::Fired);
        let ragdoll = self.ragdoll_of(instigator);
        self.go_off(Source { item: item.id, at, instigator, cause, ragdoll, outlasted_by: None }, None, scratch);
    }

    fn burst(&mut self, id: ProjectileId, cause: Cause, scratch: &mut Scratch) {
        // An impact on the tick when the fuse ends is one burst, and not two.
        let is_due = |it: &&Projectile| cause == Cause::Impact || it.ends_at.is_some_and(|end| end <= self.now);
        let Some(projectile) = self.scene.projectiles.get(id).filter(is_due).cloned() else { return };
        let Projectile { item, flight, blast, ragdoll, bursts, .. } = projectile;
        let outlasts = self.setup.catalog[item].throwable().filter(|def| bursts < def.bursts - 1);
        if let Some(def) = outlasts {
            self.scene.projectiles.count_burst(id, self.now + def.burst_interval.timer());
            if cause == Cause::Impact && !def.sticky {
                self.scene.projectiles.edit(id, |flight| flight.contact = Contact::Free);
            }
            self.scene.journal.mark_changed(Change::Projectile(id));
        } else {
            self.scene
                .remove_projectile(id, if cause == Cause::Impact { GoneReason::Impact } else { GoneReason::Fuse });
        }
        let (at, instigator, outlasted_by) = (flight.position, Some(id.thrower), outlasts.map(|_| id));
        self.go_off(Source { item, at, instigator, cause, ragdoll, outlasted_by }, blast.as_deref(), scratch);
    }

    pub(super) fn ragdoll_of(&self, player: Option<PlayerId>) -> Option<RagdollEffect> {
        self.roster.get(player?)?.profile().ragdoll
    }

    /// `modified` takes the place of the item's own blast.
    fn go_off(&mut self, source: Source, modified: Option<&BlastDef>, scratch: &mut Scratch) {
        let Source { item, at, instigator, .. } = source;
        let item_def = &self.setup.catalog[item];
        if let Some(def) = modified.or(item_def.blast()) {
            self.explode(&Blast { def, source }, scratch);
        } else if item_def.throwable().is_some_and(|def| def.payload == Payload::Flash) {
            self.scene.journal.emit(Event::FlashWentOff { item, at, instigator });
            self.flash(at, instigator, scratch);
        }
        if let Some(fire) = item_def.fire().filter(|_| source.outlasted_by.is_none()) {
            self.light_fire(item, fire, at, instigator);
        }
    }

    fn explode(&mut self, blast: &Blast<'_>, scratch: &mut Scratch) {
        let Blast { def: &BlastDef { range, effect, .. }, source: Source { item, at, instigator, cause, .. } } = *blast;
        self.scene.journal.emit(Event::Exploded(Explosion { item, at, range, instigator, cause, effect }));
        // Nearest first, so that cover which this blast destroys shields nothing behind it.
        for &(distance, target) in self.targets_by_distance(at, range, scratch) {
            self.strike(blast, target, distance);
        }
        self.scene.projectiles.near(at, range, &mut scratch.projectiles);
        for &id in scratch.projectiles.iter().filter(|&&id| Some(id) != blast.source.outlasted_by) {
            self.launch_projectile(blast, id);
        }
        self.scene.noise(self.host, at, self.setup.rules.blast_noise);
    }

    fn targets_by_distance<'s>(&self, center: Vec3, range: f32, scratch: &'s mut Scratch) -> &'s [(f64, Target)] {
        let Scratch { targets, nearest_first, .. } = scratch;
        self.host.targets_within(center, range, targets);
        let measured = targets.drain(..).map(|target| (target.point.as_dvec3().distance(center.as_dvec3()), target));
        nearest_first.clear();
        nearest_first.extend(measured.filter(|&(distance, _)| distance < range.into()));
        nearest_first.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.body.cmp(&b.1.body)));
        // A body with several colliders is reported once for each, and counts at the nearest.
        let mut seen = rustc_hash::FxHashSet::with_capacity_and_hasher(nearest_first.len(), Default::default());
        nearest_first.retain(|(_, target)| !self.scene.bodies.is_gone(target.body) && seen.insert(target.body));
        nearest_first
    }

    fn strike(&mut self, blast: &Blast<'_>, Target { body, kind, point }: Target, distance: f64) {
        let rules = &self.setup.rules;
        let speed = if kind.is_mobile() { launch_speed(rules, blast.def, distance) } else { 0.0 };
        if blast.def.damage[kind] <= 0.0 && speed <= 0.0 {
            return;
        }
        let spared = |reason| Event::Spared { target: body, kind, item: blast.source.item, distance, reason };
        if self.host.is_safe(point) {
            return self.scene.journal.emit(spared(Protection::SafeZone));
        }
        let (from, penetrates) = (blast.source.at, blast.def.penetrates_buildables);
        let cover = if kind.is_character() {
            self.cover_of_character(from, penetrates, point, body)
        } else {
            self.cover(from, penetrates, point, Some(body))
        };
        if let Some(cover) = cover {
            return self.scene.journal.emit(spared(Protection::Cover(cover)));
        }

        let pushed_at = if kind.is_character() { point + Vec3::Y * LAUNCH_HEIGHT } else { point };
        let velocity = (pushed_at - blast.source.at).normalize_or(Vec3::Y) * speed;
        let armor = self.armor(body, kind);
        let exposure = Exposure::new(rules, blast.def, kind, distance, armor);
        let damage = Damage {
            instigator: blast.source.instigator,
            item: Some(blast.source.item),
            exposure: Some(exposure),
            ..Damage::new(body, kind, exposure.damage(), blast.source.cause)
        };
        let outcome = if kind.is_buildable() && armor == 0.0 {
            Err(Protection::BlastProof)
        } else {
            self.deal(damage, Blow { at: point, velocity, ragdoll: blast.source.ragdoll })
        };
        if let Err(reason) = outcome {
            self.scene.journal.emit(spared(reason));
        }
        if speed > 0.0 && !self.scene.bodies.is_gone(body) {
            self.host.launch(body, velocity);
            self.scene.journal.emit(Event::Launched { target: body, velocity });
        }
    }

    fn armor(&self, body: BodyId, kind: TargetKind) -> f64 {
        let catalog = &self.setup.catalog;
        let armor = if kind.is_buildable() {
            let def = self.scene.bodies.placed(body).and_then(|placed| catalog[placed.item.id].buildable());
            def.map(|def| buildable_armor(&self.setup.rules, def))
        } else {
            let player = self.roster.of_body(body).and_then(|id| self.roster.get(id));
            player.map(|player| player.outfit.blast_armor(catalog))
        };
        armor.unwrap_or(1.0)
    }

    /// What hides a character's feet from a point, if its chest is hidden too.
    pub(super) fn cover_of_character(&self, from: Vec3, penetrates: bool, feet: Vec3, body: BodyId) -> Option<BodyId> {
        let cover_at = |height: f32| self.cover(from, penetrates, feet + Vec3::Y * height, Some(body));
        let chest_height = self.setup.rules.chest_height;
        cover_at(SOLE_HEIGHT).filter(|_| chest_height <= SOLE_HEIGHT || cover_at(chest_height).is_some())
    }

    /// With `penetrates`, barricades and structures are no cover.
    fn cover(&self, from: Vec3, penetrates: bool, to: Vec3, target: Option<BodyId>) -> Option<BodyId> {
        self.scene.bodies.cover(self.host, from, to, |body, kind| {
            Some(body) == target || (penetrates && kind.is_some_and(TargetKind::is_buildable))
        })
    }

    fn launch_projectile(&mut self, blast: &Blast<'_>, id: ProjectileId) {
        let Some(projectile) = self.scene.projectiles.get(id) else { return };
        let (item, at, contact) = (projectile.item, projectile.flight.position, projectile.flight.contact);
        let sticky = self.setup.catalog[projectile.item].throwable().is_some_and(|def| def.sticky);
        let loose = contact == Contact::Free || !sticky;
        let is_in_sight = || self.cover(blast.source.at, blast.def.penetrates_buildables, at, None).is_none();
        if let Some(velocity) = crate::support::launch_velocity(&self.setup.rules, blast.def, blast.source.at, at)
            && loose
            && !self.host.is_safe(at)
            && is_in_sight()
        {
            self.scene.journal.emit(Event::ProjectileLaunched { projectile: id, item, at, velocity });
            self.scene.projectiles.edit(id, |flight| {
                flight.velocity += velocity;
                flight.contact = Contact::Free;
            });
            self.scene.journal.mark_changed(Change::Projectile(id));
        }
    }

    fn flash(&mut self, at: Vec3, instigator: Option<PlayerId>, scratch: &mut Scratch) {
        let rules = &self.setup.rules;
        // Targets are found by their feet, and a flash is measured to the eye.
        for &(_, target) in self.targets_by_distance(at, rules.flash_range + 2.0 * EYE_HEIGHT, scratch) {
            let Some(player) = self.roster.of_body(target.body).and_then(|id| self.roster.get_mut(id)) else {
                continue;
            };
            let Some(eye) = self.host.eye(target.body) else { continue };
            let (direction, distance) = (at - eye).normalize_and_length();
            let cosine = if distance > 0.0 { direction.dot(player.aim()) } else { 1.0 };
            let strength = flash_strength(rules, distance, cosine);
            let glare = eye + direction * (distance - FLASH_GLARE).max(0.0);
            if strength <= 0.0
                || self.host.is_safe(target.point)
                || self.scene.bodies.cover(self.host, eye, glare, |_, _| false).is_some()
            {
                continue;
            }
            let length = Millis::from_seconds(rules.flash_length.seconds() * strength);
            player.status.dazzle.add(strength, self.now + length.timer(), self.now, rules);
            let until = player.dazzle().until;
            self.scene.journal.emit(Event::Flashed { player: player.id, strength, until, instigator });
            self.scene.journal.mark_changed(Change::Status(player.id));
        }
        self.scene.noise(self.host, at, rules.blast_noise);
    }
}

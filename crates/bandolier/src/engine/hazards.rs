//! The phase of a tick for what acts with no command: timed charges, mines and fires.
//!
//! Mines and fires never look for characters. Each character looks up its own place in an index of them instead, so a
//! field of any size costs the same while nobody is in it.

use glam::Vec3;

use super::harm::Blow;
use super::{Engine, ServerTick};
use crate::host::space::{CHARACTER_HEIGHT, FALL_DEPTH};
use crate::items::{FireDef, ItemId};
use crate::scene::{Detonation, Hazard};
use crate::{BodyId, Cause, Damage, Event, Fire, FireId, PlayerId, Target};

/// Metres above its floor from which a fire sees, so that a kerb doesn't stop it.
const FLAME_HEIGHT: f32 = 0.3;

impl Engine {
    /// One fire.
    pub fn fire(&self, id: FireId) -> Option<&Fire> {
        self.scene.fires.get(id)
    }

    /// Every fire, oldest first.
    pub fn fires(&self) -> impl ExactSizeIterator<Item = &Fire> {
        self.scene.fires.all()
    }
}

impl ServerTick<'_> {
    pub(super) fn run_hazards(&mut self) {
        self.scene.end_fires(self.now);
        while let Some(charge) = self.scene.due_charge(self.now) {
            self.scene.detonations.push(Detonation::Triggered { charge, cause: Cause::Timer, by: None });
        }

        let Some((center, radius)) = self.scene.hazards.bounding_sphere() else { return };
        let mut characters = Vec::new();
        self.host.characters_within(center, radius + CHARACTER_HEIGHT, &mut characters);
        let hazards = &self.scene.hazards;
        characters.retain(|it| {
            it.kind.is_character()
                && it.point.is_finite()
                && hazards.touching(it.point, CHARACTER_HEIGHT).next().is_some()
        });
        characters.sort_by_key(|it| it.body);
        characters.dedup_by_key(|it| it.body);
        for character in characters {
            for (hazard, at) in Vec::from_iter(self.scene.hazards.touching(character.point, CHARACTER_HEIGHT)) {
                if self.scene.bodies.is_gone(character.body) || self.host.is_safe(character.point) {
                    break;
                }
                match hazard {
                    Hazard::Mine(charge) => self.approach_mine(charge, at, character),
                    Hazard::Fire(fire) => self.burn(fire, at, character),
                }
            }
        }
    }

    fn approach_mine(&mut self, charge: BodyId, at: Vec3, character: Target) {
        let player = self.roster.of_body(character.body).and_then(|id| self.roster.get(id));
        let is_owner = self.scene.bodies.placed(charge).zip(player).is_some_and(|(mine, it)| mine.belongs_to(it));
        if !is_owner && self.cover_of_character(at, false, character.point, character.body).is_none() {
            self.scene.hazards.remove(Hazard::Mine(charge));
            let by = Some(character.body);
            self.scene.detonations.push(Detonation::Triggered { charge, cause: Cause::Proximity, by });
        }
    }

    fn burn(&mut self, fire: FireId, at: Vec3, Target { body, kind, point }: Target) {
        if self.cover_of_character(at + Vec3::Y * FLAME_HEIGHT, false, point, body).is_some() {
            return;
        }
        let Some(&Fire { item, damage, instigator, .. }) = self.scene.fires.burn(fire, body, self.now) else { return };
        let damage = Damage { instigator, item: Some(item), ..Damage::new(body, kind, damage, Cause::Fire) };
        // `Spared` is for blasts alone, so the reason for no damage is dropped.
        _ = self.deal(damage, Blow { at: point, velocity: Vec3::ZERO, ragdoll: self.ragdoll_of(instigator) });
    }

    /// Lights a fire on the floor under a point.
    pub(super) fn light_fire(&mut self, item: ItemId, def: &FireDef, from: Vec3, instigator: Option<PlayerId>) {
        let at = self.scene.floor_under(from, FALL_DEPTH, self.host).map_or(from, |(_, floor)| floor);
        let (id, radius, until) = (self.scene.fires.next_id(), def.radius, self.now + def.length.timer());
        let fire = Fire { instigator, ..Fire::new(id, item, at, radius, def.damage, self.now..until) };
        self.scene.add_fire(fire, &self.setup.rules, self.now);
        self.scene.journal.emit(Event::FireStarted { fire: id, item, at, radius, until, instigator });
    }
}

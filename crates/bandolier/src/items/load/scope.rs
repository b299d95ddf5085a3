//! Which keys do something on one item. Warnings, hints and an editor's completions all ask here, so a hint never
//! leads to a key that would get a warning of its own.

use bandolier_dat::keys_match;

use super::keys::{self, Key};
use super::{names, unturned};
use crate::items::vocabulary::Vocabulary;
use crate::items::{ItemDef, Payload};

pub(super) struct Scope<'a> {
    pub(super) def: &'a ItemDef,
    pub(super) vocabulary: &'a Vocabulary,
    /// The keys that the loader looked up, present or not.
    pub(super) read: Vec<&'static str>,
}

fn is_among(group: &[Key], key: &str) -> bool {
    group.iter().any(|member| keys_match(member.name, key))
}

impl Scope<'_> {
    pub(super) fn is_read(&self, key: &str) -> bool {
        self.read.iter().any(|name| keys_match(name, key))
    }

    /// Whether the rules, Unturned or the game's own code does something with `key` on this item.
    pub(super) fn works(&self, key: &str) -> bool {
        let type_name = &self.def.type_name;
        self.vocabulary.key(type_name, key).is_some()
            || ((self.is_read(key) || unturned::reads(type_name, key)) && self.obstacle(key).is_none())
    }

    /// Every key and pattern that works, the rules' own first.
    pub(super) fn working(&self) -> Vec<&str> {
        let declared = self.vocabulary.keys_of(&self.def.type_name).map(|key| key.name.as_str());
        let unread = unturned::keys_of(&self.def.type_name).filter(|key| !self.is_read(key));
        let mut all: Vec<&str> = self.read.iter().copied().chain(unread).collect();
        all.retain(|key| self.obstacle(key).is_none());
        all.extend(declared);
        all
    }

    /// What keeps a key of this item's own type from working.
    pub(super) fn obstacle(&self, key: &str) -> Option<Obstacle> {
        let is = |known: Key| keys_match(known.name, key);
        if let Some(garment) = self.def.garment() {
            let is_armor = is(keys::ARMOR) || is(keys::ARMOR_EXPLOSION);
            return match () {
                () if self.def.cosmetic && is_among(keys::OF_CLOTHING, key) => Some(Obstacle::Cosmetic),
                () if is_armor && !garment.slot.stops_blasts() => Some(Obstacle::UnprotectedSlot),
                () => None,
            };
        }
        let is_of_blast = is_among(keys::OF_BLASTS, key) || is(keys::BLAST_RANGE) || is(keys::EFFECT);
        match self.def.throwable()?.payload {
            Payload::Explosive(_) => (is(keys::FLASH) || is(keys::SMOKE_RADIUS)).then_some(Obstacle::Explosive),
            _ if is_of_blast => Some(Obstacle::NotExplosive),
            Payload::Flash => is(keys::SMOKE_RADIUS).then_some(Obstacle::Flash),
            Payload::Incendiary => is(keys::SMOKE_RADIUS).then_some(Obstacle::Incendiary),
            Payload::Distraction { .. } => is(keys::IMPACT).then_some(Obstacle::NothingToSetOff),
        }
    }

    /// The types on which `key` would work.
    pub(super) fn types_with<'s>(&'s self, key: &'s str) -> Vec<&'s str> {
        let mut types = unturned::types_with(key);
        if types.is_empty() {
            // One of Bandolier's own keys.
            if is_among(keys::OF_THROWABLES, key) || is_among(keys::OF_BLASTS, key) {
                types.push("Throwable");
            }
            if is_among(keys::OF_BLASTS, key) {
                types.push("Charge");
            }
            if is_among(keys::OF_BUILDABLES, key) {
                types.extend(names::BARRICADE_TYPES.iter().chain(&["Structure"]));
            }
        }
        types.into_iter().chain(self.vocabulary.types_with(key)).collect()
    }
}

/// Why a key of the right type does nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Obstacle {
    Cosmetic,
    UnprotectedSlot,
    NotExplosive,
    NothingToSetOff,
    Explosive,
    Flash,
    Incendiary,
}

//! What `blast` and `raid` aim at, and what one explosion does to it.

use bandolier::blast::{Exposure, buildable_armor};
use bandolier::items::{ArmorTier, BlastDef, BuildableDef};
use bandolier::{Rules, TargetKind, Vec3};
use bandolier_world::{Block, Character};

/// Something in plain sight of a blast.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) kind: TargetKind,
    /// The share of a blast that gets through.
    pub(crate) armor: f64,
    /// Unknown for a kind of thing, such as vehicles, whose health is up to the map.
    pub(crate) health: Option<u32>,
}

/// One explosion's effect on a target.
pub(crate) struct Hit {
    pub(crate) exposure: Exposure,
    pub(crate) damage: u32,
    /// How many such hits destroy the target, if any number is known to.
    pub(crate) hits: Option<u32>,
}

impl Target {
    pub(crate) fn bare(kind: TargetKind) -> Self {
        Self { kind, armor: 1.0, health: kind.is_character().then(|| Character::new(kind, Vec3::ZERO).health) }
    }

    pub(crate) fn buildable(rules: &Rules, def: &BuildableDef) -> Self {
        let health = Some(Block::buildable(def, Vec3::ZERO).health);
        Self { kind: def.target_kind(), armor: buildable_armor(rules, def), health }
    }

    pub(crate) fn is_spared_by_pvp(self, rules: &Rules) -> bool {
        self.kind == TargetKind::Player && !rules.pvp
    }

    pub(crate) fn hit(self, rules: &Rules, blast: &BlastDef, distance: f64) -> Hit {
        let exposure = Exposure::new(rules, blast, self.kind, distance, self.armor);
        let damage = if self.is_spared_by_pvp(rules) { 0 } else { exposure.damage() };
        Hit { exposure, damage, hits: self.health.filter(|_| damage > 0).map(|health| health.div_ceil(damage)) }
    }

    /// The greatest whole number of centimetres, as metres, at which one hit destroys it.
    pub(crate) fn lethal_radius(self, rules: &Rules, blast: &BlastDef) -> Option<f64> {
        let distances = (0..=(blast.range * 100.0).ceil() as u32).map(|centimetres| f64::from(centimetres) / 100.0);
        distances.take_while(|&distance| self.hit(rules, blast, distance).hits == Some(1)).last()
    }
}

/// `low tier`, `high tier` or `blast proof`.
pub(crate) fn toughness(def: &BuildableDef) -> &'static str {
    match def.tier {
        _ if def.blast_proof => "blast proof",
        ArmorTier::High => "high tier",
        _ => "low tier",
    }
}

/// The key of an item file that gives the damage to a kind of target.
pub(crate) fn damage_key(kind: TargetKind) -> String {
    let (initial, rest) = kind.name().split_at(1);
    format!("{}{rest}_Damage", initial.to_uppercase())
}

//! The arithmetic of blasts and flashes, for tools that want a number without running a tick.
//!
//! ```
//! use bandolier::blast::Exposure;
//! use bandolier::items::Catalog;
//! use bandolier::{Rules, TargetKind};
//!
//! let catalog = Catalog::starter();
//! let frag = catalog[catalog.find("Frag")?].blast().unwrap();
//! let exposure = Exposure::new(&Rules::standard(), frag, TargetKind::Zombie, 4.0, 1.0);
//! assert_eq!((exposure.falloff, exposure.damage()), (0.5, 87));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod damage;
pub(crate) mod target;

use serde::{Deserialize, Serialize};

use crate::items::{BlastDef, BuildableDef, GarmentDef};
use crate::{Falloff, Rules, TargetKind, finite};

/// Keeps a product that is a whole number on paper from being rounded down to the one below.
const ROUNDING_MARGIN: f64 = 0.0001;
/// The cosine between view and flash at which a flash is first seen, a little past a right angle.
const FLASH_EDGE_COSINE: f32 = -0.25;
/// The cosine from which a flash is seen in full, at 60°.
const FLASH_FULL_COSINE: f32 = 0.5;

/// The three factors of one blast's damage to one target in plain sight.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Exposure {
    /// Metres to the target's closest point, or to a character's feet.
    pub distance: f64,
    /// The blast's damage value for this kind of target.
    pub base: f32,
    /// The share that is left at this distance.
    pub falloff: f64,
    /// The share that gets through the target's clothes or tier.
    pub armor: f64,
}

impl Exposure {
    /// Works out the falloff. `armor` comes from [`clothing_armor`] or [`buildable_armor`], and is otherwise 1.
    pub fn new(rules: &Rules, blast: &BlastDef, kind: TargetKind, distance: f64, armor: f64) -> Self {
        let curve = if kind == TargetKind::Player { rules.player_falloff } else { Falloff::Linear };
        Self { distance, base: blast.damage[kind], falloff: curve.at(distance, blast.range), armor }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let factors = [self.distance as f32, self.base, self.falloff as f32, self.armor as f32];
        factors.into_iter().all(|factor| finite::value(factor) == factor)
    }

    /// The product of the factors, rounded down.
    pub fn damage(&self) -> u32 {
        (f64::from(self.base) * self.falloff * self.armor + ROUNDING_MARGIN) as u32
    }
}

/// The mean explosion armour of hat, shirt, vest and pants, given at most one garment per slot. An empty slot counts 1.
pub fn clothing_armor<'a>(garments: impl IntoIterator<Item = &'a GarmentDef>) -> f64 {
    let armored = garments.into_iter().filter(|garment| garment.slot.stops_blasts());
    1.0 - armored.map(|garment| 1.0 - f64::from(garment.explosion_armor)).sum::<f64>() / 4.0
}

/// The share of a blast that a buildable takes: 0 if it is blast proof.
pub fn buildable_armor(rules: &Rules, buildable: &BuildableDef) -> f64 {
    if buildable.blast_proof { 0.0 } else { rules.tier_armor(buildable.tier).into() }
}

/// The speed given to a character, vehicle or loose projectile at `distance`.
pub fn launch_speed(rules: &Rules, blast: &BlastDef, distance: f64) -> f32 {
    (f64::from(blast.launch_speed) * rules.player_falloff.at(distance, blast.range)) as f32
}

/// The strength, from 0 to 1, of a flash in plain sight. `cosine` is that between the view and the way to the flash.
pub fn flash_strength(rules: &Rules, distance: f32, cosine: f32) -> f32 {
    if distance >= rules.flash_range || cosine <= FLASH_EDGE_COSINE {
        return 0.0;
    }
    let by_angle = (cosine - FLASH_EDGE_COSINE) / (FLASH_FULL_COSINE - FLASH_EDGE_COSINE);
    let by_distance = (rules.flash_range - distance) / (rules.flash_range - rules.flash_full_range).max(0.0);
    by_angle.min(1.0) * by_distance.min(1.0)
}

//! Clothing and the slots that it is worn in.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::GridSize;

/// Where a garment is worn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Slot {
    /// Has storage and stops blasts.
    Shirt,
    /// Has storage and stops blasts.
    Pants,
    /// Stops blasts.
    Hat,
    /// Has storage.
    Backpack,
    /// Has storage and stops blasts.
    Vest,
    /// For looks.
    Mask,
    /// For looks.
    Glasses,
}

impl Slot {
    /// Every slot, in the order in which a mannequin hands garments over.
    pub const ALL: [Self; 7] =
        [Self::Shirt, Self::Pants, Self::Hat, Self::Backpack, Self::Vest, Self::Mask, Self::Glasses];

    /// Whether a garment here counts towards blast armour.
    pub fn stops_blasts(self) -> bool {
        matches!(self, Self::Shirt | Self::Pants | Self::Hat | Self::Vest)
    }

    /// The lower-case name used in JSON and in scenarios.
    pub fn name(self) -> &'static str {
        ["shirt", "pants", "hat", "backpack", "vest", "mask", "glasses"][self as usize]
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The keys of a clothing item.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GarmentDef {
    /// Where it is worn.
    pub slot: Slot,
    /// The share of a direct hit that gets through. The rules don't use it; a game's own weapons can.
    pub armor: f32,
    /// The share of a blast that gets through.
    pub explosion_armor: f32,
    /// The inventory page that it adds: 0 × 0 for a hat, mask or glasses.
    pub storage: GridSize,
    /// Scales walking speed.
    pub speed_multiplier: f32,
    /// Scales the damage of a fall.
    pub fall_damage_multiplier: f32,
}

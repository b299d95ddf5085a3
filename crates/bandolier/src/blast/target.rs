//! The eight kinds of thing that a blast can hurt.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// What a body is to a blast. Each kind takes its own damage value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    /// A player's character.
    Player,
    /// A zombie.
    Zombie,
    /// An animal.
    Animal,
    /// A door, locker, mannequin, charge or other placed furnishing.
    Barricade,
    /// A wall, floor or roof.
    Structure,
    /// A vehicle.
    Vehicle,
    /// A tree or rock that can be felled.
    Resource,
    /// A breakable part of the map.
    Object,
}

impl TargetKind {
    /// Every kind.
    pub const ALL: [Self; 8] = [
        Self::Player,
        Self::Zombie,
        Self::Animal,
        Self::Barricade,
        Self::Structure,
        Self::Vehicle,
        Self::Resource,
        Self::Object,
    ];

    /// Players, zombies and animals. Blasts measure to their feet.
    pub fn is_character(self) -> bool {
        matches!(self, Self::Player | Self::Zombie | Self::Animal)
    }

    /// Barricades and structures: what players build.
    pub fn is_buildable(self) -> bool {
        matches!(self, Self::Barricade | Self::Structure)
    }

    /// Characters and vehicles: they are launched by blasts and are never cover.
    pub fn is_mobile(self) -> bool {
        self.is_character() || self == Self::Vehicle
    }

    /// The lower-case name used in JSON and on the command line.
    pub fn name(self) -> &'static str {
        ["player", "zombie", "animal", "barricade", "structure", "vehicle", "resource", "object"][self as usize]
    }
}

impl fmt::Display for TargetKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Damage at the centre of a blast, for each [`TargetKind`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DamageTable([f32; 8]);

impl DamageTable {
    /// Asks `damage` for each kind's value.
    pub fn from_fn(damage: impl FnMut(TargetKind) -> f32) -> Self {
        Self(TargetKind::ALL.map(damage))
    }
}

impl Index<TargetKind> for DamageTable {
    type Output = f32;

    fn index(&self, kind: TargetKind) -> &f32 {
        &self.0[kind as usize]
    }
}

impl IndexMut<TargetKind> for DamageTable {
    fn index_mut(&mut self, kind: TargetKind) -> &mut f32 {
        &mut self.0[kind as usize]
    }
}

//! What an item file says, as typed values. Every number here is finite and within its stated limit.

use serde::{Deserialize, Serialize};

use super::raw::RawKeys;
use super::{BuildableDef, GarmentDef, Guid, ThrowableDef};
use crate::Millis;

/// The definition that all instances of one item share.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ItemDef {
    /// The internal name: the file name without its extension. Not always unique.
    pub name: String,
    /// The name shown to players: `Name` in `English.dat`, or else the internal name.
    pub display_name: String,
    /// `Description` in `English.dat`.
    pub description: String,
    /// The lasting identity, under which the item is saved.
    pub guid: Guid,
    /// `ID`, unless it is missing or 0.
    pub legacy_id: Option<u16>,
    /// `Type`, in its usual spelling.
    pub type_name: String,
    /// What the type makes it, with the keys of that type.
    pub kind: ItemKind,
    /// What pressing does while it is held. Without one the item can't be equipped.
    pub useable: Option<UseableKind>,
    /// Cells covered in an inventory, each side at least 1.
    pub size: GridSize,
    /// How many identical instances share one cell, at least 1.
    pub stack_size: u16,
    /// How long drawing it takes.
    pub equip_length: Millis,
    /// How long using it takes.
    pub use_length: Millis,
    /// If false, its owner's death destroys it.
    pub drops_on_death: bool,
    /// If false, a player can't drop it.
    pub allows_manual_drop: bool,
    /// Scales walking speed while it is held.
    pub held_speed_multiplier: f32,
    /// The legacy ID under which its skins are found: `Shared_Skin_Lookup_ID`, or else its own.
    pub skin_lookup_id: Option<u16>,
    /// Its colour, and that of its smoke, for games that draw items without art.
    pub color: Rgb,
    /// `Pro`: a cosmetic, which is only for show and has no armour, storage or other effect.
    pub cosmetic: bool,
    /// Whether a [reload](crate::Engine::reload) found its files gone. It keeps only its id, name and GUID, no search
    /// finds it, and none of it can be given.
    pub retired: bool,
    pub(super) raw: RawKeys,
}

impl ItemDef {
    /// The clothing keys, if it is one of the seven clothing types.
    pub fn garment(&self) -> Option<&GarmentDef> {
        match &self.kind {
            ItemKind::Garment(garment) => Some(garment),
            _ => None,
        }
    }

    /// The throwable keys, if it is a throwable.
    pub fn throwable(&self) -> Option<&ThrowableDef> {
        match &self.kind {
            ItemKind::Throwable(throwable) => Some(throwable),
            _ => None,
        }
    }

    /// The buildable keys, if it is a structure or any sort of barricade, charges included.
    pub fn buildable(&self) -> Option<&BuildableDef> {
        match &self.kind {
            ItemKind::Buildable(buildable) => Some(buildable),
            _ => None,
        }
    }

    /// Its blast, if it is an explosive throwable or a charge.
    pub fn blast(&self) -> Option<&super::BlastDef> {
        match &self.kind {
            ItemKind::Throwable(throwable) => throwable.blast(),
            ItemKind::Buildable(buildable) => buildable.charge(),
            _ => None,
        }
    }

    /// The fire that it leaves, if it is a throwable or a charge that does.
    pub fn fire(&self) -> Option<&super::FireDef> {
        match &self.kind {
            ItemKind::Throwable(throwable) => throwable.fire.as_ref(),
            ItemKind::Buildable(buildable) => buildable.fire.as_ref(),
            _ => None,
        }
    }
}

/// What an item's `Type` makes it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ItemKind {
    /// A type that the rules carry but don't simulate, such as food or a gun.
    Plain,
    /// Clothing for one of the seven slots.
    Garment(GarmentDef),
    /// A grenade, flashbang, smoke or flare.
    Throwable(ThrowableDef),
    /// A structure, barricade, mannequin or charge.
    Buildable(BuildableDef),
    /// Fires charges.
    Detonator,
}

/// An item's `Useable`. It need not agree with the item's `Type`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UseableKind {
    /// Put on.
    Clothing,
    /// Thrown.
    Throwable,
    /// Selects and fires charges.
    Detonator,
    /// Placed in the world: `Barricade` or `Structure`.
    Buildable,
    /// Any other name. The item can be held, and does something once a game registers a useable by this name.
    Other(String),
}

/// A size in inventory cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GridSize {
    /// Columns.
    pub width: u8,
    /// Rows.
    pub height: u8,
}

/// An sRGB colour: red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Rgb(pub [u8; 3]);

/// As `#rrggbb`.
impl std::fmt::Display for Rgb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", hex::encode(self.0))
    }
}

//! The grids that stacks lie in, and places on them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::items::Slot;

/// One grid of an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Page {
    /// The page that everyone has.
    Hands,
    /// The worn backpack.
    Backpack,
    /// The worn vest.
    Vest,
    /// The worn shirt.
    Shirt,
    /// The worn pants.
    Pants,
    /// The one page of a chest or other [storage](crate::Placed::storage).
    Storage,
    /// The first of eight that a game can give a [`Pouch`](crate::Pouch).
    Pouch1,
    /// The second.
    Pouch2,
    /// The third.
    Pouch3,
    /// The fourth.
    Pouch4,
    /// The fifth.
    Pouch5,
    /// The sixth.
    Pouch6,
    /// The seventh.
    Pouch7,
    /// The eighth.
    Pouch8,
}

impl Page {
    /// The pages of hands and clothes, in the order in which they are filled.
    pub const ALL: &[Self] = &[Self::Hands, Self::Backpack, Self::Vest, Self::Shirt, Self::Pants];

    /// The pages that can be pouches.
    pub const POUCHES: &[Self] = &[
        Self::Pouch1,
        Self::Pouch2,
        Self::Pouch3,
        Self::Pouch4,
        Self::Pouch5,
        Self::Pouch6,
        Self::Pouch7,
        Self::Pouch8,
    ];

    /// The slot whose garment gives this page its size.
    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Backpack => Some(Slot::Backpack),
            Self::Vest => Some(Slot::Vest),
            Self::Shirt => Some(Slot::Shirt),
            Self::Pants => Some(Slot::Pants),
            _ => None,
        }
    }

    /// The lower-case name used in JSON, in scenarios and in saved worlds.
    pub fn name(self) -> &'static str {
        #[rustfmt::skip]
        const NAMES: [&str; 14] = [
            "hands", "backpack", "vest", "shirt", "pants", "storage",
            "pouch1", "pouch2", "pouch3", "pouch4", "pouch5", "pouch6", "pouch7", "pouch8",
        ];
        NAMES[self as usize]
    }

    /// The page of that [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        [Self::ALL, &[Self::Storage], Self::POUCHES].into_iter().flatten().copied().find(|page| page.name() == name)
    }

    pub(crate) fn of_slot(slot: Slot) -> Option<Self> {
        Self::ALL.iter().copied().find(|page| page.slot() == Some(slot))
    }
}

impl fmt::Display for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Where a stack lies in an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// Its page.
    pub page: Page,
    /// The column of its top left corner.
    pub x: u8,
    /// The row of its top left corner.
    pub y: u8,
    /// Whether its width and height are swapped.
    pub rotated: bool,
}

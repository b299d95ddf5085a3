//! What tools and scripts need to know of any attempt. A new one is a compile error here until it has its answers.

use super::Attempt;
use crate::BodyId;
use crate::items::ItemId;

/// Makes the list of names and the match from one table, so that neither can lack a variant.
macro_rules! names {
    ($($variant:ident => $name:literal,)*) => {
        impl Attempt<'_> {
            /// The [`name`](Self::name) of every kind of attempt.
            pub const NAMES: &'static [&'static str] = &[$($name),*];

            /// The variant's name in snake case, such as `pick_up`. It never changes.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }
        }
    };
}

names! {
    Equip => "equip",
    Wear => "wear",
    TakeOff => "take_off",
    Drop => "drop",
    PickUp => "pick_up",
    Use => "use",
    Throw => "throw",
    Place => "place",
    Salvage => "salvage",
    Detonate => "detonate",
    Mannequin => "mannequin",
    Open => "open",
    Store => "store",
    Take => "take",
    Pouch => "pouch",
}

impl Attempt<'_> {
    /// The item that is handled, for an attempt that names one.
    pub fn item(&self) -> Option<ItemId> {
        match *self {
            Self::Equip { item } | Self::Wear { item, .. } | Self::TakeOff { item, .. } => Some(item.id),
            Self::Drop { stack }
            | Self::PickUp { stack }
            | Self::Store { stack, .. }
            | Self::Take { stack, .. }
            | Self::Pouch { stack, .. } => Some(stack.item.id),
            Self::Use { item, .. } | Self::Throw { item, .. } | Self::Place { item, .. } => Some(item),
            Self::Salvage { .. } | Self::Detonate { .. } | Self::Mannequin { .. } | Self::Open { .. } => None,
        }
    }

    /// The one buildable that it is aimed at.
    pub fn target(&self) -> Option<BodyId> {
        match *self {
            Self::Salvage { body } | Self::Mannequin { body, .. } => Some(body),
            Self::Open { storage } | Self::Store { storage, .. } | Self::Take { storage, .. } => Some(storage),
            Self::Equip { .. }
            | Self::Wear { .. }
            | Self::TakeOff { .. }
            | Self::Drop { .. }
            | Self::PickUp { .. }
            | Self::Use { .. }
            | Self::Throw { .. }
            | Self::Place { .. }
            | Self::Detonate { .. }
            | Self::Pouch { .. } => None,
        }
    }
}

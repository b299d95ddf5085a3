//! What a player can ask for, and why they can be refused.
//!
//! Add a command at the end of [`Command`]. The compiler then asks for its stored form in `command/stored.rs`, and in
//! `engine/commands.rs` for where it runs and whether it is predicted.

mod refusal;
mod stored;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::refusal::{Limit, Refusal, RefusalDetail};
pub use self::stored::StoredCommand;
use crate::items::{ItemId, Slot};
use crate::{BodyId, Cell, MannequinAction, Millis, StackId};

/// A player's request. It holds presses, aim and ids, and never a position or a force, so any value is safe to submit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Command {
    /// Look along a direction, of any length. Players start along +X.
    Aim(Vec3),
    /// Take a carried item in hand. Asking for what is already held changes nothing.
    Equip(Which),
    /// Empty the hands.
    PutAway,
    /// Wear, throw hard, place or plunge, by what is held.
    Primary,
    /// Throw softly, or toggle the charge that a detonator is aimed at.
    Secondary,
    /// Add a charge to the held detonator's selection. Asking twice changes nothing.
    Select(BodyId),
    /// Take a charge out of the held detonator's selection.
    Deselect(BodyId),
    /// Take off a garment, at once.
    TakeOff(Slot),
    /// Move a stack within the inventory, or onto an equal stack.
    Move(Which, Cell),
    /// Drop a whole stack.
    Drop(Which),
    /// Pick up as much of a stack on the ground as fits.
    PickUp(StackId),
    /// Take a placed buildable into the inventory.
    Salvage(BodyId),
    /// Change a mannequin.
    Mannequin(BodyId, MannequinAction),
    /// Let go of a use button: swing a cooked throwable, or end a use that lasts [until then](crate::UsePlan::until_release).
    ///
    /// It is never refused. If no use waits for that button, it changes nothing.
    Release(Button),
    /// Set how far in the past the player sees other characters, which is where a useable's
    /// [`cast`](crate::UseContext::cast) finds them. It is cut to [`Rules::max_rewind`](crate::Rules::max_rewind).
    ///
    /// This one is for netcode to work out and submit. `bandolier-net` does, and takes none from a client.
    Rewind(Millis),
    /// Open a chest or other storage, to see [what it holds](crate::Player::open_storage). Any other closes.
    Open(BodyId),
    /// Close it. If none is open, it changes nothing.
    Close,
    /// Put as much of a carried stack as fits into a chest: at a cell of [`Page::Storage`](crate::Page::Storage), or anywhere.
    Store(BodyId, Which, Option<Cell>),
    /// Take as much of a chest's stack as fits: to a cell of the inventory, or anywhere.
    Take(BodyId, Which, Option<Cell>),
    /// Move a stack within a chest, or onto an equal stack there.
    Arrange(BodyId, Which, Cell),
}

/// Names a stack that is carried, or in a chest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Which {
    /// This one.
    Stack(StackId),
    /// The held stack if it is of this item, or else the first that is.
    Item(ItemId),
}

impl From<StackId> for Which {
    fn from(stack: StackId) -> Self {
        Self::Stack(stack)
    }
}

impl From<ItemId> for Which {
    fn from(item: ItemId) -> Self {
        Self::Item(item)
    }
}

/// A use button.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Button {
    /// [`Command::Primary`].
    Primary,
    /// [`Command::Secondary`].
    Secondary,
}

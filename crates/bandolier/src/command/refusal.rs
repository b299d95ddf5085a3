//! Why a request can be refused.

use serde::{Deserialize, Serialize};

use crate::items::ItemDef;
use crate::{Command, Millis, PlayerId, Rules};

/// Why a request was refused. A refusal changes nothing. It prints as a sentence for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// The player is unknown or offline, or the host doesn't know their body.
    #[error("the player is not in the game")]
    Absent,
    /// The player is dead.
    #[error("the player is dead")]
    Dead,
    /// The aim was zero, infinite or not a number.
    #[error("the aim is not a direction")]
    BadAim,
    /// No such stack or item is in the inventory.
    #[error("that item is not carried")]
    NotCarried,
    /// The item has no useable.
    #[error("that item can't be held")]
    NotEquippable,
    /// Nothing is held.
    #[error("the hands are empty")]
    EmptyHands,
    /// The equip phase has not finished.
    #[error("the item is still being equipped")]
    Equipping,
    /// A use is under way.
    #[error("the hands are busy")]
    Busy,
    /// The held item has no such action.
    #[error("the held item doesn't do that")]
    NoSuchAction,
    /// The player, or the place to build, is in a safe zone.
    #[error("that isn't allowed in a safe zone")]
    SafeZone,
    /// A hook or a game's own useable said no, perhaps in [words of its own](crate::Event::refusal_message).
    #[error("the game doesn't allow that")]
    Vetoed,
    /// The inventory has no room there, or anywhere.
    #[error("there is no room for that")]
    NoRoom,
    /// Nothing is worn in that slot.
    #[error("nothing is worn there")]
    EmptySlot,
    /// Something is worn in that slot.
    #[error("something is already worn there")]
    SlotTaken,
    /// The item is not one of the seven clothing types.
    #[error("that is not clothing")]
    NotClothing,
    /// The item has `Allow_Manual_Drop false`.
    #[error("that item can't be dropped")]
    NotDroppable,
    /// The stack, charge, mannequin or other buildable does not exist.
    #[error("that is no longer there")]
    Gone,
    /// It is too far away.
    #[error("that is out of reach")]
    OutOfReach,
    /// Something solid is in between, or the space to build in is taken.
    #[error("something is in the way")]
    Obstructed,
    /// It belongs to another player and group.
    #[error("that belongs to someone else")]
    NotOwned,
    /// The buildable is `Unpickupable`.
    #[error("that can't be picked up")]
    Fixed,
    /// No surface lies along the aim within the buildable's reach.
    #[error("there is nothing within reach to place it on")]
    NoSurface,
    /// No owned charge lies along the aim, even behind a wall.
    #[error("no charge is targeted")]
    NoTarget,
    /// The buildable is not a charge.
    #[error("that is not a charge")]
    NotACharge,
    /// The charge has no `Range2`.
    #[error("that charge has no blast radius")]
    NoBlastRadius,
    /// The buildable is not a mannequin.
    #[error("that is not a mannequin")]
    NotAMannequin,
    /// A mannequin changed a moment ago, or a server's rate limit was passed.
    #[error("that was too soon after the last time")]
    TooSoon,
    /// The item has `Pro`. Such an item is a picture for [`Profile::cosmetics`](crate::Profile::cosmetics).
    #[error("a cosmetic can't be carried or worn")]
    Cosmetic,
    /// Game code gave an item that is not in the catalog, a number that is not finite, or the wrong kind of body.
    #[error("that is not a valid item, number or body")]
    Invalid,
    /// The buildable doesn't have `Type Storage`.
    #[error("that can't hold anything")]
    NotStorage,
    /// A chest can't be salvaged with anything in it.
    #[error("that has to be emptied first")]
    NotEmpty,
    /// A pouch's filter leaves the item out, or it is a bag with contents and the page is that of a garment or a pouch.
    #[error("that can't go in there")]
    NotAccepted,
}

/// What lay behind one [`Refused`](crate::Event::Refused) event. See [`Engine::refusals`](crate::Engine::refusals).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RefusalDetail {
    /// Who was refused.
    pub player: PlayerId,
    /// Why.
    pub reason: Refusal,
    /// What they asked for. It is `None` for a use that had started, and turned out to be impossible later.
    pub command: Option<Command>,
    /// The number that was not kept to, if the reason is about one.
    pub limit: Option<Limit>,
}

/// A number from the rules or an item file, with the key that sets it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Limit {
    /// A reach, in metres.
    Distance(&'static str, f32),
    /// A wait.
    Time(&'static str, Millis),
}

impl Limit {
    /// The limit behind a refusal of `command`, for a player who holds this item.
    pub(crate) fn of(reason: Refusal, command: Command, held: Option<&ItemDef>, rules: &Rules) -> Option<Self> {
        Some(match (reason, command) {
            (
                Refusal::OutOfReach,
                Command::PickUp(_)
                | Command::Salvage(_)
                | Command::Open(_)
                | Command::Store(..)
                | Command::Take(..)
                | Command::Arrange(..),
            ) => Self::Distance("pick_up_reach", rules.pick_up_reach),
            (Refusal::OutOfReach, Command::Mannequin(..)) => Self::Distance("mannequin_reach", rules.mannequin_reach),
            (Refusal::OutOfReach, Command::Select(_)) | (Refusal::NoTarget, _) => {
                Self::Distance("detonator_range", rules.detonator_range)
            }
            (Refusal::NoSurface, _) => Self::Distance("Range", held?.buildable()?.reach),
            (Refusal::TooSoon, Command::Mannequin(..)) => Self::Time("mannequin_cooldown_ms", rules.mannequin_cooldown),
            (Refusal::Equipping, _) => Self::Time("Equip_Length", held?.equip_length),
            (Refusal::Busy, _) => Self::Time("Use_Length", held?.use_length),
            _ => return None,
        })
    }
}

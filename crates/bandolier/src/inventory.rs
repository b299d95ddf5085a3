//! What players own: single items, stacks of them, the grid that they are carried in and the slots that they are worn in.
//!
//! An [`Item`] is one instance of a definition from the [catalog](crate::items), with a quality and some bytes of state.
//! It is always in exactly one place: a cell of an [`Inventory`], a slot of an [`Outfit`], a mannequin, a chest,
//! a bag that nobody wears, the ground, or the world as a buildable. It enters or leaves existence only with an event that says why.

mod grid;
mod item;
mod outfit;
mod packed;
mod page;
mod pouch;
mod state;

pub use self::grid::{Carried, Inventory};
pub(crate) use self::item::StackIds;
pub use self::item::{GroundStack, Item, Quality, QualityTooHigh, Stack};
pub use self::outfit::{Garment, Outfit, Slots};
pub use self::packed::Packed;
pub use self::page::{Cell, Page};
pub use self::pouch::Pouch;
pub use self::state::{ItemState, StateTooLarge};

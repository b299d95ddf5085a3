//! Item definitions, and loading them from `.dat` files.

mod blast;
mod buildable;
mod def;
mod garment;
mod id;
mod throwable;

pub use blast::{BlastDef, Effect};
pub use buildable::{ArmorTier, BuildableDef, Pickup, Role};
pub use def::{GridSize, ItemDef, ItemKind, Rgb, UseableKind};
pub use garment::{GarmentDef, Slot};
pub use id::{Guid, ItemId};
pub use throwable::{Ballistics, Payload, ThrowableDef};

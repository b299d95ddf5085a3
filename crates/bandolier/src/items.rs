//! Item definitions, and loading them from `.dat` files.
//!
//! A [`Catalog`] holds the [`ItemDef`]s of one game. Take the built-in [`Catalog::starter`], [`Catalog::load`] folders
//! of item files, or define items in code:
//!
//! ```
//! use bandolier::items::{Catalog, ItemSource};
//!
//! let text = "Type Throwable\nUseable Throwable\nExplosive\nRange 6\nPlayer_Damage 120\nFuse_Length 1,5";
//! let (catalog, diagnostics) = Catalog::from_sources([ItemSource::new("Pipe_Bomb/Pipe_Bomb.dat", text)]);
//!
//! let bomb = &catalog[catalog.find("Pipe_Bomb")?];
//! assert_eq!(bomb.blast().map(|blast| blast.range), Some(6.0));
//!
//! // A value means what it means in Unturned, which makes this a fuse of 15 seconds. Such slips are reported.
//! assert_eq!((diagnostics[0].line, diagnostics[0].code), (6, "decimal-comma"));
//! # Ok::<(), bandolier::items::FindError>(())
//! ```

mod blast;
mod buildable;
mod builder;
mod catalog;
mod def;
mod diagnostic;
mod fire;
mod folders;
mod garment;
mod id;
mod key_set;
mod load;
mod loader;
mod raw;
mod source;
mod starter;
mod suggest;
mod throwable;
mod update;
mod vocabulary;
mod watcher;

pub use blast::{BlastDef, Effect};
pub use buildable::{ArmorTier, BuildableDef, Pickup, Role};
pub use catalog::{Catalog, FindError};
pub use def::{GridSize, ItemDef, ItemKind, Rgb, UseableKind};
pub use diagnostic::{Diagnostic, Excerpt, Repair, Severity};
pub use fire::FireDef;
pub use garment::{GarmentDef, Slot};
pub use id::{Guid, ItemId, ParseGuidError};
pub use load::{KeyHelp, Setting, SettingValue};
pub use loader::{Inspection, Loaded, Loader};
pub use source::ItemSource;
pub use throwable::{Ballistics, Payload, ThrowableDef};
pub use watcher::Watcher;

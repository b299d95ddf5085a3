//! Containers and helpers that Bandolier's own crates share. They are not public API, and may change in any release.

mod areas;
pub(crate) mod finite;
mod grid;
pub(crate) mod hex_bytes;
mod id_map;
mod rebuild;

pub(crate) use areas::Areas;
pub use bandolier_dat::printable;
pub use grid::{PointGrid, floor};
pub use id_map::IdMap;
pub use rebuild::{launch_velocity, next_drawn, projectile_gone};

/// What an `ItemId` is serialized through, as a plain number. The netcode finds item ids in any value by this type.
#[derive(Debug, serde::Serialize)]
#[serde(transparent)]
pub struct ItemIndex(pub(crate) u32);

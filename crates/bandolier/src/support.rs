//! Containers and helpers that Bandolier's own crates share. They are not public API, and may change in any release.

pub(crate) mod finite;
mod grid;
pub(crate) mod hex_bytes;
mod id_map;

pub use bandolier_dat::printable;
pub use grid::{PointGrid, floor};
pub use id_map::IdMap;

//! Held items for multiplayer survival games: clothing, throwables and remote charges.

pub mod items;

mod hex_bytes;
mod target;
mod time;

pub use target::{DamageTable, TargetKind};
pub use time::{Millis, TICK, TICK_SECONDS, Tick, Ticks};

//! What entities are made of. Those that a game writes say so; the plugin writes the rest.

mod bodies;
mod items;
mod players;
mod server;
mod viewpoint;

pub use bodies::{Block, Body, Gone, Health, Motion, SafeZone, Target};
pub use items::{
    Buildable, Charge, Chest, Fire, Garment, GroundItem, HeldBy, HeldItem, HeldState, Holds, ItemType, Mannequin,
    Projectile, Smoke, Thrown, ThrownBy, Wears, WornBy,
};
pub use players::{Aim, Carrying, Dazzled, LocalPlayer, LookingInto, Player, Walk};
pub use server::{Persistent, Replicated, SpawnPoint, Walker};
pub use viewpoint::Viewpoint;

//! A ready-made world for [`bandolier`]: flat ground or a [level], upright boxes, and characters who walk, jump, fall and die.
//!
//! [`World`] is a host for the rules, and [`Game`] runs the two together. It is deterministic.
//!
//! The `scenario` feature, which is on by default, adds the language of map and scenario files. Nothing else here
//! depends on it.
//!
//! ```
//! use bandolier::items::Catalog;
//! use bandolier::{Account, Command, Event, Rules};
//! use bandolier_world::Game;
//!
//! let catalog = Catalog::starter();
//! let frag = catalog.find("Frag")?;
//! let mut game = Game::new(catalog, Rules::standard());
//! let player = game.join(Account::named("ash"), "Ash");
//! game.give(player, frag, 1)?;
//!
//! game.submit(player, Command::Equip(frag.into()));
//! while !game.events().iter().any(|event| matches!(event, Event::Exploded(_))) {
//!     if game.tick().0 == 24 {
//!         game.submit(player, Command::Primary);
//!     }
//! }
//! assert_eq!(game.engine.now().0, 183);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "scenario")]
pub mod scenario;

mod block;
mod character;
mod game;
mod names;
mod portal;
mod shape;
mod world;

pub use bandolier_level as level;
pub use block::Block;
pub use character::walk::{Motion, Steer};
pub use character::{Character, Nest, Temper};
pub use game::{Game, Input, Kit};
pub use glam::Vec2;
use glam::Vec3;
pub use names::Names;
pub use portal::Portal;
pub use world::{SafeZone, World};

/// Metres from the origin, on each axis, that the world extends. There a 32-bit position is still good to 2 mm.
pub const MAX_COORDINATE: f32 = 16_000.0;

/// Each component within ±`limit`, and 0 in place of NaN.
fn tame(vector: Vec3, limit: f32) -> Vec3 {
    vector.map(|part| tame_number(part, limit))
}

fn tame_number(number: f32, limit: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(-limit, limit) }
}

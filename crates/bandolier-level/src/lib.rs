//! A game's fixed ground: triangle meshes and terrain, and the questions that a simulation asks of them.
//!
//! A [`Level`] is made once, by a [`LevelBuilder`], from code or (with the `import` feature) from glTF, GLB, OBJ and PNG
//! files. It then never changes. Its [stored form](Level::to_bytes) is what a world file, a recording and a client get,
//! and holds no path, name or texture.
//!
//! Corners are 32-bit, and every query works on them in 64 bits with no function beyond a square root. So the answers
//! are the same on every machine, and as good 5 km from the origin as at it. Triangles have two sides and no inside.
//!
//! ```
//! use bandolier_level::{Capsule, Cuboid, LevelBuilder, Surface, Terrain, Vec3, Walker};
//!
//! let mut builder = LevelBuilder::new();
//! builder.add_terrain(Terrain::from_fn(Vec3::ZERO, Vec3::new(64.0, 8.0, 64.0), [33, 33], |x, _| x)?)?;
//! builder.add_cuboid(Surface::SOLID, Cuboid::new(Vec3::new(32.0, 4.0, 32.0), Vec3::splat(6.0), 0.0))?;
//! let level = builder.build();
//!
//! let hit = level.sweep(Vec3::new(32.0, 20.0, 32.0), Vec3::NEG_Y, 100.0, 0.0).expect("the box is below");
//! assert_eq!((hit.distance, hit.normal), (13.0, Vec3::Y));
//!
//! // Walk uphill for a second.
//! let mut walker = Walker::new(Vec3::new(8.0, 1.1, 8.0), Vec3::ZERO, true);
//! for _ in 0..50 {
//!     walker.velocity = Vec3::new(4.0, -0.6, 0.0);
//!     level.walk(&Capsule::HUMAN, &mut walker, 0.02, &[]);
//! }
//! assert!(walker.grounded && (walker.position.y - 1.5).abs() < 0.01);
//! # Ok::<(), bandolier_level::LevelError>(())
//! ```

mod builder;
mod bvh;
mod capsule;
mod cuboid;
mod error;
#[cfg(feature = "import")]
mod import;
mod level;
mod query;
mod stored;
mod terrain;
mod triangle;

pub use builder::LevelBuilder;
pub use capsule::{Capsule, Walker};
pub use cuboid::Cuboid;
pub use error::LevelError;
pub use glam::Vec3;
#[cfg(feature = "import")]
pub use import::{ImportError, Placement, Up, Warning};
pub use level::{Level, Surface};
pub use query::LevelHit;
pub use terrain::Terrain;

/// Metres from the origin, on each axis, that a level may extend.
pub const MAX_COORDINATE: f32 = 16_000.0;
/// The most triangles in a level's meshes together, each instance counted.
pub const MAX_TRIANGLES: usize = 4_000_000;
/// The most heights in a level's terrains together: 5,000 × 5,000.
pub const MAX_HEIGHTS: usize = 25_000_000;
/// The most terrains in a level.
pub const MAX_TERRAINS: usize = 4096;
/// The most spawn points in a level.
pub const MAX_SPAWN_POINTS: usize = 10_000;

/// Whether a point is finite and within [`MAX_COORDINATE`].
fn in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

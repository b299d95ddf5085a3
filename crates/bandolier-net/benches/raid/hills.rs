//! A made-up level: rolling ground of 500,000 separate triangles, as a modelling tool would export it.

use bandolier::Vec3;
use bandolier_world::level::{Level, LevelBuilder, Surface};

/// Quads along each side.
const QUADS: u32 = 500;
/// Metres along each side of a quad, so that the whole is a little wider than 1,000 players' cells.
const QUAD: f32 = 4.4;

pub(crate) fn height(x: f32, z: f32) -> f32 {
    3.0 + 2.0 * (x / 23.0).sin() * (z / 29.0).cos() + 0.3 * (x / 3.1 + z / 4.3).sin()
}

/// Its corners, and three of them for each triangle.
pub(crate) fn mesh() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let along = |index: u32| (index as f32 - QUADS as f32 / 2.0) * QUAD;
    let corners = (0..=QUADS).flat_map(|x| (0..=QUADS).map(move |z| (along(x), along(z))));
    let quads = (0..QUADS).flat_map(|x| (0..QUADS).map(move |z| x * (QUADS + 1) + z));
    let triangles = quads.flat_map(|at| [[at, at + 1, at + QUADS + 2], [at, at + QUADS + 2, at + QUADS + 1]]);
    (corners.map(|(x, z)| Vec3::new(x, height(x, z), z)).collect(), triangles.collect())
}

pub(crate) fn level() -> Level {
    let ((corners, triangles), mut level) = (mesh(), LevelBuilder::new());
    for triangle in triangles {
        level.add_triangle(Surface::SOLID, triangle.map(|index| corners[index as usize])).expect("room in a level");
    }
    level.build()
}

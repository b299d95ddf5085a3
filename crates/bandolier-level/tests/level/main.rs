//! Levels through their public API. Throws and crowds on them are tested in `bandolier-world`.

#![expect(clippy::unwrap_used, reason = "the tests' helpers are plain functions")]

mod files;
mod gltf;
mod queries;
mod stored;
mod walking;

use bandolier_level::{Cuboid, Level, LevelBuilder, Surface, Vec3};

/// At the origin, and 5 km from it.
const ORIGINS: [Vec3; 2] = [Vec3::ZERO, Vec3::new(3000.3, 700.7, -4000.1)];

fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A level in the making, with its own origin.
struct Site {
    builder: LevelBuilder,
    origin: Vec3,
}

impl Site {
    fn new(origin: Vec3) -> Self {
        Self { builder: LevelBuilder::new(), origin }
    }

    /// A strip 20 m wide whose side view is these points of X and Y, cut into many triangles.
    fn strip(mut self, profile: &[(f32, f32)]) -> Self {
        for pair in profile.windows(2) {
            let point = |along: i32, across: i32| {
                let (from, to) = (v(pair[0].0, pair[0].1, 0.0), v(pair[1].0, pair[1].1, 0.0));
                self.origin + from.lerp(to, along as f32 / 16.0) + Vec3::Z * across as f32
            };
            for (x, z) in (0..16).flat_map(|x| (-10..10).map(move |z| (x, z))) {
                let corners = [point(x, z), point(x, z + 1), point(x + 1, z + 1), point(x + 1, z)];
                self.builder.add_quad(Surface::SOLID, corners).unwrap();
            }
        }
        self
    }

    fn floor(self) -> Self {
        self.strip(&[(-10.0, 0.0), (20.0, 0.0)])
    }

    fn cuboid(mut self, center: Vec3, size: Vec3, degrees: f32) -> Self {
        self.builder.add_cuboid(Surface::SOLID, Cuboid::new(self.origin + center, size, degrees.to_radians())).unwrap();
        self
    }

    fn build(self) -> Level {
        self.builder.build()
    }
}

/// The height of the first solid surface that is met going down at a place.
fn top(level: &Level, x: f32, z: f32) -> Option<f32> {
    level.sweep(v(x, 100.0, z), Vec3::NEG_Y, 200.0, 0.0).map(|hit| ((100.0 - hit.distance) * 1000.0).round() / 1000.0)
}

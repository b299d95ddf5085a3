//! A finished level: what it holds, and the hierarchy that finds it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::bvh::{Aabb, Bvh, Region};
use crate::terrain::Tile;
use crate::{LevelError, MAX_COORDINATE, Terrain, stored};

/// Metres below a level's lowest point at which a fall has left the world.
const ABYSS: f32 = 50.0;

/// Meshes and terrains that never move, in the world's coordinates.
pub struct Level {
    pub(crate) contents: Contents,
    /// Its items are the solid triangles by their index, and then the `tiles`.
    pub(crate) bvh: Bvh,
    tiles: Vec<(u32, Tile, Aabb)>,
    bytes: OnceLock<Arc<[u8]>>,
    hash: OnceLock<[u8; 32]>,
}

/// All that is stored of a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Contents {
    pub(crate) flat_ground: bool,
    /// A height that counts as part of the level, though no triangle may be that low.
    pub(crate) lowest: Option<f32>,
    pub(crate) vertices: Vec<Vec3>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// Runs of `triangles`, each with its length.
    pub(crate) parts: Vec<(Surface, u32)>,
    pub(crate) terrains: Vec<Terrain>,
    pub(crate) spawn_points: Vec<Vec3>,
}

/// What some triangles are for, and how they look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// Whether they stop anything.
    pub solid: bool,
    /// Whether they are drawn.
    pub visible: bool,
    /// Their colour in sRGB. Without one, whoever draws them chooses.
    pub color: Option<[u8; 3]>,
}

impl Surface {
    /// Solid, and drawn.
    pub const SOLID: Self = Self { solid: true, visible: true, color: None };
    /// Solid, and not drawn.
    pub const COLLISION_ONLY: Self = Self { visible: false, ..Self::SOLID };
    /// Drawn, and in nothing's way.
    pub const VISUAL_ONLY: Self = Self { solid: false, ..Self::SOLID };

    /// The same, in this sRGB colour.
    #[must_use]
    pub const fn colored(self, color: [u8; 3]) -> Self {
        Self { color: Some(color), ..self }
    }
}

impl Level {
    /// No stored form is longer: 256 MiB.
    pub const MAX_BYTES: usize = 256 << 20;

    pub(crate) fn new(contents: Contents) -> Self {
        let (mut entries, mut tiles) = (Vec::new(), Vec::new());
        let mut start = 0;
        for &(surface, length) in &contents.parts {
            if surface.solid {
                entries.extend((start..start + length).map(|index| (Aabb::of(contents.corners(index)), index)));
            }
            start += length;
        }
        for (index, terrain) in (0..).zip(&contents.terrains) {
            tiles.extend(terrain.tiles().map(|(tile, bounds)| (index, tile, bounds)));
        }
        entries.extend(tiles.iter().map(|&(.., bounds)| bounds).zip(start..));
        Self { contents, bvh: Bvh::new(entries), tiles, bytes: OnceLock::new(), hash: OnceLock::new() }
    }

    /// Reads a stored form. It may come from anyone: all of it is checked, and it can name no file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LevelError> {
        Ok(Self { bytes: OnceLock::from(Arc::from(bytes)), ..Self::new(stored::read(bytes)?) })
    }

    /// The stored form, which is made once. A level read from it gives the same answers, bit for bit.
    pub fn to_bytes(&self) -> &Arc<[u8]> {
        self.bytes.get_or_init(|| stored::write(&self.contents).into())
    }

    /// The SHA-256 of the stored form.
    pub fn hash(&self) -> [u8; 32] {
        *self.hash.get_or_init(|| Sha256::digest(self.to_bytes()).into())
    }

    /// Whether there is also endless solid ground below y = 0.
    pub fn has_flat_ground(&self) -> bool {
        self.contents.flat_ground
    }

    /// The lowest and highest corners of all that is solid, flat ground aside. `None` if nothing is.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        self.bvh.bounds().map(|Aabb { min, max }| (min, max))
    }

    /// The height below which a fall has left the world: 50 m under its lowest point. `None` with flat ground.
    pub fn kill_height(&self) -> Option<f32> {
        let lowest = self.bounds().map(|(min, _)| min.y).into_iter().chain(self.contents.lowest).reduce(f32::min);
        // Nothing falls further than the end of the world, so it has to be above that.
        (!self.has_flat_ground()).then(|| (lowest.unwrap_or(0.0) - ABYSS).max(1.0 - MAX_COORDINATE))
    }

    /// The points that were marked for players to appear at.
    pub fn spawn_points(&self) -> &[Vec3] {
        &self.contents.spawn_points
    }

    /// Its terrains.
    pub fn terrains(&self) -> &[Terrain] {
        &self.contents.terrains
    }

    /// The corners that its meshes share.
    pub fn vertices(&self) -> &[Vec3] {
        &self.contents.vertices
    }

    /// Its meshes, as runs of triangles with one surface. A triangle is three of the [`vertices`](Self::vertices).
    pub fn parts(&self) -> impl Iterator<Item = (Surface, &[[u32; 3]])> {
        let mut rest = self.contents.triangles.as_slice();
        self.contents.parts.iter().map(move |&(surface, length)| {
            let part;
            (part, rest) = rest.split_at(length as usize);
            (surface, part)
        })
    }

    /// How many triangles its meshes have.
    pub fn triangle_count(&self) -> usize {
        self.contents.triangles.len()
    }

    /// Visits the triangles of one item of the hierarchy. Of a tile, only those in the region chosen for its bounds.
    #[inline]
    pub(crate) fn visit_item(
        &self,
        item: u32,
        region: impl FnOnce(Aabb) -> Option<Region>,
        mut visitor: impl FnMut([DVec3; 3]),
    ) {
        let Some(tile) = (item as usize).checked_sub(self.triangle_count()) else {
            let [a, b, c] = self.contents.corners(item);
            return visitor([a.as_dvec3(), b.as_dvec3(), c.as_dvec3()]);
        };
        let (terrain, tile, bounds) = self.tiles[tile];
        if let Some(region) = region(bounds) {
            self.contents.terrains[terrain as usize].visit(tile, &region, visitor);
        }
    }
}

impl Contents {
    #[inline]
    pub(crate) fn corners(&self, triangle: u32) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        self.contents == other.contents
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Level")
            .field("triangles", &self.triangle_count())
            .field("terrains", &self.terrains())
            .field("flat_ground", &self.has_flat_ground())
            .finish_non_exhaustive()
    }
}

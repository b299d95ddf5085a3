//! Putting a level together.

use glam::Vec3;
use rustc_hash::FxHashMap;

use crate::level::Contents;
use crate::triangle::Triangle;
use crate::{
    Cuboid, Level, LevelError, MAX_COORDINATE, MAX_HEIGHTS, MAX_SPAWN_POINTS, MAX_TERRAINS, MAX_TRIANGLES, Surface,
    Terrain,
};

/// Collects meshes, terrains and spawn points into a [`Level`]. After an error it may hold a part of what was refused.
#[derive(Debug, Default)]
pub struct LevelBuilder {
    pub(crate) contents: Contents,
    /// Equal corners are stored once.
    vertex_by_bits: FxHashMap<[u32; 3], u32>,
    heights: usize,
    skipped: usize,
}

impl LevelBuilder {
    /// An empty level, without flat ground.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether there is also endless solid ground below y = 0.
    pub fn set_flat_ground(&mut self, flat_ground: bool) {
        self.contents.flat_ground = flat_ground;
    }

    /// Keeps the [`kill_height`](Level::kill_height) well below something that is not part of the level.
    pub fn reach_down_to(&mut self, height: f32) {
        if height.is_finite() {
            let height = height.clamp(-MAX_COORDINATE, MAX_COORDINATE);
            self.contents.lowest = Some(self.contents.lowest.map_or(height, |lowest| lowest.min(height)));
        }
    }

    /// Adds a triangle, whose corners run anticlockwise seen from the front.
    ///
    /// One that has no area or is not finite is [`skipped`](Self::skipped).
    pub fn add_triangle(&mut self, surface: Surface, corners: [Vec3; 3]) -> Result<(), LevelError> {
        if Triangle::new(corners.map(|corner| corner.as_dvec3())).is_none() {
            self.skipped += 1;
            return Ok(());
        }
        if let Some(&corner) = corners.iter().find(|&&corner| !crate::in_range(corner)) {
            return Err(LevelError::OutOfRange(corner));
        }
        self.check_room_for_triangles(1)?;
        let Contents { vertices, triangles, parts, .. } = &mut self.contents;
        triangles.push(corners.map(|corner| {
            *self.vertex_by_bits.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        }));
        match parts.last_mut() {
            Some((last, length)) if *last == surface => *length += 1,
            _ => parts.push((surface, 1)),
        }
        Ok(())
    }

    /// Adds a flat four-sided face.
    pub fn add_quad(&mut self, surface: Surface, [a, b, c, d]: [Vec3; 4]) -> Result<(), LevelError> {
        self.add_triangle(surface, [a, b, c])?;
        self.add_triangle(surface, [a, c, d])
    }

    /// Adds the six faces of a box.
    pub fn add_cuboid(&mut self, surface: Surface, cuboid: Cuboid) -> Result<(), LevelError> {
        cuboid.triangles().try_for_each(|corners| self.add_triangle(surface, corners.map(|corner| corner.as_vec3())))
    }

    /// Adds a terrain.
    pub fn add_terrain(&mut self, terrain: Terrain) -> Result<(), LevelError> {
        self.heights += self.check_room_for_terrain(terrain.grid())?;
        self.contents.terrains.push(terrain);
        Ok(())
    }

    /// Marks a point for players to appear at.
    pub fn add_spawn_point(&mut self, feet: Vec3) -> Result<(), LevelError> {
        if !crate::in_range(feet) {
            return Err(LevelError::OutOfRange(feet));
        }
        if self.contents.spawn_points.len() >= MAX_SPAWN_POINTS {
            return Err(LevelError::TooManySpawnPoints);
        }
        self.contents.spawn_points.push(feet);
        Ok(())
    }

    /// How many triangles were left out because they have no area or are not finite.
    pub fn skipped(&self) -> usize {
        self.skipped
    }

    /// Finishes the level.
    pub fn build(self) -> Level {
        drop(self.vertex_by_bits);
        Level::new(self.contents)
    }

    /// Skipped triangles count, so that no number of files of them takes long to read.
    pub(crate) fn check_room_for_triangles(&self, more: u64) -> Result<(), LevelError> {
        let total = more.saturating_add((self.contents.triangles.len() + self.skipped) as u64);
        if total > MAX_TRIANGLES as u64 { Err(LevelError::TooManyTriangles(total)) } else { Ok(()) }
    }

    /// Returns the grid's number of heights.
    pub(crate) fn check_room_for_terrain(&self, grid: [u32; 2]) -> Result<usize, LevelError> {
        let count = Terrain::count(grid)?;
        if self.heights + count > MAX_HEIGHTS {
            Err(LevelError::TooManyHeights((self.heights + count) as u64))
        } else if self.contents.terrains.len() >= MAX_TERRAINS {
            Err(LevelError::TooManyTerrains)
        } else {
            Ok(count)
        }
    }
}

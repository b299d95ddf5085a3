//! A spatial index for things that cover an area and stay where they are.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec2, Vec3};

use super::grid::floor;

const CELL_WIDTH: f32 = 16.0;

/// Finds the spheres around a point with one lookup, however many there are elsewhere.
pub(crate) struct Areas<K> {
    spheres: BTreeMap<K, (Vec3, f32)>,
    /// Each sphere is in every cell of a horizontal grid that it may touch. The `None` that sorts first is never stored.
    cells: BTreeSet<([i32; 2], Option<K>)>,
    /// A box round all of them. It only grows, until the last has gone.
    bounds: Option<(Vec3, Vec3)>,
}

impl<K> Default for Areas<K> {
    fn default() -> Self {
        Self { spheres: BTreeMap::new(), cells: BTreeSet::new(), bounds: None }
    }
}

impl<K: Copy + Ord> Areas<K> {
    /// Adds or moves a sphere. The cost grows with the square of its radius.
    pub(crate) fn insert(&mut self, key: K, center: Vec3, radius: f32) {
        self.remove(key);
        self.spheres.insert(key, (center, radius));
        self.cells.extend(cells(center, radius).map(|cell| (cell, Some(key))));
        let (low, high) = self.bounds.unwrap_or((center, center));
        self.bounds = Some((low.min(center - radius), high.max(center + radius)));
    }

    pub(crate) fn remove(&mut self, key: K) {
        let Some((center, radius)) = self.spheres.remove(&key) else { return };
        for cell in cells(center, radius) {
            self.cells.remove(&(cell, Some(key)));
        }
        if self.spheres.is_empty() {
            self.bounds = None;
        }
    }

    pub(crate) fn get(&self, key: K) -> Option<(Vec3, f32)> {
        self.spheres.get(&key).copied()
    }

    /// One sphere that holds them all, unless there are none.
    pub(crate) fn bounding_sphere(&self) -> Option<(Vec3, f32)> {
        self.bounds.map(|(low, high)| (low.midpoint(high), low.distance(high) / 2.0))
    }

    /// The spheres that an upright line from `foot` touches, by key, with their centres.
    pub(crate) fn touching(&self, foot: Vec3, height: f32) -> impl Iterator<Item = (K, Vec3)> {
        let cell = cell(foot).to_array();
        let near = self.cells.range((cell, None)..).take_while(move |entry| entry.0 == cell);
        near.filter_map(move |&(_, key)| {
            let (center, radius) = self.get(key?)?;
            let nearest = foot.with_y(center.y.clamp(foot.y, foot.y + height));
            key.zip((nearest.distance(center) <= radius).then_some(center))
        })
    }
}

fn cell(at: Vec3) -> IVec2 {
    IVec2::new(floor(at.x / CELL_WIDTH), floor(at.z / CELL_WIDTH))
}

fn cells(center: Vec3, radius: f32) -> impl Iterator<Item = [i32; 2]> {
    let (low, high) = (cell(center - radius), cell(center + radius));
    (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| [x, y]))
}

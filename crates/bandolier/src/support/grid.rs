//! A spatial index for things that are small and may move.

use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

/// Finds what is near a point, among things that are small beside one cell of a horizontal grid.
///
/// It doesn't remember positions: the caller gives the one under which a key was filed, and tests exact distances.
#[derive(Clone, Debug)]
pub struct PointGrid<K> {
    cells_per_metre: f32,
    cells: FxHashMap<IVec2, Vec<K>>,
    /// Lists of emptied cells, kept so that steady movement allocates nothing.
    spare: Vec<Vec<K>>,
}

impl<K: Copy + PartialEq> PointGrid<K> {
    /// An empty grid. Cells about as wide as the usual query work best.
    pub fn new(cell_width: f32) -> Self {
        Self { cells_per_metre: cell_width.recip(), cells: FxHashMap::default(), spare: Vec::new() }
    }

    /// Files a key under a position.
    pub fn insert(&mut self, key: K, at: Vec3) {
        self.cells.entry(self.cell(at)).or_insert_with(|| self.spare.pop().unwrap_or_default()).push(key);
    }

    /// Removes a key that is filed under this position.
    pub fn remove(&mut self, key: K, at: Vec3) {
        let cell = self.cell(at);
        let Some(keys) = self.cells.get_mut(&cell) else { return };
        if let Some(index) = keys.iter().position(|&other| other == key) {
            keys.swap_remove(index);
        }
        if keys.is_empty() {
            self.spare.extend(self.cells.remove(&cell));
        }
    }

    /// Files a key under a new position.
    #[inline]
    pub fn shift(&mut self, key: K, from: Vec3, to: Vec3) {
        if self.cell(from) != self.cell(to) {
            self.remove(key, from);
            self.insert(key, to);
        }
    }

    /// Visits every key within `radius` and some that are further off, in no promised order.
    pub fn visit(&self, center: Vec3, radius: f32, mut visitor: impl FnMut(K)) {
        let (low, high) = (self.cell(center - radius), self.cell(center + radius));
        let span = high.as_dvec2() - low.as_dvec2() + 1.0;
        if span.x * span.y > self.cells.len() as f64 {
            let inside = self.cells.iter().filter(|(cell, _)| cell.cmpge(low).all() && cell.cmple(high).all());
            return inside.flat_map(|(_, keys)| keys).copied().for_each(visitor);
        }
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                self.cells.get(&IVec2::new(x, y)).into_iter().flatten().copied().for_each(&mut visitor);
            }
        }
    }

    #[inline]
    fn cell(&self, at: Vec3) -> IVec2 {
        IVec2::new(floor(at.x * self.cells_per_metre), floor(at.z * self.cells_per_metre))
    }
}

/// `f32::floor` is a library call on baseline x86-64, and this runs for everything that moves.
#[inline]
pub fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated.saturating_sub(i32::from((truncated as f32) > value))
}

//! Finds the blocks near a place, in time that depends on neither how many there are nor how large.

use bandolier::spatial::floor;
use glam::{IVec2, Vec3};
use rustc_hash::FxHashMap;

use crate::shape::Bounds;

/// The width of the finest cells, a little over one wall.
pub(crate) const CELL_WIDTH: f32 = 8.0;
/// Each level's cells are this many times wider than the last's.
const LEVEL_RATIO: f32 = 8.0;
const LEVELS: usize = 6;

/// A stack of horizontal grids. A block is filed in the finest where it spans at most three cells each way.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockIndex {
    levels: [FxHashMap<IVec2, Vec<Entry>>; LEVELS],
}

/// The bounds are kept here so that a query that finds nothing reads nothing else.
#[derive(Clone, Copy, Debug)]
struct Entry {
    bounds: Bounds,
    slot: u32,
}

impl BlockIndex {
    pub(crate) fn insert(&mut self, slot: u32, bounds: Bounds) {
        let (level, scale) = level_of(&bounds);
        for cell in cells(&bounds, scale) {
            self.levels[level].entry(cell).or_default().push(Entry { bounds, slot });
        }
    }

    pub(crate) fn remove(&mut self, slot: u32, bounds: Bounds) {
        let (level, scale) = level_of(&bounds);
        for cell in cells(&bounds, scale) {
            let Some(entries) = self.levels[level].get_mut(&cell) else { continue };
            entries.retain(|entry| entry.slot != slot);
            if entries.is_empty() {
                self.levels[level].remove(&cell);
            }
        }
    }

    /// Visits each block whose bounds overlap `query`, once.
    #[inline]
    pub(crate) fn visit(&self, query: &Bounds, mut visitor: impl FnMut(u32)) {
        let mut scale = CELL_WIDTH.recip();
        for level in &self.levels {
            if !level.is_empty() {
                visit_level(level, scale, query, &mut visitor);
            }
            scale /= LEVEL_RATIO;
        }
    }
}

#[inline]
fn visit_level(level: &FxHashMap<IVec2, Vec<Entry>>, scale: f32, query: &Bounds, visitor: &mut impl FnMut(u32)) {
    let mut visit_cell = |cell: IVec2, entries: &[Entry]| {
        for entry in entries.iter().filter(|entry| entry.bounds.overlaps(query)) {
            // Of the cells that the two share, only the first reports.
            if cell_of(entry.bounds.min.max(query.min), scale) == cell {
                visitor(entry.slot);
            }
        }
    };
    let (low, high) = (cell_of(query.min, scale), cell_of(query.max, scale));
    // A query within one row of cells spans none across, but may still span billions along.
    if (high.as_vec2() - low.as_vec2()).max(glam::Vec2::ONE).element_product() > level.len() as f32 {
        return level.iter().for_each(|(&cell, entries)| visit_cell(cell, entries));
    }
    for cell in between(low, high) {
        if let Some(entries) = level.get(&cell) {
            visit_cell(cell, entries);
        }
    }
}

/// The level for a block, and that level's cells per metre.
fn level_of(bounds: &Bounds) -> (usize, f32) {
    let extent = (bounds.max - bounds.min).with_y(0.0).max_element();
    let (mut level, mut width) = (0, CELL_WIDTH);
    while extent > 2.0 * width && level + 1 < LEVELS {
        (level, width) = (level + 1, width * LEVEL_RATIO);
    }
    (level, width.recip())
}

#[inline]
fn cell_of(point: Vec3, scale: f32) -> IVec2 {
    IVec2::new(floor(point.x * scale), floor(point.z * scale))
}

fn cells(bounds: &Bounds, scale: f32) -> impl Iterator<Item = IVec2> + use<> {
    between(cell_of(bounds.min, scale), cell_of(bounds.max, scale))
}

#[inline]
fn between(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| IVec2::new(x, y)))
}

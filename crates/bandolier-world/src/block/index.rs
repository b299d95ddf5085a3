//! Finds the blocks near a place, in time that depends on neither how many there are nor how large.

use bandolier::support::{IdMap, floor};
use glam::{IVec2, Vec3};
use smallvec::SmallVec;

use crate::shape::Bounds;

/// The width of the finest cells, a little over one wall.
pub(crate) const CELL_WIDTH: f32 = 8.0;
/// Each level's cells are this many times wider than the last's.
const LEVEL_RATIO: f32 = 8.0;
const LEVELS: usize = 6;
/// Within a cell, bounds are rounded outwards to this many tiles each way.
const TILES: i32 = 64;

/// A stack of horizontal grids. A block is filed in the finest where it spans at most three cells each way.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockIndex {
    levels: [Level; LEVELS],
}

/// A base's usual cell fits in the table itself, so that a query that finds nothing waits for memory only once.
type Level = IdMap<Cell, SmallVec<[Entry; 8]>>;

/// Hashed so that the cells of a 4 × 4 square are one run of an [`IdMap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Cell(IVec2);

impl std::hash::Hash for Cell {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let [x, z] = self.0.to_array().map(|index| u64::from(index as u32));
        state.write_u64((x >> 2) << 34 | (z >> 2) << 4 | (x & 3) << 2 | z & 3);
    }
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    extent: Extent,
    slot: u32,
}

/// Bounds as one cell sees them: in its tiles, with −1 and [`TILES`] for what lies beyond it.
#[derive(Clone, Copy, Debug)]
struct Extent {
    low: [i8; 2],
    high: [i8; 2],
    bottom: f32,
    top: f32,
}

impl BlockIndex {
    pub(crate) fn insert(&mut self, slot: u32, bounds: Bounds) {
        let (level, area) = level_and_area(&bounds);
        area.for_each_cell(|cell| {
            self.levels[level].entry(cell).or_default().push(Entry { extent: area.seen_from(cell), slot })
        });
    }

    pub(crate) fn remove(&mut self, slot: u32, bounds: Bounds) {
        let (level, area) = level_and_area(&bounds);
        area.for_each_cell(|cell| {
            let Some(entries) = self.levels[level].get_mut(&cell) else { return };
            entries.retain(|entry| entry.slot != slot);
            if entries.is_empty() {
                self.levels[level].remove(&cell);
            }
        });
    }

    /// Visits each block whose bounds overlap `query`, and some that only come close, once.
    #[inline]
    pub(crate) fn visit(&self, query: &Bounds, mut visitor: impl FnMut(u32)) {
        let mut width = CELL_WIDTH;
        for level in &self.levels {
            if !level.is_empty() {
                visit_level(level, Area::of(query, width), &mut visitor);
            }
            width *= LEVEL_RATIO;
        }
    }
}

#[inline]
fn visit_level(level: &Level, area: Area, visitor: &mut impl FnMut(u32)) {
    let mut visit_cell = |cell: Cell, entries: &[Entry]| {
        let query = area.seen_from(cell);
        entries.iter().filter(|entry| entry.extent.first_meets(&query)).for_each(|entry| visitor(entry.slot));
    };
    let (low, high) = area.corner_cells();
    if (high - low + 1).as_i64vec2().element_product() > level.len().max(4) as i64 {
        let inside = level.iter().filter(|(cell, _)| cell.0.cmpge(low).all() && cell.0.cmple(high).all());
        return inside.for_each(|(&cell, entries)| visit_cell(cell, entries));
    }
    area.for_each_cell(|cell| {
        if let Some(entries) = level.get(&cell) {
            visit_cell(cell, entries);
        }
    });
}

/// The level for a block, and its area there.
fn level_and_area(bounds: &Bounds) -> (usize, Area) {
    let extent = (bounds.max - bounds.min).with_y(0.0).max_element();
    let (mut level, mut width) = (0, CELL_WIDTH);
    while extent > 2.0 * width && level + 1 < LEVELS {
        (level, width) = (level + 1, width * LEVEL_RATIO);
    }
    (level, Area::of(bounds, width))
}

impl Extent {
    /// Whether the two overlap and the overlap starts in this cell, so that a block in several cells is visited once.
    #[inline]
    fn first_meets(&self, other: &Self) -> bool {
        let meets = |axis: usize| {
            let start = self.low[axis].max(other.low[axis]);
            (start >= 0) & (start <= self.high[axis].min(other.high[axis]))
        };
        meets(0) & meets(1) & (self.bottom <= other.top) & (other.bottom <= self.top)
    }
}

/// Bounds in the tiles of one level, with both corners in them.
#[derive(Clone, Copy)]
struct Area {
    low: IVec2,
    high: IVec2,
    bottom: f32,
    top: f32,
}

impl Area {
    #[inline]
    fn of(bounds: &Bounds, cell_width: f32) -> Self {
        let scale = TILES as f32 / cell_width;
        let tile = |point: Vec3| IVec2::new(floor(point.x * scale), floor(point.z * scale));
        Self { low: tile(bounds.min), high: tile(bounds.max), bottom: bounds.min.y, top: bounds.max.y }
    }

    #[inline]
    fn corner_cells(&self) -> (IVec2, IVec2) {
        (self.low >> TILES.ilog2(), self.high >> TILES.ilog2())
    }

    #[inline]
    fn for_each_cell(&self, mut visitor: impl FnMut(Cell)) {
        let (low, high) = self.corner_cells();
        for x in low.x..high.x + 1 {
            for z in low.y..high.y + 1 {
                visitor(Cell(IVec2::new(x, z)));
            }
        }
    }

    #[inline]
    fn seen_from(&self, cell: Cell) -> Extent {
        let local = |tile: IVec2| tile.saturating_sub(cell.0 * TILES).to_array().map(|it| it.clamp(-1, TILES) as i8);
        Extent { low: local(self.low), high: local(self.high), bottom: self.bottom, top: self.top }
    }
}

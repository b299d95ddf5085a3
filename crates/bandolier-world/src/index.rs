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
/// A cell is cut into this many tiles each way, one bit for each.
const TILES: i32 = 8;

/// A stack of horizontal grids. A block is filed in the finest where it spans at most three cells each way.
#[derive(Clone, Debug, Default)]
pub(crate) struct BlockIndex {
    levels: [FxHashMap<IVec2, Cell>; LEVELS],
}

/// Most queries pass between the blocks of a cell or over them, and are answered without reading `entries`.
#[derive(Clone, Debug)]
struct Cell {
    occupied: u64,
    top: f32,
    entries: Vec<Entry>,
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
        let area = Area::of(&bounds, scale);
        for place in area.cells() {
            let cell =
                self.levels[level].entry(place).or_insert(Cell { occupied: 0, top: f32::MIN, entries: Vec::new() });
            cell.occupied |= area.tiles_in(place);
            cell.top = cell.top.max(bounds.max.y);
            cell.entries.push(Entry { bounds, slot });
        }
    }

    pub(crate) fn remove(&mut self, slot: u32, bounds: Bounds) {
        let (level, scale) = level_of(&bounds);
        for place in Area::of(&bounds, scale).cells() {
            let Some(cell) = self.levels[level].get_mut(&place) else { continue };
            // The summary is left as it is: too generous, it only costs a look at the entries.
            cell.entries.retain(|entry| entry.slot != slot);
            if cell.entries.is_empty() {
                self.levels[level].remove(&place);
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
fn visit_level(level: &FxHashMap<IVec2, Cell>, scale: f32, query: &Bounds, visitor: &mut impl FnMut(u32)) {
    let area = Area::of(query, scale);
    let mut visit_cell = |place: IVec2, cell: &Cell| {
        if cell.top < query.min.y || cell.occupied & area.tiles_in(place) == 0 {
            return;
        }
        for entry in cell.entries.iter().filter(|entry| entry.bounds.overlaps(query)) {
            // Of the cells that the two share, only the first reports.
            if cell_of(tile_of(entry.bounds.min, scale).max(area.low)) == place {
                visitor(entry.slot);
            }
        }
    };
    let (low, high) = (cell_of(area.low), cell_of(area.high));
    if (high - low + 1).as_i64vec2().element_product() > level.len().max(4) as i64 {
        let inside = level.iter().filter(|(place, _)| place.cmpge(low).all() && place.cmple(high).all());
        return inside.for_each(|(&place, cell)| visit_cell(place, cell));
    }
    for x in low.x..high.x + 1 {
        for place in (low.y..high.y + 1).map(|y| IVec2::new(x, y)) {
            if let Some(cell) = level.get(&place) {
                visit_cell(place, cell);
            }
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
fn tile_of(point: Vec3, scale: f32) -> IVec2 {
    IVec2::new(floor(point.x * scale * TILES as f32), floor(point.z * scale * TILES as f32))
}

#[inline]
fn cell_of(tile: IVec2) -> IVec2 {
    tile >> TILES.ilog2()
}

/// A rectangle of tiles, with both corners in it.
#[derive(Clone, Copy)]
struct Area {
    low: IVec2,
    high: IVec2,
}

impl Area {
    #[inline]
    fn of(bounds: &Bounds, scale: f32) -> Self {
        Self { low: tile_of(bounds.min, scale), high: tile_of(bounds.max, scale) }
    }

    fn cells(self) -> impl Iterator<Item = IVec2> {
        let (low, high) = (cell_of(self.low), cell_of(self.high));
        (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| IVec2::new(x, y)))
    }

    /// A bit for each of a cell's tiles that it covers, with a byte for each row.
    #[inline]
    fn tiles_in(self, cell: IVec2) -> u64 {
        let inside = |tile: IVec2| tile.saturating_sub(cell * TILES).clamp(IVec2::ZERO, IVec2::splat(TILES - 1));
        let (low, high) = (inside(self.low), inside(self.high));
        let row = (u8::MAX << low.x) & (u8::MAX >> (TILES - 1 - high.x));
        let rows = (u64::MAX << (TILES * low.y)) & (u64::MAX >> (TILES * (TILES - 1 - high.y)));
        u64::from_ne_bytes([row; 8]) & rows
    }
}

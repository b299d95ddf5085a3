//! Height fields. Their triangles are never stored: a query makes those of the few cells that it touches.

use std::fmt;
use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::bvh::{Aabb, Region};
use crate::triangle::ROUNDING;
use crate::{LevelError, MAX_HEIGHTS};

/// Cells each way in a tile, which is one item of the level's hierarchy.
const TILE_CELLS: u32 = 8;
/// Metres. Narrower cells would be rounded away far from the origin.
const MIN_CELL_WIDTH: f32 = 0.01;

/// A grid of heights. Columns run along +X and rows along +Z.
#[derive(Clone, PartialEq)]
pub struct Terrain {
    at: Vec3,
    size: Vec3,
    columns: u32,
    rows: u32,
    heights: Vec<u16>,
    /// Metres for each column, unit of height and row.
    step: DVec3,
}

/// A square of a terrain's cells, by its first column and row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile([u32; 2]);

impl Terrain {
    /// A terrain whose first height is at the corner `at`, and whose last is `size` further along X and Z.
    ///
    /// `heights` go row by row. 0 is level with `at`, and 65,535 is `size.y` above it.
    pub fn new(at: Vec3, size: Vec3, [columns, rows]: [u32; 2], heights: Vec<u16>) -> Result<Self, LevelError> {
        if Self::count([columns, rows])? != heights.len() {
            return Err(LevelError::BadTerrain("a terrain needs one height for each column of each row"));
        }
        if let Some(corner) = [at, at + size].into_iter().find(|&corner| !crate::in_range(corner)) {
            return Err(LevelError::OutOfRange(corner));
        }
        let step = size.as_dvec3() / DVec3::new((columns - 1).into(), u16::MAX.into(), (rows - 1).into());
        if size.y < 0.0 || step.x.min(step.z) < MIN_CELL_WIDTH.into() {
            return Err(LevelError::BadTerrain("a terrain's `size` must be positive, with pixels at least 1 cm apart"));
        }
        Ok(Self { at, size, columns, rows, heights, step })
    }

    /// The same from a function. It is given how far along X and Z a point is, and returns its height, all from 0 to 1.
    pub fn from_fn(
        at: Vec3,
        size: Vec3,
        grid @ [columns, rows]: [u32; 2],
        mut height: impl FnMut(f32, f32) -> f32,
    ) -> Result<Self, LevelError> {
        let heights = (0..Self::count(grid)? as u32).map(|index| {
            let (x, z) =
                ((index % columns) as f32 / (columns - 1) as f32, (index / columns) as f32 / (rows - 1) as f32);
            (height(x, z) * f32::from(u16::MAX) + 0.5) as u16
        });
        Self::new(at, size, grid, heights.collect())
    }

    /// How many heights a grid has, if it is allowed.
    pub(crate) fn count([columns, rows]: [u32; 2]) -> Result<usize, LevelError> {
        let count = u64::from(columns) * u64::from(rows);
        if columns < 2 || rows < 2 {
            Err(LevelError::BadTerrain("a terrain needs at least 2 × 2 pixels"))
        } else if count > MAX_HEIGHTS as u64 {
            Err(LevelError::TooManyHeights(count))
        } else {
            Ok(count as usize)
        }
    }

    /// The corner of its first height, at the level of 0.
    pub fn at(&self) -> Vec3 {
        self.at
    }

    /// Its extent, up to the greatest height that it could have.
    pub fn size(&self) -> Vec3 {
        self.size
    }

    /// Its columns and rows.
    pub fn grid(&self) -> [u32; 2] {
        [self.columns, self.rows]
    }

    /// Its heights, row by row.
    pub fn heights(&self) -> &[u16] {
        &self.heights
    }

    /// A point of the grid, or of its edge if that is nearer. Each cell is cut from its second column's first row to its
    /// first column's second row.
    #[inline]
    pub fn point(&self, column: u32, row: u32) -> Vec3 {
        let (column, row) = (column.min(self.columns - 1), row.min(self.rows - 1));
        self.place(column, self.heights[(row * self.columns + column) as usize], row)
    }

    /// The height of the surface over or under a point, unless that is off its edge.
    pub fn height_at(&self, point: Vec3) -> Option<f32> {
        let DVec3 { x, z, .. } = (point.as_dvec3() - self.at.as_dvec3()) / self.step;
        if !(0.0..=f64::from(self.columns - 1)).contains(&x) || !(0.0..=f64::from(self.rows - 1)).contains(&z) {
            return None;
        }
        let (column, row) = (x as u32, z as u32);
        let (x, z) = (x - f64::from(column), z - f64::from(row));
        let height = |right, down| f64::from(self.point(column + right, row + down).y);
        let (corner, x, z) = if x + z <= 1.0 { (height(0, 0), x, z) } else { (height(1, 1), 1.0 - z, 1.0 - x) };
        Some((corner + (height(1, 0) - corner) * x + (height(0, 1) - corner) * z) as f32)
    }

    pub(crate) fn tiles(&self) -> impl Iterator<Item = (Tile, Aabb)> {
        let starts = |points: u32| (0..points - 1).step_by(TILE_CELLS as usize);
        starts(self.rows).flat_map(move |row| starts(self.columns).map(move |column| self.tile(column, row)))
    }

    /// Visits the triangles of a tile that may overlap a region.
    #[inline]
    pub(crate) fn visit(&self, Tile([column, row]): Tile, region: &Region, mut visitor: impl FnMut([DVec3; 3])) {
        let origin = self.at.as_dvec3();
        let (low, high) = ((region.min - ROUNDING - origin) / self.step, (region.max + ROUNDING - origin) / self.step);
        let cells = |first: u32, points: u32, low: f64, high: f64| -> Range<u32> {
            first.max(low as u32)..(first + TILE_CELLS).min(points - 1).min((high + 1.0) as u32)
        };
        for row in cells(row, self.rows, low.z, high.z) {
            for column in cells(column, self.columns, low.x, high.x) {
                let corner = |right, down| self.point(column + right, row + down).as_dvec3();
                let (b, c) = (corner(1, 0), corner(0, 1));
                visitor([corner(0, 0), c, b]);
                visitor([b, c, corner(1, 1)]);
            }
        }
    }

    fn tile(&self, column: u32, row: u32) -> (Tile, Aabb) {
        let (last_column, last_row) =
            ((column + TILE_CELLS).min(self.columns - 1), (row + TILE_CELLS).min(self.rows - 1));
        let (mut low, mut high) = (u16::MAX, 0);
        for start in (row..=last_row).map(|row| row * self.columns) {
            for &height in &self.heights[(start + column) as usize..=(start + last_column) as usize] {
                (low, high) = (low.min(height), high.max(height));
            }
        }
        (Tile([column, row]), Aabb { min: self.place(column, low, row), max: self.place(last_column, high, last_row) })
    }

    #[inline]
    fn place(&self, column: u32, height: u16, row: u32) -> Vec3 {
        (self.at.as_dvec3() + DVec3::new(column.into(), height.into(), row.into()) * self.step).as_vec3()
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Terrain({} × {} at {}, size {})", self.columns, self.rows, self.at, self.size)
    }
}

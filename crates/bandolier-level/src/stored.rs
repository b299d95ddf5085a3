//! A level's stored form. World files and recordings hold it, so a released format never changes.
//!
//! After [`MAGIC`] and the format's number, all is in Postcard's encoding, and each list follows its length:
//!
//! 1. whether there is flat ground, and the optional lowest height;
//! 2. the spawn points, and then the vertices;
//! 3. the parts, each a [`Surface`] and its triangles. A corner is its vertex's index less that of the corner before;
//! 4. the terrains, each its corner, size, columns and rows, and then every height less the one before, wrapping.
//!
//! Neighbours are alike, so most corners and heights take one or two bytes, with nothing to decompress.

use glam::Vec3;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::level::Contents;
use crate::{LevelError, MAX_HEIGHTS, MAX_SPAWN_POINTS, MAX_TERRAINS, MAX_TRIANGLES, Surface, Terrain};

const MAGIC: &[u8] = b"BNDLEVEL";
const FORMAT: u8 = 1;

pub(crate) fn write(contents: &Contents) -> Vec<u8> {
    let mut out = Writer([MAGIC, &[FORMAT]].concat());
    out.put((contents.flat_ground, contents.lowest, &contents.spawn_points, &contents.vertices));

    out.put(contents.parts.len());
    let (mut corners, mut last) = (contents.triangles.as_flattened().iter(), 0);
    for &(surface, length) in &contents.parts {
        out.put((surface, length));
        for &corner in corners.by_ref().take(3 * length as usize) {
            out.put(corner.wrapping_sub(std::mem::replace(&mut last, corner)).cast_signed());
        }
    }

    out.put(contents.terrains.len());
    for terrain in &contents.terrains {
        out.put((terrain.at(), terrain.size(), terrain.grid()));
        let mut last = 0;
        for &height in terrain.heights() {
            out.put(height.wrapping_sub(std::mem::replace(&mut last, height)).cast_signed());
        }
    }
    out.0
}

pub(crate) fn read(bytes: &[u8]) -> Result<Contents, LevelError> {
    let mut input = Reader(bytes.strip_prefix(MAGIC).ok_or(LevelError::Damaged("it doesn't start like one"))?);
    match input.take()? {
        FORMAT => {}
        0 => return Err(LevelError::Damaged("it has no format")),
        newer => return Err(LevelError::NewerFormat(newer)),
    }
    let (flat_ground, lowest): (bool, Option<f32>) = input.take()?;
    if lowest.is_some_and(|lowest| !crate::in_range(Vec3::splat(lowest))) {
        return Err(LevelError::Damaged("its lowest height is outside the world"));
    }
    let (spawn_points, vertices) = (input.points(MAX_SPAWN_POINTS)?, input.points(3 * MAX_TRIANGLES)?);

    let (mut parts, mut triangles, mut last) = (Vec::new(), Vec::new(), 0u32);
    for _ in 0..input.count(MAX_TRIANGLES)? {
        let (surface, length): (Surface, _) = (input.take()?, input.count(MAX_TRIANGLES - triangles.len())?);
        parts.push((surface, length as u32));
        for _ in 0..length {
            let triangle = input.take::<[i32; 3]>()?.map(|step| {
                last = last.wrapping_add_signed(step);
                last
            });
            if triangle.iter().any(|&corner| corner as usize >= vertices.len()) {
                return Err(LevelError::Damaged("a triangle has a corner that is not there"));
            }
            triangles.push(triangle);
        }
    }

    let (mut terrains, mut room) = (Vec::new(), MAX_HEIGHTS);
    for _ in 0..input.count(MAX_TERRAINS)? {
        let (at, size, grid) = input.take()?;
        let count = input.check_count(Terrain::count(grid)?, room)?;
        room -= count;
        let (mut heights, mut last) = (Vec::with_capacity(count), 0u16);
        for _ in 0..count {
            last = last.wrapping_add_signed(input.take()?);
            heights.push(last);
        }
        terrains.push(Terrain::new(at, size, grid, heights)?);
    }
    if !input.0.is_empty() {
        return Err(LevelError::Damaged("something follows its end"));
    }
    Ok(Contents { flat_ground, lowest, vertices, triangles, parts, terrains, spawn_points })
}

struct Writer(Vec<u8>);

impl Writer {
    #[inline]
    fn put(&mut self, value: impl Serialize) {
        postcard::to_io(&value, &mut self.0).expect("numbers should encode into memory");
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    #[inline]
    fn take<T: DeserializeOwned>(&mut self) -> Result<T, LevelError> {
        let value;
        (value, self.0) = postcard::take_from_bytes(self.0).map_err(|_| LevelError::Damaged("it is cut or garbled"))?;
        Ok(value)
    }

    fn count(&mut self, most: usize) -> Result<usize, LevelError> {
        let count = self.take()?;
        self.check_count(count, most)
    }

    /// Each thing takes at least a byte, so a few bytes can't ask for much memory.
    fn check_count(&self, count: usize, most: usize) -> Result<usize, LevelError> {
        if count > most {
            Err(LevelError::Damaged("it holds more than a level may"))
        } else if count > self.0.len() {
            Err(LevelError::Damaged("it is cut or garbled"))
        } else {
            Ok(count)
        }
    }

    fn points(&mut self, most: usize) -> Result<Vec<Vec3>, LevelError> {
        let outside = LevelError::Damaged("a point is outside the world");
        (0..self.count(most)?)
            .map(|_| Some(self.take()?).filter(|&point| crate::in_range(point)).ok_or_else(|| outside.clone()))
            .collect()
    }
}

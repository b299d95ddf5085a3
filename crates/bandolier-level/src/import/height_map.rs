//! PNG height maps.

use std::io::Cursor;

use glam::Vec3;
use png::{BitDepth, Decoder, Transformations};

use super::Cause;
use crate::{LevelBuilder, Terrain};

pub(super) fn read(bytes: &[u8], at: Vec3, size: Vec3, builder: &LevelBuilder) -> Result<Terrain, Cause> {
    if !bytes.starts_with(b"\x89PNG") {
        return Err("it is not a PNG; save the height map as an 8- or 16-bit grey PNG".into());
    }
    let mut decoder = Decoder::new(Cursor::new(bytes));
    // Palettes and depths under 8 bits become whole bytes.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let header = decoder.read_header_info().map_err(Cause::damaged)?;
    let grid = [header.width, header.height];
    let count = builder.check_room_for_terrain(grid)?;

    let mut reader = decoder.read_info().map_err(Cause::damaged)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut pixels).map_err(Cause::damaged)?;
    let (width, channels) = (if frame.bit_depth == BitDepth::Sixteen { 2 } else { 1 }, frame.color_type.samples());

    let mut heights = Vec::with_capacity(count);
    for pixel in pixels[..frame.buffer_size()].chunks_exact(width * channels) {
        // Repeating the byte of an 8-bit sample makes its white the highest too.
        let sample = |channel: usize| u16::from_be_bytes([pixel[channel * width], pixel[channel * width + width - 1]]);
        if channels >= 3 && (sample(1) != sample(0) || sample(2) != sample(0)) {
            let (column, row) = (heights.len() % grid[0] as usize, heights.len() / grid[0] as usize);
            return Err(Cause(format!("the pixel at {column}, {row} is coloured; save the height map in greyscale")));
        }
        heights.push(sample(0));
    }
    Ok(Terrain::new(at, size, grid, heights)?)
}

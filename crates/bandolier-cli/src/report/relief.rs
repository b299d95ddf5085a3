//! A level from above, as shaded pictures: one of all of it, and a finer one of where the players went.

use anyhow::Result;
use bandolier::{Tick, Vec3};
use bandolier_world::level::Level;
use bandolier_world::{Character, Game};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::centimetres;

/// Along a picture's longer side, unless that would make them finer than [`FINEST_PIXEL`] metres.
const PIXELS: f32 = 640.0;
const FINEST_PIXEL: f32 = 0.1;
/// Metres around the players' paths that get the finer picture.
const MARGIN: f32 = 40.0;
const TICKS_BETWEEN_LOOKS: u64 = 25;

/// Where the players have been.
#[derive(Default)]
pub(super) struct Relief {
    visited: Option<(Vec3, Vec3)>,
    was_indoors: bool,
}

#[derive(Serialize)]
pub(super) struct Picture {
    /// Its least X and Z, and its extent along them.
    area: [i32; 4],
    url: String,
}

impl Relief {
    pub(super) fn observe(&mut self, tick: Tick, game: &Game) {
        let Some(level) = game.world.level().filter(|_| tick.0.is_multiple_of(TICKS_BETWEEN_LOOKS)) else { return };
        for character in game.engine.online().iter().filter_map(|&player| game.character(player)) {
            let head = character.motion.position + Vec3::Y * (Character::HEIGHT - 0.1);
            self.visited = Some(self.visited.map_or((head, head), |(min, max)| (min.min(head), max.max(head))));
            self.was_indoors |= level.sweep(head, Vec3::Y, f32::MAX, 0.0).is_some();
        }
    }

    /// If a player was under a roof, all that is above the highest head is cut away.
    pub(super) fn pictures(&self, game: &Game) -> Result<Vec<Picture>> {
        let Some((level, (min, max))) = game.world.level().and_then(|it| Some((it, it.bounds()?))) else {
            return Ok(Vec::new());
        };
        let cut = self.visited.filter(|_| self.was_indoors).map(|(_, highest)| highest.y);
        let near = self.visited.map(|(low, high)| ((low - MARGIN).clamp(min, max), (high + MARGIN).clamp(min, max)));
        let width = |(min, max): (Vec3, Vec3)| (max - min).with_y(0.0).max_element();
        let finer = near.filter(|&near| width(near) > 0.0 && width(near) < width((min, max)) / 2.0);
        let areas = [(min, max)].into_iter().chain(finer);
        areas.map(|(low, high)| picture(level, low.with_y(min.y), high.with_y(max.y), cut)).collect()
    }
}

/// Higher is lighter, light falls from the top left, and each drop has a dark edge. Where nothing is, it is clear.
fn picture(level: &Level, min: Vec3, max: Vec3, cut: Option<f32>) -> Result<Picture> {
    let pixel = ((max - min).with_y(0.0).max_element() / PIXELS).max(FINEST_PIXEL);
    let [columns, rows] = [max.x - min.x, max.z - min.z].map(|side| (side / pixel).ceil().max(1.0) as usize);
    let height = |index: usize| {
        let point = min + Vec3::new((index % columns) as f32 + 0.5, 0.0, (index / columns) as f32 + 0.5) * pixel;
        // A ball as wide as the pixel also finds the walls that have no thickness.
        let down_from = |top: f32| {
            let hit = level.sweep(point.with_y(top + pixel / 2.0), Vec3::NEG_Y, top - min.y + pixel, pixel / 2.0)?;
            Some(top - hit.distance)
        };
        let is_in_hill = |cut: f32| level.unburied(point.with_y(cut)).is_some();
        cut.filter(|&cut| !is_in_hill(cut)).and_then(|cut| down_from(cut - pixel)).or_else(|| down_from(max.y + pixel))
    };
    let heights: Vec<_> = (0..columns * rows).map(height).collect();

    let top = cut.unwrap_or(max.y);
    let shade = |(index, height): (usize, &Option<f32>)| {
        let Some(height) = *height else { return [0, 0] };
        let slope = |before: Option<usize>| before.and_then(|it| heights[it]).map_or(0.0, |it| (height - it) / pixel);
        let (across, down) = (slope((index % columns > 0).then(|| index - 1)), slope(index.checked_sub(columns)));
        let lit =
            0.5 + 0.3 * ((height - min.y) / (top - min.y).max(1.0)).min(1.0) + 0.2 * (across + down).clamp(-1.0, 1.0);
        let is_edge = across.abs().max(down.abs()) > 2.0;
        [if is_edge { 30 } else { (lit * 255.0) as u8 }, 255]
    };
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns as u32, rows as u32);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&heights.iter().enumerate().flat_map(shade).collect::<Vec<_>>())?;

    let area = [min.x, min.z, columns as f32 * pixel, rows as f32 * pixel].map(centimetres);
    Ok(Picture { area, url: format!("data:image/png;base64,{}", BASE64_STANDARD.encode(bytes)) })
}

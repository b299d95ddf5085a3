//! Any level, in its own colours or ours.

use std::collections::BTreeMap;

use bandolier_world::level::{Level, Terrain};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::Model;
use super::palette::*;

/// Metres each way of a piece, so that what is behind the camera isn't drawn.
const PIECE: f32 = 128.0;
/// A terrain with more cells each way is drawn with every second point, or every third.
const MAX_CELLS: u32 = 1024;

/// The visible triangles, in pieces.
pub(crate) fn pieces(level: &Level) -> impl Iterator<Item = Model> + use<> {
    let mut pieces = BTreeMap::<_, Model>::new();
    let mut add = |corners: [Vec3; 3], color: &dyn Fn(Vec3) -> Srgba| {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or(Vec3::Y);
        // Where no sun reaches, only this tells one wall from the next.
        let color = shade(color(normal), 0.86 + 0.14 * normal.y + 0.08 * normal.z.abs());
        pieces.entry((corners[0].xz() / PIECE).floor().as_ivec2().to_array()).or_default().triangle(color, corners);
    };
    for (surface, triangles) in level.parts().filter(|(surface, _)| surface.visible) {
        let own = surface.color.map(Srgba::from_u8_array_no_alpha);
        for triangle in triangles {
            let corners = triangle.map(|corner| level.vertices()[corner as usize].to_bevy());
            add(corners, &|normal| own.unwrap_or(if normal.y > 0.64 { SAND } else { PLASTER }));
        }
    }
    for corners in level.terrains().iter().flat_map(triangles) {
        add(corners, &|normal| STONE.mix(&GRASS, ((normal.y - 0.62) * 6.0).clamp(0.0, 1.0)));
    }
    pieces.into_values().map(|mut piece| {
        piece.mottle(0.025);
        piece
    })
}

fn triangles(terrain: &Terrain) -> impl Iterator<Item = [Vec3; 3]> {
    let [columns, rows] = terrain.grid().map(|points| points - 1);
    let step = columns.max(rows).div_ceil(MAX_CELLS);
    let starts = move |cells| (0..cells).step_by(step as usize);
    starts(rows).flat_map(move |row| starts(columns).map(move |column| (column, row))).flat_map(move |(column, row)| {
        let [a, b, c, d] =
            [(0, 0), (step, 0), (0, step), (step, step)].map(|(x, z)| terrain.point(column + x, row + z).to_bevy());
        [[a, c, b], [b, c, d]]
    })
}

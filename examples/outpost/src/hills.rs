//! The terrain, which is made by code and so is neither saved nor sent.

use std::sync::LazyLock;

use bandolier::Vec3;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::TriMesh;

/// Metres from the middle to each edge.
pub(crate) const REACH: f32 = 64.0;
/// Corners along each side.
const CORNERS: u32 = 65;
/// Above the highest hill.
const SKY: f32 = 10.0;

/// Triangles and not a height field, through which Parry lets some fast shapes fall.
pub(crate) static HILLS: LazyLock<TriMesh> = LazyLock::new(|| {
    let metres = |index: u32| (index as f32 / (CORNERS - 1) as f32 * 2.0 - 1.0) * REACH;
    // `libm` gives the same bits on every machine, which a replay and a client's prediction both need.
    let corner = |x: f32, z: f32| Vec3::new(x, 3.0 * libm::sinf(x / 9.0) * libm::cosf(z / 13.0), z);
    let corners = (0..CORNERS * CORNERS).map(|index| corner(metres(index % CORNERS), metres(index / CORNERS)));
    let cells = (0..CORNERS * (CORNERS - 1)).filter(|index| index % CORNERS < CORNERS - 1);
    let triangles = cells.flat_map(|it| [[it, it + CORNERS, it + 1], [it + 1, it + CORNERS, it + CORNERS + 1]]);
    TriMesh::new(corners.collect(), triangles.collect()).expect("there should be triangles")
});

/// The point on the ground above or below another, or the nearest one within the valley.
pub(crate) fn ground_at(point: Vec3) -> Vec3 {
    let from = point.clamp(Vec3::splat(1.0 - REACH), Vec3::splat(REACH - 1.0)).with_y(SKY);
    HILLS.cast_local_ray(&Ray::new(from, Vec3::NEG_Y), 2.0 * SKY, true).map_or(point, |fall| from.with_y(SKY - fall))
}

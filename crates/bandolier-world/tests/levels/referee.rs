//! A second opinion on a level's triangles, which shares no code with the level's own.

use bandolier_world::level::Level;
use glam::{DVec3, IVec3, Vec3};
use rustc_hash::FxHashMap;

const CELL: f64 = 2.0;
/// A triangle whose bounds span more cells is checked by every query.
const MOST_CELLS: i64 = 20_000;

pub(crate) struct Referee {
    pub(crate) triangles: Vec<[DVec3; 3]>,
    cells: FxHashMap<IVec3, Vec<u32>>,
    huge: Vec<u32>,
}

impl Referee {
    pub(crate) fn new(level: &Level) -> Self {
        let solid = level.parts().filter(|(surface, _)| surface.solid).flat_map(|(_, triangles)| triangles);
        let mut triangles: Vec<_> =
            solid.map(|it| it.map(|corner| level.vertices()[corner as usize].as_dvec3())).collect();
        for terrain in level.terrains() {
            let [columns, rows] = terrain.grid();
            for (x, z) in (1..columns).flat_map(|x| (1..rows).map(move |z| (x, z))) {
                let [a, b, c, d] =
                    [(x - 1, z - 1), (x, z - 1), (x - 1, z), (x, z)].map(|(x, z)| terrain.point(x, z).as_dvec3());
                triangles.extend([[a, c, b], [b, c, d]]);
            }
        }
        let (mut cells, mut huge) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (index, &[a, b, c]) in (0..).zip(&triangles) {
            let (low, high) = (cell(a.min(b).min(c)), cell(a.max(b).max(c)));
            if (high - low + 1).as_i64vec3().element_product() > MOST_CELLS {
                huge.push(index);
            } else {
                between(low, high).for_each(|cell| cells.entry(cell).or_default().push(index));
            }
        }
        Self { triangles, cells, huge }
    }

    /// Whether a straight line passes through any triangle, by Möller and Trumbore's test.
    pub(crate) fn is_crossed(&self, from: Vec3, to: Vec3) -> bool {
        let (from, to) = (from.as_dvec3(), to.as_dvec3());
        self.near(from.min(to), from.max(to)).any(|[a, b, c]| {
            let (across, offset) = ((to - from).cross(c - a), from - a);
            let (scale, up) = ((b - a).dot(across).recip(), offset.cross(b - a));
            let (u, v, share) = (offset.dot(across) * scale, (to - from).dot(up) * scale, (c - a).dot(up) * scale);
            u >= -1e-9 && v >= -1e-9 && u + v <= 1.0 + 1e-9 && (0.0..=1.0).contains(&share)
        })
    }

    /// The distance to the nearest triangle, up to `most`.
    pub(crate) fn clearance(&self, point: Vec3, most: f64) -> f64 {
        let point = point.as_dvec3();
        let distance = |[a, b, c]: [DVec3; 3]| {
            let (normal, edges) = ((b - a).cross(c - a).normalize(), [(a, b), (b, c), (c, a)]);
            if edges.iter().all(|&(p, q)| (q - p).cross(point - p).dot(normal) > 0.0) {
                return normal.dot(point - a).abs();
            }
            let nearest =
                |(p, q): (DVec3, DVec3)| p.lerp(q, ((point - p).dot(q - p) / p.distance_squared(q)).clamp(0.0, 1.0));
            edges.map(|edge| nearest(edge).distance(point)).into_iter().fold(f64::MAX, f64::min)
        };
        self.near(point - most, point + most).map(distance).fold(most, f64::min)
    }

    fn near(&self, min: DVec3, max: DVec3) -> impl Iterator<Item = [DVec3; 3]> {
        let filed = between(cell(min), cell(max)).filter_map(|cell| self.cells.get(&cell)).flatten();
        let triangles = filed.chain(&self.huge).map(|&index| self.triangles[index as usize]);
        triangles.filter(move |&[a, b, c]| a.min(b).min(c).cmple(max).all() && a.max(b).max(c).cmpge(min).all())
    }
}

fn cell(point: DVec3) -> IVec3 {
    (point / CELL).floor().as_ivec3()
}

fn between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let columns = (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| (x, z)));
    columns.flat_map(move |(x, z)| (low.y..=high.y).map(move |y| IVec3::new(x, y, z)))
}

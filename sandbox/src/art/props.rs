//! Art for the world's boxes. A server tells only a box's kind and size, so those decide what it looks like.

use bandolier::items::{ArmorTier, ItemDef};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::Model;
use super::palette::*;

/// The most planks or bricks along one side, however large a map makes a box.
const MAX_COURSES: f32 = 24.0;

pub(crate) fn buildable(def: &ItemDef, size: Vec3) -> Model {
    let color = of(def.color);
    Model::new(|m| match def.name.as_str() {
        "Sandbag" => courses(m, Model::padded, color, size, Vec3::new(9.0, 0.33, 0.7), 0.0),
        _ if def.buildable().is_some_and(|it| it.storage.is_some()) => {
            m.cuboid(color, Vec3::ZERO, size * 0.97);
            m.cuboid(SOOT, Vec3::Y * size.y * 0.22, size * Vec3::new(0.99, 0.04, 0.99));
            m.both(|m, side| m.cuboid(STEEL, Vec3::Z * side * size.z * 0.33, size * Vec3::new(1.0, 1.0, 0.08)));
            m.cuboid(YELLOW, Vec3::Y * size.y * 0.16, Vec3::new(size.x * 1.03, 0.16, 0.12));
        }
        name if name.contains("Brick") => {
            m.cuboid(PLASTER, Vec3::ZERO, size * Vec3::new(0.85, 0.99, 0.99));
            courses(m, Model::cuboid, color, size, Vec3::new(9.0, 0.36, 0.8), 0.035);
        }
        _ if def.buildable().is_some_and(|it| it.tier == ArmorTier::High) => {
            courses(m, Model::cuboid, color, size * Vec3::new(0.8, 1.0, 1.0), Vec3::new(9.0, 9.0, 1.0), 0.0);
            m.both(|m, side| m.cuboid(SOOT, Vec3::Y * side * size.y * 0.46, size * Vec3::new(1.05, 0.085, 1.005)));
            m.cuboid(YELLOW, Vec3::Y * size.y * 0.2, size * Vec3::new(0.9, 0.05, 1.002));
        }
        _ => planks(m, shade(color, 1.15), size),
    })
}

pub(crate) fn scenery(kind: Option<TargetKind>, size: Vec3) -> Model {
    let (thin, long) = (size.x.min(size.z), size.x.max(size.z));
    Model::new(|m| match kind {
        Some(TargetKind::Vehicle) => truck(m, size),
        Some(TargetKind::Resource) if size.y > 2.0 * long => tree(m, Vec3::NEG_Y * size.y / 2.0, size.y, thin),
        Some(TargetKind::Object) if size.y > 1.4 * long => barrel(m, size),
        Some(TargetKind::Object) => wooden_crate(m, size),
        None if thin >= 2.0 && size.y >= 2.0 && long < 3.0 * thin => rock(m, size),
        None if size.y < 1.5 => planks(m, WOOD, size),
        None => {
            m.cuboid(PLASTER, Vec3::ZERO, size);
            m.cuboid(TEAL, Vec3::Y * (0.3 - size.y / 2.0), size.with_y(0.55) + 0.04);
            m.cuboid(TEAL, Vec3::Y * (size.y / 2.0 - 0.08), size.with_y(0.08) + 0.1);
        }
        Some(_) => rock(m, size),
    })
}

/// Fills a box with pieces of about one size, every other row shifted as in a bond of bricks.
fn courses(m: &mut Model, shape: fn(&mut Model, Srgba, Vec3, Vec3), color: Srgba, size: Vec3, piece: Vec3, gap: f32) {
    let mut random = fastrand::Rng::with_seed(3);
    let count = (size / piece).round().clamp(Vec3::ONE, Vec3::splat(MAX_COURSES));
    let (piece, count) = (size / count, count.as_uvec3());
    for (column, row) in (0..count.x).flat_map(|column| (0..count.y).map(move |row| (column, row))) {
        let shift = if row % 2 == 1 { piece.z / 2.0 } else { 0.0 };
        for step in 0..count.z + row % 2 {
            let start = UVec3::new(column, row, step).as_vec3() * piece - Vec3::Z * shift;
            let (min, max) = (start.max(Vec3::ZERO), (start + piece).min(size));
            let extent = (max - min - Vec3::new(0.0, gap, gap)).max(Vec3::splat(0.01));
            shape(m, shade(color, 0.9 + 0.2 * random.f32()), min.midpoint(max) - size / 2.0, extent);
        }
    }
}

fn planks(m: &mut Model, color: Srgba, size: Vec3) {
    m.cuboid(shade(color, 0.5), Vec3::ZERO, (size - 0.04).abs());
    let is_floor = size.y < size.x.min(size.z);
    courses(
        m,
        Model::cuboid,
        color,
        size,
        if is_floor { Vec3::new(99.0, 9.0, 0.5) } else { Vec3::new(99.0, 0.42, 99.0) },
        0.025,
    );
    let along = if size.x > size.z { Vec3::X } else { Vec3::Z };
    let bays = (size.dot(along) / 3.0).round().min(MAX_COURSES) as u8;
    for post in (0..=bays).filter(|_| !is_floor && bays > 0) {
        let at = along * (f32::from(post) / f32::from(bays) - 0.5) * (size.dot(along) - 0.2);
        m.cuboid(shade(color, 0.72), at, size * (1.0 - along) + along * 0.16 + 0.08);
    }
}

pub(super) fn tree(m: &mut Model, foot: Vec3, height: f32, girth: f32) {
    m.lathe(BARK, foot, 6, &[(0.0, girth * 0.62), (height * 0.12, girth * 0.46), (height * 0.6, girth * 0.36)]);
    for (tier, (bottom, radius)) in [(0.38, 0.36), (0.58, 0.28), (0.78, 0.19)].into_iter().enumerate() {
        let profile = [(bottom * height, radius * height), ((bottom + 0.38) * height, 0.02)];
        m.lathe(shade(LEAF, 0.88 + 0.12 * tier as f32), foot, 7, &profile);
    }
}

fn rock(m: &mut Model, size: Vec3) {
    m.padded(STONE, Vec3::ZERO, size);
    m.ball(STONE, size * Vec3::new(0.1, 0.05, 0.0), size * 0.58);
    m.ball(STONE, size * Vec3::new(-0.35, -0.3, 0.3), size * 0.3);
    m.mottle(0.07);
}

fn barrel(m: &mut Model, size: Vec3) {
    let (half, radius) = (size.y / 2.0, size.x * 0.55);
    m.lathe(RED, Vec3::ZERO, 10, &[(-half, radius), (half, radius)]);
    m.lathe(PAPER, Vec3::ZERO, 10, &[(-half * 0.2, radius * 1.01), (half * 0.2, radius * 1.01)]);
    m.both(|m, side| m.disc(SOOT, Vec3::Y * side * half * 0.6, Vec3::Y, radius * 1.08, 0.05));
}

fn wooden_crate(m: &mut Model, size: Vec3) {
    m.cuboid(WOOD, Vec3::ZERO, size * 0.94);
    for (along, u, v) in [(Vec3::X, Vec3::Y, Vec3::Z), (Vec3::Y, Vec3::Z, Vec3::X), (Vec3::Z, Vec3::X, Vec3::Y)] {
        let beam = size * (along * 0.86 + 0.135);
        m.both(|m, a| m.both(|m, b| m.cuboid(shade(WOOD, 0.75), size * (u * a + v * b) * 0.435, beam)));
    }
}

fn truck(m: &mut Model, size: Vec3) {
    m.padded(TEAL, size * Vec3::new(0.0, -0.1, 0.0), size * Vec3::new(1.0, 0.42, 0.96));
    m.padded(TEAL, size * Vec3::new(0.12, 0.27, 0.0), size * Vec3::new(0.3, 0.46, 0.9));
    m.cuboid(ICE, size * Vec3::new(0.12, 0.29, 0.0), size * Vec3::new(0.305, 0.22, 0.74));
    m.cuboid(ICE, size * Vec3::new(0.12, 0.29, 0.0), size * Vec3::new(0.22, 0.22, 0.91));
    m.padded(SAND, size * Vec3::new(-0.27, 0.27, 0.0), size * Vec3::new(0.44, 0.46, 0.9));
    m.cuboid(STEEL, size * Vec3::new(0.0, -0.26, 0.0), size * Vec3::new(1.03, 0.08, 0.9));
    m.both(|m, side| {
        m.cuboid(YELLOW, size * Vec3::new(0.5, -0.04, side * 0.3), size * Vec3::new(0.01, 0.1, 0.14));
        m.both(|m, end| {
            let hub = size * Vec3::new(end * 0.31, -0.29, side * 0.44);
            m.disc(SOOT, hub, Vec3::Z, size.y * 0.23, size.z * 0.16);
            m.disc(STEEL, hub, Vec3::Z, size.y * 0.1, size.z * 0.17);
        });
    });
}

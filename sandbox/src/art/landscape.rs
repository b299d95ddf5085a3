//! The meadow, the far hills and the sky. None of it is solid.

use std::f32::consts::TAU;

use bevy::prelude::*;
use fastrand::Rng;

use super::palette::*;
use super::{Model, props};

pub(crate) const SKY_RADIUS: f32 = 700.0;
/// Metres from the origin within which the ground has facets, and nothing is put that looks solid.
pub(crate) const MEADOW: f32 = 72.0;
const FACET: f32 = 3.0;

fn around(random: &mut Rng, near: f32, far: f32) -> Vec3 {
    Quat::from_rotation_y(random.f32() * TAU) * Vec3::X * near.lerp(far, random.f32())
}

/// A sandy yard at the origin, with a track along each axis.
fn is_trodden(at: Vec3) -> bool {
    at.length() < 9.0 || (at.x.abs() < 2.6 && at.z.abs() < 21.0) || (at.z.abs() < 2.6 && (-19.0..46.0).contains(&at.x))
}

pub(crate) fn ground() -> Model {
    let corner = |x: i32, z: i32| {
        let mut random = Rng::with_seed((x * 1000 + z) as u64);
        (Vec3::new(x as f32, 0.0, z as f32) + around(&mut random, 0.0, 0.36)) * FACET
    };
    let mut random = Rng::with_seed(5);
    let cells = (MEADOW / FACET) as i32;
    Model::new(|m| {
        for (x, z) in (-cells..cells).flat_map(|x| (-cells..cells).map(move |z| (x, z))) {
            let [a, b, c, d] = [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)];
            for half in [[a, b, c], [a, c, d]] {
                m.triangle(if is_trodden(half.iter().sum::<Vec3>() / 3.0) { SAND } else { GRASS }, half);
            }
        }
        for at in (0..900).map(|_| around(&mut random, 9.0, MEADOW)).filter(|&at| !is_trodden(at * 0.8)) {
            let flower = at.x.fract().abs() < 0.15;
            for lean in [Vec3::X, Vec3::Z, Vec3::new(-0.7, 0.0, -0.7)] {
                let (tip, width) = (at + lean * 0.12 + Vec3::Y * 0.28, lean.cross(Vec3::Y) * 0.06);
                m.both(|m, side| {
                    m.triangle(
                        if flower { YELLOW } else { shade(GRASS, 1.2) },
                        [at - width * side, at + width * side, tip],
                    )
                });
            }
        }
        m.mottle(0.03);
        for quarter in 0..4u8 {
            let turn = Quat::from_rotation_y(f32::from(quarter) * TAU / 4.0);
            let corner = |reach: f32, side: f32| turn * Vec3::new(reach, -0.05, side * reach);
            let (near, far) = (MEADOW - FACET, bandolier_world::MAX_COORDINATE);
            m.triangle(GRASS, [corner(near, 1.0), corner(far, 1.0), corner(far, -1.0)]);
            m.triangle(GRASS, [corner(near, 1.0), corner(far, -1.0), corner(near, -1.0)]);
        }
    })
}

pub(crate) fn horizon() -> Model {
    let mut random = Rng::with_seed(11);
    Model::new(|m| {
        for _ in 0..170 {
            props::tree(m, around(&mut random, MEADOW, 120.0), 7.0 + 7.0 * random.f32(), 1.0);
        }
        for _ in 0..22 {
            m.ball(shade(GRASS, 0.85), around(&mut random, 160.0, 200.0), [45.0, 10.0 + 14.0 * random.f32(), 45.0]);
        }
        for _ in 0..30 {
            let (at, height) = (around(&mut random, 300.0, 380.0), 45.0 + 60.0 * random.f32());
            m.lathe(STONE.mix(&SKY, 0.3), at, 6, &[(0.0, height * 1.2), (height * 0.72, height * 0.28)]);
            m.lathe(PAPER, at, 6, &[(height * 0.72, height * 0.28), (height, 0.1)]);
        }
        m.mottle(0.04);
    })
}

/// A dome seen from inside, with clouds.
pub(crate) fn sky() -> Model {
    const BANDS: u8 = 40;
    let mut random = Rng::with_seed(8);
    let point = |band: u8, step: u8| {
        let rise = (f32::from(band) / f32::from(BANDS)).powi(2) * 1.62 - 0.05;
        Quat::from_rotation_y(f32::from(step) * TAU / 24.0) * Vec3::new(rise.cos(), rise.sin(), 0.0) * SKY_RADIUS
    };
    Model::new(|m| {
        for (band, step) in (0..BANDS).flat_map(|band| (0..24).map(move |step| (band, step))) {
            let color = HAZE.mix(&SKY, ((f32::from(band) - 7.0) / 19.0).clamp(0.0, 1.0));
            m.triangle(color, [point(band, step), point(band + 1, step), point(band + 1, step + 1)]);
            m.triangle(color, [point(band, step), point(band + 1, step + 1), point(band, step + 1)]);
        }
        let first_cloud = m.facets.len();
        for _ in 0..20 {
            let at = around(&mut random, 250.0, 560.0) + Vec3::Y * (120.0 + 80.0 * random.f32());
            (0..4).for_each(|_| {
                m.ball(Srgba::WHITE, at + around(&mut random, 5.0, 36.0), [28.0, 7.0 + 7.0 * random.f32(), 28.0])
            });
        }
        for facet in &mut m.facets[first_cloud..] {
            facet.color = HAZE.mix(&Srgba::WHITE, 0.65 + 0.35 * facet.normal().y);
        }
    })
}

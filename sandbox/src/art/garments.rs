//! Garments, shaped to a standing figure. One that is not in the starter pack gets its slot's plainest shape.

use bandolier::skins::SkinId;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::palette::*;
use super::{Limb, Look, Model};

/// The skins that the game can draw, by [`SkinId`]. Higher ids wrap around.
pub(crate) const SKINS: [&str; 3] = ["Woodland", "Tiger", "Glacier"];

pub(super) fn model(look: Look, catalog: &Catalog) -> Model {
    let def = &catalog[look.item];
    let (name, color) = (def.name.as_str(), look.color(def));
    let mut model = Model::new(|m| match def.garment().map(|garment| garment.slot) {
        Some(Slot::Hat) => hat(m.on(Limb::Head), name, color),
        Some(Slot::Mask) => mask(m.on(Limb::Head), name, color),
        Some(Slot::Glasses) => glasses(m.on(Limb::Head), name, color),
        Some(Slot::Shirt) => shirt(m, name, color),
        Some(Slot::Pants) => pants(m, name, color),
        Some(Slot::Vest) => vest(m, name, color),
        Some(Slot::Backpack) => backpack(m, name, color),
        None => {}
    });
    if let Some(skin) = look.skin {
        model.pattern(color, 0.06, |at| skin_color(skin, at));
    }
    model
}

fn skin_color(SkinId(skin): SkinId, at: Vec3) -> Srgba {
    let blotch = (at.x * 17.0 + (at.y * 13.0).sin() * 2.0).sin() + (at.y * 15.0 + at.z * 19.0).sin();
    let pick = |colors: [Srgba; 3], value: f32| colors[usize::from(value > -0.5) + usize::from(value > 0.6)];
    match skin as usize % SKINS.len() {
        0 => pick([shade(LEAF, 0.6), shade(GRASS, 0.8), SAND], blotch),
        1 => pick([INK, ORANGE, shade(ORANGE, 1.15)], (at.y * 34.0 + (at.x + at.z).abs() * 20.0).sin()),
        _ => pick([SKY, ICE, PAPER], blotch),
    }
}

fn hat(m: &mut Model, name: &str, color: Srgba) {
    let trim = shade(color, 0.72);
    match name {
        "Helmet" => {
            m.lathe(color, [0.0, 1.83, 0.0], 8, &[(0.0, 0.35), (0.03, 0.315), (0.14, 0.3), (0.24, 0.21), (0.27, 0.08)]);
            m.lathe(trim, [0.0, 1.87, 0.0], 8, &[(0.0, 0.322), (0.04, 0.317)]);
            m.padded(color, [0.0, 1.76, 0.16], [0.52, 0.2, 0.22]);
            m.both(|m, side| m.cuboid(SOOT, [side * 0.218, 1.68, -0.04], [0.015, 0.32, 0.04]));
        }
        "Beanie" => {
            m.lathe(color, [0.0, 1.88, 0.0], 8, &[(0.0, 0.28), (0.1, 0.27), (0.2, 0.17), (0.23, 0.05)]);
            m.padded(trim, [0.0, 1.885, 0.0], [0.5, 0.11, 0.5]);
            m.ball(PAPER, [0.0, 2.15, 0.0], Vec3::splat(0.07));
        }
        _ => {
            m.padded(color, [0.0, 1.93, 0.0], [0.47, 0.19, 0.47]);
            m.padded(trim, [0.0, 1.85, -0.31], [0.42, 0.035, 0.24]);
            m.cuboid(PAPER, [0.0, 1.94, -0.236], [0.11, 0.07, 0.01]);
        }
    }
}

fn mask(m: &mut Model, name: &str, color: Srgba) {
    if name == "Gas_Mask" {
        m.padded(color, [0.0, 1.68, -0.17], [0.44, 0.33, 0.14]);
        m.padded(SOOT, [0.0, 1.73, 0.0], [0.455, 0.05, 0.465]);
        m.disc(STEEL, [0.0, 1.58, -0.29], Vec3::NEG_Z, 0.075, 0.14);
        m.both(|m, side| {
            m.disc(ICE, [side * 0.1, 1.755, -0.24], Vec3::NEG_Z, 0.062, 0.012);
            m.disc(YELLOW, [side * 0.17, 1.58, -0.25], Vec3::new(side * 0.6, 0.0, -0.8), 0.06, 0.09);
        });
    } else {
        m.padded(color, [0.0, 1.61, 0.0], [0.46, 0.17, 0.47]);
        let flap = Transform::from_xyz(0.0, 1.55, -0.22).with_scale(Vec3::new(1.0, 1.0, 0.2));
        m.nest(flap, |m| m.lathe(color, Vec3::ZERO, 6, &[(-0.18, 0.01), (0.0, 0.2)]));
        m.ball(shade(color, 0.75), [0.0, 1.62, 0.26], [0.08, 0.05, 0.05]);
        m.both(|m, side| m.cuboid(PAPER, [side * 0.09, 1.61, -0.235], [0.03, 0.03, 0.006]));
    }
}

fn glasses(m: &mut Model, name: &str, color: Srgba) {
    if name == "Goggles" {
        m.padded(SOOT, [0.0, 1.755, 0.0], [0.46, 0.06, 0.47]);
        m.padded(color, [0.0, 1.755, -0.235], [0.41, 0.15, 0.08]);
        m.both(|m, side| m.cuboid(ICE, [side * 0.092, 1.755, -0.275], [0.145, 0.09, 0.008]));
    } else {
        m.cuboid(STEEL, [0.0, 1.785, -0.245], [0.45, 0.018, 0.016]);
        m.both(|m, side| {
            m.padded(color, [side * 0.1, 1.745, -0.25], [0.16, 0.105, 0.025]);
            m.cuboid(STEEL, [side * 0.222, 1.785, -0.1], [0.014, 0.018, 0.3]);
        });
    }
}

fn shirt(m: &mut Model, name: &str, color: Srgba) {
    let trim = shade(color, 0.75);
    m.padded(color, [0.0, 1.2, 0.0], [0.58, 0.62, 0.32]);
    match name {
        "Hoodie" => {
            m.padded(trim, [0.0, 1.53, 0.17], [0.46, 0.2, 0.24]);
            m.padded(trim, [0.0, 1.03, -0.16], [0.34, 0.16, 0.04]);
            m.both(|m, side| m.cuboid(PAPER, [side * 0.06, 1.38, -0.165], [0.018, 0.2, 0.012]));
        }
        "Field_Jacket" => {
            m.padded(trim, [0.0, 1.5, 0.0], [0.45, 0.08, 0.37]);
            m.padded(color, [0.0, 0.88, 0.0], [0.6, 0.16, 0.34]);
            m.cuboid(SOOT, [0.0, 1.16, -0.168], [0.022, 0.66, 0.012]);
            for y in [1.02, 1.31] {
                m.both(|m, side| m.padded(trim, [side * 0.14, y, -0.165], [0.15, 0.15, 0.04]));
            }
        }
        _ => {
            m.cuboid(trim, [0.0, 1.25, 0.0], [0.585, 0.07, 0.325]);
            return m.arms(|m, x| m.padded(color, [x, 1.37, 0.0], [0.22, 0.28, 0.23]));
        }
    }
    m.arms(|m, x| {
        m.padded(color, [x, 1.24, 0.0], [0.22, 0.54, 0.23]);
        m.padded(trim, [x, 0.96, 0.0], [0.205, 0.07, 0.215]);
    });
}

fn pants(m: &mut Model, name: &str, color: Srgba) {
    let (trim, hem) = (shade(color, 0.75), if name == "Shorts" { 0.47 } else { 0.14 });
    m.padded(color, [0.0, 0.85, 0.0], [0.56, 0.15, 0.3]);
    m.cuboid(BARK, [0.0, 0.885, 0.0], [0.565, 0.05, 0.305]);
    m.legs(|m, x| {
        m.padded(color, [x, (0.9 + hem) / 2.0, 0.0], [0.27, 0.9 - hem, 0.28]);
        m.padded(
            if name == "Cargo_Pants" { trim } else { shade(color, 1.45) },
            [x, hem + 0.03, 0.0],
            [0.278, 0.07, 0.295],
        );
        if name == "Cargo_Pants" {
            m.padded(trim, [x * 2.0, 0.56, 0.0], [0.07, 0.2, 0.19]);
            m.padded(trim, [x, 0.4, -0.14], [0.17, 0.14, 0.04]);
        }
    });
}

fn vest(m: &mut Model, name: &str, color: Srgba) {
    let trim = shade(color, 1.35);
    m.both(|m, side| m.padded(color, [side * 0.18, 1.36, 0.0], [0.1, 0.34, 0.385]));
    match name {
        "Chest_Rig" => m.padded(color, [0.0, 1.12, 0.0], [0.61, 0.2, 0.39]),
        "Plate_Carrier" => {
            m.padded(color, [0.0, 1.08, 0.0], [0.62, 0.24, 0.39]);
            m.padded(color, [0.0, 1.23, 0.0], [0.44, 0.44, 0.46]);
            m.cuboid(RED, [0.0, 1.36, -0.23], [0.14, 0.07, 0.012]);
            m.arms(|m, x| m.padded(color, [x * 1.04, 1.46, 0.0], [0.26, 0.15, 0.28]));
        }
        _ => {
            m.on(Limb::Torso).padded(color, [0.0, 1.17, 0.0], [0.61, 0.46, 0.39]);
            m.cuboid(STEEL, [0.0, 1.17, -0.196], [0.02, 0.42, 0.01]);
            return m.both(|m, side| m.padded(trim, [side * 0.15, 1.07, -0.2], [0.17, 0.14, 0.05]));
        }
    }
    for x in [-0.15, 0.0, 0.15] {
        m.on(Limb::Torso).padded(trim, [x, 1.11, -0.24], [0.125, 0.2, 0.09]);
        m.cuboid(SOOT, [x, 1.16, -0.286], [0.03, 0.06, 0.008]);
    }
}

fn backpack(m: &mut Model, name: &str, color: Srgba) {
    let trim = shade(color, 0.72);
    if name == "Satchel" {
        let sash = Transform::from_xyz(0.0, 1.2, 0.0).with_rotation(Quat::from_rotation_z(0.68));
        m.nest(sash, |m| m.cuboid(trim, Vec3::ZERO, [0.06, 0.76, 0.36]));
        m.padded(color, [0.14, 0.9, 0.25], [0.42, 0.3, 0.17]);
        m.padded(trim, [0.14, 0.98, 0.26], [0.435, 0.16, 0.185]);
        return m.cuboid(YELLOW, [0.14, 0.91, 0.355], [0.06, 0.07, 0.012]);
    }
    m.both(|m, side| m.cuboid(trim, [side * 0.2, 1.3, 0.0], [0.06, 0.44, 0.35]));
    if name == "Rucksack" {
        m.padded(color, [0.0, 1.17, 0.35], [0.54, 0.7, 0.38]);
        m.padded(trim, [0.0, 1.42, 0.36], [0.56, 0.22, 0.4]);
        m.disc(SAND, [0.0, 1.62, 0.38], Vec3::X, 0.11, 0.68);
        m.both(|m, side| {
            m.padded(trim, [side * 0.3, 1.03, 0.36], [0.12, 0.28, 0.22]);
            m.cuboid(BARK, [side * 0.13, 1.22, 0.555], [0.04, 0.46, 0.025]);
        });
    } else {
        m.padded(color, [0.0, 1.2, 0.29], [0.44, 0.52, 0.26]);
        m.padded(trim, [0.0, 1.09, 0.43], [0.32, 0.22, 0.09]);
        m.cuboid(PAPER, [0.0, 1.16, 0.476], [0.24, 0.016, 0.008]);
    }
}

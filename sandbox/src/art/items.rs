//! Items as they look in the hand, in the air, on the ground and on their icons.

use std::f32::consts::{FRAC_PI_2, PI};

use bandolier::items::{ItemKind, Payload, Role, ThrowableDef};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::bodies::{self, Build};
use super::palette::*;
use super::{Look, Model, garments, props};

pub(super) fn model(look: Look, catalog: &Catalog) -> Model {
    let def = &catalog[look.item];
    let color = look.color(def);
    let turned = |model: Model, angle| model.placed(Transform::from_rotation(Quat::from_rotation_y(angle)));
    match &def.kind {
        // A pack's face is on the wearer's back.
        ItemKind::Garment(garment) if garment.slot == Slot::Backpack => {
            turned(garments::model(look, catalog), PI).fitted(0.5)
        }
        ItemKind::Garment(garment) => {
            garments::model(look, catalog).fitted(if garment.storage.width > 0 { 0.55 } else { 0.36 })
        }
        ItemKind::Throwable(throwable) => Model::new(|m| grenade(m, throwable, color)).fitted(0.25),
        ItemKind::Detonator => Model::new(|m| detonator(m, color)).fitted(0.36),
        ItemKind::Buildable(buildable) => match buildable.role {
            Role::Charge(_) => charge(color),
            Role::Mannequin => bodies::dressed(Build::Dummy(color), &[], catalog).fitted(0.5),
            _ => turned(props::buildable(def, buildable.size.to_bevy()), FRAC_PI_2).fitted(0.45),
        },
        _ => Model::new(|m| {
            m.lathe(STEEL, Vec3::ZERO, 8, &[(-0.1, 0.075), (0.1, 0.075)]);
            m.lathe(color, Vec3::ZERO, 8, &[(-0.08, 0.08), (0.08, 0.08)]);
            m.cuboid(RED, [0.0, 0.0, -0.075], [0.055, 0.055, 0.01]);
        }),
    }
}

fn grenade(m: &mut Model, def: &ThrowableDef, color: Srgba) {
    let can = |m: &mut Model, band: Srgba| {
        m.lathe(color, Vec3::ZERO, 8, &[(-1.0, 0.62), (0.8, 0.62), (0.95, 0.45)]);
        m.lathe(band, Vec3::ZERO, 8, &[(0.1, 0.64), (0.45, 0.64)]);
    };
    match &def.payload {
        Payload::Explosive(_) if def.sticky => {
            m.ball(color, Vec3::ZERO, Vec3::splat(0.9));
            for direction in (0..6u8).map(|step| Quat::from_rotation_y(f32::from(step) * PI / 3.0) * Vec3::X) {
                m.ball(MINT, direction * 0.85, Vec3::splat(0.28));
            }
        }
        Payload::Explosive(_) if def.impact => {
            m.lathe(color, Vec3::ZERO, 8, &[(-1.1, 0.15), (-0.5, 0.72), (0.2, 0.78), (0.9, 0.35)]);
            m.lathe(PAPER, Vec3::ZERO, 8, &[(-0.3, 0.77), (0.0, 0.8)]);
        }
        Payload::Explosive(blast) if blast.penetrates_buildables => can(m, SOOT),
        Payload::Explosive(_) => {
            m.ball(color, Vec3::ZERO, [0.82, 1.0, 0.82]);
            m.mottle(0.14);
            m.lathe(YELLOW, Vec3::ZERO, 7, &[(0.55, 0.71), (0.68, 0.62)]);
        }
        Payload::Flash => {
            can(m, TEAL);
            [-0.7, -0.3].into_iter().for_each(|y| m.lathe(SOOT, Vec3::ZERO, 8, &[(y, 0.63), (y + 0.14, 0.63)]));
        }
        Payload::Incendiary => {
            m.lathe(color, Vec3::ZERO, 8, &[(-1.0, 0.45), (0.1, 0.45), (0.45, 0.17), (0.95, 0.17)]);
            m.lathe(PAPER, Vec3::ZERO, 5, &[(0.9, 0.14), (1.2, 0.24)]);
            return m.ball(YELLOW, Vec3::Y * 1.32, [0.16, 0.24, 0.16]);
        }
        Payload::Distraction { smoke_radius, .. } if *smoke_radius > 0.0 => can(m, VIOLET),
        _ => {
            m.disc(color, Vec3::ZERO, Vec3::Z, 0.95, 0.7);
            m.disc(PAPER, Vec3::ZERO, Vec3::Z, 0.72, 0.74);
            m.cuboid(INK, [0.0, 0.25, 0.0], [0.1, 0.55, 0.78]);
            m.cuboid(INK, [0.2, 0.0, 0.0], [0.45, 0.1, 0.78]);
            return m.both(|m, side| m.ball(STEEL, [side * 0.6, 0.95, 0.0], [0.38, 0.28, 0.38]));
        }
    }
    m.lathe(STEEL, Vec3::ZERO, 6, &[(0.85, 0.26), (1.3, 0.26)]);
    m.cuboid(STEEL, [0.35, 1.28, 0.0], [0.95, 0.1, 0.26]);
    m.cuboid(STEEL, [0.85, 0.68, 0.0], [0.09, 1.25, 0.26]);
    m.disc(RED, [-0.42, 1.12, 0.0], Vec3::Z, 0.22, 0.07);
}

fn detonator(m: &mut Model, color: Srgba) {
    m.padded(color, Vec3::ZERO, [1.0, 1.15, 0.7]);
    m.cuboid(YELLOW, [0.0, -0.1, 0.0], [0.6, 0.4, 0.72]);
    m.cuboid(INK, [0.0, -0.1, 0.0], [0.14, 0.3, 0.73]);
    m.padded(SOOT, [0.0, 0.56, 0.0], [1.06, 0.16, 0.76]);
    m.disc(STEEL, [0.0, 0.95, 0.0], Vec3::Y, 0.07, 0.7);
    m.disc(SOOT, [0.0, 1.3, 0.0], Vec3::X, 0.12, 0.95);
}

/// It is drawn larger than its body, and the same from every side, because it doesn't know which way its wall faces.
pub(crate) fn charge(color: Srgba) -> Model {
    Model::new(|m| {
        m.padded(color, Vec3::ZERO, [0.24, 0.32, 0.24]);
        m.both(|m, side| m.padded(SOOT, [0.0, side * 0.1, 0.0], [0.255, 0.04, 0.255]));
        m.cuboid(RED, Vec3::ZERO, [0.07, 0.06, 0.26]);
        m.cuboid(RED, Vec3::ZERO, [0.26, 0.06, 0.07]);
        m.disc(STEEL, [0.05, 0.2, 0.0], Vec3::Y, 0.012, 0.12);
    })
}

//! Players, zombies, mannequins and animals, standing at the origin and facing -Z.

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::palette::*;
use super::{Limb, Look, Model, garments};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Build {
    /// With a number that picks a complexion.
    Person(usize),
    /// With a number that picks its rags.
    Zombie(usize),
    Dummy(Srgba),
    Animal(usize),
}

pub(crate) fn dressed(build: Build, outfit: &[Look], catalog: &Catalog) -> Model {
    let mut model = Model::new(|m| match build {
        Build::Person(number) => person(m, number),
        Build::Zombie(number) => zombie(m, number),
        Build::Dummy(color) => trunk_and_limbs(m, color, shade(color, 0.8)),
        Build::Animal(number) => animal(m, number),
    });
    model.facets.extend(outfit.iter().flat_map(|&look| garments::model(look, catalog).facets));
    model
}

fn trunk_and_limbs(m: &mut Model, skin: Srgba, shoes: Srgba) {
    m.on(Limb::Torso).padded(skin, [0.0, 1.17, 0.0], [0.54, 0.66, 0.28]);
    m.on(Limb::Head).padded(skin, [0.0, 1.73, 0.0], [0.42, 0.43, 0.42]);
    m.arms(|m, x| {
        m.padded(skin, [x, 1.19, 0.0], [0.18, 0.6, 0.19]);
        m.padded(skin, [x, 0.83, 0.0], [0.165, 0.17, 0.2]);
    });
    m.legs(|m, x| {
        m.padded(skin, [x, 0.5, 0.0], [0.23, 0.8, 0.24]);
        m.padded(shoes, [x, 0.07, -0.04], [0.26, 0.14, 0.36]);
    });
}

fn person(m: &mut Model, number: usize) {
    let (skin, hair) = (COMPLEXIONS[number % COMPLEXIONS.len()], [BARK, SOOT, WOOD][number % 3]);
    trunk_and_limbs(m, skin, SOOT);
    m.legs(|m, x| m.padded(PAPER, [x, 0.77, 0.0], [0.25, 0.26, 0.26]));
    m.on(Limb::Head).padded(hair, [0.0, 1.905, 0.005], [0.44, 0.11, 0.44]);
    m.padded(hair, [0.0, 1.77, 0.17], [0.44, 0.28, 0.11]);
    m.both(|m, side| {
        m.cuboid(PAPER, [side * 0.09, 1.75, -0.21], [0.085, 0.07, 0.008]);
        m.cuboid(INK, [side * 0.08, 1.745, -0.212], [0.045, 0.06, 0.01]);
        m.cuboid(hair, [side * 0.09, 1.81, -0.21], [0.1, 0.02, 0.012]);
    });
    m.cuboid(shade(skin, 0.6), [0.0, 1.62, -0.21], [0.12, 0.022, 0.01]);
}

fn zombie(m: &mut Model, number: usize) {
    let rags = shade([TEAL, RED, PLASTER, VIOLET][number % 4], 0.7);
    trunk_and_limbs(m, ROT, shade(ROT, 0.7));
    m.on(Limb::Torso).padded(rags, [0.0, 1.25, 0.0], [0.57, 0.52, 0.31]);
    m.cuboid(rags, [-0.13, 0.96, 0.0], [0.2, 0.16, 0.305]);
    m.arms(|m, x| m.padded(rags, [x, 1.36 + x / 12.0, 0.0], [0.21, 0.28 - x / 6.0, 0.22]));
    m.legs(|m, x| m.padded(BARK, [x, 0.6 + x / 2.0, 0.0], [0.26, 0.6 - x, 0.27]));
    m.on(Limb::Head).both(|m, side| {
        m.cuboid(INK, [side * 0.095, 1.77, -0.21], [0.12, 0.11 + side * 0.02, 0.008]);
        m.cuboid(RED, [side * 0.095, 1.77, -0.212], [0.045, 0.045, 0.01]);
        m.cuboid(PAPER, [side * 0.04, 1.635, -0.212], [0.03, 0.03, 0.01]);
    });
    m.cuboid(INK, [0.0, 1.61, -0.21], [0.18, 0.08, 0.008]);
}

/// Its forelegs are a figure's arms.
fn animal(m: &mut Model, number: usize) {
    let hide = [WOOD, BARK, PLASTER][number % 3];
    m.on(Limb::Torso).padded(hide, [0.0, 1.0, 0.0], [0.62, 0.62, 1.3]);
    m.cuboid(PAPER, [0.0, 1.2, 0.68], [0.1, 0.2, 0.1]);
    m.on(Limb::Head).padded(hide, [0.0, 1.4, -0.72], [0.36, 0.4, 0.46]);
    m.padded(shade(hide, 0.6), [0.0, 1.32, -1.0], [0.26, 0.22, 0.2]);
    m.both(|m, side| {
        m.lathe(PAPER, [side * 0.12, 1.58, -0.66], 4, &[(0.0, 0.05), (0.28, 0.01)]);
        m.cuboid(INK, [side * 0.18, 1.48, -0.82], [0.01, 0.06, 0.06]);
    });
    m.arms(|m, x| m.padded(shade(hide, 0.85), [x / 2.0, 0.42, -0.45], [0.17, 0.84, 0.19]));
    m.legs(|m, x| m.padded(shade(hide, 0.85), [x * 1.35, 0.42, 0.45], [0.17, 0.84, 0.19]));
}

//! The same inputs give the same bytes, in every build and on every platform.
//!
//! A change to a hash is a change to the rules, and old recordings stop replaying. Update one only on purpose.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use bandolier_world::Game;
use bandolier_world::level::{Cuboid, Level, LevelBuilder, Surface, Terrain};
use fastrand::Rng;
use sha2::{Digest, Sha256};

use crate::chaos::{hoard, next_inputs, step, yard};
use crate::prelude::*;

/// The hash of every event and every character's motion in a run of two minutes.
fn fingerprint(mut game: Game, mut inputs: impl FnMut(&Game) -> Vec<Input>) -> String {
    let mut hash = Sha256::new();
    for _ in 0..6000 {
        let inputs = inputs(&game);
        step(&mut game, &inputs);
        let motions: BTreeMap<_, _> = game.world.characters().map(|(body, it)| (body, it.motion)).collect();
        hash.update(postcard::to_stdvec(&(game.events(), motions)).expect("events should serialise"));
    }
    hex::encode(&hash.finalize()[..8])
}

/// Rough terrain just below the yard, strewn with turned boxes and loose sheets.
fn rubble() -> Level {
    let (mut builder, mut rng) = (LevelBuilder::new(), Rng::with_seed(1));
    let terrain = Terrain::from_fn(vec3(-64.0, -1.0, -64.0), vec3(128.0, 0.9, 128.0), [65, 65], |_, _| rng.f32());
    builder.add_terrain(terrain.expect("it should be a terrain")).expect("it should be in range");
    for _ in 0..40 {
        let mut point = || vec3(rng.f32(), rng.f32(), rng.f32());
        let near = |point: Vec3| (point - vec3(0.5, 1.0, 0.5)) * vec3(20.0, 1.0, 20.0);
        let cuboid = Cuboid::new(near(point()), point() * 1.5, point().x * TAU);
        builder.add_cuboid(Surface::SOLID, cuboid).expect("it should be in range");
        let corner = near(point());
        let sheet = [(); 3].map(|()| corner + point() * 2.0);
        builder.add_triangle(Surface::SOLID, sheet).expect("it should be in range");
    }
    builder.build()
}

#[test]
fn the_same_inputs_give_the_same_bytes() {
    let (mut rng, mut recording) = (Rng::with_seed(7), Vec::new());
    let played = fingerprint(yard(7), |game| {
        let inputs = next_inputs(game, &mut rng);
        recording.push(postcard::to_stdvec(&inputs).unwrap());
        inputs
    });
    let mut recording = recording.iter();
    assert_eq!(fingerprint(yard(7), |_| postcard::from_bytes(recording.next().unwrap()).unwrap()), played);
    assert_eq!(played, "338cffc06bf42cb4");
}

#[test]
fn so_they_do_on_a_level_with_chests_mines_and_fires() {
    let (mut game, mut rng, mut heights) = (hoard(7), Rng::with_seed(7), Vec::new());
    game.world.set_level(Some(rubble().into()));
    let played = fingerprint(game, |game| {
        heights.extend(game.character(PlayerId(0)).map(|it| it.motion.position.y));
        next_inputs(game, &mut rng)
    });
    assert!(heights.iter().any(|y| *y < -0.2) && heights.iter().all(|y| *y > -1.1), "they should walk on the level");
    assert_eq!(played, "5e9171e265a4d9a5");
}

use bandolier_level::{Capsule, Cuboid, Level, LevelError, Surface, Terrain, Vec3, Walker};

use crate::{Site, v};

fn sample() -> Level {
    let mut site = Site::new(Vec3::ZERO).cuboid(v(1.0, 2.0, 3.0), v(4.0, 1.0, 2.0), 30.0);
    let builder = &mut site.builder;
    builder.add_cuboid(Surface::VISUAL_ONLY.colored([1, 2, 3]), Cuboid::new(Vec3::ZERO, Vec3::ONE, 0.0)).unwrap();
    builder
        .add_terrain(Terrain::from_fn(v(-5.0, -1.0, -5.0), v(10.0, 2.0, 10.0), [4, 3], |x, z| x * z).unwrap())
        .unwrap();
    builder.add_spawn_point(v(0.0, 3.0, 0.0)).unwrap();
    builder.reach_down_to(-20.0);
    site.build()
}

#[test]
fn a_level_comes_back_whole_and_its_format_is_pinned() {
    let level = sample();
    let copy = Level::from_bytes(level.to_bytes()).unwrap();
    assert_eq!((&copy, copy.hash(), copy.kill_height()), (&level, level.hash(), Some(-70.0)));
    assert_eq!(level.hash()[..8], [39, 12, 228, 223, 13, 52, 170, 160]);
}

#[test]
fn no_damage_to_the_stored_form_causes_a_panic() {
    let bytes = sample().to_bytes().to_vec();
    for length in 0..bytes.len() {
        assert!(Level::from_bytes(&bytes[..length]).is_err());
    }
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..20_000 {
        let mut damaged = bytes.clone();
        for _ in 0..rng.usize(1..4) {
            damaged[rng.usize(..bytes.len())] = rng.u8(..);
        }
        if let Ok(level) = Level::from_bytes(&damaged) {
            level.sweep(v(0.0, 9.0, 0.0), v(0.0, -0.8, 0.6), 50.0, 0.1);
            level.walk(&Capsule::HUMAN, &mut Walker::new(Vec3::Y * 0.2, Vec3::ONE, false), 0.02, &[]);
        }
    }
}

#[test]
fn a_few_bytes_cannot_ask_for_much_memory() {
    let vertices = [b"BNDLEVEL".as_slice(), &[1, 0, 0, 0], &[0xff, 0xff, 0xff, 0x04]].concat();
    assert_eq!(Level::from_bytes(&vertices), Err(LevelError::Damaged("it is cut or garbled")));
    assert_eq!(Level::from_bytes(b"BNDLEVEL\x02"), Err(LevelError::NewerFormat(2)));
}

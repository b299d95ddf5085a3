//! The ready-made world on a level: the client downloads it, and predicts on it exactly.

use std::collections::BTreeSet;
use std::path::PathBuf;

use bandolier::{Command, Event, Vec3};
use bandolier_net::{Replica, ServerConfig};
use bandolier_world::level::{Capsule, Cuboid, Level, LevelBuilder, Placement, Surface, Terrain};
use bandolier_world::{Steer, Vec2, World};

use crate::party::*;

/// Rough ground with boxes on it, far from the origin and below y = 0.
fn quarry() -> Level {
    let (mut builder, mut random) = (LevelBuilder::new(), fastrand::Rng::with_seed(1));
    let (corner, size) = (Vec3::new(3000.0, -40.0, -4000.0), Vec3::new(200.0, 3.0, 200.0));
    builder.add_terrain(Terrain::from_fn(corner, size, [101, 101], |_, _| random.f32()).unwrap()).unwrap();
    for _ in 0..500 {
        let center = corner + size * Vec3::new(random.f32(), random.f32(), random.f32());
        builder.add_cuboid(Surface::SOLID, Cuboid::new(center, Vec3::splat(2.0), random.f32())).unwrap();
    }
    builder.build()
}

/// At 100 ms each way.
fn party_on(level: Level) -> Party {
    let mut game = game();
    game.world.set_level(Some(level.into()));
    Party::with(game, ServerConfig::default(), clean(100), 0)
}

/// Runs and jumps about from each start. Returns the corrections, and the cubes of 2 m that were passed through.
fn roam(level: Level, starts: &[Vec3], ticks: u32) -> (u64, usize) {
    let (mut party, mut random) = (party_on(level), fastrand::Rng::with_seed(2));
    let (mut corrections, mut visited) = (0, BTreeSet::new());
    for (index, &start) in starts.iter().enumerate() {
        let guest = party.join(&format!("Ash {index}"), start);
        assert_eq!(party.session(guest).world().level(), party.net.game.world.level());
        party.run(100);
        for _ in 0..ticks {
            if random.u8(..40) == 0 {
                let steer = Steer::walk(Vec2::from_angle(random.f32() * 7.0));
                party.steer(guest, steer.sprinting(random.bool()).jumping(random.u8(..3) == 0));
            }
            party.run(1);
            // A death is never predicted, and so one who has fallen off the edge is done.
            if party.net.game.character(guest.id).unwrap().motion.velocity.y < -20.0 {
                break;
            }
            visited.insert((party.feet(guest) / 2.0).floor().as_ivec3().to_array());
        }
        corrections += party.session(guest).stats().corrections;
        party.net.disconnect(guest.link);
    }
    (corrections, visited.len())
}

#[test]
fn walking_on_a_level_needs_no_corrections() {
    let start = quarry().middle_footing(&Capsule::HUMAN).unwrap();
    let (corrections, cubes) = roam(quarry(), &[start], 1500);
    assert!(corrections == 0 && cubes > 40, "{corrections} corrections in {cubes} cubes");
}

#[test]
fn others_and_their_throws_are_seen_on_the_level() {
    let start = quarry().middle_footing(&Capsule::HUMAN).unwrap();
    let mut party = party_on(quarry());
    let (ash, bo) = (party.join("Ash", start), party.join("Bo", start));
    party.hold(ash, "Smoke");
    party.submit(ash, Command::Primary);
    party.run(600);
    assert!(count!(party.happened, Event::Bounced { body: World::GROUND, .. }) > 0);
    assert!(party.feet(ash).y < -30.0 && party.session(bo).projectiles().count() == 1);
    party.assert_in_step(bo, ServerConfig::default().view_distance);
}

#[test]
fn a_level_that_is_not_one_is_refused_in_words() {
    assert!(World::load_asset(b"{\"buffers\": []}").unwrap_err().contains("the stored level is damaged"));
}

#[test]
#[ignore = "needs BANDOLIER_GAME_DATA"]
fn walking_all_over_a_real_level_needs_no_corrections() {
    let data = PathBuf::from(std::env::var_os("BANDOLIER_GAME_DATA").unwrap());
    let mut builder = LevelBuilder::new();
    builder.import_meshes(&data.join("levels/zdm2.glb"), Placement::default()).unwrap();
    let level = builder.build();

    // On each floor of a coarse lattice.
    let (min, max) = level.bounds().unwrap();
    let lattice =
        (0..6 * 6 * 6).map(|index| Vec3::new((index % 6) as f32, (index / 6 % 6) as f32, (index / 36) as f32));
    let points = lattice.map(|cell| min + (max - min) * (cell + 0.5) / 6.0);
    let starts: Vec<_> =
        points.filter_map(|point| level.footing(&Capsule::HUMAN, point, (max - min).y / 6.0)).collect();
    let (corrections, cubes) = roam(level, &starts, 1500);
    println!("{corrections} corrections from {} starts, through {cubes} cubes of 2 m", starts.len());
    assert!(corrections == 0 && cubes > 1000);
}

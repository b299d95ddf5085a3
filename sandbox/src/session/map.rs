//! The map of a local game: a file, or the built-in one with hills and a house that are made here in code.

use std::error::Error;
use std::f32::consts::PI;
use std::path::Path;

use bandolier::Vec3;
use bandolier_world::level::{Cuboid, Level, LevelBuilder, LevelError, Surface, Terrain};
use bandolier_world::scenario::{Scenario, ScenarioError};
use bevy::color::{ColorToPacked, Srgba};

use crate::art::palette::{BARK, PLASTER, RED, STONE, WOOD};

/// The corner of the house that has the least X and Z. It is 10 m by 8 m.
const HOUSE: Vec3 = Vec3::new(12.0, 0.0, -25.0);
const STOREY: f32 = 3.2;
const WALL: f32 = 0.3;

pub(super) fn built_in() -> Result<Scenario, LevelError> {
    Ok(Scenario::playground().with_level(grounds()?))
}

/// Reads a map, or a level by itself, and prints the warnings about it.
pub(super) fn read(path: &Path) -> Result<Scenario, String> {
    let shown = path.display();
    let bare_level = Scenario::of_level_file(path);
    let has_lines = bare_level.is_none();
    let describe = |error: ScenarioError| if has_lines { format!("{shown}:{error}") } else { error.cause };
    let mut scenario = match bare_level {
        Some(scenario) => scenario,
        None => {
            let bytes = read_bytes(path).map_err(|error| format!("can't read {shown}: {error}"))?;
            Scenario::parse(&bandolier_dat::decode(&bytes)).map_err(describe)?
        }
    };
    for warning in scenario.load_level(path.parent().unwrap_or(path)).map_err(describe)? {
        eprintln!("warning: {}", describe(warning));
    }
    Ok(scenario)
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    if path.metadata()?.len() > Scenario::MAX_BYTES as u64 {
        return Err("it is too large for a map".into());
    }
    Ok(std::fs::read(path)?)
}

fn grounds() -> Result<Level, LevelError> {
    let mut level = LevelBuilder::new();
    level.set_flat_ground(true);
    // Their rims are just under the flat ground, so that no edge shows.
    let hills = |x: f32, z: f32| {
        let bumps = 0.72 + 0.16 * (x * 11.0).sin() + 0.12 * (z * 9.0 + x * 4.0).cos();
        ((x * PI).sin() * (z * PI).sin()).powi(2) * bumps
    };
    for (corner, size) in [([31.0, -0.2, -62.0], [36.0, 11.0, 42.0]), ([-40.0, -0.2, -66.0], [52.0, 8.0, 30.0])] {
        level.add_terrain(Terrain::from_fn(corner.into(), size.into(), [23, 23], hills)?)?;
    }
    house(&mut level)?;
    Ok(level.build())
}

/// Stairs lead to the upper floor from inside, and a ramp from outside.
fn house(level: &mut LevelBuilder) -> Result<(), LevelError> {
    let painted = |color: Srgba| Surface::SOLID.colored(color.to_u8_array_no_alpha());
    let mut block = |color, min: [f32; 3], max: [f32; 3]| {
        let (min, max) = (HOUSE + Vec3::from(min), HOUSE + Vec3::from(max));
        level.add_cuboid(painted(color), Cuboid::new(min.midpoint(max), max - min, 0.0))
    };
    let (ceiling, sill, eaves) = (STOREY - 0.2, STOREY + 1.0, 2.0 * STOREY);

    // The back, the sides, and a front with a door.
    block(PLASTER, [0.0, 0.0, 0.0], [10.0, eaves, WALL])?;
    block(PLASTER, [0.0, 0.0, WALL], [WALL, sill, 8.0])?;
    block(PLASTER, [10.0 - WALL, 0.0, WALL], [10.0, sill, 8.0])?;
    block(PLASTER, [WALL, 0.0, 8.0 - WALL], [2.0, sill, 8.0])?;
    block(PLASTER, [2.0, 2.5, 8.0 - WALL], [3.6, sill, 8.0])?;
    block(PLASTER, [3.6, 0.0, 8.0 - WALL], [6.7, sill, 8.0])?;
    block(PLASTER, [6.7, 0.0, 8.0 - WALL], [10.0 - WALL, STOREY, 8.0])?;

    // The upper floor, with a well over the stairs, under a roof on posts.
    block(WOOD, [WALL, ceiling, 2.0], [10.0 - WALL, STOREY, 8.0 - WALL])?;
    block(WOOD, [7.6, ceiling, WALL], [10.0 - WALL, STOREY, 2.0])?;
    for step in (0..16u8).map(f32::from) {
        block(STONE, [2.0 + step * 0.35, 0.0, WALL], [2.35 + step * 0.35, (step + 1.0) * STOREY / 16.0, 2.0])?;
    }
    for x in [0.0, 10.0 - WALL] {
        block(BARK, [x, sill, 8.0 - WALL], [x + WALL, eaves, 8.0])?;
    }
    block(RED, [-0.5, eaves, -0.5], [10.5, eaves + 0.3, 8.5])?;

    let side = |x: f32| [(STOREY, 8.0), (0.0, 16.0), (0.0, 8.0)].map(|(y, z)| HOUSE + Vec3::new(x, y, z));
    let (west, east) = (side(6.7), side(10.0 - WALL));
    level.add_quad(painted(WOOD), [west[0], west[1], east[1], east[0]])?;
    level.add_triangle(painted(BARK), [west[0], west[2], west[1]])?;
    level.add_triangle(painted(BARK), east)
}

#[cfg(test)]
mod tests {
    use bandolier::TargetKind;
    use bandolier_world::{Character, Steer, Vec2, World};

    use super::*;

    #[test]
    fn the_ramp_and_the_stairs_join_the_two_floors() {
        let mut world = World::new();
        world.set_level(Some(grounds().unwrap().into()));
        let body = world.add_character(Character::new(TargetKind::Player, HOUSE + Vec3::new(8.2, 0.0, 18.0)));
        for goal in
            [[8.2, STOREY, 1.1], [1.1, 0.0, 1.1], [2.8, 0.0, 6.0], [2.8, 0.0, 10.0]].map(|it| HOUSE + Vec3::from(it))
        {
            let way = |world: &World| goal - world.character(body).unwrap().motion.position;
            for _ in 0..300 {
                world.steer(body, Steer::walk(Vec2::new(way(&world).x, way(&world).z)));
                world.step(|_, _| {});
            }
            assert!(way(&world).length() < 0.1, "{} short of {goal}", way(&world));
        }
    }
}

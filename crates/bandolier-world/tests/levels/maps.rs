use std::fs;

use bandolier::items::Catalog;
use bandolier::{Account, Rules};
use bandolier_world::Game;
use bandolier_world::scenario::{Scenario, ScenarioError};
use glam::{Vec3, vec3};

const YARD: &str = "v -10 -3 -10\nv -10 -3 10\nv 10 -3 10\nv 10 -3 -10\nf 1 2 3 4\n";
/// A triangle, and an empty above it.
const MARKED: &str = r#"{
    "buffers": [{ "byteLength": 9, "uri": "data:;base64,AAAAAAAJCQAA" }],
    "bufferViews": [{ "buffer": 0, "byteLength": 9 }],
    "accessors": [{ "bufferView": 0, "componentType": 5121, "type": "VEC3", "count": 3 }],
    "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
    "nodes": [{ "mesh": 0 }, { "name": "Spawn", "translation": [2, 0, 3] }]
}"#;

/// The scenario and its warnings. Its files are gone by the time it is returned.
fn load(text: &str) -> Result<(Scenario, Vec<String>), ScenarioError> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(folder.path().join("art/yard.obj"), YARD).unwrap();
    fs::write(folder.path().join("marked.gltf"), MARKED).unwrap();
    let encoder = png::Encoder::new(fs::File::create(folder.path().join("hill.png")).unwrap(), 2, 2);
    encoder.write_header().unwrap().write_image_data(&[0, 255, 0, 255]).unwrap();

    let mut scenario = Scenario::parse(text)?;
    let warnings = scenario.load_level(folder.path())?;
    Ok((scenario, warnings.iter().map(ToString::to_string).collect()))
}

fn game(text: &str) -> Game {
    load(text).unwrap().0.build_map(Catalog::starter(), Rules::standard()).unwrap().game
}

/// Where a player who joins comes to rest.
fn settled(mut game: Game) -> Vec3 {
    let player = game.join(Account::named("ash"), "ash");
    (0..50).for_each(|_| _ = game.tick());
    game.character(player).unwrap().motion.position
}

#[test]
fn a_level_is_placed_and_players_appear_on_it() {
    let yard = "flat_ground = false\n[[level]]\nfile = 'art\\yard.obj'\nat = [50, 0, 0]\nscale = 2\nyaw = 90";
    assert!(settled(game(yard)).abs_diff_eq(vec3(50.0, -6.0, 0.0), 1e-4));
    assert_eq!(settled(game(&format!("spawn_points = [[65, -5, 0]]\n{yard}"))), vec3(65.0, -6.0, 0.0));
    assert_eq!(settled(game("level = [{ file = 'marked.gltf', at = [0, 7, 0] }]")), vec3(2.0, 7.0, 3.0));
}

#[test]
fn what_is_put_under_a_terrain_appears_on_it() {
    let game = game(
        "spawn_points = [[10, 0, 5]]
        terrain = [{ file = 'hill.png', size = [20, 4, 20] }]
        zombie = [{ at = [15, 0, 5] }]
        ground = [{ item = 'Frag', at = [5, 0, 5] }]",
    );
    assert_eq!(game.world.characters().next().unwrap().1.motion.position, vec3(15.0, 3.0, 5.0));
    assert_eq!(game.engine.ground().next().unwrap().at, vec3(5.0, 1.0, 5.0));
    assert!(settled(game).abs_diff_eq(vec3(10.0, 2.0, 5.0), 0.02));
}

#[test]
fn boxes_alone_can_do_without_flat_ground() {
    let map = "flat_ground = false\nspawn_points = [[0, -199, 0]]\nsolid = [{ at = [0, -201, 0], size = [4, 2, 4] }]";
    assert_eq!(settled(game(map)), vec3(0.0, -200.0, 0.0));
}

#[test]
fn mistakes_are_shown_on_their_lines() {
    let warnings = |text| load(text).unwrap().1;
    assert_eq!(
        warnings("[[level]]\nfile = 'art/yard.obj'"),
        [
            "2:8: the level goes 3 m under the flat ground; add `flat_ground = false` at the top",
            "2:8: players will appear at [0.0, 0.0, 0.0]; add `spawn_points`, or empties named Spawn",
        ]
    );
    assert_eq!(
        warnings("flat_ground = false\nspawn_points = [[0, -3, 0], [11, 0, 0]]\nlevel = [{ file = 'art/yard.obj' }]"),
        ["2:29: there is nothing under this point, so whoever appears here falls and dies"]
    );

    let error = load("\n[[terrain]]\nsize = [9, 9, 9]\nfile = 'gone.png'").unwrap_err();
    assert!(error.line == 4 && error.cause.contains("gone.png: there is no such file"), "{error}");
    assert!(load("zombie = [{ at = [0, -1, 0] }]").unwrap_err().cause.contains("flat_ground = false"));

    let unread =
        Scenario::of_level_file("art/a \"b\".GLB".as_ref()).unwrap().build_map(Catalog::starter(), Rules::standard());
    assert!(unread.unwrap_err().cause.contains("call `load_level`"));
}

//! Scenarios and worlds that stand on level files.
#![cfg(test)]

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::folder::Folder;
use crate::running::{Player, Server};

/// A floor at y = -3, and a ramp up to a platform at y = 0.
const RAMP: &str = "v -10 -3 -5\nv -10 -3 5\nv 0 -3 5\nv 0 -3 -5\nv 6 0 5\nv 6 0 -5\nv 10 0 5\nv 10 0 -5
f 1 2 3 4\nf 4 3 5 6\nf 6 5 7 8\n";
const CLIMB: &str = r#"
seconds = 5
flat_ground = false
level = [{ file = "art/ramp.obj" }]
player = [{ name = "ash", at = [-5, -3, 0] }]
step = [{ time = 0.0, player = "ash", do = "walk", to = [8, 0, 0] }]
"#;

fn folder(level: &str) -> Folder {
    Folder::with(&[("maps/climb.toml", CLIMB), ("maps/art/ramp.obj", level)])
}

fn end_of(folder: &Folder, arguments: &[&str]) -> Value {
    let outcome = folder.run(&[&["run", "maps/climb.toml", "--json"], arguments].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    serde_json::from_str(outcome.stdout.lines().last().unwrap()).unwrap()
}

#[test]
fn a_player_climbs_a_ramp_and_the_report_draws_it() {
    let folder = folder(RAMP);
    let at = &end_of(&folder, &["--report", "page.html"])["players"]["ash"]["at"];
    assert!((at[0].as_f64().unwrap() - 8.0).abs() < 0.05 && at[1].as_f64() == Some(0.0), "{at}");

    let page = folder.read("page.html");
    let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once("</script>").unwrap().0;
    let picture = &serde_json::from_str::<Value>(data).unwrap()["level"][0];
    assert_eq!(picture["area"], json!([-1000, -500, 2000, 1000]));
    let bytes = BASE64_STANDARD.decode(picture["url"].as_str().unwrap().split_once(',').unwrap().1).unwrap();
    let mut pixels = vec![0; 200 * 100 * 2];
    png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().next_frame(&mut pixels).unwrap();
    let [floor, platform] = [50, 180].map(|column| pixels[2 * (50 * 200 + column)]);
    assert!(platform > floor + 50, "{floor} {platform}");
}

#[test]
fn a_bad_level_is_an_error_and_a_doubtful_one_a_warning_on_its_line() {
    let outcome = folder("").run(&["run", "maps/climb.toml"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("ramp.obj: it is empty"), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("climb.toml:4:19"), "{}", outcome.stderr);

    let outcome = folder(&format!("{RAMP}f 1 1 2\nf 2 2 2")).run(&["run", "maps/climb.toml"]);
    assert!(outcome.status == 0 && outcome.stderr.starts_with("warning: art/ramp.obj: skipped 2 triangles"));
}

#[test]
fn it_plays_over_a_link_and_its_recording_needs_no_other_file() {
    let folder = folder(RAMP);
    let end = end_of(&folder, &["--link", "100,0,0", "--record", "climb.rec"]);
    assert_eq!(end["players"]["ash"]["at"][1].as_f64(), Some(0.0));
    std::fs::remove_dir_all(folder.0.path().join("maps/art")).unwrap();
    let replay = folder.run(&["replay", "climb.rec"]);
    assert_eq!(replay.status, 0, "{}", replay.stderr);
}

#[test]
fn a_world_keeps_its_level_and_serves_it_when_the_files_are_gone() {
    let folder = folder(RAMP);
    Server::start(&folder, &["--map", "maps/art/ramp.obj"]).stop();
    std::fs::remove_dir_all(folder.0.path().join("maps/art")).unwrap();
    let mut server = Server::start(&folder, &["--map", "maps/art/ramp.obj"]);
    let mut ash = Player::join(&server, 1, "Ash");
    let session = ash.until(|session| session.motion().is_some_and(|motion| motion.grounded));
    assert_eq!(session.world().level().unwrap().triangle_count(), 6);
    assert!((session.position().y + 3.0).abs() < 0.1, "{}", session.position());
    server.stop();
}

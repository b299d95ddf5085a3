//! `run --record` and `replay`.
#![cfg(test)]

use std::fs;

use bandolier::items::Catalog;
use bandolier::{Account, Command, Damage, Hooks, Rules, Vec3, Verdict, View};
use bandolier_server::Recorder;
use bandolier_world::{Game, Input};
use serde_json::{Value, json};

use crate::folder::Folder;

const BREACH: &str = r#"
seconds = 5
buildable = [{ name = "gate", item = "Wood_Wall", at = [30, 2, 0] }, { item = "Charge", at = [29, 1, 0], owner = "ash" }]
player = [{ name = "ash", at = [0, 0, 0], carries = ["Detonator"] }, { name = "bo", at = [24, 0, 0], carries = ["Cap"] }]
step = [
    { time = 0.0, player = "bo", do = "equip", item = "Cap" },
    { time = 0.5, player = "bo", do = "primary" },
    { time = 0.0, player = "ash", do = "equip", item = "Detonator" },
    { time = 2.0, player = "ash", do = "secondary" },
    { time = 2.5, player = "ash", do = "primary" },
]"#;

fn events(folder: &Folder, args: &[&str]) -> Vec<Value> {
    let outcome = folder.run(&[args, &["--json"]].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    outcome.json().into_iter().filter(|line| line["event"] != "end").collect()
}

fn recorded() -> Folder {
    let folder = Folder::with(&[("breach.toml", BREACH)]);
    events(&folder, &["run", "breach.toml", "--record", "match"]);
    fs::remove_file(folder.0.path().join("breach.toml")).unwrap();
    folder
}

#[test]
fn a_replay_tells_the_same_events_as_the_run_and_recording_changes_none() {
    let folder = Folder::with(&[]);
    let run = events(&folder, &["run", "--rules", "classic"]);
    assert_eq!(events(&folder, &["run", "--rules", "classic", "--record", "match"]), run);
    assert_eq!(events(&folder, &["replay", "match"]), run);
}

#[test]
fn a_run_over_a_link_replays_too() {
    let folder = Folder::with(&[]);
    let blasts = |events: Vec<Value>| -> Vec<Value> {
        events.into_iter().filter(|it| it["event"] == "exploded").map(|it| it["at"].clone()).collect()
    };
    let run = blasts(events(&folder, &["run", "--link", "100,30,20", "--record", "match"]));
    assert!(!run.is_empty());
    assert_eq!(blasts(events(&folder, &["replay", "match"])), run);
}

#[test]
fn filters_answer_who_blew_up_the_wall() {
    let folder = recorded();
    let gate = events(&folder, &["replay", "match", "--target", "GATE"]);
    assert_eq!(gate.iter().map(|it| &it["event"]).collect::<Vec<_>>(), ["damaged", "destroyed"]);
    assert_eq!(gate[0]["instigator"], "ash");

    let bo = events(&folder, &["replay", "match", "--player", "Bo"]);
    let has = |event: &str| bo.iter().any(|it| it["event"] == event);
    assert!(has("worn") && has("damaged") && !has("exploded") && !has("destroyed"));
    assert_eq!(events(&folder, &["replay", "match", "--player", "#1"]), bo);

    let told = folder.run(&["replay", "match", "--player", "ash", "--target", "gate"]).stdout;
    assert!(told.contains("#0 ash has the account") && told.contains("251 ticks replayed exactly"), "{told}");
    assert_eq!(folder.run(&["replay", "match", "--player", "cy"]).status, 1);
}

#[test]
fn a_cut_is_a_warning_and_a_difference_names_its_tick() {
    let folder = recorded();
    let (path, mut bytes) = (folder.0.path().join("match"), fs::read(folder.0.path().join("match")).unwrap());
    // The end takes 9 bytes, and each tick without inputs or events 19.
    let tick_241 = bytes.len() - 9 - 10 * 19;
    fs::write(&path, &bytes[..tick_241 + 5]).unwrap();
    let cut = folder.run(&["replay", "match"]);
    assert!(cut.status == 0 && cut.stderr.contains("cut short after tick 240"), "{}", cut.stderr);

    bytes.drain(tick_241..tick_241 + 19);
    fs::write(&path, bytes).unwrap();
    let differs = folder.run(&["replay", "match"]);
    assert!(differs.status == 1 && differs.stderr.contains("differs from the match on tick 241"), "{}", differs.stderr);
    assert!(differs.stdout.contains("gate"));
}

#[test]
fn a_match_that_cannot_be_recomputed_is_still_shown_and_queried() {
    struct Gentle;
    impl Hooks for Gentle {
        fn damage(&mut self, damage: &mut Damage, _: &View<'_>) -> Verdict {
            damage.amount = 7;
            Verdict::Allow
        }
    }

    let (folder, mut game) = (Folder::with(&[]), Game::new(Catalog::starter(), Rules::standard()));
    let mut recorder = Recorder::create(&folder.0.path().join("match"), &mut game, &Default::default()).unwrap();
    recorder.note_own_code();
    let (ash, frag) = (game.join(Account::named("ash"), "Ash"), game.engine.catalog().find("Frag").unwrap());
    game.apply(Input::Give(ash, frag.into(), 2)).unwrap();
    game.submit(ash, Command::Aim(Vec3::NEG_Y));
    game.submit(ash, Command::Equip(frag.into()));
    for tick in 0..400 {
        match tick {
            25 | 200 => game.submit(ash, Command::Secondary),
            // Done straight to the engine, this is no input.
            182 => _ = game.engine.add_to_ground(frag, 1, Vec3::X * 50.0),
            250 => _ = game.join(Account::named("bo"), "Bo"),
            _ => {}
        }
        game.tick_with(&mut Gentle);
        recorder.follow(&game);
    }
    recorder.close().unwrap();

    let outcome = folder.run(&["replay", "match", "--player", "bo", "--target", "bo", "--json"]);
    assert!(outcome.status == 0 && outcome.stderr.contains("from tick 182 on, the match is shown but not verified"));
    let lines = outcome.json();
    let (hit, end) = (&lines[0], lines.last().unwrap());
    assert_eq!(json!([hit["tick"], hit["target"], hit["amount"], hit["instigator"]]), json!([357, "Bo", 7, "Ash"]));
    assert_eq!(json!([end["ticks"], end["verified_ticks"], end["complete"]]), json!([400, 182, true]));
    let verdict = folder.run(&["replay", "match", "--quiet"]).stdout;
    assert_eq!(verdict, "400 ticks read as recorded, and the first 182 verified\n");
}

#[test]
fn another_kind_of_file_is_neither_replayed_nor_overwritten() {
    let folder = Folder::with(&[("breach.toml", BREACH)]);
    for args in [&["replay", "breach.toml"][..], &["run", "breach.toml", "--record", "breach.toml"]] {
        let outcome = folder.run(args);
        assert!(outcome.status == 1 && outcome.stderr.contains("breach.toml: it is not a Bandolier recording"));
    }
    assert_eq!(folder.read("breach.toml"), BREACH);
}

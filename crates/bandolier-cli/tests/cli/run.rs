//! What `run` does with a sound scenario.
#![cfg(test)]

use std::fs;

use serde_json::{Value, json};

use crate::folder::Folder;

const THROW: &str = r#"
seconds = 4
player = [{ name = "ash", at = [0, 0, 0], wears = ["Vest"], carries = ["Frag"] }, { name = "bo", at = [10, 0, 4] }]
step = [
    { time = 0.5, player = "ash", do = "secondary" },
    { time = 0, player = "ash", do = "equip", item = 40020 },
]
"#;

pub(crate) fn play(scenario: &str, args: &[&str]) -> Vec<Value> {
    let outcome = Folder::with(&[("a.toml", scenario)]).run(&[&["run", "a.toml", "--json"], args].concat());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
    outcome.json()
}

pub(crate) fn of<'a>(lines: &'a [Value], event: &str, field: &str) -> Vec<&'a Value> {
    lines.iter().filter(|line| line["event"] == event).map(|line| &line[field]).collect()
}

#[test]
fn a_throw_runs_on_the_documented_ticks() {
    let lines = play(THROW, &[]);
    let ticks = ["equipped", "ready", "use_started", "thrown", "use_ended", "exploded", "end"];
    assert_eq!(json!(ticks.map(|event| of(&lines, event, "tick"))), json!([[0], [21], [25], [56], [76], [182], [200]]));
    assert_eq!(json!(of(&lines, "thrown", "velocity")), json!([[12.0, 0.0, 0.0]]));
    assert_eq!(of(&lines, "damaged", "target"), ["bo"]);
}

#[test]
fn setting_the_scene_makes_no_events_and_tick_0_keeps_its_own() {
    let scenario = r#"
        seconds = 0
        player = [{ name = "ash", at = [0, 0, 0], wears = ["Cap"], carries = ["Frag"] }]
        buildable = [{ item = "Wood_Wall", at = [9, 2, 0] }]
        ground = [{ item = "Beans", at = [1, 0, 0] }]
        step = [{ time = 0, player = "ash", do = "give", item = "Smoke" }, { time = 0, player = "ash", do = "take_off", slot = "hat" }]
    "#;
    let lines = play(scenario, &[]);
    assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["event"])), ["item_created", "took_off", "end"]);
}

#[test]
fn steps_run_on_the_nearest_tick_in_file_order() {
    let steps = [(0.031, "bo"), (0.029, "ash"), (0.03, "ash"), (0.049, "bo")]
        .map(|(time, player)| format!("{{ time = {time}, player = '{player}', do = 'primary' }}"));
    let players = "player = [{ name = 'ash', at = [0, 0, 0] }, { name = 'bo', at = [0, 0, 5] }]";
    let lines = play(&format!("seconds = 1\n{players}\nstep = [{}]", steps.join(",")), &[]);
    assert_eq!(of(&lines, "refused", "tick"), [1, 2, 2, 2]);
    assert_eq!(of(&lines, "refused", "player"), ["ash", "bo", "ash", "bo"]);
}

#[test]
fn leaving_does_not_overtake_a_command_of_the_same_tick() {
    let scenario = r#"
        seconds = 0
        player = [{ name = "ash", at = [0, 0, 0], carries = ["Beans"] }]
        step = [
            { time = 0, player = "ash", do = "drop", item = "Beans" },
            { time = 0, player = "ash", do = "disconnect" },
            { time = 0, player = "ash", do = "primary" },
        ]
    "#;
    for args in [&[][..], &["--link", "100,30,20"]] {
        let lines = play(scenario, args);
        assert_eq!(Vec::from_iter(lines.iter().map(|line| &line["event"])), ["dropped", "left", "refused", "end"]);
    }
}

#[test]
fn a_step_that_cannot_be_done_is_refused_and_the_run_goes_on() {
    let scenario = r#"
        seconds = 4
        player = [{ name = "ash", at = [0, 0, 0], carries = ["Charge", "Detonator"] }]
        step = [
            { time = 0, player = "ash", do = "give", item = "Rucksack", count = 9 },
            { time = 0, player = "ash", do = "equip", item = "Frag" },
            { time = 0, player = "ash", do = "pick_up", item = "Frag" },
            { time = 0, player = "ash", do = "equip", item = "Charge" },
            { time = 1, player = "ash", do = "primary", places = "in the air" },
            { time = 1.2, player = "ash", do = "aim", at = [2, 0, 0] },
            { time = 1.2, player = "ash", do = "primary" },
            { time = 3, player = "ash", do = "equip", item = "Detonator" },
            { time = 4, player = "ash", do = "select", charge = "in the air" },
        ]
    "#;
    let lines = play(scenario, &[]);
    assert_eq!(of(&lines, "refused", "reason"), ["no_room", "not_carried", "gone", "no_surface", "gone"]);
    assert_eq!(of(&lines, "placed", "body"), ["Charge #2"]);
}

#[test]
fn picking_up_takes_the_nearest_stack() {
    let scenario = r#"
        seconds = 1
        player = [{ name = "ash", at = [0.1, 0, 0.1] }]
        ground = [
            { item = "Cap", quality = 1, at = [3, 0, 0] },
            { item = "Cap", quality = 2, at = [-1, 0, -1] },
            { item = "Cap", quality = 3, at = [-50, 0, 0] },
        ]
        step = [{ time = 0, player = "ash", do = "pick_up", item = "Cap" }]
    "#;
    assert_eq!(of(&play(scenario, &[]), "end", "players")[0]["ash"]["carries"][0]["quality"], 2);
}

#[test]
fn the_rules_option_beats_the_file() {
    let damage = |file: &str, args: &[&str]| json!(of(&play(&format!("{file}\n{THROW}"), args), "damaged", "amount"));
    let (standard, classic) = (damage("", &[]), damage("rules = 'classic'", &[]));
    assert!(standard[0].as_u64() < classic[0].as_u64());
    assert_eq!(damage("rules = 'classic'", &["--rules", "standard"]), standard);
    assert_eq!(damage("rules = { preset = 'classic', gravity = 9.81 }", &[]), classic);

    let folder = Folder::with(&[("a.toml", THROW), ("peace.toml", "pvp = false"), ("bad.toml", "\npvp = 3")]);
    assert_eq!(
        of(&folder.run(&["run", "a.toml", "--json", "--rules", "peace.toml"]).json(), "spared", "reason"),
        ["pvp_off"]
    );
    for (rules, complaint) in [("bad.toml", "bad.toml:2: "), ("clasic", "there is no file clasic")] {
        let outcome = folder.run(&["run", "a.toml", "--rules", rules]);
        assert!(outcome.status == 1 && outcome.stderr.contains(complaint), "{}", outcome.stderr);
    }
}

#[test]
fn a_full_selection_of_charges_fires_in_order_one_a_tick() {
    let mut scenario = "seconds = 12\n[[player]]\nname = 'ash'\nat = [0, 0, 0]\ncarries = ['Detonator']\n".to_owned();
    let step = |time: f32, action: &str| format!("[[step]]\ntime = {time}\nplayer = 'ash'\n{action}\n");
    let names: Vec<_> = (0..512).rev().map(|index| format!("c{index}")).collect();
    for index in 0..512 {
        let (x, z) = (15 + index % 23, index / 23);
        scenario +=
            &format!("[[buildable]]\nname = 'c{index}'\nitem = 'Charge'\nat = [{x}, 0.05, {z}]\nowner = 'ash'\n");
    }
    scenario += &step(0.0, "do = 'equip'\nitem = 'Detonator'");
    scenario.extend(names.iter().map(|name| step(0.5, &format!("do = 'select'\ncharge = '{name}'"))));
    scenario += &step(1.0, "do = 'primary'");

    let lines = play(&scenario, &[]);
    assert_eq!(json!(of(&lines, "charge_fired", "charge")), json!(names));
    assert_eq!(json!(of(&lines, "exploded", "tick")), json!(Vec::from_iter(67..67 + 512)));
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let folder = Folder::with(&[]);
    let windows = format!("\u{feff}{}", THROW.replace('\n', "\r\n").replace("    ", "\t"));
    for bytes in [windows.as_bytes().to_vec(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(folder.0.path().join("a.toml"), bytes).unwrap();
        assert_eq!(folder.run(&["run", "a.toml", "--json"]).json(), play(THROW, &[]));
    }
    fs::write(folder.0.path().join("a.toml"), b"seconds = 1\n# caf\xe9").unwrap();
    assert!(folder.run(&["run", "a.toml"]).stderr.contains("a.toml:2: this is not UTF-8"));
}

#[test]
fn names_stay_text_and_colour_needs_a_terminal() {
    let folder = Folder::with(&[("a.toml", &THROW.replace("\"bo\"", r#""bo\u001b[2J\n""#))]);
    let output = |forced: &str| {
        let mut command = folder.command(&["run", "a.toml"]);
        String::from_utf8(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", forced).output().unwrap().stdout)
            .unwrap()
    };
    assert!(!output("").contains('\u{1b}') && output("").contains(r"bo\u{1b}[2J\n"));
    assert!(output("1").contains("\u{1b}[31m") && !output("1").contains("\u{1b}[2J"));
}

#[test]
fn the_items_in_use_get_their_warnings_and_missing_ones_can_be_skipped() {
    let scenario =
        "seconds = 0\nskip_missing_items = true\nplayer = [{ name = 'a', at = [0, 0, 0], wears = ['Fez', 'Vest'] }]";
    let slip = "Type Hat\nUseable Clothing\nArmor 0,75";
    let folder = Folder::with(&[("a.toml", scenario), ("mod/Fez/Fez.dat", slip), ("mod/Kepi/Kepi.dat", slip)]);
    let outcome = folder.run(&["run", "a.toml", "--items", "mod", "--json"]);
    assert_eq!(outcome.json()[0]["players"]["a"]["wears"], json!({"hat": {"item": "Fez", "quality": 100}}));
    assert!(outcome.stderr.contains("Fez.dat:3") && !outcome.stderr.contains("Kepi"), "{}", outcome.stderr);
    assert!(outcome.stderr.ends_with("missing or unfit: Vest\n"), "{}", outcome.stderr);
}

#[test]
fn a_refusal_names_its_step_its_target_and_the_limit() {
    let scenario = r#"seconds = 4
        player = [{ name = "ash", at = [0, 0, 0], carries = ["Charge"] }]
        buildable = [{ name = "shed", item = "Wood_Wall", at = [30, 2, 0], owner = "ash" }]
        step = [
            { time = 0, player = "ash", do = "equip", item = "Charge" },
            { time = 0.1, player = "ash", do = "primary" },
            { time = 1, player = "ash", do = "salvage", target = "shed" },
            { time = 1, player = "ash", do = "pick_up", item = "Beans" },
            { time = 2, player = "ash", do = "primary", places = "trap" },
        ]
    "#;
    for args in [&[][..], &["--link", "50,10,5"]] {
        let lines = play(scenario, args);
        let fields = ["line", "do", "target", "limit", "limit_key"].map(|field| of(&lines, "refused", field));
        let expected = json!([
            [6, 7, 8, 9],
            ["primary", "salvage", "pick_up", "primary"],
            [null, "shed", "Beans", "trap"],
            [0.4, 4.0, null, 4.0],
            ["Equip_Length", "pick_up_reach", null, "Range"],
        ]);
        assert_eq!(json!(fields), expected);
    }
    let told = Folder::with(&[("a.toml", scenario)]).run(&["run", "a.toml"]).stdout;
    assert!(told.contains("that is out of reach  salvage shed, line 7; pick_up_reach is 4 m"), "{told}");
}

#[test]
fn smoke_is_told_of_and_a_throw_is_no_loss() {
    let scenario = THROW.replace("\"Frag\"", "\"Smoke\"").replace("40020", "\"Smoke\"");
    let lines = play(&scenario, &[]);
    assert_eq!(of(&lines, "thrown", "smoke_radius"), [&of(&lines, "end", "smoke")[0][0]["radius"]]);
    let told = Folder::with(&[("a.toml", &scenario)]).run(&["run", "a.toml", "--verbose"]).stdout;
    assert!(told.contains("its smoke reaches 6 m") && told.contains("6 m around ("), "{told}");
    assert!(!told.contains("gone for good"), "{told}");
}

#[test]
fn clients_agree_about_a_lingering_body_and_a_charge_on_a_moving_truck() {
    let scenario = r#"
        seconds = 8
        rules = { linger_ms = 60_000 }
        player = [
            { name = "ash", at = [0, 0, 0], health = 900, carries = ["Charge"] },
            { name = "bo", at = [-11, 0, 0], carries = ["Frag"] },
        ]
        vehicle = [{ name = "truck", at = [2.5, 1, 0], size = [2, 2, 5], health = 900 }]
        step = [
            { time = 0, player = "ash", do = "equip", item = "Charge" },
            { time = 1, player = "ash", do = "primary", places = "mine" },
            { time = 3, player = "ash", do = "disconnect" },
            { time = 0, player = "bo", do = "equip", item = "Frag" },
            { time = 2, player = "bo", do = "secondary" },
        ]
    "#;
    // A client that doesn't agree would be a warning, which `play` fails on.
    let lines = play(scenario, &["--link", "50,10,5"]);
    let end = lines.last().unwrap();
    let [truck, mine] = ["truck", "mine"].map(|name| end["things"][name]["at"][0].as_f64().unwrap());
    assert!(truck > 3.0 && (truck - mine - 1.05).abs() < 0.01, "{end}");
    assert!(end["players"]["ash"]["health"].as_u64().unwrap() < 900 && end["players"]["ash"]["online"] == false);
}

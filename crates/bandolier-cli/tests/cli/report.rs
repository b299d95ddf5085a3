//! `run --report`.
#![cfg(test)]

use serde_json::{Value, json};

use crate::folder::Folder;

const NAME: &str = "</script><img src=x onerror=alert(1)>";
const BREACH: &str = r#"
seconds = 3
player = [
    { name = "ash", at = [-20, 0, 0], carries = ["Detonator"] },
    { name = "NAME", at = [-6, 0, 0], wears = ["Vest"] },
]
zombie = [{ name = "near", at = [0, 0, 2] }, { name = "hidden", at = [4, 0, 0] }]
buildable = [
    { name = "bomb", item = "Charge", at = [0, 0.05, 0], owner = "ash" },
    { name = "wall", item = "Metal_Wall", at = [2, 2, 0], size = [2, 4, 3] },
]
step = [
    { time = 0.0, player = "ash", do = "equip", item = "Detonator" },
    { time = 0.5, player = "ash", do = "select", charge = "bomb" },
    { time = 0.6, player = "ash", do = "primary" },
]
"#;

/// The page, its data, and the warnings.
fn report(scenario: &str) -> (String, Value, String) {
    let folder = Folder::with(&[("Мои тесты/breach.toml", scenario)]);
    let outcome = folder.run(&["run", "Мои тесты/breach.toml", "--report", "Мои тесты/page.html"]);
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let page = folder.read("Мои тесты/page.html");
    let data = page.split_once(r#"type="application/json">"#).unwrap().1.split_once("</script>").unwrap().0;
    let scene = serde_json::from_str(data).unwrap();
    (page, scene, outcome.stderr)
}

fn figure<'a>(scene: &'a Value, name: &str) -> &'a Value {
    scene["figures"].as_array().unwrap().iter().find(|figure| figure["name"] == name).unwrap()
}

#[test]
fn each_hit_is_explained_and_drawn() {
    let (page, scene, warnings) = report(BREACH);
    for row in [
        "<td>wall<td>1.00 m<td>437<td>1000 × 0.875 falloff × 0.5 armour = 437.5, rounded down; falloff is 1 − 1 m / 8 m",
        "<td>near <b>killed</b><td>2.00 m<td>164<td>220 × 0.7499 falloff",
        "<td>hidden<td>4.00 m<td>0<td>blocked by wall",
        "<td>NAME<td>6.00 m<td>51<td>220 × 0.25 falloff × 0.9375 armour",
        "armour is the mean of Vest 0.75, 1 for each of 3 bare slots",
        "bomb explodes <small>Charge at (0, 0.1, 0), fired by ash; range 8 m; its noise carries 32 m: heard by hidden",
        "ash makes a noise <small>carries 8 m: no zombie or animal hears it",
        "3 s under standard rules, with no network",
    ] {
        assert!(page.contains(row), "{row}");
    }
    let blast = &scene["blasts"][0];
    assert_eq!(json!([blast["tick"], blast["at"], blast["radius"]]), json!([47, [0, 5, 0], 800]));
    assert_eq!(figure(&scene, "near")["health"], json!([[0, 100], [47, 0]]));
    assert_eq!(figure(&scene, "wall")["health"], json!([[0, 1200], [47, 763]]));
    assert_eq!((&figure(&scene, "bomb")["until"], &scene["noises"][1]["radius"]), (&json!(47), &json!(3200)));
    assert_eq!(warnings, "");
}

#[test]
fn the_raid_names_its_charges_and_explains_its_flash_loot_rules_and_link() {
    let folder = Folder::with(&[("rules.toml", "preset = 'classic'\nflash_range = 30")]);
    folder.run(&["run", "--report", "page.html", "--rules", "rules.toml", "--link", "40,5,2", "--seed", "3"]);
    let page = folder.read("page.html");
    for words in [
        "left charge explodes",
        "right charge explodes",
        "lookout <b>dazzled</b>",
        "for distance (1 within 8 m, 0 at 30 m)",
        "<td>0%<td>looking ",
        r#""name":"Thermite","look":"loot""#,
        "under classic rules with flash_range = 30.0, over a link with 40 ms of delay each way, 5 ms of jitter and 2% loss (seed 3)",
    ] {
        assert!(page.contains(words), "{words}");
    }
    for command in ["blast", "throw"] {
        folder.run(&[command, "Frag", "--rules", "classic", "--svg", "picture.svg"]);
        assert!(folder.read("picture.svg").contains("Under classic rules<"), "{command}");
    }
}

#[test]
fn names_stay_text_and_the_page_stands_alone() {
    let (page, scene, _) = report(&BREACH.replace("NAME", NAME));
    assert_eq!(figure(&scene, NAME)["look"], "player");
    assert_eq!((page.matches("</script>").count(), page.matches("<img").count()), (2, 0));
    assert!(!page.contains("://") && !page.contains("Мои тесты"));
}

#[test]
fn standing_still_for_long_adds_nothing() {
    let [short, long] =
        [60, 600].map(|seconds| report(&BREACH.replace("seconds = 3", &format!("seconds = {seconds}"))).1);
    assert_eq!((&short["figures"], &long["last_tick"]), (&long["figures"], &json!(30_000)));
}

#[test]
fn a_crowded_run_is_shortened_and_says_so() {
    let mut scenario = "seconds = 4\n[[player]]\nname = 'ash'\nat = [-30, 0, 0]\ncarries = ['Detonator']\n".to_owned();
    let step = |time: f32, action: &str| format!("[[step]]\ntime = {time}\nplayer = 'ash'\n{action}\n");
    scenario += &(step(0.0, "do = 'equip'\nitem = 'Detonator'") + &step(0.6, "do = 'primary'"));
    for index in 0..150 {
        scenario += &format!("[[buildable]]\nname = 'c{index}'\nitem = 'Charge'\nat = [0, 1, 0]\nowner = 'ash'\n");
        scenario += &step(0.5, &format!("do = 'select'\ncharge = 'c{index}'"));
    }
    let (page, scene, warnings) = report(&scenario);
    assert_eq!((page.matches("<tr><td>").count(), scene["blasts"].as_array().unwrap().len()), (10_000, 150));
    assert!([page, warnings].iter().all(|text| text.contains("Only the first 10000 hits are listed")));
}

#[test]
fn the_scenario_is_not_mistaken_for_the_page() {
    let folder = Folder::with(&[("breach.toml", BREACH)]);
    assert_eq!(folder.run(&["run", "--report", "breach.toml"]).status, 2);
    assert_eq!(folder.read("breach.toml"), BREACH);
}

#[test]
fn a_hit_without_damage_names_the_key_that_is_missing() {
    let charge = "Type Charge\nUseable Barricade\nBuild Charge\nRange 4\nRange2 8\nPlayer_Damage 50\n";
    let folder =
        Folder::with(&[("breach.toml", &BREACH.replace("\"Charge", "\"Limpet")), ("Mod/Limpet/Limpet.dat", charge)]);
    assert_eq!(folder.run(&["run", "breach.toml"]).stderr.matches("`--items DIR` loads your own items").count(), 1);
    folder.run(&["run", "breach.toml", "--items", "Mod", "--starter", "--report", "page.html"]);
    assert!(folder.read("page.html").contains("<td>near<td>2.00 m<td>0<td>Zombie_Damage is 0; launched at"));
}

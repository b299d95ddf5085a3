//! Holds the parser and the loader to real item files, and to the trees that the game's own parser builds for them:
//! `BANDOLIER_GAME_DATA=FOLDER cargo test --test game_data`.
//!
//! The folder has `game-items/` with its trees in `game-items.jsonl`, and `dat-cases/`, where each `NAME.dat` has its
//! tree in `NAME.json` and `errors.tsv` names those in which the game reports an error. `game-keys.tsv` has
//! the keys that the game reads, and `faults/` has folders that were once misjudged.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;

fn data(path: &str) -> PathBuf {
    PathBuf::from(env::var_os("BANDOLIER_GAME_DATA").expect("BANDOLIER_GAME_DATA should name the folder")).join(path)
}

fn json_lines(text: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(text).into_iter().map(Result::unwrap).collect()
}

/// Whether the command succeeded, and what it printed.
fn bandolier(folder: &str, args: &[&str]) -> (bool, Vec<Value>) {
    let output = cargo_bin_cmd!("bandolier").current_dir(data(folder)).args(args).output().unwrap();
    (output.status.success(), json_lines(&output.stdout))
}

fn diagnostics(summary: &Value) -> impl Iterator<Item = (u64, &str)> {
    summary["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (it["line"].as_u64().unwrap(), it["code"].as_str().unwrap()))
}

#[test]
fn every_real_file_has_the_games_tree() {
    let expected = json_lines(&fs::read(data("game-items.jsonl")).unwrap());
    let paths = expected.iter().map(|line| line["path"].as_str().unwrap());
    let (succeeded, found) = bandolier("game-items", &["dat"].into_iter().chain(paths).collect::<Vec<_>>());
    assert_eq!((succeeded, expected.len(), found.len()), (true, 1857, 1857));
    for (found, expected) in found.iter().zip(&expected) {
        // As text, so that the order of keys counts.
        assert_eq!(found.to_string(), expected.to_string());
    }
}

#[test]
fn every_real_item_loads_with_only_the_known_warnings() {
    let (succeeded, summary) = bandolier("game-items", &["check", "--json", "."]);
    let mut counts = BTreeMap::new();
    diagnostics(&summary[0]).for_each(|(_, code)| *counts.entry(code).or_insert(0) += 1);
    assert_eq!((succeeded, &summary[0]["items"]), (true, &Value::from(1160)));
    // Eight balaclavas have armour, four cosmetic vests have a width and a height, and six barricades have a key of
    // storage.
    assert_eq!(counts, BTreeMap::from([("armor-ignored", 8), ("no-effect", 14)]));
}

#[test]
fn every_case_has_the_games_tree_and_fails_where_the_game_reports_an_error() {
    let errors = fs::read_to_string(data("dat-cases/errors.tsv")).unwrap();
    let mut compared = 0;
    for path in fs::read_dir(data("dat-cases")).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "json") {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let (succeeded, found) = bandolier("dat-cases", &["dat", &format!("{name}.dat")]);
            assert_eq!(found[0]["tree"].to_string(), json_lines(&fs::read(&path).unwrap())[0].to_string(), "{name}");
            assert_eq!(succeeded, !errors.lines().any(|line| line.split('\t').next() == Some(name)), "{name}");
            compared += 1;
        }
    }
    assert_eq!(compared, 38);
}

#[test]
fn each_slip_in_the_cases_is_named_on_its_line() {
    let slips: &[(&str, &[u64], &str)] = &[
        ("backslash_at_line_end", &[1], "bad-escape"),
        ("backslash_paths", &[2], "bad-escape"),
        ("blank_line_before_bracket", &[3], "detached-block"),
        ("bom_in_middle", &[2], "invisible-character"),
        ("brace_on_key_line", &[2], "bracket-as-text"),
        ("duplicate_keys", &[4], "duplicate-key"),
        ("extra_closing_brackets", &[5, 7], "stray-bracket"),
        ("foreign_comment_styles", &[1, 3, 6], "not-a-comment"),
        ("inline_comments", &[1, 3, 4], "comment-in-value"),
        ("json_habit_commas", &[4, 5, 10], "stray-comma"),
        ("non_breaking_space", &[2, 3], "invisible-character"),
        ("number_spellings", &[1, 2], "decimal-comma"),
        ("number_spellings", &[3], "bad-value"),
        ("number_spellings", &[6, 7], "separator"),
        ("number_spellings", &[8], "flag-with-false"),
        ("one_line_blocks", &[5, 7], "bracket-as-text"),
        ("text_after_closing_quote", &[1, 2], "text-after-quote"),
        ("trailing_spaces", &[1], "inexact-name"),
        ("unclosed_brace", &[3], "unclosed-block"),
        ("unclosed_list", &[2], "unclosed-block"),
        ("unclosed_quote", &[2], "unclosed-quote"),
        ("utf16_without_bom", &[1], "encoding"),
        ("value_replaced_by_list", &[1, 7], "replaced-value"),
        ("windows_1251_bytes", &[1], "encoding"),
        ("windows_1252_bytes", &[1], "encoding"),
    ];
    for &(name, lines, code) in slips {
        let (_, summary) = bandolier("dat-cases", &["check", "--json", &format!("{name}.dat")]);
        let found: Vec<_> = diagnostics(&summary[0]).filter(|found| found.1 == code).map(|found| found.0).collect();
        assert_eq!(found, lines, "{code} in {name}");
    }
}

/// Each type, with its class and every key of that class and those that it extends.
fn keys_by_type() -> BTreeMap<String, (String, Vec<String>)> {
    let table = fs::read_to_string(data("game-keys.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| Vec::from_iter(line.split('\t')));
    let classes: BTreeMap<_, _> = rows.map(|row| (row[0], row)).collect();
    let mut types = BTreeMap::new();
    for row in classes.values() {
        let chain = std::iter::successors(Some(row), |row| classes.get(row[1]));
        let mut keys: Vec<_> = chain.flat_map(|row| row[3].split_whitespace()).map(str::to_owned).collect();
        keys.sort();
        keys.dedup();
        types.extend(row[2].split_whitespace().map(|name| (name.to_owned(), (row[0].to_owned(), keys.clone()))));
    }
    types
}

/// The messages of `check --unturned` on one item of each type, with the keys that `keys_for` gives it.
fn messages_with(keys_for: impl Fn(&[String]) -> Vec<String>) -> Vec<Value> {
    let (root, types) = (tempfile::TempDir::new().unwrap(), keys_by_type());
    for (index, (name, (class, own))) in types.iter().enumerate() {
        let id = 3000 + index;
        let line = |key: &String| match key.as_str() {
            "GUID" | "Pro" => String::new(),
            "ID" => format!("ID {id}\n"),
            "Type" => format!("Type {name}\n"),
            "Build" => format!("Build {}\n", if name == "Charge" { "Charge" } else { "Door" }),
            "Construct" => "Construct Wall\n".into(),
            key => format!("{} 1\n", key.replace('#', "12").replace('*', "0_Type")),
        };
        let keys: String = keys_for(own).iter().map(line).collect();
        let text = format!("Metadata\n{{\nGUID {id:032}\nType SDG.Unturned.{class}\n}}\nAsset\n{{\n{keys}}}");
        fs::write(root.path().join(format!("{name}.asset")), text).unwrap();
    }
    let (_, summary) = bandolier(".", &["check", "--unturned", "--json", root.path().to_str().unwrap()]);
    assert_eq!((types.len(), &summary[0]["items"]), (50, &Value::from(50)));
    summary[0]["diagnostics"].as_array().unwrap().clone()
}

#[test]
fn no_key_of_a_type_is_unknown_or_taken_for_anothers() {
    for found in messages_with(<[String]>::to_vec) {
        // Any number will do for a key's name to be judged, though not as its value.
        let is_of_value = ["bad-value", "armor-ignored", "no-noise"].contains(&found["code"].as_str().unwrap());
        assert!(is_of_value || found["message"].as_str().unwrap().starts_with("`Flash` does nothing on an"), "{found}");
    }
}

#[test]
fn every_key_of_another_type_is_named_as_such() {
    let mut all: Vec<_> = keys_by_type().into_values().flat_map(|(_, keys)| keys).collect();
    all.sort();
    all.dedup();
    // A file lists only so many warnings.
    for some in all.chunks(60) {
        let found = messages_with(|own| {
            let needed = own.iter().filter(|key| ["ID", "Type", "Build", "Construct"].contains(&key.as_str()));
            needed.chain(some.iter().filter(|key| !own.contains(key))).cloned().collect()
        });
        assert!(found.iter().all(|it| it["code"] != "unknown-key" && it["code"] != "over-limit"), "{found:?}");
        assert!(found.iter().any(|it| it["message"].as_str().unwrap().contains("belongs to")));
    }
}

#[test]
fn each_folder_that_was_misjudged_gets_the_right_diagnostics() {
    for (command, expected) in [
        ("gun-action", &[][..]),
        ("unity-project", &[]),
        ("localization", &[]),
        ("garment-no-useable", &[]),
        ("empty-check", &[]),
        ("invulnerable-hint", &["no-effect"]),
        ("fragile-charge", &["fragile-charge"]),
        ("silent-unusable", &["no-range", "no-useable"]),
        ("silent-unusable --unturned", &["unturned-id", "unturned-guid", "unturned-id", "no-range", "no-useable"]),
    ] {
        let (_, summary) =
            bandolier("faults", &Vec::from_iter(["check", "--json"].into_iter().chain(command.split(' '))));
        assert_eq!(Vec::from_iter(diagnostics(&summary[0]).map(|found| found.1)), expected, "{command}");
    }
    assert_eq!(bandolier("faults", &["check", "--json", "empty-check"]).1[0]["other_assets"], 1);
    let (_, lines) = bandolier("faults/garment-no-useable", &["run", "s.toml", "--items", ".", "--json"]);
    assert!(lines.iter().any(|line| line["event"] == "worn"));
}

#[test]
fn raid_gives_the_counts_of_the_game() {
    let (grenade, charge, precision) = (254, 1241, 1393);
    let (birch, maple, pine, metal, brick, door, locker) = (57, 33, 58, 371, 1215, 378, 328);
    // Explosive, targets, distance unless it is the usual one, damage, and the hits that each target takes.
    let cases = [
        (grenade, vec![maple], None, 43, vec![10]),
        (grenade, vec![metal], None, 21, vec![53]),
        (charge, vec![birch, maple, pine], None, 993, vec![1, 1, 1]),
        (charge, vec![metal, brick, door, locker], None, 496, vec![3, 4, 2, 2]),
        (charge, vec![brick], Some("2"), 375, vec![5]),
        (precision, vec![pine], None, 1966, vec![1]),
        (precision, vec![metal, brick, door, locker], None, 983, vec![2, 2, 1, 1]),
        (precision, vec![metal], Some("1"), 666, vec![2]),
        (precision, vec![metal], Some("2"), 333, vec![4]),
    ];
    let mut tables = BTreeMap::new();
    for (explosive, targets, distance, damage, hits) in cases {
        let pairs = tables.entry(distance).or_insert_with(|| {
            let mut args = vec!["raid", "--items", ".", "--rules", "classic", "--json"];
            args.extend(distance.into_iter().flat_map(|distance| ["--distance", distance]));
            bandolier("game-items", &args).1
        });
        for (target, hits) in targets.into_iter().zip(hits) {
            let pair =
                pairs.iter().find(|pair| pair["explosive_id"] == explosive && pair["target_id"] == target).unwrap();
            assert_eq!([&pair["damage"], &pair["hits"]], [damage, hits], "{pair}");
        }
    }
}

/// The health of a metal wall after a raider fires so many charges at it.
fn metal_wall_after(charges: usize, by_hand: bool) -> Value {
    let step = |time: usize, action: &str| format!("[[step]]\ntime = {time}\nplayer = 'raider'\n{action}\n");
    let mut text = format!(
        "seconds = 16
        [[player]]\nname = 'raider'\nat = [9, 0, 0]\ncarries = [1240, {{ item = 1241, count = {charges} }}]
        [[buildable]]\nname = 'wall'\nitem = 371\nat = [10.5, 2, 0]\n"
    );
    for index in 0..charges {
        text += &if by_hand {
            step(3 * index, "do = 'equip'\nitem = 1241")
                + &step(3 * index + 1, &format!("do = 'primary'\nplaces = 'c{index}'"))
        } else {
            format!("[[buildable]]\nname = 'c{index}'\nitem = 1241\nat = [10.3, 1.75, 0]\nowner = 'raider'\n")
        };
        text += &step(12, &format!("do = 'select'\ncharge = 'c{index}'"));
    }
    text += &step(9, "do = 'walk'\nto = [0, 0, 0]");
    text += &(step(9, "do = 'equip'\nitem = 1240") + &step(13, "do = 'primary'"));

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    let args = ["run", file.path().to_str().unwrap(), "--items", ".", "--rules", "classic", "--json"];
    let (succeeded, lines) = bandolier("game-items", &args);
    let hits: Vec<_> = lines.iter().filter(|line| line["event"] == "damaged").map(|line| &line["amount"]).collect();
    assert!(succeeded && hits == vec![496; charges], "{lines:?}");
    lines.last().unwrap()["things"]["wall"]["health"].clone()
}

#[test]
fn three_charges_breach_a_metal_wall_and_two_do_not() {
    for by_hand in [true, false] {
        assert_eq!([metal_wall_after(3, by_hand), metal_wall_after(2, by_hand)], [0, 1100 - 2 * 496]);
    }
}

#[test]
fn each_real_storage_barricade_holds_what_its_file_says() {
    use bandolier::items::Loader;
    use bandolier::{Placed, Rules, Vec3};

    let catalog = Loader::new().load([data("game-items")]).without_errors().unwrap();
    let mut game = bandolier_world::Game::new(catalog, Rules::standard());
    let (catalog, mut found) = (game.engine.catalog().clone(), 0);
    let is_token = |def: &bandolier::items::ItemDef| def.size.width == 1 && def.size.height == 1 && def.stack_size == 1;
    let token = catalog.iter().find(|(_, def)| is_token(def) && def.garment().is_none()).unwrap().0;
    for file in json_lines(&fs::read(data("game-items.jsonl")).unwrap()) {
        let value = |key: &str| {
            let mut fields = file["tree"].as_object()?.iter();
            fields.find(|(name, _)| name.eq_ignore_ascii_case(key))?.1.as_str()
        };
        if value("Type") != Some("Storage") {
            continue;
        }
        let side = |key| value(key).map_or(1, |text| text.parse::<u32>().unwrap().max(1));
        let item = catalog.find(value("GUID").unwrap()).unwrap();
        let chest = game.build(Placed::new(item, Vec3::X * found as f32 * 9.0, 0.0), None).unwrap();
        let held = (0..).take_while(|_| game.engine.give_to_storage(chest, token, 1).is_ok()).count() as u32;
        assert_eq!(held, side("Storage_X") * side("Storage_Y"), "{}", file["path"]);
        found += 1;
    }
    assert_eq!(found, 38);
}

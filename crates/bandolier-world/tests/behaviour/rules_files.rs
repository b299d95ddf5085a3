//! Rules as TOML, and the manual's table of them.

use crate::prelude::*;

fn table(rules: &Rules) -> toml::Table {
    rules.to_toml().parse().expect("rules should be TOML")
}

#[test]
fn the_presets_differ_in_six_values() {
    let (standard, classic) = (table(&Rules::standard()), table(&Rules::classic()));
    let mut keys: Vec<_> = standard.keys().filter(|&key| standard[key] != classic[key]).collect();
    keys.sort();
    assert_eq!(
        keys,
        [
            "cascade_period_ticks",
            "chest_height",
            "distraction_repeats",
            "full_white_out",
            "max_selected",
            "player_falloff"
        ]
    );
    assert_eq!(Rules::default(), Rules::standard());
}

#[test]
fn a_file_changes_what_it_names_on_top_of_its_preset() {
    for name in ["standard", "classic"] {
        let mut rules = Rules::preset(name).unwrap();
        assert_eq!(Rules::from_toml(&rules.to_toml()), Ok(rules.clone()));
        (rules.gravity, rules.flash_length) = (3.0, Millis(100));
        assert_eq!(Rules::from_toml(&format!("gravity = 3\nflash_length_ms = 100\npreset = '{name}'")), Ok(rules));
    }
    assert_eq!(Rules::from_toml(""), Ok(Rules::standard()));
}

#[test]
fn rules_within_other_settings_start_from_their_preset_too() {
    let mut settings: std::collections::HashMap<String, Rules> = toml::from_str("[rules]\npreset = 'classic'").unwrap();
    let rules = settings.remove("rules").unwrap();
    assert_eq!(rules, Rules::classic());
    assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&rules).unwrap()), Ok(rules));
}

#[test]
fn a_byte_order_mark_crlf_and_tabs_change_nothing() {
    let clean = "preset = 'classic'\n# why\npvp = false\n\n[hands]\nwidth = 2\nheight = 2\n";
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace(" = ", "\t=\t"));
    assert_eq!(Rules::from_toml(&saved(clean)).unwrap(), Rules::from_toml(clean).unwrap());
    assert_eq!(Rules::from_toml(&saved("pvp = true\n\ngravity = -1")).unwrap_err().line, 3);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (mistake, cause) in [
        ("gravty = 3", "unknown field `gravty`"),
        ("gravity = nan", "NaN is not between 0 and 100000"),
        ("gravity = inf", "inf is not between"),
        ("gravity = -1", "-1 is not between"),
        ("gravity = 'low'", "invalid type"),
        ("max_selected = 0", "0 is not between 1 and"),
        ("max_selected = 10001", "10001 is not between 1 and 10000"),
        ("cascade_period_ticks = 0", "0 is not between 1 and"),
        ("release_percent = 101", "101 is not between 0 and 100"),
        ("player_falloff = 'cubic'", "expected `linear` or `quadratic`"),
        ("hands = { width = 5 }", "missing field `height`"),
        ("hands = { width = 5, height = 3, depth = 1 }", "unknown field `depth`"),
        ("pvp = false", "duplicate key"),
    ] {
        for preset in ["standard", "classic"] {
            let error = Rules::from_toml(&format!("preset = '{preset}'\npvp = true\n{mistake}\n")).unwrap_err();
            assert!(error.line == 3 && error.message.contains(cause), "{mistake}: {error}");
        }
    }
    assert!(Rules::from_toml("preset = 'hard'").unwrap_err().message.contains("`standard` or `classic`"));
}

#[test]
#[ignore = "needs docs/, which is not in the published crate"]
fn the_manual_lists_every_key_with_its_default() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md")).unwrap();
    let (_, section) = manual.split_once("## Rules files").unwrap();
    let rows = section.split("\n#").next().unwrap().lines().filter(|line| line.starts_with("| `"));
    let file: String =
        rows.map(|row| row.split('`').collect::<Vec<_>>()).map(|it| format!("{} = {}\n", it[1], it[3])).collect();

    assert_eq!(Rules::from_toml(&file), Ok(Rules::standard()));
    assert_eq!(file.lines().count(), table(&Rules::standard()).len() + ["preset"].len());
}

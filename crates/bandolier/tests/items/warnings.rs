use bandolier::items::{Catalog, Diagnostic};
use bandolier::{Millis, TargetKind};

use crate::{GRENADE, codes, def, load, source};

#[track_caller]
fn assert_warns(text: &str, line: usize, code: &str, words: &str) {
    let (item, diagnostics) = load(text);
    assert!(item.is_some() && !diagnostics.iter().any(Diagnostic::is_error), "{text:?}: {diagnostics:?}");
    assert_eq!(codes(&diagnostics), [(line, code)], "{text:?}");
    assert!(diagnostics[0].message().contains(words), "{}", diagnostics[0]);
}

#[test]
fn a_slip_on_a_grenade_gets_one_warning_that_says_what_came_of_it() {
    for (line, code, words) in [
        ("Sticky false", "flag-with-false", "`Sticky` is on"),
        ("Sticky 0", "flag-with-false", "remove the line"),
        ("Mass 0,75", "decimal-comma", "`Mass` is 75; write `0.75`"),
        ("Size_Z 0,3", "decimal-comma", "`Size_Z` is 3"),
        ("Mass 2 // kg", "comment-in-value", "`Mass` is 1"),
        ("Mass = 2", "separator", "`Mass` is 1"),
        ("Mass\u{a0}2", "invisible-character", "`Mass` is 1"),
        ("Fuse_Length 4s", "bad-value", "`Fuse_Length` is 0; write `4`"),
        ("Fuse_Length -1", "out-of-range", "never goes off"),
        ("Size_X 1.5", "bad-value", "whole number"),
        ("Size_X 256", "out-of-range", "`Size_X` is 1"),
        ("Zombie_Damage -5", "out-of-range", "`Zombie_Damage` is 0"),
        ("Zombie_Damage NaN", "bad-value", "`Zombie_Damage` is 0"),
        ("Strong_Throw_Force 900000", "out-of-range", "1000 m/s"),
        ("Explosion_Penetrates_Buildables", "bad-value", "`true` or `false`"),
        ("Explosion boom", "bad-value", "ID or GUID"),
        ("Color red", "bad-value", "hex digits"),
        ("Fuse_Lenght 3", "unknown-key", "`Fuse_Length`"),
        ("Impact true", "no-effect", "`Explode_On_Impact`"),
        ("Smoke_Duration 30", "unknown-key", "`Fuse_Length`"),
        ("Flash_Range 20", "unknown-key", "only the flag `Flash` blinds"),
        ("Name Bomb", "unknown-key", "English.dat"),
        ("Flash", "no-effect", "on an explosive"),
        ("Armor 0.5", "no-effect", "`Type Throwable`"),
        (r"Bundle_Override_Path Hats\top", "bad-escape", "a tab"),
    ] {
        assert_warns(&format!("{GRENADE}{line}"), 6, code, words);
    }
}

#[test]
fn a_slip_still_means_what_it_means_in_the_game() {
    let item = def("Type Throwable\nExplosive false\nRange 8 // m\nPlayer_Damage 1,5\nFuse_Length 2.5f");
    let blast = item.blast().unwrap();
    assert_eq!((blast.range, blast.damage[TargetKind::Player]), (0.0, 15.0));
    assert_eq!(item.throwable().unwrap().fuse, Some(Millis(0)));
    assert_eq!(def("Type Hat\nArmor 0,75").garment().unwrap().explosion_armor, 75.0);
    assert_eq!(def("Type Hat\nArmor high").garment().unwrap().explosion_armor, 0.0);
}

#[test]
fn armour_where_it_does_nothing_or_does_harm_is_reported() {
    for type_name in ["Mask", "Glasses", "Backpack"] {
        assert_warns(&format!("Type {type_name}\nArmor 0.8"), 2, "armor-ignored", "does nothing");
    }
    assert_warns("Type Vest\nArmor 80", 2, "out-of-range", "take more");
    assert_warns("Type Vest\nArmor 0,8", 2, "decimal-comma", "`0.8`");
}

#[test]
fn a_misspelt_key_in_display_text_is_reported() {
    let hat = source("Fez", "Type Hat").with_english("Nmae Fez\nDescripton Red.\nInteract Wear");
    assert_eq!(codes(&Catalog::from_sources([hat]).1), [(1, "unknown-key"), (2, "unknown-key")]);
}

#[test]
fn a_blast_that_does_nothing_is_reported() {
    assert_warns(
        "Type Charge\nBuild Charge\nRange 4\nStructure_Damage 500\nUseable Barricade",
        1,
        "no-range",
        "`Range2`",
    );
    assert_warns("Type Throwable\nExplosive\nPlayer_Damage 5\nUseable Throwable", 2, "no-range", "`Range`");
    assert_warns("Type Throwable\nExplosive\nRange 5\nUseable Throwable", 2, "no-damage", "`Player_Damage`");
    assert_warns("Type Throwable\nRange 5\nPlayer_Damage 5\nUseable Throwable", 2, "no-effect", "add `Explosive`");
    assert_warns("Type Throwable\nExplode_On_Impact\nUseable Throwable", 2, "no-effect", "nothing to set off");
}

#[test]
fn a_type_and_useable_that_disagree_are_reported() {
    assert_warns("Type Food\nUseable Clothing", 2, "type-mismatch", "nothing is worn");
    assert_warns("Type Hat\nUseable Throwable", 2, "type-mismatch", "write `Useable Clothing`");
    assert_warns("Type Barricade\nBuild Charge\nUseable Barricade\nRange 4", 2, "type-mismatch", "`Type Charge`");
    assert_warns("Type Hat\nUseable Clothes", 2, "bad-value", "write `Clothing`");
}

#[test]
fn a_slip_with_one_meaning_loads_as_meant() {
    assert_warns("Type vest", 1, "inexact-name", "letter case");
    assert_warns("Type Vest ", 1, "inexact-name", "trailing space");
    assert_warns("Type Vest\nUseable clothing", 2, "inexact-name", "`Clothing`");
    assert_warns(
        "Type Charge\nRange2 4\nPlayer_Damage 1\nUseable Barricade\nRange 4\nProof_Explosion",
        1,
        "missing-key",
        "`Build Charge`",
    );
    assert_eq!(def("Type vest ").type_name, "Vest");
}

#[test]
fn keys_that_are_not_simulated_pass_in_silence() {
    for text in [
        "Type Hat\nID 12\nSize_Z 0.6\nHair\nBlueprints 1\nBlueprint_0_Supply_0_ID 66",
        "Type Trap\nBuild Spike\nPlayer_Damage 30\nRange2 4\nExplosive\nUseable Barricade\nRange 4",
        "Type Gun\nUseable Gun\nRange 5000\nFirerate 3\nRecoil_Min_X -2",
        "Type Medical\nUseable Splint\nMend_Time 4",
        "Type Throwable\nExplosive true\nRange 5\nExplosion_Launch_Speed 20\nUseable Throwable",
    ] {
        assert_eq!(load(text).1, [], "{text:?}");
    }
    assert_warns("Type Food\nStack_Sise 4", 2, "unknown-key", "`Stack_Size`");
}

#[test]
fn an_item_keeps_its_own_warnings() {
    let faulty = source("B", "Type Hat\nHair false").with_english("Name \"Cap");
    let (catalog, all) = Catalog::from_sources([source("A", GRENADE), faulty]);
    assert_eq!(catalog.warnings(catalog.find("A").unwrap()), []);
    assert_eq!(catalog.warnings(catalog.find("B").unwrap()), all);
    assert_eq!(
        all.iter().map(|it| (it.path.as_str(), it.is_error())).collect::<Vec<_>>(),
        [("B/B.dat", false), ("B/English.dat", false)]
    );
}

#[test]
fn a_diagnostic_prints_as_one_short_safe_line() {
    let (_, diagnostics) = load(&format!("{GRENADE}Mass \"\u{1b}[2J\n{}\"", "x".repeat(10_000)));
    let line = diagnostics[0].to_string();
    assert!(line.starts_with(r"Thing/Thing.dat:6: warning[bad-value]: `\u{1b}[2J\nxxx"), "{line}");
    assert!(line.len() < 400 && !line.contains(char::is_control), "{line}");
}

use bandolier::items::{Catalog, Guid};

use crate::{codes, def, load, names, source};

#[test]
fn a_missing_guid_is_derived_from_the_name_for_good() {
    assert_eq!(def("Type Hat\nID 1").guid.to_string(), "f2d12de9ea0f567093012164a973a382");
    assert_eq!(def("Type Hat\nID 1").guid, def("Type Vest\nID 2").guid);
}

#[test]
fn the_nested_form_takes_its_guid_from_the_header_and_its_keys_from_the_block() {
    let guid = Guid([7; 16]);
    let header = format!("Metadata\n{{\nGUID {guid}\nType SDG.Unturned.ItemHatAsset, Assembly-CSharp\n}}\n");
    let (item, diagnostics) = load(&format!("{header}Asset\n{{\nType HAT\nID 5\n}}\nSize_X 3"));
    let item = item.unwrap();
    assert_eq!((item.guid, item.legacy_id, item.size.width, item.type_name.as_str()), (guid, Some(5), 1, "Hat"));
    assert_eq!(codes(&diagnostics), [(11, "no-effect")]);
}

#[test]
fn a_file_that_the_game_rejects_is_named_with_its_line_and_the_rest_load() {
    for (text, line, code, words) in [
        ("", 1, "missing-key", "`Type`"),
        ("ID 4\nType Throwabel", 2, "bad-value", "write `Throwable`"),
        ("Type Hat\nGUID 123", 2, "bad-value", "GUID"),
        ("Type Hat\nGUID 00000000000000000000000000000000", 2, "bad-value", "GUID"),
        ("Type Hat\nRarity Shiny", 2, "bad-value", "`Rarity`"),
        ("ID 4\nType Structure\nUseable Structure\nRange 8", 2, "missing-key", "`Construct`"),
        ("Type Barricade\nBuild Dor\nUseable Barricade\nRange 4", 2, "bad-value", "write `Door`"),
    ] {
        let (catalog, diagnostics) = Catalog::from_sources([source("Bad", text), source("Good", "Type Hat\nID 4")]);
        assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["Good"], vec![(line, code)]), "{text:?}");
        let error = &diagnostics[0];
        assert!(error.is_error() && error.item.is_none() && error.path == "Bad/Bad.dat", "{error}");
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_syntax_error_is_reported_and_the_item_still_loads() {
    let (item, diagnostics) = load("Type Hat\nID 1\nID 2");
    assert_eq!((item.unwrap().legacy_id, codes(&diagnostics)), (Some(2), vec![(3, "duplicate-key")]));
    assert!(diagnostics[0].is_error() && diagnostics[0].cause.contains("line 2"));
}

#[test]
fn the_first_of_two_items_with_one_id_or_guid_wins() {
    for (key, code) in [("ID 9".to_owned(), "duplicate-id"), (format!("GUID {}", Guid([1; 16])), "duplicate-guid")] {
        let text = format!("Type Hat\n{key}");
        let (catalog, diagnostics) = Catalog::from_sources([source("A", &text), source("B", &text)]);
        assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["A"], vec![(2, code)]));
        assert!(diagnostics[0].cause.contains("A/A.dat"));
        assert_eq!(catalog.warnings(catalog.find("A").unwrap()), []);
    }
}

#[test]
fn two_items_with_one_name_and_no_guids_both_load_with_a_warning() {
    let (catalog, diagnostics) = Catalog::from_sources([source("A", "Type Hat\nID 1"), source("A", "Type Hat\nID 2")]);
    let second = catalog.find("2").unwrap();
    assert_ne!(catalog[catalog.find("1").unwrap()].guid, catalog[second].guid);
    assert_eq!((codes(&diagnostics), catalog.warnings(second)), (vec![(1, "duplicate-guid")], diagnostics));
}

fn with_class(class: &str, keys: &str) -> String {
    format!("Metadata\n{{\nType {class}, Assembly-CSharp\n}}\nAsset\n{{\n{keys}\n}}")
}

#[test]
fn assets_that_are_not_items_are_skipped_in_silence() {
    for text in [
        "Type Effect\nID 5".into(),
        "Type Vehicle\nRarity Rare\nHealth 600\nSize2_Z 4".into(),
        "Type SDG.Unturned.LevelAsset\nAsset\n{\n}".into(),
        with_class("SDG.Unturned.LevelAsset", ""),
        with_class("SDG.Unturned.ItemCurrencyAsset", "ValueFormat ${0:N0}"),
        with_class("SDG.Unturned.SpawnAsset", "Type Spawn"),
    ] {
        assert_eq!(load(&text), (None, vec![]), "{text}");
    }
}

#[test]
fn an_item_with_the_wrong_class_loads_as_meant_with_a_warning() {
    let prefixed = ["MtemVestAsset", "ItemVsetAsset", "VestAsset", "ItemHatAsset", "LevelAsset"];
    let classes = prefixed.map(|class| format!("SDG.Unturned.{class}"));
    for class in classes.iter().map(String::as_str).chain(["SDG.Unturnd.ItemVestAsset", "ItemVestAsset"]) {
        let (item, diagnostics) = load(&with_class(class, "Type Vest"));
        assert_eq!((item.unwrap().type_name.as_str(), codes(&diagnostics)), ("Vest", vec![(3, "type-mismatch")]));
        assert_eq!(diagnostics[0].fix, "write `SDG.Unturned.ItemVestAsset`");
    }
    assert_eq!(
        load(&with_class("SDG.Unturned.ItemOilPumpAsset", "Type Oil_Pump\nBuild Oil\nUseable Barricade\nRange 4")).1,
        []
    );
}

#[test]
fn a_class_alone_is_enough_to_tell_an_item() {
    for (text, expected) in [
        (with_class("SDG.Unturned.MtemVestAsset", ""), vec![(1, "missing-key"), (3, "type-mismatch")]),
        (with_class("SDG.Unturned.ItemVestAsset", "Type Skin"), vec![(7, "inexact-name")]),
        ("Type SDG.Unturned.MtemVestAsset".into(), vec![(1, "inexact-name")]),
    ] {
        let (item, diagnostics) = load(&text);
        assert_eq!((item.unwrap().type_name.as_str(), codes(&diagnostics)), ("Vest", expected), "{text}");
    }
}

#[test]
fn another_sort_of_asset_with_the_keys_of_an_item_is_skipped_with_a_warning() {
    for (text, line) in [("Type Resource\nSize_X 2".into(), 2), (with_class("My.BombAsset", "Useable Throwable"), 7)] {
        let (item, diagnostics) = load(&text);
        assert_eq!((item, codes(&diagnostics)), (None, vec![(line, "not-an-item")]), "{text}");
    }
}

#[test]
fn a_catalog_is_rebuilt_from_its_sources() {
    let hat = source("C", "Type Hat").with_english("Name Top Hat");
    let (catalog, _) = Catalog::from_sources([source("A", "Type Vest\nArmor 0,5"), source("B", "Type What"), hat]);
    let (copy, _) = Catalog::from_sources(catalog.sources().to_vec());
    assert!(copy.iter().eq(catalog.iter()));
    assert_eq!(copy[copy.find("C").unwrap()].display_name, "Top Hat");
}

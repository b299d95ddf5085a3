//! A game's vocabulary, folders that override each other, and the other files of a mod.

use bandolier::items::{Catalog, ItemKind, ItemSource, Loader};

use crate::folders::folder;
use crate::{GRENADE, codes, names, source};

const VOCABULARY: &str = r#"
useables = ["Boomerang"]
keys = { Loot_Tier = "Which loot table it is in", "Tag_#" = "A label" }
types.Battery = { Watt_Hours = "What it holds" }
"#;

fn with_vocabulary(text: &str) -> Vec<(usize, &'static str)> {
    codes(&Catalog::from_sources([ItemSource::new("vocabulary.toml", VOCABULARY), source("A", text)]).1)
}

#[test]
fn what_a_game_declares_passes_in_silence_and_slips_in_it_do_not() {
    assert_eq!(with_vocabulary(&format!("{GRENADE}loot_tier 2\nTag_7 hot")), []);
    assert_eq!(with_vocabulary("Type Battery\nWatt_Hours 5"), []);
    assert_eq!(with_vocabulary("Type Throwable\nUseable Boomerang"), []);
    assert_eq!(with_vocabulary("Type Battery\nWatt_Huors 5\nVolts 2"), [(2, "unknown-key"), (3, "unknown-key")]);
    assert_eq!(with_vocabulary("Type Hat\nWatt_Hours 5"), [(2, "no-effect")]);
    assert_eq!(with_vocabulary("Type Batery"), [(1, "bad-value")]);
}

#[test]
fn a_vocabulary_is_found_in_or_above_a_path_and_travels_with_the_sources() {
    let root = folder(&[("Game/vocabulary.toml", VOCABULARY), ("Game/Items/Cell/Cell.dat", "Type Battery")]);
    for path in ["", "Game", "Game/Items", "Game/Items/Cell/Cell.dat"] {
        let (catalog, diagnostics) = Catalog::load([root.path().join(path)]);
        assert_eq!((names(&catalog), diagnostics), (vec!["Cell"], vec![]), "{path}");
        let (copy, _) = Catalog::from_sources(catalog.sources().to_vec());
        let (id, cell) = copy.iter().next().unwrap();
        assert_eq!((cell.type_name.as_str(), &cell.kind), ("Battery", &ItemKind::Plain));
        assert!(copy.source(id).unwrap().path().ends_with("Cell.dat"));
    }
}

#[test]
fn a_broken_vocabulary_is_named_with_its_line() {
    let (_, diagnostics) = Catalog::from_sources([ItemSource::new("vocabulary.toml", "useables = []\nkyes = {}")]);
    assert_eq!((codes(&diagnostics), diagnostics[0].is_error()), (vec![(2, "bad-vocabulary")], true));
}

#[test]
fn a_later_path_overrides_an_earlier_one_only_on_request() {
    let root = folder(&[
        ("Base/Cap/Cap.dat", "Type Hat\nID 1"),
        ("Base/Fez/Fez.dat", "Type Hat\nID 2\nArmor 0,5"),
        ("Mod/Helm/Helm.dat", "Type Hat\nID 1"),
        ("Mod/Twin/Twin.dat", "Type Hat\nID 1"),
    ]);
    let paths = ["Base", "Mod"].map(|path| root.path().join(path));
    assert_eq!(names(&Catalog::load(&paths).0), ["Cap", "Fez"]);
    let loaded = Loader::new().overrides(true).load(&paths);
    assert_eq!(names(&loaded.catalog), ["Fez", "Helm"]);
    assert_eq!(codes(&loaded.diagnostics), [(3, "decimal-comma"), (2, "duplicate-id")]);
    assert_eq!(loaded.diagnostics[0].item, loaded.catalog.find("Fez").ok());
}

#[test]
fn unturned_may_keep_the_other_of_two_items_with_one_id() {
    let text = "Type Hat\nID 2000";
    let root = folder(&[("A/Deep/Cap/Cap.dat", text), ("Fez/Fez.dat", text)]);
    let diagnostics = Loader::new().unturned(true).load([root.path()]).diagnostics;
    assert!(diagnostics.iter().any(|it| it.code == "duplicate-id" && it.cause.contains("would keep this one")));
}

#[test]
fn files_that_are_not_items_are_counted_and_not_judged() {
    let class =
        |name: &str| format!("Metadata\n{{\nType SDG.Unturned.{name}, Assembly-CSharp\n}}\nAsset\n{{\nRange 1,5\n}}");
    let yaml = "%YAML 1.1\n--- !u!1 &1\nThing:\n  size: {x: 1}\n  size: 2\n";
    let files = [
        ("Unity/Settings/Settings.asset", yaml.to_owned()),
        ("Unity/Terrain.asset", yaml.repeat(100_000)),
        ("Unity/XR.asset", "{\n  \"m_Keys\": [\n    \"a\"\n  ]\n}".into()),
        ("Map/Level/Level.dat", "\u{2}\0\0\u{1}}".into()),
        ("Map/Rain.asset", class("WeatherAssetBase")),
        ("Map/Rules/Misnamed.dat", class("LevelAsset")),
        ("Map/Rock/Rock.dat", "Type Large".into()),
        ("Map/Tree/Pine.dat", "Type Resource".into()),
        ("Localization/English/English.dat", "Type {0}: \\o/".into()),
        ("German/Menu.dat", "Score = {0}".into()),
    ];
    let loaded = Loader::new().load([folder(&files).path()]);
    assert_eq!((loaded.catalog.len(), loaded.diagnostics, loaded.other_assets), (0, vec![], files.len()));
}

#[test]
fn placeholders_in_display_text_are_no_brackets() {
    let hat = source("Fez", "Type Hat").with_english("Name {0} of {1}\nDescription [F], then [G]");
    assert_eq!(Catalog::from_sources([hat]).1, []);
}

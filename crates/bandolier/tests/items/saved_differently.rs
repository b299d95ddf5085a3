use bandolier::items::{Catalog, ItemSource};

use crate::folders::folder;

/// With three slips, so that the diagnostics are compared too.
const ITEM: &str =
    "Type Throwable\nUseable Throwable\nID 7\nExplosive\nSticky false\nRange 6,5\nPlayer_Damage 90\nDrag -1\n";
const ENGLISH: &str = "Name Граната\nDescription 破片\n";

/// Everything that loading gives, with each diagnostic's line counted in steps of `spacing`.
fn outcome(save: impl Fn(&str) -> Vec<u8>, spacing: usize) -> String {
    let root = folder(&[("A/A.dat", save(ITEM)), ("A/English.dat", save(ENGLISH))]);
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    let (id, def) = catalog.iter().next().expect("the item should load");
    let messages: Vec<_> = diagnostics.iter().map(|it| (it.line.div_ceil(spacing), it.code, it.message())).collect();
    assert_eq!(messages.len(), 3);
    format!("{:?}", (&def.display_name, &def.description, &def.kind, catalog.settings(id), messages))
}

fn assert_same(save: impl Fn(&str) -> Vec<u8>) {
    assert_eq!(outcome(save, 1), outcome(|text| text.into(), 1));
}

fn each_line(text: &str, write: impl Fn(&str, &str) -> String) -> Vec<u8> {
    let pairs = text.lines().map(|line| line.split_once(' ').unwrap_or((line, "")));
    pairs.flat_map(|(key, value)| (write(key, value) + "\n").into_bytes()).collect()
}

#[test]
fn the_encoding_changes_nothing() {
    assert_same(|text| format!("\u{feff}{text}").into());
    assert_same(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect());
    assert_same(|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect());
}

#[test]
fn line_ends_change_nothing() {
    assert_same(|text| text.replace('\n', "\r\n").into());
    assert_same(|text| text.replace('\n', "\r").into());
    assert_same(|text| text.trim_end().into());
}

#[test]
fn tabs_key_case_and_quoting_change_nothing() {
    assert_same(|text| each_line(text, |key, value| format!("\t{key}\t \t{value}")));
    assert_same(|text| each_line(text, |key, value| format!("{} {value}", key.to_uppercase())));
    assert_same(|text| each_line(text, |key, value| format!("\"{key}\" \"{value}\" // why")));
}

#[test]
fn blank_lines_change_only_line_numbers() {
    assert_eq!(outcome(|text| text.replace('\n', "\n \t\n").into(), 2), outcome(|text| text.into(), 1));
}

#[test]
fn a_legacy_code_page_is_named_and_the_item_loads() {
    let root = folder(&[("A/A.dat", &b"Type Hat"[..]), ("A/English.dat", b"Name Ch\xe2peau")]);
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!((catalog.len(), diagnostics.len()), (1, 1));
    assert!(diagnostics[0].path.ends_with("English.dat") && diagnostics[0].cause.contains("code page"));
}

#[test]
fn trailing_spaces_change_no_value_of_any_starter_item() {
    let starter = Catalog::starter();
    let padded = starter.sources().iter().map(|it| ItemSource::new(it.path(), it.text().replace('\n', " \t\n")));
    let (padded, diagnostics) = Catalog::from_sources(padded);
    assert!(diagnostics.iter().all(|it| it.code == "inexact-name"), "{diagnostics:?}");
    for (id, _) in starter.iter() {
        assert_eq!(padded.settings(id), starter.settings(id));
    }
}

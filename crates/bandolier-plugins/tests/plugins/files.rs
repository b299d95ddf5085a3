//! A folder of plugins, as people really save them.
#![cfg(test)]

use std::fs;

use bandolier_plugins::Source;

use crate::stage::{Stage, assert_has};

fn load(files: &[(&str, &[u8])]) -> Stage {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    Stage::new(&Source::read_folder(folder.path()).unwrap(), &[])
}

#[test]
fn byte_order_marks_and_windows_line_ends_change_nothing() {
    let [code, settings] = ["-- é\r\nprint(bandolier.settings({ word = '' }).word)\r\n", "word = 'é'\r\n"];
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for encode in encodings {
        assert_eq!(load(&[("My plugin.LUAU", &encode(code)), ("My plugin.toml", &encode(settings))]).log(), ["é"]);
    }
}

#[test]
fn other_files_are_left_alone_and_one_that_cant_be_read_is_named() {
    let others = [".#a.luau", "a.luau~", "bandolier.d.luau", "notes.txt"].map(|name| (name, &b"error()"[..]));
    assert_eq!(load(&others).notes, []);
    assert_has(load(&[("old.luau", b"\nprint('caf\xe9')")]).failures()[0], "old.luau:2: this is not UTF-8");
    assert_has(load(&[("big.luau", &vec![b' '; 600_000])]).failures()[0], "over the limit of 512 KiB");
}

#[test]
fn a_file_that_was_meant_for_a_plugin_and_is_none_gets_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["kits.luau", "kits.toml", "kit.toml", "claims.lua", "feed.luau.txt", "notes.txt", ".luaurc"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let expected = [
        "claims.lua is not run: a plugin's name ends in `.luau`",
        "feed.luau.txt is not run: a plugin's name ends in `.luau`",
        "kit.toml is not used: there is no kit.luau",
    ];
    assert_eq!(Source::stray_files(folder.path()), expected);
}

//! Keys and pins, as people save them.

use std::fs;

use bandolier_net::quic::{DEFAULT_PORT, Identity, Pins};

use super::{Host, identity};

/// The same text from several editors.
fn savings(text: &str) -> [Vec<u8>; 6] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.into(),
        text.trim_end().into(),
        text.to_uppercase().replace(' ', "\t").into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
    ]
}

#[test]
fn an_identity_is_made_once_and_only_its_owner_can_read_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings/identity");
    let [first, second] = [(); 2].map(|()| Identity::load_or_create(&file).unwrap());
    assert_eq!(first.account(), second.account());
    assert!(!format!("{first:?}").contains(fs::read_to_string(&file).unwrap().trim()));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(&file).unwrap()) & 0o077, 0);
}

#[test]
fn an_identity_survives_any_editor() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in savings(&format!("{} \n", "ab".repeat(32))) {
        fs::write(&file, bytes).unwrap();
        assert_eq!(Identity::load_or_create(&file).unwrap().account(), identity(0xab).account());
    }
}

#[test]
fn a_damaged_identity_is_named_and_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [&b""[..], b"abcd", b"\xff\x00\x80"] {
        fs::write(&file, bytes).unwrap();
        let words = format!("{}: this is not a key: expected 64 hex digits", file.path().display());
        assert_eq!(Identity::load_or_create(&file).unwrap_err().to_string(), words);
        assert_eq!(fs::read(&file).unwrap(), bytes);
    }
}

#[test]
fn pins_hold_and_can_be_added_to_after_any_editor() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let (mut changed, mut new) = (Host::new(&identity(0)), Host::new(&identity(9)));
    for bytes in savings(&format!("# Zoë's servers\n\n{} {} # home\n", changed.address(), "ab".repeat(32))) {
        fs::write(&file, bytes).unwrap();
        assert!(new.visit(&identity(1), Pins::load(file.path()).unwrap()).client.session().is_some());
        let pins = Pins::load(file.path()).unwrap();
        assert!(changed.visit(&identity(1), pins.clone()).farewell().contains("has changed"));

        let len = fs::read(&file).unwrap().len();
        assert!(new.visit(&identity(1), pins).client.session().is_some());
        assert_eq!(fs::read(&file).unwrap().len(), len, "the new pin was read back");
    }
}

#[test]
fn a_bad_pin_is_named_by_its_line() {
    let (file, [a, b]) = (tempfile::NamedTempFile::new().unwrap(), ["aa", "bb"].map(|byte| byte.repeat(32)));
    for (text, cause) in [
        (format!("one.test {a}\ntwo.test 1234"), "expected an address and 64 hex digits"),
        (format!("One.test {a}\none.test:{DEFAULT_PORT} {b}"), "an earlier line has another key for this address"),
    ] {
        fs::write(&file, text).unwrap();
        let words = Pins::load(file.path()).unwrap_err().to_string();
        assert!(words.starts_with(&format!("{}: line 2: {cause}", file.path().display())), "{words}");
    }
}

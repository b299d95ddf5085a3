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

/// The key pair is the first of RFC 8032, section 7.1. The pin is the SHA-256 of its public key as OpenSSL writes it in DER.
#[test]
fn files_of_the_first_release_mean_what_they_meant() {
    const KEY: &str = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60\n";
    const ACCOUNT: &str = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
    const PIN: &str = "06e3fd8fda29bb60ab59557de61edb0aecdb231134be30e75b455f8e1b792fa9";
    let folder = tempfile::tempdir().unwrap();
    let [key, old_pins, new_pins] = ["key", "old", "new"].map(|name| folder.path().join(name));
    fs::write(&key, KEY).unwrap();
    let stored = Identity::load_or_create(&key).unwrap();
    assert_eq!(stored.account().to_string(), ACCOUNT);

    let mut host = Host::new(&stored);
    let line = format!("{} {PIN}\n", host.address());
    fs::write(&old_pins, format!("example.org:27415 {PIN}\n[2001:db8::1]:27415 {PIN}\n{line}")).unwrap();
    for pins in [&old_pins, &new_pins] {
        assert!(host.visit(&identity(1), Pins::load(pins).unwrap()).client.session().is_some());
    }
    assert_eq!(fs::read_to_string(&old_pins).unwrap().lines().count(), 3);
    assert_eq!((fs::read_to_string(&new_pins).unwrap(), DEFAULT_PORT), (line, 27_415));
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

#[test]
fn a_key_is_saved_only_where_there_is_none() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("key");
    identity(1).save_new(&file).unwrap();
    assert!(identity(2).save_new(&file).unwrap_err().to_string().starts_with(&file.display().to_string()));
    assert_eq!(Identity::load_or_create(&file).unwrap().account(), identity(1).account());
}

#[test]
#[cfg(unix)]
fn only_their_owner_can_read_pins_or_enter_their_folder() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings/known_servers");
    Host::new(&identity(0)).visit(&identity(1), Pins::load(&file).unwrap());
    for path in [&file, file.parent().unwrap()] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o077, 0);
    }
}

//! `check --fix`.
#![cfg(test)]

use std::fs;

use crate::folder::Folder;

const PATH: &str = "Bomb/Bomb.dat";
const SLIPS: &str = "\
# Граната
Type throwable
Useable \"Throwable \"
Explosive
\tSticky false
Range = 2,5
Player_Damage 90 // at the centre
Fuse_Length 4s
Size_X 2,
Allow_Manual_Drop no
Mass\u{a0}2
Fishing_Catchable {
}
";
const MENDED: &str = "\
// Граната
Type Throwable
Useable \"Throwable\"
Explosive
Range 2.5
// at the centre
Player_Damage 90
Fuse_Length 4
Size_X 2
Allow_Manual_Drop false
Mass 2
Fishing_Catchable
{
}
";

/// The exit status of `--fix`, and the file after it.
fn fixed(bytes: &[u8]) -> (i32, Vec<u8>) {
    let folder = Folder::with(&[(PATH, "")]);
    let path = folder.0.path().join(PATH);
    fs::write(&path, bytes).unwrap();
    folder.run(&["check", "."]);
    assert_eq!(fs::read(&path).unwrap(), bytes, "only --fix writes");
    (folder.run(&["check", "--fix", "--deny-warnings", "."]).status, fs::read(&path).unwrap())
}

#[test]
fn slips_with_one_meaning_are_mended_in_the_files_own_encoding_and_line_ends() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.trim_end().replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in ways {
        let (status, bytes) = fixed(&save(SLIPS));
        assert_eq!((status, bandolier_dat::decode(&bytes)), (0, bandolier_dat::decode(&save(MENDED))));
        assert_eq!(bytes, save(MENDED));
    }
}

#[test]
fn what_could_mean_two_things_is_left_alone() {
    let text = "Type Throwable\nExplosive\nRange 1,200\nFuse_Length 500ms\nPlayer_Damge 5\nSize_X 1,5\nSlot A//B\n";
    assert_eq!(fixed(text.as_bytes()), (1, text.into()));
}

#[test]
fn a_file_in_a_legacy_code_page_is_not_rewritten() {
    let bytes = b"// Ch\xe2peau\nType hat\n";
    assert_eq!(fixed(bytes), (1, bytes.into()));
}

#[cfg(unix)]
#[test]
fn a_link_and_the_files_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real", "Type hat\n"), ("Cap/English.dat", "Name Cap")]);
    let [real, link] = ["real", "Cap/Cap.dat"].map(|path| folder.0.path().join(path));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).and_then(|()| symlink(&real, &link)).unwrap();
    assert_eq!(folder.run(&["check", "--fix", "--json", "Cap"]).json()[0]["fixed"], 1);
    assert_eq!((folder.read("real"), link.is_symlink()), ("Type Hat\n".into(), true));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o664);
}

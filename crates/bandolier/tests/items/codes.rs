//! Programs rely on the codes of diagnostics, so none may change.

use bandolier::items::Catalog;

use crate::folders::folder;
use crate::load;

#[test]
fn each_fault_in_a_file_has_its_code() {
    for (text, code) in [
        (r"A \q", "bad-escape"),
        ("A \"", "unclosed-quote"),
        ("A\n{", "unclosed-block"),
        ("}", "stray-bracket"),
        ("A\nA", "duplicate-key"),
        ("", "missing-key"),
        ("Type What", "bad-value"),
        (&"[".repeat(65), "over-limit"),
        ("Type Hat\nPro false", "flag-with-false"),
        ("Type Hat\nArmor 0,5", "decimal-comma"),
        ("A 1 // m", "comment-in-value"),
        ("Type Hat\nArmor -1", "out-of-range"),
        ("Type Hat\nA", "unknown-key"),
        ("Type Hat\nWidth 1", "no-effect"),
        ("Type Mask\nArmor 0.5", "armor-ignored"),
        ("Type Throwable\nExplosive", "no-range"),
        ("Type Throwable\nExplosive", "no-damage"),
        ("Type Food\nUseable Clothing", "type-mismatch"),
        ("Type Effect\nUseable Clothing", "not-an-item"),
        ("Type hat", "inexact-name"),
        ("A\n\n{\n}", "detached-block"),
        ("A {", "bracket-as-text"),
        ("A 1\n[]", "replaced-value"),
        ("A \"b\" c", "text-after-quote"),
        ("# a", "not-a-comment"),
        ("A = 1", "separator"),
        ("A 1,", "stray-comma"),
        ("A\u{a0}1", "invisible-character"),
        ("A \u{fffd}", "encoding"),
    ] {
        assert!(load(text).1.iter().any(|diagnostic| diagnostic.code == code), "{code}");
    }
}

#[test]
fn each_fault_among_files_has_its_code() {
    let text = "Type Hat\nID 1\nGUID 01010101010101010101010101010101";
    let root = folder(&[("A/a.dat", text), ("B/B.dat", text), ("C/D.dat", "Type Hat"), ("E/notes", "")]);
    let (_, diagnostics) = Catalog::load(["A", "B", "C", "E", "F"].map(|path| root.path().join(path)));
    let codes: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(codes, ["file-name-case", "duplicate-id", "duplicate-guid", "misnamed-file", "no-items", "unreadable"]);
}

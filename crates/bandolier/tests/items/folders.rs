use std::fs;

use bandolier::items::Catalog;
use tempfile::TempDir;

use crate::{codes, names};

const HAT: &str = "Type Hat";

pub(crate) fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let root = TempDir::new().expect("there should be a temporary folder");
    for (path, bytes) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(path, bytes))
            .expect("it should be writable");
    }
    root
}

#[test]
fn each_folder_yields_its_first_item_file_or_else_its_assets() {
    let root = folder(&[
        ("Мой мод/B/Asset.dat", HAT),
        ("A/A.asset", HAT),
        ("A/A.dat", "unread"),
        ("A/Inner/Inner.dat", HAT),
        ("A/Inner/Spare.asset", "unread"),
        ("C/Two.asset", HAT),
        ("C/One.asset", HAT),
        ("MasterBundle.dat", "Asset_Bundle_Name mod.masterbundle"),
    ]);
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!((names(&catalog), diagnostics), (vec!["A", "Inner", "One", "Two", "B"], vec![]));
    assert!(Catalog::from_sources(catalog.sources().to_vec()).0.iter().eq(catalog.iter()));
}

#[test]
fn a_named_file_loads_with_its_display_text_and_only_once() {
    let root = folder(&[("A/A.dat", HAT), ("A/English.dat", "Name Fez\nDescription Red."), ("Loose.dat", HAT)]);
    let paths = ["A/English.dat", "A/A.dat", "A", "A/../A", "Loose.dat"].map(|path| root.path().join(path));
    let (catalog, diagnostics) = Catalog::load(paths);
    assert_eq!((names(&catalog), diagnostics), (vec!["A", "Loose"], vec![]));
    let fez = &catalog[catalog.find("A").unwrap()];
    assert_eq!((fez.display_name.as_str(), fez.description.as_str()), ("Fez", "Red."));
}

#[test]
fn names_that_differ_in_letter_case_load_with_a_warning() {
    let root = folder(&[("Fez/fez.DAT", HAT), ("Fez/english.dat", "Name Tall Fez")]);
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!(catalog[catalog.find("Fez").unwrap()].display_name, "Tall Fez");
    assert_eq!(codes(&diagnostics), [(1, "file-name-case"); 2]);
}

#[test]
fn an_item_under_the_wrong_name_is_checked_but_not_loaded() {
    for path in ["Fez/Cap.dat", "Fez/Fez.dat.txt", "Fez/Fez.ASSET.txt"] {
        let (catalog, diagnostics) = Catalog::load([folder(&[(path, "Type Hat\nArmor 0,5")]).path()]);
        assert_eq!((catalog.len(), codes(&diagnostics)), (0, vec![(1, "misnamed-file"), (2, "decimal-comma")]));
        assert!(diagnostics[0].fix.contains("`Fez.dat`"));
    }
}

#[test]
fn no_item_file_is_passed_over_without_a_word() {
    for (path, text, words) in [
        ("A/A.dat", HAT, "this folder's item is `A.asset`"),
        ("A/Second.dat", HAT, "a folder of its own"),
        ("A/Second.asset", "Useable Clothing", "a folder of its own"),
        ("Fez/Fez.txt", HAT, "rename it `Fez.dat`"),
        ("Fez/Fez", HAT, "ends in `.dat`"),
        ("Fez/Cap.dat", "Metadata\n{\nType SDG.Unturned.ItemHatAsset\n}", "move it to a folder `Cap`"),
    ] {
        let (catalog, diagnostics) = Catalog::load([folder(&[("A/A.asset", HAT), (path, text)]).path()]);
        assert_eq!((names(&catalog), diagnostics[0].code), (vec!["A"], "misnamed-file"), "{path}");
        assert!(diagnostics[0].message().contains(words), "{}", diagnostics[0]);
    }
}

#[test]
fn translations_art_and_the_data_of_a_map_pass_in_silence() {
    let root = folder(&[
        ("A/A.dat", HAT),
        ("A/Russian.dat", "Name \"Феска"),
        ("A/Smoke.asset", "Type Effect"),
        ("Art/Art.unity3d", "UnityFS\0\0}"),
        ("Level/Objects.dat", "\u{3}\0\0\u{1}\n}\n\""),
    ]);
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!((names(&catalog), diagnostics), (vec!["A"], vec![]));
}

#[test]
fn a_named_file_loads_though_its_folder_was_searched_first() {
    let root = folder(&[("Fez/Cap.dat", HAT)]);
    let (catalog, diagnostics) = Catalog::load(["Fez", "Fez/Cap.dat"].map(|path| root.path().join(path)));
    assert_eq!((names(&catalog), diagnostics), (vec!["Cap"], vec![]));
}

#[test]
fn a_named_item_without_a_type_is_not_taken_for_display_text() {
    let root = folder(&[("Fez.dat", "Name Fez\nSize_X 2")]);
    assert_eq!(codes(&Catalog::load([root.path().join("Fez.dat")]).1), [(1, "missing-key")]);
}

#[test]
fn a_missing_path_or_a_folder_without_items_is_reported() {
    let root = folder(&[("Empty/notes.txt", ""), ("A/A.dat", HAT)]);
    let (catalog, diagnostics) = Catalog::load(["Gone", "Empty", "A"].map(|path| root.path().join(path)));
    assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["A"], vec![(1, "unreadable"), (1, "no-items")]));
}

#[test]
fn an_oversized_file_is_refused_and_the_rest_load() {
    let root = folder(&[("A/A.dat", " ".repeat(5 << 20).as_str()), ("B/B.dat", HAT)]);
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["B"], vec![(1, "over-limit")]));
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_never_round_a_loop() {
    let (root, elsewhere) = (folder(&[("A/A.dat", HAT)]), folder(&[("B/B.dat", HAT)]));
    let link = |target: &std::path::Path, name| std::os::unix::fs::symlink(target, root.path().join(name)).unwrap();
    link(root.path(), "A/Up");
    link(root.path(), "A/Up_Again");
    link(&root.path().join("Knot"), "Knot");
    link(elsewhere.path(), "More");
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["A", "B"], vec![(1, "unreadable")]));
    assert!(diagnostics[0].path.ends_with("Knot") && !diagnostics[0].is_error());
}

#[cfg(unix)]
#[test]
fn a_device_in_place_of_an_item_file_is_reported_and_not_read() {
    let root = folder(&[("A/English.dat", "Name Endless"), ("B/B.dat", HAT)]);
    std::os::unix::fs::symlink("/dev/zero", root.path().join("A/A.dat")).unwrap();
    let (catalog, diagnostics) = Catalog::load([root.path()]);
    assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["B"], vec![(1, "unreadable")]));
    assert!(diagnostics[0].is_error());
}

use bandolier::items::{Catalog, ItemSource};

use crate::{codes, load, names, source};

#[test]
fn an_endless_stream_of_sources_is_cut_off() {
    let (_, diagnostics) = Catalog::from_sources(std::iter::repeat(source("A", "Type Effect")));
    assert_eq!(codes(&diagnostics), [(1, "over-limit")]);
    assert!(diagnostics[0].cause.contains("65536 item files"));
}

#[test]
fn too_much_text_or_too_long_a_path_is_refused() {
    for excess in [source("B", &" ".repeat(Catalog::MAX_BYTES)), ItemSource::new("b".repeat(5000), "Type Hat")] {
        let (catalog, diagnostics) = Catalog::from_sources([source("A", "Type Hat"), excess, source("C", "Type Hat")]);
        assert_eq!((names(&catalog), codes(&diagnostics)), (vec!["A"], vec![(1, "over-limit")]));
    }
}

#[test]
fn a_file_nested_too_deeply_is_refused_at_that_line() {
    let (item, diagnostics) = load(&format!("Type Hat\nA\n{}", "[\n".repeat(100)));
    assert_eq!((item, codes(&diagnostics)), (None, vec![(67, "over-limit")]));
}

#[test]
fn a_flood_of_warnings_hides_no_skipped_item() {
    let slips: String = (0..150).map(|index| format!("K{index}=1\n")).collect();
    let (_, diagnostics) = load(&format!("Type Small\n{slips}Useable Clothing"));
    assert!(codes(&diagnostics).contains(&(152, "not-an-item")));
}

#[test]
fn a_flood_of_warnings_is_cut_short_but_hides_no_rejection() {
    let slips: String = (0..150).map(|index| format!("K{index}=1\n")).collect();
    let noisy = (0..200).map(|index| source(&format!("N{index}"), &format!("Type Hat\n{slips}")));
    let (catalog, diagnostics) = Catalog::from_sources(noisy.chain([source("Bad", "Type What")]));
    assert_eq!(catalog.len(), 200);
    assert!(diagnostics.len() < 10_200, "{}", diagnostics.len());
    assert!(diagnostics.last().is_some_and(|last| last.is_error() && last.path == "Bad/Bad.dat"));
    assert_eq!(catalog.warnings(catalog.find("N199").unwrap()).last().unwrap().code, "over-limit");
}

use bandolier::items::{Catalog, Guid};

use crate::source;

#[test]
fn an_item_is_found_by_name_id_or_guid() {
    let catalog = Catalog::starter();
    let frag = catalog.find("Frag").unwrap();
    for query in ["frag".to_owned(), catalog[frag].legacy_id.unwrap().to_string(), catalog[frag].guid.to_string()] {
        assert_eq!(catalog.find(&query), Ok(frag));
    }
}

#[test]
fn an_unknown_name_suggests_near_ones() {
    let message = |query| Catalog::starter().find(query).unwrap_err().to_string();
    assert_eq!(message("Farg"), "unknown item `Farg`; did you mean `Frag`?");
    assert_eq!(message("wall"), "unknown item `wall`; did you mean `Brick_Wall`, `Metal_Wall` or `Wood_Wall`?");
    assert_eq!(message("\u{7}qq"), r"unknown item `\u{7}qq`");
}

#[test]
fn an_ambiguous_name_lists_the_ids() {
    let guid = Guid([2; 16]);
    let sources =
        [source("Cap", "Type Hat\nID 11"), source("Cap", &format!("Type Hat\nGUID {guid}")), source("CAP", "Type Hat")];
    let (catalog, _) = Catalog::from_sources(sources);
    let error = catalog.find("Cap").unwrap_err();
    assert_eq!(error.to_string(), format!("the name `Cap` is ambiguous: use one of the IDs 11, {guid}"));
    assert_eq!(catalog[catalog.find("CAP").unwrap()].name, "CAP");
}

#[test]
fn an_id_from_another_catalog_is_not_found() {
    let (last, _) = Catalog::starter().iter().last().unwrap();
    let (small, _) = Catalog::from_sources([source("A", "Type Hat")]);
    assert!(small.get(last).is_none() && small.warnings(last).is_empty());
}

use bandolier::items::{Catalog, Payload, Role, Slot};

#[test]
fn the_built_in_pack_is_the_starter_folder_and_has_no_warnings() {
    let (on_disk, diagnostics) = Catalog::load([concat!(env!("CARGO_MANIFEST_DIR"), "/starter")]);
    assert_eq!(diagnostics, []);
    assert_eq!(on_disk.iter().collect::<Vec<_>>(), Catalog::starter().iter().collect::<Vec<_>>());
}

#[test]
fn every_item_has_a_written_guid_an_id_and_a_description() {
    for (_, def) in Catalog::starter().iter() {
        assert!(def.flag("GUID") && def.legacy_id >= Some(40_000) && !def.description.is_empty(), "{}", def.name);
    }
}

#[test]
fn it_has_something_for_every_slot_and_every_sort_of_use() {
    let catalog = Catalog::starter();
    let item = |name| &catalog[catalog.find(name).unwrap()];
    for slot in Slot::ALL {
        assert!(catalog.iter().filter(|(_, def)| def.garment().is_some_and(|it| it.slot == slot)).count() >= 2);
    }
    assert_eq!(item("Red_Cap").skin_lookup_id, item("Cap").legacy_id);
    assert!(item("Sticky_Bomb").throwable().unwrap().sticky && item("Impact_Grenade").throwable().unwrap().impact);
    assert!(item("Thermite").blast().unwrap().penetrates_buildables);
    assert_eq!(item("Flashbang").throwable().unwrap().payload, Payload::Flash);
    assert!(matches!(item("Smoke").throwable().unwrap().payload, Payload::Distraction { smoke_radius: 6.0, .. }));
    assert_eq!(item("Mannequin").buildable().unwrap().role, Role::Mannequin);
}

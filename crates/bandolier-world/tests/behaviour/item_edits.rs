//! Editing an item where it is.

use bandolier::items::Rgb;

use crate::prelude::*;

const RED: Rgb = Rgb([200, 0, 0]);

#[test]
fn an_item_is_edited_in_any_place_and_the_change_is_listed() {
    let (mut sim, ash) = Sim::solo();
    let (chest, dummy) = (sim.chest(&[("Beans", 1)]), sim.build("Mannequin", vec3(0.0, 1.0, 2.0), Some(ash)));
    sim.hold(ash, "Helmet");
    sim.act(ash, Command::Mannequin(dummy, MannequinAction::Add));
    sim.dress(ash, &["Hoodie"]);
    sim.give(ash, "Frag", 2);
    let lying = sim.game.engine.add_to_ground(item("Beans"), 1, x(-2.0));
    sim.run(2);

    let places = [
        (ItemPlace::Carried(ash, item("Frag").into()), Change::Inventory(ash)),
        (ItemPlace::Worn(ash, Slot::Shirt), Change::Outfit(ash)),
        (ItemPlace::Placed(chest), Change::Placed(chest)),
        (ItemPlace::Mannequin(dummy, Slot::Hat), Change::Placed(dummy)),
        (ItemPlace::Stored(chest, item("Beans").into()), Change::Storage(chest)),
        (ItemPlace::Ground(lying), Change::Ground(lying)),
    ];
    for (place, change) in places {
        sim.game.engine.edit_item(place, |item| item.state.set_dye(RED)).unwrap().unwrap();
        sim.tick();
        assert_eq!(sim.game.engine.item(place).unwrap().state.dye(), Some(RED));
        assert!(sim.game.engine.changes().contains(&change), "{place:?}");
    }
    assert_eq!(seen!(sim, Event::GarmentChanged { garment, .. } => garment.item.state.dye()), [Some(RED)]);
}

#[test]
fn an_edit_can_not_make_or_destroy_an_item() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Daypack", 1);
    let bag = ItemPlace::Carried(ash, item("Daypack").into());
    let edits: [fn(&mut Item); 2] =
        [|it| it.id = item("Rucksack"), |it| it.contents = [Packed::new(item("Frag"), 1)].into()];
    assert_eq!(edits.map(|edit| sim.game.engine.edit_item(bag, edit)), [Err(Refusal::Invalid); 2]);
    assert_eq!(sim.game.engine.item(bag), Ok(&item("Daypack").into()));
    assert_eq!(sim.game.engine.edit_item(ItemPlace::Worn(ash, Slot::Hat), |_| {}), Err(Refusal::EmptySlot));
}

//! Wearing, swapping and taking off.

use crate::prelude::*;

const ONE_PER_SLOT: [&str; 7] = ["Hoodie", "Jeans", "Cap", "Daypack", "Vest", "Bandana", "Goggles"];

#[test]
fn each_of_the_seven_slots_is_set_when_the_use_ends_with_quality_and_state() {
    for (slot, name) in Slot::ALL.into_iter().zip(ONE_PER_SLOT) {
        let (mut sim, ash) = Sim::solo();
        sim.apply(Input::Give(ash, marked(name, 42), 1));
        sim.hold(ash, name);
        sim.act(ash, Primary);
        sim.run(50);
        assert_eq!((sim.worn(ash, slot), sim.count(ash, name)), (None, 1));
        sim.tick();
        assert_eq!((sim.worn(ash, slot), sim.count(ash, name)), (Some(name), 0));
        let updates = seen!(sim, Event::Worn { slot, garment, effect, .. } => (slot, garment.item, effect));
        assert_eq!(updates, [(slot, marked(name, 42), true)]);
    }
}

#[test]
fn the_hands_end_empty_even_with_a_spare() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Cap", 2);
    sim.use_item(ash, "Cap");
    assert_eq!((sim.phase(ash), sim.count(ash, "Cap")), (None, 1));
}

#[test]
fn the_old_garment_goes_to_the_inventory() {
    let (mut sim, ash) = Sim::solo();
    sim.game.engine.dress(ash, marked("Cap", 1)).unwrap();
    sim.use_item(ash, "Helmet");
    assert_eq!(sim.carried(ash, "Cap").stack.item, marked("Cap", 1));
    assert_eq!(seen!(sim, Event::Worn { effect, .. } => effect), [false, true]);
}

#[test]
fn the_old_garment_can_land_inside_the_new_one() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Field_Jacket"]);
    sim.give(ash, "Hoodie", 1);
    sim.give(ash, "Beans", 11);
    sim.use_item(ash, "Hoodie");
    assert_eq!(sim.carried(ash, "Field_Jacket").cell.page, Page::Shirt);
}

#[test]
fn the_old_garment_drops_if_nothing_has_room() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Helmet"]);
    sim.give(ash, "Beanie", 1);
    sim.fill(ash);
    sim.use_item(ash, "Beanie");
    assert_eq!(
        seen!(sim, Event::Dropped { item, reason, .. } => (item, reason)),
        [(item("Helmet"), DropReason::NoRoom)]
    );
}

#[test]
fn a_shrinking_page_is_repacked_and_only_the_rest_drops() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Daypack"]);
    sim.give(ash, "Satchel", 1);
    let beans: Vec<_> = (0..31).map(|mark| marked("Beans", mark)).collect();
    beans.iter().for_each(|bean| sim.apply(Input::Give(ash, bean.clone(), 1)));
    sim.use_item(ash, "Satchel");

    // Of the 12 that stick out of the satchel, 4 fit where it lay.
    assert_eq!((sim.count(ash, "Beans"), sim.on_ground("Beans"), sim.on_ground("Daypack")), (23, 8, 1));
    assert_eq!((ticks!(sim, Event::Moved { .. }).len(), ticks!(sim, Event::Dropped { .. }).len()), (4, 9));
    let carried = sim.player(ash).inventory().iter().map(|carried| &carried.stack.item);
    let all: Vec<_> = carried.chain(sim.game.engine.ground().map(|ground| &ground.stack.item)).collect();
    assert!(beans.iter().all(|bean| all.contains(&bean)));
}

#[test]
fn taking_off_is_instant_and_silent_and_leaves_a_use_alone() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Vest"]);
    sim.hold(ash, "Frag");
    sim.act(ash, Primary);
    sim.log.clear();
    sim.act(ash, TakeOff(Slot::Vest));
    assert_eq!((sim.worn(ash, Slot::Vest), sim.count(ash, "Vest")), (None, 1));
    assert_eq!(sim.player(ash).inventory().size(Page::Vest).width, 0);
    assert!(matches!(sim.game.events(), [Event::TookOff { slot: Slot::Vest, effect: true, .. }]));
    assert_eq!(sim.send(ash, TakeOff(Slot::Vest)), Err(Refusal::EmptySlot));
    until!(sim, Event::Thrown { .. });
}

#[test]
fn taking_off_the_bag_that_holds_the_item_in_use_cancels_it_or_is_refused() {
    for (ticks, outcome, left) in [(10, Ok(()), 2), (40, Err(Refusal::Busy), 1)] {
        let (mut sim, ash) = Sim::solo();
        sim.dress(ash, &["Satchel"]);
        sim.give(ash, "Frag", 2);
        sim.act(ash, Command::Move(item("Frag").into(), cell(Page::Backpack, 0, 0)));
        sim.hold(ash, "Frag");
        sim.act(ash, Primary);
        sim.run(ticks);
        assert_eq!(sim.send(ash, TakeOff(Slot::Backpack)), outcome);
        sim.run(60);
        assert_eq!(sim.count(ash, "Frag"), left);
    }
}

#[test]
fn what_is_not_clothing_is_consumed_and_nothing_is_worn() {
    let (mut sim, ash) = Sim::solo();
    sim.use_item(ash, "Pie");
    assert_eq!((sim.count(ash, "Pie"), sim.player(ash).outfit().iter().count()), (0, 0));
    assert_eq!(seen!(sim, Event::ItemDestroyed { reason, .. } => reason), [DestroyReason::Unwearable]);
    assert!(!CATALOG.warnings(item("Pie")).is_empty());
}

#[test]
fn a_game_can_dress_only_an_empty_slot_with_clothing() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Cap"]);
    assert_eq!(sim.game.engine.dress(ash, item("Helmet")), Err(Refusal::SlotTaken));
    assert_eq!(sim.game.engine.dress(ash, item("Frag")), Err(Refusal::NotClothing));
}

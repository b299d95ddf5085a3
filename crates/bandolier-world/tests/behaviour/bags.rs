//! The rules for containers that are off by default: bags that keep their contents, wear, and one cell for each item.

use crate::prelude::*;

/// Ash wears a daypack with three marked grenades in it.
fn packed(edit: impl FnOnce(&mut Rules)) -> (Sim, PlayerId) {
    let mut sim = Sim::with(|rules| {
        rules.bags_keep_contents = true;
        edit(rules);
    });
    let ash = sim.join("ash", Vec3::ZERO);
    sim.dress(ash, &["Daypack"]);
    sim.apply(Input::Give(ash, marked("Frag", 7), 3));
    sim.act(ash, Command::Move(item("Frag").into(), cell(Page::Backpack, 3, 2)));
    (sim, ash)
}

fn inside(bag: &Item) -> Vec<(Item, u16)> {
    bag.contents.iter().map(|packed| (packed.item(), packed.count)).collect()
}

#[test]
fn a_bag_takes_its_contents_to_its_next_wearer() {
    let (mut sim, ash) = packed(|_| {});
    let bo = sim.join("bo", x(1.0));
    sim.act(ash, TakeOff(Slot::Backpack));
    assert_eq!(inside(&sim.carried(ash, "Daypack").stack.item), [(marked("Frag", 7), 3)]);
    sim.act(ash, Command::Drop(item("Daypack").into()));
    let lying = sim.game.engine.ground().next().unwrap();
    assert!(lying.stack.item.is_packed() && !lying.public().stack.item.is_packed());

    sim.act(bo, PickUp(lying.stack.id));
    sim.use_item(bo, "Daypack");
    let Carried { stack, cell: at, .. } = sim.carried(bo, "Frag");
    assert_eq!((&stack.item, stack.count, *at), (&marked("Frag", 7), 3, cell(Page::Backpack, 3, 2)));
    assert_eq!(sim.count(ash, "Frag"), 0);
}

#[test]
fn without_the_rule_a_bag_comes_off_empty() {
    let (mut sim, ash) = packed(|rules| rules.bags_keep_contents = false);
    sim.act(ash, TakeOff(Slot::Backpack));
    assert_eq!((sim.count(ash, "Frag"), sim.carried(ash, "Daypack").stack.item.is_packed()), (3, false));
}

#[test]
fn a_full_bag_goes_in_a_chest_but_in_no_bag() {
    let (mut sim, ash) = packed(|_| {});
    sim.act(ash, TakeOff(Slot::Backpack));
    sim.dress(ash, &["Rucksack"]);
    let (bag, chest) = (item("Daypack").into(), sim.chest(&[]));
    assert_eq!(sim.send(ash, Command::Move(bag, cell(Page::Backpack, 0, 0))), Err(Refusal::NotAccepted));
    sim.act(ash, Command::Store(chest, bag, None));
    while sim.game.engine.give(ash, item("Beans"), 1).is_ok()
        && sim.player(ash).inventory().iter().all(|it| it.cell.page == Page::Hands)
    {}
    assert_eq!(sim.send(ash, Command::Take(chest, bag, None)), Err(Refusal::NoRoom));
}

#[test]
fn a_bag_that_is_destroyed_accounts_for_its_contents() {
    let (mut sim, ash) = packed(|rules| rules.ground_lifetime = Millis(100));
    sim.act(ash, TakeOff(Slot::Backpack));
    sim.act(ash, Command::Drop(item("Daypack").into()));
    sim.run(10);
    let destroyed = seen!(sim, Event::ItemDestroyed { item, count, .. } => (item, count));
    assert_eq!(destroyed, [(item("Daypack"), 1), (item("Frag"), 3)]);
}

#[test]
fn what_can_not_be_dropped_stays_out_of_a_bag_that_comes_off() {
    let (mut sim, ash) = packed(|_| {});
    sim.give(ash, "Glued", 1);
    sim.act(ash, Command::Move(item("Glued").into(), cell(Page::Backpack, 0, 0)));
    sim.act(ash, TakeOff(Slot::Backpack));
    assert_eq!((sim.count(ash, "Glued"), sim.carried(ash, "Daypack").stack.item.contents.len()), (1, 1));
}

#[test]
fn clothes_wear_out_by_what_they_stop_and_only_under_the_rule() {
    // 4 m from a grenade, half of 175 arrives. The vest is one of four slots and stops 25% there. The satchel stops nothing.
    for (wear, left) in [(0.0, 100), (2.0, 89)] {
        let mut sim = Sim::with(|rules| rules.clothing_wear = wear);
        let ash = sim.join("ash", Vec3::ZERO);
        sim.dress(ash, &["Vest", "Satchel"]);
        sim.game.engine.set_off(item("Grenade"), x(4.0), None);
        sim.tick();
        let quality = |slot| sim.game.engine.item(ItemPlace::Worn(ash, slot)).unwrap().quality.percent();
        assert_eq!([quality(Slot::Vest), quality(Slot::Backpack)], [left, 100]);
        assert_eq!(ticks!(sim, Event::GarmentChanged { .. }).len(), usize::from(wear > 0.0));
    }
}

#[test]
fn with_one_cell_for_each_item_a_page_is_a_list_of_slots() {
    let mut sim = Sim::with(|rules| rules.one_cell_items = true);
    let (ash, chest) = (sim.join("ash", Vec3::ZERO), sim.chest(&[("Rucksack", 24)]));
    sim.give(ash, "Rucksack", 15);
    assert_eq!(sim.game.engine.give(ash, item("Beans"), 1), Err(Refusal::NoRoom));
    assert_eq!(sim.game.engine.give_to_storage(chest, item("Beans"), 1), Err(Refusal::NoRoom));
}

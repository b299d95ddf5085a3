//! The grid, stacks, dropping and picking up.

use crate::prelude::*;

fn last_dropped(sim: &Sim) -> (StackId, Vec3) {
    seen!(sim, Event::Dropped { stack, at, .. } => (stack, at)).pop().expect("something should have dropped")
}

#[test]
fn the_hands_hold_five_by_three_and_a_gift_is_all_or_nothing() {
    let (mut sim, ash) = Sim::solo();
    assert_eq!(sim.game.engine.give(ash, item("Beans"), 16), Err(Refusal::NoRoom));
    assert_eq!(sim.game.engine.give(ash, item("Beans"), u32::MAX), Err(Refusal::NoRoom));
    assert_eq!(sim.count(ash, "Beans"), 0);
    sim.give(ash, "Beans", 15);
    let last = sim.player(ash).inventory().iter().last().unwrap();
    assert_eq!((last.cell, last.stack.id), (cell(Page::Hands, 4, 2), StackId(15)));
}

#[test]
fn pages_fill_in_order() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Jeans", "Shirt", "Vest", "Satchel"]);
    sim.fill(ash);
    let pages: Vec<_> = sim.player(ash).inventory().iter().map(|carried| carried.cell.page).collect();
    let runs: Vec<_> = pages.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect();
    assert_eq!(runs, [(Page::Hands, 15), (Page::Backpack, 8), (Page::Vest, 12), (Page::Shirt, 3), (Page::Pants, 8)]);
}

#[test]
fn an_item_is_turned_before_the_next_page_is_tried() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Rucksack"]);
    sim.give(ash, "Plank", 4);
    let cells: Vec<_> = sim.player(ash).inventory().iter().map(|carried| carried.cell).collect();
    let turned = |y| Cell { rotated: true, ..cell(Page::Hands, 0, y) };
    assert_eq!(cells, [turned(0), turned(1), turned(2), cell(Page::Backpack, 0, 0)]);
}

#[test]
fn only_identical_items_stack_and_only_up_to_the_stack_size() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Frag", 3);
    sim.apply(Input::Give(ash, marked("Frag", 1), 1));
    sim.give(ash, "Frag", 3);
    assert_eq!(sim.player(ash).inventory().iter().map(|it| it.stack.count).collect::<Vec<_>>(), [4, 1, 2]);
}

#[test]
fn a_move_needs_free_cells_within_the_page() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Beans", 1);
    sim.give(ash, "Helmet", 1);
    let to = |cell| Command::Move(item("Helmet").into(), cell);
    for bad in
        [(Page::Hands, 0, 0), (Page::Hands, 4, 0), (Page::Hands, 1, 2), (Page::Hands, 255, 255), (Page::Vest, 0, 0)]
    {
        assert_eq!(sim.send(ash, to(cell(bad.0, bad.1, bad.2))), Err(Refusal::NoRoom));
    }
    sim.act(ash, to(cell(Page::Hands, 2, 1)));
    assert_eq!(sim.carried(ash, "Helmet").cell, cell(Page::Hands, 2, 1));
}

#[test]
fn a_move_onto_an_equal_stack_tops_it_up() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Frag", 7);
    sim.act(ash, Command::Move(item("Frag").into(), cell(Page::Hands, 1, 0)));
    assert_eq!(sim.player(ash).inventory().iter().map(|it| it.stack.count).collect::<Vec<_>>(), [3, 4]);
}

#[test]
fn a_dropped_item_lands_ahead_stays_and_is_picked_up_byte_for_byte() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(2.0));
    sim.apply(Input::Give(ash, marked("Frag", 7), 3));
    sim.act(ash, Command::Drop(item("Frag").into()));
    let (stack, at) = last_dropped(&sim);
    assert_near(at, x(0.5), 1e-5);

    sim.run(31_000);
    sim.act(bo, PickUp(stack));
    assert_eq!((&sim.carried(bo, "Frag").stack.item, sim.count(bo, "Frag")), (&marked("Frag", 7), 3));
    assert_eq!(sim.send(ash, PickUp(stack)), Err(Refusal::Gone));
}

#[test]
fn nothing_is_dropped_or_picked_up_through_a_wall() {
    let (mut sim, ash) = Sim::solo();
    sim.thin_wall(0.4);
    sim.give(ash, "Beans", 1);
    sim.act(ash, Command::Drop(item("Beans").into()));
    assert!(last_dropped(&sim).1.x < 0.4);

    let (behind, far) = (x(1.0), x(-3.8));
    for (at, refusal) in [(behind, Refusal::Obstructed), (far, Refusal::OutOfReach)] {
        let stack = sim.game.engine.add_to_ground(item("Beans"), 1, at);
        assert_eq!(sim.send(ash, PickUp(stack)), Err(refusal));
    }
}

#[test]
fn a_pick_up_takes_what_fits_and_leaves_the_rest() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Frag", 1);
    sim.fill(ash);
    let stack = sim.game.engine.add_to_ground(item("Frag"), 4, x(1.0));
    sim.act(ash, PickUp(stack));
    assert_eq!((sim.count(ash, "Frag"), sim.on_ground("Frag")), (4, 1));
    assert_eq!(sim.send(ash, PickUp(stack)), Err(Refusal::NoRoom));
    assert_eq!(sim.game.engine.changes(), []);
}

#[test]
fn an_item_can_forbid_dropping() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Glued", 1);
    assert_eq!(sim.send(ash, Command::Drop(item("Glued").into())), Err(Refusal::NotDroppable));
}

#[test]
fn a_cosmetic_never_enters_an_inventory_or_a_slot() {
    let (mut sim, ash) = Sim::solo();
    assert_eq!(sim.game.engine.give(ash, item("Crown"), 1), Err(Refusal::Cosmetic));
    assert_eq!(sim.game.engine.dress(ash, item("Crown")), Err(Refusal::Cosmetic));
    let stack = sim.game.engine.add_to_ground(item("Crown"), 1, x(1.0));
    assert_eq!(sim.send(ash, PickUp(stack)), Err(Refusal::Cosmetic));
}

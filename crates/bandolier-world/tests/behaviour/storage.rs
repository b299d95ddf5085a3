//! Chests: who may open one, what moves, and what becomes of its contents.

use Command::{Arrange, Close, Open, Store, Take};

use crate::prelude::*;

fn any(name: &str) -> Which {
    item(name).into()
}

fn sees(sim: &Sim, player: PlayerId, name: &str) -> Option<u32> {
    sim.player(player).open_storage().map(|open| open.contents.count(item(name)))
}

#[test]
fn a_stack_goes_in_and_comes_out_byte_for_byte() {
    let (mut sim, ash) = Sim::solo();
    let chest = sim.chest(&[]);
    sim.apply(Input::Give(ash, marked("Frag", 7), 2));
    sim.act(ash, Store(chest, any("Frag"), Some(cell(Page::Storage, 5, 3))));
    assert_eq!((sim.count(ash, "Frag"), sim.stored(chest, "Frag")), (0, 2));

    sim.act(ash, Arrange(chest, any("Frag"), cell(Page::Storage, 1, 1)));
    assert_eq!(sim.game.engine.placed(chest).unwrap().stored().next().unwrap().cell, cell(Page::Storage, 1, 1));
    sim.act(ash, Take(chest, any("Frag"), Some(cell(Page::Hands, 4, 2))));
    let Carried { stack, cell: at, .. } = sim.carried(ash, "Frag");
    assert_eq!((&stack.item, stack.count, *at), (&marked("Frag", 7), 2, cell(Page::Hands, 4, 2)));
    assert_eq!(seen!(sim, Event::Stored { count, .. } | Event::Taken { count, .. } => count), [2, 2]);
}

#[test]
fn only_what_fits_moves() {
    let (mut sim, ash) = Sim::solo();
    let chest = sim.chest(&[("Pebble", 30)]);
    sim.give(ash, "Pebble", 45);
    sim.fill(ash);
    sim.act(ash, Take(chest, any("Pebble"), None));
    assert_eq!((sim.count(ash, "Pebble"), sim.stored(chest, "Pebble")), (50, 25));
    assert_eq!(sim.send(ash, Take(chest, any("Pebble"), None)), Err(Refusal::NoRoom));

    while sim.game.engine.give_to_storage(chest, item("Beans"), 1).is_ok() {}
    let beans = (sim.count(ash, "Beans"), sim.stored(chest, "Beans"));
    assert_eq!(sim.send(ash, Store(chest, any("Beans"), None)), Err(Refusal::NoRoom));
    assert_eq!((sim.count(ash, "Beans"), sim.stored(chest, "Beans")), beans);
}

#[test]
fn two_players_who_grab_one_stack_get_one_between_them() {
    let (mut sim, ash) = Sim::solo();
    let (bo, chest) = (sim.join("bo", x(4.0)), sim.chest(&[("Frag", 3)]));
    let stack = sim.game.engine.placed(chest).unwrap().stored().next().unwrap().stack.id;
    sim.game.submit(ash, Take(chest, stack.into(), None));
    assert_eq!(sim.send(bo, Take(chest, stack.into(), None)), Err(Refusal::Gone));
    assert_eq!([sim.count(ash, "Frag"), sim.count(bo, "Frag"), sim.stored(chest, "Frag")], [3, 0, 0]);
}

#[test]
fn only_those_who_have_it_open_see_inside_and_they_see_each_change() {
    let (mut sim, ash) = Sim::solo();
    let (bo, chest) = (sim.join("bo", x(4.0)), sim.chest(&[("Frag", 3)]));
    sim.act(ash, Open(chest));
    assert_eq!([sees(&sim, ash, "Frag"), sees(&sim, bo, "Frag")], [Some(3), None]);
    assert_eq!(sim.game.engine.placed(chest).unwrap().public().storage, None);
    sim.act(bo, Take(chest, any("Frag"), None));
    assert_eq!(sees(&sim, ash, "Frag"), Some(0));
    sim.act(ash, Close);
    assert_eq!(sees(&sim, ash, "Frag"), None);
}

#[test]
fn it_closes_once_when_its_opener_can_no_longer_reach_it() {
    let endings: [fn(&mut Sim, PlayerId, BodyId); 5] = [
        |sim, ash, _| sim.teleport(ash, x(-9.0)),
        |sim, _, _| _ = sim.thin_wall(1.0),
        |sim, ash, _| sim.kill(ash),
        |sim, ash, _| sim.apply(Input::Leave(ash)),
        |sim, _, chest| sim.hurt(chest, TargetKind::Barricade, 9000),
    ];
    for (index, end) in endings.into_iter().enumerate() {
        let (mut sim, ash) = Sim::solo();
        let chest = sim.chest(&[]);
        sim.act(ash, Open(chest));
        end(&mut sim, ash, chest);
        sim.run(3);
        assert_eq!((ticks!(sim, Event::Closed { .. }).len(), sees(&sim, ash, "Frag")), (1, None), "{index}");
    }
}

#[test]
fn every_way_in_needs_reach_sight_and_a_key() {
    let ways = |chest| {
        [
            Open(chest),
            Store(chest, any("Beans"), None),
            Take(chest, any("Frag"), None),
            Arrange(chest, any("Frag"), cell(Page::Storage, 2, 2)),
        ]
    };
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", Vec3::Z * 30.0);
    sim.set_group(bo, 5);
    sim.give(ash, "Beans", 1);
    sim.thin_wall(-1.0);
    let cases = [
        (sim.build("Chest", vec3(9.0, 0.4, 0.0), None), Refusal::OutOfReach),
        (sim.build("Chest", vec3(-2.0, 0.4, 0.0), None), Refusal::Obstructed),
        (sim.build("Strongbox", vec3(0.0, 0.6, 2.0), Some(bo)), Refusal::NotOwned),
        (sim.build("Sandbag", vec3(0.0, 0.5, -2.0), None), Refusal::NotStorage),
        (BodyId(9999), Refusal::Gone),
    ];
    for (chest, reason) in cases {
        _ = sim.game.engine.give_to_storage(chest, item("Frag"), 1);
        assert_eq!(ways(chest).map(|command| sim.send(ash, command)), [Err(reason); 4]);
    }
    sim.set_group(ash, 5);
    assert_eq!(ways(cases[2].0)[..3].iter().try_for_each(|&command| sim.send(ash, command)), Ok(()));
}

#[test]
fn a_veto_on_opening_has_no_way_round_it() {
    struct Sealed;
    impl Hooks for Sealed {
        fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
            if matches!(attempt, Attempt::Open { .. }) { Verdict::Veto } else { Verdict::Allow }
        }
    }
    let (mut sim, ash) = Sim::solo();
    let chest = sim.chest(&[("Frag", 1)]);
    sim.hooks = Box::new(Sealed);
    sim.give(ash, "Beans", 1);
    for command in [Open(chest), Store(chest, any("Beans"), None), Take(chest, any("Frag"), None)] {
        assert_eq!(sim.send(ash, command), Err(Refusal::Vetoed));
    }
    assert_eq!((sim.count(ash, "Beans"), sim.stored(chest, "Frag")), (1, 1));
}

#[test]
fn what_can_not_be_dropped_can_not_be_stored_and_storing_the_held_stack_puts_it_away() {
    let (mut sim, ash) = Sim::solo();
    let chest = sim.chest(&[]);
    sim.give(ash, "Glued", 1);
    assert_eq!(sim.send(ash, Store(chest, any("Glued"), None)), Err(Refusal::NotDroppable));
    sim.hold(ash, "Frag");
    sim.act(ash, Store(chest, any("Frag"), None));
    assert_eq!(
        (sim.phase(ash), seen!(sim, Event::PutAway { reason, .. } => reason)),
        (None, vec![PutAwayReason::Moved])
    );
}

#[test]
fn destroyed_it_spills_and_it_is_salvaged_only_when_empty() {
    let (mut sim, ash) = Sim::solo();
    let chest = sim.chest(&[("Frag", 3), ("Rucksack", 1)]);
    sim.hurt(chest, TargetKind::Barricade, 9000);
    assert_eq!((sim.on_ground("Frag"), sim.on_ground("Rucksack")), (3, 1));
    assert_eq!(seen!(sim, Event::Dropped { reason, .. } => reason), [DropReason::Spilled; 2]);

    let chest = sim.build("Chest", vec3(-2.0, 0.4, 0.0), Some(ash));
    sim.game.engine.give_to_storage(chest, item("Beans"), 1).unwrap();
    assert_eq!(sim.send(ash, Salvage(chest)), Err(Refusal::NotEmpty));
    sim.act(ash, Take(chest, any("Beans"), None));
    sim.act(ash, Salvage(chest));
    assert_eq!((sim.count(ash, "Chest"), sim.count(ash, "Beans")), (1, 1));
}

#[test]
fn loot_is_given_whole_or_not_at_all() {
    let (mut sim, _) = Sim::solo();
    let chest = sim.chest(&[("Rucksack", 1)]);
    assert_eq!(sim.game.engine.give_to_storage(chest, item("Rucksack"), 2), Err(Refusal::NoRoom));
    assert_eq!(sim.game.engine.take_from_storage(chest, item("Rucksack"), 9), Ok((item("Rucksack").into(), 1)));
    sim.tick();
    assert_eq!(seen!(sim, Event::ItemDestroyed { count, reason, .. } => (count, reason)), [(1, DestroyReason::Taken)]);
}

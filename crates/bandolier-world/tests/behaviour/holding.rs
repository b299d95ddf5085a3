//! The equip phase, timers, and what cancels a use.

use crate::prelude::*;

#[test]
fn default_lengths_give_the_documented_ticks() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Frag", 1);
    sim.act(ash, Equip(item("Frag").into()));
    sim.run_to(25);
    sim.act(ash, Primary);
    sim.run_to(200);
    assert_eq!(ticks!(sim, Event::Equipped { .. }), [0]);
    assert_eq!(ticks!(sim, Event::Ready { .. }), [21]);
    assert_eq!(ticks!(sim, Event::UseStarted { action: Action::Swing(Swing::Strong), .. }), [25]);
    assert_eq!(ticks!(sim, Event::Thrown { .. }), [56]);
    assert_eq!(ticks!(sim, Event::UseEnded { .. }), [76]);
    assert_eq!(ticks!(sim, Event::Exploded(_)), [182]);
}

#[test]
fn a_press_is_refused_until_the_ready_tick_and_is_not_queued() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Cap", 1);
    sim.act(ash, Equip(item("Cap").into()));
    while sim.now() < 21 {
        assert_eq!(sim.send(ash, Primary), Err(Refusal::Equipping));
    }
    assert_eq!(sim.act(ash, Primary), 21);
    assert_eq!(ticks!(sim, Event::Ready { .. } | Event::UseStarted { .. }), [21, 21]);
}

#[test]
fn each_item_has_its_own_lengths_and_zero_means_the_next_tick() {
    for (name, equip, wear) in [("Instant_Hat", 1, 1), ("Slow_Hat", 6, 101), ("Cap", 21, 51)] {
        let (mut sim, ash) = Sim::solo();
        sim.hold(ash, name);
        assert_eq!(ticks!(sim, Event::Ready { .. }), [equip]);
        let pressed = sim.act(ash, Primary);
        assert_eq!(until!(sim, Event::Worn { .. }), pressed + wear);
    }
}

#[test]
fn release_and_end_can_share_a_tick() {
    let (mut sim, ash) = Sim::solo();
    sim.hold(ash, "Snap");
    let pressed = sim.act(ash, Primary);
    sim.run(5);
    assert_eq!(ticks!(sim, Event::Thrown { .. } | Event::UseEnded { .. }), [pressed + 1; 2]);
    assert_eq!(ticks!(sim, Event::Exploded(_)), [pressed + 2]);
}

#[test]
fn a_flood_of_presses_neither_hurries_nor_repeats_a_use() {
    let (mut sim, ash) = Sim::solo();
    sim.hold(ash, "Cap");
    let pressed = sim.act(ash, Primary);
    for _ in 0..51 {
        (0..10).for_each(|_| sim.game.submit(ash, Primary));
        assert_eq!(sim.send(ash, Secondary), Err(Refusal::Busy));
    }
    assert_eq!(ticks!(sim, Event::UseStarted { .. } | Event::Worn { .. }), [pressed, pressed + 51]);
}

#[test]
fn refusals_name_their_reason() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Beans", 1);
    assert_eq!(sim.send(ash, Primary), Err(Refusal::EmptyHands));
    assert_eq!(sim.send(ash, PutAway), Err(Refusal::EmptyHands));
    assert_eq!(sim.send(ash, Equip(item("Cap").into())), Err(Refusal::NotCarried));
    assert_eq!(sim.send(ash, Equip(StackId(u64::MAX).into())), Err(Refusal::NotCarried));
    assert_eq!(sim.send(ash, Equip(item("Beans").into())), Err(Refusal::NotEquippable));
    assert_eq!(sim.send(PlayerId(u32::MAX), Primary), Err(Refusal::Absent));
    for aim in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY] {
        assert_eq!(sim.send(ash, Aim(aim)), Err(Refusal::BadAim));
    }
    assert_eq!(sim.player(ash).aim(), Vec3::X);

    sim.hold(ash, "Cap");
    assert_eq!(sim.send(ash, Secondary), Err(Refusal::NoSuchAction));
    assert_eq!(sim.send(ash, Select(BodyId(1))), Err(Refusal::NoSuchAction));
    sim.kill(ash);
    assert_eq!(sim.send(ash, Primary), Err(Refusal::Dead));
    sim.apply(Input::Leave(ash));
    assert_eq!(sim.send(ash, Aim(Vec3::Y)), Err(Refusal::Absent));
}

#[test]
fn equipping_what_is_held_changes_nothing() {
    let (mut sim, ash) = Sim::solo();
    sim.hold(ash, "Cap");
    sim.act(ash, Primary);
    sim.act(ash, Equip(item("Cap").into()));
    assert_eq!((sim.game.events(), sim.phase(ash)), (&[][..], Some(Phase::Using(Action::Wear))));
}

type Interruption = fn(&mut Sim, PlayerId, Which) -> Result<(), Refusal>;

const BY_COMMAND: [(PutAwayReason, Interruption); 4] = [
    (PutAwayReason::Requested, |sim, ash, _| sim.send(ash, PutAway)),
    (PutAwayReason::Switched, |sim, ash, _| sim.send(ash, Equip(item("Bandage").into()))),
    (PutAwayReason::Moved, |sim, ash, held| sim.send(ash, Command::Move(held, cell(Page::Hands, 3, 1)))),
    (PutAwayReason::Dropped, |sim, ash, held| sim.send(ash, Command::Drop(held))),
];

const BY_FATE: [(PutAwayReason, Interruption); 2] = [
    (PutAwayReason::Died, |sim, ash, _| {
        sim.kill(ash);
        Ok(())
    }),
    (PutAwayReason::Disconnected, |sim, ash, _| sim.game.apply(Input::Leave(ash))),
];

#[test]
fn an_interruption_on_the_last_tick_before_the_commit_point_loses_nothing_and_is_reported_once() {
    for (name, commit) in [("Cap", 51), ("Frag", 31), ("Charge", 51)] {
        for (reason, interrupt) in BY_COMMAND.into_iter().chain(BY_FATE) {
            let (mut sim, ash) = Sim::solo();
            sim.give(ash, "Bandage", 1);
            sim.hold(ash, name);
            sim.act(ash, Aim(vec3(1.0, -1.0, 0.0)));
            let pressed = sim.act(ash, Primary);
            sim.run_to(pressed + commit);
            assert_eq!(interrupt(&mut sim, ash, item(name).into()), Ok(()));
            sim.run(100);

            assert_eq!(seen!(sim, Event::PutAway { reason, .. } => reason), [reason]);
            assert_eq!(seen!(sim, Event::UseCancelled { item, .. } => item), [item(name)]);
            assert_eq!(ticks!(sim, Event::Worn { .. } | Event::Thrown { .. } | Event::Placed { .. }), NEVER);
            assert_eq!(sim.count(ash, name) + sim.on_ground(name), 1, "{name}, {reason:?}");
        }
    }
}

#[test]
fn after_the_commit_point_the_item_stays_in_hand_until_the_use_ends() {
    for (name, commit) in [("Frag", 31), ("Detonator", 0)] {
        let (mut sim, ash) = Sim::solo();
        sim.give(ash, "Bandage", 1);
        sim.give(ash, name, 2);
        sim.hold(ash, name);
        let pressed = sim.act(ash, Primary);
        sim.run(commit);
        for (_, interrupt) in BY_COMMAND {
            assert_eq!(interrupt(&mut sim, ash, item(name).into()), Err(Refusal::Busy));
        }
        sim.act(ash, Command::Drop(item("Bandage").into()));
        assert_eq!(until!(sim, Event::UseEnded { .. }), pressed + 51);
        sim.act(ash, PutAway);
    }
}

#[test]
fn using_an_item_up_puts_it_away_once() {
    for name in ["Cap", "Frag", "Charge"] {
        let (mut sim, ash) = Sim::solo();
        sim.act(ash, Aim(vec3(1.0, -1.0, 0.0)));
        sim.use_item(ash, name);
        assert_eq!(seen!(sim, Event::PutAway { reason, .. } => reason), [PutAwayReason::Consumed]);
        assert_eq!((sim.phase(ash), sim.count(ash, name)), (None, 0));
        assert_eq!(ticks!(sim, Event::UseCancelled { .. }), NEVER);
    }
}

#[test]
fn what_the_game_takes_leaves_the_hand() {
    for (name, ticks_in_use) in [("Cap", 10), ("Frag", 10), ("Detonator", 10)] {
        let (mut sim, ash) = Sim::solo();
        sim.hold(ash, name);
        sim.act(ash, Primary);
        sim.run(ticks_in_use);
        assert_eq!(sim.game.engine.take(ash, item(name), 5), Ok((item(name).into(), 1)));
        sim.run(60);
        assert_eq!(sim.phase(ash), None, "{name}");
        assert_eq!(seen!(sim, Event::ItemDestroyed { reason, .. } => reason), [DestroyReason::Taken]);
    }
}

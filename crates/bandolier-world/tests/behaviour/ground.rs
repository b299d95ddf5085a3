//! Stacks that lie in the world.

use crate::prelude::*;

/// A floor whose top is at `height`.
fn storey(sim: &mut Sim, height: f32, owner: Option<PlayerId>) -> BodyId {
    let thickness = CATALOG[item("Wood_Floor")].buildable().expect("a floor should be a buildable").size.y;
    sim.build("Wood_Floor", Vec3::Y * (height - thickness / 2.0), owner)
}

#[track_caller]
fn assert_height(sim: &Sim, stack: StackId, height: f32) {
    assert_about(sim.game.engine.ground_stack(stack).expect("the stack should exist").at.y, height, 1e-4);
}

#[test]
fn a_stack_falls_one_storey_at_a_time_as_its_floors_are_destroyed() {
    let mut sim = Sim::new();
    let (upper, lower) = (storey(&mut sim, 8.0, None), storey(&mut sim, 4.0, None));
    let stack = sim.game.engine.add_to_ground(marked("Frag", 7), 3, Vec3::Y * 8.0);
    for (floor, height) in [(upper, 4.0), (lower, 0.0)] {
        sim.hurt(floor, TargetKind::Structure, 1000);
        assert_height(&sim, stack, height);
        assert!(sim.game.engine.changes().contains(&Change::Ground(stack)));
    }
    assert_eq!(seen!(sim, Event::Fell { stack, at, .. } => (stack, at.y.round())), [(stack, 4.0), (stack, 0.0)]);
    assert_eq!(
        sim.game.engine.ground_stack(stack).unwrap().stack,
        Stack { id: stack, item: marked("Frag", 7), count: 3 }
    );
}

#[test]
fn what_a_player_drops_by_dying_falls_with_the_floor_in_either_order() {
    for floor_first in [false, true] {
        let mut sim = Sim::new();
        let floor = storey(&mut sim, 6.0, None);
        let ash = sim.join("ash", Vec3::Y * 6.0);
        sim.give(ash, "Beans", 1);
        let mut blows = [(sim.body(ash), TargetKind::Player), (floor, TargetKind::Structure)];
        blows.rotate_left(floor_first.into());
        blows.into_iter().for_each(|(body, kind)| sim.game.engine.hurt(Damage::new(body, kind, 1000, Cause::Other)));
        sim.tick();
        assert_height(&sim, seen!(sim, Event::Dropped { stack, .. } => stack)[0], 0.0);
    }
}

#[test]
fn salvaging_a_floor_drops_what_lay_on_it_and_nothing_else() {
    let mut sim = Sim::new();
    let ash = sim.join("ash", x(-4.0));
    let floor = storey(&mut sim, 1.0, Some(ash));
    let [on_it, in_the_air, under_it] =
        [1.0, 3.0, 0.0].map(|height| sim.game.engine.add_to_ground(item("Beans"), 1, Vec3::Y * height));
    sim.act(ash, Salvage(floor));
    assert_eq!(seen!(sim, Event::Fell { stack, .. } => stack), [on_it]);
    for (stack, height) in [(on_it, 0.0), (in_the_air, 3.0), (under_it, 0.0)] {
        assert_height(&sim, stack, height);
    }
}

#[test]
fn the_oldest_stacks_go_only_if_the_rules_set_a_limit() {
    for (limit, kept) in [(0, 5), (2, 2)] {
        let mut sim = Sim::with(|rules| rules.max_ground_stacks = limit);
        let stacks: Vec<_> = (1..=5).map(|count| sim.game.engine.add_to_ground(item("Frag"), count, x(1.0))).collect();
        sim.tick();
        assert_eq!(sim.game.engine.ground().map(|it| it.stack.id).collect::<Vec<_>>(), stacks[5 - kept..]);
        let despawned = seen!(sim, Event::ItemDestroyed { count, reason: DestroyReason::Despawned, .. } => count);
        assert_eq!(despawned, [1, 2, 3][..5 - kept]);
    }
}

#[test]
fn a_game_can_take_from_the_ground() {
    let mut sim = Sim::new();
    let stack = sim.game.engine.add_to_ground(item("Frag"), 3, x(1.0));
    let taken = [2, 2, 2].map(|count| sim.game.engine.take_from_ground(stack, count).map(|(_, count)| count));
    assert_eq!(taken, [Ok(2), Ok(1), Err(Refusal::Gone)]);
    sim.tick();
    assert_eq!(seen!(sim, Event::ItemDestroyed { count, reason: DestroyReason::Taken, .. } => count), [2, 1]);
    assert_eq!(sim.game.engine.ground().len(), 0);
}

#[test]
fn a_dropped_stack_expires_and_one_of_the_map_does_not() {
    let mut sim = Sim::with(|rules| rules.ground_lifetime = Millis(1000));
    let ash = sim.join("ash", Vec3::ZERO);
    sim.game.engine.add_to_ground(item("Helmet"), 1, x(9.0));
    sim.give(ash, "Frag", 2);
    let dropped = sim.act(ash, Command::Drop(item("Frag").into()));
    sim.run(200);
    assert_eq!(ticks!(sim, Event::ItemDestroyed { reason: DestroyReason::Expired, count: 2, .. }), [dropped + 51]);
    assert_eq!((sim.on_ground("Frag"), sim.on_ground("Helmet")), (0, 1));

    // A save keeps the age.
    let mut saved = GroundStack::new(Stack { id: StackId(90), item: item("Frag").into(), count: 1 }, x(3.0));
    saved.dropped_at = Some(Tick(sim.now() - 40));
    sim.game.engine.restore_ground(saved).unwrap();
    assert_eq!(sim.now() + 11, until!(sim, Event::ItemDestroyed { .. }));
}

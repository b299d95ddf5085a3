//! Placing and salvaging charges and other buildables.

use crate::prelude::*;

const DOWN_AHEAD: Vec3 = vec3(2.5, -1.75, 0.0);

fn last_placed(sim: &Sim) -> (BodyId, &Placed) {
    let body = seen!(sim, Event::Placed { body, .. } => body).pop().expect("something should have been placed");
    (body, sim.game.engine.placed(body).expect("it should still be there"))
}

#[test]
fn a_charge_goes_where_the_press_aimed_and_is_stamped() {
    let (mut sim, ash) = Sim::solo();
    sim.set_group(ash, 4);
    sim.wall("Wood_Wall", 3.0);
    sim.apply(Input::Give(ash, marked("Charge", 6), 2));
    sim.hold(ash, "Charge");
    let pressed = sim.act(ash, Primary);
    sim.act(ash, Aim(Vec3::Y));
    assert_eq!(until!(sim, Event::Placed { .. }), pressed + 51);

    let (_, placed) = last_placed(&sim);
    assert_near(placed.at, vec3(2.95, 1.75, 0.0), 1e-5);
    assert_eq!((placed.owner, placed.group, &placed.item), (Some(ash), GroupId(4), &marked("Charge", 6)));
    assert_eq!((sim.count(ash, "Charge"), sim.phase(ash)), (1, Some(Phase::Equipping)));
}

#[test]
fn a_charge_is_placed_through_another_and_not_on_it() {
    let (mut sim, ash) = Sim::solo();
    sim.wall("Wood_Wall", 3.0);
    for _ in 0..2 {
        sim.use_item(ash, "Charge");
        assert_about(last_placed(&sim).1.at.x, 2.95, 1e-5);
    }
}

#[test]
fn placing_needs_a_surface_within_range() {
    for (wall, outcome) in [(3.9, Ok(())), (4.1, Err(Refusal::NoSurface))] {
        let (mut sim, ash) = Sim::solo();
        sim.thin_wall(wall);
        sim.hold(ash, "Charge");
        assert_eq!(sim.send(ash, Secondary), Err(Refusal::NoSuchAction));
        assert_eq!(sim.send(ash, Primary), outcome);
    }
}

#[test]
fn a_surface_that_goes_during_the_use_costs_nothing() {
    let (mut sim, ash) = Sim::solo();
    let wall = sim.wall("Wood_Wall", 3.0);
    sim.hold(ash, "Charge");
    sim.act(ash, Primary);
    sim.hurt(wall, TargetKind::Structure, 1000);
    until!(sim, Event::Refused { reason: Refusal::NoSurface, .. });
    assert_eq!((sim.count(ash, "Charge"), sim.phase(ash)), (1, Some(Phase::Idle)));
}

#[test]
fn a_wall_stands_on_the_ground_facing_its_builder() {
    let (mut sim, ash) = Sim::solo();
    sim.act(ash, Aim(vec3(0.0, -1.75, -3.0)));
    sim.use_item(ash, "Wood_Wall");
    let block = sim.game.world.block(last_placed(&sim).0).unwrap();
    assert_near(block.center, vec3(0.0, 2.0, -3.0), 1e-5);
    assert_about(block.yaw, std::f32::consts::FRAC_PI_2, 1e-5);
    assert_eq!((block.kind, block.health), (Some(TargetKind::Structure), 420));
}

#[test]
fn a_wall_is_never_built_into_a_character() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(20.0));
    sim.act(ash, Aim(DOWN_AHEAD));
    sim.hold(ash, "Wood_Wall");
    sim.act(ash, Primary);
    sim.teleport(bo, vec3(2.5, 0.0, 2.0));
    until!(sim, Event::Refused { reason: Refusal::Obstructed, .. });
    assert_eq!(sim.send(ash, Primary), Err(Refusal::Obstructed));
    assert_eq!(sim.count(ash, "Wood_Wall"), 1);
}

#[test]
fn anyone_can_pick_up_a_charge_but_only_its_owner_a_wall() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", Vec3::Z);
    sim.apply(Input::Give(ash, marked("Charge", 6), 1));
    sim.act(ash, Aim(DOWN_AHEAD));
    sim.use_item(ash, "Charge");
    let charge = last_placed(&sim).0;
    sim.act(bo, Salvage(charge));
    assert_eq!((&sim.carried(bo, "Charge").stack.item, sim.game.world.block(charge)), (&marked("Charge", 6), None));
    assert_eq!(sim.send(ash, Salvage(charge)), Err(Refusal::Gone));

    let wall = sim.build("Wood_Wall", vec3(2.0, 2.0, 0.0), Some(ash));
    assert_eq!(sim.send(bo, Salvage(wall)), Err(Refusal::NotOwned));
    sim.act(ash, Salvage(wall));
}

#[test]
fn salvaging_needs_reach_sight_and_room() {
    let (mut sim, ash) = Sim::solo();
    sim.thin_wall(1.0);
    sim.fill(ash);
    for (name, at, refusal) in [
        ("Charge", vec3(-5.0, 1.0, 0.0), Refusal::OutOfReach),
        ("Charge", vec3(1.1, 1.0, 0.0), Refusal::Obstructed),
        ("Charge", vec3(0.9, 1.0, 0.0), Refusal::NoRoom),
        ("Statue", vec3(0.0, 0.5, 2.0), Refusal::Fixed),
    ] {
        let body = sim.build(name, at, Some(ash));
        assert_eq!(sim.send(ash, Salvage(body)), Err(refusal));
        assert!(sim.game.engine.placed(body).is_some());
    }
}

#[test]
fn charges_do_not_set_each_other_off() {
    let mut sim = Sim::new();
    let (proof, frail) = (sim.build("Charge", x(1.0), None), sim.build("Demolition", x(-1.0), None));
    sim.set_off("Charge", Vec3::ZERO);
    sim.run(100);
    assert_eq!([proof, frail].map(|body| sim.game.engine.placed(body).is_some()), [true, false]);
    assert_eq!(ticks!(sim, Event::Exploded(_)).len(), 1);
    assert_eq!(
        seen!(sim, Event::ItemDestroyed { reason, .. } => reason),
        [DestroyReason::Fired, DestroyReason::Broken]
    );
}

#[test]
fn a_game_can_sweep_against_a_charge_that_the_rules_look_through() {
    let (mut sim, _) = Sim::solo();
    let charge = sim.build("Charge", vec3(3.0, 1.0, 0.0), None);
    for _ in 0..2 {
        let hit = sim.game.world.sweep(&Sweep::ray(Vec3::Y, Vec3::X, 9.0));
        assert_eq!(hit.map(|hit| hit.body), Some(charge));
        sim.tick();
    }
    sim.game.world.remove_body(charge);
    assert_eq!(sim.game.world.sweep(&Sweep::ray(Vec3::Y, Vec3::X, 9.0)), None);
}

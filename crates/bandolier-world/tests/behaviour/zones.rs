//! Safe zones.

use crate::prelude::*;

fn with_zone(center: Vec3, radius: f32) -> (Sim, PlayerId) {
    let (mut sim, ash) = Sim::solo();
    sim.game.world.add_safe_zone(SafeZone::new(center, radius));
    (sim, ash)
}

#[test]
fn throws_placements_and_plunges_are_refused_but_dressing_is_not() {
    let (mut sim, ash) = with_zone(Vec3::ZERO, 1.0);
    sim.act(ash, Aim(vec3(3.0, -1.75, 0.0)));
    for name in ["Frag", "Smoke", "Charge", "Wood_Wall", "Detonator"] {
        sim.hold(ash, name);
        assert_eq!(sim.send(ash, Primary), Err(Refusal::SafeZone), "{name}");
    }
    sim.use_item(ash, "Cap");
}

#[test]
fn nothing_is_placed_into_one_from_outside() {
    let (mut sim, ash) = with_zone(x(3.0), 1.0);
    sim.act(ash, Aim(vec3(3.0, -1.75, 0.0)));
    sim.hold(ash, "Charge");
    assert_eq!(sim.send(ash, Primary), Err(Refusal::SafeZone));
}

#[test]
fn entering_one_before_the_commit_point_cancels_the_use() {
    for name in ["Frag", "Charge"] {
        let (mut sim, ash) = with_zone(x(-5.0), 1.0);
        sim.act(ash, Aim(vec3(3.0, -1.75, 0.0)));
        sim.hold(ash, name);
        sim.act(ash, Primary);
        sim.teleport(ash, x(-5.0));
        until!(sim, Event::Refused { reason: Refusal::SafeZone, .. });
        assert_eq!((sim.count(ash, name), sim.phase(ash)), (1, Some(Phase::Idle)));
    }
}

#[test]
fn nothing_inside_is_hurt_launched_or_flashed_from_outside() {
    let (mut sim, ash) = with_zone(Vec3::ZERO, 3.0);
    let (outside, zombie) = (sim.join("bo", x(3.5)), sim.spawn(TargetKind::Zombie, x(1.0), 100));
    let sandbag = sim.build("Sandbag", vec3(0.0, 0.5, 2.0), None);
    sim.set_off("Frag", x(7.5));
    assert_eq!([sim.body(ash), zombie, sandbag].map(|body| sim.spared(body)), [Some(Protection::SafeZone); 3]);
    let touched = seen!(sim, Event::Damaged(Damage { target, .. }) | Event::Launched { target, .. } => target);
    assert_eq!(touched, [sim.body(outside); 2]);

    sim.teleport(outside, x(3.5));
    sim.set_off("Flashbang", x(7.0));
    assert_eq!(seen!(sim, Event::Flashed { player, .. } => player), [outside]);
    sim.kill(ash);
    assert!(sim.player(ash).is_alive());
}

#[test]
fn a_projectile_inside_is_not_launched() {
    let (mut sim, _) = with_zone(Vec3::ZERO, 3.0);
    let pebbles = [x(2.0), x(4.0)].map(|at| sim.launch("Pebble", at + Vec3::Y * 0.101, Vec3::ZERO));
    sim.set_off("Concussion", vec3(6.0, 0.1, 0.0));
    assert_eq!(pebbles.map(|id| sim.flight(id).velocity == Vec3::ZERO), [true, false]);
}

//! What item files alone can ask for: several bursts, fires, timed charges and mines.

use crate::prelude::*;

#[test]
fn a_cluster_bursts_three_times_at_its_interval_and_is_gone_once() {
    let mut sim = Sim::new();
    let bomber = sim.set_off("Cluster_Grenade", x(0.0));
    sim.run(200);
    let bursts = ticks!(sim, Event::Exploded(Explosion { instigator, .. }) if instigator == Some(bomber));
    // A timer of 0.6 s ends on the first tick past 30.
    assert_eq!(bursts, [0, 31, 62].map(|after| bursts[0] + after));
    assert_eq!(ticks!(sim, Event::ProjectileGone { .. }), [bursts[2]]);
}

#[test]
fn a_fire_burns_those_in_it_each_second_for_its_length_and_credits_its_thrower() {
    let mut sim = Sim::new();
    let (inside, outside) = (sim.join("ash", x(1.0)), sim.join("bo", x(-4.0)));
    let (sheltered, safe) = (sim.join("cy", x(2.8)), sim.join("di", Vec3::Z * 2.5));
    sim.dress(inside, &["Vest"]);
    sim.thin_wall(2.0);
    sim.game.world.add_safe_zone(SafeZone::new(Vec3::Z * 3.0, 1.0));
    let bomber = sim.set_off("Molotov", Vec3::Y * 2.0);
    assert_near(sim.game.engine.fires().next().unwrap().at, Vec3::ZERO, 0.05);
    let ended = until!(sim, Event::FireEnded { .. });

    let lit = ticks!(sim, Event::FireStarted { .. })[0];
    assert_eq!((ended, ticks!(sim, Event::Damaged(_))), (lit + 401, [1, 51, 101, 151, 201].map(|it| lit + it).into()));
    let deaths = seen!(sim, Event::Died(death) => (death.target, death.killer, death.item, death.cause));
    assert_eq!(deaths, [(sim.body(inside), Some(bomber), Some(item("Molotov")), Cause::Fire)]);
    assert_eq!([outside, sheltered, safe].map(|it| sim.damage_to(sim.body(it))), [0; 3]);
}

#[test]
fn stepping_in_and_out_of_a_fire_burns_no_faster() {
    let (mut sim, ash) = Sim::solo();
    sim.set_off("Molotov", Vec3::ZERO);
    for tick in 0..100 {
        sim.teleport(ash, x(if tick % 2 == 0 { 0.0 } else { 9.0 }));
        sim.tick();
    }
    assert_eq!(sim.damage_to(sim.body(ash)), 40);
}

#[test]
fn one_fire_too_many_puts_out_the_oldest() {
    let mut sim = Sim::with(|rules| rules.max_fires = 2);
    for at in [0.0, 10.0, 20.0] {
        sim.game.engine.set_off(item("Molotov"), x(at), None);
        sim.tick();
    }
    assert_eq!(Vec::from_iter(sim.game.engine.fires().map(|fire| fire.at.x)), [10.0, 20.0]);
    assert_eq!(seen!(sim, Event::FireEnded { at, .. } => at.x), [0.0]);
}

#[test]
fn a_timed_charge_fires_by_itself_for_whoever_placed_it_unless_it_is_salvaged() {
    for salvaged in [false, true] {
        let (mut sim, ash) = Sim::solo();
        sim.act(ash, Aim(vec3(1.0, -1.0, 0.0)));
        sim.use_item(ash, "Timed_Charge");
        let (placed, charge) =
            (ticks!(sim, Event::Placed { .. })[0], seen!(sim, Event::Placed { body, .. } => body)[0]);
        if salvaged {
            sim.act(ash, Salvage(charge));
        }
        sim.apply(Input::Leave(ash));
        sim.run(400);
        let fired =
            ticks!(sim, Event::Exploded(Explosion { instigator, cause: Cause::Timer, .. }) if instigator == Some(ash));
        assert_eq!(fired, Vec::from_iter((!salvaged).then_some(placed + 251)));
    }
}

#[test]
fn a_mine_waits_for_a_stranger_who_is_near_and_in_sight() {
    let (mut sim, ash) = Sim::solo();
    let (friend, stranger) = (sim.join("bo", Vec3::Z), sim.join("cy", x(-2.5)));
    sim.set_group(ash, 1);
    sim.set_group(friend, 1);
    sim.thin_wall(1.0);
    let mine = sim.build("Mine", Vec3::Y * 0.05, Some(ash));
    sim.run(5);
    sim.teleport(stranger, x(1.6));
    sim.run(5);
    assert_eq!(ticks!(sim, Event::Exploded(_)), NEVER);

    sim.teleport(stranger, x(-1.6));
    sim.run(5);
    assert_eq!(
        seen!(sim, Event::ChargeTriggered { charge, by, .. } => (charge, by)),
        [(mine, Some(sim.body(stranger)))]
    );
    assert_eq!(seen!(sim, Event::Exploded(blast) => (blast.instigator, blast.cause)), [(Some(ash), Cause::Proximity)]);
    assert_eq!(seen!(sim, Event::ItemDestroyed { item, reason: DestroyReason::Fired, .. } => item), [item("Mine")]);
}

#[test]
fn a_mine_that_two_reach_at_once_fires_once() {
    let mut sim = Sim::new();
    sim.build("Mine", Vec3::Y * 0.05, None);
    [1.0, -1.0].into_iter().for_each(|at| _ = sim.spawn(TargetKind::Animal, x(at), 1000));
    sim.run(5);
    assert_eq!(ticks!(sim, Event::Exploded(_)).len(), 1);
}

//! Selecting charges and firing them.

use crate::prelude::*;

/// A player who holds a detonator and has selected this many small charges, in another order than that of their ids.
fn wired(mut sim: Sim, count: usize) -> (Sim, PlayerId, Vec<BodyId>) {
    let ash = sim.join("ash", Vec3::ZERO);
    let place = |index| vec3(2.0 + (index % 32) as f32, 0.05, (index / 32) as f32);
    let mut charges: Vec<_> = (0..count).map(|index| sim.build("Cracker", place(index), Some(ash))).collect();
    fastrand::Rng::with_seed(4).shuffle(&mut charges);
    sim.hold(ash, "Detonator");
    charges.iter().for_each(|&charge| sim.game.submit(ash, Select(charge)));
    sim.tick();
    (sim, ash, charges)
}

fn fired(sim: &Sim) -> Vec<BodyId> {
    seen!(sim, Event::ChargeFired { charge, .. } => charge)
}

fn selected(sim: &Sim, player: PlayerId) -> &[BodyId] {
    sim.player(player).hand().map_or(&[], Hand::selected)
}

#[test]
fn a_full_selection_fires_in_order_and_one_more_evicts_the_oldest() {
    for (sim, most, period) in [(Sim::new(), 512, 1), (Sim::classic(), 16, 8)] {
        let (mut sim, ash, charges) = wired(sim, most + 1);
        assert_eq!(seen!(sim, Event::Deselected { charge, evicted, .. } => (charge, evicted)), [(charges[0], true)]);
        let plunged = sim.act(ash, Primary);
        let ended = until!(sim, Event::UseEnded { .. });

        let turns: Vec<_> = (0..most as u64).map(|turn| plunged + 17 + turn * period).collect();
        assert_eq!(fired(&sim), charges[1..]);
        assert_eq!(ticks!(sim, Event::Exploded(Explosion { cause: Cause::Detonator, .. })), turns);
        assert_eq!(Some(&ended), turns.last());
        assert_eq!((sim.count(ash, "Detonator"), sim.phase(ash)), (1, Some(Phase::Idle)));
        assert_eq!(sim.game.engine.all_placed().count(), 1);
    }
}

#[test]
fn a_short_or_empty_cascade_is_busy_for_the_whole_use() {
    for count in [0, 2] {
        let (mut sim, ash, charges) = wired(Sim::new(), count);
        let plunged = sim.act(ash, Primary);
        assert_eq!(sim.send(ash, Secondary), Err(Refusal::Busy));
        assert_eq!(until!(sim, Event::UseEnded { .. }), plunged + 51);
        assert_eq!((fired(&sim), selected(&sim, ash)), (charges, &[][..]));
    }
}

#[test]
fn secondary_toggles_the_target_and_a_duplicate_is_ignored() {
    let (mut sim, ash, charges) = wired(Sim::new(), 1);
    sim.act(ash, Select(charges[0]));
    assert_eq!((selected(&sim, ash), sim.game.events()), (&charges[..], &[][..]));
    assert_eq!(sim.send(ash, Secondary), Err(Refusal::NoTarget));
    sim.act(ash, Aim(vec3(2.0, -1.7, 0.0)));
    for count in [0, 1] {
        sim.act(ash, Secondary);
        assert_eq!(selected(&sim, ash).len(), count);
    }
    sim.act(ash, Deselect(charges[0]));
    assert_eq!(selected(&sim, ash), []);
}

#[test]
fn selection_checks_existence_ownership_range_and_blast_radius() {
    let (mut sim, ash, _) = wired(Sim::new(), 0);
    let bo = sim.join("bo", Vec3::Z);
    for (name, distance, owner, outcome) in [
        ("Charge", 63.9, Some(ash), Ok(())),
        ("Charge", 64.1, Some(ash), Err(Refusal::OutOfReach)),
        ("Charge", 9.0, Some(bo), Err(Refusal::NotOwned)),
        ("Charge", 9.0, None, Err(Refusal::NotOwned)),
        ("Dud", 9.0, Some(ash), Err(Refusal::NoBlastRadius)),
        ("Sandbag", 9.0, Some(ash), Err(Refusal::NotACharge)),
    ] {
        let body = sim.build(name, x(distance), owner);
        assert_eq!(sim.send(ash, Select(body)), outcome, "{name} at {distance}");
    }
    assert_eq!(sim.send(ash, Select(BodyId(999))), Err(Refusal::Gone));
}

#[test]
fn a_group_shares_charges_and_ownership_is_checked_again_at_the_plunge() {
    for (group_at_plunge, fires) in [(5, true), (6, false)] {
        let (mut sim, ash, _) = wired(Sim::new(), 0);
        let bo = sim.join("bo", Vec3::Z);
        [ash, bo].into_iter().for_each(|player| sim.set_group(player, 5));
        let charge = sim.build("Cracker", x(9.0), Some(bo));
        sim.act(ash, Select(charge));
        sim.set_group(ash, group_at_plunge);
        sim.use_item(ash, "Detonator");
        assert_eq!(
            seen!(sim, Event::Exploded(explosion) => explosion.instigator),
            Vec::from_iter(fires.then_some(Some(ash)))
        );
        assert_eq!(ticks!(sim, Event::ChargeSkipped { reason: Refusal::NotOwned, .. }).is_empty(), fires);
    }
}

#[test]
fn a_selected_charge_fires_from_any_distance() {
    let (mut sim, ash, charges) = wired(Sim::new(), 2);
    sim.teleport(ash, x(-500.0));
    sim.use_item(ash, "Detonator");
    assert_eq!(fired(&sim), charges);
}

#[test]
fn putting_the_detonator_away_loses_the_selection() {
    let (mut sim, ash, _) = wired(Sim::new(), 2);
    sim.act(ash, PutAway);
    sim.use_item(ash, "Detonator");
    assert_eq!(fired(&sim), []);
}

#[test]
fn a_charge_taken_mid_cascade_is_skipped_without_losing_a_turn() {
    let (mut sim, ash, charges) = wired(Sim::new(), 3);
    let bo = sim.join("bo", x(3.0));
    sim.act(ash, Primary);
    let first = until!(sim, Event::ChargeFired { .. });
    sim.act(bo, Salvage(charges[1]));
    sim.run(60);
    assert_eq!((fired(&sim), ticks!(sim, Event::Exploded(_))), (vec![charges[0], charges[2]], vec![first, first + 1]));
    assert_eq!(
        seen!(sim, Event::ChargeSkipped { charge, reason, .. } => (charge, reason)),
        [(charges[1], Refusal::Gone)]
    );
    assert_eq!(sim.count(bo, "Cracker"), 1);
}

#[test]
fn death_or_disconnect_leaves_the_unfired_charges_in_place() {
    let ends: [fn(&mut Sim, PlayerId); 2] = [Sim::kill, |sim, ash| sim.apply(Input::Leave(ash))];
    for end in ends {
        let (mut sim, ash, charges) = wired(Sim::new(), 5);
        sim.act(ash, Primary);
        until!(sim, Event::ChargeFired { .. });
        end(&mut sim, ash);
        sim.rejoin("ash");
        sim.run(100);
        assert_eq!((fired(&sim), sim.game.engine.all_placed().count()), (vec![charges[0]], 4));
    }
}

#[test]
fn two_plunges_on_one_tick_fire_a_shared_charge_once() {
    let mut sim = Sim::new();
    let players = ["ash", "bo"].map(|name| sim.join(name, Vec3::ZERO));
    players.into_iter().for_each(|player| sim.set_group(player, 5));
    let charge = sim.build("Cracker", x(9.0), Some(players[0]));
    for player in players {
        sim.hold(player, "Detonator");
        sim.act(player, Select(charge));
    }
    players.into_iter().for_each(|player| sim.game.submit(player, Primary));
    sim.run(60);
    assert_eq!((fired(&sim), ticks!(sim, Event::ChargeSkipped { .. }).len()), (vec![charge], 1));
}

#[test]
fn a_fired_charge_is_removed_whatever_its_health_and_whatever_a_hook_says() {
    struct Harmless;
    impl Hooks for Harmless {
        fn damage(&mut self, _: &mut Damage, _: &View<'_>) -> Verdict {
            Verdict::Veto
        }
    }
    let mut sim = Sim::new();
    sim.hooks = Box::new(Harmless);
    sim.set_off("Tough_Charge", x(5.0));
    assert_eq!((sim.game.engine.all_placed().count(), sim.game.world.blocks().count()), (0, 0));
}

#[test]
fn three_placed_charges_breach_a_metal_wall_and_two_do_not() {
    for count in [2, 3] {
        let (mut sim, ash) = Sim::solo();
        let wall = sim.wall("Metal_Wall", 3.0);
        (0..count).for_each(|_| sim.use_item(ash, "Charge"));
        sim.teleport(ash, x(-20.0));
        sim.hold(ash, "Detonator");
        for charge in seen!(sim, Event::Placed { player: Some(_), body, .. } => body) {
            sim.act(ash, Select(charge));
        }
        sim.use_item(ash, "Detonator");
        let breaches = seen!(sim, Event::Destroyed(death) => (death.target, death.killer));
        assert_eq!(breaches, Vec::from_iter((count == 3).then_some((wall, Some(ash)))));
    }
}

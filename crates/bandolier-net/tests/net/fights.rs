//! A fight is sent in few bytes, and in fewer where a region is busy, and clients still see what the server does.

use bandolier::{Account, Cause, Command, Damage, Event, Projectile, TargetKind, Vec3};
use bandolier_world::{Block, Character};

use crate::party::*;

/// Runs a tick in which enough is dropped near the origin to keep its region busy.
fn busy_tick(party: &mut Party) {
    for n in 0..8 {
        party.net.game.engine.add_to_ground(item("Beans"), 1, at(40.0, 30.0 + n as f32));
    }
    party.run(1);
}

#[test]
fn a_witness_is_told_of_throws_and_blasts_to_the_last_bit_and_in_order() {
    let mut party = Party::new(bad(), 0);
    let (ash, bo) = (party.join("Ash", at(-1.0, 1.0)), party.join("Bo", at(-20.0, 1.0)));
    for name in ["Frag", "Impact_Grenade", "Sticky_Bomb", "Flashbang"] {
        party.hold(ash, name);
        party.submit(ash, Command::Primary);
        party.run(300);
    }
    let of_throws = |events: &[Event]| {
        let is_wanted =
            |it: &&Event| matches!(it, Event::Thrown { .. } | Event::ProjectileGone { .. } | Event::Exploded(_));
        events.iter().filter(is_wanted).cloned().collect::<Vec<_>>()
    };
    assert_eq!((of_throws(party.heard(bo)), of_throws(&party.happened).len()), (of_throws(&party.happened), 11));
    party.assert_in_step(bo, 96.0);
}

#[test]
fn in_a_busy_region_a_victim_hears_of_each_wound_and_others_within_eight_ticks() {
    let mut party = Party::new(clean(0), 0);
    let tough = Character::new(TargetKind::Player, at(5.0, 5.0)).with_health(70_000);
    party.net.game.enroll(Account::named("Bo"), "Bo", tough);
    let (ash, bo) = (party.join("Ash", at(1.0, 1.0)), party.log_in("Bo"));
    (0..30).for_each(|_| busy_tick(&mut party));

    let (body, mut history, mut seen_by_ash) = (party.body(bo), vec![70_000], Vec::new());
    // Past a multiple of 2¹⁴, more than that at once and in small steps, and then to the death.
    for amount in [[300; 30].as_slice(), &[20_000], &[5000; 6], &[7; 20], &[20_000], &[0; 4]].concat() {
        if amount > 0 {
            party.net.game.engine.hurt(Damage::new(body, TargetKind::Player, amount, Cause::Other));
        }
        busy_tick(&mut party);
        history.push(party.net.game.world.character(body).unwrap().health);
        let [victim, other] = [bo, ash].map(|guest| party.session(guest).world().character(body).unwrap().health);
        let was_within = |ticks, health| history.iter().rev().take(ticks).any(|&past| past == health);
        assert!(was_within(3, victim) && was_within(3 + 8, other), "{victim} and {other} after {history:?}");
        seen_by_ash.push(other);
    }
    seen_by_ash.dedup();
    assert_eq!(seen_by_ash.last(), Some(&0), "a death doesn't wait");
    assert!(seen_by_ash.len() < 15, "{seen_by_ash:?}");
}

#[test]
fn someone_who_joins_while_a_walls_wounds_wait_gets_its_health_right() {
    for wait in 0..8 {
        let mut party = Party::new(clean(0), 0);
        let wall =
            party.net.game.world.add_block(Block::target(TargetKind::Structure, at(9.0, 9.0), Vec3::ONE, 17_000));
        for n in 0..30 {
            party.net.game.world.add_block(Block::solid(at(20.0, n as f32), Vec3::ONE));
        }
        let ash = party.join("Ash", at(1.0, 1.0));
        for _ in 0..30 + wait {
            party.net.game.engine.hurt(Damage::new(wall, TargetKind::Structure, 20, Cause::Other));
            busy_tick(&mut party);
        }
        let bo = party.join("Bo", at(2.0, 1.0));
        party.run(12);
        let healths = [ash, bo].map(|guest| party.session(guest).world().block(wall).unwrap().health);
        assert_eq!(healths, [17_000 - 20 * (30 + wait); 2]);
    }
}

#[test]
fn in_a_busy_region_clients_launch_grenades_exactly_as_the_server_does() {
    for link in [clean(0), bad()] {
        let mut party = Party::new(link, 0);
        let throwers = [("Ash", 20.0), ("Bo", 20.5), ("Cy", 21.0)].map(|(name, z)| {
            let tough = Character::new(TargetKind::Player, at(10.0, z)).with_health(1_000_000);
            party.net.game.enroll(Account::named(name), name, tough);
            party.log_in(name)
        });
        for (guest, name) in throwers.into_iter().zip(["Frag", "Frag", "Smoke"]) {
            party.hold(guest, name);
        }
        let (smoker, mut flown, mut shown) = (throwers[2], Vec::new(), [const { Vec::new() }; 3]);
        for tick in 0..330 {
            for (guest, _) in throwers.into_iter().zip([0, 6, 40]).filter(|(_, start)| *start == tick) {
                party.submit(guest, Command::Secondary);
            }
            busy_tick(&mut party);
            let is_smoke = |it: &&Projectile| it.id.thrower == smoker.id;
            flown.extend(party.net.game.engine.projectiles().find(is_smoke).map(|it| it.flight));
            for (guest, shown) in throwers.into_iter().zip(&mut shown) {
                shown.extend(
                    party.session(guest).projectiles().map(|it| it.projectile()).find(is_smoke).map(|it| it.flight),
                );
            }
        }
        let is_launch =
            |it: &&Event| matches!(it, Event::ProjectileLaunched { projectile, .. } if projectile.thrower == smoker.id);
        let Some(&Event::ProjectileLaunched { at, .. }) = party.happened.iter().filter(is_launch).nth(1) else {
            panic!("both blasts should reach the smoke");
        };
        let after: Vec<_> =
            flown.iter().skip_while(|it| it.position != at).filter(|it| it.velocity != Vec3::ZERO).collect();
        for shown in shown {
            // All but the moments before the news came are the server's, to the last bit.
            let same = after.iter().filter(|flight| shown.contains(flight)).count();
            assert!(same > after.len() / 2 && same > 10, "{same} of {}", after.len());
        }
    }
}

#[test]
fn in_a_busy_region_clients_bounce_a_grenade_themselves() {
    let [quiet, busy] = [false, true].map(|is_busy| {
        let [idle, thrown] = [false, true].map(|throws| {
            let mut party = Party::new(clean(40), 0);
            party.net.game.world.add_block(Block::solid(at(12.0, 5.0), Vec3::new(0.2, 30.0, 8.0)));
            let (ash, bo) = (party.join("Ash", at(5.0, 5.0)), party.join("Bo", at(5.0, 15.0)));
            party.hold(ash, "Smoke");
            let start = party.net.bytes_sent();
            if throws {
                party.submit(ash, Command::Primary);
            }
            (0..250).for_each(|_| if is_busy { busy_tick(&mut party) } else { party.run(1) });
            let bytes = party.net.bytes_sent() - start;
            party.run(20);
            party.assert_in_step(bo, 96.0);
            let bounces = |events: &[Event]| {
                events.iter().filter(|it| matches!(it, Event::Bounced { .. })).cloned().collect::<Vec<_>>()
            };
            assert_eq!(bounces(party.heard(bo)), bounces(&party.happened));
            assert_eq!(bounces(&party.happened).len() >= 3, throws);
            bytes
        });
        thrown - idle
    });
    assert!(busy + 2 * 3 * 25 < quiet, "{busy} bytes against {quiet}");
}

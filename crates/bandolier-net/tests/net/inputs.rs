//! Each input is applied once and in order, whatever the link does.

use bandolier::{Command, Event, Phase, Refusal, Vec3};

use crate::party::*;

#[test]
fn every_command_is_applied_once_and_in_order() {
    for seed in 0..10 {
        let mut party = Party::new(bad(), seed);
        let ash = party.join("Ash", at(0.0, 0.0));
        let items = ["Frag", "Smoke", "Beanie"].map(|name| (party.give(ash, name, 1), item(name)).1);
        let asked: Vec<_> = items.into_iter().cycle().take(60).collect();
        for &item in &asked {
            party.submit(ash, Command::Equip(item.into()));
            party.run(3);
        }
        party.run(150);

        let equips = |events: &[Event]| -> Vec<_> {
            events
                .iter()
                .filter_map(|it| if let Event::Equipped { item, .. } = it { Some(*item) } else { None })
                .collect()
        };
        assert_eq!(equips(&party.happened), asked, "seed {seed}");
        assert_eq!(equips(party.heard(ash)), asked, "seed {seed}");
        assert!(party.session(ash).is_caught_up());
    }
}

#[test]
fn a_press_on_the_first_ready_tick_is_never_too_early_for_the_server() {
    for seed in 0..20 {
        let mut party = Party::new(bad(), seed);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.give(ash, "Smoke", 4);
        party.submit(ash, Command::Equip(item("Smoke").into()));
        for _ in 0..500 {
            party.step(|_, session| {
                if session.hand().is_some_and(|hand| hand.phase() == Phase::Idle) {
                    session.submit(Command::Primary);
                }
            });
        }
        assert_eq!(count!(party.happened, Event::Refused { .. }), 0, "seed {seed}");
        assert_eq!(count!(party.happened, Event::Thrown { .. }), 4, "seed {seed}");
    }
}

#[test]
fn presses_made_during_an_outage_are_applied_or_refused_afterwards() {
    let mut party = Party::new(clean(40), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Smoke");
    party.net.set_conditions(outage());
    for _ in 0..3 {
        party.submit(ash, Command::Primary);
        party.run(10);
    }
    party.run(200);
    party.net.set_conditions(clean(40));
    party.run(400);

    for events in [&party.happened, party.heard(ash)] {
        assert_eq!(count!(events, Event::Thrown { .. }), 1);
        assert_eq!(count!(events, Event::Refused { reason: Refusal::Busy, .. }), 2);
    }
    party.assert_in_step(ash, 96.0);
}

#[test]
fn a_client_at_ten_times_the_rate_walks_wears_and_throws_no_faster() {
    let race = |pace| {
        let mut party = Party::new(clean(20), 0);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.give(ash, "Smoke", 4);
        party.hold(ash, "Beanie");
        party.run(100);
        party.net.set_pace(ash.link, pace);
        party.steer(ash, walk(1.0, 0.0).sprinting(true));
        party.submit(ash, Command::Primary);
        party.until(|party| count!(party.happened, Event::UseStarted { .. }) == 1);
        let wear = party.until(|party| count!(party.happened, Event::Worn { .. }) == 1);

        let start = party.feet(ash);
        party.run(100);
        let walked = party.feet(ash).distance(start);

        party.submit(ash, Command::Equip(item("Smoke").into()));
        party.until(|party| party.player(ash).hand().is_some());
        let mut throwing = 0;
        while count!(party.happened, Event::Thrown { .. }) < 2 && throwing < 2000 {
            party.submit(ash, Command::Primary);
            party.run(3);
            throwing += 3;
        }
        (wear, walked, throwing)
    };
    let (honest, hasty) = (race(1.0), race(10.0));
    assert_eq!(hasty.0, honest.0);
    assert!(hasty.1 <= honest.1 + 0.001, "{hasty:?} against {honest:?}");
    // Two equips, one whole use and one swing up to its release.
    assert!(hasty.2 >= 21 + 51 + 21 + 31 && honest.2 < 140, "{hasty:?} against {honest:?}");
}

#[test]
fn a_full_selection_fires_in_order_over_a_bad_link() {
    let mut party = Party::new(bad(), 3);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(-5.0, 0.0)));
    let spot = |n: u16| Vec3::new(20.0 + f32::from(n % 32), 0.05, f32::from(n / 32) * 2.0 - 16.0);
    let charges: Vec<_> = (0..512).rev().map(|n| party.build("Charge", spot(n), Some(ash))).collect();
    party.hold(ash, "Detonator");
    charges.iter().for_each(|&charge| party.submit(ash, Command::Select(charge)));
    party.run(20);
    assert_eq!(party.session(ash).hand().unwrap().selected(), charges);
    party.submit(ash, Command::Primary);
    party.run(750);

    assert_eq!(count!(party.happened, Event::Refused { .. }), 0);
    let fired = |it: &Event| if let Event::ChargeFired { charge, .. } = it { Some(*charge) } else { None };
    for guest in [ash, bo] {
        assert_eq!(party.heard(guest).iter().filter_map(fired).collect::<Vec<_>>(), charges);
        assert_eq!(count!(party.heard(guest), Event::Exploded(_)), 512);
        party.assert_in_step(guest, 96.0);
    }
}

//! A client keeps time with the server, and its inputs arrive just before they are needed.

use bandolier::{Command, Event};

use crate::party::*;

/// On a link of five ticks each way.
#[track_caller]
fn assert_settled(party: &mut Party, guest: Guest, ticks: u32) {
    let corrections = party.session(guest).stats().corrections;
    for _ in 0..ticks {
        party.run(1);
        let session = party.session(guest);
        let behind = party.net.game.engine.now().0 as i64 - session.server_tick().0 as i64;
        assert!((3..=8).contains(&behind), "the clock is {behind} ticks behind");
        assert!((9..=18).contains(&session.stats().prediction.0), "{:?}", session.stats());
    }
    assert_eq!(party.session(guest).stats().corrections, corrections);
}

fn walker() -> (Party, Guest) {
    let mut party = Party::new(clean(100), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.steer(ash, walk(1.0, 0.0));
    party.run(200);
    (party, ash)
}

#[test]
fn a_clock_that_runs_fast_or_slow_settles() {
    for pace in [0.98, 1.0, 1.02] {
        let (mut party, ash) = walker();
        party.net.set_pace(ash.link, pace);
        party.run(300);
        assert_settled(&mut party, ash, 2000);
    }
}

#[test]
fn a_client_that_froze_settles_within_seconds() {
    for (ticks, catches_up) in [(12, false), (12, true), (100, false), (100, true), (600, false)] {
        let (mut party, ash) = walker();
        party.net.set_pace(ash.link, 0.0);
        party.run(ticks);
        if catches_up {
            party.net.set_pace(ash.link, ticks as f32);
            party.run(2);
        }
        party.net.set_pace(ash.link, 1.0);
        party.run(250);
        assert_settled(&mut party, ash, 300);
    }
}

#[test]
fn so_does_one_whose_link_was_down() {
    for ticks in [12, 100, 600] {
        let (mut party, ash) = walker();
        party.net.set_conditions(outage());
        party.run(ticks);
        party.net.set_conditions(clean(100));
        party.run(250);
        assert_settled(&mut party, ash, 300);
    }
}

#[test]
fn a_player_whose_inputs_stop_stops_walking_but_finishes_a_use() {
    let (mut party, ash) = walker();
    party.hold(ash, "Beanie");
    party.submit(ash, Command::Primary);
    party.run(2);
    party.net.set_pace(ash.link, 0.0);
    party.run(30);
    let stopped = party.feet(ash);
    party.run(40);
    assert_eq!((party.feet(ash), count!(party.happened, Event::Worn { .. })), (stopped, 1));
}

#[test]
fn a_link_that_stays_down_ends_the_connection_on_both_sides() {
    let (mut party, ash) = walker();
    party.net.set_conditions(outage());
    party.until(|party| party.farewell(ash.link).is_some());
    assert_eq!(party.farewell(ash.link).unwrap(), "the connection timed out");
    assert_eq!(party.net.game.engine.online(), []);
}

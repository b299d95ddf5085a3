//! A player's own movement is predicted.

use bandolier::{Command, Vec3};
use bandolier_net::memory::Conditions;
use bandolier_world::Block;

use crate::party::*;

/// Runs and jumps among walls and across regions for twenty seconds. Returns the corrections and the longest step.
fn roam(link: Conditions, seed: u64) -> (u64, f32) {
    let mut party = Party::new(link, seed);
    for n in 0..20 {
        let center = at(n as f32 * 6.0, (n % 5) as f32 * 3.0 - 6.0);
        party.net.game.world.add_block(Block::solid(center, Vec3::new(1.0, n as f32 / 4.0, 2.0)).turned(n as f32));
    }
    let ash = party.join("Ash", at(-5.0, 0.0));
    party.hold(ash, "Shorts");
    party.run(150);
    // These change the player's speed part-way.
    party.submit(ash, Command::Primary);
    let (mut random, mut longest, mut last) = (fastrand::Rng::with_seed(seed), 0f32, party.feet(ash));
    for _ in 0..1000 {
        party.step(|_, session| {
            if random.u8(..20) == 0 {
                session.steer(walk(1.0, random.f32() * 2.0 - 1.0).sprinting(random.bool()).jumping(random.bool()));
            }
            longest = longest.max((session.position() - last).with_y(0.0).length());
            last = session.position();
            let body = session.world().character(session.player().body().unwrap()).unwrap();
            assert_eq!(Some(&body.motion), session.motion());
        });
    }
    assert!(party.feet(ash).x > 55.0);
    (party.session(ash).stats().corrections, longest)
}

#[test]
fn a_step_shows_on_the_next_tick() {
    let mut party = Party::new(clean(200), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.steer(ash, walk(1.0, 0.0));
    party.run(1);
    assert!(party.session(ash).position().x > 0.0 && party.feet(ash).x == 0.0);
}

#[test]
fn a_clean_link_needs_no_corrections() {
    for delay in [0, 30, 150] {
        assert_eq!(roam(clean(delay), delay).0, 0);
    }
}

#[test]
fn a_bad_link_needs_few_and_they_are_smooth() {
    for seed in 0..8 {
        let (corrections, longest) = roam(bad(), seed);
        assert!(corrections <= 10 && longest < 0.25, "seed {seed}: {corrections} corrections, a step of {longest} m");
    }
}

#[test]
fn a_shove_from_the_server_is_faded_in() {
    let mut party = Party::new(clean(60), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.run(60);
    party.teleport(party.body(ash), at(2.0, 0.0));
    let mut path = Vec::new();
    (0..60).for_each(|_| party.step(|_, session| path.push(session.position().x)));
    assert!(path.windows(2).all(|pair| (0.0..0.4).contains(&(pair[1] - pair[0]))), "{path:?}");
    assert_eq!((path.last(), party.session(ash).stats().corrections), (Some(&2.0), 1));
}

#[test]
fn a_death_and_a_respawn_on_the_run_are_one_correction_each() {
    let mut party = Party::new(clean(150), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.steer(ash, walk(1.0, 0.0));
    party.run(200);
    party.kill(ash);
    party.run(100);
    assert_eq!(party.session(ash).stats().corrections, 1);
    party.net.session_mut(ash.link).unwrap().respawn();
    party.run(100);
    let stats = party.session(ash).stats();
    assert_eq!((stats.corrections, stats.late_ticks), (2, 0));
}

#[test]
fn a_stall_that_empties_the_servers_queue_is_counted_and_corrected() {
    for (stall, is_late) in [(1, false), (8, true)] {
        let mut party = Party::new(clean(0), 0);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.steer(ash, walk(1.0, 0.0));
        party.run(200);
        party.net.set_pace(ash.link, 0.0);
        party.run(stall);
        party.net.set_pace(ash.link, 1.0);
        party.run(50);
        let stats = party.session(ash).stats();
        assert_eq!((stats.late_ticks > 0, stats.corrections > 0), (is_late, is_late), "{stats:?}");
        assert!(stats.late_ticks <= stall.into());
    }
}

#[test]
fn a_client_that_is_not_watching_still_walks_and_catches_up_when_it_looks_again() {
    let mut party = Party::new(clean(30), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(0.0, 5.0)));
    let seen = |party: &Party| party.session(ash).world().character(party.body(bo)).unwrap().motion.position;
    party.run(60);
    party.net.session_mut(ash.link).unwrap().set_watching(false);
    for (steer, ticks) in [(walk(1.0, 0.0), 200), (walk(0.0, 0.0), 100)] {
        party.steer(ash, steer);
        party.steer(bo, steer);
        party.run(ticks);
    }
    assert!(party.feet(bo).x > 10.0 && seen(&party).x.abs() < 0.01);
    assert_eq!((party.session(ash).position(), party.session(ash).stats().corrections), (party.feet(ash), 0));

    party.net.session_mut(ash.link).unwrap().set_watching(true);
    party.run(200);
    assert!(seen(&party).distance(party.feet(bo)) < 0.02, "{}", seen(&party));
}

//! A predicted grenade becomes the server's, or goes away.

use bandolier::{Attempt, Command, Event, Hooks, Player, Projectile, Refusal, Vec3, Verdict, View};
use bandolier_world::Block;

use crate::party::*;

struct NoThrowing;

impl Hooks for NoThrowing {
    fn attempt(&mut self, _: &Player, attempt: &Attempt<'_>, _: &View<'_>) -> Verdict {
        if matches!(attempt, Attempt::Throw { .. }) { Verdict::Veto } else { Verdict::Allow }
    }
}

struct Crosswind;

impl Hooks for Crosswind {
    fn projectile_spawned(&mut self, _: &Player, projectile: &mut Projectile, _: &View<'_>) {
        projectile.flight.velocity.z += 5.0;
    }
}

/// Presses, and returns where the grenade is drawn and where the server has it, on each tick that it exists there.
fn throw(party: &mut Party, guest: Guest) -> (Vec<Vec3>, Vec<Vec3>) {
    party.submit(guest, Command::Aim(Vec3::new(1.0, 0.5, 0.0)));
    party.submit(guest, Command::Primary);
    let (mut drawn, mut real) = (Vec::new(), Vec::new());
    for _ in 0..300 {
        party.step(|link, session| {
            assert!(session.projectiles().len() <= 1);
            drawn.extend(session.projectiles().filter(|_| link == guest.link).map(|it| it.position()));
        });
        real.extend(party.net.game.engine.projectiles().map(|it| it.flight.position));
    }
    (drawn, real)
}

#[test]
fn the_grenade_appears_on_the_release_tick_however_slow_the_link() {
    let mut party = Party::new(clean(200), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Frag");
    let pressed = party.session(ash).stats().frames;
    party.submit(ash, Command::Primary);
    party.until(|party| party.session(ash).projectiles().len() == 1);

    assert_eq!(party.session(ash).stats().frames - pressed, 32, "the frame of the press, and 31 more");
    assert!(!party.session(ash).projectiles().any(|it| it.is_confirmed()));
    assert_eq!(party.net.game.engine.projectiles().len(), 0);
    party.until(|party| party.session(ash).projectiles().any(|it| it.is_confirmed()));
}

#[test]
fn it_is_drawn_on_exactly_the_servers_path() {
    for (seed, link) in (0..10).map(|seed| (seed, bad())).chain([(0, clean(0)), (0, clean(150))]) {
        let mut party = Party::new(link, seed);
        party.net.game.world.add_block(Block::solid(at(25.0, 0.0), Vec3::new(1.0, 30.0, 30.0)));
        let ash = party.join("Ash", at(0.0, 0.0));
        party.hold(ash, "Frag");
        let (drawn, real) = throw(&mut party, ash);
        assert_eq!(drawn[..real.len()], real, "seed {seed}");
        assert_eq!(party.session(ash).projectiles().len(), 0);
    }
}

#[test]
fn a_correction_fades_out() {
    let mut party = Party::new(clean(100), 0);
    party.hooks = Box::new(Crosswind);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Frag");
    let (drawn, real) = throw(&mut party, ash);

    assert!(real[9].z - drawn[9].z > 0.9, "the prediction should have been wrong");
    assert!(drawn.windows(2).all(|pair| (pair[1].z - pair[0].z).abs() < 0.4));
    assert!(drawn[60].distance(real[60]) < 0.01);
}

#[test]
fn a_vetoed_throw_vanishes() {
    // The veto arrives before the release on the first link, and after it on the second.
    for (delay, shown) in [(40, false), (500, true)] {
        let mut party = Party::new(clean(delay), 0);
        party.hooks = Box::new(NoThrowing);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.hold(ash, "Frag");
        let (drawn, real) = throw(&mut party, ash);

        assert_eq!((!drawn.is_empty(), real.len()), (shown, 0));
        assert_eq!(count!(party.heard(ash), Event::Refused { reason: Refusal::Vetoed, .. }), 1);
        assert_eq!(party.session(ash).player().inventory().count(item("Frag")), 1);
        party.assert_in_step(ash, 96.0);
    }
}

#[test]
fn a_throw_vanishes_if_the_server_had_the_thrower_dead() {
    let mut party = Party::new(clean(200), 0);
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Frag");
    party.submit(ash, Command::Primary);
    party.until(|party| party.session(ash).projectiles().len() == 1);
    party.kill(ash);
    party.run(20);
    assert_eq!((party.session(ash).projectiles().len(), count!(party.happened, Event::Thrown { .. })), (0, 0));
}

#[test]
fn a_grenade_that_goes_off_at_once_leaves_nothing_and_explodes_once() {
    // At the first wall it is gone on the tick of its release, and at the second before that is confirmed.
    for (seed, wall) in (0..10).flat_map(|seed| [(seed, 1.0), (seed, 3.0), (seed, 12.0)]) {
        let mut party = Party::new(bad(), seed);
        party.net.game.world.add_block(Block::solid(at(wall, 0.0), Vec3::new(0.2, 30.0, 4.0)));
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(0.0, 30.0)));
        party.hold(ash, "Impact_Grenade");
        throw(&mut party, ash);
        for guest in [ash, bo] {
            assert_eq!(count!(party.heard(guest), Event::Thrown { .. }), 1, "seed {seed}");
            assert_eq!(count!(party.heard(guest), Event::Exploded(_)), 1, "seed {seed}");
            party.assert_in_step(guest, 96.0);
        }
    }
}

#[test]
fn the_game_hears_of_each_event_once_despite_rollbacks() {
    for seed in 0..10 {
        let mut party = Party::new(bad(), seed);
        let ash = party.join("Ash", at(0.0, 0.0));
        party.give(ash, "Frag", 2);
        party.hold(ash, "Frag");
        for _ in 0..3 {
            party.until(|party| party.phase(ash) == Some(bandolier::Phase::Idle));
            party.submit(ash, Command::Primary);
            for _ in 0..10 {
                // Each refusal makes the client predict its hands again.
                party.run(5);
                party.submit(ash, Command::TakeOff(bandolier::items::Slot::Hat));
            }
        }
        party.run(300);

        let tally = |events: &[Event]| {
            let kept = events.iter().filter(|event| !matches!(event, Event::Noise { .. } | Event::Spared { .. }));
            let mut names: Vec<_> =
                kept.map(|it| format!("{it:?}").split([' ', '(']).next().unwrap().to_owned()).collect();
            names.sort();
            names
        };
        assert_eq!(tally(party.heard(ash)), tally(&party.happened), "seed {seed}");
    }
}

#[test]
fn a_witness_hears_each_bounce_once() {
    for delay in [0, 10, 50, 130] {
        let mut party = Party::new(clean(delay), 0);
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(0.0, 30.0)));
        party.hold(ash, "Frag");
        party.submit(ash, Command::Primary);
        party.run(250);
        let bounces = count!(party.happened, Event::Bounced { .. });
        assert!(bounces > 1);
        assert_eq!(count!(party.heard(bo), Event::Bounced { .. }), bounces);
    }
}

//! Other characters move smoothly.

use bandolier::{BodyId, TargetKind};
use bandolier_net::memory::Conditions;
use bandolier_world::{Character, Steer};

use crate::party::*;

/// Metres a tick of a walk.
const STEP: f32 = 0.09;

fn crowd(party: &mut Party, size: u16) -> Vec<BodyId> {
    let mut add = |n: u16| {
        let feet = at(-60.0 + f32::from(n % 16) * 4.0, f32::from(n / 16) * 4.0);
        let body = party.net.game.world.add_character(Character::new(TargetKind::Player, feet));
        party.net.game.world.steer(body, walk(1.0, 0.0));
        body
    };
    (0..size).map(&mut add).collect()
}

/// Every step that is shown of a crowd in a steady walk, as shares of the true one, sorted.
fn steps(size: u16, link: Conditions, seed: u64) -> Vec<f32> {
    let mut party = Party::new(link, seed);
    party.join("Ash", at(1.0, 1.0));
    let bodies = crowd(&mut party, size);
    party.run(250);
    let (mut frames, before) = (Vec::<Vec<f32>>::new(), party.net.bytes_sent());
    for _ in 0..400 {
        party.step(|_, session| {
            frames.push(bodies.iter().map(|&it| session.world().character(it).unwrap().motion.position.x).collect());
        });
    }
    let per_second = (party.net.bytes_sent() - before) / 8;
    assert!(per_second <= 9000, "{per_second} bytes a second");
    let pairs = frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
    let mut steps: Vec<_> = pairs.map(|(from, to)| (to - from) / STEP).collect();
    steps.sort_by(f32::total_cmp);
    steps
}

#[track_caller]
fn assert_within(steps: &[f32], ignored_share: f32, low: f32, high: f32) {
    let ignored = (steps.len() as f32 * ignored_share) as usize;
    let (least, most) = (steps[ignored], steps[steps.len() - 1 - ignored]);
    assert!(low <= least && most <= high, "steps run from {least} to {most}");
}

#[test]
fn a_steady_walk_is_steady_on_a_clean_link() {
    assert_within(&steps(3, clean(50), 0), 0.0, 0.85, 1.15);
}

#[test]
fn it_neither_stalls_nor_jumps_on_a_bad_link() {
    for seed in 0..5 {
        let steps = steps(3, bad(), seed);
        assert_within(&steps, 0.01, 0.6, 1.4);
        assert_within(&steps, 0.0, -0.1, 2.6);
    }
}

#[test]
fn nor_in_a_crowd_that_is_too_large_to_send_whole() {
    assert_within(&steps(250, clean(50), 0), 0.0, 0.4, 1.6);
    let steps = steps(250, bad(), 0);
    assert_within(&steps, 0.01, 0.4, 1.6);
    assert_within(&steps, 0.0, -0.1, 2.6);
}

#[test]
fn a_crowd_that_stops_ends_up_where_it_is() {
    let mut party = Party::new(bad(), 0);
    let ash = party.join("Ash", at(1.0, 1.0));
    let bodies = crowd(&mut party, 250);
    party.run(100);
    bodies.iter().for_each(|&body| party.net.game.world.steer(body, Steer::default()));
    party.run(200);
    party.assert_in_step(ash, 96.0);
}

#[test]
fn someone_who_respawns_nearby_does_not_slide_there() {
    let mut party = Party::new(clean(40), 0);
    party.net.game.spawn_points = vec![at(9.0, 0.0)];
    let (ash, bo) = (party.join("Ash", at(0.0, 5.0)), party.join("Bo", at(5.0, 0.0)));
    party.kill(bo);
    party.run(20);
    party.net.session_mut(bo.link).unwrap().respawn();
    for _ in 0..40 {
        party.run(1);
        let shown = party.session(ash).world().character(party.body(bo)).unwrap();
        assert_eq!(shown.motion.position.x, if shown.is_alive() { 9.0 } else { 5.0 });
    }
    party.assert_in_step(ash, 96.0);
}

//! Nothing is sent that a client has already, or has no use for.

use bandolier::{Command, Event, TargetKind};
use bandolier_world::Character;

use crate::party::*;

/// The bytes that are sent in a second that starts with `act`, beyond those of a quiet one.
fn cost(party: &mut Party, act: impl FnOnce(&mut Party)) -> u64 {
    // Past this tick, its number takes the same bytes in both seconds.
    party.run(200);
    let start = party.net.bytes_sent();
    party.run(50);
    let middle = party.net.bytes_sent();
    act(party);
    party.run(50);
    (party.net.bytes_sent() - middle) - (middle - start)
}

#[test]
fn a_character_who_crosses_between_regions_in_view_is_not_described_again() {
    let [within, across] = [20.0, 60.0].map(|x| {
        let mut party = Party::new(clean(0), 0);
        let ash = party.join("Ash", at(1.0, 1.0));
        let zombie = party.net.game.world.add_character(Character::new(TargetKind::Zombie, at(10.0, 1.0)));
        let bytes = cost(&mut party, |party| party.teleport(zombie, at(x, 1.0)));
        party.assert_in_step(ash, 96.0);
        bytes
    });
    assert!(across <= within + 16, "{across} bytes against {within}");
}

#[test]
fn a_pile_has_its_place_sent_once() {
    let mut party = Party::new(clean(0), 0);
    let ash = party.join("Ash", at(1.0, 1.0));
    let bytes = cost(&mut party, |party| {
        for place in [at(5.0, 5.0), at(60.0, 5.0), at(6.0, 5.0)] {
            (0..20).for_each(|_| _ = party.net.game.engine.add_to_ground(item("Beans"), 1, place));
        }
    });
    assert!(bytes < 60 * 8, "{bytes}");
    assert_eq!(party.session(ash).ground().len(), 60);
    party.assert_in_step(ash, 96.0);
}

#[test]
fn a_noise_is_sent_four_times_as_far_as_it_carries() {
    let mut party = Party::new(clean(0), 0);
    let [ash, near, far] = [("Ash", 0.0), ("Bo", 31.0), ("Cy", 33.0)].map(|(name, x)| party.join(name, at(x, 0.0)));
    party.hold(ash, "Beanie");
    party.submit(ash, Command::Primary);
    party.run(20);
    assert_eq!([ash, near, far].map(|guest| count!(party.heard(guest), Event::Noise { .. })), [1, 1, 0]);
    assert_eq!(count!(party.heard(far), Event::UseStarted { .. }), 1);
}

#[test]
fn poses_make_up_for_bursts_of_lasting_state() {
    let mut party = Party::new(clean(0), 0);
    party.join("Ash", at(1.0, 1.0));
    for _ in 0..200 {
        let walker = party.net.game.world.add_character(Character::new(TargetKind::Player, at(-5.0, 5.0)));
        party.net.game.world.steer(walker, walk(1.0, 0.0));
    }
    party.run(50);
    let start = party.net.bytes_sent();
    for _ in 0..20 {
        (0..40).for_each(|n| _ = party.net.game.engine.add_to_ground(item("Beans"), 1, at(n as f32, 0.0)));
        party.run(10);
    }
    let per_second = (party.net.bytes_sent() - start) / 4;
    assert!((8500..=9000).contains(&per_second), "{per_second}");
}

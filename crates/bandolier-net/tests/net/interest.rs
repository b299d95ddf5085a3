//! A client has what is near it, and nothing else.

use bandolier::{Command, Event, TargetKind, Vec3};
use bandolier_world::{Block, Character};

use crate::party::*;

#[test]
fn what_is_far_away_costs_no_bytes() {
    let bytes = |zombies| {
        let mut party = Party::new(clean(0), 0);
        party.join("Ash", at(0.0, 0.0));
        for _ in 0..zombies {
            let zombie = party.net.game.world.add_character(Character::new(TargetKind::Zombie, at(500.0, 0.0)));
            party.net.game.world.steer(zombie, walk(1.0, 0.0));
        }
        party.run(50);
        party.net.bytes_sent()
    };
    assert_eq!(bytes(20), bytes(0));
}

#[test]
fn a_thing_and_its_viewer_can_cross_regions_in_any_order() {
    let places = [0.0, 60.0, 130.0, 200.0, -130.0];
    let mut party = Party::new(clean(0), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(0.0, 0.0)));
    for x in places {
        party.build("Wood_Wall", at(x, 10.0), None);
        party.net.game.engine.add_to_ground(item("Beans"), 1, at(x, 5.0));
    }
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..200 {
        for _ in 0..random.u8(1..5) {
            let body = party.body(if random.bool() { ash } else { bo });
            party.teleport(body, at(random.choice(places).unwrap(), 0.0));
            party.run(random.u32(0..3));
        }
        party.run(60);
        party.assert_in_step(ash, 96.0);
        party.assert_in_step(bo, 96.0);
    }
}

#[test]
fn an_event_about_someone_who_crosses_or_leaves_on_that_tick_comes_once() {
    for (to, wait) in [-60.0, 60.0].into_iter().flat_map(|to| [(to, 0), (to, 1)]) {
        let mut party = Party::new(clean(0), 0);
        let [ash, bo, cy] = ["Ash", "Bo", "Cy"].map(|name| party.join(name, at(1.0, 1.0)));
        party.hold(cy, "Frag");
        party.run(10 + wait);
        party.net.game.engine.dress(bo.id, item("Helmet")).unwrap();
        party.teleport(party.body(bo), at(to, 0.0));
        party.net.game.engine.dress(cy.id, item("Beanie")).unwrap();
        party.net.disconnect(cy.link);
        party.run(60);

        assert_eq!(count!(party.heard(ash), Event::Worn { player, .. } if *player == bo.id), 1);
        assert_eq!(party.session(ash).others().count(), 1);
        party.assert_in_step(ash, 96.0);
    }
}

#[test]
fn a_large_solid_is_known_far_from_its_centre() {
    let mut party = Party::new(clean(40), 0);
    let cliff = party.net.game.world.add_block(Block::solid(at(1003.0, 0.0), Vec3::new(2000.0, 20.0, 50.0)));
    let ash = party.join("Ash", at(0.0, 0.0));
    party.run(60);
    party.steer(ash, walk(1.0, 0.0));
    party.run(100);
    assert_eq!(party.session(ash).stats().corrections, 0);
    assert!(party.session(ash).position().x < 3.0);

    party.net.game.world.remove_body(cliff);
    party.run(10);
    assert!(party.session(ash).world().block(cliff).is_none());
}

#[test]
fn a_respawn_far_away_swaps_the_view_and_is_told_to_the_player() {
    for seed in 0..6 {
        let mut party = Party::new(bad(), seed);
        party.net.game.spawn_points = vec![at(900.0, 0.0)];
        party.net.game.kit.wears.push(item("Shirt").into());
        party.build("Wood_Wall", at(905.0, 0.0), None);
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(5.0, 0.0)));
        party.give(ash, "Frag", 1);
        party.kill(ash);
        party.until(|party| !party.session(ash).player().is_alive());
        party.net.session_mut(ash.link).unwrap().respawn();
        party.run(120);

        assert_eq!(count!(party.heard(ash), Event::Died(_) | Event::Respawned { .. } | Event::Worn { .. }), 3);
        assert_eq!(party.session(ash).position(), at(900.0, 0.0));
        party.assert_in_step(ash, 96.0);
        party.assert_in_step(bo, 96.0);
    }
}

#[test]
fn a_thrower_who_is_far_away_by_then_is_told_of_the_kill() {
    let mut party = Party::new(clean(40), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(3.0, 0.0)));
    party.hold(ash, "Sticky_Bomb");
    party.submit(ash, Command::Primary);
    party.run(60);
    party.teleport(party.body(ash), at(900.0, 0.0));
    party.run(200);
    assert_eq!(count!(party.heard(ash), Event::Died(death) if death.player == Some(bo.id)), 1);
    assert_eq!(count!(party.heard(bo), Event::Died(_)), 1);
    party.assert_in_step(ash, 96.0);
}

#[test]
fn witnesses_are_told_of_a_salvage_but_not_of_refusals_or_inventories() {
    let mut party = Party::new(clean(40), 0);
    let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(5.0, 0.0)));
    let charge = party.build("Charge", Vec3::new(1.0, 0.1, 0.0), Some(ash));
    party.run(10);
    let before = party.heard(bo).len();
    for command in [Command::Salvage(charge), Command::Primary, Command::Drop(item("Charge").into())] {
        party.submit(ash, command);
    }
    party.run(30);
    let [Event::Salvaged { player, item: taken, body, .. }] = party.heard(bo)[before..] else {
        panic!("one salvage should be heard: {:?}", &party.heard(bo)[before..])
    };
    assert_eq!((player, taken, body), (ash.id, item("Charge"), charge));
    assert_eq!(party.session(bo).ground().len(), 1);
}

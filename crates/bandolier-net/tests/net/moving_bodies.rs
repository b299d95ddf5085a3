//! Vehicles, doors and lifts are streamed while they move, and exact once they rest.

use bandolier::{BodyId, Command, Host, Pose, Quat, TargetKind, Vec3};
use bandolier_net::memory::Conditions;
use bandolier_net::{BodyState, ServerConfig};
use bandolier_world::{Block, Game};

use crate::party::*;
use crate::wired::{Packet, Wired};

fn add_truck(game: &mut Game, center: Vec3) -> BodyId {
    game.world.add_block(Block::target(TargetKind::Vehicle, center + Vec3::Y, Vec3::new(2.0, 2.0, 4.0), 5000))
}

fn nudge(game: &mut Game, body: BodyId, step: Vec3, turn: f32) {
    let mut block = *game.world.block(body).unwrap();
    (block.center, block.yaw) = (block.center + step, block.yaw + turn);
    game.world.put_block(body, block);
}

/// Drives a turning truck past a player. Returns each step and turn that is shown, as shares of the true ones.
fn drive(link: Conditions, seed: u64) -> Vec<(f32, f32)> {
    let mut party = Party::new(link, seed);
    let truck = add_truck(&mut party.net.game, at(-70.0, 9.0));
    let (ash, mut shown) = (party.join("Ash", at(1.0, 1.0)), Vec::new());
    party.run(100);
    for tick in 0..400 {
        nudge(&mut party.net.game, truck, Vec3::X * 0.3, 0.03);
        party.step(|_, session| {
            if tick > 50 {
                shown.push(*session.world().block(truck).unwrap());
            }
        });
    }
    assert_eq!(party.session(ash).changed_bodies(), [truck]);
    party.run(100);
    party.assert_in_step(ash, 96.0);
    assert_eq!(party.session(ash).changed_bodies(), []);

    let turn = |from: f32, to: f32| (to - from).sin().asin();
    shown.windows(2).map(|it| ((it[1].center.x - it[0].center.x) / 0.3, turn(it[0].yaw, it[1].yaw) / 0.03)).collect()
}

fn share_within(steps: &[(f32, f32)], tolerance: f32) -> f32 {
    let is_steady = |(step, turn): &&(f32, f32)| (step - 1.0).abs() < tolerance && (turn - 1.0).abs() < tolerance;
    steps.iter().filter(is_steady).count() as f32 / steps.len() as f32
}

#[test]
fn a_vehicle_moves_and_turns_steadily_and_comes_to_rest_exactly() {
    assert_eq!(share_within(&drive(clean(50), 0), 0.1), 1.0);
    for seed in 0..3 {
        let share = share_within(&drive(bad(), seed), 0.4);
        assert!(share > 0.9, "{share} of the steps were steady");
    }
}

#[test]
fn a_door_that_swings_is_sent_reliably_only_when_it_has_stopped() {
    let mut wired = Wired::new(game(), ServerConfig::default());
    let door = wired.game.world.add_block(Block::solid(at(5.0, 0.0), Vec3::new(0.1, 2.0, 1.0)));
    let ash = wired.join("Ash");
    wired.run(20);
    wired.line(ash).down.clear();
    let messages = |wired: &mut Wired| count!(wired.line(ash).down, Packet::Message(_));
    for _ in 0..100 {
        nudge(&mut wired.game, door, Vec3::ZERO, 0.0157);
        wired.run(1);
    }
    let shown = wired.session(ash).world().block(door).unwrap().yaw;
    assert!((1.4..1.57).contains(&shown), "it is shown a few ticks late: {shown}");
    assert_eq!(messages(&mut wired), 0);

    wired.run(30);
    let real = *wired.game.world.block(door).unwrap();
    assert_eq!((messages(&mut wired), *wired.session(ash).world().block(door).unwrap()), (1, real));
}

#[test]
fn a_vehicle_comes_into_view_leaves_it_and_is_destroyed_on_the_move() {
    for seed in 0..3 {
        let mut party = Party::new(bad(), seed);
        let [truck, wreck] = [9.0, -9.0].map(|z| add_truck(&mut party.net.game, at(-200.0, z)));
        let (ash, bo) = (party.join("Ash", at(0.0, 0.0)), party.join("Bo", at(200.0, 0.0)));
        for tick in 0..400 {
            nudge(&mut party.net.game, truck, Vec3::X, 0.0);
            match tick {
                ..220 => nudge(&mut party.net.game, wreck, Vec3::X, 0.0),
                220 => {
                    assert_eq!(party.session(ash).world().blocks().count(), 2);
                    party.net.game.world.remove_body(wreck);
                }
                _ => {}
            }
            party.run(1);
        }
        let cy = party.join("Cy", at(190.0, 0.0));
        party.run(100);
        for guest in [ash, bo, cy] {
            party.assert_in_step(guest, 96.0);
        }
        assert_eq!([ash, bo, cy].map(|guest| party.session(guest).world().blocks().count()), [0, 1, 1]);
    }
}

#[test]
fn a_charge_rides_on_its_vehicle() {
    let mut party = Party::new(clean(40), 0);
    let truck = add_truck(&mut party.net.game, at(3.0, 0.0));
    let ash = party.join("Ash", at(0.0, 0.0));
    party.hold(ash, "Charge");
    party.submit(ash, Command::Aim(Vec3::new(1.0, -0.3, 0.0)));
    party.submit(ash, Command::Primary);
    party.run(100);
    let (charge, _) = party.net.game.engine.all_placed().find(|(_, placed)| placed.mount.is_some()).unwrap();
    let offset = |party: &Party| {
        let session = party.session(ash);
        assert_eq!(session.engine().placed(charge).unwrap().at, session.world().block(charge).unwrap().center);
        session.world().block(charge).unwrap().center - session.world().block(truck).unwrap().center
    };
    let at_rest = offset(&party);
    party.net.game.world.launch(truck, Vec3::X * 20.0);
    for _ in 0..100 {
        party.run(1);
        assert!(offset(&party).distance(at_rest) < 0.03, "{} is not {at_rest}", offset(&party));
    }
    assert!(party.session(ash).world().block(truck).unwrap().center.x > 12.0);
    party.assert_in_step(ash, 96.0);
}

#[test]
fn any_rotation_is_described_exactly_and_a_broken_one_is_mended() {
    let sent = |rotation| {
        let bytes = postcard::to_stdvec(&BodyState::rigid((), Pose { position: Vec3::ZERO, rotation }, 1)).unwrap();
        postcard::from_bytes::<BodyState<()>>(&bytes).unwrap().rotation
    };
    for rotation in [Quat::IDENTITY, Quat::from_rotation_y(2.0), Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 1.0)] {
        assert_eq!(sent(rotation), rotation);
    }
    assert_eq!([sent(Quat::IDENTITY * 0.0), sent(Quat::IDENTITY * 7.0)], [Quat::IDENTITY; 2]);
}

//! Walking, jumping, falling and being thrown about.

use crate::prelude::*;

const FORWARD: Vec2 = Vec2::X;

fn walk(sim: &mut Sim, player: PlayerId, steer: Steer, ticks: u64) -> Motion {
    sim.apply(Input::Steer(player, steer));
    sim.run(ticks);
    sim.game.character(player).expect("the player should have a body").motion
}

/// A box across the X axis from `x` on, between two heights.
fn slab(sim: &mut Sim, x: f32, bottom: f32, top: f32) -> BodyId {
    sim.game.world.add_block(Block::solid(vec3(x + 10.0, bottom.midpoint(top), 0.0), vec3(20.0, top - bottom, 20.0)))
}

#[test]
fn no_steering_is_faster_than_a_walk_or_a_sprint() {
    let corner: Steer = postcard::from_bytes(&[128, 128, 1, 0]).unwrap();
    for (steer, speed) in [
        (Steer::walk(FORWARD), 4.5),
        (Steer::walk(Vec2::splat(1e9)), 4.5),
        (Steer::walk(FORWARD / 2.0), 2.25),
        (Steer::walk(FORWARD).sprinting(true), 7.0),
        (corner, 7.0),
        (Steer::walk(Vec2::NAN), 0.0),
    ] {
        let (mut sim, ash) = Sim::solo();
        assert_about(walk(&mut sim, ash, steer, 20).velocity.length(), speed, 0.02);
    }
}

#[test]
fn clothes_and_the_held_item_scale_the_speed() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Plate_Carrier", "Rucksack"]);
    sim.hold(ash, "Anvil");
    assert_about(walk(&mut sim, ash, Steer::walk(FORWARD), 20).velocity.x, 4.5 * 0.92 * 0.96 * 0.5, 0.001);
    sim.act(ash, PutAway);
    assert_about(walk(&mut sim, ash, Steer::walk(FORWARD), 20).velocity.x, 4.5 * 0.92 * 0.96, 0.001);
}

#[test]
fn a_low_step_is_climbed_and_a_high_one_takes_a_jump() {
    for (height, jump, climbed) in [(0.5, false, true), (0.6, false, false), (1.2, true, true), (1.6, true, false)] {
        let (mut sim, ash) = Sim::solo();
        slab(&mut sim, 2.0, 0.0, height);
        walk(&mut sim, ash, Steer::walk(FORWARD).jumping(jump), 100);
        let feet = walk(&mut sim, ash, Steer::default(), 50).position;
        assert_eq!((feet.x > 2.0, feet.y), (climbed, if climbed { height } else { 0.0 }), "{height}");
    }
}

#[test]
fn a_wall_is_slid_along_and_a_charge_is_walked_through() {
    let (mut sim, ash) = Sim::solo();
    sim.thin_wall(2.0);
    sim.build("Charge", vec3(1.0, 1.0, 0.0), None);
    assert_near(walk(&mut sim, ash, Steer::walk(FORWARD), 50).position, x(1.6), 0.001);
    let feet = walk(&mut sim, ash, Steer::walk(Vec2::ONE), 50).position;
    assert!((feet.x - 1.6).abs() < 0.001 && feet.z > 2.0, "{feet}");
}

#[test]
fn a_ceiling_stops_a_jump() {
    for (ceiling, peak) in [(2.3, 0.3), (10.0, 0.9)] {
        let (mut sim, ash) = Sim::solo();
        slab(&mut sim, -10.0, ceiling, ceiling + 0.01);
        let heights = (0..30).map(|_| walk(&mut sim, ash, Steer::default().jumping(true), 1).position.y);
        assert_about(heights.fold(0.0, f32::max), peak, 0.01);
    }
}

#[test]
fn a_step_with_no_headroom_is_a_wall() {
    let (mut sim, ash) = Sim::solo();
    slab(&mut sim, -3.0, 2.2, 2.5);
    slab(&mut sim, 2.0, 0.0, 0.4);
    sim.thin_wall(-1.0);
    assert_near(walk(&mut sim, ash, Steer::walk(FORWARD), 100).position, x(1.6), 0.05);
    assert_near(walk(&mut sim, ash, Steer::walk(-FORWARD), 100).position, x(-0.59), 0.001);
}

#[test]
fn nobody_squeezes_through_a_wedge() {
    for half_angle in [0.05f32, 0.2, 0.5, 1.0] {
        let (mut sim, ash) = Sim::solo();
        for side in [-half_angle, half_angle] {
            sim.game.world.add_block(Block::solid(vec3(20.0, 2.0, 0.0), vec3(30.0, 4.0, 0.01)).turned(side));
        }
        let feet = walk(&mut sim, ash, Steer::walk(Vec2::new(1.0, 0.01)).sprinting(true), 400).position;
        let gap = (20.0 - feet.x) * half_angle.sin() - feet.z.abs() * half_angle.cos();
        assert!((0.38..0.6).contains(&gap), "{half_angle}: {feet}");
    }
}

#[test]
fn no_launch_throws_anyone_out_of_a_room_of_thin_walls() {
    let mut rng = fastrand::Rng::with_seed(5);
    for room in 0..12 {
        let (mut sim, floor) = (Sim::new(), vec3(4000.0 * (room % 2) as f32, 5.0, 0.0));
        let faces = sim.closed_room(floor, 3 + room % 3, rng.f32() * 6.3);
        let body = sim.spawn(TargetKind::Animal, floor, 100);
        for _ in 0..200 {
            if rng.u8(..8) == 0 {
                sim.game.world.launch(body, (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5) * 300.0);
            }
            sim.tick();
            let middle = sim.feet(body) + Vec3::Y;
            assert!(faces.iter().all(|&(point, inward)| (middle - point).dot(inward) > 0.38), "room {room}: {middle}");
        }
    }
}

#[test]
fn a_fall_hurts_above_twenty_two_metres_a_second() {
    for (height, outfit, damage) in [(7.5, &[][..], 0), (30.0, &[], 42), (30.0, &["Springs"], 21), (400.0, &[], 100)] {
        let mut sim = Sim::with(|rules| rules.pvp = false);
        let ash = sim.join("ash", Vec3::Y * height);
        sim.dress(ash, outfit);
        sim.run(400);
        assert_eq!((sim.damage_to(sim.body(ash)), sim.player(ash).is_alive()), (damage, damage < 100), "{height}");
        assert!(seen!(sim, Event::Damaged(damage) => damage.cause).iter().all(|&cause| cause == Cause::Fall));
    }
}

#[test]
fn whoever_stands_on_a_floor_falls_when_it_is_destroyed() {
    let mut sim = Sim::new();
    let (floor, ash) = (sim.build("Wood_Floor", Vec3::Y * 3.0, None), sim.join("ash", Vec3::Y * 4.0));
    assert_eq!(walk(&mut sim, ash, Steer::default(), 50).position.y, 3.15);
    sim.hurt(floor, TargetKind::Structure, 1000);
    assert_eq!(walk(&mut sim, ash, Steer::default(), 50), Motion::standing(Vec3::ZERO));
}

#[test]
fn a_client_predicts_the_same_steps() {
    let (mut sim, ash) = Sim::solo();
    slab(&mut sim, 2.0, 0.0, 1.0);
    let (steer, mut predicted) = (Steer::walk(Vec2::new(1.0, 0.3)).jumping(true), Motion::standing(Vec3::ZERO));
    (0..80).for_each(|_| sim.game.world.walk(&mut predicted, steer, 1.0));
    assert_eq!(walk(&mut sim, ash, steer, 80), predicted);
}

#[test]
fn a_launch_that_one_wall_deflects_is_stopped_by_the_next() {
    let mut sim = Sim::new();
    let slant = -std::f32::consts::FRAC_PI_4;
    sim.game.world.add_block(Block::solid(vec3(0.58, 2.0, 0.0), vec3(20.0, 4.0, 0.01)).turned(slant));
    sim.game.world.add_block(Block::solid(vec3(0.0, 2.0, 0.85), vec3(20.0, 4.0, 0.01)));
    let body = sim.spawn(TargetKind::Animal, Vec3::ZERO, 100);
    sim.game.world.launch(body, x(100.0));
    sim.run(20);
    assert!(sim.feet(body).z < 0.46, "{}", sim.feet(body));
}

//! The ready-made controller, on a server whose only player is local.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::party::Party;
use crate::rig::Rig;
use crate::terrain::{flat_mesh, hills};

/// Metres in a tick of walking.
const STRIDE: f32 = 4.5 * 0.02;

/// A player at the origin, on a floor of many triangles, among these things.
fn among(things: impl IntoIterator<Item = (Collider, Transform)>) -> Rig {
    let mut rig = Party::new(|_| {}).server;
    for (collider, transform) in things.into_iter().chain([(flat_mesh(32), default())]) {
        rig.app.world_mut().spawn((RigidBody::Static, collider, transform));
    }
    rig.seat("Ash");
    rig.frames(4);
    rig
}

/// A box from the floor up, whose near side is at `x`.
fn block(x: f32, height: f32) -> (Collider, Transform) {
    (Collider::cuboid(10.0, height, 20.0), Transform::from_xyz(x + 5.0, height / 2.0, 0.0))
}

/// A slope that leaves the floor at X = 1.
fn slope(degrees: f32) -> (Collider, Transform) {
    (flat_mesh(16), Transform::from_xyz(1.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(degrees.to_radians())))
}

/// Where the feet are after each tick.
fn walk(rig: &mut Rig, walk: Walk, ticks: usize) -> Vec<Vec3> {
    rig.walk(walk);
    (0..ticks).map(|_| (rig.frames(1), rig.feet(rig.player)).1).collect()
}

fn end_of_walk(rig: &mut Rig, direction: Vec2, ticks: usize) -> Vec3 {
    walk(rig, Walk::new(direction), ticks)[ticks - 1]
}

#[test]
fn no_seam_of_a_floor_or_a_wall_slows_a_walk() {
    let wall = Transform::from_xyz(0.0, 0.0, 0.5).with_rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
    let mut rig = among([(flat_mesh(32), wall)]);
    let path = walk(&mut rig, Walk::new(Vec2::new(0.8, 0.6)), 100);
    let strides: Vec<_> = path[30..].windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(strides.iter().all(|it| it.distance(strides[0]) < 0.001) && strides[0].x > 0.75 * STRIDE, "{strides:?}");
    assert!(path[99].y.abs() < 0.011 && (path[99].z - 0.1).abs() < 0.011, "{}", path[99]);
}

#[test]
fn a_gentle_slope_is_climbed_at_full_speed_and_left_without_a_hop() {
    let mut rig = among([slope(45.0)]);
    let top = end_of_walk(&mut rig, Vec2::X, 60);
    assert!(top.x > 56.0 * STRIDE && top.y > top.x - 1.0, "{top}");
    let rest = walk(&mut rig, Walk::default(), 30);
    assert_eq!(rest[10], rest[29], "it should not creep downhill");
    for feet in walk(&mut rig, Walk::new(Vec2::NEG_X).sprinting(true), 45) {
        // A capsule's lowest point is 17 cm above a slope of 45° that it touches.
        assert!(feet.y < (feet.x - 1.0 + 0.17).max(0.0) + 0.02, "it left the ground at {feet}");
    }
}

#[test]
fn a_steep_slope_is_not_climbed_even_by_jumping_and_is_slid_off() {
    let mut rig = among([slope(55.0)]);
    assert!(end_of_walk(&mut rig, Vec2::X, 40).y < 0.02);
    let jumps = walk(&mut rig, Walk::new(Vec2::X).sprinting(true).jumping(true), 120);
    assert!(jumps.iter().all(|feet| feet.y < 1.0), "{jumps:?}");
    rig.teleport(Vec3::new(3.0, 4.0, 0.0));
    assert!(end_of_walk(&mut rig, Vec2::ZERO, 60).y < 0.02);
}

#[test]
fn a_step_is_climbed_up_to_half_a_metre_at_any_pace() {
    for (height, pace, climbs) in [(0.1, 1.0, true), (0.49, 1.0, true), (0.49, 0.3, true), (0.55, 1.0, false)] {
        let end = end_of_walk(&mut among([block(0.5, height)]), Vec2::X * pace, 45);
        let expected = if climbs { height } else { 0.0 };
        assert!((end.y - expected).abs() < 0.011 && (end.x > 0.5) == climbs, "{end} at a step of {height}");
    }
}

#[test]
fn stairs_are_walked_up_and_down() {
    let mut rig = among((1..=8).map(|step| block(0.5 + step as f32 * 0.3, step as f32 * 0.2)));
    let top = end_of_walk(&mut rig, Vec2::X, 50);
    assert!((top.y - 1.6).abs() < 0.011 && top.x > 40.0 * STRIDE, "{top}");
    rig.walk(Walk::new(Vec2::NEG_X));
    for _ in 0..60 {
        rig.frames(1);
        assert_eq!(rig.get::<Motion>(rig.player).unwrap().velocity.y, 0.0, "it fell at {}", rig.feet(rig.player));
    }
    assert!(rig.feet(rig.player).y < 0.011);
}

#[test]
fn a_ceiling_ends_a_jump_and_makes_a_step_under_it_a_wall() {
    let ceiling = (Collider::cuboid(20.0, 0.2, 20.0), Transform::from_xyz(0.0, 2.3, 0.0));
    let mut rig = among([ceiling, block(1.0, 0.4)]);
    let path = walk(&mut rig, Walk::new(Vec2::X).jumping(true), 50);
    assert!(
        path.iter().all(|feet| feet.y < 0.211 && feet.x < 0.7) && path.iter().any(|feet| feet.y > 0.15),
        "{path:?}"
    );
}

#[test]
fn nobody_squeezes_through_a_wedge_or_runs_through_a_thin_wall() {
    let side = |sign: f32| {
        let at = Transform::from_xyz(4.0, 2.0, 0.0).with_rotation(Quat::from_rotation_y(sign * 0.2));
        (Collider::cuboid(16.0, 4.0, 0.01), at)
    };
    let path = walk(&mut among([side(1.0), side(-1.0)]), Walk::new(Vec2::new(1.0, 0.1)).sprinting(true), 60);
    assert!(path[59].x < 2.1 && path[59].distance(path[50]) < 0.01, "{path:?}");
}

#[test]
fn a_wanderer_stays_on_a_height_field() {
    let mut rig = among([(hills(65), Transform::from_xyz(0.0, 50.0, 0.0))]);
    rig.teleport(Vec3::Y * 53.0);
    let mut random = fastrand::Rng::with_seed(4);
    let mut travelled = 0.0;
    for _ in 0..12 {
        let legs = Walk::new(Vec2::from_angle(random.f32() * 6.3)).sprinting(true).jumping(random.u8(..4) == 0);
        let path = walk(&mut rig, legs, 25);
        assert!(path.iter().all(|feet| feet.y > 47.9), "{path:?}");
        travelled += path[0].distance(path[24]);
    }
    assert!(travelled > 20.0, "it got only {travelled} m");
}

#[test]
fn a_long_fall_hurts_and_a_fall_out_of_the_world_kills() {
    let mut rig = among([]);
    rig.teleport(Vec3::Y * 15.0);
    rig.until(|event| matches!(event, GameEvent::Damaged(damage) if damage.cause == bandolier::Cause::Fall));
    assert_eq!(rig.get::<Health>(rig.player).unwrap().current, 71);
    rig.teleport(Vec3::new(100.0, -995.0, 0.0));
    rig.until(|event| matches!(event, GameEvent::Died(_)));
    rig.ask(Intent::Respawn);
    rig.frames(3);
    assert!(rig.feet(rig.player).length() < 0.02 && rig.get(rig.player) == Some(&Health::full(100)));
}

#[test]
fn a_lift_raises_whoever_stands_on_it() {
    let mut rig = among([]);
    let lift =
        (Replicated::new("lift"), RigidBody::Kinematic, LinearVelocity(Vec3::Y), Collider::cuboid(3.0, 0.2, 3.0));
    let lift = rig.app.world_mut().spawn((lift, Transform::from_xyz(0.0, -0.2, 0.0))).id();
    rig.frames(75);
    let floor = rig.get::<Position>(lift).unwrap().y + 0.1;
    assert!(floor > 1.0 && (rig.feet(rig.player).y - floor).abs() < 0.03, "{}", rig.feet(rig.player));
}

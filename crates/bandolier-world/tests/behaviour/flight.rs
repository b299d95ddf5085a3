//! Flying, bouncing, resting, and never passing through anything.

use crate::prelude::*;

const FAR: Vec3 = vec3(4000.0, 0.0, -4000.0);

fn rests(sim: &Sim, id: ProjectileId) -> bool {
    matches!(sim.flight(id).contact, Contact::Resting(_))
}

#[test]
fn gravity_is_added_before_each_move_starting_on_the_release_tick() {
    let (mut sim, ash) = Sim::solo();
    let id = sim.throw(ash, "Frag", Vec3::X);
    for n in 1..=20 {
        let n = n as f32;
        let fall = 9.81 * 0.02 * 0.02 * n * (n + 1.0) / 2.0;
        assert_near(sim.flight(id).position, vec3(1.0 + 0.44 * n, 1.75 - fall, 0.0), 1e-4);
        sim.tick();
    }
}

#[test]
fn drag_takes_its_share_each_tick() {
    let (mut sim, ash) = Sim::solo();
    let id = sim.throw(ash, "Feather", Vec3::X);
    assert_about(sim.flight(id).velocity.x, 22.0 * 0.96, 1e-4);
}

#[test]
fn it_bounces_slides_and_rests() {
    let (mut sim, ash) = Sim::solo();
    let id = sim.throw(ash, "Pebble", Vec3::X);
    until!(sim, Event::Bounced { body: World::GROUND, .. });
    let speed = seen!(sim, Event::Bounced { speed, .. } => speed)[0];
    assert_about(sim.flight(id).velocity.y, speed * 0.3, 1e-4);

    sim.run(250);
    let last_bounce = seen!(sim, Event::Bounced { at, .. } => at).pop().unwrap();
    let Flight { position, velocity, .. } = sim.flight(id);
    assert!(rests(&sim, id) && velocity == Vec3::ZERO && position.x > last_bounce.x + 0.5);
    assert_about(position.y, 0.1, 0.002);
    assert_eq!(sim.game.engine.moving_projectiles().len(), 0);
}

#[test]
fn it_falls_again_when_its_support_goes() {
    let removals: [fn(&mut Sim, PlayerId, BodyId); 3] = [
        |sim, _, floor| sim.hurt(floor, TargetKind::Structure, 1000),
        |sim, ash, floor| _ = sim.act(ash, Salvage(floor)),
        |sim, _, floor| {
            sim.game.world.remove_body(floor);
            sim.game.engine.report_destroyed(floor, Vec3::ZERO);
        },
    ];
    for remove in removals {
        let (mut sim, ash) = Sim::solo();
        let floor = sim.build("Wood_Floor", vec3(0.0, 3.0, 0.0), Some(ash));
        let id = sim.launch("Pebble", vec3(1.0, 4.0, 0.0), Vec3::ZERO);
        sim.run(100);
        assert!(rests(&sim, id) && sim.flight(id).position.y > 3.0);
        remove(&mut sim, ash, floor);
        sim.run(150);
        assert!(rests(&sim, id) && sim.flight(id).position.y < 0.11);
    }
}

#[test]
fn an_ordinary_one_passes_through_characters_vehicles_and_charges() {
    let (mut sim, ash) = Sim::solo();
    sim.join("bo", x(2.0));
    sim.spawn(TargetKind::Zombie, x(3.0), 100);
    sim.spawn(TargetKind::Vehicle, x(4.0), 100);
    sim.build("Charge", vec3(1.5, 1.75, 0.0), None);
    sim.throw(ash, "Pebble", Vec3::X);
    until!(sim, Event::Bounced { .. });
    assert_eq!(seen!(sim, Event::Bounced { body, .. } => body), [World::GROUND]);
}

#[test]
fn two_centimetres_of_clearance_is_a_miss_and_two_of_overlap_a_hit() {
    for origin in [Vec3::ZERO, FAR] {
        for step in 0..16 {
            for (gap, hits) in [(0.02, false), (-0.02, true)] {
                // The path runs along X, past the corner of a turned pillar.
                let (mut sim, yaw) = (Sim::new(), step as f32 * 0.1);
                let corner = (yaw.sin().abs() + yaw.cos().abs()) / 2.0;
                let center = origin + vec3(3.0, 10.0, corner + 0.1 + gap);
                sim.game.world.add_block(Block::solid(center, vec3(1.0, 20.0, 1.0)).turned(yaw));
                let id = sim.launch("Pebble", origin + Vec3::Y * 10.0, x(22.0));
                sim.run(20);
                assert_eq!(sim.flight(id).velocity.z != 0.0, hits, "yaw {yaw}, gap {gap} at {origin}");
            }
        }
    }
}

#[test]
fn a_real_throw_at_300_metres_a_second_stops_at_one_centimetre_of_wall() {
    let (mut sim, ash) = Sim::solo();
    let wall = sim.thin_wall(3.0);
    let id = sim.throw(ash, "Bullet", Vec3::X);
    assert_eq!(seen!(sim, Event::Bounced { body, speed, .. } => (body, speed.round())), [(wall, 300.0)]);
    assert!(sim.flight(id).position.x < 3.0);
}

#[test]
fn nothing_leaves_a_closed_room_or_sinks_into_it_and_everything_comes_to_rest() {
    let mut rng = fastrand::Rng::with_seed(2);
    for room in 0..24 {
        let mut sim = Sim::new();
        let floor = [Vec3::ZERO, FAR][room % 2] + Vec3::Y * [0.0, 7.3][room / 2 % 2];
        let faces = sim.closed_room(floor, 3 + room as u32 % 3, rng.f32() * 6.3);
        let corner = |side: usize| (faces[side].1 + faces[2].1) * -4.0 + Vec3::NEG_Y * 1.5;
        for shot in 0..12 {
            let mut spread = || vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
            let (from, aim) = if shot < 3 { (Vec3::ZERO, corner(3) + spread() * 0.2) } else { (spread(), spread()) };
            let speed = if shot % 2 == 0 { 300.0 } else { 300.0 * rng.f32().powi(2) };
            let name = ["Pebble", "Pebble", "Marble", "Sticky_Bomb"][rng.usize(..4)];
            sim.launch(name, floor + Vec3::Y * 1.5 + from, aim.normalize() * speed);
        }
        while sim.game.engine.projectiles().any(|it| it.flight.contact == Contact::Free) {
            assert!(sim.game.tick().0 < 1000, "room {room} is never still");
            for projectile in sim.game.engine.projectiles() {
                let radius = CATALOG[projectile.item].throwable().unwrap().ballistics.radius;
                let gaps = faces.iter().map(|&(point, inward)| (projectile.flight.position - point).dot(inward));
                assert!(gaps.fold(f32::MAX, f32::min) > radius - 0.004, "room {room}: {projectile:?}");
            }
        }
        for projectile in sim.game.engine.projectiles().filter(|it| it.item != item("Sticky_Bomb")) {
            assert!(projectile.flight.position.y < floor.y + 0.11, "room {room}: in mid-air: {projectile:?}");
        }
        assert_eq!(sim.game.engine.projectiles().len(), 12);
    }
}

#[test]
fn nothing_sinks_through_a_floor_kilometres_wide() {
    let (mut sim, mut rng) = (Sim::new(), fastrand::Rng::with_seed(3));
    sim.game.world.add_block(Block::solid(Vec3::Y * 5.0, vec3(13_000.0, 0.01, 13_000.0)).turned(0.3));
    for _ in 0..100 {
        let mut spread = || vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5);
        sim.launch("Pebble", spread() * 8000.0 + Vec3::Y * 7.0, spread() * 40.0 - Vec3::Y * 20.0);
    }
    sim.run(300);
    for projectile in sim.game.engine.projectiles() {
        assert!(rests(&sim, projectile.id));
        assert_about(projectile.flight.position.y, 5.105, 0.002);
    }
}

#[test]
fn it_rests_in_a_gap_narrower_than_itself() {
    let mut sim = Sim::new();
    for side in [-1.0, 1.0] {
        sim.game.world.add_block(Block::solid(vec3(side * 1.08, 1.0, 0.0), Vec3::splat(2.0)));
    }
    let id = sim.launch("Pebble", vec3(0.005, 2.2, 0.0), Vec3::ZERO);
    sim.run(200);
    assert!(rests(&sim, id));
    assert_near(sim.flight(id).position, vec3(0.0, 2.06, 0.0), 0.01);
}

#[test]
fn one_that_leaves_the_world_is_removed_without_a_blast() {
    let mut sim = Sim::with(|rules| rules.world_extent = 10.0);
    let ash = sim.join("ash", Vec3::ZERO);
    sim.throw(ash, "Frag", Vec3::X);
    sim.run(200);
    assert_eq!(seen!(sim, Event::ProjectileGone { reason, .. } => reason), [GoneReason::LeftWorld]);
    assert_eq!(ticks!(sim, Event::Exploded(_)), NEVER);
}

#[test]
fn one_more_than_the_limit_evicts_the_oldest() {
    let mut sim = Sim::with(|rules| rules.max_projectiles = 2);
    let ash = sim.join("ash", Vec3::ZERO);
    let thrown = [(); 3].map(|()| {
        sim.use_item(ash, "Pebble");
        seen!(sim, Event::Thrown { projectile, .. } => projectile).pop().unwrap()
    });
    let gone = seen!(sim, Event::ProjectileGone { projectile, reason, .. } => (projectile, reason));
    assert_eq!((gone, sim.game.engine.projectiles().len()), (vec![(thrown[0], GoneReason::Evicted)], 2));
}

#[test]
fn sliding_without_friction_never_creeps_into_a_wall() {
    let mut rng = fastrand::Rng::with_seed(6);
    for origin in [Vec3::ZERO, FAR, FAR * 3.9] {
        for _ in 0..12 {
            let (mut sim, yaw) = (Sim::new(), rng.f32() * 6.3);
            let (away, along) = (vec3(yaw.cos(), 0.0, -yaw.sin()), vec3(yaw.sin(), 0.0, yaw.cos()));
            sim.game.world.add_block(Block::solid(origin, vec3(0.01, 4.0, 400.0)).turned(yaw));
            let velocity = along * (0.05 + rng.f32().powi(3) * 5.0) - away * 0.2;
            let id = sim.launch("Puck", origin + away * 0.12 + Vec3::Y * 0.101, velocity);
            sim.run(1000);
            let gap = (sim.flight(id).position - origin).dot(away);
            assert!(gap > 0.09, "{gap} m from the wall at {origin}, after {velocity}");
        }
    }
}

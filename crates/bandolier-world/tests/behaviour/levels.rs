//! The rules on a level: a floor below y = 0, a ramp, a wall with no thickness, and an edge to fall off.

use bandolier_world::level::{LevelBuilder, Surface};
use bandolier_world::{Nest, Temper};

use crate::prelude::*;

const FLOOR: f32 = -5.0;

/// The floor is 120 m square. The wall is at x = 10, and a ramp rises 4 m from x = -10 to x = -20.
fn on_level() -> Sim {
    let mut builder = LevelBuilder::new();
    let mut sheet = |(x0, y0): (f32, f32), (x1, y1): (f32, f32), z: f32| {
        let corners = [vec3(x0, y0, -z), vec3(x0, y0, z), vec3(x1, y1, z), vec3(x1, y1, -z)];
        builder
            .add_quad(Surface::SOLID, corners.map(|corner| corner + Vec3::Y * FLOOR))
            .expect("it should be in range");
    };
    sheet((-60.0, 0.0), (60.0, 0.0), 60.0);
    sheet((10.0, 0.0), (10.0, 6.0), 5.0);
    sheet((-20.0, 4.0), (-10.0, 0.0), 5.0);
    sheet((-30.0, 4.0), (-20.0, 4.0), 5.0);
    let mut sim = Sim::new();
    sim.game.world.set_level(Some(builder.build().into()));
    sim
}

fn at(x: f32, height: f32) -> Vec3 {
    vec3(x, FLOOR + height, 0.0)
}

#[test]
fn a_grenade_bounces_off_a_wall_and_rests_on_the_floor() {
    let mut sim = on_level();
    let id = sim.launch("Pebble", at(5.0, 2.0), x(30.0));
    sim.run(400);
    let Flight { position, contact, .. } = sim.flight(id);
    assert_eq!(contact, Contact::Resting([World::GROUND; 2]));
    assert!(position.x < 9.9);
    assert_about(position.y, FLOOR + 0.1, 0.002);
}

#[test]
fn a_sticky_bomb_stays_on_a_wall() {
    let mut sim = on_level();
    let id = sim.launch("Sticky_Bomb", at(5.0, 3.0), x(300.0));
    sim.run(50);
    assert_eq!(seen!(sim, Event::Stuck { body, .. } => body), [World::GROUND]);
    assert_near(sim.flight(id).position, at(9.9, 3.0), 0.01);
}

#[test]
fn a_wall_is_cover_from_blasts_and_flashes_and_a_slope_hides_nobody_on_it() {
    let mut sim = on_level();
    let (open, hidden) = (sim.join("open", at(5.0, 0.0)), sim.join("hidden", at(11.0, 0.0)));
    sim.act(hidden, Aim(Vec3::NEG_X));
    let on_ramp = sim.spawn(TargetKind::Animal, at(-15.0, 2.0), 1000);
    sim.run(10);
    sim.game.engine.set_off(item("Flashbang"), at(8.0, 1.0), None);
    sim.tick();
    assert_eq!(seen!(sim, Event::Flashed { player, .. } => player), [open]);

    let hidden = sim.body(hidden);
    sim.game.engine.set_off(item("Frag"), at(8.0, 0.1), None);
    sim.game.engine.set_off(item("Frag"), at(-12.0, 0.91), None);
    sim.tick();
    assert_eq!(sim.spared(hidden), Some(Protection::Cover(World::GROUND)));
    assert!(sim.damage_to(on_ramp) > 0);
}

#[test]
fn things_are_placed_and_dropped_on_it() {
    let mut sim = on_level();
    let (ash, bo) = (sim.join("ash", at(8.5, 0.0)), sim.join("bo", at(-15.0, 2.0)));
    sim.use_item(ash, "Charge");
    let charge = seen!(sim, Event::Placed { at, .. } => at)[0];
    assert!((9.5..10.0).contains(&charge.x));

    sim.act(bo, Aim(vec3(-2.5, -0.8, 0.0)));
    sim.use_item(bo, "Sandbag");
    let (sandbag, center) = seen!(sim, Event::Placed { body, at, .. } => (body, at))[1];
    let base = center.y - sim.game.world.block(sandbag).unwrap().size.y / 2.0;
    assert_about(base, FLOOR + (-10.0 - center.x) * 0.4, 0.001);

    sim.give(bo, "Beans", 1);
    sim.act(bo, Command::Drop(item("Beans").into()));
    let (stack, lies) = seen!(sim, Event::Dropped { stack, at, .. } => (stack, at))[0];
    assert_about(lies.y, FLOOR + (-10.0 - lies.x) * 0.4, 0.001);
    sim.act(bo, PickUp(stack));
}

#[test]
fn a_zombie_climbs_the_ramp_to_a_noise() {
    let mut sim = on_level();
    let zombie = sim.spawn(TargetKind::Zombie, at(-5.0, 0.0), 100);
    sim.game.world.hear(at(-25.0, 4.0), 30.0);
    sim.run(250);
    assert_near(sim.feet(zombie), at(-25.0, 4.0), 0.6);
}

#[test]
fn boxes_are_stood_on_until_they_go() {
    let mut sim = on_level();
    let floor = sim.build("Wood_Floor", at(0.0, 3.0), None);
    let ash = sim.join("ash", at(0.0, 4.0));
    sim.run(50);
    assert_near(sim.feet(sim.body(ash)), at(0.0, 3.15), 0.001);
    sim.hurt(floor, TargetKind::Structure, 10_000);
    sim.run(50);
    assert_eq!(sim.feet(sim.body(ash)), at(0.0, 0.0));
}

#[test]
fn a_skidding_vehicle_follows_the_slope_and_stops_at_the_wall() {
    let mut sim = on_level();
    let mut skid = |from: f32, speed: f32| {
        let truck = sim.game.world.add_block(Block::target(TargetKind::Vehicle, at(from, 1.0), Vec3::splat(2.0), 9));
        sim.game.world.launch(truck, x(speed));
        sim.run(100);
        sim.game.world.block(truck).unwrap().center
    };
    assert!((8.5..=9.0).contains(&skid(5.0, 20.0).x));
    let uphill = skid(-5.0, -20.0);
    assert!(uphill.x < -14.0);
    assert_about(uphill.y, FLOOR + 1.0 + (-10.0 - uphill.x) * 0.4, 0.001);
}

#[test]
fn a_fall_out_of_the_world_kills_and_destroys_what_falls() {
    let mut sim = on_level();
    sim.game.spawn_points = vec![at(0.0, 0.0)];
    let ash = sim.join("ash", at(59.0, 0.0));
    sim.give(ash, "Beans", 3);
    let mut stray = Character::new(TargetKind::Zombie, at(70.0, 0.0));
    (stray.nest, stray.temper) = (Some(Nest::new(at(20.0, 0.0), Ticks(5))), Temper::Calm);
    let stray = sim.game.world.add_character(stray);
    sim.launch("Pebble", at(70.0, 0.0), Vec3::ZERO);
    sim.game.steer(ash, Steer::walk(Vec2::X));
    sim.run(250);

    assert_eq!(
        seen!(sim, Event::Died(death) => (death.target, death.cause)),
        [(stray, Cause::Fall), (sim.body(ash), Cause::Fall)]
    );
    assert_eq!(seen!(sim, Event::ProjectileGone { reason, .. } => reason), [GoneReason::LeftWorld]);
    let lost = seen!(sim, Event::ItemDestroyed { count, reason: DestroyReason::LeftWorld, .. } => count);
    assert_eq!((lost.iter().sum::<u32>(), sim.on_ground("Beans"), sim.count(ash, "Beans")), (3, 0, 0));

    sim.game.respawn(ash);
    sim.run(5);
    assert_eq!((sim.feet(sim.body(ash)), sim.feet(stray)), (at(0.0, 0.0), at(20.0, 0.0)));
}

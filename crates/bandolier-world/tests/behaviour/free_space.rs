//! Neither a character nor a stack ends up inside anything.

use crate::prelude::*;

#[test]
fn a_player_who_joins_inside_something_stands_beside_it_or_on_it() {
    for (name, center, expected) in [
        ("Metal_Wall", vec3(4.05, 2.0, 0.0), x(3.5)),
        ("Wood_Floor", vec3(4.0, 0.15, 0.0), vec3(4.0, 0.3, 0.0)),
        // Only brushed by it.
        ("Metal_Wall", vec3(4.3, 2.0, 0.0), x(4.0)),
    ] {
        let mut sim = Sim::new();
        let ash = sim.join("ash", x(4.0));
        sim.tick();
        sim.apply(Input::Leave(ash));
        sim.build(name, center, None);
        sim.rejoin("ash");
        sim.tick();
        let feet = sim.feet(sim.body(ash));
        assert_near(feet.with_z(0.0), expected, 0.1);
        assert!(feet.distance(x(4.0)) < expected.distance(x(4.0)) + 0.11);
    }
}

#[test]
fn so_does_one_who_respawns_or_is_teleported_and_a_zombie_at_its_nest() {
    let (mut sim, ash) = Sim::solo();
    let mut zombie = Character::new(TargetKind::Zombie, Vec3::ZERO);
    zombie.nest = Some(bandolier_world::Nest::new(Vec3::ZERO, Ticks(5)));
    let (body, zombie) = (sim.body(ash), sim.game.world.add_character(zombie));
    sim.kill(ash);
    sim.hurt(zombie, TargetKind::Zombie, 1000);
    sim.game.world.add_block(Block::target(TargetKind::Vehicle, vec3(0.5, 2.0, 0.0), vec3(3.0, 4.0, 9.0), 100));
    sim.apply(Input::Respawn(ash));
    sim.run(10);
    for body in [body, zombie] {
        assert_near(sim.feet(body), x(-1.5), 0.11);
    }

    sim.game.world.add_block(Block::solid(vec3(200.0, 10.0, 0.0), vec3(100.0, 20.0, 100.0)));
    sim.teleport(ash, x(200.0));
    sim.game.engine.unstick(body);
    sim.run(50);
    assert_near(sim.feet(body), vec3(200.0, 20.0, 0.0), 0.01);
}

#[test]
fn a_stack_lands_beside_a_vehicle_or_on_it_and_falls_when_that_leaves() {
    let (mut sim, ash) = Sim::solo();
    let parked = |at| Block::target(TargetKind::Vehicle, at, Vec3::splat(2.0), 100);
    let truck = sim.game.world.add_block(parked(vec3(1.45, 1.0, 0.0)));
    for feet in [Vec3::ZERO, vec3(1.0, 2.0, 0.0)] {
        sim.teleport(ash, feet);
        sim.give(ash, "Beans", 1);
        sim.act(ash, Command::Drop(item("Beans").into()));
    }
    let dropped = seen!(sim, Event::Dropped { at, .. } => at);
    assert_near(dropped[0], x(0.35), 1e-4);
    assert_near(dropped[1], vec3(1.5, 2.0, 0.0), 1e-4);
    sim.game.world.put_block(truck, parked(vec3(9.0, 1.0, 0.0)));
    sim.tick();
    assert_near(seen!(sim, Event::Fell { at, .. } => at)[0], x(1.5), 1e-4);
}

#[test]
fn a_stack_that_the_game_puts_inside_a_wall_comes_out() {
    let (mut sim, ash) = Sim::solo();
    sim.wall("Metal_Wall", 2.0);
    let stack = sim.game.engine.add_to_ground(item("Helmet"), 1, x(2.1));
    sim.tick();
    assert_near(sim.game.engine.ground_stack(stack).unwrap().at, x(1.9), 0.09);
    sim.act(ash, PickUp(stack));
}

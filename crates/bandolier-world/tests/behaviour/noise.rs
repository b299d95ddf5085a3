//! What makes a noise, and who comes to look.

use bandolier_world::Temper;

use crate::prelude::*;

#[test]
fn starting_any_use_is_heard_for_eight_metres() {
    for name in ["Cap", "Smoke", "Detonator", "Charge"] {
        let mut sim = Sim::new();
        let ash = sim.join("ash", x(5.0));
        sim.act(ash, Aim(vec3(1.0, -1.0, 0.0)));
        sim.use_item(ash, name);
        assert_eq!(seen!(sim, Event::Noise { at, radius, .. } => (at, radius)), [(x(5.0), 8.0)]);
        assert_eq!(ticks!(sim, Event::Noise { .. }), ticks!(sim, Event::UseStarted { .. }));
    }
}

#[test]
fn every_blast_is_heard_for_thirty_two_metres_even_if_it_hits_nothing() {
    for name in ["Frag", "Charge", "Flashbang"] {
        let mut sim = Sim::new();
        sim.set_off(name, x(5.0));
        assert_eq!(seen!(sim, Event::Noise { at, radius, .. } => (at, radius)), [(x(5.0), 32.0)]);
    }
}

#[test]
fn a_distraction_repeats_until_its_fuse_ends_or_in_classic_sounds_once() {
    for (mut sim, times) in [(Sim::new(), &[126, 251, 376, 501, 626, 751][..]), (Sim::classic(), &[126])] {
        let ash = sim.join("ash", Vec3::ZERO);
        sim.throw(ash, "Noisemaker", Vec3::X);
        let released = sim.now() - 1;
        sim.run(1500);
        let heard = ticks!(sim, Event::Noise { radius: 24.0, .. });
        assert_eq!(heard.iter().map(|tick| tick - released).collect::<Vec<_>>(), times);
    }
}

#[test]
fn zombies_strictly_within_the_radius_walk_to_it_and_then_lose_interest() {
    let (mut sim, ash) = Sim::solo();
    let [near, edge] = [x(7.9), x(-8.0)].map(|at| sim.spawn(TargetKind::Zombie, at, 100));
    sim.hold(ash, "Cap");
    sim.act(ash, Primary);
    sim.teleport(ash, x(50.0));
    sim.run(40);
    assert_about(sim.game.world.character(near).unwrap().motion.velocity.x, -5.5, 0.01);
    sim.run(120);
    assert_near(sim.feet(near), Vec3::ZERO, 0.5);
    assert_eq!((sim.feet(edge), sim.game.world.character(near).unwrap().goal()), (x(-8.0), None));
}

#[test]
fn a_zombie_hears_through_a_wall_and_gives_up_at_it() {
    let mut sim = Sim::new();
    sim.thin_wall(2.0);
    let zombie = sim.spawn(TargetKind::Zombie, x(6.0), 100);
    sim.game.world.hear(Vec3::ZERO, 8.0);
    sim.run(150);
    assert_eq!(sim.game.world.character(zombie).unwrap().goal(), Some(Vec3::ZERO));
    sim.tick();
    assert_eq!(sim.game.world.character(zombie).unwrap().goal(), None);
    assert_about(sim.feet(zombie).x, 2.41, 0.001);
}

#[test]
fn a_zombie_on_its_way_turns_only_for_a_nearer_noise() {
    let mut sim = Sim::new();
    let zombie = sim.spawn(TargetKind::Zombie, Vec3::ZERO, 100);
    for (noise, goal) in [(10.0, 10.0), (-15.0, 10.0), (-5.0, -5.0)] {
        sim.game.world.hear(x(noise), 24.0);
        assert_eq!(sim.game.world.character(zombie).unwrap().goal(), Some(x(goal)));
    }
}

#[test]
fn animals_stay_come_or_flee_by_their_temper() {
    for (temper, ends) in [(None, 5.0..5.01), (Some(Temper::Aggressive), -0.5..0.5), (Some(Temper::Timid), 8.0..10.0)] {
        let (mut sim, mut animal) = (Sim::new(), Character::new(TargetKind::Animal, x(5.0)));
        animal.temper = temper.unwrap_or(animal.temper);
        let animal = sim.game.world.add_character(animal);
        sim.game.world.hear(Vec3::ZERO, 8.0);
        sim.run(200);
        assert!(ends.contains(&sim.feet(animal).x), "{temper:?}");
    }
}

#[test]
fn a_zombie_with_a_nest_comes_back_and_can_be_killed_again() {
    let (mut sim, mut zombie) = (Sim::new(), Character::new(TargetKind::Zombie, x(1.0)));
    zombie.nest = Some(bandolier_world::Nest::new(x(2.0), Ticks(0)));
    let zombie = sim.game.world.add_character(zombie);
    for home in [x(1.0), x(2.0)] {
        sim.set_off("Frag", Vec3::ZERO);
        assert_eq!(seen!(sim, Event::Died(death) => (death.target, death.at)), [(zombie, home)]);
    }
}

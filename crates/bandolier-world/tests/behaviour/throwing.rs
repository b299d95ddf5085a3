//! From the press to the release: speed, origin, stacks and modifiers.

use bandolier::items::{Effect, Guid};

use crate::prelude::*;

fn release(sim: &Sim) -> (Vec3, Vec3) {
    seen!(sim, Event::Thrown { at, velocity, .. } => (at, velocity)).pop().expect("something should have been thrown")
}

#[test]
fn speed_is_force_over_mass_along_the_aim_with_the_boost() {
    let aim = vec3(2.0, 1.0, -2.0);
    for (name, button, olympic, speed) in [
        ("Frag", Primary, false, 22.0),
        ("Frag", Secondary, false, 12.0),
        ("Frag", Primary, true, 30.8),
        ("Frag", Secondary, true, 16.8),
        ("Shot_Put", Primary, false, 5.5),
    ] {
        let (mut sim, ash) = Sim::solo();
        sim.game.engine.edit_profile(ash, |profile| profile.olympic = olympic);
        sim.hold(ash, name);
        sim.act(ash, button);
        // The aim counts at the release, and the thrower's own speed not at all.
        sim.act(ash, Aim(aim));
        sim.apply(Input::Steer(ash, Steer::walk(Vec2::Y)));
        until!(sim, Event::Thrown { .. });
        let (at, velocity) = release(&sim);
        assert_near(velocity, aim / 3.0 * speed, 1e-4);
        assert_near(at, sim.feet(sim.body(ash)) + Vec3::Y * 1.75 + aim / 3.0, 1e-5);
    }
}

#[test]
fn a_near_wall_moves_the_origin_half_a_metre_before_it() {
    for (wall, origin) in [(1.6, 1.0), (1.4, 0.9), (0.8, 0.3), (0.4, -0.1)] {
        let (mut sim, ash) = Sim::solo();
        sim.thin_wall(wall);
        sim.throw(ash, "Frag", Vec3::X);
        assert_near(release(&sim).0, vec3(origin, 1.75, 0.0), 1e-4);
    }
}

#[test]
fn the_origin_is_never_in_or_beyond_the_wall_behind() {
    let (mut sim, ash) = Sim::solo();
    sim.thin_wall(0.15);
    sim.thin_wall(-0.21);
    let pebble = sim.throw(ash, "Pebble", Vec3::X);
    assert_about(release(&sim).0.x, -0.1, 0.002);
    sim.run(200);
    assert!((-0.11..0.06).contains(&sim.flight(pebble).position.x));
}

#[test]
fn the_origin_is_clear_of_a_wall_met_at_a_slant() {
    let (mut sim, ash) = Sim::solo();
    sim.game.world.add_block(Block::solid(vec3(0.0, 2.0, 0.155), vec3(20.0, 4.0, 0.01)));
    sim.throw(ash, "Pebble", vec3(1.0, 0.0, 0.09));
    assert!(release(&sim).0.z <= 0.05);
}

#[test]
fn one_leaves_the_stack_at_the_release_and_the_rest_is_equipped_afresh() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Smoke", 3);
    sim.hold(ash, "Smoke");
    sim.act(ash, Primary);
    sim.run(30);
    assert_eq!(sim.count(ash, "Smoke"), 3);
    sim.tick();
    assert_eq!(sim.count(ash, "Smoke"), 2);
    until!(sim, Event::UseEnded { .. });
    assert_eq!(sim.send(ash, Primary), Err(Refusal::Equipping));
}

#[test]
fn holding_both_buttons_throws_once_per_equip_through_every_stack() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Smoke", 5);
    sim.act(ash, Equip(item("Smoke").into()));
    for _ in 0..500 {
        sim.game.submit(ash, Primary);
        _ = sim.send(ash, Secondary);
    }
    assert_eq!(ticks!(sim, Event::Equipped { .. }), [0, 72, 144, 216, 288]);
    assert_eq!(ticks!(sim, Event::Thrown { .. }), [52, 124, 196, 268, 340]);
    assert_eq!(sim.phase(ash), None);
}

#[test]
fn modifiers_are_fixed_at_the_release() {
    for (magazine, amount) in [(None, 175), (Some(DamageTable::from_fn(|_| 40.0)), 40)] {
        let (mut sim, ash) = Sim::solo();
        let deer = sim.spawn(TargetKind::Animal, Vec3::ZERO, 1);
        sim.game.engine.edit_profile(ash, |profile| {
            profile.throw.damage_multiplier = 2.0;
            profile.throw.magazine_damage = magazine;
            profile.ragdoll = Some(RagdollEffect(3));
        });
        sim.throw(ash, "Frag", Vec3::NEG_Y);
        sim.game.engine.edit_profile(ash, |profile| *profile = Profile::default());
        until!(sim, Event::Exploded(_));
        let bases = seen!(sim, Event::Damaged(damage) if damage.target == deer => damage.exposure.unwrap().base);
        assert_eq!(bases, [2.0 * amount as f32]);
        assert_eq!(seen!(sim, Event::Died(death) if death.target == deer => death.ragdoll), [Some(RagdollEffect(3))]);
    }
}

#[test]
fn the_effect_is_the_magazines_or_else_the_items() {
    let guid = Guid([0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef].repeat(2).try_into().unwrap());
    for (name, magazine, effect) in [
        ("New_Effect", Some(Effect::Legacy(9)), Some(Effect::Legacy(9))),
        ("New_Effect", None, Some(Effect::Guid(guid))),
        ("Old_Effect", None, Some(Effect::Legacy(34))),
        ("Grenade", None, None),
    ] {
        let (mut sim, ash) = Sim::solo();
        sim.game.engine.edit_profile(ash, |profile| profile.throw.magazine_effect = magazine);
        sim.throw(ash, name, Vec3::X);
        until!(sim, Event::Exploded(_));
        assert_eq!(seen!(sim, Event::Exploded(explosion) => explosion.effect), [effect]);
    }
}

#[test]
fn the_trajectory_is_the_real_flight() {
    for name in ["Frag", "Sticky_Bomb", "Impact_Grenade", "Pebble", "Feather"] {
        let (mut sim, ash) = Sim::solo();
        sim.game.world.add_block(Block::solid(vec3(9.0, 3.0, 0.0), vec3(0.3, 6.0, 9.0)).turned(0.5));
        sim.act(ash, Aim(vec3(1.0, 0.2, 0.1)));
        let path = sim.game.engine.trajectory(ash, item(name), Swing::Strong, &sim.game.world);

        let id = sim.throw(ash, name, vec3(1.0, 0.2, 0.1));
        let mut flown = vec![release(&sim).0];
        while let Some(projectile) = sim.game.engine.projectile(id) {
            flown.push(projectile.flight.position);
            if projectile.flight.contact != Contact::Free {
                break;
            }
            sim.tick();
        }
        flown.extend(seen!(sim, Event::ProjectileGone { at, .. } => at));
        assert!(path.len() > 15 && path == flown, "{name}: {} and {} points", path.len(), flown.len());
    }
}

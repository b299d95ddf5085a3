//! Who a flashbang blinds and deafens, how much and for how long.

use crate::prelude::*;

const EYE: Vec3 = vec3(0.0, EYE_HEIGHT, 0.0);

/// Sets off a flash at eye height along -Z, while the player looks at it with this cosine.
fn flash(sim: &mut Sim, player: PlayerId, distance: f32, cosine: f32) -> Option<f32> {
    sim.act(player, Aim(vec3((1.0 - cosine * cosine).sqrt(), 0.0, -cosine)));
    sim.set_off("Flashbang", EYE + Vec3::NEG_Z * distance);
    seen!(sim, Event::Flashed { player: flashed, strength, .. } if flashed == player => strength).pop()
}

#[test]
fn strength_and_duration_follow_distance_and_angle() {
    for (cosine, distance, expected) in [
        (1.0, 4.0, Some((1.0, 5.0))),
        (0.5, 8.0, Some((1.0, 5.0))),
        (1.0, 20.0, Some((0.5, 2.5))),
        (1.0, 31.0, Some((0.0417, 0.208))),
        (1.0, 32.0, None),
        (0.0, 4.0, Some((0.3333, 1.667))),
        (0.0, 20.0, Some((0.1667, 0.833))),
        (0.125, 14.0, Some((0.375, 1.875))),
        (-0.25, 14.0, None),
        (-1.0, 1.0, None),
    ] {
        let (mut sim, ash) = Sim::solo();
        let strength = flash(&mut sim, ash, distance, cosine);
        assert_eq!(strength.is_some(), expected.is_some(), "cosine {cosine} at {distance}");
        let (Some(strength), Some((wanted, seconds))) = (strength, expected) else { continue };
        assert_about(strength, wanted, 0.0001);
        assert_eq!(
            sim.player(ash).dazzle().until.0,
            sim.now() - 1 + u64::from(Millis::from_seconds(seconds).timer().0)
        );
        assert_eq!(ticks!(sim, Event::Damaged(_) | Event::Launched { .. }), NEVER);
    }
}

#[test]
fn sight_and_hearing_hold_and_then_fade_over_the_last_second() {
    for (mut sim, white_out) in [(Sim::new(), 0.5), (Sim::classic(), 1.0)] {
        let ash = sim.join("ash", Vec3::ZERO);
        flash(&mut sim, ash, 20.0, 1.0);
        let dazzle = sim.player(ash).dazzle();
        for (ticks, left) in [(0, 1.0), (75, 1.0), (100, 0.5), (125, 0.0), (500, 0.0)] {
            let now = Tick(sim.now() + ticks);
            assert_about(dazzle.blindness(now), left * white_out, 1e-5);
            assert_about(dazzle.ringing(now), left * 0.5, 1e-5);
        }
    }
}

#[test]
fn the_actor_of_a_flash_is_its_thrower() {
    let (mut sim, ash) = Sim::solo();
    let bomber = sim.set_off("Flashbang", EYE + x(4.0));
    assert_eq!(seen!(sim, event @ Event::Flashed { player, .. } => (player, event.actor())), [(ash, Some(bomber))]);
}

#[test]
fn a_weaker_flash_never_shortens_or_softens_a_stronger_one() {
    // The second comes while the first holds, and then while it fades.
    for wait in [0, 60] {
        let (mut sim, ash) = Sim::solo();
        flash(&mut sim, ash, 4.0, 1.0);
        let strong = sim.player(ash).dazzle();
        sim.run(wait);
        assert!(flash(&mut sim, ash, 31.0, 1.0).is_some());
        let (both, now) = (sim.player(ash).dazzle(), Tick(sim.now()));
        assert!(both.until == strong.until && strong.ringing(now) > 0.1);
        assert_about(both.ringing(now), strong.ringing(now), 1e-5);
    }
}

#[test]
fn a_wall_hides_it_unless_within_half_a_metre_of_it() {
    for (wall, flashed) in [(2.0, false), (3.6, true)] {
        let (mut sim, ash) = Sim::solo();
        sim.thin_wall(wall);
        sim.set_off("Flashbang", EYE + x(4.0));
        assert_eq!(sim.player(ash).dazzle().strength > 0.0, flashed);
    }
}

#[test]
fn it_blinds_its_thrower_until_they_respawn() {
    let (mut sim, ash) = Sim::solo();
    sim.throw(ash, "Flashbang", Vec3::NEG_Y);
    until!(sim, Event::Flashed { strength: 1.0, .. });
    sim.kill(ash);
    sim.apply(Input::Respawn(ash));
    assert_eq!(sim.player(ash).dazzle(), Dazzle::default());
}

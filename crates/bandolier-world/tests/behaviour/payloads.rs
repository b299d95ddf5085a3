//! Explosives, flashes and distractions, with sticky and impact in every combination.

use crate::items::{PAYLOADS, combination};
use crate::prelude::*;

/// From release to the end of a 3 s fuse.
const FUSE: u64 = 151;

#[test]
fn every_payload_combines_with_sticky_and_impact_against_every_kind_of_body() {
    for payload in PAYLOADS {
        for (sticky, impact) in [(false, false), (true, false), (false, true), (true, true)] {
            for kind in TargetKind::ALL {
                check_combination(payload, sticky, impact, kind);
            }
        }
    }
}

fn check_combination(payload: &str, sticky: bool, impact: bool, kind: TargetKind) {
    let name = combination(payload, sticky, impact);
    let (mut sim, ash) = Sim::solo();
    // Out of earshot of the throw, which would draw a zombie.
    let target = sim.spawn(kind, x(9.0), 1000);
    sim.throw(ash, &name, Vec3::X);
    let released = sim.now() - 1;
    let gone = until!(sim, Event::ProjectileGone { .. });
    let case = format!("{name} against {kind}");

    let at_once = impact && payload != "Distraction";
    let reason = if at_once { GoneReason::Impact } else { GoneReason::Fuse };
    let (why, at) = seen!(sim, Event::ProjectileGone { reason, at, .. } => (reason, at))[0];
    assert_eq!((why, gone == released + FUSE), (reason, !at_once), "{case}");
    assert!(!at_once || (8.4..9.0).contains(&at.x), "{case}: {at}");

    assert_eq!(seen!(sim, Event::Stuck { body, .. } => body), Vec::from_iter(sticky.then_some(target)), "{case}");
    let bounces = !sticky && !at_once && (impact || !kind.is_mobile());
    assert_eq!(seen!(sim, Event::Bounced { body, .. } => body).contains(&target), bounces, "{case}");

    let only_if = |wanted: &str, tick: u64| Vec::from_iter((payload == wanted).then_some(tick));
    assert_eq!(ticks!(sim, Event::Exploded(_)), only_if("Explosive", gone), "{case}");
    assert_eq!(ticks!(sim, Event::FlashWentOff { .. }), only_if("Flash", gone), "{case}");
    assert_eq!(ticks!(sim, Event::Noise { radius: 24.0, .. }), only_if("Distraction", released + 126), "{case}");
    let cause = if at_once { Cause::Impact } else { Cause::Fuse };
    assert!(seen!(sim, Event::Exploded(explosion) => explosion.cause).iter().all(|&it| it == cause), "{case}");
}

#[test]
fn sticky_and_impact_ignore_the_thrower() {
    for name in ["Sticky_Bomb", "Impact_Grenade"] {
        let (mut sim, ash) = Sim::solo();
        sim.throw(ash, name, Vec3::NEG_Y);
        until!(sim, Event::Exploded(_));
        assert_near(seen!(sim, Event::Exploded(explosion) => explosion.at)[0], Vec3::Y * 0.1, 0.002);
    }
}

#[test]
fn an_impact_grenade_that_hits_nothing_goes_off_with_its_fuse() {
    let (mut sim, ash) = Sim::solo();
    sim.throw(ash, "Impact", Vec3::Y);
    let released = sim.now() - 1;
    assert_eq!(until!(sim, Event::Exploded(Explosion { cause: Cause::Fuse, .. })), released + 201);
}

fn stick_to_bo() -> (Sim, PlayerId, ProjectileId) {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(4.0));
    let id = sim.throw(ash, "Sticky_Bomb", vec3(1.0, -0.1, 0.0));
    until!(sim, Event::Stuck { .. });
    (sim, bo, id)
}

#[test]
fn a_sticky_follows_its_target_and_its_fuse_runs_on() {
    let (mut sim, bo, id) = stick_to_bo();
    let offset = sim.flight(id).position - x(4.0);
    sim.apply(Input::Steer(bo, Steer::walk(Vec2::Y)));
    sim.run(100);
    let feet = sim.feet(sim.body(bo));
    assert!(feet.z > 8.0);
    assert_near(sim.flight(id).position, feet + offset, 0.01);
    assert_eq!(until!(sim, Event::Died(_)), ticks!(sim, Event::Thrown { .. })[0] + FUSE);
}

#[test]
fn a_sticky_falls_when_its_target_dies_or_leaves() {
    let ends: [fn(&mut Sim, PlayerId); 2] = [Sim::kill, |sim, bo| sim.apply(Input::Leave(bo))];
    for end in ends {
        let (mut sim, bo, id) = stick_to_bo();
        end(&mut sim, bo);
        sim.run(40);
        assert_about(sim.flight(id).position.y, 0.1, 0.002);
        until!(sim, Event::Exploded(_));
    }
}

#[test]
fn a_sticky_falls_when_its_wall_is_destroyed() {
    let (mut sim, ash) = Sim::solo();
    let wall = sim.wall("Wood_Wall", 5.0);
    let id = sim.throw(ash, "Sticky_Bomb", Vec3::X);
    sim.run(40);
    assert!(sim.flight(id).position.y > 1.5);
    sim.hurt(wall, TargetKind::Structure, 1000);
    sim.run(40);
    assert_near(sim.flight(id).position, vec3(4.9, 0.1, 0.0), 0.003);
}

#[test]
fn a_sticky_is_not_scraped_through_a_thin_wall() {
    let (mut sim, bo, id) = stick_to_bo();
    sim.thin_wall(3.0);
    sim.apply(Input::Steer(bo, Steer::walk(Vec2::NEG_X)));
    sim.run(50);
    assert_about(sim.feet(sim.body(bo)).x, 3.41, 0.001);
    assert!(sim.flight(id).position.x > 3.1);
    until!(sim, Event::Died(_));
}

#[test]
fn smoke_is_a_distraction_with_a_cloud_until_its_fuse_ends() {
    for (name, radius, fuse) in [("Smoke", Some(6.0), 1001), ("Noisemaker", None, 751)] {
        let (mut sim, ash) = Sim::solo();
        let id = sim.throw(ash, name, Vec3::X);
        let projectile = sim.game.engine.projectile(id).unwrap().clone();
        assert_eq!(projectile.smoke_radius(&CATALOG), radius);
        assert_eq!(projectile.ends_at, Some(projectile.thrown_at + Ticks(fuse)));
        assert_eq!(Some(Tick(until!(sim, Event::ProjectileGone { .. }))), projectile.ends_at);
    }
}

#[test]
fn a_negative_fuse_never_ends() {
    let (mut sim, ash) = Sim::solo();
    sim.throw(ash, "Pebble", Vec3::X);
    sim.run(10_000);
    assert_eq!(sim.game.engine.projectiles().len(), 1);
}

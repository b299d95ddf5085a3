//! Under the classic rules, items with Unturned's numbers do Unturned's damage.

use crate::prelude::*;

const FOREST: &[&str] = &["Forest_Top", "Forest_Bottom", "Forest_Helmet", "Forest_Vest"];
const SPEC_OPS: &[&str] = &["Ops_Top", "Ops_Bottom", "Ops_Helmet", "Ops_Vest"];

/// The damage to a player in worn-out clothes, whether they live, and their launch speed.
fn on_player(source: &str, outfit: &[&str], distance: f32) -> (u32, bool, f32) {
    let mut sim = Sim::classic();
    let ash = sim.join("ash", x(distance));
    outfit.iter().for_each(|name| sim.game.engine.dress(ash, marked(name, 0)).expect("the slot should be free"));
    sim.set_off(source, Vec3::ZERO);
    let launch =
        seen!(sim, Event::Launched { velocity, .. } | Event::Died(Death { velocity, .. }) => velocity.length());
    (sim.damage_to(sim.body(ash)), sim.player(ash).is_alive(), launch.iter().sum())
}

/// A source and an outfit, with distances and the damage at each.
type Case<'a> = (&'a str, &'a [&'a str], &'a [f32], &'a [u32]);

#[test]
fn players() {
    let cases: &[Case<'_>] = &[
        ("Grenade", &[], &[0.0, 2.0, 4.0, 5.0, 5.25], &[175, 164, 131, 106, 99]),
        ("Grenade", &[], &[6.0, 7.0, 7.9, 7.99, 8.0], &[76, 41, 4, 0, 0]),
        ("Grenade", FOREST, &[0.0, 2.0, 4.0, 4.5, 6.0], &[146, 137, 109, 100, 64]),
        ("Grenade", &["Forest_Vest"], &[4.0], &[121]),
        ("Impact", &[], &[0.0, 3.0, 5.0, 7.0, 7.5], &[200, 182, 150, 102, 87]),
        ("Impact", FOREST, &[7.0], &[85]),
        ("Snowball", &[], &[0.0, 4.0], &[65, 48]),
        ("Bouncer", &[], &[5.0], &[3]),
        ("Demolition", &[], &[4.0, 6.0, 7.0], &[150, 87, 46]),
        ("Precision", &[], &[0.0, 2.0, 2.5], &[250, 138, 76]),
    ];
    for &(source, outfit, distances, amounts) in cases {
        for (&distance, &amount) in distances.iter().zip(amounts) {
            let (damage, alive, _) = on_player(source, outfit, distance);
            assert_eq!((damage, alive), (amount, amount < 100), "{source} on {outfit:?} at {distance}");
        }
    }
}

#[test]
fn launch_speeds() {
    assert_about(on_player("Grenade", &[], 4.0).2, 13.125, 1e-4);
    assert_about(on_player("Bouncer", FOREST, 5.0).2, 37.5, 1e-4);
}

fn on_kind(source: &str, kind: TargetKind, distance: f32) -> u32 {
    let mut sim = Sim::classic();
    let body = sim.spawn(kind, x(distance), 5000);
    sim.set_off(source, Vec3::ZERO);
    sim.damage_to(body)
}

#[test]
fn other_targets() {
    for kind in [TargetKind::Zombie, TargetKind::Animal] {
        let amounts = [0.0, 2.0, 3.0, 3.5, 4.0, 6.0, 7.5].map(|distance| on_kind("Grenade", kind, distance));
        assert_eq!(amounts, [175, 131, 109, 98, 87, 43, 10]);
    }
    assert_eq!([1.0, 2.0, 5.0, 7.0].map(|it| on_kind("Impact", TargetKind::Zombie, it)), [180, 160, 100, 60]);
    assert_eq!(on_kind("Grenade", TargetKind::Vehicle, 2.0), 75);
    assert_eq!([TargetKind::Resource, TargetKind::Object].map(|kind| on_kind("Grenade", kind, 3.0)), [625, 312]);
}

#[test]
fn a_product_that_is_whole_on_paper_is_not_rounded_down() {
    assert_eq!(on_player("Grenade", SPEC_OPS, 4.0).0, 105);
    assert_eq!([6.0, 8.0].map(|distance| on_kind("Impact", TargetKind::Zombie, distance)), [80, 40]);
}

#[test]
fn buildables_and_how_many_it_takes() {
    for (source, name, distance, amount, needed) in [
        ("Grenade", "Maple", 1.0, 43, 10),
        ("Grenade", "Metal", 1.0, 21, 53),
        ("Demolition", "Maple", 0.05, 993, 1),
        ("Demolition", "Pine", 0.05, 993, 1),
        ("Demolition", "Metal", 0.05, 496, 3),
        ("Demolition", "Brick", 0.05, 496, 4),
        ("Demolition", "Door", 0.05, 496, 2),
        ("Demolition", "Locker", 0.05, 496, 2),
        ("Demolition", "Brick", 2.0, 375, 5),
        ("Precision", "Pine", 0.05, 1966, 1),
        ("Precision", "Metal", 0.05, 983, 2),
        ("Precision", "Brick", 0.05, 983, 2),
        ("Precision", "Door", 0.05, 983, 1),
        ("Precision", "Locker", 0.05, 983, 1),
        ("Precision", "Metal", 1.0, 666, 2),
        ("Precision", "Metal", 2.0, 333, 4),
    ] {
        let mut sim = Sim::classic();
        let wall = sim.wall(name, distance);
        for used in 1..=needed {
            sim.set_off(source, Vec3::Y * 0.5);
            let outcome = (sim.damage_to(wall), sim.game.engine.placed(wall).is_none());
            assert_eq!(outcome, (amount, used == needed), "{source} {used} on {name} at {distance}");
        }
    }
}

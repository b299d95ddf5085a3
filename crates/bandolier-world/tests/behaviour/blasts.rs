//! Falloff, armour, cover, launching and credit.

use TargetKind::{Animal, Structure, Vehicle, Zombie};

use crate::prelude::*;

fn damage_to_player_in(outfit: &[&str]) -> u32 {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, outfit);
    sim.set_off("Frag", x(-4.0));
    sim.damage_to(sim.body(ash))
}

#[test]
fn a_game_can_set_off_a_blast_or_a_flash_that_is_nobodys() {
    let mut sim = Sim::with(|rules| rules.pvp = false);
    let ash = sim.join("ash", Vec3::ZERO);
    for (name, at) in [("Flashbang", x(4.0)), ("Beans", x(4.0)), ("Frag", Vec3::NAN), ("Frag", x(4.0))] {
        sim.game.engine.set_off(item(name), at, None);
    }
    sim.game.engine.set_off(item("Frag"), x(4.0), Some(ash));
    sim.tick();
    assert_eq!(seen!(sim, Event::Flashed { player, .. } => player), [ash]);
    assert_eq!(
        seen!(sim, Event::Exploded(it) => (it.instigator, it.cause)),
        [(None, Cause::Other), (Some(ash), Cause::Other)]
    );
    assert_eq!(seen!(sim, Event::Damaged(it) => (it.amount, it.instigator)), [(87, None)]);
    assert_eq!(sim.spared(sim.body(ash)), Some(Protection::PvpOff));
}

#[test]
fn each_of_the_eight_kinds_takes_its_own_value_with_linear_falloff() {
    let mut sim = Sim::new();
    let bodies = TargetKind::ALL.map(|kind| sim.spawn(kind, x(2.0), 5000));
    let bomber = sim.join("bomber", x(-40.0));
    let values = DamageTable::from_fn(|kind| 100.0 * (kind as u8 + 1) as f32);
    sim.game.engine.edit_profile(bomber, |profile| profile.throw.magazine_damage = Some(values));
    sim.set_off("Frag", Vec3::ZERO);
    assert_eq!(bodies.map(|body| sim.damage_to(body)), [75, 150, 225, 300, 375, 450, 525, 600]);
    assert_eq!(bodies.map(|body| sim.game.world.health(body) + sim.damage_to(body)), [5000; 8]);
}

#[test]
fn distance_is_to_the_feet_or_to_the_closest_point_and_damage_has_no_cap() {
    let (mut sim, ash) = Sim::solo();
    sim.set_off("Nuke", vec3(0.0, 2.0, 0.0));
    assert_eq!(sim.damage_to(sim.body(ash)), 75_000);

    let wall = sim.wall("Maple", 103.0);
    sim.set_off("Grenade", vec3(100.0, 2.0, 7.0));
    let exposures = seen!(sim, Event::Damaged(damage) if damage.target == wall => damage.exposure.unwrap());
    assert_about(exposures[0].distance as f32, 5.0, 1e-4);
}

#[test]
fn armour_is_the_mean_of_four_slots_and_more_of_it_never_hurts() {
    assert_eq!(damage_to_player_in(&[]), 87);
    assert_eq!(damage_to_player_in(&["Iron_Mask", "Goggles", "Daypack"]), 87);
    // The carrier's `Armor_Explosion` counts, not its `Armor`.
    assert_eq!(damage_to_player_in(&["Plate_Carrier"]), 76);
    let pieces = ["Helmet", "Field_Jacket", "Cargo_Pants", "Plate_Carrier"];
    assert_eq!([1, 2, 3, 4].map(|count| damage_to_player_in(&pieces[..count])), [83, 80, 78, 67]);
}

#[test]
fn a_hit_explains_itself() {
    let (mut sim, ash) = Sim::solo();
    sim.dress(ash, &["Vest"]);
    let bomber = sim.set_off("Frag", x(6.0));
    let hit = seen!(sim, Event::Damaged(damage) => damage).remove(0);
    assert_eq!((hit.instigator, hit.item, hit.cause, hit.amount), (Some(bomber), Some(item("Frag")), Cause::Fuse, 41));
    let exposure = hit.exposure.unwrap();
    assert_eq!((exposure.distance, exposure.base, exposure.falloff, exposure.armor), (6.0, 175.0, 0.25, 0.9375));
}

#[test]
fn targets_are_resolved_nearest_first_and_ties_by_id() {
    let mut sim = Sim::new();
    let bodies = [x(5.0), x(-2.0), x(2.0), Vec3::Z * 2.0, x(1.0), x(8.0)].map(|at| sim.spawn(Animal, at, 1000));
    sim.set_off("Frag", Vec3::ZERO);
    assert_eq!(seen!(sim, Event::Damaged(damage) => damage.target), [4, 1, 2, 3, 0].map(|index| bodies[index]));
}

#[test]
fn cover_that_stands_blocks_everything_and_cover_that_falls_blocks_nothing() {
    for kind in TargetKind::ALL {
        for health in [1, 10_000] {
            let mut sim = Sim::new();
            let (cover, deer) = (sim.spawn(kind, x(1.0), health), sim.spawn(Animal, x(4.0), 1000));
            sim.set_off("Frag", Vec3::Y * 0.1);
            let shields = health > 1 && !kind.is_mobile();
            assert_eq!(sim.spared(deer), shields.then_some(Protection::Cover(cover)), "{kind}");
            assert_eq!(sim.damage_to(deer), if shields { 0 } else { 87 }, "{kind}");
            assert_eq!(ticks!(sim, Event::Launched { target, .. } if target == deer).is_empty(), shields);
        }
    }
}

#[test]
fn the_last_centimetre_is_not_cover() {
    for (gap, blocked) in [(0.008, false), (0.012, true)] {
        let mut sim = Sim::new();
        let tree = sim.spawn(TargetKind::Resource, x(3.0), 10_000);
        sim.thin_wall(3.0 - gap);
        sim.set_off("Frag", Vec3::Y);
        assert_eq!(sim.damage_to(tree) == 0, blocked);
    }
}

#[test]
fn penetration_passes_buildables_and_nothing_else() {
    for kind in [TargetKind::Barricade, Structure, TargetKind::Resource, TargetKind::Object] {
        let mut sim = Sim::new();
        let (cover, deer) = (sim.spawn(kind, x(0.5), 10_000), sim.spawn(Animal, x(3.0), 1000));
        sim.set_off("Thermite", Vec3::Y * 0.1);
        assert!(sim.damage_to(cover) > 0);
        assert_eq!(sim.damage_to(deer) > 0, kind.is_buildable(), "{kind}");
    }
}

#[test]
fn a_blast_proof_buildable_is_cover_but_a_charge_is_not() {
    let mut sim = Sim::new();
    let (statue, hidden) = (sim.wall("Statue", 1.0), sim.spawn(Animal, x(3.0), 1000));
    let (charge, exposed) = (sim.build("Charge", vec3(-1.0, 0.05, 0.0), None), sim.spawn(Animal, x(-3.0), 1000));
    sim.set_off("Frag", Vec3::Y * 0.05);
    let reasons = [statue, hidden, charge, exposed].map(|body| sim.spared(body));
    let proof = Some(Protection::BlastProof);
    assert_eq!(reasons, [proof, Some(Protection::Cover(statue)), proof, None]);
}

#[test]
fn the_floor_under_a_character_is_not_cover_but_one_between_storeys_is() {
    let mut sim = Sim::new();
    let floor = sim.build("Wood_Floor", vec3(0.0, 3.0, 0.0), None);
    let (above, below) = (sim.spawn(Animal, vec3(2.5, 3.2, 0.0), 1000), sim.spawn(Animal, x(1.0), 1000));
    sim.set_off("Frag", vec3(-2.5, 3.25, 0.0));
    assert_eq!([above, below].map(|body| sim.spared(body)), [None, Some(Protection::Cover(floor))]);
}

#[test]
fn characters_are_launched_up_and_away_with_falloff() {
    let (mut sim, ash) = Sim::solo();
    sim.set_off("Concussion", x(-3.0));
    let velocity = vec3(3.0, 1.0, 0.0).normalize() * 20.0;
    assert_near(seen!(sim, Event::Launched { velocity, .. } => velocity)[0], velocity, 1e-4);
    sim.run(100);
    assert!(sim.feet(sim.body(ash)).x > 8.0);
}

#[test]
fn a_vehicle_skids_away_and_stops_by_itself_or_at_a_wall() {
    for (wall, ends) in [(100.0, 11.0..16.0), (8.0, 6.5..7.0)] {
        let mut sim = Sim::new();
        let car = sim.spawn(Vehicle, x(3.0), 1000);
        sim.thin_wall(wall);
        sim.set_off("Concussion", Vec3::Y);
        sim.tick();
        assert!(sim.game.changed_bodies().contains(&car));
        sim.run(100);
        let center = sim.game.world.block(car).unwrap().center;
        assert!(ends.contains(&center.x) && center.y == 1.0 && sim.game.changed_bodies().is_empty(), "{center}");
    }
}

#[test]
fn loose_projectiles_are_launched_and_not_set_off() {
    let mut sim = Sim::new();
    sim.thin_wall(-2.0);
    let [loose, covered, stuck] = [("Frag", x(3.0)), ("Frag", x(-3.0)), ("Sticky_Bomb", Vec3::Z)]
        .map(|(name, at)| sim.launch(name, at + Vec3::Y * 0.101, Vec3::ZERO));
    sim.set_off("Concussion", Vec3::Y * 0.1);
    assert_near(sim.flight(loose).velocity, x(20.0), 0.02);
    sim.run(50);
    assert!(sim.flight(loose).position.x > 10.0);
    assert_eq!((sim.flight(covered).position.x, sim.flight(stuck).position.z), (-3.0, 1.0));
    assert_eq!(ticks!(sim, Event::Exploded(_)).len(), 1);
}

#[test]
fn a_death_carries_the_launch_the_ragdoll_and_the_killer() {
    for name in ["Frag", "Charge"] {
        let mut sim = Sim::new();
        let (zombie, bomber) = (sim.spawn(Zombie, x(1.0), 100), sim.join("bomber", x(-40.0)));
        sim.game.engine.edit_profile(bomber, |profile| profile.ragdoll = Some(RagdollEffect(7)));
        sim.set_off(name, Vec3::ZERO);
        let death = seen!(sim, Event::Died(death) => death).remove(0);
        let credit = (death.target, death.killer, death.item, death.ragdoll, death.at);
        assert_eq!(credit, (zombie, Some(bomber), Some(item(name)), Some(RagdollEffect(7)), x(1.0)));
        let speed = CATALOG[item(name)].blast().unwrap().launch_speed * 7.0 / 8.0;
        assert_near(death.velocity, vec3(1.0, 1.0, 0.0).normalize() * speed, 1e-4);
        assert!(sim.game.world.character(zombie).is_none());
    }
}

#[test]
fn the_thrower_and_allies_die_too_and_a_self_kill_earns_nothing() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(1.0));
    [ash, bo].into_iter().for_each(|player| sim.set_group(player, 5));
    sim.throw(ash, "Frag", Vec3::NEG_Y);
    until!(sim, Event::Exploded(_));
    assert_eq!(
        seen!(sim, Event::Died(death) => (death.player, death.killer)),
        [(Some(ash), None), (Some(bo), Some(ash))]
    );
}

#[test]
fn credit_outlasts_the_throwers_disconnect_or_death() {
    let ends: [fn(&mut Sim, PlayerId); 2] = [Sim::kill, |sim, ash| sim.apply(Input::Leave(ash))];
    for end in ends {
        let (mut sim, ash) = Sim::solo();
        sim.join("bo", x(1.0));
        sim.throw(ash, "Frag", Vec3::NEG_Y);
        end(&mut sim, ash);
        sim.log.clear();
        until!(sim, Event::Exploded(_));
        let hits = seen!(sim, Event::Damaged(damage) => (damage.instigator, damage.item, damage.cause));
        assert_eq!(hits, [(Some(ash), Some(item("Frag")), Cause::Fuse)]);
        assert_eq!(seen!(sim, Event::Died(death) => death.killer), [Some(ash)]);
    }
}

#[test]
fn with_pvp_off_players_are_launched_but_not_hurt() {
    let mut sim = Sim::with(|rules| rules.pvp = false);
    let (ash, bo, zombie) = (sim.join("ash", Vec3::ZERO), sim.join("bo", x(1.0)), sim.spawn(Zombie, x(2.0), 100));
    sim.throw(ash, "Frag", Vec3::NEG_Y);
    until!(sim, Event::Exploded(_));
    assert_eq!([ash, bo].map(|player| sim.spared(sim.body(player))), [Some(Protection::PvpOff); 2]);
    assert_eq!(seen!(sim, Event::Damaged(damage) => damage.target), [zombie]);
    assert_eq!(ticks!(sim, Event::Launched { .. }).len(), 2);
}

#[test]
fn a_character_is_shielded_only_where_both_feet_and_chest_are_hidden() {
    for (mut sim, cover, damage) in [
        (Sim::new(), "kerb", 131),
        (Sim::new(), "Sandbag", 0),
        (Sim::classic(), "kerb", 0),
        (Sim::new(), "lintel", 131),
    ] {
        let zombie = sim.spawn(TargetKind::Zombie, x(2.0), 1000);
        match cover {
            "kerb" => sim.game.world.add_block(Block::solid(vec3(1.0, 0.15, 0.0), vec3(0.3, 0.3, 4.0))),
            "lintel" => sim.game.world.add_block(Block::solid(vec3(1.0, 1.3, 0.0), vec3(0.3, 2.0, 4.0))),
            name => sim.wall(name, 0.7),
        };
        sim.set_off("Grenade", Vec3::Y * 0.05);
        assert_eq!(sim.damage_to(zombie), damage, "{cover}");
    }
}

#[test]
fn a_launched_projectile_has_an_event() {
    let mut sim = Sim::new();
    let pebble = sim.launch("Pebble", vec3(5.0, 0.101, 0.0), Vec3::ZERO);
    sim.set_off("Bouncer", Vec3::Y * 0.1);
    let launched = seen!(sim, Event::ProjectileLaunched { projectile, velocity, .. } => (projectile, velocity));
    assert_eq!(launched, [(pebble, sim.flight(pebble).velocity)]);
    assert_near(launched[0].1, x(25.0), 0.01);
}

//! Dressing, undressing and posing mannequins.

use MannequinAction::{Add, Cosmetics, Remove, Swap};

use crate::prelude::*;

fn shop() -> (Sim, PlayerId, BodyId) {
    let (mut sim, ash) = Sim::solo();
    let body = sim.wall("Mannequin", 3.0);
    (sim, ash, body)
}

/// Waits out the cooldown first.
fn change(sim: &mut Sim, player: PlayerId, body: BodyId, action: MannequinAction) -> Result<(), Refusal> {
    sim.run(25);
    sim.send(player, Command::Mannequin(body, action))
}

fn add(sim: &mut Sim, player: PlayerId, body: BodyId, name: &str) {
    sim.hold(player, name);
    assert_eq!(change(sim, player, body, Add), Ok(()));
}

fn look(sim: &Sim, body: BodyId) -> &Mannequin {
    sim.game.engine.placed(body).and_then(|placed| placed.mannequin.as_deref()).expect("it should be a mannequin")
}

fn garments(sim: &Sim, body: BodyId) -> Vec<&'static str> {
    look(sim, body).garments.iter().map(|(_, item)| CATALOG[item.id].name.as_str()).collect()
}

#[test]
fn add_moves_the_held_garment_and_hands_back_the_old_one_in_silence() {
    let (mut sim, ash, body) = shop();
    sim.apply(Input::Give(ash, marked("Cap", 4), 1));
    add(&mut sim, ash, body, "Cap");
    assert_eq!((sim.count(ash, "Cap"), sim.phase(ash)), (0, None));
    add(&mut sim, ash, body, "Helmet");
    assert_eq!((garments(&sim, body), &sim.carried(ash, "Cap").stack.item), (vec!["Helmet"], &marked("Cap", 4)));
    assert_eq!(ticks!(sim, Event::Noise { .. }), NEVER);
}

#[test]
fn add_needs_held_clothing_that_is_ready_and_idle() {
    let (mut sim, ash, body) = shop();
    assert_eq!(change(&mut sim, ash, body, Add), Err(Refusal::EmptyHands));
    for name in ["Frag", "Pie"] {
        sim.hold(ash, name);
        assert_eq!(change(&mut sim, ash, body, Add), Err(Refusal::NotClothing));
    }
    sim.give(ash, "Cap", 1);
    sim.act(ash, Equip(item("Cap").into()));
    for action in [Add, Remove, Swap, Cosmetics] {
        assert_eq!(sim.send(ash, Command::Mannequin(body, action)), Err(Refusal::Equipping));
    }
    sim.run(21);
    sim.act(ash, Primary);
    for action in [Add, Remove, Swap, Cosmetics] {
        assert_eq!(sim.send(ash, Command::Mannequin(body, action)), Err(Refusal::Busy));
    }
    sim.act(ash, Command::Mannequin(body, MannequinAction::Pose(MannequinPose::LIE)));
}

#[test]
fn remove_dresses_empty_slots_and_packs_the_rest() {
    let (mut sim, ash, body) = shop();
    add(&mut sim, ash, body, "Cap");
    add(&mut sim, ash, body, "Vest");
    sim.dress(ash, &["Helmet"]);
    sim.fill(ash);
    assert_eq!(change(&mut sim, ash, body, Remove), Ok(()));
    assert_eq!((sim.worn(ash, Slot::Hat), sim.worn(ash, Slot::Vest)), (Some("Helmet"), Some("Vest")));
    assert_eq!((sim.carried(ash, "Cap").cell.page, garments(&sim, body).len()), (Page::Vest, 0));
}

#[test]
fn swap_exchanges_all_seven_slots_and_drops_the_overflow() {
    let (mut sim, ash, body) = shop();
    add(&mut sim, ash, body, "Cap");
    sim.dress(ash, &["Satchel", "Goggles"]);
    sim.fill(ash);
    assert_eq!(change(&mut sim, ash, body, Swap), Ok(()));
    assert_eq!(garments(&sim, body), ["Satchel", "Goggles"]);
    assert_eq!(Slot::ALL.map(|slot| sim.worn(ash, slot)), [None, None, Some("Cap"), None, None, None, None]);
    assert_eq!(sim.on_ground("Beans"), 8);
}

#[test]
fn it_shows_cosmetics_or_garments_and_cosmetics_are_never_items() {
    let (mut sim, ash, body) = shop();
    sim.game.engine.edit_profile(ash, |profile| profile.cosmetics[Slot::Hat] = Some(item("Crown")));
    add(&mut sim, ash, body, "Vest");
    assert_eq!(change(&mut sim, ash, body, Cosmetics), Ok(()));
    assert_eq!(look(&sim, body).cosmetics[Slot::Hat], Some(item("Crown")));
    assert_eq!((garments(&sim, body).len(), sim.count(ash, "Vest")), (0, 1));

    assert_eq!(change(&mut sim, ash, body, Swap), Ok(()));
    assert_eq!((look(&sim, body).cosmetics.iter().count(), sim.worn(ash, Slot::Hat)), (0, None));
}

#[test]
fn changes_need_more_than_half_a_second_between_them() {
    let (mut sim, ash, body) = shop();
    sim.act(ash, Command::Mannequin(body, Swap));
    sim.run(24);
    assert_eq!(sim.send(ash, Command::Mannequin(body, Swap)), Err(Refusal::TooSoon));
    sim.act(ash, Command::Mannequin(body, Swap));
}

#[test]
fn reach_is_twenty_metres() {
    let (mut sim, ash, body) = shop();
    let wall = sim.wall("Wood_Wall", 9.0);
    for (feet, outcome) in [(x(-16.5), Ok(())), (x(-16.7), Err(Refusal::OutOfReach))] {
        sim.teleport(ash, feet);
        assert_eq!(change(&mut sim, ash, body, Swap), outcome);
    }
    assert_eq!(change(&mut sim, ash, wall, Swap), Err(Refusal::NotAMannequin));
    assert_eq!(change(&mut sim, ash, BodyId(77), Swap), Err(Refusal::Gone));
}

#[test]
fn a_locked_one_is_for_its_owner_and_their_group() {
    let (mut sim, ash) = Sim::solo();
    let bo = sim.join("bo", x(1.0));
    let pose = MannequinAction::Pose(MannequinPose::CLASSIC);
    for (group, shared) in [(0, Err(Refusal::NotOwned)), (5, Ok(()))] {
        sim.set_group(ash, group);
        sim.set_group(bo, group);
        let body = sim.build("Metal_Mannequin", vec3(4.0, 1.0, group as f32), Some(ash));
        for action in [Swap, pose] {
            assert_eq!(change(&mut sim, ash, body, action), Ok(()));
            assert_eq!(change(&mut sim, bo, body, action), shared);
        }
    }
}

#[test]
fn any_pose_is_kept_unless_someone_stands_in_the_way() {
    let (mut sim, ash, body) = shop();
    for pose in [MannequinPose::LIE.mirrored(), MannequinPose(99), MannequinPose::T] {
        sim.act(ash, Command::Mannequin(body, MannequinAction::Pose(pose)));
        assert_eq!(look(&sim, body).pose, pose);
    }
    let pose = MannequinPose::LIE.mirrored();
    assert_eq!((pose.0, pose.is_mirrored(), pose.stance()), (0x82, true, MannequinPose::LIE));
    sim.spawn(TargetKind::Zombie, x(3.4), 100);
    assert_eq!(sim.send(ash, Command::Mannequin(body, MannequinAction::Pose(pose))), Err(Refusal::Obstructed));
}

#[test]
fn its_garments_drop_when_it_is_destroyed_or_salvaged() {
    for salvaged in [false, true] {
        let (mut sim, ash) = Sim::solo();
        let body = sim.build("Mannequin", vec3(3.0, 1.0, 0.0), Some(ash));
        sim.game.engine.dress(ash, marked("Vest", 8)).unwrap();
        sim.act(ash, Command::Mannequin(body, Swap));
        if salvaged {
            sim.act(ash, Salvage(body));
        } else {
            sim.hurt(body, TargetKind::Barricade, 180);
        }
        let ground: Vec<_> = sim.game.engine.ground().map(|it| (it.stack.item.clone(), it.at)).collect();
        assert_eq!((ground, sim.count(ash, "Mannequin")), (vec![(marked("Vest", 8), x(3.0))], salvaged.into()));
    }
}

#[test]
fn a_mannequin_is_changed_only_in_sight() {
    let (mut sim, ash) = Sim::solo();
    let stand = sim.build("Mannequin", vec3(18.0, 1.0, 0.0), None);
    let wall = sim.thin_wall(16.0);
    for action in [MannequinAction::Remove, MannequinAction::Swap, MannequinAction::Pose(MannequinPose::LIE)] {
        assert_eq!(sim.send(ash, Command::Mannequin(stand, action)), Err(Refusal::Obstructed));
    }
    // Its head shows over this one.
    sim.game.world.put_block(wall, Block::solid(vec3(16.0, 0.7, 0.0), vec3(0.1, 1.4, 9.0)));
    sim.act(ash, Command::Mannequin(stand, MannequinAction::Swap));
}

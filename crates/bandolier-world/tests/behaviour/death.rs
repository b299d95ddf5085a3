//! Dying, respawning, leaving and coming back.

use crate::prelude::*;

#[test]
fn death_drops_what_is_carried_and_clothes_stay_on_through_respawn() {
    let (mut sim, ash) = Sim::solo();
    sim.game.spawn_points = vec![x(50.0)];
    sim.game.engine.dress(ash, marked("Vest", 3)).unwrap();
    sim.apply(Input::Give(ash, marked("Frag", 5), 3));
    sim.teleport(ash, x(7.0));
    sim.kill(ash);
    let ground: Vec<_> = sim.game.engine.ground().map(|it| (it.stack.item.clone(), it.stack.count, it.at)).collect();
    assert_eq!(ground, [(marked("Frag", 5), 3, x(7.0))]);

    sim.apply(Input::Respawn(ash));
    assert_eq!(sim.player(ash).outfit()[Slot::Vest].as_ref().unwrap().item, marked("Vest", 3));
    assert_eq!((sim.feet(sim.body(ash)), sim.game.world.health(sim.body(ash))), (x(50.0), 100));
    sim.kill(ash);
    assert_eq!(ticks!(sim, Event::Died(_)).len(), 2);
}

#[test]
fn a_rule_makes_clothes_drop_too() {
    let mut sim = Sim::with(|rules| rules.drop_clothes_on_death = true);
    let ash = sim.join("ash", Vec3::ZERO);
    sim.dress(ash, &["Daypack", "Heirloom"]);
    sim.fill(ash);
    sim.kill(ash);
    assert_eq!(["Daypack", "Beans", "Heirloom"].map(|name| sim.on_ground(name)), [1, 35, 0]);
    assert_eq!(sim.player(ash).inventory().size(Page::Backpack).width, 0);
}

#[test]
fn a_no_drop_item_is_destroyed_in_a_bag_in_hand_mid_wear_and_worn() {
    for steps in 0..4 {
        let (mut sim, ash) = Sim::solo();
        sim.give(ash, "Heirloom", 1);
        if steps > 0 {
            sim.hold(ash, "Heirloom");
        }
        if steps > 1 {
            sim.act(ash, Primary);
        }
        if steps > 2 {
            until!(sim, Event::Worn { .. });
        }
        sim.kill(ash);
        sim.run(60);
        assert_eq!((sim.count(ash, "Heirloom"), sim.on_ground("Heirloom"), sim.worn(ash, Slot::Hat)), (0, 0, None));
        assert_eq!(
            seen!(sim, Event::ItemDestroyed { reason, count, .. } => (reason, count)),
            [(DestroyReason::Death, 1)]
        );
    }
}

#[test]
fn a_death_that_the_game_reports_counts_once() {
    let (mut sim, ash) = Sim::solo();
    sim.give(ash, "Beans", 1);
    for _ in 0..2 {
        sim.game.engine.report_destroyed(sim.body(ash), x(3.0));
        sim.tick();
    }
    assert_eq!(seen!(sim, Event::Died(death) => (death.player, death.killer)), [(Some(ash), None)]);
    assert_eq!(sim.on_ground("Beans"), 1);
}

#[test]
fn a_second_login_replaces_the_first_and_duplicates_nothing() {
    let mut sim = Sim::new();
    sim.game.kit.wears = vec![item("Cap").into()];
    sim.game.kit.carries = vec![(item("Frag").into(), 2)];
    let ash = sim.rejoin("ash");
    sim.hold(ash, "Frag");
    sim.act(ash, Primary);
    assert_eq!(sim.rejoin("ash"), ash);
    sim.run(60);
    assert_eq!((sim.count(ash, "Frag"), sim.worn(ash, Slot::Hat)), (2, Some("Cap")));
    assert_eq!((sim.game.engine.online().len(), sim.game.world.characters().len()), (1, 1));
}

#[test]
fn leaving_is_no_way_to_heal_move_or_come_back_to_life() {
    let (mut sim, ash) = Sim::solo();
    sim.teleport(ash, x(9.0));
    sim.hurt(sim.body(ash), TargetKind::Player, 30);
    sim.apply(Input::Leave(ash));
    sim.rejoin("ash");
    sim.apply(Input::Respawn(ash));
    assert_eq!((sim.feet(sim.body(ash)), sim.game.world.health(sim.body(ash))), (x(9.0), 70));

    sim.kill(ash);
    sim.rejoin("ash");
    assert_eq!(sim.send(ash, Primary), Err(Refusal::Dead));
    sim.apply(Input::Respawn(ash));
    sim.hurt(sim.body(ash), TargetKind::Player, 1);
    assert_eq!(sim.game.world.health(sim.body(ash)), 99);
}

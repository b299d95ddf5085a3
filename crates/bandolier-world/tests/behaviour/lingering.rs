//! The body that stays after a disconnect.

use crate::prelude::*;

fn lingering() -> (Sim, PlayerId, BodyId) {
    let mut sim = Sim::with(|rules| rules.linger = Millis(10_000));
    let ash = sim.join("ash", x(9.0));
    sim.give(ash, "Helmet", 1);
    sim.tick();
    let body = sim.body(ash);
    (sim, ash, body)
}

#[test]
fn neither_a_reconnect_nor_a_second_login_shakes_off_a_sticky_bomb() {
    for leaves in [true, false] {
        let (mut sim, ash, body) = lingering();
        let bo = sim.join("bo", Vec3::ZERO);
        let bomb = sim.throw(bo, "Sticky_Bomb", Vec3::X);
        until!(sim, Event::Stuck { .. });
        if leaves {
            sim.apply(Input::Leave(ash));
            sim.run(20);
        }
        sim.rejoin("ash");
        sim.tick();
        assert!(matches!(sim.flight(bomb).contact, Contact::Stuck { to, .. } if to == body) && sim.body(ash) == body);
        sim.run(600);
        assert_eq!(seen!(sim, Event::Died(death) => (death.player, death.killer)), [(Some(ash), Some(bo))]);
        assert_eq!(ticks!(sim, Event::LingerEnded { .. }), NEVER);
    }
}

#[test]
fn a_body_that_is_killed_drops_what_it_carried_and_its_player_returns_dead() {
    let (mut sim, ash, body) = lingering();
    sim.apply(Input::Leave(ash));
    assert_eq!(sim.send(ash, Equip(item("Helmet").into())), Err(Refusal::Absent));
    sim.hurt(body, TargetKind::Player, 1000);
    assert_eq!((sim.on_ground("Helmet"), sim.count(ash, "Helmet")), (1, 0));
    until!(sim, Event::LingerEnded { .. });
    sim.rejoin("ash");
    assert!(!sim.player(ash).is_alive());
}

#[test]
fn a_body_stands_still_and_goes_on_time_with_its_wounds() {
    let (mut sim, ash, body) = lingering();
    sim.apply(Input::Steer(ash, Steer::walk(Vec2::X)));
    sim.apply(Input::Leave(ash));
    let left = sim.now();
    sim.hurt(body, TargetKind::Player, 30);
    assert_eq!(until!(sim, Event::LingerEnded { .. }), left + 501);
    assert_eq!((sim.game.world.character(body), sim.game.engine.player_of_body(body)), (None, None));
    assert!(sim.game.changed_bodies().contains(&body));
    sim.rejoin("ash");
    assert_eq!((sim.game.world.health(sim.body(ash)), sim.feet(sim.body(ash))), (70, x(9.0)));
}

#[test]
fn the_built_in_map_lingers_and_expires_and_the_presets_do_not() {
    let lengths = |rules: &Rules| (rules.linger, rules.ground_lifetime);
    assert_eq!(lengths(bandolier_world::scenario::Scenario::playground().rules()), (Millis(10_000), Millis(1_800_000)));
    assert_eq!([Rules::standard(), Rules::classic()].each_ref().map(lengths), [(Millis(0), Millis(0)); 2]);
}

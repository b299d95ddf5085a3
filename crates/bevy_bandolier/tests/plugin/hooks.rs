use bandolier::Ticks;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig, on_both_hosts};

on_both_hosts!(a_component_can_veto_a_throw, hooks_edit_fuses_and_damage);

#[derive(Component)]
struct Pacifist;

fn a_component_can_veto_a_throw(host: Host) {
    let mut rig = Rig::new(host);
    rig.app.add_attempt_hook(|hook: Attempting, pacifists: Query<(), With<Pacifist>>| match hook.attempt {
        Attempt::Throw { .. } if pacifists.contains(hook.player) => Verdict::Veto,
        _ => Verdict::Allow,
    });
    rig.app.world_mut().entity_mut(rig.player).insert(Pacifist);
    let frag = rig.draw("Frag");
    rig.ask(Intent::Primary);
    rig.until(|event| matches!(event, GameEvent::Refused { reason: Refusal::Vetoed, .. }));
    assert_eq!(rig.get::<Carrying>(rig.player).unwrap().count(frag), 1);

    rig.app.world_mut().entity_mut(rig.player).remove::<Pacifist>();
    rig.ask(Intent::Primary);
    rig.until(|event| matches!(event, GameEvent::Thrown { .. }));
}

#[derive(Resource)]
struct DamageCap(u32);

fn hooks_edit_fuses_and_damage(host: Host) {
    let mut rig = Rig::new(host);
    rig.app
        .insert_resource(DamageCap(7))
        .add_throw_hook(|hook: Throwing| hook.projectile.ends_at = Some(hook.projectile.thrown_at + Ticks(5)))
        .add_damage_hook(|hook: Damaging, cap: Res<DamageCap>| {
            hook.damage.amount = hook.damage.amount.min(cap.0);
            if hook.instigator == Some(hook.target) { Verdict::Veto } else { Verdict::Allow }
        });
    let zombie = rig.zombie(Vec3::new(3.0, 0.0, 1.0));
    rig.draw("Frag");
    rig.ask(Intent::Secondary);
    rig.until(|event| matches!(event, GameEvent::Thrown { .. }));
    let thrown = rig.ticks();
    rig.until(|event| matches!(event, GameEvent::Exploded(_)));
    assert_eq!(rig.ticks() - thrown, 5);
    assert_eq!([zombie, rig.player].map(|it| rig.get::<Health>(it).unwrap().current), [93, 100]);
}

#[test]
fn a_hook_can_read_the_catalog_and_queue_commands() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.add_attempt_hook(|hook: Attempting, simulation: Res<Simulation>, mut commands: Commands| {
        if matches!(hook.attempt, Attempt::Equip { item, .. } if simulation.catalog().find("Cap").unwrap() == item.id) {
            commands.entity(hook.player).insert(Pacifist);
        }
        Verdict::Allow
    });
    rig.draw("Frag");
    assert_eq!(rig.all::<Pacifist>(), []);
    rig.draw("Cap");
    assert_eq!(rig.all::<Pacifist>(), [rig.player]);
}

#[test]
#[should_panic(expected = "Resource does not exist")]
fn a_hook_that_cannot_run_is_an_error() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.add_attempt_hook(|_: Attempting, _: Res<DamageCap>| Verdict::Veto);
    rig.draw("Frag");
}

#[test]
fn a_hook_that_asks_if_is_skipped() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.add_attempt_hook(|_: Attempting, _: If<Res<DamageCap>>| Verdict::Veto);
    rig.draw("Frag");
}

#[test]
fn a_body_with_no_entity_yet_does_not_slip_past_a_hook() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.add_damage_hook(|_: Damaging| Verdict::Veto);
    let game = rig.game();
    let zombie = game.world.add_character(bandolier_world::Character::new(TargetKind::Zombie, default()));
    game.engine.hurt(bandolier::Damage::new(zombie, TargetKind::Zombie, 5, bandolier::Cause::Other));
    rig.frames(1);
    assert_eq!(rig.game().world.health(zombie), 100);
}

#[test]
fn a_hook_sees_the_rules_through_its_view() {
    let mut rig = Rig::new(Host::Avian);
    rig.app.add_damage_hook(|hook: Damaging| match hook.view.player_of_body(hook.damage.target) {
        Some(_) => Verdict::Veto,
        None => Verdict::Allow,
    });
    let zombie = rig.zombie(Vec3::X * 2.0);
    rig.aim(Vec3::NEG_Y);
    rig.draw("Frag");
    rig.ask(Intent::Secondary);
    rig.until(|event| matches!(event, GameEvent::Exploded(_)));
    assert_eq!([zombie, rig.player].map(|it| rig.get::<Health>(it).unwrap().current), [0, 100]);
}

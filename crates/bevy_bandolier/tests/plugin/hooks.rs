use bandolier::{Refusal, Ticks};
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

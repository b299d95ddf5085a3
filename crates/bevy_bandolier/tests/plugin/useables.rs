use bandolier::MannequinAction;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig, on_both_hosts};

on_both_hosts!(
    a_worn_garment_is_related_to_its_wearer,
    a_grenade_follows_its_preview_and_kills,
    a_selected_charge_breaches_a_wall,
    a_mannequin_wears_what_it_is_given,
    a_dropped_stack_is_an_entity_until_picked_up,
    the_dead_can_respawn,
    a_salvaged_wall_keeps_its_damage,
    a_weak_flash_is_a_weak_white_out,
);

fn a_worn_garment_is_related_to_its_wearer(host: Host) {
    let mut rig = Rig::new(host);
    let vest = rig.draw("Vest");
    let held = **rig.get::<Holds>(rig.player).unwrap();
    assert_eq!((rig.get(held), rig.get::<HeldItem>(held).unwrap().phase), (Some(&ItemType(vest)), Phase::Idle));

    rig.ask(Intent::Primary);
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Worn { .. })).actor, Some(rig.player));
    let worn = rig.all::<Garment>();
    assert_eq!(rig.get::<Wears>(rig.player).unwrap().collection(), &worn);
    assert_eq!((rig.get::<Garment>(worn[0]).unwrap().slot, rig.get(worn[0])), (Slot::Vest, Some(&ItemType(vest))));
    assert_eq!(rig.get::<Holds>(rig.player), None);

    rig.ask(Intent::TakeOff(Slot::Vest));
    rig.frames(1);
    assert_eq!((rig.all::<Garment>(), rig.get::<Carrying>(rig.player).unwrap().count(vest)), (vec![], 1));
}

fn a_grenade_follows_its_preview_and_kills(host: Host) {
    let mut rig = Rig::new(host);
    rig.aim(Vec3::new(1.0, -0.1, 0.0));
    rig.draw("Frag");
    let end = *rig.get::<Viewpoint>(rig.player).unwrap().arc().last().unwrap();
    assert!(end.x > 10.0 && (end.y - 0.1).abs() < 0.02, "it should lie on the ground, not at {end}");
    let zombie = rig.zombie(end.with_y(0.0) + Vec3::Z * 2.0);

    rig.ask(Intent::Primary);
    let grenade = rig.until(|event| matches!(event, GameEvent::Thrown { .. })).subject.unwrap();
    assert_eq!(rig.get(grenade), Some(&ThrownBy(rig.player)));
    assert!(rig.until(|event| matches!(event, GameEvent::Exploded(_))).at.unwrap().distance(end) < 0.01);
    let death = rig.until(|event| matches!(event, GameEvent::Died(_)));
    assert_eq!((death.actor, death.subject), (Some(rig.player), Some(zombie)));
    assert_eq!(rig.all::<Projectile>(), []);
}

fn a_selected_charge_breaches_a_wall(host: Host) {
    let mut rig = Rig::new(host);
    let wall = rig.place("Wood_Wall", Vec3::new(3.5, -1.75, 0.0));
    let charge = rig.place("Precision_Charge", Vec3::X);
    let state = |rig: &Rig| rig.get::<Charge>(charge).unwrap().state;
    assert_eq!(state(&rig), ChargeState::Normal);

    rig.aim(Vec3::Z);
    rig.draw("Detonator");
    assert_eq!(state(&rig), ChargeState::InRange);
    rig.aim(Vec3::X);
    rig.frames(1);
    assert_eq!(
        (state(&rig), rig.get::<Viewpoint>(rig.player).unwrap().target()),
        (ChargeState::Targeted, Some(charge))
    );
    rig.ask(Intent::Secondary);
    rig.frames(1);
    assert_eq!(state(&rig), ChargeState::Selected);
    rig.ask(Intent::Primary);
    rig.frames(1);
    assert_eq!(state(&rig), ChargeState::Detonating);

    assert_eq!(rig.until(|event| matches!(event, GameEvent::Destroyed(_))).subject, Some(wall));
    assert_eq!(rig.all::<Buildable>(), []);
    rig.ask(Intent::Select(charge));
    rig.until(|event| matches!(event, GameEvent::Refused { reason: Refusal::Gone, .. }));
}

fn a_mannequin_wears_what_it_is_given(host: Host) {
    let mut rig = Rig::new(host);
    let mannequin = rig.place("Mannequin", Vec3::new(2.5, -1.75, 0.0));
    let helmet = rig.draw("Helmet");
    rig.ask(Intent::Mannequin(mannequin, MannequinAction::Add));
    rig.frames(1);
    let [garment] = rig.all::<Garment>()[..] else { panic!("there should be one garment") };
    assert_eq!((rig.get(garment), rig.get(garment)), (Some(&WornBy(mannequin)), Some(&ItemType(helmet))));
}

fn a_dropped_stack_is_an_entity_until_picked_up(host: Host) {
    let mut rig = Rig::new(host);
    let cap = rig.draw("Cap");
    rig.ask(Intent::Drop(cap.into()));
    let stack = rig.until(|event| matches!(event, GameEvent::Dropped { .. })).subject.unwrap();
    assert_eq!(rig.all::<GroundItem>(), [stack]);
    rig.ask(Intent::PickUp(stack));
    assert_eq!(rig.until(|event| matches!(event, GameEvent::PickedUp { .. })).subject, Some(stack));
    assert_eq!((rig.all::<GroundItem>(), rig.get::<Carrying>(rig.player).unwrap().count(cap)), (vec![], 1));
}

fn the_dead_can_respawn(host: Host) {
    let mut rig = Rig::new(host);
    rig.aim(Vec3::NEG_Y);
    rig.draw("Frag");
    rig.ask(Intent::Secondary);
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Died(_))).subject, Some(rig.player));
    assert_eq!(rig.get::<Health>(rig.player).unwrap().current, 0);
    rig.ask(Intent::Respawn);
    rig.until(|event| matches!(event, GameEvent::Respawned { .. }));
    assert_eq!(rig.get(rig.player), Some(&Health::full(100)));
    rig.draw("Cap");
}

fn a_salvaged_wall_keeps_its_damage(host: Host) {
    let mut rig = Rig::new(host);
    let wall = rig.place("Wood_Wall", Vec3::new(3.5, -1.75, 0.0));
    let (body, whole) = (rig.get::<Body>(wall).unwrap().0, rig.get::<Health>(wall).unwrap().max);
    rig.engine().hurt(bandolier::Damage::new(body, TargetKind::Structure, 70, bandolier::Cause::Other));
    rig.frames(1);
    rig.ask(Intent::Salvage(wall));
    rig.until(|event| matches!(event, GameEvent::Salvaged { .. }));
    rig.ask(Intent::Equip(rig.item("Wood_Wall").into()));
    rig.until(|event| matches!(event, GameEvent::Ready { .. }));
    rig.ask(Intent::Primary);
    let wall = rig.until(|event| matches!(event, GameEvent::Placed { .. })).subject.unwrap();
    let health = rig.get::<Health>(wall).unwrap();
    assert_eq!((health.current, health.max), (whole - 70, whole));
}

fn a_weak_flash_is_a_weak_white_out(host: Host) {
    let mut rig = Rig::new(host);
    let flashbang = rig.item("Flashbang");
    rig.engine().set_off(flashbang, Vec3::new(1.0, 1.75, 4.0).to_rules(), None);
    let flashed = rig.until(|event| matches!(event, GameEvent::Flashed { .. }));
    let GameEvent::Flashed { strength, .. } = flashed.event else { unreachable!() };
    assert!((0.3..0.9).contains(&strength) && flashed.actor.is_none(), "{flashed:?}");
    assert_eq!(rig.get::<Dazzled>(rig.player).unwrap().blindness, strength);
}

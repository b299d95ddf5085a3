//! Entities that stand for the simulation's state, and what a game may do to them.

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig};

#[test]
fn a_despawned_stranger_leaves_nothing_behind() {
    let mut rig = Rig::new(Host::BuiltIn);
    let cap = rig.item("Cap");
    let id = rig.game().join(Account::named("Birch"), "Birch");
    rig.game().engine.dress(id, cap).unwrap();
    rig.frames(1);
    assert_eq!(rig.all::<Garment>().len(), 1);
    let stranger = rig.app.world().resource::<EntityMap>().player(id).unwrap();
    rig.app.world_mut().despawn(stranger);
    rig.frames(5);
    assert_eq!((rig.all::<Garment>(), rig.all::<Player>()), (vec![], vec![rig.player]));
}

#[test]
fn the_games_scale_outlasts_changes() {
    let mut rig = Rig::new(Host::BuiltIn);
    let wall = rig.place("Wood_Wall", Vec3::new(3.5, -1.75, 0.0));
    let cap = rig.item("Cap");
    rig.game().engine.add_to_ground(cap, 1, default());
    rig.frames(1);
    let stack = rig.all::<GroundItem>()[0];
    for entity in [wall, stack] {
        rig.app.world_mut().get_mut::<Transform>(entity).unwrap().scale = Vec3::splat(2.0);
    }
    let body = rig.get::<Body>(wall).unwrap().0;
    rig.game().engine.hurt(bandolier::Damage::new(body, TargetKind::Structure, 1, bandolier::Cause::Other));
    rig.game().engine.add_to_ground(cap, 1, default());
    rig.until(|event| matches!(event, GameEvent::Damaged(_)));
    assert_eq!([wall, stack].map(|it| rig.get::<Transform>(it).unwrap().scale), [Vec3::splat(2.0); 2]);
}

#[test]
fn a_wall_first_seen_damaged_shows_it() {
    let mut rig = Rig::new(Host::BuiltIn);
    let item = rig.item("Wood_Wall");
    let body = rig.game().build(bandolier::Placed::new(item, bandolier::Vec3::X * 9.0, 0.0), None).unwrap();
    let whole = rig.game().world.health(body);
    rig.game().engine.hurt(bandolier::Damage::new(body, TargetKind::Structure, 7, bandolier::Cause::Other));
    let wall = rig.until(|event| matches!(event, GameEvent::Damaged(_))).subject.unwrap();
    let health = rig.get::<Health>(wall).unwrap();
    assert_eq!((health.current, health.max), (whole - 7, whole));
}

#[test]
fn a_safe_zone_that_is_added_later_is_shown_once() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.game().world.add_safe_zone(bandolier_world::SafeZone::new(default(), 5.0));
    rig.frames(3);
    assert_eq!(rig.all::<SafeZone>().len(), 1);
}

#[test]
fn each_viewpoint_of_a_split_screen_has_its_arc() {
    let mut rig = Rig::new(Host::BuiltIn);
    let second = rig.app.world_mut().spawn((LocalPlayer::named("Birch"), Viewpoint::default())).id();
    rig.draw("Frag");
    assert_eq!([rig.player, second].map(|it| rig.get::<Viewpoint>(it).unwrap().arc().is_empty()), [false, true]);
}

#[test]
fn charges_look_normal_once_nobody_views_them() {
    let mut rig = Rig::new(Host::BuiltIn);
    let charge = rig.place("Precision_Charge", Vec3::new(1.5, -1.75, 0.0));
    rig.draw("Detonator");
    assert_ne!(rig.get::<Charge>(charge).unwrap().state, ChargeState::Normal);
    rig.app.world_mut().entity_mut(rig.player).remove::<Viewpoint>();
    rig.frames(1);
    assert_eq!(rig.get::<Charge>(charge).unwrap().state, ChargeState::Normal);
}

use avian3d::prelude::*;
use bandolier::Refusal;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig, on_both_hosts};

on_both_hosts!(a_grenade_outlasts_its_thrower, an_account_has_one_seat);

fn a_grenade_outlasts_its_thrower(host: Host) {
    let mut rig = Rig::new(host);
    rig.draw("Frag");
    rig.ask(Intent::Primary);
    rig.until(|event| matches!(event, GameEvent::Thrown { .. }));
    rig.app.world_mut().despawn(rig.player);
    rig.until(|event| matches!(event, GameEvent::Left { .. }));
    assert_eq!((rig.all::<Player>(), rig.all::<HeldItem>(), rig.all::<Projectile>().len()), (vec![], vec![], 1));
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Exploded(_))).actor, None);
}

fn an_account_has_one_seat(host: Host) {
    let mut rig = Rig::new(host);
    let cap = rig.draw("Cap");
    let twin = rig.app.world_mut().spawn(LocalPlayer::named("Ash")).id();
    rig.frames(2);
    assert_eq!(rig.all::<Player>(), [rig.player]);
    rig.app.world_mut().despawn(rig.player);
    rig.frames(2);
    assert_eq!((rig.all::<Player>(), rig.get::<Carrying>(twin).unwrap().count(cap)), (vec![twin], 1));
}

#[test]
fn a_new_simulation_starts_from_nothing() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.zombie(Vec3::X * 5.0);
    let cap = rig.draw("Cap");
    rig.app.insert_resource(Simulation::local(Game::new(Catalog::starter(), Rules::classic())));
    rig.frames(2);
    assert_eq!((rig.all::<Target>(), rig.all::<HeldItem>()), (vec![rig.player], vec![]));
    assert_eq!(rig.get::<Carrying>(rig.player).unwrap().count(cap), 0);

    rig.app.world_mut().remove_resource::<Simulation>();
    rig.frames(1);
    assert_eq!(rig.all::<Player>(), []);
}

#[test]
fn a_sticky_bomb_falls_when_the_game_despawns_its_wall() {
    let mut rig = Rig::new(Host::Avian);
    let wall = (RigidBody::Static, Collider::cuboid(0.01, 4.0, 4.0), Transform::from_xyz(5.0, 2.0, 0.0));
    let wall = rig.app.world_mut().spawn(wall).id();
    rig.draw("Sticky_Bomb");
    rig.ask(Intent::Primary);
    let stuck = rig.until(|event| matches!(event, GameEvent::Stuck { .. })).at.unwrap();
    assert!(stuck.y > 1.0 && stuck.x < 5.0, "{stuck}");
    rig.app.world_mut().despawn(wall);
    assert!(rig.until(|event| matches!(event, GameEvent::Exploded(_))).at.unwrap().y < 0.2);
}

#[test]
fn despawning_the_dead_is_no_second_death() {
    let mut rig = Rig::new(Host::Avian);
    let zombie = rig.zombie(Vec3::X * 11.0);
    rig.draw("Frag");
    rig.ask(Intent::Secondary);
    rig.until(|event| matches!(event, GameEvent::Died(_)));
    rig.frames(3);
    rig.app.world_mut().despawn(zombie);
    rig.frames(3);
    rig.ask(Intent::Primary);
    let next =
        rig.until(|event| matches!(event, GameEvent::Died(_) | GameEvent::Destroyed(_) | GameEvent::Refused { .. }));
    assert!(matches!(next.event, GameEvent::Refused { reason: Refusal::EmptyHands, .. }), "{next:?}");
}

#[test]
fn a_safe_zone_is_an_entity_on_avian() {
    let mut rig = Rig::new(Host::Avian);
    rig.app.world_mut().spawn(SafeZone { radius: 5.0 });
    rig.draw("Frag");
    rig.ask(Intent::Primary);
    rig.until(|event| matches!(event, GameEvent::Refused { reason: Refusal::SafeZone, .. }));
}

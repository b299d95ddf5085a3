//! What a game does to its own Avian world behind the rules' back.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig};

fn wall() -> impl Bundle {
    (Collider::cuboid(0.01, 4.0, 4.0), Transform::from_xyz(5.0, 2.0, 0.0))
}

fn throw(rig: &mut Rig, name: &str, intent: Intent) {
    rig.draw(name);
    rig.ask(intent);
}

fn set_health(rig: &mut Rig, entity: Entity, current: u32) {
    rig.app.world_mut().get_mut::<Health>(entity).unwrap().current = current;
}

#[test]
fn a_sticky_bomb_falls_however_the_game_takes_its_wall_away() {
    let removals: [fn(EntityWorldMut); 4] = [
        |wall| wall.despawn(),
        |mut wall| _ = wall.remove::<Collider>(),
        |mut wall| _ = wall.insert(ColliderDisabled),
        |mut wall| _ = wall.insert(Sensor),
    ];
    for (remove, is_part_of_level) in removals.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut rig = Rig::new(Host::Avian);
        let world = rig.app.world_mut();
        let level = world.spawn((RigidBody::Static, Transform::default())).id();
        let wall = match is_part_of_level {
            true => world.spawn((wall(), ChildOf(level))).id(),
            false => world.spawn((wall(), RigidBody::Static)).id(),
        };
        throw(&mut rig, "Sticky_Bomb", Intent::Primary);
        let stuck = rig.until(|event| matches!(event, GameEvent::Stuck { .. })).at.unwrap();
        assert!(stuck.y > 1.0 && stuck.x < 5.0, "{stuck}");
        remove(rig.app.world_mut().entity_mut(wall));
        assert!(rig.until(|event| matches!(event, GameEvent::Exploded(_))).at.unwrap().y < 0.2);
    }
}

#[test]
fn a_stack_falls_when_the_game_despawns_its_table() {
    let mut rig = Rig::new(Host::Avian);
    let table = (RigidBody::Static, Collider::cuboid(2.0, 1.0, 2.0), Transform::from_xyz(5.0, 0.5, 0.0));
    let (table, cap) = (rig.app.world_mut().spawn(table).id(), rig.item("Cap"));
    let mut simulation = rig.app.world_mut().resource_mut::<Simulation>();
    simulation.engine_mut().unwrap().add_to_ground(cap, 1, Vec3::new(5.0, 1.0, 0.0).to_rules());
    rig.frames(3);
    let stack = rig.all::<GroundItem>()[0];
    let height = |rig: &Rig| rig.get::<Transform>(stack).unwrap().translation.y.round();
    assert_eq!(height(&rig), 1.0);
    rig.app.world_mut().despawn(table);
    rig.frames(1);
    assert_eq!(height(&rig), 0.0);
    let fell = rig.until(|event| matches!(event, GameEvent::Fell { .. }));
    assert_eq!((fell.subject, fell.at.map(Vec3::round)), (Some(stack), Some(Vec3::X * 5.0)));
}

#[test]
fn a_collider_on_no_layer_is_cover() {
    let mut rig = Rig::new(Host::Avian);
    rig.app.world_mut().spawn((wall(), RigidBody::Static, CollisionLayers::NONE));
    let zombie = rig.zombie(Vec3::X * 6.0);
    let frag = rig.item("Frag");
    rig.engine().set_off(frag, Vec3::new(4.0, 0.5, 0.0).to_rules(), None);
    let spared = rig.until(|event| matches!(event, GameEvent::Spared { kind: TargetKind::Zombie, .. }));
    assert_eq!((spared.subject, rig.get(zombie)), (Some(zombie), Some(&Health::full(100))));
}

#[test]
fn a_wall_that_gets_its_collider_back_is_solid_again() {
    for frames_without in 0..3 {
        let mut rig = Rig::new(Host::Avian);
        let door = rig.app.world_mut().spawn((wall(), RigidBody::Static)).id();
        rig.frames(2);
        rig.app.world_mut().entity_mut(door).remove::<Collider>();
        rig.frames(frames_without);
        rig.app.world_mut().entity_mut(door).insert(wall());
        throw(&mut rig, "Frag", Intent::Primary);
        assert!(rig.until(|event| matches!(event, GameEvent::Bounced { .. })).at.unwrap().x < 5.0);
    }
}

#[test]
fn a_player_who_loses_their_collider_lives() {
    let mut rig = Rig::new(Host::Avian);
    rig.app.world_mut().entity_mut(rig.player).remove::<Collider>();
    rig.frames(2);
    rig.draw("Cap");
}

#[test]
fn a_player_dies_and_lives_by_the_health_that_the_game_writes() {
    let mut rig = Rig::new(Host::Avian);
    let player = rig.player;
    rig.draw("Frag");
    set_health(&mut rig, player, 0);
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Died(_))).subject, Some(player));
    assert_eq!(rig.all::<GroundItem>().len(), 1);
    rig.frames(3);
    set_health(&mut rig, player, 40);
    rig.until(|event| matches!(event, GameEvent::Respawned { .. }));
    rig.draw("Cap");
    assert_eq!(rig.get::<Health>(player).unwrap().current, 40);
}

#[test]
fn a_player_reported_destroyed_stays_dead() {
    let mut rig = Rig::new(Host::Avian);
    let mut simulation = rig.app.world_mut().resource_mut::<Simulation>();
    simulation.engine_mut().unwrap().report_destroyed(Body::of(rig.player).0, default());
    rig.frames(3);
    rig.ask(Intent::Primary);
    rig.until(|event| matches!(event, GameEvent::Refused { reason: Refusal::Dead, .. }));
}

#[test]
fn a_buildable_breaks_when_the_game_takes_its_health() {
    let mut rig = Rig::new(Host::Avian);
    let wall = rig.place("Wood_Wall", Vec3::new(3.5, -1.75, 0.0));
    set_health(&mut rig, wall, 0);
    assert_eq!(rig.until(|event| matches!(event, GameEvent::Destroyed(_))).subject, Some(wall));
    assert_eq!(rig.all::<Buildable>(), []);
}

#[test]
fn a_target_that_is_healed_at_once_can_die_again() {
    let mut rig = Rig::new(Host::Avian);
    let dummy = rig.zombie(Vec3::X * 11.0);
    rig.app.add_systems(AfterTick, move |mut commands: Commands| {
        commands.entity(dummy).insert((Health::full(10), LinearVelocity::ZERO));
    });
    for _ in 0..2 {
        throw(&mut rig, "Frag", Intent::Secondary);
        assert_eq!(rig.until(|event| matches!(event, GameEvent::Died(_))).subject, Some(dummy));
    }
}

#[test]
fn despawning_the_dead_is_no_second_death() {
    let mut rig = Rig::new(Host::Avian);
    let zombie = rig.zombie(Vec3::X * 11.0);
    throw(&mut rig, "Frag", Intent::Secondary);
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
fn an_observer_may_despawn_what_a_blast_is_about_to_launch() {
    let mut rig = Rig::new(Host::Avian);
    let zombie = rig.zombie(Vec3::X * 11.0);
    rig.app
        .world_mut()
        .entity_mut(zombie)
        .insert(Health::full(10_000))
        .observe(|hurt: On<Insert, Health>, mut commands: Commands| commands.entity(hurt.entity).despawn());
    throw(&mut rig, "Frag", Intent::Secondary);
    rig.until(|event| matches!(event, GameEvent::Launched { .. }));
    assert_eq!(rig.all::<Target>(), [rig.player]);
}

#[test]
fn a_characters_feet_are_the_bottom_of_its_child_colliders() {
    let mut rig = Rig::new(Host::Avian);
    let body = (Target(TargetKind::Zombie), RigidBody::Kinematic, Transform::from_xyz(11.0, 1.0, 0.0));
    rig.app.world_mut().spawn(body).with_child((Collider::capsule(0.4, 1.2), Transform::default()));
    throw(&mut rig, "Frag", Intent::Secondary);
    let feet = rig.until(|event| matches!(event, GameEvent::Died(_))).at.unwrap();
    assert!(feet.distance(Vec3::X * 11.0) < 0.001, "{feet}");
}

#[test]
fn a_bot_that_leaves_keeps_its_entity() {
    let mut rig = Rig::new(Host::Avian);
    let bot = rig.app.world_mut().spawn((Target(TargetKind::Player), Transform::default())).id();
    let mut simulation = rig.app.world_mut().resource_mut::<Simulation>();
    let id = simulation.engine_mut().unwrap().join(Account::named("Bot"), Body::of(bot).0);
    rig.frames(1);
    assert_eq!(rig.get(bot), Some(&Player(id)));
    rig.app.world_mut().resource_mut::<Simulation>().engine_mut().unwrap().leave(id);
    rig.frames(2);
    assert_eq!((rig.get::<Player>(bot), rig.get(bot)), (None, Some(&Health::full(100))));
}

#[test]
fn a_safe_zone_is_an_entity() {
    let mut rig = Rig::new(Host::Avian);
    rig.app.world_mut().spawn(SafeZone::new(5.0));
    throw(&mut rig, "Frag", Intent::Primary);
    rig.until(|event| matches!(event, GameEvent::Refused { reason: Refusal::SafeZone, .. }));
}

#[test]
fn a_charge_rides_a_vehicle_and_does_not_hold_it_back() {
    let mut rig = Rig::new(Host::Avian);
    let truck = (Target(TargetKind::Vehicle), RigidBody::Dynamic, GravityScale(0.0), Collider::cuboid(1.0, 2.0, 4.0));
    let truck = rig.app.world_mut().spawn((truck, Transform::from_xyz(2.0, 1.5, 0.0))).id();
    let charge = rig.place("Charge", Vec3::X);
    let position = |rig: &Rig, entity| rig.get::<Transform>(entity).unwrap().translation;
    let offset = position(&rig, charge) - position(&rig, truck);
    for (velocity, frames) in [(Vec3::new(-0.5, 0.0, 5.0), 50), (Vec3::ZERO, 3)] {
        rig.app.world_mut().entity_mut(truck).insert(LinearVelocity(velocity));
        rig.frames(frames);
    }
    assert!(position(&rig, truck).distance(Vec3::new(1.5, 1.5, 5.0)) < 0.15, "{}", position(&rig, truck));
    assert!(position(&rig, charge).distance(position(&rig, truck) + offset) < 0.01);
}

#[test]
fn a_player_who_joins_inside_a_wall_stands_beside_it() {
    let mut rig = Rig::idle(Host::Avian);
    rig.app.world_mut().spawn((RigidBody::Static, Collider::cuboid(1.0, 4.0, 9.0), Transform::from_xyz(0.1, 2.0, 0.0)));
    rig.app.insert_resource(Simulation::avian(Engine::new(Catalog::starter(), Rules::standard())));
    rig.frames(5);
    let center = rig.get::<Transform>(rig.player).unwrap().translation;
    assert!((-1.0..-0.79).contains(&center.x) && (center.y - 1.0).abs() < 0.01, "{center}");
}

#[test]
fn a_body_that_lingers_can_be_killed_but_despawning_it_kills_nobody() {
    for despawns in [false, true] {
        let mut rules = Rules::standard();
        rules.linger = bandolier::Millis(200);
        let mut rig = Rig::with_rules(Host::Avian, rules);
        let (frag, Player(id)) = (rig.item("Frag"), *rig.get(rig.player).unwrap());
        let mut player = rig.app.world_mut().entity_mut(rig.player);
        match despawns {
            true => player.despawn(),
            false => _ = player.remove::<LocalPlayer>(),
        }
        rig.frames(2);
        rig.engine().set_off(frag, Vec3::ONE.to_rules(), None);
        rig.until(|event| matches!(event, GameEvent::LingerEnded { .. }));
        assert_eq!(rig.engine().player(id).unwrap().is_alive(), despawns);
    }
}

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::rig::{Host, Rig, on_both_hosts};

on_both_hosts!(
    a_grenade_outlasts_its_thrower,
    an_account_has_one_seat,
    a_player_can_leave_and_return_as_one_entity,
    a_simulation_can_be_set_aside
);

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

fn a_player_can_leave_and_return_as_one_entity(host: Host) {
    let mut rig = Rig::new(host);
    let cap = rig.draw("Cap");
    rig.app.world_mut().entity_mut(rig.player).remove::<LocalPlayer>();
    rig.until(|event| matches!(event, GameEvent::Left { .. }));
    assert_eq!([rig.all::<Player>(), rig.all::<Carrying>(), rig.all::<HeldItem>()], [[]; 3]);

    for (name, caps) in [("Birch", 0), ("Ash", 1)] {
        rig.app.world_mut().entity_mut(rig.player).insert(LocalPlayer::named(name));
        rig.frames(2);
        assert_eq!(rig.all::<Player>(), [rig.player]);
        assert_eq!(rig.get::<Carrying>(rig.player).unwrap().count(cap), caps);
    }
    rig.draw("Frag");
}

fn a_simulation_can_be_set_aside(host: Host) {
    let mut rig = Rig::new(host);
    let cap = rig.draw("Cap");
    rig.ask(Intent::Drop(cap.into()));
    rig.frames(1);
    let simulation = rig.app.world_mut().remove_resource::<Simulation>().unwrap();
    rig.frames(2);
    assert_eq!(rig.all::<GroundItem>(), []);
    rig.app.insert_resource(simulation);
    rig.frames(1);
    assert_eq!((rig.all::<GroundItem>().len(), rig.all::<Player>()), (1, vec![rig.player]));
}

#[test]
fn a_player_of_the_last_game_takes_nobody_out_of_the_next() {
    let mut rig = Rig::new(Host::BuiltIn);
    let mut next = Game::new(Catalog::starter(), Rules::standard());
    let resident = next.join(Account::named("Birch"), "Birch");
    rig.app.insert_resource(Simulation::local(next));
    rig.app.world_mut().despawn(rig.player);
    rig.frames(2);
    assert_eq!(rig.game().engine.online(), [resident]);
}

#[test]
fn a_simulation_that_update_ends_is_cleared_in_that_frame() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.draw("Cap");
    rig.app.add_systems(Update, |mut commands: Commands| commands.remove_resource::<Simulation>());
    rig.frames(1);
    assert_eq!([rig.all::<HeldItem>(), rig.all::<Carrying>()], [[]; 2]);
}

#[derive(Resource, Default)]
struct Starts(u32);

#[test]
fn an_observer_sees_a_simulation_start_once() {
    let mut rig = Rig::idle(Host::BuiltIn);
    rig.app.init_resource::<Starts>().add_observer(|_: On<Add, Simulation>, mut starts: ResMut<Starts>| starts.0 += 1);
    rig.app.insert_resource(Simulation::local(Game::new(Catalog::starter(), Rules::standard())));
    rig.frames(5);
    assert_eq!(rig.app.world().resource::<Starts>().0, 1);
}

#[test]
fn an_observer_may_end_the_simulation_in_the_middle_of_a_frame() {
    let mut rig = Rig::new(Host::BuiltIn);
    rig.app.add_systems(AfterTick, |_: Res<Simulation>| {});
    rig.app.add_observer(|_: On<Add, Projectile>, mut commands: Commands| commands.remove_resource::<Simulation>());
    rig.draw("Frag");
    rig.ask(Intent::Primary);
    rig.set_frame_time(std::time::Duration::from_secs(1));
    rig.frames(1);
    assert!(!rig.app.world().contains_resource::<Simulation>());
    assert_eq!([rig.all::<Projectile>(), rig.all::<Player>(), rig.all::<Health>()], [[]; 3]);
}

#[test]
fn a_request_with_no_game_does_not_wait_for_the_next() {
    let mut rig = Rig::idle(Host::BuiltIn);
    let game = Game::new(Catalog::starter(), Rules::standard());
    let cap = game.engine.catalog().find("Cap").unwrap();
    rig.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    rig.app.world_mut().write_message(Give::new(rig.player, cap, 1));
    rig.frames(10);
    rig.app.insert_resource(Simulation::local(game));
    rig.frames(2);
    assert_eq!(rig.get::<Carrying>(rig.player).unwrap().count(cap), 0);
}

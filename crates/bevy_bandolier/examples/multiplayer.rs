//! A server on Avian colliders that saves its world, and a client that joins it. Neither has a window.
//!
//! With no argument it serves. Given a server's address it joins, walks up the ramp, throws a grenade and leaves.

use avian3d::prelude::*;
use bevy::app::{ScheduleRunnerPlugin, TerminalCtrlCHandlerPlugin};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;
use serde::{Deserialize, Serialize};

fn main() -> Result<AppExit> {
    let mut app = App::new();
    let protocol = GameProtocol::new("ramp").state::<Kills>();
    let pace = ScheduleRunnerPlugin::run_loop(bevy_bandolier::bandolier::TICK / 2);
    app.add_plugins((MinimalPlugins.set(pace), LogPlugin::default(), TerminalCtrlCHandlerPlugin, TransformPlugin))
        .add_plugins((PhysicsPlugins::default(), BandolierPlugin, protocol.clone()))
        .add_systems(Startup, spawn_level);
    match std::env::args().nth(1) {
        None => serve(&mut app, &protocol)?,
        Some(address) => join(&mut app, &protocol, &address)?,
    }
    Ok(app.run())
}

fn spawn_level(mut commands: Commands) {
    let slope = Transform::from_xyz(8.0, 0.0, 0.0).with_rotation(Quat::from_rotation_z(0.2));
    commands.spawn((RigidBody::Static, Collider::half_space(Vec3::Y)));
    commands.spawn((RigidBody::Static, Collider::cuboid(20.0, 1.0, 6.0), slope));
}

fn serve(app: &mut App, protocol: &GameProtocol) -> Result {
    let mut game = AvianGame::new(Engine::new(Catalog::starter(), Rules::standard()));
    game.kit.carries.push((game.engine.catalog().find("Frag")?.into(), 5));
    let mut config = ServiceConfig::new("ramp.world");
    config.server.protocol = protocol.protocol();
    app.insert_resource(Simulation::server(Service::open(game, config)?))
        .save_with_players::<Kills>()
        .add_systems(AfterTick, (count_kills, keep_one_zombie).chain());
    Ok(())
}

#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
struct Kills(u32);

impl Record for Kills {
    const KIND: &'static str = "kills";
    type Key = Account;
}

fn count_kills(mut events: MessageReader<Happened>, mut players: Query<&mut Kills>) {
    for happened in events.read() {
        if let GameEvent::Died(death) = &happened.event
            && death.kind == TargetKind::Zombie
            && let Some(Ok(mut kills)) = happened.actor.map(|killer| players.get_mut(killer))
        {
            kills.0 += 1;
        }
    }
}

fn keep_one_zombie(mut commands: Commands, zombie: Option<Single<(Entity, &Health), With<Walker>>>) {
    match zombie.as_deref() {
        None => _ = commands.spawn((Walker, Replicated::new("zombie"), Transform::from_xyz(22.0, 0.0, 0.0))),
        Some(&(zombie, health)) if !health.is_alive() => commands.entity(zombie).despawn(),
        Some(_) => {}
    }
}

fn join(app: &mut App, protocol: &GameProtocol, address: &str) -> Result {
    app.insert_resource(Connecting::avian(address, Login::new("Ash").with_protocol(protocol.protocol()))?)
        .add_systems(AfterTick, play)
        .add_systems(Update, |mut ends: MessageReader<Disconnected>| -> Result {
            ends.read().next().map_or(Ok(()), |end| Err(end.to_string().into()))
        });
    app.world_mut().spawn(LocalPlayer::named("Ash"));
    Ok(())
}

fn play(
    mut commands: Commands,
    (simulation, clock): (Res<Simulation>, Res<TickClock>),
    player: Single<(Entity, &mut Walk, &Motion, &Kills), With<LocalPlayer>>,
) -> Result {
    let (player, mut walk, motion, kills) = player.into_inner();
    *walk = Walk::new(if motion.position.x < 9.0 { Vec2::X } else { Vec2::ZERO });
    match clock.ticks().0 {
        100 => {
            _ = commands.write_message(Request::new(player, Intent::Equip(simulation.catalog().find("Frag")?.into())))
        }
        150 => _ = commands.write_message(Request::new(player, Intent::Secondary)),
        350 => {
            info!("Ash stands at {:.1} and has {} kills.", motion.position, kills.0);
            commands.write_message(AppExit::Success);
        }
        _ => {}
    }
    Ok(())
}

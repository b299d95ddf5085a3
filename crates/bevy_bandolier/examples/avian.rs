//! Throws a grenade at a zombie in a world that is all Avian's, with no window.

use avian3d::prelude::*;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, TransformPlugin, PhysicsPlugins::default(), BandolierPlugin))
        .insert_resource(Simulation::avian(Engine::new(Catalog::starter(), Rules::standard())))
        .add_systems(Startup, build_world)
        .add_systems(Update, play)
        .run()
}

fn build_world(mut commands: Commands, simulation: Res<Simulation>) -> Result {
    let character = |x| (RigidBody::Kinematic, Collider::capsule(0.4, 1.2), Transform::from_xyz(x, 1.0, 0.0));
    commands.spawn((RigidBody::Static, Collider::cuboid(100.0, 1.0, 100.0), Transform::from_xyz(0.0, -0.5, 0.0)));
    commands.spawn((Name::new("The zombie"), Target(TargetKind::Zombie), Health::full(100), character(13.0)));
    let player = commands.spawn((LocalPlayer::named("Ash"), Aim(Dir3::X), character(0.0))).id();

    let frag = simulation.catalog().find("Frag")?;
    commands.write_message(Give::new(player, frag, 1));
    commands.write_message(Request::new(player, Intent::Equip(frag.into())));
    Ok(())
}

fn play(mut commands: Commands, mut events: MessageReader<Happened>, names: Query<&Name>) {
    for Happened { event, actor, subject, .. } in events.read() {
        match (event, actor, subject.and_then(|subject| names.get(subject).ok())) {
            (GameEvent::Ready { .. }, &Some(player), _) => {
                commands.write_message(Request::new(player, Intent::Secondary));
            }
            (GameEvent::Exploded(explosion), ..) => {
                println!("A grenade explodes at {:.1}.", explosion.at);
                commands.write_message(AppExit::Success);
            }
            (GameEvent::Damaged(damage), _, Some(name)) => println!("{name} takes {} damage.", damage.amount),
            (GameEvent::Died(_), _, Some(name)) => println!("{name} dies."),
            _ => {}
        }
    }
}

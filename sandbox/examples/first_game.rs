//! The game that `docs/bevy.md` builds: the arrow keys walk, and Space throws a grenade at the zombies.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_bandolier::bandolier_world::{Block as Solid, Character};
use bevy_bandolier::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, BandolierPlugin))
        .add_systems(Startup, (start_game, set_stage))
        .add_systems(Update, (control, attach_meshes, react))
        .add_damage_hook(spare_the_thrower)
        .run()
}

fn start_game(mut commands: Commands) -> Result {
    let mut game = Game::new(Catalog::starter(), Rules::standard());
    let frag = game.engine.catalog().find("Frag")?;
    game.world.add_block(Solid::solid(Vec3::new(0.0, 1.5, -14.0).to_rules(), Vec3::new(16.0, 3.0, 1.0).to_rules()));
    for x in [-3.0, 0.0, 3.0] {
        game.world.add_character(Character::new(TargetKind::Zombie, Vec3::new(x, 0.0, -11.0).to_rules()));
    }
    commands.insert_resource(Simulation::local(game));

    let player = commands.spawn((LocalPlayer::named("Ash"), Aim(Dir3::NEG_Z), Viewpoint::new(Swing::Weak))).id();
    commands.write_message(Give::new(player, frag, 5));
    commands.write_message(Request::new(player, Intent::Equip(frag.into())));
    Ok(())
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    player: Single<(Entity, &mut Walk, &mut Aim), With<LocalPlayer>>,
    mut requests: MessageWriter<Request>,
) {
    let (player, mut walk, mut aim) = player.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let (x, z) = (axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowUp, KeyCode::ArrowDown));
    *walk = Walk::new(Vec2::new(x, z));
    aim.0 = Dir3::from_xyz(x, 0.0, z).unwrap_or(aim.0);
    if keys.just_pressed(KeyCode::Space) {
        requests.write(Request::new(player, Intent::Secondary));
    }
}

fn set_stage(mut commands: Commands) {
    let overhead = Transform::from_xyz(0.0, 14.0, 10.0).looking_at(Vec3::NEG_Z * 5.0, Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, overhead));
    commands.spawn((DirectionalLight { illuminance: 2500.0, ..default() }, overhead));
}

fn attach_meshes(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    blocks: Query<(Entity, &Block), Added<Block>>,
    movers: Query<(Entity, Has<Projectile>, Has<Player>), Added<Motion>>,
) {
    let mut attach = |entity, mesh: Mesh, color: Color| {
        commands.entity(entity).insert((Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(color))));
    };
    for (entity, block) in &blocks {
        attach(entity, Cuboid::from_size(block.size).into(), Color::srgb(0.5, 0.5, 0.5));
    }
    // A character's `Transform` is at its feet.
    let figure = || Mesh::from(Capsule3d::new(0.4, 1.2)).translated_by(Vec3::Y);
    for (entity, is_projectile, is_player) in &movers {
        match (is_projectile, is_player) {
            (true, _) => attach(entity, Sphere::new(0.2).into(), Color::srgb(1.0, 0.8, 0.1)),
            (_, true) => attach(entity, figure(), Color::srgb(0.2, 0.5, 1.0)),
            _ => attach(entity, figure(), Color::srgb(0.3, 0.7, 0.2)),
        }
    }
}

fn react(mut events: MessageReader<Happened>, viewpoint: Single<&Viewpoint>, mut gizmos: Gizmos) {
    gizmos.linestrip(viewpoint.arc().iter().copied(), Color::WHITE);
    for happened in events.read() {
        match &happened.event {
            GameEvent::Refused { reason, .. } => info!("You can't: {reason}."),
            GameEvent::Exploded(explosion) => info!("Boom at {:.1}.", explosion.at),
            GameEvent::Died(death) => info!("A {} dies.", death.kind.name()),
            _ => {}
        }
    }
}

fn spare_the_thrower(hook: Damaging) -> Verdict {
    if hook.instigator == Some(hook.target) { Verdict::Veto } else { Verdict::Allow }
}

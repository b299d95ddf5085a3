//! Light and landscape, and art for what the plugin spawns that is not a figure.

mod ground;

use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

pub(crate) use self::ground::ground_under;
use crate::art::{Art, Look, Model, landscape, palette, props};
use crate::camera::{CameraMoved, Eye};
use crate::{Options, Playing};

pub(crate) const SUNLIGHT_DIRECTION: Vec3 = Vec3::new(0.45, -0.7, -0.55);

pub(crate) fn plugin(app: &mut App) {
    let systems = (ground::show, show_blocks, show_damage, show_items, show_zones, spin_items, roll_projectiles);
    app.add_systems(Startup, spawn_sky).add_systems(Update, systems.chain().in_set(Playing));
    app.add_systems(Update, center_sky.after(CameraMoved));
}

#[derive(Component)]
struct Sky;

/// The model above a stack on the ground.
#[derive(Component)]
struct Hovering;

fn spawn_sky(mut commands: Commands, mut art: Art, options: Res<Options>) {
    commands.spawn((Sky, art.glowing(&landscape::sky())));
    let (color, shadow_maps_enabled) = (palette::SUNLIGHT.into(), !options.plain);
    commands.spawn((
        DirectionalLight { color, illuminance: 2500.0, shadow_maps_enabled, ..default() },
        CascadeShadowConfigBuilder {
            num_cascades: 2,
            first_cascade_far_bound: 14.0,
            maximum_distance: 70.0,
            ..default()
        }
        .build(),
        Transform::default().looking_to(SUNLIGHT_DIRECTION, Vec3::Y),
    ));
    commands.insert_resource(GlobalAmbientLight {
        color: palette::HAZE.mix(&Srgba::WHITE, 0.5).into(),
        brightness: 900.0,
        ..default()
    });
}

/// A level can be anywhere, and wider than the sky.
fn center_sky(mut sky: Single<&mut Transform, With<Sky>>, eye: Single<&Transform, (With<Eye>, Without<Sky>)>) {
    sky.translation = eye.translation;
}

fn show_blocks(
    mut commands: Commands,
    mut art: Art,
    simulation: Res<Simulation>,
    blocks: Query<
        (Entity, &Block, Option<&Target>, Option<&ItemType>, Has<Charge>),
        (Or<(Changed<Block>, Added<ItemType>)>, Without<Mannequin>),
    >,
) {
    let catalog = simulation.catalog();
    for (entity, block, target, item, is_charge) in &blocks {
        let mut entity = commands.entity(entity);
        match item {
            Some(item) if is_charge => entity.try_insert(art.item(Look::plain(item.0), catalog)),
            Some(item) => entity.try_insert(art.solid(&props::buildable(&catalog[item.0], block.size))),
            None => entity.try_insert(art.solid(&props::scenery(target.map(|target| target.0), block.size))),
        };
    }
}

/// Blackens what blasts have worn down.
fn show_damage(mut art: Art, mut blocks: Query<(&Health, &mut MeshMaterial3d<StandardMaterial>), Changed<Health>>) {
    for (health, mut material) in &mut blocks {
        let quarters_left = (4.0 * health.current as f32 / health.max.max(1) as f32).floor();
        *material = art.material(palette::shade(Srgba::WHITE, 0.5 + quarters_left / 8.0), false);
    }
}

fn show_items(
    mut commands: Commands,
    mut art: Art,
    simulation: Res<Simulation>,
    stacks: Query<(Entity, &GroundItem), Added<GroundItem>>,
    projectiles: Query<(Entity, &ItemType), Added<Projectile>>,
) {
    for (entity, stack) in &stacks {
        let model = (art.item(Look::of(&stack.item), simulation.catalog()), Hovering);
        commands.entity(entity).insert(Visibility::default()).with_child(model);
    }
    for (entity, item) in &projectiles {
        commands.entity(entity).insert(art.item(Look::plain(item.0), simulation.catalog()));
    }
}

fn spin_items(time: Res<Time>, mut items: Query<(Entity, &mut Transform), With<Hovering>>) {
    for (entity, mut transform) in &mut items {
        let angle = time.elapsed_secs() + entity.index_u32() as f32;
        *transform = Transform::from_xyz(0.0, 0.4 + 0.04 * (angle * 2.0).sin(), 0.0)
            .with_rotation(Quat::from_rotation_y(angle))
            .with_scale(Vec3::splat(1.3));
    }
}

fn roll_projectiles(time: Res<Time>, mut projectiles: Query<(&Motion, &mut Transform), With<Projectile>>) {
    for (motion, mut transform) in &mut projectiles {
        let spin = (Vec3::Y.cross(motion.velocity) * 5.0).clamp_length_max(14.0);
        transform.rotation = (Quat::from_scaled_axis(spin * time.delta_secs()) * transform.rotation).normalize();
    }
}

/// A ring of lanterns where a safe zone meets the ground.
fn show_zones(
    mut commands: Commands,
    mut art: Art,
    simulation: Res<Simulation>,
    zones: Query<(Entity, &SafeZone, &Transform), Added<SafeZone>>,
) {
    const LANTERNS: u8 = 28;
    for (entity, zone, center) in &zones {
        let height =
            ground_under(&simulation, center.translation).map_or(0.0, |(ground, _)| center.translation.y - ground.y);
        let radius = (zone.radius.powi(2) - height.powi(2)).max(0.0).sqrt();
        let ring = Model::new(|m| {
            for step in 0..LANTERNS {
                let turn = Quat::from_rotation_y(f32::from(step) * std::f32::consts::TAU / f32::from(LANTERNS));
                m.nest(Transform::from_xyz(0.0, -height, 0.0).with_rotation(turn), |m| {
                    m.cuboid(palette::MINT, [radius, 0.0, 0.0], [0.2, 0.06, radius * 0.225]);
                    m.cuboid(palette::BARK, [radius, 0.4, 0.0], [0.07, 0.8, 0.07]);
                    m.lathe(palette::MINT, [radius, 0.9, 0.0], 4, &[(-0.16, 0.01), (0.0, 0.13), (0.16, 0.01)]);
                });
            }
        });
        commands.entity(entity).insert(art.glowing(&ring));
    }
}

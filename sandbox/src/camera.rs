//! The camera: in the head, over the shoulder, or facing the player while they dress.

use std::f32::consts::FRAC_PI_4;

use bandolier::{EYE_HEIGHT, Geometry, Sweep};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::light::cluster::{ClusterConfig, GlobalClusterSettings};
use bevy::prelude::*;
use bevy::render::view::NoIndirectDrawing;
use bevy_bandolier::prelude::*;

use crate::art::{landscape, palette};
use crate::input::{Press, Screen};
use crate::scene::SUNLIGHT_DIRECTION;
use crate::{Me, Options, Playing};

/// Radians from the bottom of the picture to its top.
const FIELD_OF_VIEW: f32 = 1.1;
/// Puts the player at the left of the picture, beside the inventory's panel.
const MIRROR_BOOM: Vec3 = Vec3::new(1.9, -0.7, 4.0);
/// Half the picture's height for each metre away, with that boom at its full length.
const MIRROR_SLOPE: f32 = 0.39;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, follow.in_set(Playing).in_set(CameraMoved));
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CameraMoved;

#[derive(Component, Default)]
pub(crate) struct Eye {
    prefers_third_person: bool,
    /// Whether the player's own figure is hidden, and their hand drawn in its place.
    pub(crate) in_head: bool,
    /// Whether the player's figure turns to face the camera.
    pub(crate) is_mirror: bool,
    /// From 0 to 1. It dies away by itself.
    pub(crate) shake: f32,
}

fn spawn(mut commands: Commands, options: Res<Options>, mut clusters: ResMut<GlobalClusterSettings>) {
    // A scene this small gains nothing from culling on the GPU, and a software renderer pays dearly for it.
    clusters.gpu_clustering = None;
    let lens = PerspectiveProjection { fov: FIELD_OF_VIEW, near: 0.04, far: landscape::SKY_RADIUS * 2.0, ..default() };
    let haze =
        DistanceFog { color: palette::HAZE.into(), falloff: FogFalloff::Exponential { density: 0.0028 }, ..default() };
    commands.spawn((
        (Camera3d::default(), Eye::default(), Projection::from(lens), Transform::from_xyz(0.0, 6.0, 0.0), haze),
        // The palette is chosen for the screen, and the light is set so that nothing overflows.
        (Tonemapping::None, DebandDither::Disabled, ClusterConfig::Single, NoIndirectDrawing),
        if options.plain { Msaa::Off } else { Msaa::Sample4 },
    ));
    commands.insert_resource(ClearColor(palette::HAZE.into()));
}

fn follow(
    mut presses: MessageReader<Press>,
    (screen, time, simulation): (Res<Screen>, Res<Time>, Res<Simulation>),
    me: Single<(&Transform, &Aim, &Health), (With<Me>, Without<Eye>)>,
    camera: Single<(&mut Transform, &mut Eye, &mut Projection)>,
) {
    let ((feet, aim, health), (mut camera, mut eye, mut projection)) = (*me, camera.into_inner());
    eye.prefers_third_person ^= presses.read().filter(|press| press.key() == Some(KeyCode::KeyV)).count() % 2 == 1;
    let head = Transform::from_translation(feet.translation + Vec3::Y * EYE_HEIGHT).looking_to(aim.0, Vec3::Y);
    // The share of a boom's length that is clear of walls.
    let clearance = |view: &Transform, boom: Vec3| {
        let (direction, length) = (view.rotation * boom).normalize_and_length();
        let path = Sweep::ray(view.translation.to_rules(), direction.to_rules(), length).with_radius(0.2);
        simulation.world().and_then(|world| world.sweep(&path)).map_or(1.0, |hit| hit.distance / length.max(0.01))
    };
    eye.is_mirror = *screen == Screen::Inventory;
    let (view, boom) = if eye.is_mirror {
        // With the sun behind it, unless something stands there.
        let turns =
            [4, -3, 3, -2, 2, -1, 1, 0].map(|eighths: i8| Quat::from_rotation_y(f32::from(eighths) * FRAC_PI_4));
        let views = turns.map(|turn| head.looking_to(turn * SUNLIGHT_DIRECTION.with_y(0.0), Vec3::Y));
        let best = views.into_iter().max_by(|a, b| clearance(a, MIRROR_BOOM).total_cmp(&clearance(b, MIRROR_BOOM)));
        (best.unwrap_or(head), MIRROR_BOOM)
    } else if !health.is_alive() {
        (head, Vec3::new(0.0, 1.5, 7.0))
    } else {
        (head, if eye.prefers_third_person { Vec3::new(1.1, 0.5, 4.0) } else { Vec3::ZERO })
    };
    let share = clearance(&view, boom);
    *camera = view.with_translation(view.translation + view.rotation * boom * share);
    if let Projection::Perspective(lens) = &mut *projection {
        lens.fov = if eye.is_mirror { 2.0 * (MIRROR_SLOPE / share.max(0.3)).atan() } else { FIELD_OF_VIEW };
    }
    eye.in_head = camera.translation.distance(head.translation) < 0.5;

    eye.shake = (eye.shake - 1.6 * time.delta_secs()).max(0.0);
    let wobble = |rate: f32| (time.elapsed_secs() * rate).sin() * 0.035 * eye.shake.powi(2);
    camera.rotate_local(Quat::from_euler(EulerRot::YXZ, wobble(47.0), wobble(59.0), wobble(37.0)));
}

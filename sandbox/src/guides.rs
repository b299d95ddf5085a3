//! Lines that explain: the arc of a throw, the reach of a noise, and the state of each charge.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::art::Art;
use crate::art::palette::*;
use crate::camera::{CameraMoved, Eye};
use crate::input::Screen;
use crate::scene::ground_under;
use crate::{Me, Playing};

/// Seconds that a noise's ring takes to reach its radius.
const RING_TIME: f32 = 1.2;

/// Lines that show through walls.
#[derive(Default, Reflect, GizmoConfigGroup)]
struct XRay;

pub(crate) fn plugin(app: &mut App) {
    let config =
        |depth_bias| GizmoConfig { line: GizmoLineConfig { width: 3.0, ..default() }, depth_bias, ..default() };
    app.insert_gizmo_config(DefaultGizmoConfigGroup, config(-0.001)).insert_gizmo_config(XRay, config(-1.0));
    let arc = draw_arc.run_if(resource_equals(Screen::World));
    app.add_systems(Update, (arc, draw_noises, draw_charges).in_set(Playing).after(CameraMoved));
}

fn ring(gizmos: &mut Gizmos, at: Vec3, radius: f32, color: Srgba) {
    gizmos.circle(Isometry3d::new(at, Quat::from_rotation_x(FRAC_PI_2)), radius, color).resolution(56);
}

fn draw_arc(
    mut gizmos: Gizmos,
    simulation: Res<Simulation>,
    me: Single<(&Viewpoint, &Aim, &Holds), With<Me>>,
    items: Query<&ItemType>,
) {
    let (viewpoint, aim, holds) = *me;
    let (Some(&end), Ok(item)) = (viewpoint.arc().last(), items.get(**holds)) else { return };
    // From the eye the true path is a vertical line, so its start is bent across to the hand.
    let hand = aim.cross(Vec3::Y).normalize_or_zero() * 0.45 - Vec3::Y * 0.3;
    let bend = viewpoint.arc().len().min(30) as f32;
    let points = viewpoint.arc().iter().enumerate().map(|(tick, &point)| {
        let tick = tick as f32;
        (point + hand * (1.0 - (tick + 1.0) / bend).max(0.0), PAPER.with_alpha((tick / 5.0).min(0.9)))
    });
    gizmos.linestrip_gradient(points);
    ring(&mut gizmos, end, 0.45, YELLOW);
    if let Some(blast) = simulation.catalog()[item.0].blast() {
        ring(&mut gizmos, end, blast.range, ORANGE.with_alpha(0.8));
    }
}

fn draw_noises(
    mut gizmos: Gizmos,
    mut events: MessageReader<Happened>,
    mut rings: Local<Vec<(Vec3, f32, f32)>>,
    (time, simulation): (Res<Time>, Res<Simulation>),
) {
    for happened in events.read() {
        if let GameEvent::Noise { at, radius, .. } = happened.event {
            let center = ground_under(&simulation, at.to_bevy()).map_or(at.to_bevy(), |(ground, _)| ground);
            rings.push((center + Vec3::Y * 0.08, radius, 0.0));
        }
    }
    rings.retain_mut(|(at, radius, age)| {
        *age += time.delta_secs() / RING_TIME;
        for lag in [1.0, 0.8] {
            ring(&mut gizmos, *at, *radius * age.sqrt() * lag, ICE.with_alpha((1.0 - *age).max(0.0) * lag));
        }
        *age < 1.0
    });
}

fn draw_charges(
    mut gizmos: Gizmos<XRay>,
    mut art: Art,
    (camera, viewpoint): (Single<&Transform, With<Eye>>, Single<&Viewpoint>),
    mut charges: Query<(Entity, &Charge, &Transform, &mut MeshMaterial3d<StandardMaterial>)>,
    mut blink: Local<f32>,
    time: Res<Time>,
) {
    *blink = (*blink + time.delta_secs() * 6.0).fract();
    for (entity, charge, transform, mut material) in &mut charges {
        // Marks keep their size on the screen, so that a far charge can still be picked.
        let size = (transform.translation.distance(camera.translation) * 0.035).max(0.42);
        let facing = |angle| Isometry3d::new(transform.translation, camera.rotation * Quat::from_rotation_z(angle));
        material.set_if_neq(match charge.state {
            ChargeState::Normal => art.matte(),
            ChargeState::InRange | ChargeState::Targeted => {
                gizmos.circle(facing(0.0), size * 0.55, YELLOW);
                art.material(YELLOW, true)
            }
            ChargeState::Selected => {
                gizmos.rect(facing(FRAC_PI_4), Vec2::splat(size), MINT);
                gizmos.cross(facing(0.0), size * 0.3, MINT);
                art.material(MINT, true)
            }
            ChargeState::Detonating => {
                let color = if *blink < 0.5 { Srgba::WHITE } else { RED };
                [0.3, 0.6, 0.9].into_iter().for_each(|share| _ = gizmos.circle(facing(0.0), size * share, color));
                art.material(color, true)
            }
        });
        if viewpoint.target() == Some(entity) {
            gizmos.rect(facing(0.0), Vec2::splat(size * 1.6), RED);
        }
    }
}

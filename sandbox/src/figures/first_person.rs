//! The player's own arm, sleeve and held item, drawn in front of the camera.

use std::f32::consts::{FRAC_PI_2, PI};

use bandolier::{Action, Swing};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::Figure;
use super::poses::{Gesture, keyed};
use crate::Me;
use crate::art::{Art, Limb};
use crate::camera::Eye;

/// The hand is drawn this much smaller and nearer, which looks the same and keeps it out of walls.
const SHRINK: f32 = 0.25;
/// Where the hand rests, from the eye.
const REST: Vec3 = Vec3::new(0.46, -0.36, -0.95);

#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Part {
    Arm,
    Item,
}

pub(super) fn spawn(mut commands: Commands, mut art: Art) {
    for part in [Part::Arm, Part::Item] {
        commands.spawn((part, Mesh3d::default(), art.matte(), NotShadowCaster, NotShadowReceiver));
    }
}

/// The hand's offset from its rest, and in W how far it tips back.
fn reach(Gesture { phase, progress, climax }: Gesture) -> Vec4 {
    let (pose, rest, away) = (Vec4::new, Vec4::ZERO, Vec4::new(0.1, -0.6, 0.1, -0.9));
    let keys: &[_] = match phase {
        Phase::Equipping => &[(0.0, away), (0.75, pose(0.0, 0.03, 0.0, 0.1)), (1.0, rest)],
        Phase::Idle => &[(0.0, rest)],
        Phase::Using(Action::Wear) => &[
            (0.0, rest),
            (0.4, pose(-0.36, 0.3, 0.0, 0.3)),
            (0.75, pose(-0.3, 0.62, 0.35, 1.0)),
            (1.0, pose(0.0, -0.3, 0.7, 0.0)),
        ],
        Phase::Using(Action::Swing(swing)) => {
            let back = if swing == Swing::Strong { pose(0.14, 0.5, 0.22, 1.1) } else { pose(0.0, -0.16, 0.16, -0.5) };
            &[(0.0, rest), (climax * 0.8, back), (climax * 1.1, pose(-0.25, 0.2, -0.25, -0.1)), (1.0, away)]
        }
        Phase::Using(Action::Cook(_)) => &[(0.0, rest), (1.0, pose(-0.04, 0.1, 0.04, 0.25))],
        Phase::Using(Action::Plunge) => &[
            (0.0, rest),
            (climax * 0.7, pose(-0.2, 0.2, 0.05, 0.2)),
            (climax, pose(-0.2, -0.12, 0.0, -0.25)),
            (1.0, rest),
        ],
        Phase::Using(_) => &[(0.0, rest), (0.7, pose(-0.3, 0.16, -0.3, -0.1)), (1.0, pose(-0.2, 0.0, -0.3, -0.3))],
    };
    keyed(progress, keys)
}

pub(super) fn animate(
    camera: Single<(&Transform, &Eye), Without<Part>>,
    me: Single<(&Figure, &Motion), With<Me>>,
    meshes: Query<&Mesh3d, Without<Part>>,
    mut parts: Query<(&Part, &mut Mesh3d, &mut Transform, &mut Visibility)>,
) {
    let ((camera, eye), (figure, motion)) = (*camera, *me);
    let gesture = figure.gesture.filter(|_| eye.in_head);
    let reach = gesture.map_or(Vec4::ZERO, reach);
    let bob =
        Vec3::new(figure.stride.sin(), (figure.stride * 2.0).cos(), 0.0) * motion.velocity.length().min(7.0) * 0.003;
    let hand = camera.with_scale(Vec3::splat(SHRINK))
        * Transform::from_translation(REST + reach.xyz() + bob).with_rotation(Quat::from_rotation_x(reach.w));

    for (&part, mut mesh, mut transform, mut visibility) in &mut parts {
        let (source, place) = match part {
            Part::Arm => {
                let turn = Quat::from_rotation_y(0.25) * Quat::from_rotation_x(FRAC_PI_2 + 0.45);
                let shoulder =
                    Transform::from_translation(turn * Vec3::Y * 0.45 + Vec3::NEG_Y * 0.08).with_rotation(turn);
                (figure.limb(Limb::RightArm), shoulder.with_scale(Vec3::splat(0.72)))
            }
            Part::Item => {
                (figure.grip, Transform::from_xyz(-0.02, 0.05, -0.03).with_rotation(Quat::from_rotation_y(PI - 0.6)))
            }
        };
        let shown = meshes.get(source).ok().filter(|_| gesture.is_some_and(|it| part == Part::Arm || !it.has_let_go()));
        visibility.set_if_neq(if shown.is_some() { Visibility::Visible } else { Visibility::Hidden });
        if let Some(source) = shown {
            mesh.set_if_neq(source.clone());
        }
        *transform = hand * place;
    }
}

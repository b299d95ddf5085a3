//! How figures stand, walk and use what they hold.

use std::f32::consts::{FRAC_PI_2, TAU};
use std::ops::{Add, Mul};

use bandolier::{Action, MannequinPose, Millis, Swing};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::Figure;
use crate::Me;
use crate::art::Limb;
use crate::art::bodies::Build;
use crate::camera::Eye;

/// Radians forward of an arm that holds something.
const CARRY: f32 = 1.15;
/// How long a hand takes to reach the pose in which it waits for a release.
const RAISING: Millis = Millis(250);

/// A held item's phase, and the share of it that has passed.
#[derive(Clone, Copy)]
pub(super) struct Gesture {
    pub(super) phase: Phase,
    pub(super) progress: f32,
    /// The progress at which a throw lets go, or a plunge fires.
    pub(super) climax: f32,
}

impl Gesture {
    /// An item on its way up or down: out of sight at 0, and at rest at 1.
    pub(super) fn raised_to(height: f32) -> Self {
        Self { phase: Phase::Equipping, progress: height, climax: 1.0 }
    }

    /// How far up the item is, unless it is in use.
    pub(super) fn height(self) -> Option<f32> {
        match self.phase {
            Phase::Equipping => Some(self.progress),
            Phase::Idle => Some(1.0),
            Phase::Using(_) => None,
        }
    }

    pub(super) fn has_let_go(self) -> bool {
        matches!(self.phase, Phase::Using(Action::Swing(_))) && self.progress > self.climax
    }
}

#[derive(SystemParam)]
pub(super) struct Gestures<'w, 's> {
    simulation: Res<'w, Simulation>,
    clock: Res<'w, TickClock>,
    held: Query<'w, 's, &'static HeldItem>,
}

impl Gestures<'_, '_> {
    pub(super) fn of(&self, holds: Option<&Holds>) -> Option<Gesture> {
        let &HeldItem { phase, since, length, .. } = self.held.get(**holds?).ok()?;
        let (rules, length) = (self.simulation.engine().rules(), length.unwrap_or(RAISING));
        let percent = if phase == Phase::Using(Action::Plunge) { rules.cascade_percent } else { rules.release_percent };
        let progress = (self.clock.seconds_since(since) / length.timer().seconds()).min(1.0);
        Some(Gesture { phase, progress, climax: f32::from(percent) / 100.0 })
    }
}

/// Eases from each key's value to the next one's.
pub(super) fn keyed<T: Copy + Add<Output = T> + Mul<f32, Output = T>>(time: f32, keys: &[(f32, T)]) -> T {
    keys.windows(2).find(|pair| time < pair[1].0).map_or(keys[keys.len() - 1].1, |pair| {
        let share = SmoothStepCurve.sample_clamped((time - pair[0].0) / (pair[1].0 - pair[0].0));
        pair[0].1 * (1.0 - share) + pair[1].1 * share
    })
}

/// How far forward the right arm and the left one swing, and how far the left one reaches across.
fn arms(Gesture { phase, progress, climax }: Gesture, rest: f32) -> Vec3 {
    let pose = Vec3::new;
    let carry = pose(CARRY, rest, 0.0);
    let keys: &[_] = match phase {
        Phase::Equipping => &[(0.0, pose(-0.4, rest, 0.0)), (1.0, carry)],
        Phase::Idle => &[(0.0, carry)],
        Phase::Using(Action::Wear) => {
            &[(0.0, carry), (0.45, pose(2.9, 2.9, 0.3)), (0.8, pose(1.6, 1.6, 0.6)), (1.0, Vec3::ZERO)]
        }
        Phase::Using(Action::Swing(swing)) => {
            let (back, through) = if swing == Swing::Strong { (3.9, 0.9) } else { (-0.9, 1.8) };
            &[
                (0.0, carry),
                (climax * 0.8, pose(back, 1.3, 0.0)),
                (climax * 1.15, pose(through, -0.4, 0.0)),
                (1.0, Vec3::ZERO),
            ]
        }
        Phase::Using(Action::Cook(_)) => &[(0.0, carry), (0.5, pose(1.4, 1.4, 0.9)), (1.0, pose(1.7, rest, 0.0))],
        Phase::Using(Action::Plunge) => {
            &[(0.0, carry), (climax * 0.6, pose(1.3, 2.0, 0.8)), (climax, pose(0.9, 1.1, 0.9)), (1.0, carry)]
        }
        Phase::Using(_) => &[(0.0, carry), (0.6, pose(1.6, 1.6, 0.5)), (1.0, carry)],
    };
    keyed(progress, keys)
}

pub(super) fn animate(
    time: Res<Time>,
    mut figures: Query<(&mut Figure, &Motion, Option<&Aim>, Has<Me>)>,
    camera: Single<(&Transform, &Eye)>,
    mut parts: Query<&mut Transform, Without<Eye>>,
) {
    for (mut figure, motion, aim, is_me) in &mut figures {
        let aim = if is_me && camera.1.is_mirror {
            (camera.0.translation - motion.position).with_y(0.0).try_normalize()
        } else {
            aim.map(|aim| aim.as_vec3())
        };
        let speed = motion.velocity.xz().length();
        figure.stride = (figure.stride + speed.min(7.0) * 2.1 * time.delta_secs()) % TAU;
        let step = figure.stride.sin() * (speed / 6.0).min(0.9);
        let sway = (time.elapsed_secs() * 1.7 + figure.root.index_u32() as f32).sin() * 0.05;
        // Those in the air throw their arms out.
        let flail = (motion.velocity.y.abs() / 6.0).min(1.6) + 0.06;
        let gesture = figure.gesture;
        let Vec3 { x: right, y: left, z: across } = match (figure.build, gesture) {
            (Build::Zombie(_), _) => Vec3::new(1.45 + sway * 2.0, 1.45 - sway * 2.0, 0.0),
            (Build::Animal(_), _) => Vec3::new(step, -step, 0.0) / 2.0,
            (_, Some(gesture)) => arms(gesture, -step),
            (_, None) => Vec3::new(step + sway, -step - sway, 0.0),
        };
        let swing = |forward, inward, outward| Quat::from_euler(EulerRot::YXZ, inward, forward, outward);
        let turns = [
            (Limb::Head, Quat::from_rotation_x(aim.map_or(sway, |aim| aim.y * 0.7))),
            (Limb::RightArm, swing(right, across * 0.5, flail)),
            (Limb::LeftArm, swing(left, -across, -flail)),
            (Limb::RightLeg, Quat::from_rotation_x(-step)),
            (Limb::LeftLeg, Quat::from_rotation_x(step)),
        ];
        for (limb, turn) in turns {
            if let Ok(mut part) = parts.get_mut(figure.limb(limb)) {
                part.rotation = turn;
            }
        }
        let Ok([mut root, mut grip]) = parts.get_many_mut([figure.root, figure.grip]) else { continue };
        grip.scale = Vec3::splat(if gesture.is_some_and(Gesture::has_let_go) { 0.001 } else { 1.3 });
        if let Some(heading) = aim.or((speed > 0.5).then_some(motion.velocity)) {
            let facing = Quat::from_rotation_y((-heading.x).atan2(-heading.z));
            root.rotation = root.rotation.slerp(facing, (14.0 * time.delta_secs()).min(1.0));
        }
    }
}

pub(super) fn pose_mannequins(
    mannequins: Query<(&Figure, &Mannequin, &Block), Or<(Changed<Mannequin>, Added<Figure>)>>,
    mut parts: Query<&mut Transform>,
) {
    for (figure, mannequin, block) in &mannequins {
        let (stance, side) = (mannequin.pose.stance(), if mannequin.pose.is_mirrored() { -1.0 } else { 1.0 });
        // Forward and outward, for the leading arm, the other arm and the leading leg.
        let [lead, other, leg] = match stance {
            MannequinPose::T => [(0.0, FRAC_PI_2), (0.0, FRAC_PI_2), (0.0, 0.0)],
            MannequinPose::CLASSIC => [(2.6, 0.5), (-0.2, 0.25), (0.25, 0.1)],
            _ => [(0.0, 0.15), (0.0, 0.15), (0.0, 0.1)],
        };
        let [near, far, near_leg, far_leg] = match mannequin.pose.is_mirrored() {
            false => [Limb::RightArm, Limb::LeftArm, Limb::RightLeg, Limb::LeftLeg],
            true => [Limb::LeftArm, Limb::RightArm, Limb::LeftLeg, Limb::RightLeg],
        };
        let limbs = [(near, lead, side), (far, other, -side), (near_leg, leg, side), (far_leg, (0.0, 0.0), -side)];
        for (limb, (forward, outward), side) in limbs {
            let turn = Quat::from_euler(EulerRot::XZY, forward, outward * side, 0.0);
            if let Ok(mut part) = parts.get_mut(figure.limb(limb)) {
                part.rotation = turn;
            }
        }
        // A buildable faces +X.
        let Ok(mut root) = parts.get_mut(figure.root) else { continue };
        *root = Transform::from_xyz(0.0, -block.size.y / 2.0, 0.0).with_rotation(Quat::from_rotation_y(-FRAC_PI_2));
        if stance == MannequinPose::LIE {
            root.translation += Vec3::new(1.0, 0.22, 0.0);
            root.rotate_local_x(FRAC_PI_2);
        }
    }
}

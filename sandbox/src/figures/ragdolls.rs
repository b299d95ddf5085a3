//! The dead fly with the velocity that their blast gave them, tumble, lie a while and shrink away.

use std::f32::consts::FRAC_PI_2;

use bandolier::{Geometry, Sweep};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use super::Figure;
use crate::art::{Art, Limb, bodies, palette};
use crate::effects::scatter;

/// Seconds.
const LIFE: f32 = 7.0;
/// Metres a second squared.
const GRAVITY: f32 = 16.0;
/// Metres from the feet to the point that a body turns about.
const WAIST: f32 = 1.0;

/// What a killer's ragdoll effect does to the dead.
#[derive(Clone, Copy)]
pub(crate) struct RagdollStyle {
    /// The whole body turns this colour.
    pub(crate) color: Srgba,
    /// The share of gravity that pulls on it.
    weight: f32,
    /// Whether its limbs stay as they were.
    is_stiff: bool,
}

/// By effect id, and then round again: a golden statue, frozen solid, and weightless.
pub(crate) const RAGDOLL_STYLES: [RagdollStyle; 3] = [
    RagdollStyle { color: palette::YELLOW, weight: 1.5, is_stiff: true },
    RagdollStyle { color: palette::ICE, weight: 1.0, is_stiff: true },
    RagdollStyle { color: palette::VIOLET, weight: 0.0, is_stiff: false },
];

#[derive(Component)]
pub(crate) struct Ragdoll {
    pub(crate) style: Option<RagdollStyle>,
    velocity: Vec3,
    age: f32,
}

pub(super) fn spawn(
    mut commands: Commands,
    mut art: Art,
    simulation: Res<Simulation>,
    mut events: MessageReader<Happened>,
    figures: Query<(&Figure, &Transform)>,
    parts: Query<&Transform>,
) {
    for happened in events.read() {
        let (GameEvent::Died(death) | GameEvent::Destroyed(death)) = &happened.event else { continue };
        let Some((figure, body)) = happened.subject.and_then(|subject| figures.get(subject).ok()) else { continue };
        let facing = body.rotation * parts.get(figure.root).map_or(Quat::IDENTITY, |root| root.rotation);
        let at = Transform::from_translation(death.at.to_bevy() + Vec3::Y * WAIST).with_rotation(facing);
        let velocity = death.velocity.to_bevy().clamp_length_max(8.0);
        // A blast on the ground pushes along it, and a body that only slid would look glued down.
        let velocity = velocity.with_y(velocity.y / 2.0 + 6.0) + scatter() * velocity.length() * 0.35;
        let style = death.ragdoll.map(|effect| RAGDOLL_STYLES[effect.0 as usize % RAGDOLL_STYLES.len()]);
        let velocity = if style.is_some_and(|style| style.weight == 0.0) { velocity / 5.0 } else { velocity };
        let ragdoll = commands.spawn((Ragdoll { style, velocity, age: 0.0 }, at, Visibility::default())).id();

        let mut model =
            bodies::dressed(figure.build, figure.outfit.as_deref().unwrap_or_default(), simulation.catalog());
        if let Some(style) = style {
            for facet in &mut model.facets {
                facet.color = palette::shade(style.color, 0.8 + 0.5 * facet.color.luminance());
            }
        }
        for limb in Limb::ALL {
            let turn = parts.get(figure.limb(limb)).map_or(Quat::IDENTITY, |part| part.rotation);
            let joint = Transform::from_translation(limb.pivot() - Vec3::Y * WAIST).with_rotation(turn);
            commands.spawn((limb, art.solid(&model.limb(limb)), joint, ChildOf(ragdoll)));
        }
    }
}

pub(super) fn tumble(
    mut commands: Commands,
    (time, simulation): (Res<Time>, Res<Simulation>),
    mut ragdolls: Query<(Entity, &mut Ragdoll, &mut Transform, &Children), Without<Limb>>,
    mut limbs: Query<(&Limb, &mut Transform)>,
) {
    let seconds = time.delta_secs();
    for (entity, mut ragdoll, mut transform, children) in &mut ragdolls {
        ragdoll.age += seconds;
        let (weight, is_stiff) = ragdoll.style.map_or((1.0, false), |style| (style.weight, style.is_stiff));
        ragdoll.velocity.y -= GRAVITY * weight * seconds;
        let (direction, distance) = (ragdoll.velocity * seconds).normalize_and_length();
        let path = Sweep::ray(transform.translation.to_rules(), direction.to_rules(), distance).with_radius(0.2);
        match simulation.world().and_then(|world| world.sweep(&path)) {
            None => {
                transform.translation += direction * distance;
                let spin = (Vec3::Y.cross(ragdoll.velocity) * 1.2).clamp_length_max(8.0);
                transform.rotate(Quat::from_scaled_axis(spin * seconds));
            }
            Some(hit) => {
                transform.translation += direction * (hit.distance - 0.001).max(0.0);
                ragdoll.velocity = ragdoll.velocity.reflect(hit.normal.to_bevy()) * 0.35;
            }
        }
        if weight > 0.0 && ragdoll.age > 1.0 && ragdoll.velocity.length() < 3.0 {
            let lying = Quat::from_rotation_y(entity.index_u32() as f32) * Quat::from_rotation_x(FRAC_PI_2);
            transform.rotation = transform.rotation.slerp(lying, (8.0 * seconds).min(1.0));
        }
        transform.scale = Vec3::splat(((LIFE - ragdoll.age) * 2.0).clamp(0.001, 1.0));

        let flap = (ragdoll.age * 13.0).sin() * (1.0 - ragdoll.age / 1.5).max(0.0) * 0.7;
        let mut parts = limbs.iter_many_mut(children);
        while !is_stiff && let Some((limb, mut joint)) = parts.fetch_next() {
            let out = limb.pivot().x * 3.6;
            joint.rotation = Quat::from_euler(EulerRot::ZXY, out * (1.0 + flap), flap * out, 0.0);
        }
        if ragdoll.age > LIFE {
            commands.entity(entity).despawn();
        }
    }
}

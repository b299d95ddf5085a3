//! Fire, smoke, splinters and sparkles.

mod explosions;
mod particles;

use std::f32::consts::TAU;

use bevy::prelude::*;
use bevy_bandolier::prelude::*;

pub(crate) use self::particles::scatter;
use self::particles::{Burst, Particles};
use crate::Playing;
use crate::art::palette::{self, *};
use crate::camera::Eye;
use crate::figures::Ragdoll;

/// The mythic effects that the game can draw, by id: a name, two colours, and the pull of gravity on them.
pub(crate) const MYTHICS: [(&str, [Srgba; 2], f32); 3] =
    [("Fireflies", [MINT, YELLOW], 0.0), ("Burning", [ORANGE, YELLOW], -2.5), ("Snowfall", [ICE, PAPER], 0.9)];

/// Lumens for each square metre that a blast covers.
const BLAST_LIGHT: f32 = 12_000.0;

pub(crate) fn plugin(app: &mut App) {
    let systems = (react, billow, burn, blink, trail, sparkle, shed, fade_lights, particles::drift);
    app.init_resource::<particles::Shapes>().add_systems(Update, systems.chain().in_set(Playing));
}

fn react(
    mut events: MessageReader<Happened>,
    mut particles: Particles,
    simulation: Res<Simulation>,
    places: Query<(&Transform, Option<&Block>, Option<&ItemType>)>,
    mut eye: Single<(&GlobalTransform, &mut Eye)>,
) {
    let place = |entity: Option<Entity>| places.get(entity?).ok();
    for happened in events.read() {
        match (&happened.event, happened.at) {
            (GameEvent::Exploded(explosion), Some(at)) => {
                explosions::explode(&mut particles, explosion.effect, at, explosion.range.min(16.0));
                eye.1.shake = eye.1.shake.max((1.6 * explosion.range / eye.0.translation().distance(at)).min(1.0));
            }
            (GameEvent::FlashWentOff { .. }, Some(at)) => {
                particles.burst(at, Burst { count: 1, size: 2.2, life: 0.3, ..Burst::glow(Srgba::WHITE) });
                particles
                    .burst(at, Burst { count: 30, speed: 16.0, drag: 3.0, life: 0.7, ..Burst::glow(Srgba::WHITE) });
                particles.light(at, Srgba::WHITE, BLAST_LIGHT * 300.0);
            }
            (GameEvent::Destroyed(death), Some(at)) => {
                let Some((transform, Some(block), item)) = place(happened.subject) else { continue };
                let unnamed = if death.kind == TargetKind::Vehicle { TEAL } else { WOOD };
                let color = item.map_or(unnamed, |item| palette::of(simulation.catalog()[item.0].color));
                for _ in 0..(block.size.length() * 6.0).min(50.0) as u8 {
                    let at = at + transform.rotation * (scatter() * block.size / 2.0);
                    let size = (block.size.length() / 22.0).clamp(0.12, 0.4);
                    particles.burst(at, Burst { count: 1, size, speed: 7.0, life: 3.0, ..Burst::chips(color) });
                }
            }
            (GameEvent::Bounced { speed, .. }, Some(at)) if *speed > 2.5 => {
                particles.burst(at, Burst { count: 4, size: 0.14, speed: 1.5, life: 0.5, ..Burst::puffs(SAND) });
            }
            (GameEvent::Worn { effect: true, .. } | GameEvent::Respawned { .. }, _) => {
                let Some((feet, ..)) = place(happened.actor) else { continue };
                let twinkle = Burst { count: 14, size: 0.03, speed: 1.5, spread: 0.7, ..Burst::glow(PAPER) };
                particles.burst(feet.translation + Vec3::Y * 0.8, twinkle);
            }
            _ => {}
        }
    }
}

/// How many of something that comes `rate` times a second are due in this frame.
fn due(time: &Time, rate: f32) -> u8 {
    (rate * time.delta_secs() + fastrand::f32()) as u8
}

fn billow(
    mut particles: Particles,
    (time, simulation): (Res<Time>, Res<Simulation>),
    clouds: Query<(&Transform, &Motion, &Smoke, &ItemType)>,
) {
    for (transform, motion, smoke, item) in &clouds {
        let color = shade(palette::of(simulation.catalog()[item.0].color), 1.15);
        let (size, speed, life) = match motion.velocity.length() < 3.0 {
            true => (smoke.radius * 0.34, smoke.radius * 1.1, 4.0),
            false => (0.25, 0.5, 1.0),
        };
        let puffs = Burst { count: due(&time, 12.0), size, speed, drag: 1.3, life, ..Burst::puffs(color) };
        particles.burst(transform.translation, puffs);
    }
}

fn burn(mut particles: Particles, time: Res<Time>, fires: Query<(&Transform, &Fire)>) {
    for (floor, fire) in &fires {
        for _ in 0..due(&time, (fire.radius.powi(2) * 9.0).min(200.0)) {
            let offset = Quat::from_rotation_y(fastrand::f32() * TAU) * Vec3::X * fire.radius * fastrand::f32().sqrt();
            let color = if fastrand::bool() { ORANGE } else { YELLOW };
            let flame = Burst { size: 0.26, gravity: -3.5, life: 0.9, ..Burst::glow(color) };
            particles.burst(floor.translation + offset, flame);
        }
    }
}

/// A timed charge sputters, and a mine winks.
fn blink(
    mut particles: Particles,
    (time, simulation): (Res<Time>, Res<Simulation>),
    charges: Query<(&Transform, &ItemType), With<Charge>>,
) {
    for (transform, item) in &charges {
        let Some(def) = simulation.catalog()[item.0].buildable() else { continue };
        let signal = match (def.timer, def.trigger_radius) {
            (Some(_), _) => Burst { count: due(&time, 20.0), size: 0.03, speed: 1.5, ..Burst::glow(YELLOW) },
            (_, Some(_)) => Burst { count: due(&time, 1.0), size: 0.05, life: 0.3, ..Burst::glow(RED) },
            _ => continue,
        };
        if signal.count > 0 {
            particles.burst(transform.translation + Vec3::Y * 0.12, signal);
        }
    }
}

/// Sparks make a live grenade easy to follow.
fn trail(mut particles: Particles, time: Res<Time>, grenades: Query<&Transform, (With<Projectile>, Without<Smoke>)>) {
    for transform in &grenades {
        let sparks = Burst { count: due(&time, 16.0), size: 0.035, speed: 1.2, life: 0.4, ..Burst::glow(YELLOW) };
        particles.burst(transform.translation, sparks);
    }
}

fn sparkle(
    mut particles: Particles,
    time: Res<Time>,
    garments: Query<(&Garment, &WornBy)>,
    wearers: Query<(&Transform, &InheritedVisibility)>,
) {
    for (garment, wearer) in &garments {
        let (Some(mythic), Ok((feet, visible))) = (garment.mythic, wearers.get(wearer.0)) else { continue };
        let (_, colors, gravity) = MYTHICS[mythic.0 as usize % MYTHICS.len()];
        let height = match garment.slot {
            Slot::Hat | Slot::Mask | Slot::Glasses => 1.9,
            Slot::Pants => 0.5,
            _ => 1.3,
        };
        for color in colors.into_iter().filter(|_| visible.get()) {
            let motes = Burst { size: 0.045, speed: 0.3, spread: 0.6, gravity, life: 1.1, ..Burst::glow(color) };
            particles.burst(feet.translation + Vec3::Y * height, Burst { count: due(&time, 11.0), ..motes });
        }
    }
}

/// Ragdolls with an effect leave a trail of its colour.
fn shed(mut particles: Particles, time: Res<Time>, ragdolls: Query<(&Ragdoll, &Transform)>) {
    for (ragdoll, transform) in &ragdolls {
        if let Some(style) = ragdoll.style {
            let motes = Burst { size: 0.06, speed: 0.5, spread: 0.6, life: 1.0, ..Burst::glow(style.color) };
            particles.burst(transform.translation, Burst { count: due(&time, 24.0), ..motes });
        }
    }
}

fn fade_lights(mut commands: Commands, time: Res<Time>, mut lights: Query<(Entity, &mut PointLight)>) {
    for (entity, mut light) in &mut lights {
        light.intensity *= (-7.0 * time.delta_secs()).exp();
        if light.intensity < BLAST_LIGHT {
            commands.entity(entity).despawn();
        }
    }
}

//! What an explosion looks like, by the effect that its item or magazine names.

use bandolier::items::Effect;
use bevy::prelude::*;

use super::BLAST_LIGHT;
use super::particles::{Burst, Particles};
use crate::art::palette::*;

/// Draws an explosion at a point, given its range in metres.
type Style = fn(&mut Particles, Vec3, f32);

/// By legacy ID, and then round again, so that any mod's effect has one of these.
const STYLES: [Style; 4] = [fireball, shockwave, embers, breach];

pub(super) fn explode(particles: &mut Particles, effect: Option<Effect>, at: Vec3, range: f32) {
    let number = match effect {
        None => 0,
        Some(Effect::Legacy(id)) => id.into(),
        Some(Effect::Guid(guid)) => guid.to_string().bytes().map(usize::from).sum(),
    };
    STYLES[number % STYLES.len()](particles, at, range);
}

fn flames(color: Srgba, range: f32, size: f32, life: f32) -> Burst {
    Burst { count: 7, size: range * size, speed: range, drag: 5.0, life, ..Burst::glow(color) }
}

fn fireball(particles: &mut Particles, at: Vec3, range: f32) {
    particles.burst(at, Burst { speed: range * 0.9, ..flames(PAPER, range, 0.16, 0.35) });
    particles.burst(at, Burst { gravity: -7.0, speed: range * 1.3, ..flames(YELLOW, range, 0.15, 0.65) });
    particles.burst(at, Burst { gravity: -14.0, speed: range * 1.9, ..flames(ORANGE, range, 0.11, 0.8) });
    particles.burst(at, Burst { gravity: -18.0, speed: range * 2.4, ..flames(RED, range, 0.06, 0.8) });
    let soot = Burst { count: 9, size: range * 0.1, speed: range * 0.7, ..Burst::puffs(shade(STONE, 0.55)) };
    particles.burst(at + Vec3::Y * range * 0.1, Burst { gravity: -8.0, life: 2.4, ..soot });
    particles.burst(at, Burst { count: 18, speed: range * 2.2, gravity: 10.0, life: 1.0, ..Burst::glow(YELLOW) });
    particles.burst(at, Burst { count: 12, speed: range * 1.5, ..Burst::chips(BARK) });
    particles.light(at + Vec3::Y, ORANGE, BLAST_LIGHT * range * range);
    particles.scorch(at, range * 0.18);
}

/// Pressure and no fire: rings that race along the ground.
fn shockwave(particles: &mut Particles, at: Vec3, range: f32) {
    particles.burst(at, Burst { count: 2, speed: 0.0, ..flames(PAPER, range, 0.14, 0.3) });
    particles.ring(at + Vec3::Y * 0.5, Burst { count: 48, speed: range * 4.5, ..flames(ICE, range, 0.015, 0.7) });
    particles.ring(at, Burst { count: 28, size: range * 0.06, speed: range * 1.5, life: 1.6, ..Burst::puffs(PAPER) });
    particles.light(at + Vec3::Y, ICE, BLAST_LIGHT * range * range);
}

/// A fountain of molten metal.
fn embers(particles: &mut Particles, at: Vec3, range: f32) {
    particles.burst(at, Burst { count: 3, speed: 1.0, ..flames(PAPER, range, 0.12, 1.8) });
    for (color, speed) in [(PAPER, 7.0), (YELLOW, 11.0), (ORANGE, 14.0)] {
        particles.burst(at, Burst { count: 40, speed, gravity: 9.0, life: 2.6, ..Burst::glow(color) });
    }
    particles.light(at + Vec3::Y, PAPER, BLAST_LIGHT * range * range * 2.0);
    particles.scorch(at, range * 0.3);
}

/// A short flash, then dust and rubble.
fn breach(particles: &mut Particles, at: Vec3, range: f32) {
    particles.burst(at, flames(PAPER, range, 0.15, 0.3));
    particles.burst(at, Burst { speed: range * 2.0, ..flames(ORANGE, range, 0.09, 0.45) });
    for (color, gravity) in [(SAND, -1.0), (STONE, -5.0)] {
        let dust = Burst { count: 12, size: range * 0.13, speed: range * 1.2, ..Burst::puffs(color) };
        particles.burst(at, Burst { gravity, life: 3.0, ..dust });
    }
    particles.burst(at, Burst { count: 30, speed: range * 2.2, life: 2.6, ..Burst::chips(STONE) });
    particles.light(at + Vec3::Y, ORANGE, BLAST_LIGHT * range * range);
    particles.scorch(at, range * 0.18);
}

//! Solid lumps that swell, drift and shrink to nothing.

use bevy::ecs::system::SystemParam;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::art::{Art, Model, palette};
use crate::scene::ground_under;

/// No burst starts beyond these, so that a cascade of hundreds of charges stays playable.
const MAX_PARTICLES: usize = 1500;
const MAX_LIGHTS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stuff {
    Glow,
    Puff,
    Chip,
}

/// Some particles from one point, in metres and seconds. Each gets a random share of the speed, size and life.
#[derive(Clone, Copy)]
pub(super) struct Burst {
    pub(super) stuff: Stuff,
    pub(super) color: Srgba,
    pub(super) count: u8,
    pub(super) size: f32,
    pub(super) speed: f32,
    /// How far from the point they start.
    pub(super) spread: f32,
    pub(super) gravity: f32,
    pub(super) drag: f32,
    pub(super) life: f32,
}

impl Burst {
    pub(super) fn glow(color: Srgba) -> Self {
        Self {
            stuff: Stuff::Glow,
            color,
            count: 1,
            size: 0.09,
            speed: 0.0,
            spread: 0.0,
            gravity: 0.0,
            drag: 0.5,
            life: 0.6,
        }
    }

    pub(super) fn puffs(color: Srgba) -> Self {
        Self { stuff: Stuff::Puff, drag: 2.5, ..Self::glow(color) }
    }

    pub(super) fn chips(color: Srgba) -> Self {
        Self { stuff: Stuff::Chip, size: 0.14, gravity: 16.0, life: 1.8, ..Self::glow(color) }
    }
}

#[derive(Component)]
pub(super) struct Particle {
    burst: Burst,
    velocity: Vec3,
    age: f32,
    /// The height at which it bounces.
    floor: f32,
}

#[derive(Resource)]
pub(super) struct Shapes {
    ball: Handle<Mesh>,
    chip: Handle<Mesh>,
    blot: Handle<Mesh>,
}

impl FromWorld for Shapes {
    fn from_world(world: &mut World) -> Self {
        let mut add = |build: fn(&mut Model)| world.add_asset(Model::new(build).to_mesh());
        Self {
            ball: add(|m| {
                m.ball(palette::shade(Srgba::WHITE, 0.96), Vec3::ZERO, Vec3::ONE);
                m.mottle(0.04);
            }),
            chip: add(|m| m.cuboid(Srgba::WHITE, Vec3::ZERO, [2.0, 0.6, 1.1])),
            blot: add(|m| m.lathe(Srgba::WHITE, Vec3::ZERO, 9, &[(0.0, 1.0), (0.015, 0.9)])),
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Particles<'w, 's> {
    commands: Commands<'w, 's>,
    art: Art<'w>,
    shapes: Res<'w, Shapes>,
    simulation: Res<'w, Simulation>,
    alive: Query<'w, 's, (), With<Particle>>,
    lights: Query<'w, 's, (), With<PointLight>>,
}

/// A random point in the cube from -1 to 1.
pub(crate) fn scatter() -> Vec3 {
    Vec3::new(fastrand::f32(), fastrand::f32(), fastrand::f32()) * 2.0 - 1.0
}

fn random_share() -> f32 {
    0.6 + 0.4 * fastrand::f32()
}

impl Particles<'_, '_> {
    pub(super) fn burst(&mut self, at: Vec3, burst: Burst) {
        self.emit(at, burst, |_| {
            let direction = scatter().normalize_or(Vec3::Y);
            (direction, direction.with_y(direction.y.abs()) * random_share() * random_share())
        });
    }

    /// Sends the particles out level, evenly spaced and all at full speed.
    pub(super) fn ring(&mut self, at: Vec3, burst: Burst) {
        self.emit(at, burst, |share| {
            let direction = Quat::from_rotation_y(share * std::f32::consts::TAU) * Vec3::X;
            (direction, direction)
        });
    }

    /// `aim` is told how far through the burst it is, and gives a start and a velocity for a spread and speed of 1.
    fn emit(&mut self, at: Vec3, burst: Burst, aim: impl Fn(f32) -> (Vec3, Vec3)) {
        if self.alive.count() > MAX_PARTICLES {
            return;
        }
        let mesh = if burst.stuff == Stuff::Chip { &self.shapes.chip } else { &self.shapes.ball };
        let floor = ground_under(&self.simulation, at).map_or(f32::MIN, |(ground, _)| ground.y);
        for index in 0..burst.count {
            let (offset, velocity) = aim(f32::from(index) / f32::from(burst.count));
            let burst = Burst { size: burst.size * random_share(), life: burst.life * random_share(), ..burst };
            let turn = Quat::from_scaled_axis(scatter() * 3.0);
            self.commands.spawn((
                (
                    Particle { burst, velocity: velocity * burst.speed, age: 0.0, floor },
                    NotShadowCaster,
                    NotShadowReceiver,
                ),
                (Mesh3d(mesh.clone()), self.art.material(burst.color, burst.stuff == Stuff::Glow)),
                Transform { translation: at + offset * burst.spread, rotation: turn, scale: Vec3::splat(0.001) },
            ));
        }
    }

    /// Marks the ground under a blast that is close to it.
    pub(super) fn scorch(&mut self, at: Vec3, radius: f32) {
        let near = ground_under(&self.simulation, at).filter(|(ground, _)| at.y - ground.y < 0.5);
        let Some((ground, normal)) = near else { return };
        let burst = Burst { size: radius, life: 20.0, ..Burst::puffs(palette::BARK) };
        self.commands.spawn((
            (Particle { burst, velocity: Vec3::ZERO, age: 3.0, floor: f32::MIN }, NotShadowCaster),
            (Mesh3d(self.shapes.blot.clone()), self.art.material(burst.color, false)),
            Transform::from_translation(ground)
                .with_rotation(Quat::from_rotation_arc(Vec3::Y, normal) * Quat::from_rotation_y(at.x)),
        ));
    }

    pub(super) fn light(&mut self, at: Vec3, color: Srgba, intensity: f32) {
        if self.lights.count() < MAX_LIGHTS {
            let light = PointLight { color: color.into(), intensity, range: 25.0, ..default() };
            self.commands.spawn((light, Transform::from_translation(at)));
        }
    }
}

pub(super) fn drift(mut commands: Commands, time: Res<Time>, mut all: Query<(Entity, &mut Particle, &mut Transform)>) {
    let seconds = time.delta_secs();
    for (entity, particle, mut transform) in &mut all {
        let Particle { burst, velocity, age, floor } = particle.into_inner();
        *age += seconds;
        transform.translation += *velocity * seconds;
        *velocity = (*velocity - Vec3::Y * burst.gravity * seconds) * (-burst.drag * seconds).exp();
        if transform.translation.y < *floor {
            (transform.translation.y, *velocity) = (*floor, *velocity * Vec3::new(0.5, -0.3, 0.5));
        }
        transform.rotate(Quat::from_scaled_axis(Vec3::Y.cross(*velocity) * seconds));
        let share = *age / burst.life;
        transform.scale = Vec3::splat(burst.size * (share * 7.0).min((1.0 - share) * 2.5).clamp(0.001, 1.0));
        if share >= 1.0 {
            commands.entity(entity).despawn();
        }
    }
}

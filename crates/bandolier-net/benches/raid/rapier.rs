//! The yardstick: Rapier stepping the same walls, players and grenades, and doing nothing else.
//!
//! It is given every break that our own scene has. Grenades pass through players and each other, bodies may sleep, and
//! the ground is a half-space. It has no zombies, and only `step` is timed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bandolier::items::Ballistics;
use bandolier::{Event, PlayerId, ProjectileId, TICK_SECONDS, TargetKind, Vec3};
use bandolier_world::{Character, Game};
use rapier3d::prelude::*;

use crate::scene::WALL;

/// What one of our ticks did to the bodies that Rapier shares.
pub(crate) struct Cues {
    feet: Vec<Vec3>,
    thrown: Vec<(ProjectileId, Vec3, Vec3)>,
    gone: Vec<ProjectileId>,
}

impl Cues {
    pub(crate) fn of(game: &Game) -> Self {
        let feet = |&player: &PlayerId| Some(game.character(player)?.motion.position);
        let mut cues =
            Self { feet: game.engine.online().iter().filter_map(feet).collect(), thrown: vec![], gone: vec![] };
        for event in game.events() {
            match *event {
                Event::Thrown { projectile, at, velocity, .. } => cues.thrown.push((projectile, at, velocity)),
                Event::ProjectileGone { projectile, .. } => cues.gone.push(projectile),
                _ => {}
            }
        }
        cues
    }
}

pub(crate) struct Yardstick {
    world: PhysicsWorld,
    players: Vec<RigidBodyHandle>,
    grenades: BTreeMap<ProjectileId, RigidBodyHandle>,
    pub(crate) laps: Vec<Duration>,
}

fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.to_array())
}

fn waist(feet: Vec3) -> Vector {
    vector(feet + Vec3::Y * Character::HEIGHT / 2.0)
}

fn touches_only_scenery() -> InteractionGroups {
    InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1)
}

impl Yardstick {
    /// Copies the walls, the players and the grenades that are in the air.
    pub(crate) fn new(game: &Game) -> Self {
        let mut world = PhysicsWorld::new();
        world.integration_parameters.dt = TICK_SECONDS;
        world.insert_collider(ColliderBuilder::new(SharedShape::halfspace(Vector::Y)), None);
        for (_, wall) in game.world.blocks().filter(|(_, block)| block.kind == Some(TargetKind::Structure)) {
            let shape = ColliderBuilder::cuboid(WALL.x / 2.0, WALL.y / 2.0, WALL.z / 2.0);
            world.insert_collider(shape.translation(vector(wall.center)).rotation(Vector::Y * wall.yaw), None);
        }
        let add_player = |feet| {
            let capsule = ColliderBuilder::capsule_y(Character::HEIGHT / 2.0 - Character::RADIUS, Character::RADIUS);
            let body = RigidBodyBuilder::kinematic_position_based().translation(waist(feet));
            world.insert(body, capsule.collision_groups(touches_only_scenery())).0
        };
        let players = Cues::of(game).feet.into_iter().map(add_player).collect();
        let mut this = Self { world, players, grenades: BTreeMap::new(), laps: Vec::new() };
        for projectile in game.engine.projectiles() {
            this.throw(projectile.id, projectile.flight.position, projectile.flight.velocity);
        }
        // The first step builds the broad phase.
        this.world.step();
        this
    }

    pub(crate) fn step(&mut self, cues: &Cues) {
        for (&player, &feet) in self.players.iter().zip(&cues.feet) {
            self.world.bodies[player].set_next_kinematic_translation(waist(feet));
        }
        for &(id, at, velocity) in &cues.thrown {
            self.throw(id, at, velocity);
        }
        for grenade in cues.gone.iter().filter_map(|id| self.grenades.remove(id)) {
            self.world.remove_body(grenade);
        }
        let start = Instant::now();
        self.world.step();
        self.laps.push(start.elapsed());
    }

    pub(crate) fn grenades(&self) -> usize {
        self.grenades.len()
    }

    fn throw(&mut self, id: ProjectileId, at: Vec3, velocity: Vec3) {
        let Ballistics { radius, bounce, friction, .. } = Ballistics::default();
        let body = RigidBodyBuilder::dynamic().translation(vector(at)).linvel(vector(velocity)).ccd_enabled(true);
        let shape = ColliderBuilder::cuboid(radius, radius, radius).mass(1.0).restitution(bounce).friction(friction);
        self.grenades.insert(id, self.world.insert(body, shape.collision_groups(touches_only_scenery())).0);
    }
}

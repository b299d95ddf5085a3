//! The yardstick: Rapier stepping the same walls, players and grenades, and doing nothing else.
//!
//! It is given every break that our own scene has. Grenades are balls that pass through players and each other, bodies
//! may sleep, and flat ground is a half-space. It has no zombies and no loot.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use bandolier::items::Ballistics;
use bandolier::{BodyId, Event, PlayerId, ProjectileId, TICK_SECONDS, TargetKind, Vec3};
use bandolier_world::{Block, Character, Game};
use rapier3d::control::KinematicCharacterController;
use rapier3d::prelude::*;

use crate::hills;

/// Metres that a controlled character is pulled down in a tick, to keep it on the ground.
const SINKING: f32 = 0.05;

/// What one of our ticks did to the bodies that Rapier shares.
pub(crate) struct Cues {
    feet: Vec<Vec3>,
    pub(crate) thrown: Vec<(ProjectileId, Vec3, Vec3)>,
    gone: Vec<ProjectileId>,
    /// Each body that changed, with its box if it is a wall that stands.
    walls: Vec<(BodyId, Option<Block>)>,
}

impl Cues {
    pub(crate) fn of(game: &Game) -> Self {
        let feet = |&player: &PlayerId| Some(game.character(player)?.motion.position);
        let wall = |&body: &BodyId| (body, game.world.block(body).copied().filter(is_wall));
        let (feet, walls) = (game.engine.online().iter().filter_map(feet), game.changed_bodies().iter().map(wall));
        let mut cues = Self { feet: feet.collect(), thrown: vec![], gone: vec![], walls: walls.collect() };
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
    walls: HashMap<BodyId, ColliderHandle>,
    grenades: BTreeMap<ProjectileId, RigidBodyHandle>,
    /// On a level, it moves the players. Elsewhere they are simply put where ours are.
    controller: Option<KinematicCharacterController>,
    pub(crate) laps: Vec<Duration>,
}

fn is_wall(block: &Block) -> bool {
    block.kind == Some(TargetKind::Structure)
}

pub(crate) fn waist(feet: Vec3) -> Vec3 {
    feet + Vec3::Y * Character::HEIGHT / 2.0
}

pub(crate) fn capsule() -> ColliderBuilder {
    ColliderBuilder::capsule_y(Character::HEIGHT / 2.0 - Character::RADIUS, Character::RADIUS)
}

pub(crate) fn cuboid(block: &Block) -> ColliderBuilder {
    let half = block.size / 2.0;
    ColliderBuilder::cuboid(half.x, half.y, half.z).translation(block.center).rotation(Vec3::Y * block.yaw)
}

pub(crate) fn touches_only_scenery() -> InteractionGroups {
    InteractionGroups::all().with_memberships(Group::GROUP_2).with_filter(Group::GROUP_1)
}

/// A world with nothing but a game's ground.
pub(crate) fn ground(game: &Game) -> PhysicsWorld {
    let mut world = PhysicsWorld::new();
    world.integration_parameters.dt = TICK_SECONDS;
    let ground = match game.world.level().map(|_| hills::mesh()) {
        Some((corners, triangles)) => ColliderBuilder::trimesh(corners, triangles).expect("a valid mesh"),
        None => ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)),
    };
    world.insert_collider(ground, None);
    world
}

impl Yardstick {
    /// Copies the ground, the walls, the players and the grenades that are in the air.
    pub(crate) fn new(game: &Game) -> Self {
        let mut this = Self::without_grenades(game);
        for projectile in game.engine.projectiles() {
            this.throw(projectile.id, projectile.flight.position, projectile.flight.velocity);
        }
        this
    }

    pub(crate) fn without_grenades(game: &Game) -> Self {
        let mut world = ground(game);
        let walls = game.world.blocks().filter(|(_, block)| is_wall(block));
        let walls = walls.map(|(body, wall)| (body, world.insert_collider(cuboid(wall), None))).collect();
        let add_player = |feet| {
            let body = RigidBodyBuilder::kinematic_position_based().translation(waist(feet));
            world.insert(body, capsule().collision_groups(touches_only_scenery())).0
        };
        let players = Cues::of(game).feet.into_iter().map(add_player).collect();
        // The first step builds the broad phase.
        world.step();
        let controller = game.world.level().map(|_| KinematicCharacterController::default());
        Self { world, players, walls, grenades: BTreeMap::new(), controller, laps: Vec::new() }
    }

    /// Only the moving of players and `step` are timed.
    pub(crate) fn step(&mut self, cues: &Cues) {
        for &(id, at, velocity) in &cues.thrown {
            self.throw(id, at, velocity);
        }
        for grenade in cues.gone.iter().filter_map(|id| self.grenades.remove(id)) {
            self.world.remove_body(grenade);
        }
        for (body, wall) in &cues.walls {
            match wall {
                Some(wall) => {
                    _ = self.walls.entry(*body).or_insert_with(|| self.world.insert_collider(cuboid(wall), None))
                }
                None => _ = self.walls.remove(body).map(|collider| self.world.remove_collider(collider)),
            }
        }
        let start = Instant::now();
        for (&player, &feet) in self.players.iter().zip(&cues.feet) {
            let next = self.walk(player, waist(feet));
            self.world.bodies[player].set_next_kinematic_translation(next);
        }
        self.world.step();
        self.laps.push(start.elapsed());
    }

    /// Where a player gets to in one tick, on their way to where ours is.
    fn walk(&self, player: RigidBodyHandle, goal: Vec3) -> Vec3 {
        let Some(controller) = &self.controller else { return goal };
        let body = &self.world.bodies[player];
        let stride = (goal - body.translation()).with_y(0.0).clamp_length_max(0.2).with_y(-SINKING);
        let scenery = self.world.query_pipeline_with_filter(QueryFilter::only_fixed());
        let shape = self.world.colliders[body.colliders()[0]].shape();
        body.translation()
            + controller.move_shape(TICK_SECONDS, &scenery, shape, body.position(), stride, |_| {}).translation
    }

    /// Fails unless it has kept up with the game.
    pub(crate) fn check_against(&self, game: &Game) {
        assert_eq!(self.grenades.len(), game.engine.projectiles().len(), "Rapier should have the same grenades");
        assert_eq!(self.walls.len(), game.world.blocks().filter(|(_, it)| is_wall(it)).count(), "and the same walls");
        let is_near = |&(&player, feet): &(&RigidBodyHandle, Vec3)| {
            self.world.bodies[player].translation().distance(waist(feet)) < 2.0
        };
        let near = self.players.iter().zip(Cues::of(game).feet).filter(is_near).count();
        assert!(near * 10 >= self.players.len() * 8, "only {near} of Rapier's players are where ours are");
    }

    fn throw(&mut self, id: ProjectileId, at: Vec3, velocity: Vec3) {
        let Ballistics { radius, bounce, friction, .. } = Ballistics::default();
        let body = RigidBodyBuilder::dynamic().translation(at).linvel(velocity).ccd_enabled(true);
        let shape = ColliderBuilder::ball(radius).mass(1.0).restitution(bounce).friction(friction);
        self.grenades.insert(id, self.world.insert(body, shape.collision_groups(touches_only_scenery())).0);
    }
}

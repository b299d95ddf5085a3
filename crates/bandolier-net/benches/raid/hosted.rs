//! The same raid with the rules asking Rapier every question about space, as they would in a game that has Rapier.
//!
//! Our world still walks the characters and keeps their health, which such a game does in its own way.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bandolier::items::BuildableDef;
use bandolier::{
    BodyId, Damage, Event, Geometry, Hit, Host, Outcome, Placed, PlayerId, Sweep, Target, TargetKind, Vec3,
};
use bandolier_world::{Game, World};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::*;

use crate::rapier::{capsule, cuboid, ground, touches_only_scenery, waist};
use crate::scene::{self, Layout, Scene};
use crate::script::{Script, WARM_UP};

pub(crate) struct Hosted {
    game: Game,
    scene: Scene,
    scripts: Vec<Script>,
    space: Space,
    characters: Vec<(BodyId, RigidBodyHandle)>,
    /// Of the rules alone.
    pub(crate) laps: Vec<Duration>,
    pub(crate) hits: usize,
}

struct Space {
    physics: PhysicsWorld,
    blocks: HashMap<BodyId, ColliderHandle>,
    /// By each collider's `user_data`.
    bodies: Vec<(BodyId, Option<TargetKind>)>,
}

impl Hosted {
    pub(crate) fn new(players: usize) -> Self {
        let (mut game, scene) = scene::build(players, Layout::Spread);
        (0..players).for_each(|seat| _ = game.join(scene::account(seat), ""));
        let (mut physics, mut bodies) = (ground(&game), vec![(World::GROUND, None)]);
        let mut tagged = |collider: ColliderBuilder, body, kind| {
            bodies.push((body, kind));
            collider.user_data(bodies.len() as u128 - 1)
        };
        let blocks = game.world.blocks().map(|(body, it)| (body, tagged(cuboid(it), body, it.kind)));
        let blocks = blocks.map(|(body, collider)| (body, physics.insert_collider(collider, None))).collect();
        let characters = game.world.characters().map(|(body, it)| {
            let collider = tagged(capsule().collision_groups(touches_only_scenery()), body, Some(it.kind));
            let moved = RigidBodyBuilder::kinematic_position_based().translation(waist(it.motion.position));
            (body, physics.insert(moved, collider).0)
        });
        let (characters, scripts) = (characters.collect(), (0..players).map(|_| Script::default()).collect());
        let space = Space { physics, blocks, bodies };
        let mut this = Self { game, scene, scripts, space, characters, laps: Vec::new(), hits: 0 };
        (0..WARM_UP).for_each(|_| this.tick());
        (this.laps, this.hits) = Default::default();
        this
    }

    pub(crate) fn tick(&mut self) {
        let game = &mut self.game;
        for (seat, script) in self.scripts.iter_mut().enumerate() {
            let player = PlayerId(seat as u32);
            let feet = game.character(player).expect("every player has a body").motion.position;
            let (steer, commands) = script.advance(seat, feet, &self.scene);
            game.steer(player, steer);
            for command in commands {
                game.submit(player, command);
            }
        }
        game.move_bodies();
        for &(body, handle) in &self.characters {
            let feet = game.world.character(body).expect("nobody dies").motion.position;
            self.space.physics.bodies[handle].set_next_kinematic_translation(waist(feet));
        }
        self.space.physics.step();

        let start = Instant::now();
        game.engine.tick(&mut OnRapier { space: &mut self.space, world: &mut game.world });
        self.laps.push(start.elapsed());
        self.hits += game.events().iter().filter(|event| matches!(event, Event::Damaged(_))).count();
    }
}

struct OnRapier<'a> {
    space: &'a mut Space,
    world: &'a mut World,
}

impl Geometry for OnRapier<'_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let Space { physics, bodies, .. } = &*self.space;
        let accepts = |_, collider: &Collider| {
            let (body, kind) = bodies[collider.user_data as usize];
            sweep.accepts(body, kind)
        };
        let queries = physics.query_pipeline_with_filter(QueryFilter::new().predicate(&accepts));
        let (collider, distance, normal) = if sweep.radius == 0.0 {
            let ray = Ray::new(sweep.from, sweep.direction);
            let (collider, hit) = queries.cast_ray_and_get_normal(&ray, sweep.distance, true)?;
            (collider, hit.time_of_impact, hit.normal)
        } else {
            let options = ShapeCastOptions::with_max_time_of_impact(sweep.distance);
            let options = ShapeCastOptions { stop_at_penetration: false, ..options };
            let (from, ball) = (Pose::from_translation(sweep.from), Ball::new(sweep.radius));
            let (collider, hit) = queries.cast_shape(&from, sweep.direction, &ball, options)?;
            (collider, hit.time_of_impact, hit.normal1)
        };
        let (body, kind) = bodies[physics.colliders[collider].user_data as usize];
        Some(Hit::new(body, kind, distance, normal.normalize_or(-sweep.direction)))
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        let bounds = Aabb::from_half_extents(center, Vec3::splat(radius));
        for (_, collider) in self.space.physics.intersect_aabb_conservative(bounds, QueryFilter::new()) {
            let (body, Some(kind)) = self.space.bodies[collider.user_data as usize] else { continue };
            let point = match kind.is_character() {
                true => collider.translation() - waist(Vec3::ZERO),
                false => collider.shape().project_point(collider.position(), center, true).point,
            };
            found.push(Target::new(body, kind, point));
        }
    }

    fn pose(&self, body: BodyId) -> Option<bandolier::Pose> {
        self.world.pose(body)
    }
}

impl Host for OnRapier<'_> {
    fn damage(&mut self, damage: &Damage) -> Outcome {
        self.world.damage(damage)
    }

    fn launch(&mut self, body: BodyId, velocity: Vec3) {
        self.world.launch(body, velocity);
    }

    fn place(&mut self, _: &Placed, _: &BuildableDef) -> BodyId {
        unreachable!("nobody builds in this scene")
    }

    fn remove(&mut self, body: BodyId) {
        self.space.blocks.remove(&body).map(|collider| self.space.physics.remove_collider(collider));
        self.world.remove_body(body);
    }

    fn hear(&mut self, at: Vec3, radius: f32) {
        self.world.hear(at, radius);
    }
}

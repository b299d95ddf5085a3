//! The game that an Avian server runs.

mod saving;

use std::collections::BTreeMap;
use std::fmt;

use avian3d::parry::math::Pose as Isometry;
use avian3d::parry::shape::SharedShape;
use bandolier::{Account, BodyId, Cause, Command, Damage, Engine, Event, Hooks, PlayerId, Pose, TargetKind};
use bandolier_net::{Authority, BodyState};
use bandolier_world::Kit;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use self::saving::SavedBody;
use super::{AvianMap, AvianReplica, AvianShape};
use crate::avian::host::{Bodies, Effect};
use crate::avian::space::Solid;
use crate::controller::{Controller, Obstacles, StandardController};
use crate::{Health, ToRules};

/// Metres a second above which a landing hurts.
const SAFE_LANDING_SPEED: f32 = 22.0;
/// Before clothing, so that the worst fall just kills a player with 100 health.
const MAX_FALL_DAMAGE: f32 = 101.0;

/// The rules on an app's Avian world, as a game that can be served and saved.
///
/// Make a `Service` of it, and give that to [`Simulation::server`](crate::Simulation::server). The plugin then keeps it
/// in step with the app's colliders. What the app does is not recorded, so a recording of it shows the match but can't
/// be verified.
pub struct AvianGame<C: Controller = StandardController> {
    /// The rules.
    pub engine: Engine,
    /// What a player is given on first joining and on each respawn. The default is nothing.
    pub kit: Kit,
    /// The health that a new player has; 100.
    pub player_health: u32,
    /// The height below which characters die, and stacks and projectiles are destroyed; -1,000 m.
    pub kill_height: f32,
    controller: C,
    pub(crate) bodies: Bodies,
    pub(crate) spawn_points: Vec<Vec3>,
    /// The bodies that the controller moves.
    pub(crate) characters: BTreeMap<BodyId, Character<C>>,
    /// The bodies that clients are told of, each with its prefab.
    pub(crate) replicated: BTreeMap<BodyId, Option<String>>,
    /// The name of each body that is [`Persistent`](crate::Persistent).
    pub(crate) persistent: HashMap<BodyId, String>,
    /// What the world file has of persistent bodies that the app has yet to spawn, by name.
    pub(crate) unclaimed: HashMap<String, (BodyId, SavedBody)>,
    seats: HashMap<PlayerId, Seat>,
    last_id: BodyId,
    /// The bodies that have changed since the last tick, and those that the last tick changed.
    changing: Vec<BodyId>,
    changed: Vec<BodyId>,
}

pub(crate) struct Character<C: Controller> {
    pub(crate) state: C::State,
    pub(crate) input: C::Input,
    /// `None` for a [`Walker`](crate::Walker).
    pub(crate) player: Option<PlayerId>,
}

#[derive(Default)]
struct Seat {
    name: String,
    /// Where an offline player left off. `None` for one who has never had a body.
    offline: Option<OfflineBody>,
}

#[derive(Clone, Copy)]
struct OfflineBody {
    feet: Vec3,
    velocity: Vec3,
    health: Health,
}

impl AvianGame {
    /// A game with no players, whose characters the default [`StandardController`] moves.
    pub fn new(engine: Engine) -> Self {
        Self::with_controller(engine, StandardController::default())
    }
}

impl<C: Controller> AvianGame<C> {
    /// A game whose characters this controller moves.
    pub fn with_controller(engine: Engine, controller: C) -> Self {
        Self {
            engine,
            kit: default(),
            player_health: 100,
            kill_height: -1000.0,
            controller,
            bodies: default(),
            spawn_points: default(),
            characters: default(),
            replicated: default(),
            persistent: default(),
            unclaimed: default(),
            seats: default(),
            last_id: BodyId(0),
            changing: default(),
            changed: default(),
        }
    }

    pub(crate) fn new_id(&mut self) -> BodyId {
        self.last_id.0 += 1;
        self.last_id
    }

    /// Takes the ECS's word for a body that the controller doesn't move.
    pub(crate) fn update_body(&mut self, id: BodyId, solid: Option<Solid>) {
        self.note_change(id);
        if solid.is_none() {
            self.characters.remove(&id);
            self.replicated.remove(&id);
            self.persistent.remove(&id);
        }
        self.bodies.update(id, solid);
    }

    pub(crate) fn note_change(&mut self, id: BodyId) {
        if self.replicated.contains_key(&id) {
            self.changing.push(id);
        }
    }

    /// Gives a body the controller's capsule, and has the controller move it.
    pub(crate) fn add_character(&mut self, id: BodyId, kind: TargetKind, health: Health, state: C::State) {
        let (radius, height) = self.controller.capsule();
        let capsule = SharedShape::capsule(Vec3::Y * radius, Vec3::Y * (height - radius).max(radius), radius);
        let (origin, parts) = (Isometry::from_translation(C::feet(&state)), vec![(Isometry::identity(), capsule)]);
        self.characters.insert(id, Character { state, input: default(), player: None });
        self.replicated.entry(id).or_default();
        self.update_body(id, Some(Solid { kind: Some(kind), health, blocks_walking: false, origin, parts }));
    }

    /// Puts a character down somewhere, at rest.
    pub(crate) fn teleport(&mut self, body: BodyId, feet: Vec3) {
        if let Some(character) = self.characters.get_mut(&body).filter(|_| feet.is_finite()) {
            character.state = C::new_state(feet, Vec3::ZERO);
            self.bodies.space.edit(body, |solid| solid.origin.translation = feet);
            self.engine.unstick(body);
        }
    }

    fn spawn_point(&self, player: PlayerId) -> Vec3 {
        (player.0 as usize).checked_rem(self.spawn_points.len()).map_or(Vec3::ZERO, |index| self.spawn_points[index])
    }

    fn give_kit(&mut self, player: PlayerId) {
        for item in &self.kit.wears {
            _ = self.engine.dress(player, item.clone());
        }
        for (item, count) in &self.kit.carries {
            _ = self.engine.give(player, item.clone(), *count);
        }
    }

    /// A player's body, online, lingering or offline.
    fn body_of(&self, player: PlayerId) -> Option<OfflineBody> {
        match self.engine.player(player).and_then(|it| it.body().or(it.lingering_body())) {
            Some(body) => self.snapshot(body),
            None => self.seats.get(&player)?.offline,
        }
    }

    fn snapshot(&self, body: BodyId) -> Option<OfflineBody> {
        let (state, health) = (&self.characters.get(&body)?.state, self.bodies.space.get(body)?.health);
        Some(OfflineBody { feet: C::feet(state), velocity: C::velocity(state), health })
    }

    fn remove_player_body(&mut self, player: PlayerId, body: BodyId) {
        let Some(offline) = self.snapshot(body) else { return };
        self.seats.entry(player).or_default().offline = Some(offline);
        self.note_change(body);
        self.characters.remove(&body);
        self.replicated.remove(&body);
        self.bodies.space.remove(body);
    }

    fn run_tick(&mut self, hooks: &mut dyn Hooks) {
        self.bodies.space.kill_height = Some(self.kill_height);
        self.move_characters();
        let last_id = &mut self.last_id;
        self.bodies.tick(&mut self.engine, hooks, &mut || {
            last_id.0 += 1;
            *last_id
        });
        self.apply_effects();
        for event in self.engine.events().to_vec() {
            match event {
                // They may have come back to it since.
                Event::LingerEnded { player, body, .. } if self.engine.player_of_body(body).is_none() => {
                    self.remove_player_body(player, body);
                }
                Event::Placed { body, .. } => self.add_buildable(body),
                _ => {}
            }
        }
        for change in self.engine.changes().to_vec() {
            if let bandolier::Change::Placed(body) = change
                && self.engine.placed(body).is_none()
            {
                self.note_change(body);
                self.replicated.remove(&body);
                self.bodies.space.remove(body);
            }
        }
        self.changed.clear();
        std::mem::swap(&mut self.changed, &mut self.changing);
        self.changed.sort_unstable();
        self.changed.dedup();
    }

    fn add_buildable(&mut self, body: BodyId) {
        self.replicated.entry(body).or_default();
        self.note_change(body);
    }

    fn move_characters(&mut self) {
        for (&id, character) in &mut self.characters {
            let Some(kind) = self.bodies.space.get(id).filter(|solid| solid.exists()).and_then(|solid| solid.kind)
            else {
                continue;
            };
            let player = character.player.and_then(|player| self.engine.player(player));
            let speed = player.map_or(1.0, |player| player.speed_multiplier(self.engine.catalog()));
            let softening = player.map_or(1.0, |player| player.outfit().fall_damage_multiplier(self.engine.catalog()));
            let falling = -C::velocity(&character.state).y;
            self.controller.step(&mut character.state, character.input, speed, &Obstacles(&self.bodies.space));
            let feet = C::feet(&character.state);
            self.bodies.space.edit(id, |solid| solid.origin.translation = feet);

            let impact = falling + C::velocity(&character.state).y.min(0.0);
            if feet.y < self.kill_height {
                // No safe zone or hook can spare them, or they would fall for ever.
                self.bodies.destroy(id);
            } else if character.player.is_some() && impact > SAFE_LANDING_SPEED {
                let amount = impact.min(MAX_FALL_DAMAGE) * softening;
                self.engine.hurt(Damage::new(id, kind, amount.round() as u32, Cause::Fall));
            }
        }
    }

    /// Hands the rules' launches and moves to the controller. The other effects are left for the ECS.
    fn apply_effects(&mut self) {
        self.bodies.effects.retain(|&(body, effect)| {
            if self.replicated.contains_key(&body) {
                self.changing.push(body);
            }
            match (self.characters.get_mut(&body), effect, self.bodies.space.get(body)) {
                (Some(character), Effect::Launched(velocity), _) => C::launch(&mut character.state, velocity),
                (Some(character), Effect::Moved, Some(solid)) => {
                    character.state = C::new_state(solid.origin.translation, Vec3::ZERO);
                }
                _ => return true,
            }
            false
        });
    }
}

impl<C: Controller> Authority for AvianGame<C> {
    type Replica = AvianReplica<C>;

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn map(&self) -> AvianMap<C> {
        AvianMap { controller: self.controller.clone() }
    }

    fn join(&mut self, account: Account, name: &str) -> PlayerId {
        let player = self.engine.enroll(account);
        self.leave(player);
        // The rules load everyone alive, so one who was saved dead starts afresh.
        let is_alive = self.engine.player(player).is_some_and(|player| player.is_alive());
        let last = self.body_of(player).filter(|body| body.health.is_alive() || !is_alive);
        self.seats.insert(player, Seat { name: name.to_owned(), offline: None });
        if let Some(body) = self.engine.player(player).and_then(|player| player.lingering_body()) {
            self.note_change(body);
            return self.engine.join(account, body);
        }

        let fresh = || OfflineBody {
            feet: self.spawn_point(player),
            velocity: Vec3::ZERO,
            health: Health::full(self.player_health),
        };
        let OfflineBody { feet, velocity, health } = last.unwrap_or_else(fresh);
        let body = self.new_id();
        self.add_character(body, TargetKind::Player, health, C::new_state(feet, velocity));
        self.characters.entry(body).and_modify(|character| character.player = Some(player));
        self.engine.join(account, body);
        if last.is_none() {
            self.give_kit(player);
        }
        player
    }

    fn leave(&mut self, player: PlayerId) {
        let Some(body) = self.engine.player(player).and_then(|player| player.body()) else { return };
        self.steer(player, default());
        self.engine.leave(player);
        if self.engine.player_of_body(body).is_none() {
            self.remove_player_body(player, body);
        }
    }

    fn name(&self, player: PlayerId) -> &str {
        self.seats.get(&player).map_or("", |seat| &seat.name)
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        self.engine.submit(player, command);
    }

    fn steer(&mut self, player: PlayerId, input: C::Input) {
        if let Some(character) = self.engine.player(player).and_then(|it| self.characters.get_mut(&it.body()?)) {
            character.input = input;
        }
    }

    fn respawn(&mut self, player: PlayerId) {
        if let Some(body) = self.engine.player(player).and_then(|player| player.body())
            && let Some(max) = self.bodies.space.get(body).map(|solid| solid.health.max)
            && self.engine.respawn(player)
        {
            self.bodies.set_health(body, max);
            self.teleport(body, self.spawn_point(player));
            self.give_kit(player);
        }
    }

    fn motion(&self, body: BodyId) -> Option<C::State> {
        Some(self.characters.get(&body)?.state)
    }

    fn body(&self, id: BodyId) -> Option<BodyState<AvianShape>> {
        let (prefab, solid) = (self.replicated.get(&id)?, self.bodies.space.get(id)?);
        let (shape, position) = (AvianShape::new(solid, prefab.clone()), solid.origin.translation.to_rules());
        Some(if self.characters.contains_key(&id) {
            BodyState::walking(shape, position, solid.health.current)
        } else {
            BodyState::rigid(shape, Pose { position, rotation: solid.origin.rotation.to_rules() }, solid.health.current)
        })
    }

    fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.replicated.keys().copied()
    }

    fn changed_bodies(&self) -> &[BodyId] {
        &self.changed
    }

    fn walkers(&self) -> impl Iterator<Item = (BodyId, bandolier::Vec3)> {
        self.characters.iter().map(|(&id, character)| (id, C::feet(&character.state).to_rules()))
    }
}

impl<C: Controller> fmt::Debug for AvianGame<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AvianGame")
            .field("engine", &self.engine)
            .field("space", &self.bodies.space)
            .finish_non_exhaustive()
    }
}

//! An engine and a world run together: joining, spawning, falling and respawning.
//!
//! The engine knows a player as a seat, and the world knows a body. A [`Game`] ties the two: it makes a body when a
//! player joins, and parks it, with its position and health, when they leave. A tick moves bodies first and runs the
//! rules second, which is also the order in which a client predicts.

mod input;

use std::sync::Arc;

use bandolier::items::Catalog;
use bandolier::{
    Account, BodyId, Cause, Change, Damage, Engine, Event, Hooks, Item, PlayerId, Rules, TargetKind, Tick,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::input::Input;
use self::input::InputLog;
use crate::{Character, Steer, World};

/// Metres a second above which a landing hurts.
const SAFE_LANDING_SPEED: f32 = 22.0;
/// Before clothing, so that the worst fall just kills.
const MAX_FALL_DAMAGE: f32 = 101.0;

/// A whole simulation: the rules, hosted by a [`World`].
///
/// The same start and the same [`Input`]s before each tick give the same match, bit for bit.
#[derive(Debug)]
pub struct Game {
    /// The rules. What is done to it directly is not among the [`inputs`](Self::inputs).
    pub engine: Engine,
    /// The bodies. What is done to it directly is not among the [`inputs`](Self::inputs).
    pub world: World,
    /// Where players appear, in turn by seat. With none, they appear at the origin.
    pub spawn_points: Vec<Vec3>,
    /// What a player is given on first joining and on each respawn.
    pub kit: Kit,
    seats: Vec<Seat>,
    changed_bodies: Vec<BodyId>,
    log: InputLog,
}

/// Items for a player who starts afresh. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Kit {
    /// Put on, where the slot is empty.
    pub wears: Vec<Item>,
    /// Added to the inventory, with their counts, where they fit.
    pub carries: Vec<(Item, u32)>,
}

#[derive(Debug, Default)]
struct Seat {
    name: String,
    /// The body of a player who is offline and has had one.
    parked: Option<Character>,
}

impl Game {
    /// A game with bare ground and no players.
    pub fn new(catalog: impl Into<Arc<Catalog>>, rules: Rules) -> Self {
        Self::from_parts(Engine::new(catalog, rules), World::new())
    }

    /// A game around an engine and a world that have no players yet.
    pub fn from_parts(engine: Engine, world: World) -> Self {
        let (spawn_points, kit) = Default::default();
        Self {
            engine,
            world,
            spawn_points,
            kit,
            seats: Vec::new(),
            changed_bodies: Vec::new(),
            log: InputLog::default(),
        }
    }

    /// Seats an offline player, who joins in this body instead of at a spawn point with the kit.
    ///
    /// If it has no health, they respawn on joining.
    pub fn enroll(&mut self, account: Account, name: &str, character: Character) -> PlayerId {
        let player = self.engine.enroll(account);
        *self.seat(player) = Seat { name: name.to_owned(), parked: Some(character.tamed()) };
        player
    }

    /// Brings a player online under a name, or replaces their own earlier login, and returns their seat.
    pub fn join(&mut self, account: Account, name: &str) -> PlayerId {
        self.log.note(|| Input::Join(account, name.to_owned()));
        let player = self.engine.enroll(account);
        self.take_offline(player);
        if let Some(body) = self.lingering_body(player).filter(|&body| self.world.character(body).is_some()) {
            self.seat(player).name = name.to_owned();
            self.engine.join(account, body);
            return player;
        }
        let parked = std::mem::replace(self.seat(player), Seat { name: name.to_owned(), parked: None }).parked;
        let character = parked.unwrap_or_else(|| Character::new(TargetKind::Player, self.spawn_point(player)));
        self.engine.join(account, self.world.add_character(character));
        if parked.is_none() {
            self.hand_out_kit(player);
        } else if !character.is_alive() && self.engine.player(player).is_some_and(|it| it.is_alive()) {
            // They were saved while dead, and have already dropped what they carried.
            self.revive(player);
        }
        refresh_speed(&self.engine, &mut self.world, player);
        player
    }

    /// Takes a player offline. Their body leaves the world once it has [lingered](Rules::linger).
    pub fn leave(&mut self, player: PlayerId) {
        self.log.note(|| Input::Leave(player));
        self.take_offline(player);
    }

    /// Sets where a player is trying to go, until the next call.
    pub fn steer(&mut self, player: PlayerId, steer: Steer) {
        self.log.note(|| Input::Steer(player, steer));
        if let Some(body) = self.body(player) {
            self.world.steer(body, steer);
        }
    }

    /// Brings a dead player back to life at a spawn point, with the kit. The living are ignored.
    pub fn respawn(&mut self, player: PlayerId) {
        self.log.note(|| Input::Respawn(player));
        if self.body(player).is_some() && self.engine.respawn(player) {
            self.revive(player);
        }
    }

    /// Moves every body, then runs the rules. Returns the tick that ran.
    pub fn tick(&mut self) -> Tick {
        self.tick_with(&mut ())
    }

    /// The same, under hooks.
    pub fn tick_with(&mut self, hooks: &mut dyn Hooks) -> Tick {
        self.move_bodies();
        self.run_rules(hooks)
    }

    /// The first half of a tick, for a caller who has something to do before the second.
    pub fn move_bodies(&mut self) {
        let mut hard_landings = Vec::new();
        self.world.step(|body, speed| {
            if speed > SAFE_LANDING_SPEED {
                hard_landings.push((body, speed));
            }
        });
        for (body, speed) in hard_landings {
            self.hurt_by_fall(body, speed);
        }
        for (body, character) in self.world.fallen() {
            self.engine.hurt(Damage::new(body, character.kind, character.health, Cause::Fall));
        }
        for &body in &self.world.revived {
            self.engine.unstick(body);
        }
    }

    /// The second half of a tick. Returns the tick that ran.
    pub fn run_rules(&mut self, hooks: &mut dyn Hooks) -> Tick {
        let tick = self.engine.tick_with(&mut self.world, hooks);
        for &change in self.engine.changes() {
            if let Change::Status(player) | Change::Outfit(player) = change {
                refresh_speed(&self.engine, &mut self.world, player);
            }
        }
        // A reload may have turned lingering off while a body lingered.
        if self.engine.rules().linger.0 > 0 || self.engine.reloads() > 0 {
            self.park_lingered_bodies();
        }
        self.world.take_changes(&mut self.changed_bodies);
        self.log.end_tick();
        tick
    }

    /// What happened in the last tick.
    pub fn events(&self) -> &[Event] {
        self.engine.events()
    }

    /// The bodies that the last tick changed, as [`World::take_changes`] lists them.
    pub fn changed_bodies(&self) -> &[BodyId] {
        &self.changed_bodies
    }

    /// The name under which a player last joined.
    pub fn name(&self, player: PlayerId) -> &str {
        self.seats.get(player.0 as usize).map_or("", |seat| &seat.name)
    }

    /// The body of a player who is online.
    pub fn body(&self, player: PlayerId) -> Option<BodyId> {
        self.engine.player(player)?.body()
    }

    /// A player's position and health, online or not.
    pub fn character(&self, player: PlayerId) -> Option<&Character> {
        match self.body(player).or_else(|| self.lingering_body(player)) {
            Some(body) => self.world.character(body),
            None => self.seats.get(player.0 as usize)?.parked.as_ref(),
        }
    }

    fn lingering_body(&self, player: PlayerId) -> Option<BodyId> {
        self.engine.player(player)?.lingering_body()
    }

    fn seat(&mut self, player: PlayerId) -> &mut Seat {
        let index = player.0 as usize;
        self.seats.resize_with(self.seats.len().max(index + 1), Seat::default);
        &mut self.seats[index]
    }

    /// Where a player appears who has no other place.
    pub fn spawn_point(&self, player: PlayerId) -> Vec3 {
        let index = (player.0 as usize).checked_rem(self.spawn_points.len());
        self.world.unburied(index.map_or(Vec3::ZERO, |index| self.spawn_points[index]))
    }

    fn take_offline(&mut self, player: PlayerId) {
        let Some(body) = self.body(player) else { return };
        self.world.steer(body, Steer::default());
        self.engine.leave(player);
        if self.lingering_body(player).is_none() {
            self.park(player, body);
        }
    }

    /// Takes a body out of the world, and keeps it for its player's return.
    fn park(&mut self, player: PlayerId, body: BodyId) {
        self.seat(player).parked = self.world.character(body).copied();
        self.world.remove_body(body);
    }

    fn park_lingered_bodies(&mut self) {
        for index in 0..self.events().len() {
            if let Event::LingerEnded { player, body, .. } = self.events()[index] {
                self.park(player, body);
            }
        }
    }

    fn revive(&mut self, player: PlayerId) {
        let (Some(body), Some(mut character)) = (self.body(player), self.character(player).copied()) else { return };
        character.revive(self.spawn_point(player));
        self.world.put_character(body, character);
        self.hand_out_kit(player);
    }

    fn hand_out_kit(&mut self, player: PlayerId) {
        for item in &self.kit.wears {
            _ = self.engine.dress(player, item.clone());
        }
        for (item, count) in &self.kit.carries {
            _ = self.engine.give(player, item.clone(), *count);
        }
    }

    fn hurt_by_fall(&mut self, body: BodyId, speed: f32) {
        let Some(player) = self.engine.player_of_body(body).and_then(|id| self.engine.player(id)) else { return };
        let amount = speed.min(MAX_FALL_DAMAGE) * player.outfit().fall_damage_multiplier(self.engine.catalog());
        self.engine.hurt(Damage::new(body, TargetKind::Player, amount.round() as u32, Cause::Fall));
    }
}

fn refresh_speed(engine: &Engine, world: &mut World, player: PlayerId) {
    let Some((player, body)) = engine.player(player).and_then(|player| Some((player, player.body()?))) else { return };
    world.characters.edit(body, |character| character.speed_multiplier = player.speed_multiplier(engine.catalog()));
}

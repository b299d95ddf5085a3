//! The world's bodies, and the step that moves them.

mod ground;
mod host;
mod vehicle;

use std::collections::BTreeMap;
use std::sync::Arc;

use bandolier::{BodyId, TICK_SECONDS};
use bandolier_level::Level;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::block::Blocks;
use crate::character::Characters;
use crate::character::surroundings::Surroundings;
use crate::{Block, Character, MAX_COORDINATE, Motion, Steer};

/// Flat ground at y = 0 or a [`Level`], with blocks, characters and safe zones on it. It is a [`Host`](bandolier::Host).
///
/// Whatever it is given is kept within [`MAX_COORDINATE`], and a NaN counts as 0.
#[derive(Clone, Debug, Default)]
pub struct World {
    pub(crate) level: Option<Arc<Level>>,
    pub(crate) blocks: Blocks,
    pub(crate) characters: Characters,
    pub(crate) zones: Vec<SafeZone>,
    /// The velocity of each vehicle that a blast has set moving.
    pub(crate) skidding: BTreeMap<BodyId, Vec3>,
    pub(crate) touched: Vec<BodyId>,
    /// Those who came back to life at their nests in the last step.
    pub(crate) revived: Vec<BodyId>,
    last_id: u64,
}

/// A sphere in which nothing is thrown, placed or fired, and nothing is harmed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SafeZone {
    /// Its centre.
    pub center: Vec3,
    /// Its radius.
    pub radius: f32,
}

impl SafeZone {
    /// The zone within `radius` of `center`.
    pub fn new(center: Vec3, radius: f32) -> Self {
        Self { center, radius }
    }
}

impl World {
    /// The body of the ground, and of all of a level.
    pub const GROUND: BodyId = BodyId(0);

    /// Nothing but ground.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a box.
    pub fn add_block(&mut self, block: Block) -> BodyId {
        let id = self.next_id();
        self.put_block(id, block);
        id
    }

    /// Adds a character.
    pub fn add_character(&mut self, character: Character) -> BodyId {
        let id = self.next_id();
        self.put_character(id, character);
        id
    }

    /// Adds a safe zone, unless it holds a NaN and so is nowhere.
    pub fn add_safe_zone(&mut self, SafeZone { center, radius }: SafeZone) {
        if !center.is_nan() && !radius.is_nan() {
            let limit = 4.0 * MAX_COORDINATE;
            self.zones.push(SafeZone::new(crate::tame(center, limit), crate::tame_number(radius, limit)));
        }
    }

    /// Adds or replaces a box under an id from a save or a server.
    pub fn put_block(&mut self, id: BodyId, block: Block) {
        self.reserve_id(id);
        self.remove_block(id);
        self.characters.invalidate_surroundings(self.blocks.insert(id, block));
        self.touched.push(id);
    }

    /// Adds or replaces a character under an id from a save or a server.
    pub fn put_character(&mut self, id: BodyId, mut character: Character) {
        self.reserve_id(id);
        character.motion = self.above_ground(character.motion);
        self.characters.put(id, character.tamed());
        self.touched.push(id);
    }

    /// Makes sure that no new body gets this id or a lower one.
    pub fn reserve_id(&mut self, id: BodyId) {
        self.last_id = self.last_id.max(id.0);
    }

    /// The id that the next new body gets.
    pub fn next_id(&self) -> BodyId {
        BodyId(self.last_id.saturating_add(1))
    }

    /// Removes a body. If the rules didn't ask for that, tell them with [`bandolier::Engine::report_destroyed`].
    pub fn remove_body(&mut self, id: BodyId) {
        if self.characters.remove(id).is_some() || self.remove_block(id) {
            self.skidding.remove(&id);
            self.touched.push(id);
        }
    }

    fn remove_block(&mut self, id: BodyId) -> bool {
        let Some(bounds) = self.blocks.remove(id) else { return false };
        self.characters.invalidate_surroundings(bounds);
        true
    }

    /// One box.
    pub fn block(&self, id: BodyId) -> Option<&Block> {
        self.blocks.get(id)
    }

    /// Every box, in no promised order.
    pub fn blocks(&self) -> impl Iterator<Item = (BodyId, &Block)> {
        self.blocks.iter()
    }

    /// One character. Dead players are still here, with no health.
    pub fn character(&self, id: BodyId) -> Option<&Character> {
        self.characters.get(id)
    }

    /// Every character, in no promised order.
    pub fn characters(&self) -> impl ExactSizeIterator<Item = (BodyId, &Character)> {
        self.characters.iter()
    }

    /// Every safe zone.
    pub fn safe_zones(&self) -> &[SafeZone] {
        &self.zones
    }

    /// The health of a body: 0 once it is dead or gone, and for one that is indestructible.
    pub fn health(&self, id: BodyId) -> u32 {
        self.character(id).map(|it| it.health).or_else(|| self.block(id).map(|it| it.health)).unwrap_or(0)
    }

    /// Gives a living character health, up to its most.
    pub fn heal(&mut self, id: BodyId, amount: u32) {
        self.characters.edit(id, |character| {
            if character.is_alive() {
                character.health = character.health.saturating_add(amount).min(character.max_health);
                self.touched.push(id);
            }
        });
    }

    /// Sets where a character is trying to go, until it is told otherwise.
    pub fn steer(&mut self, id: BodyId, steer: Steer) {
        self.characters.edit(id, |character| character.steer = steer);
    }

    /// Puts a character somewhere else, or corrects how it moves.
    ///
    /// After a teleport, [`Engine::unstick`](bandolier::Engine::unstick) takes it out of anything that it landed in.
    pub fn set_motion(&mut self, id: BodyId, motion: Motion) {
        let motion = self.above_ground(motion).tamed();
        self.characters.edit(id, |character| character.motion = motion);
    }

    /// Moves a motion by one tick against this world's ground and blocks, without changing the world. Clients predict with it.
    pub fn walk(&self, motion: &mut Motion, steer: Steer, speed_multiplier: f32) {
        motion.step(steer, speed_multiplier, self.level.as_deref(), &self.blocks, &mut Surroundings::default());
    }

    /// Moves every character and vehicle by one tick. `landed` hears of each landing, with its speed.
    pub fn step(&mut self, mut landed: impl FnMut(BodyId, f32)) {
        self.revived.clear();
        self.characters.edit_all(|id, character, around| {
            if !character.is_alive() {
                if character.wait_to_respawn() {
                    self.touched.push(id);
                    self.revived.push(id);
                }
                return;
            }
            character.steer_to_goal();
            if let Some(speed) = character.motion.step(
                character.steer,
                character.speed_multiplier,
                self.level.as_deref(),
                &self.blocks,
                around,
            ) {
                landed(id, speed);
            }
        });
        for (id, velocity) in std::mem::take(&mut self.skidding) {
            self.skid(id, velocity, TICK_SECONDS);
        }
    }

    /// The bodies that [`take_changes`](Self::take_changes) would list now, in order and perhaps more than once each.
    pub fn pending_changes(&self) -> &[BodyId] {
        &self.touched
    }

    /// Replaces `changed` with the bodies that were added, removed, hurt, healed or revived since the last call, and
    /// the vehicles that moved, once each. Walking is not listed. [`Game`](crate::Game) calls it each tick.
    pub fn take_changes(&mut self, changed: &mut Vec<BodyId>) {
        changed.clear();
        std::mem::swap(changed, &mut self.touched);
        changed.sort_unstable();
        changed.dedup();
    }
}

//! The ready-made world, on both ends of a connection.

use std::sync::Arc;

use bandolier::{Account, BodyId, Command, Engine, PlayerId, Pose, TargetKind};
use bandolier_world::level::Level;
use bandolier_world::{Block, Character, Game, Motion, SafeZone, Steer, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Asset, Authority, BodyState, LoadedAsset, Replica, wire};

/// A [`World`]'s block or character, as it is sent. Its encoding changes with the protocol, so don't store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldShape(Shape);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Block { kind: Option<TargetKind>, size: Vec3, yaw: ExactYaw, blocks_walking: bool },
    Character { kind: TargetKind, max_health: u32 },
}

/// A block's yaw to the last bit, which its rotation doesn't give back and which prediction needs.
///
/// All are equal, because turning a block changes its pose and not its shape.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct ExactYaw(f32);

impl PartialEq for ExactYaw {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Replica for World {
    type Map = Vec<SafeZone>;
    type Shape = WorldShape;
    type Steer = Steer;
    type Motion = Motion;

    fn from_map(zones: Vec<SafeZone>) -> Self {
        let mut world = Self::new();
        for zone in zones {
            world.add_safe_zone(zone);
        }
        world
    }

    fn load_asset(bytes: &[u8]) -> Result<LoadedAsset, String> {
        Ok(Arc::new(Level::from_bytes(bytes).map_err(|error| error.to_string())?))
    }

    fn set_asset(&mut self, level: LoadedAsset) {
        self.set_level(level.downcast().ok());
    }

    fn reach(shape: &WorldShape) -> f32 {
        match shape.0 {
            Shape::Block { size, .. } => size.with_y(0.0).length() / 2.0,
            Shape::Character { .. } => Character::RADIUS,
        }
    }

    fn put(&mut self, id: BodyId, body: &BodyState<WorldShape>) {
        self.forget(id);
        match body.shape.0 {
            Shape::Block { kind, size, yaw: ExactYaw(yaw), blocks_walking } => {
                let is_exact = Pose::upright(body.position, yaw).rotation == body.rotation;
                let yaw = if is_exact { yaw } else { Pose::yaw_of(body.rotation * Vec3::X) };
                let mut block = Block::solid(body.position, size).turned(yaw);
                (block.kind, block.health, block.blocks_walking) = (kind, body.health, blocks_walking);
                self.put_block(id, block);
            }
            Shape::Character { kind, max_health } => {
                let mut character = Character::new(kind, body.position).with_health(max_health);
                character.health = body.health;
                self.put_character(id, character);
            }
        }
    }

    fn forget(&mut self, id: BodyId) {
        self.remove_body(id);
        // The session lists changes itself, so the world's own list would only grow.
        self.take_changes(&mut Vec::new());
    }

    fn set_position(&mut self, id: BodyId, position: Vec3) {
        World::set_motion(self, id, Motion::at(position));
    }

    fn set_motion(&mut self, id: BodyId, motion: Motion) {
        World::set_motion(self, id, motion);
    }

    fn predict(&self, motion: &mut Motion, steer: Steer, speed_multiplier: f32) {
        self.walk(motion, steer, speed_multiplier);
    }

    fn position(motion: &Motion) -> Vec3 {
        motion.position
    }
}

impl Authority for Game {
    type Replica = World;

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn map(&self) -> Vec<SafeZone> {
        self.world.safe_zones().iter().copied().filter(|zone| wire::is_sane(zone, 0)).collect()
    }

    fn asset(&self) -> Option<Asset> {
        const { assert!(Level::MAX_BYTES <= Asset::MAX_BYTES) };
        Some(Asset::new(self.world.level()?.to_bytes().clone()).expect("every level should fit in an asset"))
    }

    fn join(&mut self, account: Account, name: &str) -> PlayerId {
        Game::join(self, account, name)
    }

    fn leave(&mut self, player: PlayerId) {
        Game::leave(self, player);
    }

    fn name(&self, player: PlayerId) -> &str {
        Game::name(self, player)
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        Game::submit(self, player, command);
    }

    fn steer(&mut self, player: PlayerId, steer: Steer) {
        // Repeats would fill a recording for nothing.
        if self.character(player).is_some_and(|character| character.steer != steer) {
            Game::steer(self, player, steer);
        }
    }

    fn respawn(&mut self, player: PlayerId) {
        Game::respawn(self, player);
    }

    fn motion(&self, body: BodyId) -> Option<Motion> {
        Some(self.world.character(body)?.motion)
    }

    fn body(&self, id: BodyId) -> Option<BodyState<WorldShape>> {
        if let Some(&Character { kind, max_health, motion, health, .. }) = self.world.character(id) {
            return Some(BodyState::walking(
                WorldShape(Shape::Character { kind, max_health }),
                motion.position,
                health,
            ));
        }
        let &Block { kind, center, size, yaw, health, blocks_walking, .. } = self.world.block(id)?;
        let shape = WorldShape(Shape::Block { kind, size, yaw: ExactYaw(yaw), blocks_walking });
        Some(BodyState::rigid(shape, Pose::upright(center, yaw), health))
    }

    fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.world.blocks().map(|(id, _)| id).chain(self.world.characters().map(|(id, _)| id))
    }

    fn changed_bodies(&self) -> &[BodyId] {
        Game::changed_bodies(self)
    }

    fn walkers(&self) -> impl Iterator<Item = (BodyId, Vec3)> {
        self.world.characters().map(|(id, character)| (id, character.motion.position))
    }
}

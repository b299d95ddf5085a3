//! The records of the ready-made world's bodies. Their serde names are the stored format.

use std::collections::BTreeMap;

use bandolier::{BodyId, TargetKind, Ticks, Vec3};
use bandolier_world::{Block, Character, Game, Motion, Nest, Temper, World};
use serde::{Deserialize, Serialize};

use crate::{LoadError, PlayerBody, Record, Records, SavedBuildable};

/// A zombie or an animal.
#[derive(Serialize, Deserialize)]
pub(crate) struct CreatureRecord {
    kind: TargetKind,
    position: Vec3,
    velocity: Vec3,
    grounded: bool,
    health: u32,
    max_health: u32,
    speed_multiplier: f32,
    temper: Option<Temper>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nest: Option<NestRecord>,
}

#[derive(Serialize, Deserialize)]
struct NestRecord {
    at: Vec3,
    /// In ticks.
    delay: u32,
}

/// A box that is not a buildable.
#[derive(Serialize, Deserialize)]
pub(crate) struct BlockRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<TargetKind>,
    center: Vec3,
    size: Vec3,
    yaw: f32,
    health: u32,
    blocks_walking: bool,
}

/// A map can give a buildable another size than its item's.
#[derive(Serialize, Deserialize)]
pub(super) struct BuildableSize(pub(super) Vec3);

impl Record for CreatureRecord {
    const KIND: &'static str = "bandolier.creature";
    type Key = BodyId;
}

impl Record for BlockRecord {
    const KIND: &'static str = "bandolier.block";
    type Key = BodyId;
}

impl Record for BuildableSize {
    const KIND: &'static str = "bandolier.buildable_size";
    type Key = BodyId;
}

impl CreatureRecord {
    pub(super) fn of(creature: &Character) -> Self {
        let &Character { kind, health, max_health, speed_multiplier, temper, nest, .. } = creature;
        let Motion { position, velocity, grounded, .. } = creature.motion;
        let (temper, nest) = (Some(temper), nest.map(|nest| NestRecord { at: nest.at, delay: nest.delay.0 }));
        Self { kind, position, velocity, grounded, health, max_health, speed_multiplier, temper, nest }
    }

    fn resolve(self) -> Result<Character, String> {
        let Self { kind, position, velocity, grounded, health, max_health, .. } = self;
        if !kind.is_character() || kind == TargetKind::Player {
            return Err(format!("is a {kind}"));
        }
        let nest = self.nest.map(|nest| Nest::new(nest.at, Ticks(nest.delay)));
        if !(position.is_finite() && velocity.is_finite() && self.speed_multiplier.is_finite()) {
            return Err("has a number that is out of range".to_owned());
        }
        let mut creature = character(kind, PlayerBody { position, velocity, grounded, health, max_health });
        creature.speed_multiplier = self.speed_multiplier;
        (creature.temper, creature.nest) = (self.temper.unwrap_or(creature.temper), nest);
        Ok(creature)
    }
}

impl BlockRecord {
    pub(super) fn of(&Block { kind, center, size, yaw, health, blocks_walking, .. }: &Block) -> Self {
        Self { kind, center, size, yaw, health, blocks_walking }
    }

    fn resolve(self) -> Block {
        let mut block = Block::solid(self.center, self.size).turned(self.yaw);
        (block.kind, block.health, block.blocks_walking) = (self.kind, self.health, self.blocks_walking);
        block
    }
}

pub(super) fn player_body(character: &Character) -> PlayerBody {
    let Motion { position, velocity, grounded, .. } = character.motion;
    let mut body = PlayerBody::new(position, character.health);
    (body.velocity, body.grounded, body.max_health) = (velocity, grounded, character.max_health);
    body
}

pub(super) fn character(kind: TargetKind, body: PlayerBody) -> Character {
    let mut character = Character::new(kind, body.position).with_health(body.max_health);
    character.health = body.health;
    (character.motion.velocity, character.motion.grounded) = (body.velocity, body.grounded);
    character
}

/// Puts creatures and boxes in the world, each in the order of their ids.
pub(super) fn restore(game: &mut Game, buildables: &[SavedBuildable], records: &mut Records) -> Result<(), LoadError> {
    let twice = |body: BodyId| format!("two bodies have the id {}", body.0);
    let blocks = records.all::<BlockRecord>().into_iter().map(|(body, record)| (body, record.resolve()));
    let (mut blocks, sizes) = (BTreeMap::from_iter(blocks), records.all::<BuildableSize>());
    for &SavedBuildable { body, ref placed, ref def, .. } in buildables {
        let mut block = Block::buildable(def, placed.at).turned(placed.yaw);
        block.size = sizes.get(&body).map_or(def.size, |size| size.0);
        if blocks.insert(body, block).is_some() {
            return Err(twice(body).into());
        }
    }
    if blocks.contains_key(&World::GROUND) {
        return Err(twice(World::GROUND).into());
    }
    for (body, record) in records.all::<CreatureRecord>() {
        if body == World::GROUND || blocks.contains_key(&body) {
            return Err(twice(body).into());
        }
        game.world.put_character(body, record.resolve().map_err(|cause| format!("creature {} {cause}", body.0))?);
    }
    for (body, block) in blocks {
        game.world.put_block(body, block);
    }
    Ok(())
}

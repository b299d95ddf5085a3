//! Upright boxes: rocks, walls, trees, vehicles and whatever players place.

pub(crate) mod index;

use bandolier::items::BuildableDef;
use bandolier::support::IdMap;
use bandolier::{BodyId, TargetKind};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::MAX_COORDINATE;
use crate::block::index::BlockIndex;
use crate::shape::{Bounds, Shape};

/// A box in the world.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Block {
    /// What it is to a blast; `None` if it is indestructible.
    pub kind: Option<TargetKind>,
    /// Its centre.
    pub center: Vec3,
    /// Its full extent before turning.
    pub size: Vec3,
    /// Radians about the vertical, anticlockwise seen from above.
    pub yaw: f32,
    /// Damage that it can still take.
    pub health: u32,
    /// Whether characters bump into it. They don't into charges.
    pub blocks_walking: bool,
}

impl Block {
    /// An indestructible box.
    pub fn solid(center: Vec3, size: Vec3) -> Self {
        Self { kind: None, center, size, yaw: 0.0, health: 0, blocks_walking: true }
    }

    /// A vehicle, resource, object or other box that blasts can destroy.
    pub fn target(kind: TargetKind, center: Vec3, size: Vec3, health: u32) -> Self {
        Self { kind: Some(kind), health, ..Self::solid(center, size) }
    }

    /// The body of a buildable, at its own size and full health.
    pub fn buildable(def: &BuildableDef, center: Vec3) -> Self {
        // A file without `Health` still makes something that stands until it is hit.
        let block = Self::target(def.target_kind(), center, def.size, def.health.max(1));
        Self { blocks_walking: def.charge().is_none(), ..block }
    }

    /// The same box, turned to this yaw.
    #[must_use]
    pub fn turned(self, yaw: f32) -> Self {
        Self { yaw, ..self }
    }

    /// The box with every number finite and within the world's limits, whoever supplied it.
    fn tamed(self) -> Self {
        let size = crate::tame(self.size.abs(), 2.0 * MAX_COORDINATE);
        let yaw = if self.yaw.is_finite() { self.yaw } else { 0.0 };
        Self { center: crate::tame(self.center, MAX_COORDINATE), size, yaw, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct BlockEntry {
    pub(crate) id: BodyId,
    pub(crate) block: Block,
    pub(crate) shape: Shape,
    is_charge: bool,
}

/// Every block, by id and by place. One that stands still costs nothing per tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Blocks {
    slots: Vec<Option<BlockEntry>>,
    free: Vec<u32>,
    by_id: IdMap<BodyId, u32>,
    index: BlockIndex,
    /// Apart, because they lie by the thousand in one place and most sweeps pass through them.
    charge_index: BlockIndex,
}

impl Blocks {
    pub(crate) fn get(&self, id: BodyId) -> Option<&Block> {
        Some(&self.slots[*self.by_id.get(&id)? as usize].as_ref()?.block)
    }

    pub(crate) fn health_mut(&mut self, id: BodyId) -> Option<&mut u32> {
        let block = &mut self.slots[*self.by_id.get(&id)? as usize].as_mut()?.block;
        block.kind.map(|_| &mut block.health)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (BodyId, &Block)> {
        self.slots.iter().flatten().map(|entry| (entry.id, &entry.block))
    }

    /// Adds a block under an id that is not in use, and returns its bounds.
    pub(crate) fn insert(&mut self, id: BodyId, block: Block) -> Bounds {
        let block = block.tamed();
        let shape = Shape::cuboid(block.center, block.size, block.yaw);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as u32 - 1
        });
        self.index.insert(slot, shape.bounds());
        self.by_id.insert(id, slot);
        self.slots[slot as usize] = Some(BlockEntry { id, block, shape, is_charge: false });
        shape.bounds()
    }

    pub(crate) fn remove(&mut self, id: BodyId) -> Option<Bounds> {
        let slot = self.by_id.remove(&id)?;
        let entry = self.slots[slot as usize].take()?;
        self.index_of(entry.is_charge).remove(slot, entry.shape.bounds());
        self.free.push(slot);
        Some(entry.shape.bounds())
    }

    pub(crate) fn mark_charge(&mut self, id: BodyId, is_charge: bool) {
        let Some(&slot) = self.by_id.get(&id) else { return };
        let Some(entry) = self.slots[slot as usize].as_mut().filter(|it| it.is_charge != is_charge) else { return };
        entry.is_charge = is_charge;
        let bounds = entry.shape.bounds();
        self.index_of(!is_charge).remove(slot, bounds);
        self.index_of(is_charge).insert(slot, bounds);
    }

    fn index_of(&mut self, is_charge: bool) -> &mut BlockIndex {
        if is_charge { &mut self.charge_index } else { &mut self.index }
    }

    #[inline]
    pub(crate) fn visit<'a>(&'a self, query: &Bounds, with_charges: bool, mut visitor: impl FnMut(&'a BlockEntry)) {
        for index in [&self.index, &self.charge_index].into_iter().take(1 + usize::from(with_charges)) {
            index.visit(query, |slot| {
                if let Some(entry) = &self.slots[slot as usize] {
                    visitor(entry);
                }
            });
        }
    }
}

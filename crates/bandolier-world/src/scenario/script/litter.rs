//! Finding the stack that a `pick_up` step means, without looking at all that lies on the ground.

use std::collections::BTreeSet;

use bandolier::items::ItemId;
use bandolier::{Change, Engine, StackId};
use glam::{IVec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

/// Of one item in one cell, oldest first, so that a heap costs each step no more than this.
const MOST_COMPARED: usize = 200;

type Key = (ItemId, [i32; 2], StackId);

/// The stacks on the ground, by item and then by a cell that is as wide as a player's reach.
#[derive(Debug, Default)]
pub(super) struct Litter {
    sorted: BTreeSet<Key>,
    keys: FxHashMap<StackId, Key>,
}

impl Litter {
    pub(super) fn new(engine: &Engine) -> Self {
        let mut litter = Self::default();
        engine.ground().for_each(|ground| litter.refile(ground.stack.id, engine));
        litter
    }

    pub(super) fn observe(&mut self, engine: &Engine) {
        for change in engine.changes() {
            if let Change::Ground(id) = *change {
                self.refile(id, engine);
            }
        }
    }

    /// The nearest stack of an item if one may be within reach, and otherwise any.
    pub(super) fn nearest(&self, item: ItemId, feet: Vec3, engine: &Engine) -> Option<StackId> {
        let within = |from: IVec2, to: IVec2| {
            let keys = (item, from.to_array(), StackId(0))..=(item, to.to_array(), StackId(u64::MAX));
            self.sorted.range(keys).filter_map(|&(.., id)| engine.ground_stack(id))
        };
        let cells = (-1..=1).flat_map(|x| (-1..=1).map(move |z| cell(feet, engine) + IVec2::new(x, z)));
        let near = cells.flat_map(|cell| within(cell, cell).take(MOST_COMPARED));
        let nearest = near.min_by(|a, b| a.at.distance_squared(feet).total_cmp(&b.at.distance_squared(feet)));
        nearest.or_else(|| within(IVec2::MIN, IVec2::MAX).next()).map(|ground| ground.stack.id)
    }

    fn refile(&mut self, id: StackId, engine: &Engine) {
        if let Some(old) = self.keys.remove(&id) {
            self.sorted.remove(&old);
        }
        if let Some(ground) = engine.ground_stack(id) {
            let key = (ground.stack.item.id, cell(ground.at, engine).to_array(), id);
            self.keys.insert(id, key);
            self.sorted.insert(key);
        }
    }
}

fn cell(at: Vec3, engine: &Engine) -> IVec2 {
    (at.xz() / engine.rules().pick_up_reach.max(1.0)).floor().as_ivec2()
}

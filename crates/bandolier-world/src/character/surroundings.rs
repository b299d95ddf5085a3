//! The blocks around one character, remembered so that most steps need no search of the world.

use bandolier::BodyId;
use glam::Vec3;

use crate::Motion;
use crate::block::Blocks;
use crate::shape::{Bounds, Shape};

/// Metres beyond a step that are remembered. A walk covers that in about twenty ticks.
const MARGIN: f32 = 2.0;

/// It never changes a result: the same blocks come back in the same order whatever was remembered.
#[derive(Clone, Debug, Default)]
pub(crate) struct Surroundings {
    known: Option<Bounds>,
    /// By id, because a client files its blocks in another order and has to slide along them the same way.
    blocks: Vec<(BodyId, Bounds, Shape)>,
    at_rest: Option<Motion>,
}

impl Surroundings {
    /// No part of what a character remembers is further from it than this, even at full speed.
    pub(crate) const REACH: f32 = 16.0;

    /// The shapes within `query` that stop walking.
    pub(crate) fn shapes(&mut self, query: Bounds, blocks: &Blocks) -> impl Iterator<Item = &Shape> {
        self.within(query, blocks).map(|block| &block.2)
    }

    /// The same blocks, by id.
    pub(crate) fn ids(&mut self, query: Bounds, blocks: &Blocks) -> impl Iterator<Item = BodyId> {
        self.within(query, blocks).map(|block| block.0)
    }

    /// Notes that a step with no orders left this motion as it was. So will every other, until a block comes or goes.
    pub(crate) fn rest(&mut self, motion: Motion) {
        self.at_rest = Some(motion);
    }

    pub(crate) fn is_at_rest(&self, motion: Motion) -> bool {
        self.known.is_some() && self.at_rest == Some(motion)
    }

    pub(crate) fn forget_if(&mut self, stale: impl FnOnce(&Bounds) -> bool) {
        self.known.take_if(|known| stale(known));
    }

    #[inline]
    fn within(&mut self, query: Bounds, blocks: &Blocks) -> impl Iterator<Item = &(BodyId, Bounds, Shape)> {
        if !self.known.is_some_and(|known| known.contains(query.min) && known.contains(query.max)) {
            let known = self.known.insert(Bounds::around(query.min, query.max, Vec3::splat(MARGIN)));
            self.blocks.clear();
            self.at_rest = None;
            blocks.visit(known, true, |filed| {
                if filed.block.blocks_walking {
                    self.blocks.push((filed.id, filed.shape.bounds(), filed.shape));
                }
            });
            self.blocks.sort_unstable_by_key(|block| block.0);
        }
        self.blocks.iter().filter(move |block| block.1.overlaps(&query))
    }
}

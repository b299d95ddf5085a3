//! What the server remembers of each character between ticks, kept in the order in which the game lists them.

use bandolier::support::IdMap;
use bandolier::{BodyId, PlayerId};
use glam::Vec3;

use super::regions::RegionIndex;
use crate::wire::pose::PoseSample;
use crate::wire::region::Region;

pub(super) struct Walker {
    pub(super) region: Region,
    pub(super) index: RegionIndex,
    pub(super) player: Option<PlayerId>,
    pub(super) aim: Vec3,
    pub(super) last: PoseSample,
    pub(super) still_for: u8,
}

#[derive(Default)]
pub(super) struct Walkers {
    all: Vec<Walker>,
    by_body: IdMap<BodyId, u32>,
}

impl Walkers {
    pub(super) fn get(&self, body: BodyId) -> Option<&Walker> {
        Some(&self.all[*self.by_body.get(&body)? as usize])
    }

    pub(super) fn insert(&mut self, walker: Walker) {
        match self.by_body.get(&walker.last.body) {
            Some(&place) => self.all[place as usize] = walker,
            None => {
                self.all.push(walker);
                self.reindex(self.all.len() - 1);
            }
        }
    }

    pub(super) fn remove(&mut self, body: BodyId) {
        if let Some(place) = self.by_body.remove(&body) {
            self.all.swap_remove(place as usize);
            self.reindex(place as usize);
        }
    }

    /// Finds a walker and moves it to `place`, so that the next pass in the same order needs no lookups.
    pub(super) fn visit(&mut self, body: BodyId, place: usize) -> Option<&mut Walker> {
        if self.all.get(place)?.last.body != body {
            let found = *self.by_body.get(&body)? as usize;
            self.all.swap(place, found);
            self.reindex(place);
            self.reindex(found);
        }
        self.all.get_mut(place)
    }

    fn reindex(&mut self, place: usize) {
        if let Some(walker) = self.all.get(place) {
            self.by_body.insert(walker.last.body, place as u32);
        }
    }
}

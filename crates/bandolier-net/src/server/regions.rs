//! What is in each region, and what happened there on the last two ticks, encoded once for everyone who sees it.

use std::ops::Range;

use bandolier::{BodyId, Event, PlayerId, Tick};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::wire;
use crate::wire::messages::{Record, Thing};
use crate::wire::pose::PoseSample;
use crate::wire::region::Region;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RegionIndex(u32);

/// A region's news. A client is sent to on every second tick, so two ticks of it are kept, by parity.
#[derive(Default)]
pub(super) struct News {
    pub(super) records: [Vec<u8>; 2],
    pub(super) cues: [Vec<Cue>; 2],
    /// Of the characters that are moving now.
    pub(super) poses: Vec<EncodedPose>,
}

pub(super) struct Cue {
    /// The player who caused it and has predicted it.
    pub(super) except: Option<PlayerId>,
    pub(super) bytes: Range<u32>,
}

pub(super) struct EncodedPose {
    pub(super) body: BodyId,
    pub(super) position: Vec3,
    pub(super) bytes: Range<u32>,
}

pub(super) struct Regions {
    pub(super) width: f32,
    pub(super) tick: Tick,
    by_name: FxHashMap<Region, RegionIndex>,
    members: Vec<(Region, FxHashSet<Thing>)>,
    news: Vec<News>,
    /// The bytes of cues and poses, by parity.
    unreliable: [Vec<u8>; 2],
    /// The regions that have news, so that quiet ones cost nothing to clear.
    with_news: [Vec<RegionIndex>; 2],
    with_poses: Vec<RegionIndex>,
}

impl Regions {
    pub(super) fn new(width: f32) -> Self {
        let (by_name, members, news, unreliable, with_news, with_poses) = Default::default();
        Self { width, tick: Tick(0), by_name, members, news, unreliable, with_news, with_poses }
    }

    pub(super) fn parity(&self) -> usize {
        (self.tick.0 % 2) as usize
    }

    /// Forgets the tick before last.
    pub(super) fn begin(&mut self, tick: Tick) {
        self.tick = tick;
        let parity = self.parity();
        self.unreliable[parity].clear();
        for index in self.with_news[parity].drain(..) {
            let news = &mut self.news[index.0 as usize];
            news.records[parity].clear();
            news.cues[parity].clear();
        }
        for index in self.with_poses.drain(..) {
            self.news[index.0 as usize].poses.clear();
        }
    }

    pub(super) fn index(&mut self, region: Region) -> RegionIndex {
        *self.by_name.entry(region).or_insert_with(|| {
            self.members.push((region, FxHashSet::default()));
            self.news.push(News::default());
            RegionIndex(self.news.len() as u32 - 1)
        })
    }

    /// The region at a point, unless nobody has ever seen it or been in it.
    pub(super) fn existing_at(&self, point: Vec3) -> Option<RegionIndex> {
        self.by_name.get(&Region::at(point, self.width)).copied()
    }

    pub(super) fn name(&self, index: RegionIndex) -> Region {
        self.members[index.0 as usize].0
    }

    pub(super) fn members(&self, index: RegionIndex) -> impl Iterator<Item = Thing> {
        self.members[index.0 as usize].1.iter().copied()
    }

    pub(super) fn news(&self, index: RegionIndex) -> &News {
        &self.news[index.0 as usize]
    }

    pub(super) fn bytes(&self, parity: usize, range: &Range<u32>) -> &[u8] {
        &self.unreliable[parity][range.start as usize..range.end as usize]
    }

    /// Moves a thing between regions, into the world or out of it. The caller then describes it where it is.
    pub(super) fn relocate(&mut self, thing: Thing, from: Option<RegionIndex>, to: Option<RegionIndex>) {
        if from == to {
            return;
        }
        if let Some(from) = from {
            self.members[from.0 as usize].1.remove(&thing);
            self.record::<()>(from, &to.map_or(Record::Removed(thing), |to| Record::Crossed(thing, self.name(to))));
        }
        if let Some(to) = to {
            self.members[to.0 as usize].1.insert(thing);
        }
    }

    pub(super) fn record<Shape: Serialize>(&mut self, index: RegionIndex, record: &Record<Shape>) {
        let (parity, section) = (self.parity(), Record::<()>::Section(self.name(index), self.tick));
        let records = &mut self.news[index.0 as usize].records[parity];
        if records.is_empty() {
            self.with_news[parity].push(index);
            wire::write(records, &section);
        }
        wire::write(records, record);
    }

    pub(super) fn cue(&mut self, index: RegionIndex, event: &Event, except: Option<PlayerId>) {
        let (parity, bytes) = (self.parity(), self.encode(event));
        self.with_news[parity].push(index);
        self.news[index.0 as usize].cues[parity].push(Cue { except, bytes });
    }

    pub(super) fn pose(&mut self, index: RegionIndex, sample: &PoseSample, position: Vec3) {
        let bytes = self.encode(sample);
        let poses = &mut self.news[index.0 as usize].poses;
        self.with_poses.extend(poses.is_empty().then_some(index));
        poses.push(EncodedPose { body: sample.body, position, bytes });
    }

    fn encode(&mut self, value: &impl Serialize) -> Range<u32> {
        let bytes = &mut self.unreliable[self.parity()];
        let start = bytes.len() as u32;
        wire::write(bytes, value);
        start..bytes.len() as u32
    }
}

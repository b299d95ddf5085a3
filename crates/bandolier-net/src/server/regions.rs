//! What is in each region, and what happened there on the last two ticks, encoded once for everyone who sees it.

use bandolier::{BodyId, Event, GroundStack, PlayerId, Tick};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use smallvec::SmallVec;

use super::bins::Bins;
use crate::wire;
use crate::wire::messages::{Record, Thing};
use crate::wire::region::{Region, VIEW_RADIUS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct RegionIndex(u32);

impl RegionIndex {
    pub(super) fn get(self) -> usize {
        self.0 as usize
    }
}

/// The regions that one client sees: a square of them, and the one that is everywhere.
pub(super) type View = SmallVec<[RegionIndex; (2 * VIEW_RADIUS + 1).pow(2) as usize + 1]>;

/// One tick's news of every region.
#[derive(Default)]
pub(super) struct News {
    pub(super) records: Bins<u8>,
    pub(super) arrivals: Bins<Arrival>,
    pub(super) cues: Bins<Cue>,
    /// The bytes of arrivals, cues and poses, of which each client is sent its own choice.
    optional: Vec<u8>,
}

/// A value's place in [`News::optional`].
#[derive(Clone, Copy)]
pub(super) struct Encoded {
    start: u32,
    pub(super) len: u32,
}

/// The description of a thing that has crossed into a region. Whoever sees where it came from has it already.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub(super) from: Region,
    pub(super) bytes: Encoded,
}

#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub(super) reach: Reach,
    pub(super) bytes: Encoded,
}

/// Which of those who see its region a cue is for.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    /// All but the player who caused it, who is told reliably.
    AllBut(PlayerId),
    /// Those within this many metres of a point.
    Within(f32, Vec3),
}

#[derive(Clone, Copy)]
pub(super) struct EncodedPose {
    pub(super) body: BodyId,
    pub(super) position: Vec3,
    pub(super) bytes: Encoded,
}

/// Whether a thing stays where it is and changes seldom, so that its description is worth keeping.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Habit {
    Still,
    Lively,
}

struct Contents {
    region: Region,
    things: [FxHashSet<Thing>; 2],
    archive: Option<Archive>,
    /// The last round in which its records named it.
    named_in: Option<u64>,
}

/// The records that describe a region's still things, for whoever comes into view, and the damage to them since.
struct Archive {
    bytes: Vec<u8>,
    /// The length past which writing it afresh is cheaper than sending its history.
    limit: usize,
}

pub(super) struct Regions {
    pub(super) width: f32,
    pub(super) tick: Tick,
    /// How many ticks have been begun.
    round: u64,
    /// Where this tick's latest stack lies.
    pile: Option<Vec3>,
    by_name: FxHashMap<Region, RegionIndex>,
    contents: Vec<Contents>,
    /// A client is sent to on every second tick, so the last one's news is kept beside this one's.
    pub(super) news: [News; 2],
    /// Of the bodies that are moving now.
    pub(super) poses: Bins<EncodedPose>,
}

impl News {
    pub(super) fn bytes(&self, encoded: Encoded) -> &[u8] {
        &self.optional[encoded.start as usize..][..encoded.len as usize]
    }

    fn encode(&mut self, value: &impl Serialize) -> Encoded {
        let start = self.optional.len() as u32;
        wire::write(&mut self.optional, value);
        Encoded { start, len: self.optional.len() as u32 - start }
    }
}

impl Regions {
    const LATEST: usize = 1;

    pub(super) fn new(width: f32) -> Self {
        let (by_name, contents, news, poses) = Default::default();
        Self { width, tick: Tick(0), round: 0, pile: None, by_name, contents, news, poses }
    }

    /// Forgets the tick before last.
    pub(super) fn begin(&mut self, tick: Tick) {
        (self.tick, self.round, self.pile) = (tick, self.round + 1, None);
        self.news.reverse();
        let news = &mut self.news[Self::LATEST];
        news.records.clear();
        news.arrivals.clear();
        news.cues.clear();
        news.optional.clear();
        self.poses.clear();
    }

    /// Makes this tick's news readable.
    pub(super) fn seal(&mut self) {
        self.news[Self::LATEST].records.seal();
        self.news[Self::LATEST].arrivals.seal();
        self.news[Self::LATEST].cues.seal();
        self.poses.seal();
    }

    pub(super) fn latest(&self) -> &News {
        &self.news[Self::LATEST]
    }

    pub(super) fn index(&mut self, region: Region) -> RegionIndex {
        *self.by_name.entry(region).or_insert_with(|| {
            self.contents.push(Contents { region, things: Default::default(), archive: None, named_in: None });
            RegionIndex(self.contents.len() as u32 - 1)
        })
    }

    /// The region at a point, unless nobody has ever seen it or been in it.
    pub(super) fn existing_at(&self, point: Vec3) -> Option<RegionIndex> {
        self.by_name.get(&Region::at(point, self.width)).copied()
    }

    pub(super) fn name(&self, index: RegionIndex) -> Region {
        self.contents[index.get()].region
    }

    pub(super) fn lively(&self, index: RegionIndex) -> impl Iterator<Item = Thing> {
        self.contents[index.get()].things[Habit::Lively as usize].iter().copied()
    }

    /// The records of a region's still things, as of the last [`refresh_archive`](Self::refresh_archive) or later.
    pub(super) fn archive(&self, index: RegionIndex) -> &[u8] {
        self.contents[index.get()].archive.as_ref().map_or(&[], |archive| &archive.bytes)
    }

    pub(super) fn refresh_archive(&mut self, index: RegionIndex, describe: impl Fn(&mut Vec<u8>, Thing)) {
        let contents = &mut self.contents[index.get()];
        contents.archive.get_or_insert_with(|| {
            let mut bytes = Vec::new();
            contents.things[Habit::Still as usize].iter().for_each(|&thing| describe(&mut bytes, thing));
            Archive { limit: bytes.len() + bytes.len() / 8, bytes }
        });
    }

    /// Moves a thing between regions, into the world or out of it. The caller then describes it where it is.
    pub(super) fn relocate(&mut self, thing: Thing, habit: Habit, from: Option<RegionIndex>, to: Option<RegionIndex>) {
        for index in from.into_iter().chain(to).filter(|_| habit == Habit::Still) {
            self.contents[index.get()].archive = None;
        }
        if from == to {
            return;
        }
        if let Some(from) = from {
            self.contents[from.get()].things[habit as usize].remove(&thing);
            self.record::<()>(from, &to.map_or(Record::Removed(thing), |to| Record::Crossed(thing, self.name(to))));
        }
        if let Some(to) = to {
            self.contents[to.get()].things[habit as usize].insert(thing);
        }
    }

    /// Notes that a thing has started or stopped moving. Clients need not be told.
    pub(super) fn set_habit(&mut self, thing: Thing, index: RegionIndex, habit: Habit) {
        let contents = &mut self.contents[index.get()];
        for things in &mut contents.things {
            things.remove(&thing);
        }
        contents.things[habit as usize].insert(thing);
        contents.archive = None;
    }

    pub(super) fn record<Shape: Serialize>(&mut self, index: RegionIndex, record: &Record<Shape>) {
        let is_due =
            record.needs_region() && self.contents[index.get()].named_in.replace(self.round) != Some(self.round);
        let name = is_due.then(|| Record::<()>::In(self.name(index)));
        self.news[Self::LATEST].records.add(index, |bytes| {
            name.inspect(|name| wire::write(bytes, name));
            wire::write(bytes, record);
        });
    }

    pub(super) fn record_ground(&mut self, index: RegionIndex, ground: GroundStack) {
        let is_piled = self.pile.replace(ground.at) == Some(ground.at);
        self.record::<()>(
            index,
            &if is_piled { Record::Piled(ground.stack) } else { Record::Ground(ground.stack, ground.at) },
        );
    }

    /// Moves a lively thing that has not otherwise changed.
    pub(super) fn cross<Shape: Serialize>(
        &mut self,
        thing: Thing,
        (from, to): (RegionIndex, RegionIndex),
        description: &Record<Shape>,
    ) {
        self.relocate(thing, Habit::Lively, Some(from), Some(to));
        let (from, name) = (self.name(from), Record::<()>::In(self.name(to)));
        let news = &mut self.news[Self::LATEST];
        let bytes = news.encode(&(name, description));
        news.arrivals.add(to, |arrivals| arrivals.push(Arrival { from, bytes }));
    }

    pub(super) fn record_health(&mut self, index: RegionIndex, body: BodyId, habit: Habit, health: u32) {
        let record = Record::<()>::Health(body, health);
        self.record(index, &record);
        if habit == Habit::Still {
            self.contents[index.get()].archive.take_if(|archive| {
                wire::write(&mut archive.bytes, &record);
                archive.bytes.len() > archive.limit
            });
        }
    }

    pub(super) fn cue(&mut self, index: RegionIndex, event: &Event, reach: Reach) {
        let news = &mut self.news[Self::LATEST];
        let bytes = news.encode(event);
        news.cues.add(index, |cues| cues.push(Cue { reach, bytes }));
    }

    pub(super) fn pose(&mut self, index: RegionIndex, body: BodyId, position: Vec3, sample: &impl Serialize) {
        let bytes = self.news[Self::LATEST].encode(sample);
        self.poses.add(index, |poses| poses.push(EncodedPose { body, position, bytes }));
    }
}

//! Interest management: which client hears of what, at a cost that doesn't grow with the number who hear it.
//!
//! The ground is cut into square regions, and every entity (a body, stack, projectile or fire) is in exactly one. A client
//! is interested in the 5 × 5 regions around its player, its *view*. Nothing is tracked for each pair of client and
//! entity. Instead each region has two things, encoded once and copied to everyone who sees it:
//!
//! - A [`Delta`] for each tick: the records of what came, changed, went or happened there.
//! - A [`Baseline`]: the description of all its static entities, for a client whose view has just reached it. Dynamic
//!   entities change too often to be worth caching, and are described afresh.
//!
//! Updates are reliable and ordered, so a baseline and every delta after it always add up to the server's state, and the
//! server needs no acknowledgements to know what a client has.
//!
//! An entity that changes region leaves a short `Crossed` record in the old one. Its full description goes only to the
//! clients who see the new region and not the old: see [`Crossing`].
//!
//! A region whose deltas have lately been large is [*busy*](Regions::is_busy). There, what clients can work out or do
//! without for a moment is left out: what bounces and blasts do to projectiles, and each single wound.

use bandolier::{BodyId, Event, GroundStack, PlayerId, Tick};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use smallvec::SmallVec;

use super::bins::Bins;
use crate::wire;
use crate::wire::messages::{Entity, Record};
use crate::wire::region::{Region, VIEW_RADIUS};

/// Bytes of records in a tick that a region may keep up without becoming busy: 1.5 kB a second.
const QUIET_BYTES_PER_TICK: u64 = 30;
/// It is busy while it is this many bytes over that. Twice as many are remembered, which take a second to work off.
const BUSY_BYTES: u64 = 1500;
/// Ticks after a wall has come or gone in which a client may have flown a projectile without knowing of that.
const UNSETTLED_TICKS: u64 = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RegionIndex(u32);

impl RegionIndex {
    pub(super) fn get(self) -> usize {
        self.0 as usize
    }
}

/// The regions that one client sees: a square of them, and the one that is everywhere.
pub(super) type View = SmallVec<[RegionIndex; (2 * VIEW_RADIUS + 1).pow(2) as usize + 1]>;

/// What one tick changed, by region.
#[derive(Default)]
pub(super) struct Delta {
    pub(super) records: Bins<u8>,
    pub(super) crossings: Bins<Crossing>,
    pub(super) cues: Bins<Cue>,
    /// The bytes of crossings, cues and poses. Unlike records, these are chosen for each client.
    optional: Vec<u8>,
}

/// A value's place in [`Delta::optional`].
#[derive(Clone, Copy)]
pub(super) struct Encoded {
    start: u32,
    pub(super) len: u32,
}

/// The description of an entity that has crossed into a region. Whoever sees where it came from has it already.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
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

/// Whether an entity stays where it is and seldom changes, so that it belongs in its region's baseline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mobility {
    Static,
    Dynamic,
}

struct Contents {
    region: Region,
    entities: [FxHashSet<Entity>; 2],
    baseline: Option<Baseline>,
    /// The last round in which its delta got a [`Record::In`]. One is enough for each tick.
    named_in: Option<u64>,
    /// When its records so far would all have been sent at the quiet rate, in bytes since the first round.
    quiet_at: u64,
    /// The round from which its static bodies count as known to all.
    settled_at: u64,
}

/// The records that describe a region's static entities, for whoever comes into view, and the damage to them since.
struct Baseline {
    bytes: Vec<u8>,
    /// The length past which writing it afresh is cheaper than sending its history.
    limit: usize,
}

pub(super) struct Regions {
    pub(super) width: f32,
    pub(super) tick: Tick,
    /// How many ticks have been begun.
    round: u64,
    /// Where the last stack recorded on this tick lies. Another at the same place is sent without its position.
    pile: Option<Vec3>,
    by_name: FxHashMap<Region, RegionIndex>,
    contents: Vec<Contents>,
    /// A client is sent to on every second tick, so the last tick's delta is kept beside this one's.
    pub(super) deltas: [Delta; 2],
    /// Of the bodies that are moving now.
    pub(super) poses: Bins<EncodedPose>,
}

impl Delta {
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
        let (by_name, contents, deltas, poses) = Default::default();
        Self { width, tick: Tick(0), round: 0, pile: None, by_name, contents, deltas, poses }
    }

    /// Forgets the tick before last.
    pub(super) fn begin(&mut self, tick: Tick) {
        (self.tick, self.round, self.pile) = (tick, self.round + 1, None);
        self.deltas.reverse();
        let delta = &mut self.deltas[Self::LATEST];
        delta.records.clear();
        delta.crossings.clear();
        delta.cues.clear();
        delta.optional.clear();
        self.poses.clear();
    }

    /// Makes this tick's delta readable.
    pub(super) fn seal(&mut self) {
        self.deltas[Self::LATEST].records.seal();
        self.deltas[Self::LATEST].crossings.seal();
        self.deltas[Self::LATEST].cues.seal();
        self.poses.seal();
    }

    pub(super) fn latest(&self) -> &Delta {
        &self.deltas[Self::LATEST]
    }

    pub(super) fn index(&mut self, region: Region) -> RegionIndex {
        *self.by_name.entry(region).or_insert_with(|| {
            self.contents.push(Contents {
                region,
                entities: Default::default(),
                baseline: None,
                named_in: None,
                quiet_at: 0,
                settled_at: 0,
            });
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

    pub(super) fn dynamic_entities(&self, index: RegionIndex) -> impl ExactSizeIterator<Item = Entity> {
        self.contents[index.get()].entities[Mobility::Dynamic as usize].iter().copied()
    }

    /// The records of a region's static entities, as of the last [`refresh_baseline`](Self::refresh_baseline) or later.
    pub(super) fn baseline(&self, index: RegionIndex) -> &[u8] {
        self.contents[index.get()].baseline.as_ref().map_or(&[], |baseline| &baseline.bytes)
    }

    /// Returns how many entities it had to describe.
    pub(super) fn refresh_baseline(&mut self, index: RegionIndex, describe: impl Fn(&mut Vec<u8>, Entity)) -> usize {
        let contents = &mut self.contents[index.get()];
        if contents.baseline.is_some() {
            return 0;
        }
        // A game tends to keep things in the order of their ids, so this order waits least for memory.
        let mut entities = Vec::from_iter(contents.entities[Mobility::Static as usize].iter().copied());
        entities.sort_unstable();
        let mut bytes = Vec::new();
        for &entity in &entities {
            describe(&mut bytes, entity);
        }
        contents.baseline = Some(Baseline { limit: bytes.len() + bytes.len() / 8, bytes });
        entities.len()
    }

    /// Moves an entity between regions, into the world or out of it. The caller then describes it where it is.
    pub(super) fn relocate(
        &mut self,
        entity: Entity,
        mobility: Mobility,
        from: Option<RegionIndex>,
        to: Option<RegionIndex>,
    ) {
        if mobility == Mobility::Static {
            for index in from.into_iter().chain(to) {
                self.contents[index.get()].baseline = None;
                self.contents[index.get()].settled_at = self.round + UNSETTLED_TICKS;
            }
        }
        if from == to {
            return;
        }
        if let Some(from) = from {
            self.contents[from.get()].entities[mobility as usize].remove(&entity);
            self.record::<()>(from, &to.map_or(Record::Removed(entity), |to| Record::Crossed(entity, self.name(to))));
        }
        if let Some(to) = to {
            self.contents[to.get()].entities[mobility as usize].insert(entity);
        }
    }

    /// Notes that an entity has started or stopped moving. Clients need not be told.
    pub(super) fn set_mobility(&mut self, entity: Entity, index: RegionIndex, mobility: Mobility) {
        let contents = &mut self.contents[index.get()];
        for entities in &mut contents.entities {
            entities.remove(&entity);
        }
        contents.entities[mobility as usize].insert(entity);
        contents.baseline = None;
    }

    pub(super) fn record<Shape: Serialize>(&mut self, index: RegionIndex, record: &Record<Shape>) {
        let is_due =
            record.needs_region() && self.contents[index.get()].named_in.replace(self.round) != Some(self.round);
        let name = is_due.then(|| Record::<()>::In(self.name(index)));
        let (quiet_at, now) = (&mut self.contents[index.get()].quiet_at, self.round * QUIET_BYTES_PER_TICK);
        self.deltas[Self::LATEST].records.add(index, |bytes| {
            let start = bytes.len();
            if let Some(name) = &name {
                wire::write(bytes, name);
            }
            wire::write(bytes, record);
            *quiet_at = (now.max(*quiet_at) + (bytes.len() - start) as u64).min(now + 2 * BUSY_BYTES);
        });
    }

    pub(super) fn is_busy(&self, index: RegionIndex) -> bool {
        self.contents[index.get()].quiet_at > self.round * QUIET_BYTES_PER_TICK + BUSY_BYTES
    }

    /// Whether no static body has come, gone or changed its shape lately.
    pub(super) fn is_settled(&self, index: RegionIndex) -> bool {
        self.contents[index.get()].settled_at <= self.round
    }

    /// Takes a dynamic entity out of the world, for clients who learn of that from an event in the same region.
    pub(super) fn remove_silently(&mut self, entity: Entity, index: RegionIndex) {
        self.contents[index.get()].entities[Mobility::Dynamic as usize].remove(&entity);
    }

    pub(super) fn record_ground(&mut self, index: RegionIndex, ground: GroundStack) {
        let is_piled = self.pile.replace(ground.at) == Some(ground.at);
        self.record::<()>(
            index,
            &if is_piled { Record::Piled(ground.stack) } else { Record::Ground(ground.stack, ground.at) },
        );
    }

    /// Moves a dynamic entity that has not otherwise changed.
    pub(super) fn cross<Shape: Serialize>(
        &mut self,
        entity: Entity,
        (from, to): (RegionIndex, RegionIndex),
        description: &Record<Shape>,
    ) {
        self.relocate(entity, Mobility::Dynamic, Some(from), Some(to));
        let (from, name) = (self.name(from), Record::<()>::In(self.name(to)));
        let delta = &mut self.deltas[Self::LATEST];
        let bytes = delta.encode(&(name, description));
        delta.crossings.add(to, |crossings| crossings.push(Crossing { from, bytes }));
    }

    pub(super) fn record_health(&mut self, index: RegionIndex, body: BodyId, mobility: Mobility, health: u32) {
        self.record(index, &Record::<()>::Health(body, health));
        self.amend_baseline(index, body, mobility, health);
    }

    /// Appending the damage is cheaper than describing the whole region again, up to a point.
    pub(super) fn amend_baseline(&mut self, index: RegionIndex, body: BodyId, mobility: Mobility, health: u32) {
        let contents = &mut self.contents[index.get()];
        if mobility == Mobility::Static
            && let Some(baseline) = &mut contents.baseline
        {
            wire::write(&mut baseline.bytes, &Record::<()>::Health(body, health));
            if baseline.bytes.len() > baseline.limit {
                contents.baseline = None;
            }
        }
    }

    pub(super) fn cue(&mut self, index: RegionIndex, event: &Event, reach: Reach) {
        let delta = &mut self.deltas[Self::LATEST];
        let bytes = delta.encode(event);
        delta.cues.add(index, |cues| cues.push(Cue { reach, bytes }));
    }

    pub(super) fn pose(&mut self, index: RegionIndex, body: BodyId, position: Vec3, sample: &impl Serialize) {
        let bytes = self.deltas[Self::LATEST].encode(sample);
        self.poses.add(index, |poses| poses.push(EncodedPose { body, position, bytes }));
    }
}

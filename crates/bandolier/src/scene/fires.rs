//! Fires, which burn whoever stands in them until they go out.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Hazard, Scene};
use crate::items::{FireDef, ItemId};
use crate::{BodyId, Change, Event, FireId, PlayerId, Rules, Tick, Ticks, finite};

/// The time between two burns of one character by one fire: a second.
const BURN_PERIOD: Ticks = Ticks(50);

/// A fire that a throwable or a charge has left. It keeps its numbers if its item changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fire {
    /// Its id.
    pub id: FireId,
    /// What left it.
    pub item: ItemId,
    /// Its centre, on the floor below where that went off.
    pub at: Vec3,
    /// Metres from there that it burns.
    pub radius: f32,
    /// Damage each second to a character in it.
    pub damage: u32,
    /// Who gets the credit.
    pub instigator: Option<PlayerId>,
    /// When it started.
    pub lit_at: Tick,
    /// When it goes out.
    pub ends_at: Tick,
}

impl Fire {
    /// A fire that is nobody's, for restoring a save.
    pub fn new(id: FireId, item: ItemId, at: Vec3, radius: f32, damage: u32, burning: std::ops::Range<Tick>) -> Self {
        Self { id, item, at, radius, damage, instigator: None, lit_at: burning.start, ends_at: burning.end }
    }

    pub(crate) fn is_valid(&self) -> bool {
        finite::is_valid(self.at) && (0.0..=FireDef::MAX_RADIUS).contains(&self.radius)
    }
}

#[derive(Default)]
pub(crate) struct Fires {
    entries: BTreeMap<FireId, Entry>,
    by_end: BTreeSet<(Tick, FireId)>,
    last_id: u64,
}

struct Entry {
    fire: Fire,
    /// Nobody is burnt before this. A save doesn't say who has just been, so a restored fire waits for its next beat.
    burns_from: Tick,
    /// When each character that it has burnt can be burnt again.
    spared_until: BTreeMap<BodyId, Tick>,
}

impl Fires {
    pub(crate) fn get(&self, id: FireId) -> Option<&Fire> {
        Some(&self.entries.get(&id)?.fire)
    }

    pub(crate) fn all(&self) -> impl ExactSizeIterator<Item = &Fire> {
        self.entries.values().map(|entry| &entry.fire)
    }

    pub(crate) fn next_id(&self) -> FireId {
        FireId(self.last_id.wrapping_add(1))
    }

    /// The fire, if it is time for it to burn this character, which it then spares for a second.
    pub(crate) fn burn(&mut self, id: FireId, body: BodyId, now: Tick) -> Option<&Fire> {
        let entry = self.entries.get_mut(&id).filter(|entry| entry.burns_from <= now)?;
        if entry.spared_until.get(&body).is_some_and(|&until| now < until) {
            return None;
        }
        entry.spared_until.insert(body, now + BURN_PERIOD);
        Some(&entry.fire)
    }
}

impl Scene {
    pub(crate) fn add_fire(&mut self, fire: Fire, rules: &Rules, now: Tick) {
        while self.fires.entries.len() >= rules.max_fires as usize
            && let Some(&oldest) = self.fires.entries.keys().next()
        {
            self.put_out(oldest);
        }
        let first_burn = fire.lit_at.next();
        let beats = (now - first_burn).0.div_ceil(BURN_PERIOD.0);
        let burns_from = first_burn.min(now.next()) + Ticks(beats.saturating_mul(BURN_PERIOD.0));
        self.hazards.insert(Hazard::Fire(fire.id), fire.at, fire.radius);
        self.journal.mark_changed(Change::Fire(fire.id));
        self.fires.last_id = self.fires.last_id.max(fire.id.0);
        self.fires.by_end.insert((fire.ends_at, fire.id));
        self.fires.entries.insert(fire.id, Entry { fire, burns_from, spared_until: BTreeMap::new() });
    }

    pub(crate) fn end_fires(&mut self, now: Tick) {
        while let Some(&(ends_at, id)) = self.fires.by_end.first()
            && ends_at <= now
        {
            self.put_out(id);
        }
    }

    fn put_out(&mut self, id: FireId) {
        let Some(Entry { fire, .. }) = self.fires.entries.remove(&id) else { return };
        self.fires.by_end.remove(&(fire.ends_at, id));
        self.hazards.remove(Hazard::Fire(id));
        self.journal.emit(Event::FireEnded { fire: id, item: fire.item, at: fire.at });
        self.journal.mark_changed(Change::Fire(id));
    }
}

//! What a tick leaves behind: its events, and a list of the state that it touched.

use crate::{
    BodyId, DestroyReason, Event, FireId, Item, Objection, PlayerId, ProjectileId, Refusal, RefusalDetail, StackId,
};

/// A piece of state that was made, changed or removed.
///
/// Saving, replicating or drawing only these costs in proportion to what happened, not to the size of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Change {
    /// A player's hand, profile, life, presence or flash. Aim is not tracked, and nor is a cascade's progress.
    Status(PlayerId),
    /// A player's inventory, or the chest that they have open.
    Inventory(PlayerId),
    /// A player's outfit.
    Outfit(PlayerId),
    /// A buildable, or what it wears.
    Placed(BodyId),
    /// A stack on the ground.
    Ground(StackId),
    /// A projectile was thrown, bounced, stuck, came to rest, was set moving or went. Plain flight is not listed.
    Projectile(ProjectileId),
    /// What a chest holds. Only those who have it open may know, and for them it is a change of inventory too.
    Storage(BodyId),
    /// A fire started or ended.
    Fire(FireId),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    pub(crate) events: Vec<Event>,
    pub(crate) changes: Vec<Change>,
    pub(crate) refusals: Vec<RefusalDetail>,
    /// The words of game code that has just said no, for the refusal that follows.
    message: Option<String>,
}

impl Journal {
    pub(crate) fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    /// Keeps an objection's words for the [`refuse`](Self::refuse) that its reason leads to.
    pub(crate) fn object(&mut self, objection: Objection) -> Refusal {
        self.message = objection.message;
        objection.reason
    }

    pub(crate) fn refuse(&mut self, detail: RefusalDetail) {
        let message = self.message.take().filter(|_| detail.reason == Refusal::Vetoed);
        self.emit(Event::Refused { player: detail.player, reason: detail.reason, message });
        self.refusals.push(detail);
    }

    /// Reports items that have come into existence, and what they hold.
    pub(crate) fn created(&mut self, player: Option<PlayerId>, item: &Item, count: u32) {
        self.events.extend(item.tally(count).map(|(item, count)| Event::ItemCreated { player, item, count }));
    }

    /// Reports items that have left existence, and what they held.
    pub(crate) fn destroyed(&mut self, player: Option<PlayerId>, item: &Item, count: u32, reason: DestroyReason) {
        self.events.extend(item.tally(count).map(|(item, count)| Event::ItemDestroyed { player, item, count, reason }));
    }

    pub(crate) fn mark_changed(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Hands the entries to `finished` and starts afresh, keeping the buffers' memory.
    pub(crate) fn close(&mut self, finished: &mut Self) {
        self.changes.sort_unstable();
        self.changes.dedup();
        std::mem::swap(self, finished);
        self.events.clear();
        self.changes.clear();
        self.refusals.clear();
    }
}

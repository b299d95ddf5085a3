//! Reports each of a hand's events once, although prediction finds it many times and the server then tells of it too.
//!
//! The ledger holds the events that the game has been given and the server has yet to confirm. Reconciliation replays
//! the same inputs, so it finds those events again and ticks them off; only one that is not in the ledger is new.

use crate::items::ItemId;
use crate::{Event, Hand, PlayerId, PutAwayReason};

#[derive(Debug, Default)]
pub(super) struct Ledger {
    unconfirmed: Vec<Entry>,
    /// New events that the game has yet to take.
    due: Vec<Event>,
    /// What the hand holds, going by the events that the game has been given.
    reported_item: Option<ItemId>,
}

#[derive(Debug)]
struct Entry {
    event: Event,
    /// Whether the prediction since the server's last update has produced it.
    is_current: bool,
}

/// The server's throw may start from another place than the predicted one, and is still the same throw.
fn is_same(a: &Event, b: &Event) -> bool {
    match (a, b) {
        (Event::Thrown { projectile: a, .. }, Event::Thrown { projectile: b, .. }) => a == b,
        _ => a == b,
    }
}

impl Ledger {
    /// Takes an event of a predicted tick.
    pub(super) fn predict(&mut self, event: &Event) {
        if !event.is_predicted() {
            return;
        }
        if let Some(entry) = self.unconfirmed.iter_mut().find(|it| !it.is_current && is_same(&it.event, event)) {
            entry.is_current = true;
        } else {
            self.unconfirmed.push(Entry { event: event.clone(), is_current: true });
            self.note_report(event);
            self.due.push(event.clone());
        }
    }

    /// Takes one of the player's events from the server, and returns whether it is new.
    pub(super) fn confirm(&mut self, event: &Event) -> bool {
        if let Some(index) = self.unconfirmed.iter().position(|entry| is_same(&entry.event, event)) {
            self.unconfirmed.remove(index);
            return false;
        }
        self.note_report(event);
        true
    }

    /// Starts a reconciliation.
    pub(super) fn rewind(&mut self) {
        // A caller who never reports the server's events must not make the ledger grow for ever.
        const MAX_ENTRIES: usize = 4096;
        self.unconfirmed.drain(..self.unconfirmed.len().saturating_sub(MAX_ENTRIES));
        self.due.drain(..self.due.len().saturating_sub(MAX_ENTRIES));
        for entry in &mut self.unconfirmed {
            entry.is_current = false;
        }
    }

    /// The new events, followed by any that it takes to undo a wrong prediction of what is held.
    pub(super) fn take(&mut self, player: PlayerId, hand: Option<&Hand>) -> Vec<Event> {
        // If the server started a timer later than predicted, its events are still to come, and must not come twice.
        let current_end = self.unconfirmed.iter().rposition(|entry| entry.is_current).map_or(0, |last| last + 1);
        let next = self.unconfirmed.get(current_end).map(|entry| &entry.event);
        let is_only_late = hand.is_some_and(Hand::has_timer)
            && matches!(next, Some(Event::Ready { .. } | Event::Thrown { .. } | Event::UseEnded { .. }));
        if !is_only_late {
            self.unconfirmed.retain(|entry| entry.is_current);
            self.report_held(player, hand.map(Hand::item));
        }
        std::mem::take(&mut self.due)
    }

    fn report_held(&mut self, player: PlayerId, held: Option<ItemId>) {
        let reported = std::mem::replace(&mut self.reported_item, held);
        if reported == held {
            return;
        }
        if let Some(item) = reported {
            let reason = if held.is_some() { PutAwayReason::Switched } else { PutAwayReason::Requested };
            self.due.push(Event::PutAway { player, item, reason });
        }
        if let Some(item) = held {
            self.due.push(Event::Equipped { player, item });
        }
    }

    fn note_report(&mut self, event: &Event) {
        match *event {
            Event::Equipped { item, .. } => self.reported_item = Some(item),
            Event::PutAway { .. } => self.reported_item = None,
            _ => {}
        }
    }
}

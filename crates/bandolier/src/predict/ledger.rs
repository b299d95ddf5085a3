//! Reports each of a hand's events once, although prediction finds it many times and the server then tells of it too.
//!
//! The ledger holds the events that the game has been given and the server has yet to confirm. Reconciliation replays
//! the same inputs, so it finds those events again and ticks them off; only one that is not in the ledger is new.
//!
//! A signal is known by its name and its use, since its value and place may come out otherwise each time. What a cast
//! hits may too, so a signal stays in the ledger for as long as its use does, even while replays don't find it.

use std::ops::Range;

use crate::items::ItemId;
use crate::{Event, Hand, PlayerId, PutAwayReason};

#[derive(Debug, Default)]
pub(super) struct Ledger {
    unconfirmed: Vec<Entry>,
    /// Where the entries of the use that is being predicted start.
    use_start: usize,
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
        (Event::Signal { name: a, .. }, Event::Signal { name: b, .. }) => a == b,
        (Event::UseStarted { item, action, .. }, Event::UseStarted { item: other_item, action: other_action, .. }) => {
            (item, action) == (other_item, other_action)
        }
        _ => a == b,
    }
}

fn is_signal(event: &Event) -> bool {
    matches!(event, Event::Signal { .. })
}

fn starts_or_ends_a_use(event: &Event) -> bool {
    matches!(event, Event::UseStarted { .. } | Event::UseEnded { .. } | Event::UseCancelled { .. })
}

impl Ledger {
    /// Takes an event of a predicted tick.
    pub(super) fn predict(&mut self, event: &Event) {
        if !event.is_predicted() {
            return;
        }
        let mut places = if is_signal(event) { self.use_from(self.use_start) } else { 0..self.unconfirmed.len() };
        let is_match = |entry: &Entry| !entry.is_current && is_same(&entry.event, event);
        let index = places.find(|&index| is_match(&self.unconfirmed[index])).unwrap_or_else(|| {
            let after = if is_signal(event) { self.use_start } else { self.current_end().max(self.use_start) };
            let end = self.use_from(after).end;
            self.unconfirmed.insert(end, Entry { event: event.clone(), is_current: true });
            self.note_report(event);
            self.due.push(event.clone());
            end
        });
        self.unconfirmed[index].is_current = true;
        if starts_or_ends_a_use(event) {
            self.use_start = index + 1;
        }
    }

    /// Takes one of the player's events from the server, and returns whether it is new.
    pub(super) fn confirm(&mut self, event: &Event) -> bool {
        // The server is in the ledger's first use, so a signal or an end can belong to no later one.
        let searched = match event {
            Event::Signal { .. } | Event::UseEnded { .. } | Event::UseCancelled { .. } => self.use_from(0).end + 1,
            _ => self.unconfirmed.len(),
        };
        let found = self.unconfirmed.iter().take(searched).position(|entry| is_same(&entry.event, event));
        if starts_or_ends_a_use(event) {
            // The server has gone past whatever was predicted of uses before this, and has not sent it.
            let passed = found.map_or_else(|| self.use_from(0).end, |index| index + 1);
            self.retain(|index, event| index >= passed || !(is_signal(event) || starts_or_ends_a_use(event)));
        } else if let Some(found) = found {
            self.retain(|index, _| index != found);
        } else {
            self.note_report(event);
        }
        found.is_none()
    }

    /// The place after the last entry that the prediction has produced.
    fn current_end(&self) -> usize {
        self.unconfirmed.iter().rposition(|entry| entry.is_current).map_or(0, |last| last + 1)
    }

    /// The entries from `start` up to the next that starts or ends a use.
    fn use_from(&self, start: usize) -> Range<usize> {
        let rest = self.unconfirmed[start..].iter().take_while(|entry| !starts_or_ends_a_use(&entry.event));
        start..start + rest.count()
    }

    fn retain(&mut self, mut keeps: impl FnMut(usize, &Event) -> bool) {
        let (mut index, use_start) = (0, self.use_start);
        self.unconfirmed.retain(|entry| {
            let is_kept = keeps(index, &entry.event);
            self.use_start -= usize::from(!is_kept && index < use_start);
            index += 1;
            is_kept
        });
    }

    /// Starts a reconciliation.
    pub(super) fn rewind(&mut self) {
        // A caller who never reports the server's events must not make the ledger grow for ever.
        const MAX_ENTRIES: usize = 4096;
        self.unconfirmed.drain(..self.unconfirmed.len().saturating_sub(MAX_ENTRIES));
        self.due.drain(..self.due.len().saturating_sub(MAX_ENTRIES));
        self.use_start = 0;
        for entry in &mut self.unconfirmed {
            entry.is_current = false;
        }
    }

    /// The new events, followed by any that it takes to undo a wrong prediction of what is held.
    pub(super) fn take(&mut self, player: PlayerId, hand: Option<&Hand>) -> Vec<Event> {
        // If the server started a timer later than predicted, its events are still to come, and must not come twice.
        let next =
            self.unconfirmed[self.current_end()..].iter().map(|entry| &entry.event).find(|event| !is_signal(event));
        let is_only_late = hand.is_some_and(Hand::has_timer)
            && matches!(
                next,
                Some(
                    Event::Ready { .. }
                        | Event::Released { .. }
                        | Event::Thrown { .. }
                        | Event::UseEnded { .. }
                        | Event::UseCancelled { .. }
                )
            );
        if !is_only_late {
            self.forget_mispredicted();
            self.report_held(player, hand.map(Hand::item));
        }
        std::mem::take(&mut self.due)
    }

    fn forget_mispredicted(&mut self) {
        let mut is_use_current = true;
        let is_kept = |entry: &Entry| {
            if matches!(entry.event, Event::UseStarted { .. }) {
                is_use_current = entry.is_current;
            }
            entry.is_current || (is_signal(&entry.event) && is_use_current)
        };
        let kept = Vec::from_iter(self.unconfirmed.iter().map(is_kept));
        self.retain(|index, _| kept[index]);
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

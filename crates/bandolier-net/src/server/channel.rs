//! One client's queues of the game's own messages, and their limits.
//!
//! Requests are limited by credit, so none is ever dropped. The server takes them from the queue at its own rate and
//! tells the client how many it has taken, and the client never has more than a window of them outstanding.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use bandolier::TICK;

use super::mailbox::Request;
use super::token_bucket::TokenBucket;
use crate::protocol::Kind;
use crate::wire::messages::Record;
use crate::{Goodbye, Protocol, wire};

const TICKS_PER_SECOND: u32 = (1000 / TICK.as_millis()) as u32;
/// A request counts against the rate once for each of these that it starts, which bounds what a game may pass on.
const REQUEST_UNIT_BYTES: usize = 125;
/// An update takes notices until it has this many bytes of them, so that they can't hold up the game's own news.
const NOTICE_BYTES_PER_UPDATE: usize = 16 << 10;
/// Ten seconds of notices at that rate. A client for which more wait is dropped.
const MAX_NOTICE_BACKLOG: usize = 4 << 20;

pub(super) struct MessageChannel {
    requests: VecDeque<Request>,
    request_limit: TokenBucket,
    /// Requests that have been taken since the client was last told.
    taken: u32,
    notices: VecDeque<Arc<[u8]>>,
    notice_bytes: usize,
    /// Only the latest value of each type is sent.
    states: BTreeMap<Kind, Arc<[u8]>>,
}

impl MessageChannel {
    pub(super) fn new(requests_per_second: u32) -> Self {
        // It holds a second's worth, and always enough for the largest request.
        let burst = requests_per_second.max(cost(Protocol::MAX_REQUEST_BYTES) / TICKS_PER_SECOND);
        let request_limit = TokenBucket::full(burst.saturating_mul(TICKS_PER_SECOND), requests_per_second.max(1));
        let (requests, taken, notices, notice_bytes, states) = Default::default();
        Self { requests, request_limit, taken, notices, notice_bytes, states }
    }

    pub(super) fn receive(&mut self, request: Request) -> Result<(), Goodbye> {
        if self.requests.len() == Protocol::MAX_REQUESTS_IN_FLIGHT {
            return Err(Goodbye::Flooded);
        }
        self.requests.push_back(request);
        Ok(())
    }

    /// This tick's requests.
    pub(super) fn take_requests(&mut self) -> impl Iterator<Item = Request> {
        self.request_limit.refill();
        std::iter::from_fn(|| {
            let request =
                self.requests.pop_front_if(|request| self.request_limit.try_take(cost(request.bytes.len())))?;
            self.taken += 1;
            Some(request)
        })
    }

    pub(super) fn queue_notice(&mut self, record: &Arc<[u8]>) {
        self.notice_bytes += record.len();
        self.notices.push_back(record.clone());
    }

    pub(super) fn queue_state(&mut self, kind: Kind, record: &Arc<[u8]>) {
        self.states.insert(kind, record.clone());
    }

    pub(super) fn is_overflowing(&self) -> bool {
        self.notice_bytes > MAX_NOTICE_BACKLOG
    }

    /// Moves what is due into an update.
    pub(super) fn flush(&mut self, update: &mut Vec<u8>) {
        if self.taken > 0 {
            wire::write(update, &Record::<()>::RequestsTaken(std::mem::take(&mut self.taken)));
        }
        while let Some((_, record)) = self.states.pop_first() {
            update.extend_from_slice(&record);
        }
        let end = update.len() + NOTICE_BYTES_PER_UPDATE;
        while update.len() < end
            && let Some(record) = self.notices.pop_front()
        {
            self.notice_bytes -= record.len();
            update.extend_from_slice(&record);
        }
    }
}

/// In tokens, of which a tick adds as many as there may be requests in a second.
fn cost(bytes: usize) -> u32 {
    bytes.div_ceil(REQUEST_UNIT_BYTES).max(1) as u32 * TICKS_PER_SECOND
}

//! Telling a client why its connection ends.
//!
//! QUIC's close packet carries a reason, but it is never retransmitted, and quinn holds it back behind unsent data on a
//! congested link. So the server first sends the reason on a stream of its own, and closes once that is acknowledged.

use std::time::{Duration, Instant};

use quinn_proto::{Dir, StreamId};
use serde::{Deserialize, Serialize};

use super::framing::{self, Interrupted};
use super::link::Link;
use crate::{Disconnect, Goodbye, wire};

/// How long a server tries to get its reason through.
const PATIENCE: Duration = Duration::from_secs(10);
/// A client shows fewer characters than this.
const MAX_CHARS: usize = 1000;

#[derive(Serialize, Deserialize)]
enum Message {
    Closed(String),
    Redirected(String),
    Transferred(String),
}

pub(super) struct GoodbyeSender {
    reason: Goodbye,
    /// `None` if the client allows none.
    stream: Option<StreamId>,
    unwritten: Vec<u8>,
    deadline: Instant,
}

impl GoodbyeSender {
    pub(super) fn start(link: &mut Link, reason: &Goodbye, now: Instant) -> Self {
        let shorten = |text: &str| text.chars().take(MAX_CHARS).collect();
        let unwritten = wire::encode(&match reason {
            Goodbye::Redirected(address) => Message::Redirected(shorten(address)),
            Goodbye::Transferred(address) => Message::Transferred(shorten(address)),
            _ => Message::Closed(shorten(&reason.to_string())),
        });
        link.reset_stream();
        Self { reason: reason.clone(), stream: link.quic.streams().open(Dir::Uni), unwritten, deadline: now + PATIENCE }
    }

    /// Sends what it can, and closes the connection once the reason has arrived. Returns whether it has closed it.
    pub(super) fn poll(&mut self, link: &mut Link, now: Instant) -> bool {
        if let Some(mut stream) = self.stream.map(|id| link.quic.send_stream(id)) {
            if !self.unwritten.is_empty() {
                self.unwritten.drain(..stream.write(&self.unwritten).unwrap_or(0));
                if self.unwritten.is_empty() {
                    _ = stream.finish();
                }
            }
            // A stream is forgotten once all of it is acknowledged.
            if matches!(stream.stopped(), Ok(None)) && now < self.deadline {
                link.alarm = Some(self.deadline);
                return false;
            }
        }
        link.close(&self.reason, now);
        true
    }
}

#[derive(Default)]
pub(super) struct GoodbyeReceiver {
    stream: Option<StreamId>,
    bytes: Vec<u8>,
}

impl GoodbyeReceiver {
    /// The server's reason, once all of it is here.
    pub(super) fn poll(&mut self, link: &mut Link) -> Option<Disconnect> {
        self.stream = self.stream.or_else(|| link.quic.streams().accept(Dir::Uni));
        let mut stream = link.quic.recv_stream(self.stream?);
        let message = match framing::fill(&mut self.bytes, 8 * MAX_CHARS, &mut stream.read(true).ok()?) {
            Err(Interrupted::Pending) => return None,
            Err(Interrupted::Finished) => postcard::from_bytes(&self.bytes).ok(),
            _ => None,
        };
        Some(match message {
            Some(Message::Closed(reason)) => Disconnect::closed(&reason),
            Some(Message::Redirected(address)) => Disconnect::redirected(&address),
            Some(Message::Transferred(address)) => Disconnect::from(&Goodbye::Transferred(address)),
            None => Disconnect::Malformed,
        })
    }
}

//! One QUIC connection with its stream of messages, and when it is worth a packet.
//!
//! Left to itself, QUIC answers packets with packets, and a server that hears 50 a second would send as many again only to
//! acknowledge them. But while a game is ticking, another packet is about to leave anyway. So a link that has just sent a
//! datagram is *ticking*: its acknowledgements and timers wait for the next one, unless data is held up by that.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use quinn_proto::{Connection, ConnectionError, Dir, Event, StreamEvent, StreamId, VarInt};

use super::framing::{Interrupted, Limit, MessageReader, MessageWriter};
use super::lock;
use super::socket::Socket;
use crate::{Goodbye, Traffic};

/// How long after a datagram a link counts as ticking. A server sends each client one every 40 ms.
const TICKING_FOR: Duration = Duration::from_millis(50);
/// Bytes that may arrive unanswered. More is a bulk transfer, whose speed depends on its acknowledgements.
const MAX_UNANSWERED: u64 = 4096;
/// A packet with this many bytes to spare shows that nothing more was waiting.
const SPARE_BYTES: usize = 64;

/// What other threads can see of a link.
#[derive(Debug)]
pub(super) struct LinkStatus {
    /// As of the last packet that was sent.
    path: Mutex<(SocketAddr, Traffic)>,
    /// The [weight](super::framing::weight) of the messages that have been written to the stream so far.
    pub(super) written: AtomicUsize,
}

impl LinkStatus {
    pub(super) fn new(address: SocketAddr) -> Arc<Self> {
        Arc::new(Self { path: Mutex::new((address, Traffic::default())), written: AtomicUsize::new(0) })
    }

    pub(super) fn remote_addr(&self) -> SocketAddr {
        lock(&self.path).0
    }

    pub(super) fn traffic(&self) -> Traffic {
        lock(&self.path).1
    }
}

pub(super) struct Link {
    pub(super) quic: Connection,
    pub(super) status: Arc<LinkStatus>,
    /// When its handler wants to be polled, even if nothing happens.
    pub(super) alarm: Option<Instant>,
    /// Why the connection ended, unless this end closed it. It is for the handler to take.
    pub(super) lost: Option<ConnectionError>,
    /// Whether the peer has refused to read the stream of messages.
    pub(super) is_stopped: bool,
    stream: Option<StreamId>,
    reader: MessageReader,
    writer: MessageWriter,
    may_read: bool,
    ticking_until: Option<Instant>,
    /// False if everything that was queued is known to have left.
    has_unsent: bool,
    /// Bytes received and packets lost, as of the last flush.
    answered: (u64, u64),
}

impl Link {
    pub(super) fn new(quic: Connection, status: Arc<LinkStatus>) -> Self {
        Self {
            quic,
            status,
            alarm: None,
            lost: None,
            is_stopped: false,
            stream: None,
            reader: MessageReader::default(),
            writer: MessageWriter::default(),
            may_read: false,
            ticking_until: None,
            has_unsent: false,
            answered: (0, 0),
        }
    }

    /// Takes note of what the last packets or timers did.
    pub(super) fn poll_events(&mut self) {
        while let Some(event) = self.quic.poll() {
            match event {
                Event::Connected if self.quic.side().is_client() => self.stream = self.quic.streams().open(Dir::Bi),
                Event::Stream(StreamEvent::Opened { dir: Dir::Bi }) if self.stream.is_none() => {
                    (self.stream, self.may_read) = (self.quic.streams().accept(Dir::Bi), true);
                }
                Event::Stream(StreamEvent::Readable { .. }) => self.may_read = true,
                Event::Stream(StreamEvent::Stopped { .. }) => self.is_stopped = true,
                Event::ConnectionLost { reason } => self.lost = Some(reason),
                _ => {}
            }
        }
    }

    /// False if the stream is known to have nothing new.
    pub(super) fn may_read(&self) -> bool {
        self.may_read && self.stream.is_some()
    }

    pub(super) fn read_message(&mut self, limit: Limit) -> Result<Vec<u8>, Interrupted> {
        let stream = self.stream.filter(|_| self.may_read).ok_or(Interrupted::Pending)?;
        let result = self.reader.read(self.quic.recv_stream(stream), limit);
        self.may_read = result.is_ok();
        result
    }

    pub(super) fn send_message(&mut self, message: Bytes) {
        self.writer.push(message);
    }

    pub(super) fn send_datagram(&mut self, datagram: Bytes, now: Instant) {
        // A peer that takes no datagrams gets none, and times out.
        _ = self.quic.datagrams().send(datagram, true);
        (self.ticking_until, self.has_unsent) = (Some(now + TICKING_FOR), true);
    }

    /// Gives up on the messages that have not arrived, so that nothing is ahead of what is sent next.
    pub(super) fn reset_stream(&mut self) {
        if let Some(stream) = self.stream.take() {
            _ = self.quic.send_stream(stream).reset(VarInt::default());
        }
        (self.writer, self.ticking_until) = Default::default();
    }

    /// Closes at once, with a reason that may be lost.
    pub(super) fn close(&mut self, reason: &Goodbye, now: Instant) {
        self.quic.close(now, VarInt::default(), reason.to_string().into());
        self.alarm = None;
    }

    /// Whether what has arrived needs a [`flush`](Self::flush) before the next datagram brings one.
    pub(super) fn needs_flush(&self, now: Instant) -> bool {
        let stats = self.quic.stats();
        self.resting_until(now).is_none()
            || stats.udp_rx.bytes > self.answered.0 + MAX_UNANSWERED
            || stats.path.lost_packets > self.answered.1
    }

    /// Sends all that congestion control and the socket allow.
    pub(super) fn flush(&mut self, socket: &mut Socket, buffer: &mut Vec<u8>, now: Instant) {
        if let Some(stream) = self.stream.filter(|_| !self.writer.is_empty()) {
            let written = self.writer.write(self.quic.send_stream(stream));
            self.status.written.fetch_add(written.unwrap_or(0), Ordering::Relaxed);
            self.has_unsent = true;
        }
        while !socket.is_blocked() {
            buffer.clear();
            let Some(transmit) = self.quic.poll_transmit(now, socket.max_segments(), buffer) else { break };
            let last_len = (transmit.size - 1) % transmit.segment_size.unwrap_or(transmit.size) + 1;
            self.has_unsent = last_len + SPARE_BYTES > self.quic.current_mtu().into();
            socket.send(transmit, buffer);
        }
        let stats = self.quic.stats();
        self.answered = (stats.udp_rx.bytes, stats.path.lost_packets);
        let (bytes_sent, bytes_received, round_trip) = (stats.udp_tx.bytes, stats.udp_rx.bytes, stats.path.rtt);
        *lock(&self.status.path) = (self.quic.remote_address(), Traffic { bytes_sent, bytes_received, round_trip });
    }

    /// Runs the timers that are due, and returns whether there were any.
    pub(super) fn handle_timeout(&mut self, now: Instant) -> bool {
        let is_due = self.quic.poll_timeout().is_some_and(|timeout| timeout <= now);
        if is_due {
            self.quic.handle_timeout(now);
        }
        is_due
    }

    /// When it needs a flush if nothing else happens.
    pub(super) fn deadline(&mut self, now: Instant) -> Option<Instant> {
        self.resting_until(now).or_else(|| self.quic.poll_timeout()).into_iter().chain(self.alarm).min()
    }

    fn resting_until(&self, now: Instant) -> Option<Instant> {
        let is_idle = !self.has_unsent && self.writer.is_empty() && !self.quic.is_closed();
        self.ticking_until.filter(|&until| is_idle && until > now)
    }
}

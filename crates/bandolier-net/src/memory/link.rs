//! Packets on their way, and what befalls them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bandolier::TICK;

use super::Conditions;
use crate::{Authority, Client, ConnectionId, Disconnect, Goodbye, Outbox, Replica, Server};

/// How long a lost message is sent again before its connection is given up, as over QUIC.
const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Toward {
    Server,
    Client,
}

#[derive(Debug)]
pub(super) enum Packet {
    Message(Arc<[u8]>),
    Datagram(Vec<u8>),
    Close(Goodbye),
    /// Nothing gets through, and both ends give up.
    Silence,
}

impl Packet {
    /// Whether this packet, which was travelling `toward` one end, is for `end`.
    pub(super) fn reaches(&self, toward: Toward, end: Toward) -> bool {
        toward == end || matches!(self, Self::Silence)
    }

    pub(super) fn deliver_to_server<A: Authority>(&self, from: ConnectionId, server: &mut Server<A>) {
        match self {
            Self::Message(bytes) => server.receive_message(from, bytes),
            Self::Datagram(bytes) => server.receive_datagram(from, bytes),
            Self::Close(reason) => server.disconnect(from, reason.clone()),
            Self::Silence => server.disconnect(from, Goodbye::TimedOut),
        }
    }

    pub(super) fn deliver_to_client<R: Replica>(&self, client: &mut Client<R>) {
        match self {
            Self::Message(bytes) => client.receive_message(bytes),
            Self::Datagram(bytes) => client.receive_datagram(bytes),
            Self::Close(reason) => client.end(reason.into()),
            Self::Silence => client.end(Disconnect::transport(Goodbye::TimedOut.to_string())),
        }
    }
}

/// A packet that must arrive, and in its turn.
#[derive(Debug)]
struct Segment {
    packet: Packet,
    first_sent: Duration,
    /// When it arrives or, if it was lost, when it is sent again.
    due: Duration,
    lost: bool,
}

#[derive(Debug)]
pub(super) struct Link {
    pub(super) conditions: Conditions,
    pub(super) now: Duration,
    pub(super) bytes_to_clients: u64,
    random: fastrand::Rng,
    /// By time of arrival, and then by order of sending.
    datagrams: BTreeMap<(Duration, u64), (ConnectionId, Toward, Packet)>,
    sent: u64,
    streams: BTreeMap<(ConnectionId, Toward), VecDeque<Segment>>,
}

impl Link {
    pub(super) fn new(conditions: Conditions, seed: u64) -> Self {
        let (now, bytes_to_clients, datagrams, sent, streams) = Default::default();
        Self { conditions, now, bytes_to_clients, random: fastrand::Rng::with_seed(seed), datagrams, sent, streams }
    }

    pub(super) fn send_datagram(&mut self, id: ConnectionId, toward: Toward, bytes: &[u8]) {
        for _ in 0..1 + u8::from(self.random.f32() < self.conditions.duplication) {
            if let (at, false) = self.attempt() {
                self.sent += 1;
                self.datagrams.insert((at, self.sent), (id, toward, Packet::Datagram(bytes.to_vec())));
            }
        }
    }

    pub(super) fn send_reliably(&mut self, id: ConnectionId, toward: Toward, packet: Packet) {
        let (due, lost) = self.attempt();
        self.streams.entry((id, toward)).or_default().push_back(Segment { packet, first_sent: self.now, due, lost });
    }

    /// Sends whatever messages a client has.
    pub(super) fn send_messages<R: Replica>(&mut self, id: ConnectionId, client: &mut Client<R>) {
        while let Some(message) = client.take_message() {
            self.send_reliably(id, Toward::Server, Packet::Message(message.into()));
        }
    }

    /// Takes the reliable packets that are still on their way in one direction, in order.
    pub(super) fn take_unfinished(&mut self, toward: Toward) -> Vec<(ConnectionId, Packet)> {
        let streams = self.streams.iter_mut().filter(|((_, direction), _)| *direction == toward);
        streams.flat_map(|(&(id, _), stream)| stream.drain(..).map(move |segment| (id, segment.packet))).collect()
    }

    /// Sends lost messages again, and returns everything that has arrived by now.
    pub(super) fn take_arrivals(&mut self) -> Vec<(ConnectionId, Toward, Packet)> {
        let (now, mut arrivals) = (self.now, Vec::new());
        let mut streams = std::mem::take(&mut self.streams);
        streams.retain(|&(id, toward), stream| {
            for segment in stream.iter_mut().filter(|segment| segment.lost && segment.due <= now) {
                (segment.due, segment.lost) = self.attempt();
            }
            while let Some(segment) = stream.pop_front_if(|segment| !segment.lost && segment.due <= now) {
                arrivals.push((id, toward, segment.packet));
            }
            if stream.front().is_some_and(|segment| segment.lost && now - segment.first_sent > PATIENCE) {
                arrivals.push((id, toward, Packet::Silence));
                stream.clear();
            }
            !stream.is_empty()
        });
        self.streams = streams;
        while let Some(entry) = self.datagrams.first_entry().filter(|entry| entry.key().0 <= now) {
            arrivals.push(entry.remove());
        }
        arrivals
    }

    /// When a packet that is sent now arrives, or else is missed by its sender; and whether it is lost.
    fn attempt(&mut self) -> (Duration, bool) {
        let Conditions { delay, jitter, loss, .. } = self.conditions;
        if self.random.f32() < loss {
            return (self.now + 2 * delay + TICK, true);
        }
        (self.now + (delay + jitter.mul_f32(2.0 * self.random.f32())).saturating_sub(jitter), false)
    }
}

impl Outbox for Link {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        self.bytes_to_clients += bytes.len() as u64;
        self.send_reliably(to, Toward::Client, Packet::Message(bytes));
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        self.bytes_to_clients += bytes.len() as u64;
        self.send_datagram(to, Toward::Client, bytes);
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        self.send_reliably(to, Toward::Client, Packet::Close(reason.clone()));
    }
}

//! All the connections of a listener or a dialer, driven in batches: read what has arrived, then flush those that need it.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use bandolier::support::IdMap;
use quinn_proto::{
    ClientConfig, ConnectionHandle, DatagramEvent, EcnCodepoint, EndpointConfig, Incoming, RandomConnectionIdGenerator,
    ServerConfig,
};

use super::link::{Link, LinkStatus};
use super::socket::{ReceiveBatch, SERVER_NAME, Socket};
use crate::{ConnectionId, Goodbye};

/// System calls that read one socket before anything is sent, so that a flood can't silence the server.
const MAX_READS: usize = 32;
/// Every packet from a server carries the client's id for the connection, and a client has few to tell apart.
const CLIENT_ID_BYTES: usize = 4;
/// How soon a socket that had no room is tried again.
const BLOCKED_RETRY: Duration = Duration::from_millis(1);

/// Our protocol on one connection: the server's side of it, or the client's.
pub(super) trait Handler: Send + 'static {
    /// Reads what has arrived. It is called after each packet, and at the link's alarm.
    fn poll(&mut self, link: &mut Link, now: Instant);

    /// Ends the connection from this side.
    fn close(&mut self, link: &mut Link, reason: &Goodbye, now: Instant);
}

/// What becomes of a client that knocks.
pub(super) enum Verdict<H> {
    Accept(ConnectionId, H),
    /// It must first show that it can be reached at its address.
    Retry,
    Refuse,
}

pub(super) type Gate<H> = Box<dyn FnMut(&Incoming, Instant) -> Verdict<H> + Send>;

pub(super) struct Endpoint<H> {
    quic: quinn_proto::Endpoint,
    /// A dialer opens one for each kind of address, when it first needs it.
    sockets: Vec<Socket>,
    registry: mio::Registry,
    gate: Option<Gate<H>>,
    /// By `ConnectionHandle`.
    slots: Vec<Option<Box<Slot<H>>>>,
    /// Likewise. They are apart from the links, so that looking for the ones that are due reads little memory.
    deadlines: Vec<Option<Instant>>,
    /// No deadline is before this.
    earliest: Option<Instant>,
    handles: IdMap<ConnectionId, ConnectionHandle>,
    to_flush: Vec<ConnectionHandle>,
    buffer: Vec<u8>,
}

struct Slot<H> {
    id: ConnectionId,
    socket: usize,
    is_listed_to_flush: bool,
    handler: H,
    link: Link,
}

impl<H: Handler> Endpoint<H> {
    /// A client's endpoint, until it is told to [`listen`](Self::listen).
    pub(super) fn new(registry: mio::Registry) -> Self {
        let mut config = EndpointConfig::default();
        config.cid_generator(|| Box::new(RandomConnectionIdGenerator::new(CLIENT_ID_BYTES)));
        // A client's packets are small, so it doesn't probe for room for larger ones.
        let quic = quinn_proto::Endpoint::new(config.into(), None, false, None);
        let (sockets, slots, deadlines, handles, to_flush, buffer) = Default::default();
        Self { quic, sockets, registry, gate: None, slots, deadlines, earliest: None, handles, to_flush, buffer }
    }

    /// Takes clients on this socket. It must have no connections yet.
    pub(super) fn listen(&mut self, socket: Socket, config: ServerConfig, gate: Gate<H>) -> io::Result<()> {
        self.quic = quinn_proto::Endpoint::new(Arc::default(), Some(config.into()), socket.can_probe_mtu(), None);
        self.add_socket(socket)?;
        self.gate = Some(gate);
        Ok(())
    }

    pub(super) fn connect(
        &mut self,
        id: ConnectionId,
        config: ClientConfig,
        status: Arc<LinkStatus>,
        handler: H,
    ) -> io::Result<()> {
        let server = status.remote_addr();
        let local = match server {
            // A socket on loopback alone doesn't make a firewall ask for permission.
            _ if server.ip().is_loopback() => server.ip(),
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = match self.sockets.iter().position(|socket| socket.address.ip() == local) {
            Some(socket) => socket,
            None => self.add_socket(Socket::bind(SocketAddr::new(local, 0))?)?,
        };
        let (handle, quic) =
            self.quic.connect(Instant::now(), config, server, SERVER_NAME).map_err(io::Error::other)?;
        self.insert(handle, Slot { id, socket, is_listed_to_flush: false, handler, link: Link::new(quic, status) });
        Ok(())
    }

    /// The number of connections, with those that are closing.
    pub(super) fn len(&self) -> usize {
        self.handles.len()
    }

    /// A connection that has not ended yet. It is flushed next time.
    pub(super) fn get_mut(&mut self, id: ConnectionId) -> Option<(&mut H, &mut Link)> {
        let slot = self.list_to_flush(*self.handles.get(&id)?)?;
        Some((&mut slot.handler, &mut slot.link))
    }

    /// Takes no more clients, and does something to every connection.
    pub(super) fn close_all(&mut self, mut close: impl FnMut(&mut H, &mut Link)) {
        self.quic.set_server_config(None);
        for handle in (0..self.slots.len()).map(ConnectionHandle) {
            if let Some(slot) = self.list_to_flush(handle) {
                close(&mut slot.handler, &mut slot.link);
            }
        }
    }

    /// When the next [`flush`](Self::flush) is due, if nothing arrives.
    pub(super) fn deadline(&self, now: Instant) -> Option<Instant> {
        if self.sockets.iter().any(Socket::is_blocked) { Some(now + BLOCKED_RETRY) } else { self.earliest }
    }

    /// Hands what has arrived to the connections, and returns whether that was all of it.
    pub(super) fn receive(&mut self, batch: &mut ReceiveBatch) -> bool {
        let mut is_drained = true;
        for socket in 0..self.sockets.len() {
            let mut reads = 0;
            while reads < MAX_READS && self.sockets[socket].receive(batch) {
                let now = Instant::now();
                for (meta, packet) in batch.packets() {
                    self.handle_packet(socket, meta, packet, now);
                }
                reads += 1;
            }
            is_drained &= reads < MAX_READS;
        }
        is_drained
    }

    /// Sends for every connection that has something new or whose deadline has come.
    pub(super) fn flush(&mut self) {
        self.sockets.iter_mut().for_each(Socket::retry_blocked);
        let now = Instant::now();
        if self.earliest.is_some_and(|earliest| earliest <= now) {
            for index in 0..self.deadlines.len() {
                if self.deadlines[index].take_if(|deadline| *deadline <= now).is_some() {
                    self.list_to_flush(ConnectionHandle(index));
                }
            }
            self.earliest = self.deadlines.iter().flatten().min().copied();
        }
        let mut to_flush = std::mem::take(&mut self.to_flush);
        to_flush.retain(|&handle| !self.flush_one(handle));
        self.to_flush = to_flush;
    }

    fn add_socket(&mut self, mut socket: Socket) -> io::Result<usize> {
        self.registry.register(&mut socket.udp, mio::Token(self.sockets.len()), mio::Interest::READABLE)?;
        self.sockets.push(socket);
        Ok(self.sockets.len() - 1)
    }

    fn insert(&mut self, handle: ConnectionHandle, slot: Slot<H>) {
        let len = self.slots.len().max(handle.0 + 1);
        self.slots.resize_with(len, || None);
        self.deadlines.resize(len, None);
        self.handles.insert(slot.id, handle);
        self.slots[handle.0] = Some(Box::new(slot));
        self.list_to_flush(handle);
    }

    fn list_to_flush(&mut self, handle: ConnectionHandle) -> Option<&mut Slot<H>> {
        let slot = self.slots[handle.0].as_deref_mut()?;
        if !std::mem::replace(&mut slot.is_listed_to_flush, true) {
            self.to_flush.push(handle);
        }
        Some(slot)
    }

    fn handle_packet(&mut self, socket: usize, meta: &quinn_udp::RecvMeta, packet: &[u8], now: Instant) {
        let ecn = meta.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8));
        self.buffer.clear();
        let response = match self.quic.handle(now, meta.addr, meta.dst_ip, ecn, packet.into(), &mut self.buffer) {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                let Some(Slot { link, handler, .. }) = self.slots[handle.0].as_deref_mut() else { return };
                link.quic.handle_event(event);
                link.poll_events();
                handler.poll(link, now);
                if link.needs_flush(now) {
                    self.list_to_flush(handle);
                }
                None
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.admit(socket, incoming, now),
            Some(DatagramEvent::Response(response)) => Some(response),
            None => None,
        };
        if let Some(response) = response {
            self.sockets[socket].send(response, &self.buffer);
        }
    }

    /// Returns the answer to a client that is not taken.
    fn admit(&mut self, socket: usize, incoming: Incoming, now: Instant) -> Option<quinn_proto::Transmit> {
        match self.gate.as_mut().map_or(Verdict::Refuse, |gate| gate(&incoming, now)) {
            Verdict::Accept(id, handler) => match self.quic.accept(incoming, now, &mut self.buffer, None) {
                Ok((handle, quic)) => {
                    let status = LinkStatus::new(quic.remote_address());
                    let link = Link::new(quic, status);
                    self.insert(handle, Slot { id, socket, is_listed_to_flush: false, handler, link });
                    None
                }
                Err(error) => error.response,
            },
            Verdict::Retry => {
                let retry = self.quic.retry(incoming, &mut self.buffer);
                retry.map_err(|error| self.quic.ignore(error.into_incoming())).ok()
            }
            Verdict::Refuse => Some(self.quic.refuse(incoming, &mut self.buffer)),
        }
    }

    /// Returns false if its socket had no room, so that it must be flushed again.
    fn flush_one(&mut self, handle: ConnectionHandle) -> bool {
        let Some(slot) = self.slots[handle.0].as_deref_mut() else { return true };
        let (link, socket, now) = (&mut slot.link, &mut self.sockets[slot.socket], Instant::now());
        // Timers come second: a packet that leaves anyway makes a probe for loss needless.
        for is_first in [true, false] {
            link.poll_events();
            slot.handler.poll(link, now);
            while let Some(event) = link.quic.poll_endpoint_events() {
                if let Some(answer) = self.quic.handle_event(handle, event) {
                    link.quic.handle_event(answer);
                }
            }
            link.flush(socket, &mut self.buffer, now);
            if is_first && !link.handle_timeout(now) {
                break;
            }
        }
        if link.quic.is_drained() {
            self.handles.remove(&slot.id);
            (self.slots[handle.0], self.deadlines[handle.0]) = (None, None);
            return true;
        }
        self.deadlines[handle.0] = link.deadline(now);
        self.earliest = self.earliest.into_iter().chain(self.deadlines[handle.0]).min();
        slot.is_listed_to_flush = socket.is_blocked();
        !slot.is_listed_to_flush
    }
}

//! The server's socket, as the tick thread sees it.

use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bandolier::support::IdMap;
use bytes::{Bytes, BytesMut};
use quinn_proto::crypto::rustls::QuicServerConfig;

use super::accept::{self, Arrival, ClientHandler, Inbox};
use super::io_thread::{Command, IoThread};
use super::link::LinkStatus;
use super::rate_limit::ConnectionLimiter;
use super::socket::{self, ALPN, Socket};
use super::{Error, Identity, Traffic, framing, lock};
use crate::{Authority, ConnectionId, Goodbye, Outbox, Server, Transport};

/// Bytes that may queue for a client behind the message that is being written, before it is dropped as too slow.
const MAX_BACKLOG: usize = 8 << 20;
/// The size of the blocks from which small packets are cut. Freeing each on another thread would cost more than copying it.
const BLOCK_BYTES: usize = 32 << 10;
/// How long dropping waits for clients to be told.
const SHUTDOWN_WAIT: Duration = Duration::from_secs(2);

/// A UDP socket that accepts clients for a [`Server`], and is its [`Outbox`].
///
/// Dropping it tells every client that the server is shutting down, and frees the port. That waits for the network,
/// for two seconds at most, so a game that plays on should drop it on another thread.
pub struct Listener {
    address: SocketAddr,
    inbox: Arc<Mutex<Inbox>>,
    /// It is swapped with the inbox, so that the socket's thread never waits for a tick.
    taken: Inbox,
    remotes: IdMap<ConnectionId, Remote>,
    batch: Vec<Command<ClientHandler>>,
    block: BytesMut,
    too_slow: Vec<ConnectionId>,
    thread: IoThread<ClientHandler>,
}

struct Remote {
    status: Arc<LinkStatus>,
    /// The weight of all the messages that it has been given. Like the count of those written, it may wrap round.
    queued: usize,
}

impl Listener {
    /// Starts listening. Clients pin `identity`, so keep it from one run to the next.
    ///
    /// The address `::` takes both IPv6 and IPv4.
    pub fn bind(address: SocketAddr, identity: &Identity) -> Result<Self, Error> {
        Self::bind_with_limiter(ConnectionLimiter::new(Instant::now()), address, identity)
    }

    pub(super) fn bind_with_limiter(
        limiter: ConnectionLimiter,
        address: SocketAddr,
        identity: &Identity,
    ) -> Result<Self, Error> {
        let (certificate, key) = identity.certificate().map_err(Error::system)?;
        let mut tls = rustls::ServerConfig::builder_with_provider(socket::crypto().into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|tls| tls.with_no_client_auth().with_single_cert(vec![certificate], key.into()))
            .map_err(Error::system)?;
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let tls = QuicServerConfig::try_from(tls).map_err(Error::system)?;
        let mut config = quinn_proto::ServerConfig::with_crypto(Arc::new(tls));
        config.transport_config(socket::server_settings());

        let socket = Socket::bind(address).map_err(|cause| Error::Address { address: address.to_string(), cause })?;
        let (address, inbox) = (socket.address, Arc::<Mutex<Inbox>>::default());
        let thread = IoThread::spawn(|endpoint| endpoint.listen(socket, config, accept::gate(limiter, inbox.clone())))?;
        let (taken, remotes, batch, too_slow) = Default::default();
        let block = BytesMut::with_capacity(BLOCK_BYTES);
        Ok(Self { address, inbox, taken, remotes, batch, block, too_slow, thread })
    }

    /// The address that it listens on, with the port that the system chose if it was asked for port 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Hands the server everything that has arrived.
    pub fn receive<A: Authority>(&mut self, server: &mut Server<A>) {
        std::mem::swap(&mut self.taken, &mut lock(&self.inbox));
        for arrival in self.taken.arrivals.drain(..) {
            match arrival {
                Arrival::Connected(id, account, login, status) => {
                    self.remotes.insert(id, Remote { status, queued: 0 });
                    server.connect(id, account);
                    server.receive_message(id, &login);
                }
                Arrival::Message(id, bytes, _) => server.receive_message(id, &bytes),
                Arrival::Ended(id, reason) => server.disconnect(id, reason),
            }
        }
        for id in self.too_slow.drain(..) {
            server.disconnect(id, Goodbye::TooSlow);
        }
        let mut bytes = self.taken.bytes.as_slice();
        for (id, len) in self.taken.datagrams.drain(..) {
            server.receive_datagram(id, bytes.split_off(..len).unwrap_or_default());
        }
        self.taken.bytes.clear();
    }

    /// Where a client connects from.
    pub fn remote_addr(&self, id: ConnectionId) -> Option<SocketAddr> {
        let address = self.remotes.get(&id)?.status.remote_addr();
        Some(SocketAddr::new(address.ip().to_canonical(), address.port()))
    }

    /// What has passed over a client's connection.
    pub fn traffic(&self, id: ConnectionId) -> Option<Traffic> {
        Some(self.remotes.get(&id)?.status.traffic())
    }

    fn copy(&mut self, bytes: &[u8]) -> Bytes {
        self.block.extend_from_slice(bytes);
        self.block.split().freeze()
    }
}

impl<A: Authority> Transport<A> for Listener {
    fn receive(&mut self, server: &mut Server<A>) {
        Listener::receive(self, server);
    }

    fn remote_addr(&self, id: ConnectionId) -> Option<SocketAddr> {
        Listener::remote_addr(self, id)
    }

    fn traffic(&self, id: ConnectionId) -> Option<Traffic> {
        Listener::traffic(self, id)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.flush();
        if let Some(thread) = self.thread.stop(Goodbye::ShuttingDown, Duration::ZERO, SHUTDOWN_WAIT) {
            _ = thread.join();
        }
    }
}

impl Outbox for Listener {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        let Some(remote) = self.remotes.get_mut(&to) else { return };
        let backlog = remote.queued.wrapping_sub(remote.status.written.load(Ordering::Relaxed));
        remote.queued = remote.queued.wrapping_add(framing::weight(&bytes));
        // One message may be larger than the backlog: the items at join, or a crowded view.
        if backlog > MAX_BACKLOG {
            return self.too_slow.push(to);
        }
        let bytes = if bytes.len() <= framing::SMALL_MESSAGE { self.copy(&bytes) } else { Bytes::from_owner(bytes) };
        self.batch.push(Command::Message(to, bytes));
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        if self.remotes.contains_key(&to) {
            let bytes = self.copy(bytes);
            self.batch.push(Command::Datagram(to, bytes));
        }
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        if self.remotes.remove(&to).is_some() {
            self.batch.push(Command::Close(to, reason.clone()));
        }
    }

    /// One hand-over a tick wakes the socket's thread once, and lets a client's update and snapshot share a packet.
    fn flush(&mut self) {
        if !self.batch.is_empty() {
            let next = Vec::with_capacity(self.batch.len());
            self.thread.commands.send_now(Command::Batch(std::mem::replace(&mut self.batch, next)));
        }
    }
}

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Listener").field("address", &self.address).finish_non_exhaustive()
    }
}

//! The server's socket, as the tick thread sees it.

use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Instant;

use bandolier::support::IdMap;
use bytes::Bytes;
use quinn::crypto::rustls::QuicServerConfig;

use super::accept::{self, Arrival, Inbox, Remote};
use super::gate::Gate;
use super::plumbing::{ALPN, Socket, crypto, transport};
use super::{Error, Identity, Traffic};
use crate::{Authority, ConnectionId, Goodbye, Outbox, Server};

/// Datagrams that can wait for a tick thread that has stalled. Later ones are dropped, and clients send them again.
const MAX_WAITING_DATAGRAMS: usize = 1 << 15;
/// Bytes that may queue for a client behind the message that is being written, before it is dropped as too slow.
const MAX_BACKLOG: usize = 8 << 20;

/// A UDP socket that accepts clients for a [`Server`], and is its [`Outbox`].
///
/// Dropping it tells every client that the server is shutting down.
#[derive(Debug)]
pub struct Listener {
    address: SocketAddr,
    arrivals: mpsc::Receiver<Arrival>,
    datagrams: mpsc::Receiver<(ConnectionId, Bytes)>,
    remotes: IdMap<ConnectionId, Arc<Remote>>,
    batch: Vec<(Arc<Remote>, Outgoing)>,
    too_slow: Vec<ConnectionId>,
    socket: Socket,
}

#[derive(Debug)]
enum Outgoing {
    Message(Arc<[u8]>),
    Datagram(Bytes),
    Close(Goodbye),
}

impl Listener {
    /// Starts listening. Clients pin `identity`, so keep it from one run to the next.
    pub fn bind(address: SocketAddr, identity: &Identity) -> Result<Self, Error> {
        Self::bind_behind(Gate::new(Instant::now()), address, identity)
    }

    pub(super) fn bind_behind(gate: Gate, address: SocketAddr, identity: &Identity) -> Result<Self, Error> {
        let (certificate, key) = identity.certificate().map_err(Error::system)?;
        let mut tls = rustls::ServerConfig::builder_with_provider(crypto().into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|tls| tls.with_no_client_auth().with_single_cert(vec![certificate], key.into()))
            .map_err(Error::system)?;
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let mut config =
            quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(Error::system)?));
        config.transport_config(transport(1, 4096));

        let socket = Socket::bind(address, Some(config), Goodbye::ShuttingDown.to_string())?;
        let (arrived, arrivals) = mpsc::channel();
        let (received, datagrams) = mpsc::sync_channel(MAX_WAITING_DATAGRAMS);
        let inbox = Inbox { arrivals: arrived, datagrams: received };
        socket.runtime.spawn(accept::run(socket.endpoint.clone(), gate, inbox));
        let address = socket.endpoint.local_addr().map_err(Error::system)?;
        let (remotes, batch, too_slow) = Default::default();
        Ok(Self { address, arrivals, datagrams, remotes, batch, too_slow, socket })
    }

    /// The address that it listens on, with the port that the system chose if it was asked for port 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Hands the server everything that has arrived.
    pub fn receive<A: Authority>(&mut self, server: &mut Server<A>) {
        for arrival in self.arrivals.try_iter() {
            match arrival {
                Arrival::Connected(id, account, login, remote) => {
                    self.remotes.insert(id, remote);
                    server.connect(id, account);
                    server.receive_message(id, &login);
                }
                Arrival::Ended(id, reason) => server.disconnect(id, reason),
            }
        }
        for id in self.too_slow.drain(..) {
            server.disconnect(id, Goodbye::TooSlow);
        }
        for (id, datagram) in self.datagrams.try_iter().take(MAX_WAITING_DATAGRAMS) {
            server.receive_datagram(id, &datagram);
        }
    }

    /// Where a client connects from.
    pub fn remote_addr(&self, id: ConnectionId) -> Option<SocketAddr> {
        Some(self.remotes.get(&id)?.connection.remote_address())
    }

    /// What has passed over a client's connection.
    pub fn traffic(&self, id: ConnectionId) -> Option<Traffic> {
        Some(Traffic::of(&self.remotes.get(&id)?.connection))
    }
}

impl Outbox for Listener {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        let Some(remote) = self.remotes.get(&to) else { return };
        // One message may be larger than the backlog: the items at join, or a crowded view.
        if remote.backlog.fetch_add(accept::weight(&bytes), Ordering::Relaxed) > MAX_BACKLOG {
            return self.too_slow.push(to);
        }
        self.batch.push((remote.clone(), Outgoing::Message(bytes)));
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        let remote = self.remotes.get(&to);
        self.batch.extend(remote.map(|remote| (remote.clone(), Outgoing::Datagram(Bytes::copy_from_slice(bytes)))));
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        self.batch.extend(self.remotes.remove(&to).map(|remote| (remote, Outgoing::Close(reason.clone()))));
    }

    /// One hand-over a tick wakes the socket's thread once, and keeps QUIC's locks off the tick thread.
    fn flush(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        self.batch.reserve(batch.len());
        self.socket.runtime.spawn(async move {
            for (remote, outgoing) in batch {
                // A connection that has failed reports that by itself.
                match outgoing {
                    Outgoing::Message(bytes) => _ = remote.messages.send(bytes),
                    Outgoing::Datagram(bytes) => _ = remote.connection.send_datagram(bytes),
                    Outgoing::Close(reason) => accept::close(&remote.connection, &reason),
                }
            }
        });
    }
}

//! The server's socket, as the tick thread sees it.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use bandolier::support::IdMap;
use bytes::Bytes;
use quinn::crypto::rustls::QuicServerConfig;
use tokio::sync::mpsc;

use super::accept::{self, Arrival, Inbox, Remote};
use super::io_thread::IoThread;
use super::rate_limit::ConnectionLimiter;
use super::socket::{self, ALPN};
use super::{Error, Identity, Traffic};
use crate::{Authority, ConnectionId, Goodbye, Outbox, Server, Transport};

/// Datagrams that can wait for a tick thread that has stalled. Later ones are dropped, and clients send them again.
const MAX_WAITING_DATAGRAMS: usize = 1 << 15;
/// Bytes that may queue for a client behind the message that is being written, before it is dropped as too slow.
const MAX_BACKLOG: usize = 8 << 20;
/// How long dropping waits for clients to be told.
const SHUTDOWN_WAIT: Duration = Duration::from_secs(2);

/// A UDP socket that accepts clients for a [`Server`], and is its [`Outbox`].
///
/// Dropping it tells every client that the server is shutting down, and frees the port. That waits for the network,
/// for two seconds at most, so a game that plays on should drop it on another thread.
#[derive(Debug)]
pub struct Listener {
    address: SocketAddr,
    arrivals: mpsc::UnboundedReceiver<Arrival>,
    datagrams: mpsc::Receiver<(ConnectionId, Bytes)>,
    remotes: IdMap<ConnectionId, Arc<Remote>>,
    batch: Vec<(Arc<Remote>, Outgoing)>,
    too_slow: Vec<ConnectionId>,
    endpoint: quinn::Endpoint,
    thread: IoThread,
}

#[derive(Debug)]
enum Outgoing {
    Message(Arc<[u8]>),
    Datagram(Bytes),
    Close(Goodbye),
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
        let mut config =
            quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls).map_err(Error::system)?));
        config.transport_config(socket::server_settings());

        let thread = IoThread::spawn()?;
        let endpoint = {
            let _inside = thread.runtime.enter();
            socket::open(address, Some(config))
                .map_err(|cause| Error::Address { address: address.to_string(), cause })?
        };
        let (arrived, arrivals) = mpsc::unbounded_channel();
        let (received, datagrams) = mpsc::channel(MAX_WAITING_DATAGRAMS);
        let inbox = Inbox { arrivals: arrived, datagrams: received };
        thread.runtime.spawn(accept::run(endpoint.clone(), limiter, inbox));
        let address = endpoint.local_addr().map_err(Error::system)?;
        let (remotes, batch, too_slow) = Default::default();
        Ok(Self { address, arrivals, datagrams, remotes, batch, too_slow, endpoint, thread })
    }

    /// The address that it listens on, with the port that the system chose if it was asked for port 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Hands the server everything that has arrived.
    pub fn receive<A: Authority>(&mut self, server: &mut Server<A>) {
        // Only those that are here now, so that a flood can't keep the tick in this loop.
        for _ in 0..self.arrivals.len() {
            let Ok(arrival) = self.arrivals.try_recv() else { break };
            match arrival {
                Arrival::Connected(id, account, login, remote) => {
                    self.remotes.insert(id, remote);
                    server.connect(id, account);
                    server.receive_message(id, &login);
                }
                Arrival::Message(id, bytes, _permit) => server.receive_message(id, &bytes),
                Arrival::Ended(id, reason) => server.disconnect(id, reason),
            }
        }
        for id in self.too_slow.drain(..) {
            server.disconnect(id, Goodbye::TooSlow);
        }
        for (id, datagram) in std::iter::from_fn(|| self.datagrams.try_recv().ok()).take(MAX_WAITING_DATAGRAMS) {
            server.receive_datagram(id, &datagram);
        }
    }

    /// Where a client connects from.
    pub fn remote_addr(&self, id: ConnectionId) -> Option<SocketAddr> {
        let address = self.remotes.get(&id)?.connection.remote_address();
        Some(SocketAddr::new(address.ip().to_canonical(), address.port()))
    }

    /// What has passed over a client's connection.
    pub fn traffic(&self, id: ConnectionId) -> Option<Traffic> {
        Some(socket::traffic(&self.remotes.get(&id)?.connection))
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
        self.endpoint.set_server_config(None);
        self.arrivals.close();
        while let Ok(arrival) = self.arrivals.try_recv() {
            if let Arrival::Connected(id, .., remote) = arrival {
                self.remotes.insert(id, remote);
            }
        }
        self.batch.extend(self.remotes.drain().map(|(_, remote)| (remote, Outgoing::Close(Goodbye::ShuttingDown))));
        self.flush();
        let endpoint = self.endpoint.clone();
        let thread = self.thread.stop_after(async move {
            _ = tokio::time::timeout(SHUTDOWN_WAIT, endpoint.wait_idle()).await;
            endpoint.close(0u8.into(), Goodbye::ShuttingDown.to_string().as_bytes());
            tokio::task::yield_now().await;
        });
        if let Some(thread) = thread {
            _ = thread.join();
        }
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
        if let Some(remote) = self.remotes.get(&to) {
            self.batch.push((remote.clone(), Outgoing::Datagram(Bytes::copy_from_slice(bytes))));
        }
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        if let Some(remote) = self.remotes.remove(&to) {
            self.batch.push((remote, Outgoing::Close(reason.clone())));
        }
    }

    /// One hand-over a tick wakes the socket's thread once, and keeps QUIC's locks off the tick thread.
    fn flush(&mut self) {
        let batch = std::mem::take(&mut self.batch);
        self.batch.reserve(batch.len());
        self.thread.runtime.spawn(async move {
            for (remote, outgoing) in batch {
                // A connection that has failed reports that by itself.
                match outgoing {
                    Outgoing::Message(bytes) => _ = remote.messages.send(bytes),
                    Outgoing::Datagram(bytes) => _ = remote.connection.send_datagram(bytes),
                    Outgoing::Close(reason) => _ = remote.goodbye.send(reason),
                }
            }
        });
    }
}

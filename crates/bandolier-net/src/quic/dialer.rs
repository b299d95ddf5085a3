//! The client's end.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use bandolier::support::printable;
use bytes::Bytes;
use quinn::VarInt;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;

use super::framing::{self, write_message};
use super::io_thread::IoThread;
use super::route::Route;
use super::{Error, Identity, Pins, Traffic, goodbye, socket};
use crate::client::JobResult;
use crate::wire::Reader;
use crate::wire::joining::Joining;
use crate::wire::setup::Setup;
use crate::{Client, ClientTransport, Disconnect, Goodbye, MAX_SERVER_MESSAGE, Replica};

/// Packets that wait for [`Connection::receive`]. Beyond that the server has to hold them, and in the end gives up.
const MAX_WAITING: usize = 1024;
/// How long the sockets stay open after the last handle is dropped, to repeat a close packet that was lost.
const LINGER: Duration = Duration::from_secs(1);
/// The most that dropping waits for the socket's thread to wake up and send the close packet, which takes microseconds.
/// Without it, a program that ends right after the drop would leave its player in the game until a timeout.
const HAND_OVER: Duration = Duration::from_millis(5);

/// How often a client follows a transfer without being let in. More means that servers are passing it back and forth.
const MAX_HOPS: u32 = 8;

/// A socket from which to connect to one server, any number of times.
#[derive(Clone, Debug)]
pub struct Dialer(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    thread: IoThread,
    route: Arc<Route>,
}

/// One connection, which carries one [`Client`]. Dropping it leaves the game, and doesn't wait for the network.
///
/// When a fleet [transfers](Goodbye::Transferred) the player, it connects to the next server by itself, and the client
/// [starts over](Client::start_over) there.
#[derive(Debug)]
pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    incoming: mpsc::Receiver<Incoming>,
    /// The result of work on the asset, while that is under way.
    job: Option<oneshot::Receiver<JobResult>>,
    quic: Arc<OnceLock<quinn::Connection>>,
    identity: Box<Identity>,
    /// Transfers that have been followed since the client last had a session.
    hops: u32,
    /// What passed over the connections to earlier servers.
    earlier_bytes: (u64, u64),
    shared: Arc<Shared>,
}

#[derive(Debug)]
enum Incoming {
    Setup(Box<Result<Setup, Disconnect>>),
    Message(Bytes),
    Datagram(Bytes),
    Ended(Disconnect),
}

impl Dialer {
    /// A dialer for `server`: a host name or an IP address, with a port or else [`DEFAULT_PORT`](super::DEFAULT_PORT).
    ///
    /// A name is looked up in the background at each [`dial`](Self::dial), and all of its addresses are tried.
    ///
    /// The servers of a fleet share a key, and come and go at addresses that others use too. So with `FLEET@HOST` the key
    /// is pinned under the name `FLEET`, wherever it is met. If that is a [fingerprint](Identity::fingerprint), only that
    /// key is trusted, and nothing is pinned.
    pub fn new(server: &str, pins: Pins) -> Result<Self, Error> {
        let typed = server.trim().to_lowercase();
        let (fleet, server) = typed.split_once('@').map_or((None, server), |(fleet, host)| (Some(fleet), host));
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if fleet.is_some_and(|fleet| fleet.is_empty() || !fleet.chars().all(is_plain)) {
            let cause =
                io::Error::new(io::ErrorKind::InvalidInput, "expected a fleet's name or fingerprint before the @");
            return Err(Error::Address { address: printable(&typed).into_owned(), cause });
        }
        let name = super::full_address(server);
        if !name.rsplit_once(':').is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok()) {
            let cause = io::Error::new(io::ErrorKind::InvalidInput, "expected a host, and perhaps a port up to 65535");
            return Err(Error::Address { address: printable(&name).into_owned(), cause });
        }
        let route = Route::new(name, None, pins);
        Self::over(fleet.into_iter().fold(route, Route::in_fleet))
    }

    /// A dialer for a server whose addresses the game has found itself, best first. Its key is pinned under `name`.
    pub fn with_addresses(name: &str, addresses: Vec<SocketAddr>, pins: Pins) -> Result<Self, Error> {
        Self::over(Route::new(super::full_address(name), Some(addresses), pins))
    }

    fn over(route: Route) -> Result<Self, Error> {
        Ok(Self(Arc::new(Shared { thread: IoThread::spawn()?, route: route.into() })))
    }

    /// Starts connecting as `identity`. Success and failure both show in the client that is given to the connection.
    pub fn dial(&self, identity: &Identity) -> Connection {
        self.dial_over(self.0.route.clone(), identity)
    }

    fn dial_over(&self, route: Arc<Route>, identity: &Identity) -> Connection {
        let (outgoing, to_send) = mpsc::unbounded_channel();
        let (deliver, incoming) = mpsc::channel(MAX_WAITING);
        let quic = Arc::<OnceLock<_>>::default();
        let (kept, identity, slot) = (Box::new(identity.clone()), identity.clone(), quic.clone());
        self.0.thread.runtime.spawn(async move {
            let run = async {
                let connection = match route.connect().await {
                    Ok(connection) => slot.get_or_init(|| connection),
                    Err(reason) => return reason,
                };
                let reason = tokio::select! {
                    biased;
                    reason = goodbye::receive(connection) => reason,
                    Some(reason) = exchange(connection, &identity, to_send, &deliver) => Some(reason),
                };
                let fallback = || connection.close_reason().map(|error| route.explain(error));
                reason.or_else(fallback).unwrap_or(Disconnect::Malformed)
            };
            let reason = tokio::select! {
                reason = run => Some(reason),
                () = deliver.closed() => None,
            };
            if let Some(connection) = slot.get() {
                goodbye::close(connection, &Goodbye::Left);
            }
            if let Some(reason) = reason {
                _ = deliver.send(Incoming::Ended(reason)).await;
            }
        });
        let shared = self.0.clone();
        Connection { outgoing, incoming, job: None, quic, identity: kept, hops: 0, earlier_bytes: (0, 0), shared }
    }
}

impl Shared {
    /// Closes every connection, and returns the thread, which ends within [`LINGER`].
    fn shut_down(&mut self) -> Option<JoinHandle<()>> {
        let (route, (sent, close_is_sent)) = (self.route.clone(), std::sync::mpsc::channel());
        let thread = self.thread.stop_after(async move {
            let endpoints: Vec<_> = route.endpoints().values().cloned().collect();
            for endpoint in &endpoints {
                endpoint.close(VarInt::default(), Goodbye::Left.to_string().as_bytes());
            }
            // Each connection's own task sends its packet.
            tokio::task::yield_now().await;
            _ = sent.send(());
            for endpoint in &endpoints {
                _ = tokio::time::timeout(LINGER, endpoint.wait_idle()).await;
            }
        })?;
        _ = close_is_sent.recv_timeout(HAND_OVER);
        Some(thread)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.shut_down();
    }
}

/// Carries messages and datagrams. Returns a reason if the server breaks the protocol, and `None` if a stream just
/// ends, in which case the server's goodbye or the connection's own error says why.
async fn exchange(
    connection: &quinn::Connection,
    identity: &Identity,
    mut to_send: mpsc::UnboundedReceiver<Vec<u8>>,
    deliver: &mpsc::Sender<Incoming>,
) -> Option<Disconnect> {
    let (mut send, receive) = connection.open_bi().await.ok()?;
    write_message(&mut send, &identity.prove(connection)?).await.ok()?;
    let write = async {
        while let Some(message) = to_send.recv().await
            && write_message(&mut send, &message).await.is_ok()
        {}
        // Returning would end the stream ahead of the close, which the server takes for a breach of the protocol.
        connection.closed().await;
    };
    let datagrams = async {
        while let Ok(datagram) = connection.read_datagram().await {
            _ = deliver.try_send(Incoming::Datagram(datagram));
        }
    };
    tokio::select! {
        biased;
        reason = read_messages(receive, deliver) => reason,
        () = write => None,
        () = datagrams => None,
    }
}

async fn read_messages(stream: quinn::RecvStream, deliver: &mpsc::Sender<Incoming>) -> Option<Disconnect> {
    let (mut messages, mut has_setup) = (framing::messages(stream, MAX_SERVER_MESSAGE), false);
    loop {
        let message = match messages.next().await {
            Some(Ok(message)) => message.freeze(),
            Some(Err(error)) if error.kind() != io::ErrorKind::InvalidData => return None,
            Some(Err(_)) | None => return Some(Disconnect::Malformed),
        };
        let incoming = if has_setup || Reader(&message).read() != Ok(Joining::Setup) {
            Incoming::Message(message)
        } else {
            has_setup = true;
            // A large catalog takes seconds to load, which neither the game's thread nor the socket's can spare.
            let load = move || {
                let mut reader = Reader(&message);
                _ = reader.read::<Joining>();
                Setup::load(reader)
            };
            Incoming::Setup(tokio::task::spawn_blocking(load).await.ok()?.into())
        };
        deliver.send(incoming).await.ok()?;
    }
}

impl Connection {
    /// Hands the client everything that has arrived, or the reason why nothing more will.
    pub fn receive<R: Replica>(&mut self, client: &mut Client<R>) {
        if let Some(job) = &mut self.job {
            let result = match job.try_recv() {
                Ok(result) => Some(result),
                Err(oneshot::error::TryRecvError::Empty) => None,
                Err(_) => {
                    Some(JobResult::Failed(Disconnect::incompatible("the game panicked while loading its asset")))
                }
            };
            if let Some(result) = result {
                self.job = None;
                client.finish_job(result);
            }
        }
        let mut ending = None;
        for incoming in std::iter::from_fn(|| self.incoming.try_recv().ok()).take(MAX_WAITING) {
            match incoming {
                Incoming::Setup(setup) => client.receive_setup(*setup),
                Incoming::Message(bytes) => {
                    if let Some(job) = client.receive_message_deferring(&bytes) {
                        let (done, result) = oneshot::channel();
                        self.shared.thread.runtime.spawn_blocking(move || done.send(job.run()));
                        self.job = Some(result);
                    }
                }
                Incoming::Datagram(bytes) => client.receive_datagram(&bytes),
                Incoming::Ended(reason) => ending = Some(reason),
            }
        }
        if client.session().is_some() {
            self.hops = 0;
        }
        match (ending, self.quic.get().map(quinn::Connection::remote_address)) {
            (Some(Disconnect::Transferred { address }), Some(from))
                if self.hops < MAX_HOPS && client.ended().is_none() =>
            {
                self.follow(&address, from);
                client.start_over();
            }
            (Some(reason), _) => client.end(reason),
            (None, _) => {}
        }
        self.send_messages(client);
        if client.ended().is_some() {
            self.incoming.close();
        }
    }

    /// Runs one [`Client::tick`], and sends its datagram and messages.
    pub fn tick<R: Replica>(&mut self, client: &mut Client<R>) {
        if let Some((datagram, quic)) = client.tick().zip(self.quic.get()) {
            // A connection that has failed says so through `receive`.
            _ = quic.send_datagram(Bytes::copy_from_slice(datagram));
        }
        self.send_messages(client);
    }

    /// What has passed over it so far.
    pub fn traffic(&self) -> Traffic {
        let mut traffic = self.quic.get().map(socket::traffic).unwrap_or_default();
        traffic.bytes_sent += self.earlier_bytes.0;
        traffic.bytes_received += self.earlier_bytes.1;
        traffic
    }

    /// The address of the server, once it has answered. It changes with each transfer.
    pub fn server_addr(&self) -> Option<SocketAddr> {
        self.quic.get().map(quinn::Connection::remote_address)
    }

    /// Leaves the game, for a program that is about to end.
    ///
    /// Unlike dropping, it waits up to a second for the server to hear of it, if its [`Dialer`] and that dialer's other
    /// connections are gone.
    pub fn close(self) {
        let Self { incoming, shared, .. } = self;
        drop(incoming);
        if let Some(thread) = Arc::into_inner(shared).and_then(|mut shared| shared.shut_down()) {
            _ = thread.join();
        }
    }

    fn follow(&mut self, address: &str, from: SocketAddr) {
        let (route, traffic) = (self.shared.route.onward(address, from), self.traffic());
        let next = Dialer(self.shared.clone()).dial_over(route.into(), &self.identity);
        *self = Self { hops: self.hops + 1, earlier_bytes: (traffic.bytes_sent, traffic.bytes_received), ..next };
    }

    fn send_messages<R: Replica>(&mut self, client: &mut Client<R>) {
        while let Some(message) = client.take_message() {
            _ = self.outgoing.send(message);
        }
    }
}

impl<R: Replica> ClientTransport<R> for Connection {
    fn receive(&mut self, client: &mut Client<R>) {
        Connection::receive(self, client);
    }

    fn tick(&mut self, client: &mut Client<R>) {
        Connection::tick(self, client);
    }

    fn traffic(&self) -> Traffic {
        Connection::traffic(self)
    }
}

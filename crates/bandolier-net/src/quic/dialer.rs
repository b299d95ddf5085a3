//! The client's end.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use bandolier::support::printable;

use super::connect::{Incoming, MAX_WAITING, ServerHandler, ServerLink};
use super::io_thread::IoThread;
use super::route::Route;
use super::{Error, Identity, Pins, Traffic};
use crate::client::JobResult;
use crate::{Client, ClientTransport, Disconnect, Goodbye, Replica};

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
    thread: IoThread<ServerHandler>,
    route: Arc<Route>,
}

/// One connection, which carries one [`Client`]. Dropping it leaves the game, and doesn't wait for the network.
///
/// When a fleet [transfers](Goodbye::Transferred) the player, it connects to the next server by itself, and the client
/// [starts over](Client::start_over) there.
#[derive(Debug)]
pub struct Connection {
    /// It is set by the thread that connects.
    link: Arc<OnceLock<Result<ServerLink, Disconnect>>>,
    route: Arc<Route>,
    /// Work on the asset, while that is under way.
    job: Option<JoinHandle<JobResult>>,
    identity: Box<Identity>,
    /// Transfers that have been followed since the client last had a session.
    hops: u32,
    /// What passed over the connections to earlier servers.
    earlier_bytes: (u64, u64),
    shared: Arc<Shared>,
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
        Ok(Self(Arc::new(Shared { thread: IoThread::spawn(|_| Ok(()))?, route: route.into() })))
    }

    /// Starts connecting as `identity`. Success and failure both show in the client that is given to the connection.
    pub fn dial(&self, identity: &Identity) -> Connection {
        self.dial_over(self.0.route.clone(), identity)
    }

    fn dial_over(&self, route: Arc<Route>, identity: &Identity) -> Connection {
        let link = Arc::new(OnceLock::new());
        let connect = {
            let (route, identity, commands) = (route.clone(), identity.clone(), self.0.thread.commands.clone());
            let link = Arc::downgrade(&link);
            move || {
                let outcome = route.connect(&commands, &identity, || link.strong_count() > 0);
                if let Some(link) = link.upgrade() {
                    _ = OnceLock::set(&link, outcome);
                }
            }
        };
        if let Err(reason) = super::spawn(connect) {
            _ = link.set(Err(reason));
        }
        let (identity, shared) = (Box::new(identity.clone()), self.0.clone());
        Connection { link, route, job: None, identity, hops: 0, earlier_bytes: (0, 0), shared }
    }
}

impl Shared {
    /// Closes every connection, and returns the thread, which ends within [`LINGER`].
    fn shut_down(&mut self) -> Option<JoinHandle<()>> {
        self.thread.stop(Goodbye::Left, HAND_OVER, LINGER)
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.shut_down();
    }
}

impl Connection {
    /// Hands the client everything that has arrived, or the reason why nothing more will.
    pub fn receive<R: Replica>(&mut self, client: &mut Client<R>) {
        if let Some(job) = self.job.take_if(|job| job.is_finished()) {
            let panicked = |_| JobResult::Failed(Disconnect::incompatible("the game panicked while loading its asset"));
            client.finish_job(job.join().unwrap_or_else(panicked));
        }
        let ending = self.deliver(client).err();
        if client.session().is_some() {
            self.hops = 0;
        }
        match (ending, self.server_addr()) {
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
        if let Some(link) = self.link().filter(|_| client.ended().is_some()) {
            link.close();
        }
    }

    /// Runs one [`Client::tick`], and sends its datagram and messages.
    pub fn tick<R: Replica>(&mut self, client: &mut Client<R>) {
        if let Some((datagram, link)) = client.tick().zip(self.link()) {
            // A connection that has failed says so through `receive`.
            link.send_datagram(datagram);
        }
        self.send_messages(client);
    }

    /// What has passed over it so far.
    pub fn traffic(&self) -> Traffic {
        let mut traffic = self.link().map(|link| link.status.traffic()).unwrap_or_default();
        traffic.bytes_sent += self.earlier_bytes.0;
        traffic.bytes_received += self.earlier_bytes.1;
        traffic
    }

    /// The address of the server, once it has answered. It changes with each transfer.
    pub fn server_addr(&self) -> Option<SocketAddr> {
        Some(self.link()?.status.remote_addr())
    }

    /// Leaves the game, for a program that is about to end.
    ///
    /// Unlike dropping, it waits up to a second for the server to hear of it, if its [`Dialer`] and that dialer's other
    /// connections are gone.
    pub fn close(self) {
        let Self { link, shared, .. } = self;
        drop(link);
        if let Some(thread) = Arc::into_inner(shared).and_then(|mut shared| shared.shut_down()) {
            _ = thread.join();
        }
    }

    fn link(&self) -> Option<&ServerLink> {
        self.link.get()?.as_ref().ok()
    }

    /// Fails with the reason why the connection has ended.
    fn deliver<R: Replica>(&mut self, client: &mut Client<R>) -> Result<(), Disconnect> {
        let Some(link) = self.link.get() else { return Ok(()) };
        let link = link.as_ref().map_err(Disconnect::clone)?;
        for incoming in std::iter::from_fn(|| link.receive()).take(MAX_WAITING) {
            match incoming {
                Incoming::Setup(loaded) => client.receive_setup(loaded.join().unwrap_or(Err(Disconnect::Malformed))),
                Incoming::Message(bytes) => {
                    if let Some(job) = client.receive_message_deferring(&bytes) {
                        self.job = Some(super::spawn(|| job.run())?);
                    }
                }
                Incoming::Datagram(bytes) => client.receive_datagram(&bytes),
                Incoming::Ended(reason) => return Err(reason),
                Incoming::Lost(error) => return Err(self.route.explain(error)),
            }
        }
        Ok(())
    }

    fn follow(&mut self, address: &str, from: SocketAddr) {
        let (route, traffic) = (self.shared.route.onward(address, from), self.traffic());
        let next = Dialer(self.shared.clone()).dial_over(route.into(), &self.identity);
        *self = Self { hops: self.hops + 1, earlier_bytes: (traffic.bytes_sent, traffic.bytes_received), ..next };
    }

    fn send_messages<R: Replica>(&mut self, client: &mut Client<R>) {
        while let Some(link) = self.link()
            && let Some(message) = client.take_message()
        {
            link.send_message(message);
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

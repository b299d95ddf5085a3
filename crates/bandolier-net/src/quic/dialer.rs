//! The client's end.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bandolier_dat::printable;
use bytes::Bytes;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{ConnectionError, TransportErrorCode, VarInt};
use tokio::sync::{mpsc, oneshot};

use super::gate::CONNECTIONS_PER_MINUTE;
use super::plumbing::{ALPN, SERVER_NAME, Socket, crypto, read_message, transport, write_message};
use super::{Error, Identity, Pins, Traffic};
use crate::wire::setup::Setup;
use crate::{Client, Disconnect, Goodbye, MAX_SERVER_MESSAGE, Replica};

/// How long a server has to answer at all.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Packets that wait for [`Connection::receive`]. Beyond that the server has to hold them, and in the end gives up.
const MAX_WAITING: usize = 1024;

/// A socket from which to connect to one server, any number of times.
#[derive(Clone, Debug)]
pub struct Dialer {
    socket: Arc<Socket>,
    route: Route,
}

#[derive(Clone, Debug)]
struct Route {
    /// The host as it was given, with its port: what the server's key is pinned under.
    name: String,
    address: SocketAddr,
    pins: Pins,
    endpoint: quinn::Endpoint,
}

/// One connection, which carries one [`Client`]. Dropping it leaves the game.
#[derive(Debug)]
pub struct Connection {
    login: Option<oneshot::Sender<Vec<u8>>>,
    incoming: mpsc::Receiver<Incoming>,
    quic: Arc<OnceLock<quinn::Connection>>,
    _socket: Arc<Socket>,
}

#[derive(Debug)]
enum Incoming {
    Setup(Box<Result<Setup, Disconnect>>),
    Message(Vec<u8>),
    Datagram(Bytes),
    Ended(Disconnect),
}

impl Dialer {
    /// Looks up `server`: a host name or an IP address, with a port or else [`DEFAULT_PORT`](super::DEFAULT_PORT).
    pub fn new(server: &str, pins: Pins) -> Result<Self, Error> {
        let name = super::full_address(server);
        let located = |cause| Error::Address { address: printable(&name).into_owned(), cause };
        // Servers listen on IPv4 unless told otherwise, and `localhost` often lists IPv6 first.
        let address = name.to_socket_addrs().map_err(located)?.min_by_key(SocketAddr::is_ipv6);
        let address = address.ok_or_else(|| located(io::ErrorKind::NotFound.into()))?;
        let local = match address.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = Socket::bind(SocketAddr::new(local, 0), None, Goodbye::Left.to_string())?;
        Ok(Self { route: Route { name, address, pins, endpoint: socket.endpoint.clone() }, socket: Arc::new(socket) })
    }

    /// Starts connecting as `identity`. Success and failure both show in the client that is given to the connection.
    pub fn dial(&self, identity: &Identity) -> Connection {
        let (login, logged_in) = oneshot::channel();
        let (deliver, incoming) = mpsc::channel(MAX_WAITING);
        let quic = Arc::<OnceLock<_>>::default();
        let (route, identity, shared) = (self.route.clone(), identity.clone(), quic.clone());
        self.socket.runtime.spawn(async move {
            let reason = match route.connect().await {
                Ok(connection) => {
                    let connection = shared.get_or_init(|| connection);
                    tokio::select! {
                        _ = converse(connection, &identity, logged_in, &deliver) => {}
                        () = deliver.closed() => {}
                    }
                    let reason = connection.close_reason().map_or(Disconnect::Malformed, |error| route.explain(error));
                    connection.close(VarInt::default(), b"");
                    reason
                }
                Err(reason) => reason,
            };
            _ = deliver.send(Incoming::Ended(reason)).await;
        });
        Connection { login: Some(login), incoming, quic, _socket: self.socket.clone() }
    }
}

impl Route {
    async fn connect(&self) -> Result<quinn::Connection, Disconnect> {
        let failed =
            |cause: &dyn std::fmt::Display| Disconnect::transport(format!("can't connect to {}: {cause}", self.name));
        let verifier = Arc::new(self.pins.verifier(&self.name));
        let mut tls = rustls::ClientConfig::builder_with_provider(crypto().into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(|error| failed(&error))?
            .dangerous()
            .with_custom_certificate_verifier(verifier.clone())
            .with_no_client_auth();
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let mut config =
            quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(|error| failed(&error))?));
        config.transport_config(transport(0, 1 << 20));

        let connecting =
            self.endpoint.connect_with(config, self.address, SERVER_NAME).map_err(|error| failed(&error))?;
        let outcome = tokio::time::timeout(CONNECT_TIMEOUT, connecting).await;
        match (outcome, verifier.pinned, verifier.seen.get().copied()) {
            (_, Some(pinned), Some(seen)) if pinned != seen => {
                Err(Disconnect::transport(self.pins.changed(&self.name, pinned, seen)))
            }
            (Ok(Ok(connection)), _, Some(seen)) => {
                self.pins.accept(&self.name, seen).map_err(Disconnect::transport)?;
                Ok(connection)
            }
            (Ok(Ok(_)), _, None) => Err(failed(&"it showed no certificate")),
            (Ok(Err(ConnectionError::ConnectionClosed(close))), ..)
                if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
            {
                Err(failed(&format_args!(
                    "it is too busy, or has had {CONNECTIONS_PER_MINUTE} connections from this address; try again in a \
                     minute"
                )))
            }
            (Ok(Err(error)), ..) => Err(self.explain(error)),
            (Err(_), ..) => Err(failed(&"no answer; is a server running there, and is its UDP port open?")),
        }
    }

    fn explain(&self, error: ConnectionError) -> Disconnect {
        match error {
            ConnectionError::ApplicationClosed(close) => Disconnect::closed(&String::from_utf8_lossy(&close.reason)),
            error => Disconnect::transport(format!(
                "lost the connection to {}: {}",
                self.name,
                printable(&error.to_string())
            )),
        }
    }
}

/// Returns when the connection has failed or the server has broken the protocol.
async fn converse(
    connection: &quinn::Connection,
    identity: &Identity,
    login: oneshot::Receiver<Vec<u8>>,
    deliver: &mpsc::Sender<Incoming>,
) -> Option<()> {
    let (mut send, mut receive) = connection.open_bi().await.ok()?;
    write_message(&mut send, &identity.prove(connection)?).await.ok()?;
    write_message(&mut send, &login.await.ok()?).await.ok()?;
    let messages = async {
        let setup = read_message(&mut receive, MAX_SERVER_MESSAGE).await.ok()?;
        // A large catalog takes seconds to load, which neither the game's thread nor the socket's can spare.
        let setup = tokio::task::spawn_blocking(move || Setup::load(&setup)).await.ok()?;
        deliver.send(Incoming::Setup(setup.into())).await.ok()?;
        loop {
            let message = read_message(&mut receive, MAX_SERVER_MESSAGE).await.ok()?;
            deliver.send(Incoming::Message(message)).await.ok()?;
        }
    };
    let datagrams = async {
        while let Ok(datagram) = connection.read_datagram().await {
            _ = deliver.try_send(Incoming::Datagram(datagram));
        }
    };
    tokio::select! {
        biased;
        ended = messages => ended,
        () = datagrams => None,
    }
}

impl Connection {
    /// Hands the client everything that has arrived, or the reason why nothing more will.
    pub fn receive<R: Replica>(&mut self, client: &mut Client<R>) {
        if let Some((sender, login)) = self.login.take().zip(client.take_message()) {
            _ = sender.send(login);
        }
        for incoming in std::iter::from_fn(|| self.incoming.try_recv().ok()).take(MAX_WAITING) {
            match incoming {
                Incoming::Setup(setup) => client.receive_setup(*setup),
                Incoming::Message(bytes) => client.receive_message(&bytes),
                Incoming::Datagram(bytes) => client.receive_datagram(&bytes),
                Incoming::Ended(reason) => client.end(reason),
            }
        }
        if client.ended().is_some() {
            self.incoming.close();
        }
    }

    /// Runs one [`Client::tick`] and sends its datagram.
    pub fn tick<R: Replica>(&mut self, client: &mut Client<R>) {
        if let Some((datagram, quic)) = client.tick().zip(self.quic.get()) {
            // A connection that has failed says so through `receive`.
            _ = quic.send_datagram(Bytes::copy_from_slice(datagram));
        }
    }

    /// What has passed over it so far.
    pub fn traffic(&self) -> Traffic {
        self.quic.get().map(Traffic::of).unwrap_or_default()
    }
}

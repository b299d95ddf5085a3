//! Finding a server: looking its name up, racing its addresses, and checking its key against the pin.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bandolier::support::printable;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{Connection, ConnectionError, Endpoint, TransportErrorCode};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::Pins;
use super::pins::Fingerprint;
use super::rate_limit::CONNECTIONS_PER_MINUTE;
use super::socket::{self, ALPN, SERVER_NAME};
use crate::Disconnect;

/// How long each address has to answer at all.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The head start that each address has on the next, as RFC 8305 recommends.
const HEAD_START: Duration = Duration::from_millis(250);

#[derive(Debug)]
pub(super) struct Route {
    /// The host as it was given, with its port.
    name: String,
    /// What the server's key is pinned under: its name, or its fleet's.
    pinned_as: String,
    /// `None` if the name is to be looked up.
    addresses: Option<Vec<SocketAddr>>,
    pins: Pins,
    /// By local address. Each is opened when it is first needed, and shared by all connections.
    endpoints: Arc<Mutex<HashMap<IpAddr, Endpoint>>>,
}

/// Why one address failed. Of several, the first in this order says most.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Failure {
    Answered(String),
    Silent,
    NotSent(String),
}

impl Route {
    pub(super) fn new(name: String, addresses: Option<Vec<SocketAddr>>, pins: Pins) -> Self {
        Self { pinned_as: name.clone(), name, addresses, pins, endpoints: Arc::default() }
    }

    /// The same route, to a server of the fleet that has this name or fingerprint.
    pub(super) fn in_fleet(self, fleet: &str) -> Self {
        let pinned_as = format!("{fleet}@");
        let pins = hex::FromHex::from_hex(fleet).map_or(self.pins, |key| Pins::only(&pinned_as, key));
        Self { pinned_as, pins, ..self }
    }

    /// The route to where the server at `from` has transferred a player. Only a server with the same key is trusted there.
    pub(super) fn onward(&self, address: &str, from: SocketAddr) -> Self {
        let on_same_host = address.strip_prefix(':').and_then(|port| port.parse().ok());
        let name = on_same_host
            .map_or_else(|| super::full_address(address), |port| SocketAddr::new(from.ip(), port).to_string());
        let (pinned_as, pins) = (self.pinned_as.clone(), self.pins.clone());
        Self { name, pinned_as, addresses: None, pins, endpoints: self.endpoints.clone() }
    }

    pub(super) fn endpoints(&self) -> MutexGuard<'_, HashMap<IpAddr, Endpoint>> {
        self.endpoints.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Connects to whichever address answers first with the right key.
    pub(super) async fn connect(self: &Arc<Self>) -> Result<Connection, Disconnect> {
        let addresses = self.look_up().await.map_err(|error| Disconnect::transport(self.cannot_connect(error)))?;
        let mut attempts = JoinSet::new();
        for (address, place) in addresses.into_iter().zip(0..) {
            let route = self.clone();
            attempts.spawn(async move {
                sleep(HEAD_START * place).await;
                route.attempt(address).await
            });
        }
        let mut failures = Vec::new();
        while let Some(Ok(outcome)) = attempts.join_next().await {
            match outcome {
                Ok((connection, key)) => {
                    self.pins.accept(&self.pinned_as, key).map_err(Disconnect::transport)?;
                    return Ok(connection);
                }
                Err(failure) => failures.push(failure),
            }
        }
        Err(Disconnect::transport(match failures.into_iter().min() {
            Some(Failure::Answered(words) | Failure::NotSent(words)) => words,
            Some(Failure::Silent) => {
                self.cannot_connect("no answer; is a server running there, and is its UDP port open?")
            }
            None => self.cannot_connect("it has no address"),
        }))
    }

    async fn look_up(&self) -> io::Result<Vec<SocketAddr>> {
        if let Some(addresses) = &self.addresses {
            return Ok(addresses.clone());
        }
        let mut addresses: Vec<_> = tokio::net::lookup_host(&self.name).await?.collect();
        // Servers listen on IPv4 unless told otherwise, and `localhost` often lists IPv6 first.
        addresses.sort_by_key(SocketAddr::is_ipv6);
        Ok(addresses)
    }

    async fn attempt(&self, address: SocketAddr) -> Result<(Connection, Fingerprint), Failure> {
        let not_sent = |cause: &dyn Display| Failure::NotSent(self.cannot_connect(cause));
        let verifier = Arc::new(self.pins.verifier(&self.pinned_as));
        let mut tls = rustls::ClientConfig::builder_with_provider(socket::crypto().into())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(|error| not_sent(&error))?
            .dangerous()
            .with_custom_certificate_verifier(verifier.clone())
            .with_no_client_auth();
        tls.alpn_protocols = vec![ALPN.to_vec()];
        let tls = QuicClientConfig::try_from(tls).map_err(|error| not_sent(&error))?;
        let mut config = quinn::ClientConfig::new(Arc::new(tls));
        config.transport_config(socket::client_settings());

        let endpoint = self.endpoint_for(address).map_err(|error| not_sent(&error))?;
        let connecting = endpoint.connect_with(config, address, SERVER_NAME).map_err(|error| not_sent(&error))?;
        let outcome = timeout(CONNECT_TIMEOUT, connecting).await;
        let words = match (outcome, verifier.pinned, verifier.seen.get().copied()) {
            (_, Some(pinned), Some(seen)) if pinned != seen => self.explain_key(pinned, seen),
            (Ok(Ok(connection)), _, Some(seen)) => return Ok((connection, seen)),
            (Ok(Ok(_)), _, None) => self.cannot_connect("it showed no certificate"),
            (Ok(Err(ConnectionError::ConnectionClosed(close))), ..)
                if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
            {
                self.cannot_connect(format_args!(
                    "it is too busy, or has had {CONNECTIONS_PER_MINUTE} connections from this address; try again in a \
                     minute"
                ))
            }
            (Ok(Err(error)), ..) => self.explain(error).to_string(),
            (Err(_), ..) => return Err(Failure::Silent),
        };
        Err(Failure::Answered(words))
    }

    fn endpoint_for(&self, server: SocketAddr) -> io::Result<Endpoint> {
        let local = match server.ip() {
            // A socket on loopback alone doesn't make a firewall ask for permission.
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let mut endpoints = self.endpoints();
        if let Some(endpoint) = endpoints.get(&local) {
            return Ok(endpoint.clone());
        }
        let endpoint = socket::open(SocketAddr::new(local, 0), None)?;
        endpoints.insert(local, endpoint.clone());
        Ok(endpoint)
    }

    fn explain_key(&self, pinned: Fingerprint, seen: Fingerprint) -> String {
        if self.pinned_as == self.name {
            return self.pins.changed(&self.name, pinned, seen);
        }
        self.cannot_connect(format_args!(
            "that server is not of the fleet of {}: its key is {}, and the fleet's is {}",
            printable(self.pinned_as.trim_end_matches('@')),
            hex::encode(&seen[..8]),
            hex::encode(&pinned[..8])
        ))
    }

    fn cannot_connect(&self, cause: impl Display) -> String {
        format!("can't connect to {}: {cause}", printable(&self.name))
    }

    pub(super) fn explain(&self, error: ConnectionError) -> Disconnect {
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

//! Finding a server: looking its name up, racing its addresses, and checking its key against the pin.

use std::fmt::Display;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use bandolier::support::{IdMap, printable};
use quinn_proto::crypto::rustls::QuicClientConfig;
use quinn_proto::{ClientConfig, ConnectionError, TransportErrorCode};

use super::connect::{Handshake, ServerHandler, ServerLink};
use super::io_thread::Commands;
use super::pins::{Fingerprint, PinVerifier};
use super::rate_limit::CONNECTIONS_PER_MINUTE;
use super::socket::{self, ALPN};
use super::{Identity, Pins};
use crate::Disconnect;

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
        Self { pinned_as: name.clone(), name, addresses, pins }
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
        Self { name, pinned_as, addresses: None, pins }
    }

    /// Connects to whichever address answers first with the right key, and sends it the proof of `identity`.
    ///
    /// It blocks, and gives up early once the connection is no longer wanted.
    pub(super) fn connect(
        &self,
        commands: &Arc<Commands<ServerHandler>>,
        identity: &Identity,
        is_wanted: impl Fn() -> bool,
    ) -> Result<ServerLink, Disconnect> {
        let cannot_connect = |cause: &dyn Display| Disconnect::transport(self.cannot_connect(cause));
        let mut addresses = self.look_up().map_err(|error| cannot_connect(&error))?.into_iter();
        let ((report, outcomes), mut attempts, mut failures) = (mpsc::channel(), IdMap::default(), Vec::new());
        while is_wanted() && (addresses.len() > 0 || !attempts.is_empty()) {
            if let Some(address) = addresses.next() {
                let verifier = Arc::new(self.pins.verifier(&self.pinned_as));
                let config = client_config(verifier.clone()).map_err(|error| cannot_connect(&error))?;
                let link = ServerLink::connect(commands.clone(), (address, config), identity, report.clone());
                attempts.insert(link.id, (link, verifier));
            }
            let Ok((id, handshake)) = outcomes.recv_timeout(HEAD_START) else { continue };
            let Some((link, verifier)) = attempts.remove(&id) else { continue };
            match self.check(handshake, &verifier) {
                Ok((proof, key)) => {
                    self.pins.accept(&self.pinned_as, key).map_err(Disconnect::transport)?;
                    link.send_message(proof);
                    return Ok(link);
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

    fn look_up(&self) -> io::Result<Vec<SocketAddr>> {
        if let Some(addresses) = &self.addresses {
            return Ok(addresses.clone());
        }
        let mut addresses: Vec<_> = self.name.to_socket_addrs()?.collect();
        // Servers listen on IPv4 unless told otherwise, and `localhost` often lists IPv6 first.
        addresses.sort_by_key(SocketAddr::is_ipv6);
        Ok(addresses)
    }

    /// Returns the client's proof and the server's key, if the handshake succeeded and the key is the right one.
    fn check(&self, handshake: Handshake, verifier: &PinVerifier) -> Result<(Vec<u8>, Fingerprint), Failure> {
        let words = match (handshake, verifier.pinned, verifier.seen.get().copied()) {
            (_, Some(pinned), Some(seen)) if pinned != seen => self.explain_key(pinned, seen),
            (Handshake::Done(proof), _, Some(seen)) => return Ok((proof, seen)),
            (Handshake::Done(_), _, None) => self.cannot_connect("it showed no certificate"),
            (Handshake::Failed(ConnectionError::ConnectionClosed(close)), ..)
                if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
            {
                self.cannot_connect(format_args!(
                    "it is too busy, or has had {CONNECTIONS_PER_MINUTE} connections from this address; try again in a \
                     minute"
                ))
            }
            (Handshake::Failed(error), ..) => self.explain(error).to_string(),
            (Handshake::Unanswered, ..) => return Err(Failure::Silent),
            (Handshake::NotSent(error), ..) => return Err(Failure::NotSent(self.cannot_connect(error))),
        };
        Err(Failure::Answered(words))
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

fn client_config(verifier: Arc<PinVerifier>) -> Result<ClientConfig, Box<dyn std::error::Error>> {
    let mut tls = rustls::ClientConfig::builder_with_provider(socket::crypto().into())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(verifier)
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(socket::client_settings());
    Ok(config)
}

//! The client's side of each connection, on the socket's thread: its handshake, and passing on what the server sends.

use std::collections::VecDeque;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use bandolier::TICK;
use bytes::Bytes;
use quinn_proto::{ClientConfig, ConnectionError};

use super::endpoint::Handler;
use super::framing::{Interrupted, Limit};
use super::goodbye::GoodbyeReceiver;
use super::io_thread::{Command, Commands};
use super::link::{Link, LinkStatus};
use super::{Identity, lock};
use crate::wire::Reader;
use crate::wire::joining::Joining;
use crate::wire::setup::Setup;
use crate::{ConnectionId, Disconnect, Goodbye, MAX_SERVER_MESSAGE};

/// How long each address has to answer at all.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Packets that wait for the game's thread. Beyond that the server has to hold them, and in the end gives up.
pub(super) const MAX_WAITING: usize = 1024;

#[derive(Debug)]
pub(super) enum Incoming {
    /// A large catalog takes seconds to load, which neither the game's thread nor the socket's can spare.
    Setup(JoinHandle<Result<Setup, Disconnect>>),
    Message(Vec<u8>),
    Datagram(Bytes),
    Ended(Disconnect),
    Lost(ConnectionError),
}

/// How a handshake went.
pub(super) enum Handshake {
    /// With the client's proof, to be sent once the server's key has been accepted.
    Done(Vec<u8>),
    Failed(ConnectionError),
    Unanswered,
    NotSent(io::Error),
}

/// A connection to a server, as other threads hold it. Dropping it closes the connection.
pub(super) struct ServerLink {
    pub(super) id: ConnectionId,
    pub(super) status: Arc<LinkStatus>,
    inbox: Arc<Mutex<VecDeque<Incoming>>>,
    commands: Arc<Commands<ServerHandler>>,
}

impl ServerLink {
    /// Starts a handshake, whose outcome goes to `outcomes`.
    pub(super) fn connect(
        commands: Arc<Commands<ServerHandler>>,
        (address, config): (SocketAddr, ClientConfig),
        identity: &Identity,
        outcomes: mpsc::Sender<(ConnectionId, Handshake)>,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = ConnectionId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let this = Self { id, status: LinkStatus::new(address), inbox: Arc::default(), commands };
        let (identity, deadline) = (Box::new(identity.clone()), Instant::now() + CONNECT_TIMEOUT);
        let stage = Stage::Connecting { id, identity, deadline, outcomes: outcomes.clone() };
        let (handler, status) = (ServerHandler { stage, inbox: this.inbox.clone() }, this.status.clone());
        this.commands.send(Command::Run(Box::new(move |endpoint| {
            if let Err(error) = endpoint.connect(id, config, status, handler) {
                _ = outcomes.send((id, Handshake::NotSent(error)));
            }
        })));
        this
    }

    /// The next thing that has arrived. Nothing passes a setup that is still loading.
    pub(super) fn receive(&self) -> Option<Incoming> {
        lock(&self.inbox).pop_front_if(|next| !matches!(next, Incoming::Setup(loading) if !loading.is_finished()))
    }

    pub(super) fn send_message(&self, message: Vec<u8>) {
        self.commands.send(Command::Message(self.id, message.into()));
    }

    pub(super) fn close(&self) {
        self.commands.send(Command::Close(self.id, Goodbye::Left));
    }

    pub(super) fn send_datagram(&self, datagram: &[u8]) {
        self.commands.send(Command::Datagram(self.id, Bytes::copy_from_slice(datagram)));
    }
}

impl Drop for ServerLink {
    fn drop(&mut self) {
        self.close();
    }
}

impl std::fmt::Debug for ServerLink {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ServerLink").field("status", &self.status).finish_non_exhaustive()
    }
}

/// What a client does with its server.
pub(super) struct ServerHandler {
    stage: Stage,
    inbox: Arc<Mutex<VecDeque<Incoming>>>,
}

enum Stage {
    Connecting {
        id: ConnectionId,
        identity: Box<Identity>,
        deadline: Instant,
        outcomes: mpsc::Sender<(ConnectionId, Handshake)>,
    },
    Open {
        has_setup: bool,
        goodbye: GoodbyeReceiver,
    },
    Closed,
}

impl Handler for ServerHandler {
    fn poll(&mut self, link: &mut Link, now: Instant) {
        match &mut self.stage {
            Stage::Connecting { id, identity, deadline, outcomes } => {
                let outcome = match link.lost.take() {
                    Some(error) => Handshake::Failed(error),
                    None if link.quic.is_handshaking() && now < *deadline => return link.alarm = Some(*deadline),
                    None => identity.prove(&link.quic).map_or(Handshake::Unanswered, Handshake::Done),
                };
                let is_done = matches!(outcome, Handshake::Done(_));
                _ = outcomes.send((*id, outcome));
                (self.stage, link.alarm) =
                    (Stage::Open { has_setup: false, goodbye: GoodbyeReceiver::default() }, None);
                if !is_done {
                    self.close(link, &Goodbye::Left, now);
                }
            }
            Stage::Open { has_setup, goodbye } => {
                let fault = forward(link, has_setup, &self.inbox, now).err();
                let reason = goodbye.poll(link).or(fault).map(Incoming::Ended);
                if let Some(end) = reason.or_else(|| link.lost.take().map(Incoming::Lost)) {
                    lock(&self.inbox).push_back(end);
                    self.close(link, &Goodbye::Left, now);
                }
            }
            Stage::Closed => {}
        }
    }

    fn close(&mut self, link: &mut Link, reason: &Goodbye, now: Instant) {
        link.close(reason, now);
        self.stage = Stage::Closed;
    }
}

/// Passes on messages and then datagrams, so that a snapshot doesn't overtake the update that shares its packet.
fn forward(
    link: &mut Link,
    has_setup: &mut bool,
    inbox: &Mutex<VecDeque<Incoming>>,
    now: Instant,
) -> Result<(), Disconnect> {
    link.alarm = None;
    while link.may_read() {
        if lock(inbox).len() >= MAX_WAITING {
            link.alarm = Some(now + TICK);
            break;
        }
        let incoming = match link.read_message(Limit::RefuseOver(MAX_SERVER_MESSAGE)) {
            Ok(message) if !*has_setup && Reader(&message).read() == Ok(Joining::Setup) => {
                *has_setup = true;
                let load = move || {
                    let mut reader = Reader(&message);
                    _ = reader.read::<Joining>();
                    Setup::load(reader)
                };
                Incoming::Setup(super::spawn(load)?)
            }
            Ok(message) => Incoming::Message(message),
            // After a reset, the server's goodbye or the connection's own error says why.
            Err(Interrupted::Pending | Interrupted::Reset) => break,
            Err(Interrupted::Finished | Interrupted::TooLong) => return Err(Disconnect::Malformed),
        };
        lock(inbox).push_back(incoming);
    }
    while let Some(datagram) = link.quic.datagrams().recv() {
        let mut inbox = lock(inbox);
        if inbox.len() < MAX_WAITING {
            inbox.push_back(Incoming::Datagram(datagram));
        }
    }
    Ok(())
}

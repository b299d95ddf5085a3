//! The client's half: logging in, and then a [`Session`].

mod frames;
mod mirror;
mod playback;
mod projectiles;
mod receive;
mod session;

use std::sync::Arc;
use std::time::Duration;

use bandolier::items::Catalog;
use bandolier::predict::Predictor;
use bandolier::{Rules, TICK};
use bandolier_world::World;

pub use self::mirror::RemotePlayer;
pub use self::projectiles::ShownProjectile;
pub use self::session::{Session, Stats};
use crate::wire::messages::{GREETING, Setup, Welcome};
use crate::wire::{self, Malformed, Reader};
use crate::{Login, MAX_DATAGRAM, MAX_SERVER_MESSAGE, PROTOCOL_VERSION, Replica};

/// One connection to a server, with no I/O of its own.
///
/// Send its [`take_message`](Self::take_message) and hand it whatever arrives. Every
/// [`tick_interval`](Self::tick_interval), call [`tick`](Self::tick) and send the datagram that it returns.
#[derive(Debug)]
pub struct Client<R: Replica = World> {
    login: Option<Login>,
    stage: Stage<R>,
    messages_read: u64,
    datagram: Vec<u8>,
}

#[derive(Debug)]
enum Stage<R: Replica> {
    AwaitingSetup,
    AwaitingWelcome(Box<(Arc<Catalog>, Rules, R)>),
    AwaitingState(Box<Session<R>>),
    Playing(Box<Session<R>>),
    Ended(Disconnect),
}

/// Why a client is no longer connected. It prints as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Disconnect {
    /// The server refused the login or ended the connection, in these words.
    #[error("the server closed the connection: {0}")]
    Closed(String),
    /// The transport could not make or keep the connection.
    #[error("{0}")]
    Transport(String),
    /// The server sent bytes that no honest one would.
    #[error("the server sent something that this client does not understand")]
    Malformed,
}

impl Disconnect {
    /// The server's own words, made safe to print.
    pub fn closed(reason: &str) -> Self {
        Self::Closed(reason.chars().filter(|&c| !crate::is_unprintable(c)).take(200).collect())
    }
}

impl<R: Replica> Client<R> {
    /// A client that is about to log in.
    pub fn new(login: Login) -> Self {
        const { crate::host::check_sizes::<R>() };
        Self { login: Some(login), stage: Stage::AwaitingSetup, messages_read: 0, datagram: Vec::new() }
    }

    /// The next reliable message to send, if there is one.
    pub fn take_message(&mut self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        wire::write(&mut bytes, &(GREETING, PROTOCOL_VERSION, self.login.take()?));
        Some(bytes)
    }

    /// Takes a reliable message from the server.
    pub fn receive_message(&mut self, bytes: &[u8]) {
        self.messages_read += 1;
        let stage = std::mem::replace(&mut self.stage, Stage::AwaitingSetup);
        self.stage = stage.after(bytes).unwrap_or(Stage::Ended(Disconnect::Malformed));
    }

    /// Takes a datagram from the server.
    pub fn receive_datagram(&mut self, bytes: &[u8]) {
        if let Stage::AwaitingState(session) | Stage::Playing(session) = &mut self.stage
            && (bytes.len() > MAX_DATAGRAM || session.receive_snapshot(Reader(bytes)).is_err())
        {
            self.end(Disconnect::Malformed);
        }
    }

    /// Notes that the connection has ended. The first reason stands.
    pub fn end(&mut self, reason: Disconnect) {
        if self.ended().is_none() {
            self.stage = Stage::Ended(reason);
        }
    }

    /// Why the connection ended, once it has.
    pub fn ended(&self) -> Option<&Disconnect> {
        if let Stage::Ended(reason) = &self.stage { Some(reason) } else { None }
    }

    /// The game, from when the server has described the player's surroundings until the connection ends.
    pub fn session(&self) -> Option<&Session<R>> {
        if let Stage::Playing(session) = &self.stage { Some(session) } else { None }
    }

    /// The same, for giving input.
    pub fn session_mut(&mut self) -> Option<&mut Session<R>> {
        if let Stage::Playing(session) = &mut self.stage { Some(session) } else { None }
    }

    /// Makes an input frame of what was submitted, predicts it, and moves everything else on by a tick.
    ///
    /// Returns the datagram to send, once there is a session.
    pub fn tick(&mut self) -> Option<&[u8]> {
        let Stage::Playing(session) = &mut self.stage else { return None };
        session.tick();
        session.write_inputs(self.messages_read, &mut self.datagram);
        Some(&self.datagram)
    }

    /// The real time until the next tick: within 4% of [`TICK`], so that inputs reach the server just in time.
    pub fn tick_interval(&self) -> Duration {
        self.session().map_or(TICK, Session::tick_interval)
    }
}

impl<R: Replica> Stage<R> {
    fn after(self, message: &[u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(message);
        Ok(match self {
            Self::Ended(_) => self,
            _ if message.len() > MAX_SERVER_MESSAGE => return Err(Malformed),
            Self::AwaitingSetup => {
                let Setup { items, rules, map } = reader.read_sane(0)?;
                reader.finish()?;
                let count = items.len();
                let (catalog, _warnings) = Catalog::from_sources(items);
                if catalog.len() != count {
                    return Err(Malformed);
                }
                let rules = Rules::from_toml(&rules).map_err(|_| Malformed)?;
                Self::AwaitingWelcome(Box::new((catalog.into(), rules, R::from_map(map))))
            }
            Self::AwaitingWelcome(setup) => {
                let Welcome { player, account } = reader.read()?;
                reader.finish()?;
                let (catalog, rules, world) = *setup;
                let predictor = Predictor::new(catalog, rules, player, account);
                Self::AwaitingState(Box::new(Session::new(predictor, world)))
            }
            Self::AwaitingState(mut session) | Self::Playing(mut session) => {
                session.receive_update(reader)?;
                Self::Playing(session)
            }
        })
    }
}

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
use bandolier_dat::printable;
use bandolier_world::World;

pub use self::mirror::RemotePlayer;
pub use self::projectiles::ShownProjectile;
pub use self::session::{Session, Stats};
use crate::wire::messages::Welcome;
use crate::wire::setup::Setup;
use crate::wire::{Malformed, Reader};
use crate::{Goodbye, Login, MAX_DATAGRAM, MAX_SERVER_MESSAGE, Replica};

const MAX_QUOTED_CHARS: usize = 500;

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
    /// The server refused the login or ended the connection.
    #[error("the server closed the connection: {reason}")]
    #[non_exhaustive]
    Closed {
        /// The server's own words, made safe to print.
        reason: String,
    },
    /// The transport could not make or keep the connection.
    #[error("{cause}")]
    #[non_exhaustive]
    Transport {
        /// What went wrong, as a whole sentence.
        cause: String,
    },
    /// The server's items or rules don't load here, as when it runs a modified build.
    #[error("this client can't load what the server plays with: {cause}")]
    #[non_exhaustive]
    Incompatible {
        /// The first fault.
        cause: String,
    },
    /// The server sent bytes that no honest one would.
    #[error("the server sent something that this client does not understand")]
    Malformed,
    /// The server asks the client to connect elsewhere. Whether to follow is the game's choice.
    #[error("the game continues on the server at {address}")]
    #[non_exhaustive]
    Redirected {
        /// A host and perhaps a port, in the server's own words, made safe to print.
        address: String,
    },
}

impl From<&Goodbye> for Disconnect {
    /// What a client makes of a server's reason.
    fn from(reason: &Goodbye) -> Self {
        match reason {
            Goodbye::Redirected(address) => Self::redirected(address),
            _ => Self::closed(&reason.to_string()),
        }
    }
}

impl Disconnect {
    /// For a transport whose server has closed the connection in these words.
    pub fn closed(reason: &str) -> Self {
        Self::Closed { reason: quote(reason) }
    }

    /// For a transport whose server has closed the connection with [`Goodbye::Redirected`].
    pub fn redirected(address: &str) -> Self {
        Self::Redirected { address: quote(address) }
    }

    /// For a transport that has failed.
    pub fn transport(cause: impl Into<String>) -> Self {
        Self::Transport { cause: cause.into() }
    }

    pub(crate) fn incompatible(cause: &str) -> Self {
        Self::Incompatible { cause: quote(cause) }
    }
}

/// A server's text, cut short and safe to print.
fn quote(text: &str) -> String {
    printable(&text.chars().take(MAX_QUOTED_CHARS).collect::<String>()).into_owned()
}

impl<R: Replica> Client<R> {
    /// A client that is about to log in.
    pub fn new(login: Login) -> Self {
        const { crate::host::check_sizes::<R>() };
        Self { login: Some(login), stage: Stage::AwaitingSetup, messages_read: 0, datagram: Vec::new() }
    }

    /// The next reliable message to send, if there is one.
    pub fn take_message(&mut self) -> Option<Vec<u8>> {
        Some(self.login.take()?.to_message::<R>())
    }

    /// Takes a reliable message from the server.
    ///
    /// The first one has the server's items, and loading the largest catalog takes a second or two.
    pub fn receive_message(&mut self, bytes: &[u8]) {
        self.messages_read += 1;
        let stage = std::mem::replace(&mut self.stage, Stage::AwaitingSetup);
        self.stage = stage.after(bytes).unwrap_or(Stage::Ended(Disconnect::Malformed));
    }

    /// Takes the first message, which the transport has loaded on another thread.
    #[cfg(feature = "quic")]
    pub(crate) fn receive_setup(&mut self, setup: Result<Setup, Disconnect>) {
        self.messages_read += 1;
        if matches!(self.stage, Stage::AwaitingSetup) {
            self.stage = Stage::after_setup(setup);
        }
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
    fn after_setup(setup: Result<Setup, Disconnect>) -> Self {
        let next = setup.and_then(|setup| {
            let world = R::from_map(setup.map()?);
            Ok(Self::AwaitingWelcome(Box::new((setup.catalog.into(), setup.rules, world))))
        });
        next.unwrap_or_else(Self::Ended)
    }

    fn after(self, message: &[u8]) -> Result<Self, Malformed> {
        let mut reader = Reader(message);
        Ok(match self {
            Self::Ended(_) => self,
            _ if message.len() > MAX_SERVER_MESSAGE => return Err(Malformed),
            Self::AwaitingSetup => Self::after_setup(Setup::load(message)),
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

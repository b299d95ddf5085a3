//! The client's half: logging in, and then a [`Session`].
//!
//! A session shows three times at once. The player's own body and hand are ahead of the server (`prediction`). Other
//! bodies are a few ticks behind its latest snapshot (`interpolation`). Projectiles are flown forward from the last
//! bounce that it reported (`projectiles`). `receive` applies what arrives to the `mirror`, the copy of the world.

mod disconnect;
mod download;
mod frames;
mod interpolation;
mod mailbox;
mod mirror;
mod prediction;
mod projectiles;
mod receive;
mod session;

use std::sync::Arc;
use std::time::Duration;

use bandolier::items::Catalog;
use bandolier::predict::Predictor;
use bandolier::{Rules, TICK, Useables};
use bandolier_world::World;

pub use self::disconnect::Disconnect;
use self::download::Download;
pub(crate) use self::download::{Job, JobResult};
pub use self::mailbox::ClientMailbox;
pub use self::mirror::RemotePlayer;
pub use self::projectiles::ShownProjectile;
pub use self::session::{Session, Stats};
use crate::asset::Loader;
use crate::wire::joining::Joining;
use crate::wire::messages::Welcome;
use crate::wire::setup::Setup;
use crate::wire::{Malformed, Reader};
use crate::{AssetCache, Login, MAX_DATAGRAM, MAX_SERVER_MESSAGE, Protocol, Replica};

/// One connection to a server, with no I/O of its own.
///
/// Hand it whatever arrives, and send whatever [`take_message`](Self::take_message) gives. Every
/// [`tick_interval`](Self::tick_interval), call [`tick`](Self::tick) and send the datagram that it returns.
#[derive(Debug)]
pub struct Client<R: Replica = World> {
    login: Vec<u8>,
    is_login_sent: bool,
    protocol: Protocol,
    useables: Useables,
    download: Download,
    stage: Stage<R>,
    /// From the setup on.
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

/// How far a [`Client`] has got, for a loading screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Reaching the server, or waiting to be admitted.
    Connecting,
    /// Fetching the server's [`Asset`](crate::Asset).
    #[non_exhaustive]
    Downloading {
        /// Bytes so far.
        received: usize,
        /// Bytes in all.
        total: usize,
    },
    /// Decoding the asset, or waiting for the player's surroundings.
    Loading,
    /// There is a [`session`](Client::session).
    Playing,
    /// The connection has [`ended`](Client::ended).
    Ended,
}

impl<R: Replica> Client<R> {
    /// A client that is about to log in.
    pub fn new(login: Login) -> Self {
        const { crate::host::check_sizes::<R>() };
        Self {
            login: login.to_message::<R>(),
            is_login_sent: false,
            protocol: login.protocol,
            useables: login.useables,
            download: Download::default(),
            stage: Stage::AwaitingSetup,
            messages_read: 0,
            datagram: Vec::new(),
        }
    }

    /// The same client, keeping the server's [`Asset`](crate::Asset) here. With no cache it downloads one each time.
    #[must_use]
    pub fn with_asset_cache(mut self, cache: impl AssetCache) -> Self {
        self.download.cache = Some(Arc::new(cache));
        self
    }

    /// The next reliable message to send, if there is one. Ask after receiving and after each tick.
    pub fn take_message(&mut self) -> Option<Vec<u8>> {
        if !std::mem::replace(&mut self.is_login_sent, true) {
            return Some(self.login.clone());
        }
        self.download.take_message().or_else(|| self.session_mut()?.mailbox.take_message())
    }

    /// Takes a reliable message from the server.
    ///
    /// Before there is a session, one call may take seconds: to load the server's asset, or the largest catalog.
    /// After that, only a reload takes as long as loading its catalog.
    pub fn receive_message(&mut self, bytes: &[u8]) {
        if let Some(job) = self.receive_message_deferring(bytes) {
            self.finish_job(job.run());
        }
    }

    /// The same, but hands back slow work on the asset for another thread, whose result goes to `finish_job`.
    pub(crate) fn receive_message_deferring(&mut self, bytes: &[u8]) -> Option<Job> {
        self.handle_message(bytes).unwrap_or_else(|reason| {
            self.end(reason);
            None
        })
    }

    pub(crate) fn finish_job(&mut self, result: JobResult) {
        if let Err(reason) = self.download.finish_job(result) {
            self.end(reason);
        }
    }

    /// Takes the setup, which a transport may have loaded on another thread.
    pub(crate) fn receive_setup(&mut self, setup: Result<Setup, Disconnect>) {
        if !matches!(self.stage, Stage::AwaitingSetup) {
            return;
        }
        self.messages_read += 1;
        let next = setup.and_then(|setup| {
            let mut world = R::from_map(setup.map()?);
            if let Some(asset) = self.download.finish()? {
                world.set_asset(asset);
            }
            Ok(Stage::AwaitingWelcome(Box::new((setup.catalog.into(), setup.rules, world))))
        });
        self.stage = next.unwrap_or_else(Stage::Ended);
    }

    fn handle_message(&mut self, bytes: &[u8]) -> Result<Option<Job>, Disconnect> {
        let mut reader = Reader(bytes);
        if bytes.len() > MAX_SERVER_MESSAGE {
            return Err(Disconnect::Malformed);
        }
        if matches!(self.stage, Stage::AwaitingSetup) {
            match reader.read().map_err(|Malformed| Disconnect::Malformed)? {
                Joining::Offer(offer) => return self.download.receive_offer(offer, Loader::of::<R>()).map(Some),
                Joining::Chunk => return self.download.receive_chunk(reader.0, Loader::of::<R>()),
                Joining::Setup => self.receive_setup(Setup::load(reader)),
            }
        } else {
            self.messages_read += 1;
            if let Stage::AwaitingState(session) | Stage::Playing(session) = &mut self.stage
                && session.receive_reload(bytes)?
            {
                return Ok(None);
            }
            let stage = std::mem::replace(&mut self.stage, Stage::AwaitingSetup);
            self.stage =
                stage.after(reader, &self.protocol, &self.useables).map_err(|Malformed| Disconnect::Malformed)?;
        }
        Ok(None)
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
            (self.stage, self.download) = (Stage::Ended(reason), Download::default());
        }
    }

    /// Forgets the server, and is about to log in again. A transport calls it as it follows a [transfer](crate::Goodbye::Transferred).
    ///
    /// There is no session until the next server has let the player in, and nothing of the old one holds in the new.
    pub fn start_over(&mut self) {
        let cache = std::mem::take(&mut self.download).cache;
        (self.download.cache, self.stage) = (cache, Stage::AwaitingSetup);
        (self.is_login_sent, self.messages_read) = (false, 0);
    }

    /// Why the connection ended, once it has.
    pub fn ended(&self) -> Option<&Disconnect> {
        if let Stage::Ended(reason) = &self.stage { Some(reason) } else { None }
    }

    /// How far it has got.
    pub fn progress(&self) -> Progress {
        match self.stage {
            Stage::AwaitingSetup => self.download.progress(),
            Stage::AwaitingWelcome(_) | Stage::AwaitingState(_) => Progress::Loading,
            Stage::Playing(_) => Progress::Playing,
            Stage::Ended(_) => Progress::Ended,
        }
    }

    /// The game, from when the server has described the player's surroundings until the connection ends.
    ///
    /// While the player moves to another world of a fleet there is none, and then a new one.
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
    /// The stage after a message that follows the setup.
    fn after(self, mut reader: Reader<'_>, protocol: &Protocol, useables: &Useables) -> Result<Self, Malformed> {
        Ok(match self {
            Self::AwaitingSetup | Self::Ended(_) => self,
            Self::AwaitingWelcome(setup) => {
                let Welcome { player, account } = reader.read()?;
                reader.finish()?;
                let (catalog, rules, world) = *setup;
                let predictor = Predictor::new(catalog, rules, player, account).with_useables(useables);
                Self::AwaitingState(Box::new(Session::new(predictor, world, protocol.clone())))
            }
            Self::AwaitingState(mut session) | Self::Playing(mut session) => {
                session.receive_update(reader)?;
                Self::Playing(session)
            }
        })
    }
}

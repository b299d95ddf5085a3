//! Starting a server from files and an address.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use bandolier_net::quic::{self, DEFAULT_PORT, Identity, Listener};
use bandolier_net::{ConfigError, ServerConfig};

use super::Service;
use super::key::ServerKey;
use crate::backend::Backend;
use crate::{Recorder, RecordingError, Rotation, Simulation, Store, WorldError, WorldOptions, recording};

/// Where a [`Service`] keeps its files, and where it listens.
#[derive(Debug)]
#[non_exhaustive]
pub struct ServiceConfig {
    /// The world file, which is made if there is none.
    pub world: PathBuf,
    /// By default only this machine can connect, on [`DEFAULT_PORT`]. With port 0 the system picks one.
    pub listen: SocketAddr,
    /// The server's secret key, which is made on first use: by default `bandolier.key`, beside the world.
    pub key: Option<PathBuf>,
    /// Where to record the match. An earlier recording there is [set aside](Recorder::set_aside).
    pub record: Option<PathBuf>,
    /// When the recording goes on in a new file. By default it never does.
    pub rotation: Rotation,
    /// The netcode's settings, with the game's own messages.
    pub server: ServerConfig,
    /// What the world is opened with. By default it gets the game's rules and economy key.
    pub options: Option<WorldOptions>,
    /// In a fleet, the address that other servers send clients to. By default it is the one that was bound or, if that is
    /// `0.0.0.0`, this port on whichever host a client is connected to.
    pub advertise: Option<String>,
}

impl ServiceConfig {
    /// The defaults, for a world at this path.
    pub fn new(world: impl Into<PathBuf>) -> Self {
        let listen = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), DEFAULT_PORT);
        Self {
            world: world.into(),
            listen,
            key: None,
            record: None,
            rotation: Rotation::default(),
            server: ServerConfig::default(),
            options: None,
            advertise: None,
        }
    }
}

/// Why a server can't start. It prints as a sentence that names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The netcode's settings can't work.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The key can't be read or written.
    #[error(transparent)]
    Key(quic::Error),
    /// The address can't be bound.
    #[error("can't listen on {0}")]
    Listen(quic::Error),
    /// The world at this path was refused.
    #[error("can't open the world {path}: {cause}", path = .0.display(), cause = .1)]
    World(PathBuf, WorldError),
    /// A recording can't be made at this path.
    #[error("can't record to {path}: {cause}", path = .0.display(), cause = .1)]
    Recording(PathBuf, RecordingError),
}

impl<G: Simulation> Service<G> {
    /// Opens a game's world, or makes it from `game`, and listens for clients over QUIC.
    ///
    /// # Errors
    ///
    /// If a file or the address can't be used. An address in use or a bad world leaves every file as it was.
    pub fn open(mut game: G, config: ServiceConfig) -> Result<Self, StartError> {
        let ServiceConfig { world, listen, key, record, rotation, server, options, .. } = config;
        let refused = |cause| StartError::World(world.clone(), cause);
        server.validate()?;
        if !world.with_file_name(".").is_dir() {
            return Err(refused(io::Error::new(io::ErrorKind::NotFound, "its folder doesn't exist").into()));
        }
        let key =
            ServerKey::find(key.unwrap_or(world.with_file_name("bandolier.key")), &world).map_err(StartError::Key)?;
        let listener = Listener::bind(listen, &key.identity).map_err(StartError::Listen)?;

        let options = options.unwrap_or_else(|| WorldOptions::of(game.engine()));
        let mut store = Store::open_game_with(&world, &mut game, options).map_err(refused)?;
        let is_new = store.is_new();
        key.keep(store.records(), is_new).map_err(StartError::Key)?;
        log_world(&world, &game, &store);
        Self::start(game, store, listener, (record, rotation), server)
    }

    /// The same for a world of a fleet, which needs no disk. `backend` is a `bandolier_fleet::DatabaseWorld`.
    ///
    /// The config's `world` and `key` are not used.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open), and if the database can't be reached, or a living server has the world.
    pub fn open_in(
        mut backend: impl Backend + 'static,
        mut game: G,
        config: ServiceConfig,
    ) -> Result<Self, StartError> {
        let ServiceConfig { listen, record, rotation, server, options, advertise, .. } = config;
        let name = PathBuf::from(backend.world());
        let refused = |cause| StartError::World(name.clone(), cause);
        server.validate()?;
        let seed = backend.key(Identity::generate().map_err(StartError::Key)?.seed());
        let identity = Identity::from_seed(seed.map_err(|error| refused(error.into()))?);
        let listener = Listener::bind(listen, &identity).map_err(StartError::Listen)?;

        let options = options.unwrap_or_else(|| WorldOptions::of(game.engine()));
        let store = Store::open_in(backend, &mut game, options).map_err(refused)?;
        log_world(&name, &game, &store);
        let bound = listener.local_addr();
        let mut service = Self::start(game, store, listener, (record, rotation), server)?;
        let own = if bound.ip().is_unspecified() { format!(":{}", bound.port()) } else { bound.to_string() };
        let address = advertise.unwrap_or(own);
        tracing::info!(fingerprint = identity.fingerprint(), "its fleet sends players to {address:?}");
        service.advertise(&address);
        Ok(service)
    }

    fn start(
        mut game: G,
        store: Store<G>,
        listener: Listener,
        (record, rotation): (Option<PathBuf>, Rotation),
        server: ServerConfig,
    ) -> Result<Self, StartError> {
        let start_recording = |path: PathBuf| {
            start_recording(&path, &mut game, &store)
                .map(|it| it.rotating(rotation))
                .map_err(|cause| StartError::Recording(path, cause))
        };
        let (recorder, address) = (record.map(start_recording).transpose()?, Some(listener.local_addr()));
        Ok(Self { address, ..Self::from_parts(game, Some(store), recorder, listener, server) })
    }

    /// The address that [`open`](Self::open) bound, with the port that the system chose.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.address
    }
}

fn log_world<G: Simulation>(path: &Path, game: &G, store: &Store<G>) {
    if store.is_new() {
        tracing::info!("made the world {path:?}");
    } else {
        let (now, seats) = (game.engine().now(), game.engine().players().count());
        tracing::info!(players = seats, "opened the world {path:?} at tick {now}");
    }
    let things = store.things_awaiting_items();
    if things > 0 {
        tracing::warn!(
            "{things} of its things must wait for items that are missing or changed: `bandolier world` lists them"
        );
    }
}

fn start_recording<G: Simulation>(path: &Path, game: &mut G, store: &Store<G>) -> Result<Recorder<G>, RecordingError> {
    if let Some(earlier) = recording::set_aside(path)? {
        tracing::info!("the earlier recording is now {earlier:?}");
    }
    Recorder::create_for(path, game, store.names())
}

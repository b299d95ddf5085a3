//! The real transport: QUIC, with a key pair for each player and servers pinned on first use.
//!
//! Sockets run on a thread of their own. The caller needs no async runtime, and nothing here blocks a tick. That thread
//! serves all of a listener's or a dialer's connections in batches, and their acknowledgements ride on the game's packets.
//!
//! ```
//! use bandolier::items::Catalog;
//! use bandolier::{Rules, TICK};
//! use bandolier_net::quic::{Dialer, Identity, Listener, Pins};
//! use bandolier_net::{Client, Login, Server, ServerConfig};
//! use bandolier_world::Game;
//!
//! let mut game = Game::new(Catalog::starter(), Rules::standard());
//! let mut server = Server::new(&game, ServerConfig::default());
//! let mut listener = Listener::bind("127.0.0.1:0".parse()?, &Identity::generate()?)?;
//!
//! let dialer = Dialer::new(&listener.local_addr().to_string(), Pins::in_memory())?;
//! let mut connection = dialer.dial(&Identity::generate()?);
//! let mut client: Client = Client::new(Login::new("Ash"));
//!
//! while client.session().is_none() {
//!     listener.receive(&mut server);
//!     server.feed(&mut game);
//!     game.tick();
//!     server.publish(&game, &mut listener);
//!
//!     connection.receive(&mut client);
//!     connection.tick(&mut client);
//!     assert_eq!(client.ended(), None);
//!     std::thread::sleep(TICK);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accept;
mod asset_folder;
mod connect;
mod dialer;
mod endpoint;
mod framing;
mod goodbye;
mod identity;
mod io_thread;
mod link;
mod listener;
mod pins;
mod rate_limit;
mod route;
mod socket;

use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::{fs, io};

pub use asset_folder::AssetFolder;
pub use dialer::{Connection, Dialer};
pub use identity::Identity;
pub use listener::Listener;
pub use pins::Pins;

use crate::Disconnect;
pub use crate::Traffic;

/// The UDP port that is meant when an address has none.
pub const DEFAULT_PORT: u16 = 27_415;

/// Why a key, a file of pins or a socket can't be used. It prints as a sentence that names the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file can't be read or written, or doesn't hold what it should.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// An address is not one, or can't be bound.
    #[error("{address}: {cause}")]
    #[non_exhaustive]
    Address {
        /// The address, as it was given.
        address: String,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// The system has no randomness, thread or folder for settings to give.
    #[error("{cause}")]
    #[non_exhaustive]
    System {
        /// What is missing.
        cause: io::Error,
    },
}

impl Error {
    fn system(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::System { cause: io::Error::other(cause) }
    }
}

/// What these locks guard is valid after any step, so a thread that has panicked leaves it usable.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs a client's slow work, such as looking a name up or loading a level, on a thread that nobody has to wait for.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<JoinHandle<T>, Disconnect> {
    thread::Builder::new().spawn(work).map_err(|error| Disconnect::transport(format!("can't start a thread: {error}")))
}

/// An address as it is looked up and pinned: in lower case, and with its port. A fleet is pinned as `NAME@`.
fn full_address(typed: &str) -> String {
    let address = typed.trim().to_lowercase();
    match address.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => SocketAddr::new(ip, DEFAULT_PORT).to_string(),
        Err(_) if address.contains(':') || address.ends_with('@') => address,
        Err(_) => format!("{address}:{DEFAULT_PORT}"),
    }
}

/// Creates a folder and its parents, which only their owner can enter.
fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// A file in this user's settings folder.
fn settings_file(name: &str) -> Result<PathBuf, Error> {
    let folder = dirs::config_dir().ok_or_else(|| Error::system("this user has no folder for settings"))?;
    Ok(folder.join("bandolier").join(name))
}

//! A server's settings, and its reasons for ending a connection.

use std::fmt;

use bandolier::Ticks;
use bandolier::support::printable;
use sha2::{Digest, Sha256};

use crate::wire::region::VIEW_RADIUS;
use crate::{Login, MAX_CLIENT_MESSAGE, Protocol};

const MAX_NAME_CHARS: usize = 32;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// How a [`Server`](crate::Server) behaves.
#[derive(Clone)]
#[non_exhaustive]
pub struct ServerConfig {
    /// The most players online at once. 1,000 by default.
    pub max_players: usize,
    /// What a login must give, unless this is empty. See [`validate`](Self::validate) for its limit.
    pub password: String,
    /// Metres, from 16 to 4,096, within which a client hears of things; 96 by default.
    ///
    /// It is met to within an eighth, and things up to half as far again are also sent.
    pub view_distance: f32,
    /// The bytes a second that a client should be sent, before the transport's own headers. By default it is 8,800,
    /// which QUIC keeps under 10,000.
    ///
    /// In a crowd, distant characters' poses are sent less often to meet it. Lasting state doesn't give way.
    pub bytes_per_second: usize,
    /// Threads that build clients' packets; 1 by default. The bytes are the same however many there are.
    pub threads: usize,
    /// Whether each login waits for the game's [`answer`](crate::Server::answer). By default all are accepted.
    pub manual_admission: bool,
    /// How long a login waits for that answer before it is turned away; 30 seconds by default.
    pub admission_timeout: Ticks,
    /// The game's name and its own message types, which every login must match.
    pub protocol: Protocol,
    /// How many of one client's own requests the game is given in a second; 20 by default. The rest wait their turn.
    ///
    /// A request counts once for every 125 bytes that it starts.
    pub requests_per_second: u32,
    /// The bytes a second in which the game's [`Asset`](crate::Asset) is sent, to all joining clients together; 10 MB
    /// by default. Keep it below the server's uplink, or those who are playing will feel a download.
    pub asset_bytes_per_second: usize,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            max_players: 1000,
            password: String::new(),
            view_distance: 96.0,
            bytes_per_second: 8800,
            threads: 1,
            manual_admission: false,
            admission_timeout: Ticks(1500),
            protocol: Protocol::default(),
            requests_per_second: 20,
            asset_bytes_per_second: 10_000_000,
        }
    }
}

impl fmt::Debug for ServerConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ServerConfig").field("max_players", &self.max_players).finish_non_exhaustive()
    }
}

/// Why nobody could play on a server with some [`ServerConfig`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The password is over [`Login::MAX_PASSWORD_BYTES`].
    #[error("the password has {bytes} bytes, but a login has room for {}", Login::MAX_PASSWORD_BYTES)]
    #[non_exhaustive]
    PasswordTooLong {
        /// Its length in UTF-8.
        bytes: usize,
    },
}

impl ServerConfig {
    /// Checks for settings that would lock players out. Call it on whatever a server's owner has typed.
    pub fn validate(&self) -> Result<(), ConfigError> {
        let bytes = self.password.len();
        if bytes > Login::MAX_PASSWORD_BYTES { Err(ConfigError::PasswordTooLong { bytes }) } else { Ok(()) }
    }

    pub(super) fn region_width(&self) -> f32 {
        let distance = if self.view_distance.is_nan() { Self::default().view_distance } else { self.view_distance };
        distance.clamp(16.0, 4096.0) / VIEW_RADIUS as f32
    }

    pub(super) fn check(&self, login: &Login) -> Result<(), Goodbye> {
        // Comparing digests keeps the time taken from telling how much of a guess was right.
        if !self.password.is_empty() && Sha256::digest(&self.password) != Sha256::digest(&login.password) {
            return Err(Goodbye::WrongPassword);
        }
        let name = &login.name;
        if name.trim().is_empty() || name.chars().count() > MAX_NAME_CHARS || printable(name) != *name {
            return Err(Goodbye::BadName);
        }
        Ok(())
    }
}

/// Why a connection ends. It prints as the sentence that the client is told.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Goodbye {
    /// The client closed it.
    #[error("the player left")]
    Left,
    /// Nothing arrived for too long.
    #[error("the connection timed out")]
    TimedOut,
    /// The client stopped reading, or reads too slowly to keep up.
    #[error("the client is not keeping up with the server")]
    TooSlow,
    /// The client sent bytes that no honest one would.
    #[error("the client sent something that the server does not understand")]
    Malformed,
    /// The two are releases of Bandolier that speak different protocols.
    #[error(
        "the server is Bandolier {RELEASE} and speaks protocol {server}, but the client speaks {client}: update the {}",
        older(*.server, *.client)
    )]
    #[non_exhaustive]
    Version {
        /// The server's [`PROTOCOL_VERSION`](crate::PROTOCOL_VERSION).
        server: u32,
        /// The client's.
        client: u32,
    },
    /// The two are different releases of the game that is built on Bandolier.
    #[error(
        "the server has version {server} of the game, but the client has {client}: update the {}",
        older(*.server, *.client)
    )]
    #[non_exhaustive]
    GameVersion {
        /// The server's [`Replica::VERSION`](crate::Replica::VERSION).
        server: u32,
        /// The client's.
        client: u32,
    },
    /// The login was over [`MAX_CLIENT_MESSAGE`].
    #[error("the name and password are too long: a login holds {MAX_CLIENT_MESSAGE} bytes")]
    LoginTooLong,
    /// The password was wrong or missing.
    #[error("the password is wrong")]
    WrongPassword,
    /// The name was not acceptable.
    #[error("a name needs 1 to {MAX_NAME_CHARS} characters, none of them a control character or invisible")]
    BadName,
    /// The server has [`max_players`](ServerConfig::max_players) already.
    #[error("the server is full")]
    Full,
    /// The same account logged in again.
    #[error("this player logged in from somewhere else")]
    Replaced,
    /// The server's owner said so.
    #[error("kicked by the server's owner")]
    Kicked,
    /// The server is stopping.
    #[error("the server is shutting down")]
    ShuttingDown,
    /// The game turned the player away, or put them out, in its own words.
    #[error("{0}")]
    Refused(String),
    /// The game sent the player to the server at this address. The client sees
    /// [`Disconnect::Redirected`](crate::Disconnect::Redirected).
    #[error("the game continues on the server at {0}")]
    Redirected(String),
    /// The game did not answer the login within [`admission_timeout`](ServerConfig::admission_timeout).
    #[error("the server took too long to decide on the login; try again")]
    Unanswered,
    /// The client's [`Protocol`] has another name.
    #[error("the server runs the game \"{server}\", and this client is for another")]
    #[non_exhaustive]
    OtherGame {
        /// The name of the server's game.
        server: String,
    },
    /// The two have different types in their [`Protocol`] or their [`Replica`](crate::Replica).
    #[error("the client and the server are builds of the game with different message types: update the older one")]
    OtherTypes,
    /// The client sent more requests than it had credit for, which no honest one would.
    #[error("the client sent too many requests")]
    Flooded,
    /// The two don't [predict](bandolier::Useable::is_predicted) the same useables. See [`Login::with_useables`].
    #[error("the client and the server predict different useables; the server's are: {server}")]
    #[non_exhaustive]
    OtherUseables {
        /// The names and versions of the server's.
        server: String,
    },
    /// The player is in another world of the same fleet, whose server has this address and the same key. A client follows
    /// by itself over QUIC. An address with no host, such as `:27416`, is on the host that the client is connected to.
    #[error("the player is in another world, at {0}")]
    Transferred(String),
}

fn older(server: u32, client: u32) -> &'static str {
    if client < server { "client" } else { "server" }
}

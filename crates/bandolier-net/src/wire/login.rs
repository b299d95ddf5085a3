//! A client's first message: [`GREETING`], the protocol's version, the game's version and hashes, a name and a password.

use std::fmt;

use bandolier::Useables;
use sha2::{Digest, Sha256};

use super::Reader;
use crate::protocol::ProtocolHash;
use crate::{Goodbye, MAX_CLIENT_MESSAGE, PROTOCOL_VERSION, Protocol, Replica};

/// This and the version after it stay the same in every release, so that a mismatch can be refused in words.
const GREETING: [u8; 9] = *b"bandolier";

/// What a client says of itself. Who it is comes from the transport, which has checked its key.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Login {
    /// The name that others see: 1 to 32 characters, none of them a control character or invisible.
    pub name: String,
    /// The server's password, if it has one.
    pub password: String,
    /// The game and its own message types, which must be those of the server.
    pub protocol: Protocol,
    /// The game's own useables. Those that are predicted must be the server's, by name and version.
    pub useables: Useables,
}

impl Login {
    /// The most bytes of password that fit in a login, whatever the name.
    pub const MAX_PASSWORD_BYTES: usize = 850;

    /// A login with no password.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The same login with a password.
    #[must_use]
    pub fn with_password(self, password: impl Into<String>) -> Self {
        Self { password: password.into(), ..self }
    }

    /// The same login, for a game with a name and messages of its own.
    #[must_use]
    pub fn with_protocol(self, protocol: Protocol) -> Self {
        Self { protocol, ..self }
    }

    /// The same login, for a client that [predicts](bandolier::Useable::is_predicted) the game's own useables.
    #[must_use]
    pub fn with_useables(self, useables: Useables) -> Self {
        Self { useables, ..self }
    }

    pub(crate) fn to_message<R: Replica>(&self) -> Vec<u8> {
        let hashes = (self.protocol.hash::<R>(), hash_of(&self.useables));
        super::encode(&(GREETING, PROTOCOL_VERSION, R::VERSION, hashes, &self.name, &self.password))
    }

    /// Reads a login to a server that has this protocol, whose hash is `expected`, and these useables.
    pub(crate) fn from_message<R: Replica>(
        bytes: &[u8],
        protocol: &Protocol,
        expected: ProtocolHash,
        useables: &Useables,
    ) -> Result<Self, Goodbye> {
        let mut reader = read_greeting(bytes)?;
        let fields = reader.read().and_then(|fields| reader.finish().map(|()| fields));
        let (version, (hash, predicted), name, password): (u32, (ProtocolHash, [u8; 8]), _, _) =
            fields.map_err(|_| Goodbye::Malformed)?;
        if hash.game != expected.game {
            Err(Goodbye::OtherGame { server: protocol.name().to_owned() })
        } else if version != R::VERSION {
            Err(Goodbye::GameVersion { server: R::VERSION, client: version })
        } else if hash.types != expected.types {
            Err(Goodbye::OtherTypes)
        } else if predicted != hash_of(useables) {
            Err(Goodbye::OtherUseables { server: list(useables) })
        } else {
            Ok(Self { name, password, protocol: protocol.clone(), useables: useables.predicted() })
        }
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login").field("name", &self.name).finish_non_exhaustive()
    }
}

fn hash_of(useables: &Useables) -> [u8; 8] {
    Sha256::digest(super::encode(&Vec::from_iter(useables.predicted().versions()))).as_chunks().0[0]
}

/// `medkit, pistol (version 2)`.
fn list(useables: &Useables) -> String {
    let describe = |(name, version): (&str, u32)| match version {
        0 => name.to_owned(),
        _ => format!("{name} (version {version})"),
    };
    let names = Vec::from_iter(useables.predicted().versions().map(describe));
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}

/// The version is checked before the length, because another release's login may have any shape and size.
pub(crate) fn read_greeting(message: &[u8]) -> Result<Reader<'_>, Goodbye> {
    let mut reader = Reader(message);
    match reader.read() {
        Ok((GREETING, PROTOCOL_VERSION)) if message.len() > MAX_CLIENT_MESSAGE => Err(Goodbye::LoginTooLong),
        Ok((GREETING, PROTOCOL_VERSION)) => Ok(reader),
        Ok((GREETING, client)) => Err(Goodbye::Version { server: PROTOCOL_VERSION, client }),
        _ => Err(Goodbye::Malformed),
    }
}

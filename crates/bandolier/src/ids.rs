//! The handles by which players, bodies, stacks and projectiles are named.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A player's seat in one [`Engine`](crate::Engine). It stays theirs while they are offline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PlayerId(pub u32);

/// The host's handle for something in its world. A host never gives one handle to two bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId(pub u64);

/// One stack of items, in an inventory, in storage or on the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct StackId(pub u64);

/// A projectile. A client can work out the id of its own throw before the server confirms it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProjectileId {
    /// Who threw it.
    pub thrower: PlayerId,
    /// How many they threw before it.
    pub serial: u32,
}

/// A fire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FireId(pub u64);

/// Players who share their charges, and their locked mannequins and chests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GroupId(pub u64);

impl GroupId {
    /// No group. Players without one share nothing.
    pub const NONE: Self = Self(0);
}

/// A player's lasting identity: a public key, or any 32 bytes that a game chooses. It prints as hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Account(#[serde(with = "crate::hex_bytes")] pub [u8; 32]);

impl Account {
    /// The account of a name, for games and tests that have no keys.
    pub fn named(name: &str) -> Self {
        Self(Sha256::new().chain_update("bandolier account ").chain_update(name).finalize().into())
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Account({self:.8}…)")
    }
}

impl FromStr for Account {
    type Err = ParseKeyError;

    fn from_str(text: &str) -> Result<Self, ParseKeyError> {
        parse_key(text).map(Self)
    }
}

/// The text of an account or a key is not 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected 64 hex digits")]
#[non_exhaustive]
pub struct ParseKeyError;

pub(crate) fn parse_key(text: &str) -> Result<[u8; 32], ParseKeyError> {
    hex::FromHex::from_hex(text.trim()).map_err(|_| ParseKeyError)
}

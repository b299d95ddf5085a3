//! The bytes on the wire. `docs/protocol.md` describes them; any change to them needs a new [`PROTOCOL_VERSION`].

pub(crate) mod brief;
pub(crate) mod inputs;
pub(crate) mod joining;
pub(crate) mod login;
pub(crate) mod messages;
pub(crate) mod pose;
pub(crate) mod region;
mod sanity;
pub(crate) mod setup;

use bandolier::items::Catalog;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A client and a server play together only if this is the same for both. Any release may raise it.
pub const PROTOCOL_VERSION: u32 = 2;

/// The most bytes in a datagram, which QUIC carries unfragmented on any path.
pub const MAX_DATAGRAM: usize = 1100;

/// The most bytes in a message from a client.
pub const MAX_CLIENT_MESSAGE: usize = 1024;

/// The most bytes in a message from the server: twice the largest catalog.
pub const MAX_SERVER_MESSAGE: usize = 2 * Catalog::MAX_BYTES;

/// The peer sent something that no honest one would.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Malformed;

pub(crate) fn write(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("writing to memory should not fail");
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes, value);
    bytes
}

/// Whether every float in a value is finite and not absurd, and every item id is below `items`.
pub(crate) fn is_sane(value: &impl Serialize, items: usize) -> bool {
    sanity::check(value, items).is_ok()
}

/// Takes values off the front of a packet.
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl Reader<'_> {
    pub(crate) fn read<T: DeserializeOwned>(&mut self) -> Result<T, Malformed> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| Malformed)?;
        self.0 = rest;
        Ok(value)
    }

    /// Reads a value whose floats are all finite and whose item ids are all below `items`.
    pub(crate) fn read_sane<T: DeserializeOwned + Serialize>(&mut self, items: usize) -> Result<T, Malformed> {
        self.read_if_sane(items)?.ok_or(Malformed)
    }

    /// Reads a value, and leaves it out if it is unsafe to use: one mistake of a game's must not end a connection.
    pub(crate) fn read_if_sane<T: DeserializeOwned + Serialize>(
        &mut self,
        items: usize,
    ) -> Result<Option<T>, Malformed> {
        Ok(Some(self.read()?).filter(|value| is_sane(value, items)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn finish(self) -> Result<(), Malformed> {
        if self.is_empty() { Ok(()) } else { Err(Malformed) }
    }
}

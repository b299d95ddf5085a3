//! The messages between a login and the welcome.
//!
//! A server with an asset first sends an [`Offer`]. The client answers with an [`AssetReply`], and is sent chunks for as
//! long as it acknowledges them. Once it has loaded the asset, or at once if there is none, it is sent the setup.

use serde::{Deserialize, Serialize};

/// Starts each of the server's messages until the setup.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Joining {
    /// The [`setup`](super::setup) follows.
    Setup,
    Offer(Offer),
    /// The asset's next bytes follow.
    Chunk,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Offer {
    pub(crate) hash: [u8; 32],
    pub(crate) len: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum AssetReply {
    /// The client has this many bytes, and wants the rest.
    Received(usize),
    Loaded,
}

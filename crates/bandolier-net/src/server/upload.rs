//! Sending the asset to one joining client, no faster than it acknowledges.

use crate::Asset;
use crate::wire::joining::{AssetReply, Joining, Offer};
use crate::wire::{self, Malformed};

pub(super) const CHUNK_BYTES: usize = 32 << 10;
/// Bytes that may be unacknowledged, which is all that a stalled client makes the transport hold.
const WINDOW: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Upload {
    pub(super) is_offered: bool,
    sent: usize,
    /// `None` until the client has said that it wants the asset.
    acknowledged: Option<usize>,
}

impl Upload {
    pub(super) fn offer(&mut self, asset: &Asset) -> Vec<u8> {
        self.is_offered = true;
        wire::encode(&Joining::Offer(Offer { hash: asset.hash(), len: asset.bytes().len() }))
    }

    /// Checks a reply. Each must show progress, so that repeating one can't hold off the timeout.
    pub(super) fn receive(&mut self, reply: AssetReply) -> Result<(), Malformed> {
        match reply {
            AssetReply::Received(bytes) if self.is_offered && self.acknowledged < Some(bytes) && bytes <= self.sent => {
                self.acknowledged = Some(bytes);
                Ok(())
            }
            AssetReply::Loaded if self.is_offered => Ok(()),
            _ => Err(Malformed),
        }
    }

    pub(super) fn wants_chunk(&self, asset: &Asset) -> bool {
        self.acknowledged.is_some_and(|acknowledged| self.sent < asset.bytes().len().min(acknowledged + WINDOW))
    }

    pub(super) fn next_chunk(&mut self, asset: &Asset) -> Vec<u8> {
        let rest = &asset.bytes()[self.sent..];
        let chunk = &rest[..rest.len().min(CHUNK_BYTES)];
        self.sent += chunk.len();
        [&wire::encode(&Joining::Chunk), chunk].concat()
    }
}

//! What a client sends each tick: every input frame that the server has not yet acknowledged, oldest first.
//!
//! A datagram is an [`InputHeader`] and then frames until it ends. A frame is a steer, a count and that many inputs.

use bandolier::Command;
use serde::{Deserialize, Serialize};

/// Inputs in one frame. At their largest they fill about half a datagram.
pub(crate) const MAX_FRAME_INPUTS: usize = 32;

/// The number of input frames before one: the first is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Sequence(pub(crate) u64);

impl Sequence {
    pub(crate) fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }

    /// How many frames lie between `earlier` and this one; none if `earlier` is in fact later.
    pub(crate) fn since(self, earlier: Self) -> usize {
        self.0.saturating_sub(earlier.0).try_into().unwrap_or(usize::MAX)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct InputHeader {
    /// The sequence of the first frame in this datagram.
    pub(crate) first: Sequence,
    /// How many messages the client has read, so that the server notices when it stops.
    pub(crate) messages_read: u64,
}

/// What a frame holds besides its steer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Input {
    Command(Command),
    Respawn,
}

impl Input {
    pub(crate) fn is_aim(&self) -> bool {
        matches!(self, Self::Command(Command::Aim(_)))
    }
}

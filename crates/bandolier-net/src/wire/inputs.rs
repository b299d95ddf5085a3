//! What a client sends each tick: every input frame that the server has not yet acknowledged, oldest first.
//!
//! A datagram is an [`InputHeader`] and then frames until it ends. A frame is a steer, a count and that many inputs.

use bandolier::items::{Catalog, UseableKind};
use bandolier::{Command, Millis, Player, TICK, Tick};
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

/// The moment at which a client shows other characters: the server's time, less the time of the frames so far.
///
/// Both run at the same rate, so it seldom changes. It is in steps of a quarter of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ViewTime(i64);

impl ViewTime {
    const STEPS_PER_TICK: f64 = 4.0;

    /// For a frame that is made while the server's tick `shown` is on show.
    pub(crate) fn new(shown: f64, frame: Sequence) -> Self {
        Self(((shown - frame.0 as f64) * Self::STEPS_PER_TICK).round() as i64)
    }

    /// How long before `now` lies what was on show when this frame was made.
    pub(crate) fn lag(self, frame: Sequence, now: Tick) -> Millis {
        let shown = frame.0 as f64 + self.0 as f64 / Self::STEPS_PER_TICK;
        Millis(((now.0 as f64 - shown) * TICK.as_millis() as f64) as u32)
    }
}

/// What a frame holds besides its steer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Input {
    Command(Command),
    Respawn,
    /// It holds for this frame and those after it.
    View(ViewTime),
}

impl Input {
    pub(crate) fn is_aim(&self) -> bool {
        matches!(self, Self::Command(Command::Aim(_)))
    }

    /// Whether it only says where and when the player looks.
    pub(crate) fn is_idle(&self) -> bool {
        self.is_aim() || matches!(self, Self::View(_))
    }
}

/// Whether a player's [`ViewTime`] matters, because what they hold may cast.
pub(crate) fn holds_own_useable(player: &Player, catalog: &Catalog) -> bool {
    player.hand().is_some_and(|hand| matches!(catalog[hand.item()].useable, Some(UseableKind::Other(_))))
}

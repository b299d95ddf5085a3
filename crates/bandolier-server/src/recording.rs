//! Recordings: a starting world, then each tick's inputs, its events and a hash of the state that it led to.

mod files;
mod format;
mod hash;
mod inputs;
mod recorder;
mod replay;
mod start;
mod story;
mod writer;

use std::io;

use bandolier::Tick;
use bandolier_net::{Authority, Replica};

pub(crate) use self::files::set_aside;
pub use self::recorder::{Recorder, Rotation};
pub use self::replay::{Divergence, DivergenceCause, RecordedCommand, Replay};
pub use self::story::Participant;
use crate::WorldError;
use crate::store::Failure;

type SteerOf<G> = <<G as Authority>::Replica as Replica>::Steer;

/// Why a recording can't be written or replayed. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecordingError {
    /// It is some other kind of file.
    #[error("it is not a Bandolier recording")]
    Foreign,
    /// A later release wrote it.
    #[error("it has format version {found}, and this release reads up to version {known}: use a newer release")]
    #[non_exhaustive]
    Newer {
        /// The file's version, or that of the world that it starts with.
        found: u32,
        /// The latest that this release reads.
        known: u32,
    },
    /// It is a recording, but its contents are wrong in the way described.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// A tick came out otherwise than it was recorded, although the simulation is the same.
    #[error("the replay first differs from the match on tick {tick}, at {:.2} s", tick.seconds())]
    #[non_exhaustive]
    Differs {
        /// The first tick whose events or outcome are not the same.
        tick: Tick,
    },
    /// The disk or the system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another [`Recorder`] is writing it.
    #[error("another server is recording to it")]
    InUse,
    /// It is a match of the game with this name.
    #[error("it is a match of another game, {0:?}")]
    OtherGame(String),
}

impl From<Failure> for RecordingError {
    fn from(failure: Failure) -> Self {
        match failure.into() {
            WorldError::Newer { found, known } => Self::Newer { found, known },
            WorldError::Damaged(cause) => Self::Damaged(format!("in its starting world, {cause}")),
            other => Self::Damaged(format!("its starting world can't be read: {other}")),
        }
    }
}

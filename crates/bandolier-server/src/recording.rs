//! Recordings: a starting world, then each tick's inputs, its events and a hash of the state that it led to.

mod format;
mod hash;
mod inputs;
mod recorder;
mod replay;
mod story;

use std::io;
use std::sync::Arc;

use bandolier::items::{Catalog, ItemSource};
use bandolier::{PlayerId, Tick};
use bandolier_world::Game;
use bandolier_world::scenario::Names;

use self::format::Start;
pub use self::recorder::Recorder;
pub use self::replay::{Divergence, DivergenceCause, Replay};
pub use self::story::Participant;
use crate::WorldError;
use crate::rows::restore::restore;
use crate::store::{Failure, file};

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

impl Start {
    /// Events name an item by its place in the list, so all of them have to load.
    fn catalog(&self) -> Result<Catalog, RecordingError> {
        let sources = self.items.iter().map(|(path, text, english)| {
            let source = ItemSource::new(path, text);
            english.iter().fold(source, ItemSource::with_english)
        });
        let catalog = Some(Catalog::from_sources(sources).0).filter(|catalog| catalog.len() == self.items.len());
        catalog.ok_or_else(|| RecordingError::Damaged("some of its items don't load".to_owned()))
    }

    /// The game before its first tick, and the names of its bodies. The live match and its replays all begin here.
    fn game(&self, catalog: &Arc<Catalog>) -> Result<(Game, Names), RecordingError> {
        let damaged = |cause: &str| RecordingError::Damaged(cause.to_owned());
        let snapshot = file::from_bytes(&self.world)?;
        let (mut game, _) = restore(&snapshot, catalog);
        for &seat in &self.online {
            let player =
                game.engine.player(PlayerId(seat)).ok_or_else(|| damaged("it starts with an unknown player"))?;
            let (account, name) = (player.account(), game.name(player.id()).to_owned());
            game.join(account, &name);
        }
        game.engine.discard_pending_events();
        game.log_inputs();
        Ok((game, snapshot.fixed.names()))
    }
}

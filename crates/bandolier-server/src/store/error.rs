//! Why a world can't be opened or saved.

use std::io;
use std::path::PathBuf;

use rusqlite::ErrorCode;

use crate::backend::BackendError;
use crate::rows::columns::Fault;

/// Why a world file was refused, or could not be written. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// It is some other kind of file, or another program's database.
    #[error("it is not a Bandolier world")]
    Foreign,
    /// A later release wrote it.
    #[error("it is a version {found} world, and this release reads up to version {known}: use a newer release")]
    #[non_exhaustive]
    Newer {
        /// The file's version.
        found: u32,
        /// The latest that this release reads.
        known: u32,
    },
    /// It is a world, but its contents are wrong in the way described.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// The rules that it was to have hold a value that no rules file may, so it could not have been opened again.
    #[error("the rules for it can't be saved: {0}")]
    BadRules(String),
    /// Another [`Store`](crate::Store) has it open.
    #[error("another server has it open")]
    InUse,
    /// The disk or the system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is a world of another [`Simulation`](crate::Simulation).
    #[error("it is a world of the game {found:?}, and this server runs {expected:?}")]
    #[non_exhaustive]
    OtherGame {
        /// The name in the file.
        found: String,
        /// The name of the game that opened it.
        expected: &'static str,
    },
    /// The game's [`load`](crate::Simulation::load) has a fault that would have lost what is described.
    #[error("the game's `Simulation::load` is at fault: {0}")]
    NotLoaded(String),
    /// It has no bytes. A new world never is empty, so this one was lost, as by a copy onto a full disk.
    #[error("it is empty: put a backup in its place, or delete it to start a new world")]
    Empty,
    /// Every save is safe, but the latest are only in the `-wal` file, because another program is still reading.
    #[error("another program is reading it, so its last saves are only in its -wal file: keep the two together")]
    StillInLog,
    /// Another file took its place during play. That was left alone, and the game is whole in a new file.
    #[error("another file took its place during play, so the game is in {0:?} instead")]
    SavedElsewhere(PathBuf),
    /// This server may no longer write a fleet's world, for the reason given. The world is as of its last save.
    #[error("this server has lost the world's lease: {0}")]
    LeaseLost(String),
}

impl From<BackendError> for WorldError {
    fn from(error: BackendError) -> Self {
        match error {
            BackendError::Unavailable(cause) => Self::Io(io::Error::other(cause)),
            BackendError::Lost(cause) => Self::LeaseLost(cause),
            BackendError::InUse => Self::InUse,
        }
    }
}

/// A [`WorldError`] inside this crate, where `?` also takes SQLite's errors. That keeps SQLite out of the API.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct Failure(#[from] WorldError);

impl From<Failure> for WorldError {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self(WorldError::Damaged(fault.0))
    }
}

impl From<rusqlite::Error> for Failure {
    fn from(error: rusqlite::Error) -> Self {
        Self(match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => WorldError::Foreign,
            Some(ErrorCode::DatabaseCorrupt) => WorldError::Damaged(error.to_string()),
            Some(ErrorCode::ReadOnly) => {
                WorldError::Io(io::Error::new(io::ErrorKind::PermissionDenied, "it or its folder is read-only"))
            }
            _ => WorldError::Io(io::Error::other(error.to_string())),
        })
    }
}

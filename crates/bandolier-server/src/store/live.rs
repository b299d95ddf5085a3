//! A world file that a server has open: its commits, the length of its log, and whether it is still where it was.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fmt, io, thread};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

use super::claim::{Claim, FileId};
use super::flusher::Flusher;
use super::stamp::Stamp;
use super::{Failure, WorldError, file, schema};

/// On macOS a plain flush stops at the drive's cache, and a power cut in a checkpoint could then tear the file.
pub(super) const DURABILITY: &str = "PRAGMA synchronous = NORMAL; PRAGMA checkpoint_fullfsync = ON;";
/// SQLite makes no checkpoint by itself, and cuts the log's file each time that it starts the log afresh.
const LOGGING: &str = "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 0;";
const BUSY_TIMEOUT: Duration = Duration::from_millis(100);

/// A checkpoint is due when the log is this many times the world's size. Each costs one save a wait for the disk.
const LOG_RATIO: u64 = 8;
/// Bytes of log: the least and the most at which a checkpoint is due.
const LOG_BYTES: (u64, u64) = (1 << 20, 32 << 20);
/// A fault that lasts is logged this often.
pub(super) const REMINDER: Duration = Duration::from_secs(10);
/// How long a failing disk or a reader may hold up a shutdown.
pub(super) const CLOSING_PATIENCE: Duration = Duration::from_secs(3);

pub(super) struct LiveFile {
    db: Connection,
    flusher: Flusher,
    stamp: Stamp,
    log: File,
    log_id: Option<FileId>,
    warned_of_log: Option<Instant>,
    /// Last, so that it is dropped last.
    claim: Claim,
}

/// What someone else has done to an open world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mishap {
    /// Nothing has its name.
    Gone,
    /// Another file has its name.
    Replaced,
    /// It is the same file, with other contents.
    Overwritten,
    /// Its log is gone or replaced, so a crash would lose every save since the last checkpoint.
    LogGone,
}

impl fmt::Display for Mishap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Gone => "was deleted or renamed",
            Self::Replaced => "was replaced",
            Self::Overwritten => "was overwritten",
            Self::LogGone => "lost its -wal file",
        })
    }
}

impl LiveFile {
    /// Claims a world and migrates it, in one transaction with `load`. An error leaves the file as it was.
    pub(super) fn open<T>(
        path: &Path,
        load: impl FnOnce(&Connection) -> Result<T, Failure>,
    ) -> Result<(Self, T), Failure> {
        let path = file::resolve(path)?;
        // Asked before claiming, so that no lock file appears beside a stranger's file.
        file::check_signature(&path)?;
        let claim = Claim::new(&path)?;
        let log_path = file::beside(&path, "-wal");
        if file::has_stray_log(&path, claim.world())? {
            set_log_aside(&path)?;
        }

        let mut db = file::connect(&path)?;
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let version = schema::version(&transaction)?;
        schema::upgrade(&transaction, version)?;
        let loaded = load(&transaction)?;
        Stamp::reset(&transaction)?;
        transaction.commit()?;

        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.execute_batch(LOGGING)?;
        db.execute_batch(DURABILITY)?;
        db.busy_timeout(BUSY_TIMEOUT)?;
        db.set_prepared_statement_cache_capacity(32);
        // Reading also makes the log's file.
        let stamp = Stamp::read(&db)?.ok_or_else(|| WorldError::Damaged("it has no stamp".to_owned()))?;
        let log = File::options().write(true).open(&log_path)?;
        // Version 1 was made readable by everyone. From then on that is the owner's choice.
        if version == 1 && file::make_private(claim.world()).and(file::make_private(&log)).is_err() {
            tracing::warn!("other users may be able to read the world, which holds the server's secret key");
        }
        let (flusher, log_id) = (Flusher::start(&path, log.try_clone()?)?, FileId::at(&log_path));
        let mut live = Self { db, flusher, stamp, log, log_id, warned_of_log: None, claim };
        live.empty_log()?;
        Ok((live, loaded))
    }

    pub(super) fn path(&self) -> &Path {
        &self.claim.path
    }

    pub(super) fn log_bytes(&self) -> u64 {
        self.log.metadata().map_or(0, |log| log.len())
    }

    /// Runs `write` as one transaction.
    pub(super) fn commit(&mut self, write: impl FnOnce(&Connection) -> rusqlite::Result<()>) -> Result<(), Failure> {
        let transaction = self.db.transaction_with_behavior(TransactionBehavior::Immediate);
        let outcome = transaction.and_then(|transaction| write(&transaction).and_then(|()| transaction.commit()));
        // If the disk is full, the log may be what fills it. A fault here shows in the next save.
        _ = if outcome.is_ok() { self.bound_log() } else { self.empty_log().map(drop) };
        Ok(outcome?)
    }

    /// What has happened to the file behind this server's back, if anything.
    pub(super) fn mishap(&self) -> Option<Mishap> {
        match FileId::at(self.path()) {
            None => Some(Mishap::Gone),
            Some(id) if id != self.claim.id => Some(Mishap::Replaced),
            Some(_) if self.is_overwritten() => Some(Mishap::Overwritten),
            Some(_) => (FileId::at(&self.log_path()) != self.log_id).then_some(Mishap::LogGone),
        }
    }

    /// Lets go of a file that is no longer the world, and leaves no log that could be applied to its successor.
    pub(super) fn abandon(self, mishap: Mishap) {
        let log_path = self.log_path();
        let Self { db, flusher, log_id, claim, .. } = self;
        flusher.finish();
        // Under a new name, the file is then a whole world as of now.
        if mishap != Mishap::Overwritten {
            _ = checkpoint(&db);
        }
        drop(db);
        if mishap == Mishap::LogGone || FileId::at(&log_path) == log_id {
            _ = fs::remove_file(log_path);
            _ = fs::remove_file(file::beside(&claim.path, "-shm"));
        }
    }

    /// Brings every save into the world file itself, so that it needs no other.
    pub(super) fn close(self) -> Result<(), Failure> {
        self.flusher.finish();
        self.db.busy_timeout(CLOSING_PATIENCE)?;
        if !checkpoint(&self.db)? {
            return Err(WorldError::StillInLog.into());
        }
        // An idle reader prevents this, but the log is empty by now.
        self.db.busy_timeout(BUSY_TIMEOUT)?;
        _ = file::stop_logging(&self.db);
        self.db.close().map_err(|(_, error)| error)?;
        Ok(())
    }

    fn is_overwritten(&self) -> bool {
        let differs = || self.stamp.matches(self.claim.world()).is_ok_and(|matches| !matches);
        if !differs() {
            return false;
        }
        // Looking again rules out a page that a checkpoint had half written.
        thread::sleep(BUSY_TIMEOUT);
        differs()
    }

    fn log_path(&self) -> PathBuf {
        file::beside(self.path(), "-wal")
    }

    /// Checkpoints are the flusher's job. Only if saves outrun them does a save wait for one.
    fn bound_log(&mut self) -> Result<(), Failure> {
        if self.flusher.has_checkpointed() {
            self.stamp.renew(&self.db, self.claim.world())?;
        }
        let due = (self.claim.world().metadata()?.len() * LOG_RATIO).clamp(LOG_BYTES.0, LOG_BYTES.1);
        let length = self.log_bytes();
        let is_emptied = length > 2 * due && self.empty_log()?;
        self.flusher.wake(length > due && !is_emptied);
        if length > 4 * due && !is_emptied && self.warned_of_log.is_none_or(|at| at.elapsed() > REMINDER) {
            self.warned_of_log = Some(Instant::now());
            tracing::warn!(
                "the world's -wal file has grown to {} MiB, and grows until another program ends its read of the world",
                length >> 20
            );
        }
        Ok(())
    }

    /// Returns whether it could, without waiting for any reader.
    fn empty_log(&mut self) -> Result<bool, Failure> {
        self.db.busy_timeout(Duration::ZERO)?;
        let outcome = checkpoint(&self.db);
        self.db.busy_timeout(BUSY_TIMEOUT)?;
        let is_emptied = outcome?;
        if is_emptied {
            self.stamp.renew(&self.db, self.claim.world())?;
        }
        Ok(is_emptied)
    }
}

/// Copies the log into the file and empties it. Returns `false` if a reader or a writer is in the way.
fn checkpoint(db: &Connection) -> rusqlite::Result<bool> {
    db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).map(|is_busy: bool| !is_busy)
}

fn set_log_aside(world: &Path) -> io::Result<()> {
    let aside = file::free_name(&file::beside(world, "-wal.stray"), 0);
    fs::rename(file::beside(world, "-wal"), &aside)?;
    // The log's index, which SQLite makes anew.
    _ = fs::remove_file(file::beside(world, "-shm"));
    tracing::warn!("the -wal file beside the world was left by an earlier file of that name, and is now {aside:?}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use bandolier::Rules;
    use bandolier::items::Catalog;
    use bandolier_world::{Game, Names};

    use super::*;
    use crate::rows::capture;

    #[test]
    fn checkpoints_ask_for_a_full_flush() {
        let (folder, game) = (tempfile::tempdir().unwrap(), Game::new(Catalog::default(), Rules::standard()));
        let path = folder.path().join("world");
        file::create(&path, &capture::snapshot(&game, &Names::default())).unwrap();
        let (live, ()) = LiveFile::open(&path, |_| Ok(())).unwrap();
        assert!(live.db.pragma_query_value(None, "checkpoint_fullfsync", |row| row.get::<_, bool>(0)).unwrap());
    }
}

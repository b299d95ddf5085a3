//! The thread that waits for the disk, so that saves don't have to.
//!
//! A commit only appends to the write-ahead log, which is enough to outlast a crash of the server. Making that outlast
//! a power cut can take a busy disk seconds, and the next saves would be late if they queued behind it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use rusqlite::Connection;

use super::{Failure, file};

/// A log of this many bytes is folded into the world file. Starting the log afresh costs one save a wait for the disk.
const LONG_LOG: u64 = 32 << 20;

/// For the connection that saves. It folds the log itself only if, at four times the length, this thread never has.
pub(super) const PRAGMAS: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 16777216;
    PRAGMA wal_autocheckpoint = 32768;";

pub(super) struct Flusher {
    wake: mpsc::SyncSender<()>,
    thread: JoinHandle<()>,
}

impl Flusher {
    pub(super) fn start(world: &Path) -> Result<Self, Failure> {
        let (db, log) = (file::connect(world)?, file::log_of(world)?);
        let (wake, calls) = mpsc::sync_channel(1);
        let thread = thread::Builder::new().name("flushes".to_owned()).spawn(move || work(&db, log, &calls))?;
        Ok(Self { wake, thread })
    }

    /// Asks for what has been committed to be flushed soon.
    pub(super) fn wake(&self) {
        // If a call is waiting already, it will do.
        _ = self.wake.try_send(());
    }

    pub(super) fn finish(self) {
        drop(self.wake);
        _ = self.thread.join();
    }
}

fn work(db: &Connection, log: PathBuf, calls: &mpsc::Receiver<()>) {
    let mut was_failing = false;
    for () in calls {
        let outcome = flush(db, &log);
        if let (Err(error), false) = (&outcome, was_failing) {
            tracing::error!("can't flush the world to the disk, and will keep trying: {error}");
        }
        was_failing = outcome.is_err();
    }
}

fn flush(db: &Connection, log: &Path) -> Result<(), Failure> {
    // SQLite keeps no lock on the log, so a handle of our own does no harm.
    let log = File::options().write(true).open(log)?;
    log.sync_data()?;
    if log.metadata()?.len() > LONG_LOG {
        db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
    }
    Ok(())
}

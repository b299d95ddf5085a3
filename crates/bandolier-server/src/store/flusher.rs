//! The thread that waits for the disk, so that saves don't have to.
//!
//! A commit only appends to the write-ahead log, which is enough to outlast a crash of the server. Making that outlast
//! a power cut can take a busy disk seconds, as can a checkpoint, and the next saves would be late if they queued behind.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::{Failure, file};

pub(super) struct Flusher {
    wake: mpsc::SyncSender<()>,
    checkpoint: Arc<Checkpoint>,
    thread: JoinHandle<()>,
}

#[derive(Default)]
struct Checkpoint {
    is_wanted: AtomicBool,
    is_done: AtomicBool,
}

impl Flusher {
    /// SQLite keeps no lock on the log, so a handle of our own does no harm.
    pub(super) fn start(world: &Path, log: File) -> Result<Self, Failure> {
        let db = file::connect(world)?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        db.execute_batch(super::live::DURABILITY)?;
        let ((wake, calls), checkpoint) = (mpsc::sync_channel(1), Arc::<Checkpoint>::default());
        let shared = checkpoint.clone();
        let thread =
            thread::Builder::new().name("flushes".to_owned()).spawn(move || work(&db, &log, &shared, &calls))?;
        Ok(Self { wake, checkpoint, thread })
    }

    /// Asks for what has been committed to be flushed soon, and with `checkpoint` to be copied into the world file.
    pub(super) fn wake(&self, checkpoint: bool) {
        self.checkpoint.is_wanted.store(checkpoint, Ordering::Relaxed);
        // If a call is waiting already, it will do.
        _ = self.wake.try_send(());
    }

    /// Whether a checkpoint has ended since the last call.
    pub(super) fn has_checkpointed(&self) -> bool {
        self.checkpoint.is_done.swap(false, Ordering::Relaxed)
    }

    pub(super) fn finish(self) {
        self.checkpoint.is_wanted.store(false, Ordering::Relaxed);
        drop(self.wake);
        _ = self.thread.join();
    }
}

fn work(db: &Connection, log: &File, checkpoint: &Checkpoint, calls: &mpsc::Receiver<()>) {
    let mut was_failing = false;
    for () in calls {
        let outcome = flush(db, log, checkpoint);
        if let (Err(error), false) = (&outcome, was_failing) {
            tracing::error!("can't flush the world to the disk, and will keep trying: {error}");
        }
        was_failing = outcome.is_err();
    }
}

fn flush(db: &Connection, log: &File, checkpoint: &Checkpoint) -> Result<(), Failure> {
    log.sync_data()?;
    if checkpoint.is_wanted.swap(false, Ordering::Relaxed) {
        db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?;
        checkpoint.is_done.store(true, Ordering::Relaxed);
    }
    Ok(())
}

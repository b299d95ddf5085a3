//! The thread that writes saves, one transaction each, and tries again for as long as the disk refuses.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{io, panic};

use bandolier::Tick;
use rusqlite::{Connection, TransactionBehavior};

use super::flusher::Flusher;
use super::{Failure, file, tables};
use crate::rows::{Key, Rows};

const RETRY_DELAY: Duration = Duration::from_millis(200);
/// How long a failing disk may hold up a shutdown.
const CLOSING_PATIENCE: Duration = Duration::from_secs(3);
/// A fault that lasts is logged this often.
const REMINDER: Duration = Duration::from_secs(10);

/// The changes up to one tick boundary.
pub(super) struct Save {
    pub(super) keys: Vec<Key>,
    pub(super) rows: Rows,
}

pub(super) struct Writer {
    saves: mpsc::Sender<Save>,
    state: Arc<State>,
    thread: JoinHandle<Result<(), Failure>>,
}

struct State {
    /// The clock of the last save that was committed.
    saved: AtomicU64,
    closing: AtomicBool,
}

impl Writer {
    pub(super) fn start(mut db: Connection, flusher: Flusher, saved: Tick) -> io::Result<Self> {
        let (saves, queue) = mpsc::channel();
        let state = Arc::new(State { saved: saved.0.into(), closing: false.into() });
        let shared = state.clone();
        let work = move || {
            let outcome = queue.iter().try_for_each(|save| insist(&mut db, &save, &shared).map(|()| flusher.wake()));
            flusher.finish();
            // If a reader or a full disk prevents this, the log stays and still has every save.
            _ = file::put_to_rest(&db);
            outcome
        };
        Ok(Self { saves, state, thread: thread::Builder::new().name("saves".to_owned()).spawn(work)? })
    }

    pub(super) fn saved(&self) -> Tick {
        Tick(self.state.saved.load(Ordering::Acquire))
    }

    pub(super) fn send(&self, save: Save) {
        // If the thread has ended, `finish` says why.
        _ = self.saves.send(save);
    }

    /// Waits until every save is written, or the disk has had its last chance.
    pub(super) fn finish(self) -> Result<(), Failure> {
        self.state.closing.store(true, Ordering::Release);
        drop(self.saves);
        self.thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}

fn insist(db: &mut Connection, save: &Save, state: &State) -> Result<(), Failure> {
    let (mut logged, mut closing_since) = (None::<Instant>, None);
    while let Err(error) = commit(db, save) {
        if state.closing.load(Ordering::Acquire)
            && closing_since.get_or_insert_with(Instant::now).elapsed() > CLOSING_PATIENCE
        {
            return Err(error.into());
        }
        if logged.is_none_or(|at| at.elapsed() > REMINDER) {
            logged = Some(Instant::now());
            tracing::error!("can't save the world, and will keep trying: {error}");
        }
        thread::sleep(RETRY_DELAY);
    }
    if logged.is_some() {
        tracing::info!("saving works again");
    }
    state.saved.store(save.rows.clock.tick.0, Ordering::Release);
    Ok(())
}

fn commit(db: &mut Connection, save: &Save) -> rusqlite::Result<()> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    tables::replace(&transaction, &save.keys, &save.rows)?;
    transaction.commit()
}

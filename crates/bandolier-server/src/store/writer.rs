//! The thread that writes saves, one transaction each.
//!
//! It tries again for as long as the disk refuses. If the file is deleted, renamed or replaced, it asks for the whole
//! game and writes that to a new file, without ever overwriting someone else's.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, io, panic};

use super::live::{CLOSING_PATIENCE, LiveFile, Mishap, REMINDER};
use super::{Failure, WorldError, file, tables};
use crate::rows::{Delta, Settings, Snapshot};

const RETRY_DELAY: Duration = Duration::from_millis(200);
/// How often a file that nothing is saved to is looked at.
const IDLE_CHECK: Duration = Duration::from_millis(500);

/// The game up to one tick boundary.
pub(super) enum Job {
    Changes(Delta),
    /// After a reload: the settings, every row and the changes to records. It has no keys.
    Reloaded(Box<Settings>, Delta),
    Whole(Box<Snapshot>),
}

impl Job {
    /// The caller holds the transaction.
    pub(super) fn write(&self, db: &rusqlite::Connection) -> rusqlite::Result<()> {
        match self {
            Self::Changes(delta) => tables::update(db, delta),
            Self::Reloaded(settings, delta) => {
                tables::write_settings(db, settings)?;
                tables::write_rows(db, &delta.rows)?;
                tables::update_records(db, &delta.records)
            }
            Self::Whole(snapshot) => tables::write(db, snapshot),
        }
    }
}

pub(super) struct Writer {
    /// Gone once the thread has ended.
    running: Option<(mpsc::Sender<Job>, JoinHandle<Worker>)>,
    /// How many jobs it has been given.
    sent: u64,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    /// The number of the last job that was committed, counting from 1.
    committed: AtomicU64,
    log_bytes: AtomicU64,
    closing: AtomicBool,
    wants_whole: AtomicBool,
}

struct Worker {
    /// Where the world should be.
    home: PathBuf,
    /// `None` from a mishap until the whole game has been written again.
    file: Option<LiveFile>,
    /// The last file, if it is still ours to replace.
    lost_only_log: Option<PathBuf>,
    state: Arc<State>,
    /// How many jobs it has taken.
    taken: u64,
    logged: Option<Instant>,
    /// Why it gave up, which it does only when closing.
    failure: Option<Failure>,
}

impl Writer {
    pub(super) fn start(file: LiveFile) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let state = Arc::<State>::default();
        let (home, (lost_only_log, taken, logged, failure)) = (file.path().to_owned(), Default::default());
        let worker = Worker { home, file: Some(file), lost_only_log, state: state.clone(), taken, logged, failure };
        let thread = thread::Builder::new().name("saves".to_owned()).spawn(move || worker.run(&queue))?;
        Ok(Self { running: Some((jobs, thread)), sent: 0, state })
    }

    pub(super) fn is_writing(&self) -> bool {
        self.state.committed.load(Ordering::Acquire) != self.sent
    }

    pub(super) fn log_bytes(&self) -> u64 {
        self.state.log_bytes.load(Ordering::Relaxed)
    }

    /// Whether it has lost its file and needs [`Job::Whole`]. It says so once.
    pub(super) fn wants_whole(&self) -> bool {
        self.state.wants_whole.swap(false, Ordering::AcqRel)
    }

    pub(super) fn send(&mut self, job: Job) {
        self.sent += 1;
        // If the thread has ended, `finish` says why.
        if let Some((jobs, _)) = &self.running {
            _ = jobs.send(job);
        }
    }

    /// Waits until the file at the world's path holds every save by itself, or the disk has had its last chance.
    pub(super) fn finish(mut self, whole: impl FnOnce() -> Snapshot) -> Result<(), Failure> {
        let stopped = self.stop().expect("a writer should run until it is finished or dropped");
        let mut worker = stopped.unwrap_or_else(|payload| panic::resume_unwind(payload));
        if worker.failure.is_none() {
            worker.check_file();
            if worker.file.is_none() {
                worker.write_with_retries(&Job::Whole(Box::new(whole())));
            }
        }
        worker.close()
    }

    fn stop(&mut self) -> Option<thread::Result<Worker>> {
        self.state.closing.store(true, Ordering::Release);
        let (jobs, thread) = self.running.take()?;
        drop(jobs);
        Some(thread.join())
    }
}

impl Drop for Writer {
    /// Waits for the thread, so that the world can be opened again at once.
    fn drop(&mut self) {
        if let Some(Ok(worker)) = self.stop() {
            _ = worker.close();
        }
    }
}

impl Worker {
    fn run(mut self, queue: &mpsc::Receiver<Job>) -> Self {
        while self.failure.is_none() {
            match queue.recv_timeout(IDLE_CHECK) {
                Ok(job) => self.write_with_retries(&job),
                Err(mpsc::RecvTimeoutError::Timeout) => self.check_file(),
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
        }
        self
    }

    fn write_with_retries(&mut self, job: &Job) {
        self.taken += 1;
        let (mut has_failed, mut closing_since) = (false, None);
        while let Err(error) = self.write(job) {
            if self.state.closing.load(Ordering::Acquire)
                && closing_since.get_or_insert_with(Instant::now).elapsed() > CLOSING_PATIENCE
            {
                self.failure = Some(error);
                return;
            }
            if self.is_time_to_log() {
                has_failed = true;
                tracing::error!("can't save the world, and will keep trying: {error}");
            }
            thread::sleep(RETRY_DELAY);
        }
        if has_failed {
            self.logged = None;
            tracing::info!("saving works again");
        }
    }

    fn write(&mut self, job: &Job) -> Result<(), Failure> {
        self.check_file();
        match (job, &mut self.file) {
            (Job::Changes(_) | Job::Reloaded(..), Some(file)) => file.commit(|db| job.write(db))?,
            // The whole game has been asked for, and has these changes too.
            (Job::Changes(_) | Job::Reloaded(..), None) => return Ok(()),
            (Job::Whole(snapshot), _) => self.file = Some(rescue(&self.home, self.lost_only_log.as_deref(), snapshot)?),
        }
        self.state.log_bytes.store(self.file.as_ref().map_or(0, LiveFile::log_bytes), Ordering::Relaxed);
        self.state.committed.store(self.taken, Ordering::Release);
        Ok(())
    }

    /// Lets go of the file if it is no longer the world, and asks for the whole game.
    fn check_file(&mut self) {
        let Some(mishap) = self.file.as_ref().and_then(LiveFile::mishap) else { return };
        if !self.home.with_file_name(".").is_dir() {
            // No new file can be made, and the old one may only have moved with its folder.
            if self.is_time_to_log() {
                tracing::error!(
                    "the folder of the world {:?} is gone: put it back, or the game may be lost",
                    self.home
                );
            }
            return;
        }
        let Some(file) = self.file.take() else { return };
        let path = file.path().to_owned();
        tracing::error!("the world {path:?} {mishap} during play, so the whole game is being written again");
        file.abandon(mishap);
        self.lost_only_log = (mishap == Mishap::LogGone).then_some(path);
        self.state.wants_whole.store(true, Ordering::Release);
    }

    fn is_time_to_log(&mut self) -> bool {
        let is_time = self.logged.is_none_or(|at| at.elapsed() > REMINDER);
        if is_time {
            self.logged = Some(Instant::now());
        }
        is_time
    }

    fn close(self) -> Result<(), Failure> {
        let Some(file) = self.file else { return self.failure.map_or(Ok(()), Err) };
        let (path, mishap) = (file.path().to_owned(), file.mishap());
        if mishap == Some(Mishap::Overwritten) {
            file.abandon(Mishap::Overwritten);
        } else {
            let closed = file.close();
            self.failure.map_or(closed, Err)?;
        }
        match mishap {
            Some(mishap) => Err(io::Error::other(format!("it {mishap} during play")).into()),
            None if path != self.home => Err(WorldError::SavedElsewhere(path).into()),
            None => Ok(()),
        }
    }
}

/// Writes the game to the world's own path if that is free or still ours, and otherwise beside it.
fn rescue(home: &Path, lost_only_log: Option<&Path>, snapshot: &Snapshot) -> Result<LiveFile, Failure> {
    if let Some(path) = lost_only_log
        && let Ok((file, ())) = LiveFile::open(path, |db| Ok(tables::write(db, snapshot)?))
    {
        return Ok(file);
    }
    let is_free = home.symlink_metadata().is_err();
    let path = if is_free { home.to_owned() } else { file::free_name(&file::beside(home, ".rescued"), 0) };
    file::create(&path, snapshot)?;
    // Or each retry would leave another copy behind.
    let (file, ()) = LiveFile::open(&path, |_| Ok(())).inspect_err(|_| _ = fs::remove_file(&path))?;
    tracing::warn!("the game is whole again in {path:?}, and is saved there from now on");
    Ok(file)
}

//! The thread that encodes, compresses and writes a recording, so that a tick doesn't have to.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::panic;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use bandolier::items::Catalog;

use super::format::{self, Frame, InputRecord, Start, TickRecord};
use super::story::{Packer, Story};
use super::{RecordingError, files};
use crate::rows::Snapshot;

/// Bytes that may wait for a stalled disk. Past this the recording ends, and what it has so far still replays.
const MAX_BACKLOG: usize = 64 << 20;

pub(super) enum Job {
    Tick(TickRecord, Story),
    /// Ends the file, and goes on in a new one.
    Resume(Box<Resumption>),
    Other(Frame),
}

/// What a file needs in order to be read without the one before it.
pub(super) struct Resumption {
    pub(super) catalog: Arc<Catalog>,
    pub(super) roster: Snapshot,
    /// Seats, and the body of each.
    pub(super) online: (Vec<u32>, Vec<u64>),
}

pub(super) struct Writer {
    /// Gone once the recording has failed.
    jobs: Option<mpsc::Sender<Job>>,
    failure: Option<io::Error>,
    /// How many times it has been told to go on in a new file.
    resumptions: u64,
    state: Arc<State>,
    thread: JoinHandle<Result<(), RecordingError>>,
}

#[derive(Default)]
struct State {
    backlog: AtomicUsize,
    /// Since the start of the current file.
    file_bytes: AtomicU64,
    resumptions: AtomicU64,
}

impl Job {
    /// Roughly the memory that it holds.
    fn weight(&self) -> usize {
        let Self::Tick(record, story) = self else { return size_of::<Self>() };
        size_of::<Self>()
            + record.inputs.iter().map(InputRecord::weight).sum::<usize>()
            + size_of_val(&story.events[..])
    }
}

impl Writer {
    /// For a file that has its start already.
    pub(super) fn start(file: File, path: &Path) -> io::Result<Self> {
        let ((jobs, queue), state) = (mpsc::channel(), Arc::<State>::default());
        let (path, out) = (std::path::absolute(path)?, BufWriter::new(file));
        let worker = Worker { path, out, stories: Packer::new(), state: state.clone() };
        let work = move || worker.run(&queue).inspect_err(|error| tracing::error!("the recording ends here: {error}"));
        let thread = thread::Builder::new().name("recording".to_owned()).spawn(work)?;
        Ok(Self { jobs: Some(jobs), failure: None, resumptions: 0, state, thread })
    }

    pub(super) fn has_ended(&self) -> bool {
        self.jobs.is_none()
    }

    /// Of the latest file, which has none while it is yet to be made.
    pub(super) fn file_bytes(&self) -> u64 {
        let is_made = self.state.resumptions.load(Ordering::Acquire) == self.resumptions;
        if is_made { self.state.file_bytes.load(Ordering::Relaxed) } else { 0 }
    }

    pub(super) fn send(&mut self, job: Job) {
        let Some(jobs) = &self.jobs else { return };
        self.resumptions += u64::from(matches!(job, Job::Resume(_)));
        if self.state.backlog.fetch_add(job.weight(), Ordering::Relaxed) > MAX_BACKLOG {
            self.fail(io::Error::other("the disk is too slow"));
        } else if jobs.send(job).is_err() {
            // The thread has logged why it ended, and `finish` returns that.
            self.jobs = None;
        }
    }

    pub(super) fn fail(&mut self, error: io::Error) {
        tracing::error!("the recording ends here: {error}");
        (self.jobs, self.failure) = (None, Some(error));
    }

    pub(super) fn finish(mut self) -> Result<(), RecordingError> {
        self.send(Job::Other(Frame::End));
        drop(self.jobs);
        self.thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        self.failure.map_or(Ok(()), |error| Err(error.into()))
    }
}

struct Worker {
    path: PathBuf,
    out: BufWriter<File>,
    stories: Packer,
    state: Arc<State>,
}

impl Worker {
    fn run(mut self, queue: &mpsc::Receiver<Job>) -> Result<(), RecordingError> {
        for first in queue {
            for job in [first].into_iter().chain(queue.try_iter()) {
                self.state.backlog.fetch_sub(job.weight(), Ordering::Relaxed);
                match job {
                    Job::Tick(record, story) => {
                        let story = self.stories.pack(&story)?;
                        self.write(&Frame::Tick(TickRecord { story, ..record }))?;
                    }
                    Job::Resume(resumption) => self.resume(*resumption)?,
                    Job::Other(frame) => self.write(&frame)?,
                }
            }
            self.out.flush()?;
        }
        Ok(self.release()?)
    }

    fn write(&mut self, frame: &Frame) -> io::Result<()> {
        let bytes = frame.encode()?;
        self.state.file_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        self.out.write_all(&bytes)
    }

    /// Waits for the disk and unlocks the file. A pipe or a device has neither disk nor lock.
    fn release(&mut self) -> io::Result<()> {
        self.out.flush()?;
        let file = self.out.get_ref();
        if file.metadata()?.is_file() {
            file.sync_data()?;
            _ = file.unlock();
        }
        Ok(())
    }

    fn resume(
        &mut self,
        Resumption { catalog, roster, online: (seats, bodies) }: Resumption,
    ) -> Result<(), RecordingError> {
        if self.out.get_ref().metadata()?.is_file() {
            self.write(&Frame::End)?;
            self.release()?;
            if let Some(earlier) = files::set_aside(&self.path)? {
                tracing::info!("the recording so far is now {earlier:?}");
            }
            (self.out, self.stories) = (BufWriter::new(files::create(&self.path)?), Packer::new());
            self.out.write_all(&format::preamble())?;
            self.write(&Frame::Resumed(Start::new(&catalog, &roster, seats)?, bodies))?;
        }
        self.state.file_bytes.store(0, Ordering::Relaxed);
        self.state.resumptions.fetch_add(1, Ordering::Release);
        Ok(())
    }
}

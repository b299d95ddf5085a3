//! Writes a recording as a match runs, without ever making a tick wait for the disk.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::{fmt, panic};

use bandolier::BodyId;
use bandolier_world::Game;
use bandolier_world::scenario::Names;

use super::RecordingError;
use super::format::{self, Frame, InputRecord, Start, TickRecord};
use super::hash::StateHash;
use super::story::{Packer, Story};
use crate::rows::capture;
use crate::store::file;

/// Bytes that may wait for a stalled disk. Past this the recording ends, and what it has so far still replays.
const MAX_BACKLOG: usize = 64 << 20;

/// A recording in the making. [`Replay`](crate::Replay) plays it back.
///
/// It keeps a game's events and its [inputs](Game::inputs). Hooks, useables and direct changes to the engine or the world
/// are not inputs: such a match is shown whole, but can be recomputed only with the same hooks and useables, and not at
/// all after a direct change. Call [`note_own_code`](Self::note_own_code), or that is taken for an altered file.
pub struct Recorder {
    /// Gone once the recording has failed.
    jobs: Option<mpsc::Sender<Job>>,
    failure: Option<io::Error>,
    backlog: Arc<AtomicUsize>,
    thread: JoinHandle<io::Result<()>>,
    hash: StateHash,
    /// How many names have been recorded.
    named: usize,
    has_own_code: bool,
}

/// Work for the thread, which encodes and compresses so that a tick doesn't have to.
enum Job {
    Tick(TickRecord, Story),
    Other(Frame),
}

impl Job {
    /// Roughly the memory that it holds.
    fn weight(&self) -> usize {
        let Self::Tick(record, story) = self else { return size_of::<Self>() };
        size_of::<Self>() + size_of_val(&record.inputs[..]) + size_of_val(&story.events[..])
    }
}

impl Recorder {
    /// Starts recording a game that has yet to run a tick.
    ///
    /// The game is replaced by one built from the recording's own first frame, just as a replay's will be. That is
    /// what makes the two agree bit for bit, whatever the order in which the game was put together.
    ///
    /// # Errors
    ///
    /// If the file can't be written. An earlier recording is overwritten, but any other file is refused.
    pub fn create(path: &Path, game: &mut Game, names: &Names) -> Result<Self, RecordingError> {
        holds_recording(path)?;
        let start = start_of(game, names)?;
        let (mut rebuilt, _) = start.game(game.engine.catalog())?;
        rebuilt.engine.copy_useables(&game.engine);
        let mut file = File::create(path)?;
        file.write_all(&format::preamble())?;
        file.write_all(&Frame::Start(start).encode()?)?;

        let (jobs, queue) = mpsc::channel();
        let backlog = Arc::new(AtomicUsize::new(0));
        let shared = backlog.clone();
        let thread = thread::Builder::new().name("recording".to_owned()).spawn(move || write(file, &queue, &shared))?;
        *game = rebuilt;
        let (hash, named) = (StateHash::start(game), names.iter().len());
        Ok(Self { jobs: Some(jobs), failure: None, backlog, thread, hash, named, has_own_code: false })
    }

    /// Renames an earlier recording at `path` to the first free name of `path.1`, `path.2` and so on, and returns that.
    ///
    /// # Errors
    ///
    /// If the file is not a recording, or can't be renamed.
    pub fn set_aside(path: &Path) -> Result<Option<PathBuf>, RecordingError> {
        if !holds_recording(path)? {
            return Ok(None);
        }
        let free = (1..).map(|number| path.with_added_extension(number.to_string())).find(|name| !name.exists());
        free.iter().try_for_each(|name| fs::rename(path, name))?;
        Ok(free)
    }

    /// Call it straight after every tick, before anything else changes the game.
    pub fn follow(&mut self, game: &Game) {
        if self.jobs.is_none() {
            return;
        }
        if game.engine.has_own_useables() {
            self.note_own_code();
        }
        self.hash.add_tick(game);
        match game.inputs().iter().map(|input| InputRecord::of(input, game.engine.catalog())).collect() {
            Some(inputs) => {
                let record = TickRecord { inputs, story: None, hash: self.hash.value().to_le_bytes() };
                self.send(Job::Tick(record, Story::of(game)));
            }
            None => self.fail(io::Error::other("the game had an input that a recording can't hold")),
        }
    }

    /// Records the names that have been added since the last call. Call it before [`follow`](Self::follow).
    pub fn follow_names(&mut self, names: &Names) {
        for (body, name) in names.iter().skip(self.named) {
            self.send(Job::Other(Frame::Name(body.0, name.to_owned())));
        }
        self.named = names.iter().len();
    }

    /// Records that from here on the game runs under hooks, or is changed directly. Useables are noticed without it.
    pub fn note_own_code(&mut self) {
        if !std::mem::replace(&mut self.has_own_code, true) {
            self.send(Job::Other(Frame::OwnCode));
        }
    }

    /// The hash of the match so far, which a [replay's](crate::Replay::hash) equals after the same tick.
    pub fn hash(&self) -> u64 {
        self.hash.value()
    }

    /// Marks the recording as complete and waits for the disk.
    ///
    /// # Errors
    ///
    /// If it could not be written to the end. It still replays as far as it goes.
    pub fn close(mut self) -> Result<(), RecordingError> {
        self.send(Job::Other(Frame::End));
        drop(self.jobs);
        self.thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        self.failure.map_or(Ok(()), |error| Err(error.into()))
    }

    fn send(&mut self, job: Job) {
        let Some(jobs) = &self.jobs else { return };
        if self.backlog.fetch_add(job.weight(), Ordering::Relaxed) > MAX_BACKLOG {
            self.fail(io::Error::other("the disk is too slow"));
        } else if jobs.send(job).is_err() {
            // The thread has logged why it ended, and `close` returns that.
            self.jobs = None;
        }
    }

    fn fail(&mut self, error: io::Error) {
        tracing::error!("the recording ends here: {error}");
        (self.jobs, self.failure) = (None, Some(error));
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("hash", &self.hash()).field("failure", &self.failure).finish_non_exhaustive()
    }
}

/// Whether there is a recording at `path`. It is an error if there is some other file with something in it.
fn holds_recording(path: &Path) -> Result<bool, RecordingError> {
    if !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(false);
    }
    match format::read_preamble(&mut File::open(path)?) {
        Ok(_) | Err(RecordingError::Newer { .. }) => Ok(true),
        Err(error) => Err(error),
    }
}

fn start_of(game: &Game, names: &Names) -> Result<Start, RecordingError> {
    let mut online: Vec<_> = game.engine.online().iter().filter_map(|&id| Some((game.body(id)?, id.0))).collect();
    online.sort_unstable();
    let mut snapshot = capture::snapshot(game, names);
    // They join again in the same order, and so get the same bodies.
    if let Some((first, _)) = online.first() {
        snapshot.rows.clock.last_body = BodyId(first.0.saturating_sub(1));
    }
    let sources = game.engine.catalog().sources().iter();
    Ok(Start {
        release: env!("CARGO_PKG_VERSION").to_owned(),
        items: sources
            .map(|it| (it.path().to_owned(), it.text().to_owned(), it.english().map(str::to_owned)))
            .collect(),
        world: file::to_bytes(&snapshot)?,
        online: online.into_iter().map(|(_, seat)| seat).collect(),
    })
}

fn write(file: File, queue: &mpsc::Receiver<Job>, backlog: &AtomicUsize) -> io::Result<()> {
    let (mut out, mut stories) = (BufWriter::new(&file), Packer::new());
    let outcome = queue.iter().try_for_each(|first| {
        for job in [first].into_iter().chain(queue.try_iter()) {
            backlog.fetch_sub(job.weight(), Ordering::Relaxed);
            let frame = match job {
                Job::Tick(record, story) => Frame::Tick(TickRecord { story: stories.pack(&story)?, ..record }),
                Job::Other(frame) => frame,
            };
            out.write_all(&frame.encode()?)?;
        }
        out.flush()
    });
    outcome.inspect_err(|error| tracing::error!("the recording ends here: {error}"))?;
    // A pipe or a device has no disk to wait for.
    if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
}

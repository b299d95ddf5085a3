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
use super::format::{self, Frame, InputRecord, Start};
use super::hash::StateHash;
use crate::rows::capture;
use crate::store::file;

/// Bytes that may wait for a stalled disk. Past this the recording ends, and what it has so far still replays.
const MAX_BACKLOG: usize = 64 << 20;

/// A recording in the making. [`Replay`](crate::Replay) plays it back.
///
/// Only a game's [inputs](Game::inputs) are recorded: a match with hooks, or with direct changes to its engine or
/// world, won't replay.
pub struct Recorder {
    /// Gone once the recording has failed.
    frames: Option<mpsc::Sender<Vec<u8>>>,
    failure: Option<io::Error>,
    backlog: Arc<AtomicUsize>,
    thread: JoinHandle<io::Result<()>>,
    hash: StateHash,
    /// How many names have been recorded.
    named: usize,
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

        let (frames, queue) = mpsc::channel();
        let backlog = Arc::new(AtomicUsize::new(0));
        let shared = backlog.clone();
        let thread = thread::Builder::new().name("recording".to_owned()).spawn(move || write(file, &queue, &shared))?;
        *game = rebuilt;
        let (hash, named) = (StateHash::start(game), names.iter().len());
        Ok(Self { frames: Some(frames), failure: None, backlog, thread, hash, named })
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
        if self.frames.is_none() {
            return;
        }
        self.hash.add_tick(game);
        match game.inputs().iter().map(|input| InputRecord::of(input, game.engine.catalog())).collect() {
            Some(inputs) => self.send(&Frame::Tick { inputs, hash: self.hash.value().to_le_bytes() }),
            None => self.fail(io::Error::other("the game had an input that a recording can't hold")),
        }
    }

    /// Records the names that have been added since the last call. Call it before [`follow`](Self::follow).
    pub fn follow_names(&mut self, names: &Names) {
        for (body, name) in names.iter().skip(self.named) {
            self.send(&Frame::Name(body.0, name.to_owned()));
        }
        self.named = names.iter().len();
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
        self.send(&Frame::End);
        drop(self.frames);
        self.thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))?;
        self.failure.map_or(Ok(()), |error| Err(error.into()))
    }

    fn send(&mut self, frame: &Frame) {
        let Some(frames) = &self.frames else { return };
        match frame.encode() {
            Ok(bytes) if self.backlog.fetch_add(bytes.len(), Ordering::Relaxed) > MAX_BACKLOG => {
                self.fail(io::Error::other("the disk is too slow"));
            }
            // A thread that has ended has logged why, and `close` returns it.
            Ok(bytes) => self.frames = frames.send(bytes).ok().and(self.frames.take()),
            Err(error) => self.fail(error),
        }
    }

    fn fail(&mut self, error: io::Error) {
        tracing::error!("the recording ends here: {error}");
        (self.frames, self.failure) = (None, Some(error));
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
        Ok(()) | Err(RecordingError::Newer { .. }) => Ok(true),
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

fn write(file: File, queue: &mpsc::Receiver<Vec<u8>>, backlog: &AtomicUsize) -> io::Result<()> {
    let mut out = BufWriter::new(file);
    let outcome = queue.iter().try_for_each(|first| {
        for bytes in [first].into_iter().chain(queue.try_iter()) {
            out.write_all(&bytes)?;
            backlog.fetch_sub(bytes.len(), Ordering::Relaxed);
        }
        out.flush()
    });
    outcome.inspect_err(|error| tracing::error!("the recording ends here: {error}"))
}

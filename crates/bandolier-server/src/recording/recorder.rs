//! Writes a recording as a match runs, without ever making a tick wait for the disk.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::{fmt, panic};

use bandolier::{Death, Edit, Event, PlayerId};
use bandolier_net::PlayerInput;
use bandolier_world::{Game, Names};
use rustc_hash::FxHashMap;

use super::format::{self, Frame, InputRecord, Start, TickRecord};
use super::hash::StateHash;
use super::inputs::to_cbor;
use super::story::{Packer, Story};
use super::{RecordingError, SteerOf, files};
use crate::Simulation;

/// Bytes that may wait for a stalled disk. Past this the recording ends, and what it has so far still replays.
const MAX_BACKLOG: usize = 64 << 20;

/// A recording in the making. [`Replay`](crate::Replay) plays it back.
///
/// It keeps a game's events, what its hooks and useables decided, and the inputs that it is told of. A
/// [`Service`](crate::Service) tells it of them all. After any other change to the game a match is still shown whole, but
/// can't be recomputed: call [`note_own_code`](Self::note_own_code), or that is taken for an altered file.
pub struct Recorder<G: Simulation = Game> {
    /// Gone once the recording has failed.
    jobs: Option<mpsc::Sender<Job>>,
    failure: Option<io::Error>,
    backlog: Arc<AtomicUsize>,
    thread: JoinHandle<io::Result<()>>,
    hash: StateHash,
    /// Those of the tick to come.
    inputs: Vec<Pending<G>>,
    /// Each player's last steer. Clients repeat theirs on every tick, which would fill a recording for nothing.
    steers: FxHashMap<PlayerId, SteerOf<G>>,
    /// How many names have been recorded.
    named: usize,
    has_own_code: bool,
}

/// A player's input waits for the end of its tick, when there is a catalog at hand to encode it with.
enum Pending<G: Simulation> {
    Player(PlayerInput<SteerOf<G>>),
    Encoded(Option<InputRecord>),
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
        size_of::<Self>()
            + record.inputs.iter().map(InputRecord::weight).sum::<usize>()
            + size_of_val(&story.events[..])
    }
}

impl<G: Simulation> Recorder<G> {
    /// Starts recording a game that has yet to run a tick.
    ///
    /// The game is [loaded](Simulation::load) from the recording's own first frame, just as a replay's will be. That is
    /// what makes the two agree bit for bit, whatever the order in which the game was put together.
    ///
    /// # Errors
    ///
    /// If the file can't be written. A finished recording is overwritten, but any other file is refused.
    pub fn create_for(path: &Path, game: &mut G, names: &Names) -> Result<Self, RecordingError> {
        let (mut file, start) = (files::create(path)?, Start::of(game, names)?);
        start.load(start.snapshot()?, game, &game.engine().catalog().clone())?;
        file.write_all(&format::preamble())?;
        file.write_all(&Frame::Start(start).encode()?)?;

        let (jobs, queue) = mpsc::channel();
        let backlog = Arc::new(AtomicUsize::new(0));
        let shared = backlog.clone();
        let thread = thread::Builder::new().name("recording".to_owned()).spawn(move || write(file, &queue, &shared))?;
        let (hash, named) = (StateHash::start(game), names.iter().len());
        let (failure, inputs, steers, has_own_code) = Default::default();
        Ok(Self { jobs: Some(jobs), failure, backlog, thread, hash, inputs, steers, named, has_own_code })
    }

    /// Records a call that has been made on the game for a player, as `Server::feed_with` reports them.
    pub fn note_player(&mut self, input: &PlayerInput<SteerOf<G>>) {
        match *input {
            PlayerInput::Steer(player, steer) if self.steers.insert(player, steer) == Some(steer) => return,
            PlayerInput::Steer(..) | PlayerInput::Command(..) => {}
            PlayerInput::Leave(player) | PlayerInput::Respawn(player) => _ = self.steers.remove(&player),
            _ => self.steers.clear(),
        }
        self.inputs.push(Pending::Player(input.clone()));
    }

    /// Records an edit that has been applied to the game's engine.
    pub fn note_edit(&mut self, edit: &Edit) {
        self.inputs.push(Pending::Encoded(to_cbor(edit).map(InputRecord::Edit)));
    }

    /// Records an input that the game has been [given](Simulation::apply).
    pub fn note_input(&mut self, input: &G::Input) {
        // It may have changed how anyone is steered, and then the next steer is no repeat.
        self.steers.clear();
        self.inputs.push(Pending::Encoded(to_cbor(input).map(InputRecord::Own)));
    }

    /// Records a tick, with the inputs that were noted before it. Call it straight after every tick.
    pub fn end_tick(&mut self, game: &G) {
        let (engine, pending) = (game.engine(), std::mem::take(&mut self.inputs));
        if self.jobs.is_none() {
            return;
        }
        // A game may stop whoever dies or comes back.
        for event in engine.events() {
            if let Event::Died(Death { player: Some(player), .. }) | Event::Respawned { player, .. } = event {
                self.steers.remove(player);
            }
        }
        let inputs = pending.into_iter().map(|input| match input {
            Pending::Player(input) => InputRecord::of_player(&input, engine.catalog()),
            Pending::Encoded(record) => record,
        });
        let decisions = engine.decisions();
        let decisions = (!decisions.is_empty()).then(|| to_cbor(&decisions).map(InputRecord::Decisions));
        let Some(inputs) = inputs.chain(decisions).collect() else {
            return self.fail(io::Error::other("the game had an input that can't be encoded"));
        };
        self.hash.add_tick(game);
        self.send(Job::Tick(
            TickRecord { inputs, story: None, hash: self.hash.value().to_le_bytes() },
            Story::of(game),
        ));
    }

    /// Records the names that have been added since the last call. Call it before the tick is recorded.
    pub fn follow_names(&mut self, names: &Names) {
        for (body, name) in names.iter().skip(self.named) {
            self.send(Job::Other(Frame::Name(body.0, name.to_owned())));
        }
        self.named = names.iter().len();
    }

    /// Records that from here on the game is changed other than by inputs, so that a replay may differ.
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

impl<G: Simulation> fmt::Debug for Recorder<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("hash", &self.hash()).field("failure", &self.failure).finish_non_exhaustive()
    }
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
    if file.metadata()?.is_file() { file.sync_data().and(file.unlock()) } else { Ok(()) }
}

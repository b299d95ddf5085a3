//! Writes a recording as a match runs, without ever making a tick wait for the disk.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use bandolier::{Death, Edit, Event, PlayerId, TICK, Tick};
use bandolier_net::PlayerInput;
use bandolier_world::{Game, Names};
use rustc_hash::FxHashMap;

use super::format::{self, Frame, InputRecord, Start, TickRecord};
use super::hash::StateHash;
use super::inputs::to_cbor;
use super::story::Story;
use super::writer::{Job, Resumption, Writer};
use super::{RecordingError, SteerOf, files};
use crate::rows::capture;
use crate::{Simulation, clock};

/// Ticks between two notes of the time of day: a second. A replay counts on from the last.
const TIME_PERIOD: u64 = 50;

/// A recording in the making. [`Replay`](crate::Replay) plays it back.
///
/// It keeps a game's events, what its hooks and useables decided, and the inputs that it is told of. A
/// [`Service`](crate::Service) tells it of them all. After any other change to the game a match is still shown whole, but
/// can't be recomputed: call [`note_own_code`](Self::note_own_code), or that is taken for an altered file.
pub struct Recorder<G: Simulation = Game> {
    writer: Writer,
    hash: StateHash,
    /// Those of the tick to come.
    inputs: Vec<Pending<G>>,
    /// Each player's last steer. Clients repeat theirs on every tick, which would fill a recording for nothing.
    steers: FxHashMap<PlayerId, SteerOf<G>>,
    /// Those that have been recorded.
    names: Names,
    has_own_code: bool,
    rotation: Rotation,
    file_started: Tick,
}

/// A player's input waits for the end of its tick, when there is a catalog at hand to encode it with.
enum Pending<G: Simulation> {
    Player(PlayerInput<SteerOf<G>>),
    Encoded(Option<InputRecord>),
}

/// When a recording goes on in a new file, the old one being [set aside](Recorder::set_aside). The default is never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rotation {
    /// Once the file has this many bytes, not counting its start.
    pub bytes: Option<u64>,
    /// Once it has this much play.
    pub time: Option<Duration>,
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

        Ok(Self {
            writer: Writer::start(file, path)?,
            hash: StateHash::start(game),
            inputs: Vec::new(),
            steers: FxHashMap::default(),
            names: names.clone(),
            has_own_code: false,
            rotation: Rotation::default(),
            file_started: game.engine().now(),
        })
    }

    /// The same recorder, which goes on in a new file now and then.
    #[must_use]
    pub fn rotating(self, rotation: Rotation) -> Self {
        Self { rotation, ..self }
    }

    /// Records the time of day, given the game's clock just after a tick. Call it before that tick is recorded.
    pub fn note_time(&mut self, now: Tick, time: SystemTime) {
        if (now - self.file_started).0 as u64 % TIME_PERIOD == 1 {
            self.writer.send(Job::Other(Frame::Time(clock::since_1970(time).as_millis() as u64)));
        }
    }

    /// Records that someone gave a command. It is there to be read: what it did is recorded as any input is.
    pub fn note_command(&mut self, by: &str, line: &str) {
        self.writer.send(Job::Other(Frame::Command(by.to_owned(), line.to_owned())));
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

    pub(crate) fn note_departure(&mut self, player: PlayerId) {
        self.inputs.push(Pending::Encoded(Some(InputRecord::Departure(player.0))));
    }

    pub(crate) fn note_arrival(&mut self, parcel: Vec<u8>, is_back: bool) {
        self.inputs.push(Pending::Encoded(Some(InputRecord::Arrival(parcel, is_back))));
    }

    /// Records a tick, with the inputs that were noted before it. Call it straight after every tick.
    pub fn end_tick(&mut self, game: &G) {
        let (engine, pending) = (game.engine(), std::mem::take(&mut self.inputs));
        if self.writer.has_ended() {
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
            return self.writer.fail(io::Error::other("the game had an input that can't be encoded"));
        };
        self.hash.add_tick(game);
        self.writer.send(Job::Tick(
            TickRecord { inputs, story: None, hash: self.hash.value().to_le_bytes() },
            Story::of(game),
        ));
        self.rotate_if_due(game);
    }

    /// Records the names that have been added since the last call. Call it before the tick is recorded.
    pub fn follow_names(&mut self, names: &Names) {
        let known = self.names.iter().len();
        for (body, name) in names.iter().skip(known) {
            self.names.insert(body, name);
            self.writer.send(Job::Other(Frame::Name(body.0, name.to_owned())));
        }
    }

    /// Records that from here on the game is changed other than by inputs, so that a replay may differ.
    pub fn note_own_code(&mut self) {
        if !std::mem::replace(&mut self.has_own_code, true) {
            self.writer.send(Job::Other(Frame::OwnCode));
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
    pub fn close(self) -> Result<(), RecordingError> {
        self.writer.finish()
    }

    fn rotate_if_due(&mut self, game: &G) {
        let (engine, Rotation { bytes, time }) = (game.engine(), self.rotation);
        let is_long = time.is_some_and(|time| TICK * (engine.now() - self.file_started).0 >= time);
        if !is_long && bytes.is_none_or(|bytes| self.writer.file_bytes() < bytes) {
            return;
        }
        let online = engine.online().iter().filter_map(|&id| Some((id.0, engine.player(id)?.body()?.0))).unzip();
        let (catalog, roster) = (engine.catalog().clone(), capture::roster(game, &self.names));
        self.writer.send(Job::Resume(Box::new(Resumption { catalog, roster, online })));
        self.file_started = engine.now();
    }
}

impl<G: Simulation> fmt::Debug for Recorder<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("hash", &self.hash()).finish_non_exhaustive()
    }
}

//! Reads what a recording says happened and, for as long as the two agree, recomputes it.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bandolier::items::Catalog;
use bandolier::{BodyId, Event, Hooks, PlayerId, TICK, Tick, Useable, Vec3};
use bandolier_world::{Game, Names};

use super::RecordingError;
use super::format::{self, Frame, InputRecord, Start, TickRecord};
use super::hash::StateHash;
use super::inputs::Input;
use super::story::{Participant, Story, Unpacker};
use crate::{Simulation, clock, travel};

/// A recorded match, played one tick at a time. It needs no other file.
///
/// Its [`events`](Self::events) are read from the file, so this release and every later one has them all. Each tick is
/// also recomputed from its inputs, which verifies them and gives the whole [`game`](Self::game), until there is a
/// [`Divergence`].
///
/// ```
/// use bandolier::items::Catalog;
/// use bandolier::{Account, Event, Rules};
/// use bandolier_server::{Recorder, Replay};
/// use bandolier_world::Game;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("friday.rec");
/// let mut game = Game::new(Catalog::starter(), Rules::standard());
/// let mut recorder = Recorder::create(&path, &mut game, &Default::default())?;
/// let ash = game.join(Account::named("ash"), "Ash");
/// game.tick();
/// recorder.follow(&game);
/// recorder.close()?;
///
/// let mut replay = Replay::open(&path)?;
/// while replay.tick()?.is_some() {
///     assert!(matches!(replay.events(), [Event::Joined { .. }]));
/// }
/// assert_eq!(replay.participant(ash).map(|it| it.name.as_str()), Some("Ash"));
/// assert!(replay.is_complete() && replay.divergence().is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Replay<G: Simulation = Game> {
    frames: Box<dyn Read + Send>,
    stories: Unpacker,
    progress: Progress,
    game_name: String,
    release: String,
    is_older: bool,
    /// Whether the recording says that the match can't be recomputed from its inputs alone.
    had_own_code: bool,
    /// Whether the replay has been given hooks or useables.
    has_own_code: bool,
    catalog: Arc<Catalog>,
    names: Names,
    participants: BTreeMap<PlayerId, Participant>,
    now: Tick,
    events: Vec<Event>,
    places: Vec<(PlayerId, Vec3)>,
    commands: Vec<RecordedCommand>,
    /// The last time of day that was noted, since 1970, and its tick.
    time: Option<(Duration, Tick)>,
    hash: u64,
    rerun: Result<Rerun<G>, Divergence>,
}

/// A command that the owner or an admin gave.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RecordedCommand {
    /// Who gave it, in words.
    pub by: String,
    /// What they typed.
    pub line: String,
}

/// Where a [`Replay`] stopped recomputing its match, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first tick that came out otherwise than it was recorded.
    pub tick: Tick,
    /// The likely reason.
    pub cause: DivergenceCause,
}

/// Why a match can't be recomputed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DivergenceCause {
    /// The simulation has changed since the [release](Replay::release) that recorded it, which still can.
    OlderRelease,
    /// Its game was changed other than by inputs. In a recording of release 1, that includes hooks and useables.
    OwnCode,
    /// There is no such excuse, which is the error [`RecordingError::Differs`].
    Unexplained,
    /// It is a match of [another game](Replay::game_name), which only that game's own program can recompute.
    OtherGame,
    /// The file goes on from an earlier one, and can be recomputed only [after that](Replay::go_on_with).
    Resumed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Progress {
    Playing,
    Stopped,
    Complete,
}

struct Rerun<G> {
    game: G,
    /// `None` for an older version, whose hash was made in another way. Its events are still compared.
    hash: Option<StateHash>,
}

impl<G: Simulation> Replay<G> {
    /// Opens a recording, and [loads](Simulation::load) its start into `game`, which then recomputes it.
    ///
    /// # Errors
    ///
    /// If the file is foreign, newer or another game's, or its start is damaged.
    pub fn open_for(path: &Path, game: G) -> Result<Self, RecordingError> {
        Self::read_for(BufReader::new(File::open(path)?), game)
    }

    /// The same, from any source of bytes.
    pub fn read_for(from: impl Read + Send + 'static, game: G) -> Result<Self, RecordingError> {
        let replay = Self::read_any(from, game)?;
        if replay.game_name == G::NAME { Ok(replay) } else { Err(RecordingError::OtherGame(replay.game_name)) }
    }

    /// Like [`read_for`](Self::read_for), but another game's match is shown without being recomputed.
    pub fn read_any(mut from: impl Read + Send + 'static, mut game: G) -> Result<Self, RecordingError> {
        let is_older = format::read_preamble(&mut from)? < format::VERSION;
        let (start, resumed_bodies) = Start::read(&mut from)?;
        let (catalog, snapshot) = (Arc::new(start.catalog()?), start.snapshot()?);
        let (game_name, names, now) =
            (snapshot.settings.game.clone(), snapshot.settings.names(), snapshot.rows.clock.tick);
        let seats = snapshot.rows.players.iter();
        let seats =
            seats.map(|row| Participant { player: row.seat, account: row.account, name: row.name.clone(), body: None });
        let mut participants: BTreeMap<_, _> = seats.map(|it| (it.player, it)).collect();

        let mut hash = 0;
        let rerun = if let Some(bodies) = resumed_bodies {
            for (&seat, body) in start.online.iter().zip(bodies) {
                participants.entry(PlayerId(seat)).and_modify(|it| it.body = Some(BodyId(body)));
            }
            Err(Divergence { tick: now, cause: DivergenceCause::Resumed })
        } else if game_name == G::NAME {
            start.load(snapshot, &mut game, &catalog)?;
            let online = game.engine().online().iter().filter_map(|&player| Participant::of(&game, player));
            participants.extend(online.map(|it| (it.player, it)));
            let state = StateHash::start(&game);
            hash = state.value();
            Ok(Rerun { game, hash: (!is_older).then_some(state) })
        } else {
            Err(Divergence { tick: now, cause: DivergenceCause::OtherGame })
        };
        Ok(Self {
            frames: Box::new(from),
            stories: Unpacker::new(),
            progress: Progress::Playing,
            game_name,
            release: start.release,
            is_older,
            had_own_code: false,
            has_own_code: false,
            catalog,
            names,
            participants,
            now,
            events: Vec::new(),
            places: Vec::new(),
            commands: Vec::new(),
            time: None,
            hash,
            rerun,
        })
    }

    /// At the end of a file that was [rotated](crate::Rotation), goes on with the next, as if the two were one.
    ///
    /// Returns `false`, and changes nothing, if that file doesn't go on from here.
    pub fn go_on_with(&mut self, path: &Path) -> Result<bool, RecordingError> {
        let mut from = BufReader::new(File::open(path)?);
        format::read_preamble(&mut from)?;
        let (start, resumed_bodies) = Start::read(&mut from)?;
        let follows = self.is_complete() && resumed_bodies.is_some() && start.snapshot()?.rows.clock.tick == self.now;
        if follows {
            (self.frames, self.stories, self.progress) = (Box::new(from), Unpacker::new(), Progress::Playing);
        }
        Ok(follows)
    }

    /// Adds a useable that the recorded game had, which then runs in place of what it was recorded to do.
    pub fn add_useable(&mut self, name: &str, useable: impl Useable + 'static) {
        self.has_own_code = true;
        if let Ok(rerun) = &mut self.rerun {
            rerun.game.engine_mut().add_useable(name, useable);
        }
    }

    /// Plays the next tick and returns its number, or `None` at the end of the recording or where it was cut.
    ///
    /// # Errors
    ///
    /// If the tick's frame is damaged, which ends the replay. Or, once, if the tick [differs](RecordingError::Differs)
    /// when it should not: its events and the later ticks can still be read, unverified.
    pub fn tick(&mut self) -> Result<Option<Tick>, RecordingError> {
        self.play(None)
    }

    /// The same, with the hooks and useables that the recorded game had in place of all that they were recorded to decide.
    pub fn tick_with(&mut self, hooks: &mut dyn Hooks) -> Result<Option<Tick>, RecordingError> {
        self.has_own_code = true;
        self.play(Some(hooks))
    }

    /// What happened in the last tick, as recorded. After a divergence nothing vouches for their ids, so look items up
    /// with [`Catalog::get`].
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The commands that were given just before the last tick.
    pub fn commands(&self) -> &[RecordedCommand] {
        &self.commands
    }

    /// Where a player's feet were after the last tick, if they were online and the [actor](Event::actor) of one of its events.
    pub fn place_of(&self, player: PlayerId) -> Option<Vec3> {
        self.places.binary_search_by_key(&player, |place| place.0).ok().map(|index| self.places[index].1)
    }

    /// The time of day of the last tick. Only a server's recording has it.
    pub fn time(&self) -> Option<SystemTime> {
        self.time.map(|(noted, tick)| clock::time(noted + TICK * (self.now - tick).0.saturating_sub(1)))
    }

    /// The recomputed game. It is gone from a [`Divergence`] on, and never there for another game's match.
    pub fn game(&self) -> Option<&G> {
        self.rerun.as_ref().ok().map(|rerun| &rerun.game)
    }

    /// `None` while every tick so far has been verified.
    pub fn divergence(&self) -> Option<Divergence> {
        self.rerun.as_ref().err().copied()
    }

    /// The tick that plays next.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The items of the match, as of the last tick: it may have had reloads.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// Whoever has a seat, in the starting world or from joining since.
    pub fn participant(&self, player: PlayerId) -> Option<&Participant> {
        self.participants.get(&player)
    }

    /// All of them so far, by seat.
    pub fn participants(&self) -> impl ExactSizeIterator<Item = &Participant> {
        self.participants.values()
    }

    /// The names that bodies have had so far.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The [name](Simulation::NAME) of the game that made the recording.
    pub fn game_name(&self) -> &str {
        &self.game_name
    }

    /// The release that made the recording.
    pub fn release(&self) -> &str {
        &self.release
    }

    /// The recorded hash of the match up to the last tick.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// Whether the end has been reached, and was written on purpose and not left by a crash.
    pub fn is_complete(&self) -> bool {
        self.progress == Progress::Complete
    }

    fn play(&mut self, hooks: Option<&mut dyn Hooks>) -> Result<Option<Tick>, RecordingError> {
        let tick = self.now;
        let Some((record, story)) = self.read_tick()? else { return Ok(None) };
        (self.now, self.hash) = (Tick(tick.0 + 1), u64::from_le_bytes(record.hash));
        for reload in record.inputs.iter().filter_map(InputRecord::reload) {
            self.catalog = self.catalog.updated(&reload.catalog).map_or_else(|| self.catalog.clone(), Arc::new);
        }
        let diverges = self.rerun.as_mut().is_ok_and(|rerun| !rerun.reproduces(record, &story, hooks));
        self.participants.extend(story.joined.into_iter().map(|it| (it.player, it)));
        (self.events, self.places) = (story.events, story.places);
        if diverges {
            let cause = match (self.had_own_code && !self.has_own_code, self.is_older) {
                (true, _) => DivergenceCause::OwnCode,
                (_, true) => DivergenceCause::OlderRelease,
                _ => DivergenceCause::Unexplained,
            };
            self.rerun = Err(Divergence { tick, cause });
            if cause == DivergenceCause::Unexplained {
                return Err(RecordingError::Differs { tick });
            }
        }
        Ok(Some(tick))
    }

    fn read_tick(&mut self) -> Result<Option<(TickRecord, Story)>, RecordingError> {
        if self.progress != Progress::Playing {
            return Ok(None);
        }
        self.progress = Progress::Stopped;
        self.commands.clear();
        let tick = self.now;
        let damaged = |cause| RecordingError::Damaged(format!("the frame of tick {tick} {cause}"));
        while let Some(frame) = Frame::read(&mut self.frames, tick)? {
            match frame {
                Frame::Tick(mut record) => {
                    let story = self.stories.unpack(record.story.take());
                    let story = story.ok_or_else(|| damaged("has events that can't be decoded"))?;
                    self.progress = Progress::Playing;
                    return Ok(Some((record, story)));
                }
                Frame::Name(body, name) => self.names.insert(BodyId(body), &name),
                Frame::OwnCode => self.had_own_code = true,
                Frame::Time(millis) => self.time = Some((Duration::from_millis(millis), tick)),
                Frame::Command(by, line) => self.commands.push(RecordedCommand { by, line }),
                Frame::Start(_) | Frame::Resumed(..) => return Err(damaged("is a second start")),
                Frame::End => {
                    self.progress = Progress::Complete;
                    break;
                }
            }
        }
        Ok(None)
    }
}

impl<G: Simulation> Rerun<G> {
    /// Runs a tick, and says whether it came out as recorded.
    fn reproduces(&mut self, record: TickRecord, story: &Story, hooks: Option<&mut dyn Hooks>) -> bool {
        let game = &mut self.game;
        for input in record.inputs {
            // What is refused now, such as a gift that finds no room, was refused in the match too.
            match input.resolve::<G>(game.engine().next_catalog()) {
                Some(Input::Player(input)) => _ = input.apply(game),
                Some(Input::Edit(edit)) => _ = game.engine_mut().apply(edit),
                Some(Input::Own(input)) => _ = game.apply(input),
                Some(Input::Decisions(decisions)) if hooks.is_none() => game.engine_mut().follow_decisions(decisions),
                Some(Input::Decisions(_)) => {}
                Some(Input::Departure(player)) => travel::depart(game, player),
                Some(Input::Arrival(traveller, is_back)) => _ = traveller.arrive(game, is_back),
                None => return false,
            }
        }
        match hooks {
            Some(hooks) => game.tick(hooks),
            None => game.tick(&mut ()),
        }
        let has_same_hash = self.hash.as_mut().is_none_or(|hash| {
            hash.add_tick(game);
            hash.value().to_le_bytes() == record.hash
        });
        let mut retold = Story::of(game);
        if self.hash.is_none() {
            retold.places.clone_from(&story.places);
        }
        has_same_hash && retold.agrees_with(story)
    }
}

impl<G: Simulation> fmt::Debug for Replay<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("now", &self.now).field("divergence", &self.divergence()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use bandolier_world::scenario::Scenario;

    use super::*;
    use crate::Recorder;

    #[test]
    fn a_release_whose_simulation_has_changed_still_has_every_event() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (mut map, mut script) = Scenario::raid().stage(Catalog::starter(), bandolier::Rules::standard()).unwrap();
        let (mut recorder, mut events) =
            (Recorder::create(file.path(), &mut map.game, &map.names).unwrap(), Vec::new());
        while map.game.engine.now() <= script.last_tick() {
            script.tick(&mut map.game);
            recorder.follow(&map.game);
            events.push(map.game.events().to_vec());
        }
        recorder.close().unwrap();
        let first_blast = events.iter().position(|tick| tick.iter().any(|it| matches!(it, Event::Damaged(_)))).unwrap();

        // Stands in for a later release, in which damage has been corrected.
        struct Correction;
        impl Hooks for Correction {
            fn damage(&mut self, damage: &mut bandolier::Damage, _: &bandolier::View<'_>) -> bandolier::Verdict {
                damage.amount += 1;
                bandolier::Verdict::Allow
            }
        }
        let mut replay = Replay { is_older: true, ..Replay::open(file.path()).unwrap() };
        let shown =
            std::iter::from_fn(|| replay.play(Some(&mut Correction)).unwrap().map(|_| replay.events().to_vec()));
        assert!(shown.eq(events));
        let divergence = Divergence { tick: Tick(first_blast as u64), cause: DivergenceCause::OlderRelease };
        assert_eq!((replay.divergence(), replay.is_complete()), (Some(divergence), true));
    }
}

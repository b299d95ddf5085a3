//! A game that is kept in a SQLite file as it runs.
//!
//! A save passes through three threads, so that no tick waits for the disk. On the game's own, [`changes`] gathers the
//! keys of what each tick touched, and every 80 ms those keys become rows. The [`writer`] commits them as one transaction,
//! which only appends to SQLite's write-ahead log. The [`flusher`] then waits for the disk, and now and then makes a
//! checkpoint: it copies the log into the world file. Only one save is under way at a time, and meanwhile the keys pile up.
//!
//! A fleet's world is gathered in the same way, but its saves go over a [`link`] to the [`courier`], which writes them
//! to a [`mirror`] in memory and sends the rows that changed there to a [`Backend`](crate::backend::Backend).

pub(crate) mod changes;
mod claim;
pub(crate) mod courier;
mod error;
pub(crate) mod file;
mod fleet;
mod flusher;
pub(crate) mod link;
mod live;
pub(crate) mod mirror;
pub(crate) mod schema;
mod stamp;
mod tables;
mod writer;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use bandolier::items::Catalog;
use bandolier::skins::EconomyKey;
use bandolier::{Engine, Rules, Tick, Ticks, Waiting};
use bandolier_world::{Game, Names};
use rusqlite::Connection;

use self::changes::Changes;
pub(crate) use self::error::Failure;
pub use self::error::WorldError;
use self::link::Link;
use self::live::LiveFile;
use self::writer::{Job, Writer};
use crate::rows::restore::restore;
use crate::rows::{Delta, Rows, Settings, Snapshot, capture, waiting};
use crate::{Records, Simulation};

/// 80 ms. A crash loses this and the time that one write takes, which leaves a disk 170 ms of the promised 250.
const SAVE_PERIOD: Ticks = Ticks(4);

/// What a world is opened with, besides its game. The default changes nothing about a world that exists.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct WorldOptions {
    /// Names for the bodies of a new world, which replays show.
    pub names: Names,
    /// Replaces the rules that the world has.
    pub rules: Option<Rules>,
    /// Replaces the economy key that the world has.
    pub economy_key: Option<EconomyKey>,
    /// These replace the world's records of the same kind and key, before the game is loaded.
    pub records: Records,
}

impl WorldOptions {
    /// Gives the world the rules and the economy key of a game's engine.
    pub fn of(engine: &Engine) -> Self {
        Self { rules: Some(engine.rules().clone()), economy_key: engine.economy_key(), ..Self::default() }
    }
}

/// An open world, in a file or [in a fleet's database](Self::open_in), which follows one game.
///
/// Each save is one transaction that ends on a tick boundary, holds only what changed, and is written by another
/// thread. While the disk is slow or full the changes pile up as a set of keys, and go out together once it is not.
pub struct Store<G: Simulation = Game> {
    changes: Changes<G>,
    sink: Sink,
    /// When changes were last gathered for a save, whether or not there were any.
    gathered: Tick,
    /// The gathering before that. While a save is being written, the file is right up to here.
    committed: Tick,
    path: PathBuf,
    is_new: bool,
    names: Names,
    kept: Kept,
}

/// Where saves go.
enum Sink {
    File(Writer),
    Fleet(Box<Link>),
}

/// What a world holds that its game doesn't.
struct Kept {
    settings: Settings,
    /// What could not be restored when the world was opened. What a reload sets aside is the engine's.
    waiting: Rows,
    /// How many of the engine's reloads the file has been given.
    reloads: u32,
    records: Records,
}

impl<G: Simulation> Store<G> {
    /// Opens a world and [loads](Simulation::load) `game` from it. If there is no such file, it is made from `game` first.
    ///
    /// The game's own items, useables, rules and economy key are used, whatever the world had.
    ///
    /// # Errors
    ///
    /// If the file is empty, foreign, newer, damaged, in use or another game's, or the game's rules are out of range.
    /// It is then left as it was.
    pub fn open_game(path: &Path, game: &mut G) -> Result<Self, WorldError> {
        Self::open_game_with(path, game, WorldOptions::of(game.engine()))
    }

    /// The same, but the world keeps its own rules and economy key unless `options` replaces them.
    pub fn open_game_with(path: &Path, game: &mut G, options: WorldOptions) -> Result<Self, WorldError> {
        Ok(Self::start(path, game, options)?)
    }

    fn start(path: &Path, game: &mut G, options: WorldOptions) -> Result<Self, Failure> {
        options.rules.iter().chain([game.engine().rules()]).try_for_each(check_rules)?;
        let is_new = !path.try_exists()?;
        if is_new {
            file::create(path, &capture::snapshot(game, &options.names))?;
        }
        let (file, (kept, changes)) = LiveFile::open(path, |db| load(db, game, options))?;
        let (now, names) = (game.engine().now(), kept.settings.names());
        let (path, writer) = (file.path().to_owned(), Writer::start(file)?);
        Ok(Self { changes, sink: Sink::File(writer), gathered: now, committed: now, path, is_new, names, kept })
    }

    /// Where the world is, with no symbolic link in the way. For a world of a fleet, this is only its name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The length of its write-ahead log after the last save.
    pub fn log_bytes(&self) -> u64 {
        if let Sink::File(writer) = &self.sink { writer.log_bytes() } else { 0 }
    }

    /// Whether the world was made just now.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// How many stacks, buildables and projectiles have been kept out of the game since the world was opened, until
    /// their items are back. Those that a reload has set aside or taken over are in [`Engine::waiting`].
    pub fn things_awaiting_items(&self) -> usize {
        let Rows { stacks, buildables, projectiles, .. } = &self.kept.waiting;
        stacks.len() + buildables.len() + projectiles.len()
    }

    /// Gives up what waits for these items. The caller has the next tick take it in, before anything is saved.
    pub(crate) fn take_waiting(&mut self, catalog: &Catalog, hand_over: impl FnOnce(Vec<Waiting>) -> bool) {
        let mut rest = self.kept.waiting.clone();
        if hand_over(waiting::take(&mut rest, catalog)) {
            self.kept.waiting = rest;
        }
    }

    /// The names that the world's map gave to bodies.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The game's own records. A change to them goes out with the next save.
    pub fn records(&mut self) -> &mut Records {
        &mut self.kept.records
    }

    /// Call it after every tick. It never waits for the disk.
    ///
    /// What has been done to the game and its records since that tick is saved with it. A call that is missed loses
    /// nothing, but the next save then writes the whole world.
    pub fn follow(&mut self, game: &G) {
        self.changes.note(game);
        let now = game.engine().now();
        // A player waits for a transfer, so that doesn't wait for the period.
        let is_urgent = self.link().is_some_and(|link| !link.extras.is_empty());
        if let Sink::File(writer) = &mut self.sink
            && writer.wants_whole()
        {
            self.gathered = now;
            writer.send(Job::Whole(Box::new(self.kept.snapshot(game, &mut self.changes))));
        } else if (is_urgent || now - self.gathered >= SAVE_PERIOD) && !self.is_writing() {
            self.committed = std::mem::replace(&mut self.gathered, now);
            let job = self.kept.next_save(game, &mut self.changes);
            let is_empty = matches!(&job, Job::Changes(delta) if delta.keys.is_empty() && delta.records.is_empty());
            // A projectile at rest has no row to write, but the clock is its fuse.
            if !is_empty || is_urgent || game.engine().projectiles().len() > 0 {
                self.send(job, game);
            }
        }
    }

    /// How much of the game a crash would lose now.
    pub fn unsaved(&self, game: &G) -> Ticks {
        game.engine().now() - if self.is_writing() { self.committed } else { self.gathered }
    }

    /// Saves the game as it stands, and waits for the disk.
    ///
    /// Dropping a store without this is as safe as a crash, and loses as much.
    ///
    /// # Errors
    ///
    /// Unless the file at the world's path now holds the whole game by itself. If the disk still refuses after a few
    /// seconds, it holds the last save that did succeed.
    pub fn close(mut self, game: &G) -> Result<(), WorldError> {
        self.changes.note(game);
        let job = self.kept.next_save(game, &mut self.changes);
        self.send(job, game);
        let Self { mut changes, sink, mut kept, .. } = self;
        Ok(match sink {
            Sink::File(writer) => writer.finish(|| kept.snapshot(game, &mut changes)),
            Sink::Fleet(mut link) => link.finish(),
        }?)
    }

    /// Whether a save is on its way to the disk.
    pub fn is_writing(&self) -> bool {
        match &self.sink {
            Sink::File(writer) => writer.is_writing(),
            Sink::Fleet(link) => link.is_writing(),
        }
    }

    fn send(&mut self, mut job: Job, game: &G) {
        match &mut self.sink {
            Sink::File(writer) => writer.send(job),
            Sink::Fleet(link) => {
                if let Job::Changes(delta) = &mut job {
                    delta.rows.stacks.extend(self.kept.waiting_for(&link.extras.rewaiting, game.engine()));
                }
                link.send(job);
            }
        }
    }
}

impl<G: Simulation> fmt::Debug for Store<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("is_writing", &self.is_writing()).finish_non_exhaustive()
    }
}

impl Kept {
    /// A reload can move any row into or out of waiting, so after one all are written.
    fn next_save<G: Simulation>(&mut self, game: &G, changes: &mut Changes<G>) -> Job {
        let delta = self.delta(game, changes);
        if !self.follow_reloads(game.engine()) {
            return Job::Changes(delta);
        }
        let delta = Delta { keys: Vec::new(), rows: self.all_rows(game), records: delta.records };
        Job::Reloaded(Box::new(self.settings.clone()), delta)
    }

    /// Returns whether there has been one since the last call.
    fn follow_reloads(&mut self, engine: &Engine) -> bool {
        let is_new = std::mem::replace(&mut self.reloads, engine.reloads()) != engine.reloads();
        if is_new {
            self.settings.rules = engine.rules().clone();
            self.settings.add_item_names(engine.catalog());
        }
        is_new
    }

    fn delta<G: Simulation>(&mut self, game: &G, changes: &mut Changes<G>) -> Delta {
        let keys = changes.take(game);
        let rows = capture::rows(game, &keys, &mut self.records);
        Delta { keys, rows, records: self.records.take_changes() }
    }

    fn snapshot<G: Simulation>(&mut self, game: &G, changes: &mut Changes<G>) -> Snapshot {
        // This removes the records of bodies that have gone since the last save.
        self.delta(game, changes);
        self.follow_reloads(game.engine());
        Snapshot { rows: self.all_rows(game), settings: self.settings.clone(), records: self.records.rows() }
    }

    fn all_rows(&mut self, game: &impl Simulation) -> Rows {
        let mut rows = capture::rows(game, &capture::keys(game), &mut self.records);
        waiting::capture(game.engine(), &mut rows);
        rows.stacks.extend_from_slice(&self.waiting.stacks);
        rows.buildables.extend_from_slice(&self.waiting.buildables);
        rows.projectiles.extend_from_slice(&self.waiting.projectiles);
        rows
    }
}

impl Settings {
    /// The names of a missing mod's items stay.
    fn add_item_names(&mut self, catalog: &Catalog) {
        let names: BTreeMap<_, _> = self.item_names.drain(..).chain(capture::item_names(catalog)).collect();
        self.item_names = names.into_iter().collect();
    }

    pub(crate) fn names(&self) -> Names {
        let mut names = Names::default();
        for (body, name) in &self.body_names {
            names.insert(*body, name);
        }
        names
    }
}

/// Rules are saved as a rules file, whose limits a program can pass by setting a field.
fn check_rules(rules: &Rules) -> Result<(), WorldError> {
    let text = rules.to_toml();
    Rules::from_toml(&text).map(drop).map_err(|error| {
        let setting = text.lines().nth(error.line - 1).unwrap_or_default();
        WorldError::BadRules(format!("in `{setting}`, {}", error.message))
    })
}

/// Loads the game and writes back the outcome, since other items than last time can move things about.
fn load<G: Simulation>(db: &Connection, game: &mut G, options: WorldOptions) -> Result<(Kept, Changes<G>), Failure> {
    let Snapshot { mut settings, rows, records } = tables::read(db)?;
    let (engine, mut records) = (game.engine(), Records::from_rows(records));
    settings.rules = options.rules.unwrap_or(settings.rules);
    settings.economy_key = options.economy_key.or(settings.economy_key);
    let catalog = engine.catalog().clone();
    settings.add_item_names(&catalog);
    records.overlay(options.records);

    let waiting = restore(game, &catalog, (&settings, &rows), &mut records)?;
    let (mut kept, changes) =
        (Kept { settings, waiting, reloads: game.engine().reloads(), records }, Changes::new(game));
    tables::write_settings(db, &kept.settings)?;
    tables::write_rows(db, &kept.all_rows(game))?;
    tables::update_records(db, &kept.records.take_changes())?;
    Ok((kept, changes))
}

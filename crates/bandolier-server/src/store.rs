//! A game that is kept in a SQLite file as it runs.

pub(crate) mod changes;
mod error;
pub(crate) mod file;
mod flusher;
mod schema;
mod tables;
mod writer;

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

use bandolier::skins::EconomyKey;
use bandolier::{Rules, Tick, Ticks};
use bandolier_world::scenario::Names;
use bandolier_world::{Game, Kit};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, TransactionBehavior};

use self::changes::Changes;
pub(crate) use self::error::Failure;
pub use self::error::WorldError;
use self::flusher::Flusher;
use self::writer::{Save, Writer};
use crate::rows::restore::restore;
use crate::rows::{Snapshot, capture};

/// 80 ms. A crash loses this and the time that one write takes, which leaves a disk 170 ms of the promised 250.
const SAVE_PERIOD: Ticks = Ticks(4);

/// What a world is opened with.
#[derive(Debug)]
#[non_exhaustive]
pub struct WorldSetup {
    /// Its items are always used. The rest is the map, from which only a new world is made.
    pub game: Game,
    /// Names for the map's bodies, which replays show.
    pub names: Names,
    /// Replaces the rules that the world has.
    pub rules: Option<Rules>,
    /// Replaces the starting kit that the world has.
    pub kit: Option<Kit>,
    /// Replaces the economy key that the world has.
    pub economy_key: Option<EconomyKey>,
}

impl WorldSetup {
    /// A set-up that changes nothing about an existing world.
    pub fn new(game: Game) -> Self {
        Self { game, names: Names::default(), rules: None, kit: None, economy_key: None }
    }
}

/// An open world file, which follows one [`Game`].
///
/// Each save is one transaction that ends on a tick boundary, holds only what changed, and is written by another
/// thread. While the disk is slow or full the changes pile up as a set of keys, and go out together once it is not.
pub struct Store {
    changes: Changes,
    writer: Writer,
    /// The clock of the last save that the writer was given.
    sent: Tick,
    /// When there was last a chance to save.
    checked: Tick,
    /// The chance before the last save, up to which the file was known to be right.
    safe: Tick,
    is_new: bool,
    waiting: usize,
    names: Names,
    _lock: File,
}

impl Store {
    /// Opens a world, or makes one if there is no such file, and returns its game with every player offline.
    ///
    /// # Errors
    ///
    /// If the file is foreign, newer, damaged or in use, or the set-up's rules are out of range. It is then left as it was.
    pub fn open(path: &Path, setup: WorldSetup) -> Result<(Self, Game), WorldError> {
        Ok(Self::start(path, &setup)?)
    }

    fn start(path: &Path, setup: &WorldSetup) -> Result<(Self, Game), Failure> {
        setup.rules.iter().chain([setup.game.engine.rules()]).try_for_each(check_rules)?;
        if !path.exists() {
            File::options().create(true).append(true).open(path)?;
        }
        let mut db = file::connect(path)?;
        // Asked before locking, so that no lock file appears beside a stranger's file, and again once it can't change.
        schema::version(&db)?;
        let lock = file::lock(path)?;
        let version = schema::version(&db)?;
        let (mut game, snapshot) = load(&mut db, version, setup)?;
        game.engine.copy_useables(&setup.game.engine);

        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        db.execute_batch(flusher::PRAGMAS)?;
        db.busy_timeout(Duration::from_millis(100))?;
        db.set_prepared_statement_cache_capacity(32);

        let (rows, now) = (&snapshot.rows, game.engine.now());
        let waiting = rows.stacks.iter().filter(|row| row.waiting).count()
            + rows.buildables.iter().filter(|row| row.waiting).count()
            + rows.projectiles.iter().filter(|row| row.waiting_since.is_some()).count();
        let store = Self {
            changes: Changes::new(&game),
            writer: Writer::start(db, Flusher::start(path)?, now)?,
            sent: now,
            checked: now,
            safe: now,
            is_new: version == 0,
            waiting,
            names: snapshot.fixed.names(),
            _lock: lock,
        };
        Ok((store, game))
    }

    /// Whether the world was made just now, from the set-up's map.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// How many stacks, buildables and projectiles are kept out of the game until their items are back.
    pub fn things_awaiting_items(&self) -> usize {
        self.waiting
    }

    /// The names that the world's map gave to bodies.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// Call it straight after every tick, before anything else changes the game. It never waits for the disk.
    ///
    /// A call that is missed or late loses nothing, but the next save then writes the whole world.
    pub fn follow(&mut self, game: &Game) {
        self.changes.note(game);
        let now = game.engine.now();
        if now - self.checked < SAVE_PERIOD || self.is_writing() {
            return;
        }
        self.safe = std::mem::replace(&mut self.checked, now);
        let keys = self.changes.take(game);
        // A projectile at rest has no row to write, but the clock is its fuse.
        if !keys.is_empty() || game.engine.projectiles().len() > 0 {
            self.sent = now;
            self.writer.send(Save { rows: capture::rows(game, &keys), keys });
        }
    }

    /// How much of the game a crash would lose now.
    pub fn unsaved(&self, game: &Game) -> Ticks {
        game.engine.now() - if self.is_writing() { self.safe } else { self.checked }
    }

    /// Saves the game as it stands, and waits for the disk.
    ///
    /// Dropping a store without this is as safe as a crash, and loses as much.
    ///
    /// # Errors
    ///
    /// If the disk still refuses after a few seconds. The file then holds the last save that did succeed.
    pub fn close(mut self, game: &Game) -> Result<(), WorldError> {
        self.changes.note(game);
        let keys = self.changes.take(game);
        self.writer.send(Save { rows: capture::rows(game, &keys), keys });
        Ok(self.writer.finish()?)
    }

    /// Whether a save is on its way to the disk.
    pub fn is_writing(&self) -> bool {
        self.writer.saved() != self.sent
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("saved", &self.writer.saved()).finish_non_exhaustive()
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

/// Migrates, restores and writes back the outcome, all or nothing: other items than last time can move things about.
fn load(db: &mut Connection, version: usize, setup: &WorldSetup) -> Result<(Game, Snapshot), Failure> {
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    schema::upgrade(&transaction, version)?;
    if version == 0 {
        tables::rewrite(&transaction, &capture::snapshot(&setup.game, &setup.names))?;
    }
    let mut saved = tables::read(&transaction)?;
    let catalog = setup.game.engine.catalog();
    if let Some(rules) = &setup.rules {
        saved.fixed.rules = rules.clone();
    }
    saved.fixed.economy_key = setup.economy_key.or(saved.fixed.economy_key);
    if let Some(kit) = &setup.kit {
        saved.fixed.kit = capture::kit(kit, catalog);
    }

    let (game, mut waiting) = restore(&saved, catalog);
    let mut snapshot = capture::snapshot(&game, &saved.fixed.names());
    // The game has left out the kit's missing items, which come back like any others.
    snapshot.fixed.kit = saved.fixed.kit;
    snapshot.rows.stacks.append(&mut waiting.stacks);
    snapshot.rows.buildables.append(&mut waiting.buildables);
    snapshot.rows.projectiles.append(&mut waiting.projectiles);
    tables::rewrite(&transaction, &snapshot)?;
    transaction.commit()?;
    Ok((game, snapshot))
}

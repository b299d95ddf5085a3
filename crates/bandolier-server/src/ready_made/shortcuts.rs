//! Shorter ways to store, record, replay and serve the ready-made world.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use bandolier::items::Catalog;
use bandolier::skins::EconomyKey;
use bandolier::{Edit, Rules};
use bandolier_net::quic::Listener;
use bandolier_net::{PlayerInput, ServerConfig};
use bandolier_world::{Game, Input, Kit, Names};

use super::map::KitRecord;
use crate::{Recorder, RecordingError, Replay, Service, Store, WorldError, WorldOptions};

/// What a ready-made world is opened with.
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

    /// The same set-up, as [`Service::open`] and [`Store::open_game_with`] take it for any game.
    pub fn into_parts(self) -> (Game, WorldOptions) {
        let Self { game, names, rules, kit, economy_key } = self;
        let mut options = WorldOptions { names, rules, economy_key, ..WorldOptions::default() };
        if let Some(Err(error)) = kit.map(|kit| options.records.put(&(), &KitRecord::of(&kit, game.engine.catalog()))) {
            tracing::error!("{error}");
        }
        (game, options)
    }
}

impl Store<Game> {
    /// Opens a world, or makes one if there is no such file, and returns its game with every player offline.
    ///
    /// # Errors
    ///
    /// As for [`open_game`](Self::open_game).
    pub fn open(path: &Path, setup: WorldSetup) -> Result<(Self, Game), WorldError> {
        let (mut game, options) = setup.into_parts();
        Ok((Self::open_game_with(path, &mut game, options)?, game))
    }
}

impl Recorder<Game> {
    /// [`create_for`](Self::create_for) a game that then lists its own inputs, for [`follow`](Self::follow).
    pub fn create(path: &Path, game: &mut Game, names: &Names) -> Result<Self, RecordingError> {
        Self::create_for(path, game, names).inspect(|_| game.log_inputs())
    }

    /// Renames an earlier recording, of any game, to the next name of `path.1`, `path.2` and so on, and returns that.
    ///
    /// # Errors
    ///
    /// If the file is not a recording, is still being written, or can't be renamed.
    pub fn set_aside(path: &Path) -> Result<Option<PathBuf>, RecordingError> {
        crate::recording::set_aside(path)
    }

    /// Records a tick with the game's own list of its [inputs](Game::inputs). Call it straight after every tick.
    pub fn follow(&mut self, game: &Game) {
        self.note_all(game.inputs());
        self.end_tick(game);
    }

    fn note_all(&mut self, inputs: &[Input]) {
        for input in inputs {
            // A player's inputs have a much shorter form than the game's own.
            match *input {
                Input::Join(account, ref name) => self.note_player(&PlayerInput::Join(account, name.clone())),
                Input::Leave(player) => self.note_player(&PlayerInput::Leave(player)),
                Input::Command(player, command) => self.note_player(&PlayerInput::Command(player, command)),
                Input::Steer(player, steer) => self.note_player(&PlayerInput::Steer(player, steer)),
                Input::Respawn(player) => self.note_player(&PlayerInput::Respawn(player)),
                Input::Edit(ref edit) if matches!(**edit, Edit::Reload(_)) => self.note_edit(edit),
                _ => self.note_input(input),
            }
        }
    }
}

impl Replay<Game> {
    /// Opens a recording of any game. Only one of the ready-made world is recomputed.
    ///
    /// # Errors
    ///
    /// If the file is foreign or newer, or its start is damaged.
    pub fn open(path: &Path) -> Result<Self, RecordingError> {
        Self::read(BufReader::new(File::open(path)?))
    }

    /// The same, from any source of bytes.
    pub fn read(from: impl Read + Send + 'static) -> Result<Self, RecordingError> {
        Self::read_any(from, Game::new(Catalog::default(), Rules::standard()))
    }
}

impl Service<Game> {
    /// Serves the game of `store`, which `recorder` must have been created for if there is one.
    pub fn new(
        game: Game,
        store: Store,
        mut recorder: Option<Recorder>,
        listener: Listener,
        config: ServerConfig,
    ) -> Self {
        if let Some(recorder) = &mut recorder {
            recorder.note_all(game.pending_inputs());
        }
        Self::from_parts(game, Some(store), recorder, listener, config)
    }
}

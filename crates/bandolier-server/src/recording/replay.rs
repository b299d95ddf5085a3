//! Runs a recording again, and checks every tick against it.

use std::fmt;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use bandolier::{BodyId, Tick};
use bandolier_world::Game;
use bandolier_world::scenario::Names;

use super::RecordingError;
use super::format::{self, Frame, Start};
use super::hash::StateHash;

/// A recorded match, played one tick at a time. It needs no other file.
pub struct Replay {
    frames: Box<dyn Read + Send>,
    game: Game,
    names: Names,
    release: String,
    hash: StateHash,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Progress {
    Playing,
    Stopped,
    Complete,
}

impl Replay {
    /// Opens a recording and builds its starting state.
    ///
    /// # Errors
    ///
    /// If the file is foreign or newer, or its start is damaged.
    pub fn open(path: &Path) -> Result<Self, RecordingError> {
        Self::read(BufReader::new(File::open(path)?))
    }

    /// The same, from any source of bytes.
    pub fn read(mut from: impl Read + Send + 'static) -> Result<Self, RecordingError> {
        format::read_preamble(&mut from)?;
        let start = Start::read(&mut from)?;
        let (game, names) = start.game(&Arc::new(start.catalog()))?;
        let (frames, hash) = (Box::new(from), StateHash::start(&game));
        Ok(Self { frames, game, names, release: start.release, hash, progress: Progress::Playing })
    }

    /// Adds a useable that the recorded game had. A recording holds items and inputs, but no code.
    pub fn add_useable(&mut self, name: &str, useable: impl bandolier::Useable + 'static) {
        self.game.engine.add_useable(name, useable);
    }

    /// Runs the next tick and returns its number, or `None` at the end of the recording or where it was cut.
    ///
    /// # Errors
    ///
    /// If the tick's frame is damaged, or it leads to another state than it did in the match. The replay ends there.
    pub fn tick(&mut self) -> Result<Option<Tick>, RecordingError> {
        if self.progress != Progress::Playing {
            return Ok(None);
        }
        self.progress = Progress::Stopped;
        let tick = self.game.engine.now();
        let damaged = |cause| RecordingError::Damaged(format!("the frame of tick {tick} {cause}"));
        let (inputs, expected) = loop {
            match Frame::read(&mut self.frames, tick)? {
                Some(Frame::Tick { inputs, hash }) => break (inputs, u64::from_le_bytes(hash)),
                Some(Frame::Name(body, name)) => self.names.insert(BodyId(body), &name),
                Some(Frame::Start(_)) => return Err(damaged("is a second start")),
                Some(Frame::End) => {
                    self.progress = Progress::Complete;
                    return Ok(None);
                }
                None => return Ok(None),
            }
        };
        for record in inputs {
            let input = record.resolve(self.game.engine.catalog()).ok_or_else(|| damaged("has an impossible input"))?;
            // A gift that finds no room found none in the match either.
            _ = self.game.apply(input);
        }
        self.game.tick();
        self.hash.add_tick(&self.game);
        if self.hash.value() != expected {
            return Err(RecordingError::Differs { tick });
        }
        self.progress = Progress::Playing;
        Ok(Some(tick))
    }

    /// The game, with the events of the last tick.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The names that bodies have had so far.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// The release that made the recording. One whose rules work differently won't replay it to the end.
    pub fn release(&self) -> &str {
        &self.release
    }

    /// The hash of the match up to the last tick.
    pub fn hash(&self) -> u64 {
        self.hash.value()
    }

    /// Whether the end has been reached, and was written on purpose and not left by a crash.
    pub fn is_complete(&self) -> bool {
        self.progress == Progress::Complete
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("game", &self.game).field("progress", &self.progress).finish_non_exhaustive()
    }
}

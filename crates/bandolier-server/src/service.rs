//! The dedicated server: a game that is ticked on real time, served, saved and recorded.

mod console;
mod meter;
mod pace;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use bandolier::{Hooks, PlayerId};
use bandolier_dat::printable;
use bandolier_net::quic::Listener;
use bandolier_net::{Goodbye, Notice, Server, ServerConfig};
use bandolier_world::Game;

pub use self::console::Console;
use self::console::Request;
use self::meter::Meter;
use self::pace::Pace;
use crate::{Recorder, RecordingError, Store, WorldError};

/// A server that is ready to [`run`](Self::run). It logs with `tracing`.
#[derive(Debug)]
pub struct Service {
    game: Game,
    store: Store,
    recorder: Option<Recorder>,
    server: Server,
    listener: Listener,
    requests: mpsc::Receiver<Request>,
    console: Console,
    stopping: bool,
}

/// What a server could not finish as it stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServeError {
    /// The world file holds an earlier state than the server stopped in.
    #[error("the last changes could not be saved")]
    World(#[source] WorldError),
    /// The world is saved, but the recording stops short.
    #[error("the recording is incomplete")]
    Recording(#[source] RecordingError),
}

impl Service {
    /// Serves the game of `store`, which `recorder` must have been created for if there is one.
    pub fn new(game: Game, store: Store, recorder: Option<Recorder>, listener: Listener, config: ServerConfig) -> Self {
        let (server, (console, requests)) = (Server::new(&game, config), Console::new());
        Self { game, store, recorder, server, listener, requests, console, stopping: false }
    }

    /// A way to give it commands from another thread.
    pub fn console(&self) -> Console {
        self.console.clone()
    }

    /// Ticks until `stop` is set or the console says so. Then it sends everyone away and saves everything.
    ///
    /// # Errors
    ///
    /// If the disk refused the end of the world or of the recording. No fault stops a server while it runs.
    pub fn run(self, stop: &AtomicBool) -> Result<(), ServeError> {
        self.serve(stop, &mut ())
    }

    /// The same, under hooks. A recording then shows the whole match as ever, but only
    /// [`Replay::tick_with`](crate::Replay::tick_with) the same hooks can verify it.
    pub fn run_with(mut self, stop: &AtomicBool, hooks: &mut dyn Hooks) -> Result<(), ServeError> {
        self.recorder.iter_mut().for_each(Recorder::note_own_code);
        self.serve(stop, hooks)
    }

    fn serve(mut self, stop: &AtomicBool, hooks: &mut dyn Hooks) -> Result<(), ServeError> {
        let (mut pace, mut meter) = (Pace::new(Instant::now()), Meter::new());
        while !self.stopping && !stop.load(Ordering::Relaxed) {
            thread::sleep(pace.wait(Instant::now()));
            let start = Instant::now();
            self.tick(hooks);
            meter.count(start.elapsed(), self.store.unsaved(&self.game), &self.server, &self.listener);
        }

        for (connection, _) in self.server.players().collect::<Vec<_>>() {
            self.server.disconnect(connection, Goodbye::ShuttingDown);
        }
        self.advance(hooks);
        let saved = self.store.close(&self.game).map_err(ServeError::World);
        let hash = self.recorder.as_ref().map(|recorder| tracing::field::display(format!("{:016x}", recorder.hash())));
        let recorded = self.recorder.map_or(Ok(()), Recorder::close).map_err(ServeError::Recording);
        saved.and(recorded).inspect(|()| tracing::info!(tick = self.game.engine.now().0, hash, "saved and stopped"))
    }

    fn tick(&mut self, hooks: &mut dyn Hooks) {
        self.listener.receive(&mut self.server);
        if let Ok(request) = self.requests.try_recv() {
            self.answer(request);
        }
        self.advance(hooks);
    }

    fn advance(&mut self, hooks: &mut dyn Hooks) {
        self.server.feed(&mut self.game);
        self.log_notices();
        self.game.tick_with(hooks);
        if let Some(recorder) = &mut self.recorder {
            recorder.follow(&self.game);
        }
        self.store.follow(&self.game);
        self.server.publish(&self.game, &mut self.listener);
    }

    fn log_notices(&self) {
        let address = |connection| self.listener.remote_addr(connection).map(tracing::field::display);
        for notice in self.server.notices() {
            match notice {
                &Notice::Joined { connection, player, .. } => {
                    tracing::info!(address = address(connection), "{} joined", self.label(player));
                }
                Notice::Left { player, reason, .. } => tracing::info!("{} left: {reason}", self.label(*player)),
                Notice::TurnedAway { connection, reason, .. } => {
                    tracing::info!(address = address(*connection), "a connection was turned away: {reason}");
                }
                _ => {}
            }
        }
    }

    /// `#3 "Ash"`. Names are not unique, and the quotes keep one from posing as the rest of a line.
    fn label(&self, player: PlayerId) -> String {
        format!("#{} \"{}\"", player.0, printable(self.game.name(player)).replace('"', "\\\""))
    }
}

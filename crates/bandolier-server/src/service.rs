//! The dedicated server: a game that is ticked on real time, served, saved and recorded.

mod access;
mod chat;
mod commands;
mod console;
mod fleet;
mod key;
mod meter;
mod mode;
mod pace;
mod players;
mod policy;
mod reload;
mod signals;
mod start;
mod status;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Instant, SystemTime};
use std::{fmt, thread};

use bandolier::items::Catalog;
use bandolier::support::printable;
use bandolier::{Edit, Hooks, PlayerId, Refusal, Reload, Tick, Ticks};
use bandolier_net::{Goodbye, Notice, Server, ServerConfig, Transport};
use bandolier_world::Game;

pub(crate) use self::access::{AddressBan, LastSeen, Standing, WhitelistIsOn};
use self::access::{LoginCheck, Newcomers};
pub(crate) use self::commands::groups;
pub use self::commands::{Call, Caller, ConsoleCommand};
use self::commands::{Countdown, Invitations};
pub use self::console::Console;
use self::console::Requests;
use self::fleet::Fleet;
pub(crate) use self::fleet::{Portals, rulings};
pub use self::fleet::{Transfer, TransferError};
pub(crate) use self::key::ServerKeys;
use self::meter::Meter;
pub use self::mode::GameMode;
use self::mode::HooksOnly;
use self::pace::Pace;
pub use self::policy::Policy;
pub use self::signals::stop_on_signals;
pub use self::start::{ServiceConfig, StartError};
use self::status::StatusBoard;
pub use self::status::{Monitor, Status};
use crate::{Recorder, RecordingError, Records, Simulation, Store, WorldError};

/// A whole server for one game. It logs with `tracing`.
///
/// Each step takes players' inputs, ticks the game, records it and tells the clients. Then a [`GameMode`] has its turn,
/// and then the tick and the turn are saved together. [`run_mode`](Self::run_mode) steps on real time, and
/// [`step`](Self::step) is for those who have a loop of their own.
pub struct Service<G: Simulation = Game> {
    game: G,
    storage: Storage<G>,
    recorder: Option<Recorder<G>>,
    server: Server<G>,
    transport: Box<dyn Transport<G>>,
    address: Option<SocketAddr>,
    policy: Policy,
    /// Unless the game's own code answers logins.
    admits_by_itself: bool,
    login_checks: Vec<LoginCheck<G>>,
    newcomers: Newcomers,
    fleet: Fleet,
    commands: Vec<ConsoleCommand<G>>,
    requests: Requests,
    /// The tick by which each player has paid for all that they have said.
    chat_debts: BTreeMap<PlayerId, Tick>,
    invitations: Invitations,
    countdown: Option<Countdown>,
    meter: Meter,
    status: StatusBoard,
    /// When the tick began that has yet to be saved.
    unsaved_tick: Option<Instant>,
    is_stopping: bool,
    /// With the catalog that it leads to.
    queued_reload: Option<(Reload, Catalog)>,
}

enum Storage<G: Simulation> {
    File(Box<Store<G>>),
    Memory(Records),
}

/// What a server could not finish as it stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServeError {
    /// The file at the world's path doesn't hold the state that the server stopped in.
    #[error("the last changes could not be saved to the world")]
    World(#[source] WorldError),
    /// The world is saved, but the recording stops short.
    #[error("the recording is incomplete")]
    Recording(#[source] RecordingError),
}

impl<G: Simulation> Service<G> {
    /// Serves a game over any transport. A `store` must have been opened for it, and then a `recorder` created for it.
    pub fn from_parts(
        game: G,
        store: Option<Store<G>>,
        recorder: Option<Recorder<G>>,
        transport: impl Transport<G> + 'static,
        mut config: ServerConfig,
    ) -> Self {
        // Every login is held until bans have been looked at, which is on the tick that it arrives.
        let admits_by_itself = !std::mem::replace(&mut config.manual_admission, true);
        let mut service = Self {
            fleet: Fleet::new(config.max_players),
            status: StatusBoard::new(G::NAME, !config.password.is_empty(), config.max_players),
            server: Server::new(&game, config),
            game,
            storage: store.map_or_else(|| Storage::Memory(Records::default()), |store| Storage::File(Box::new(store))),
            recorder,
            transport: Box::new(transport),
            address: None,
            policy: Policy::default(),
            admits_by_itself,
            login_checks: Vec::new(),
            newcomers: Newcomers::default(),
            commands: commands::built_in(),
            requests: Requests::new(),
            chat_debts: BTreeMap::new(),
            invitations: Invitations::new(),
            countdown: None,
            meter: Meter::new(),
            unsaved_tick: None,
            is_stopping: false,
            queued_reload: None,
        };
        service.join_fleet();
        service
    }

    /// The game. Its engine has the events of the last tick.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The game, to change directly. That is saved but is no input, so a recording can't be verified from then on.
    pub fn game_mut(&mut self) -> &mut G {
        if let Some(recorder) = &mut self.recorder {
            recorder.note_own_code();
        }
        &mut self.game
    }

    /// Adds a useable to the running game, as [`Engine::add_useable`](bandolier::Engine::add_useable) does. What it
    /// does is recorded, so a recording still verifies. Clients who are playing don't start to predict it.
    pub fn add_useable(&mut self, name: &str, useable: impl bandolier::Useable + 'static) -> usize {
        self.game.engine_mut().add_useable(name, useable)
    }

    /// Takes a useable away, and returns whether there was one.
    pub fn remove_useable(&mut self, name: &str) -> bool {
        self.game.engine_mut().remove_useable(name)
    }

    /// Gives, takes or drops items, or does harm, and records that. Harm is done in the next tick.
    ///
    /// In a fleet it is refused for a player who is in another world.
    pub fn edit(&mut self, edit: Edit) -> Result<(), Refusal> {
        self.check_is_here(&edit)?;
        if let Some(recorder) = &mut self.recorder {
            recorder.note_edit(&edit);
        }
        self.game.engine_mut().apply(edit)
    }

    /// Gives the game one of its own inputs, and records that.
    pub fn apply(&mut self, input: G::Input) -> Result<(), Refusal> {
        if let Some(recorder) = &mut self.recorder {
            recorder.note_input(&input);
        }
        self.game.apply(input)
    }

    /// The game's own saved records. Without a store they last until the server stops.
    pub fn records(&mut self) -> &mut Records {
        match &mut self.storage {
            Storage::File(store) => store.records(),
            Storage::Memory(records) => records,
        }
    }

    /// The saved world, if there is one.
    pub fn store(&self) -> Option<&Store<G>> {
        match &self.storage {
            Storage::File(store) => Some(store),
            Storage::Memory(_) => None,
        }
    }

    /// The netcode: who is connected, and who is waiting to be let in.
    pub fn server(&self) -> &Server<G> {
        &self.server
    }

    /// The same, to answer logins, exchange messages or end a connection.
    pub fn server_mut(&mut self) -> &mut Server<G> {
        &mut self.server
    }

    /// The connections, with their addresses and traffic.
    pub fn transport(&self) -> &dyn Transport<G> {
        &*self.transport
    }

    /// Its name, its message of the day and what it allows. A change takes effect at once.
    pub fn policy_mut(&mut self) -> &mut Policy {
        &mut self.policy
    }

    /// A way to give it commands from another thread.
    pub fn console(&self) -> Console {
        self.requests.console()
    }

    /// Makes [`run_mode`](Self::run_mode) end after this step, as the console's `stop` does.
    pub fn stop(&mut self) {
        self.is_stopping = true;
    }

    /// Whether it has been told to stop. A loop of your own should then [`close`](Self::close) it.
    pub fn is_stopping(&self) -> bool {
        self.is_stopping
    }

    /// Ticks until `stop` is set or the console says so. Then it sends everyone away and saves everything.
    ///
    /// # Errors
    ///
    /// If the world file or the recording is not whole at the end. No fault stops a server while it runs, except
    /// the loss of its lease in a fleet.
    pub fn run(self, stop: &AtomicBool) -> Result<(), ServeError> {
        self.run_mode(stop, &mut ())
    }

    /// The same, under hooks.
    pub fn run_with(self, stop: &AtomicBool, hooks: &mut dyn Hooks) -> Result<(), ServeError> {
        self.run_mode(stop, &mut HooksOnly(hooks))
    }

    /// The same, with hooks and a turn after every tick.
    pub fn run_mode(mut self, stop: &AtomicBool, mode: &mut dyn GameMode<G>) -> Result<(), ServeError> {
        let mut pace = Pace::new(Instant::now());
        while !self.is_stopping && !stop.load(Ordering::Relaxed) {
            thread::sleep(pace.wait(Instant::now()));
            self.step(mode);
        }
        // One more step, with nothing new taken in, lets the mode and the recording see everyone leave.
        self.disconnect_everyone();
        self.advance(mode);
        mode.turn(&mut self);
        self.close()
    }

    /// Runs one tick and the mode's turn, and saves them. Call it every [`TICK`](bandolier::TICK). It never waits.
    pub fn step(&mut self, mode: &mut dyn GameMode<G>) {
        self.tick(mode);
        mode.turn(self);
        self.save();
    }

    /// The first half of a step, for a caller whose turn is not one call. Take the turn, and then [`save`](Self::save).
    pub fn tick(&mut self, hooks: &mut dyn Hooks) {
        self.save();
        self.unsaved_tick = Some(Instant::now());
        self.transport.receive(&mut self.server);
        self.follow_fleet();
        self.screen_logins();
        if let Some(mut request) = self.requests.next() {
            let answer = self.call(request.caller, &request.line, request.loaded.take());
            request.answer(answer);
        }
        self.advance(hooks);
        self.watch_portals();
        self.take_chat();
        self.advance_countdown();
    }

    /// The second half of a step: it hands the last tick, and all that was done since, to the thread that saves.
    pub fn save(&mut self) {
        let Some(start) = self.unsaved_tick.take() else { return };
        self.finish_departures();
        let mut unsaved = Ticks(0);
        if let Storage::File(store) = &mut self.storage {
            store.follow(&self.game);
            unsaved = store.unsaved(&self.game);
        }
        self.meter.count(start.elapsed(), unsaved, &self.server, &*self.transport);
        self.count_tick(start.elapsed());
    }

    /// Sends everyone away, saves everything and waits for the disk.
    ///
    /// # Errors
    ///
    /// If the world file or the recording is not whole.
    pub fn close(mut self) -> Result<(), ServeError> {
        self.save();
        self.disconnect_everyone();
        self.feed();
        self.server.publish(&self.game, &mut *self.transport);

        let saved = match self.storage {
            Storage::File(store) => store.close(&self.game).map(|()| "saved and stopped").map_err(ServeError::World),
            Storage::Memory(_) => Ok("stopped"),
        };
        let hash = self.recorder.as_ref().map(|recorder| tracing::field::display(format!("{:016x}", recorder.hash())));
        let recorded = self.recorder.map_or(Ok(()), Recorder::close).map_err(ServeError::Recording);
        let (outcome, ()) = (saved?, recorded?);
        tracing::info!(tick = self.game.engine().now().0, hash, "{outcome}");
        Ok(())
    }

    fn disconnect_everyone(&mut self) {
        for (connection, _) in self.server.players().collect::<Vec<_>>() {
            self.server.disconnect(connection, Goodbye::ShuttingDown);
        }
    }

    fn advance(&mut self, hooks: &mut dyn Hooks) {
        let reloads = self.game.engine().reloads();
        self.start_reload();
        self.feed();
        self.game.tick(hooks);
        if self.game.engine().reloads() != reloads {
            self.log_waiting();
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.note_time(self.game.engine().now(), SystemTime::now());
            recorder.end_tick(&self.game);
        }
        self.server.publish(&self.game, &mut *self.transport);
    }

    fn feed(&mut self) {
        match &mut self.recorder {
            Some(recorder) => self.server.feed_with(&mut self.game, |input| recorder.note_player(input)),
            None => self.server.feed(&mut self.game),
        }
        for notice in self.server.notices().to_vec() {
            self.log(&notice);
            match notice {
                Notice::Joined { connection, player, .. } => {
                    self.note_joined(connection, player);
                    self.tell(player, &self.policy.message_of_the_day.clone());
                }
                Notice::Left { player, .. } => self.note_seen(player),
                _ => {}
            }
        }
    }

    fn log(&self, notice: &Notice) {
        let address = |connection| self.transport.remote_addr(connection).map(tracing::field::display);
        let account = |player| self.game.engine().player(player).map(|it| tracing::field::display(it.account()));
        match notice {
            &Notice::Joined { connection, player, .. } => {
                tracing::info!(
                    address = address(connection),
                    account = account(player),
                    "{} joined",
                    self.label(player)
                );
            }
            Notice::Left { player, reason, .. } => {
                tracing::info!(
                    account = account(*player),
                    "{} left: {}",
                    self.label(*player),
                    printable(&reason.to_string())
                );
            }
            Notice::TurnedAway { connection, reason, .. } => {
                tracing::info!(
                    address = address(*connection),
                    "a connection was turned away: {}",
                    printable(&reason.to_string())
                );
            }
            Notice::BodyWithheld { body, .. } => {
                tracing::warn!("body {} has a number that can't be sent, so clients don't see it", body.0);
            }
            other => tracing::warn!("{other:?}"),
        }
    }
}

impl<G: Simulation> fmt::Debug for Service<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").field("game", &G::NAME).field("server", &self.server).finish_non_exhaustive()
    }
}

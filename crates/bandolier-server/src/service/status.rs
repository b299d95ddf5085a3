//! What a server shows of itself to other threads: to server browsers and monitoring.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bandolier::TICK;
use bandolier_net::{ConnectionId, Traffic};

use super::Service;
use crate::Simulation;

/// Ticks between two updates, unless someone comes or goes.
const PERIOD: u64 = 25;

/// A server as of half a second ago, at most. Totals count from its start.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The [name](crate::Policy::name) that the owner gave it.
    pub name: String,
    /// The [name](Simulation::NAME) of its game.
    pub game: &'static str,
    /// The UDP port that players join on, if it has one.
    pub port: Option<u16>,
    /// Whether joining needs a password.
    pub has_password: bool,
    /// The most players online at once.
    pub max_players: usize,
    /// The name of each player who is connected, and when they joined.
    pub players: Vec<(String, Instant)>,
    /// The ticks that have run.
    pub ticks: u64,
    /// Those that took longer than the 20 ms that a tick has.
    pub slow_ticks: u64,
    /// The time that they all took.
    pub tick_time: Duration,
    /// The bytes that players have been sent. A connection's last half second is left out.
    pub bytes_sent: u64,
    /// The bytes that they have sent, likewise.
    pub bytes_received: u64,
    /// How much of the game a crash would lose.
    pub unsaved: Duration,
    /// The length of the world's write-ahead log.
    pub log_bytes: u64,
    /// When all this was so. It grows old if the server hangs or has stopped.
    pub updated: Instant,
}

/// Reads a [`Service`]'s [`Status`] from any thread, without ever holding up a tick.
#[derive(Clone, Debug)]
pub struct Monitor(Arc<Mutex<Arc<Status>>>);

impl Monitor {
    /// The latest status.
    pub fn status(&self) -> Arc<Status> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// Gathers the status on the game's thread.
pub(super) struct StatusBoard {
    pub(super) next: Status,
    monitor: Monitor,
    /// When each connection joined, and its totals at the last update.
    connections: BTreeMap<ConnectionId, (Instant, Traffic)>,
}

impl StatusBoard {
    pub(super) fn new(game: &'static str, has_password: bool, max_players: usize) -> Self {
        let (name, port, players, ticks, slow_ticks, tick_time) = Default::default();
        let (bytes_sent, bytes_received, unsaved, log_bytes) = Default::default();
        let next = Status {
            name,
            game,
            port,
            has_password,
            max_players,
            players,
            ticks,
            slow_ticks,
            tick_time,
            bytes_sent,
            bytes_received,
            unsaved,
            log_bytes,
            updated: Instant::now(),
        };
        Self { monitor: Monitor(Arc::new(Mutex::new(Arc::new(next.clone())))), next, connections: BTreeMap::new() }
    }
}

impl<G: Simulation> Service<G> {
    /// A way to watch it from another thread.
    pub fn monitor(&mut self) -> Monitor {
        self.publish_status();
        self.status.monitor.clone()
    }

    pub(super) fn count_tick(&mut self, tick_time: Duration) {
        let status = &mut self.status.next;
        (status.ticks, status.tick_time) = (status.ticks + 1, status.tick_time + tick_time);
        status.slow_ticks += u64::from(tick_time > TICK);
        let is_watched = Arc::strong_count(&self.status.monitor.0) > 1;
        if is_watched && (status.ticks.is_multiple_of(PERIOD) || !self.server.notices().is_empty()) {
            self.publish_status();
        }
    }

    fn publish_status(&mut self) {
        let store = self.store().map(|store| (TICK * store.unsaved(&self.game).0, store.log_bytes()));
        let (StatusBoard { next, monitor, connections }, now) = (&mut self.status, Instant::now());
        (next.unsaved, next.log_bytes) = store.unwrap_or_default();
        (next.name, next.port, next.updated) = (self.policy.name.clone(), self.address.map(|it| it.port()), now);

        let (before, mut players) = (std::mem::take(connections), Vec::new());
        for (connection, player) in self.server.players() {
            let (joined, old) = before.get(&connection).copied().unwrap_or((now, Traffic::default()));
            let traffic = self.transport.traffic(connection).unwrap_or(old);
            next.bytes_sent += traffic.bytes_sent.saturating_sub(old.bytes_sent);
            next.bytes_received += traffic.bytes_received.saturating_sub(old.bytes_received);
            connections.insert(connection, (joined, traffic));
            players.push((self.game.name(player).to_owned(), joined));
        }
        let status = Arc::new(Status { players, ..next.clone() });
        // A reader holds the lock only to copy a pointer. If one is doing so now, the next update will do.
        if let Ok(mut shown) = monitor.0.try_lock() {
            *shown = status;
        }
    }
}

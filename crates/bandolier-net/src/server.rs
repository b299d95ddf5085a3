//! The server's half: admitting players, taking their inputs and telling each what is near them.

mod bins;
mod config;
mod datagram;
mod inputs;
mod packets;
mod peer;
mod regions;
mod replicate;
mod routing;
mod walkers;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;

use bandolier::{Account, BodyId, Event, PlayerId, Tick, Ticks};
use bandolier_world::Game;
use rustc_hash::FxHashMap;

pub use self::config::{ConfigError, Goodbye, ServerConfig};
use self::peer::{Peer, Peers};
use self::replicate::Replicator;
use crate::wire::messages::Welcome;
use crate::wire::{self, setup};
use crate::{Authority, Login};

/// Each join costs a description of everything in view, so a crowd is let in over several ticks.
const JOINS_PER_TICK: usize = 4;
/// How long a connection may wait before it logs in.
const LOGIN_TIMEOUT: Ticks = Ticks(500);

/// The transport's name for one connection. It never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// Where a [`Server`] puts what it sends. A transport implements it.
pub trait Outbox {
    /// Sends a message that must arrive, whole and in order.
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>);

    /// Sends a datagram, which may be lost, repeated or overtaken.
    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]);

    /// Ends a connection, and tells its client why. It is also called for one that the transport reported as ended.
    fn close(&mut self, to: ConnectionId, reason: &Goodbye);

    /// Called when everything for this tick has been put in.
    fn flush(&mut self) {}
}

/// Something for the server's log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A login was accepted.
    #[non_exhaustive]
    Joined {
        /// The connection.
        connection: ConnectionId,
        /// Who is playing over it.
        player: PlayerId,
    },
    /// A player's connection ended.
    #[non_exhaustive]
    Left {
        /// The connection.
        connection: ConnectionId,
        /// Who was playing over it.
        player: PlayerId,
        /// Why it ended.
        reason: Goodbye,
    },
    /// A connection ended before it had a player.
    #[non_exhaustive]
    TurnedAway {
        /// The connection.
        connection: ConnectionId,
        /// Why it ended.
        reason: Goodbye,
    },
    /// The game gave a body a float that is not finite or is over 10¹⁵, or an unknown item. Clients don't see that
    /// body until it is put right.
    #[non_exhaustive]
    BodyWithheld {
        /// The body.
        body: BodyId,
    },
}

/// Serves a game to its clients, with no I/O of its own.
///
/// On every tick: hand it what has arrived, [`feed`](Self::feed) the game, tick the game, and
/// [`publish`](Self::publish). It trusts nothing that a client sends.
pub struct Server<A: Authority = Game> {
    config: ServerConfig,
    setup: Arc<[u8]>,
    strangers: BTreeMap<ConnectionId, Stranger>,
    /// Those whose login has passed, in the order in which they will be let in.
    waiting: VecDeque<ConnectionId>,
    peers: Peers<A::Replica>,
    /// Connections that have ended since the last `feed`, whose players are still in the game.
    ending: Vec<(ConnectionId, Option<PlayerId>, Goodbye)>,
    notices: Vec<Notice>,
    /// Connections whose players are gone, and that the next publish closes.
    closing: Vec<(ConnectionId, Goodbye)>,
    /// The game's clock at the last publish.
    published: Tick,
    /// Joined since the last publish, and not yet greeted.
    newcomers: FxHashMap<ConnectionId, Welcome>,
    replicator: Replicator<A::Replica>,
}

struct Stranger {
    account: Account,
    login: Option<Login>,
    waited: Ticks,
}

impl<A: Authority> Server<A> {
    /// A server for a game whose items, rules and map are settled.
    pub fn new(game: &A, config: ServerConfig) -> Self {
        const { crate::host::check_sizes::<A::Replica>() };
        let engine = game.engine();
        Self {
            replicator: Replicator::new(game, config.region_width()),
            config,
            setup: setup::write(engine, &game.map()).into(),
            strangers: BTreeMap::new(),
            waiting: VecDeque::new(),
            peers: Peers::default(),
            ending: Vec::new(),
            notices: Vec::new(),
            closing: Vec::new(),
            published: engine.now(),
            newcomers: FxHashMap::default(),
        }
    }

    /// Takes a new connection, whose client has proved to the transport that it holds `account`.
    pub fn connect(&mut self, connection: ConnectionId, account: Account) {
        self.strangers.insert(connection, Stranger { account, login: None, waited: Ticks(0) });
    }

    /// Ends a connection, or notes that it has ended. Its player leaves the game at the next [`feed`](Self::feed).
    pub fn disconnect(&mut self, connection: ConnectionId, reason: Goodbye) {
        if let Some(peer) = self.peers.remove(connection) {
            self.newcomers.remove(&connection);
            self.ending.push((connection, Some(peer.player), reason));
        } else if self.strangers.remove(&connection).is_some() {
            self.ending.push((connection, None, reason));
        }
    }

    /// Takes a reliable message. A client has only one to send: its login.
    pub fn receive_message(&mut self, connection: ConnectionId, bytes: &[u8]) {
        let stranger = self.strangers.get_mut(&connection).filter(|stranger| stranger.login.is_none());
        match (
            stranger,
            Login::from_message::<A::Replica>(bytes).and_then(|login| self.config.check(&login).map(|()| login)),
        ) {
            (Some(stranger), Ok(login)) => {
                stranger.login = Some(login);
                self.waiting.push_back(connection);
            }
            (Some(_), Err(reason)) => self.disconnect(connection, reason),
            (None, _) => self.disconnect(connection, Goodbye::Malformed),
        }
    }

    /// Takes a datagram of inputs.
    pub fn receive_datagram(&mut self, connection: ConnectionId, bytes: &[u8]) {
        if self.peers.get_mut(connection).is_some_and(|peer| peer.receive(bytes).is_err()) {
            self.disconnect(connection, Goodbye::Malformed);
        }
    }

    /// Lets players in and out, and gives the game one input frame from each. Call it just before the game's tick.
    pub fn feed(&mut self, game: &mut A) {
        self.notices.clear();
        self.notices.extend(self.replicator.newly_withheld.drain(..).map(|body| Notice::BodyWithheld { body }));
        self.time_out();
        self.see_off(game);
        let mut joins = 0;
        while joins < JOINS_PER_TICK
            && let Some(connection) = self.waiting.pop_front()
        {
            joins += usize::from(self.admit(connection, game));
        }
        self.see_off(game);
        self.peers.iter_mut().for_each(|peer| peer.feed(game));
    }

    /// Sends each client what the last tick changed near it. Call it after every tick of the game.
    ///
    /// If a tick was missed, every client is sent its whole view again, and that tick's events are lost. With no new
    /// tick, it only opens and closes connections.
    pub fn publish(&mut self, game: &A, outbox: &mut dyn Outbox) {
        for (connection, reason) in self.closing.drain(..) {
            outbox.close(connection, &reason);
        }
        for (connection, welcome) in self.newcomers.drain() {
            let mut bytes = Vec::new();
            wire::write(&mut bytes, &welcome);
            outbox.message(connection, self.setup.clone());
            outbox.message(connection, bytes.into());
        }
        let now = game.engine().now();
        let before = std::mem::replace(&mut self.published, now);
        if now != before {
            if now != before.next() {
                self.replicator = Replicator::new(game, self.config.region_width());
                self.peers.iter_mut().for_each(Peer::start_over);
            }
            self.drop_expelled(game);
            self.replicator.record_tick(game, &mut self.peers);
            packets::send(game, &mut self.replicator, &mut self.peers, &self.config, outbox);
        }
        outbox.flush();
    }

    /// Who came and went at the last [`feed`](Self::feed).
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The connection of a player who is online.
    pub fn connection_of(&self, player: PlayerId) -> Option<ConnectionId> {
        Some(self.peers.of_player(player)?.connection)
    }

    /// How many of a player's input frames the game has been given since they connected.
    pub fn frames_applied(&self, player: PlayerId) -> Option<u64> {
        Some(self.peers.of_player(player)?.inputs.applied().0)
    }

    /// Every connection that has a player.
    pub fn players(&self) -> impl ExactSizeIterator<Item = (ConnectionId, PlayerId)> {
        self.peers.iter().map(|peer| (peer.connection, peer.player))
    }

    fn time_out(&mut self) {
        let mut late = Vec::new();
        for (&connection, stranger) in self.strangers.iter_mut().filter(|(_, stranger)| stranger.login.is_none()) {
            stranger.waited.0 += 1;
            late.extend((stranger.waited > LOGIN_TIMEOUT).then_some((connection, Goodbye::TimedOut)));
        }
        late.extend(self.peers.iter_mut().filter_map(|peer| Some((peer.connection, peer.lapse()?))));
        for (connection, reason) in late {
            self.disconnect(connection, reason);
        }
    }

    /// Ends the connections of players whom the game itself has taken offline.
    fn drop_expelled(&mut self, game: &A) {
        for event in game.engine().events() {
            if let Event::Left { player, .. } = *event
                && game.engine().player(player).is_some_and(|player| player.body().is_none())
                && let Some(connection) = self.connection_of(player)
            {
                self.disconnect(connection, Goodbye::Kicked);
            }
        }
    }

    fn see_off(&mut self, game: &mut A) {
        for (connection, player, reason) in self.ending.drain(..) {
            self.closing.push((connection, reason.clone()));
            self.notices.push(match player {
                Some(player) => {
                    game.leave(player);
                    Notice::Left { connection, player, reason }
                }
                None => Notice::TurnedAway { connection, reason },
            });
        }
    }

    /// Returns whether it joined.
    fn admit(&mut self, connection: ConnectionId, game: &mut A) -> bool {
        let Some(&Stranger { account, .. }) = self.strangers.get(&connection) else { return false };
        if let Some(earlier) = game.engine().player_of_account(account).and_then(|player| self.connection_of(player)) {
            self.disconnect(earlier, Goodbye::Replaced);
            self.see_off(game);
        }
        if self.peers.iter().len() >= self.config.max_players {
            self.disconnect(connection, Goodbye::Full);
            return false;
        }
        let Some(login) = self.strangers.remove(&connection).and_then(|stranger| stranger.login) else { return false };
        let player = game.join(account, &login.name);
        self.peers.insert(Peer::new(connection, player));
        self.newcomers.insert(connection, Welcome { player, account });
        self.notices.push(Notice::Joined { connection, player });
        true
    }
}

impl<A: Authority> fmt::Debug for Server<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("players", &self.players().len()).finish_non_exhaustive()
    }
}

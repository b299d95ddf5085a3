//! The server's half: admitting players, taking their inputs and telling each what is near them.
//!
//! A tick goes through these modules in order:
//!
//! 1. [`Server::feed`]: `admission` lets connections in, and each `peer` gives the game one frame from its `inputs`.
//! 2. The game ticks, and lists what changed.
//! 3. [`Server::publish`]: `replicate` and `bodies` encode each change once, into the delta of the region where it
//!    happened, and `routing` does the same for events. `regions` explains this interest management.
//! 4. `packets` builds each client's reliable update by copying the deltas of its regions, and `snapshot` fills its
//!    datagram with poses.
//!
//! A game's own messages pass through the `mailbox`, and wait in each peer's `channel`.

mod admission;
mod bins;
mod bodies;
mod channel;
mod config;
mod flights;
mod inputs;
mod mailbox;
mod packets;
mod peer;
mod regions;
mod reload;
mod replicate;
mod rewind;
mod routing;
mod snapshot;
mod token_bucket;
mod upload;
mod walkers;

use std::fmt;
use std::sync::Arc;

use bandolier::{Account, BodyId, Event, PlayerId, Tick};
use bandolier_world::Game;
use rustc_hash::FxHashMap;

use self::admission::PendingConnections;
pub use self::admission::{Admission, PendingLogin};
pub use self::config::{ConfigError, Goodbye, ServerConfig};
pub use self::mailbox::{Mailbox, To};
use self::peer::{Peer, Peers};
use self::reload::Announced;
use self::replicate::Replicator;
use crate::wire::messages::Welcome;
use crate::wire::{self, Malformed, setup};
use crate::{Authority, PlayerInput, Replica};

/// Each join costs a description of everything in view, so a crowd is let in over several ticks.
const JOINS_PER_TICK: usize = 4;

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
    announced: Announced,
    pending: PendingConnections,
    peers: Peers<A::Replica>,
    /// Connections that have ended since the last `feed`, whose players are still in the game.
    ending: Vec<(ConnectionId, Option<PlayerId>, Goodbye)>,
    notices: Vec<Notice>,
    /// Connections whose players are gone, and that the next publish closes.
    closing: Vec<(ConnectionId, Goodbye)>,
    /// The game's clock at the last publish.
    published: Tick,
    /// Joined since the last publish, and not yet greeted.
    unsent_welcomes: FxHashMap<ConnectionId, Welcome>,
    replicator: Replicator<A::Replica>,
    mailbox: Mailbox,
}

type InputOf<A> = PlayerInput<<<A as Authority>::Replica as Replica>::Steer>;

/// The game during a feed. Every change to it passes through [`apply`](Self::apply), so the observer misses none.
struct Feed<'a, A, Observer> {
    game: &'a mut A,
    observe: Observer,
}

impl<A: Authority, Observer: FnMut(&InputOf<A>)> Feed<'_, A, Observer> {
    fn apply(&mut self, input: InputOf<A>) -> PlayerId {
        (self.observe)(&input);
        input.apply(self.game)
    }
}

impl<A: Authority> Server<A> {
    /// A server for a game whose map is settled. It passes on each [reload](bandolier::Engine::reload) by itself.
    pub fn new(game: &A, config: ServerConfig) -> Self {
        const { crate::host::check_sizes::<A::Replica>() };
        let engine = game.engine();
        Self {
            replicator: Replicator::new(game, config.region_width()),
            pending: PendingConnections::new::<A::Replica>(&config, game.asset(), engine.useables().clone()),
            mailbox: Mailbox::new(config.protocol.clone(), engine.catalog().len()),
            config,
            setup: setup::write(engine, &game.map()).into(),
            announced: Announced::new(engine),
            peers: Peers::default(),
            ending: Vec::new(),
            notices: Vec::new(),
            closing: Vec::new(),
            published: engine.now(),
            unsent_welcomes: FxHashMap::default(),
        }
    }

    /// Takes a new connection, whose client has proved to the transport that it holds `account`.
    pub fn connect(&mut self, connection: ConnectionId, account: Account) {
        self.pending.insert(connection, account);
    }

    /// Ends a connection, or notes that it has ended. Its player leaves the game at the next [`feed`](Self::feed).
    pub fn disconnect(&mut self, connection: ConnectionId, reason: Goodbye) {
        if let Some(peer) = self.peers.remove(connection) {
            self.unsent_welcomes.remove(&connection);
            self.ending.push((connection, Some(peer.player), reason));
        } else if self.pending.remove(connection) {
            self.ending.push((connection, None, reason));
        }
    }

    /// Takes a reliable message. A client sends its login, its replies about the asset, and then the game's own requests.
    pub fn receive_message(&mut self, connection: ConnectionId, bytes: &[u8]) {
        let outcome = match self.peers.get_mut(connection) {
            Some(peer) => match self.mailbox.parse_request(bytes) {
                Ok(request) => peer.channel.receive(request),
                Err(Malformed) => Err(Goodbye::Malformed),
            },
            None => self.pending.receive::<A::Replica>(connection, bytes, &self.config),
        };
        if let Err(reason) = outcome {
            self.disconnect(connection, reason);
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
        self.feed_with(game, |_| {});
    }

    /// The same, showing `observe` each call that it is about to make on the game.
    pub fn feed_with(&mut self, game: &mut A, observe: impl FnMut(&InputOf<A>)) {
        if self.pending.useables != *game.engine().useables() {
            self.pending.useables = game.engine().useables().clone();
        }
        let feed = &mut Feed { game, observe };
        self.notices.clear();
        self.notices.extend(self.replicator.bodies.newly_withheld.drain(..).map(|body| Notice::BodyWithheld { body }));
        self.advance_timeouts();
        self.remove_ended(feed);
        self.join_accepted(feed);
        self.remove_ended(feed);
        for peer in self.peers.iter_mut() {
            peer.feed(feed);
        }
        self.mailbox.collect(&mut self.peers);
    }

    /// The game's own messages: the requests that the last [`feed`](Self::feed) took.
    pub fn mailbox(&self) -> &Mailbox {
        &self.mailbox
    }

    /// The same, for sending notices and setting state.
    pub fn mailbox_mut(&mut self) -> &mut Mailbox {
        &mut self.mailbox
    }

    /// The logins that wait for an [`answer`](Self::answer), under [`ServerConfig::manual_admission`].
    pub fn pending_logins(&self) -> Vec<PendingLogin> {
        self.pending.unanswered()
    }

    /// Takes a login out of [`pending_logins`](Self::pending_logins) while something is found out, or puts it back as if
    /// it had just come. Its time limit runs meanwhile. Returns false if it has been answered, or its connection has ended.
    pub fn hold_login(&mut self, connection: ConnectionId, is_held: bool) -> bool {
        self.pending.hold(connection, is_held)
    }

    /// Every connection that has no player yet, at whatever stage of joining.
    pub fn pending_connections(&self) -> impl Iterator<Item = (ConnectionId, Account)> {
        self.pending.accounts()
    }

    /// Answers a pending login. The next [`feed`](Self::feed) acts on it.
    ///
    /// Returns false, and does nothing, if it has been answered already or its connection has ended.
    pub fn answer(&mut self, connection: ConnectionId, admission: Admission) -> bool {
        if !self.pending.is_unanswered(connection) {
            return false;
        }
        match admission {
            Admission::Accept => self.pending.accept(connection),
            Admission::Refuse(reason) => self.disconnect(connection, Goodbye::Refused(reason)),
            Admission::Redirect(address) => self.disconnect(connection, Goodbye::Redirected(address)),
        }
        true
    }

    /// Sends each client what the last tick changed near it. Call it after every tick of the game.
    ///
    /// If a tick was missed, every client is sent its whole view again, and that tick's events are lost. With no new
    /// tick, it only opens and closes connections.
    pub fn publish(&mut self, game: &A, outbox: &mut dyn Outbox) {
        for (connection, reason) in self.closing.drain(..) {
            outbox.close(connection, &reason);
        }
        self.announce_reload(game, outbox);
        for (connection, welcome) in self.unsent_welcomes.drain() {
            outbox.message(connection, self.setup.clone());
            outbox.message(connection, wire::encode(&welcome).into());
        }
        let now = game.engine().now();
        let before = std::mem::replace(&mut self.published, now);
        if now != before {
            if now != before.next() {
                self.replicator = Replicator::new(game, self.config.region_width());
                for peer in self.peers.iter_mut() {
                    peer.resend_everything();
                }
            }
            self.disconnect_removed_players(game);
            self.replicator.record_tick(game, &mut self.peers);
            self.mailbox.dispatch(game, &mut self.peers);
            self.pending.send_asset(outbox);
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

    fn connection_of_account(&self, account: Account, game: &A) -> Option<ConnectionId> {
        self.connection_of(game.engine().player_of_account(account)?)
    }

    fn is_full(&self) -> bool {
        self.players().len() >= self.config.max_players
    }

    fn advance_timeouts(&mut self) {
        let mut late = self.pending.advance_timeouts(&self.config);
        late.extend(self.peers.iter_mut().filter_map(|peer| Some((peer.connection, peer.advance_timeouts()?))));
        for (connection, reason) in late {
            self.disconnect(connection, reason);
        }
    }

    /// Ends the connections of players whom the game itself has taken offline.
    fn disconnect_removed_players(&mut self, game: &A) {
        for event in game.engine().events() {
            if let Event::Left { player, .. } = *event
                && game.engine().player(player).is_some_and(|player| player.body().is_none())
                && let Some(connection) = self.connection_of(player)
            {
                self.disconnect(connection, Goodbye::Kicked);
            }
        }
    }

    /// Takes the players of connections that have ended out of the game.
    fn remove_ended(&mut self, feed: &mut Feed<'_, A, impl FnMut(&InputOf<A>)>) {
        for (connection, player, reason) in self.ending.drain(..) {
            self.closing.push((connection, reason.clone()));
            self.notices.push(match player {
                Some(player) => {
                    feed.apply(PlayerInput::Leave(player));
                    Notice::Left { connection, player, reason }
                }
                None => Notice::TurnedAway { connection, reason },
            });
        }
    }

    fn join_accepted(&mut self, feed: &mut Feed<'_, A, impl FnMut(&InputOf<A>)>) {
        // Nobody should download a level only to hear that there is no room.
        if self.is_full() {
            for (connection, account) in self.pending.unoffered() {
                if self.connection_of_account(account, feed.game).is_none() {
                    self.disconnect(connection, Goodbye::Full);
                }
            }
        }
        let mut joins = 0;
        while joins < JOINS_PER_TICK
            && let Some((connection, account, name)) = self.pending.next_ready()
        {
            if let Some(earlier) = self.connection_of_account(account, feed.game) {
                self.disconnect(earlier, Goodbye::Replaced);
                self.remove_ended(feed);
            }
            if self.is_full() {
                self.disconnect(connection, Goodbye::Full);
                continue;
            }
            self.pending.remove(connection);
            let player = feed.apply(PlayerInput::Join(account, name));
            let mut peer = Peer::new(connection, player, &self.config);
            self.mailbox.send_baseline(player, &mut peer.channel);
            self.peers.insert(peer);
            self.unsent_welcomes.insert(connection, Welcome { player, account });
            self.notices.push(Notice::Joined { connection, player });
            joins += 1;
        }
    }
}

impl<A: Authority> fmt::Debug for Server<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("players", &self.players().len()).finish_non_exhaustive()
    }
}

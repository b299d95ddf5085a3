//! A server and its clients in one process, over a link that delays, reorders, repeats and loses packets on demand.
//!
//! There are no threads and no clock, so a run with the same seed is the same every time. A [`Network`] runs the
//! game, the server and the clients in one call. A [`Listener`] and its [`Connection`]s are the same link as a pair of
//! transports, for a listen server or for ends that each have their own loop.

mod ends;
mod link;

use std::collections::BTreeMap;
use std::time::Duration;

use bandolier::{Account, TICK};
use bandolier_world::Game;

pub use self::ends::{Connection, Dialer, Listener};
use self::link::{Link, Packet, Toward};
use crate::{Authority, Client, ConnectionId, Disconnect, Goodbye, Login, Server, ServerConfig, Session};

/// How a link misbehaves, in each direction. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Conditions {
    /// The time that a packet takes, one way.
    pub delay: Duration,
    /// The most by which that varies, either way.
    pub jitter: Duration,
    /// The share of packets lost, from 0 to 1. A lost message is sent again a round trip later, and holds up the rest.
    ///
    /// A connection times out when one has been lost for 15 seconds.
    pub loss: f32,
    /// The share of datagrams that arrive twice.
    pub duplication: f32,
}

impl Conditions {
    /// A link with this delay, jitter and share of loss.
    pub fn new(delay: Duration, jitter: Duration, loss: f32) -> Self {
        Self { delay, jitter, loss, duplication: 0.0 }
    }
}

/// A game, its server, and clients that are connected to it in memory.
#[derive(Debug)]
pub struct Network<A: Authority = Game> {
    /// The server's game.
    pub game: A,
    /// The server.
    pub server: Server<A>,
    clients: BTreeMap<ConnectionId, Seat<A>>,
    link: Link,
}

#[derive(Debug)]
struct Seat<A: Authority> {
    client: Client<A::Replica>,
    next_tick: Duration,
    pace: f32,
}

impl<A: Authority> Network<A> {
    /// Starts a server for the game.
    pub fn new(game: A, config: ServerConfig, conditions: Conditions, seed: u64) -> Self {
        let link = Link::new(conditions, seed);
        Self { server: Server::new(&game, config), game, clients: BTreeMap::new(), link }
    }

    /// Changes how the link treats the packets that are sent from now on.
    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.link.conditions = conditions;
    }

    /// Starts a client. It has a session a round trip or so later.
    pub fn connect(&mut self, account: Account, login: Login) -> ConnectionId {
        self.connect_client(account, Client::new(login))
    }

    /// The same, for a new client that the caller has made.
    pub fn connect_client(&mut self, account: Account, mut client: Client<A::Replica>) -> ConnectionId {
        let id = ConnectionId(self.clients.len() as u64);
        self.server.connect(id, account);
        self.link.send_messages(id, &mut client);
        self.clients.insert(id, Seat { client, next_tick: self.link.now, pace: 1.0 });
        id
    }

    /// Closes a client. The server hears of it a trip later, and inputs that it has not applied by then are lost.
    pub fn disconnect(&mut self, id: ConnectionId) {
        if let Some(seat) = self.clients.get_mut(&id) {
            seat.client.end(Disconnect::transport(Goodbye::Left.to_string()));
            self.link.send_reliably(id, Toward::Server, Packet::Close(Goodbye::Left));
        }
    }

    /// Makes a client's clock run this many times as fast as the server's, up to 100. At 0 it is frozen.
    pub fn set_pace(&mut self, id: ConnectionId, pace: f32) {
        if let Some(seat) = self.clients.get_mut(&id) {
            seat.pace = if pace >= 0.001 { pace.min(100.0) } else { 0.0 };
            seat.next_tick = self.link.now;
        }
    }

    /// One client.
    pub fn client(&self, id: ConnectionId) -> Option<&Client<A::Replica>> {
        Some(&self.clients.get(&id)?.client)
    }

    /// One client's session, while it has one.
    pub fn session(&self, id: ConnectionId) -> Option<&Session<A::Replica>> {
        self.client(id)?.session()
    }

    /// The same, for giving input.
    pub fn session_mut(&mut self, id: ConnectionId) -> Option<&mut Session<A::Replica>> {
        self.clients.get_mut(&id)?.client.session_mut()
    }

    /// The bytes that the server has sent to all its clients.
    pub fn bytes_sent(&self) -> u64 {
        self.link.bytes_to_clients
    }

    /// Runs 20 ms: the clients' ticks that are due, which is nearly always one each, and then the server's.
    ///
    /// `act` is called just before each client tick, with the session's events being those of its previous one.
    /// `tick` must tick the game once.
    pub fn step_with(
        &mut self,
        mut act: impl FnMut(ConnectionId, &mut Session<A::Replica>),
        tick: impl FnOnce(&mut A),
    ) {
        self.step_knowing(|id, session, _| act(id, session), tick);
    }

    /// The same, for scripted clients that may look at the server's game as no real one can.
    pub fn step_knowing(
        &mut self,
        mut act: impl FnMut(ConnectionId, &mut Session<A::Replica>, &A),
        tick: impl FnOnce(&mut A),
    ) {
        self.deliver();
        for (&id, seat) in &mut self.clients {
            while seat.pace > 0.0 && seat.next_tick <= self.link.now {
                if let Some(session) = seat.client.session_mut() {
                    act(id, session, &self.game);
                }
                if let Some(datagram) = seat.client.tick() {
                    self.link.send_datagram(id, Toward::Server, datagram);
                }
                self.link.send_messages(id, &mut seat.client);
                seat.next_tick += seat.client.tick_interval().div_f64(seat.pace.into());
            }
        }
        self.deliver();
        self.server.feed(&mut self.game);
        tick(&mut self.game);
        self.server.publish(&self.game, &mut self.link);
        self.link.now += TICK;
    }

    fn deliver(&mut self) {
        for (id, toward, packet) in self.link.take_arrivals() {
            let Some(Seat { client, .. }) = self.clients.get_mut(&id) else { continue };
            if packet.reaches(toward, Toward::Server) {
                packet.deliver_to_server(id, &mut self.server);
            }
            if packet.reaches(toward, Toward::Client) {
                packet.deliver_to_client(client);
            }
        }
    }
}

impl Network<Game> {
    /// [`step_with`](Self::step_with) for the ready-made game.
    pub fn step(&mut self, act: impl FnMut(ConnectionId, &mut Session)) {
        self.step_with(act, |game| _ = game.tick());
    }
}

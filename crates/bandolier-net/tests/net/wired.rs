//! A server and clients with no link between them, for tests that read, hold back or forge the bytes.

use std::sync::Arc;

use bandolier::Account;
use bandolier_net::{Client, ConnectionId, Goodbye, Login, Outbox, Protocol, Server, ServerConfig, Session};
use bandolier_world::Game;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Packet {
    Message(Vec<u8>),
    Datagram(Vec<u8>),
}

impl Packet {
    pub(crate) fn bytes(&self) -> &[u8] {
        let (Self::Message(bytes) | Self::Datagram(bytes)) = self;
        bytes
    }

    pub(crate) fn deliver(&self, client: &mut Client) {
        match self {
            Self::Message(bytes) => client.receive_message(bytes),
            Self::Datagram(bytes) => client.receive_datagram(bytes),
        }
    }
}

/// One connection, and everything that has passed over it.
pub(crate) struct Line {
    pub(crate) client: Client,
    pub(crate) down: Vec<Packet>,
    pub(crate) up: Vec<Vec<u8>>,
    pub(crate) closed: Option<Goodbye>,
    /// Whether the client ticks and its datagrams arrive.
    pub(crate) sends: bool,
    /// Whether it reads messages. Those that it doesn't wait for it.
    pub(crate) reads: bool,
    pub(crate) unread: Vec<Packet>,
}

#[derive(Default)]
pub(crate) struct Lines(pub(crate) Vec<Line>);

impl Outbox for Lines {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        let line = &mut self.0[to.0 as usize];
        line.down.push(Packet::Message(bytes.to_vec()));
        line.unread.push(Packet::Message(bytes.to_vec()));
        if line.reads {
            line.unread.drain(..).for_each(|message| message.deliver(&mut line.client));
        }
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        let line = &mut self.0[to.0 as usize];
        line.down.push(Packet::Datagram(bytes.to_vec()));
        line.client.receive_datagram(bytes);
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        assert_eq!(self.0[to.0 as usize].closed.replace(reason.clone()), None, "a connection is closed once");
    }
}

pub(crate) struct Wired {
    pub(crate) game: Game,
    pub(crate) server: Server,
    pub(crate) lines: Lines,
    protocol: Protocol,
}

impl Wired {
    pub(crate) fn new(game: Game, config: ServerConfig) -> Self {
        Self { protocol: config.protocol.clone(), server: Server::new(&game, config), game, lines: Lines::default() }
    }

    /// Connects, and sends nothing.
    pub(crate) fn connect(&mut self, name: &str) -> ConnectionId {
        let id = ConnectionId(self.lines.0.len() as u64);
        let client = Client::new(Login::new(name).with_protocol(self.protocol.clone()));
        let (down, up, closed, unread) = Default::default();
        self.lines.0.push(Line { client, down, up, closed, sends: true, reads: true, unread });
        self.server.connect(id, Account::named(name));
        id
    }

    pub(crate) fn join(&mut self, name: &str) -> ConnectionId {
        let id = self.connect(name);
        let login = self.line(id).client.take_message().unwrap();
        self.server.receive_message(id, &login);
        self.run(3);
        id
    }

    pub(crate) fn line(&mut self, id: ConnectionId) -> &mut Line {
        &mut self.lines.0[id.0 as usize]
    }

    #[track_caller]
    pub(crate) fn session(&mut self, id: ConnectionId) -> &mut Session {
        self.line(id).client.session_mut().unwrap()
    }

    pub(crate) fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.tick_unpublished();
            self.server.publish(&self.game, &mut self.lines);
        }
    }

    pub(crate) fn tick_unpublished(&mut self) {
        for (line, id) in self.lines.0.iter_mut().zip(0..).filter(|(line, _)| line.sends && line.closed.is_none()) {
            if let Some(datagram) = line.client.tick() {
                self.server.receive_datagram(ConnectionId(id), datagram);
                line.up.push(datagram.to_vec());
            }
        }
        self.server.feed(&mut self.game);
        self.game.tick();
    }
}

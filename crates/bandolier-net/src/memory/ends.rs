//! The in-memory link as a pair of transports, for a server and clients that each have a loop of their own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bandolier::{Account, TICK};

use super::Conditions;
use super::link::{Link, Packet, Toward};
use crate::{Authority, Client, ClientTransport, ConnectionId, Goodbye, Outbox, Replica, Server, Transport};

/// The server's end. The link's clock moves on by one tick at each [`receive`](Transport::receive).
///
/// Dropping it tells every client that the server is shutting down.
#[derive(Debug)]
pub struct Listener(Shared);

/// Makes connections to one [`Listener`], from any thread.
#[derive(Clone, Debug)]
pub struct Dialer(Shared);

/// A client's end. Dropping it leaves the game.
#[derive(Debug)]
pub struct Connection {
    id: ConnectionId,
    shared: Shared,
}

#[derive(Clone, Debug)]
struct Shared(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    link: Link,
    next_id: u64,
    /// Connections of which the server has yet to hear.
    dialled: Vec<(ConnectionId, Account)>,
    /// What has arrived for each client.
    inboxes: BTreeMap<ConnectionId, Vec<Packet>>,
    is_listening: bool,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn deliver_to_client(&mut self, id: ConnectionId, packet: Packet) {
        if let Some(inbox) = self.inboxes.get_mut(&id) {
            inbox.push(packet);
        }
    }
}

impl Listener {
    /// A link that misbehaves in this way, with the same luck for the same seed.
    pub fn new(conditions: Conditions, seed: u64) -> Self {
        let link = Link::new(conditions, seed);
        let state = State { link, next_id: 0, dialled: Vec::new(), inboxes: BTreeMap::new(), is_listening: true };
        Self(Shared(Arc::new(Mutex::new(state))))
    }

    /// A handle for connecting clients, which stays usable once the listener has been given away.
    pub fn dialer(&self) -> Dialer {
        Dialer(self.0.clone())
    }
}

impl<A: Authority> Transport<A> for Listener {
    fn receive(&mut self, server: &mut Server<A>) {
        let mut state = self.0.lock();
        for (id, account) in state.dialled.drain(..) {
            server.connect(id, account);
        }
        state.link.now += TICK;
        for (id, toward, packet) in state.link.take_arrivals() {
            if packet.reaches(toward, Toward::Server) {
                packet.deliver_to_server(id, server);
            }
            if packet.reaches(toward, Toward::Client) {
                state.deliver_to_client(id, packet);
            }
        }
    }
}

impl Outbox for Listener {
    fn message(&mut self, to: ConnectionId, bytes: Arc<[u8]>) {
        self.0.lock().link.message(to, bytes);
    }

    fn datagram(&mut self, to: ConnectionId, bytes: &[u8]) {
        self.0.lock().link.datagram(to, bytes);
    }

    fn close(&mut self, to: ConnectionId, reason: &Goodbye) {
        self.0.lock().link.close(to, reason);
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.is_listening = false;
        // The clock stops here, so what must arrive does so at once.
        for (id, packet) in state.link.take_unfinished(Toward::Client) {
            state.deliver_to_client(id, packet);
        }
        for inbox in state.inboxes.values_mut() {
            inbox.push(Packet::Close(Goodbye::ShuttingDown));
        }
    }
}

impl Dialer {
    /// Connects as `account`, which needs no proof.
    pub fn dial(&self, account: Account) -> Connection {
        let mut state = self.0.lock();
        let id = ConnectionId(state.next_id);
        state.next_id += 1;
        state.dialled.push((id, account));
        let inbox = if state.is_listening { Vec::new() } else { vec![Packet::Close(Goodbye::ShuttingDown)] };
        state.inboxes.insert(id, inbox);
        Connection { id, shared: self.0.clone() }
    }

    /// Changes how the link treats the packets of all its connections from now on.
    pub fn set_conditions(&self, conditions: Conditions) {
        self.0.lock().link.conditions = conditions;
    }
}

impl<R: Replica> ClientTransport<R> for Connection {
    fn receive(&mut self, client: &mut Client<R>) {
        // The lock is not held while the client works, which can take a while when it loads.
        let arrived = self.shared.lock().inboxes.get_mut(&self.id).map(std::mem::take);
        for packet in arrived.unwrap_or_default() {
            packet.deliver_to_client(client);
        }
        self.shared.lock().link.send_messages(self.id, client);
    }

    fn tick(&mut self, client: &mut Client<R>) {
        if let Some(datagram) = client.tick() {
            self.shared.lock().link.send_datagram(self.id, Toward::Server, datagram);
        }
        self.shared.lock().link.send_messages(self.id, client);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut state = self.shared.lock();
        state.inboxes.remove(&self.id);
        state.link.send_reliably(self.id, Toward::Server, Packet::Close(Goodbye::Left));
    }
}

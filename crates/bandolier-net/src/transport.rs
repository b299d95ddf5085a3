//! What carries bytes between a [`Server`] and its [`Client`]s. `quic` and [`memory`](crate::memory) have one of each.

use std::net::SocketAddr;
use std::time::Duration;

use crate::{Authority, Client, ConnectionId, Outbox, Replica, Server};

/// The server's end of all its connections.
pub trait Transport<A: Authority>: Outbox + Send + Sync {
    /// Hands the server everything that has arrived. It is called once a tick, and must not block.
    fn receive(&mut self, server: &mut Server<A>);

    /// Where a client connects from, if it has an address.
    fn remote_addr(&self, _connection: ConnectionId) -> Option<SocketAddr> {
        None
    }

    /// What has passed over a connection, if that is counted.
    fn traffic(&self, _connection: ConnectionId) -> Option<Traffic> {
        None
    }
}

/// A client's end of one connection. Dropping it leaves the game.
pub trait ClientTransport<R: Replica>: Send + Sync {
    /// Hands the client everything that has arrived, and sends its messages. It must not block.
    fn receive(&mut self, client: &mut Client<R>);

    /// Runs one [`Client::tick`], and sends its datagram and messages.
    fn tick(&mut self, client: &mut Client<R>);

    /// What has passed over it so far, if that is counted.
    fn traffic(&self) -> Traffic {
        Traffic::default()
    }
}

/// What has passed over a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// Bytes sent. Over QUIC these are UDP payloads, its own headers included.
    pub bytes_sent: u64,
    /// Bytes received, counted in the same way.
    pub bytes_received: u64,
    /// The smoothed round trip.
    pub round_trip: Duration,
}

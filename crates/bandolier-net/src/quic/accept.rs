//! The server's socket thread: admitting connections, and one task for each.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use bandolier::Account;
use bytes::Bytes;
use gcra::{GcraState, RateLimit};
use quinn::{ConnectionError, RecvStream, SendStream, VarInt};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_stream::StreamExt;

use super::framing::{self, read_prefix, write_message};
use super::identity::PROOF_LEN;
use super::rate_limit::ConnectionLimiter;
use super::{Identity, goodbye};
use crate::wire::login::read_greeting;
use crate::{ConnectionId, Goodbye, MAX_CLIENT_MESSAGE, MAX_DATAGRAM};

/// Connections that have yet to prove who they are. More are refused.
const MAX_HANDSHAKES: usize = 2048;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
/// Datagrams of one client in a second, twenty times what it needs, beyond which they are not passed on.
const DATAGRAMS_PER_SECOND: u32 = 1000;
/// Messages of one client that may wait for the tick thread. Its stream is not read while that many do.
const MAX_WAITING_MESSAGES: usize = 128;

pub(super) enum Arrival {
    Connected(ConnectionId, Account, Vec<u8>, Arc<Remote>),
    Message(ConnectionId, Bytes, OwnedSemaphorePermit),
    Ended(ConnectionId, Goodbye),
}

#[derive(Clone)]
pub(super) struct Inbox {
    pub(super) arrivals: UnboundedSender<Arrival>,
    pub(super) datagrams: mpsc::Sender<(ConnectionId, Bytes)>,
}

/// A client, as the tick thread holds it.
#[derive(Debug)]
pub(super) struct Remote {
    pub(super) connection: quinn::Connection,
    pub(super) messages: UnboundedSender<Arc<[u8]>>,
    /// The [`weight`] of the messages that have not been written.
    pub(super) backlog: AtomicUsize,
    /// The first reason that is sent here ends the connection.
    pub(super) goodbye: UnboundedSender<Goodbye>,
}

/// What a message counts for in a backlog: no single one is enough to end a connection.
pub(super) fn weight(message: &[u8]) -> usize {
    message.len().min(1 << 20)
}

pub(super) async fn run(endpoint: quinn::Endpoint, mut limiter: ConnectionLimiter, inbox: Inbox) {
    let handshakes = Arc::new(Semaphore::new(MAX_HANDSHAKES));
    for id in (0..).map(ConnectionId) {
        let Some(incoming) = endpoint.accept().await else { return };
        let address = incoming.remote_address().ip();
        if !limiter.exempts(address) {
            // A forged address can't answer a retry, so it takes up no place and uses up nobody's count.
            if !incoming.remote_address_validated() {
                _ = incoming.retry();
                continue;
            }
            if !limiter.admits(address, Instant::now()) {
                incoming.refuse();
                continue;
            }
        }
        let Ok(permit) = handshakes.clone().try_acquire_owned() else {
            incoming.refuse();
            continue;
        };
        let inbox = inbox.clone();
        tokio::spawn(async move {
            let Ok(Some(client)) = timeout(HANDSHAKE_TIMEOUT, authenticate(incoming)).await else { return };
            drop(permit);
            client.serve(id, inbox).await;
        });
    }
}

/// A connection whose client has proved its account and sent a login.
struct Authenticated {
    connection: quinn::Connection,
    account: Account,
    login: Vec<u8>,
    send: SendStream,
    receive: RecvStream,
}

async fn authenticate(incoming: quinn::Incoming) -> Option<Authenticated> {
    let connection = incoming.await.ok()?;
    let (send, mut receive) = connection.accept_bi().await.ok()?;
    let read = async {
        let account = Identity::verify(&connection, &read_prefix(&mut receive, PROOF_LEN + 1).await.ok()?)?;
        // One byte too many is enough for the server to say what is wrong with it.
        Some((account, read_prefix(&mut receive, MAX_CLIENT_MESSAGE + 1).await.ok()?))
    };
    let Some((account, login)) = read.await else {
        goodbye::close(&connection, &Goodbye::Malformed);
        return None;
    };
    Some(Authenticated { connection, account, login, send, receive })
}

impl Authenticated {
    async fn serve(self, id: ConnectionId, inbox: Inbox) {
        let Self { connection, account, login, mut send, receive } = self;
        let ((messages, queue), (goodbye, mut goodbyes)) = (unbounded_channel(), unbounded_channel());
        let remote = Arc::new(Remote { connection, messages, backlog: AtomicUsize::new(0), goodbye });
        let (connection, is_same_protocol) = (&remote.connection, read_greeting(&login).is_ok());
        if inbox.arrivals.send(Arrival::Connected(id, account, login, remote.clone())).is_err() {
            return goodbye::close(connection, &Goodbye::ShuttingDown);
        }
        if !is_same_protocol {
            // Another release understands only the close itself, and nothing else that it sends may forestall that.
            if let Some(reason) = goodbyes.recv().await {
                goodbye::close(connection, &reason);
            }
            return;
        }
        let fault = tokio::select! {
            biased;
            Some(reason) = goodbyes.recv() => reason,
            () = write_messages(&mut send, queue, &remote) => Goodbye::Malformed,
            () = forward_datagrams(connection, id, &inbox) => Goodbye::Malformed,
            _ = forward_messages(receive, id, &inbox) => Goodbye::Malformed,
        };
        let reason = match connection.close_reason() {
            None => fault,
            Some(ConnectionError::TimedOut) => Goodbye::TimedOut,
            Some(_) => Goodbye::Left,
        };
        _ = inbox.arrivals.send(Arrival::Ended(id, reason.clone()));
        _ = send.reset(VarInt::default());
        goodbye::send(connection, &reason).await;
    }
}

async fn write_messages(stream: &mut SendStream, mut queue: UnboundedReceiver<Arc<[u8]>>, remote: &Remote) {
    while let Some(message) = queue.recv().await
        && write_message(stream, &message).await.is_ok()
    {
        remote.backlog.fetch_sub(weight(&message), Ordering::Relaxed);
    }
}

async fn forward_messages(stream: RecvStream, id: ConnectionId, inbox: &Inbox) -> io::Result<()> {
    let (mut messages, room) =
        (framing::messages(stream, MAX_CLIENT_MESSAGE), Arc::new(Semaphore::new(MAX_WAITING_MESSAGES)));
    while let Some(message) = messages.try_next().await? {
        let permit = room.clone().acquire_owned().await.map_err(io::Error::other)?;
        _ = inbox.arrivals.send(Arrival::Message(id, message.freeze(), permit));
    }
    Ok(())
}

async fn forward_datagrams(connection: &quinn::Connection, id: ConnectionId, inbox: &Inbox) {
    let (limit, mut rate) = (RateLimit::per_sec(DATAGRAMS_PER_SECOND), GcraState::default());
    while let Ok(datagram) = connection.read_datagram().await
        && datagram.len() <= MAX_DATAGRAM
    {
        if rate.check_and_modify(&limit, 1).is_ok() {
            _ = inbox.datagrams.try_send((id, datagram));
        }
    }
}

//! The server's socket thread: admitting connections, and one task for each.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use bandolier::Account;
use bytes::Bytes;
use quinn::{ConnectionError, RecvStream, SendStream, VarInt};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use super::Identity;
use super::gate::Gate;
use super::identity::PROOF_LEN;
use super::plumbing::{read_message, read_start_of_message, write_message};
use crate::wire::login::read_greeting;
use crate::{ConnectionId, Goodbye, MAX_CLIENT_MESSAGE, MAX_DATAGRAM};

/// Connections that have yet to prove who they are. More are refused.
const MAX_HANDSHAKES: usize = 2048;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
/// Datagrams of one client in a second, twenty times what it needs, beyond which they are not passed on.
const DATAGRAMS_PER_SECOND: u32 = 1000;

pub(super) enum Arrival {
    Connected(ConnectionId, Account, Vec<u8>, Arc<Remote>),
    Ended(ConnectionId, Goodbye),
}

#[derive(Clone)]
pub(super) struct Inbox {
    pub(super) arrivals: mpsc::Sender<Arrival>,
    pub(super) datagrams: mpsc::SyncSender<(ConnectionId, Bytes)>,
}

#[derive(Debug)]
pub(super) struct Remote {
    pub(super) connection: quinn::Connection,
    pub(super) messages: UnboundedSender<Arc<[u8]>>,
    /// The [`weight`] of the messages that have not been written.
    pub(super) backlog: AtomicUsize,
}

/// What a message counts for in a backlog: no single one is enough to end a connection.
pub(super) fn weight(message: &[u8]) -> usize {
    message.len().min(1 << 20)
}

pub(super) fn close(connection: &quinn::Connection, reason: &Goodbye) {
    connection.close(VarInt::default(), reason.to_string().as_bytes());
}

pub(super) async fn run(endpoint: quinn::Endpoint, mut gate: Gate, inbox: Inbox) {
    let handshakes = Arc::new(Semaphore::new(MAX_HANDSHAKES));
    for id in (0..).map(ConnectionId) {
        let Some(incoming) = endpoint.accept().await else { return };
        let address = incoming.remote_address().ip();
        if !gate.exempts(address) {
            // A forged address can't answer a retry, so it takes up no place and uses up nobody's count.
            if !incoming.remote_address_validated() {
                _ = incoming.retry();
                continue;
            }
            if !gate.admits(address, Instant::now()) {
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
            let Ok(Some(greeted)) = timeout(HANDSHAKE_TIMEOUT, greet(incoming)).await else { return };
            drop(permit);
            greeted.serve(id, inbox).await;
        });
    }
}

struct Greeted {
    connection: quinn::Connection,
    account: Account,
    login: Vec<u8>,
    send: SendStream,
    receive: RecvStream,
}

async fn greet(incoming: quinn::Incoming) -> Option<Greeted> {
    let connection = incoming.await.ok()?;
    let (send, mut receive) = connection.accept_bi().await.ok()?;
    let read = async {
        let account = Identity::verify(&connection, &read_message(&mut receive, PROOF_LEN).await.ok()?)?;
        // One byte too many is enough for the server to say what is wrong with it.
        Some((account, read_start_of_message(&mut receive, MAX_CLIENT_MESSAGE + 1).await.ok()?))
    };
    let Some((account, login)) = read.await else {
        close(&connection, &Goodbye::Malformed);
        return None;
    };
    Some(Greeted { connection, account, login, send, receive })
}

impl Greeted {
    async fn serve(mut self, id: ConnectionId, inbox: Inbox) {
        let (messages, queue) = unbounded_channel();
        let remote = Arc::new(Remote { connection: self.connection, messages, backlog: AtomicUsize::new(0) });
        let is_understood = read_greeting(&self.login).is_ok();
        _ = inbox.arrivals.send(Arrival::Connected(id, self.account, self.login, remote.clone()));
        if !is_understood {
            // The server is about to say why, which nothing else that another release sends may forestall.
            return drop(remote.connection.closed().await);
        }
        tokio::spawn(write_all(self.send, queue, remote.clone()));
        // A client has nothing more to say on its stream, and keeps it open.
        let mut stray = [0];
        tokio::select! {
            () = pass_on_datagrams(&remote.connection, id, &inbox) => {}
            _ = self.receive.read(&mut stray) => {}
        }
        let reason = match remote.connection.close_reason() {
            None => Goodbye::Malformed,
            Some(ConnectionError::TimedOut) => Goodbye::TimedOut,
            Some(_) => Goodbye::Left,
        };
        close(&remote.connection, &reason);
        _ = inbox.arrivals.send(Arrival::Ended(id, reason));
    }
}

async fn write_all(mut stream: SendStream, mut queue: UnboundedReceiver<Arc<[u8]>>, remote: Arc<Remote>) {
    let write = async {
        while let Some(message) = queue.recv().await
            && write_message(&mut stream, &message).await.is_ok()
        {
            remote.backlog.fetch_sub(weight(&message), Ordering::Relaxed);
        }
    };
    tokio::select! {
        () = write => close(&remote.connection, &Goodbye::TooSlow),
        _ = remote.connection.closed() => {}
    }
}

async fn pass_on_datagrams(connection: &quinn::Connection, id: ConnectionId, inbox: &Inbox) {
    let (mut second, mut count) = (Instant::now(), 0);
    while let Ok(datagram) = connection.read_datagram().await
        && datagram.len() <= MAX_DATAGRAM
    {
        count += 1;
        if count > DATAGRAMS_PER_SECOND && second.elapsed() < Duration::from_secs(1) {
            continue;
        } else if count > DATAGRAMS_PER_SECOND {
            (second, count) = (Instant::now(), 0);
        }
        _ = inbox.datagrams.try_send((id, datagram));
    }
}

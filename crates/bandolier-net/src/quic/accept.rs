//! The server's side of each connection, on the socket's thread: admitting it, its proof, and passing on what it sends.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bandolier::{Account, TICK};
use gcra::{GcraState, RateLimit};
use quinn_proto::{ConnectionError, Incoming};

use super::endpoint::{Gate, Handler, Verdict};
use super::framing::{Interrupted, Limit};
use super::goodbye::GoodbyeSender;
use super::identity::PROOF_LEN;
use super::link::{Link, LinkStatus};
use super::rate_limit::ConnectionLimiter;
use super::{Identity, lock};
use crate::wire::login::read_greeting;
use crate::{ConnectionId, Goodbye, MAX_CLIENT_MESSAGE, MAX_DATAGRAM};

/// Connections that have yet to prove who they are. More are refused.
const MAX_HANDSHAKES: usize = 2048;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(15);
/// Datagrams of one client in a second, twenty times what it needs, beyond which they are not passed on.
const DATAGRAMS_PER_SECOND: u32 = 1000;
/// Datagrams that can wait for a tick thread that has stalled. Later ones are dropped, and clients send them again.
const MAX_WAITING_DATAGRAMS: usize = 1 << 15;
/// Messages of one client that may wait for the tick thread. Its stream is not read while that many do.
const MAX_WAITING_MESSAGES: usize = 128;

/// What waits for the next tick.
#[derive(Debug, Default)]
pub(super) struct Inbox {
    pub(super) arrivals: Vec<Arrival>,
    /// Each one's sender and length.
    pub(super) datagrams: Vec<(ConnectionId, usize)>,
    /// The datagrams, end to end.
    pub(super) bytes: Vec<u8>,
}

#[derive(Debug)]
pub(super) enum Arrival {
    Connected(ConnectionId, Account, Vec<u8>, Arc<LinkStatus>),
    Message(ConnectionId, Vec<u8>, #[expect(dead_code, reason = "it counts until it is dropped")] Permit),
    Ended(ConnectionId, Goodbye),
}

/// One of a limited number of places, which is free again once this is dropped.
#[derive(Debug)]
pub(super) struct Permit(Arc<AtomicUsize>);

impl Permit {
    /// Only one thread may take from a count.
    fn take(taken: &Arc<AtomicUsize>, places: usize) -> Option<Self> {
        (taken.load(Ordering::Relaxed) < places).then(|| {
            taken.fetch_add(1, Ordering::Relaxed);
            Self(taken.clone())
        })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

pub(super) fn gate(mut limiter: ConnectionLimiter, inbox: Arc<Mutex<Inbox>>) -> Gate<ClientHandler> {
    let (handshakes, mut next_id) = (Arc::default(), 0);
    Box::new(move |incoming: &Incoming, now| {
        let address = incoming.remote_address().ip();
        if !limiter.exempts(address) {
            // A forged address can't answer a retry, so it takes up no place and uses up nobody's count.
            if !incoming.remote_address_validated() {
                return Verdict::Retry;
            }
            if !limiter.admits(address, now) {
                return Verdict::Refuse;
            }
        }
        let Some(_permit) = Permit::take(&handshakes, MAX_HANDSHAKES) else { return Verdict::Refuse };
        let id = ConnectionId(next_id);
        next_id += 1;
        let stage = Stage::Authenticating { account: None, deadline: now + HANDSHAKE_TIMEOUT, _permit };
        let (waiting_messages, datagram_rate) = Default::default();
        let datagram_limit = RateLimit::per_sec(DATAGRAMS_PER_SECOND);
        let inbox = inbox.clone();
        Verdict::Accept(id, ClientHandler { id, stage, inbox, waiting_messages, datagram_limit, datagram_rate })
    })
}

/// What the server does with one client.
pub(super) struct ClientHandler {
    id: ConnectionId,
    stage: Stage,
    inbox: Arc<Mutex<Inbox>>,
    waiting_messages: Arc<AtomicUsize>,
    datagram_limit: RateLimit,
    datagram_rate: GcraState,
}

enum Stage {
    /// It has yet to send its proof, or else its login.
    Authenticating {
        account: Option<Account>,
        deadline: Instant,
        _permit: Permit,
    },
    Playing,
    /// Another release understands only the close itself, and nothing else that it sends may forestall that.
    OtherRelease,
    Leaving(Box<GoodbyeSender>),
    Closed,
}

impl Handler for ClientHandler {
    fn poll(&mut self, link: &mut Link, now: Instant) {
        if let Err(reason) = self.authenticate(link, now).and_then(|()| self.forward(link, now)) {
            self.close(link, &reason, now);
        }
        if let Some(error) = link.lost.take() {
            let reason = if matches!(error, ConnectionError::TimedOut) { Goodbye::TimedOut } else { Goodbye::Left };
            self.report_end(reason);
            (self.stage, link.alarm) = (Stage::Closed, None);
        }
        if let Stage::Leaving(goodbye) = &mut self.stage
            && goodbye.poll(link, now)
        {
            self.stage = Stage::Closed;
        }
    }

    fn close(&mut self, link: &mut Link, reason: &Goodbye, now: Instant) {
        self.report_end(reason.clone());
        match self.stage {
            Stage::Playing => self.stage = Stage::Leaving(GoodbyeSender::start(link, reason, now).into()),
            Stage::Authenticating { .. } | Stage::OtherRelease => {
                link.close(reason, now);
                self.stage = Stage::Closed;
            }
            Stage::Leaving(_) | Stage::Closed => {}
        }
    }
}

impl ClientHandler {
    fn authenticate(&mut self, link: &mut Link, now: Instant) -> Result<(), Goodbye> {
        while let Stage::Authenticating { account, deadline, .. } = &mut self.stage {
            link.alarm = Some(*deadline);
            // One byte too many is enough for the server to say what is wrong with it.
            let limit = Limit::CutAt(if account.is_some() { MAX_CLIENT_MESSAGE } else { PROOF_LEN } + 1);
            match (link.read_message(limit), *account) {
                (Ok(proof), None) => *account = Some(Identity::verify(&link.quic, &proof).ok_or(Goodbye::Malformed)?),
                (Ok(login), Some(account)) => {
                    self.stage = if read_greeting(&login).is_ok() { Stage::Playing } else { Stage::OtherRelease };
                    link.alarm = None;
                    lock(&self.inbox).arrivals.push(Arrival::Connected(self.id, account, login, link.status.clone()));
                }
                (Err(Interrupted::Pending), _) if now < *deadline => break,
                (Err(Interrupted::Pending), _) => return Err(Goodbye::TimedOut),
                (Err(_), _) => return Err(Goodbye::Malformed),
            }
        }
        Ok(())
    }

    fn forward(&mut self, link: &mut Link, now: Instant) -> Result<(), Goodbye> {
        if !matches!(self.stage, Stage::Playing) {
            return Ok(());
        }
        while let Some(datagram) = link.quic.datagrams().recv() {
            if datagram.len() > MAX_DATAGRAM {
                return Err(Goodbye::Malformed);
            }
            if self.datagram_rate.check_and_modify_at(&self.datagram_limit, now, 1).is_ok()
                && let mut inbox = lock(&self.inbox)
                && inbox.datagrams.len() < MAX_WAITING_DATAGRAMS
            {
                inbox.datagrams.push((self.id, datagram.len()));
                inbox.bytes.extend_from_slice(&datagram);
            }
        }
        link.alarm = None;
        while link.may_read() {
            let Some(permit) = Permit::take(&self.waiting_messages, MAX_WAITING_MESSAGES) else {
                link.alarm = Some(now + TICK);
                break;
            };
            match link.read_message(Limit::RefuseOver(MAX_CLIENT_MESSAGE)) {
                Ok(message) => lock(&self.inbox).arrivals.push(Arrival::Message(self.id, message, permit)),
                Err(Interrupted::Pending) => {}
                // A client that is leaving may end its stream along with its connection.
                Err(_) if link.lost.is_some() => {}
                Err(_) => return Err(Goodbye::Malformed),
            }
        }
        if link.is_stopped && link.lost.is_none() { Err(Goodbye::Malformed) } else { Ok(()) }
    }

    fn report_end(&self, reason: Goodbye) {
        if let Stage::Playing = self.stage {
            lock(&self.inbox).arrivals.push(Arrival::Ended(self.id, reason));
        }
    }
}

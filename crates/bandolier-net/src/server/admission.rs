//! A connection's way from the transport to a seat in the game.
//!
//! A pending connection first sends its login, which the server checks. If the game has asked to, it then answers the
//! login itself, on any later tick. An accepted client fetches the game's asset, if there is one, and then joins. A crowd
//! joins in order, a few on each tick.

use std::collections::{BTreeMap, VecDeque};

use bandolier::{Account, TICK_SECONDS, Ticks, Useables};

use super::token_bucket::TokenBucket;
use super::upload::{CHUNK_BYTES, Upload};
use crate::protocol::ProtocolHash;
use crate::wire::joining::AssetReply;
use crate::wire::{Malformed, Reader};
use crate::{Asset, ConnectionId, Goodbye, Login, Outbox, Replica, ServerConfig};

/// How long a connection may wait before it logs in.
const LOGIN_TIMEOUT: Ticks = Ticks(500);
/// How long a client may take to acknowledge any more of the asset, or to load it: a minute.
const ASSET_STALL_TIMEOUT: Ticks = Ticks(3000);
/// How long a connection may be pending in all: an hour.
const MAX_AGE: Ticks = Ticks(180_000);

/// A login that has the right password and versions, and waits for [`Server::answer`](crate::Server::answer).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PendingLogin {
    /// The connection.
    pub connection: ConnectionId,
    /// Who it is, as proved to the transport.
    pub account: Account,
    /// What the client said. On a server with no password of its own, that field is free to carry a ticket.
    pub login: Login,
    /// How many feeds it has waited for.
    pub waited: Ticks,
}

/// A game's answer to a [`PendingLogin`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// Lets the player in, unless the server is full.
    Accept,
    /// Turns the client away with these words, of which it shows 500 characters.
    Refuse(String),
    /// Sends the client to the server at this address.
    Redirect(String),
}

struct Pending {
    account: Account,
    /// Empty until the stage is past `AwaitingLogin`.
    login: Login,
    stage: Stage,
    /// Since it last made progress.
    waited: Ticks,
    age: Ticks,
}

enum Stage {
    AwaitingLogin,
    AwaitingAnswer,
    /// It awaits an answer, but is not listed.
    Held,
    FetchingAsset(Upload),
    Queued,
}

/// Every connection that has no player yet.
pub(super) struct PendingConnections {
    all: BTreeMap<ConnectionId, Pending>,
    /// Those that are ready to join, in order. One that has ended since is skipped.
    queue: VecDeque<ConnectionId>,
    protocol_hash: ProtocolHash,
    /// The game's, as of the last feed.
    pub(super) useables: Useables,
    asset: Option<Asset>,
    /// In bytes, for all uploads together.
    upload_limit: TokenBucket,
    /// The upload that had the last chunk. They take turns.
    last_served: ConnectionId,
}

impl PendingConnections {
    pub(super) fn new<R: Replica>(config: &ServerConfig, asset: Option<Asset>, useables: Useables) -> Self {
        let per_tick = ((config.asset_bytes_per_second as f32 * TICK_SECONDS) as u32).max(1);
        Self {
            all: BTreeMap::new(),
            queue: VecDeque::new(),
            protocol_hash: config.protocol.hash::<R>(),
            useables,
            asset,
            upload_limit: TokenBucket::full(per_tick.saturating_add(CHUNK_BYTES as u32), per_tick),
            last_served: ConnectionId(0),
        }
    }

    pub(super) fn insert(&mut self, connection: ConnectionId, account: Account) {
        let pending =
            Pending { account, login: Login::default(), stage: Stage::AwaitingLogin, waited: Ticks(0), age: Ticks(0) };
        self.all.insert(connection, pending);
    }

    /// Returns whether it was pending.
    pub(super) fn remove(&mut self, connection: ConnectionId) -> bool {
        self.all.remove(&connection).is_some()
    }

    pub(super) fn receive<R: Replica>(
        &mut self,
        connection: ConnectionId,
        message: &[u8],
        config: &ServerConfig,
    ) -> Result<(), Goodbye> {
        let pending = self.all.get_mut(&connection).ok_or(Goodbye::Malformed)?;
        match &mut pending.stage {
            Stage::AwaitingLogin => {
                pending.login =
                    Login::from_message::<R>(message, &config.protocol, self.protocol_hash, &self.useables)?;
                config.check(&pending.login)?;
                (pending.stage, pending.waited) = (Stage::AwaitingAnswer, Ticks(0));
                if !config.manual_admission {
                    self.accept(connection);
                }
                Ok(())
            }
            Stage::FetchingAsset(upload) => {
                let reply = Reader(message).read().and_then(|reply| upload.receive(reply).map(|()| reply));
                pending.waited = Ticks(0);
                if let AssetReply::Loaded = reply.map_err(|Malformed| Goodbye::Malformed)? {
                    pending.stage = Stage::Queued;
                    self.queue.push_back(connection);
                }
                Ok(())
            }
            Stage::AwaitingAnswer | Stage::Held | Stage::Queued => Err(Goodbye::Malformed),
        }
    }

    pub(super) fn unanswered(&self) -> Vec<PendingLogin> {
        let unanswered = self.all.iter().filter(|(_, pending)| matches!(pending.stage, Stage::AwaitingAnswer));
        unanswered
            .map(|(&connection, Pending { account, login, waited, .. })| PendingLogin {
                connection,
                account: *account,
                login: login.clone(),
                waited: *waited,
            })
            .collect()
    }

    pub(super) fn is_unanswered(&self, connection: ConnectionId) -> bool {
        self.all.get(&connection).is_some_and(|pending| matches!(pending.stage, Stage::AwaitingAnswer))
    }

    /// Returns whether it awaits an answer, held or not.
    pub(super) fn hold(&mut self, connection: ConnectionId, is_held: bool) -> bool {
        let Some(pending) = self.all.get_mut(&connection) else { return false };
        match (&pending.stage, is_held) {
            (Stage::AwaitingAnswer | Stage::Held, true) => pending.stage = Stage::Held,
            (Stage::Held, false) => (pending.stage, pending.waited) = (Stage::AwaitingAnswer, Ticks(0)),
            (Stage::AwaitingAnswer, false) => {}
            _ => return false,
        }
        true
    }

    pub(super) fn accounts(&self) -> impl Iterator<Item = (ConnectionId, Account)> {
        self.all.iter().map(|(&connection, pending)| (connection, pending.account))
    }

    pub(super) fn accept(&mut self, connection: ConnectionId) {
        let Some(pending) = self.all.get_mut(&connection) else { return };
        if self.asset.is_some() {
            (pending.stage, pending.waited) = (Stage::FetchingAsset(Upload::default()), Ticks(0));
        } else {
            pending.stage = Stage::Queued;
            self.queue.push_back(connection);
        }
    }

    /// Those that are about to be offered the asset.
    pub(super) fn unoffered(&self) -> Vec<(ConnectionId, Account)> {
        let is_due = |pending: &Pending| matches!(&pending.stage, Stage::FetchingAsset(upload) if !upload.is_offered);
        self.all.iter().filter(|(_, pending)| is_due(pending)).map(|(&id, pending)| (id, pending.account)).collect()
    }

    /// Sends this tick's share of the asset.
    pub(super) fn send_asset(&mut self, outbox: &mut dyn Outbox) {
        let Some(asset) = &self.asset else { return };
        let mut turns = VecDeque::new();
        for (&connection, pending) in &mut self.all {
            if let Stage::FetchingAsset(upload) = &mut pending.stage {
                if !upload.is_offered {
                    outbox.message(connection, upload.offer(asset).into());
                }
                turns.push_back((connection, upload));
            }
        }
        turns.rotate_left(turns.partition_point(|turn| turn.0 <= self.last_served));
        self.upload_limit.refill();
        while let Some((connection, upload)) = turns.pop_front() {
            if upload.wants_chunk(asset) && self.upload_limit.try_take(CHUNK_BYTES as u32) {
                outbox.message(connection, upload.next_chunk(asset).into());
                self.last_served = connection;
                turns.push_back((connection, upload));
            }
        }
    }

    /// The next connection to join. It stays pending until it is removed.
    pub(super) fn next_ready(&mut self) -> Option<(ConnectionId, Account, String)> {
        loop {
            let connection = self.queue.pop_front()?;
            if let Some(pending) = self.all.get(&connection) {
                return Some((connection, pending.account, pending.login.name.clone()));
            }
        }
    }

    /// Counts a tick against each one's time limit, and returns those that are past it.
    pub(super) fn advance_timeouts(&mut self, config: &ServerConfig) -> Vec<(ConnectionId, Goodbye)> {
        let mut late = Vec::new();
        for (&connection, pending) in &mut self.all {
            pending.waited.0 = pending.waited.0.saturating_add(1);
            pending.age.0 += 1;
            let (limit, reason) = match pending.stage {
                Stage::AwaitingLogin => (LOGIN_TIMEOUT, Goodbye::TimedOut),
                Stage::AwaitingAnswer | Stage::Held => (config.admission_timeout, Goodbye::Unanswered),
                Stage::FetchingAsset(_) => (ASSET_STALL_TIMEOUT, Goodbye::TimedOut),
                Stage::Queued => continue,
            };
            if pending.waited > limit || pending.age > MAX_AGE {
                late.push((connection, reason));
            }
        }
        late
    }
}

//! A connection's way from the transport to a seat in the game.
//!
//! A pending connection first sends its login, which the server checks. If the game has asked to, it then answers the
//! login itself, on any later tick. Accepted connections join in order, a few on each tick.

use std::collections::{BTreeMap, VecDeque};

use bandolier::{Account, Ticks};

use crate::{ConnectionId, Goodbye, Login, Replica, ServerConfig};

/// How long a connection may wait before it logs in.
const LOGIN_TIMEOUT: Ticks = Ticks(500);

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
    /// In this stage.
    waited: Ticks,
}

enum Stage {
    AwaitingLogin,
    AwaitingAnswer,
    Queued,
}

/// Every connection that has no player yet.
#[derive(Default)]
pub(super) struct PendingConnections {
    all: BTreeMap<ConnectionId, Pending>,
    /// Those that are ready to join, in order. One that has ended since is skipped.
    queue: VecDeque<ConnectionId>,
}

impl PendingConnections {
    pub(super) fn insert(&mut self, connection: ConnectionId, account: Account) {
        let pending = Pending { account, login: Login::default(), stage: Stage::AwaitingLogin, waited: Ticks(0) };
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
        match pending.stage {
            Stage::AwaitingLogin => {
                pending.login = Login::from_message::<R>(message)?;
                config.check(&pending.login)?;
                (pending.stage, pending.waited) = (Stage::AwaitingAnswer, Ticks(0));
                if !config.manual_admission {
                    self.accept(connection);
                }
                Ok(())
            }
            Stage::AwaitingAnswer | Stage::Queued => Err(Goodbye::Malformed),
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

    pub(super) fn accept(&mut self, connection: ConnectionId) {
        let Some(pending) = self.all.get_mut(&connection) else { return };
        pending.stage = Stage::Queued;
        self.queue.push_back(connection);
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
            let (limit, reason) = match pending.stage {
                Stage::AwaitingLogin => (LOGIN_TIMEOUT, Goodbye::TimedOut),
                Stage::AwaitingAnswer => (config.admission_timeout, Goodbye::Unanswered),
                Stage::Queued => continue,
            };
            if pending.waited > limit {
                late.push((connection, reason));
            }
        }
        late
    }
}

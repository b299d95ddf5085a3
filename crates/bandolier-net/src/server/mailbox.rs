//! The server's side of a game's own messages, as game code sees it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bandolier::PlayerId;
use glam::Vec3;

use super::channel::MessageChannel;
use super::peer::Peers;
use crate::protocol::{self, Channel, Kind};
use crate::wire::messages::Record;
use crate::wire::{self, Malformed, Reader};
use crate::{Authority, Message, MessageError, Protocol, Replica};

/// Who gets a notice.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum To {
    /// One player, if they are online.
    Player(PlayerId),
    /// The players whose feet are within this many metres of a point.
    Near(Vec3, f32),
    /// Everyone who is online.
    All,
}

/// The requests that players have sent, and the notices and state that are to go to them. See [`Protocol`].
///
/// Everything is reliable, and what is put in leaves after the next [`publish`](crate::Server::publish).
pub struct Mailbox {
    protocol: Protocol,
    /// How many items the catalog has.
    pub(super) items: usize,
    requests: Vec<(PlayerId, Request)>,
    /// These and the states are whole records, encoded once for all who get them.
    notices: Vec<(To, Arc<[u8]>)>,
    /// By owner, who is `None` for shared state.
    states: BTreeMap<Option<PlayerId>, BTreeMap<Kind, Arc<[u8]>>>,
    changed_states: Vec<(Option<PlayerId>, Kind, Arc<[u8]>)>,
}

/// A request that is known to decode.
pub(super) struct Request {
    kind: Kind,
    pub(super) bytes: Vec<u8>,
}

impl Mailbox {
    pub(super) fn new(protocol: Protocol, items: usize) -> Self {
        let (requests, notices, states, changed_states) = Default::default();
        Self { protocol, items, requests, notices, states, changed_states }
    }

    /// The requests of this type that the last [`feed`](crate::Server::feed) took, each player's in the order of
    /// sending. Their senders were all online then. The next feed replaces them.
    ///
    /// # Panics
    ///
    /// If `T` is not a request of the protocol.
    #[track_caller]
    pub fn requests<T: Message>(&self) -> Vec<(PlayerId, T)> {
        let kind = match self.protocol.kind::<T>(Channel::Request) {
            Ok(kind) => kind,
            Err(error) => panic!("{error}"),
        };
        let of_kind = self.requests.iter().filter(|(_, request)| request.kind == kind);
        of_kind.filter_map(|(player, request)| Some((*player, protocol::decode(&request.bytes, self.items)?))).collect()
    }

    /// Sends a notice. Each player gets theirs once, in the order of sending.
    pub fn notify<T: Message>(&mut self, to: To, notice: &T) -> Result<(), MessageError> {
        let kind = self.protocol.kind::<T>(Channel::Notice)?;
        let bytes = protocol::encode(notice, Protocol::MAX_NOTICE_BYTES, self.items)?;
        self.notices.push((to, encode_record(&Record::Notice(kind, bytes))));
        Ok(())
    }

    /// Sets a value that only this player sees, now and whenever they log in again to this server.
    ///
    /// It is sent only if it has changed, so it may be set on every tick. It is not saved: set it again after a restart.
    pub fn set_state<T: Message>(&mut self, player: PlayerId, state: &T) -> Result<(), MessageError> {
        self.put_state(Some(player), self.protocol.kind::<T>(Channel::State)?, state)
    }

    /// Sets a value that everyone sees, those who join later too. It is sent only if it has changed.
    pub fn set_shared_state<T: Message>(&mut self, state: &T) -> Result<(), MessageError> {
        self.put_state(None, self.protocol.kind::<T>(Channel::SharedState)?, state)
    }

    /// Leaves a player with no state of this type.
    pub fn remove_state<T: Message>(&mut self, player: PlayerId) -> Result<(), MessageError> {
        let kind = self.protocol.kind::<T>(Channel::State)?;
        if self.states.get_mut(&Some(player)).and_then(|states| states.remove(&kind)).is_some() {
            self.changed_states.push((Some(player), kind, encode_record(&Record::State(kind, None))));
        }
        Ok(())
    }

    fn put_state<T: Message>(&mut self, owner: Option<PlayerId>, kind: Kind, state: &T) -> Result<(), MessageError> {
        let bytes = protocol::encode(state, Protocol::MAX_NOTICE_BYTES, self.items)?;
        let record = encode_record(&Record::State(kind, Some(bytes)));
        if self.states.entry(owner).or_default().insert(kind, record.clone()).as_ref() != Some(&record) {
            self.changed_states.push((owner, kind, record));
        }
        Ok(())
    }

    pub(super) fn parse_request(&self, message: &[u8]) -> Result<Request, Malformed> {
        let mut reader = Reader(message);
        let (kind, bytes) = (reader.read()?, reader.0);
        if bytes.len() > Protocol::MAX_REQUEST_BYTES {
            return Err(Malformed);
        }
        self.protocol.decode(&[Channel::Request], kind, bytes, self.items).ok_or(Malformed)?;
        Ok(Request { kind, bytes: bytes.to_vec() })
    }

    /// Replaces the last tick's requests with those that each client's rate limit now allows.
    pub(super) fn collect<R: Replica>(&mut self, peers: &mut Peers<R>) {
        self.requests.clear();
        for peer in peers.iter_mut() {
            self.requests.extend(peer.channel.take_requests().map(|request| (peer.player, request)));
        }
    }

    /// Queues all the state that a player who has just joined can see.
    pub(super) fn send_baseline(&self, player: PlayerId, channel: &mut MessageChannel) {
        for (&kind, record) in [None, Some(player)].iter().filter_map(|owner| self.states.get(owner)).flatten() {
            channel.queue_state(kind, record);
        }
    }

    /// Moves what game code has put in to the queues of the clients that it is for.
    pub(super) fn dispatch<A: Authority>(&mut self, game: &A, peers: &mut Peers<A::Replica>) {
        let mut positions = None;
        let mut send = |to: To, queue: &dyn Fn(&mut MessageChannel)| match to {
            To::Player(player) => {
                if let Some(peer) = peers.of_player_mut(player) {
                    queue(&mut peer.channel);
                }
            }
            To::Near(point, metres) => {
                let positions = positions.get_or_insert_with(|| positions_by_x(game, peers));
                let start = positions.partition_point(|(feet, _)| feet.x < point.x - metres);
                for &(feet, player) in positions[start..].iter().take_while(|(feet, _)| feet.x <= point.x + metres) {
                    if feet.distance(point) <= metres
                        && let Some(peer) = peers.of_player_mut(player)
                    {
                        queue(&mut peer.channel);
                    }
                }
            }
            To::All => {
                for peer in peers.iter_mut() {
                    queue(&mut peer.channel);
                }
            }
        };
        for (owner, kind, record) in self.changed_states.drain(..) {
            send(owner.map_or(To::All, To::Player), &|channel| channel.queue_state(kind, &record));
        }
        for (to, record) in self.notices.drain(..) {
            send(to, &|channel| channel.queue_notice(&record));
        }
    }
}

/// Where each client's player is, sorted so that those near a point are found without trying them all.
fn positions_by_x<A: Authority>(game: &A, peers: &Peers<A::Replica>) -> Vec<(Vec3, PlayerId)> {
    let feet = |player| Some(A::Replica::position(&game.motion(game.engine().player(player)?.body()?)?));
    let mut positions: Vec<_> = peers.iter().filter_map(|peer| Some((feet(peer.player)?, peer.player))).collect();
    positions.retain(|(feet, _)| feet.is_finite());
    positions.sort_unstable_by(|a, b| a.0.x.total_cmp(&b.0.x));
    positions
}

fn encode_record(record: &Record<()>) -> Arc<[u8]> {
    wire::encode(record).into()
}

impl fmt::Debug for Mailbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mailbox").field("protocol", &self.protocol).finish_non_exhaustive()
    }
}

//! The client's side of a game's own messages.

use std::collections::{BTreeMap, VecDeque};

use crate::protocol::{self, AnyMessage, Channel, Kind};
use crate::{Message, MessageError, Protocol, wire};

/// The requests that a client sends, and the notices and state that it has been sent. See [`Protocol`].
///
/// Reading a type that is not in the protocol for that purpose is a mistake in the program, and panics.
#[derive(Debug)]
pub struct ClientMailbox {
    protocol: Protocol,
    /// How many items the catalog has.
    pub(super) items: usize,
    unsent: VecDeque<Vec<u8>>,
    /// Requests that the server is not known to have given to its game.
    in_flight: usize,
    /// What has come since the last tick, which the next one shows.
    arriving_notices: Vec<(Kind, AnyMessage)>,
    arriving_states: BTreeMap<Kind, Option<AnyMessage>>,
    notices: Vec<(Kind, AnyMessage)>,
    states: BTreeMap<Kind, Option<AnyMessage>>,
    changed_states: Vec<Kind>,
}

impl ClientMailbox {
    pub(super) fn new(protocol: Protocol, items: usize) -> Self {
        let (unsent, in_flight, arriving_notices, arriving_states, notices, states, changed_states) =
            Default::default();
        Self { protocol, items, unsent, in_flight, arriving_notices, arriving_states, notices, states, changed_states }
    }

    /// Sends a request. The server's game gets each once and in order, unless the connection ends first.
    pub fn request<T: Message>(&mut self, request: &T) -> Result<(), MessageError> {
        let mut message = wire::encode(&self.protocol.kind::<T>(Channel::Request)?);
        message.extend(protocol::encode(request, Protocol::MAX_REQUEST_BYTES, self.items)?);
        if self.in_flight == Protocol::MAX_REQUESTS_IN_FLIGHT {
            return Err(MessageError::TooMany);
        }
        self.in_flight += 1;
        self.unsent.push_back(message);
        Ok(())
    }

    /// The notices of this type that came just before the last tick, in order. The next tick replaces them.
    #[track_caller]
    pub fn notices<T: Message>(&self) -> impl Iterator<Item = &T> {
        let kind = registered(self.protocol.kind::<T>(Channel::Notice));
        self.notices.iter().filter(move |notice| notice.0 == kind).filter_map(|notice| notice.1.downcast_ref())
    }

    /// The player's own state of this type, or the shared one, as of the last tick.
    #[track_caller]
    pub fn state<T: Message>(&self) -> Option<&T> {
        self.states.get(&self.state_kind::<T>())?.as_ref()?.downcast_ref()
    }

    /// Whether the last tick set, changed or removed that state.
    #[track_caller]
    pub fn state_changed<T: Message>(&self) -> bool {
        self.changed_states.contains(&self.state_kind::<T>())
    }

    #[track_caller]
    fn state_kind<T: Message>(&self) -> Kind {
        registered(self.protocol.kind::<T>(Channel::SharedState).or_else(|_| self.protocol.kind::<T>(Channel::State)))
    }

    pub(super) fn take_message(&mut self) -> Option<Vec<u8>> {
        self.unsent.pop_front()
    }

    pub(super) fn is_drained(&self) -> bool {
        self.in_flight == 0
    }

    pub(super) fn acknowledge(&mut self, requests: u32) {
        self.in_flight = self.in_flight.saturating_sub(requests as usize);
    }

    /// Returns `None` for one that this build's type refuses.
    pub(super) fn receive_notice(&mut self, kind: Kind, bytes: &[u8]) -> Option<()> {
        self.arriving_notices.push((kind, self.protocol.decode(&[Channel::Notice], kind, bytes, self.items)?));
        Some(())
    }

    /// Returns `None` for one that this build's type refuses.
    pub(super) fn receive_state(&mut self, kind: Kind, bytes: Option<&[u8]>) -> Option<()> {
        let state = match bytes {
            Some(bytes) => {
                Some(self.protocol.decode(&[Channel::State, Channel::SharedState], kind, bytes, self.items)?)
            }
            None if self.states.contains_key(&kind) || self.arriving_states.contains_key(&kind) => None,
            None => return Some(()),
        };
        self.arriving_states.insert(kind, state);
        Some(())
    }

    pub(super) fn tick(&mut self) {
        self.notices = std::mem::take(&mut self.arriving_notices);
        self.changed_states.clear();
        self.changed_states.extend(self.arriving_states.keys());
        self.states.append(&mut self.arriving_states);
    }
}

#[track_caller]
fn registered(kind: Result<Kind, MessageError>) -> Kind {
    match kind {
        Ok(kind) => kind,
        Err(error) => panic!("{error}"),
    }
}

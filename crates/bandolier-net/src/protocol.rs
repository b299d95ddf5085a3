//! A game's own messages: which types there are, and how both ends make sure that they agree.

mod shape;

use std::any::{Any, TypeId, type_name};
use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Replica;
use crate::chat::{ChatLine, ChatRequest};
use crate::wire::{self, Reader};

/// A type that a game can send as a request, a notice or state.
///
/// The encoding doesn't describe itself, so serde's `flatten`, `untagged`, `tag` and `skip_serializing_if` don't work.
/// In one that arrives, every float is finite and at most 10¹⁵ in size, and every `ItemId` is in the catalog. Nothing
/// else is checked: a request is whatever a player chose to send.
pub trait Message: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Message for T {}

/// A game's name and its own message types. The server and its clients need the same, registered in any order.
///
/// ```
/// use bandolier::items::Catalog;
/// use bandolier::{Account, Rules};
/// use bandolier_net::memory::{Conditions, Network};
/// use bandolier_net::{Login, Protocol, ServerConfig, To};
/// use bandolier_world::Game;
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct Say(String);
/// #[derive(Serialize, Deserialize)]
/// struct Said(String);
/// #[derive(Debug, PartialEq, Serialize, Deserialize)]
/// struct Experience(u32);
///
/// let protocol = Protocol::new("campfire").request::<Say>().notice::<Said>().state::<Experience>();
/// let mut config = ServerConfig::default();
/// config.protocol = protocol.clone();
/// let game = Game::new(Catalog::starter(), Rules::standard());
/// let mut network = Network::new(game, config, Conditions::default(), 0);
/// let ash = network.connect(Account::named("ash"), Login::new("Ash").with_protocol(protocol));
///
/// let mut heard = Vec::new();
/// for _ in 0..10 {
///     // On the client.
///     network.step(|_, session| {
///         if session.stats().frames == 0 {
///             session.request(&Say("hello".into())).expect("it should be small enough");
///         }
///         heard.extend(session.notices::<Said>().map(|said| said.0.clone()));
///     });
///     // On the server, once after each feed.
///     let mailbox = network.server.mailbox_mut();
///     for (player, Say(text)) in mailbox.requests() {
///         mailbox.notify(To::All, &Said(format!("{}: {text}", network.game.name(player))))?;
///         mailbox.set_state(player, &Experience(1))?;
///     }
/// }
/// assert_eq!(heard, ["Ash: hello"]);
/// assert_eq!(network.session(ash).and_then(|session| session.state()), Some(&Experience(1)));
/// # Ok::<(), bandolier_net::MessageError>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Protocol {
    name: String,
    /// Sorted by channel and shape, so that the order of registering doesn't matter.
    types: Vec<MessageType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Channel {
    Request,
    Notice,
    State,
    SharedState,
}

impl Channel {
    /// The method of [`Protocol`] that registers a type for it.
    fn method(self) -> &'static str {
        match self {
            Self::Request => "request",
            Self::Notice => "notice",
            Self::State => "state",
            Self::SharedState => "shared_state",
        }
    }
}

/// A message type's place in its [`Protocol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Kind(u32);

pub(crate) type AnyMessage = Box<dyn Any + Send + Sync>;

#[derive(Clone)]
struct MessageType {
    channel: Channel,
    id: TypeId,
    name: &'static str,
    shape: [u8; 32],
    decode: fn(&[u8], usize) -> Option<AnyMessage>,
}

/// What a login says of its protocol: short hashes of the game's name, and of all the types that cross the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ProtocolHash {
    pub(crate) game: [u8; 8],
    pub(crate) types: [u8; 8],
}

/// Why a game's message was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MessageError {
    /// Its type is not in the [`Protocol`].
    #[error("`{type_name}` is not in the protocol; register it with `Protocol::{method}` on both ends")]
    #[non_exhaustive]
    Unregistered {
        /// The type.
        type_name: &'static str,
        /// The method of [`Protocol`] that is missing.
        method: &'static str,
    },
    /// Its type is in the [`Protocol`], but as another kind of message.
    #[error("`{type_name}` is registered with `Protocol::{registered}`, but this use of it needs `Protocol::{used}`")]
    #[non_exhaustive]
    WrongKind {
        /// The type.
        type_name: &'static str,
        /// The method of [`Protocol`] that it was registered with.
        registered: &'static str,
        /// The one that this use needs.
        used: &'static str,
    },
    /// It is over [`Protocol::MAX_REQUEST_BYTES`] or [`Protocol::MAX_NOTICE_BYTES`].
    #[error("the message has {bytes} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// Its encoded size.
        bytes: usize,
        /// The limit that applies.
        limit: usize,
    },
    /// The other end would not take it. See [`Message`].
    #[error("the message has a float that is not finite, an unknown item, or a serde attribute that can't be sent")]
    Invalid,
    /// [`Protocol::MAX_REQUESTS_IN_FLIGHT`] requests are waiting for the server. Try again on a later tick.
    #[error("too many requests are waiting for the server")]
    TooMany,
}

impl Default for Protocol {
    /// The game `bandolier`, with only chat.
    fn default() -> Self {
        Self::new("bandolier")
    }
}

impl Protocol {
    /// The most bytes in an encoded request.
    pub const MAX_REQUEST_BYTES: usize = 1000;
    /// The most bytes in an encoded notice, or in one type of state.
    pub const MAX_NOTICE_BYTES: usize = 64 << 10;
    /// The most requests of one client that the server's game has yet to be given.
    pub const MAX_REQUESTS_IN_FLIGHT: usize = 64;

    /// A protocol with no messages yet but those of [`chat`](crate::chat). A client of a game with another name is refused.
    pub fn new(game: impl Into<String>) -> Self {
        Self { name: game.into(), types: Vec::new() }.request::<ChatRequest>().notice::<ChatLine>()
    }

    /// The game's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds a type that clients send to the server.
    #[must_use]
    pub fn request<T: Message>(self) -> Self {
        self.with::<T>(Channel::Request)
    }

    /// Adds a type that the server sends to those who are online at the time.
    #[must_use]
    pub fn notice<T: Message>(self) -> Self {
        self.with::<T>(Channel::Notice)
    }

    /// Adds a type of which each player has a lasting value that only they see.
    #[must_use]
    pub fn state<T: Message>(self) -> Self {
        self.with::<T>(Channel::State)
    }

    /// Adds a type of which there is one lasting value that everyone sees.
    #[must_use]
    pub fn shared_state<T: Message>(self) -> Self {
        self.with::<T>(Channel::SharedState)
    }

    fn with<T: Message>(mut self, channel: Channel) -> Self {
        if self.kind::<T>(channel).is_err() {
            let decode = |bytes: &[u8], items| Some(Box::new(decode::<T>(bytes, items)?) as AnyMessage);
            let (id, name, shape) = (TypeId::of::<T>(), type_name::<T>(), shape::hash::<T>());
            self.types.push(MessageType { channel, id, name, shape, decode });
            self.types.sort_by_key(|it| (it.channel, it.shape));
        }
        self
    }

    pub(crate) fn kind<T: Message>(&self, channel: Channel) -> Result<Kind, MessageError> {
        let is_of_type = |it: &MessageType| it.id == TypeId::of::<T>();
        if let Some(place) = self.types.iter().position(|it| it.channel == channel && is_of_type(it)) {
            return Ok(Kind(place as u32));
        }
        let (type_name, method) = (type_name::<T>(), channel.method());
        Err(match self.types.iter().find(|it| is_of_type(it)) {
            Some(other) => MessageError::WrongKind { type_name, registered: other.channel.method(), used: method },
            None => MessageError::Unregistered { type_name, method },
        })
    }

    /// Decodes a peer's message, unless it is not of one of these channels or is not a sound value of its type.
    pub(crate) fn decode(&self, channels: &[Channel], kind: Kind, bytes: &[u8], items: usize) -> Option<AnyMessage> {
        let message_type = self.types.get(kind.0 as usize).filter(|it| channels.contains(&it.channel))?;
        (message_type.decode)(bytes, items)
    }

    pub(crate) fn hash<R: Replica>(&self) -> ProtocolHash {
        let world = [shape::hash::<R::Map>, shape::hash::<R::Shape>, shape::hash::<R::Steer>, shape::hash::<R::Motion>];
        let mut types = Sha256::new();
        for hash in world {
            types.update(hash());
        }
        for message_type in &self.types {
            types.update([message_type.channel as u8]);
            types.update(message_type.shape);
        }
        ProtocolHash { game: Sha256::digest(&self.name).as_chunks().0[0], types: types.finalize().as_chunks().0[0] }
    }
}

/// Encodes a message, and checks that the other end will take it.
pub(crate) fn encode<T: Message>(message: &T, limit: usize, items: usize) -> Result<Vec<u8>, MessageError> {
    let bytes = postcard::to_stdvec(message).map_err(|_| MessageError::Invalid)?;
    if bytes.len() > limit {
        return Err(MessageError::TooLarge { bytes: bytes.len(), limit });
    }
    decode::<T>(&bytes, items).ok_or(MessageError::Invalid)?;
    Ok(bytes)
}

pub(crate) fn decode<T: Message>(bytes: &[u8], items: usize) -> Option<T> {
    let mut reader = Reader(bytes);
    let message = reader.read().ok()?;
    (reader.is_empty() && wire::is_sane(&message, items)).then_some(message)
}

impl PartialEq for MessageType {
    fn eq(&self, other: &Self) -> bool {
        (self.channel, self.id) == (other.channel, other.id)
    }
}

impl Eq for MessageType {}

impl fmt::Debug for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let types: Vec<_> = self.types.iter().map(|it| (it.channel, it.name)).collect();
        f.debug_struct("Protocol").field("name", &self.name).field("types", &types).finish()
    }
}

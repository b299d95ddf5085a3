//! What happened in a tick, kept beside its inputs so that showing a match never depends on recomputing it.
//!
//! A story is CBOR under the serde names of its types, [`Event`] included. Those names are therefore part of the format:
//! none may change, and a new field needs `#[serde(default)]`. All the stories of a file are one DEFLATE stream, flushed
//! after each, so a name costs its length only once and a cut file loses no tick that it holds.

use std::collections::BTreeSet;
use std::io::{self, Write};

use bandolier::{Account, BodyId, Event, PlayerId, Vec3};
use bandolier_net::Authority;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Decompress, FlushDecompress};
use serde::{Deserialize, Serialize};

use super::format::PackedStory;

/// Room for half a million events in one tick.
const MAX_BYTES: u32 = 64 << 20;

/// A player of a recorded match, as of their latest join.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Participant {
    /// Their seat.
    pub player: PlayerId,
    /// Their lasting identity.
    pub account: Account,
    /// The name under which they joined.
    pub name: String,
    /// The body that they joined in, if they have had one in this recording.
    pub body: Option<BodyId>,
}

impl Participant {
    pub(super) fn of(game: &impl Authority, player: PlayerId) -> Option<Self> {
        let seat = game.engine().player(player)?;
        Some(Self { player, account: seat.account(), name: game.name(player).to_owned(), body: seat.body() })
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Story {
    /// Events name players and bodies only by number.
    pub(super) joined: Vec<Participant>,
    pub(super) events: Vec<Event>,
    /// Where the feet of each actor were, by seat.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) places: Vec<(PlayerId, Vec3)>,
}

impl Story {
    /// That of the game's last tick.
    pub(super) fn of(game: &impl Authority) -> Self {
        let joined = game.engine().events().iter().filter_map(|event| match *event {
            Event::Joined { player, .. } => Participant::of(game, player),
            _ => None,
        });
        let (engine, events) = (game.engine(), game.engine().events());
        let actors: BTreeSet<_> = events.iter().filter_map(Event::actor).collect();
        let places = actors.into_iter().filter_map(|id| Some((id, game.body(engine.player(id)?.body()?)?.position)));
        Self { joined: joined.collect(), events: events.to_vec(), places: places.collect() }
    }

    /// Equality in which a NaN, as a hook may put in an event, is itself.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self == other || self.encode() == other.encode()
    }

    fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes).expect("any story should have a form in CBOR");
        bytes
    }
}

pub(super) struct Packer(DeflateEncoder<Vec<u8>>);

impl Packer {
    pub(super) fn new() -> Self {
        Self(DeflateEncoder::new(Vec::new(), Compression::default()))
    }

    /// `None` if nothing happened.
    pub(super) fn pack(&mut self, story: &Story) -> io::Result<Option<PackedStory>> {
        if story.events.is_empty() {
            return Ok(None);
        }
        let plain = story.encode();
        let length = u32::try_from(plain.len()).ok().filter(|&length| length <= MAX_BYTES);
        let length = length.ok_or_else(|| io::Error::other("a tick has too many events"))?;
        self.0.write_all(&plain)?;
        self.0.flush()?;
        Ok(Some(PackedStory { length, bytes: std::mem::take(self.0.get_mut()) }))
    }
}

pub(super) struct Unpacker(Decompress);

impl Unpacker {
    pub(super) fn new() -> Self {
        Self(Decompress::new(false))
    }

    /// `None` if it is damaged.
    pub(super) fn unpack(&mut self, packed: Option<PackedStory>) -> Option<Story> {
        let Some(PackedStory { length, bytes }) = packed else { return Some(Story::default()) };
        // Nothing is written past the capacity. The spare byte lets the decoder go on to the flush that ends the story.
        let mut plain = Vec::with_capacity(length.min(MAX_BYTES) as usize + 1);
        self.0.decompress_vec(&bytes, &mut plain, FlushDecompress::Sync).ok()?;
        (plain.len() == length as usize).then(|| ciborium::from_reader(&plain[..]).ok())?
    }
}

//! The bytes of a recording: a signature, a version, and then frames.
//!
//! A frame is its length and CRC-32, each four bytes little-endian, and then a [`Frame`] in postcard. These types hold
//! nothing but numbers and text, so they change only here, and only by appending variants.

use std::io::{self, Read};

use bandolier::items::Catalog;
use bandolier::{StoredCommand, Tick};
use serde::{Deserialize, Serialize};

use super::RecordingError;

pub(super) const SIGNATURE: &[u8; 16] = b"Bandolier replay";
/// Raise it with any change to these types, to events, or to what a game does with the same inputs. That is how a replay
/// tells a corrected simulation from an altered file.
pub(super) const VERSION: u32 = 2;

/// Room for a starting world of several million things.
const MAX_START_BYTES: u32 = 1 << 30;
/// Room for a million inputs in one tick.
const MAX_FRAME_BYTES: u32 = 16 << 20;

/// The places of `Start` and `Resumed` in [`Frame`].
const FIRST_FRAMES: [u32; 2] = [0, 7];

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Frame {
    /// Always the first, and only the first.
    Start(Start),
    /// The next tick. No tick is left out, so a replay's length is bounded by its file's.
    Tick(TickRecord),
    /// A body has been given a name.
    Name(u64, String),
    /// The recorder was closed.
    End,
    /// The game was changed other than by inputs. In version 1, hooks and useables counted as that too.
    OwnCode,
    /// The time of day of the next tick, in milliseconds since 1970.
    Time(u64),
    /// Who gave a command before the next tick, and its line.
    Command(String, String),
    /// In place of `Start`, in a file that goes on from another: the seats and no more, and the body of each who is online.
    Resumed(Start, Vec<u64>),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TickRecord {
    pub(super) inputs: Vec<InputRecord>,
    pub(super) story: Option<PackedStory>,
    pub(super) hash: [u8; 8],
}

/// See [`story`](super::story).
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct PackedStory {
    /// In bytes, before compression.
    pub(super) length: u32,
    pub(super) bytes: Vec<u8>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Start {
    /// The release that made the recording.
    pub(super) release: String,
    /// Each item's path, text and `English.dat`.
    pub(super) items: Vec<(String, String, Option<String>)>,
    /// A whole world file, rules and economy key included, which is versioned and migrated like any other.
    pub(super) world: Vec<u8>,
    /// The seats of the players who are already in the game.
    pub(super) online: Vec<u32>,
}

/// Where a variant starts with a number, that is a seat.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum InputRecord {
    Join([u8; 32], String),
    Leave(u32),
    Command(u32, StoredCommand),
    /// Version 1 only, as are `Give` and `Profile`.
    Steer {
        seat: u32,
        heading: [i8; 2],
        sprint: bool,
        jump: bool,
    },
    Respawn(u32),
    Give {
        seat: u32,
        item: [u8; 16],
        quality: u8,
        state: Vec<u8>,
        count: u32,
    },
    /// In the JSON of a world file.
    Profile(u32, String),
    /// The game's own type of steer, in postcard.
    Steered(u32, Vec<u8>),
    /// An `Edit`, in CBOR.
    Edit(Vec<u8>),
    /// The game's own type of input, in CBOR.
    Own(Vec<u8>),
    /// What hooks and useables decided in the tick: a list of `Decision`s, in CBOR.
    Decisions(Vec<u8>),
    /// The player left for another world.
    Departure(u32),
    /// A player came with this parcel, and whether they came back to where they stood.
    Arrival(Vec<u8>, bool),
}

pub(super) fn preamble() -> Vec<u8> {
    [&SIGNATURE[..], &VERSION.to_le_bytes()].concat()
}

/// Returns the version.
pub(super) fn read_preamble(from: &mut impl Read) -> Result<u32, RecordingError> {
    let bytes = read_up_to(from, SIGNATURE.len() as u32 + 4)?;
    let version = bytes.strip_prefix(SIGNATURE).and_then(|rest| rest.try_into().ok());
    match u32::from_le_bytes(version.ok_or(RecordingError::Foreign)?) {
        0 => Err(RecordingError::Foreign),
        found if found > VERSION => Err(RecordingError::Newer { found, known: VERSION }),
        found => Ok(found),
    }
}

impl Frame {
    pub(super) fn encode(&self) -> io::Result<Vec<u8>> {
        let body = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let most = if matches!(self, Self::Start(_) | Self::Resumed(..)) { MAX_START_BYTES } else { MAX_FRAME_BYTES };
        let length = u32::try_from(body.len()).ok().filter(|&length| length <= most);
        let length =
            length.ok_or_else(|| io::Error::other(format!("a frame is over the limit of {} MiB", most >> 20)))?;
        Ok([&length.to_le_bytes()[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    /// The frame that comes before `tick` or is its own, or `None` where the file was cut.
    pub(super) fn read(from: &mut impl Read, tick: Tick) -> Result<Option<Self>, RecordingError> {
        let place = || format!("the frame of tick {tick}");
        read_body(from, MAX_FRAME_BYTES, place)?.map(|body| decode(&body, place)).transpose()
    }
}

impl Start {
    /// With the players' bodies, if the file goes on from another.
    pub(super) fn read(from: &mut impl Read) -> Result<(Self, Option<Vec<u64>>), RecordingError> {
        let place = || "its starting state".to_owned();
        let body = read_body(from, MAX_START_BYTES, place)?.ok_or_else(|| damaged(place, "is cut short"))?;
        // An empty list entry takes far more memory than file, so the variant and the count are looked at first.
        let head = postcard::take_from_bytes::<(u32, &str, usize)>(&body);
        let is_plausible =
            head.is_ok_and(|((variant, _, items), _)| FIRST_FRAMES.contains(&variant) && items <= Catalog::MAX_ITEMS);
        match is_plausible.then(|| decode(&body, place)).transpose()? {
            Some(Frame::Start(start)) => Ok((start, None)),
            Some(Frame::Resumed(start, bodies)) => Ok((start, Some(bodies))),
            _ => Err(damaged(place, "is missing or has too many items")),
        }
    }
}

fn damaged(place: impl Fn() -> String, cause: &str) -> RecordingError {
    RecordingError::Damaged(format!("{} {cause}", place()))
}

fn read_body(from: &mut impl Read, most: u32, place: impl Fn() -> String) -> Result<Option<Vec<u8>>, RecordingError> {
    let header = read_up_to(from, 8)?;
    let (&[length, checksum], _) = header.as_chunks::<4>() else { return Ok(None) };
    let length = match u32::from_le_bytes(length) {
        // A power cut can leave zeros where the last writes should be.
        0 => return Ok(None),
        length if length > most => return Err(damaged(place, "is too long")),
        length => length,
    };
    let body = read_up_to(from, length)?;
    if body.len() < length as usize {
        return Ok(None);
    }
    if crc32fast::hash(&body).to_le_bytes() != checksum {
        return Err(damaged(place, "fails its checksum"));
    }
    Ok(Some(body))
}

fn decode(body: &[u8], place: impl Fn() -> String) -> Result<Frame, RecordingError> {
    match postcard::take_from_bytes(body) {
        Ok((frame, [])) => Ok(frame),
        _ => Err(damaged(place, "can't be decoded")),
    }
}

/// It grows as bytes arrive, so a false length costs no memory.
fn read_up_to(from: &mut impl Read, length: u32) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(length.into()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

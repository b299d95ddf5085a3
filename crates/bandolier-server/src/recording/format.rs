//! The bytes of a recording: a signature, a version, and then frames.
//!
//! A frame is its length and CRC-32, each four bytes little-endian, and then a [`Frame`] in postcard. These types hold
//! nothing but numbers and text, so they change only here: append variants, and raise [`VERSION`] when you do.

use std::io::{self, Read};

use serde::{Deserialize, Serialize};

use super::RecordingError;

pub(super) const SIGNATURE: &[u8; 16] = b"Bandolier replay";
pub(super) const VERSION: u32 = 1;

/// Room for a starting world of several million things.
const MAX_FRAME_BYTES: u32 = 1 << 30;

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Frame {
    /// Always the first, and only the first.
    Start(Start),
    /// The next tick. No tick is left out, so a replay's length is bounded by its file's.
    Tick { inputs: Vec<InputRecord>, hash: [u8; 8] },
    /// A body has been given a name.
    Name(u64, String),
    /// The recorder was closed.
    End,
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

/// The first number of each but `Join` is a seat.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum InputRecord {
    Join([u8; 32], String),
    Leave(u32),
    Command(u32, CommandRecord),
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
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum CommandRecord {
    Aim([f32; 3]),
    Equip(WhichRecord),
    PutAway,
    Primary,
    Secondary,
    Select(u64),
    Deselect(u64),
    TakeOff(String),
    Move { which: WhichRecord, page: String, x: u8, y: u8, rotated: bool },
    Drop(WhichRecord),
    PickUp(u64),
    Salvage(u64),
    Mannequin(u64, MannequinRecord),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum WhichRecord {
    Stack(u64),
    Item([u8; 16]),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum MannequinRecord {
    Add,
    Remove,
    Swap,
    Cosmetics,
    Pose(u8),
}

pub(super) fn preamble() -> Vec<u8> {
    [&SIGNATURE[..], &VERSION.to_le_bytes()].concat()
}

pub(super) fn read_preamble(from: &mut impl Read) -> Result<(), RecordingError> {
    let bytes = read_up_to(from, SIGNATURE.len() as u32 + 4)?;
    let version = bytes.strip_prefix(SIGNATURE).and_then(|rest| rest.try_into().ok());
    match u32::from_le_bytes(version.ok_or(RecordingError::Foreign)?) {
        0 => Err(RecordingError::Foreign),
        found if found > VERSION => Err(RecordingError::Newer { found, known: VERSION }),
        _ => Ok(()),
    }
}

impl Frame {
    pub(super) fn encode(&self) -> io::Result<Vec<u8>> {
        let body = postcard::to_stdvec(self).map_err(io::Error::other)?;
        let length = u32::try_from(body.len()).ok().filter(|&length| length <= MAX_FRAME_BYTES);
        let length = length.ok_or_else(|| io::Error::other("the world is over a recording's limit of 1 GiB"))?;
        Ok([&length.to_le_bytes()[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    /// The next frame, or `None` where the file was cut. `place` says where it is, for an error.
    pub(super) fn read(from: &mut impl Read, place: impl Fn() -> String) -> Result<Option<Self>, RecordingError> {
        let damaged = |cause| RecordingError::Damaged(format!("{} {cause}", place()));
        let header = read_up_to(from, 8)?;
        let (&[length, checksum], _) = header.as_chunks::<4>() else { return Ok(None) };
        let length = match u32::from_le_bytes(length) {
            // A power cut can leave zeros where the last writes should be.
            0 => return Ok(None),
            length if length > MAX_FRAME_BYTES => return Err(damaged("is too long")),
            length => length,
        };
        let body = read_up_to(from, length)?;
        if body.len() < length as usize {
            return Ok(None);
        }
        if crc32fast::hash(&body).to_le_bytes() != checksum {
            return Err(damaged("fails its checksum"));
        }
        match postcard::take_from_bytes(&body) {
            Ok((frame, [])) => Ok(Some(frame)),
            _ => Err(damaged("can't be decoded")),
        }
    }
}

/// It grows as bytes arrive, so a false length costs no memory.
fn read_up_to(from: &mut impl Read, length: u32) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(length.into()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

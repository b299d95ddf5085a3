//! The bytes that travel with one item.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::items::Rgb;

/// A record starts with its tag and a little-endian 16-bit length.
const HEADER: usize = 3;

/// Up to 1 KiB of tagged records: a dye, a skin proof, a buildable's damage and whatever plugins add.
///
/// The bytes survive every move unchanged, including those that don't form a record.
///
/// ```
/// # use bandolier::{ItemState, items::Rgb};
/// let mut state = ItemState::default();
/// state.set_dye(Rgb([200, 30, 30]))?;
/// state.set_record(200, b"engraved")?;
/// assert_eq!(state.record(200), Some(&b"engraved"[..]));
/// assert_eq!(state.public().as_bytes(), [1, 3, 0, 200, 30, 30]);
/// # Ok::<(), bandolier::StateTooLarge>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct ItemState(#[serde(serialize_with = "crate::hex_bytes::serialize")] Vec<u8>);

#[derive(Deserialize)]
struct Unchecked(#[serde(with = "crate::hex_bytes")] Vec<u8>);

impl TryFrom<Unchecked> for ItemState {
    type Error = StateTooLarge;

    fn try_from(bytes: Unchecked) -> Result<Self, StateTooLarge> {
        Self::from_bytes(bytes.0)
    }
}

impl ItemState {
    /// The most bytes that a state holds.
    pub const MAX_LEN: usize = 1024;
    /// The tag of a dye: three bytes of red, green and blue.
    pub const DYE: u8 = 1;
    /// The tag of a [skin proof](crate::skins).
    pub const SKIN_PROOF: u8 = 2;
    /// The tag of the health that a salvaged buildable had lost: four bytes, little-endian.
    pub const DAMAGE: u8 = 3;
    /// Tags from here up are for games and plugins. Lower ones are reserved.
    pub const FIRST_PLUGIN_TAG: u8 = 128;

    /// Takes bytes as they are, well formed or not.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, StateTooLarge> {
        if bytes.len() > Self::MAX_LEN {
            return Err(StateTooLarge { len: bytes.len() });
        }
        Ok(Self(bytes))
    }

    /// All the bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The contents of the first record with this tag.
    pub fn record(&self, tag: u8) -> Option<&[u8]> {
        self.find(tag).map(|span| &self.0[span.start + HEADER..span.end])
    }

    /// Adds or replaces a record, keeping every other byte.
    pub fn set_record(&mut self, tag: u8, data: &[u8]) -> Result<(), StateTooLarge> {
        // A new record goes first: after a malformed tail it could never be found.
        let old = self.find(tag).unwrap_or(0..0);
        let len = self.0.len() - old.len() + HEADER + data.len();
        if len > Self::MAX_LEN {
            return Err(StateTooLarge { len });
        }
        let [low, high] = (data.len() as u16).to_le_bytes();
        self.0.splice(old, [tag, low, high].into_iter().chain(data.iter().copied()));
        Ok(())
    }

    /// Removes the first record with this tag.
    pub fn remove_record(&mut self, tag: u8) {
        self.0.drain(self.find(tag).unwrap_or(0..0));
    }

    /// The colour that the item is dyed.
    pub fn dye(&self) -> Option<Rgb> {
        self.record(Self::DYE)?.try_into().ok().map(Rgb)
    }

    /// Dyes the item.
    pub fn set_dye(&mut self, color: Rgb) -> Result<(), StateTooLarge> {
        self.set_record(Self::DYE, &color.0)
    }

    /// The health that a buildable had lost when it was salvaged, and lacks when it is placed again.
    pub fn damage(&self) -> u32 {
        self.record(Self::DAMAGE).and_then(|bytes| bytes.try_into().ok()).map_or(0, u32::from_le_bytes)
    }

    /// Sets the [`damage`](Self::damage). With 0, the item is repaired and stacks with new ones again.
    pub fn set_damage(&mut self, damage: u32) -> Result<(), StateTooLarge> {
        if damage == 0 {
            self.remove_record(Self::DAMAGE);
            return Ok(());
        }
        self.set_record(Self::DAMAGE, &damage.to_le_bytes())
    }

    /// What other players may see: the dye alone.
    #[must_use]
    pub fn public(&self) -> Self {
        let mut public = Self::default();
        if let Some(dye) = self.dye() {
            public.set_dye(dye).expect("a dye should fit in an empty state");
        }
        public
    }

    fn find(&self, wanted: u8) -> Option<Range<usize>> {
        let mut start = 0;
        loop {
            let &[tag, low, high] = self.0.get(start..)?.first_chunk()?;
            let end = start + HEADER + usize::from(u16::from_le_bytes([low, high]));
            if tag == wanted {
                return (end <= self.0.len()).then_some(start..end);
            }
            start = end;
        }
    }
}

/// An item's state would be longer than [`ItemState::MAX_LEN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("item state of {len} bytes is over the limit of {}", ItemState::MAX_LEN)]
#[non_exhaustive]
pub struct StateTooLarge {
    /// The length that was refused.
    pub len: usize,
}

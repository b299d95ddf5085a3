//! Instances of items: one, a stack of them, and a stack on the ground.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::items::ItemId;
use crate::{ItemState, Packed, StackId, Tick};

/// One item. Two that are equal can share a stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    /// Its definition.
    pub id: ItemId,
    /// Its condition.
    pub quality: Quality,
    /// Its dye, skin proof and plugin data.
    pub state: ItemState,
    /// What it holds, if it is a garment that was taken off under
    /// [`Rules::bags_keep_contents`](crate::Rules::bags_keep_contents).
    #[serde(default)]
    pub contents: Box<[Packed]>,
}

impl Item {
    /// An item of full quality with no state.
    pub fn new(id: ItemId) -> Self {
        Self { id, quality: Quality::FULL, state: ItemState::default(), contents: Box::default() }
    }

    /// The same item with this quality.
    #[must_use]
    pub fn with_quality(self, quality: Quality) -> Self {
        Self { quality, ..self }
    }

    /// The same item with this state.
    #[must_use]
    pub fn with_state(self, state: ItemState) -> Self {
        Self { state, ..self }
    }

    /// The item as other players may see it, without skin proof, plugin data or contents.
    #[must_use]
    pub fn public(&self) -> Self {
        Self { state: self.state.public(), contents: Box::default(), ..*self }
    }
}

impl From<ItemId> for Item {
    fn from(id: ItemId) -> Self {
        Self::new(id)
    }
}

/// An item's condition, from 0 to 100. It changes no stat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u8")]
pub struct Quality(u8);

impl Quality {
    /// As new.
    pub const FULL: Self = Self(100);

    /// The number, from 0 to 100.
    pub fn percent(self) -> u8 {
        self.0
    }

    /// What is left after losing some points, rounded up so that every loss shows.
    pub(crate) fn less(self, points: f64) -> Self {
        // Keeps a loss that is a whole number on paper from being rounded up to the next.
        Self(self.0.saturating_sub((points - 0.0001).ceil() as u8))
    }
}

impl Default for Quality {
    fn default() -> Self {
        Self::FULL
    }
}

impl TryFrom<u8> for Quality {
    type Error = QualityTooHigh;

    fn try_from(percent: u8) -> Result<Self, QualityTooHigh> {
        if percent <= Self::FULL.0 { Ok(Self(percent)) } else { Err(QualityTooHigh) }
    }
}

/// A quality was above 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("quality runs from 0 to 100")]
#[non_exhaustive]
pub struct QualityTooHigh;

/// Identical items that are kept and moved together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    /// What commands call it.
    pub id: StackId,
    /// What each of them is.
    pub item: Item,
    /// How many there are, at least 1.
    pub count: u16,
}

/// A stack that lies in the world until someone picks it up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroundStack {
    /// The items.
    pub stack: Stack,
    /// Where they lie.
    pub at: Vec3,
    /// When it was dropped. One that a map or the game put there has no age, and never expires.
    #[serde(default)]
    pub dropped_at: Option<Tick>,
}

impl GroundStack {
    /// Metres above its floor from which a stack is dropped, and at which it is looked for.
    pub(crate) const HEIGHT: f32 = 0.2;

    /// A stack that lies at a point, for restoring a save.
    pub fn new(stack: Stack, at: Vec3) -> Self {
        Self { stack, at, dropped_at: None }
    }

    /// The stack as other players may see it, without its age.
    #[must_use]
    pub fn public(&self) -> Self {
        Self::new(Stack { item: self.stack.item.public(), ..self.stack }, self.at)
    }
}

/// Hands out stack ids, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct StackIds {
    last: u64,
    last_issued: u64,
}

impl StackIds {
    pub(crate) fn issue(&mut self) -> StackId {
        self.last = self.last.wrapping_add(1);
        self.last_issued = self.last;
        StackId(self.last)
    }

    pub(crate) fn last(&self) -> StackId {
        StackId(self.last)
    }

    pub(crate) fn may_have_issued(&self, id: StackId) -> bool {
        id.0 <= self.last_issued
    }

    /// Makes sure that an id from a save or a server is never issued.
    pub(crate) fn reserve(&mut self, id: StackId) {
        self.last = self.last.max(id.0);
    }
}

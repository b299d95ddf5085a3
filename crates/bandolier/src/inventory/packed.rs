//! What a garment holds while nobody wears it. See [`Rules::bags_keep_contents`](crate::Rules::bags_keep_contents).

use serde::{Deserialize, Serialize};

use super::grid::MAX_STACKS_PER_PAGE;
use crate::items::{Catalog, ItemId};
use crate::{Cell, Item, ItemState, Page, Quality};

/// A stack inside a garment that is not worn. It has no contents of its own, so nothing can nest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Packed {
    /// Its definition.
    pub id: ItemId,
    /// Its condition.
    pub quality: Quality,
    /// Its dye, skin proof and plugin data.
    pub state: ItemState,
    /// How many there are, at least 1.
    pub count: u16,
    /// The column of its top left corner.
    pub x: u8,
    /// The row of its top left corner.
    pub y: u8,
    /// Whether its width and height are swapped.
    pub rotated: bool,
}

impl Packed {
    /// A stack of new items in the top left corner. One whose cell is taken is repacked when the garment is put on.
    pub fn new(id: ItemId, count: u16) -> Self {
        Self { id, quality: Quality::FULL, state: ItemState::default(), count, x: 0, y: 0, rotated: false }
    }

    /// What each of them is.
    pub fn item(&self) -> Item {
        Item::new(self.id).with_quality(self.quality).with_state(self.state.clone())
    }

    /// A stack from a garment's page, where no item has contents.
    pub(crate) fn of(Item { id, quality, state, .. }: Item, count: u16, Cell { x, y, rotated, .. }: Cell) -> Self {
        Self { id, quality, state, count, x, y, rotated }
    }

    pub(crate) fn cell(&self, page: Page) -> Cell {
        Cell { page, x: self.x, y: self.y, rotated: self.rotated }
    }
}

impl Item {
    /// The same garment, holding these.
    #[must_use]
    pub fn with_contents(self, contents: impl IntoIterator<Item = Packed>) -> Self {
        Self { contents: contents.into_iter().collect(), ..self }
    }

    /// Whether it has [`contents`](Self::contents). Such an item never stacks, and fits only on the hands page, in
    /// storage, on a mannequin or on the ground.
    pub fn is_packed(&self) -> bool {
        !self.contents.is_empty()
    }

    /// How many there are of each item in `count` of this one: itself, and then what it holds.
    pub fn tally(&self, count: u32) -> impl Iterator<Item = (ItemId, u32)> {
        let inside = self.contents.iter().map(move |it| (it.id, count.saturating_mul(it.count.into())));
        std::iter::once((self.id, count)).chain(inside)
    }

    pub(crate) fn can_be_stack_of(&self, count: u16) -> bool {
        count == 1 || (count > 1 && !self.is_packed())
    }

    /// Whether the catalog has it and all that it holds, which is no more than a page could.
    pub(crate) fn is_valid(&self, catalog: &Catalog) -> bool {
        self.contents.len() <= MAX_STACKS_PER_PAGE
            && self.tally(1).all(|(id, count)| count > 0 && catalog.get(id).is_some())
    }

    /// Takes out the stacks of the items that pass a test.
    pub(crate) fn unpack_if(&mut self, test: impl Fn(ItemId) -> bool) -> Vec<(Item, u16)> {
        let (taken, kept): (Vec<_>, _) = std::mem::take(&mut self.contents).into_iter().partition(|it| test(it.id));
        self.contents = kept.into();
        taken.iter().map(|packed| (packed.item(), packed.count)).collect()
    }
}

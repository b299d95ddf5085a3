//! The grid inventory: a page for the hands and one for each worn garment that has storage.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::inventory::StackIds;
use crate::items::{Catalog, GridSize, ItemId, Slot};
use crate::{Item, Refusal, Stack, StackId};

/// However large a page is, it holds no more stacks than this.
const MAX_STACKS_PER_PAGE: usize = 200;

/// One grid of an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Page {
    /// The page that everyone has.
    Hands,
    /// The worn backpack.
    Backpack,
    /// The worn vest.
    Vest,
    /// The worn shirt.
    Shirt,
    /// The worn pants.
    Pants,
}

impl Page {
    /// Every page, in the order in which they are filled.
    pub const ALL: &[Self] = &[Self::Hands, Self::Backpack, Self::Vest, Self::Shirt, Self::Pants];

    /// The slot whose garment gives this page its size.
    pub fn slot(self) -> Option<Slot> {
        match self {
            Self::Hands => None,
            Self::Backpack => Some(Slot::Backpack),
            Self::Vest => Some(Slot::Vest),
            Self::Shirt => Some(Slot::Shirt),
            Self::Pants => Some(Slot::Pants),
        }
    }
}

/// Where a stack lies in an inventory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// Its page.
    pub page: Page,
    /// The column of its top left corner.
    pub x: u8,
    /// The row of its top left corner.
    pub y: u8,
    /// Whether its width and height are swapped.
    pub rotated: bool,
}

/// A stack in an inventory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Carried {
    /// The items.
    pub stack: Stack,
    /// Where they lie.
    pub cell: Cell,
    /// The cells that they cover, after rotation.
    pub covers: GridSize,
}

impl Carried {
    fn right(&self) -> u16 {
        u16::from(self.cell.x) + u16::from(self.covers.width)
    }

    fn bottom(&self) -> u16 {
        u16::from(self.cell.y) + u16::from(self.covers.height)
    }

    fn overlaps(&self, page: Page, x: u16, y: u16, size: GridSize) -> bool {
        self.cell.page == page
            && x < self.right()
            && y < self.bottom()
            && u16::from(self.cell.x) < x + u16::from(size.width)
            && u16::from(self.cell.y) < y + u16::from(size.height)
    }
}

/// What a player carries. Only the [`Engine`](crate::Engine) changes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    sizes: [GridSize; 5],
    carried: Vec<Carried>,
}

impl Inventory {
    /// The size of a page: 0 × 0 while its garment is not worn.
    pub fn size(&self, page: Page) -> GridSize {
        self.sizes[page as usize]
    }

    /// Every stack, in the order in which they arrived.
    pub fn iter(&self) -> impl Iterator<Item = &Carried> {
        self.carried.iter()
    }

    /// One stack.
    pub fn get(&self, id: StackId) -> Option<&Carried> {
        self.iter().find(|carried| carried.stack.id == id)
    }

    /// The first stack of an item.
    pub fn find(&self, item: ItemId) -> Option<&Carried> {
        self.iter().find(|carried| carried.stack.item.id == item)
    }

    /// How many of an item there are in all.
    pub fn count(&self, item: ItemId) -> u32 {
        self.iter().filter(|carried| carried.stack.item.id == item).map(|carried| u32::from(carried.stack.count)).sum()
    }

    pub(crate) fn item_mut(&mut self, id: StackId) -> Option<&mut Item> {
        self.carried.iter_mut().find(|carried| carried.stack.id == id).map(|carried| &mut carried.stack.item)
    }

    /// Whether at least one more of this item fits.
    pub(crate) fn has_room_for(&self, item: &Item, catalog: &Catalog) -> bool {
        let def = &catalog[item.id];
        self.iter().any(|carried| carried.stack.item == *item && carried.stack.count < def.stack_size)
            || self.room_for(def.size).is_some()
    }

    /// Adds as many as fit, topping up equal stacks first, and returns how many did not.
    pub(crate) fn add(&mut self, item: &Item, mut count: u32, catalog: &Catalog, ids: &mut StackIds) -> u32 {
        let def = &catalog[item.id];
        let mut take = |room: u16| {
            let taken = count.min(room.into());
            count -= taken;
            taken as u16
        };
        for carried in self.carried.iter_mut().filter(|carried| carried.stack.item == *item) {
            carried.stack.count += take(def.stack_size.saturating_sub(carried.stack.count));
        }
        while count > 0
            && let Some(cell) = self.room_for(def.size)
        {
            let stack = Stack { id: ids.issue(), item: item.clone(), count: count.min(def.stack_size.into()) as u16 };
            count -= u32::from(stack.count);
            self.carried.push(Carried { stack, cell, covers: turned(def.size, cell.rotated) });
        }
        count
    }

    /// Puts a whole stack at `cell`, or hands it back.
    pub(crate) fn insert(&mut self, stack: Stack, cell: Cell, catalog: &Catalog) -> Result<(), Stack> {
        let covers = turned(catalog[stack.item.id].size, cell.rotated);
        if stack.count == 0 || self.get(stack.id).is_some() || !self.is_free(cell, covers, None) {
            return Err(stack);
        }
        self.carried.push(Carried { stack, cell, covers });
        Ok(())
    }

    /// Takes up to `count` from a stack, and removes the stack if that empties it.
    pub(crate) fn take(&mut self, id: StackId, count: u16) -> Option<(Item, u16)> {
        let index = self.carried.iter().position(|carried| carried.stack.id == id)?;
        let stack = &mut self.carried[index].stack;
        if count < stack.count {
            stack.count -= count;
            return Some((stack.item.clone(), count));
        }
        let stack = self.carried.remove(index).stack;
        Some((stack.item, stack.count))
    }

    pub(crate) fn take_all(&mut self) -> Vec<Stack> {
        self.carried.drain(..).map(|carried| carried.stack).collect()
    }

    /// Moves a stack to free cells, or as much of it as fits onto an equal stack.
    pub(crate) fn shift(&mut self, id: StackId, to: Cell, catalog: &Catalog) -> Result<(), Refusal> {
        let from = self.carried.iter().position(|carried| carried.stack.id == id).ok_or(Refusal::NotCarried)?;
        let moving = &self.carried[from].stack;
        let def = &catalog[moving.item.id];
        let covers = turned(def.size, to.rotated);
        if self.is_free(to, covers, Some(id)) {
            self.carried[from].cell = to;
            self.carried[from].covers = covers;
            return Ok(());
        }
        let corner = GridSize { width: 1, height: 1 };
        let onto = self.carried.iter().position(|other| {
            other.overlaps(to.page, to.x.into(), to.y.into(), corner)
                && other.stack.id != id
                && other.stack.item == moving.item
                && other.stack.count < def.stack_size
        });
        let onto = onto.ok_or(Refusal::NoRoom)?;
        let count = moving.count.min(def.stack_size - self.carried[onto].stack.count);
        self.carried[onto].stack.count += count;
        self.take(id, count);
        Ok(())
    }

    /// Resizes the pages and takes out the stacks that no longer lie within theirs, largest first.
    pub(crate) fn resize(&mut self, size_of: impl Fn(Page) -> GridSize) -> Vec<Stack> {
        for &page in Page::ALL {
            self.sizes[page as usize] = size_of(page);
        }
        let sizes = self.sizes;
        let sticks_out = |carried: &mut Carried| {
            let size = sizes[carried.cell.page as usize];
            carried.right() > size.width.into() || carried.bottom() > size.height.into()
        };
        let mut displaced: Vec<_> = self.carried.extract_if(.., sticks_out).collect();
        displaced.sort_by_key(|carried| Reverse(u16::from(carried.covers.width) * u16::from(carried.covers.height)));
        displaced.into_iter().map(|carried| carried.stack).collect()
    }

    fn on(&self, page: Page) -> impl Iterator<Item = &Carried> {
        self.iter().filter(move |carried| carried.cell.page == page)
    }

    fn is_free(&self, cell: Cell, covers: GridSize, except: Option<StackId>) -> bool {
        let (x, y, size) = (u16::from(cell.x), u16::from(cell.y), self.size(cell.page));
        let others = || self.on(cell.page).filter(|carried| Some(carried.stack.id) != except);
        x + u16::from(covers.width) <= size.width.into()
            && y + u16::from(covers.height) <= size.height.into()
            && others().count() < MAX_STACKS_PER_PAGE
            && !others().any(|carried| carried.overlaps(cell.page, x, y, covers))
    }

    /// The first free place: page by page, upright before rotated, in reading order.
    fn room_for(&self, size: GridSize) -> Option<Cell> {
        let pages = Page::ALL.iter().filter(|&&page| self.on(page).count() < MAX_STACKS_PER_PAGE);
        pages.flat_map(|&page| [(page, false), (page, true)]).find_map(|(page, rotated)| {
            let (x, y) = self.first_gap(page, turned(size, rotated))?;
            Some(Cell { page, x, y, rotated })
        })
    }

    /// Jumps from stack to stack, so that the cost follows their number and not the page's area.
    fn first_gap(&self, page: Page, covers: GridSize) -> Option<(u8, u8)> {
        let size = self.size(page);
        let mut y = 0;
        while y + u16::from(covers.height) <= size.height.into() {
            let (mut x, mut next_row) = (0, u16::from(u8::MAX));
            while x + u16::from(covers.width) <= size.width.into() {
                let Some(blocker) = self.iter().find(|carried| carried.overlaps(page, x, y, covers)) else {
                    return Some((x as u8, y as u8));
                };
                x = blocker.right();
                next_row = next_row.min(blocker.bottom());
            }
            y = next_row.max(y + 1);
        }
        None
    }
}

fn turned(size: GridSize, rotated: bool) -> GridSize {
    if rotated { GridSize { width: size.height, height: size.width } } else { size }
}

//! The grid inventory: a page for the hands, one for each worn garment that has storage, and one for each pouch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::inventory::StackIds;
use crate::items::{Catalog, GridSize, ItemId};
use crate::{Cell, Item, Page, Pouch, Refusal, Rules, Stack, StackId, Which};

/// However large a page is, it holds no more stacks than this.
pub(crate) const MAX_STACKS_PER_PAGE: usize = 200;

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

/// What a player carries or a chest holds. Only the [`Engine`](crate::Engine) changes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inventory {
    /// Of [`Page::ALL`].
    sizes: [GridSize; 5],
    carried: Vec<Carried>,
    #[serde(default)]
    storage: GridSize,
    #[serde(default)]
    pouches: BTreeMap<Page, Pouch>,
    /// [`Rules::one_cell_items`], as of the last resizing.
    #[serde(default)]
    one_cell: bool,
}

impl Inventory {
    /// An empty chest.
    pub(crate) fn of_storage(size: GridSize, rules: &Rules) -> Self {
        Self { storage: size, one_cell: rules.one_cell_items, ..Self::default() }
    }

    /// The size of a page: 0 × 0 while its garment is not worn, or if this inventory has no such page.
    pub fn size(&self, page: Page) -> GridSize {
        match self.sizes.get(page as usize) {
            Some(&size) => size,
            None if page == Page::Storage => self.storage,
            None => self.pouch(page).map_or_else(GridSize::default, |pouch| pouch.size),
        }
    }

    /// The pages that have any cells: those of hands and clothes, or of a chest, and then pouches.
    pub fn pages(&self) -> impl Iterator<Item = Page> {
        let pages = Page::ALL.iter().chain([&Page::Storage]).chain(self.pouches.keys()).copied();
        pages.filter(|&page| self.size(page).width > 0 && self.size(page).height > 0)
    }

    /// The pouch that the game has made of a page.
    pub fn pouch(&self, page: Page) -> Option<&Pouch> {
        self.pouches.get(&page)
    }

    /// Every pouch, by page.
    pub fn pouches(&self) -> impl Iterator<Item = (Page, &Pouch)> {
        self.pouches.iter().map(|(&page, pouch)| (page, pouch))
    }

    /// Whether a page would take an item if it had room.
    pub fn accepts(&self, page: Page, item: &Item, catalog: &Catalog) -> bool {
        let passes_filter = self.pouch(page).is_none_or(|pouch| pouch.accepts(&catalog[item.id]));
        passes_filter && (!item.is_packed() || matches!(page, Page::Hands | Page::Storage))
    }

    /// The cells that an item would cover here.
    pub fn footprint(&self, item: ItemId, rotated: bool, catalog: &Catalog) -> GridSize {
        match catalog[item].size {
            _ if self.one_cell => GridSize { width: 1, height: 1 },
            GridSize { width, height } if rotated => GridSize { width: height, height: width },
            size => size,
        }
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

    pub(crate) fn resolve(&self, which: Which) -> Option<&Carried> {
        match which {
            Which::Stack(stack) => self.get(stack),
            Which::Item(item) => self.find(item),
        }
    }

    /// The same stacks, as other players may see them.
    pub(crate) fn public(&self) -> Self {
        let mut public = self.clone();
        for Carried { stack, .. } in &mut public.carried {
            stack.item = stack.item.public();
        }
        public
    }

    /// Whether at least one more of this item fits.
    pub(crate) fn has_room_for(&self, item: &Item, catalog: &Catalog) -> bool {
        self.iter().any(|carried| carried.stack.item == *item && carried.stack.count < stack_size(item, catalog))
            || self.room_for(item, catalog).is_some()
    }

    /// Adds as many as fit, topping up equal stacks first, and returns how many did not.
    pub(crate) fn add(&mut self, item: &Item, mut count: u32, catalog: &Catalog, ids: &mut StackIds) -> u32 {
        let most = stack_size(item, catalog);
        let mut take = |room: u16| {
            let taken = count.min(room.into());
            count -= taken;
            taken as u16
        };
        for carried in self.carried.iter_mut().filter(|carried| carried.stack.item == *item) {
            carried.stack.count += take(most.saturating_sub(carried.stack.count));
        }
        while count > 0
            && let Some(cell) = self.room_for(item, catalog)
        {
            let stack = Stack { id: ids.issue(), item: item.clone(), count: count.min(most.into()) as u16 };
            count -= u32::from(stack.count);
            self.carried.push(Carried { stack, cell, covers: self.footprint(item.id, cell.rotated, catalog) });
        }
        count
    }

    /// Adds as much of another inventory's stack as fits, at a cell or else anywhere, and returns how many that is.
    pub(crate) fn receive(
        &mut self,
        stack: &Stack,
        to: Option<Cell>,
        catalog: &Catalog,
        ids: &mut StackIds,
    ) -> Result<u16, Refusal> {
        let Some(cell) = to else {
            let left = self.add(&stack.item, stack.count.into(), catalog, ids) as u16;
            return if left < stack.count { Ok(stack.count - left) } else { Err(Refusal::NoRoom) };
        };
        let Some(covers) = self.vacancy(stack, cell, catalog)? else { return self.top_up(stack, cell, catalog) };
        self.carried.push(Carried { stack: Stack { id: ids.issue(), ..stack.clone() }, cell, covers });
        Ok(stack.count)
    }

    /// Puts a whole stack at `cell`, or hands it back.
    pub(crate) fn insert(&mut self, stack: Stack, cell: Cell, catalog: &Catalog) -> Result<(), Stack> {
        let is_new = stack.item.can_be_stack_of(stack.count) && self.get(stack.id).is_none();
        let Some(covers) = self.vacancy(&stack, cell, catalog).ok().flatten().filter(|_| is_new) else {
            return Err(stack);
        };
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

    /// Takes out the stacks that pass a test.
    pub(crate) fn take_if(&mut self, mut test: impl FnMut(&Carried) -> bool) -> Vec<Carried> {
        self.carried.extract_if(.., |carried| test(carried)).collect()
    }

    /// Moves a stack to free cells, or as much of it as fits onto an equal stack.
    pub(crate) fn shift(&mut self, id: StackId, to: Cell, catalog: &Catalog) -> Result<(), Refusal> {
        let from = self.carried.iter().position(|carried| carried.stack.id == id).ok_or(Refusal::NotCarried)?;
        let moving = self.carried[from].stack.clone();
        if let Some(covers) = self.vacancy(&moving, to, catalog)? {
            (self.carried[from].cell, self.carried[from].covers) = (to, covers);
        } else {
            let count = self.top_up(&moving, to, catalog)?;
            self.take(id, count);
        }
        Ok(())
    }

    /// Resizes the pages of hands and clothes, and takes out the stacks that no longer lie within theirs, largest first.
    pub(crate) fn resize(&mut self, rules: &Rules, size_of: impl Fn(Page) -> GridSize) -> Vec<Stack> {
        self.one_cell = rules.one_cell_items;
        for &page in Page::ALL {
            self.sizes[page as usize] = size_of(page);
        }
        let sizes = self.sizes;
        let mut displaced = self.take_if(|carried| {
            let size = sizes.get(carried.cell.page as usize);
            size.is_some_and(|size| carried.right() > size.width.into() || carried.bottom() > size.height.into())
        });
        displaced.sort_by_key(|carried| Reverse(u16::from(carried.covers.width) * u16::from(carried.covers.height)));
        displaced.into_iter().map(|carried| carried.stack).collect()
    }

    /// Changes or removes a pouch, and takes out the stacks that can't stay where they lie.
    pub(crate) fn set_pouch(&mut self, page: Page, pouch: Option<Pouch>, catalog: &Catalog) -> Vec<Stack> {
        match pouch {
            Some(pouch) => self.pouches.insert(page, pouch),
            None => self.pouches.remove(&page),
        };
        let inside = self.take_if(|carried| carried.cell.page == page);
        inside.into_iter().filter_map(|Carried { stack, cell, .. }| self.insert(stack, cell, catalog).err()).collect()
    }

    /// The cells that a stack would cover at `cell`, unless something else is there or they leave the page.
    fn vacancy(&self, stack: &Stack, cell: Cell, catalog: &Catalog) -> Result<Option<GridSize>, Refusal> {
        if !self.accepts(cell.page, &stack.item, catalog) {
            return Err(Refusal::NotAccepted);
        }
        let covers = self.footprint(stack.item.id, cell.rotated, catalog);
        Ok(self.is_free(cell, covers, stack.id).then_some(covers))
    }

    /// Adds what fits of a stack to an equal one at `cell`, and returns how many that is.
    fn top_up(&mut self, stack: &Stack, cell: Cell, catalog: &Catalog) -> Result<u16, Refusal> {
        let (corner, most) = (GridSize { width: 1, height: 1 }, stack_size(&stack.item, catalog));
        let onto = self.carried.iter_mut().find(|other| {
            other.overlaps(cell.page, cell.x.into(), cell.y.into(), corner)
                && other.stack.id != stack.id
                && other.stack.item == stack.item
                && other.stack.count < most
        });
        let onto = &mut onto.ok_or(Refusal::NoRoom)?.stack;
        let count = stack.count.min(most - onto.count);
        onto.count += count;
        Ok(count)
    }

    fn on(&self, page: Page) -> impl Iterator<Item = &Carried> {
        self.iter().filter(move |carried| carried.cell.page == page)
    }

    fn is_free(&self, cell: Cell, covers: GridSize, except: StackId) -> bool {
        let (x, y, size) = (u16::from(cell.x), u16::from(cell.y), self.size(cell.page));
        let others = || self.on(cell.page).filter(|carried| carried.stack.id != except);
        x + u16::from(covers.width) <= size.width.into()
            && y + u16::from(covers.height) <= size.height.into()
            && others().count() < MAX_STACKS_PER_PAGE
            && !others().any(|carried| carried.overlaps(cell.page, x, y, covers))
    }

    /// The first free place: page by page from the pouches that collect, upright before rotated, in reading order.
    fn room_for(&self, item: &Item, catalog: &Catalog) -> Option<Cell> {
        let collecting = self.pouches().filter(|(_, pouch)| pouch.collects).map(|(page, _)| page);
        let pages = collecting.chain(Page::ALL.iter().copied()).chain([Page::Storage]);
        let pages =
            pages.filter(|&page| self.accepts(page, item, catalog) && self.on(page).count() < MAX_STACKS_PER_PAGE);
        pages.flat_map(|page| [(page, false), (page, true)]).find_map(|(page, rotated)| {
            let (x, y) = self.first_gap(page, self.footprint(item.id, rotated, catalog))?;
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

fn stack_size(item: &Item, catalog: &Catalog) -> u16 {
    if item.is_packed() { 1 } else { catalog[item.id].stack_size }
}

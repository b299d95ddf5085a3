//! Where the slots and pages are. Drawing and clicking share it.

use bandolier::items::GridSize;
use bandolier::{Carried, Cell, Inventory, Page};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

pub(super) const PANEL: Rect = Rect { min: Vec2::new(370.0, 30.0), max: Vec2::new(1250.0, 622.0) };
/// From head to foot.
pub(super) const SLOTS: [Slot; 7] =
    [Slot::Hat, Slot::Glasses, Slot::Mask, Slot::Shirt, Slot::Vest, Slot::Backpack, Slot::Pants];
const PAGES: Rect = Rect { min: Vec2::new(510.0, 46.0), max: Vec2::new(1234.0, 546.0) };
/// The room above a page for its title, and between two columns of pages.
pub(super) const GAP: f32 = 28.0;
const LARGEST_CELL: u8 = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spot {
    Slot(Slot),
    Panel,
    Outside,
}

pub(super) struct Layout {
    pub(super) cell: f32,
    /// Those that have any cells.
    pub(super) pages: Vec<(Page, Rect)>,
}

pub(super) fn slot_rect(index: usize) -> Rect {
    let corner = PANEL.min + Vec2::new(18.0, 18.0 + 80.0 * index as f32);
    Rect::from_corners(corner, corner + Vec2::new(98.0, 74.0))
}

fn extent(size: GridSize) -> Vec2 {
    Vec2::new(size.width.into(), size.height.into())
}

impl Layout {
    /// With the largest cells at which every page fits.
    pub(super) fn new(inventory: &Inventory, chest: Option<&Inventory>) -> Self {
        let grids = [Some(inventory), chest].into_iter().flatten();
        let pages: Vec<_> = grids.flat_map(|grid| grid.pages().map(|page| (page, grid.size(page)))).collect();
        let fits = |layout: &Self| layout.pages.iter().all(|(_, rect)| PAGES.contains(rect.max));
        let mut shrinking = (2..=LARGEST_CELL).rev().map(|cell| Self::flow(&pages, cell.into()));
        shrinking.find(fits).unwrap_or_else(|| Self::flow(&pages, 1.0))
    }

    fn flow(sizes: &[(Page, GridSize)], cell: f32) -> Self {
        let (mut pages, mut next, mut right) = (Vec::new(), PAGES.min, PAGES.min.x);
        for &(page, size) in sizes {
            let size = extent(size) * cell;
            if size.min_element() == 0.0 {
                continue;
            }
            // A chest gets a column of its own.
            if next.y + GAP + size.y > PAGES.max.y || page == Page::Storage {
                next = Vec2::new(right + GAP, PAGES.min.y);
            }
            let rect = Rect::from_corners(next + Vec2::Y * GAP, next + Vec2::Y * GAP + size);
            (next.y, right) = (rect.max.y + 4.0, right.max(rect.max.x));
            pages.push((page, rect));
        }
        Self { cell, pages }
    }

    pub(super) fn spot(&self, point: Vec2) -> Spot {
        let slot = (0..SLOTS.len()).find(|&index| slot_rect(index).contains(point));
        slot.map_or(if PANEL.contains(point) { Spot::Panel } else { Spot::Outside }, |index| Spot::Slot(SLOTS[index]))
    }

    pub(super) fn covered(&self, cell: Cell, size: GridSize) -> Rect {
        let page = self.pages.iter().find(|(page, _)| *page == cell.page).map_or(Vec2::ZERO, |(_, rect)| rect.min);
        let corner = page + Vec2::new(cell.x.into(), cell.y.into()) * self.cell;
        Rect::from_corners(corner, corner + extent(size) * self.cell)
    }

    /// Where a stack that is held by its middle would go, and the cells that it would cover.
    pub(super) fn landing(&self, point: Vec2, carried: &Carried, rotated: bool) -> Option<(Cell, GridSize)> {
        let &(page, rect) = self.pages.iter().find(|(_, rect)| rect.contains(point))?;
        let GridSize { width, height } = carried.covers;
        let size =
            if rotated == carried.cell.rotated { carried.covers } else { GridSize { width: height, height: width } };
        let corner =
            ((point - rect.min) / self.cell - extent(size) / 2.0).round().min(rect.size() / self.cell - extent(size));
        Some((Cell { page, x: corner.x as u8, y: corner.y as u8, rotated }, size))
    }
}

#[cfg(test)]
mod tests {
    use bandolier::Account;

    use super::*;

    #[test]
    fn the_largest_outfit_fits_and_every_cell_can_be_aimed_at() {
        let mut engine = Engine::new(Catalog::starter(), Rules::standard());
        let (catalog, player) = (engine.catalog().clone(), engine.enroll(Account::named("Ash")));
        for name in ["Rucksack", "Chest_Rig", "Field_Jacket", "Cargo_Pants"] {
            engine.dress(player, catalog.find(name).unwrap()).unwrap();
        }
        engine.give(player, catalog.find("Frag").unwrap(), 1).unwrap();
        let inventory = engine.player(player).unwrap().inventory();
        let (layout, frag) = (Layout::new(inventory, None), inventory.iter().next().unwrap());

        assert_eq!(layout.pages.len(), 5);
        for &(page, rect) in &layout.pages {
            assert!(PAGES.contains(rect.min) && PAGES.contains(rect.max));
            let size = inventory.size(page);
            for cell in (0..size.width).flat_map(|x| (0..size.height).map(move |y| Cell { page, x, y, rotated: false }))
            {
                assert_eq!(
                    layout.landing(layout.covered(cell, frag.covers).center(), frag, false),
                    Some((cell, frag.covers))
                );
            }
        }
    }
}

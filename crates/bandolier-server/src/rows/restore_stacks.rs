//! Puts each saved stack back where it was, or else somewhere as safe, or else leaves it waiting. None is lost.

use std::collections::BTreeMap;

use bandolier::items::{Catalog, Slot};
use bandolier::{BodyId, Engine, GroundStack, Item, Placed, Stack, StackId};
use rustc_hash::FxHashSet;

use super::columns::MAX_COUNTER;
use super::{Place, StackRow};

/// Each saved buildable: `None` if it is itself waiting.
pub(crate) type Stands = BTreeMap<BodyId, Option<Placed>>;

/// Returns the rows that have to wait.
pub(crate) fn restore(engine: &mut Engine, rows: &[StackRow], stands: &mut Stands, catalog: &Catalog) -> Vec<StackRow> {
    // Garments make the pages that the rest lies in, and what was in the game keeps its place against what waited.
    let mut rows: Vec<_> = rows.iter().flat_map(|row| row.unpacked_for(catalog)).collect();
    rows.sort_by_key(|row| (!matches!(row.place, Place::Worn { .. }), row.waiting));

    // An id is only a handle, so a stack whose own is taken or absurd gets a new one.
    let usable = |id: &StackId| (1..=MAX_COUNTER).contains(&id.0);
    let mut last_id =
        rows.iter().filter_map(|row| row.place.id()).filter(usable).fold(engine.last_stack_id(), Ord::max).0;
    let mut taken = FxHashSet::default();
    // The engine hears of the highest id only if that stack is restored, and that is enough: the others lose theirs.
    let mut stack = |id: Option<StackId>, item: Item, count: u16| {
        let id = id.filter(|id| usable(id) && taken.insert(*id));
        last_id += u64::from(id.is_none());
        Stack { id: id.unwrap_or(StackId(last_id)), item, count }
    };
    let fits = |item: &Item, slot: Slot| catalog[item.id].garment().is_some_and(|garment| garment.slot == slot);

    rows.retain(|row| {
        let Some(item) = row.resolve(catalog) else { return true };
        let mut drop_at = |id, at, item| {
            let mut ground = GroundStack::new(stack(id, item, row.count), at);
            ground.dropped_at = row.dropped_at;
            engine.restore_ground(ground).is_ok()
        };
        let restored = match row.place {
            Place::Ground { id, at } => drop_at(id, at, item),
            Place::Mannequin { body, slot, at } => match stands.get_mut(&body) {
                Some(placed) => fits(&item, slot) && hang(placed.as_mut(), slot, item),
                None => drop_at(None, at, item),
            },
            Place::Stored { body, at, .. } if !stands.contains_key(&body) => drop_at(None, at, item),
            Place::Stored { id, body, cell, .. } => {
                cell.is_some_and(|cell| engine.restore_stored(body, stack(id, item, row.count), cell).is_ok())
            }
            Place::Worn { player, slot } => fits(&item, slot) && engine.dress(player, item).is_ok(),
            Place::Carried { id, player, cell } => {
                cell.is_some_and(|cell| engine.restore_carried(player, stack(id, item, row.count), cell).is_ok())
            }
        };
        !restored
    });

    // Dropping these would leave the things of an absent player or a locked chest to anyone, so they are repacked or else they wait.
    rows.retain(|row| {
        let Some(item) = row.resolve(catalog) else { return true };
        match row.place {
            Place::Stored { body, .. } => engine.give_to_storage(body, item, row.count.into()).is_err(),
            place => place.player().is_none_or(|player| engine.give(player, item, row.count.into()).is_err()),
        }
    });
    // One that has waited doesn't expire, or it would be destroyed as soon as its mod was back.
    let waiting = |row: StackRow| StackRow { place: without_id(row.place), waiting: true, dropped_at: None, ..row };
    rows.into_iter().map(waiting).collect()
}

/// Whether the garment found its slot free, on a mannequin that shows no cosmetics.
fn hang(placed: Option<&mut Placed>, slot: Slot, item: Item) -> bool {
    let mannequin = placed.and_then(|placed| placed.mannequin.as_mut());
    let free = mannequin.filter(|it| it.garments[slot].is_none() && it.cosmetics.iter().next().is_none());
    free.map(|mannequin| mannequin.garments[slot] = Some(item)).is_some()
}

fn without_id(mut place: Place) -> Place {
    if let Place::Carried { id, .. } | Place::Ground { id, .. } | Place::Stored { id, .. } = &mut place {
        *id = None;
    }
    place
}

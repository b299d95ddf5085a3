//! Between the rows that wait in a world file and the things that wait in an engine.
//!
//! What can't be restored when a world is opened stays with the store, since the game has no id for its item. A reload
//! that has the item hands it to the engine. What an engine keeps waiting is saved as the same rows.

use bandolier::items::Catalog;
use bandolier::{BodyId, Contact, Engine, Waiting};
use rustc_hash::FxHashSet;

use super::capture::{buildable_row, projectile_row};
use super::{BuildableRow, Place, ProjectileRow, Rows, StackRow, restore};

/// Adds a row for each thing that waits in the engine.
pub(crate) fn capture(engine: &Engine, rows: &mut Rows) {
    let catalog = engine.catalog();
    for thing in engine.waiting() {
        let (item, place) = match *thing {
            Waiting::Worn { player, slot, ref item } => (item, Place::Worn { player, slot }),
            Waiting::Carried { player, cell, ref item, .. } => (item, Place::Carried { id: None, player, cell }),
            Waiting::Ground { at, ref item, .. } => (item, Place::Ground { id: None, at }),
            Waiting::Mannequin { body, slot, ref item, at } => (item, Place::Mannequin { body, slot, at }),
            Waiting::Stored { body, cell, ref item, at, .. } => (item, Place::Stored { id: None, body, cell, at }),
            Waiting::Buildable { body, ref placed, health } => {
                rows.buildables.push(BuildableRow { waiting: true, ..buildable_row(body, placed, health, catalog) });
                continue;
            }
            Waiting::Projectile { ref projectile, since } => {
                rows.projectiles
                    .push(ProjectileRow { waiting_since: Some(since), ..projectile_row(projectile, catalog) });
                continue;
            }
            ref other => unreachable!("the crates are released together, so {other:?} should have a row"),
        };
        rows.stacks.push(StackRow { waiting: true, ..StackRow::of(item, thing.item().1, place, catalog) });
    }
}

/// Takes out of `rows` all whose items `catalog` has.
pub(crate) fn take(rows: &mut Rows, catalog: &Catalog) -> Vec<Waiting> {
    let mut things = Vec::new();
    let mut stays = |thing: Option<Waiting>| thing.map(|thing| things.push(thing)).is_none();
    rows.buildables.retain(|row| {
        stays(restore::placed(row, catalog).map(|placed| Waiting::Buildable {
            body: row.body,
            placed,
            health: row.health,
        }))
    });
    let absent: FxHashSet<BodyId> = rows.buildables.iter().map(|row| row.body).collect();
    rows.stacks = rows.stacks.iter().flat_map(|row| row.unpacked_for(catalog)).collect();
    rows.stacks.retain(|row| {
        stays(row.resolve(catalog).and_then(|item| {
            Some(match row.place {
                Place::Worn { player, slot } => Waiting::Worn { player, slot, item },
                Place::Carried { player, cell, .. } => Waiting::Carried { player, cell, item, count: row.count },
                Place::Ground { at, .. } => Waiting::Ground { at, item, count: row.count },
                Place::Mannequin { body, .. } | Place::Stored { body, .. } if absent.contains(&body) => return None,
                Place::Mannequin { body, slot, at } => Waiting::Mannequin { body, slot, item, at },
                Place::Stored { body, cell, at, .. } => Waiting::Stored { body, cell, item, count: row.count, at },
            })
        }))
    });
    rows.projectiles.retain(|row| {
        stays(catalog.by_guid(row.item).zip(row.waiting_since).map(|(item, since)| {
            let contact = row.stuck_to.map_or(Contact::Free, |(to, offset)| Contact::stuck(to, offset));
            Waiting::Projectile { projectile: restore::projectile(row, item, contact), since }
        }))
    });
    things
}

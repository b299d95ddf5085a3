//! Moving a ready-made world's players to another map.

use bandolier::Vec3;
use bandolier_world::Game;

use super::bodies::{BlockRecord, BuildableSize, CreatureRecord};
use super::map::{KitRecord, LEVEL_BLOB, MapRecord};
use crate::records::BLOB_KIND;
use crate::rows::{PlayerRow, Snapshot, StackRow, capture};
use crate::service::Portals;
use crate::{MaintenanceError, PlayerBody, Record, Simulation, WorldSetup};

/// The records that a map makes, besides its level.
const MAP_KINDS: [&str; 6] =
    [MapRecord::KIND, KitRecord::KIND, CreatureRecord::KIND, BlockRecord::KIND, BuildableSize::KIND, Portals::KIND];

pub(crate) fn replace_map(world: &mut Snapshot, setup: &WorldSetup) -> Result<Vec<String>, MaintenanceError> {
    let (game, name) = (&setup.game, &world.settings.game);
    if name != Game::NAME {
        return Err(MaintenanceError::Impossible(format!(
            "a map is for the ready-made world, and this is one of {name:?}"
        )));
    }
    let mut new = capture::snapshot(game, &setup.names);
    let (theirs, left): (Vec<_>, Vec<_>) =
        world.rows.stacks.iter().cloned().partition(|row| row.place.player().is_some());
    let built = world.rows.buildables.iter().map(|row| (row.item.guid, 1));
    let lost = world.list_items(left.iter().flat_map(StackRow::tally).chain(built));

    let spawn_point = |row: &PlayerRow| {
        let index = (row.seat.0 as usize).checked_rem(game.spawn_points.len());
        index.map_or(Vec3::ZERO, |index| game.spawn_points[index])
    };
    let at_spawn_point = |row: &PlayerRow| PlayerRow {
        body: row.body.map(|body| PlayerBody {
            position: spawn_point(row),
            velocity: Vec3::ZERO,
            grounded: false,
            ..body
        }),
        ..row.clone()
    };
    new.rows.players = world.rows.players.iter().map(at_spawn_point).collect();
    new.rows.stacks.extend(theirs);
    new.rows.clock.tick = world.rows.clock.tick;
    new.settings.economy_key = new.settings.economy_key.or(world.settings.economy_key);
    new.settings.item_names.splice(..0, world.settings.item_names.iter().cloned());
    let is_of_map = |kind: &str, key: &str| MAP_KINDS.contains(&kind) || (kind, key) == (BLOB_KIND, LEVEL_BLOB);
    new.records.extend(world.records.iter().filter(|row| !is_of_map(&row.kind, &row.key)).cloned());
    *world = new;
    Ok(vec![
        format!(
            "{} players keep what they wear and carry, and move to the new spawn points.",
            world.rows.players.len()
        ),
        format!("With the old map goes all that stood or lay on it: {lost}."),
    ])
}

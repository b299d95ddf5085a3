//! What a world file holds, for people.

use std::collections::BTreeMap;
use std::path::Path;

use bandolier::items::Guid;
use bandolier::{Account, Tick, Vec3};
use serde::Serialize;

use crate::ready_made::{BlockRecord, CreatureRecord};
use crate::rows::{Place, Snapshot};
use crate::service::ServerKeys;
use crate::store::file;
use crate::travel::Away;
use crate::{Record, Records, WorldError};

/// A world's players and item totals as of its last save.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The tick that runs next.
    pub tick: Tick,
    /// Everyone who has ever joined, by seat.
    pub players: Vec<PlayerSummary>,
    /// Each item of which there is any, by name.
    pub items: Vec<ItemTotal>,
    /// How many zombies and animals there are, in a ready-made world.
    pub creatures: usize,
    /// How many solids, vehicles, resources and objects there are, likewise.
    pub blocks: usize,
    /// The [name](crate::Simulation::NAME) of the game whose world it is.
    pub game: String,
    /// Each kind of [`Record`] of which there is any, by name.
    pub records: Vec<RecordTotal>,
    /// Whether it holds a copy of its server's secret key, as it does once a [`Service`](crate::Service) has opened it.
    pub has_server_key: bool,
}

/// How many records of one kind a world holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RecordTotal {
    /// The kind.
    pub kind: String,
    /// Those that the game can use.
    pub count: usize,
    /// Those that it couldn't decode, and that are kept.
    pub waiting: usize,
}

/// One player of a [`Summary`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlayerSummary {
    /// The name under which they last joined.
    pub name: String,
    /// Their lasting identity.
    pub account: Account,
    /// Their health, if they have ever had a body.
    pub health: Option<u32>,
    /// Their feet, likewise.
    pub at: Option<Vec3>,
    /// How many items they wear and carry, with those that wait for them.
    pub items: u64,
    /// The world of the fleet that they were transferred to, if they have not come back. Only their seat is here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_for: Option<String>,
}

/// Where all the instances of one item are. Each is counted in one place.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ItemTotal {
    /// Its internal name when it was last loaded.
    pub item: String,
    /// Its lasting identity.
    pub guid: Guid,
    /// The sum of the counts below.
    pub total: u64,
    /// In inventories.
    pub carried: u64,
    /// On players.
    pub worn: u64,
    /// On mannequins.
    pub mannequins: u64,
    /// On the ground.
    pub ground: u64,
    /// Standing in the world.
    pub placed: u64,
    /// Thrown, and not yet spent.
    pub thrown: u64,
    /// Kept out of the game until a mod is back.
    pub waiting: u64,
    /// In chests and other storage.
    pub stored: u64,
    /// In bags that nobody wears.
    pub packed: u64,
}

impl Summary {
    /// Reads a world without changing it, whether or not a server has it open. It needs no item files.
    ///
    /// # Errors
    ///
    /// If the file is missing, foreign, newer or damaged.
    pub fn read(path: &Path) -> Result<Self, WorldError> {
        Ok(Self::of(file::read(path)?))
    }

    pub(crate) fn of(Snapshot { settings, rows, records }: Snapshot) -> Self {
        let away = records.iter().filter(|row| row.kind == Away::KIND).cloned();
        let mut away = Records::from_rows(away.collect()).all::<Away>();
        let names: BTreeMap<_, _> = settings.item_names.into_iter().collect();
        let mut players: Vec<_> = (rows.players.into_iter())
            .map(|row| {
                let left_for = away.remove(&row.seat).map(|away| away.0);
                let body = row.body.filter(|_| left_for.is_none());
                let (health, at) = (body.map(|body| body.health), body.map(|body| body.position));
                PlayerSummary { name: row.name, account: row.account, health, at, items: 0, left_for }
            })
            .collect();

        let mut totals = BTreeMap::new();
        let mut add = |guid: Guid, count: u64, waiting: bool, column: fn(&mut ItemTotal) -> &mut u64| {
            let total = totals.entry(guid).or_insert_with(|| ItemTotal::none(guid, names.get(&guid)));
            total.total += count;
            *(if waiting { &mut total.waiting } else { column(total) }) += count;
        };
        for row in &rows.stacks {
            add(
                row.item.guid,
                row.count.into(),
                row.waiting,
                match row.place {
                    Place::Carried { .. } => |it| &mut it.carried,
                    Place::Worn { .. } => |it| &mut it.worn,
                    Place::Mannequin { .. } => |it| &mut it.mannequins,
                    Place::Ground { .. } => |it| &mut it.ground,
                    Place::Stored { .. } => |it| &mut it.stored,
                },
            );
            for (guid, count) in row.tally().skip(1) {
                add(guid, count, row.waiting, |it| &mut it.packed);
            }
            if let Some(player) = row.place.player().and_then(|seat| players.get_mut(seat.0 as usize)) {
                player.items += row.tally().map(|(_, count)| count).sum::<u64>();
            }
        }
        for row in &rows.buildables {
            add(row.item.guid, 1, row.waiting, |it| &mut it.placed);
        }
        for row in &rows.projectiles {
            add(row.item, 1, row.waiting_since.is_some(), |it| &mut it.thrown);
        }

        let mut items: Vec<_> = totals.into_values().collect();
        items.sort_by(|a, b| a.item.cmp(&b.item));

        let mut kinds = BTreeMap::<_, RecordTotal>::new();
        for row in records {
            let total = kinds.entry(row.kind).or_default();
            *(if row.waiting { &mut total.waiting } else { &mut total.count }) += 1;
        }
        let [creatures, blocks] =
            [CreatureRecord::KIND, BlockRecord::KIND].map(|kind| kinds.get(kind).map_or(0, |it| it.count));
        let has_server_key = kinds.contains_key(ServerKeys::KIND);
        let records = kinds.into_iter().map(|(kind, total)| RecordTotal { kind, ..total }).collect();
        Self { tick: rows.clock.tick, players, items, creatures, blocks, game: settings.game, records, has_server_key }
    }
}

impl ItemTotal {
    fn none(guid: Guid, name: Option<&String>) -> Self {
        let item = name.cloned().unwrap_or_else(|| guid.to_string());
        let (total, carried, worn, mannequins, ground, placed, thrown, waiting, stored, packed) = Default::default();
        Self { item, guid, total, carried, worn, mannequins, ground, placed, thrown, waiting, stored, packed }
    }
}

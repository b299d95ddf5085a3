//! A game at rest, as the rows of a world file. [`capture`] makes them and [`restore`] undoes that.
//!
//! These types are the stored format: each field is one or more columns of a table, in order. Nothing here
//! borrows the serde layout of an engine type, so the engine can grow without touching a saved world.

pub(crate) mod capture;
pub(crate) mod check;
pub(crate) mod columns;
mod contents;
pub(crate) mod json;
pub(crate) mod restore;
pub(crate) mod restore_stacks;
pub(crate) mod waiting;

use std::sync::Arc;

use bandolier::items::{Catalog, Guid, Slot};
use bandolier::{
    Account, BodyId, Cell, FireId, GroupId, Item, ItemState, PlayerId, ProjectileId, Quality, StackId, Tick, Vec3,
};

use self::columns::{Cells, Columns, Fault, Value, columns};
use self::contents::Contents;
use self::json::{BlastJson, CosmeticsJson, Json, ProfileJson};
use crate::PlayerBody;

/// A whole world.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Snapshot {
    pub(crate) settings: Settings,
    pub(crate) rows: Rows,
    pub(crate) records: Vec<RecordRow>,
}

/// One save: what is stored under `keys` is replaced with `rows`.
#[derive(Debug)]
pub(crate) struct Delta {
    pub(crate) keys: Vec<Key>,
    pub(crate) rows: Rows,
    pub(crate) records: RecordChanges,
}

/// What a tick doesn't change.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Settings {
    /// Its [`Simulation::NAME`](crate::Simulation::NAME).
    pub(crate) game: String,
    pub(crate) rules: bandolier::Rules,
    pub(crate) economy_key: Option<bandolier::skins::EconomyKey>,
    pub(crate) item_names: Vec<(Guid, String)>,
    pub(crate) body_names: Vec<(BodyId, String)>,
}

/// The state that every game has: all of it, or the part that one save holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rows {
    pub(crate) clock: Clock,
    pub(crate) players: Vec<PlayerRow>,
    pub(crate) buildables: Vec<BuildableRow>,
    pub(crate) stacks: Vec<StackRow>,
    pub(crate) projectiles: Vec<ProjectileRow>,
    pub(crate) fires: Vec<FireRow>,
}

impl Rows {
    pub(crate) fn empty(clock: Clock) -> Self {
        let (players, buildables, stacks, projectiles, fires) = Default::default();
        Self { clock, players, buildables, stacks, projectiles, fires }
    }
}

#[derive(Debug, Default)]
pub(crate) struct RecordChanges {
    /// Kinds whose rows all go, those that wait included.
    pub(crate) cleared: Vec<String>,
    /// Each a kind and a key.
    pub(crate) removed: Vec<(String, String)>,
    pub(crate) written: Vec<RecordRow>,
}

impl RecordChanges {
    pub(crate) fn is_empty(&self) -> bool {
        self.cleared.is_empty() && self.removed.is_empty() && self.written.is_empty()
    }
}

/// Names the rows that are saved and replaced together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Key {
    Player(PlayerId),
    /// What a player wears and carries.
    Belongings(PlayerId),
    /// Any body but a player's, with what it wears or holds.
    Body(BodyId),
    Ground(StackId),
    Projectile(ProjectileId),
    Fire(FireId),
}

columns! {
    struct Clock { tick: Tick, last_body: BodyId }
    struct SavedItem { guid: Guid, quality: Quality, state: ItemState }
    struct PlayerRow {
        seat: PlayerId,
        account: Account,
        name: String,
        body: Option<PlayerBody>,
        profile: Option<Json<ProfileJson>>,
    }
    struct BuildableRow {
        body: BodyId,
        item: SavedItem,
        at: Vec3,
        yaw: f32,
        health: u32,
        owner: Option<PlayerId>,
        group: GroupId,
        pose: Option<u8>,
        cosmetics: Option<Json<CosmeticsJson>>,
        waiting: bool,
        mount: Option<MountColumns>,
        fires_at: Option<Tick>,
    }
    struct MountColumns { body: BodyId, offset: Vec3, yaw: f32 }
    struct StackRow {
        item: SavedItem,
        count: u16,
        place: Place,
        waiting: bool,
        dropped_at: Option<Tick>,
        contents: Option<Contents>,
    }
    struct RecordRow { kind: String, key: String, value: RecordValue, waiting: bool }
    struct RecordValue { version: u32, bytes: Arc<[u8]> }
    struct ProjectileRow {
        thrower: PlayerId,
        serial: u32,
        item: Guid,
        position: Vec3,
        velocity: Vec3,
        rests_on: Option<(BodyId, BodyId)>,
        stuck_to: Option<(BodyId, Vec3)>,
        thrown_at: Tick,
        ends_at: Option<Tick>,
        blast: Option<Json<BlastJson>>,
        ragdoll: Option<u32>,
        waiting_since: Option<Tick>,
        bursts: u16,
    }
    struct FireRow {
        id: FireId,
        item: Guid,
        at: Vec3,
        radius: f32,
        damage: u32,
        instigator: Option<PlayerId>,
        lit_at: Tick,
        ends_at: Tick,
    }
    struct PlaceColumns {
        name: String,
        id: Option<StackId>,
        player: Option<PlayerId>,
        holder: Option<BodyId>,
        slot: Option<Slot>,
        cell: Option<Cell>,
        at: Option<Vec3>,
    }
}

impl SavedItem {
    pub(crate) fn of(item: &Item, catalog: &Catalog) -> Self {
        Self { guid: catalog[item.id].guid, quality: item.quality, state: item.state.clone() }
    }

    /// The item, unless its mod is missing.
    pub(crate) fn resolve(&self, catalog: &Catalog) -> Option<Item> {
        Some(Item::new(catalog.by_guid(self.guid)?).with_quality(self.quality).with_state(self.state.clone()))
    }
}

/// Where a stack is. One that waits has no id, and gets a new one when it returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Place {
    Carried {
        id: Option<StackId>,
        player: PlayerId,
        cell: Option<Cell>,
    },
    Worn {
        player: PlayerId,
        slot: Slot,
    },
    /// `at` is where the garment falls if the mannequin goes while the garment waits.
    Mannequin {
        body: BodyId,
        slot: Slot,
        at: Vec3,
    },
    Ground {
        id: Option<StackId>,
        at: Vec3,
    },
    /// In a chest. `at` is as for a mannequin.
    Stored {
        id: Option<StackId>,
        body: BodyId,
        cell: Option<Cell>,
        at: Vec3,
    },
}

impl Place {
    pub(crate) fn player(self) -> Option<PlayerId> {
        match self {
            Self::Carried { player, .. } | Self::Worn { player, .. } => Some(player),
            Self::Mannequin { .. } | Self::Ground { .. } | Self::Stored { .. } => None,
        }
    }

    pub(crate) fn id(self) -> Option<StackId> {
        match self {
            Self::Carried { id, .. } | Self::Ground { id, .. } | Self::Stored { id, .. } => id,
            Self::Worn { .. } | Self::Mannequin { .. } => None,
        }
    }
}

impl Columns for Place {
    const WIDTH: usize = PlaceColumns::WIDTH;

    fn put(&self, values: &mut Vec<Value>) {
        let (name, holder, slot, cell, at) = match *self {
            Self::Carried { cell, .. } => ("carried", None, None, cell, None),
            Self::Worn { slot, .. } => ("worn", None, Some(slot), None, None),
            Self::Mannequin { body, slot, at } => ("mannequin", Some(body), Some(slot), None, Some(at)),
            Self::Ground { at, .. } => ("ground", None, None, None, Some(at)),
            Self::Stored { body, cell, at, .. } => ("stored", Some(body), None, cell, Some(at)),
        };
        PlaceColumns { name: name.to_owned(), id: self.id(), player: self.player(), holder, slot, cell, at }
            .put(values);
    }

    fn take(cells: &mut Cells<'_>) -> Result<Self, Fault> {
        let PlaceColumns { name, id, player, holder, slot, cell, at } = Columns::take(cells)?;
        match (name.as_str(), player, holder, slot, at) {
            ("carried", Some(player), None, ..) => Ok(Self::Carried { id, player, cell }),
            ("worn", Some(player), None, Some(slot), _) => Ok(Self::Worn { player, slot }),
            ("mannequin", None, Some(body), Some(slot), Some(at)) => Ok(Self::Mannequin { body, slot, at }),
            ("ground", None, None, _, Some(at)) => Ok(Self::Ground { id, at }),
            ("stored", None, Some(body), _, Some(at)) => Ok(Self::Stored { id, body, cell, at }),
            _ => Err(Fault("its columns don't describe one place".to_owned())),
        }
    }
}

//! What a reload keeps out of the game until there is a place for it again.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::items::{Catalog, ItemId, Slot};
use crate::player::Roster;
use crate::{BodyId, Cell, Item, Placed, PlayerId, Projectile, Tick, finite};

/// Something that is kept out of the game until a [reload](crate::Engine::reload) has a place for it.
///
/// Its serde names are stored in recordings, and never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields say what it is and where it was")]
pub enum Waiting {
    /// A garment that a player wore.
    Worn { player: PlayerId, slot: Slot, item: Item },
    /// A stack from an inventory.
    Carried { player: PlayerId, cell: Option<Cell>, item: Item, count: u16 },
    /// A stack from the ground.
    Ground { at: Vec3, item: Item, count: u16 },
    /// A buildable, which returns in a new body. What it wore or held waits separately, and a charge's timer starts again.
    Buildable { body: BodyId, placed: Placed, health: u32 },
    /// A garment from a mannequin. If that has gone when it returns, it lies `at` its foot.
    Mannequin { body: BodyId, slot: Slot, item: Item, at: Vec3 },
    /// A projectile, whose fuse has stood still `since` that tick.
    Projectile { projectile: Projectile, since: Tick },
    /// A stack from a chest. If that has gone when it returns, it lies `at` its foot.
    Stored { body: BodyId, cell: Option<Cell>, item: Item, count: u16, at: Vec3 },
}

impl Waiting {
    /// Its item, and how many there are.
    pub fn item(&self) -> (ItemId, u16) {
        let (item, count) = self.stack();
        (item.id, count)
    }

    /// The same, with the item's quality, state and contents.
    pub fn stack(&self) -> (Item, u16) {
        match *self {
            Self::Worn { ref item, .. } | Self::Mannequin { ref item, .. } => (item.clone(), 1),
            Self::Carried { ref item, count, .. }
            | Self::Ground { ref item, count, .. }
            | Self::Stored { ref item, count, .. } => (item.clone(), count),
            Self::Buildable { ref placed, .. } => (placed.item.clone(), 1),
            Self::Projectile { ref projectile, .. } => (projectile.item.into(), 1),
        }
    }

    /// The player who wore or carried it.
    pub fn player(&self) -> Option<PlayerId> {
        if let Self::Worn { player, .. } | Self::Carried { player, .. } = *self { Some(player) } else { None }
    }

    pub(super) fn is_valid(&self, catalog: &Catalog, roster: &Roster) -> bool {
        let (item, count) = self.stack();
        let is_somewhere = match self {
            Self::Worn { player, .. } | Self::Carried { player, .. } => roster.get(*player).is_some(),
            Self::Ground { at, .. } | Self::Mannequin { at, .. } | Self::Stored { at, .. } => finite::is_valid(*at),
            Self::Buildable { placed, .. } => {
                let is_bare = |it: &crate::Mannequin| {
                    it.garments.iter().next().is_none() && it.cosmetics.iter().all(|(_, &id)| catalog.get(id).is_some())
                };
                placed.is_valid() && placed.stored().next().is_none() && placed.mannequin.as_deref().is_none_or(is_bare)
            }
            Self::Projectile { projectile, .. } => projectile.flight.is_valid(),
        };
        let can_hold = !item.is_packed() || !matches!(self, Self::Worn { .. } | Self::Buildable { .. });
        is_somewhere && can_hold && item.can_be_stack_of(count) && item.is_valid(catalog)
    }
}

//! Buildables that stand in the world, and what mannequins and chests hold.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::items::ItemId;
use crate::{BodyId, Carried, GroupId, Inventory, Item, Player, PlayerId, Pose, Slots, Tick, finite};

/// A buildable in the world. Its shape and health are the host's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Placed {
    /// The item that was placed, which salvaging gives back with its [damage](crate::ItemState::damage) updated.
    pub item: Item,
    /// Its centre.
    pub at: Vec3,
    /// Radians about the vertical.
    pub yaw: f32,
    /// Who placed it.
    pub owner: Option<PlayerId>,
    /// The group that they were in at the time.
    pub group: GroupId,
    /// Present on every mannequin that an engine holds.
    pub mannequin: Option<Box<Mannequin>>,
    /// The vehicle that a charge is on. `at` and `yaw` follow it.
    #[serde(default)]
    pub mount: Option<Mount>,
    /// What a chest holds, on its one page. Present on all storage that a server's engine holds, and never sent with it.
    #[serde(default)]
    pub storage: Option<Box<Inventory>>,
    /// When a charge with a timer fires. The engine sets it.
    #[serde(default)]
    pub fires_at: Option<Tick>,
}

/// The chest that a player has open. See [`Player::open_storage`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OpenStorage {
    /// The chest.
    pub body: BodyId,
    /// What it held at the end of the last tick, with each item as [others may see it](Item::public).
    pub contents: Inventory,
}

/// Where a charge is on a vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mount {
    /// The vehicle.
    pub body: BodyId,
    /// The charge's centre, in the vehicle's own frame.
    pub offset: Vec3,
    /// The charge's yaw, less the vehicle's.
    pub yaw: f32,
}

impl Mount {
    /// A place on a vehicle, for restoring a save.
    pub fn new(body: BodyId, offset: Vec3, yaw: f32) -> Self {
        Self { body, offset, yaw }
    }

    /// The mount of a charge that is now `at` a point and turned by `yaw`.
    pub(crate) fn on(body: BodyId, vehicle: Pose, at: Vec3, yaw: f32) -> Self {
        Self { body, offset: vehicle.local_point(at), yaw: yaw - vehicle.yaw() }
    }

    /// The charge's centre and yaw, for this pose of its vehicle.
    pub(crate) fn locate(&self, vehicle: Pose) -> (Vec3, f32) {
        (vehicle.world_point(self.offset), vehicle.yaw() + self.yaw)
    }
}

impl Placed {
    /// A buildable that belongs to nobody.
    pub fn new(item: impl Into<Item>, at: Vec3, yaw: f32) -> Self {
        let (owner, mannequin, mount, storage, fires_at) = Default::default();
        Self { item: item.into(), at, yaw, owner, group: GroupId::NONE, mannequin, mount, storage, fires_at }
    }

    /// The same buildable, stamped with an owner and a group.
    #[must_use]
    pub fn owned_by(self, owner: Option<PlayerId>, group: GroupId) -> Self {
        Self { owner, group, ..self }
    }

    /// Whether the player is its owner, or now in the group that it was stamped with.
    pub fn belongs_to(&self, player: &Player) -> bool {
        self.owner == Some(player.id()) || (self.group != GroupId::NONE && self.group == player.profile().group)
    }

    /// The stacks that it holds, if it is a chest.
    pub fn stored(&self) -> impl Iterator<Item = &Carried> {
        self.storage.iter().flat_map(|storage| storage.iter())
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_valid = |at: Vec3, yaw: f32| finite::is_valid(at) && finite::is_valid(Vec3::splat(yaw));
        is_valid(self.at, self.yaw) && self.mount.is_none_or(|mount| is_valid(mount.offset, mount.yaw))
    }

    /// The buildable as other players may see it.
    #[must_use]
    pub fn public(&self) -> Self {
        let mannequin = self.mannequin.as_deref().map(|mannequin| Mannequin {
            garments: mannequin.garments.map(Item::public),
            cosmetics: mannequin.cosmetics.clone(),
            ..*mannequin
        });
        Self { item: self.item.public(), mannequin: mannequin.map(Box::new), storage: None, ..*self }
    }
}

/// What a mannequin shows: garments or cosmetics, never both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mannequin {
    /// The items that it holds.
    pub garments: Slots<Item>,
    /// Copies of a player's cosmetics. They are pictures, not items.
    pub cosmetics: Slots<ItemId>,
    /// How it stands.
    pub pose: MannequinPose,
    #[serde(skip)]
    pub(crate) free_at: Tick,
}

/// How a mannequin stands: a stance in the low seven bits, and in the top one whether it is mirrored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MannequinPose(pub u8);

impl MannequinPose {
    /// Arms straight out.
    pub const T: Self = Self(0);
    /// A shop-window stance.
    pub const CLASSIC: Self = Self(1);
    /// Lying down.
    pub const LIE: Self = Self(2);

    const MIRRORED: u8 = 0x80;

    /// The same stance, the other way round.
    #[must_use]
    pub fn mirrored(self) -> Self {
        Self(self.0 ^ Self::MIRRORED)
    }

    /// Whether left and right are swapped.
    pub fn is_mirrored(self) -> bool {
        self.0 & Self::MIRRORED != 0
    }

    /// The pose without its mirroring. Values beyond the three named ones are kept for a game to draw.
    #[must_use]
    pub fn stance(self) -> Self {
        Self(self.0 & !Self::MIRRORED)
    }
}

/// What a player can do to a mannequin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MannequinAction {
    /// Put the held garment on it, and take what it wore in that slot.
    Add,
    /// Take all its garments, putting on those for which a slot is free.
    Remove,
    /// Exchange all seven slots with it.
    Swap,
    /// Show the player's cosmetics on it, and take its garments.
    Cosmetics,
    /// Change how it stands.
    Pose(MannequinPose),
}

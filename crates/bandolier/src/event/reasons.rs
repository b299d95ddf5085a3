//! The reasons that events give.

use serde::{Deserialize, Serialize};

/// Why an item left the hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PutAwayReason {
    /// The player emptied their hands.
    Requested,
    /// The player took something else in hand.
    Switched,
    /// Its stack moved, the game took it, or a reload changed it.
    Moved,
    /// Its stack was dropped.
    Dropped,
    /// It was worn, thrown, placed or otherwise used up.
    Consumed,
    /// The player died.
    Died,
    /// The player went offline.
    Disconnected,
}

/// Why a projectile was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GoneReason {
    /// Its fuse ended.
    Fuse,
    /// It went off on hitting something.
    Impact,
    /// It passed [`Rules::world_extent`](crate::Rules::world_extent), or fell [out of the world](crate::Geometry::is_out_of_world).
    LeftWorld,
    /// It was the oldest of more than [`Rules::max_projectiles`](crate::Rules::max_projectiles).
    Evicted,
    /// A reload has left it [waiting](crate::Engine::waiting).
    SetAside,
}

/// Why a stack fell to the ground.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DropReason {
    /// The player, or the game, asked.
    Requested,
    /// The inventory had no room for it.
    NoRoom,
    /// The player died.
    Death,
    /// The mannequin that wore it is gone.
    Mannequin,
    /// The chest that held it is gone.
    Spilled,
}

/// Why items left existence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DestroyReason {
    /// It became a projectile.
    Thrown,
    /// It was a charge, and fired.
    Fired,
    /// It was a buildable, and lost its health.
    Broken,
    /// It has `Useable Clothing` but is not clothing, so putting it on wore nothing.
    Unwearable,
    /// It has `Should_Drop_On_Death false`.
    Death,
    /// A game's own useable used it up.
    Consumed,
    /// The game took it, through [`take`](crate::Engine::take) or [`take_from_ground`](crate::Engine::take_from_ground).
    Taken,
    /// It was the oldest of more than [`Rules::max_ground_stacks`](crate::Rules::max_ground_stacks).
    Despawned,
    /// It lay on the ground for [`Rules::ground_lifetime`](crate::Rules::ground_lifetime).
    Expired,
    /// It fell [out of the world](crate::Geometry::is_out_of_world).
    LeftWorld,
    /// A reload has left it [waiting](crate::Engine::waiting). It is created again when it returns.
    SetAside,
    /// Its player [took it to another world](crate::Engine::empty_seat).
    Transferred,
}

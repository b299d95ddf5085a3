//! Items in the hand, on the body, in the air and in the world.

use bandolier::items::{ItemId, Slot};
use bandolier::skins::{MythicId, SkinId};
use bandolier::{ChargeState, FireId, Item, MannequinPose, Millis, Phase, PlayerId, ProjectileId, Stack, Tick};
use bevy::prelude::*;

/// Which item an entity is. It never changes: another item is another entity.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct ItemType(pub ItemId);

/// An item in a player's hand.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HeldItem {
    /// What it is doing.
    pub phase: Phase,
    /// When that began, or its button was released. Animate with
    /// [`TickClock::seconds_since`](crate::TickClock::seconds_since).
    pub since: Tick,
    /// How long that lasts. It is `None` while the hand is idle, or a use waits for its button to be released.
    pub length: Option<Millis>,
    /// When a cookable throwable was lit, until that use ends.
    pub lit_at: Option<Tick>,
}

/// The item in a hand, with its quality and state, such as the rounds in a magazine.
///
/// A client has it for its own player only, and there it is predicted. It goes when the last of the stack is used up.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct HeldState(pub(crate) Item);

/// The player who holds this item.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Holds)]
pub struct HeldBy(pub Entity);

/// The item that a player holds. It is absent while their hands are empty.
#[derive(Component, Debug, PartialEq, Eq, Deref, Reflect)]
#[reflect(Component, Debug, PartialEq)]
#[relationship_target(relationship = HeldBy, linked_spawn)]
pub struct Holds(Entity);

/// A garment on a player or a mannequin. Any change to it makes a new entity.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Garment {
    /// Where it is worn.
    pub slot: Slot,
    /// The item, whose state holds its dye.
    pub item: Item,
    /// The skin that its proof earned.
    pub skin: Option<SkinId>,
    /// Its particle effect.
    pub mythic: Option<MythicId>,
}

/// The player or mannequin that wears this garment.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Wears)]
pub struct WornBy(pub Entity);

/// The garments on a player or a mannequin. It is absent while there are none.
#[derive(Component, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
#[relationship_target(relationship = WornBy, linked_spawn)]
pub struct Wears(Vec<Entity>);

/// A thrown item, from its release until its fuse ends.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct Projectile(pub ProjectileId);

/// The player who threw this projectile, while they are in the game and in sight.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = Thrown)]
pub struct ThrownBy(pub Entity);

/// A player's live projectiles, which outlast the player.
#[derive(Component, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
#[relationship_target(relationship = ThrownBy)]
pub struct Thrown(Vec<Entity>);

/// The cloud around a projectile.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Smoke {
    /// Metres.
    pub radius: f32,
}

/// A fire that a throwable or a charge has left. Its `Transform` is on the floor, in its middle.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fire {
    /// Its id.
    pub id: FireId,
    /// Metres.
    pub radius: f32,
}

/// A wall, barricade, mannequin or charge that stands in the world.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Buildable {
    /// Who placed it.
    pub owner: Option<PlayerId>,
}

/// A remote charge.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Charge {
    /// How to draw it for the player with the [`Viewpoint`](crate::Viewpoint).
    pub state: ChargeState,
}

/// A mannequin. What it shows, garments or cosmetics, is in its [`Wears`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mannequin {
    /// How it stands.
    pub pose: MannequinPose,
}

/// A buildable that holds items. A player who opens it sees them in [`LookingInto`](crate::LookingInto).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Chest;

/// A stack on the ground.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Reflect)]
#[reflect(opaque, Component, Clone, Debug, PartialEq)]
pub struct GroundItem(pub Stack);

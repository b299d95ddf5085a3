//! From the rules' ids to entities.

use bandolier::{BodyId, FireId, PlayerId, ProjectileId, StackId};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use crate::Gone;

/// Finds the entity behind an id in an event. The other way round, ids are in components: [`Player`](crate::Player),
/// [`Body`](crate::Body), [`Projectile`](crate::Projectile) and [`GroundItem`](crate::GroundItem).
#[derive(Resource, Debug, Default)]
pub struct EntityMap {
    pub(crate) players: HashMap<PlayerId, Entity>,
    pub(crate) bodies: HashMap<BodyId, Entity>,
    pub(crate) projectiles: HashMap<ProjectileId, Entity>,
    pub(crate) fires: HashMap<FireId, Entity>,
    pub(crate) stacks: HashMap<StackId, Entity>,
    /// How many of the ready-made world's safe zones have been shown. It only ever adds them.
    #[cfg(feature = "world")]
    pub(crate) safe_zones: usize,
    /// Whether the world is the app's own, so that each body's id is its entity.
    pub(crate) bodies_are_entities: bool,
}

impl EntityMap {
    /// A player who is in the game and, on a client, in sight.
    pub fn player(&self, id: PlayerId) -> Option<Entity> {
        self.players.get(&id).copied()
    }

    /// A character, a buildable or any other body. The ready-made world's ground has no entity.
    pub fn body(&self, id: BodyId) -> Option<Entity> {
        if self.bodies_are_entities { Entity::try_from_bits(id.0) } else { self.bodies.get(&id).copied() }
    }

    /// A projectile.
    pub fn projectile(&self, id: ProjectileId) -> Option<Entity> {
        self.projectiles.get(&id).copied()
    }

    /// A fire.
    pub fn fire(&self, id: FireId) -> Option<Entity> {
        self.fires.get(&id).copied()
    }

    /// A stack on the ground.
    pub fn ground_stack(&self, id: StackId) -> Option<Entity> {
        self.stacks.get(&id).copied()
    }
}

/// Marks what the plugin spawned, and so despawns when its simulation ends.
#[derive(Component)]
pub(crate) struct Mirrored;

pub(crate) fn despawn_gone(mut commands: Commands, gone: Query<Entity, With<Gone>>) {
    for entity in &gone {
        commands.entity(entity).try_despawn();
    }
}

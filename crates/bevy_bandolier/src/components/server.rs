//! What a game writes on the entities of an Avian server.

use bandolier::TargetKind;
use bevy::prelude::*;

use crate::{Target, Walk};

/// Has the server send this body to clients: its colliders, its pose as it moves, and this name for what it is.
///
/// Each client gets an entity with the same component, and attaches its art by the name. A body with a [`Target`] is
/// sent even without one. Spawn these on the server only.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct Replicated(pub String);

impl Replicated {
    /// A body of the kind that the game calls `prefab`, such as `"door"`.
    pub fn new(prefab: impl Into<String>) -> Self {
        Self(prefab.into())
    }
}

/// Keeps a body's id, pose and health in the world file, under a name that no other body has.
///
/// Spawn it on every start as if it were new, and the plugin puts it as it was. Despawning it forgets it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Deref, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Replicated)]
pub struct Persistent(pub String);

impl Persistent {
    /// The one body that the game calls `name`, such as `"north gate"`.
    pub fn new(name: impl Into<String>) -> Self {
        Self(name.into())
    }
}

/// A character that the server's controller moves by its [`Walk`], as it does a player. Spawn it with this component.
///
/// Its `Transform` is at its feet, and it needs no collider. It is a zombie unless it is given another [`Target`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Walk, Target(TargetKind::Zombie))]
pub struct Walker;

/// Where players' feet appear on an Avian server. They take these in turn, and with none appear at the origin.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct SpawnPoint;

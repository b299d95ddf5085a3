//! Mirroring the bodies that an Avian server has sent.

use avian3d::prelude::*;
use bandolier::{BodyId, TICK_SECONDS};
use bevy::prelude::*;

use super::Mirror;
use crate::avian::host::insert_collider;
use crate::avian::space::Solid;
use crate::clock::Turning;
use crate::{Motion, Replicated, ToRules};

impl Mirror<'_> {
    /// Shows one body, with the velocity of its last move. `changed` says that more than its place may be new.
    pub(crate) fn avian_body(&mut self, id: BodyId, solid: &Solid, prefab: Option<&str>, changed: bool) {
        // There may be thousands of buildables, and nearly all stand still.
        let is_buildable = self.engine.placed(id).is_some();
        if is_buildable && !changed {
            return;
        }
        let entity = self.body(id);
        self.target(entity, solid.kind, solid.health);
        if let Some(prefab) = prefab.filter(|_| changed) {
            self.set(entity, Replicated::new(prefab));
        }
        let (position, rotation) = (solid.origin.translation, solid.origin.rotation);
        let is_new = self.ecs.get::<Collider>(entity).is_none();
        if is_buildable {
            let scale = self.ecs.get::<Transform>(entity).map_or(Vec3::ONE, |shown| shown.scale);
            self.set(entity, Transform { translation: position, rotation, scale });
        } else {
            let last = self.ecs.get::<Motion>(entity).map_or(position, |motion| motion.position);
            self.motion(entity, position.to_rules(), ((position - last) / TICK_SECONDS).to_rules());
        }
        // A walking character is never turned, so that the game can face it where it likes.
        let previous = self.ecs.get::<Turning>(entity).map(|turning| turning.current);
        if !is_buildable && (previous.is_some() || rotation != Quat::IDENTITY) {
            self.set(entity, Turning { previous: previous.unwrap_or(rotation), current: rotation });
        }
        if is_new && !solid.is_character() {
            let kind = if is_buildable { RigidBody::Static } else { RigidBody::Kinematic };
            insert_collider(&mut self.commands.entity(entity), solid, kind);
        }
    }
}

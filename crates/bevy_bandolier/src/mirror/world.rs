//! Mirroring the ready-made world's bodies.

use bandolier::{BodyId, TargetKind};
use bevy::prelude::*;

use super::Mirror;
use crate::entities::Mirrored;
use crate::{Block, Health, SafeZone, Target, ToBevy};

impl Mirror<'_> {
    /// Shows every character, and the other bodies that were `changed` or removed.
    ///
    /// A client draws its own body a little off its true place, while a correction fades: that is `smoothed`.
    pub(crate) fn world(
        &mut self,
        world: &bandolier_world::World,
        changed: &[BodyId],
        smoothed: Option<(BodyId, bandolier::Vec3)>,
    ) {
        for (id, character) in world.characters() {
            let entity = self.body(id);
            let feet = smoothed.filter(|&(body, _)| body == id).map_or(character.motion.position, |(_, feet)| feet);
            self.motion(entity, feet, character.motion.velocity);
            self.target(entity, Some(character.kind), Health { current: character.health, max: character.max_health });
        }
        if self.everything {
            for (id, block) in world.blocks() {
                self.block(id, block);
            }
        }
        let shown = std::mem::replace(&mut self.map.safe_zones, world.safe_zones().len());
        for zone in world.safe_zones().iter().skip(shown) {
            let at = Transform::from_translation(zone.center.to_bevy());
            self.commands.spawn((Mirrored, SafeZone::new(zone.radius), at));
        }
        for &id in changed {
            match world.block(id) {
                Some(block) => self.block(id, block),
                None if world.character(id).is_none() => self.mark_body_gone(id),
                None => {}
            }
        }
    }

    /// Shows what a body is to a blast, if it is anything.
    pub(crate) fn target(&mut self, entity: Entity, kind: Option<TargetKind>, health: Health) {
        if let Some(kind) = kind {
            self.set(entity, health);
            self.set(entity, Target(kind));
        }
    }

    fn block(&mut self, id: BodyId, block: &bandolier_world::Block) {
        let entity = self.body(id);
        let at = Transform::from_translation(block.center.to_bevy()).with_rotation(Quat::from_rotation_y(block.yaw));
        self.set(entity, at.with_scale(self.ecs.get::<Transform>(entity).map_or(Vec3::ONE, |shown| shown.scale)));
        self.set(entity, Block { size: block.size.to_bevy() });
        if let Some(kind) = block.kind {
            // The world keeps no maximum. A buildable's item has one, and otherwise it is the most that was seen.
            let def = self.engine.placed(id).and_then(|placed| self.engine.catalog()[placed.item.id].buildable());
            let seen = self.ecs.get::<Health>(entity).map_or(0, |health| health.max);
            let max = def.map_or(seen, |def| def.health).max(block.health);
            self.target(entity, Some(kind), Health { current: block.health, max });
        }
    }
}

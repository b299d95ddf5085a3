//! The ground: the level if there is one, and the meadow if there is flat ground.

use std::sync::Arc;

use bandolier::{Geometry, Sweep};
use bandolier_world::level::Level;
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::prelude::*;
use bevy_bandolier::prelude::*;

use crate::art::{self, Art, landscape};

#[derive(Component)]
pub(super) struct Ground;

/// Draws the ground anew whenever the game's is another.
pub(super) fn show(
    mut commands: Commands,
    mut art: Art,
    simulation: Res<Simulation>,
    old: Query<Entity, With<Ground>>,
    mut shown: Local<Option<Option<Arc<Level>>>>,
) {
    let Some(world) = simulation.world() else { return };
    let level = world.level();
    if shown.as_ref().is_some_and(|shown| shown.as_ref().map(Arc::as_ptr) == level.map(Arc::as_ptr)) {
        return;
    }
    *shown = Some(level.cloned());
    for entity in &old {
        commands.entity(entity).despawn();
    }

    for piece in level.into_iter().flat_map(|level| art::level::pieces(level)) {
        commands.spawn((Ground, art.mesh(&piece), art.two_sided()));
    }
    if world.has_flat_ground() {
        commands.spawn((Ground, art.solid(&landscape::ground()), NotShadowCaster));
        // The far woods and mountains are only painted, so they must not stand in a level.
        let reach = level.and_then(|level| level.bounds()).map(|(min, max)| min.abs().max(max.abs()).max_element());
        if reach.is_none_or(|reach| reach < landscape::MEADOW) {
            commands.spawn((Ground, art.solid(&landscape::horizon()), NotShadowCaster, NotShadowReceiver));
        }
    }
}

/// The point of the ground under a point, boxes aside, and the normal there.
pub(crate) fn ground_under(simulation: &Simulation, point: Vec3) -> Option<(Vec3, Vec3)> {
    let from = point + Vec3::Y * 0.05;
    let others = |body, _| body != bandolier_world::World::GROUND;
    let hit =
        simulation.world()?.sweep(&Sweep::ray(from.to_rules(), Vec3::NEG_Y.to_rules(), 100.0).ignoring(&others))?;
    Some((from - Vec3::Y * hit.distance, hit.normal.to_bevy()))
}

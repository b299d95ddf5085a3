//! Keeps each [`Viewpoint`] up to date: the arc of its player's throw, and the states of their charges.

use bandolier::ChargeState;
use bevy::prelude::*;

use crate::{Body, Charge, EntityMap, Player, ToBevy, Viewpoint, simulation};

type Viewers = QueryState<(Entity, &'static Player, &'static Viewpoint)>;

/// Runs after each tick, not each frame, because the next tick's `Intent::Secondary` toggles the target found here.
pub(crate) fn update_charges(ecs: &mut World, viewers: &mut Viewers, charges: &mut QueryState<(&Body, &mut Charge)>) {
    let mut sights: Vec<_> =
        viewers.iter(ecs).map(|(entity, &player, view)| (entity, player, view.sight.clone())).collect();
    simulation::with_source(ecs, |ecs, source| {
        source.with_geometry(ecs, &mut |engine, geometry| {
            for (_, player, sight) in &mut sights {
                sight.update(engine, player.0, geometry);
            }
        });
    });
    for (body, mut charge) in charges.iter_mut(ecs) {
        let state = sights.iter().map(|(.., sight)| sight.state(body.0)).find(|&state| state != ChargeState::Normal);
        charge.set_if_neq(Charge { state: state.unwrap_or_default() });
    }
    for (entity, _, sight) in sights {
        let target = sight.target().and_then(|charge| ecs.resource::<EntityMap>().body(charge));
        if let Some(mut view) = ecs.get_mut::<Viewpoint>(entity) {
            (view.sight, view.target) = (sight, target);
        }
    }
}

pub(crate) fn trace_arcs(ecs: &mut World, viewers: &mut Viewers) {
    let mut arcs = Vec::new();
    simulation::with_source(ecs, |ecs, source| {
        source.with_geometry(ecs, &mut |engine, geometry| {
            for (entity, &Player(id), view) in viewers.iter(ecs) {
                let arc = engine.held_trajectory(id, view.swing, geometry);
                arcs.push((entity, arc.into_iter().map(ToBevy::to_bevy).collect()));
            }
        });
    });
    for (entity, arc) in arcs {
        if let Some(mut view) = ecs.get_mut::<Viewpoint>(entity) {
            view.arc = arc;
        }
    }
}

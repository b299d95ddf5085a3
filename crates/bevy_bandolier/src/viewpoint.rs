//! What only the player in front of the screen sees: the arc of their throw and the states of their charges.

use bandolier::{Action, ChargeSight, ChargeState, Phase, Swing};
use bevy::prelude::*;

use crate::{Body, Charge, EntityMap, Player, ToBevy, simulation};

/// Put this on a [`LocalPlayer`](crate::LocalPlayer) whose screen this is. Each [`Charge`] then has its state for that
/// player.
///
/// On a split screen each player has their own, and a charge shows what any of them sees in it.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Clone, Debug, Default)]
pub struct Viewpoint {
    /// The throw that the [`arc`](Self::arc) shows until one begins.
    pub swing: Swing,
    arc: Vec<Vec3>,
    target: Option<Entity>,
    pub(crate) sight: ChargeSight,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self::new(Swing::Strong)
    }
}

impl Viewpoint {
    /// A viewpoint whose arc shows this throw. The default shows the strong one.
    pub fn new(swing: Swing) -> Self {
        Self { swing, arc: Vec::new(), target: None, sight: ChargeSight::default() }
    }

    /// The path that the held throwable would take, from the code that really flies it: one point for each tick until
    /// it stops or its fuse ends. It is empty when there is nothing to throw.
    pub fn arc(&self) -> &[Vec3] {
        &self.arc
    }

    /// The charge that [`Intent::Secondary`](crate::Intent::Secondary) would toggle.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }

    pub(crate) fn forget(&mut self) {
        *self = Self::new(self.swing);
    }
}

type Viewers = QueryState<(Entity, &'static Player, &'static Viewpoint)>;

/// Runs after each tick, since a request is read against what it finds.
pub(crate) fn watch_charges(ecs: &mut World, viewers: &mut Viewers, charges: &mut QueryState<(&Body, &mut Charge)>) {
    let mut sights: Vec<_> =
        viewers.iter(ecs).map(|(entity, &player, view)| (entity, player, view.sight.clone())).collect();
    simulation::lend(ecs, |ecs, source| {
        source.with_geometry(ecs, &mut |engine, geometry| {
            sights.iter_mut().for_each(|(_, player, sight)| sight.update(engine, player.0, geometry));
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
    simulation::lend(ecs, |ecs, source| {
        source.with_geometry(ecs, &mut |engine, geometry| {
            for (entity, &Player(id), view) in viewers.iter(ecs) {
                let hand = engine.player(id).and_then(|player| player.hand()).filter(|hand| !hand.is_committed());
                let arc = hand.map(|hand| {
                    let swing = if let Phase::Using(Action::Swing(begun)) = hand.phase() { begun } else { view.swing };
                    engine.trajectory(id, hand.item(), swing, geometry)
                });
                arcs.push((entity, arc.into_iter().flatten().map(ToBevy::to_bevy).collect()));
            }
        });
    });
    for (entity, arc) in arcs {
        if let Some(mut view) = ecs.get_mut::<Viewpoint>(entity) {
            view.arc = arc;
        }
    }
}

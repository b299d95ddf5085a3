//! What only the player in front of the screen sees: the arc of their throw and the states of their charges.

use bandolier::{Action, ChargeSight, Phase, Swing};
use bevy::prelude::*;

use crate::{Body, Charge, EntityMap, Player, Simulation, ToBevy};

/// Put this on the one [`LocalPlayer`](crate::LocalPlayer) whose screen this is. Each [`Charge`] then has its state
/// for that player.
#[derive(Component, Clone, Debug)]
pub struct Viewpoint {
    /// The throw that the [`arc`](Self::arc) shows until one begins.
    pub swing: Swing,
    arc: Vec<Vec3>,
    target: Option<Entity>,
    pub(crate) sight: ChargeSight,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { swing: Swing::Strong, arc: Vec::new(), target: None, sight: ChargeSight::default() }
    }
}

impl Viewpoint {
    /// The path that the held throwable would take, from the code that really flies it: one point for each tick until
    /// it stops or its fuse ends. It is empty when there is nothing to throw.
    pub fn arc(&self) -> &[Vec3] {
        &self.arc
    }

    /// The charge that [`Intent::Secondary`](crate::Intent::Secondary) would toggle.
    pub fn target(&self) -> Option<Entity> {
        self.target
    }
}

pub(crate) fn look(
    ecs: &mut World,
    viewers: &mut QueryState<(&Player, &mut Viewpoint)>,
    charges: &mut QueryState<(&Body, &mut Charge)>,
) {
    let Ok((&Player(id), mut view)) = viewers.single_mut(ecs) else { return };
    let (swing, mut sight, mut arc) = (view.swing, std::mem::take(&mut view.sight), Vec::new());
    ecs.resource_scope(|ecs, mut simulation: Mut<Simulation>| {
        simulation.source.with_geometry(ecs, &mut |engine, geometry| {
            sight.update(engine, id, geometry);
            if let Some(hand) = engine.player(id).and_then(|player| player.hand()).filter(|it| !it.is_committed()) {
                let swing = if let Phase::Using(Action::Swing(begun)) = hand.phase() { begun } else { swing };
                arc = engine.trajectory(id, hand.item(), swing, geometry);
            }
        });
    });
    for (body, mut charge) in charges.iter_mut(ecs) {
        charge.set_if_neq(Charge { state: sight.state(body.0) });
    }
    let target = sight.target().and_then(|charge| ecs.resource::<EntityMap>().body(charge));
    if let Ok((_, mut view)) = viewers.single_mut(ecs) {
        *view = Viewpoint { swing, arc: arc.into_iter().map(ToBevy::to_bevy).collect(), target, sight };
    }
}

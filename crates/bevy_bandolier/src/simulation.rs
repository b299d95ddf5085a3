//! The running game, and the loop that ticks it.

use std::fmt;
use std::sync::Arc;

use bandolier::Engine;
use bandolier::items::Catalog;
use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;

use crate::entities::Mirrored;
use crate::hooks::{EcsHooks, HookSystems};
use crate::mirror::Mirror;
use crate::source::Source;
use crate::{AfterTick, Carrying, Dazzled, EntityMap, Happened, Motion, Player, TickClock};

/// The running game. Insert one to start it.
///
/// Removing or replacing it despawns what it spawned. [`LocalPlayer`](crate::LocalPlayer)s stay, and join the next.
#[derive(Resource)]
pub struct Simulation {
    pub(crate) source: Box<dyn Source>,
    started: bool,
}

impl Simulation {
    pub(crate) fn new(source: impl Source) -> Self {
        Self { source: Box::new(source), started: false }
    }

    /// The items that exist.
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.engine().catalog()
    }

    /// The rules' own state. On the client of a server, it knows only the local player and the buildables in sight.
    pub fn engine(&self) -> &Engine {
        self.source.engine()
    }

    /// The engine, to dress a player, set a profile or add a useable. It is `None` on the client of a server.
    pub fn engine_mut(&mut self) -> Option<&mut Engine> {
        self.source.engine_mut()
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Simulation").field(self.engine()).finish()
    }
}

/// Clears away a simulation that has ended, and mirrors the whole of one that is new.
pub(crate) fn start_and_stop(ecs: &mut World, mut running: Local<bool>) {
    let is_new = ecs.get_resource::<Simulation>().map(|simulation| !simulation.started);
    if std::mem::replace(&mut *running, is_new.is_some()) && is_new != Some(false) {
        clear(ecs);
    }
    if is_new == Some(true) {
        ecs.resource_scope(|ecs, mut simulation: Mut<Simulation>| {
            simulation.started = true;
            simulation.source.start(ecs);
        });
        mirror(ecs, true, &mut CommandQueue::default());
    }
}

fn clear(ecs: &mut World) {
    let map = std::mem::take(&mut *ecs.resource_mut::<EntityMap>());
    for entity in ecs.query_filtered::<Entity, With<Mirrored>>().iter(ecs).collect::<Vec<_>>() {
        _ = ecs.try_despawn(entity);
    }
    for &player in map.players.values() {
        if let Ok(mut player) = ecs.get_entity_mut(player) {
            player.remove::<(Player, Carrying, Dazzled, Motion)>();
        }
    }
}

pub(crate) fn run_ticks(ecs: &mut World) -> Result {
    let pace = bandolier::TICK.div_duration_f64(ecs.resource::<Simulation>().source.tick_interval());
    let elapsed = ecs.resource::<Time<Real>>().delta().mul_f64(pace);
    ecs.resource_mut::<TickClock>().accumulate(elapsed);
    while ecs.resource_mut::<TickClock>().expend() {
        tick(ecs);
        ecs.run_schedule(AfterTick);
        // That may have ended or replaced the simulation.
        if ecs.get_resource::<Simulation>().is_none_or(|simulation| !simulation.started) {
            break;
        }
        crate::seats::send(ecs)?;
    }
    Ok(())
}

fn tick(ecs: &mut World) {
    let mut queue = CommandQueue::default();
    let events = ecs.resource_scope(|ecs, mut simulation: Mut<Simulation>| {
        ecs.resource_scope(|ecs, mut systems: Mut<HookSystems>| {
            let hooks = &mut EcsHooks { systems: &mut systems, ecs };
            simulation.source.tick(ecs, hooks, &mut Commands::new(&mut queue, ecs))
        })
    });
    // An event's entities are known before the mirror runs if the tick ended them, and after it if the tick made them.
    let mut happened: Vec<_> = events.into_iter().map(|event| Happened::new(event, ecs.resource())).collect();
    mirror(ecs, false, &mut queue);
    for happened in &mut happened {
        happened.look_up(ecs.resource());
    }
    ecs.write_message_batch(happened);
}

/// Changes are applied once every resource is back in place, so that a game's observers can use them.
fn mirror(ecs: &mut World, everything: bool, queue: &mut CommandQueue) {
    ecs.resource_scope(|ecs, mut map: Mut<EntityMap>| {
        let simulation = ecs.resource::<Simulation>();
        let (catalog, commands) = (simulation.catalog(), Commands::new(queue, ecs));
        simulation.source.show(&mut Mirror { ecs, catalog, map: &mut map, commands, everything });
    });
    queue.apply(ecs);
}

//! The tick loop.
//!
//! Each frame adds its real time to the [`TickClock`] and runs the ticks that are then due. One tick sends the local
//! players' controls, steps the source, mirrors the outcome into the ECS, writes the events, and runs [`AfterTick`].

use bevy::ecs::schedule::ScheduleLabel;
use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;

use crate::hooks::{EcsHooks, HookSystems};
use crate::mirror::{self, Mirror};
use crate::simulation::{self, is_running, with_source};
use crate::{AfterTick, EntityMap, Happened, Simulation, TickClock, seats, viewpoint};

/// The plugin's own systems that hand over what the game has written: once a frame, and again after each tick.
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BeforeStep;

/// The plugin's own systems that run after each tick is mirrored, and before the game's [`AfterTick`].
#[derive(ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AfterStep;

/// Hands the simulation whatever the game has asked of it.
pub(crate) fn send(ecs: &mut World) -> Result {
    // Before players leave, so that the last of what they wrote and earned goes with them.
    if is_running(ecs) {
        ecs.run_schedule(BeforeStep);
    }
    seats::send(ecs)
}

/// Clears away a simulation that has ended. Its entities' ids mean nothing to the next, or to another catalog.
pub(crate) fn stop(ecs: &mut World) {
    if simulation::deactivate_if_ended(ecs) {
        mirror::clear(ecs);
    }
}

/// Mirrors the whole of a simulation that is new.
pub(crate) fn start(ecs: &mut World) -> Result {
    stop(ecs);
    if simulation::activate(ecs) {
        with_source(ecs, |ecs, source| source.start(ecs));
        // Seat local players before mirroring, or a client's own player would get a second entity.
        seats::update(ecs)?;
        if is_running(ecs) {
            update_mirror(ecs, true, &mut CommandQueue::default());
        }
    }
    Ok(())
}

/// Runs every tick that real time has made due.
pub(crate) fn run_ticks(ecs: &mut World) -> Result {
    let pace = bandolier::TICK.div_duration_f64(ecs.resource::<Simulation>().source().tick_interval());
    let elapsed = ecs.resource::<Time<Real>>().delta().mul_f64(pace);
    ecs.resource_mut::<TickClock>().accumulate(elapsed);
    while is_running(ecs) && ecs.resource_mut::<TickClock>().take_tick() {
        seats::send_controls(ecs);
        tick(ecs);
        if is_running(ecs) {
            ecs.run_system_cached(viewpoint::update_charges)?;
            ecs.run_schedule(AfterStep);
        }
        if is_running(ecs) {
            ecs.run_schedule(AfterTick);
        }
        if is_running(ecs) {
            send(ecs)?;
        }
        if is_running(ecs) {
            with_source(ecs, |ecs, source| source.end_tick(ecs));
        }
    }
    // So that `Update` never sees the entities of a game that a tick has ended.
    start(ecs)
}

fn tick(ecs: &mut World) {
    let mut queue = CommandQueue::default();
    let mut systems = std::mem::take(&mut *ecs.resource_mut::<HookSystems>());
    let events = with_source(ecs, |ecs, source| {
        source.tick(
            ecs,
            &mut EcsHooks { systems: &mut systems, ecs, reason: default() },
            &mut Commands::new(&mut queue, ecs),
        )
    });
    // Look entities up twice: mirroring forgets those that the tick removed, and spawns those that it added.
    let mut happened: Vec<_> = events.into_iter().map(|event| Happened::new(event, ecs.resource())).collect();
    update_mirror(ecs, false, &mut queue);
    for happened in &mut happened {
        happened.look_up(ecs.resource());
    }
    ecs.write_message_batch(happened);
    systems.apply_deferred(ecs);
    *ecs.resource_mut() = systems;
}

/// Changes are applied once every resource is back in place, so that a game's observers can use them.
fn update_mirror(ecs: &mut World, everything: bool, queue: &mut CommandQueue) {
    let mut map = std::mem::take(&mut *ecs.resource_mut::<EntityMap>());
    with_source(ecs, |ecs, source| source.write_back(&mut Commands::new(queue, ecs), &mut map));
    let (source, commands) = (ecs.resource::<Simulation>().source(), Commands::new(queue, ecs));
    source.mirror(&mut Mirror { ecs, engine: source.engine(), map: &mut map, commands, everything });
    *ecs.resource_mut() = map;
    queue.apply(ecs);
}

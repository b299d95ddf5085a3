//! The running game, and the loop that ticks it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bandolier::Engine;
use bandolier::items::Catalog;
use bevy::ecs::world::CommandQueue;
use bevy::prelude::*;

use crate::hooks::{EcsHooks, HookSystems};
use crate::mirror::{self, Mirror};
use crate::seats::{self, Seats};
use crate::source::Source;
use crate::{AfterTick, EntityMap, Happened, TickClock, viewpoint};

const IN_A_HOOK: &str = "a hook should read the rules through its `view`: the `Simulation` is in the middle of a tick";

/// The running game. Insert one to start it.
///
/// Removing or replacing it despawns what it spawned. [`LocalPlayer`](crate::LocalPlayer)s stay, and join the next.
///
/// # Panics
///
/// In a [hook](crate::HookAppExt), every method but [`catalog`](Self::catalog) panics: use the hook's `view`.
#[derive(Resource)]
pub struct Simulation {
    id: SimulationId,
    /// `None` while it is [lent](lend).
    source: Option<Box<dyn Source>>,
    /// The source's, as of when it was lent.
    catalog: Arc<Catalog>,
    pub(crate) seats: Seats,
}

/// Tells a simulation from the one that replaces it. Change detection can't, since each tick is a change.
#[derive(Clone, Copy, PartialEq)]
struct SimulationId(u64);

/// The simulation that the ECS shows.
#[derive(Resource, Default)]
pub(crate) struct Shown(Option<SimulationId>);

impl Simulation {
    pub(crate) fn new(source: impl Source) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = SimulationId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        Self { id, catalog: source.engine().catalog().clone(), source: Some(Box::new(source)), seats: default() }
    }

    /// The items that exist.
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.source.as_ref().map_or(&self.catalog, |source| source.engine().catalog())
    }

    /// The rules' own state. On the client of a server, it knows only the local player and the buildables in sight.
    pub fn engine(&self) -> &Engine {
        self.source().engine()
    }

    /// The engine, to dress a player, set a profile or add a useable. It is `None` on the client of a server.
    pub fn engine_mut(&mut self) -> Option<&mut Engine> {
        self.source_mut().engine_mut()
    }

    pub(crate) fn source(&self) -> &dyn Source {
        self.source.as_deref().expect(IN_A_HOOK)
    }

    pub(crate) fn source_mut(&mut self) -> &mut dyn Source {
        self.source_and_seats().0
    }

    pub(crate) fn source_and_seats(&mut self) -> (&mut dyn Source, &mut Seats) {
        (self.source.as_deref_mut().expect(IN_A_HOOK), &mut self.seats)
    }
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Simulation").field(&self.source.as_ref().map(|source| source.engine())).finish()
    }
}

/// Uses the source beside the ECS. `resource_scope` would set off a game's observers of the simulation's start and end.
pub(crate) fn lend<R>(ecs: &mut World, borrower: impl FnOnce(&mut World, &mut dyn Source) -> R) -> R {
    let mut simulation = ecs.resource_mut::<Simulation>();
    simulation.catalog = simulation.catalog().clone();
    let mut source = simulation.source.take().expect(IN_A_HOOK);
    let outcome = borrower(ecs, &mut *source);
    ecs.resource_mut::<Simulation>().source = Some(source);
    outcome
}

/// Whether the app has a simulation, and it is the one that is shown. Any observer or system of the game can end that.
pub(crate) fn is_running(ecs: &World) -> bool {
    ecs.get_resource::<Simulation>().is_some_and(|simulation| ecs.resource::<Shown>().0 == Some(simulation.id))
}

/// Clears away a simulation that has ended. Its entities' ids mean nothing to the next, or to another catalog.
pub(crate) fn stop(ecs: &mut World) {
    if !is_running(ecs) && ecs.resource_mut::<Shown>().0.take().is_some() {
        mirror::clear(ecs);
    }
}

/// Mirrors the whole of a simulation that is new.
pub(crate) fn start(ecs: &mut World) -> Result {
    stop(ecs);
    if let Some(id) = ecs.get_resource::<Simulation>().map(|simulation| simulation.id).filter(|_| !is_running(ecs)) {
        ecs.resource_mut::<Shown>().0 = Some(id);
        lend(ecs, |ecs, source| source.start(ecs));
        // First, so that a client's own player is never shown as a stranger.
        seats::update(ecs)?;
        if is_running(ecs) {
            show(ecs, true, &mut CommandQueue::default());
        }
    }
    Ok(())
}

pub(crate) fn run_ticks(ecs: &mut World) -> Result {
    let pace = bandolier::TICK.div_duration_f64(ecs.resource::<Simulation>().source().tick_interval());
    let elapsed = ecs.resource::<Time<Real>>().delta().mul_f64(pace);
    ecs.resource_mut::<TickClock>().accumulate(elapsed);
    while is_running(ecs) && ecs.resource_mut::<TickClock>().expend() {
        ecs.run_system_cached(seats::send_controls)?;
        tick(ecs);
        if is_running(ecs) {
            ecs.run_system_cached(viewpoint::watch_charges)?;
            ecs.run_schedule(AfterTick);
        }
        if is_running(ecs) {
            seats::send(ecs)?;
        }
    }
    // So that `Update` never sees the entities of a game that a tick has ended.
    start(ecs)
}

fn tick(ecs: &mut World) {
    let mut queue = CommandQueue::default();
    let mut systems = std::mem::take(&mut *ecs.resource_mut::<HookSystems>());
    let events = lend(ecs, |ecs, source| {
        source.tick(ecs, &mut EcsHooks { systems: &mut systems, ecs }, &mut Commands::new(&mut queue, ecs))
    });
    // An event's entities are known before the mirror runs if the tick ended them, and after it if the tick made them.
    let mut happened: Vec<_> = events.into_iter().map(|event| Happened::new(event, ecs.resource())).collect();
    show(ecs, false, &mut queue);
    for happened in &mut happened {
        happened.look_up(ecs.resource());
    }
    ecs.write_message_batch(happened);
    systems.apply_deferred(ecs);
    *ecs.resource_mut() = systems;
}

/// Changes are applied once every resource is back in place, so that a game's observers can use them.
fn show(ecs: &mut World, everything: bool, queue: &mut CommandQueue) {
    let mut map = std::mem::take(&mut *ecs.resource_mut::<EntityMap>());
    let (source, commands) = (ecs.resource::<Simulation>().source(), Commands::new(queue, ecs));
    source.show(&mut Mirror { ecs, engine: source.engine(), map: &mut map, commands, everything });
    *ecs.resource_mut() = map;
    queue.apply(ecs);
}

//! The resource that holds the running game.
//!
//! A [`Simulation`] is a [`Source`], which is the game wherever it runs, and the list of local players who have joined
//! it. During a tick the source needs the ECS beside it, so it is taken out of the resource and put back afterwards.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bandolier::items::Catalog;
use bandolier::{Account, Engine, PlayerId};
use bevy::prelude::*;

use crate::source::Source;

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
    /// `None` while it is [taken out](with_source).
    source: Option<Box<dyn Source>>,
    /// A copy of the source's catalog, for hooks to read while the source is taken out.
    catalog: Arc<Catalog>,
    pub(crate) seats: Seats,
}

/// The local players who have joined a simulation.
pub(crate) type Seats = BTreeMap<Entity, Seat>;

pub(crate) struct Seat {
    pub(crate) id: PlayerId,
    pub(crate) account: Account,
    /// Whether any frame since the last tick asked to jump. A fast machine runs frames with no tick.
    pub(crate) jumped: bool,
}

/// Tells a simulation from the one that replaces it. Change detection can't, since each tick is a change.
#[derive(Clone, Copy, PartialEq)]
struct SimulationId(u64);

/// The simulation that the ECS mirrors.
#[derive(Resource, Default)]
pub(crate) struct Active(Option<SimulationId>);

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

/// Borrows the source and the ECS at once. `resource_scope` would do, but it triggers a game's observers of the
/// simulation being removed and added.
pub(crate) fn with_source<R>(ecs: &mut World, f: impl FnOnce(&mut World, &mut dyn Source) -> R) -> R {
    let mut simulation = ecs.resource_mut::<Simulation>();
    simulation.catalog = simulation.catalog().clone();
    let mut source = simulation.source.take().expect(IN_A_HOOK);
    let outcome = f(ecs, &mut *source);
    ecs.resource_mut::<Simulation>().source = Some(source);
    outcome
}

/// Whether the app has a simulation and it is the active one. Any of the game's systems or observers can remove or
/// replace it, so check again after running them.
pub(crate) fn is_running(ecs: &World) -> bool {
    ecs.get_resource::<Simulation>().is_some_and(|simulation| ecs.resource::<Active>().0 == Some(simulation.id))
}

/// Makes the app's simulation the active one, or none if it has none. Returns whether that is a new one.
pub(crate) fn activate(ecs: &mut World) -> bool {
    let id = ecs.get_resource::<Simulation>().map(|simulation| simulation.id);
    let previous = std::mem::replace(&mut ecs.resource_mut::<Active>().0, id);
    id.is_some() && id != previous
}

/// Forgets the active simulation if the app no longer has it. Returns whether it did.
pub(crate) fn deactivate_if_ended(ecs: &mut World) -> bool {
    !is_running(ecs) && ecs.resource_mut::<Active>().0.take().is_some()
}

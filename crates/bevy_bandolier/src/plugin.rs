//! The plugin, and where its systems run.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

use crate::hooks::HookSystems;
use crate::simulation::Active;
use crate::{EntityMap, Give, Happened, Request, TickClock, clock, entities, messages, runner, simulation, viewpoint};

/// Runs the app's [`Simulation`](crate::Simulation), whenever it has one.
#[derive(Clone, Copy, Debug, Default)]
pub struct BandolierPlugin;

/// The plugin's steps. All but the last run in this order in `RunFixedMainLoop`, after the fixed schedules.
///
/// So a [`Request`] from `PreUpdate` can act in the same frame, and `Update` sees the outcome.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BandolierSystems {
    /// Starts or clears away a simulation, seats new players, and hands over their requests.
    Send,
    /// Runs each tick that is due, mirrors it into the ECS, writes its events and runs [`AfterTick`].
    ///
    /// A run condition on this set pauses a local game. Requests then wait for the next tick.
    Tick,
    /// Interpolates transforms, and traces the arc of each [`Viewpoint`](crate::Viewpoint).
    Present,
    /// Despawns what is [`Gone`](crate::Gone), and what a simulation that has ended left behind, in `PostUpdate`.
    Despawn,
}

/// A schedule that runs after each tick, for game logic that must not depend on the frame rate.
///
/// It runs only while there is a simulation. The [`Request`]s that it writes act on the next tick.
#[derive(ScheduleLabel, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AfterTick;

impl Plugin for BandolierPlugin {
    fn build(&self, app: &mut App) {
        use BandolierSystems::{Despawn, Present, Send, Tick};

        let running = simulation::is_running;
        app.init_resource::<EntityMap>()
            .init_resource::<HookSystems>()
            .init_resource::<Active>()
            .init_resource::<TickClock>()
            .init_schedule(AfterTick)
            .init_schedule(runner::BeforeStep)
            .init_schedule(runner::AfterStep)
            .add_plugins((messages::plugin::<Request>, messages::plugin::<Give>, messages::plugin::<Happened>))
            .configure_sets(
                RunFixedMainLoop,
                (Send, Tick, Present).chain().in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
            .add_systems(
                RunFixedMainLoop,
                (
                    (runner::start, runner::send).chain().in_set(Send),
                    runner::run_ticks.run_if(running).in_set(Tick),
                    ((clock::interpolate, clock::interpolate_turns).chain(), viewpoint::trace_arcs.run_if(running))
                        .in_set(Present),
                ),
            )
            .add_systems(
                PostUpdate,
                (entities::despawn_gone, runner::stop).chain().in_set(Despawn).before(TransformSystems::Propagate),
            );

        #[cfg(feature = "avian")]
        app.add_plugins(crate::avian::sync::plugin);
        #[cfg(feature = "quic")]
        app.add_plugins((crate::protocol::plugin, messages::plugin::<crate::Disconnected>))
            .add_systems(RunFixedMainLoop, crate::source::remote::finish_connecting.in_set(Send).before(runner::start));
    }
}

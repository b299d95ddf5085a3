//! Turning real time into ticks, and drawing between them.
//!
//! This is the usual fixed-timestep accumulator. It is not Bevy's own, because that one follows virtual time, which a
//! game may pause or scale, and a client must keep pace with its server regardless.

use std::time::Duration;

use bandolier::{TICK, TICK_SECONDS, Tick};
use bevy::prelude::*;

use crate::Motion;

/// The most that one frame catches up on. A longer gap is a suspended machine, not a slow frame.
const MAX_BACKLOG: Duration = Duration::from_secs(2);

/// How far the plugin has got through real time.
#[derive(Resource, Clone, Debug, Default, Reflect)]
#[reflect(opaque, Resource, Clone, Debug, Default)]
pub struct TickClock {
    ticks: Tick,
    backlog: Duration,
}

impl TickClock {
    /// How many ticks this app has run. A server counts its own.
    pub fn ticks(&self) -> Tick {
        self.ticks
    }

    /// The share of the next tick that has passed, from 0 to 1.
    pub fn overstep(&self) -> f32 {
        self.backlog.div_duration_f32(TICK).min(1.0)
    }

    /// Seconds since [`ticks`](Self::ticks) had this value, smooth from frame to frame.
    pub fn seconds_since(&self, ticks: Tick) -> f32 {
        (self.ticks - ticks).seconds() + self.overstep() * TICK_SECONDS
    }

    pub(crate) fn accumulate(&mut self, elapsed: Duration) {
        self.backlog = (self.backlog + elapsed).min(MAX_BACKLOG);
    }

    /// Spends one tick of the backlog, if there is that much.
    pub(crate) fn take_tick(&mut self) -> bool {
        let Some(rest) = self.backlog.checked_sub(TICK) else { return false };
        (self.ticks, self.backlog) = (self.ticks.next(), rest);
        true
    }
}

pub(crate) fn interpolate(clock: Res<TickClock>, mut moving: Query<(&Motion, &mut Transform)>) {
    for (motion, transform) in &mut moving {
        let between = motion.previous.lerp(motion.position, clock.overstep());
        transform.map_unchanged(|transform| &mut transform.translation).set_if_neq(between);
    }
}

/// The rotations of a server's moving body after the last two ticks.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) struct Turning {
    pub(crate) previous: Quat,
    pub(crate) current: Quat,
}

pub(crate) fn interpolate_turns(clock: Res<TickClock>, mut turning: Query<(&Turning, &mut Transform)>) {
    for (&Turning { previous, current }, transform) in &mut turning {
        let between = if previous == current { current } else { previous.slerp(current, clock.overstep()) };
        transform.map_unchanged(|transform| &mut transform.rotation).set_if_neq(between);
    }
}

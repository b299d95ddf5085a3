//! Where a throw starts, and how fast.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::flight::{FlightContext, SKIN};
use crate::items::ThrowableDef;
use crate::{Flight, Player, Rules, Sweep, TICK_SECONDS};

/// How hard a throw is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Swing {
    /// The primary button.
    Strong,
    /// The secondary button.
    Weak,
}

/// Where a throw starts, which is never inside or beyond a solid, and how fast.
pub(crate) fn first_flight(
    thrower: &Player,
    eye: Vec3,
    def: &ThrowableDef,
    swing: Swing,
    rules: &Rules,
    air: &FlightContext<'_>,
) -> Flight {
    let aim = thrower.aim();
    let wall = air.geometry.sweep(&Sweep::ray(eye, aim, rules.wall_check).ignoring(air.ignores));
    let ahead = wall.map_or(rules.wall_check, |hit| hit.distance) - rules.wall_gap;
    // Close to a wall the start lies behind the eye, where there may be another.
    let towards = aim * ahead.signum();
    let clear = air.sweep(def, eye, towards, ahead.abs()).map_or(ahead.abs(), |hit| (hit.distance - SKIN).max(0.0));

    let force = if swing == Swing::Strong { def.strong_force } else { def.weak_force };
    let boost = if thrower.profile().olympic { def.boost_multiplier } else { 1.0 };
    let speed = TICK_SECONDS * force * boost / def.mass;
    Flight::free(eye + towards * clear, aim * speed)
}

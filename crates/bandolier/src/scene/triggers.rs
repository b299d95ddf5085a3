//! Charges that fire by themselves: on a timer, or when a stranger comes near.

use super::Scene;
use crate::items::BuildableDef;
use crate::{BodyId, FireId, Tick};

/// Something that acts on a character who comes within its radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hazard {
    Mine(BodyId),
    Fire(FireId),
}

impl Scene {
    /// Gives a buildable the triggers that its item has now. A timer that is running keeps its time.
    pub(crate) fn arm(&mut self, body: BodyId, def: &BuildableDef, now: Tick) {
        self.disarm(body);
        let Some(placed) = self.bodies.placed_mut(body) else { return };
        placed.fires_at = def.timer.map(|timer| placed.fires_at.unwrap_or(now + timer.timer()));
        if let Some(tick) = placed.fires_at {
            self.charge_timers.insert((tick, body));
        }
        if let Some(radius) = def.trigger_radius {
            self.hazards.insert(Hazard::Mine(body), placed.at, radius);
        }
    }

    pub(super) fn disarm(&mut self, body: BodyId) {
        self.hazards.remove(Hazard::Mine(body));
        if let Some(tick) = self.bodies.placed(body).and_then(|placed| placed.fires_at) {
            self.charge_timers.remove(&(tick, body));
        }
    }

    /// Takes the charge whose timer is earliest, if that is due.
    pub(crate) fn due_charge(&mut self, now: Tick) -> Option<BodyId> {
        self.charge_timers.first().filter(|&&(tick, _)| tick <= now)?;
        self.charge_timers.pop_first().map(|(_, body)| body)
    }
}

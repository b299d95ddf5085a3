//! What flashbangs do to a player.

use serde::{Deserialize, Serialize};

use crate::{Rules, Tick};

/// The blindness and ringing that flashbangs leave. Both hold steady and then fade over their last second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dazzle {
    /// The strength of the strongest flash that has not worn off, from 0 to 1.
    pub strength: f32,
    /// When it wears off.
    pub until: Tick,
    /// The opacity of the white-out before it fades.
    #[serde(default)]
    white_out: f32,
}

impl Dazzle {
    /// The opacity of the white-out, from 0 to 1. It follows the strength, unless [`Rules::full_white_out`] is set.
    pub fn blindness(self, now: Tick) -> f32 {
        self.white_out * self.fade(now)
    }

    /// The volume of the ringing, from 0 to 1.
    pub fn ringing(self, now: Tick) -> f32 {
        self.strength * self.fade(now)
    }

    /// Adds a flash without ever shortening or softening an earlier one.
    pub(crate) fn add(&mut self, strength: f32, until: Tick, now: Tick, rules: &Rules) {
        let ringing = self.ringing(now);
        self.until = until.max(self.until);
        self.strength = strength.max(ringing / self.fade(now));
        self.white_out = if rules.full_white_out { 1.0 } else { self.strength };
    }

    /// 1 until the last second, and 0 once it has worn off.
    fn fade(self, now: Tick) -> f32 {
        (self.until - now).seconds().min(1.0)
    }
}

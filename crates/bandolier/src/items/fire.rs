//! The numbers of a fire.

use crate::Millis;

/// The fire that a throwable or a charge leaves. Each number is above 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FireDef {
    /// Metres from its centre that it burns.
    pub radius: f32,
    /// How long it burns.
    pub length: Millis,
    /// Damage each second to a character in it.
    pub damage: u32,
}

impl FireDef {
    /// The largest radius, in metres, of a fire or of a mine's trigger.
    pub const MAX_RADIUS: f32 = 64.0;

    /// The damage to a character who stays in it from start to end.
    pub fn total_damage(&self) -> u32 {
        self.damage.saturating_mul(self.length.0.div_ceil(1000))
    }
}

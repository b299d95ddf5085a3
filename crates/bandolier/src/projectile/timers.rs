//! When a projectile next needs attention: for a distraction's noise, or the end of its fuse.

use crate::items::Payload;
use crate::setup::Setup;
use crate::{Millis, Projectile, Tick, Ticks};

/// The first tick, from `from` on, on which a projectile makes a noise or its fuse ends.
pub(crate) fn next_timer(projectile: &Projectile, setup: &Setup, from: Tick) -> Option<Tick> {
    next_noise(projectile, setup, from).into_iter().chain(projectile.ends_at).min()
}

pub(crate) fn next_noise(projectile: &Projectile, setup: &Setup, from: Tick) -> Option<Tick> {
    let Payload::Distraction { .. } = setup.catalog[projectile.item].throwable()?.payload else { return None };
    let period = u64::from(setup.rules.distraction_period.0.max(1));
    // Noise n is made on the first tick when more than n periods have passed, so none is due before this one.
    let elapsed = Ticks((from - projectile.thrown_at).0.saturating_sub(1));
    let nth = (u64::from(elapsed.0) * crate::TICK.as_millis() as u64).div_ceil(period).max(1);
    let after = Millis((nth * period).try_into().ok()?);
    (nth == 1 || setup.rules.distraction_repeats).then(|| projectile.thrown_at + after.timer())
}

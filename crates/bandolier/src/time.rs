//! Simulation time, counted in whole ticks and milliseconds so that no timer depends on rounding.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The length of one tick: the rules run at 50 Hz.
pub const TICK: Duration = Duration::from_millis(TICK_MILLIS as u64);

/// [`TICK`] in seconds.
pub const TICK_SECONDS: f32 = TICK_MILLIS as f32 / 1000.0;

const TICK_MILLIS: u32 = 20;

/// A moment: the number of ticks that ran before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tick(pub u64);

impl Tick {
    /// The tick after this one.
    #[must_use]
    pub fn next(self) -> Self {
        self + Ticks(1)
    }

    /// Seconds since tick 0.
    pub fn seconds(self) -> f64 {
        self.0 as f64 * f64::from(TICK_MILLIS) / 1000.0
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Add<Ticks> for Tick {
    type Output = Tick;

    fn add(self, span: Ticks) -> Tick {
        Tick(self.0.saturating_add(span.0.into()))
    }
}

/// The span from `earlier` to this tick; zero if `earlier` is in fact later.
impl Sub for Tick {
    type Output = Ticks;

    fn sub(self, earlier: Tick) -> Ticks {
        Ticks(self.0.saturating_sub(earlier.0).try_into().unwrap_or(u32::MAX))
    }
}

/// A span of ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Ticks(pub u32);

impl Ticks {
    /// The span in seconds.
    pub fn seconds(self) -> f32 {
        self.0 as f32 * TICK_SECONDS
    }
}

/// A length of time as an item file or the rules give it, in whole milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Millis(pub u32);

impl Millis {
    /// Rounds to the nearest millisecond. Negative and NaN give 0.
    pub fn from_seconds(seconds: f32) -> Self {
        Self((f64::from(seconds) * 1000.0).round() as u32)
    }

    /// The length in seconds.
    pub fn seconds(self) -> f32 {
        self.0 as f32 / 1000.0
    }

    /// How long a timer of this length runs: it fires on the first tick where strictly more time has passed.
    ///
    /// ```
    /// # use bandolier::{Millis, Ticks};
    /// assert_eq!(Millis(0).timer(), Ticks(1));
    /// assert_eq!(Millis(400).timer(), Ticks(21));
    /// ```
    pub fn timer(self) -> Ticks {
        Ticks(self.0 / TICK_MILLIS + 1)
    }

    /// This share of the length, rounded down.
    #[must_use]
    pub fn percent(self, percent: u8) -> Self {
        Self((u64::from(self.0) * u64::from(percent) / 100).try_into().unwrap_or(u32::MAX))
    }
}

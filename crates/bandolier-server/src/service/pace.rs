//! When each tick is due.

use std::time::{Duration, Instant};

use bandolier::TICK;

/// A longer stall, as when a laptop sleeps, is skipped: racing through it would be worse for players than the pause.
const MAX_CATCH_UP: Duration = Duration::from_secs(5);

/// Ticks are due at fixed times, so neither slow ticks nor late wake-ups add up to drift.
pub(super) struct Pace {
    due: Instant,
}

impl Pace {
    pub(super) fn new(now: Instant) -> Self {
        Self { due: now }
    }

    /// How long to wait before the next tick: nothing, while there are ticks to catch up on.
    pub(super) fn wait(&mut self, now: Instant) -> Duration {
        let late = now.saturating_duration_since(self.due);
        if late > MAX_CATCH_UP {
            tracing::warn!("the server fell {:.1} s behind, and skips that time", late.as_secs_f32());
            self.due = now;
        }
        let wait = self.due.saturating_duration_since(now);
        self.due += TICK;
        wait
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks_at_once_after(stall: Duration) -> usize {
        let start = Instant::now();
        let mut pace = Pace::new(start);
        std::iter::repeat_with(|| pace.wait(start + stall)).take_while(Duration::is_zero).count()
    }

    #[test]
    fn a_short_stall_is_caught_up_and_a_long_one_skipped() {
        assert_eq!([0, 1, 5, 6].map(|seconds| ticks_at_once_after(Duration::from_secs(seconds))), [1, 51, 251, 1]);
    }
}

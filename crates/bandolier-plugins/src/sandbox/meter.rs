//! Counting what one call of a plugin uses.
//!
//! Luau interrupts a script at each call, return and turn of a loop, and each of those is a step. Steps come out the same
//! on every machine. But one step can copy megabytes, so processor time is limited too, more loosely.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Steps between two looks at the clock.
const CLOCK_PERIOD: u64 = 8;

/// What a call may use, or has used.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub(crate) steps: u64,
    pub(crate) effects: u64,
    /// Of the processor, so that a busy machine fails no plugin.
    pub(crate) time: Duration,
}

/// Shared with the virtual machine's interrupt.
#[derive(Clone, Default)]
pub(crate) struct Meter(Arc<Mutex<Reading>>);

#[derive(Default)]
struct Reading {
    limit: Usage,
    used: Usage,
    /// `None` between calls, when nothing is counted. The wall clock is the cheaper to read.
    started: Option<(Instant, Duration)>,
    /// Once a limit is passed every further step fails, so no `pcall` can go on.
    overrun: Option<String>,
    line: Option<usize>,
}

impl Meter {
    pub(super) fn start(&self, limit: Usage) {
        *self.lock() = Reading { limit, started: Some((Instant::now(), processor_time())), ..Reading::default() };
    }

    /// With the limit that was passed, and the line at which that was noticed.
    pub(super) fn stop(&self) -> (Usage, Option<(String, Option<usize>)>) {
        let Reading { used, started, overrun, line, .. } = std::mem::take(&mut *self.lock());
        let time = started.map_or(Duration::ZERO, |(_, start)| processor_time().saturating_sub(start));
        (Usage { time, ..used }, overrun.map(|cause| (cause, line)))
    }

    pub(super) fn step(&self, line: impl FnOnce() -> Option<usize>) -> Result<(), String> {
        let mut reading = self.lock();
        let Some((wall, processor)) = reading.started else { return Ok(()) };
        reading.used.steps += 1;
        let (Usage { time, .. }, is_due) = (reading.limit, reading.used.steps.is_multiple_of(CLOCK_PERIOD));
        if is_due && wall.elapsed() > time && processor_time().saturating_sub(processor) > time {
            reading.overrun.get_or_insert_with(|| format!("it ran for more than {} ms", time.as_millis()));
        }
        let outcome = reading.check();
        if outcome.is_err() && reading.line.is_none() {
            reading.line = line();
        }
        outcome
    }

    /// For work that is done on a script's behalf.
    pub(crate) fn add_steps(&self, steps: usize) -> Result<(), String> {
        let mut reading = self.lock();
        reading.used.steps += steps as u64;
        reading.check()
    }

    pub(crate) fn add_effects(&self, effects: usize) -> Result<(), String> {
        let mut reading = self.lock();
        reading.used.effects += effects as u64;
        reading.check()
    }

    fn lock(&self) -> MutexGuard<'_, Reading> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reading {
    fn check(&mut self) -> Result<(), String> {
        let Self { limit, used, overrun, .. } = self;
        if used.steps > limit.steps {
            overrun.get_or_insert_with(|| format!("it took more than {} steps: is this loop endless?", limit.steps));
        } else if used.effects > limit.effects {
            overrun.get_or_insert_with(|| format!("it caused more than {} effects", limit.effects));
        }
        overrun.clone().map_or(Ok(()), Err)
    }
}

fn processor_time() -> Duration {
    ThreadTime::now().as_duration()
}

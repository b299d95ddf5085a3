//! Time on the client: its estimate of the server's tick, and the interpolation of other characters just behind it.

use std::collections::VecDeque;

use bandolier::{Tick, Ticks};
use glam::Vec3;

/// Ticks of disagreement with the server past which a clock jumps instead of drifting.
const CLOCK_JUMP: f64 = 25.0;
/// Ticks between two of the server's datagrams.
const USUAL_GAP: f64 = 2.0;
/// Ticks by which a character is shown later than the gap between its poses requires, to ride out jitter and a loss.
const MARGIN: f64 = 3.0;
const MAX_SAMPLES: usize = 32;

/// The newest tick of which news is arriving. It runs at the client's rate, and slips by a tick when they disagree.
#[derive(Debug, Default)]
pub(super) struct ServerClock {
    pub(super) now: Tick,
    drift: f64,
}

impl ServerClock {
    pub(super) fn observe(&mut self, tick: Tick) {
        let error = tick.0 as f64 - self.now.0 as f64;
        if error.abs() > CLOCK_JUMP {
            *self = Self { now: tick, drift: 0.0 };
        } else {
            self.drift += (error - self.drift) * 0.1;
        }
    }

    pub(super) fn advance(&mut self) {
        let slip = self.drift.trunc().clamp(-1.0, 1.0);
        self.drift -= slip;
        self.now = self.now + Ticks((1.0 + slip) as u32);
    }
}

#[derive(Clone, Copy, Debug)]
struct Sample {
    tick: f64,
    position: Vec3,
    aim: Vec3,
}

/// One character's recent poses. Each has its own delay, because a distant one in a crowd is sent less often.
#[derive(Debug)]
pub(super) struct Playback {
    /// The last one stays after it has been played.
    samples: VecDeque<Sample>,
    newest: Tick,
    time: f64,
    gap: f64,
    resting: bool,
}

impl Playback {
    pub(super) fn new(tick: Tick, position: Vec3, aim: Vec3) -> Self {
        let sample = Sample { tick: tick.0 as f64, position, aim };
        Self { samples: [sample].into(), newest: tick, time: sample.tick, gap: USUAL_GAP, resting: true }
    }

    /// Adds a pose, unless a newer one has overtaken it. `settled` says that no more follow for now.
    pub(super) fn push(&mut self, tick: Tick, position: Vec3, aim: Vec3, settled: bool) {
        if tick < self.newest || (tick == self.newest && !settled) {
            return;
        }
        let sample = Sample { tick: tick.0 as f64, position, aim };
        if let Some(&last) = self.samples.back().filter(|_| self.resting) {
            // It stood there until a moment ago, and didn't creep from there ever since.
            self.samples.push_back(Sample { tick: last.tick.max(sample.tick - self.gap), ..last });
        } else if !settled {
            self.gap += (f64::from((tick - self.newest).0).min(CLOCK_JUMP) - self.gap) * 0.25;
        }
        self.samples.push_back(sample);
        self.samples.drain(..self.samples.len().saturating_sub(MAX_SAMPLES));
        (self.newest, self.resting) = (tick, settled);
    }

    /// Plays one tick. Returns the position and aim, unless it has nothing new to show.
    pub(super) fn advance(&mut self, now: Tick) -> Option<(Vec3, Vec3)> {
        let lag = now.0 as f64 - self.gap - MARGIN - (self.time + 1.0);
        self.time += 1.0 + if lag.abs() > 2.0 * CLOCK_JUMP { lag } else { (lag * 0.1).clamp(-0.5, 0.5) };
        self.samples.get(1)?;
        while self.samples.get(1).is_some_and(|next| next.tick <= self.time) {
            self.samples.pop_front();
        }
        let from = self.samples[0];
        let Some(to) = self.samples.get(1).filter(|to| to.tick > from.tick) else {
            return Some((from.position, from.aim));
        };
        let share = ((self.time - from.tick) / (to.tick - from.tick)).clamp(0.0, 1.0) as f32;
        Some((from.position.lerp(to.position, share), from.aim.lerp(to.aim, share).normalize_or(to.aim)))
    }
}

/// What is left of a correction after one more tick. It is a tenth of itself within a quarter of a second.
pub(super) fn fade(error: Vec3) -> Vec3 {
    if error.length_squared() < 1e-6 { Vec3::ZERO } else { error * 0.82 }
}

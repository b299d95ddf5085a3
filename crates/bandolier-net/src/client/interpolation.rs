//! Interpolation: showing other bodies smoothly from poses that come every second tick, late, or not at all.
//!
//! The client keeps an estimate of the server's tick, and shows each body a few ticks behind that, so that there is
//! usually a pose on each side to blend between. When the next one is missing, the body is extrapolated along the ground
//! for a short while. If that guess turns out wrong, the difference fades out instead of showing as a jump.

use std::collections::VecDeque;

use bandolier::{Tick, Ticks};
use glam::{Quat, Vec3};

/// Ticks of disagreement with the server past which a clock jumps instead of drifting.
const CLOCK_JUMP: f64 = 25.0;
/// Ticks between two of the server's datagrams.
const USUAL_GAP: f64 = 2.0;
/// Ticks by which a character is shown later than the gap between its poses requires, to ride out jitter and a loss.
const MARGIN: f64 = 3.0;
/// The longest gap that is allowed for, in ticks. At the default budget it is that of a crowd of about 500.
const MAX_GAP: f64 = 60.0;
const MAX_SAMPLES: usize = 32;
/// Ticks for which a body is extrapolated past its last pose. In a crowd, poses can be that far apart.
const MAX_EXTRAPOLATION: f64 = 40.0;
/// Ticks for which any body is extrapolated past the last snapshot, so that all stop when the link does.
const MAX_PAST_SNAPSHOT: f64 = 6.0;
/// Metres a tick of a brisk walk. Another character's correction fades no faster, so that it passes for walking.
const STRIDE: f32 = 0.1;
/// Metres a tick beyond which a character was put somewhere else, and did not travel there.
const TOP_SPEED: f32 = 3.0;
/// Metres of correction beyond which a character is simply put right, as after a respawn.
const TELEPORT: f32 = 8.0;

/// The tick of the snapshots that are arriving now. It runs at the client's rate, and slips by a tick when they disagree.
#[derive(Debug, Default)]
pub(super) struct ServerClock {
    pub(super) now: Tick,
    /// The tick of the newest datagram.
    latest_snapshot: Tick,
    drift: f64,
}

impl ServerClock {
    pub(super) fn set(&mut self, tick: Tick) {
        *self = Self { now: tick, latest_snapshot: tick, drift: 0.0 };
    }

    pub(super) fn observe(&mut self, tick: Tick) {
        self.latest_snapshot = tick;
        let error = tick.0 as f64 - self.now.0 as f64;
        if error.abs() > CLOCK_JUMP {
            self.set(tick);
        } else {
            self.drift += (error - self.drift) * 0.1;
        }
    }

    /// The tick at which a character is shown whose poses all come, as those of the nearest do.
    pub(super) fn usual_shown(&self) -> f64 {
        self.now.0 as f64 - USUAL_GAP - MARGIN
    }

    pub(super) fn advance(&mut self) {
        let slip = self.drift.trunc().clamp(-1.0, 1.0);
        self.drift -= slip;
        self.now = self.now + Ticks((1.0 + slip) as u32);
    }
}

/// Which way a body faces: a character's aim, or any other body's rotation.
pub(super) trait Facing: Copy {
    fn blend(self, to: Self, share: f32) -> Self;
}

impl Facing for Vec3 {
    fn blend(self, to: Self, share: f32) -> Self {
        self.lerp(to, share).normalize_or(to)
    }
}

impl Facing for Quat {
    fn blend(self, to: Self, share: f32) -> Self {
        self.slerp(to, share).normalize()
    }
}

#[derive(Clone, Copy, Debug)]
struct Sample<F> {
    tick: f64,
    position: Vec3,
    facing: F,
}

/// One body's recent poses. Each has its own delay, because a distant one in a crowd is sent less often.
#[derive(Debug)]
pub(super) struct Interpolator<F> {
    /// Never empty: the last one stays after it has been played.
    samples: VecDeque<Sample<F>>,
    newest: Tick,
    time: f64,
    /// The time beyond which it isn't extrapolated.
    horizon: f64,
    /// The smoothed ticks between its poses.
    gap: f64,
    /// Metres a tick along the ground, between the last two poses.
    velocity: Vec3,
    /// How far a wrong guess has left it from its path.
    error: Vec3,
    resting: bool,
}

impl<F: Facing> Interpolator<F> {
    pub(super) fn new(tick: Tick, position: Vec3, facing: F) -> Self {
        let (time, velocity, error) = (tick.0 as f64, Vec3::ZERO, Vec3::ZERO);
        let samples = [Sample { tick: time, position, facing }].into();
        Self { samples, newest: tick, time, horizon: time, gap: USUAL_GAP, velocity, error, resting: true }
    }

    /// For a body that was at rest here until it set off, just before the pose of `tick`.
    pub(super) fn setting_off(tick: Tick, position: Vec3, facing: F) -> Self {
        Self::new(Tick(tick.0.saturating_sub((USUAL_GAP + MARGIN) as u64)), position, facing)
    }

    /// Whether the server has said that it has stopped.
    pub(super) fn is_resting(&self) -> bool {
        self.resting
    }

    /// The server's tick that is on show, unless it stands still and any would do.
    pub(super) fn shown(&self) -> Option<f64> {
        (self.samples.len() > 1 || self.velocity != Vec3::ZERO).then_some(self.time)
    }

    /// Adds a pose, unless a newer one has overtaken it. `settled` says that no more follow for now.
    pub(super) fn push(&mut self, tick: Tick, position: Vec3, facing: F, settled: bool) {
        if tick < self.newest || (tick == self.newest && !settled) {
            return;
        }
        let (shown, _) = self.pose();
        let (last, sample) = (self.samples[self.samples.len() - 1], Sample { tick: tick.0 as f64, position, facing });
        self.velocity = Vec3::ZERO;
        if self.resting {
            // Its last pose may be minutes old. Assume that it stood there until just before it had to set off.
            let walk = f64::from(last.position.distance(position) / STRIDE).min(MAX_GAP).max(self.gap);
            self.samples.push_back(Sample { tick: last.tick.max(sample.tick - walk), ..last });
        } else if !settled {
            self.gap += ((sample.tick - last.tick).min(MAX_GAP) - self.gap) * 0.25;
            self.velocity = last.velocity_to(&sample).unwrap_or_default().with_y(0.0);
        }
        self.samples.push_back(sample);
        self.samples.drain(..self.samples.len().saturating_sub(MAX_SAMPLES));
        (self.newest, self.resting) = (tick, settled);
        self.error = add_error(self.error, shown - self.pose().0);
    }

    /// Plays one tick. Returns the position and facing, unless it has nothing new to show.
    pub(super) fn advance(&mut self, clock: &ServerClock) -> Option<(Vec3, F)> {
        let lag = clock.now.0 as f64 - self.gap - MARGIN - (self.time + 1.0);
        self.time += 1.0 + if lag.abs() > MAX_GAP { lag } else { (lag * 0.1).clamp(-0.5, 0.5) };
        self.horizon = clock.latest_snapshot.0 as f64 + MAX_PAST_SNAPSHOT;
        if self.samples.len() == 1 && self.velocity == Vec3::ZERO && self.error == Vec3::ZERO {
            return None;
        }
        while self.samples.get(1).is_some_and(|next| next.tick <= self.time) {
            self.samples.pop_front();
        }
        self.error = self.error.move_towards(fade(self.error), STRIDE);
        let (position, facing) = self.pose();
        Some((position + self.error, facing))
    }

    fn pose(&self) -> (Vec3, F) {
        let next = self.samples.partition_point(|sample| sample.tick <= self.time).max(1);
        let from = self.samples[next - 1];
        match self.samples.get(next) {
            Some(to) if from.velocity_to(to).is_some() => {
                let share = ((self.time - from.tick) / (to.tick - from.tick)).clamp(0.0, 1.0) as f32;
                (from.position.lerp(to.position, share), from.facing.blend(to.facing, share))
            }
            Some(_) => (from.position, from.facing),
            None => {
                let extrapolated = (self.time.min(self.horizon) - from.tick).clamp(0.0, MAX_EXTRAPOLATION);
                (from.position + self.velocity * extrapolated as f32, from.facing)
            }
        }
    }
}

impl<F> Sample<F> {
    /// Metres a tick, unless nothing could have travelled so fast.
    fn velocity_to(&self, later: &Self) -> Option<Vec3> {
        Some((later.position - self.position) / (later.tick - self.tick) as f32).filter(|it| it.length() <= TOP_SPEED)
    }
}

/// Adds a jump to the offset that is fading out. One that is too large to hide is dropped.
pub(super) fn add_error(error: Vec3, jump: Vec3) -> Vec3 {
    let total = error + jump;
    if total.length() < TELEPORT { total } else { Vec3::ZERO }
}

/// What is left of a correction after one more tick. It is a tenth of itself within a quarter of a second.
pub(super) fn fade(error: Vec3) -> Vec3 {
    if error.length_squared() < 1e-6 { Vec3::ZERO } else { error * 0.82 }
}

//! A path through time, kept as the few points that straight lines between them need.

use bandolier::{Tick, Vec3};
use serde::{Serialize, Serializer};

/// Positions by tick. Read between its points, it is within the tolerance, on each axis, of every position given.
pub(super) struct Track {
    kept: Vec<(Tick, Vec3)>,
    latest: (Tick, Vec3),
    /// The least and greatest velocity, per tick, of a line from the last kept point that passes all since.
    velocities: (Vec3, Vec3),
}

const ANY_VELOCITY: (Vec3, Vec3) = (Vec3::NEG_INFINITY, Vec3::INFINITY);

impl Track {
    pub(super) fn new(tick: Tick, at: Vec3) -> Self {
        Self { kept: vec![(tick, at)], latest: (tick, at), velocities: ANY_VELOCITY }
    }

    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    /// Adds a position. Through the ticks that were skipped, it stood still.
    pub(super) fn visit(&mut self, tick: Tick, at: Vec3, tolerance: f32) {
        if at != self.latest.1 {
            self.extend(Tick(tick.0.saturating_sub(1)), self.latest.1, tolerance);
            self.extend(tick, at, tolerance);
        }
    }

    /// Drops the points that a greater tolerance makes needless.
    pub(super) fn coarsen(&mut self, tolerance: f32) {
        let (tick, at) = self.kept[0];
        let finer = std::mem::replace(self, Self::new(tick, at));
        finer.points().for_each(|(tick, at)| self.extend(tick, at, tolerance));
    }

    fn extend(&mut self, tick: Tick, at: Vec3, tolerance: f32) {
        if tick <= self.latest.0 {
            return;
        }
        let velocity_from = |(start, from): (Tick, Vec3)| {
            let ticks = (tick - start).0 as f32;
            ((at - from) / ticks, tolerance / ticks)
        };
        let (mut velocity, mut slack) = velocity_from(self.kept[self.kept.len() - 1]);
        if velocity.clamp(self.velocities.0, self.velocities.1) != velocity {
            self.kept.push(self.latest);
            self.velocities = ANY_VELOCITY;
            (velocity, slack) = velocity_from(self.latest);
        }
        self.velocities = (self.velocities.0.max(velocity - slack), self.velocities.1.min(velocity + slack));
        self.latest = (tick, at);
    }

    fn points(&self) -> impl Iterator<Item = (Tick, Vec3)> {
        self.kept.iter().copied().chain(Some(self.latest).filter(|latest| Some(latest) != self.kept.last()))
    }
}

/// As `[[tick, x, y, z], ...]`, in centimetres.
impl Serialize for Track {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.points().map(|(tick, at)| {
            let [x, y, z] = at.to_array().map(super::centimetres);
            (tick, x, y, z)
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stands, walks a curve, stands, and jumps aside.
    fn position(tick: u16) -> Vec3 {
        let angle = f32::from(tick.clamp(100, 400)) / 60.0;
        Vec3::new(angle.cos(), 0.0, angle.sin()) * 5.0 + if tick > 700 { Vec3::X * 30.0 } else { Vec3::ZERO }
    }

    fn worst_error(track: &Track) -> f32 {
        let points: Vec<_> = track.points().collect();
        let error = |tick: u16| {
            let now = Tick(tick.into());
            let shown = points.windows(2).find(|pair| now <= pair[1].0).map_or(track.latest.1, |pair| {
                pair[0].1.lerp(pair[1].1, (now - pair[0].0).0 as f32 / (pair[1].0 - pair[0].0).0 as f32)
            });
            (shown - position(tick)).abs().max_element()
        };
        (0..1000).map(error).fold(0.0, f32::max)
    }

    #[test]
    fn few_points_stay_within_the_tolerance() {
        let mut track = Track::new(Tick(0), position(0));
        (1..1000).for_each(|tick| track.visit(Tick(tick.into()), position(tick), 0.02));
        assert!(track.len() < 40 && worst_error(&track) < 0.0201, "{} {}", track.len(), worst_error(&track));
        track.coarsen(0.5);
        assert!(track.len() < 12 && worst_error(&track) < 0.5201, "{} {}", track.len(), worst_error(&track));
    }
}

//! A thrower on bare ground, and what becomes of their throws.

use std::sync::Arc;

use bandolier::items::{Catalog, ItemId, Payload, ThrowableDef};
use bandolier::{Account, BodyId, Command, Geometry, Hit, PlayerId, Pose, Rules, Sweep, Swing, Target, Ticks, Vec3};
use bandolier_world::{Game, World};
use serde::Serialize;

use crate::numbers::rounded;

/// How long [`Engine::trajectory`](bandolier::Engine::trajectory) follows a projectile that never stops.
const LONGEST_FLIGHT_SECONDS: f64 = 180.0;

pub(super) struct Field<'a> {
    game: Game,
    thrower: PlayerId,
    item: ItemId,
    def: &'a ThrowableDef,
    swing: Swing,
}

pub(super) struct Throw {
    pub(super) pitch: f64,
    /// The point of release, and then one for each tick.
    pub(super) path: Vec<Vec3>,
    pub(super) peak: Moment,
    pub(super) first_impact: Option<Moment>,
    pub(super) end: Moment,
    pub(super) ending: Ending,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Moment {
    /// Since the release.
    pub(super) seconds: f64,
    pub(super) at: Vec3,
}

/// Why a path ends.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Rest,
    Stuck,
    Impact,
    Fuse,
    LeftWorld,
    StillMoving,
}

impl Ending {
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Rest => "Comes to rest",
            Self::Stuck => "Sticks",
            Self::Impact => "Goes off",
            Self::Fuse => "Fuse ends",
            Self::LeftWorld => "Leaves the world",
            Self::StillMoving => "Still moving",
        }
    }
}

impl<'a> Field<'a> {
    pub(super) fn new(
        catalog: Arc<Catalog>,
        rules: Rules,
        (item, def): (ItemId, &'a ThrowableDef),
        swing: Swing,
        olympic: bool,
    ) -> Self {
        let mut game = Game::new(catalog, rules);
        let thrower = game.join(Account::named("thrower"), "thrower");
        game.engine.edit_profile(thrower, |profile| profile.olympic = olympic);
        Self { game, thrower, item, def, swing }
    }

    /// The whole number of degrees at which the path ends farthest away. Of several, the lowest.
    pub(super) fn farthest_pitch(&mut self) -> f64 {
        let reaches =
            (0..=90).rev().map(f64::from).map(|pitch| (pitch, self.path(pitch).last().map_or(0.0, |it| it.x)));
        reaches.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(pitch, _)| pitch)
    }

    pub(super) fn throw(&mut self, pitch: f64) -> Throw {
        let path = self.path(pitch);
        let moment = |index: usize| Moment { seconds: seconds_at(index), at: path[index] };
        let highest = (0..path.len()).rev().max_by(|&a, &b| path[a].y.total_cmp(&path[b].y)).unwrap_or(0);
        let (peak, end) = (moment(highest), moment(path.len() - 1));
        let first_impact = self.first_impact(&path);
        let ending = self.ending(end, first_impact.is_some());
        Throw { pitch, path, peak, first_impact, end, ending }
    }

    fn path(&mut self, pitch: f64) -> Vec<Vec3> {
        let (up, ahead) = libm::sincos(pitch.to_radians());
        self.game.submit(self.thrower, Command::Aim(Vec3::new(ahead as f32, up as f32, 0.0)));
        self.game.tick();
        self.game.engine.trajectory(self.thrower, self.item, self.swing, &self.game.world)
    }

    /// A bounce falls between two points of the path: on the step where it parts from the same throw over no ground.
    fn first_impact(&self, path: &[Vec3]) -> Option<Moment> {
        let free = self.game.engine.trajectory(self.thrower, self.item, self.swing, &Void(&self.game.world));
        let index = path.iter().zip(&free).position(|(real, free)| real != free)?;
        let (from, to) = (path[index.saturating_sub(1)], free[index]);
        let share = if from.y > to.y { (from.y - self.def.ballistics.radius) / (from.y - to.y) } else { 0.0 };
        Some(Moment { seconds: seconds_at(index), at: from.lerp(to, share.clamp(0.0, 1.0)) })
    }

    fn ending(&self, end: Moment, has_landed: bool) -> Ending {
        let def = self.def;
        if end.at.abs().max_element() > self.game.engine.rules().world_extent {
            Ending::LeftWorld
        } else if has_landed && def.impact && !matches!(def.payload, Payload::Distraction { .. }) {
            Ending::Impact
        } else if has_landed && def.sticky {
            Ending::Stuck
        } else if def.fuse.is_some_and(|fuse| end.seconds > rounded(fuse.seconds(), 3)) {
            Ending::Fuse
        } else if end.seconds > LONGEST_FLIGHT_SECONDS {
            Ending::StillMoving
        } else {
            Ending::Rest
        }
    }
}

/// A projectile takes its first step on the tick of its release, so the first two points share a time.
fn seconds_at(index: usize) -> f64 {
    rounded(Ticks(index.saturating_sub(1) as u32).seconds(), 2)
}

/// A world's bodies with nothing to hit.
struct Void<'a>(&'a World);

impl Geometry for Void<'_> {
    fn sweep(&self, _: &Sweep<'_>) -> Option<Hit> {
        None
    }

    fn targets_within(&self, _: Vec3, _: f32, _: &mut Vec<Target>) {}

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.0.pose(body)
    }
}

//! Steering a scripted player.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Steer;

/// Metres from a goal at which a walker starts to slow down, so as not to overshoot.
const SLOWING: f32 = 0.5;
/// Metres from a goal at which a walker has arrived.
const ARRIVED: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Course {
    #[default]
    Still,
    To(Vec2),
    Along(Vec2),
}

#[derive(Debug, Default)]
pub(super) struct Legs {
    pub(super) course: Course,
    pub(super) sprint: bool,
    pub(super) jump: bool,
    last: Steer,
    was_at_goal: bool,
}

impl Legs {
    /// This tick's orders, if they differ from the last.
    pub(super) fn change(&mut self, feet: impl FnOnce() -> Vec3) -> Option<Steer> {
        let direction = match self.course {
            Course::Still => None,
            Course::Along(direction) => Some(direction),
            Course::To(goal) => {
                // Two ticks running, or one who flies over the goal would count as there.
                let left = goal - feet().xz();
                let was_at_goal = std::mem::replace(&mut self.was_at_goal, left.length() < ARRIVED);
                (!(was_at_goal && self.was_at_goal)).then_some(left / SLOWING)
            }
        };
        if direction.is_none() {
            self.course = Course::Still;
        }
        let steer = direction.map_or(Steer::default(), |direction| Steer::walk(direction).sprinting(self.sprint));
        let steer = steer.jumping(std::mem::take(&mut self.jump));
        (std::mem::replace(&mut self.last, steer) != steer).then_some(steer)
    }
}

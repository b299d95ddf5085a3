//! Prediction and reconciliation: how the player's own actions show at once, and end up as the server decides.
//!
//! **Prediction.** On each tick the client puts its inputs into a numbered frame, sends it, and runs it straight away
//! with the server's own code. So the player's body and hand are a round trip ahead of the server's last word. Frames
//! are kept, each with the motion that it led to.
//!
//! **Reconciliation.** Everything from the server says how many frames it had applied, which names the moment in the
//! client's past that it describes. The client rewinds to that state and replays the frames after it, arriving at the
//! present again. If it had predicted rightly, nothing visible changes.
//!
//! The body and the hand are reconciled separately, because they arrive separately:
//!
//! - The body's motion is in every snapshot. If it equals what was predicted for that frame, there is nothing to replay.
//!   Otherwise the body jumps to the right place, and is drawn with an offset that fades, so the camera doesn't.
//! - The hand comes in a reliable update when it changes. The [`Predictor`] replays it, and sees to it that events which
//!   are found again are not reported again.
//!
//! Damage, death and inventories are never predicted. Nor are other bodies, which are shown a little in the past: see
//! [`interpolation`](super::interpolation).

use bandolier::predict::{OwnerUpdate, Predictor};
use bandolier::{BodyId, Hand};
use glam::Vec3;

use super::Session;
use super::interpolation::add_error;
use crate::Replica;
use crate::wire::inputs::{Sequence, holds_own_useable};
use crate::wire::messages::UpdateHeader;

impl<R: Replica> Session<R> {
    /// Makes this tick's frame and runs it: the body first and the hand second, as on the server.
    pub(super) fn predict_frame(&mut self, body: Option<BodyId>) {
        let speed = speed_of(&self.predictor);
        let Some(frame) = self.frames.push(self.own.steer, speed, self.shown_tick()) else { return };
        let world = &mut self.mirror.world;
        if let (Some(motion), Some(body)) = (&mut self.own.motion, body) {
            if let Some(speed) = speed {
                world.predict(motion, frame.steer, speed);
            }
            world.set_motion(body, *motion);
        }
        frame.motion = self.own.motion;
        self.predictor.step(frame.commands(), world);
        self.projectiles.predict_thrown(&self.predictor, world);
        self.pending_events.extend(self.predictor.take_events());
    }

    /// The server's tick at which the player sees whom they aim at, for the server to compensate their lag.
    fn shown_tick(&self) -> Option<f64> {
        self.link.tick?;
        let player = self.predictor.predicted();
        let aimed_at = || {
            let body = player.body().filter(|_| holds_own_useable(player, self.catalog()))?;
            self.mirror.shown_along(self.world().eye(body)?, player.aim(), body)
        };
        Some(aimed_at().unwrap_or(self.clock.usual_shown()))
    }

    /// Removes throws that the latest replay didn't make, unless the swing is still under way and may just be late.
    pub(super) fn drop_mispredicted_throws(&mut self) {
        if !self.hand().is_some_and(Hand::may_yet_throw) {
            self.projectiles.drop_stale();
        }
    }

    /// Rewinds the hand to the server's state, and replays the frames that the server had not applied.
    pub(super) fn reconcile_hand(&mut self, update: OwnerUpdate, header: UpdateHeader) {
        self.predictor.confirm(header.tick, update);
        self.projectiles.mark_stale();
        let (body, world) = (self.player().body(), &mut self.mirror.world);
        for frame in self.frames.since_mut(header.applied) {
            let speed = speed_of(&self.predictor);
            if frame.speed != speed {
                frame.speed = speed;
                self.own.is_stale = true;
            }
            // A throw starts from where the body was on that frame.
            if let (Some(body), Some(motion)) = (body, frame.motion) {
                world.set_motion(body, motion);
            }
            self.predictor.step(frame.commands(), world);
            self.projectiles.predict_thrown(&self.predictor, world);
        }
        self.pending_events.extend(self.predictor.take_events());
        self.drop_mispredicted_throws();
    }

    /// Does the same for the body, unless the server has it where it was predicted.
    pub(super) fn reconcile_motion(&mut self, mut motion: R::Motion, applied: Sequence) {
        let predicted = self.frames.before(applied).and_then(|frame| frame.motion.replace(motion));
        if !std::mem::take(&mut self.own.is_stale) && predicted == Some(motion) {
            return;
        }
        for frame in self.frames.since_mut(applied) {
            if let Some(speed) = frame.speed {
                self.mirror.world.predict(&mut motion, frame.steer, speed);
            }
            frame.motion = Some(motion);
        }
        if let Some(shown) = self.own.motion.replace(motion) {
            let jump = R::position(&shown) - R::position(&motion);
            if jump != Vec3::ZERO {
                self.stats.corrections += 1;
            }
            self.own.error = add_error(self.own.error, jump);
        }
        self.restore_own_motion();
    }

    /// Puts the player's body back in the present, after an update or a replay has moved it to where it used to be.
    pub(super) fn restore_own_motion(&mut self) {
        if let Some((body, motion)) = self.player().body().zip(self.own.motion) {
            self.mirror.world.set_motion(body, motion);
        }
    }
}

/// What scales the player's speed in the next frame; `None` if they are dead and don't move.
fn speed_of(predictor: &Predictor) -> Option<f32> {
    let player = predictor.predicted();
    player.is_alive().then(|| player.speed_multiplier(predictor.engine().catalog()))
}

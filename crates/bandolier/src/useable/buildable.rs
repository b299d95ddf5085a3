//! Placing a held charge or other buildable. The spot is chosen at the press and checked again when the use ends.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::engine::Turn;
use crate::items::BuildableDef;
use crate::{Action, Attempt, BodyId, Button, Event, Placed, Pose, Refusal, Sweep, Tick};

/// Metres to either side of the surface over which it is looked for again.
const SURFACE_PROBE: f32 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Placing { spot: Spot, ends_at: Tick },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spot {
    surface: BodyId,
    point: Vec3,
    normal: Vec3,
    center: Vec3,
    yaw: f32,
}

pub(super) fn press(turn: &mut Turn<'_>, button: Button) -> Result<(), Refusal> {
    let def = turn.held_def().buildable().filter(|_| button == Button::Primary).ok_or(Refusal::NoSuchAction)?;
    turn.check_outside_safe_zone(turn.feet)?;
    let (eye, aim) = (turn.eye()?, turn.player.aim());
    let hit = turn.scene.bodies.cast(turn.host, Sweep::ray(eye, aim, def.reach)).ok_or(Refusal::NoSurface)?;

    let (point, yaw) = (eye + aim * hit.distance, Pose::yaw_of(aim));
    // A box stands on the surface; a charge is as close to it as its file says, because that decides its damage.
    let half_depth = (Pose::upright(Vec3::ZERO, yaw).local_point(hit.normal).abs() * def.size).element_sum() / 2.0;
    let center = point + hit.normal * if def.charge().is_some() { def.offset } else { half_depth };
    let spot = Spot { surface: hit.body, point, normal: hit.normal, center, yaw };
    spot.check_free(turn, def)?;
    turn.attempt(Attempt::Place { item: turn.hand().item, at: center, yaw })?;

    turn.start_use(super::Stage::Buildable(Stage::Placing { spot, ends_at: turn.after_use_percent(100) }));
    turn.make_use_noise();
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        (self != Self::Idle).then_some(Action::Place)
    }

    pub(super) fn tick(self, turn: &mut Turn<'_>) {
        let Self::Placing { spot, ends_at } = self else { return };
        if turn.now < ends_at {
            return;
        }
        match spot.place(turn) {
            Ok(()) => {
                turn.end_use();
                turn.draw_next();
            }
            Err(reason) => turn.abandon_use(reason),
        }
    }
}

impl Spot {
    fn check_free(&self, turn: &Turn<'_>, def: &BuildableDef) -> Result<(), Refusal> {
        turn.check_outside_safe_zone(self.center)?;
        if def.charge().is_none() && turn.has_character_in(Pose::upright(self.center, self.yaw), def.size) {
            return Err(Refusal::Obstructed);
        }
        Ok(())
    }

    fn place(&self, turn: &mut Turn<'_>) -> Result<(), Refusal> {
        let def = turn.held_def().buildable().ok_or(Refusal::NoSuchAction)?;
        let probe = Sweep::ray(self.point + self.normal * SURFACE_PROBE, -self.normal, 2.0 * SURFACE_PROBE);
        let others = |body, _| body != self.surface;
        if turn.scene.bodies.is_gone(self.surface) || turn.host.sweep(&probe.ignoring(&others)).is_none() {
            return Err(Refusal::NoSurface);
        }
        turn.check_outside_safe_zone(turn.feet)?;
        self.check_free(turn, def)?;

        let item = turn.take_one_held().ok_or(Refusal::NotCarried)?;
        let player = Some(turn.player.id);
        let placed = Placed::new(item, self.center, self.yaw).owned_by(player, turn.player.profile().group);
        let body = turn.host.place(&placed, def);
        turn.emit(Event::Placed { player, item: placed.item.id, body, at: self.center });
        turn.scene.add_placed(body, placed, def);
        Ok(())
    }
}

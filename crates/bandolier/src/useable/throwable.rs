//! Throwing: the swing, the release part-way through it, and the follow-through.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::engine::Turn;
use crate::flight::{Airspace, SKIN};
use crate::items::ThrowableDef;
use crate::{
    Action, Attempt, Button, DestroyReason, Event, Flight, Player, Projectile, ProjectileId, Refusal, Rules, Sweep,
    TICK_SECONDS, Tick,
};

/// How hard a throw is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Swing {
    /// The primary button.
    Strong,
    /// The secondary button.
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Swinging { swing: Swing, release_at: Tick, ends_at: Tick },
    Released { swing: Swing, ends_at: Tick },
}

pub(super) fn press(turn: &mut Turn<'_>, button: Button) -> Result<(), Refusal> {
    turn.held_def().throwable().ok_or(Refusal::NoSuchAction)?;
    turn.check_outside_safe_zone(turn.feet)?;
    let swing = if button == Button::Primary { Swing::Strong } else { Swing::Weak };
    turn.attempt(Attempt::Throw { item: turn.hand().item, swing })?;
    let release_at = turn.after_use_percent(turn.setup.rules.release_percent);
    let ends_at = turn.after_use_percent(100);
    turn.start_use(super::Stage::Throwable(Stage::Swinging { swing, release_at, ends_at }));
    turn.make_use_noise();
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Idle => None,
            Self::Swinging { swing, .. } | Self::Released { swing, .. } => Some(Action::Swing(swing)),
        }
    }

    pub(super) fn tick(self, turn: &mut Turn<'_>) {
        match self {
            Self::Swinging { swing, release_at, ends_at } if turn.now >= release_at => match release(turn, swing) {
                Ok(()) => {
                    let released = Self::Released { swing, ends_at };
                    turn.set_stage(super::Stage::Throwable(released));
                    released.tick(turn);
                }
                Err(reason) => turn.abandon_use(reason),
            },
            Self::Released { ends_at, .. } if turn.now >= ends_at => {
                turn.end_use();
                turn.draw_next();
            }
            _ => {}
        }
    }
}

fn release(turn: &mut Turn<'_>, swing: Swing) -> Result<(), Refusal> {
    // The thrower may have walked into a zone since the press.
    turn.check_outside_safe_zone(turn.feet)?;
    let def = turn.held_def().throwable().ok_or(Refusal::NoSuchAction)?;
    let eye = turn.eye()?;
    let item = turn.take_one_held().ok_or(Refusal::NotCarried)?.id;
    let (rules, body) = (&turn.setup.rules, turn.body);
    let ignores = |other, kind| other == body || turn.scene.bodies.is_intangible(other, kind);
    let air = Airspace { geometry: turn.host, gravity: rules.gravity, ignores: &ignores };
    let flight = first_flight(turn.player, eye, def, swing, rules, &air);

    let status = &mut turn.player.status;
    let id = ProjectileId { thrower: turn.player.id, serial: status.tally.throws };
    status.tally.throws = id.serial.wrapping_add(1);
    let mut projectile = Projectile {
        thrower_body: Some(body),
        blast: def.blast().and_then(|blast| status.profile.throw.apply(blast)).map(Box::new),
        ragdoll: status.profile.ragdoll,
        ..Projectile::new(id, item, flight, turn.now, def.fuse.map(|fuse| turn.now + fuse.timer()))
    };
    turn.with_hooks(|hooks, thrower, view| hooks.projectile_spawned(thrower, &mut projectile, view));
    (projectile.id, projectile.item) = (id, item);
    projectile.make_blast_finite();
    if !projectile.flight.is_valid() {
        projectile.flight = flight;
    }

    turn.emit(Event::thrown(&projectile));
    turn.destroy(item, 1, DestroyReason::Thrown);
    turn.scene.add_projectile(projectile, turn.setup, turn.now);
    Ok(())
}

/// Where a throw starts, which is never inside or beyond a solid, and how fast.
pub(crate) fn first_flight(
    thrower: &Player,
    eye: Vec3,
    def: &ThrowableDef,
    swing: Swing,
    rules: &Rules,
    air: &Airspace<'_>,
) -> Flight {
    let aim = thrower.aim();
    let wall = air.geometry.sweep(&Sweep::ray(eye, aim, rules.wall_check).ignoring(air.ignores));
    let ahead = wall.map_or(rules.wall_check, |hit| hit.distance) - rules.wall_gap;
    // Close to a wall the start lies behind the eye, where there may be another.
    let towards = aim * ahead.signum();
    let clear = air.sweep(def, eye, towards, ahead.abs()).map_or(ahead.abs(), |hit| (hit.distance - SKIN).max(0.0));

    let force = if swing == Swing::Strong { def.strong_force } else { def.weak_force };
    let boost = if thrower.profile().olympic { def.boost_multiplier } else { 1.0 };
    let speed = TICK_SECONDS * force * boost / def.mass;
    Flight::free(eye + towards * clear, aim * speed)
}

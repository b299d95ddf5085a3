//! Throwing: the swing, the release part-way through it, and the follow-through.

use serde::{Deserialize, Serialize};

use crate::engine::Turn;
use crate::projectile::{Airspace, first_flight};
use crate::{Action, Attempt, Button, DestroyReason, Event, Projectile, ProjectileId, Refusal, Swing, Tick};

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

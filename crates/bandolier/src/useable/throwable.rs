//! Throwing: the swing, the release part-way through it, and the follow-through.

use serde::{Deserialize, Serialize};

use crate::player::{PlayerContext, WorldEffect};
use crate::projectile::{FlightContext, first_flight};
use crate::{Action, Attempt, Button, DestroyReason, Event, Projectile, ProjectileId, Refusal, Swing, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Swinging { swing: Swing, release_at: Tick, ends_at: Tick },
    Released { swing: Swing, ends_at: Tick },
}

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    cx.held_def().throwable().ok_or(Refusal::NoSuchAction)?;
    cx.check_outside_safe_zone(cx.feet)?;
    let swing = if button == Button::Primary { Swing::Strong } else { Swing::Weak };
    cx.attempt(Attempt::Throw { item: cx.hand().item, swing })?;
    let release_at = cx.after_use_percent(cx.setup.rules.release_percent);
    let ends_at = cx.after_use_percent(100);
    cx.start_use(super::Stage::Throwable(Stage::Swinging { swing, release_at, ends_at }));
    cx.make_use_noise();
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Idle => None,
            Self::Swinging { swing, .. } | Self::Released { swing, .. } => Some(Action::Swing(swing)),
        }
    }

    pub(super) fn tick(self, cx: &mut PlayerContext<'_>) {
        match self {
            Self::Swinging { swing, release_at, ends_at } if cx.now >= release_at => match release(cx, swing) {
                Ok(()) => {
                    let released = Self::Released { swing, ends_at };
                    cx.set_stage(super::Stage::Throwable(released));
                    released.tick(cx);
                }
                Err(reason) => cx.abandon_use(reason),
            },
            Self::Released { ends_at, .. } if cx.now >= ends_at => {
                cx.end_use();
                cx.draw_next();
            }
            _ => {}
        }
    }
}

fn release(cx: &mut PlayerContext<'_>, swing: Swing) -> Result<(), Refusal> {
    // The thrower may have walked into a zone since the press.
    cx.check_outside_safe_zone(cx.feet)?;
    let def = cx.held_def().throwable().ok_or(Refusal::NoSuchAction)?;
    let eye = cx.eye()?;
    let item = cx.take_one_held().ok_or(Refusal::NotCarried)?.id;
    let (rules, body) = (&cx.setup.rules, cx.body);
    let view = cx.view();
    let ignores = |other, kind| other == body || view.scene.bodies.is_intangible(other, kind);
    let air = FlightContext { geometry: view.geometry, gravity: rules.gravity, ignores: &ignores };
    let flight = first_flight(cx.player, eye, def, swing, rules, &air);

    let status = &mut cx.player.status;
    let id = ProjectileId { thrower: cx.player.id, serial: status.counters.throws };
    status.counters.throws = id.serial.wrapping_add(1);
    let mut projectile = Projectile {
        thrower_body: Some(body),
        blast: def.blast().and_then(|blast| status.profile.throw.apply(blast)).map(Box::new),
        ragdoll: status.profile.ragdoll,
        ..Projectile::new(id, item, flight, cx.now, def.fuse.map(|fuse| cx.now + fuse.timer()))
    };
    cx.side.edit_projectile(cx.player, &mut projectile);

    cx.emit(Event::thrown(&projectile));
    cx.destroy(item, 1, DestroyReason::Thrown);
    cx.apply(WorldEffect::Throw(projectile));
    Ok(())
}

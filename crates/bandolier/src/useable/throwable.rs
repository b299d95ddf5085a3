//! Throwing: the swing, the release part-way through it, and the follow-through.
//!
//! A cookable throwable is lit by the press, and swung when the button comes up. Lighting it is its commit point: the
//! item has become a projectile, which the server keeps beside the hand until it is thrown. See `engine/cooking.rs` for
//! what happens if it never is.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::items::{ItemId, ThrowableDef};
use crate::player::{PlayerContext, WorldEffect};
use crate::projectile::{FlightContext, first_flight};
use crate::{Action, Attempt, Button, DestroyReason, Event, Flight, Projectile, ProjectileId, Refusal, Swing, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Cooking { swing: Swing, lit: Lit },
    Swinging { swing: Swing, release_at: Tick, ends_at: Tick, lit: Option<Lit> },
    Released { swing: Swing, ends_at: Tick },
}

/// A projectile whose fuse burns in the hand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Lit {
    pub(crate) id: ProjectileId,
    pub(crate) ends_at: Tick,
}

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    let def = cx.held_def().throwable().ok_or(Refusal::NoSuchAction)?;
    cx.check_outside_safe_zone(cx.feet)?;
    let (item, swing) = (cx.hand().item, if button == Button::Primary { Swing::Strong } else { Swing::Weak });
    cx.attempt(Attempt::Throw { item, swing })?;
    if def.cookable
        && let Some(fuse) = def.fuse
    {
        let at = hand_position(cx.feet, cx.eye()?);
        cx.take_one_held().ok_or(Refusal::NotCarried)?;
        let lit = Lit { id: next_id(cx), ends_at: cx.now + fuse.timer() };
        cx.start_use(super::Stage::Throwable(Stage::Cooking { swing, lit }));
        cx.destroy(&item.into(), 1, DestroyReason::Thrown);
        let projectile = new_projectile(cx, item, def, Flight::free(at, Vec3::ZERO), Some(lit));
        cx.apply(WorldEffect::Light(projectile));
    } else {
        cx.start_use(swinging(cx, swing, None));
    }
    cx.make_use_noise();
    Ok(())
}

/// Where a lit throwable is: in the middle of the chest, so that it is never beyond a wall.
pub(crate) fn hand_position(feet: Vec3, eye: Vec3) -> Vec3 {
    feet.lerp(eye, 0.7)
}

fn swinging(cx: &PlayerContext<'_>, swing: Swing, lit: Option<Lit>) -> super::Stage {
    let (release_at, ends_at) = (cx.after_use_percent(cx.setup.rules.release_percent), cx.after_use_percent(100));
    super::Stage::Throwable(Stage::Swinging { swing, release_at, ends_at, lit })
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Idle => None,
            Self::Cooking { swing, .. } => Some(Action::Cook(swing)),
            Self::Swinging { swing, .. } | Self::Released { swing, .. } => Some(Action::Swing(swing)),
        }
    }

    pub(super) fn lit(self) -> Option<Lit> {
        match self {
            Self::Cooking { lit, .. } => Some(lit),
            Self::Swinging { lit, .. } => lit,
            Self::Idle | Self::Released { .. } => None,
        }
    }

    pub(super) fn held_button(self) -> Option<Button> {
        let Self::Cooking { swing, .. } = self else { return None };
        Some(if swing == Swing::Strong { Button::Primary } else { Button::Secondary })
    }

    pub(super) fn start_swing(self, cx: &mut PlayerContext<'_>) {
        if let Self::Cooking { swing, lit } = self {
            cx.release_into(swinging(cx, swing, Some(lit)));
        }
    }

    pub(super) fn tick(self, cx: &mut PlayerContext<'_>) {
        if self.lit().is_some_and(|lit| cx.now >= lit.ends_at) {
            cx.cancel_use();
            return cx.draw_next();
        }
        match self {
            Self::Swinging { swing, release_at, ends_at, lit } if cx.now >= release_at => match throw(cx, swing, lit) {
                Ok(()) => {
                    let released = Self::Released { swing, ends_at };
                    cx.set_stage(super::Stage::Throwable(released));
                    released.tick(cx);
                }
                Err(reason) => {
                    cx.abandon_use(reason);
                    if lit.is_some() {
                        cx.draw_next();
                    }
                }
            },
            Self::Released { ends_at, .. } if cx.now >= ends_at => {
                cx.end_use();
                cx.draw_next();
            }
            _ => {}
        }
    }
}

fn throw(cx: &mut PlayerContext<'_>, swing: Swing, lit: Option<Lit>) -> Result<(), Refusal> {
    let (item, def) = (cx.hand().item, cx.held_def().throwable().ok_or(Refusal::NoSuchAction)?);
    let flight = start_of_flight(cx, def, swing)?;
    if lit.is_none() {
        cx.take_one_held().ok_or(Refusal::NotCarried)?;
    }
    let projectile = new_projectile(cx, item, def, flight, lit);
    let_fly(cx, projectile);
    if lit.is_none() {
        cx.destroy(&item.into(), 1, DestroyReason::Thrown);
    }
    Ok(())
}

/// Throws any throwable at any velocity, for a game's own useable.
pub(super) fn launch(cx: &mut PlayerContext<'_>, item: ItemId, velocity: Vec3) -> Result<(), Refusal> {
    let def = cx.setup.catalog[item].throwable().ok_or(Refusal::Invalid)?;
    let flight = Flight::free(start_of_flight(cx, def, Swing::Strong)?.position, velocity);
    let projectile = new_projectile(cx, item, def, flight, None);
    let_fly(cx, projectile);
    Ok(())
}

fn start_of_flight(cx: &PlayerContext<'_>, def: &ThrowableDef, swing: Swing) -> Result<Flight, Refusal> {
    // The thrower may have walked into a zone since the press.
    cx.check_outside_safe_zone(cx.feet)?;
    let (rules, view) = (&cx.setup.rules, cx.view());
    let ignores = |other, kind| other == cx.body || view.scene.bodies.is_intangible(other, kind);
    let air = FlightContext { geometry: view.geometry, gravity: rules.gravity, ignores: &ignores };
    Ok(first_flight(cx.player, cx.eye()?, def, swing, rules, &air))
}

fn next_id(cx: &mut PlayerContext<'_>) -> ProjectileId {
    let id = ProjectileId { thrower: cx.player.id, serial: cx.player.status.counters.throws };
    cx.player.status.counters.throws = id.serial.wrapping_add(1);
    cx.mark_changed(crate::Change::Status);
    id
}

fn new_projectile(
    cx: &mut PlayerContext<'_>,
    item: ItemId,
    def: &ThrowableDef,
    flight: Flight,
    lit: Option<Lit>,
) -> Projectile {
    let (id, ends_at) = match lit {
        Some(Lit { id, ends_at }) => (id, Some(ends_at)),
        None => (next_id(cx), def.fuse.map(|fuse| cx.now + fuse.timer())),
    };
    let profile = cx.player.profile();
    Projectile {
        thrower_body: Some(cx.body),
        blast: def.blast().and_then(|blast| profile.throw.apply(blast)).map(Box::new),
        ragdoll: profile.ragdoll,
        ..Projectile::new(id, item, flight, cx.now, ends_at)
    }
}

fn let_fly(cx: &mut PlayerContext<'_>, mut projectile: Projectile) {
    cx.side.edit_projectile(cx.player, &mut projectile);
    cx.emit(Event::thrown(&projectile));
    cx.apply(WorldEffect::Throw(projectile));
}

//! Placing a held charge or other buildable. The spot is chosen at the press and checked again when the use ends.
//!
//! A charge goes on the aimed surface, whichever way that faces. Anything else stands on the ground below it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::host::space::GROUND_NORMAL;
use crate::items::BuildableDef;
use crate::player::{PlayerContext, WorldEffect};
use crate::{Action, Attempt, BodyId, Button, Mount, Placed, Pose, Refusal, Sweep, TargetKind, Tick};

/// Metres to either side of the surface over which it is looked for again.
const SURFACE_PROBE: f32 = 0.05;
/// Metres by which a stack or a charge may be under a buildable's base, or in its side, and not count as covered.
const COVER_MARGIN: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Placing { spot: Spot, ends_at: Tick },
}

/// Where a buildable is to go: on the body `surface`, which it touches at `point`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Spot {
    surface: BodyId,
    point: Vec3,
    normal: Vec3,
    center: Vec3,
    yaw: f32,
    /// For a charge on a vehicle, which may move during the use.
    mount: Option<Mount>,
}

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    let def = cx.held_def().buildable().filter(|_| button == Button::Primary).ok_or(Refusal::NoSuchAction)?;
    cx.check_outside_safe_zone(cx.feet)?;
    let spot = if def.charge().is_some() { Spot::on_surface(cx, def)? } else { Spot::on_ground(cx, def)? };
    spot.check_free(cx, def)?;
    cx.attempt(Attempt::Place { item: cx.hand().item, at: spot.center, yaw: spot.yaw })?;

    cx.start_use(super::Stage::Buildable(Stage::Placing { spot, ends_at: cx.after_use_percent(100) }));
    cx.make_use_noise();
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        (self != Self::Idle).then_some(Action::Place)
    }

    pub(super) fn tick(self, cx: &mut PlayerContext<'_>) {
        let Self::Placing { spot, ends_at } = self else { return };
        if cx.now < ends_at {
            return;
        }
        match spot.place(cx) {
            Ok(()) => {
                cx.end_use();
                cx.draw_next();
            }
            Err(reason) => cx.abandon_use(reason),
        }
    }
}

impl Spot {
    fn on_surface(cx: &PlayerContext<'_>, def: &BuildableDef) -> Result<Self, Refusal> {
        let (eye, aim) = (cx.eye()?, cx.player.aim());
        let obstacles = cx.view().obstacles();
        let hit = obstacles.cast(Sweep::ray(eye, aim, def.reach)).ok_or(Refusal::NoSurface)?;
        let (point, yaw) = (eye + aim * hit.distance, Pose::yaw_of(aim));
        // It is as close to the surface as its file says, because that decides its damage, unless the gap is narrower.
        let opposite = obstacles.cast(Sweep::ray(point, hit.normal, def.offset)).filter(|it| it.distance > 0.0);
        let center = point + hit.normal * opposite.map_or(def.offset, |it| it.distance / 2.0);
        let vehicle = if hit.kind == Some(TargetKind::Vehicle) { cx.view().geometry.pose(hit.body) } else { None };
        let mount = vehicle.map(|vehicle| Mount::on(hit.body, vehicle, center, yaw));
        Ok(Self { surface: hit.body, point, normal: hit.normal, center, yaw, mount })
    }

    fn on_ground(cx: &PlayerContext<'_>, def: &BuildableDef) -> Result<Self, Refusal> {
        let (eye, aim) = (cx.eye()?, cx.player.aim());
        let cast = |from, direction| {
            let hit = cx.view().scene.bodies.cast(cx.view().geometry, Sweep::ray(from, direction, def.reach));
            hit.map(|hit| (hit, from + direction * hit.distance)).ok_or(Refusal::NoSurface)
        };
        let (mut hit, mut point) = cast(eye, aim)?;
        let yaw = Pose::yaw_of(aim);
        if hit.normal.y < GROUND_NORMAL {
            // Aimed at a side or a ceiling, it backs off until it is clear of that, and stands on what is below.
            let away = hit.normal.with_y(0.0).normalize_or_zero();
            let half_depth = (Pose::upright(Vec3::ZERO, yaw).local_point(away).abs() * def.size).element_sum() / 2.0;
            (hit, point) = cast(point + away * half_depth, Vec3::NEG_Y)?;
        }
        let center = point + Vec3::Y * def.size.y / 2.0;
        Ok(Self { surface: hit.body, point, normal: hit.normal, center, yaw, mount: None })
    }

    /// The spot as it is now, unless its surface has gone.
    fn refreshed(mut self, cx: &PlayerContext<'_>) -> Option<Self> {
        if cx.view().scene.bodies.is_gone(self.surface) {
            return None;
        }
        if let Some(mount) = self.mount {
            (self.center, self.yaw) = mount.locate(cx.view().geometry.pose(mount.body)?);
            return Some(self);
        }
        let probe = Sweep::ray(self.point + self.normal * SURFACE_PROBE, -self.normal, 2.0 * SURFACE_PROBE);
        cx.view().geometry.sweep(&probe.with_mobiles(true).ignoring(&|body, _| body != self.surface)).map(|_| self)
    }

    fn check_free(&self, cx: &PlayerContext<'_>, def: &BuildableDef) -> Result<(), Refusal> {
        cx.check_outside_safe_zone(self.center)?;
        let (view, pose) = (cx.view(), Pose::upright(self.center, self.yaw));
        let is_taken = if def.charge().is_some() {
            view.obstacles().contain(self.center, Some(self.surface))
        } else {
            let (half, radius) = (def.size / 2.0, def.size.length() / 2.0);
            let covers =
                |at: Vec3| pose.local_point(at + Vec3::Y * 2.0 * COVER_MARGIN).abs().cmplt(half - COVER_MARGIN).all();
            view.has_character_in(pose, def.size)
                || view.scene.ground.any_stack(self.center, radius, covers)
                || view.scene.bodies.any_charge(self.center, radius, covers)
                || view.obstacles().block(pose, def.size, self.surface)
        };
        if is_taken { Err(Refusal::Obstructed) } else { Ok(()) }
    }

    fn place(self, cx: &mut PlayerContext<'_>) -> Result<(), Refusal> {
        let def = cx.held_def().buildable().ok_or(Refusal::NoSuchAction)?;
        let spot = self.refreshed(cx).ok_or(Refusal::NoSurface)?;
        cx.check_outside_safe_zone(cx.feet)?;
        spot.check_free(cx, def)?;

        let item = cx.take_one_held().ok_or(Refusal::NotCarried)?;
        let placed = Placed::new(item, spot.center, spot.yaw).owned_by(Some(cx.player.id), cx.player.profile().group);
        cx.apply(WorldEffect::Place(Placed { mount: spot.mount, ..placed }));
        Ok(())
    }
}

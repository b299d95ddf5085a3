//! One living player's part of a tick.

use glam::{Vec3, Vec3Swizzles};

use crate::host::space::{CHARACTER_HEIGHT, CHARACTER_RADIUS};
use crate::items::{BuildableDef, ItemId};
use crate::player::Seats;
use crate::scene::Scene;
use crate::setup::Setup;
use crate::{
    Attempt, BodyId, Button, Change, Command, DestroyReason, Event, Hooks, Host, Placed, Player, PlayerId, Pose,
    PutAwayReason, Refusal, RefusalDetail, Tick, View,
};

/// Metres by which a character may touch a space without being in it.
const TOUCH_MARGIN: f32 = 0.01;

/// A player, with everything that their actions can touch. Other players it can only read.
pub(crate) struct Turn<'a> {
    pub(crate) player: &'a mut Player,
    pub(crate) others: Seats<'a>,
    pub(crate) body: BodyId,
    pub(crate) feet: Vec3,
    pub(crate) setup: &'a Setup,
    pub(crate) scene: &'a mut Scene,
    pub(crate) host: &'a mut dyn Host,
    pub(crate) hooks: &'a mut dyn Hooks,
    pub(crate) now: Tick,
}

impl<'a> Turn<'a> {
    pub(super) fn obey(&mut self, command: Command) -> Result<(), Refusal> {
        self.finish_equipping();
        match command {
            Command::Aim(_) => Ok(()),
            Command::Equip(which) => self.equip(which),
            Command::PutAway => {
                self.player.hand().ok_or(Refusal::EmptyHands)?;
                self.check_uncommitted().map(|()| self.put_away(PutAwayReason::Requested))
            }
            Command::Primary => self.press(Button::Primary),
            Command::Secondary => self.press(Button::Secondary),
            Command::Select(charge) => self.select(charge),
            Command::Deselect(charge) => self.deselect(charge),
            Command::TakeOff(slot) => self.take_off(slot),
            Command::Move(which, to) => self.move_stack(which, to),
            Command::Drop(which) => self.drop_stack(which),
            Command::PickUp(stack) => self.pick_up(stack),
            Command::Salvage(body) => self.salvage(body),
            Command::Mannequin(body, action) => self.change_mannequin(body, action),
        }
    }

    /// The same turn for a shorter time.
    pub(crate) fn reborrow(&mut self) -> Turn<'_> {
        let Self { others, body, feet, setup, now, .. } = *self;
        Turn {
            player: self.player,
            scene: self.scene,
            host: self.host,
            hooks: self.hooks,
            others,
            body,
            feet,
            setup,
            now,
        }
    }

    pub(crate) fn view(&self) -> View<'_> {
        let Self { setup, now, .. } = *self;
        View { setup, seats: self.others.with(self.player), scene: self.scene, geometry: self.host, now }
    }

    /// Lends the hooks to `call`, with the player and the view that they are to be shown.
    pub(crate) fn with_hooks<R>(&mut self, call: impl FnOnce(&mut dyn Hooks, &Player, &View<'_>) -> R) -> R {
        let Self { setup, now, .. } = *self;
        let view = View { setup, seats: self.others.with(self.player), scene: self.scene, geometry: self.host, now };
        call(self.hooks, self.player, &view)
    }

    /// Asks the hooks whether the player may go ahead.
    pub(crate) fn attempt(&mut self, attempt: Attempt<'_>) -> Result<(), Refusal> {
        self.with_hooks(|hooks, player, view| hooks.attempt(player, &attempt, view)).into_result()
    }

    pub(crate) fn emit(&mut self, event: Event) {
        self.scene.journal.emit(event);
    }

    pub(crate) fn touch(&mut self, change: fn(PlayerId) -> Change) {
        self.scene.journal.touch(change(self.player.id));
    }

    pub(crate) fn refuse(&mut self, reason: Refusal) {
        self.scene.journal.refuse(RefusalDetail { player: self.player.id, reason, command: None, limit: None });
    }

    pub(crate) fn destroy(&mut self, item: ItemId, count: u32, reason: DestroyReason) {
        self.emit(Event::ItemDestroyed { player: Some(self.player.id), item, count, reason });
    }

    pub(crate) fn eye(&self) -> Result<Vec3, Refusal> {
        self.host.eye(self.body).ok_or(Refusal::Absent)
    }

    pub(crate) fn check_outside_safe_zone(&self, point: Vec3) -> Result<(), Refusal> {
        if self.host.is_safe(point) { Err(Refusal::SafeZone) } else { Ok(()) }
    }

    pub(crate) fn buildable(&self, body: BodyId) -> Result<(&Placed, &'a BuildableDef), Refusal> {
        let placed = self.scene.bodies.placed(body).ok_or(Refusal::Gone)?;
        Ok((placed, self.setup.catalog[placed.item.id].buildable().ok_or(Refusal::Gone)?))
    }

    /// Whether a living character overlaps an upright box.
    pub(crate) fn has_character_in(&self, pose: Pose, size: Vec3) -> bool {
        let half = size / 2.0;
        let mut near = Vec::new();
        self.host.targets_within(pose.position, half.length() + CHARACTER_HEIGHT + CHARACTER_RADIUS, &mut near);
        near.iter().filter(|target| target.kind.is_character() && !self.scene.bodies.is_gone(target.body)).any(
            |target| {
                let feet = pose.local_point(target.point);
                let gap = feet.xz().distance(feet.xz().clamp(-half.xz(), half.xz()));
                gap < CHARACTER_RADIUS - TOUCH_MARGIN
                    && feet.y < half.y - TOUCH_MARGIN
                    && feet.y + CHARACTER_HEIGHT > TOUCH_MARGIN - half.y
            },
        )
    }
}

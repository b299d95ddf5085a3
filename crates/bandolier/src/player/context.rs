//! What a living player's actions run in.

use glam::Vec3;

use super::{Side, WorldEffect};
use crate::setup::Setup;
use crate::{
    Attempt, BodyId, Change, DestroyReason, Event, Item, Player, PlayerId, Refusal, RefusalDetail, Tick, View,
};

/// One player to change, and the [`Side`] through which all else is reached. Whatever takes one can be predicted.
pub(crate) struct PlayerContext<'a> {
    pub(crate) player: &'a mut Player,
    pub(crate) body: BodyId,
    pub(crate) feet: Vec3,
    pub(crate) setup: &'a Setup,
    pub(crate) now: Tick,
    pub(crate) side: &'a mut dyn Side,
}

impl PlayerContext<'_> {
    /// The same context, borrowed for a shorter time.
    pub(crate) fn reborrow(&mut self) -> PlayerContext<'_> {
        let Self { body, feet, setup, now, .. } = *self;
        PlayerContext { player: self.player, body, feet, setup, now, side: self.side }
    }

    pub(crate) fn view(&self) -> View<'_> {
        self.side.view(self.player)
    }

    pub(crate) fn apply(&mut self, effect: WorldEffect) {
        self.side.apply(self.player, effect);
    }

    /// Asks the hooks whether the player may go ahead.
    pub(crate) fn attempt(&mut self, attempt: Attempt<'_>) -> Result<(), Refusal> {
        self.side.attempt(self.player, &attempt)
    }

    pub(crate) fn emit(&mut self, event: Event) {
        self.side.journal().emit(event);
    }

    pub(crate) fn mark_changed(&mut self, change: fn(PlayerId) -> Change) {
        self.side.journal().mark_changed(change(self.player.id));
    }

    /// Reports a refusal that no command has just asked for.
    pub(crate) fn refuse(&mut self, reason: Refusal) {
        self.side.journal().refuse(RefusalDetail { player: self.player.id, reason, command: None, limit: None });
    }

    pub(crate) fn destroy(&mut self, item: &Item, count: u32, reason: DestroyReason) {
        self.side.journal().destroyed(Some(self.player.id), item, count, reason);
    }

    pub(crate) fn eye(&self) -> Result<Vec3, Refusal> {
        self.view().geometry.eye(self.body).ok_or(Refusal::Absent)
    }

    pub(crate) fn check_outside_safe_zone(&self, point: Vec3) -> Result<(), Refusal> {
        if self.view().geometry.is_safe(point) { Err(Refusal::SafeZone) } else { Ok(()) }
    }
}

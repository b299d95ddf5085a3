//! Dressing, undressing and posing mannequins.

use glam::Vec3;

use super::server_side::ServerContext;
use crate::items::{Slot, UseableKind};
use crate::player::PlayerContext;
use crate::{
    Attempt, BodyId, Change, Event, Item, Mannequin, MannequinAction, Phase, Pose, PutAwayReason, Refusal, Slots,
};

/// The space that must be free of characters for a mannequin to change its pose.
const POSING_SPACE: Vec3 = Vec3::new(0.8, 2.0, 0.8);
/// The share of a mannequin's height by which its head is above its centre.
const HEAD_SHARE: f32 = 0.375;

impl ServerContext<'_> {
    pub(super) fn change_mannequin(&mut self, body: BodyId, action: MannequinAction) -> Result<(), Refusal> {
        let mut mannequin = self.check_access(body, action)?.clone();
        let mut cx = self.shared();
        if action == MannequinAction::Add {
            cx.held_slot()?;
        }
        cx.attempt(Attempt::Mannequin { body, action })?;

        match action {
            MannequinAction::Pose(pose) => mannequin.pose = pose,
            MannequinAction::Add => cx.add_garment(&mut mannequin.garments)?,
            MannequinAction::Swap => cx.swap_garments(&mut mannequin.garments)?,
            MannequinAction::Remove => cx.remove_garments(&mut mannequin.garments),
            MannequinAction::Cosmetics => cx.repack(std::mem::take(&mut mannequin.garments).into_values()),
        }
        if !matches!(action, MannequinAction::Pose(_)) {
            let shows_cosmetics = action == MannequinAction::Cosmetics;
            mannequin.cosmetics =
                if shows_cosmetics { cx.player.profile().cosmetics.clone() } else { Slots::default() };
            mannequin.free_at = cx.now + cx.setup.rules.mannequin_cooldown.timer();
        }

        let scene = &mut *self.side.scene;
        let placed = scene.bodies.placed_mut(body).expect("the mannequin should outlast its own change");
        placed.mannequin = Some(Box::new(mannequin));
        scene.journal.mark_changed(Change::Placed(body));
        scene.journal.emit(Event::MannequinChanged { player: self.player.id, mannequin: body, action });
        Ok(())
    }

    fn check_access(&self, body: BodyId, action: MannequinAction) -> Result<&Mannequin, Refusal> {
        let (placed, def) = self.view().buildable(body)?;
        let mannequin = placed.mannequin.as_deref().ok_or(Refusal::NotAMannequin)?;
        if placed.at.distance(self.feet) > self.side.setup.rules.mannequin_reach {
            return Err(Refusal::OutOfReach);
        }
        if def.locked && !placed.belongs_to(self.player) {
            return Err(Refusal::NotOwned);
        }
        // Its head may show over what hides its middle.
        let head = placed.at + Vec3::Y * def.size.y * HEAD_SHARE;
        self.check_in_sight(placed.at, Some(body)).or_else(|_| self.check_in_sight(head, Some(body)))?;
        if let MannequinAction::Pose(_) = action {
            let crowded = self.view().has_character_in(Pose::upright(placed.at, placed.yaw), POSING_SPACE);
            return if crowded { Err(Refusal::Obstructed) } else { Ok(mannequin) };
        }
        match self.player.hand().map(|hand| hand.phase()) {
            Some(Phase::Equipping) => Err(Refusal::Equipping),
            Some(Phase::Using(_)) => Err(Refusal::Busy),
            _ if self.side.now < mannequin.free_at => Err(Refusal::TooSoon),
            _ => Ok(mannequin),
        }
    }
}

/// The player's half of each change.
impl PlayerContext<'_> {
    fn held_slot(&self) -> Result<Slot, Refusal> {
        let def = &self.setup.catalog[self.player.idle_hand()?.item()];
        let garment = def.garment().filter(|_| def.useable == Some(UseableKind::Clothing));
        Ok(garment.ok_or(Refusal::NotClothing)?.slot)
    }

    /// Dressing from a mannequin is wearing too, or a game's ban on a garment would have a way round it.
    fn check_may_wear(&mut self, slot: Slot, item: &Item) -> Result<(), Refusal> {
        self.attempt(Attempt::Wear { item, slot: Some(slot) })
    }

    fn add_garment(&mut self, garments: &mut Slots<Item>) -> Result<(), Refusal> {
        let slot = self.held_slot()?;
        let old = garments[slot].replace(self.take_one_held().ok_or(Refusal::NotCarried)?);
        self.put_away(PutAwayReason::Consumed);
        self.repack(old);
        Ok(())
    }

    fn swap_garments(&mut self, garments: &mut Slots<Item>) -> Result<(), Refusal> {
        garments.iter().try_for_each(|(slot, item)| self.check_may_wear(slot, item))?;
        Slot::ALL.into_iter().try_for_each(|slot| self.check_may_take_off(slot))?;
        for slot in Slot::ALL {
            garments[slot] = self.set_slot(slot, garments[slot].take());
        }
        self.repack([]);
        Ok(())
    }

    fn remove_garments(&mut self, garments: &mut Slots<Item>) {
        for slot in Slot::ALL {
            let free = self.player.outfit[slot].is_none();
            if let Some(item) = garments[slot].take_if(|item| free && self.check_may_wear(slot, item).is_ok()) {
                self.set_slot(slot, Some(item));
            }
        }
        self.repack(std::mem::take(garments).into_values());
    }
}

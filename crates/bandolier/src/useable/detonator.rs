//! The detonator: selecting charges, the plunge, and the cascade that fires them in order.

pub(crate) mod sight;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::sight::best_target;
use crate::player::{PlayerContext, WorldEffect};
use crate::{Action, Attempt, BodyId, Button, Change, Event, Placed, PutAwayReason, Refusal, Tick};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// The selection, oldest first.
    Selecting(Vec<BodyId>),
    Plunged(Cascade),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cascade {
    charges: Arc<[BodyId]>,
    fired: usize,
    next_at: Tick,
    ends_at: Tick,
}

impl Stage {
    pub(super) fn action(&self) -> Option<Action> {
        matches!(self, Self::Plunged(_)).then_some(Action::Plunge)
    }
}

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    if button == Button::Primary {
        return plunge(cx);
    }
    let (mut in_range, rules) = (Vec::new(), &cx.setup.rules);
    cx.view().scene.bodies.owned_charges(cx.player, cx.feet, rules.detonator_range, &mut in_range);
    let charge = best_target(&in_range, cx.eye()?, cx.player.aim(), rules).ok_or(Refusal::NoTarget)?;
    if cx.hand().selected().contains(&charge) { cx.deselect(charge) } else { cx.select(charge) }
}

fn plunge(cx: &mut PlayerContext<'_>) -> Result<(), Refusal> {
    cx.check_outside_safe_zone(cx.feet)?;
    let selected = cx.hand().selected().to_vec();
    let charges: Arc<[_]> = selected.iter().copied().filter(|&charge| cx.owned_charge(charge).is_ok()).collect();
    cx.attempt(Attempt::Detonate { charges: &charges })?;

    let next_at = cx.after_use_percent(cx.setup.rules.cascade_percent);
    let cascade = Cascade { charges, fired: 0, next_at, ends_at: cx.after_use_percent(100) };
    cx.start_use(super::Stage::Detonator(Stage::Plunged(cascade)));
    cx.make_use_noise();
    for charge in selected {
        if let Err(reason) = cx.owned_charge(charge) {
            cx.emit(Event::ChargeSkipped { player: cx.player.id, charge, reason });
        }
    }
    Ok(())
}

impl Cascade {
    pub(super) fn unfired(&self) -> &[BodyId] {
        self.charges.get(self.fired..).unwrap_or_default()
    }

    pub(super) fn tick(mut self, cx: &mut PlayerContext<'_>) {
        let player = cx.player.id;
        while cx.now >= self.next_at
            && let Some(&charge) = self.unfired().first()
        {
            self.fired += 1;
            if cx.view().scene.bodies.placed(charge).is_some() {
                cx.apply(WorldEffect::Fire(charge));
                self.next_at = cx.now + cx.setup.rules.cascade_period;
            } else {
                cx.emit(Event::ChargeSkipped { player, charge, reason: Refusal::Gone });
            }
        }
        if self.unfired().is_empty() && cx.now >= self.ends_at {
            cx.end_use();
            if cx.player.held().is_none() {
                // The game took the detonator during the cascade.
                cx.put_away(PutAwayReason::Moved);
            }
        } else {
            // Progress is not listed as a change: a client predicts it, and resending the queue would be quadratic.
            cx.hand_mut().stage = super::Stage::Detonator(Stage::Plunged(self));
        }
    }
}

impl PlayerContext<'_> {
    pub(crate) fn select(&mut self, charge: BodyId) -> Result<(), Refusal> {
        if self.selection()?.contains(&charge) {
            return Ok(());
        }
        let (player, rules) = (self.player.id, &self.setup.rules);
        if self.owned_charge(charge)?.at.distance(self.feet) > rules.detonator_range {
            return Err(Refusal::OutOfReach);
        }
        let selection = self.selection()?;
        selection.push(charge);
        if selection.len() > rules.max_selected as usize {
            let oldest = selection.remove(0);
            self.emit(Event::Deselected { player, charge: oldest, evicted: true });
        }
        self.emit(Event::Selected { player, charge });
        self.mark_changed(Change::Status);
        Ok(())
    }

    pub(crate) fn deselect(&mut self, charge: BodyId) -> Result<(), Refusal> {
        let selection = self.selection()?;
        if let Some(index) = selection.iter().position(|&other| other == charge) {
            selection.remove(index);
            self.emit(Event::Deselected { player: self.player.id, charge, evicted: false });
            self.mark_changed(Change::Status);
        }
        Ok(())
    }

    fn selection(&mut self) -> Result<&mut Vec<BodyId>, Refusal> {
        self.player.idle_hand()?;
        match &mut self.hand_mut().stage {
            super::Stage::Detonator(Stage::Selecting(charges)) => Ok(charges),
            _ => Err(Refusal::NoSuchAction),
        }
    }

    fn owned_charge(&self, charge: BodyId) -> Result<&Placed, Refusal> {
        let (placed, def) = self.view().buildable(charge)?;
        let blast = def.charge().ok_or(Refusal::NotACharge)?;
        if !placed.belongs_to(self.player) {
            return Err(Refusal::NotOwned);
        }
        if blast.range <= 0.0 {
            return Err(Refusal::NoBlastRadius);
        }
        Ok(placed)
    }
}

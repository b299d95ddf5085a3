//! The detonator: selecting charges, the plunge, and the cascade that fires them in order.

pub(crate) mod sight;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::sight::best_target;
use crate::engine::Turn;
use crate::scene::Detonation;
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

pub(super) fn press(turn: &mut Turn<'_>, button: Button) -> Result<(), Refusal> {
    if button == Button::Primary {
        return plunge(turn);
    }
    let (mut in_range, rules) = (Vec::new(), &turn.setup.rules);
    turn.scene.bodies.owned_charges(turn.player, turn.feet, rules.detonator_range, &mut in_range);
    let charge = best_target(&in_range, turn.eye()?, turn.player.aim(), rules).ok_or(Refusal::NoTarget)?;
    if turn.hand().selected().contains(&charge) { turn.deselect(charge) } else { turn.select(charge) }
}

fn plunge(turn: &mut Turn<'_>) -> Result<(), Refusal> {
    turn.check_outside_safe_zone(turn.feet)?;
    let selected = turn.hand().selected().to_vec();
    let charges: Arc<[_]> = selected.iter().copied().filter(|&charge| turn.owned_charge(charge).is_ok()).collect();
    turn.attempt(Attempt::Detonate { charges: &charges })?;

    let next_at = turn.after_use_percent(turn.setup.rules.cascade_percent);
    let cascade = Cascade { charges, fired: 0, next_at, ends_at: turn.after_use_percent(100) };
    turn.start_use(super::Stage::Detonator(Stage::Plunged(cascade)));
    turn.make_use_noise();
    for charge in selected {
        if let Err(reason) = turn.owned_charge(charge) {
            turn.emit(Event::ChargeSkipped { player: turn.player.id, charge, reason });
        }
    }
    Ok(())
}

impl Cascade {
    pub(super) fn unfired(&self) -> &[BodyId] {
        self.charges.get(self.fired..).unwrap_or_default()
    }

    pub(super) fn tick(mut self, turn: &mut Turn<'_>) {
        let player = turn.player.id;
        while turn.now >= self.next_at
            && let Some(&charge) = self.unfired().first()
        {
            self.fired += 1;
            if turn.scene.bodies.placed(charge).is_some() {
                turn.scene.detonations.push(Detonation::Charge { charge, player });
                self.next_at = turn.now + turn.setup.rules.cascade_period;
            } else {
                turn.emit(Event::ChargeSkipped { player, charge, reason: Refusal::Gone });
            }
        }
        if self.unfired().is_empty() && turn.now >= self.ends_at {
            turn.end_use();
            if turn.player.held().is_none() {
                // The game took the detonator during the cascade.
                turn.put_away(PutAwayReason::Moved);
            }
        } else {
            // Progress is not listed as a change: a client predicts it, and resending the queue would be quadratic.
            turn.hand_mut().stage = super::Stage::Detonator(Stage::Plunged(self));
        }
    }
}

impl Turn<'_> {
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
        self.touch(Change::Status);
        Ok(())
    }

    pub(crate) fn deselect(&mut self, charge: BodyId) -> Result<(), Refusal> {
        let selection = self.selection()?;
        if let Some(index) = selection.iter().position(|&other| other == charge) {
            selection.remove(index);
            self.emit(Event::Deselected { player: self.player.id, charge, evicted: false });
            self.touch(Change::Status);
        }
        Ok(())
    }

    fn selection(&mut self) -> Result<&mut Vec<BodyId>, Refusal> {
        self.idle_hand()?;
        match &mut self.hand_mut().stage {
            super::Stage::Detonator(Stage::Selecting(charges)) => Ok(charges),
            _ => Err(Refusal::NoSuchAction),
        }
    }

    fn owned_charge(&self, charge: BodyId) -> Result<&Placed, Refusal> {
        let (placed, def) = self.buildable(charge)?;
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

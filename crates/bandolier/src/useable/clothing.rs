//! Putting on a held garment. Nothing changes until the use ends.

use serde::{Deserialize, Serialize};

use crate::engine::Turn;
use crate::items::{ItemId, Slot};
use crate::{Action, Attempt, Button, DestroyReason, PutAwayReason, Refusal, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    /// `replaces` is the garment that the hooks have agreed may come off.
    Wearing {
        ends_at: Tick,
        replaces: Option<ItemId>,
    },
}

pub(super) fn press(turn: &mut Turn<'_>, button: Button) -> Result<(), Refusal> {
    if button != Button::Primary {
        return Err(Refusal::NoSuchAction);
    }
    let item = &turn.player.held().ok_or(Refusal::NotCarried)?.stack.item.clone();
    let slot = turn.held_def().garment().map(|garment| garment.slot);
    turn.attempt(Attempt::Wear { item, slot })?;
    if let Some(slot) = slot {
        turn.check_may_take_off(slot)?;
    }
    let replaces = slot.and_then(|slot| worn(turn, slot));
    turn.start_use(super::Stage::Clothing(Stage::Wearing { ends_at: turn.after_use_percent(100), replaces }));
    turn.make_use_noise();
    Ok(())
}

fn worn(turn: &Turn<'_>, slot: Slot) -> Option<ItemId> {
    Some(turn.player.outfit[slot].as_ref()?.item.id)
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        (self != Self::Idle).then_some(Action::Wear)
    }

    pub(super) fn tick(self, turn: &mut Turn<'_>) {
        let Self::Wearing { ends_at, replaces } = self else { return };
        if turn.now < ends_at {
            return;
        }
        let def = turn.held_def();
        // The game may have dressed the player since the press.
        if let Some(garment) = def.garment()
            && worn(turn, garment.slot) != replaces
            && let Err(reason) = turn.check_may_take_off(garment.slot)
        {
            return turn.abandon_use(reason);
        }
        let Some(item) = turn.take_one_held() else { return turn.abandon_use(Refusal::NotCarried) };
        turn.end_use();
        turn.put_away(PutAwayReason::Consumed);
        match def.garment() {
            Some(garment) => {
                let old = turn.set_slot(garment.slot, Some(item));
                turn.repack(old);
            }
            None => turn.destroy(item.id, 1, DestroyReason::Unwearable),
        }
    }
}

//! Putting on a held garment. Nothing changes until the use ends.

use serde::{Deserialize, Serialize};

use crate::engine::Turn;
use crate::{Action, Attempt, Button, DestroyReason, PutAwayReason, Refusal, Tick};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Wearing { ends_at: Tick },
}

pub(super) fn press(turn: &mut Turn<'_>, button: Button) -> Result<(), Refusal> {
    if button != Button::Primary {
        return Err(Refusal::NoSuchAction);
    }
    let item = &turn.player.held().ok_or(Refusal::NotCarried)?.stack.item.clone();
    let slot = turn.held_def().garment().map(|garment| garment.slot);
    turn.attempt(Attempt::Wear { item, slot })?;
    turn.start_use(super::Stage::Clothing(Stage::Wearing { ends_at: turn.after_use_percent(100) }));
    turn.make_use_noise();
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        (self != Self::Idle).then_some(Action::Wear)
    }

    pub(super) fn tick(self, turn: &mut Turn<'_>) {
        if !matches!(self, Self::Wearing { ends_at } if turn.now >= ends_at) {
            return;
        }
        let def = turn.held_def();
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

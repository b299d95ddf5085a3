//! Putting on a held garment. Nothing changes until the use ends.

use serde::{Deserialize, Serialize};

use crate::items::{ItemId, Slot};
use crate::player::PlayerContext;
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

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    if button != Button::Primary {
        return Err(Refusal::NoSuchAction);
    }
    let item = &cx.player.held().ok_or(Refusal::NotCarried)?.stack.item.clone();
    let slot = cx.held_def().garment().map(|garment| garment.slot);
    cx.attempt(Attempt::Wear { item, slot })?;
    if let Some(slot) = slot {
        cx.check_may_take_off(slot)?;
    }
    let replaces = slot.and_then(|slot| worn(cx, slot));
    cx.start_use(super::Stage::Clothing(Stage::Wearing { ends_at: cx.after_use_percent(100), replaces }));
    cx.make_use_noise();
    Ok(())
}

fn worn(cx: &PlayerContext<'_>, slot: Slot) -> Option<ItemId> {
    Some(cx.player.outfit[slot].as_ref()?.item.id)
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        (self != Self::Idle).then_some(Action::Wear)
    }

    pub(super) fn tick(self, cx: &mut PlayerContext<'_>) {
        let Self::Wearing { ends_at, replaces } = self else { return };
        if cx.now < ends_at {
            return;
        }
        let def = cx.held_def();
        // The game may have dressed the player since the press.
        if let Some(garment) = def.garment()
            && worn(cx, garment.slot) != replaces
            && let Err(reason) = cx.check_may_take_off(garment.slot)
        {
            return cx.abandon_use(reason);
        }
        let Some(item) = cx.take_one_held() else { return cx.abandon_use(Refusal::NotCarried) };
        cx.end_use();
        cx.put_away(PutAwayReason::Consumed);
        match def.garment() {
            Some(garment) => {
                let old = cx.set_slot(garment.slot, Some(item));
                cx.repack(old);
            }
            None => cx.destroy(&item, 1, DestroyReason::Unwearable),
        }
    }
}

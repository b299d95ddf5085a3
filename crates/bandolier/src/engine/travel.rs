//! A seat whose player goes to another world, or comes from one.

use super::Engine;
use crate::items::Slot;
use crate::{Change, DestroyReason, PlayerId, StackId};

impl Engine {
    /// Destroys all that an offline player has, with what waits for them, once it has been saved for another world.
    ///
    /// Their body stops lingering. What they built or threw stays theirs. A player who is online is left alone.
    pub fn empty_seat(&mut self, id: PlayerId) {
        let Self { roster, setup, scene, reloads, .. } = self;
        let Some(player) = roster.get_mut(id).filter(|player| player.body().is_none()) else { return };
        let carried = player.inventory.take_if(|_| true).into_iter().map(|it| (it.stack.item, it.stack.count));
        let worn = Slot::ALL.into_iter().filter_map(|slot| Some((player.outfit[slot].take()?.item, 1)));
        for (item, count) in carried.chain(worn) {
            scene.journal.destroyed(Some(id), &item, count.into(), DestroyReason::Transferred);
        }
        player.resize_pages(&setup.catalog, &setup.rules);
        reloads.waiting.retain(|thing| thing.player() != Some(id));

        for change in [Change::Status, Change::Outfit, Change::Inventory] {
            scene.journal.mark_changed(change(id));
        }
        if let Some(body) = roster.end_linger(id) {
            scene.end_linger(id, body);
        }
    }

    /// The highest id that a stack has had. One that is [restored](Self::restore_carried) in play needs a higher.
    pub fn last_stack_id(&self) -> StackId {
        self.scene.stack_ids.last()
    }
}

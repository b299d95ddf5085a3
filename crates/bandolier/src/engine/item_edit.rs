//! Reading and changing an item wherever it is, without moving it.

use serde::{Deserialize, Serialize};

use super::Engine;
use crate::items::Slot;
use crate::{BodyId, Change, Item, PlayerId, Refusal, StackId, Which};

/// Where an item is. One that is packed in a bag is reached through the bag's [`contents`](Item::contents).
///
/// Its serde names are stored in recordings, and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ItemPlace {
    /// A stack in a player's inventory.
    Carried(PlayerId, Which),
    /// A garment on a player.
    Worn(PlayerId, Slot),
    /// A buildable that stands in the world.
    Placed(BodyId),
    /// A garment on a mannequin.
    Mannequin(BodyId, Slot),
    /// A stack in a chest.
    Stored(BodyId, Which),
    /// A stack on the ground.
    Ground(StackId),
}

impl Engine {
    /// The item at a place.
    pub fn item(&self, place: ItemPlace) -> Result<&Item, Refusal> {
        let player = |id| self.player(id).ok_or(Refusal::Absent);
        let placed = |body| self.placed(body).ok_or(Refusal::Gone);
        Ok(match place {
            ItemPlace::Carried(id, which) => &player(id)?.carried(which)?.stack.item,
            ItemPlace::Worn(id, slot) => &player(id)?.outfit[slot].as_ref().ok_or(Refusal::EmptySlot)?.item,
            ItemPlace::Placed(body) => &placed(body)?.item,
            ItemPlace::Mannequin(body, slot) => {
                let mannequin = placed(body)?.mannequin.as_ref().ok_or(Refusal::NotAMannequin)?;
                mannequin.garments[slot].as_ref().ok_or(Refusal::EmptySlot)?
            }
            ItemPlace::Stored(body, which) => {
                &self.scene.storage(body)?.resolve(which).ok_or(Refusal::Gone)?.stack.item
            }
            ItemPlace::Ground(id) => &self.ground_stack(id).ok_or(Refusal::Gone)?.stack.item,
        })
    }

    /// Changes the quality or the state of the item at a place, or of what it holds. All of a stack changes alike.
    ///
    /// An edit that would make it another item, or change which items it holds, is [`Refusal::Invalid`]. A worn
    /// garment's skin proof is checked again.
    ///
    /// ```
    /// # use bandolier::{Account, Engine, ItemPlace, Rules, items::{Catalog, Rgb, Slot}};
    /// let mut engine = Engine::new(Catalog::starter(), Rules::standard());
    /// let ash = engine.enroll(Account::named("ash"));
    /// engine.dress(ash, engine.catalog().find("Hoodie")?)?;
    ///
    /// let hoodie = ItemPlace::Worn(ash, Slot::Shirt);
    /// engine.edit_item(hoodie, |item| item.state.set_dye(Rgb([200, 30, 30])))??;
    /// assert_eq!(engine.item(hoodie)?.state.dye(), Some(Rgb([200, 30, 30])));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn edit_item<T>(&mut self, place: ItemPlace, edit: impl FnOnce(&mut Item) -> T) -> Result<T, Refusal> {
        let old = self.item(place)?;
        let mut new = old.clone();
        let outcome = edit(&mut new);
        if !new.tally(1).eq(old.tally(1)) {
            return Err(Refusal::Invalid);
        }
        if new != *old {
            self.replace_item(place, new).expect("the item should be where it was just found");
        }
        Ok(outcome)
    }

    fn replace_item(&mut self, place: ItemPlace, new: Item) -> Option<()> {
        let Self { roster, scene, setup, .. } = self;
        let (item, change) = match place {
            ItemPlace::Worn(id, slot) => {
                roster.get_mut(id)?.edit_garment(slot, new, setup, &mut scene.journal);
                return Some(());
            }
            ItemPlace::Carried(id, which) => {
                let player = roster.get_mut(id)?;
                let stack = player.carried(which).ok()?.stack.id;
                (player.inventory.item_mut(stack)?, Change::Inventory(id))
            }
            ItemPlace::Placed(body) => (&mut scene.bodies.placed_mut(body)?.item, Change::Placed(body)),
            ItemPlace::Mannequin(body, slot) => {
                (scene.bodies.placed_mut(body)?.mannequin.as_mut()?.garments[slot].as_mut()?, Change::Placed(body))
            }
            ItemPlace::Stored(body, which) => {
                let contents = scene.bodies.placed_mut(body)?.storage.as_mut()?;
                let stack = contents.resolve(which)?.stack.id;
                (contents.item_mut(stack)?, Change::Storage(body))
            }
            ItemPlace::Ground(id) => (scene.ground.item_mut(id)?, Change::Ground(id)),
        };
        *item = new;
        scene.journal.mark_changed(change);
        Some(())
    }
}

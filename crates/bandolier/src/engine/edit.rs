//! Changes by game code, as values that can be recorded and replayed.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Engine;
use crate::items::ItemId;
use crate::{
    BodyId, Damage, Item, ItemPlace, ItemState, Page, PlayerId, Pouch, Profile, Refusal, Reload, StackId, Which, finite,
};

/// A change that game code makes between ticks. Each variant is a call of the [`Engine`] method that it names.
///
/// A variant never gains a field, since games build them: a richer edit is a new variant. Its serde names are stored in
/// recordings, and never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are the arguments of each variant's method")]
pub enum Edit {
    /// [`Engine::give`].
    Give { player: PlayerId, item: Item, count: u32 },
    /// [`Engine::dress`].
    Dress { player: PlayerId, item: Item },
    /// [`Engine::take`].
    Take { player: PlayerId, which: Which, count: u32 },
    /// [`Engine::set_state`].
    SetState { player: PlayerId, which: Which, state: ItemState },
    /// [`Engine::add_to_ground`].
    AddToGround { item: Item, count: u16, at: Vec3 },
    /// [`Engine::take_from_ground`].
    TakeFromGround { stack: StackId, count: u32 },
    /// [`Engine::hurt`].
    Hurt(Damage),
    /// [`Engine::set_off`].
    SetOff { item: ItemId, at: Vec3, instigator: Option<PlayerId> },
    /// [`Engine::edit_profile`], with the whole new profile.
    Profile { player: PlayerId, profile: Box<Profile> },
    /// [`Engine::reload`].
    Reload(Box<Reload>),
    /// [`Engine::edit_item`], with the whole new item.
    Item { place: ItemPlace, item: Item },
    /// [`Engine::give_to_storage`].
    GiveToStorage { storage: BodyId, item: Item, count: u32 },
    /// [`Engine::take_from_storage`].
    TakeFromStorage { storage: BodyId, which: Which, count: u32 },
    /// [`Engine::set_pouch`].
    Pouch { player: PlayerId, page: Page, pouch: Option<Box<Pouch>> },
    /// [`Engine::launch`].
    Launch { body: BodyId, velocity: Vec3 },
}

impl Edit {
    /// The player whose belongings or profile it changes.
    pub fn player(&self) -> Option<PlayerId> {
        match *self {
            Self::Give { player, .. }
            | Self::Dress { player, .. }
            | Self::Take { player, .. }
            | Self::SetState { player, .. }
            | Self::Pouch { player, .. }
            | Self::Item { place: ItemPlace::Carried(player, _) | ItemPlace::Worn(player, _), .. }
            | Self::Profile { player, .. } => Some(player),
            Self::AddToGround { .. }
            | Self::TakeFromGround { .. }
            | Self::Hurt(_)
            | Self::SetOff { .. }
            | Self::Launch { .. }
            | Self::Item { .. }
            | Self::GiveToStorage { .. }
            | Self::TakeFromStorage { .. }
            | Self::Reload(_) => None,
        }
    }
}

impl Engine {
    /// Makes an edit. No value can make it panic: an unknown item or a place that is not finite is [`Refusal::Invalid`].
    pub fn apply(&mut self, edit: Edit) -> Result<(), Refusal> {
        match edit {
            Edit::Give { player, item, count } => self.give(player, item, count)?,
            Edit::Dress { player, item } => self.dress(player, item)?,
            Edit::Take { player, which, count } => _ = self.take(player, which, count)?,
            Edit::SetState { player, which, state } => self.set_state(player, which, state)?,
            Edit::AddToGround { item, count, at } => {
                self.check_valid([], at)?;
                self.setup.check_contents(&item)?;
                self.add_to_ground(item, count, at);
            }
            Edit::TakeFromGround { stack, count } => _ = self.take_from_ground(stack, count)?,
            Edit::Hurt(damage) => {
                self.check_valid(damage.item, Vec3::ZERO)?;
                self.hurt(damage);
            }
            Edit::SetOff { item, at, instigator } => {
                self.check_valid([item], at)?;
                self.set_off(item, at, instigator);
            }
            Edit::Launch { body, velocity } => {
                self.check_valid([], velocity)?;
                self.launch(body, velocity);
            }
            Edit::Profile { player, profile } => {
                self.player(player).ok_or(Refusal::Absent)?;
                self.check_valid(profile.cosmetics.iter().map(|(_, &item)| item), Vec3::ZERO)?;
                self.edit_profile(player, |old| *old = *profile);
            }
            Edit::Reload(reload) => self.reload(*reload).map_err(|_| Refusal::Invalid)?,
            Edit::Item { place, item } => self.edit_item(place, |old| *old = item)?,
            Edit::GiveToStorage { storage, item, count } => self.give_to_storage(storage, item, count)?,
            Edit::TakeFromStorage { storage, which, count } => _ = self.take_from_storage(storage, which, count)?,
            Edit::Pouch { player, page, pouch } => self.set_pouch(player, page, pouch.map(|pouch| *pouch))?,
        }
        Ok(())
    }

    fn check_valid(&self, items: impl IntoIterator<Item = ItemId>, at: Vec3) -> Result<(), Refusal> {
        let is_valid = finite::is_valid(at) && items.into_iter().all(|item| self.catalog().get(item).is_some());
        if is_valid { Ok(()) } else { Err(Refusal::Invalid) }
    }
}

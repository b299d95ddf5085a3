//! Commands as recordings keep them.
//!
//! These types hold nothing but numbers and text, so no change to the engine's own types can alter their bytes. They
//! change only by appending variants.

use serde::{Deserialize, Serialize};

use super::{Button, Command, Which};
use crate::items::{Catalog, Guid, Slot};
use crate::{BodyId, Cell, MannequinAction, MannequinPose, Millis, Page, StackId};

/// A [`Command`] in a form that every later release reads, in any serde format. Items go by GUID.
///
/// ```
/// # use bandolier::{Command, StoredCommand, items::Catalog};
/// let catalog = Catalog::starter();
/// let command = Command::Equip(catalog.find("Frag")?.into());
/// assert_eq!(StoredCommand::new(command, &catalog).resolve(&catalog), Some(command));
/// # Ok::<(), bandolier::items::FindError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredCommand(Stored);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Stored {
    Aim([f32; 3]),
    Equip(StoredWhich),
    PutAway,
    Primary,
    Secondary,
    Select(u64),
    Deselect(u64),
    TakeOff(String),
    Move { which: StoredWhich, page: String, x: u8, y: u8, rotated: bool },
    Drop(StoredWhich),
    PickUp(u64),
    Salvage(u64),
    Mannequin(u64, StoredMannequinAction),
    ReleasePrimary,
    ReleaseSecondary,
    Rewind(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum StoredWhich {
    Stack(u64),
    Item([u8; 16]),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum StoredMannequinAction {
    Add,
    Remove,
    Swap,
    Cosmetics,
    Pose(u8),
}

impl StoredCommand {
    /// The stored form of any command at all, even one that the rules will refuse.
    pub fn new(command: Command, catalog: &Catalog) -> Self {
        let which = |which| match which {
            Which::Stack(stack) => StoredWhich::Stack(stack.0),
            // A client may ask for an item that doesn't exist. No stack has id 0, so that is refused the same way.
            Which::Item(item) => catalog.get(item).map_or(StoredWhich::Stack(0), |def| StoredWhich::Item(def.guid.0)),
        };
        Self(match command {
            Command::Aim(direction) => Stored::Aim(direction.to_array()),
            Command::Equip(it) => Stored::Equip(which(it)),
            Command::PutAway => Stored::PutAway,
            Command::Primary => Stored::Primary,
            Command::Secondary => Stored::Secondary,
            Command::Select(body) => Stored::Select(body.0),
            Command::Deselect(body) => Stored::Deselect(body.0),
            Command::TakeOff(slot) => Stored::TakeOff(slot.name().to_owned()),
            Command::Move(it, Cell { page, x, y, rotated }) => {
                Stored::Move { which: which(it), page: page_name(page).to_owned(), x, y, rotated }
            }
            Command::Drop(it) => Stored::Drop(which(it)),
            Command::PickUp(stack) => Stored::PickUp(stack.0),
            Command::Salvage(body) => Stored::Salvage(body.0),
            Command::Mannequin(body, action) => Stored::Mannequin(body.0, action.into()),
            Command::Release(Button::Primary) => Stored::ReleasePrimary,
            Command::Release(Button::Secondary) => Stored::ReleaseSecondary,
            Command::Rewind(rewind) => Stored::Rewind(rewind.0),
        })
    }

    /// The command, or `None` if it names an item, a slot or a page that doesn't exist.
    pub fn resolve(&self, catalog: &Catalog) -> Option<Command> {
        let which = |which| match which {
            StoredWhich::Stack(stack) => Some(Which::Stack(StackId(stack))),
            StoredWhich::Item(guid) => catalog.place_of(Guid(guid)).map(Which::Item),
        };
        Some(match self.0 {
            Stored::Aim(direction) => Command::Aim(direction.into()),
            Stored::Equip(it) => Command::Equip(which(it)?),
            Stored::PutAway => Command::PutAway,
            Stored::Primary => Command::Primary,
            Stored::Secondary => Command::Secondary,
            Stored::Select(body) => Command::Select(BodyId(body)),
            Stored::Deselect(body) => Command::Deselect(BodyId(body)),
            Stored::TakeOff(ref name) => Command::TakeOff(Slot::ALL.into_iter().find(|slot| slot.name() == name)?),
            Stored::Move { which: it, page: ref name, x, y, rotated } => {
                let page = *Page::ALL.iter().find(|&&page| page_name(page) == name)?;
                Command::Move(which(it)?, Cell { page, x, y, rotated })
            }
            Stored::Drop(it) => Command::Drop(which(it)?),
            Stored::PickUp(stack) => Command::PickUp(StackId(stack)),
            Stored::Salvage(body) => Command::Salvage(BodyId(body)),
            Stored::Mannequin(body, action) => Command::Mannequin(BodyId(body), action.into()),
            Stored::ReleasePrimary => Command::Release(Button::Primary),
            Stored::ReleaseSecondary => Command::Release(Button::Secondary),
            Stored::Rewind(millis) => Command::Rewind(Millis(millis)),
        })
    }
}

fn page_name(page: Page) -> &'static str {
    page.slot().map_or("hands", Slot::name)
}

impl From<MannequinAction> for StoredMannequinAction {
    fn from(action: MannequinAction) -> Self {
        match action {
            MannequinAction::Add => Self::Add,
            MannequinAction::Remove => Self::Remove,
            MannequinAction::Swap => Self::Swap,
            MannequinAction::Cosmetics => Self::Cosmetics,
            MannequinAction::Pose(pose) => Self::Pose(pose.0),
        }
    }
}

impl From<StoredMannequinAction> for MannequinAction {
    fn from(action: StoredMannequinAction) -> Self {
        match action {
            StoredMannequinAction::Add => Self::Add,
            StoredMannequinAction::Remove => Self::Remove,
            StoredMannequinAction::Swap => Self::Swap,
            StoredMannequinAction::Cosmetics => Self::Cosmetics,
            StoredMannequinAction::Pose(pose) => Self::Pose(MannequinPose(pose)),
        }
    }
}

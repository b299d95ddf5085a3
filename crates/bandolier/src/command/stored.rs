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
    Open(u64),
    Close,
    Store(u64, StoredWhich, Option<StoredCell>),
    Take(u64, StoredWhich, Option<StoredCell>),
    Arrange(u64, StoredWhich, StoredCell),
}

/// A page by name, a column, a row, and whether it is rotated.
type StoredCell = (String, u8, u8, bool);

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
        let cell = |Cell { page, x, y, rotated }| (page.name().to_owned(), x, y, rotated);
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
                Stored::Move { which: which(it), page: page.name().to_owned(), x, y, rotated }
            }
            Command::Drop(it) => Stored::Drop(which(it)),
            Command::PickUp(stack) => Stored::PickUp(stack.0),
            Command::Salvage(body) => Stored::Salvage(body.0),
            Command::Mannequin(body, action) => Stored::Mannequin(body.0, action.into()),
            Command::Open(body) => Stored::Open(body.0),
            Command::Close => Stored::Close,
            Command::Store(body, it, to) => Stored::Store(body.0, which(it), to.map(cell)),
            Command::Take(body, it, to) => Stored::Take(body.0, which(it), to.map(cell)),
            Command::Arrange(body, it, to) => Stored::Arrange(body.0, which(it), cell(to)),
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
        let cell = |&(ref name, x, y, rotated): &StoredCell| Some(Cell { page: Page::named(name)?, x, y, rotated });
        let anywhere_or = |to: &Option<StoredCell>| to.as_ref().map_or(Some(None), |to| cell(to).map(Some));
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
                Command::Move(which(it)?, Cell { page: Page::named(name)?, x, y, rotated })
            }
            Stored::Drop(it) => Command::Drop(which(it)?),
            Stored::PickUp(stack) => Command::PickUp(StackId(stack)),
            Stored::Salvage(body) => Command::Salvage(BodyId(body)),
            Stored::Mannequin(body, action) => Command::Mannequin(BodyId(body), action.into()),
            Stored::Open(body) => Command::Open(BodyId(body)),
            Stored::Close => Command::Close,
            Stored::Store(body, it, ref to) => Command::Store(BodyId(body), which(it)?, anywhere_or(to)?),
            Stored::Take(body, it, ref to) => Command::Take(BodyId(body), which(it)?, anywhere_or(to)?),
            Stored::Arrange(body, it, ref to) => Command::Arrange(BodyId(body), which(it)?, cell(to)?),
            Stored::ReleasePrimary => Command::Release(Button::Primary),
            Stored::ReleaseSecondary => Command::Release(Button::Secondary),
            Stored::Rewind(millis) => Command::Rewind(Millis(millis)),
        })
    }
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

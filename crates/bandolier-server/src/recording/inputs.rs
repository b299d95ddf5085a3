//! Between a game's inputs and their records. Items go by GUID, so no record can name one that doesn't exist.

use bandolier::items::{Catalog, Guid};
use bandolier::{
    Account, BodyId, Cell, Command, Item, ItemState, MannequinAction, MannequinPose, PlayerId, StackId, Which,
};
use bandolier_world::{Input, Steer};

use super::format::{CommandRecord, InputRecord, MannequinRecord, WhichRecord};
use crate::rows::columns::{PAGES, slot};
use crate::rows::json::{Json, ProfileJson};

impl InputRecord {
    /// `None` for a kind of input that this format doesn't have.
    pub(super) fn of(input: &Input, catalog: &Catalog) -> Option<Self> {
        Some(match input {
            Input::Join(account, name) => Self::Join(account.0, name.clone()),
            Input::Leave(player) => Self::Leave(player.0),
            Input::Command(player, command) => Self::Command(player.0, CommandRecord::of(*command, catalog)?),
            Input::Steer(player, steer) => {
                let (heading, sprint, jump) = (steer.heading(), steer.is_sprinting(), steer.is_jumping());
                Self::Steer { seat: player.0, heading, sprint, jump }
            }
            Input::Respawn(player) => Self::Respawn(player.0),
            Input::Give(player, item, count) => Self::Give {
                seat: player.0,
                item: catalog.get(item.id)?.guid.0,
                quality: item.quality.percent(),
                state: item.state.as_bytes().to_vec(),
                count: *count,
            },
            Input::Profile(player, profile) => Self::Profile(player.0, ProfileJson::of(profile, catalog).text()),
            _ => return None,
        })
    }

    /// `None` if a value is not one that a game could have been given.
    pub(super) fn resolve(self, catalog: &Catalog) -> Option<Input> {
        Some(match self {
            Self::Join(account, name) => Input::Join(Account(account), name),
            Self::Leave(seat) => Input::Leave(PlayerId(seat)),
            Self::Command(seat, command) => Input::Command(PlayerId(seat), command.resolve(catalog)?),
            Self::Steer { seat, heading, sprint, jump } => {
                Input::Steer(PlayerId(seat), Steer::from_heading(heading).sprinting(sprint).jumping(jump))
            }
            Self::Respawn(seat) => Input::Respawn(PlayerId(seat)),
            Self::Give { seat, item, quality, state, count } => {
                let item = Item::new(catalog.by_guid(Guid(item))?).with_quality(quality.try_into().ok()?);
                Input::Give(PlayerId(seat), item.with_state(ItemState::from_bytes(state).ok()?), count)
            }
            Self::Profile(seat, json) => {
                Input::Profile(PlayerId(seat), Box::new(Json::<ProfileJson>::parse(&json).ok()?.0.resolve(catalog)))
            }
        })
    }
}

impl CommandRecord {
    fn of(command: Command, catalog: &Catalog) -> Option<Self> {
        let which = |which| match which {
            Which::Stack(stack) => Some(WhichRecord::Stack(stack.0)),
            // A client may ask for an item that doesn't exist. No stack has id 0, so that is refused the same way.
            Which::Item(item) => {
                Some(catalog.get(item).map_or(WhichRecord::Stack(0), |def| WhichRecord::Item(def.guid.0)))
            }
            _ => None,
        };
        Some(match command {
            Command::Aim(direction) => Self::Aim(direction.to_array()),
            Command::Equip(it) => Self::Equip(which(it)?),
            Command::PutAway => Self::PutAway,
            Command::Primary => Self::Primary,
            Command::Secondary => Self::Secondary,
            Command::Select(body) => Self::Select(body.0),
            Command::Deselect(body) => Self::Deselect(body.0),
            Command::TakeOff(slot) => Self::TakeOff(slot.name().to_owned()),
            Command::Move(it, Cell { page, x, y, rotated }) => {
                let page = PAGES.iter().find(|(_, known)| *known == page)?.0.to_owned();
                Self::Move { which: which(it)?, page, x, y, rotated }
            }
            Command::Drop(it) => Self::Drop(which(it)?),
            Command::PickUp(stack) => Self::PickUp(stack.0),
            Command::Salvage(body) => Self::Salvage(body.0),
            Command::Mannequin(body, action) => Self::Mannequin(body.0, MannequinRecord::of(action)?),
            _ => return None,
        })
    }

    fn resolve(self, catalog: &Catalog) -> Option<Command> {
        let which = |which| match which {
            WhichRecord::Stack(stack) => Some(Which::Stack(StackId(stack))),
            WhichRecord::Item(guid) => catalog.by_guid(Guid(guid)).map(Which::Item),
        };
        Some(match self {
            // Any bits at all: the rules refuse an aim that is not a direction, now as they did then.
            Self::Aim(direction) => Command::Aim(direction.into()),
            Self::Equip(it) => Command::Equip(which(it)?),
            Self::PutAway => Command::PutAway,
            Self::Primary => Command::Primary,
            Self::Secondary => Command::Secondary,
            Self::Select(body) => Command::Select(BodyId(body)),
            Self::Deselect(body) => Command::Deselect(BodyId(body)),
            Self::TakeOff(name) => Command::TakeOff(slot(&name).ok()?),
            Self::Move { which: it, page, x, y, rotated } => {
                let page = PAGES.iter().find(|(name, _)| *name == page)?.1;
                Command::Move(which(it)?, Cell { page, x, y, rotated })
            }
            Self::Drop(it) => Command::Drop(which(it)?),
            Self::PickUp(stack) => Command::PickUp(StackId(stack)),
            Self::Salvage(body) => Command::Salvage(BodyId(body)),
            Self::Mannequin(body, action) => Command::Mannequin(BodyId(body), action.resolve()),
        })
    }
}

impl MannequinRecord {
    fn of(action: MannequinAction) -> Option<Self> {
        Some(match action {
            MannequinAction::Add => Self::Add,
            MannequinAction::Remove => Self::Remove,
            MannequinAction::Swap => Self::Swap,
            MannequinAction::Cosmetics => Self::Cosmetics,
            MannequinAction::Pose(pose) => Self::Pose(pose.0),
            _ => return None,
        })
    }

    fn resolve(self) -> MannequinAction {
        match self {
            Self::Add => MannequinAction::Add,
            Self::Remove => MannequinAction::Remove,
            Self::Swap => MannequinAction::Swap,
            Self::Cosmetics => MannequinAction::Cosmetics,
            Self::Pose(pose) => MannequinAction::Pose(MannequinPose(pose)),
        }
    }
}

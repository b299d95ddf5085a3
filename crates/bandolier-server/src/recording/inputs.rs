//! Between a game's inputs and their records. Items go by GUID, so no record can name one that doesn't exist.

use bandolier::items::{Catalog, Guid};
use bandolier::{Account, Item, ItemState, PlayerId, StoredCommand};
use bandolier_world::{Input, Steer};

use super::format::InputRecord;
use crate::rows::json::{Json, ProfileJson};

impl InputRecord {
    /// `None` for a kind of input that this format doesn't have.
    pub(super) fn of(input: &Input, catalog: &Catalog) -> Option<Self> {
        Some(match input {
            Input::Join(account, name) => Self::Join(account.0, name.clone()),
            Input::Leave(player) => Self::Leave(player.0),
            Input::Command(player, command) => Self::Command(player.0, StoredCommand::new(*command, catalog)),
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

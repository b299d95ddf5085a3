//! Between a game's inputs and their records.

use bandolier::items::{Catalog, Guid};
use bandolier::{Account, Decision, Edit, Item, ItemState, PlayerId, Reload, StoredCommand};
use bandolier_net::PlayerInput;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::format::InputRecord;
use crate::Simulation;
use crate::rows::json::{Json, ProfileJson};
use crate::travel::Traveller;

/// A recorded input, ready to be applied again.
pub(super) enum Input<G: Simulation> {
    Player(PlayerInput<super::SteerOf<G>>),
    Edit(Edit),
    Own(G::Input),
    Decisions(Vec<Decision>),
    Departure(PlayerId),
    Arrival(Box<Traveller>, bool),
}

impl InputRecord {
    /// `None` for a value that can't be encoded.
    pub(super) fn of_player(input: &PlayerInput<impl Serialize>, catalog: &Catalog) -> Option<Self> {
        Some(match input {
            PlayerInput::Join(account, name) => Self::Join(account.0, name.clone()),
            PlayerInput::Leave(player) => Self::Leave(player.0),
            PlayerInput::Command(player, command) => Self::Command(player.0, StoredCommand::new(*command, catalog)),
            PlayerInput::Steer(player, steer) => Self::Steered(player.0, postcard::to_stdvec(steer).ok()?),
            PlayerInput::Respawn(player) => Self::Respawn(player.0),
            _ => return None,
        })
    }

    /// A replay follows these even where it can't recompute the match, so that it can name every item.
    pub(super) fn reload(&self) -> Option<Box<Reload>> {
        let Self::Edit(bytes) = self else { return None };
        if let Edit::Reload(reload) = from_cbor(bytes)? { Some(reload) } else { None }
    }

    /// Roughly the memory that it holds.
    pub(super) fn weight(&self) -> usize {
        let (Self::Edit(bytes) | Self::Own(bytes) | Self::Decisions(bytes) | Self::Arrival(bytes, _)) = self else {
            return size_of::<Self>();
        };
        size_of::<Self>() + bytes.len()
    }

    /// `None` if a value is not one that a game could have been given.
    pub(super) fn resolve<G: Simulation>(self, catalog: &Catalog) -> Option<Input<G>> {
        let steer = |seat, bytes: &[u8]| Some(PlayerInput::Steer(PlayerId(seat), postcard::from_bytes(bytes).ok()?));
        Some(match self {
            Self::Join(account, name) => Input::Player(PlayerInput::Join(Account(account), name)),
            Self::Leave(seat) => Input::Player(PlayerInput::Leave(PlayerId(seat))),
            Self::Command(seat, command) => {
                Input::Player(PlayerInput::Command(PlayerId(seat), command.resolve(catalog)?))
            }
            Self::Respawn(seat) => Input::Player(PlayerInput::Respawn(PlayerId(seat))),
            Self::Steered(seat, bytes) => Input::Player(steer(seat, &bytes)?),
            Self::Edit(bytes) => Input::Edit(from_cbor(&bytes)?),
            Self::Own(bytes) => Input::Own(from_cbor(&bytes)?),
            Self::Decisions(bytes) => Input::Decisions(from_cbor(&bytes)?),
            Self::Departure(seat) => Input::Departure(PlayerId(seat)),
            Self::Arrival(bytes, is_back) => Input::Arrival(Box::new(Traveller::from_bytes(&bytes).ok()?), is_back),
            Self::Steer { seat, heading, sprint, jump } => {
                Input::Player(steer(seat, &postcard::to_stdvec(&(heading, sprint, jump)).ok()?)?)
            }
            Self::Give { seat, item, quality, state, count } => {
                let item = Item::new(catalog.by_guid(Guid(item))?).with_quality(quality.try_into().ok()?);
                let item = item.with_state(ItemState::from_bytes(state).ok()?);
                Input::Edit(Edit::Give { player: PlayerId(seat), item, count })
            }
            Self::Profile(seat, json) => {
                let profile = Json::<ProfileJson>::parse(&json).ok()?.0.resolve(catalog);
                Input::Edit(Edit::Profile { player: PlayerId(seat), profile: Box::new(profile) })
            }
        })
    }
}

pub(super) fn to_cbor(value: &impl Serialize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).ok().map(|()| bytes)
}

fn from_cbor<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    ciborium::from_reader(bytes).ok()
}

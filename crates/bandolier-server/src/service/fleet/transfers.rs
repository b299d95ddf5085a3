//! A player's way out of this world, and into it.
//!
//! 1. The destination's server keeps a place for them, or they are told why not. Until then nothing has changed.
//! 2. Before a tick, the client is sent there. The tick and the mode's turn see the player leave, as on any disconnect.
//! 3. After that turn their seat is emptied into a parcel. One save holds both, with whatever they left behind.
//! 4. The destination, which has held the client's login meanwhile, opens the parcel. Its next save deletes it.

use std::sync::mpsc;

use bandolier::support::printable;
use bandolier::{Account, PlayerId, Vec3};
use bandolier_net::{Goodbye, PlayerInput};

use super::Fleet;
use crate::service::Storage;
use crate::store::link::Question;
use crate::travel::{self, CarriedKind, PlayerKey, Ticket, Traveller};
use crate::{Call, ConsoleCommand, Record, Service, Simulation};

/// The most bytes of a game's own records that one player takes along.
const MAX_CARRIED_BYTES: usize = 1 << 20;

/// A [transfer](Service::transfer) that has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transfer {
    /// Their seat in this world.
    pub player: PlayerId,
    /// Where they were to go.
    pub world: String,
    /// Whether they are there now. If not, they are here as they were, and have been told why.
    pub outcome: Result<(), TransferError>,
}

/// Why a player stays where they are. It prints as words for them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message says it")]
pub enum TransferError {
    #[error("this server is not in a fleet")]
    NoFleet,
    #[error("the player is not in this world")]
    NotHere,
    #[error("that is this world")]
    SameWorld,
    #[error("a transfer is under way already")]
    UnderWay,
    #[error("the exit is not a point")]
    BadExit,
    #[error("the player's records are over {} MiB", MAX_CARRIED_BYTES >> 20)]
    TooLarge,
    #[error("the database can't be reached just now")]
    DatabaseAway,
    #[error("there is no such world")]
    UnknownWorld,
    #[error("its server is down")]
    Down,
    #[error("it is full")]
    Full,
    #[error("it is a world of another game")]
    OtherGame,
    #[error("its server is of an older release")]
    OlderRelease,
}

pub(super) struct Departure {
    player: PlayerId,
    ticket: Ticket,
    stage: Stage,
    /// A console that waits for the outcome.
    listener: Option<mpsc::Sender<Result<(), TransferError>>>,
}

#[derive(PartialEq)]
enum Stage {
    Reserving,
    Disconnecting,
    Saving,
}

impl Fleet {
    /// Whether a player's things are in their seat here. They are until the end of the step in which they leave.
    pub(super) fn has_seat_of(&self, account: Account) -> bool {
        self.is_resident(account) || self.departures.get(&account).is_some_and(|it| it.stage != Stage::Saving)
    }
}

impl<G: Simulation> Service<G> {
    /// Starts moving a player, online or not, to another world of the fleet. [`transfers`](Self::transfers) has the outcome.
    ///
    /// They take their items, health, profile and [records](Self::carry), as those are when they leave, a tick or two
    /// later. Their client follows. It is recorded on both sides.
    pub fn transfer(&mut self, player: PlayerId, world: &str) -> Result<(), TransferError> {
        self.transfer_to(player, world, None)
    }

    /// The same, with the point where their feet land.
    pub fn transfer_to(&mut self, player: PlayerId, world: &str, exit: Option<Vec3>) -> Result<(), TransferError> {
        let link = self.link().ok_or(TransferError::NoFleet)?;
        let (from, is_reachable) = (link.world.clone(), link.is_reachable());
        let account = self.game.engine().player(player).ok_or(TransferError::NotHere)?.account();
        let faults = [
            (self.fleet.departures.contains_key(&account), TransferError::UnderWay),
            (!self.fleet.is_resident(account), TransferError::NotHere),
            (from == world, TransferError::SameWorld),
            (exit.is_some_and(|exit| !exit.is_finite()), TransferError::BadExit),
            (self.carried_bytes(player, account) > MAX_CARRIED_BYTES, TransferError::TooLarge),
            (!is_reachable, TransferError::DatabaseAway),
        ];
        if let Some((_, error)) = faults.into_iter().find(|fault| fault.0) {
            return Err(error);
        }
        let ticket = Ticket { from, to: world.to_owned(), exit };
        self.fleet.departures.insert(account, Departure { player, ticket, stage: Stage::Reserving, listener: None });
        if let Some(link) = self.link() {
            link.ask(Question::Reserve(account, world.to_owned()));
        }
        Ok(())
    }

    /// The transfers from this world that ended just before the last tick.
    pub fn transfers(&self) -> &[Transfer] {
        &self.fleet.ended
    }

    /// Has each player's record of this kind go with them to other worlds, in the same transaction as their items.
    ///
    /// Call it at every start. Records of other kinds stay in the world that wrote them.
    pub fn carry<R: Record<Key: PlayerKey>>(&mut self) {
        if !self.fleet.carried.contains(&CarriedKind::of::<R>()) {
            self.fleet.carried.push(CarriedKind::of::<R>());
        }
    }

    fn carried_bytes(&mut self, player: PlayerId, account: Account) -> usize {
        let (kinds, records) = (self.fleet.carried.clone(), self.records());
        let rows = kinds.iter().flat_map(|kind| records.rows_under(kind.kind, &kind.key(player, account)));
        rows.map(|row| row.value.bytes.len()).sum()
    }

    pub(super) fn handle_reservation(&mut self, account: Account, outcome: Result<String, TransferError>) {
        let address = match outcome {
            Ok(address) if self.can_keep_changes() => address,
            Ok(_) => return self.end_transfer(account, Err(TransferError::DatabaseAway)),
            Err(error) => return self.end_transfer(account, Err(error)),
        };
        let Some(departure) = self.fleet.departures.get_mut(&account) else { return };
        departure.stage = Stage::Disconnecting;
        let player = departure.player;
        self.fleet.residents.remove(&account);

        let own = self.server.connection_of(player);
        if own.is_none() && self.game.engine().player(player).is_some_and(|it| it.body().is_some()) {
            // The game itself plays them.
            if let Some(recorder) = &mut self.recorder {
                recorder.note_player(&PlayerInput::Leave(player));
            }
            self.game.leave(player);
        }
        // A login that has been accepted, and is still fetching the level, would join an empty seat.
        let joining = self.server.pending_connections().filter(|it| it.1 == account).map(|it| it.0);
        for connection in Vec::from_iter(joining.chain(own)) {
            self.server.disconnect(connection, Goodbye::Transferred(address.clone()));
        }
    }

    /// Runs after the mode's turn, and just before the save.
    pub(in crate::service) fn finish_departures(&mut self) {
        let Self { fleet, storage: Storage::File(store), game, recorder, .. } = self else { return };
        for departure in fleet.departures.values_mut().filter(|it| it.stage == Stage::Disconnecting) {
            departure.stage = Stage::Saving;
            store.send_off(game, departure.player, &fleet.carried, &departure.ticket);
            if let Some(recorder) = recorder {
                recorder.note_departure(departure.player);
            }
            travel::depart(game, departure.player);
        }
    }

    pub(super) fn end_transfer(&mut self, account: Account, outcome: Result<(), TransferError>) {
        let Some(Departure { player, ticket, listener, .. }) = self.fleet.departures.remove(&account) else { return };
        match &outcome {
            Ok(()) => tracing::info!(%account, "{} went to the world {:?}", self.label(player), ticket.to),
            Err(error) => self.tell_refusal(player, &ticket.to, error),
        }
        if let Some(listener) = listener {
            _ = listener.send(outcome.clone());
        }
        self.fleet.ended.push(Transfer { player, world: ticket.to, outcome });
    }

    pub(super) fn tell_refusal(&mut self, player: PlayerId, world: &str, error: &TransferError) {
        tracing::info!("{} can't go to the world {world:?}: {error}", self.label(player));
        self.tell(player, &format!("You can't go to {}: {error}.", printable(world)));
    }

    pub(super) fn take_in(&mut self, traveller: &Traveller, serial: u64, parcel: Vec<u8>) {
        let (account, from) = (traveller.account(), traveller.ticket().from);
        let is_back = self.world_name() == Some(&from);
        let Storage::File(store) = &mut self.storage else { return };
        if let Some(recorder) = &mut self.recorder {
            recorder.note_arrival(parcel, is_back);
        }
        let waited = store.things_awaiting_items();
        let player = store.take_in(&mut self.game, traveller, serial, is_back);
        let waiting = store.things_awaiting_items() - waited;
        self.fleet.residents.insert(account);
        tracing::info!(%account, "{} came from the world {from:?}", self.label(player));
        if waiting > 0 {
            tracing::warn!("{waiting} of their stacks must wait for items that are missing or changed here");
        }
    }
}

pub(in crate::service) fn command<G: Simulation>() -> ConsoleCommand<G> {
    ConsoleCommand::new("transfer", "PLAYER WORLD", "move a player to another world, with all they have", transfer)
}

fn transfer<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player, world] = call.arguments()[..] else { return Err(call.usage()) };
    let (player, world) = (service.find_player(player)?, world.to_owned());
    let (whom, (listener, outcome)) = (format!("{} to {world}", service.label(player)), mpsc::channel());
    service.transfer(player, &world).map_err(|error| format!("can't move {whom}: {error}"))?;
    if let Some(departure) = service.fleet.departures.values_mut().find(|it| it.player == player) {
        departure.listener = Some(listener);
    }
    let answer = format!("moving {whom}");
    call.finish_later(move || match outcome.recv() {
        Ok(Ok(())) => Ok(format!("moved {whom}")),
        Ok(Err(error)) => Err(format!("can't move {whom}: {error}")),
        Err(_) => Err(format!("the server stopped while moving {whom}: they are in one world or the other")),
    });
    Ok(answer)
}

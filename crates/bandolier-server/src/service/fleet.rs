//! A server's part in a fleet: its lease, who may log in here, and players coming and going.
//!
//! The database has the last word on where an account is. A server knows its own *residents*, which nothing but its own
//! saves can take away, so they can join while the database can't be reached. It asks about everyone else.

mod logins;
mod portals;
pub(crate) mod rulings;
mod transfers;

use std::collections::{BTreeMap, BTreeSet};

use bandolier::{Account, Edit, PlayerId, Refusal};
use bandolier_net::{ConnectionId, Goodbye};
use bandolier_world::Portal;
use rustc_hash::FxHashSet;

use self::logins::HeldLogin;
pub(crate) use self::portals::Portals;
use self::transfers::Departure;
pub(super) use self::transfers::command as transfer_command;
pub use self::transfers::{Transfer, TransferError};
use super::{Service, Storage};
use crate::Simulation;
use crate::backend::Presence;
use crate::store::courier::DATABASE_AWAY;
use crate::store::link::{Link, LinkEvent};
use crate::travel::CarriedKind;

/// Each arrival is recorded whole, and a recording's tick has a size limit.
const ARRIVALS_PER_TICK: usize = 8;

/// With a world file it stays empty.
#[derive(Default)]
pub(super) struct Fleet {
    address: Option<String>,
    capacity: usize,
    residents: FxHashSet<Account>,
    /// Those for whom a place is kept here.
    expected: Vec<Account>,
    held: BTreeMap<ConnectionId, HeldLogin>,
    departures: BTreeMap<Account, Departure>,
    /// The transfers that ended in this step.
    ended: Vec<Transfer>,
    carried: Vec<CarriedKind>,
    /// How many of this server's own rulings are still unsaved, by key.
    unsaved_rulings: BTreeMap<String, u32>,
    portals: Vec<Portal>,
    /// The players who stood in no portal on the last tick. Only they can enter one.
    outside_portals: BTreeSet<PlayerId>,
    is_suspended: bool,
}

impl Fleet {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, ..Self::default() }
    }

    pub(super) fn is_resident(&self, account: Account) -> bool {
        self.residents.contains(&account)
    }
}

impl<G: Simulation> Service<G> {
    /// The name of its world, if that is in a fleet.
    pub fn world_name(&self) -> Option<&str> {
        Some(&self.link()?.world)
    }

    /// Tells the fleet where clients reach this server. [`open_in`](Self::open_in) has done so already.
    pub fn advertise(&mut self, address: &str) {
        self.fleet.address = Some(address.to_owned());
        self.tell_presence();
    }

    fn link(&self) -> Option<&Link> {
        self.store()?.link()
    }

    fn link_mut(&mut self) -> Option<&mut Link> {
        if let Storage::File(store) = &mut self.storage { store.link_mut() } else { None }
    }

    pub(super) fn join_fleet(&mut self) {
        let Some(link) = self.link_mut() else { return };
        self.fleet.residents = std::mem::take(&mut link.residents).into_iter().collect();
        self.fleet.portals = portals::saved(self.records());
        rulings::forget_all(self.records());
        self.handle_link_events();
    }

    /// Runs before each tick.
    pub(super) fn follow_fleet(&mut self) {
        let Some(link) = self.link() else { return };
        let (is_leased, has_failed) = (link.is_leased(), link.has_failed());
        self.fleet.ended.clear();
        self.is_stopping |= has_failed;
        match (std::mem::replace(&mut self.fleet.is_suspended, !is_leased), is_leased) {
            (false, false) => tracing::error!("the world's lease has run out, so this server takes no more actions"),
            (true, true) => tracing::info!("the database has kept the world's lease, so play goes on"),
            _ => {}
        }
        if !is_leased {
            let players = self.server.players().map(|(connection, _)| connection);
            for connection in Vec::from_iter(players.chain(self.server.pending_connections().map(|it| it.0))) {
                self.server.disconnect(connection, Goodbye::Refused(DATABASE_AWAY.to_owned()));
            }
        }
        self.handle_link_events();
        self.ask_about_logins();
        self.tell_presence();
    }

    pub(super) fn can_keep_changes(&self) -> bool {
        self.link().is_none_or(Link::is_leased)
    }

    /// What is given to an empty seat would not reach its player, and what is taken from it would stay with them.
    pub(super) fn check_is_here(&self, edit: &Edit) -> Result<(), Refusal> {
        let player = edit.player().and_then(|player| self.game.engine().player(player));
        let is_away = self.link().is_some() && player.is_some_and(|it| !self.fleet.has_seat_of(it.account()));
        if is_away { Err(Refusal::Absent) } else { Ok(()) }
    }

    fn handle_link_events(&mut self) {
        let (mut arrivals, mut has_rulings) = (0, false);
        while arrivals < ARRIVALS_PER_TICK
            && let Some(event) = self.link_mut().and_then(Link::poll_event)
        {
            match event {
                LinkEvent::Ruling(ruling) => {
                    self.apply_ruling(&ruling);
                    has_rulings = true;
                }
                LinkEvent::Parcel(traveller, serial, bytes) => {
                    self.take_in(&traveller, serial, bytes);
                    arrivals += 1;
                }
                LinkEvent::Expected(accounts) => self.fleet.expected = accounts,
                LinkEvent::Located(connection, account, location) => {
                    self.handle_location(connection, account, location)
                }
                LinkEvent::Reserved(account, outcome) => self.handle_reservation(account, outcome),
                LinkEvent::Saved(departed, rulings) => {
                    self.fleet.note_rulings_saved(rulings);
                    for account in departed {
                        self.end_transfer(account, Ok(()));
                    }
                }
            }
        }
        if has_rulings {
            self.expel_barred();
        }
    }

    fn tell_presence(&self) {
        let Some(link) = self.link() else { return };
        let joined = self.fleet.expected.iter().copied().filter(|&it| self.connection_of_account(it).is_some());
        let (address, capacity) = (self.fleet.address.clone(), self.fleet.capacity);
        link.set_presence(Presence {
            address,
            players: self.server.players().len(),
            capacity,
            joined: joined.collect(),
        });
    }

    fn connection_of_account(&self, account: Account) -> Option<ConnectionId> {
        self.server.connection_of(self.game.engine().player_of_account(account)?)
    }
}

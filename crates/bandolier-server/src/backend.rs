//! What keeps the worlds of a fleet, in place of a file for each. `bandolier-fleet` has the one for PostgreSQL.
//!
//! A backend stores rows and knows nothing of what they mean. A world has the same [`tables`] there as in a file, and a
//! save names the rows that changed by number. So a new column or table needs no change in any backend.
//!
//! It also decides the two things that no server can decide alone:
//!
//! - **Who writes a world.** A server [acquires](Backend::acquire) a lease. Once that has lapsed or passed to another,
//!   every call fails with [`BackendError::Lost`].
//! - **Where an account is.** It is in one world. A [`Commit`] that takes a player's rows out of a world also moves the
//!   account, with those rows as a [`Parcel`]. The commit that puts them into the next world also deletes the parcel.
//!
//! This module is shared with `bandolier-fleet` alone. It changes with the stored format, so it is not public API.

mod image;

use std::time::Duration;

use bandolier::Account;

pub use self::image::{ColumnType, FORMAT, Table, TableRows, Value, WorldImage, WorldImport, tables};
use crate::TransferError;

/// One world's place in a fleet's database. Its calls wait for the answer, for a bounded time, and come from one thread.
pub trait Backend: Send {
    /// The world's name.
    fn world(&self) -> &str;

    /// How long the lease lasts from each [`heartbeat`](Self::heartbeat) or [`commit`](Self::commit).
    fn lease(&self) -> Duration;

    /// The secret that all the fleet's servers are known by. If it has none yet, that is `candidate` from now on.
    fn key(&mut self, candidate: [u8; 32]) -> Result<[u8; 32], BackendError>;

    /// Takes the world's lease, waiting for that of a dead server to lapse, and reads the world.
    fn acquire(&mut self, game: &str) -> Result<Acquired, BackendError>;

    /// Writes a save, whole or not at all. It is repeated until it succeeds, and must take effect only once.
    fn commit(&mut self, commit: &Commit) -> Result<(), BackendError>;

    /// Renews the lease, tells the fleet of this server, answers reservations, and fetches what is new for it.
    ///
    /// A parcel that this world sent comes back if the other world's lease ends with it unopened.
    fn heartbeat(&mut self, presence: &Presence) -> Result<Bulletin, BackendError>;

    /// Where an account is. With `claim`, one that is nowhere is in this world from now on.
    fn locate(&mut self, account: Account, claim: bool) -> Result<Location, BackendError>;

    /// Asks another world to keep a place for one of this world's accounts, for some seconds.
    fn reserve(&mut self, account: Account, world: &str) -> Result<Result<(), TransferError>, BackendError>;

    /// That world's answer, which its next heartbeat gives: its server's address, or a refusal.
    fn reservation(&mut self, account: Account) -> Result<Option<Result<String, TransferError>>, BackendError>;

    /// Gives up the lease, so that the next server need not wait.
    fn release(&mut self) -> Result<(), BackendError>;
}

/// Why a call of a [`Backend`] failed. The words hold no password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BackendError {
    /// The database can't be reached, or refused. It may work later, and the call may have taken effect.
    #[error("{0}")]
    Unavailable(String),
    /// This server may never write the world again.
    #[error("{0}")]
    Lost(String),
    /// A living server has the lease.
    #[error("another server has it open")]
    InUse,
}

/// A world whose lease has just been taken.
#[derive(Debug)]
pub struct Acquired {
    /// `None` if it is new. Its parcels are left to the first heartbeat.
    pub image: Option<WorldImage>,
    /// The accounts that are in it, without those whose parcels are unopened.
    pub residents: Vec<Account>,
}

/// One save.
#[derive(Debug)]
pub struct Commit {
    /// It counts from 1 under each lease. One that doesn't follow the last must not be written.
    pub number: u64,
    /// Whether its rows replace all that the world has, in whatever format. They are in [`FORMAT`].
    pub is_whole: bool,
    /// The tables that changed.
    pub tables: Vec<TableRows>,
    /// Who came and went, in order.
    pub moves: Vec<Move>,
    /// What was decided here for the whole fleet, in order.
    pub rulings: Vec<Ruling>,
}

/// An account's coming or going. If the account is not as the move expects, the lease is [lost](BackendError::Lost).
#[derive(Debug)]
pub enum Move {
    /// It leaves this world for the one named, with a parcel of these bytes.
    Departure(Account, String, Vec<u8>),
    /// Its parcel with this serial number is in this world's rows now.
    Arrival(Account, u64),
}

/// All that a player takes along, between two worlds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parcel {
    /// Whose it is.
    pub account: Account,
    /// It is higher each time that the account moves.
    pub serial: u64,
    /// A world file with one seat, so it is versioned and migrated like any other.
    pub bytes: Vec<u8>,
}

/// A ban, an admin or the like. The last to be committed under a key holds in every world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ruling {
    /// What it is about.
    pub key: String,
    /// JSON.
    pub value: String,
}

/// What a server tells its fleet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    /// Where clients reach it. Until it has an address, nobody is sent there.
    pub address: Option<String>,
    /// How many are playing.
    pub players: usize,
    /// How many may.
    pub capacity: usize,
    /// Those who were [expected](Bulletin::expected), and are among the players now.
    pub joined: Vec<Account>,
}

/// What a fleet tells a server.
#[derive(Debug, Default)]
pub struct Bulletin {
    /// Those since the last heartbeat, oldest first. The first heartbeat has them all.
    pub rulings: Vec<Ruling>,
    /// All that are unopened in this world.
    pub parcels: Vec<Parcel>,
    /// Those for whom a place is kept here.
    pub expected: Vec<Account>,
}

/// Where an account is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Location {
    /// In no world of the fleet.
    Nowhere,
    /// In this world, with its parcel if that is unopened.
    Here(Option<Parcel>),
    /// About to leave another world for this one.
    Coming,
    /// In another world, whose server has this address unless it is down.
    Elsewhere(String, Option<String>),
}

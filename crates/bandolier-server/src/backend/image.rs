//! A world as plain rows, and its way into and out of a file.

use std::fmt;
use std::path::Path;

use bandolier::{Account, GroupId};

use super::Ruling;
use crate::rows::Snapshot;
use crate::service::{ServerKeys, groups, rulings};
use crate::store::mirror::{self, Mirror};
use crate::store::{Failure, file, schema};
use crate::travel::{Away, Traveller};
use crate::{Records, Summary, WorldError};

/// The version of the worlds that this release writes.
pub const FORMAT: u32 = schema::LATEST;

/// The tables of a world in this format, or `None` if this release doesn't know it.
pub fn tables(format: u32) -> Option<Vec<Table>> {
    mirror::tables_of(format).ok()
}

/// One table of a world. Each of its rows also has a number, which is its key and gives the order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Its name, in lower-case letters and underscores.
    pub name: String,
    /// Its columns, named likewise.
    pub columns: Vec<(String, ColumnType)>,
}

/// What a column holds, besides [`Value::Null`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are the variants of `Value`")]
pub enum ColumnType {
    Integer,
    Real,
    Text,
    Blob,
}

/// One cell. Text may hold any character, NUL included.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "they are SQL's")]
pub enum Value {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

/// Rows of one table, by number. No number is both written and deleted.
#[derive(Clone, Debug, PartialEq)]
pub struct TableRows {
    /// The table's name.
    pub table: String,
    /// Each replaces any row of its number.
    pub written: Vec<(i64, Vec<Value>)>,
    /// Some of these may never have been written.
    pub deleted: Vec<i64>,
}

/// A whole world of a fleet, as of one save.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldImage {
    /// Its version.
    #[doc(hidden)]
    pub format: u32,
    /// All its rows.
    #[doc(hidden)]
    pub tables: Vec<TableRows>,
    /// The bytes of its unopened [parcels](super::Parcel), whose players count as in it.
    #[doc(hidden)]
    pub parcels: Vec<Vec<u8>>,
}

/// A world file, made ready to join a fleet.
pub struct WorldImport {
    /// The name of its game.
    #[doc(hidden)]
    pub game: String,
    /// Its rows. Groups that players formed have new numbers, which no other world's have.
    #[doc(hidden)]
    pub image: WorldImage,
    /// The accounts that are in it, with their names.
    #[doc(hidden)]
    pub residents: Vec<(Account, String)>,
    /// Its bans, mutes, admins and whitelisted accounts.
    #[doc(hidden)]
    pub rulings: Vec<Ruling>,
    /// The secret that its clients know its server by.
    #[doc(hidden)]
    pub key: Option<[u8; 32]>,
}

impl WorldImage {
    /// Its players and item totals.
    pub fn summary(&self) -> Result<Summary, WorldError> {
        Ok(Summary::of(self.snapshot()?))
    }

    /// Writes it to a new world file, which only its owner can read. It never overwrites.
    pub fn write_file(&self, path: &Path) -> Result<(), WorldError> {
        Ok(file::create(path, &self.snapshot()?)?)
    }

    fn snapshot(&self) -> Result<Snapshot, Failure> {
        let mut snapshot = Mirror::of_image(self)?.read()?;
        for parcel in &self.parcels {
            Traveller::from_bytes(parcel)?.add_to(&mut snapshot);
        }
        Ok(snapshot)
    }
}

impl fmt::Debug for WorldImport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldImport").field("game", &self.game).finish_non_exhaustive()
    }
}

impl WorldImport {
    /// Reads a world as of its last save.
    pub fn read_file(path: &Path) -> Result<Self, WorldError> {
        let mut snapshot = file::read(path)?;
        let offset = groups::random_offset().map_err(std::io::Error::other)?;
        let renumber = |group: GroupId| groups::renumbered(group, offset);
        for row in &mut snapshot.rows.buildables {
            row.group = renumber(row.group);
        }
        for profile in snapshot.rows.players.iter_mut().filter_map(|row| row.profile.as_mut()) {
            profile.0.group = renumber(GroupId(profile.0.group)).0;
        }

        let mut records = Records::from_rows(snapshot.records.clone());
        let away = records.all::<Away>();
        // A seat that has been pruned has no name.
        let seats = snapshot.rows.players.iter().filter(|row| !row.name.is_empty() && !away.contains_key(&row.seat));
        let residents = seats.map(|row| (row.account, row.name.clone())).collect();
        let tables = Mirror::of_snapshot(&snapshot)?.take_all()?;
        let image = WorldImage { format: FORMAT, tables, parcels: Vec::new() };
        let (rulings, key) = (rulings::of_world(&mut records), ServerKeys::latest(&mut records));
        Ok(Self { game: snapshot.settings.game, image, residents, rulings, key })
    }
}

//! Worlds as files and as bytes: opening without disturbing, locking, reading and copying.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::{Failure, WorldError, schema, tables};
use crate::rows::Snapshot;

/// `world.db` and `-wal` give `world.db-wal`.
fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Where a world's write-ahead log is while the world is open.
pub(super) fn log_of(world: &Path) -> io::Result<PathBuf> {
    Ok(beside(&fs::canonicalize(world)?, "-wal"))
}

/// Opens an existing file such that closing it again changes nothing.
pub(super) fn connect(path: &Path) -> Result<Connection, Failure> {
    // This also keeps SQLite from reading a meaning into a name such as `:memory:`.
    let path = fs::canonicalize(path)?;
    // SQLite takes a file of one byte for an empty one, and would write over it.
    if !path.is_file() || fs::metadata(&path)?.len() == 1 {
        return Err(WorldError::Foreign.into());
    }
    let has_log = fs::metadata(log_of(&path)?).is_ok_and(|log| log.len() > 0);
    let db = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    schema::distrust(&db)?;
    Ok(db)
}

/// Folds in the write-ahead log and stops using one, since SQLite can't read a file that does from a read-only folder.
pub(super) fn put_to_rest(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("PRAGMA journal_mode = DELETE")
}

/// Claims a world until the returned file is dropped or the process dies.
///
/// The lock is on a file of its own, because closing any handle to a database releases SQLite's locks on it.
pub(super) fn lock(path: &Path) -> Result<File, Failure> {
    let path = beside(&fs::canonicalize(path)?, "-lock");
    let file = File::options().create(true).write(true).truncate(false).open(path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(WorldError::InUse.into()),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Reads a world as of its last save, whether or not a server has it open.
pub(crate) fn read(path: &Path) -> Result<Snapshot, Failure> {
    let mut copy = Connection::open_in_memory()?;
    copy_world(path, &mut copy)?;
    read_private(&copy)
}

/// Copies a world as of its last save to a new file, whether or not a server has it open.
///
/// # Errors
///
/// If `world` can't be read as a world, or `to` exists or can't be written. No partial copy is left behind.
pub fn back_up(world: &Path, to: &Path) -> Result<(), WorldError> {
    Ok(write_backup(world, to)?)
}

fn write_backup(world: &Path, to: &Path) -> Result<(), Failure> {
    let folder = std::path::absolute(to)?.parent().map(Path::to_owned).unwrap_or_default();
    let partial = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    let mut copy = Connection::open(&partial)?;
    schema::distrust(&copy)?;
    copy_world(world, &mut copy)?;
    // A backup that won't open is worse than an error now. Dropping the transaction undoes any migration.
    read_private(&*copy.transaction()?)?;
    put_to_rest(&copy)?;
    copy.close().map_err(|(_, error)| error)?;
    partial.persist_noclobber(to).map_err(|refused| refused.error)?;
    Ok(())
}

/// A whole world file, for a recording to start with.
pub(crate) fn to_bytes(snapshot: &Snapshot) -> Result<Vec<u8>, Failure> {
    let mut db = Connection::open_in_memory()?;
    // Each table takes at least a page, and most recordings are small.
    db.execute_batch("PRAGMA page_size = 512")?;
    let transaction = db.transaction()?;
    schema::upgrade(&transaction, 0)?;
    tables::rewrite(&transaction, snapshot)?;
    transaction.commit()?;
    Ok(db.serialize(MAIN_DB)?.to_vec())
}

pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Snapshot, Failure> {
    let mut db = Connection::open_in_memory()?;
    db.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), false)?;
    read_private(&db)
}

fn copy_world(path: &Path, to: &mut Connection) -> Result<(), Failure> {
    let from = connect(path)?;
    if schema::version(&from)? == 0 {
        return Err(WorldError::Foreign.into());
    }
    // All in one step, which is one read transaction: a save can't come between two pages, and isn't held up.
    match Backup::new(&from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(io::Error::other("another program has locked it").into()),
    }
}

/// Reads a copy that nobody else uses, which may therefore be migrated.
fn read_private(db: &Connection) -> Result<Snapshot, Failure> {
    schema::distrust(db)?;
    schema::upgrade(db, schema::version(db)?)?;
    tables::read(db)
}

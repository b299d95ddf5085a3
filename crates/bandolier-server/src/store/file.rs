//! Worlds as files and as bytes: making one whole, opening without disturbing, reading and copying.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};
use tempfile::{NamedTempFile, TempPath};

use super::claim::Claim;
use super::stamp::{self, Stamp};
use super::{Failure, WorldError, schema, tables};
use crate::rows::Snapshot;

/// In SQLite's header.
const APPLICATION_ID_OFFSET: u64 = 68;

/// `world.db` and `-wal` give `world.db-wal`.
pub(crate) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The first of `path`, `path.1`, `path.2` and so on that names nothing.
pub(crate) fn free_name(path: &Path, first: u32) -> PathBuf {
    let name = |number: u32| if number == 0 { path.to_owned() } else { path.with_added_extension(number.to_string()) };
    (first..).map(name).find(|name| name.symlink_metadata().is_err()).expect("a folder should have room for a name")
}

/// Lets only its owner read a file: worlds and recordings hold accounts, skin proofs and keys.
#[cfg_attr(not(unix), expect(unused_variables, reason = "elsewhere a file has its folder's permissions"))]
pub(crate) fn make_private(file: &File) -> io::Result<()> {
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    Ok(())
}

/// The real path of a file that may be a world. It also keeps SQLite from reading a meaning into `:memory:`.
pub(super) fn resolve(path: &Path) -> Result<PathBuf, Failure> {
    let path = fs::canonicalize(path)?;
    // SQLite would take either size for a new database, and delete its log.
    match fs::metadata(&path)?.len() {
        _ if !path.is_file() => Err(WorldError::Foreign.into()),
        0 => Err(WorldError::Empty.into()),
        1 => Err(WorldError::Foreign.into()),
        _ => Ok(path),
    }
}

fn has_log(path: &Path) -> bool {
    fs::metadata(beside(path, "-wal")).is_ok_and(|log| log.len() > 0)
}

/// Opens a [resolved](resolve) path such that closing it again changes nothing.
pub(super) fn connect(path: &Path) -> Result<Connection, Failure> {
    let has_log = has_log(path);
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
    schema::distrust(&db)?;
    Ok(db)
}

/// Whether the log beside `world` was left by another file that had its name.
pub(super) fn has_stray_log(path: &Path, world: &File) -> Result<bool, Failure> {
    if !has_log(path) {
        return Ok(false);
    }
    if !stamp::uses_log(world)? {
        return Ok(true);
    }
    // While this transaction lasts, a server's checkpoints can't take the file past the stamp that it sees.
    let mut db = connect(path)?;
    let transaction = db.transaction()?;
    let stamp = Stamp::read(&transaction).map_err(|error| match Failure::from(error).into() {
        WorldError::Damaged(cause) => WorldError::Damaged(format!(
            "{cause}. If it is a backup, the -wal file beside it is another world's: move that away"
        )),
        other => other,
    })?;
    Ok(!stamp.map_or(Ok(true), |stamp| stamp.matches(world))?)
}

/// Checks that a file says it is a world. Asking SQLite could make files beside a stranger's.
pub(super) fn check_signature(path: &Path) -> Result<(), Failure> {
    match Claim::unless_claimed(path, || stamp::read_at(&File::open(path)?, (APPLICATION_ID_OFFSET, 4))).transpose()? {
        Some(id) if id != schema::APPLICATION_ID.to_be_bytes() => Err(WorldError::Foreign.into()),
        _ => Ok(()),
    }
}

/// Makes a world that appears whole or not at all. It never overwrites.
pub(crate) fn create(path: &Path, snapshot: &Snapshot) -> Result<(), Failure> {
    write_partial(path, snapshot)?.persist_noclobber(path).map_err(|refused| refused.error)?;
    flush_folder(path);
    Ok(())
}

/// Keeps servers out of a world, however damaged it is.
pub(crate) fn claim(path: &Path) -> Result<Claim, Failure> {
    Claim::new(path)
}

/// Puts another world in a claimed one's place, in one step.
pub(crate) fn replace(claim: Claim, snapshot: &Snapshot) -> Result<(), Failure> {
    let partial = write_partial(&claim.path, snapshot)?;
    // The server's user must still be able to open it after root has done this.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        let old = claim.world().metadata()?;
        _ = chown(&partial, Some(old.uid()), Some(old.gid()));
    }
    partial.persist(&claim.path).map_err(|refused| refused.error)?;
    flush_folder(&claim.path);
    // If a crash leaves these, they are known for strays.
    for suffix in ["-wal", "-shm"] {
        _ = fs::remove_file(beside(&claim.path, suffix));
    }
    Ok(())
}

fn write_partial(path: &Path, snapshot: &Snapshot) -> Result<TempPath, Failure> {
    let partial = partial_file(path)?;
    let mut db = Connection::open(&partial)?;
    write_new(&mut db, snapshot)?;
    db.close().map_err(|(_, error)| error)?;
    Ok(partial)
}

pub(crate) fn read_claimed(claim: &Claim) -> Result<Snapshot, Failure> {
    let path = resolve(&claim.path)?;
    read_from(&without_stray_log(&path, claim.world())?.map_or_else(|| connect(&path), Ok)?)
}

/// Reads a world as of its last save, whether or not a server has it open.
pub(crate) fn read(path: &Path) -> Result<Snapshot, Failure> {
    read_from(&open_to_read(path)?)
}

fn read_from(world: &Connection) -> Result<Snapshot, Failure> {
    let mut copy = Connection::open_in_memory()?;
    copy_world(world, &mut copy)?;
    read_private(&copy)
}

/// Copies a world as of its last save to a new file, whether or not a server has it open. Only its owner can read the
/// copy.
///
/// # Errors
///
/// If `world` can't be read as a world, or `to` exists or can't be written. No partial copy is left behind.
pub fn back_up(world: &Path, to: &Path) -> Result<(), WorldError> {
    Ok(write_backup(world, to)?)
}

fn write_backup(world: &Path, to: &Path) -> Result<(), Failure> {
    let partial = partial_file(to)?;
    let mut copy = Connection::open(&partial)?;
    schema::distrust(&copy)?;
    copy_world(&open_to_read(world)?, &mut copy)?;
    // A backup that won't open is worse than an error now. Dropping the transaction undoes any migration.
    read_private(&*copy.transaction()?)?;
    stop_logging(&copy)?;
    copy.close().map_err(|(_, error)| error)?;
    partial.persist_noclobber(to).map_err(|refused| refused.error)?;
    flush_folder(to);
    Ok(())
}

/// Leaves write-ahead mode, in which SQLite can't read a file from a read-only folder.
pub(super) fn stop_logging(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch("PRAGMA journal_mode = DELETE")
}

/// A private file that is deleted unless it is published.
fn partial_file(path: &Path) -> io::Result<TempPath> {
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    Ok(NamedTempFile::new_in(folder)?.into_temp_path())
}

/// Makes a new name outlast a power cut, where the system can.
fn flush_folder(path: &Path) {
    _ = File::open(path.with_file_name(".")).and_then(|folder| folder.sync_all());
}

fn write_new(db: &mut Connection, snapshot: &Snapshot) -> Result<(), Failure> {
    let transaction = db.transaction()?;
    schema::upgrade(&transaction, 0)?;
    tables::write(&transaction, snapshot)?;
    Ok(transaction.commit()?)
}

/// A whole world file, for a recording to start with.
pub(crate) fn to_bytes(snapshot: &Snapshot) -> Result<Vec<u8>, Failure> {
    let mut db = Connection::open_in_memory()?;
    // Each table takes at least a page, and most recordings are small.
    db.execute_batch("PRAGMA page_size = 512")?;
    write_new(&mut db, snapshot)?;
    Ok(db.serialize(MAIN_DB)?.to_vec())
}

pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Snapshot, Failure> {
    read_private(&in_memory(bytes)?)
}

fn in_memory(bytes: &[u8]) -> Result<Connection, Failure> {
    let mut db = Connection::open_in_memory()?;
    db.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), false)?;
    Ok(db)
}

/// The file alone, if the log beside it is not its own.
fn without_stray_log(path: &Path, world: &File) -> Result<Option<Connection>, Failure> {
    if !has_stray_log(path, world)? {
        return Ok(None);
    }
    let mut bytes = stamp::read_at(world, (0, world.metadata()?.len() as usize))?;
    // A database in memory can't have a log.
    bytes.get_mut(stamp::LOG_MODE).unwrap_or_default().fill(1);
    in_memory(&bytes).map(Some)
}

fn open_to_read(path: &Path) -> Result<Connection, Failure> {
    let path = resolve(path)?;
    let alone = Claim::unless_claimed(&path, || without_stray_log(&path, &File::open(&path)?)).transpose()?.flatten();
    alone.map_or_else(|| connect(&path), Ok)
}

fn copy_world(from: &Connection, to: &mut Connection) -> Result<(), Failure> {
    schema::version(from)?;
    // All in one step, which is one read transaction: a save can't come between two pages, and isn't held up.
    match Backup::new(from, to)?.step(-1)? {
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

//! One server's sole right to write a world, whatever name the file goes by.

use std::fs::{self, File, Metadata, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{Failure, WorldError, file};

/// The worlds that this process has claimed.
///
/// Closing any handle to a file releases all of the process's POSIX locks on it, SQLite's included. So a claimed file
/// is never opened again except by SQLite, and this list is how a second caller finds that out.
static CLAIMED: Mutex<Vec<FileId>> = Mutex::new(Vec::new());

fn claimed() -> MutexGuard<'static, Vec<FileId>> {
    CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Which file it is, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileId(u64, u64);

impl FileId {
    /// `None` if there is nothing at `path`.
    pub(super) fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|metadata| Self::of(path, &metadata))
    }

    #[cfg(unix)]
    fn of(_: &Path, metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(metadata.dev(), metadata.ino())
    }

    /// Elsewhere SQLite keeps an open file from being renamed or deleted, so its name will do.
    #[cfg(not(unix))]
    fn of(path: &Path, _: &Metadata) -> Self {
        Self(0, std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, path))
    }
}

/// Lasts until it is dropped or the process dies. Drop it after the world's connections.
#[derive(Debug)]
pub(crate) struct Claim {
    /// With no symbolic link in it.
    pub(super) path: PathBuf,
    pub(super) id: FileId,
    /// `None` only while it is dropped.
    world: Option<File>,
    lock_file: File,
}

impl Claim {
    pub(super) fn new(path: &Path) -> Result<Self, Failure> {
        let path = fs::canonicalize(path)?;
        let (mut claimed, id) = (claimed(), FileId::of(&path, &fs::metadata(&path)?));
        if claimed.contains(&id) {
            return Err(WorldError::InUse.into());
        }
        let world = File::options().read(true).write(true).open(&path)?;
        // A lock on the world itself holds through a hard link or a rename. Other systems would lock SQLite out too.
        if cfg!(target_os = "linux") {
            lock(&world)?;
        }
        // Reading is enough to lock one that another user has made, as root does with a tool.
        let lock_path = file::beside(&path, "-lock");
        let lock_file = if lock_path.exists() { File::open(lock_path) } else { File::create(lock_path) }?;
        lock(&lock_file)?;
        claimed.push(id);
        Ok(Self { path, id, world: Some(world), lock_file })
    }

    /// The world file, to read its bytes or flush it.
    pub(super) fn world(&self) -> &File {
        self.world.as_ref().expect("a claim should have its file until it is dropped")
    }

    /// Lets `read` open the file, unless this process has claimed it.
    pub(super) fn unless_claimed<T>(path: &Path, read: impl FnOnce() -> T) -> Option<T> {
        let claimed = claimed();
        FileId::at(path).is_none_or(|id| !claimed.contains(&id)).then(read)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut claimed = claimed();
        // A child process that is being started has a copy of each handle for a moment, which would keep the lock.
        _ = self.lock_file.unlock();
        _ = self.world.take().map(|world| world.unlock());
        claimed.retain(|&id| id != self.id);
    }
}

fn lock(file: &File) -> Result<(), Failure> {
    file.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => WorldError::InUse.into(),
        TryLockError::Error(error) => io::Error::into(error),
    })
}

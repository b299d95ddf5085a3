//! Recordings as files. None is ever renamed while it is written, and no other kind of file is overwritten.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::{RecordingError, format};
use crate::store::file;

pub(crate) fn set_aside(path: &Path) -> Result<Option<PathBuf>, RecordingError> {
    if !holds_recording(path)? {
        return Ok(None);
    }
    let (earlier, free) = (File::open(path)?, file::free_name(path, last_number(path)?.saturating_add(1)));
    lock(&earlier)?;
    fs::rename(path, &free)?;
    Ok(Some(free))
}

/// The highest among the earlier recordings' numbers, so that they stay in order after the oldest have been deleted.
fn last_number(path: &Path) -> std::io::Result<u32> {
    let entries = fs::read_dir(path.with_file_name("."))?.flatten().map(|entry| PathBuf::from(entry.file_name()));
    let earlier = entries.filter(|name| name.file_stem() == path.file_name());
    Ok(earlier
        .filter_map(|name| name.extension()?.to_str()?.parse::<u32>().ok())
        .filter(|&it| it < 1 << 30)
        .max()
        .unwrap_or(0))
}

/// An empty file that only its owner can read, and that is locked until it is closed. A pipe or a device is left as it is.
pub(super) fn create(path: &Path) -> Result<File, RecordingError> {
    holds_recording(path)?;
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    if file.metadata()?.is_file() {
        lock(&file)?;
        // Some file systems have no permissions to set.
        _ = file::make_private(&file);
        file.set_len(0)?;
    }
    Ok(file)
}

fn lock(file: &File) -> Result<(), RecordingError> {
    // On Windows a lock would also keep `replay` from reading a live recording.
    match if cfg!(unix) { file.try_lock() } else { Ok(()) } {
        Ok(()) => Ok(()),
        Err(TryLockError::WouldBlock) => Err(RecordingError::InUse),
        Err(TryLockError::Error(error)) => Err(error.into()),
    }
}

/// Whether there is a recording at `path`. It is an error if there is some other file with something in it.
fn holds_recording(path: &Path) -> Result<bool, RecordingError> {
    if !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(false);
    }
    match format::read_preamble(&mut File::open(path)?) {
        Ok(_) | Err(RecordingError::Newer { .. }) => Ok(true),
        Err(error) => Err(error),
    }
}

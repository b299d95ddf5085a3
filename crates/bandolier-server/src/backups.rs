//! Backups with dated names, of which only the latest are kept.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use crate::{WorldError, back_up};

/// A folder of one world's backups, named like `island.world.2026-03-01T22-00-00Z`. Other files in it are left alone.
#[derive(Clone, Debug)]
pub struct Backups {
    world: PathBuf,
    folder: PathBuf,
    keep: NonZeroUsize,
}

impl Backups {
    /// Keeps the latest `keep` backups of `world` in `folder`, which is made when it is first needed.
    pub fn new(world: impl Into<PathBuf>, folder: impl Into<PathBuf>, keep: NonZeroUsize) -> Self {
        Self { world: world.into(), folder: folder.into(), keep }
    }

    /// The file that a backup made now would be, and those that would then be deleted.
    pub fn plan(&self) -> io::Result<(PathBuf, Vec<PathBuf>)> {
        let mut old = self.existing()?;
        old.truncate(old.len().saturating_sub(self.keep.get() - 1));
        Ok((dated(&self.prefix(), SystemTime::now()), old.into_iter().map(|(_, path)| path).collect()))
    }

    /// Carries out the [`plan`](Self::plan), and returns it. Nothing is deleted unless the new backup is whole.
    pub fn make(&self) -> Result<(PathBuf, Vec<PathBuf>), WorldError> {
        let (new, old) = self.plan()?;
        fs::create_dir_all(&self.folder)?;
        back_up(&self.world, &new)?;
        old.iter().try_for_each(fs::remove_file)?;
        Ok((new, old))
    }

    /// Starts a thread that makes one whenever the latest is `period` old, for as long as the program runs.
    pub fn schedule(self, period: Duration) -> io::Result<()> {
        let work = move || {
            // Counting from the latest on disk, a server that is restarted more often than that still gets them.
            let latest = self.existing().ok().and_then(|mut all| all.pop()?.0.elapsed().ok());
            thread::sleep(latest.map_or(period, |age| period.saturating_sub(age)));
            loop {
                match self.make() {
                    Ok((new, old)) => tracing::info!(deleted = old.len(), "backed up to {new:?}"),
                    Err(error) => tracing::error!("can't back up to {:?}: {error}", self.folder),
                }
                thread::sleep(period);
            }
        };
        thread::Builder::new().name("backups".to_owned()).spawn(work).map(drop)
    }

    fn prefix(&self) -> PathBuf {
        self.folder.join(self.world.file_name().unwrap_or_default())
    }

    /// Oldest first.
    fn existing(&self) -> io::Result<Vec<(SystemTime, PathBuf)>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?.collect::<io::Result<Vec<_>>>()?,
        };
        let paths = entries.iter().map(fs::DirEntry::path).filter(|path| path.with_extension("") == self.prefix());
        let mut all: Vec<_> = paths.filter_map(|path| Some((date_of(&path)?, path))).collect();
        all.sort();
        Ok(all)
    }
}

/// With no colons, which Windows forbids.
pub(crate) fn dated(path: &Path, time: SystemTime) -> PathBuf {
    path.with_added_extension(humantime::format_rfc3339_seconds(time).to_string().replace(':', "-"))
}

fn date_of(path: &Path) -> Option<SystemTime> {
    let (day, time) = path.extension()?.to_str()?.split_once('T')?;
    humantime::parse_rfc3339(&format!("{day}T{}", time.replace('-', ":"))).ok()
}

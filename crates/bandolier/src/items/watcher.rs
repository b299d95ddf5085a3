//! Noticing that item files have been saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::folders::listing::{Listing, is_item_file_name};
use super::source::VOCABULARY;

/// Each file's length and time of change.
type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>)>;

/// Watches files, and the item files in folders, by looking at them again and again.
///
/// Unlike change notifications, that also works on network drives, through links and with editors that save by renaming.
#[derive(Debug)]
pub struct Watcher {
    paths: Vec<PathBuf>,
    reported: Stamps,
    latest: Stamps,
}

impl Watcher {
    /// How often to [`poll`](Self::poll), so that a change is noticed within a third of a second.
    pub const PERIOD: Duration = Duration::from_millis(150);

    /// Starts from the files as they are now. Make it before loading them, so that no change falls between the two.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let stamps = stamps(&paths);
        Self { paths, reported: stamps.clone(), latest: stamps }
    }

    /// Whether the files have changed, and have then stayed as they are since the last call: a save in several steps
    /// is one change. It reads every folder, so call it on a thread of its own.
    pub fn poll(&mut self) -> bool {
        let before = std::mem::replace(&mut self.latest, stamps(&self.paths));
        let has_changed = self.latest == before && self.latest != self.reported;
        if has_changed {
            self.reported = before;
        }
        has_changed
    }
}

fn stamps(paths: &[PathBuf]) -> Stamps {
    let (mut folders, mut files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.is_dir());
    let real_folders = folders.iter().filter_map(|folder| folder.canonicalize().ok());
    files.extend(real_folders.flat_map(|folder| Vec::from_iter(folder.ancestors().map(|it| it.join(VOCABULARY)))));
    let mut seen = BTreeSet::new();
    while let Some(folder) = folders.pop() {
        let unseen = folder.canonicalize().ok().filter(|real| seen.insert(real.clone()));
        if let Some(listing) = unseen.and_then(|real| Listing::read(&folder, real).ok()) {
            files.extend(listing.files.into_iter().filter(|it| is_item_file_name(it) || it.ends_with(VOCABULARY)));
            folders.extend(listing.folders);
        }
    }
    let stamp = |path: PathBuf| path.metadata().ok().map(|about| (path, (about.len(), about.modified().ok())));
    files.into_iter().filter_map(stamp).collect()
}

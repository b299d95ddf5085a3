//! Changes to a world whose server has stopped. Each is made whole or not at all, and after a backup.

mod players;
mod restore;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use bandolier::items::Guid;
use bandolier::{Account, PlayerId};

pub(crate) use self::players::moved_to;
use crate::rows::Snapshot;
use crate::store::{Failure, file};
use crate::{WorldError, WorldSetup, backups, ready_made};

/// A change for [`maintain`] to make. A player is a seat such as `#3`, an account, or a name that only one has.
#[derive(Debug)]
#[non_exhaustive]
pub enum Task {
    /// Replaces the world, even a damaged or missing one, with this backup. Bans, admins and the whitelist stay as they are.
    Restore(PathBuf),
    /// Gives one player the items, position, health and profile that they had in a backup.
    RestorePlayer {
        /// Who.
        player: String,
        /// The backup.
        from: PathBuf,
    },
    /// Destroys all that this player has placed. What their mannequins wore falls to the ground.
    RemoveBuildables(String),
    /// Destroys the items, name and account of whoever has not been seen for this long, admins aside. What they built stays.
    Prune(Duration),
    /// Gives a ready-made world the map, rules and kit of this game. Players keep what they wear and carry.
    NewMap(Box<WorldSetup>),
}

/// What [`maintain`] did, or would do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// In sentences for the owner, which may quote names.
    pub lines: Vec<String>,
    /// Where the world as it was has been kept, unless this was a dry run or there was none.
    pub backup: Option<PathBuf>,
}

/// Why a [`Task`] was not carried out. The world is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MaintenanceError {
    /// The world can't be read or written.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The task's backup can't be read.
    #[error("can't read the backup")]
    Backup(#[source] WorldError),
    /// The task makes no sense for this world, for the reason given.
    #[error("{0}")]
    Impossible(String),
}

impl From<Failure> for MaintenanceError {
    fn from(failure: Failure) -> Self {
        Self::World(failure.into())
    }
}

/// Carries out a task, on any game's world and with no item files. With `dry_run` it only says what it would do.
///
/// # Errors
///
/// If a server has the world open, unless it is a dry run, or if the task is impossible.
pub fn maintain(world: &Path, task: &Task, dry_run: bool) -> Result<Report, MaintenanceError> {
    let backup = file::free_name(&backups::dated(&file::beside(world, ".before"), SystemTime::now()), 0);
    let backup = (!dry_run).then_some(backup);
    match task {
        Task::Restore(from) => restore::restore(world, read_backup(from)?, backup),
        Task::RestorePlayer { player, from } => {
            let earlier = read_backup(from)?;
            rewrite(world, backup, |snapshot| players::restore(snapshot, player, &earlier))
        }
        Task::RemoveBuildables(player) => {
            rewrite(world, backup, |snapshot| players::remove_buildables(snapshot, player))
        }
        Task::Prune(unseen_for) => rewrite(world, backup, |snapshot| Ok(players::prune(snapshot, *unseen_for))),
        Task::NewMap(setup) => rewrite(world, backup, |snapshot| ready_made::replace_map(snapshot, setup)),
    }
}

/// With no name for a backup, it is a dry run.
fn rewrite(
    world: &Path,
    backup: Option<PathBuf>,
    change: impl FnOnce(&mut Snapshot) -> Result<Vec<String>, MaintenanceError>,
) -> Result<Report, MaintenanceError> {
    let claim = backup.as_ref().map(|_| file::claim(world)).transpose()?;
    let mut snapshot = claim.as_ref().map_or_else(|| file::read(world), file::read_claimed)?;
    let before = snapshot.clone();
    let lines = change(&mut snapshot)?;
    if let (Some(claim), Some(backup)) = (claim, &backup) {
        file::create(backup, &before)?;
        file::replace(claim, &snapshot)?;
    }
    Ok(Report { lines, backup })
}

fn read_backup(path: &Path) -> Result<Snapshot, MaintenanceError> {
    file::read(path).map_err(|failure| MaintenanceError::Backup(failure.into()))
}

impl Snapshot {
    fn find_player(&self, wanted: &str) -> Result<PlayerId, MaintenanceError> {
        let (seat, account) = (wanted.strip_prefix('#').and_then(|it| it.parse().ok()), wanted.parse::<Account>().ok());
        let found = self.rows.players.iter().filter(|row| match (seat, account) {
            (Some(seat), _) => row.seat == PlayerId(seat),
            (_, Some(account)) => row.account == account,
            _ => row.name.to_lowercase() == wanted.to_lowercase(),
        });
        match found.map(|row| row.seat).collect::<Vec<_>>()[..] {
            [player] => Ok(player),
            [] => Err(MaintenanceError::Impossible(format!("there is no player {wanted:?}"))),
            [first, second, ..] => Err(MaintenanceError::Impossible(format!(
                "several players are called {wanted:?}: use a seat, such as #{} or #{}",
                first.0, second.0
            ))),
        }
    }

    fn label(&self, player: PlayerId) -> String {
        format!("#{} {:?}", player.0, self.rows.players[player.0 as usize].name)
    }

    /// `2 × Frag, 1 × Helmet`, or `nothing`.
    pub(crate) fn list_items(&self, items: impl IntoIterator<Item = (Guid, u64)>) -> String {
        let (names, mut counts) = (BTreeMap::from_iter(self.settings.item_names.iter().cloned()), BTreeMap::new());
        for (guid, count) in items.into_iter().filter(|&(_, count)| count > 0) {
            *counts.entry(names.get(&guid).cloned().unwrap_or_else(|| guid.to_string())).or_insert(0) += count;
        }
        let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{count} × {name}")).collect();
        if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
    }
}

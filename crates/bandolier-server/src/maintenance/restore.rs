//! Putting a backup in a world's place.

use std::fs;
use std::path::{Path, PathBuf};

use super::{MaintenanceError, Report};
use crate::rows::Snapshot;
use crate::service::{AddressBan, ServerKeys, Standing, WhitelistIsOn};
use crate::store::{Failure, file};
use crate::{Record, WorldError};

/// Going back in time should not let a cheat back in, or change the key that clients know.
const KEPT_KINDS: [&str; 4] = [Standing::KIND, AddressBan::KIND, WhitelistIsOn::KIND, ServerKeys::KIND];

/// With no name for a backup of the world as it is, it is a dry run.
pub(super) fn restore(
    world: &Path,
    mut earlier: Snapshot,
    backup: Option<PathBuf>,
) -> Result<Report, MaintenanceError> {
    let (tick, seats) = (earlier.rows.clock.tick, earlier.rows.players.len());
    let mut lines = vec![format!("The backup is at tick {tick}, with {seats} seats.")];
    if world.symlink_metadata().is_err() {
        backup.map(|_| file::create(world, &earlier)).transpose()?;
        return Ok(Report { lines, backup: None });
    }
    let claim = backup.as_ref().map(|_| file::claim(world)).transpose()?;
    let current = match claim.as_ref().map_or_else(|| file::read(world), file::read_claimed).map_err(WorldError::from) {
        Ok(current) => Some(current),
        Err(cause @ (WorldError::Damaged(_) | WorldError::Empty | WorldError::Foreign)) => {
            lines.push(format!("The world can't be read, so its bans and admins go back too: {cause}."));
            None
        }
        Err(error) => return Err(error.into()),
    };
    if let Some(current) = &current {
        if current.settings.game != earlier.settings.game {
            return Err(MaintenanceError::Impossible(format!("the backup is of the game {:?}", earlier.settings.game)));
        }
        let (lost, newcomers) =
            (current.rows.clock.tick.0.saturating_sub(tick.0), current.rows.players.len().saturating_sub(seats));
        let lost = humantime::format_duration(std::time::Duration::from_secs(bandolier::Tick(lost).seconds() as u64));
        lines.push(format!(
            "That undoes {lost} of play, and {newcomers} newer seats. Bans, admins and the whitelist stay."
        ));
        earlier.records.retain(|row| !KEPT_KINDS.contains(&&*row.kind));
        earlier.records.extend(current.records.iter().filter(|row| KEPT_KINDS.contains(&&*row.kind)).cloned());
    }
    if let (Some(claim), Some(backup)) = (claim, &backup) {
        current.map_or_else(|| keep_bytes(world, backup), |current| file::create(backup, &current))?;
        file::replace(claim, &earlier)?;
    }
    Ok(Report { lines, backup })
}

/// Something may yet be recovered from a damaged world and its log.
fn keep_bytes(world: &Path, backup: &Path) -> Result<(), Failure> {
    let log = file::beside(world, "-wal");
    if log.exists() {
        fs::copy(log, file::beside(backup, "-wal"))?;
    }
    Ok(fs::copy(world, backup).map(drop)?)
}

//! The flags of `world` that change one, or its folder of backups.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use bandolier_server::{Backups, Task, WorldSetup, maintain};
use serde_json::json;

use crate::item_args::ItemArgs;
use crate::output::{self, printable};
use crate::scenario_file::ScenarioFile;

#[derive(clap::Args)]
#[command(next_help_heading = "Tools", group(clap::ArgGroup::new("tool").conflicts_with("backup")))]
pub(super) struct TaskArgs {
    /// Add a dated backup to this folder, and delete its oldest beyond --keep
    #[arg(long, value_name = "DIR", group = "tool")]
    backup_into: Option<PathBuf>,

    /// How many backups --backup-into keeps
    #[arg(long, value_name = "N", default_value = "24", requires = "backup_into")]
    keep: NonZeroUsize,

    /// Put this backup in the world's place. Bans, admins and the whitelist stay as they are
    #[arg(long, value_name = "BACKUP", group = "tool")]
    restore: Option<PathBuf>,

    /// Restore only this player: a name, an account, or a seat such as '#3'. It can duplicate items
    #[arg(long, value_name = "PLAYER", requires = "restore")]
    player: Option<String>,

    /// Destroy all that this player has placed
    #[arg(long, value_name = "PLAYER", group = "tool")]
    remove_built_by: Option<String>,

    /// Destroy the items of those not seen for this long, such as 90d, and forget them
    #[arg(long, value_name = "TIME", group = "tool", value_parser = humantime::parse_duration)]
    prune: Option<Duration>,

    /// Start on this map. Players keep what they wear and carry. Give the same items as to `serve`
    #[arg(long, value_name = "FILE", group = "tool")]
    new_map: Option<PathBuf>,

    /// Say what a tool would do, and change nothing
    #[arg(long, requires = "tool")]
    dry_run: bool,

    #[command(flatten)]
    items: ItemArgs,
}

impl TaskArgs {
    /// Returns whether there was anything to do.
    pub(super) fn run(&self, world: &Path, as_json: bool) -> Result<bool> {
        let (lines, backup) = match (self.task()?, &self.backup_into) {
            (Some(task), _) => {
                let report = maintain(world, &task, self.dry_run)
                    .with_context(|| format!("can't change {}", world.display()))?;
                (report.lines, report.backup)
            }
            (None, Some(folder)) => {
                let backups = Backups::new(world, folder, self.keep);
                let outcome = if self.dry_run { backups.plan().map_err(Into::into) } else { backups.make() };
                let (new, old) =
                    outcome.with_context(|| format!("can't back up {} into {}", world.display(), folder.display()))?;
                let deleted = old.iter().map(|path| format!("{} goes.", path.display()));
                ([format!("The new backup is {}.", new.display())].into_iter().chain(deleted).collect(), None)
            }
            (None, None) => return Ok(false),
        };
        let mut out = output::stdout();
        if as_json {
            let backup = backup.map(|path| path.display().to_string());
            out.json_line(&json!({ "dry_run": self.dry_run, "lines": lines, "backup": backup }))?;
        } else {
            let kept = backup.map(|path| format!("Done. The world as it was is in {}.", path.display()));
            let ending = if self.dry_run { Some("This was a dry run: nothing has changed.".to_owned()) } else { kept };
            for line in lines.iter().chain(&ending) {
                writeln!(out, "{}", printable(line))?;
            }
        }
        out.flush()?;
        Ok(true)
    }

    fn task(&self) -> Result<Option<Task>> {
        if let Some(path) = &self.new_map {
            let (file, (catalog, _)) = (ScenarioFile::read(path)?, self.items.load_and_count_faulty()?);
            let map = file.build_map(catalog, file.scenario.rules().clone())?;
            let mut setup = WorldSetup::new(map.game);
            setup.names = map.names;
            return Ok(Some(Task::NewMap(Box::new(setup))));
        }
        let restore = self.restore.clone().map(|from| match self.player.clone() {
            Some(player) => Task::RestorePlayer { player, from },
            None => Task::Restore(from),
        });
        Ok(restore.or(self.remove_built_by.clone().map(Task::RemoveBuildables)).or(self.prune.map(Task::Prune)))
    }
}

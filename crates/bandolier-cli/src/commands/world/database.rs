//! The flags of `world` for a fleet's database: its list of worlds, and copies to and from files.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bandolier_fleet::Database;
use bandolier_server::{Summary, WorldImport};
use serde_json::json;

use crate::output::{self, printable};
use crate::table;

#[derive(clap::Args)]
#[command(next_help_heading = "Fleet")]
pub(super) struct DatabaseArgs {
    /// Use the world of that name in this PostgreSQL database, or with no name list them all. PGPASSWORD can hold the password
    #[arg(long, value_name = "URL", conflicts_with = "tool")]
    pub(super) database: Option<String>,

    /// Copy this world file into the database. --backup copies the other way
    #[arg(long, value_name = "FILE", requires_all = ["database", "world"], conflicts_with = "backup")]
    import: Option<PathBuf>,

    /// Let --import take the place of a stopped world, if the file was copied from it since it stopped
    #[arg(long, requires = "import")]
    replace: bool,
}

impl DatabaseArgs {
    /// Makes any copy, and returns what the world holds.
    pub(super) fn summary(&self, url: &str, name: &Path, backup: Option<&Path>) -> Result<Summary> {
        let (name, mut database) = (name.to_str().context("a world's name must be UTF-8")?, Database::connect(url)?);
        if let Some(file) = &self.import {
            let import =
                WorldImport::read_file(file).with_context(|| format!("can't read the world {}", file.display()))?;
            let outcome = if self.replace { database.replace(name, &import) } else { database.import(name, &import) };
            outcome.with_context(|| format!("can't import {}", file.display()))?;
            output::note(printable(&format!("copied {} to the world {name}", file.display())));
        }
        let image = database.read(name)?;
        if let Some(file) = backup {
            image.write_file(file).with_context(|| format!("can't back up {name} to {}", file.display()))?;
            output::note(printable(&format!("backed up {name} to {}", file.display())));
        }
        image.summary().with_context(|| format!("can't read the world {name}"))
    }
}

pub(super) fn list(url: &str, as_json: bool) -> Result<()> {
    let (worlds, mut out) = (Database::connect(url)?.worlds()?.into_iter(), output::stdout());
    if as_json {
        let worlds = worlds.map(|it| {
            json!({ "name": it.name, "game": it.game, "address": it.address, "players": it.players, "accounts": it.accounts })
        });
        out.json_line(&json!({ "worlds": Vec::from_iter(worlds) }))?;
    } else {
        let mut rows = vec![["World", "Game", "Server", "Online", "Accounts"].map(str::to_owned)];
        rows.extend(worlds.map(|it| {
            [it.name, it.game, it.address.unwrap_or("down".to_owned()), it.players.to_string(), it.accounts.to_string()]
        }));
        table::write(&rows, 3, &mut out)?;
    }
    Ok(out.flush()?)
}

//! `bandolier world`: what a world file holds, a backup of it, and tools that change it.

mod database;
mod tasks;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bandolier_server::{ItemTotal, Simulation, Summary};
use bandolier_world::Game;

use self::database::DatabaseArgs;
use self::tasks::TaskArgs;
use crate::output::{self, count, printable};
use crate::table;

/// The world of `serve` and `world` when none is named.
pub(crate) const DEFAULT_FILE: &str = "bandolier.world";

/// Show a world's players and item totals, back it up, or change it
///
/// Showing, backing up and a dry run are safe while a server has the world open, and see it as of its last save. A change
/// needs the server stopped, and makes a backup first.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bandolier world\n  bandolier world island.world --backup friday.world\n  bandolier world --prune 90d --dry-run\n  bandolier world north --database postgres://game@localhost/fleet"
)]
pub(crate) struct Args {
    /// The world file, or the world's name in --database [default: bandolier.world]
    #[arg(value_name = "FILE")]
    world: Option<PathBuf>,

    /// Copy the world to this new file, and show what the copy holds
    #[arg(long, value_name = "FILE")]
    backup: Option<PathBuf>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    tasks: TaskArgs,

    #[command(flatten)]
    fleet: DatabaseArgs,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (world, backup) = (args.world.as_deref(), args.backup.as_deref());
    let summary = match (&args.fleet.database, world) {
        (Some(url), Some(name)) => args.fleet.summary(url, name, backup)?,
        (Some(_), None) if backup.is_some() => {
            let kind = clap::error::ErrorKind::MissingRequiredArgument;
            return Err(clap::Error::raw(kind, "--backup needs the name of the world to copy").into());
        }
        (Some(url), None) => return database::list(url, args.json),
        (None, _) => {
            let world = world.unwrap_or(Path::new(DEFAULT_FILE));
            if args.tasks.run(world, args.json)? {
                return Ok(());
            }
            file_summary(world, backup)?
        }
    };
    let mut out = output::stdout();
    if args.json {
        out.json_line(&summary)?
    } else {
        print(&summary, &mut out)?
    }
    Ok(out.flush()?)
}

/// Makes any backup, and returns what that holds, or else the world.
fn file_summary(world: &Path, backup: Option<&Path>) -> Result<Summary> {
    if let Some(backup) = backup {
        let (outcome, world) = (bandolier_server::back_up(world, backup), world.display());
        outcome.with_context(|| format!("can't back up {world} to {}", backup.display()))?;
        output::note(printable(&format!("backed up {world} to {}", backup.display())));
    }
    let shown = backup.unwrap_or(world);
    let summary = Summary::read(shown).with_context(|| format!("can't read the world {}", shown.display()))?;
    if backup.is_some() && !summary.has_server_key {
        output::note("warning: this world doesn't hold its server's key yet, so back up the key file too");
    }
    Ok(summary)
}

fn print(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let Summary { tick, players, items, creatures, blocks, game, records, .. } = summary;
    write!(out, "Tick {tick} ({:.0} s of play): {}", tick.seconds(), count(players.len(), "player"))?;
    if game == Game::NAME {
        writeln!(out, ", {}, {}", count(*creatures, "creature"), count(*blocks, "map block"))?;
    } else {
        writeln!(out, " of the game {}", printable(game))?;
    }

    if !players.is_empty() {
        let mut rows = vec![["Seat", "Player", "Account", "At", "Health", "Items"].map(str::to_owned)];
        rows.extend(players.iter().enumerate().filter(|(_, it)| !it.name.is_empty() || it.items > 0).map(
            |(seat, player)| {
                let at = player.at.map(|at| format!("{:.1}, {:.1}, {:.1}", at.x, at.y, at.z));
                let at = at.or(player.left_for.as_ref().map(|world| format!("left for {world}"))).unwrap_or_default();
                let health = player.health.map(|health| health.to_string()).unwrap_or_default();
                let (seat, account) = (format!("#{seat}"), format!("{:.8}", player.account));
                [seat, player.name.clone(), account, at, health, player.items.to_string()]
            },
        ));
        writeln!(out)?;
        table::write(&rows, 4, out)?;
    }
    if !items.is_empty() {
        let headings = [
            "Item",
            "Total",
            "Carried",
            "Worn",
            "Packed",
            "Stored",
            "Mannequins",
            "Ground",
            "Placed",
            "Thrown",
            "Waiting",
        ];
        let mut rows = vec![Vec::from(headings.map(str::to_owned))];
        for &ItemTotal {
            ref item,
            total,
            carried,
            worn,
            packed,
            stored,
            mannequins,
            ground,
            placed,
            thrown,
            waiting,
            ..
        } in items
        {
            let counts = [total, carried, worn, packed, stored, mannequins, ground, placed, thrown, waiting];
            let cells = counts.map(|count| if count == 0 { "-".to_owned() } else { count.to_string() });
            rows.push([item.clone()].into_iter().chain(cells).collect());
        }
        writeln!(out)?;
        table::write(&rows, 1, out)?;
    }
    // Our own records are the bodies and the map, which are of interest only if some wait.
    let records: Vec<_> = records.iter().filter(|it| !it.kind.starts_with(Game::NAME) || it.waiting > 0).collect();
    if !records.is_empty() {
        let mut rows = vec![["Record", "Count", "Waiting"].map(str::to_owned)];
        rows.extend(records.iter().map(|it| [it.kind.clone(), it.count.to_string(), it.waiting.to_string()]));
        writeln!(out)?;
        table::write(&rows, 1, out)?;
    }
    Ok(())
}

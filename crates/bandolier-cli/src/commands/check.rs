//! `bandolier check`: what is wrong with item files.

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use bandolier::items::{Catalog, Diagnostic, Severity};
use serde::Serialize;

use crate::diagnostics;
use crate::exit::Reported;
use crate::output::{self, Stdout, count};

/// Find the mistakes in item files
///
/// Reports syntax errors, and the slips that the game misreads in silence, each with its line, cause and fix. No file
/// is ever changed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bandolier check MyMod/Items\n  bandolier check --watch MyMod/Items/Frag/Frag.dat")]
pub(crate) struct Args {
    /// Item files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Exit with status 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Check again whenever a file is saved, until interrupted
    #[arg(long)]
    watch: bool,

    /// Print one JSON object for each check
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    items: usize,
    diagnostics: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    path: &'a str,
    line: usize,
    severity: Severity,
    code: &'a str,
    message: String,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut out = output::stdout();
    if args.watch {
        return watch(args, &mut out);
    }
    let (catalog, faults) = Catalog::load(&args.paths);
    print(args, &catalog, &faults, &mut out)?;
    if faults.iter().any(|fault| fault.is_error() || args.deny_warnings) { Err(Reported.into()) } else { Ok(()) }
}

/// Reads the files again and again. Unlike change notifications, that also works on network drives, through links and
/// with editors that save by renaming.
fn watch(args: &Args, out: &mut Stdout) -> Result<()> {
    const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
    let mut shown: Option<(Catalog, Vec<Diagnostic>)> = None;
    while !out.is_closed() {
        let started = Instant::now();
        let (catalog, faults) = Catalog::load(&args.paths);
        // However large the folder, watching takes at most a tenth of a core.
        let pause = SHORTEST_PAUSE.max(started.elapsed() * 9);
        if shown.as_ref().is_none_or(|(old, old_faults)| old.sources() != catalog.sources() || *old_faults != faults) {
            print(args, &catalog, &faults, out)?;
            output::note("Watching for changes. Press Ctrl+C to stop.\n");
            shown = Some((catalog, faults));
        }
        thread::sleep(pause);
    }
    Ok(())
}

fn print(args: &Args, catalog: &Catalog, faults: &[Diagnostic], out: &mut Stdout) -> io::Result<()> {
    if args.json {
        let rows = faults.iter().map(|fault| Row {
            path: &fault.path,
            line: fault.line,
            severity: fault.severity,
            code: fault.code,
            message: fault.message(),
        });
        out.json_line(&Summary { items: catalog.len(), diagnostics: rows.collect() })?;
    } else {
        let renderer = diagnostics::renderer_for(&io::stdout());
        for fault in faults {
            writeln!(out, "{}\n", diagnostics::render(fault, &renderer))?;
        }
        let errors = faults.iter().filter(|fault| fault.is_error()).count();
        let (items, warnings) = (count(catalog.len(), "item"), count(faults.len() - errors, "warning"));
        writeln!(out, "{items} loaded: {}, {warnings}", count(errors, "error"))?;
    }
    out.flush()
}

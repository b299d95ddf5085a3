//! `bandolier check`: what is wrong with item files.

mod fix;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use bandolier::items::{Diagnostic, Loaded, Loader, Severity};
use bandolier_plugins::Source;
use serde::Serialize;

use crate::diagnostics;
use crate::exit::Reported;
use crate::output::{self, Stdout, count, printable};

/// Find the mistakes in item files
///
/// Reports syntax errors, and the slips that the game misreads in silence, each with its line, cause and fix. No file
/// is changed unless you add --fix.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bandolier check MyMod/Items\n  bandolier check --unturned --fix MyMod\n  bandolier check --watch MyMod/Items/Frag/Frag.dat"
)]
pub(crate) struct Args {
    /// Item files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Exit with status 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,

    /// Also warn of what Unturned would refuse or misread
    #[arg(long)]
    unturned: bool,

    /// Let an item in a later path replace an earlier one that has its ID or GUID
    #[arg(long = "override")]
    overrides: bool,

    /// Mend the slips that have one meaning, in place, and report the rest
    #[arg(long, conflicts_with = "watch")]
    fix: bool,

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
    #[serde(skip_serializing_if = "Option::is_none")]
    other_assets: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<usize>,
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
    let loader = Loader::new().unturned(args.unturned).overrides(args.overrides);
    if args.watch {
        return watch(args, loader, &mut out);
    }
    let mut loaded = loader.load(&args.paths);
    let (mut fixed, mut could_fix) = (None, true);
    if args.fix {
        let total;
        (total, could_fix) = fix_files(loader, &loaded.diagnostics);
        (loaded, fixed) = (loader.load(&args.paths), Some(total));
    }
    print(args, &loaded, fixed, &mut out)?;
    if loaded.catalog.is_empty() && args.paths.iter().any(|path| has_plugins(path)) {
        output::note("help: `check` reads item files; try plugins with `bandolier run --plugins DIR`");
    }
    let fails = loaded.diagnostics.iter().any(|fault| fault.is_error() || args.deny_warnings);
    if fails || !could_fix { Err(Reported.into()) } else { Ok(()) }
}

fn has_plugins(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "luau") || Source::read_folder(path).is_ok_and(|found| !found.is_empty())
}

/// How many slips were mended, and whether every file could be.
fn fix_files(loader: Loader, faults: &[Diagnostic]) -> (usize, bool) {
    let fixable = faults.iter().filter(|fault| fix::certain_repair(fault).is_some());
    let (mut total, mut could_fix) = (0, true);
    for path in BTreeSet::from_iter(fixable.map(|fault| &fault.path)) {
        match fix::file(loader, Path::new(path)) {
            Ok(0) => {}
            Ok(fixed) => {
                output::note(format_args!("Fixed {} in {}", count(fixed, "slip"), printable(path)));
                total += fixed;
            }
            Err(error) => {
                output::note(format_args!("error: can't fix {}: {error}", printable(path)));
                could_fix = false;
            }
        }
    }
    (total, could_fix)
}

/// Reads the files again and again. Unlike change notifications, that also works on network drives, through links and
/// with editors that save by renaming.
fn watch(args: &Args, loader: Loader, out: &mut Stdout) -> Result<()> {
    const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
    let mut shown: Option<Loaded> = None;
    while !out.is_closed() {
        let started = Instant::now();
        let loaded = loader.load(&args.paths);
        // However large the folder, watching takes at most a tenth of a core.
        let pause = SHORTEST_PAUSE.max(started.elapsed() * 9);
        let differs =
            |old: &Loaded| old.catalog.sources() != loaded.catalog.sources() || old.diagnostics != loaded.diagnostics;
        if shown.as_ref().is_none_or(differs) {
            print(args, &loaded, None, out)?;
            output::note("Watching for changes. Press Ctrl+C to stop.\n");
            shown = Some(loaded);
        }
        thread::sleep(pause);
    }
    Ok(())
}

fn print(args: &Args, loaded: &Loaded, fixed: Option<usize>, out: &mut Stdout) -> io::Result<()> {
    let (catalog, faults) = (&loaded.catalog, &loaded.diagnostics);
    let other_assets = Some(loaded.other_assets).filter(|&files| files > 0);
    if args.json {
        let rows = faults.iter().map(|fault| Row {
            path: &fault.path,
            line: fault.line,
            severity: fault.severity,
            code: fault.code,
            message: fault.message(),
        });
        out.json_line(&Summary { items: catalog.len(), other_assets, fixed, diagnostics: rows.collect() })?;
    } else {
        let renderer = diagnostics::renderer_for(&io::stdout());
        for fault in faults {
            writeln!(out, "{}\n", diagnostics::render(fault, &renderer))?;
        }
        let errors = faults.iter().filter(|fault| fault.is_error()).count();
        let (items, warnings) = (count(catalog.len(), "item"), count(faults.len() - errors, "warning"));
        writeln!(out, "{items} loaded: {}, {warnings}", count(errors, "error"))?;
        if let Some(files) = other_assets {
            writeln!(out, "{} skipped, such as objects, effects and translations", count(files, "other asset"))?;
        }
        let fixable = faults.iter().filter_map(fix::certain_repair).count();
        if fixable > 0 && !args.fix {
            output::note(format_args!("help: `--fix` mends {}", count(fixable, "slip")));
        }
    }
    out.flush()
}

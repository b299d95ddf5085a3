//! `bandolier dat`: the tree of a file, as JSON.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use bandolier::items::{Diagnostic, ItemSource};
use bandolier_dat::Dict;
use serde::Serialize;

use crate::exit::Reported;
use crate::{diagnostics, output};

/// Print the tree of each .dat file as a line of JSON
///
/// The tree is the one that the game builds, even for a file with syntax errors. Those go to standard error and make
/// the exit status 1.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bandolier dat Frag/Frag.dat Frag/English.dat")]
pub(crate) struct Args {
    /// The files to read
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Accepted as on other commands: the output is always JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    path: &'a str,
    tree: &'a Dict<'a>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let mut out = output::stdout();
    let mut has_errors = false;
    for path in &args.files {
        let faults = match ItemSource::read(path) {
            Ok(source) => {
                if let Ok(document) = bandolier_dat::parse(source.text()) {
                    out.json_line(&Line { path: source.path(), tree: &document.root })?;
                }
                source.check_syntax()
            }
            Err(unreadable) => vec![*unreadable],
        };
        diagnostics::print(&faults);
        has_errors |= faults.iter().any(Diagnostic::is_error);
    }
    out.flush()?;
    if has_errors { Err(Reported.into()) } else { Ok(()) }
}

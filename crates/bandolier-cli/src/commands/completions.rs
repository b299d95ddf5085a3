//! `bandolier completions`: tab completion for a shell.

use std::io::Write;

use anyhow::Result;
use clap_complete::{Generator, Shell};

use crate::output;

/// Print a script that makes a shell complete commands and flags
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  source <(bandolier completions bash)
  bandolier completions fish > ~/.config/fish/completions/bandolier.fish")]
pub(crate) struct Args {
    /// The shell to write it for
    shell: Shell,
}

pub(crate) fn run(args: &Args, cli: clap::Command) -> Result<()> {
    let mut cli = cli.bin_name("bandolier");
    cli.build();
    let mut out = output::stdout();
    args.shell.try_generate(&cli, &mut out)?;
    Ok(out.flush()?)
}

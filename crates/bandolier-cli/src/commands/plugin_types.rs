//! `bandolier plugin-types`: the plugins' API, for editors.

use std::io::Write;

use anyhow::Result;

use crate::output;

/// Print the type definitions that editors need for plugins
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bandolier plugin-types > plugins/bandolier.d.luau")]
pub(crate) struct Args;

pub(crate) fn run(_: &Args) -> Result<()> {
    let mut out = output::stdout();
    out.write_all(bandolier_plugins::TYPE_DEFINITIONS.as_bytes())?;
    Ok(out.flush()?)
}

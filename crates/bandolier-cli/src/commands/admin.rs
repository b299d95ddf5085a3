//! `bandolier admin`: one console command, over RCON.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::serve::config::{Config, RCON_PASSWORD_VARIABLE};
use crate::output::{self, printable};

/// Give a running server one console command, over RCON
///
/// The password comes from BANDOLIER_RCON_PASSWORD, or else from the server's config file.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bandolier admin 27416 list\n  bandolier admin --config server.toml 27416 ban Ash 7d griefing"
)]
pub(crate) struct Args {
    /// The server's config file, for its rcon_password
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// What the server was given as --rcon: a port on this machine, or an address with its port
    #[arg(value_name = "ADDR")]
    server: String,

    /// The command, such as `help`
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let config = args.config.as_deref().map(Config::read).transpose()?.unwrap_or_default();
    let password = config.rcon_password().with_context(|| format!("set {RCON_PASSWORD_VARIABLE}, or give --config"))?;
    let server = args.server.parse::<u16>().map_or(args.server.clone(), |port| format!("127.0.0.1:{port}"));
    let answer = bandolier_admin::rcon::ask(&server, &password, &line(&args.command));
    let answer = answer.with_context(|| format!("can't command the server at {server}"))?;
    if let Some(fault) = answer.strip_prefix("error: ") {
        bail!("{fault}");
    }
    let mut out = output::stdout();
    for line in answer.lines() {
        writeln!(out, "{}", printable(line))?;
    }
    Ok(out.flush()?)
}

/// The shell has taken the quotes off a name with a space. One argument by itself is the whole line.
fn line(words: &[String]) -> String {
    let is_text = words.len() == 1 || words[0].eq_ignore_ascii_case("say");
    let quoted = |word: &String| match word.contains(char::is_whitespace) && !is_text {
        true => format!("\"{}\"", word.replace('"', "\"\"")),
        false => word.clone(),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

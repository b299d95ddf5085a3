//! The bandolier command: scenarios, a server, and a bench for item files.

mod behaviour;
mod chart;
mod commands;
mod diagnostics;
mod exit;
mod item_args;
mod numbers;
mod out_file;
mod output;
mod report;
mod rules_args;
mod scenario_file;
mod story;
mod table;
mod target;
mod text_file;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

/// Clothing, throwables and remote charges for multiplayer survival games.
#[derive(Parser)]
#[command(name = "bandolier", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  bandolier run
  bandolier items Frag
  bandolier check MyMod/Items
  bandolier blast Frag --distance 4 --wear Vest

Exit status: 0 done, 1 the input has errors, 2 bad usage.";

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Args),
    Check(commands::check::Args),
    Lsp(commands::lsp::Args),
    Items(commands::items::Args),
    Blast(commands::blast::Args),
    Raid(commands::raid::Args),
    Throw(commands::throw::Args),
    Skins(commands::skins::Args),
    Serve(commands::serve::Args),
    PluginTypes(commands::plugin_types::Args),
    Admin(commands::admin::Args),
    Bots(commands::bots::Args),
    World(commands::world::Args),
    Replay(commands::replay::Args),
    Dat(commands::dat::Args),
    Completions(commands::completions::Args),
}

fn main() -> ExitCode {
    exit::status(match Cli::parse().command {
        Command::Run(args) => commands::run::run(&args),
        Command::Check(args) => commands::check::run(&args),
        Command::Lsp(args) => commands::lsp::run(&args),
        Command::Items(args) => commands::items::run(&args),
        Command::Blast(args) => commands::blast::run(&args),
        Command::Raid(args) => commands::raid::run(&args),
        Command::Throw(args) => commands::throw::run(&args),
        Command::Skins(args) => commands::skins::run(&args),
        Command::Serve(args) => commands::serve::run(&args),
        Command::PluginTypes(args) => commands::plugin_types::run(&args),
        Command::Admin(args) => commands::admin::run(&args),
        Command::Bots(args) => commands::bots::run(&args),
        Command::World(args) => commands::world::run(&args),
        Command::Replay(args) => commands::replay::run(&args),
        Command::Dat(args) => commands::dat::run(&args),
        Command::Completions(args) => commands::completions::run(&args, Cli::command()),
    })
}

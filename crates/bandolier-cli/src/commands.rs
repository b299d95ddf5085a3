//! One module for each subcommand. Each has clap `Args`, whose doc comment is its help, and a `run` function.

pub(crate) mod admin;
pub(crate) mod blast;
pub(crate) mod bots;
pub(crate) mod check;
pub(crate) mod completions;
pub(crate) mod dat;
pub(crate) mod items;
pub(crate) mod lsp;
pub(crate) mod plugin_types;
pub(crate) mod raid;
pub(crate) mod replay;
pub(crate) mod run;
pub(crate) mod serve;
pub(crate) mod skins;
pub(crate) mod throw;
pub(crate) mod world;

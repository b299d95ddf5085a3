//! The `bandolier` binary, run as a user would run it.

mod agones;
mod bad_scenarios;
mod blast;
mod crashes;
mod examples;
mod fix;
mod fixtures;
mod fleet;
mod folder;
mod item_files;
mod levels;
mod link;
mod lsp;
mod names;
mod owners;
mod plugins;
mod reload;
mod replay;
mod report;
mod run;
mod running;
mod serve;
mod skins;
mod throw;
mod world_tools;

//! The `bandolier` binary, run as a user would run it.

mod bad_scenarios;
mod blast;
mod examples;
mod folder;
mod item_files;
mod link;
mod report;
mod run;
mod skins;
mod throw;

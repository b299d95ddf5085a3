//! Plugins as their authors and a server's owner meet them.

mod commands;
mod definitions;
mod examples;
mod failures;
mod files;
mod limits;
mod reading_and_changing;
mod reloads;
mod replays;
mod server;
mod stage;
mod store;
mod vetoes;
mod wrong_values;

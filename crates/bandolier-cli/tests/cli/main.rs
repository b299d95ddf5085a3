//! The `bandolier` binary, run as a user would run it.

mod blast;
mod folder;
mod item_files;
mod report;
mod throw;

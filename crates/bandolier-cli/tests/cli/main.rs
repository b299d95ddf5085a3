//! The `bandolier` binary, run as a user would run it.

mod item_files;

//! A file in each version of each format, which every later release must open whole.
//!
//! A fixture that has been released never changes. When a test here says that a format has, raise its version and run
//! `cargo test -p bandolier-server --test server -- --ignored`, which writes only the fixtures that are missing.

mod recordings;
mod worlds;

use std::path::{Path, PathBuf};

fn fixture(version: u32, extension: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/v{version}.{extension}"))
}

//! Maps that name level files, and crowds and volleys on levels.
//!
//! The long runs need real levels, which are not in this repository:
//! `BANDOLIER_GAME_DATA=FOLDER cargo test --release -p bandolier-world --features import --test levels -- --ignored --nocapture`

#![expect(clippy::unwrap_used, reason = "the tests' helpers are plain functions")]

mod maps;
mod referee;
mod soak;

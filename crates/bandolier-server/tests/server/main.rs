//! Worlds and recordings, through the public API.
#![cfg(test)]

mod common;
mod fixtures;
mod hooks;
mod missing_mods;
mod recordings;
mod refusals;
mod saving;

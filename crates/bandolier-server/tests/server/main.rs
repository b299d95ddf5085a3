//! Worlds and recordings, through the public API.
#![cfg(test)]

mod common;
mod containers;
mod files;
mod fixtures;
mod hooks;
mod levels;
mod loading;
mod missing_mods;
mod modes;
mod recordings;
mod records;
mod refusals;
mod reloads;
mod saving;

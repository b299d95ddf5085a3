//! The plugin without a window, on the ready-made world, on Avian and as a client.

#![expect(clippy::unwrap_used, reason = "tests that run on both hosts are plain functions")]

mod avian;
mod client;
mod hooks;
mod lifecycle;
mod mirror;
mod rig;
mod terrain;
mod time;
mod useables;

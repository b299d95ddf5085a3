//! The plugin without a window, on the ready-made world, on Avian, as a client and as a server.

#![expect(clippy::unwrap_used, reason = "tests that run on both hosts are plain functions")]

mod avian;
mod chests;
mod client;
mod hooks;
mod lifecycle;
mod mirror;
mod own_useables;
mod party;
mod rig;
mod server;
mod terrain;
mod time;
mod useables;
mod walking;

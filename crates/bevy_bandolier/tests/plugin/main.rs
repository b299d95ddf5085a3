//! The plugin without a window, on the ready-made world, on Avian and as a client.

mod client;
mod hooks;
mod lifecycle;
mod rig;
mod time;
mod useables;

//! The plugin without a window, on the ready-made world and on Avian.

mod hooks;
mod lifecycle;
mod rig;
mod time;
mod useables;

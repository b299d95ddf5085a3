//! Outpost: friends hold a valley against zombies, and trade their teeth for experience.
//!
//! | File | What it is |
//! |---|---|
//! | `hills.rs`, `valley.rs` | The world, on Parry. The rules reach it as a `Host`. |
//! | `game.rs` | The simulation: walking, zombies and loot. |
//! | `pistol.rs`, `medkit.rs` | Its own useables, which server and clients both run. |
//! | `netcode.rs` | What clients are sent, and how they predict. |
//! | `saving.rs` | What makes it a `Simulation`, and so served, saved and replayed. |
//! | `coop.rs` | The server's own code: experience, chat and who may join. |
//! | `bot.rs` | A client. |

mod bot;
mod coop;
mod game;
mod hills;
mod medkit;
mod netcode;
mod pistol;
mod saving;
mod valley;

pub use bot::Bot;
pub use coop::{Coop, EXPERIENCE_FOR_A_TOOTH, Experience, Said, Say, protocol};
pub use game::{Outpost, useables};
pub use pistol::rounds;
pub use saving::Input;
pub use valley::Valley;

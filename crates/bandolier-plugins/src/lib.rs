//! Server plugins in [Luau](https://luau.org), which can't crash the server or break a replay.
//!
//! Each plugin is one file, and runs in a virtual machine of its own with no files, network or processes, and with
//! limits on its steps, memory and effects. It changes the game only through recorded inputs, and its store is saved in
//! the world's transaction. `docs/plugins.md` is the manual for those who write them.
//!
//! [`Plugins`] is a [`GameMode`](bandolier_server::GameMode) for any game that is [`Scriptable`]:
//!
//! ```no_run
//! use bandolier_plugins::Plugins;
//! use bandolier_server::{Service, ServiceConfig, stop_on_signals};
//!
//! # fn serve(game: bandolier_world::Game) -> Result<(), Box<dyn std::error::Error>> {
//! let mut service = Service::open(game, ServiceConfig::new("island.world"))?;
//! let mut plugins = Plugins::from_folder(&mut service, "plugins")?;
//! service.run_mode(stop_on_signals()?, &mut plugins)?;
//! # Ok(())
//! # }
//! ```
//!
//! A game with a mode of its own calls each of the plugins' hooks, and their turn, from its own. A [`DryRun`] runs
//! plugins with no server, to test them.

mod api;
mod dry_run;
mod game;
mod host;
mod note;
mod options;
mod plugin;
mod roster;
mod runtime;
mod sandbox;
mod served;
mod source;
mod store;
mod topic;
mod useable;
mod value;

pub use dry_run::DryRun;
pub use game::Scriptable;
pub use note::{Note, NoteKind};
pub use served::Plugins;
pub use source::{PluginError, Source};

/// What a plugin can call and is given, as a definition file for Luau's language server.
pub const TYPE_DEFINITIONS: &str = include_str!("bandolier.d.luau");

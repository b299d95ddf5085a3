//! A dedicated Bandolier server that never loses an item, with recordings that replay exactly.
//!
//! A [`Service`] is the whole server: it ticks a game on real time, serves it over QUIC, saves it, records it and obeys a
//! [`Console`]. The game is any [`Simulation`], such as `bandolier_world`'s, and a [`GameMode`] adds the server's own
//! code, with [`Records`] to keep its values in. `docs/embedding.md` walks through a whole game.
//!
//! The parts also fit a loop of your own. A [`Store`] keeps a game in a SQLite file as it runs, and a [`Recorder`] writes
//! what a [`Replay`] needs to show it and run it again:
//!
//! ```
//! use bandolier::items::Catalog;
//! use bandolier::{Account, Rules};
//! use bandolier_server::{WorldSetup, Store};
//! use bandolier_world::Game;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("island.world");
//! let setup = || WorldSetup::new(Game::new(Catalog::starter(), Rules::standard()));
//! let (mut store, mut game) = Store::open(&path, setup())?;
//! let frag = game.engine.catalog().find("Frag")?;
//! let ash = game.join(Account::named("ash"), "Ash");
//! game.engine.give(ash, frag, 3)?;
//! game.tick();
//! store.follow(&game);
//! store.close(&game)?;
//!
//! let (_store, game) = Store::open(&path, setup())?;
//! assert_eq!(game.engine.player(ash).map(|player| player.inventory().count(frag)), Some(3));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod backend;
pub mod json;

mod backups;
mod clock;
mod maintenance;
mod ready_made;
mod recording;
mod records;
mod rows;
mod service;
mod simulation;
mod store;
mod summary;
mod travel;

pub use backend::{WorldImage, WorldImport};
pub use backups::Backups;
pub use bandolier_world::{Names, Portal};
pub use maintenance::{MaintenanceError, Report, Task, maintain};
pub use ready_made::WorldSetup;
pub use recording::{
    Divergence, DivergenceCause, Participant, RecordedCommand, Recorder, RecordingError, Replay, Rotation,
};
pub use records::{OldRecord, Record, RecordError, Records};
pub use service::{
    Call, Caller, Console, ConsoleCommand, GameMode, Monitor, Policy, ServeError, Service, ServiceConfig, StartError,
    Status, Transfer, TransferError, stop_on_signals,
};
pub use simulation::{Arrival, LoadError, PlayerBody, Save, Saved, SavedBuildable, SavedPlayer, Simulation};
pub use store::file::back_up;
pub use store::{Store, WorldError, WorldOptions};
pub use summary::{ItemTotal, PlayerSummary, RecordTotal, Summary};
pub use travel::PlayerKey;

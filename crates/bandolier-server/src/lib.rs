//! A dedicated Bandolier server that never loses an item, with recordings that replay exactly.
//!
//! A [`Service`] is the whole server: it ticks a game on real time, serves it over QUIC and obeys a [`Console`].
//!
//! A [`Store`] keeps a [`Game`](bandolier_world::Game) in a SQLite file as it runs, and a [`Recorder`] writes what a
//! [`Replay`] needs to show it and run it again. Both follow a game tick by tick, so they fit any loop:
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

mod recording;
mod rows;
mod service;
mod store;
mod summary;

pub use recording::{Divergence, DivergenceCause, Participant, Recorder, RecordingError, Replay};
pub use service::{Console, ServeError, Service};
pub use store::file::back_up;
pub use store::{Store, WorldError, WorldSetup};
pub use summary::{ItemTotal, PlayerSummary, Summary};

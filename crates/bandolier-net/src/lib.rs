//! Multiplayer for [`bandolier`]: an authoritative [`Server`], and [`Client`]s that predict their own player.
//!
//! Neither does any I/O. [`memory`] joins them in one process over a link that can misbehave, and the `quic` feature
//! adds the real transport. They serve `bandolier_world`'s game as it is, and any other through [`Authority`] and
//! [`Replica`].
//!
//! ```
//! use std::time::Duration;
//!
//! use bandolier::items::Catalog;
//! use bandolier::{Account, Command, Event, Phase, Rules};
//! use bandolier_net::memory::{Conditions, Network};
//! use bandolier_net::{Login, ServerConfig};
//! use bandolier_world::Game;
//!
//! let catalog = Catalog::starter();
//! let frag = catalog.find("Frag")?;
//! let mut game = Game::new(catalog, Rules::standard());
//! game.kit.carries.push((frag.into(), 1));
//!
//! let bad = Conditions::new(Duration::from_millis(100), Duration::from_millis(30), 0.2);
//! let mut network = Network::new(game, ServerConfig::default(), bad, 1);
//! network.connect(Account::named("ash"), Login::new("Ash"));
//!
//! let mut explosions = 0;
//! for _ in 0..500 {
//!     network.step(|_, session| {
//!         explosions += session.events().iter().filter(|event| matches!(event, Event::Exploded(_))).count();
//!         match session.hand().map(|hand| hand.phase()) {
//!             None if session.stats().frames == 0 => session.submit(Command::Equip(frag.into())),
//!             Some(Phase::Idle) => session.submit(Command::Primary),
//!             _ => {}
//!         }
//!     });
//! }
//! assert_eq!(explosions, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Serve a world of your own | [`Authority`], [`Replica`] |
//! | Move vehicles, doors and lifts | [`BodyState`] |
//! | Let players talk | [`chat`] |
//! | Send scores, orders or other messages of your own | [`Protocol`] |
//! | Ban, queue or redirect players | [`ServerConfig::manual_admission`] |
//! | Send clients a level | [`Asset`] |
//! | Record what players do | [`Server::feed_with`] |
//! | Use another network library | [`Transport`], [`ClientTransport`] |

pub mod chat;
pub mod memory;
#[cfg(feature = "quic")]
pub mod quic;

mod asset;
mod client;
mod game;
mod host;
mod protocol;
mod server;
mod transport;
mod wire;

pub use asset::{Asset, AssetCache, AssetTooLarge, LoadedAsset, MemoryAssetCache};
pub use client::{Client, ClientMailbox, Disconnect, Progress, RemotePlayer, Session, ShownProjectile, Stats};
pub use game::WorldShape;
pub use host::{Authority, BodyState, PlayerInput, Replica, Wire};
pub use protocol::{Message, MessageError, Protocol};
pub use server::{
    Admission, ConfigError, ConnectionId, Goodbye, Mailbox, Notice, Outbox, PendingLogin, Server, ServerConfig, To,
};
pub use transport::{ClientTransport, Traffic, Transport};
pub use wire::login::Login;
pub use wire::{MAX_CLIENT_MESSAGE, MAX_DATAGRAM, MAX_SERVER_MESSAGE, PROTOCOL_VERSION};

//! Many servers with one inventory.
//!
//! A *fleet* is all the worlds in one PostgreSQL database. Each world has one server, which holds it by a lease, and each
//! account is in one world. [`Service::transfer`](bandolier_server::Service::transfer) moves a player and all that they
//! have to another, and their client follows.
//!
//! ```no_run
//! # use bandolier::{Rules, items::Catalog};
//! use bandolier_fleet::Database;
//! use bandolier_server::{Service, ServiceConfig, stop_on_signals};
//!
//! # let game = bandolier_world::Game::new(Catalog::starter(), Rules::standard());
//! let world = Database::connect("postgres://game@db.example/fleet?sslmode=verify-full")?.into_world("north")?;
//! let service = Service::open_in(world, game, ServiceConfig::new(""))?;
//! service.run(stop_on_signals()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Agones`] tells a Kubernetes cluster how a server is doing. The features `postgres` and `agones` are independent.

#[cfg(feature = "agones")]
mod agones;
#[cfg(feature = "postgres")]
mod postgres;

#[cfg(feature = "agones")]
pub use agones::{Agones, AgonesError};
#[cfg(feature = "postgres")]
pub use postgres::{Database, DatabaseError, DatabaseWorld, WorldEntry};

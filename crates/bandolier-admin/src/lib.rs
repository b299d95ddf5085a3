//! The protocols by which owners' tools reach a [`Service`](bandolier_server::Service), for any game.
//!
//! Each runs on threads of its own until the program ends, and sees the game only through its
//! [`Console`](bandolier_server::Console) or its [`Monitor`](bandolier_server::Monitor). So none can hold up a tick.
//!
//! ```
//! # fn attach(service: &mut bandolier_server::Service) -> std::io::Result<()> {
//! use bandolier_admin::{metrics, query, rcon};
//!
//! rcon::serve(([127, 0, 0, 1], 27_416).into(), "a long password", service.console())?;
//! query::serve(([0, 0, 0, 0], 27_417).into(), service.monitor())?;
//! metrics::serve(([127, 0, 0, 1], 9415).into(), service.monitor())?;
//! # Ok(())
//! # }
//! ```

pub mod metrics;
pub mod query;
pub mod rcon;

mod tcp;

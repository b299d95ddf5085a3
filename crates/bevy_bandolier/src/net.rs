//! An Avian world on both ends of a connection.
//!
//! The server's [`AvianGame`] and a client's [`AvianReplica`] are the netcode's `Authority` and `Replica`, so they are
//! served, predicted and saved as any game is. Each holds a [`Space`](crate::avian::space::Space).
//!
//! The level is never sent: both apps spawn it, and each copies its own colliders. Everything with a
//! [`Target`](crate::Target) or a [`Replicated`](crate::Replicated) is the server's, and is sent with its shape. The
//! server numbers bodies from a counter that it saves, so no entity's bits reach a client or the world file.

#[cfg(feature = "server")]
mod game;
mod replica;
mod shape;

#[cfg(feature = "server")]
pub use self::game::AvianGame;
pub use self::replica::{AvianMap, AvianReplica};
pub use self::shape::AvianShape;

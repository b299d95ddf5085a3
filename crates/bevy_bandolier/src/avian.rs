//! The app's Avian world, as the rules see it.
//!
//! The rules don't query the ECS. Before a tick, [`sync`] copies the colliders that have changed into a
//! [`Space`](space::Space), which shares their shapes and answers the rules' questions through [`shapes`]. The
//! [`host`] changes that copy as the tick runs, and lists its effects to be written back to the ECS afterwards.
//!
//! A copy is a plain value, so the netcode can own one and predict in it. It also has a wall from the tick in which
//! that is placed, and not from Avian's next step.

pub(crate) mod host;
pub(crate) mod shapes;
pub(crate) mod space;
pub(crate) mod sync;

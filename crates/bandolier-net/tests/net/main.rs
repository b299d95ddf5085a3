//! A server and its clients, through public API.

#![cfg(test)]

mod admission;
mod assets;
mod bad_values;
mod bandwidth;
mod clocks;
mod cues;
mod decoders;
mod fights;
mod floods;
mod inputs;
mod interest;
mod interpolation;
mod late_joiners;
mod levels;
mod logins;
mod messages;
mod movement;
mod moving_bodies;
mod other_world;
mod own_events;
mod party;
mod privacy;
mod publishing;
#[cfg(feature = "quic")]
mod quic;
mod releases;
mod soak;
mod storage;
mod throws;
mod transports;
mod useables;
mod wired;

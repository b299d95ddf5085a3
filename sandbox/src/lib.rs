//! A playable game built on bevy_bandolier.

//! Bandolier's held items as a Bevy plugin.

//! What plugins have to say.

use bandolier::PlayerId;

/// A line from a plugin, or about one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The plugin's name, which is its file's without `.luau`.
    pub plugin: String,
    /// Whom it is for.
    pub kind: NoteKind,
    /// One line, which is safe to print.
    pub text: String,
}

/// Whom a [`Note`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoteKind {
    /// Everyone, in chat.
    Said,
    /// One player, in chat.
    Told(PlayerId),
    /// A player who is to be disconnected, with this for the reason.
    Kicked(PlayerId),
    /// The log, from the plugin.
    Logged,
    /// The log: the plugin was loaded or removed.
    Changed,
    /// The log: the plugin failed, or was switched off.
    Failed,
}

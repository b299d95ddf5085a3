//! Text chat, whose two message types are in every [`Protocol`](crate::Protocol).
//!
//! A client types with [`Session::say`](crate::Session::say) and reads with [`Session::chat`](crate::Session::chat). The
//! netcode only carries the lines. Whatever runs the server reads each [`ChatRequest`] from its
//! [`Mailbox`](crate::Mailbox), and decides who gets a [`ChatLine`].

use std::fmt;

use bandolier::PlayerId;
use bandolier::support::printable;
use serde::{Deserialize, Serialize};

/// A line that a player has typed, which may hold any characters. One that starts with `/` is a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatRequest(pub String);

/// A line for a player to read. It prints as `[group] Ash: hi`, or as `* hi` from the server.
///
/// That form is safe for a terminal or a log. The fields are as they were sent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChatLine {
    /// Who said it, and their name. `None` is the server.
    pub speaker: Option<(PlayerId, String)>,
    /// Who else can read it.
    pub channel: ChatChannel,
    /// What was said.
    pub text: String,
}

/// Who can read a [`ChatLine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ChatChannel {
    /// Everyone.
    All,
    /// The speaker's group.
    Group,
    /// This player alone.
    Private,
}

impl ChatLine {
    /// A line from a player, or with `None` from the server.
    pub fn new(speaker: Option<(PlayerId, String)>, channel: ChatChannel, text: impl Into<String>) -> Self {
        Self { speaker, channel, text: text.into() }
    }
}

impl fmt::Display for ChatLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((_, name)) = &self.speaker else { return write!(f, "* {}", printable(&self.text)) };
        let prefix = match self.channel {
            ChatChannel::All => "",
            ChatChannel::Group => "[group] ",
            ChatChannel::Private => "[private] ",
        };
        write!(f, "{prefix}{}: {}", printable(name), printable(&self.text))
    }
}

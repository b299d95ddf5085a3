//! Why a client's connection ends.

use bandolier::support::printable;

use crate::Goodbye;

const MAX_QUOTED_CHARS: usize = 500;

/// Why a client is no longer connected. It prints as a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Disconnect {
    /// The server refused the login or ended the connection.
    #[error("the server closed the connection: {reason}")]
    #[non_exhaustive]
    Closed {
        /// The server's own words, made safe to print.
        reason: String,
    },
    /// The transport could not make or keep the connection.
    #[error("{cause}")]
    #[non_exhaustive]
    Transport {
        /// What went wrong, as a whole sentence.
        cause: String,
    },
    /// The server's items, rules, map or asset don't load here, as when it runs a modified build.
    #[error("this client can't load what the server plays with: {cause}")]
    #[non_exhaustive]
    Incompatible {
        /// The first fault.
        cause: String,
    },
    /// The server sent bytes that no honest one would.
    #[error("the server sent something that this client does not understand")]
    Malformed,
    /// The server asks the client to connect elsewhere. Whether to follow is the game's choice.
    #[error("the game continues on the server at {address}")]
    #[non_exhaustive]
    Redirected {
        /// A host and perhaps a port, in the server's own words, made safe to print.
        address: String,
    },
    /// The player is in another world of the fleet, and the transport has not followed them there.
    #[error("the player is in another world, at {address}")]
    #[non_exhaustive]
    Transferred {
        /// As in [`Goodbye::Transferred`], made safe to print.
        address: String,
    },
}

impl From<&Goodbye> for Disconnect {
    /// What a client makes of a server's reason.
    fn from(reason: &Goodbye) -> Self {
        match reason {
            Goodbye::Redirected(address) => Self::redirected(address),
            Goodbye::Transferred(address) => Self::Transferred { address: quote(address) },
            _ => Self::closed(&reason.to_string()),
        }
    }
}

impl Disconnect {
    /// For a transport whose server has closed the connection in these words.
    pub fn closed(reason: &str) -> Self {
        Self::Closed { reason: quote(reason) }
    }

    /// For a transport whose server has closed the connection with [`Goodbye::Redirected`].
    pub fn redirected(address: &str) -> Self {
        Self::Redirected { address: quote(address) }
    }

    /// For a transport that has failed.
    pub fn transport(cause: impl Into<String>) -> Self {
        Self::Transport { cause: cause.into() }
    }

    pub(crate) fn incompatible(cause: &str) -> Self {
        Self::Incompatible { cause: quote(cause) }
    }
}

/// A server's text, cut short and safe to print.
fn quote(text: &str) -> String {
    printable(&text.chars().take(MAX_QUOTED_CHARS).collect::<String>()).into_owned()
}

//! The owner's choices about a running server.

/// What a [`Service`](crate::Service) calls itself, and what it allows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Policy {
    /// What server browsers show.
    pub name: String,
    /// Told to each player who joins, unless it is empty.
    pub message_of_the_day: String,
    /// Whether the service handles chat, and so groups and admins' commands. If not, the game's own code can.
    pub has_chat: bool,
    /// The most accounts that have a seat, give or take those joining at that moment; 50,000 by default.
    pub max_seats: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self { name: "Bandolier".to_owned(), message_of_the_day: String::new(), has_chat: true, max_seats: 50_000 }
    }
}

//! What can go wrong with the database, in words that hold no password.

use std::error::Error;

use bandolier_server::backend::BackendError;

use super::MAX_NAME_CHARS;

/// Why a fleet's database can't be used as asked. It never shows the URL or its password.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DatabaseError {
    /// The URL can't be understood, for this reason.
    #[error("the database's URL is not usable: {0}")]
    BadUrl(String),
    /// The database can't be reached, or refused, in these words.
    #[error("{0}")]
    Unavailable(String),
    /// A newer release has written it.
    #[error(
        "a newer release of Bandolier has written {what}: its version is {found}, and this one knows up to {known}"
    )]
    #[non_exhaustive]
    Newer {
        /// The database, or one world.
        what: &'static str,
        /// Its version.
        found: i64,
        /// The last that this release knows.
        known: i64,
    },
    /// Its encoding, which is named, can't hold every player's name.
    #[error("the database's encoding is {0}: make one with `createdb --encoding UTF8 --template template0`")]
    NotUtf8(String),
    /// That can't be a world's name.
    #[error(
        "a world's name has 1 to {MAX_NAME_CHARS} characters on one line, no space at either end, and is not a URL"
    )]
    BadName,
    /// There is no world of this name.
    #[error("the database has no world {0:?}")]
    NoSuchWorld(String),
    /// There is a world of this name already.
    #[error("the database has a world {0:?} already")]
    WorldExists(String),
    /// A living server has the world.
    #[error("a server has the world open")]
    InUse,
    /// The file is older than the world that it was to replace.
    #[error("the world has been played since this copy was made, and going back would lose or duplicate items")]
    OlderCopy,
    /// Players of an imported world are in other worlds of the fleet: each one's name, and that world's.
    #[error("a player can be in only one world, and {}", list_clashes(.0))]
    PlayersElsewhere(Vec<(String, String)>),
    /// This server may never write its world again, for this reason.
    #[error("{0}")]
    LeaseLost(&'static str),
}

fn list_clashes(clashes: &[(String, String)]) -> String {
    let named: Vec<_> = clashes.iter().take(5).map(|(player, world)| format!("{player:?} is in {world:?}")).collect();
    match clashes.len() - named.len() {
        0 => named.join(", "),
        more => format!("{}, with {more} more elsewhere", named.join(", ")),
    }
}

impl DatabaseError {
    /// The client's own message is only a heading, such as "db error". A server's detail is left out: it quotes rows.
    pub(super) fn describe(error: &tokio_postgres::Error) -> String {
        if let Some(refusal) = error.as_db_error() {
            return format!("the database says: {}", refusal.message());
        }
        let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
        Vec::from_iter(causes.map(ToString::to_string)).join(": ")
    }
}

/// What `?` makes of the client's errors inside this crate. That keeps the client out of the API.
pub(super) struct Failure(pub(super) DatabaseError);

impl From<DatabaseError> for Failure {
    fn from(error: DatabaseError) -> Self {
        Self(error)
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        Self(DatabaseError::Unavailable(DatabaseError::describe(&error)))
    }
}

impl From<DatabaseError> for BackendError {
    fn from(error: DatabaseError) -> Self {
        match error {
            DatabaseError::LeaseLost(cause) => Self::Lost(cause.to_owned()),
            DatabaseError::InUse => Self::InUse,
            other => Self::Unavailable(other.to_string()),
        }
    }
}

//! The asking end of RCON.

use std::io;
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use super::packet::{COMMAND, LOGIN, LOGIN_VERDICT, MAX_BODY, Packet, REFUSED, RESPONSE};
use crate::tcp::Until;

/// Room for a server to slow down a login, or to back up a large world.
const PATIENCE: Duration = Duration::from_secs(300);
const MAX_ANSWER_BYTES: usize = 64 << 20;

/// Why a command got no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AskError {
    /// The server turned the password down.
    #[error("the password is wrong")]
    WrongPassword,
    /// The command or the password doesn't fit in a packet.
    #[error("RCON carries at most {MAX_BODY} bytes at a time")]
    TooLong,
    /// The connection failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Logs in to a server, gives it one command, and returns the whole answer, which may be any text.
pub fn ask(server: impl ToSocketAddrs, password: &str, line: &str) -> Result<String, AskError> {
    if password.len().max(line.len()) > MAX_BODY {
        return Err(AskError::TooLong);
    }
    let stream = TcpStream::connect(server)?;
    let mut from = Until::new(&stream, PATIENCE);
    Packet::new(1, LOGIN, password).write(&stream)?;
    loop {
        match Packet::read(&mut from)? {
            Packet { kind: LOGIN_VERDICT, id: REFUSED, .. } => return Err(AskError::WrongPassword),
            Packet { kind: LOGIN_VERDICT, .. } => break,
            _ => {}
        }
    }
    Packet::new(2, COMMAND, line).write(&stream)?;
    // A long answer comes in pieces, with nothing to mark the last. The echo of this comes after them all.
    Packet::new(3, RESPONSE, "").write(&stream)?;
    let mut answer = None::<String>;
    while answer.as_ref().is_none_or(|text| text.len() < MAX_ANSWER_BYTES) {
        match Packet::read(&mut from) {
            Ok(Packet { id: 2, body, .. }) => answer.get_or_insert_default().push_str(&body),
            // A server that has been told to stop may be gone before the echo.
            Err(error) if answer.is_none() => return Err(error.into()),
            _ => break,
        }
    }
    Ok(answer.unwrap_or_default())
}

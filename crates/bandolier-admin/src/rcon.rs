//! Source RCON: the console over TCP. It is not encrypted, so keep it on loopback or inside a tunnel.

mod client;
mod packet;
mod throttle;

use std::net::{SocketAddr, TcpStream};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{io, thread};

use bandolier_server::{Caller, Console};
use sha2::{Digest, Sha256};

pub use self::client::{AskError, ask};
#[doc(hidden)]
pub use self::packet::Packet;
use self::packet::{COMMAND, LOGIN, LOGIN_VERDICT, MAX_BODY, REFUSED, RESPONSE};
use self::throttle::Throttle;
use crate::tcp::{self, Until};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(3600);

/// Gives the console to whoever has the password, and returns the address that was bound.
///
/// # Errors
///
/// If the password is empty or can't be sent, or the address can't be bound.
pub fn serve(address: SocketAddr, password: &str, console: Console) -> io::Result<SocketAddr> {
    if password.trim().is_empty() || password.len() > MAX_BODY {
        let cause = format!("RCON needs a password, of at most {MAX_BODY} bytes");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let (secret, throttle) = (Sha256::digest(password), Mutex::new(Throttle::default()));
    tcp::serve("rcon", address, move |stream, peer| {
        let login = Packet::read(Until::new(stream, LOGIN_TIMEOUT))?;
        // Comparing digests keeps the time taken from telling how much of a guess was right.
        let is_right = login.kind == LOGIN && Sha256::digest(&login.body) == secret;
        let wait = tcp::lock(&throttle).judge(peer.ip(), is_right, Instant::now());
        thread::sleep(wait);
        Packet::new(if is_right { login.id } else { REFUSED }, LOGIN_VERDICT, "").write(stream)?;
        if !is_right {
            tracing::warn!(address = %peer, "a remote console gave the wrong password");
            return Ok(());
        }
        answer_commands(stream, Caller::Remote(peer), &console)
    })
}

fn answer_commands(stream: &TcpStream, caller: Caller, console: &Console) -> io::Result<()> {
    stream.set_nodelay(true)?;
    loop {
        let Packet { id, kind, body } = Packet::read(Until::new(stream, IDLE_TIMEOUT))?;
        // Clients send something empty after a command, and take its echo for the end of the answer.
        let answer =
            if kind == COMMAND && !body.is_empty() { console.ask_as(caller, &body) } else { Some(String::new()) };
        let Some(answer) = answer else { return Ok(()) };
        let mut rest = &answer[..];
        loop {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(MAX_BODY));
            Packet::new(id, RESPONSE, piece).write(stream)?;
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
    }
}

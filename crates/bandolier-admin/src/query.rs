//! Source's A2S queries over UDP, by which server browsers and hosting panels see a server's name and players.
//!
//! The sender of a datagram can be forged. So a query first gets only a challenge, which is no larger than itself, and
//! is answered once it comes again with that.

use std::hash::{BuildHasher, RandomState};
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};
use std::{io, thread};

use bandolier_server::{Monitor, Status};

const HEADER: [u8; 4] = [0xff; 4];
const INFO_QUERY: &[u8] = b"TSource Engine Query\0";
/// What fits in one datagram on any path. A longer list of players is cut short.
const MAX_REPLY: usize = 1400;
const MAX_NAME_BYTES: usize = 128;
/// A challenge is good for one to two of these.
const CHALLENGE_PERIOD: Duration = Duration::from_secs(30);

/// Answers queries, and returns the address that was bound.
pub fn serve(address: SocketAddr, monitor: Monitor) -> io::Result<SocketAddr> {
    let (socket, responder) = (UdpSocket::bind(address)?, Responder::default());
    let bound = socket.local_addr()?;
    let work = move || {
        let mut query = [0; MAX_REPLY];
        loop {
            let Ok((length, from)) = socket.recv_from(&mut query) else { continue };
            if let Some(reply) = responder.reply(&query[..length], from, &monitor.status()) {
                _ = socket.send_to(&reply, from);
            }
        }
    };
    thread::Builder::new().name("queries".to_owned()).spawn(work)?;
    Ok(bound)
}

/// The protocol without a socket. It remembers nothing of those who ask.
#[derive(Debug)]
pub struct Responder {
    secret: RandomState,
    start: Instant,
}

impl Default for Responder {
    fn default() -> Self {
        Self { secret: RandomState::new(), start: Instant::now() }
    }
}

impl Responder {
    /// What to send back for a datagram, which may be anything.
    pub fn reply(&self, datagram: &[u8], from: SocketAddr, status: &Status) -> Option<Vec<u8>> {
        let query = datagram.strip_prefix(&HEADER)?;
        let (write, challenge): (fn(&Status, &mut Vec<u8>), _) = match query.split_first()? {
            (b'T', _) => (write_info, query.strip_prefix(INFO_QUERY)?),
            (b'U', challenge) => (write_players, challenge),
            (b'V', challenge) => (write_rules, challenge),
            _ => return None,
        };
        let (period, mut reply) = (self.start.elapsed().as_secs() / CHALLENGE_PERIOD.as_secs(), HEADER.to_vec());
        if [period, period.wrapping_sub(1)].iter().any(|&period| challenge == self.challenge(from, period)) {
            write(status, &mut reply);
            return Some(reply);
        }
        reply.push(b'A');
        reply.extend(self.challenge(from, period));
        (reply.len() <= datagram.len()).then_some(reply)
    }

    /// Never 0 or −1, which clients send to ask for one. The port is left out, since some open a socket for each query.
    fn challenge(&self, to: SocketAddr, period: u64) -> [u8; 4] {
        (self.secret.hash_one((to.ip(), period)) as u32).clamp(1, u32::MAX - 1).to_le_bytes()
    }
}

fn write_text(text: &str, reply: &mut Vec<u8>) {
    reply.extend(text[..text.floor_char_boundary(MAX_NAME_BYTES)].bytes().filter(|&byte| byte != 0));
    reply.push(0);
}

fn write_info(status: &Status, reply: &mut Vec<u8>) {
    const PROTOCOL: u8 = 17;
    const HAS_PORT: u8 = 0x80;
    let byte = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
    reply.extend([b'I', PROTOCOL]);
    // The name, the map, the game's folder and its title.
    for text in [&status.name, status.game, status.game, status.game] {
        write_text(text, reply);
    }
    let system = if cfg!(windows) {
        b'w'
    } else if cfg!(target_os = "macos") {
        b'm'
    } else {
        b'l'
    };
    // No Steam id, the counts, no bots, dedicated, the system, the password, and no VAC.
    reply.extend([
        0,
        0,
        byte(status.players.len()),
        byte(status.max_players),
        0,
        b'd',
        system,
        status.has_password.into(),
        0,
    ]);
    write_text(env!("CARGO_PKG_VERSION"), reply);
    if let Some(port) = status.port {
        reply.push(HAS_PORT);
        reply.extend(port.to_le_bytes());
    }
}

fn write_players(status: &Status, reply: &mut Vec<u8>) {
    reply.extend([b'D', 0]);
    let count = reply.len() - 1;
    for (index, (name, joined)) in (0..u8::MAX).zip(&status.players) {
        let mut entry = vec![index];
        write_text(name, &mut entry);
        // A score, and the seconds online.
        entry.extend([0; 4].into_iter().chain(joined.elapsed().as_secs_f32().to_le_bytes()));
        if reply.len() + entry.len() > MAX_REPLY {
            break;
        }
        reply.extend(entry);
        reply[count] += 1;
    }
}

/// The counts again, because in the information they stop at 255.
fn write_rules(status: &Status, reply: &mut Vec<u8>) {
    let rules = [("players", status.players.len()), ("max_players", status.max_players)];
    reply.extend([b'E', rules.len() as u8, 0]);
    for (name, value) in rules {
        write_text(name, reply);
        write_text(&value.to_string(), reply);
    }
}

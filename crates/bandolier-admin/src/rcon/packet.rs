//! RCON's one kind of packet: a length, an id and a type, each four bytes little-endian, then text and two zeros.

use std::io::{self, Read, Write};

/// The most text that a packet holds.
pub(super) const MAX_BODY: usize = 4086;
/// The id, the type and the zeros.
const OVERHEAD: usize = 10;

pub(super) const RESPONSE: i32 = 0;
pub(super) const COMMAND: i32 = 2;
/// From a server, this number means the verdict on a password.
pub(super) const LOGIN_VERDICT: i32 = 2;
pub(super) const LOGIN: i32 = 3;
/// The id of a verdict against.
pub(super) const REFUSED: i32 = -1;

/// One packet, in either direction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    pub(super) id: i32,
    pub(super) kind: i32,
    pub(super) body: String,
}

impl Packet {
    pub(super) fn new(id: i32, kind: i32, body: &str) -> Self {
        Self { id, kind, body: body.to_owned() }
    }

    /// Reads one from bytes that may be anything.
    pub fn read(mut from: impl Read) -> io::Result<Self> {
        let mut number = || {
            let mut bytes = [0; 4];
            from.read_exact(&mut bytes).map(|()| i32::from_le_bytes(bytes))
        };
        let length = usize::try_from(number()?).ok().filter(|length| (OVERHEAD..=OVERHEAD + MAX_BODY).contains(length));
        let length = length.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "this is not RCON"))?;
        let (id, kind, mut body) = (number()?, number()?, vec![0; length - 8]);
        from.read_exact(&mut body)?;
        Ok(Self { id, kind, body: String::from_utf8_lossy(&body[..length - OVERHEAD]).into_owned() })
    }

    /// In one write, since some clients take whatever one read gives them for a packet.
    pub(super) fn write(&self, mut to: impl Write) -> io::Result<()> {
        let header = [(self.body.len() + OVERHEAD) as i32, self.id, self.kind].map(i32::to_le_bytes);
        to.write_all(&[header.as_flattened(), self.body.as_bytes(), &[0, 0]].concat())
    }
}

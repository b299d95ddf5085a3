//! Messages on a stream: each is its length, as four big-endian bytes, and then itself.

use std::collections::VecDeque;

use bytes::Bytes;
use quinn_proto::{Chunks, ReadError, RecvStream, SendStream, WriteError};

const HEADER_LEN: usize = 4;
/// Up to this many bytes, a message is cheaper to copy than to share.
pub(super) const SMALL_MESSAGE: usize = 4096;

/// Why a stream has nothing to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Interrupted {
    /// More may come.
    Pending,
    /// The sender has abandoned it, as a server does before its goodbye.
    Reset,
    Finished,
    /// The next message is over its limit.
    TooLong,
}

/// How long a message may be.
#[derive(Clone, Copy)]
pub(super) enum Limit {
    RefuseOver(usize),
    /// Another release's login may have any size, and still needs an answer. Nothing can be read after such a message.
    CutAt(usize),
}

/// The part of a message that has arrived.
#[derive(Default)]
pub(super) struct MessageReader {
    bytes: Vec<u8>,
    /// `None` while `bytes` is of the header.
    len: Option<usize>,
}

impl MessageReader {
    pub(super) fn read(&mut self, mut stream: RecvStream<'_>, limit: Limit) -> Result<Vec<u8>, Interrupted> {
        let mut chunks = stream.read(true).map_err(|_| Interrupted::Reset)?;
        let len = match self.len {
            Some(len) => len,
            None => {
                fill(&mut self.bytes, HEADER_LEN, &mut chunks)?;
                *self.len.insert(self.bytes.drain(..).fold(0, |len, byte| len << 8 | usize::from(byte)))
            }
        };
        match limit {
            Limit::RefuseOver(most) if len > most => return Err(Interrupted::TooLong),
            Limit::RefuseOver(most) | Limit::CutAt(most) => fill(&mut self.bytes, len.min(most), &mut chunks)?,
        }
        Ok(std::mem::take(self).bytes)
    }
}

/// Reads until there are `len` bytes. They grow as data comes, so a length that is only claimed takes no memory.
pub(super) fn fill(bytes: &mut Vec<u8>, len: usize, chunks: &mut Chunks<'_>) -> Result<(), Interrupted> {
    while bytes.len() < len {
        match chunks.next(len - bytes.len()) {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk.bytes),
            Ok(None) => return Err(Interrupted::Finished),
            Err(ReadError::Blocked) => return Err(Interrupted::Pending),
            Err(ReadError::Reset(_)) => return Err(Interrupted::Reset),
        }
    }
    Ok(())
}

/// Messages that a stream has had no room for yet. Large ones aren't copied: the setup is megabytes that every client shares.
#[derive(Default)]
pub(super) struct MessageWriter(VecDeque<Unwritten>);

struct Unwritten {
    chunks: [Bytes; 2],
    weight: usize,
}

/// What a message counts for in a backlog: no single one is enough to end a connection.
pub(super) fn weight(message: &[u8]) -> usize {
    message.len().min(1 << 20)
}

impl MessageWriter {
    pub(super) fn push(&mut self, message: Bytes) {
        let (header, weight) = (u32::try_from(message.len()).unwrap_or(u32::MAX).to_be_bytes(), weight(&message));
        let chunks = if message.len() <= SMALL_MESSAGE {
            [[&header[..], &message].concat().into(), Bytes::new()]
        } else {
            [Bytes::copy_from_slice(&header), message]
        };
        self.0.push_back(Unwritten { chunks, weight });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Writes what fits, and returns the [`weight`] of the messages that this completes.
    pub(super) fn write(&mut self, mut stream: SendStream<'_>) -> Result<usize, WriteError> {
        let mut completed = 0;
        while let Some(next) = self.0.front_mut() {
            match stream.write_chunks(&mut next.chunks) {
                Err(WriteError::Blocked) => break,
                result => result?,
            };
            if next.chunks.iter().all(Bytes::is_empty) {
                completed += next.weight;
                self.0.pop_front();
            }
        }
        Ok(completed)
    }
}

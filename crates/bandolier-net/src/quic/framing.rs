//! Messages on a stream: each is its length, as four big-endian bytes, and then itself.

use std::io;

use quinn::{RecvStream, SendStream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

/// The messages of a stream. One over `limit` is an error of the kind `InvalidData`.
pub(super) fn messages(stream: RecvStream, limit: usize) -> FramedRead<RecvStream, LengthDelimitedCodec> {
    LengthDelimitedCodec::builder().max_frame_length(limit).new_read(stream)
}

/// The codec would copy the message into a buffer, and the setup is megabytes that every client shares.
pub(super) async fn write_message(stream: &mut SendStream, message: &[u8]) -> io::Result<()> {
    stream.write_u32(message.len().try_into().map_err(io::Error::other)?).await?;
    Ok(stream.write_all(message).await?)
}

/// Reads at most `limit` bytes of a message. Another release's login may have any size, and still needs an answer.
pub(super) async fn read_prefix(stream: &mut RecvStream, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; limit.min(stream.read_u32().await? as usize)];
    stream.read_exact(&mut bytes).await.map_err(io::Error::other)?;
    Ok(bytes)
}

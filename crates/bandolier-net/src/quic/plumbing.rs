//! What both ends share: the socket thread, QUIC's settings, and messages on a stream.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use quinn::{AckFrequencyConfig, Endpoint, RecvStream, SendStream, TransportConfig, VarInt};
use tokio::io::AsyncReadExt;
use tokio::sync::oneshot;

use super::Error;

pub(super) const ALPN: &[u8] = b"bandolier";
/// A server is known by its key, so every certificate has the same name.
pub(super) const SERVER_NAME: &str = "bandolier";
/// With the system's usual buffer, 250 clients that send in step lose one datagram in eleven.
const SOCKET_BUFFER: usize = 4 << 20;
const IDLE_TIMEOUT_MS: u32 = 15_000;
/// How long closing waits for peers to be told.
const CLOSE_WAIT: Duration = Duration::from_secs(1);

/// What has passed over a connection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// UDP payload bytes sent, QUIC's own headers included.
    pub bytes_sent: u64,
    /// UDP payload bytes received.
    pub bytes_received: u64,
    /// The smoothed round trip.
    pub round_trip: Duration,
}

impl Traffic {
    pub(super) fn of(connection: &quinn::Connection) -> Self {
        let stats = connection.stats();
        Self { bytes_sent: stats.udp_tx.bytes, bytes_received: stats.udp_rx.bytes, round_trip: stats.path.rtt }
    }
}

/// An endpoint and the thread that drives it. Dropping it closes every connection and waits for the thread.
#[derive(Debug)]
pub(super) struct Socket {
    pub(super) endpoint: Endpoint,
    pub(super) runtime: tokio::runtime::Handle,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Socket {
    pub(super) fn bind(
        address: SocketAddr,
        server: Option<quinn::ServerConfig>,
        farewell: String,
    ) -> Result<Self, Error> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::system)?;
        let endpoint = {
            let _inside = runtime.enter();
            open(address, server).map_err(|cause| Error::Address { address: address.to_string(), cause })?
        };
        let (stop, stopped) = oneshot::channel();
        let (handle, closing) = (runtime.handle().clone(), endpoint.clone());
        let run = move || {
            runtime.block_on(async {
                _ = stopped.await;
                closing.close(VarInt::default(), farewell.as_bytes());
                _ = tokio::time::timeout(CLOSE_WAIT, closing.wait_idle()).await;
            });
        };
        let thread = std::thread::Builder::new().name("quic".into()).spawn(run).map_err(Error::system)?;
        Ok(Self { endpoint, runtime: handle, thread: Some((stop, thread)) })
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            _ = thread.join();
        }
    }
}

fn open(address: SocketAddr, server: Option<quinn::ServerConfig>) -> io::Result<Endpoint> {
    let socket = std::net::UdpSocket::bind(address)?;
    // The system may grant less, which costs only packets under load.
    _ = socket2::SockRef::from(&socket).set_recv_buffer_size(SOCKET_BUFFER);
    _ = socket2::SockRef::from(&socket).set_send_buffer_size(SOCKET_BUFFER);
    Endpoint::new(quinn::EndpointConfig::default(), server, socket, Arc::new(quinn::TokioRuntime))
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds with any C compiler")]
pub(super) fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// `streams` and `window` bound what the peer can make this end hold.
pub(super) fn transport(streams: u32, window: u32) -> Arc<TransportConfig> {
    // Acknowledging every second packet, as QUIC does unasked, would double the packets on the socket.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(10)).max_ack_delay(Some(Duration::from_millis(50)));
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(streams.into())
        .max_concurrent_uni_streams(VarInt::default())
        .stream_receive_window(window.into())
        .receive_window(window.into())
        .send_window(1 << 20)
        .datagram_receive_buffer_size(Some(64 << 10))
        .datagram_send_buffer_size(16 << 10)
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(Duration::from_secs(3)))
        .ack_frequency_config(Some(acks));
    Arc::new(config)
}

/// A message is its length, as four bytes with the highest first, and then itself.
pub(super) async fn write_message(stream: &mut SendStream, message: &[u8]) -> io::Result<()> {
    stream.write_all(&u32::try_from(message.len()).map_err(io::Error::other)?.to_be_bytes()).await?;
    Ok(stream.write_all(message).await?)
}

/// Fails for a message over `limit`.
pub(super) async fn read_message(stream: &mut RecvStream, limit: usize) -> io::Result<Vec<u8>> {
    let len = stream.read_u32().await? as usize;
    if len > limit { Err(io::ErrorKind::InvalidData.into()) } else { read_bytes(stream, len).await }
}

/// Reads no more than `limit` bytes of a message, and leaves the rest on the stream.
pub(super) async fn read_start_of_message(stream: &mut RecvStream, limit: usize) -> io::Result<Vec<u8>> {
    let len = stream.read_u32().await? as usize;
    read_bytes(stream, len.min(limit)).await
}

/// Memory is taken only as the bytes arrive.
async fn read_bytes(stream: &mut RecvStream, len: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len.min(1 << 16));
    stream.take(len as u64).read_to_end(&mut bytes).await?;
    if bytes.len() == len { Ok(bytes) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

//! Opening a socket, and the settings of QUIC that both ends share.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn::{AckFrequencyConfig, Endpoint, TransportConfig, VarInt};
use socket2::{Domain, Socket, Type};

use crate::Traffic;

pub(super) const ALPN: &[u8] = b"bandolier";
/// A server is known by its key, so every certificate has the same name.
pub(super) const SERVER_NAME: &str = "bandolier";
/// With the system's usual buffer, 250 clients that send in step lose one datagram in eleven.
const SOCKET_BUFFER: usize = 4 << 20;
const IDLE_TIMEOUT_MS: u32 = 15_000;

/// Binds an endpoint. The caller must be inside the runtime that is to drive it.
pub(super) fn open(address: SocketAddr, server: Option<quinn::ServerConfig>) -> io::Result<Endpoint> {
    let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    if address.is_ipv6() {
        // `::` takes IPv4 too on Linux by default, but not on Windows. OpenBSD can't do it at all.
        _ = socket.set_only_v6(false);
    }
    // The system may grant less, which costs only packets under load.
    _ = socket.set_recv_buffer_size(SOCKET_BUFFER);
    _ = socket.set_send_buffer_size(SOCKET_BUFFER);
    socket.bind(&address.into())?;
    Endpoint::new(quinn::EndpointConfig::default(), server, socket.into(), Arc::new(quinn::TokioRuntime))
}

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds with any C compiler")]
pub(super) fn crypto() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// A client may open one stream, and make the server hold 4 KiB of it.
pub(super) fn server_settings() -> Arc<TransportConfig> {
    settings(1, 0, 4096)
}

/// A server may open one stream, for its goodbye, and make the client hold 1 MiB.
pub(super) fn client_settings() -> Arc<TransportConfig> {
    settings(0, 1, 1 << 20)
}

fn settings(two_way_streams: u32, one_way_streams: u32, window: u32) -> Arc<TransportConfig> {
    // Acknowledging every second packet, as QUIC does unasked, would double the packets on the socket.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(10)).max_ack_delay(Some(Duration::from_millis(50)));
    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(two_way_streams.into())
        .max_concurrent_uni_streams(one_way_streams.into())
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

pub(super) fn traffic(connection: &quinn::Connection) -> Traffic {
    let stats = connection.stats();
    Traffic { bytes_sent: stats.udp_tx.bytes, bytes_received: stats.udp_rx.bytes, round_trip: stats.path.rtt }
}

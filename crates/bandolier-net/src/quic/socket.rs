//! A UDP socket that reads in batches, and the settings of QUIC that both ends share.

use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn_proto::{AckFrequencyConfig, Transmit, TransportConfig, VarInt};
use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};
use socket2::{Domain, Type};

pub(super) const ALPN: &[u8] = b"bandolier";
/// A server is known by its key, so every certificate has the same name.
pub(super) const SERVER_NAME: &str = "bandolier";
/// With the system's usual buffer, 250 clients that send in step lose one datagram in eleven.
const SOCKET_BUFFER: usize = 4 << 20;
/// The system may join packets of one sender into a datagram of up to this size.
const MAX_UDP_PAYLOAD: usize = 1 << 16;
/// Packets of one connection in one system call. More would save little, and make larger bursts.
const MAX_SEGMENTS: usize = 10;
const IDLE_TIMEOUT_MS: u32 = 15_000;

pub(super) struct Socket {
    pub(super) udp: mio::net::UdpSocket,
    pub(super) address: SocketAddr,
    state: UdpSocketState,
    /// What the system had no room for. It goes before anything else.
    blocked: Option<(Transmit, Vec<u8>)>,
}

/// The datagrams of one system call.
pub(super) struct ReceiveBatch {
    bytes: Vec<u8>,
    metas: [RecvMeta; BATCH_SIZE],
    len: usize,
}

impl Socket {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = socket2::Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        if address.is_ipv6() {
            // `::` takes IPv4 too on Linux by default, but not on Windows. OpenBSD can't do it at all.
            _ = socket.set_only_v6(false);
        }
        // The system may grant less, which costs only packets under load.
        _ = socket.set_recv_buffer_size(SOCKET_BUFFER);
        _ = socket.set_send_buffer_size(SOCKET_BUFFER);
        socket.bind(&address.into())?;
        let state = UdpSocketState::new((&socket).into())?;
        let udp = mio::net::UdpSocket::from_std(socket.into());
        Ok(Self { address: udp.local_addr()?, udp, state, blocked: None })
    }

    /// Whether packets that are too large for a path are dropped, so that its limit can be probed.
    pub(super) fn can_probe_mtu(&self) -> bool {
        !self.state.may_fragment()
    }

    pub(super) fn max_segments(&self) -> usize {
        self.state.max_gso_segments().min(MAX_SEGMENTS)
    }

    /// Fills the batch, and returns false once there is nothing more to read.
    pub(super) fn receive(&self, batch: &mut ReceiveBatch) -> bool {
        let mut slots = batch.bytes.chunks_mut(MAX_UDP_PAYLOAD);
        let mut slots: [_; BATCH_SIZE] = std::array::from_fn(|_| IoSliceMut::new(slots.next().unwrap_or_default()));
        let result = self.udp.try_io(|| self.state.recv((&self.udp).into(), &mut slots, &mut batch.metas));
        batch.len = *result.as_ref().unwrap_or(&0);
        // Any other error is of one packet: Windows reports here that an earlier one was turned away.
        !result.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    /// Sends the start of `bytes`. While the socket [is blocked](Self::is_blocked) that is lost, as on a network.
    pub(super) fn send(&mut self, transmit: Transmit, bytes: &[u8]) {
        let packet = quinn_udp::Transmit {
            destination: transmit.destination,
            ecn: transmit.ecn.and_then(|ecn| quinn_udp::EcnCodepoint::from_bits(ecn as u8)),
            contents: &bytes[..transmit.size],
            segment_size: transmit.segment_size,
            src_ip: transmit.src_ip,
        };
        if !self.is_blocked() && self.state.send((&self.udp).into(), &packet).is_err() {
            self.blocked = Some((transmit, packet.contents.to_vec()));
        }
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.blocked.is_some()
    }

    pub(super) fn retry_blocked(&mut self) {
        if let Some((transmit, bytes)) = self.blocked.take() {
            self.send(transmit, &bytes);
        }
    }
}

impl ReceiveBatch {
    pub(super) fn new() -> Self {
        Self { bytes: vec![0; BATCH_SIZE * MAX_UDP_PAYLOAD], metas: [RecvMeta::default(); BATCH_SIZE], len: 0 }
    }

    pub(super) fn packets(&self) -> impl Iterator<Item = (&RecvMeta, &[u8])> {
        let slots = self.metas[..self.len].iter().zip(self.bytes.chunks(MAX_UDP_PAYLOAD));
        slots.flat_map(|(meta, slot)| slot[..meta.len].chunks(meta.stride.max(1)).map(move |packet| (meta, packet)))
    }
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
    // An acknowledgement is always ready, so it leaves with whatever is sent next. The link decides when that is.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(0)).max_ack_delay(Some(Duration::from_millis(50)));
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

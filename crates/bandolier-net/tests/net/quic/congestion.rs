//! A link that is full, or loses everything for a while.

use std::net::{SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use bandolier_net::quic::{Dialer, Pins};
use bandolier_net::{Goodbye, Outbox};

use super::{Host, identity, wait};

/// Passes packets between one client and a server.
#[derive(Default)]
struct Relay {
    is_jammed: AtomicBool,
    /// Of the server's packets, while it was jammed.
    dropped: AtomicUsize,
    is_over: AtomicBool,
}

impl Relay {
    fn run(&self, socket: &UdpSocket, server: SocketAddr) {
        socket.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
        let (mut client, mut buffer) = (server, [0; 2048]);
        while !self.is_over.load(Relaxed) {
            let Ok((len, from)) = socket.recv_from(&mut buffer) else { continue };
            if from != server {
                client = from;
                _ = socket.send_to(&buffer[..len], server);
            } else if self.is_jammed.load(Relaxed) {
                self.dropped.fetch_add(1, Relaxed);
            } else {
                _ = socket.send_to(&buffer[..len], client);
            }
        }
    }
}

#[test]
fn the_reason_for_a_close_gets_through_a_congested_link() {
    let (mut host, relay) = (Host::new(&identity(0)), std::sync::Arc::new(Relay::default()));
    let (socket, server) = (UdpSocket::bind("127.0.0.1:0").unwrap(), host.listener.local_addr());
    let dialer = Dialer::new(&socket.local_addr().unwrap().to_string(), Pins::in_memory()).unwrap();
    let shared = relay.clone();
    std::thread::spawn(move || shared.run(&socket, server));

    let mut ash = host.visit_by(dialer, &identity(1));
    let (link, _) = host.server.players().next().unwrap();
    relay.is_jammed.store(true, Relaxed);
    host.listener.message(link, vec![0; 4 << 20].into());
    host.listener.flush();
    wait(|| relay.dropped.load(Relaxed) >= 5);
    host.server.disconnect(link, Goodbye::Kicked);
    host.tick();
    std::thread::sleep(Duration::from_millis(300));
    relay.is_jammed.store(false, Relaxed);

    assert_eq!(ash.farewell(), "the server closed the connection: kicked by the server's owner");
    relay.is_over.store(true, Relaxed);
}

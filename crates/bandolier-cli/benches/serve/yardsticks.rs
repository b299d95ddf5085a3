//! Two servers that only carry bytes: renet over its netcode transport, and a loop with one system call a packet.
//!
//! Both wake once a tick, read all that has come, and send to half of their clients. Their clients poll and never wait on
//! a socket, so these servers don't pay for waking them, as ours does.

use std::collections::HashSet;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, ensure};
use bandolier::TICK;
use renet::{ConnectionConfig, DefaultChannel, RenetClient, RenetServer};
use renet_netcode::{
    ClientAuthentication, NetcodeClientTransport, NetcodeServerTransport, ServerAuthentication, ServerConfig,
};

use crate::process::{self, Process};
use crate::{CLIENTS, SETTLE, WINDOW};

/// About what a bot sends in a tick and is sent in two, without QUIC's own bytes.
const INPUT: [u8; 32] = [1; 32];
const SNAPSHOT: [u8; 200] = [2; 200];
/// Clients are spread over a tick in this many groups, as bots are.
const GROUPS: u32 = 10;
/// Ticks after which a process stops by itself.
const LIFETIME: u32 = 3000;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Yardstick {
    Renet,
    Udp,
}

impl Yardstick {
    /// The share of a core that its server takes.
    pub(crate) fn measure(self) -> Result<f64> {
        let start = |role: &str, address: &str| {
            Process::spawn(Command::new(std::env::current_exe()?).args([role, &format!("{self:?}"), address]))
        };
        let mut server = start("--server", "127.0.0.1:0")?;
        let mut clients = start("--clients", &server.read_line()?)?;
        // Its second line says that all are in.
        server.read_line()?;
        std::thread::sleep(SETTLE);
        let [share] = process::core_shares([&server], WINDOW)?;
        for (process, expected) in [(&mut server, 50.0), (&mut clients, 25.0)] {
            let rate: f64 = process.read_line()?.parse()?;
            ensure!(rate > 0.95 * expected, "{self:?} carried {rate:.1} datagrams a second, of {expected}");
        }
        Ok(share)
    }
}

/// Is one of a yardstick's two processes.
pub(crate) fn play(role: &str, name: &str, address: SocketAddr) -> Result<()> {
    match (role, name) {
        ("--server", "Renet") => serve_renet(listen(address)?),
        ("--server", _) => serve_udp(&listen(address)?),
        (_, "Renet") => run_clients(|id| renet_client(id, address)),
        _ => run_clients(|_| udp_client(address)),
    }
}

fn bind(address: SocketAddr) -> Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

fn listen(address: SocketAddr) -> Result<UdpSocket> {
    let socket = bind(address)?;
    // As ours asks for. The usual buffer doesn't hold one tick's datagrams.
    socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20)?;
    println!("{}", socket.local_addr()?);
    Ok(socket)
}

/// Counts from 0, in step with the clock.
fn paced(period: Duration, count: u32) -> impl Iterator<Item = u32> {
    let start = Instant::now();
    (0..count).inspect(move |&index| std::thread::sleep((period * index).saturating_sub(start.elapsed())))
}

/// Prints, once, how many datagrams came each second for each client over a window.
#[derive(Default)]
struct Tally {
    since: Option<Instant>,
    received: usize,
    is_printed: bool,
}

impl Tally {
    fn count(&mut self, received: usize) {
        let elapsed = self.since.get_or_insert_with(Instant::now).elapsed();
        self.received += if elapsed > SETTLE { received } else { 0 };
        if elapsed > SETTLE + WINDOW && !std::mem::replace(&mut self.is_printed, true) {
            println!("{}", self.received as f64 / CLIENTS as f64 / WINDOW.as_secs_f64());
        }
    }
}

/// Runs a server whose tick returns how many clients it has, and how many datagrams it read.
fn serve(mut tick: impl FnMut(u32) -> Result<(usize, usize)>) -> Result<()> {
    let mut tally = Tally::default();
    for index in paced(TICK, LIFETIME) {
        if let (CLIENTS, received) = tick(index)? {
            if tally.since.is_none() {
                println!("all are in");
            }
            tally.count(received);
        }
    }
    Ok(())
}

fn serve_udp(socket: &UdpSocket) -> Result<()> {
    let (mut known, mut clients, mut buffer) = (HashSet::new(), Vec::new(), [0; 1500]);
    serve(|tick| {
        let mut received = 0;
        while let Ok((_, from)) = socket.recv_from(&mut buffer) {
            if clients.len() < CLIENTS && known.insert(from) {
                clients.push(from);
            }
            received += 1;
        }
        for client in clients.iter().skip(tick as usize % 2).step_by(2) {
            socket.send_to(&SNAPSHOT, client)?;
        }
        Ok((clients.len(), received))
    })
}

fn serve_renet(socket: UdpSocket) -> Result<()> {
    let config = ServerConfig {
        current_time: SystemTime::UNIX_EPOCH.elapsed()?,
        max_clients: CLIENTS,
        protocol_id: 0,
        public_addresses: vec![socket.local_addr()?],
        // Packets are encrypted all the same. Only the key for joining is a known one.
        authentication: ServerAuthentication::Unsecure,
    };
    let mut transport = NetcodeServerTransport::new(config, socket)?;
    let mut server = RenetServer::new(ConnectionConfig::default());
    serve(|tick| {
        server.update(TICK);
        transport.update(TICK, &mut server)?;
        while server.get_event().is_some() {}
        let mut received = 0;
        for client in server.clients_id() {
            received += std::iter::from_fn(|| server.receive_message(client, DefaultChannel::Unreliable)).count();
            if client % 2 == u64::from(tick % 2) {
                server.send_message(client, DefaultChannel::Unreliable, &SNAPSHOT[..]);
            }
        }
        transport.send_packets(&mut server);
        Ok((transport.connected_clients(), received))
    })
}

/// Runs clients whose tick returns how many datagrams they read.
fn run_clients<Tick: FnMut() -> Result<usize>>(connect: impl Fn(u64) -> Result<Tick>) -> Result<()> {
    let mut clients = (0..CLIENTS as u64).map(connect).collect::<Result<Vec<_>>>()?;
    let mut tally = Tally::default();
    for index in paced(TICK / GROUPS, LIFETIME * GROUPS) {
        let group = clients.iter_mut().skip((index % GROUPS) as usize).step_by(GROUPS as usize);
        tally.count(group.map(|tick| tick()).sum::<Result<usize>>()?);
    }
    Ok(())
}

fn udp_client(server: SocketAddr) -> Result<impl FnMut() -> Result<usize>> {
    let socket = bind((Ipv4Addr::LOCALHOST, 0).into())?;
    Ok(move || {
        socket.send_to(&INPUT, server)?;
        Ok(std::iter::from_fn(|| socket.recv(&mut [0; SNAPSHOT.len()]).ok()).count())
    })
}

fn renet_client(client_id: u64, server_addr: SocketAddr) -> Result<impl FnMut() -> Result<usize>> {
    let authentication = ClientAuthentication::Unsecure { protocol_id: 0, client_id, server_addr, user_data: None };
    let socket = bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let mut transport = NetcodeClientTransport::new(SystemTime::UNIX_EPOCH.elapsed()?, authentication, socket)?;
    let mut client = RenetClient::new(ConnectionConfig::default());
    Ok(move || {
        client.update(TICK);
        transport.update(TICK, &mut client)?;
        if client.is_connected() {
            client.send_message(DefaultChannel::Unreliable, &INPUT[..]);
            transport.send_packets(&mut client)?;
        }
        Ok(std::iter::from_fn(|| client.receive_message(DefaultChannel::Unreliable)).count())
    })
}

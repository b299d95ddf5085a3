//! A thread for each TCP connection, with limits on how many there are and how long they take.

use std::io::{self, Read};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

const MAX_CONNECTIONS: usize = 64;
/// So that one address can't take them all.
const MAX_FROM_ONE_ADDRESS: usize = 8;
/// How long a peer may leave what it is sent unread.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);
/// After a failure to accept, as when the process is out of handles.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Returns the address that was bound. A connection over a limit is closed at once.
pub(crate) fn serve(
    name: &'static str,
    address: SocketAddr,
    handle: impl Fn(&TcpStream, SocketAddr) -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<SocketAddr> {
    let (listener, handle, peers) = (TcpListener::bind(address)?, Arc::new(handle), Arc::default());
    let bound = listener.local_addr()?;
    let accept = move || {
        loop {
            let Ok((stream, peer)) = listener.accept() else {
                thread::sleep(ACCEPT_PAUSE);
                continue;
            };
            let (Some(slot), handle) = (Slot::take(&peers, peer.ip()), handle.clone()) else { continue };
            let work = move || {
                _ = stream.set_write_timeout(Some(WRITE_TIMEOUT)).and_then(|()| handle(&stream, peer));
                drop(slot);
            };
            _ = thread::Builder::new().name(name.to_owned()).spawn(work);
        }
    };
    thread::Builder::new().name(name.to_owned()).spawn(accept)?;
    Ok(bound)
}

/// One connection's place in the list of those that are open.
struct Slot(Arc<Mutex<Vec<IpAddr>>>, IpAddr);

impl Slot {
    fn take(peers: &Arc<Mutex<Vec<IpAddr>>>, peer: IpAddr) -> Option<Self> {
        let mut open = lock(peers);
        if open.len() >= MAX_CONNECTIONS || open.iter().filter(|&&it| it == peer).count() >= MAX_FROM_ONE_ADDRESS {
            return None;
        }
        open.push(peer);
        Some(Self(peers.clone(), peer))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut open = lock(&self.0);
        if let Some(index) = open.iter().position(|&it| it == self.1) {
            open.swap_remove(index);
        }
    }
}

/// A stream that fails from a deadline on, however the bytes are dripped until then.
pub(crate) struct Until<'a>(&'a TcpStream, Instant);

impl<'a> Until<'a> {
    pub(crate) fn new(stream: &'a TcpStream, time: Duration) -> Self {
        Self(stream, Instant::now() + time)
    }
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.1.checked_duration_since(Instant::now()).filter(|left| !left.is_zero());
        self.0.set_read_timeout(Some(left.ok_or(io::ErrorKind::TimedOut)?))?;
        self.0.read(buffer)
    }
}

//! A test's own database or cluster, and a line to it that can be broken.
#![allow(dead_code, reason = "the command's tests share this file, and each uses a part")]

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

/// A cluster that a test may restart.
pub(crate) struct Cluster(pub(crate) TempDir);

impl Cluster {
    /// It has yet to be started.
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// `start`, `stop` or `crash`.
    pub(crate) fn control(&self, action: &str) {
        assert!(self.script(action).status.success(), "can't {action} PostgreSQL");
    }

    pub(crate) fn database(&self) -> TestDatabase {
        TestDatabase { socket_folder: self.0.path().to_owned(), name: "postgres".to_owned() }
    }

    fn script(&self, action: &str) -> std::process::Output {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.ci/postgres");
        Command::new(script).arg(action).arg(self.0.path()).stderr(std::process::Stdio::inherit()).output().unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.script("crash");
    }
}

pub(crate) struct TestDatabase {
    socket_folder: PathBuf,
    name: String,
}

impl TestDatabase {
    /// An empty one, in the cluster that `.ci/fleet` has started.
    pub(crate) fn new() -> Self {
        Self::with("")
    }

    pub(crate) fn with(options: &str) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let url = std::env::var("BANDOLIER_TEST_DATABASE").expect("`.ci/fleet` should have started PostgreSQL");
        let first = Self { socket_folder: url.split_once("host=").unwrap().1.into(), name: "postgres".to_owned() };
        let name = format!("test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        first.sql(&format!("CREATE DATABASE {name} {options}"));
        Self { name, ..first }
    }

    pub(crate) fn url(&self) -> String {
        format!("postgres://postgres@/{}?host={}", self.name, self.socket_folder.display())
    }

    pub(crate) fn sql(&self, sql: &str) -> String {
        let output = Command::new("psql").args(["-XqAt", "-c", sql, &self.url()]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub(crate) fn line(&self) -> Line {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(State::Open)));
        let address = listener.local_addr().unwrap();
        let (socket, shared) = (self.socket_folder.join(".s.PGSQL.5432"), state.clone());
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| *shared.lock().unwrap() != State::Gone) {
                let Ok(server) = UnixStream::connect(&socket) else { continue };
                client.set_nodelay(true).unwrap();
                for is_upward in [true, false] {
                    let (client, server, state) =
                        (client.try_clone().unwrap(), server.try_clone().unwrap(), shared.clone());
                    thread::spawn(move || {
                        if is_upward {
                            carry(&client, &server, true, &state)
                        } else {
                            carry(&server, &client, false, &state)
                        };
                        _ = (client.shutdown(Shutdown::Both), server.shutdown(Shutdown::Both));
                    });
                }
            }
        });
        Line { url: format!("postgres://postgres@{address}/{}", self.name), address, state }
    }
}

/// A proxy on loopback, between one server and its database.
pub(crate) struct Line {
    pub(crate) url: String,
    address: std::net::SocketAddr,
    state: Arc<Mutex<State>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Open,
    /// Every connection is closed as soon as it is used.
    Cut,
    /// Nothing passes, and neither end is told. What was sent arrives late, when the line opens.
    Stalled,
    /// The next `COMMIT` arrives, but its answer doesn't, and then the line is as given.
    LosesAnswer(&'static State),
    Gone,
}

impl Line {
    pub(crate) fn set(&self, state: State) {
        *self.state.lock().unwrap() = state;
    }

    pub(crate) fn state(&self) -> State {
        *self.state.lock().unwrap()
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.set(State::Gone);
        _ = std::net::TcpStream::connect(self.address);
    }
}

fn carry(mut from: impl Read, mut to: impl Write, is_upward: bool, state: &Mutex<State>) {
    let mut buffer = vec![0; 1 << 16];
    loop {
        let count = from.read(&mut buffer).unwrap_or(0);
        while *state.lock().unwrap() == State::Stalled {
            thread::sleep(Duration::from_millis(10));
        }
        let (bytes, now) = (&buffer[..count], *state.lock().unwrap());
        if let State::LosesAnswer(&then) = now
            && !is_upward
            && bytes.windows(7).any(|word| word == b"COMMIT\0")
        {
            *state.lock().unwrap() = then;
            return;
        }
        if count == 0 || matches!(now, State::Cut | State::Gone) || to.write_all(bytes).is_err() {
            return;
        }
    }
}

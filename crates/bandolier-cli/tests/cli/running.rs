//! A real server and real clients on loopback. Every wait is for a condition, so a busy machine only takes longer.
#![cfg(test)]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use bandolier::TICK;
use bandolier_net::quic::{Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, Login, Session};

use crate::folder::Folder;

/// After this long a test has hung.
const PATIENCE: Duration = Duration::from_secs(120);

/// A child that doesn't outlive its test.
pub(crate) struct Process(pub(crate) Child);

impl Process {
    #[cfg(unix)]
    pub(crate) fn signal(&self, signal: &str) {
        Command::new("kill").args([signal, &self.0.id().to_string()]).status().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(crate) struct Server {
    pub(crate) process: Process,
    pub(crate) address: String,
    answers: Receiver<String>,
    log: Receiver<String>,
}

impl Server {
    pub(crate) fn start(folder: &Folder, args: &[&str]) -> Self {
        Self::of(folder.command(&["serve", "--listen", "127.0.0.1:0"]).args(args))
    }

    pub(crate) fn of(command: &mut Command) -> Self {
        let piped = command.env_remove("RUST_LOG").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Process(piped.spawn().unwrap());
        let (answers, log) = (lines(process.0.stdout.take().unwrap()), lines(process.0.stderr.take().unwrap()));
        let first = answers.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("{:?}", Vec::from_iter(log.try_iter())));
        Self { address: first.strip_prefix("listening on ").unwrap().to_owned(), process, answers, log }
    }

    /// The first line of the console's answer.
    pub(crate) fn ask(&mut self, line: &str) -> String {
        writeln!(self.process.0.stdin.as_ref().unwrap(), "{line}").unwrap();
        self.next_answer()
    }

    pub(crate) fn next_answer(&self) -> String {
        self.answers.recv_timeout(PATIENCE).unwrap()
    }

    /// The next line of the log with these words in it.
    pub(crate) fn logged(&self, words: &str) -> String {
        let found = std::iter::from_fn(|| self.log.recv_timeout(PATIENCE).ok()).find(|line| line.contains(words));
        found.unwrap_or_else(|| panic!("the server never logged `{words}`"))
    }

    pub(crate) fn status(&mut self) -> Option<i32> {
        self.process.0.wait().unwrap().code()
    }

    pub(crate) fn stop(&mut self) {
        writeln!(self.process.0.stdin.as_ref().unwrap(), "stop").unwrap();
        assert_eq!(self.status(), Some(0));
    }
}

fn lines(from: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(from).lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    lines
}

pub(crate) struct Player {
    pub(crate) client: Client,
    connection: Connection,
}

impl Player {
    /// The same `key` is the same player.
    pub(crate) fn dial(server: &Server, key: u8, login: Login, pins: &Pins) -> Self {
        let connection = Dialer::new(&server.address, pins.clone()).unwrap().dial(&Identity::from_seed([key; 32]));
        Self { client: Client::new(login), connection }
    }

    pub(crate) fn join(server: &Server, key: u8, name: &str) -> Self {
        let mut player = Self::dial(server, key, Login::new(name), &Pins::in_memory());
        player.until(|_| true);
        player
    }

    /// Sends what has been submitted, and leaves what has arrived to be read later.
    pub(crate) fn flush(&mut self) {
        self.connection.tick(&mut self.client);
    }

    pub(crate) fn tick(&mut self) {
        self.connection.receive(&mut self.client);
        self.connection.tick(&mut self.client);
    }

    #[track_caller]
    pub(crate) fn until(&mut self, mut holds: impl FnMut(&mut Session) -> bool) -> &mut Session {
        self.play(|client| client.ended().is_some() || client.session_mut().is_some_and(&mut holds));
        assert_eq!(self.client.ended(), None);
        self.client.session_mut().unwrap()
    }

    /// Waits until a transfer has brought them to this server.
    #[cfg(unix)]
    pub(crate) fn until_at(&mut self, server: &Server) -> &mut Session {
        let start = Instant::now();
        while self.connection.server_addr() != server.address.parse().ok() {
            assert!(start.elapsed() < PATIENCE && self.client.ended().is_none(), "{:?}", self.client.ended());
            self.tick();
            thread::sleep(TICK);
        }
        self.until(|_| true)
    }

    /// Waits for a line of chat with these words, and returns it with all that came before.
    #[track_caller]
    pub(crate) fn hear(&mut self, words: &str) -> Vec<String> {
        let mut lines = Vec::new();
        self.tick();
        self.play(|client| {
            lines.extend(client.session().into_iter().flat_map(Session::chat).map(ToString::to_string));
            assert_eq!(client.ended(), None, "{lines:?}");
            lines.iter().any(|line| line.contains(words))
        });
        lines
    }

    /// Why the connection ends.
    pub(crate) fn farewell(&mut self) -> String {
        self.play(|client| client.ended().is_some());
        self.client.ended().unwrap().to_string()
    }

    #[track_caller]
    fn play(&mut self, mut is_over: impl FnMut(&mut Client) -> bool) {
        let start = Instant::now();
        while !is_over(&mut self.client) {
            assert!(start.elapsed() < PATIENCE, "it never happened");
            self.tick();
            thread::sleep(TICK);
        }
    }
}

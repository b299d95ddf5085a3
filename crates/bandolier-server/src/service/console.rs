//! How lines of text reach a running server from other threads.

use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::{fmt, thread};

use bandolier::Reload;

use super::Caller;
use super::commands::Answer;
use super::reload::Source;

/// Room for an item's whole state in hex.
const MAX_LINE_BYTES: u64 = 4096;

/// Gives commands to a running [`Service`](crate::Service). Try `help`.
#[derive(Clone)]
pub struct Console {
    requests: mpsc::Sender<Request>,
    source: Arc<Mutex<Option<Source>>>,
}

pub(super) struct Request {
    pub(super) caller: Caller,
    pub(super) line: String,
    /// For `reload`: the files, which the asking thread has read.
    pub(super) loaded: Option<Result<Reload, String>>,
    reply: mpsc::Sender<Answer>,
}

/// The service's end of its consoles. The mutex only lets a service be shared between threads.
pub(super) struct Requests(Console, Mutex<mpsc::Receiver<Request>>);

impl Console {
    /// Runs one line between two ticks, and waits for the answer, which is safe to print. `None` once it has stopped.
    pub fn ask(&self, line: &str) -> Option<String> {
        self.ask_as(Caller::Console, line)
    }

    /// The same for someone else, whom the log and the recording then name.
    pub fn ask_as(&self, caller: Caller, line: &str) -> Option<String> {
        let (reply, answer) = mpsc::channel();
        let (name, call) = super::Call::parse(caller, line);
        let loaded = if name == "reload" && call.text().is_empty() { self.load() } else { None };
        self.requests.send(Request { caller, line: line.to_owned(), loaded, reply }).ok()?;
        answer.recv().ok().map(Answer::wait)
    }

    pub(super) fn load(&self) -> Option<Result<Reload, String>> {
        let source = self.source.lock().unwrap_or_else(PoisonError::into_inner).clone();
        source.map(|source| source())
    }

    /// Starts a thread that takes lines from standard input and answers on standard output, until either side ends.
    pub fn attach_to_terminal(self) -> io::Result<()> {
        thread::Builder::new().name("console".to_owned()).spawn(move || self.answer_lines(io::stdin().lock())).map(drop)
    }

    fn answer_lines(&self, mut input: impl BufRead) -> io::Result<()> {
        loop {
            let mut line = Vec::new();
            if (&mut input).take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)? == 0 {
                return Ok(());
            }
            let answer = if line.len() as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
                input.skip_until(b'\n')?;
                Some(format!("error: a line can have at most {MAX_LINE_BYTES} bytes"))
            } else {
                self.ask(&String::from_utf8_lossy(&line))
            };
            let Some(answer) = answer else { return Ok(()) };
            // A server goes on whether or not anyone is listening.
            _ = writeln!(io::stdout(), "{answer}");
        }
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Console").finish_non_exhaustive()
    }
}

impl Request {
    pub(super) fn answer(self, answer: Answer) {
        // Whoever asked may have gone.
        _ = self.reply.send(answer);
    }
}

impl Requests {
    pub(super) fn new() -> Self {
        let (sender, requests) = mpsc::channel();
        Self(Console { requests: sender, source: Arc::default() }, Mutex::new(requests))
    }

    pub(super) fn console(&self) -> Console {
        self.0.clone()
    }

    pub(super) fn set_source(&mut self, source: Source) {
        *self.0.source.lock().unwrap_or_else(PoisonError::into_inner) = Some(source);
    }

    pub(super) fn next(&mut self) -> Option<Request> {
        self.1.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }
}

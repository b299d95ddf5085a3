//! One use of a command: who gave it, its words, and its answer.

use std::net::SocketAddr;
use std::thread;

use bandolier::support::printable;
use bandolier::{PlayerId, Reload};

type SlowWork = Box<dyn FnOnce() -> Result<String, String> + Send>;

/// Who gave a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Caller {
    /// The owner, or the game's own code.
    Console,
    /// Someone at this address who has proved to be the owner.
    Remote(SocketAddr),
    /// A player, in chat.
    Player(PlayerId),
}

/// What a [`ConsoleCommand`](crate::ConsoleCommand) is given.
pub struct Call {
    caller: Caller,
    text: String,
    arguments: Vec<String>,
    pub(super) usage: String,
    pub(super) is_query: bool,
    pub(super) loaded: Option<Result<Reload, String>>,
    pub(super) slow_work: Option<SlowWork>,
}

impl Call {
    /// Splits a line into the command's name, in lower case, and the rest. A `/` may come first, as it does in chat.
    pub fn parse(caller: Caller, line: &str) -> (String, Self) {
        let line = line.trim_start_matches('\u{feff}').trim();
        let line = line.strip_prefix('/').unwrap_or(line);
        let (name, text) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = if name.is_empty() { "help".to_owned() } else { name.to_lowercase() };
        let (usage, is_query, loaded, slow_work) = Default::default();
        (
            name,
            Self { caller, text: text.trim().to_owned(), arguments: words(text), usage, is_query, loaded, slow_work },
        )
    }

    /// Who gave it.
    pub fn caller(&self) -> Caller {
        self.caller
    }

    /// The words after the command's name. Double quotes make one of several.
    pub fn arguments(&self) -> Vec<&str> {
        self.arguments.iter().map(String::as_str).collect()
    }

    /// All that follows the command's name, as it was typed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The error that says which arguments the command takes.
    pub fn usage(&self) -> String {
        format!("expected {}", self.usage)
    }

    /// Says that this call changes nothing, which keeps it out of the log and the recording.
    pub fn mark_as_query(&mut self) {
        self.is_query = true;
    }

    /// Leaves slow work to another thread. A console that waits gets its outcome in place of the command's answer.
    pub fn finish_later(&mut self, work: impl FnOnce() -> Result<String, String> + Send + 'static) {
        self.slow_work = Some(Box::new(work));
    }
}

impl std::fmt::Debug for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Call").field("caller", &self.caller).field("text", &self.text).finish_non_exhaustive()
    }
}

/// Splits at spaces, except between double quotes. A shell's rules would take `#3` for a comment, and trip on `O'Neil`.
fn words(line: &str) -> Vec<String> {
    let line = line.trim().replace('\t', " ") + "\n";
    let (mut bytes, mut ends) = (vec![0; line.len()], vec![0; line.len()]);
    let mut reader = csv_core::ReaderBuilder::new().delimiter(b' ').build();
    let (_, read, written, count) = reader.read_record(line.as_bytes(), &mut bytes, &mut ends);
    ends.truncate(count);
    // A quote that is never closed runs to the end of the line.
    if read == line.len() && written > ends.last().copied().unwrap_or(0) {
        ends.push(written - 1);
    }
    let starts = [0].into_iter().chain(ends.iter().copied());
    let fields = starts.zip(&ends).map(|(start, &end)| String::from_utf8_lossy(&bytes[start..end]).into_owned());
    fields.filter(|word| !word.is_empty()).collect()
}

/// What a command said, and any work that it left for another thread.
pub(crate) struct Answer {
    text: String,
    slow_work: Option<SlowWork>,
}

impl Answer {
    pub(super) fn new(outcome: Result<String, String>, slow_work: Option<SlowWork>) -> Self {
        Self { text: shown(outcome), slow_work }
    }

    /// Does the slow work on this thread.
    pub(crate) fn wait(self) -> String {
        self.slow_work.map_or(self.text, run_and_log)
    }

    pub(crate) fn without_waiting(self) -> String {
        let Some(work) = self.slow_work else { return self.text };
        let started = thread::Builder::new().name("command".to_owned()).spawn(move || run_and_log(work));
        started.map_or_else(|error| shown(Err(error.to_string())), |_| self.text)
    }
}

fn run_and_log(work: SlowWork) -> String {
    let text = shown(work());
    tracing::info!("{text}");
    text
}

/// Safe to print. An error is one line, since it may quote whatever was typed.
fn shown(outcome: Result<String, String>) -> String {
    match outcome {
        Ok(text) => text.lines().map(printable).collect::<Vec<_>>().join("\n"),
        Err(fault) => format!("error: {}", printable(&fault)),
    }
}

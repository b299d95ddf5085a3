//! Results go to [`stdout`], and warnings to [`note`]. Users' text goes through [`printable`] on its way to either.
//!
//! `println!` and `eprintln!` panic on a closed pipe, so commands don't use them.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

pub(crate) use bandolier_dat::printable;
use serde::Serialize;
use unicode_width::UnicodeWidthChar;

/// Buffered standard output. Once its reader has gone it discards what it is given, so that the command still ends
/// with its own exit status. Flush it at the end, to hear of a full disk.
pub(crate) struct Stdout {
    writer: Option<BufWriter<io::Stdout>>,
}

pub(crate) fn stdout() -> Stdout {
    Stdout { writer: Some(BufWriter::new(io::stdout())) }
}

impl Stdout {
    /// Writes `value` as one line of JSON.
    pub(crate) fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut *self, value)?;
        writeln!(self)
    }

    /// Whether the reader has gone. A command that would run for ever stops then.
    pub(crate) fn is_closed(&self) -> bool {
        self.writer.is_none()
    }

    fn unless_closed(&mut self, write: impl FnOnce(&mut BufWriter<io::Stdout>) -> io::Result<()>) -> io::Result<()> {
        match self.writer.as_mut().map_or(Ok(()), write) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                self.writer = None;
                Ok(())
            }
            outcome => outcome,
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unless_closed(|writer| writer.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.unless_closed(BufWriter::flush)
    }
}

/// Writes a line to standard error.
pub(crate) fn note(line: impl Display) {
    // If this fails there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{line}");
}

/// `1 item`, `2 items`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Users' text on one line of at most this many columns, without the control characters that XML forbids.
pub(crate) fn fitted(text: &str, columns: usize) -> String {
    let (mut shown, mut used) = (String::new(), 0);
    for c in printable(text).chars().filter(|c| !matches!(c, '\u{fffe}' | '\u{ffff}')) {
        used += c.width().unwrap_or(0);
        if used > columns {
            return shown + "…";
        }
        shown.push(c);
    }
    shown
}

//! What is wrong with an item file: the place, the cause and the fix.

use std::fmt;
use std::ops::Range;

use bandolier_dat::printable;
use serde::Serialize;

use super::ItemId;

/// One error or warning about an item file. It displays as one line that is safe to log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file or folder.
    pub path: String,
    /// The line, counting from 1. A fault of the whole file is on line 1.
    pub line: usize,
    /// How bad it is.
    pub severity: Severity,
    /// A stable name for this sort of fault, such as `decimal-comma`.
    pub code: &'static str,
    /// What is wrong, and what follows from it.
    pub cause: String,
    /// What to do about it.
    pub fix: String,
    /// The text at fault, unless the fault is the whole file's.
    pub excerpt: Option<Excerpt>,
    /// The item, if the file loaded.
    pub item: Option<ItemId>,
    /// The bytes at fault in the file's decoded text, unless the fault is the whole file's.
    pub span: Option<Range<usize>>,
    /// Edits that would mend it. They are alternatives: apply one.
    pub repairs: Vec<Repair>,
}

/// An edit that mends a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// What it does, for a menu.
    pub title: String,
    /// The bytes to replace, in the file's decoded text.
    pub span: Range<usize>,
    /// What to put there, with the file's own line ends.
    pub text: String,
    /// Whether the author can have meant nothing else, so that it may be applied without asking.
    pub is_certain: bool,
}

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The item loads, but probably not as its author meant.
    Warning,
    /// The syntax is broken, or the item does not load.
    Error,
}

/// One line of a file, cut in three around the fault. Long parts are shortened; nothing is escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt {
    /// The text before the fault.
    pub before: String,
    /// The text at fault.
    pub marked: String,
    /// The text after it.
    pub after: String,
}

impl Diagnostic {
    /// An error about a whole file or folder.
    pub(super) fn error(path: &str, code: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        let (path, cause, fix) = (path.to_owned(), cause.into(), fix.into());
        let (excerpt, item, span, repairs) = Default::default();
        Self { path, line: 1, severity: Severity::Error, code, cause, fix, excerpt, item, span, repairs }
    }

    /// A warning about a whole file or folder.
    pub(super) fn warning(path: &str, code: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(path, code, cause, fix) }
    }

    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The cause and the fix in one sentence.
    pub fn message(&self) -> String {
        format!("{}; {}", self.cause, self.fix)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, line, severity, code, .. } = self;
        write!(f, "{}:{line}: {severity}[{code}]: {}", printable(path), printable(&self.message()))
    }
}

impl std::error::Error for Diagnostic {}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// A user's text inside a message: in backticks, escaped, and cut if it is long.
pub(super) fn quoted(text: &str) -> String {
    format!("`{}`", printable(&shortened(text)))
}

/// The most bytes of a user's text that one part of a message shows.
pub(super) const SHOWN_BYTES: usize = 120;

pub(super) fn shortened(text: &str) -> String {
    let end = text.floor_char_boundary(SHOWN_BYTES);
    if end == text.len() { text.to_owned() } else { format!("{}…", &text[..end]) }
}

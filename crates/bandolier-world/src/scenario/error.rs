//! Mistakes in a scenario file, and where they are.

use std::fmt::Display;
use std::ops::Range;

use bandolier_dat::{Lines, pasted_character_hint, printable};
use toml::Spanned;

/// The most bytes of a cause, which may quote any amount of the file.
const MAX_CAUSE: usize = 500;

/// Serde speaks of Rust's fields and variants, and a file's author knows keys and values.
const WORDINGS: [(&str, &str); 7] = [
    ("unknown field", "unknown key"),
    ("missing field", "missing key"),
    ("unknown variant", "unknown value"),
    ("unexpected keys in table:", "unknown key for this action:"),
    (", available keys: ", "; it takes time, player, do, "),
    ("invalid type: map, expected a sequence", "expected a list, whose headings have [[double brackets]]"),
    ("expected a sequence", "expected a list in [square brackets]"),
];

/// A mistake in a scenario file. It prints as `LINE:COLUMN: CAUSE`, to follow a path and a colon.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
#[non_exhaustive]
pub struct ScenarioError {
    /// Its line, counted from 1.
    pub line: usize,
    /// Its column, in characters counted from 1.
    pub column: usize,
    /// The bytes at fault, in the text without its byte order mark.
    pub span: Range<usize>,
    /// What is wrong, on one line that is safe to print.
    pub cause: String,
}

/// A mistake whose line has not been counted yet.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    span: Range<usize>,
    pub(super) cause: String,
}

impl Fault {
    pub(super) fn at<T>(place: &Spanned<T>, cause: impl Display) -> Self {
        Self { span: place.span(), cause: cause.to_string() }
    }

    pub(super) fn of_file(cause: impl Display) -> Self {
        Self { span: 0..0, cause: cause.to_string() }
    }

    /// Also names a character on the line that looks right and isn't.
    pub(super) fn of_syntax(error: toml::de::Error, text: &str) -> Self {
        let mut fault = Self::from(error);
        fault.cause += &pasted_character_hint(&text[Lines::new(text).span_around(fault.span.start)]);
        fault
    }

    pub(super) fn locate(self, text: &str) -> ScenarioError {
        let span = text.floor_char_boundary(self.span.start)..text.ceil_char_boundary(self.span.end);
        let before = &text[..span.start];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        let (shown, cut) = self.cause.split_at(self.cause.floor_char_boundary(MAX_CAUSE));
        let cause = format!("{}{}", printable(shown), if cut.is_empty() { "" } else { "…" });
        ScenarioError { line: before.matches('\n').count() + 1, column, span, cause }
    }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let cause = WORDINGS.iter().fold(error.message().to_owned(), |cause, (old, new)| cause.replacen(old, new, 1));
        Self { span: error.span().unwrap_or(0..0), cause: cause.trim_end_matches([',', ' ']).to_owned() }
    }
}

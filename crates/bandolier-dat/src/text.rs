//! From bytes to text, and from places in the text to lines.

use std::borrow::Cow;
use std::ops::Range;

/// A range of bytes in the decoded text.
pub type Span = Range<usize>;

/// Decodes a file: UTF-8, or what its byte order mark says. Bad bytes become U+FFFD, which
/// [`Document::mistakes`](crate::Document::mistakes) reports.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Makes text from a file safe to print on one line, by escaping control and invisible characters.
///
/// ```
/// assert_eq!(bandolier_dat::printable("Шлем\u{1b}[2J\n"), r"Шлем\u{1b}[2J\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| c.is_control() || is_invisible(c) || matches!(c, '\u{2028}' | '\u{2029}');
    if !text.contains(is_hidden) {
        return text.into();
    }
    let mut shown = String::new();
    for c in text.chars() {
        if is_hidden(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// For the end of a TOML error: the quote or space that a word processor or a web page has left on `line`, if any.
#[doc(hidden)]
pub fn pasted_character_hint(line: &str) -> String {
    let is_odd = |c: &char| matches!(c, '\u{200b}' | '‘'..='„') || (c.is_whitespace() && !c.is_ascii());
    line.chars().find(is_odd).map_or_else(String::new, |odd| {
        let what = if matches!(odd, '‘'..='„') { "quote" } else { "space" };
        format!("; this line has U+{:04X} where TOML needs a plain {what}", u32::from(odd))
    })
}

/// Zero-width characters, and those that reorder the text around them.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Where the line that holds `offset` ends, before its line end.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    let rest = &text.as_bytes()[offset..];
    offset + rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len())
}

/// The lines of a text. LF, CRLF and a lone CR each end one.
#[derive(Clone, Debug)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// Finds the lines of `text`.
    pub fn new(text: &'a str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
        let starts = [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at + 1)).collect();
        Self { text, starts }
    }

    /// The number of the line that holds the byte at `offset`, counting from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The line that holds the byte at `offset`, without its line end.
    pub fn span_around(&self, offset: usize) -> Span {
        let line = self.line_of(offset);
        let start = self.starts[line - 1];
        let next = self.starts.get(line).copied().unwrap_or(self.text.len());
        start..start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }
}

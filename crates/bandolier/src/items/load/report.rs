//! Collects the diagnostics of one file.

use std::cell::OnceCell;

use bandolier_dat::{Dict, Lines, MAX_MISTAKES, Mistake, MistakeKind, Node, Span};

use super::slips;
use crate::items::diagnostic::{SHOWN_BYTES, quoted, shortened};
use crate::items::source::SourceFile;
use crate::items::{Diagnostic, Excerpt, Repair, Severity};

/// How much to report.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::items) enum Detail {
    Everything,
    FirstError,
}

/// What is wrong and what to do about it, before it has a place.
pub(in crate::items) struct Fault {
    pub(super) code: &'static str,
    pub(super) cause: String,
    pub(super) fix: String,
    /// With `\n` for a line end. One that is empty and titled [`REMOVE_LINE`] grows to its whole line.
    pub(super) repairs: Vec<Repair>,
}

pub(in crate::items) fn fault(code: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
    Fault { code, cause: cause.into(), fix: fix.into(), repairs: Vec::new() }
}

const REMOVE_LINE: &str = "Remove the line";

impl Fault {
    /// With other advice, and without the repairs that went with the old.
    pub(super) fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: fix.into(), repairs: Vec::new(), ..self }
    }

    pub(super) fn replace(mut self, span: Span, text: impl Into<String>, is_certain: bool) -> Self {
        let text = text.into();
        self.repairs.push(Repair { title: format!("Write {}", quoted(&text)), span, text, is_certain });
        self
    }

    /// Adds a repair that has one meaning.
    pub(super) fn surely(self, span: Span, text: impl Into<String>) -> Self {
        self.replace(span, text, true)
    }

    /// Adds a repair that the author has to choose.
    pub(super) fn maybe(self, span: Span, text: impl Into<String>) -> Self {
        self.replace(span, text, false)
    }

    /// Adds a repair that replaces a string, inside its quotes if it has them.
    pub(super) fn write(self, node: &Node<'_>, text: &str, is_certain: bool) -> Self {
        // With an escape in it or no closing quote, there is no telling where the text lies.
        match node
            .text()
            .filter(|old| !old.contains(['\\', '\n', '\r', '"']))
            .and_then(|old| node.span.len().checked_sub(old.len()))
        {
            Some(0) => self.replace(node.span.clone(), text, is_certain),
            Some(2) => self.replace(node.span.clone(), format!("\"{text}\""), is_certain),
            _ => self,
        }
    }

    pub(super) fn surely_write(self, node: &Node<'_>, text: &str) -> Self {
        self.write(node, text, true)
    }

    pub(super) fn maybe_write(self, node: &Node<'_>, text: &str) -> Self {
        self.write(node, text, false)
    }

    pub(super) fn removing(self, entry: Span, is_certain: bool) -> Self {
        self.replace(entry, "", is_certain).titled(REMOVE_LINE)
    }

    /// Names the latest repair.
    pub(super) fn titled(mut self, title: impl Into<String>) -> Self {
        if let Some(repair) = self.repairs.last_mut() {
            repair.title = title.into();
        }
        self
    }
}

pub(super) struct Report<'s> {
    file: &'s SourceFile,
    detail: Detail,
    /// Most files have no faults, and never need their lines counted.
    lines: OnceCell<Lines<'s>>,
    diagnostics: Vec<Diagnostic>,
    /// The place of each syntax mistake, with its index in `diagnostics`.
    mistakes: Vec<(Span, usize)>,
    rejected: bool,
    left_some_out: bool,
}

impl<'s> Report<'s> {
    pub(super) fn new(file: &'s SourceFile, detail: Detail) -> Self {
        let (diagnostics, mistakes) = Default::default();
        Self { file, detail, lines: OnceCell::new(), diagnostics, mistakes, rejected: false, left_some_out: false }
    }

    /// Parses the file and reports its syntax mistakes. Past a limit there is no tree.
    pub(super) fn parse(&mut self) -> Option<Dict<'s>> {
        match bandolier_dat::parse(&self.file.text) {
            Ok(document) => {
                for mistake in document.mistakes() {
                    self.add_mistake(mistake);
                }
                Some(document.root)
            }
            Err(mistake) => {
                self.add_mistake(mistake);
                None
            }
        }
    }

    fn add_mistake(&mut self, mistake: Mistake) {
        let (kind, span) = (mistake.kind.clone(), mistake.span.clone());
        let cause = match &kind {
            MistakeKind::DuplicateKey { earlier, .. } => {
                let (key, line) = (quoted(&self.file.text[span.clone()]), self.lines().line_of(earlier.start));
                format!("the duplicate key {key} replaces the one on line {line}")
            }
            _ => kind.to_string(),
        };
        let severity = if kind.is_error() { Severity::Error } else { Severity::Warning };
        let place = (kind != MistakeKind::TooLarge).then(|| span.clone());
        // A path full of backslashes is one mistake.
        let line = place.as_ref().map(|span| self.lines().line_of(span.start));
        let is_repeat = self.diagnostics.last().is_some_and(|last| last.code == kind.code() && Some(last.line) == line);
        if is_repeat {
            return;
        }
        let fault = fault(kind.code(), cause, kind.fix());
        let fault = slips::with_repair(fault, &mistake, &self.file.text, self.lines().span_around(span.start));
        if self.add(severity, place, fault) {
            self.mistakes.push((span, self.diagnostics.len() - 1));
        }
    }

    fn lines(&self) -> &Lines<'s> {
        self.lines.get_or_init(|| Lines::new(&self.file.text))
    }

    /// Returns whether there was room for it.
    fn add(&mut self, severity: Severity, span: Option<Span>, fault: Fault) -> bool {
        if (severity == Severity::Warning && self.is_full())
            || (self.detail == Detail::FirstError && !self.diagnostics.is_empty())
        {
            self.left_some_out = true;
            return false;
        }
        self.push(severity, span, fault);
        true
    }

    fn push(&mut self, severity: Severity, span: Option<Span>, Fault { code, cause, fix, repairs }: Fault) {
        let mut diagnostic = Diagnostic { severity, ..Diagnostic::error(&self.file.path, code, cause, fix) };
        if let Some(span) = span {
            diagnostic.line = self.lines().line_of(span.start);
            diagnostic.excerpt = Some(self.excerpt(span.clone()));
            diagnostic.span = Some(span);
        }
        diagnostic.repairs = repairs.into_iter().filter_map(|repair| self.fitted(repair)).collect();
        self.diagnostics.push(diagnostic);
    }

    /// A repair in the terms of this file: with its line ends, and taking a whole line where that is meant.
    fn fitted(&self, mut repair: Repair) -> Option<Repair> {
        let (text, line) = (&self.file.text, self.lines().span_around(repair.span.start));
        // No line that a person wrote is this long, and a diagnostic stays small.
        if line.len() > 8 * SHOWN_BYTES {
            return None;
        }
        let line_end_at = |at: usize| ["\r\n", "\n", "\r"].into_iter().find(|end| text[at..].starts_with(end));
        if repair.title == REMOVE_LINE && text.get(repair.span.end..line.end)?.trim().is_empty() {
            self.indent_before(repair.span.start)?;
            repair.span = line.start..line.end + line_end_at(line.end).map_or(0, str::len);
        }
        let line_end = line_end_at(line.end).or_else(|| line_end_at(self.lines().span_around(0).end));
        repair.text = repair.text.replace('\n', line_end.unwrap_or("\n"));
        Some(repair)
    }

    /// The blanks before `offset`, if nothing else is before it on its line.
    pub(super) fn indent_before(&self, offset: usize) -> Option<&'s str> {
        let before = self.file.text.get(self.lines().span_around(offset).start..offset)?;
        before.trim().is_empty().then_some(before)
    }

    pub(super) fn path(&self) -> &'s str {
        &self.file.path
    }

    fn excerpt(&self, span: Span) -> Excerpt {
        let (text, line) = (&self.file.text, self.lines().span_around(span.start));
        let (start, end) = (span.start.min(line.end), span.end.min(line.end));
        let shown_from = text.ceil_char_boundary(start.saturating_sub(SHOWN_BYTES)).max(line.start);
        Excerpt {
            before: format!("{}{}", if shown_from > line.start { "…" } else { "" }, &text[shown_from..start]),
            marked: shortened(&text[start..end]),
            after: shortened(&text[end..line.end]),
        }
    }

    /// Whether further warnings would be left out, so that looking for them is wasted.
    pub(super) fn is_full(&self) -> bool {
        self.detail == Detail::FirstError || self.diagnostics.len() >= MAX_MISTAKES
    }

    pub(super) fn warn(&mut self, span: Span, fault: Fault) {
        self.add(Severity::Warning, Some(span), fault);
    }

    pub(super) fn warn_of_file(&mut self, fault: Fault) {
        self.add(Severity::Warning, None, fault);
    }

    pub(super) fn warn_of_letter_case(&mut self, expected: &str) {
        let (found, expected) = (quoted(self.file.file_name()), quoted(expected));
        let cause = format!("the letter case of {found} differs from {expected}, so the game won't find it on Linux");
        self.warn_of_file(fault("file-name-case", cause, format!("rename it {expected}")));
    }

    /// Warns that what looks like an item is passed over. No flood of other warnings hides this one.
    pub(super) fn skip(&mut self, span: Option<Span>, fault: Fault) {
        self.push(Severity::Warning, span, fault);
    }

    /// Reports an error that keeps the item out of the catalog.
    pub(super) fn reject(&mut self, span: Option<Span>, fault: Fault) {
        self.rejected = true;
        self.add(Severity::Error, span, Fault { cause: fault.cause + ", so the item is not loaded", ..fault });
    }

    pub(super) fn is_rejected(&self) -> bool {
        self.rejected
    }

    /// The diagnostic of a syntax mistake inside `span`. It is the real cause of whatever else is wrong there.
    pub(super) fn mistake_in(&mut self, span: &Span) -> Option<&mut Diagnostic> {
        let (_, index) = self.mistakes.iter().find(|(mistake, index)| {
            mistake.start < span.end && span.start < mistake.end && self.diagnostics[*index].code != "duplicate-key"
        })?;
        self.diagnostics.get_mut(*index)
    }

    pub(super) fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.line);
        if self.detail == Detail::Everything && (self.left_some_out || self.is_full()) {
            let cause = format!("the file has {MAX_MISTAKES} faults or more, and the rest are not listed");
            self.diagnostics.push(Diagnostic::warning(
                &self.file.path,
                "over-limit",
                cause,
                "fix these and check again",
            ));
        }
        self.diagnostics
    }
}

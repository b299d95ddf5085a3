//! Collects the diagnostics of one file.

use std::cell::OnceCell;

use bandolier_dat::{Dict, Lines, MAX_MISTAKES, Mistake, MistakeKind, Span};

use crate::items::diagnostic::{SHOWN_BYTES, quoted, shortened};
use crate::items::source::SourceFile;
use crate::items::{Diagnostic, Excerpt, Severity};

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
}

pub(in crate::items) fn fault(code: &'static str, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
    Fault { code, cause: cause.into(), fix: fix.into() }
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
                document.mistakes().into_iter().for_each(|mistake| self.add_mistake(mistake));
                Some(document.root)
            }
            Err(mistake) => {
                self.add_mistake(mistake);
                None
            }
        }
    }

    fn add_mistake(&mut self, Mistake { kind, span, .. }: Mistake) {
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
        if !is_repeat && self.add(severity, place, fault(kind.code(), cause, kind.fix())) {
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

    fn push(&mut self, severity: Severity, span: Option<Span>, Fault { code, cause, fix }: Fault) {
        let mut diagnostic = Diagnostic { severity, ..Diagnostic::error(&self.file.path, code, cause, fix) };
        if let Some(span) = span {
            diagnostic.line = self.lines().line_of(span.start);
            diagnostic.excerpt = Some(self.excerpt(span));
        }
        self.diagnostics.push(diagnostic);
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

//! What can be wrong with a file's syntax, and how to put it right.

use crate::{MAX_BYTES, MAX_DEPTH, MAX_MISTAKES, MAX_NODES, Span};

/// Something wrong at one place in a file. It displays as its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
#[non_exhaustive]
pub struct Mistake {
    /// What is wrong.
    pub kind: MistakeKind,
    /// The text at fault.
    pub span: Span,
}

/// An error, which the game logs too, or a slip, which it misreads in silence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MistakeKind {
    /// The text is longer than [`MAX_BYTES`].
    #[error("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    /// Blocks nest deeper than [`MAX_DEPTH`].
    #[error("blocks are nested deeper than the limit of {MAX_DEPTH}")]
    TooDeep,
    /// A backslash before anything but `n`, `t`, a backslash or, inside quotes, a quote.
    #[error("a backslash starts an escape, and `\\{}` is not one", crate::printable(&.0.to_string()))]
    UnknownEscape(char),
    /// A backslash before a line end.
    #[error("a backslash escapes the end of the line, which can pull the next line into this value")]
    BackslashAtLineEnd,
    /// A quote without its partner.
    #[error("this quote is never closed, so the string takes the rest of the file")]
    UnclosedQuote,
    /// A closing bracket with nothing to close.
    #[error("this stray `{0}` has no opening bracket to close")]
    StrayBracket(char),
    /// An opening bracket without its partner.
    #[error("this `{0}` is never closed, so the block takes the rest of the file")]
    UnclosedBlock(char),
    /// A key that its dictionary already has.
    #[error("this duplicate key replaces the earlier one")]
    #[non_exhaustive]
    DuplicateKey {
        /// Where it was set before.
        earlier: Span,
    },
    /// Bytes that could not be decoded.
    #[error("the file is not valid UTF-8: it was probably saved in a legacy code page such as Windows-1251 or 1252")]
    LegacyEncoding,
    /// NUL characters.
    #[error("the file has NUL bytes: it was probably saved as UTF-16 without a byte order mark (BOM)")]
    NulBytes,
    /// A block that belongs to no key.
    #[error("a blank or comment line before this `{0}` detaches the block from its key")]
    DetachedBlock(char),
    /// `Key {` on one line.
    #[error("a `{0}` on its key's line is plain text, and opens no block")]
    BracketOnKeyLine(char),
    /// `{ X 1 }` on one line.
    #[error("an unquoted value runs to the end of the line, so this `{0}` is part of it and closes nothing")]
    BracketInValue(char),
    /// A key with both a string and a block.
    #[error("the block that follows replaces this value")]
    ValueReplacedByBlock,
    /// `Name "Big" red hat`.
    #[error("the value ends at its closing quote, and the text after it becomes another key")]
    TextAfterQuote,
    /// A non-breaking or other unusual space between a key and its value.
    #[error("a non-breaking or other unusual space (U+{:04X}) cuts this key off from its value", u32::from(*.0))]
    UnusualSpace(char),
    /// A zero-width character in a key.
    #[error("an invisible character (U+{:04X}, a byte order mark or the like) is part of this key", u32::from(*.0))]
    InvisibleCharacter(char),
    /// `#` or `;` used for a comment.
    #[error("`{0}` does not start a comment, so this line is read as a key")]
    ForeignComment(char),
    /// `/* */` over several lines.
    #[error("there are no block comments: `/*` hides its own line only, and `*/` is read as a key")]
    BlockComment,
    /// `Range 8 // m`.
    #[error("a comment after an unquoted value is part of the value")]
    CommentInValue,
    /// `Sticky// yes`.
    #[error("a comment that touches a key is part of the key")]
    CommentInKey,
    /// `Range = 8` or `Range: 8`.
    #[error("`{0}` does not separate a key from its value, and is read as part of one of them")]
    Separator(char),
    /// A comma between entries, as in JSON.
    #[error("this comma separates nothing, and is read as text")]
    StrayComma,
    /// The tree would have more than [`MAX_NODES`].
    #[error("the file has more than the limit of {MAX_NODES} keys and list items, a block counting as four")]
    TooManyNodes,
}

impl MistakeKind {
    /// Whether the game logs it too.
    pub fn is_error(&self) -> bool {
        matches!(
            self,
            Self::TooLarge
                | Self::TooDeep
                | Self::TooManyNodes
                | Self::UnknownEscape(_)
                | Self::BackslashAtLineEnd
                | Self::UnclosedQuote
                | Self::StrayBracket(_)
                | Self::UnclosedBlock(_)
                | Self::DuplicateKey { .. }
        )
    }

    /// A stable name for this sort of mistake.
    pub fn code(&self) -> &'static str {
        self.code_and_fix().0
    }

    /// What to do about it.
    pub fn fix(&self) -> &'static str {
        self.code_and_fix().1
    }

    fn code_and_fix(&self) -> (&'static str, &'static str) {
        match self {
            Self::TooLarge | Self::TooManyNodes => ("over-limit", "check that this is an item file"),
            Self::TooDeep => ("over-limit", "look for brackets that are never closed"),
            Self::UnknownEscape(_) => ("bad-escape", r"write `\\` for a backslash, or use `/` in a path"),
            Self::BackslashAtLineEnd => ("bad-escape", r"write `\\` for a backslash"),
            Self::UnclosedQuote => ("unclosed-quote", "end the string with `\"`"),
            Self::StrayBracket(_) => ("stray-bracket", "remove it, or open the block on the line after its key"),
            Self::UnclosedBlock('{') => ("unclosed-block", "end the block with `}` on a line of its own"),
            Self::UnclosedBlock(_) => ("unclosed-block", "end the list with `]` on a line of its own"),
            Self::DuplicateKey { .. } => ("duplicate-key", "remove one of the two"),
            Self::LegacyEncoding | Self::NulBytes => ("encoding", "save it with the encoding UTF-8"),
            Self::DetachedBlock(_) => ("detached-block", "put the bracket on the line directly after its key"),
            Self::BracketOnKeyLine(_) => ("bracket-as-text", "move the bracket to the next line"),
            Self::BracketInValue(_) => ("bracket-as-text", "move the bracket to the next line, or quote the value"),
            Self::ValueReplacedByBlock => ("replaced-value", "remove the value"),
            Self::TextAfterQuote => ("text-after-quote", r#"quote the whole value, and write `\"` for a quote in it"#),
            Self::UnusualSpace(_) => ("invisible-character", "replace it with an ordinary space"),
            Self::InvisibleCharacter(_) => ("invisible-character", "delete the key and type it again"),
            Self::ForeignComment(_) | Self::BlockComment => ("not-a-comment", "start each comment line with `//`"),
            Self::CommentInValue => ("comment-in-value", "move the comment to a line of its own, or quote the value"),
            Self::CommentInKey => ("comment-in-value", "move the comment to a line of its own"),
            Self::Separator(_) => ("separator", "put only a space between the key and its value"),
            Self::StrayComma => ("stray-comma", "remove it"),
        }
    }
}

/// Collects mistakes, counting errors apart so that a flood of slips hides none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    pub(crate) errors: Vec<Mistake>,
    pub(crate) slips: Vec<Mistake>,
}

impl Log {
    #[cold]
    pub(crate) fn add(&mut self, kind: MistakeKind, span: Span) {
        let list = if kind.is_error() { &mut self.errors } else { &mut self.slips };
        if list.len() < MAX_MISTAKES {
            list.push(Mistake { kind, span });
        }
    }
}

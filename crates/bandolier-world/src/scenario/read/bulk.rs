//! Refuses a file whose tree would not fit in memory, before any of the tree is built.
//!
//! A table takes over 1 KiB however little it holds, and `a.b.c` makes one with every two bytes.

use toml::Spanned;
use toml_parser::Source;
use toml_parser::lexer::TokenKind::{
    Comma, Dot, Eof, Equals, LeftCurlyBracket, LeftSquareBracket, Newline, Whitespace,
};

use crate::scenario::error::Fault;

const MAX_TABLES: usize = 500_000;
const MAX_COMMAS_AND_BRACKETS: usize = 3_000_000;

pub(super) fn check(text: &str) -> Result<(), Fault> {
    let (mut tables, mut commas_and_brackets) = (0, 0);
    // Those of a number make no tables, and which they are shows only after them.
    let mut dots = 0;
    let (mut starts_line, mut is_heading) = (true, false);
    for token in Source::new(text).lex().filter(|token| token.kind() != Whitespace) {
        let kind = token.kind();
        match kind {
            Dot => dots += 1,
            Equals => tables += std::mem::take(&mut dots),
            LeftCurlyBracket => tables += 1,
            LeftSquareBracket => is_heading |= starts_line,
            Newline | Eof if is_heading => tables += 1 + dots,
            _ => {}
        }
        if matches!(kind, Comma | Newline) {
            (dots, is_heading) = (0, false);
        }
        commas_and_brackets += usize::from(matches!(kind, Comma | LeftSquareBracket));
        starts_line = kind == Newline;

        let (most, what) = match (tables > MAX_TABLES, commas_and_brackets > MAX_COMMAS_AND_BRACKETS) {
            (true, _) => (MAX_TABLES, "tables"),
            (_, true) => (MAX_COMMAS_AND_BRACKETS, "commas and opening square brackets"),
            _ => continue,
        };
        let place = Spanned::new(token.span().start()..token.span().end(), ());
        return Err(Fault::at(&place, format_args!("this is past the limit of {most} {what} in a file")));
    }
    Ok(())
}

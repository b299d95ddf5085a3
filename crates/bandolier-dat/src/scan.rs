//! From text to tokens.
//!
//! The scanner tracks brackets only to know whether a line starts with a key or is a list item. In a broken file its
//! idea of the nesting can differ from the builder's, as it does in the game.

use std::borrow::Cow;

use crate::mistake::Log;
use crate::text::line_end;
use crate::{MAX_DEPTH, Mistake, MistakeKind, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Block {
    Dict,
    List,
}

impl Block {
    pub(crate) fn opener(self) -> char {
        if self == Self::Dict { '{' } else { '[' }
    }
}

pub(crate) struct Text<'a> {
    pub(crate) text: Cow<'a, str>,
    pub(crate) span: Span,
}

pub(crate) enum Token<'a> {
    Pair {
        key: Text<'a>,
        value: Option<Text<'a>>,
    },
    Item(Text<'a>),
    /// `adjacent` says that at most one line end, and no comment line, lies between it and the token before.
    Open {
        block: Block,
        span: Span,
        adjacent: bool,
    },
    Close(Block),
    End,
}

pub(crate) struct Scanner<'a> {
    source: &'a str,
    at: usize,
    levels: Vec<Block>,
    pub(crate) log: Log,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(source: &'a str) -> Self {
        Self { source, at: 0, levels: Vec::new(), log: Log::default() }
    }

    pub(crate) fn next_token(&mut self) -> Result<Token<'a>, Mistake> {
        let line_ends = self.skip_to_entry();
        Ok(match self.peek() {
            None => Token::End,
            Some(b'{') => self.open(Block::Dict, line_ends)?,
            Some(b'[') => self.open(Block::List, line_ends)?,
            Some(b'}') => self.close(Block::Dict, '}'),
            Some(b']') => self.close(Block::List, ']'),
            Some(_) if self.levels.last() == Some(&Block::List) => Token::Item(self.string()),
            Some(_) => self.pair(),
        })
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.at).copied()
    }

    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn skip(&mut self, byte: u8) {
        self.at += usize::from(self.peek() == Some(byte));
    }

    fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
    }

    /// Skips whitespace and comments, and counts the line ends among them.
    fn skip_to_entry(&mut self) -> usize {
        let mut line_ends = 0;
        while let Some(c) = self.rest().chars().next() {
            match c {
                '/' => self.at = line_end(self.source, self.at),
                '\r' | '\n' => {
                    self.skip(b'\r');
                    self.skip(b'\n');
                    line_ends += 1;
                }
                _ if c.is_whitespace() => self.at += c.len_utf8(),
                _ => break,
            }
        }
        line_ends
    }

    /// Takes a bracket or closing quote, and the one comma that may follow it.
    fn punctuation(&mut self) -> Span {
        let span = self.at..self.at + 1;
        self.at += 1;
        self.skip(b',');
        span
    }

    fn open(&mut self, block: Block, line_ends: usize) -> Result<Token<'a>, Mistake> {
        let span = self.punctuation();
        if self.levels.len() == MAX_DEPTH {
            return Err(Mistake { kind: MistakeKind::TooDeep, span });
        }
        self.levels.push(block);
        Ok(Token::Open { block, span, adjacent: line_ends <= 1 })
    }

    fn close(&mut self, block: Block, bracket: char) -> Token<'a> {
        let span = self.punctuation();
        if self.levels.pop_if(|level| *level == block).is_none() {
            self.log.add(MistakeKind::StrayBracket(bracket), span);
        }
        Token::Close(block)
    }

    fn pair(&mut self) -> Token<'a> {
        let key = if self.peek() == Some(b'"') { self.quoted() } else { self.bare_key() };
        self.skip_blanks();
        let value = match self.rest().chars().next() {
            None | Some('\r' | '\n') => None,
            Some(space) if space.is_whitespace() => {
                self.note_unusual_space(space, key.span.start);
                None
            }
            Some('"') => {
                let value = self.quoted();
                self.note_text_after_quote(key.span.start);
                Some(value)
            }
            Some(_) => Some(self.bare_string()),
        };
        Token::Pair { key, value }
    }

    fn note_unusual_space(&mut self, space: char, key_start: usize) {
        let after = self.rest().trim_start_matches(|c: char| c.is_whitespace() && !matches!(c, '\r' | '\n'));
        if !after.is_empty() && !after.starts_with(['\r', '\n']) {
            let value_start = self.source.len() - after.len();
            self.log.add(MistakeKind::UnusualSpace(space), key_start..self.word_end(value_start));
        }
    }

    fn note_text_after_quote(&mut self, key_start: usize) {
        self.skip_blanks();
        // `{ X "1" Y "2" }` is meant as several entries, so only a line's first key at the top level is suspect.
        let starts_line = || self.source[..key_start].trim_end_matches([' ', '\t']).chars().next_back();
        let is_text = |c: char| !c.is_whitespace() && !matches!(c, '/' | '{' | '}' | '[' | ']' | ',');
        if self.rest().starts_with(is_text) && matches!(starts_line(), None | Some('\r' | '\n')) {
            let word_end = self.word_end(self.at);
            let quotes_next_value = self.source[word_end..].trim_start_matches([' ', '\t']).starts_with('"');
            if self.levels.is_empty() || !quotes_next_value {
                self.log.add(MistakeKind::TextAfterQuote, self.at..word_end);
            }
        }
    }

    fn word_end(&self, start: usize) -> usize {
        // Printable ASCII, which is nearly all there is, needs no decoding.
        let plain = start + self.source.as_bytes()[start..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
        self.source[plain..].find(char::is_whitespace).map_or(self.source.len(), |length| plain + length)
    }

    fn bare_key(&mut self) -> Text<'a> {
        let span = self.at..self.word_end(self.at);
        self.at = span.end;
        Text { text: self.source[span.clone()].into(), span }
    }

    fn string(&mut self) -> Text<'a> {
        if self.peek() == Some(b'"') { self.quoted() } else { self.bare_string() }
    }

    fn bare_string(&mut self) -> Text<'a> {
        let start = self.at;
        let text = self.unescape_until(|byte| matches!(byte, b'\r' | b'\n'));
        Text { text, span: start..self.at }
    }

    fn quoted(&mut self) -> Text<'a> {
        let start = self.at;
        self.at += 1;
        let text = self.unescape_until(|byte| byte == b'"');
        if self.peek().is_none() {
            self.log.add(MistakeKind::UnclosedQuote, start..start + 1);
            return Text { text, span: start..self.at };
        }
        Text { text, span: start..self.punctuation().end }
    }

    /// Reads up to the first unescaped byte that `ends` the string. Without escapes, nothing is copied.
    fn unescape_until(&mut self, ends: impl Fn(u8) -> bool) -> Cow<'a, str> {
        let mut text = Cow::Borrowed("");
        loop {
            let rest = self.rest();
            let length = rest.bytes().position(|byte| byte == b'\\' || ends(byte)).unwrap_or(rest.len());
            text += &rest[..length];
            self.at += length;
            if self.peek() != Some(b'\\') {
                return text;
            }
            self.escape(text.to_mut(), ends(b'"'));
        }
    }

    fn escape(&mut self, text: &mut String, quoted: bool) {
        let start = self.at;
        self.at += 1;
        let Some(c) = self.rest().chars().next() else { return };
        self.at += c.len_utf8();
        match c {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            '\\' => text.push(c),
            '"' if quoted => text.push(c),
            '\r' | '\n' => {
                text.extend(['\\', c]);
                self.log.add(MistakeKind::BackslashAtLineEnd, start..start + 1);
            }
            _ => {
                text.extend(['\\', c]);
                self.log.add(MistakeKind::UnknownEscape(c), start..self.at);
            }
        }
    }
}

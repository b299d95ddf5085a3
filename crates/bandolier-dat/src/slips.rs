//! Finds what is valid syntax but plainly not what its author meant: mostly habits from other formats.

use crate::mistake::Log;
use crate::text::is_invisible;
use crate::{Dict, Entry, Mistake, MistakeKind, Node, Value, parse_bool, parse_number};

/// UTF-16 read as UTF-8 has a NUL beside every Latin letter. Padding at the end of a file is not that.
pub(crate) fn nul_bytes(source: &str) -> Option<Mistake> {
    let at = source.trim_end_matches('\0').find('\0')?;
    Some(Mistake { kind: MistakeKind::NulBytes, span: at..at + 1 })
}

pub(crate) fn find(source: &str, root: &Dict<'_>, log: &mut Log) {
    if let Some(at) = source.find(char::REPLACEMENT_CHARACTER) {
        log.add(MistakeKind::LegacyEncoding, at..at + char::REPLACEMENT_CHARACTER.len_utf8());
    }
    Finder { source, log }.dict(root, false);
}

struct Finder<'f> {
    source: &'f str,
    log: &'f mut Log,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    TopLevel,
    Dict,
    List,
}

impl Finder<'_> {
    fn dict(&mut self, dict: &Dict<'_>, nested: bool) {
        for entry in dict.entries() {
            match self.slip_in_key(&entry) {
                Some(kind) => self.log.add(kind, entry.key_span),
                None => self.node(entry.node, if nested { Place::Dict } else { Place::TopLevel }),
            }
        }
    }

    fn slip_in_key(&self, entry: &Entry<'_>) -> Option<MistakeKind> {
        let key = &self.source[entry.key_span.clone()];
        let first = key.chars().next()?;
        if let Some(c) = key.chars().find(|&c| is_invisible(c)) {
            return Some(MistakeKind::InvisibleCharacter(c));
        }
        match first {
            '"' => None,
            '#' | ';' => Some(MistakeKind::ForeignComment(first)),
            ',' => Some(MistakeKind::StrayComma),
            _ if key.ends_with("*/") => Some(MistakeKind::BlockComment),
            _ if key.contains("//") => Some(MistakeKind::CommentInKey),
            _ => key.chars().find_map(|c| match c {
                '=' | ':' => Some(MistakeKind::Separator(c)),
                '{' | '[' => Some(MistakeKind::BracketOnKeyLine(c)),
                _ => None,
            }),
        }
    }

    fn node(&mut self, node: &Node<'_>, place: Place) {
        match &node.value {
            Value::None => {}
            Value::Dict(dict) => self.dict(dict, true),
            Value::List(items) => items.iter().for_each(|item| self.node(item, Place::List)),
            Value::Text(_) => {
                let written = self.source[node.span.clone()].trim_end();
                if let Some((kind, offset)) = slip_in_value(written, place) {
                    self.log.add(kind, node.span.start + offset..node.span.start + written.len());
                }
            }
        }
    }
}

/// The slip in a value as it was written, and where in it the slip starts.
fn slip_in_value(value: &str, place: Place) -> Option<(MistakeKind, usize)> {
    let (first, last) = (value.chars().next()?, value.chars().next_back()?);
    let last_at = value.len() - last.len_utf8();
    if first == '"' {
        return None;
    }
    // The `//` of a web address is no comment.
    if let Some((at, _)) = value.match_indices("//").find(|&(at, _)| !value[..at].ends_with(':')) {
        return Some((MistakeKind::CommentInValue, at));
    }
    // Prose may end in a comma or hold brackets, so only what looks like data is suspect.
    let is_data = |text: &str| parse_number(text).is_some() || parse_bool(text).is_some();
    let is_inline_block = || {
        let inside = value[1..].trim_end_matches([']', '}']).trim();
        // `{0} of {1}` and `{name} left` are text with placeholders, and `[F] or [G]` names keys on a keyboard.
        let first_word = inside.split([' ', '\t']).next().unwrap_or_default();
        if first_word.contains(['}', ']']) || inside.starts_with(|c: char| c.is_ascii_digit()) && first == '{' {
            return false;
        }
        inside.is_empty()
            || (matches!(last, ']' | '}') && (inside.contains([',', '"']) || first == '{' && inside.contains(' ')))
    };
    match (first, last) {
        ('{' | '[', _) if is_inline_block() => Some((MistakeKind::BracketOnKeyLine(first), 0)),
        ('=' | ':', _) if place != Place::List && (value[1..].starts_with([' ', '\t']) || is_data(&value[1..])) => {
            Some((MistakeKind::Separator(first), 0))
        }
        (_, ',') if place == Place::List || is_data(&value[..last_at]) => Some((MistakeKind::StrayComma, last_at)),
        (_, '}') if place == Place::Dict && !value.contains('{') => Some((MistakeKind::BracketInValue(last), last_at)),
        (_, ']') if place == Place::List && !value.contains('[') => Some((MistakeKind::BracketInValue(last), last_at)),
        _ => None,
    }
}

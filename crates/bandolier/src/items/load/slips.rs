//! The edits that mend slips of syntax.

use bandolier_dat::{Mistake, MistakeKind, Span, parse_bool, parse_number};

use super::report::Fault;

/// Adds to `fault` the edit that mends `mistake`, if there is one. `line` is the line that the mistake starts on.
pub(super) fn with_repair(fault: Fault, mistake: &Mistake, text: &str, line: Span) -> Fault {
    let span = mistake.span.clone();
    if span.end > line.end {
        return fault;
    }
    let (before, marked, after) = (&text[line.start..span.start], &text[span.clone()], &text[span.end..line.end]);
    let content = text[line.clone()].trim_start_matches([' ', '\t']);
    let (start, indent) = (line.end - content.len(), &text[line.start..line.end - content.len()]);
    let is_data = |text: &str| parse_number(text).is_some() || parse_bool(text).is_some();
    // What lies between the line's key and the mistake.
    let value = before.trim().split_once([' ', '\t']).map_or("", |(_, value)| value.trim());
    match mistake.kind {
        MistakeKind::ForeignComment(_) if span.start == start => fault.surely(start..start + 1, "//"),
        MistakeKind::CommentInValue | MistakeKind::CommentInKey if !before.contains(['"', '\\']) => {
            let Some((entry, comment)) = content.split_once("//") else { return fault };
            let moved = format!("//{comment}\n{indent}{}", entry.trim_end());
            let is_certain = value.is_empty() && !before.ends_with(|c: char| !c.is_whitespace()) || is_data(value);
            fault.replace(start..line.end, moved, is_certain).titled("Move the comment to a line of its own")
        }
        MistakeKind::Separator(sign) if !before.contains('"') => {
            let Some((key, value)) = content.split_once(sign).map(|(key, value)| (key.trim(), value.trim())) else {
                return fault;
            };
            let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_');
            let is_certain = is_word(key) && (is_word(value) || is_data(value));
            fault.replace(start..line.end, format!("{key} {value}"), is_certain)
        }
        MistakeKind::StrayComma if marked == "," => fault.replace(span, "", is_data(value)).titled("Remove the comma"),
        MistakeKind::UnusualSpace(space) => fault.surely(span, marked.replace(space, " ")),
        MistakeKind::InvisibleCharacter(hidden) => fault.surely(span, marked.replace(hidden, "")),
        MistakeKind::BracketOnKeyLine(_) if matches!(marked, "{" | "[") && after.trim().is_empty() => {
            let key_end = line.start + before.trim_end().len();
            fault.surely(key_end..span.start, format!("\n{indent}")).titled("Move the bracket to the next line")
        }
        MistakeKind::UnknownEscape(_) => fault.maybe(span.start..span.start + 1, r"\\"),
        _ => fault,
    }
}

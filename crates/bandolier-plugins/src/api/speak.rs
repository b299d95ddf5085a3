//! Chat and the log.

use super::{Arguments, Context, Outcome, Reply};
use crate::{NoteKind, value};

const MAX_LINE_CHARS: usize = 300;
const MAX_LOG_CHARS: usize = 2000;
/// Of one message.
const MAX_LINES: usize = 40;

pub(super) fn say(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    write(context, NoteKind::Said, arguments, 0)
}

pub(super) fn tell(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    write(context, NoteKind::Told(arguments.player(0, context)?), arguments, 1)
}

pub(super) fn kick(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    let (player, reason) = (arguments.player(0, context)?, line(arguments, 1, MAX_LINE_CHARS)?);
    context.host(1)?;
    context.shared.note(&context.plugin.name, NoteKind::Kicked(player), reason);
    Ok(Reply::Nothing)
}

pub(super) fn log(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    context.plugin.write(NoteKind::Logged, line(arguments, 0, MAX_LOG_CHARS)?, context.shared);
    Ok(Reply::Nothing)
}

/// A table as JSON, for the prelude's `log`.
pub(super) fn show(context: &mut Context<'_>, arguments: &Arguments) -> Outcome {
    Reply::of(arguments.data(0, context).ok().map(|json| json.to_string()))
}

fn line(arguments: &Arguments, place: usize, max_chars: usize) -> Result<String, String> {
    let text = arguments.0[place].as_string().ok_or_else(|| arguments.expected(place, "text"))?;
    Ok(value::line(&text.as_bytes(), max_chars))
}

fn write(context: &mut Context<'_>, kind: NoteKind, arguments: &Arguments, place: usize) -> Outcome {
    let text = arguments.0[place].as_string().ok_or_else(|| arguments.expected(place, "text"))?;
    for line in chat_lines(&text.as_bytes()) {
        context.plugin.write(kind, line, context.shared);
    }
    Ok(Reply::Nothing)
}

/// What fits in chat of a script's text.
pub(crate) fn chat_lines(text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(&text[..text.len().min(MAX_LINES * MAX_LINE_CHARS * 4)]);
    text.lines().take(MAX_LINES).map(|line| value::line(line.as_bytes(), MAX_LINE_CHARS)).collect()
}

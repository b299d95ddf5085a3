//! Reads one value as the game does, and spots where that is not what its author meant.
//!
//! Each function gives the value, or `None` for the default, with at most one fault. The reader adds what came of it.

use bandolier_dat::{Entry, Value, parse_color, parse_number};

use super::report::{Fault, fault};
use crate::items::diagnostic::quoted;
use crate::items::{Effect, Guid, Rgb};

pub(super) type Reading<T> = (Option<T>, Option<Fault>);

pub(super) fn flag(entry: &Entry<'_>) -> Reading<bool> {
    let word = entry.node.text().and_then(|text| text.split_whitespace().next()).unwrap_or_default();
    let means_off = ["false", "f", "no", "n", "off", "0"].iter().any(|off| off.eq_ignore_ascii_case(word));
    let fault = means_off.then(|| {
        let cause = format!("a flag is on whenever it is present, and {} does not turn it off", quoted(word));
        fault("flag-with-false", cause, "remove the line to turn it off")
    });
    (Some(true), fault)
}

pub(super) fn bool(entry: &Entry<'_>) -> Reading<bool> {
    or_malformed(entry.node.bool(), entry, "`true` or `false`", "write `true` or `false` after the key")
}

pub(super) fn number(entry: &Entry<'_>, min: f32, max: f32) -> Reading<f32> {
    let Some(number) = entry.node.number().filter(|number| !number.is_nan()) else {
        return (None, Some(not_a_number(entry)));
    };
    let held = number.clamp(min, max);
    let fault = decimal_comma(entry).or_else(|| (held != number).then(|| out_of_range(entry, min, max)));
    (Some(held), fault)
}

pub(super) fn whole(entry: &Entry<'_>, min: u16, max: u16) -> Reading<u16> {
    let out_of_range = || out_of_range(entry, min.into(), max.into());
    match (entry.node.integer::<u16>().filter(|&whole| whole <= max), entry.node.text().and_then(parse_number)) {
        (Some(whole), _) => (Some(whole.max(min)), decimal_comma(entry).or_else(|| (whole < min).then(out_of_range))),
        (None, Some(number)) if number.fract() == 0.0 => (None, Some(out_of_range())),
        (None, Some(_)) => (None, Some(malformed(entry, "a whole number", "round it"))),
        (None, None) => (None, Some(not_a_number(entry))),
    }
}

pub(super) fn vector(entry: &Entry<'_>, min: f32, max: f32) -> Reading<[f32; 3]> {
    let Some(vector) = entry.node.vector().filter(|vector| !vector.iter().any(|part| part.is_nan())) else {
        return (None, Some(malformed(entry, "three numbers", "write them like `(0.3, 4, 6)`")));
    };
    let held = vector.map(|part| part.clamp(min, max));
    if entry.node.text().is_some_and(|text| text.matches(',').count() > 2) {
        let cause = "commas separate the three numbers, and can't be decimal commas too";
        return (Some(held), Some(fault("decimal-comma", cause, "write them like `(0.3, 4, 6)`")));
    }
    (Some(held), (held != vector).then(|| out_of_range(entry, min, max)))
}

pub(super) fn color(entry: &Entry<'_>) -> Reading<Rgb> {
    // The game has no `Color` key, so there is no reason to share its intolerance of padding.
    let color = entry.node.color().or_else(|| parse_color(entry.node.text()?.trim()));
    or_malformed(color.map(Rgb), entry, "a colour", "write six hex digits, like `#5b6b3a`")
}

pub(super) fn effect(entry: &Entry<'_>) -> Reading<Option<Effect>> {
    let by_id = entry.node.integer().map(|id| (id != 0).then_some(Effect::Legacy(id)));
    let by_guid = || entry.node.guid().map(|guid| (guid != [0; 16]).then_some(Effect::Guid(Guid(guid))));
    or_malformed(by_id.or_else(by_guid), entry, "an effect", "write the effect's ID or GUID")
}

/// `1,200` may well be meant as twelve hundred, but so may 1.2, so every comma is reported.
pub(super) fn decimal_comma(entry: &Entry<'_>) -> Option<Fault> {
    let text = entry.node.text()?.trim();
    let (before, after) = text.split_once(',').filter(|(_, after)| !after.is_empty())?;
    let number = parse_number(text)?;
    let cause = format!("{} is read without its comma, as there are no decimal commas", quoted(text));
    let with_point = quoted(&format!("{before}.{after}"));
    let fix = match (after.contains([',', '.']), after.len() == 3 && before != "0") {
        (true, _) => format!("write `{number}`"),
        (false, true) => format!("write `{number}` or {with_point}, whichever is meant"),
        (false, false) => format!("write {with_point}"),
    };
    Some(fault("decimal-comma", cause, fix))
}

fn or_malformed<T>(value: Option<T>, entry: &Entry<'_>, expected: &str, fix: &str) -> Reading<T> {
    let fault = value.is_none().then(|| malformed(entry, expected, fix));
    (value, fault)
}

pub(super) fn malformed(entry: &Entry<'_>, expected: &str, fix: impl Into<String>) -> Fault {
    let cause = match &entry.node.value {
        Value::Text(text) => format!("{} is not {expected}", quoted(text)),
        Value::None => format!("the key has no value, and needs {expected}"),
        Value::List(_) | Value::Dict(_) => format!("a block is not {expected}"),
    };
    fault("bad-value", cause, fix)
}

/// A name that is read as `usual` here. `outcome` is what the game does about it.
pub(super) fn inexact(written: &str, usual: &str, outcome: &str) -> Fault {
    let difference = match written.trim() {
        trimmed if trimmed == usual => "has a trailing space or tab",
        trimmed if trimmed.eq_ignore_ascii_case(usual) => "has the wrong letter case",
        _ => "is not the short name",
    };
    let cause = format!("{} {difference}: it is read as `{usual}` here, but the game {outcome}", quoted(written));
    fault("inexact-name", cause, format!("write exactly `{usual}`"))
}

fn not_a_number(entry: &Entry<'_>) -> Fault {
    let text = entry.node.text().unwrap_or_default().trim();
    let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).unwrap_or(0));
    let is_unit = !suffix.contains(|c: char| c.is_ascii_digit()) && !suffix.starts_with('%');
    let fix = if suffix.trim_start().starts_with(['#', ';', '/']) {
        "move the comment to a line of its own that starts with `//`".to_owned()
    } else if is_unit && parse_number(digits).is_some() {
        format!("write {} without the suffix", quoted(digits))
    } else {
        "write plain digits, like `8` or `0.75`".to_owned()
    };
    malformed(entry, "a number", fix)
}

fn out_of_range(entry: &Entry<'_>, min: f32, max: f32) -> Fault {
    let written = entry.node.text().map_or_else(|| "the value".to_owned(), |text| quoted(text.trim()));
    let range = if min.is_finite() { format!("from {min} to {max}") } else { format!("of at most {max}") };
    fault("out-of-range", format!("{written} is out of range"), format!("write a value {range}"))
}

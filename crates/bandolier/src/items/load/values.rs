//! Reads one value as the game does, and spots where that is not what its author meant.
//!
//! Each function gives the value, or `None` for the default, with at most one fault. The reader adds what came of it.

use bandolier_dat::{Entry, Node, Value, parse_color, parse_number};

use super::report::{Fault, fault};
use crate::items::diagnostic::quoted;
use crate::items::{Effect, Guid, Rgb};

pub(super) type Reading<T> = (Option<T>, Option<Fault>);

pub(super) fn flag(entry: &Entry<'_>) -> Reading<bool> {
    let word = entry.node.text().and_then(|text| text.split_whitespace().next()).unwrap_or_default();
    let means_off = ["false", "f", "no", "n", "off", "0"].iter().any(|off| off.eq_ignore_ascii_case(word));
    // Anything after the word may be a comment that its author wants to keep.
    let is_alone = entry.node.text().is_some_and(|text| text.trim() == word);
    let fault = means_off.then(|| {
        let cause = format!("a flag is on whenever it is present, and {} does not turn it off", quoted(word));
        fault("flag-with-false", cause, "remove the line to turn it off").removing(entry.span(), is_alone)
    });
    (Some(true), fault)
}

pub(super) fn bool(entry: &Entry<'_>) -> Reading<bool> {
    let (value, fault) =
        or_malformed(entry.node.bool(), entry, "`true` or `false`", "write `true` or `false` after the key");
    let meant = match entry.node.text().unwrap_or_default().trim().to_ascii_lowercase().as_str() {
        "yes" | "y" | "t" | "on" | "1" => "true",
        "no" | "n" | "f" | "off" | "0" => "false",
        _ => return (value, fault),
    };
    (value, fault.map(|fault| fault.with_fix(format!("write `{meant}`")).surely_write(entry.node, meant)))
}

pub(super) fn number(entry: &Entry<'_>, min: f32, max: f32) -> Reading<f32> {
    let Some(number) = entry.node.number().filter(|number| !number.is_nan()) else {
        return (None, Some(not_a_number(entry)));
    };
    let held = number.clamp(min, max);
    let fault =
        decimal_comma(entry, Fractions::Allowed).or_else(|| (held != number).then(|| out_of_range(entry, min, max)));
    (Some(held), fault)
}

pub(super) fn whole(entry: &Entry<'_>, min: u16, max: u16) -> Reading<u16> {
    let out_of_range = || out_of_range(entry, min.into(), max.into());
    match (entry.node.integer::<u16>().filter(|&whole| whole <= max), entry.node.text().and_then(parse_number)) {
        (Some(whole), _) => (
            Some(whole.max(min)),
            decimal_comma(entry, Fractions::Refused).or_else(|| (whole < min).then(out_of_range)),
        ),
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

/// Whether a key takes numbers that are not whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fractions {
    Allowed,
    Refused,
    /// It may even take a list.
    Unknown,
}

/// `1,200` may well be meant as twelve hundred, but so may 1.2, so every comma is reported.
pub(super) fn decimal_comma(entry: &Entry<'_>, fractions: Fractions) -> Option<Fault> {
    let text = entry.node.text()?.trim();
    let (before, after) = text.split_once(',').filter(|(_, after)| !after.is_empty())?;
    let (as_read, with_point) = (parse_number(text)?.to_string(), format!("{before}.{after}"));
    let cause = format!("{} is read without its comma, as there are no decimal commas", quoted(text));
    let is_below_one = before.trim_start_matches(['+', '-']) == "0";
    let groups = after.split('.').next().unwrap_or_default();
    let may_be_thousands = !is_below_one && groups.split(',').all(|group| group.len() == 3);
    let may_be_decimal = !after.contains([',', '.']) && fractions != Fractions::Refused;
    let fault = |fix: String| fault("decimal-comma", cause, fix);
    let is_certain = fractions != Fractions::Unknown || is_below_one;
    Some(match (may_be_thousands, may_be_decimal) {
        (true, true) => fault(format!("write `{as_read}` or {}, whichever is meant", quoted(&with_point)))
            .maybe_write(entry.node, &as_read)
            .maybe_write(entry.node, &with_point),
        (true, false) => fault(format!("write `{as_read}`")).write(entry.node, &as_read, is_certain),
        (false, true) => fault(format!("write {}", quoted(&with_point))).write(entry.node, &with_point, is_certain),
        (false, false) if fractions == Fractions::Refused => fault("write a whole number".into()),
        (false, false) => fault("write one number, like `8` or `0.75`".into()),
    })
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
pub(super) fn inexact(node: &Node<'_>, usual: &str, outcome: &str) -> Fault {
    let written = node.text().unwrap_or_default();
    let difference = match written.trim() {
        trimmed if trimmed == usual => "has a trailing space or tab",
        trimmed if trimmed.eq_ignore_ascii_case(usual) => "has the wrong letter case",
        _ => "is not the short name",
    };
    let cause = format!("{} {difference}: it is read as `{usual}` here, but the game {outcome}", quoted(written));
    fault("inexact-name", cause, format!("write exactly `{usual}`")).write(
        node,
        usual,
        usual.eq_ignore_ascii_case(written.trim()),
    )
}

fn not_a_number(entry: &Entry<'_>) -> Fault {
    let text = entry.node.text().unwrap_or_default().trim();
    let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).unwrap_or(0));
    let fault = |fix: &str| malformed(entry, "a number", fix);
    // Dropping any other suffix, such as `ms` or `%`, would change the meaning.
    let (unit, spellings): (_, &[&str]) = match entry.key.to_ascii_lowercase() {
        key if key.ends_with("_length") => ("seconds", &["s", "sec", "secs", "second", "seconds"]),
        key if key.starts_with("range") || key.ends_with("radius") || key == "offset" => {
            ("metres", &["m", "meter", "meters", "metre", "metres"])
        }
        key if key == "mass" => ("kilograms", &["kg"]),
        _ => ("", &[]),
    };
    let is_needless = spellings.iter().chain(&["f"]).any(|spelling| spelling.eq_ignore_ascii_case(suffix.trim()));
    if suffix.trim_start().starts_with(['#', ';', '/']) {
        fault("move the comment to a line of its own that starts with `//`")
    } else if is_needless && parse_number(digits).is_some() {
        fault(&format!("write {} without the suffix", quoted(digits))).surely_write(entry.node, digits)
    } else if unit.is_empty() {
        fault("write plain digits, like `8` or `0.75`")
    } else {
        fault(&format!("write the {unit} in plain digits, like `8` or `0.75`"))
    }
}

fn out_of_range(entry: &Entry<'_>, min: f32, max: f32) -> Fault {
    let written = entry.node.text().map_or_else(|| "the value".to_owned(), |text| quoted(text.trim()));
    let range = if min.is_finite() { format!("from {min} to {max}") } else { format!("of at most {max}") };
    fault("out-of-range", format!("{written} is out of range"), format!("write a value {range}"))
}

//! Checks the keys that the loader never looked up.

use bandolier_dat::{Dict, Entry, keys_match};

use super::keys::{self, Key, Kind};
use super::reader::Reader;
use super::report::{Fault, Report, fault};
use super::{names, values};
use crate::items::diagnostic::quoted;
use crate::items::{ItemDef, ItemKind, Payload, Rgb, UseableKind, suggest};

/// Keys that guides teach or that people guess, and which are too far from the real one for spelling to find it.
const GUESSES: &[(&[&str], &str)] = &[
    (&["Impact", "Impact_Fuse", "Explode_On_Contact"], "the real key is the flag `Explode_On_Impact`"),
    (&["Smoke_Duration", "Smoke_Time", "Fuse", "Fuse_Time", "Duration", "Timer"], "the real key is `Fuse_Length`"),
    (
        &["Flash_Range", "Flash_Radius", "Flash_Duration"],
        "the real key is the flag `Flash`, whose reach and length the rules fix; `Range` is for explosives",
    ),
    (&["Smoke", "Smoke_Range"], "the real key is `Smoke_Radius`"),
    (
        &["Radius", "Blast_Radius", "Explosion_Radius", "Explosion_Range"],
        "the real key is `Range`, or `Range2` on a charge",
    ),
    (&["Damage", "Explosion_Damage"], "each kind of target has its own key, such as `Player_Damage`"),
    (&["Throw_Force"], "the real keys are `Strong_Throw_Force` and `Weak_Throw_Force`"),
    (&["Weight"], "the real key is `Mass`, on a throwable"),
    (&["Name", "Description"], "move it to the `English.dat` beside this file"),
];

pub(super) fn check(def: &ItemDef, root: &Dict<'_>, reader: &mut Reader<'_>) {
    let unread = names::unread_keys(&def.kind, &def.type_name);
    // Guns, food and a game's own useables have keys that can't be listed here.
    let has_own_keys = def.kind == ItemKind::Plain || matches!(def.useable, Some(UseableKind::Other(_)));
    let mut reported_blast_keys = false;
    for entry in reader.dict.entries() {
        if reader.report.is_full() {
            return;
        }
        let is_key = |name: &str| keys_match(name, entry.key);
        if reader.keys_read().any(is_key) || reader.report.mistake_in(&entry.key_span).is_some() {
            continue;
        }
        let known = || reader.keys_read().chain(unread.clone());
        let fault = if has_unread_prefix(entry.key) || unread.clone().any(is_key) {
            unread_value(&entry)
        } else if has_own_keys {
            // `Range` is one keystroke from too much else for short keys to be judged.
            let near = suggest::nearest(entry.key, known().filter(|name| name.len() > 6 || *name == "Rarity"));
            near.map(|near| unknown(&entry, format!("did you mean `{near}`?"))).or_else(|| unread_value(&entry))
        } else if let Some(key) = keys::all().find(|key| is_key(key.name)) {
            let needs_explosive = def.throwable().is_some() && is_blast_key(key);
            let is_repeat = needs_explosive && std::mem::replace(&mut reported_blast_keys, true);
            (!is_repeat).then(|| no_effect(key, def, needs_explosive))
        } else {
            Some(unknown(&entry, advice(entry.key, known())))
        };
        if let Some(fault) = fault {
            let span = if matches!(fault.code, "unknown-key" | "no-effect") {
                entry.key_span
            } else {
                entry.node.span.clone()
            };
            reader.report.warn(span, fault);
        }
    }
    check_outside_asset(root, reader);
}

/// With no `Type` there is no telling which keys belong, but their values can still be checked.
pub(super) fn check_without_type(reader: &mut Reader<'_>) {
    for key in keys::all() {
        // Other sorts of asset give some of the same keys vectors and blocks.
        let is_simple = |entry: Entry<'_>| entry.node.vector().is_none();
        if !reader.entry(key).is_some_and(is_simple) || reader.keys_read().any(|name| name == key.name) {
            continue;
        }
        match key.kind {
            Kind::Flag => _ = reader.flag(key),
            Kind::Bool => _ = reader.bool_or(key, key.default.starts_with("true")),
            Kind::Number(..) | Kind::NumberOrZero(..) => _ = reader.number_or(key, key.default.parse().unwrap_or(0.0)),
            Kind::Whole(min, _) => _ = reader.whole_or(key, min),
            Kind::Color => _ = reader.color_or(key, Rgb::default()),
            Kind::Choice(_) | Kind::Name | Kind::Guid | Kind::Effect | Kind::Vector(..) => {}
        }
    }
}

/// The game and its plugins keep other text there too, so only a near miss of a missing key is reported.
pub(super) fn check_display_text(root: &Dict<'_>, report: &mut Report<'_>) {
    for missing in ["Name", "Description"].into_iter().filter(|key| !root.contains(key)) {
        let near = root.entries().find(|entry| suggest::nearest(entry.key, [missing]).is_some());
        if let Some(entry) = near.filter(|entry| report.mistake_in(&entry.key_span).is_none()) {
            report.warn(entry.key_span.clone(), unknown(&entry, format!("did you mean `{missing}`?")));
        }
    }
}

fn has_unread_prefix(key: &str) -> bool {
    names::UNREAD_PREFIXES.iter().any(|prefix| key.get(..prefix.len()).is_some_and(|start| keys_match(start, prefix)))
}

/// The slips that need no knowledge of what a key does.
fn unread_value(entry: &Entry<'_>) -> Option<Fault> {
    let is_path = ["path", "clip", "audio", "prefab"].iter().any(|end| entry.key.to_ascii_lowercase().ends_with(end));
    let text = entry.node.text()?;
    if names::UNREAD_FLAGS.iter().any(|flag| keys_match(flag, entry.key)) {
        values::flag(entry).1
    } else if is_path && text.trim_end().contains(['\t', '\n']) && !text.contains('\\') {
        Some(fault("bad-escape", r"`\t` and `\n` in this path are read as a tab and a line end", "use `/` in a path"))
    } else {
        // With two commas it may be a vector.
        let fault = values::decimal_comma(entry).filter(|_| text.matches(',').count() == 1)?;
        Some(Fault { cause: format!("{}, so {} is {}", fault.cause, quoted(entry.key), entry.node.number()?), ..fault })
    }
}

fn unknown(entry: &Entry<'_>, fix: String) -> Fault {
    fault("unknown-key", format!("the unknown key {} does nothing", quoted(entry.key)), fix)
}

fn advice(key: &str, known: impl Iterator<Item = &'static str>) -> String {
    if let Some((_, advice)) = GUESSES.iter().find(|(guesses, _)| guesses.iter().any(|guess| keys_match(guess, key))) {
        return (*advice).to_owned();
    }
    match suggest::nearest(key, known.chain(keys::all().map(|key| key.name))) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "remove it, or start the line with `//`".to_owned(),
    }
}

fn is_blast_key(key: &Key) -> bool {
    keys::OF_BLASTS.iter().chain([&keys::BLAST_RANGE, &keys::EFFECT]).any(|blast| blast.name == key.name)
}

/// A key that the rules read, on an item that doesn't use it.
fn no_effect(key: &Key, def: &ItemDef, needs_explosive: bool) -> Fault {
    let is_in = |group: &[Key]| group.iter().any(|member| member.name == key.name);
    let (reason, fix) = match def.throwable().map(|throwable| &throwable.payload) {
        _ if needs_explosive => {
            ("without the flag `Explosive`, nor does any other blast key".into(), "add `Explosive`")
        }
        Some(Payload::Explosive(_)) if is_in(keys::OF_THROWABLES) => {
            ("on an explosive".into(), "remove one of the two")
        }
        Some(Payload::Flash) if is_in(keys::OF_THROWABLES) => ("on a flash".into(), "remove one of the two"),
        Some(_) if is_in(keys::OF_CHARGES) => ("on a throwable".into(), "leave out the `2`"),
        _ if def.cosmetic && is_in(keys::OF_CLOTHING) => ("on a cosmetic".into(), "remove the line, or `Pro`"),
        _ => (format!("with `Type {}`", def.type_name), "remove the line"),
    };
    fault("no-effect", format!("`{}` does nothing {reason}", key.name), fix)
}

fn check_outside_asset(root: &Dict<'_>, reader: &mut Reader<'_>) {
    if root.get("Asset").is_none_or(|asset| asset.dict().is_none()) {
        return;
    }
    let belongs = |key: &str| ["Asset", "Metadata", "GUID", "Type"].iter().any(|name| keys_match(name, key));
    for entry in root.entries().filter(|entry| !belongs(entry.key)) {
        let cause = format!("{} does nothing outside the `Asset` block", quoted(entry.key));
        reader.report.warn(entry.key_span, fault("no-effect", cause, "move it inside"));
    }
}

//! Checks the keys that the loader never looked up.

use bandolier_dat::{Dict, Entry, keys_match};

use super::keys::{self, Kind};
use super::reader::Reader;
use super::report::{Fault, Report, fault};
use super::scope::{Obstacle, Scope};
use super::{extensions, hints, names, unturned, values};
use crate::items::diagnostic::quoted;
use crate::items::{ItemKind, Rgb, UseableKind, suggest};

/// Of one file. The search for a misspelling is slow, and a file may have any number of a game's own keys.
const MOST_STRANGE_KEYS: usize = 200;

/// `is_for_unturned` says that no other game will read the file, so every key is known.
pub(super) fn check(scope: &Scope<'_>, root: &Dict<'_>, is_for_unturned: bool, reader: &mut Reader<'_>) {
    let (def, dict) = (scope.def, reader.dict);
    // A game may read any key of an item that the rules don't simulate, until it has said which.
    let knows_every_key = is_for_unturned || scope.vocabulary.has_type(&def.type_name);
    let has_own_useable = matches!(&def.useable, Some(UseableKind::Other(name)) if !names::USEABLES.contains(&&**name));
    let is_open = !knows_every_key && (def.kind == ItemKind::Plain || has_own_useable);
    let (mut strange_keys, mut reported_blast_keys) = (0, false);
    for entry in dict.entries() {
        if reader.report.is_full() || strange_keys == MOST_STRANGE_KEYS {
            break;
        }
        if keys_match(entry.key, "Metadata") || reader.report.mistake_in(&entry.key_span).is_some() {
            continue;
        }
        if keys_match(entry.key, extensions::DICTIONARY) {
            extensions::check(&entry, scope, MOST_STRANGE_KEYS, reader);
            continue;
        }
        // With a dot it is the name of a setting, and of no key.
        if entry.key.contains('.') && scope.is_read(entry.key) {
            reader.report.warn(entry.key_span.clone(), unknown(&entry, "put the key inside a `Bandolier` dictionary"));
            continue;
        }
        if scope.is_read(entry.key) {
            continue;
        }
        if scope.works(entry.key) {
            check_value(&entry, reader);
            continue;
        }
        let fault = if let Some(obstacle) = scope.obstacle(entry.key) {
            let is_repeat = obstacle == Obstacle::NotExplosive && std::mem::replace(&mut reported_blast_keys, true);
            (!is_repeat).then(|| obstructed(&entry, obstacle))
        } else {
            strange_keys += 1;
            let fault = strange_key(&entry, dict, scope, is_open, has_own_useable);
            if fault.is_none() {
                check_value(&entry, reader);
            }
            fault
        };
        if let Some(fault) = fault {
            reader.report.warn(entry.key_span, fault);
        }
    }
    check_outside_asset(root, reader);
}

/// A key that this type doesn't have. With `is_open` it may be a game's own, and is judged only on good evidence.
fn strange_key(
    entry: &Entry<'_>,
    dict: &Dict<'_>,
    scope: &Scope<'_>,
    is_open: bool,
    has_own_useable: bool,
) -> Option<Fault> {
    if !has_own_useable && let Some(fault) = extensions::misplaced(entry, scope) {
        return Some(fault);
    }
    let types = scope.types_with(entry.key);
    if !types.is_empty() {
        if is_open && (has_own_useable || unturned::types_with(entry.key).is_empty()) {
            return None;
        }
        let (key, type_name, owners) =
            (quoted(entry.key), quoted(&format!("Type {}", scope.def.type_name)), in_words(types));
        let cause = format!("{key} belongs to {owners}, and does nothing with {type_name}");
        let fault = fault("no-effect", cause, "remove the line");
        return Some(hints::for_guess(fault, entry, dict, scope));
    }
    // `Range` is one keystroke from too much else for short keys to be evidence.
    let is_candidate = |name: &&str| !name.contains('.') && (!is_open || name.len() > 6 || *name == "Rarity");
    let candidates = scope.working().into_iter().filter(is_candidate).chain([extensions::DICTIONARY]);
    let meant = hints::misspelt(entry.key, candidates);
    let mut fault = unknown(entry, "remove it, or declare it in a `vocabulary.toml` if your game reads it");
    match meant {
        Some(meant) => fault = hints::for_misspelling(fault, entry, dict, &meant),
        None if is_open => return None,
        None => {}
    }
    Some(hints::for_guess(fault, entry, dict, scope))
}

/// Such as ``` `Gun`, `Melee` and barricades ```.
fn in_words(mut types: Vec<&str>) -> String {
    const MOST_NAMED: usize = 12;
    types.sort_unstable();
    types.dedup();
    let mut groups = Vec::new();
    for (group, members) in [("clothing", names::CLOTHING_TYPES), ("barricades", names::BARRICADE_TYPES)] {
        if members.iter().all(|member| types.contains(member)) {
            types.retain(|name| !members.contains(name));
            groups.push(group.to_owned());
        }
    }
    let others = (types.len() > MOST_NAMED).then(|| "others".to_owned());
    let words: Vec<_> = types.into_iter().take(MOST_NAMED).map(quoted).chain(groups).chain(others).collect();
    match words.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => words.concat(),
    }
}

fn obstructed(entry: &Entry<'_>, obstacle: Obstacle) -> Fault {
    let (reason, fix) = match obstacle {
        Obstacle::NotExplosive => ("without the flag `Explosive`, nor does any other blast key", "add `Explosive`"),
        Obstacle::Explosive => ("on an explosive", "remove one of the two"),
        Obstacle::Flash => ("on a flash", "remove one of the two"),
        Obstacle::Incendiary => ("on an item that leaves a fire", "remove one of the two"),
        Obstacle::Cosmetic => ("on a cosmetic", "remove the line, or `Pro`"),
        Obstacle::UnprotectedSlot | Obstacle::NothingToSetOff => ("on this item", "remove the line"),
    };
    fault("no-effect", format!("{} does nothing {reason}", quoted(entry.key)), fix)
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
            report.warn(entry.key_span.clone(), hints::for_misspelling(unknown(&entry, ""), &entry, root, missing));
        }
    }
}

/// The slips that need no knowledge of what a key does.
fn check_value(entry: &Entry<'_>, reader: &mut Reader<'_>) {
    let Some(text) = entry.node.text() else { return };
    let is_path = ["path", "clip", "audio", "prefab"].iter().any(|end| entry.key.to_ascii_lowercase().ends_with(end));
    let fault = if names::UNREAD_FLAGS.iter().any(|flag| keys_match(flag, entry.key)) {
        values::flag(entry).1
    } else if is_path && text.trim_end().contains(['\t', '\n']) && !text.contains('\\') {
        Some(fault("bad-escape", r"`\t` and `\n` in this path are read as a tab and a line end", "use `/` in a path"))
    } else {
        // With two commas it may be a vector.
        let fault = values::decimal_comma(entry, values::Fractions::Unknown).filter(|_| text.matches(',').count() == 1);
        fault.zip(entry.node.number()).map(|(fault, number)| Fault {
            cause: format!("{}, so {} is {number}", fault.cause, quoted(entry.key)),
            ..fault
        })
    };
    if let Some(fault) = fault {
        reader.report.warn(entry.node.span.clone(), fault);
    }
}

fn unknown(entry: &Entry<'_>, fix: &str) -> Fault {
    fault("unknown-key", format!("the unknown key {} does nothing", quoted(entry.key)), fix)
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

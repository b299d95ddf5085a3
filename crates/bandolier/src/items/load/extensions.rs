//! The `Bandolier` dictionary, which keeps our keys apart from Unturned's and from those of a user's own game.

use bandolier_dat::{Entry, keys_match};

use super::keys::{self, Key};
use super::reader::Reader;
use super::report::{Fault, fault};
use super::scope::Scope;
use super::{hints, usability};
use crate::Millis;
use crate::items::FireDef;
use crate::items::diagnostic::quoted;

pub(super) const DICTIONARY: &str = "Bandolier";

pub(super) fn fire(reader: &mut Reader<'_>) -> Option<FireDef> {
    let (radius, length) = (reader.number(&keys::FIRE_RADIUS), reader.length(&keys::FIRE_LENGTH));
    let fire = FireDef { radius, length, damage: reader.whole(&keys::FIRE_DAMAGE) };
    let parts = [&keys::FIRE_RADIUS, &keys::FIRE_LENGTH, &keys::FIRE_DAMAGE];
    if parts.iter().any(|key| !usability::is_plainly_zero(key, reader))
        && let Some(missing) = parts.iter().find(|key| usability::is_plainly_zero(key, reader))
    {
        let cause = format!("`{}` is missing or 0, so the item leaves no fire", missing.inner_name());
        let fix = "give it a `Fire_Radius`, a `Fire_Length` and a `Fire_Damage`";
        reader.warn_at(&parts, fault("no-effect", cause, fix));
    }
    (radius > 0.0 && length.0 > 0 && fire.damage > 0).then_some(fire)
}

/// How many times a throwable goes off, and how far apart.
pub(super) fn bursts(reader: &mut Reader<'_>) -> (u16, Millis) {
    let (bursts, interval) = (reader.whole(&keys::BURSTS), reader.length(&keys::BURST_INTERVAL));
    let is_one = reader.entry(&keys::BURSTS).is_none_or(|entry| entry.node.number() == Some(1.0));
    if is_one && reader.entry(&keys::BURST_INTERVAL).is_some() {
        let cause = "`Burst_Interval` does nothing on an item that goes off once";
        reader.warn_at(&[&keys::BURST_INTERVAL], fault("no-effect", cause, "add `Bursts 2` or more, or remove it"));
    }
    (bursts, interval)
}

pub(super) fn cookable(fuse: Option<Millis>, reader: &mut Reader<'_>) -> bool {
    let cookable = reader.bool(&keys::COOKABLE);
    if cookable && fuse.is_none() {
        let cause = "a fuse that never ends can't be cooked";
        reader.warn_at(&[&keys::COOKABLE], fault("no-effect", cause, "write a positive `Fuse_Length`, or remove it"));
    }
    cookable && fuse.is_some()
}

/// Checks the keys in the dictionary that the loader never looked up.
pub(super) fn check(dictionary: &Entry<'_>, scope: &Scope<'_>, most: usize, reader: &mut Reader<'_>) {
    let Some(inside) = dictionary.node.dict() else {
        let cause = "`Bandolier` does nothing unless it is a dictionary";
        let fix = "put `{` on the next line, then its keys, then `}`";
        return reader.report.warn(dictionary.key_span.clone(), fault("no-effect", cause, fix));
    };
    let working = || ours().filter(|key| scope.is_read(key.name)).map(Key::inner_name);
    for entry in inside.entries().filter(|entry| !working().any(|name| keys_match(name, entry.key))).take(most) {
        if reader.report.mistake_in(&entry.key_span).is_some() {
            continue;
        }
        let key = quoted(entry.key);
        let fault = if let Some(known) = named(entry.key) {
            fault("no-effect", format!("{key} is only for {}", owners(known)), "remove the line")
        } else if scope.works(entry.key) {
            fault("no-effect", format!("{key} does nothing inside `Bandolier`"), "move it out of the dictionary")
        } else {
            let fault = fault("unknown-key", format!("the unknown key {key} does nothing"), "remove it");
            match hints::misspelt(entry.key, working()) {
                Some(meant) => hints::for_misspelling(fault, &entry, inside, &meant),
                None => fault,
            }
        };
        reader.report.warn(entry.key_span, fault);
    }
}

/// The fault of a key that would work inside the dictionary, and is outside it.
pub(super) fn misplaced(entry: &Entry<'_>, scope: &Scope<'_>) -> Option<Fault> {
    let key = named(entry.key).filter(|key| scope.is_read(key.name))?;
    let cause = format!("{} does nothing outside the `Bandolier` dictionary", quoted(entry.key));
    Some(fault("no-effect", cause, format!("move `{}` inside `Bandolier`, between `{{` and `}}`", key.inner_name())))
}

fn ours() -> impl Iterator<Item = &'static Key> + Clone {
    keys::IN_DICTIONARY.iter()
}

fn named(name: &str) -> Option<&'static Key> {
    ours().find(|key| keys_match(key.inner_name(), name))
}

fn owners(key: &Key) -> &'static str {
    let is_among = |group: &[Key]| group.iter().any(|member| member.name == key.name);
    if is_among(&[keys::COOKABLE]) {
        "throwables"
    } else if is_among(&[keys::BURSTS, keys::BURST_INTERVAL]) {
        "throwables that have `Explosive` or `Flash`"
    } else if is_among(&[keys::TIMER, keys::TRIGGER_RADIUS]) {
        "charges"
    } else {
        "throwables and charges"
    }
}

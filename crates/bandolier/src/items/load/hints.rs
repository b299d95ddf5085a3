//! What to write in place of a key that does nothing.

use bandolier_dat::{Dict, Entry, keys_match, parse_bool};

use super::report::Fault;
use super::scope::Scope;
use crate::items::diagnostic::quoted;
use crate::items::key_set::{with_numbers_hidden, with_numbers_of};
use crate::items::suggest;

/// Keys that guides teach or that people guess, and which are too far from the real one for spelling to find it.
/// Each row has the guesses, some keys of which the last is the real one, and advice. The first row whose keys all
/// work on the item applies.
const GUESSES: &[(&[&str], &str, Advice)] = &[
    (IMPACT, "Explode_On_Impact", Advice::Rename),
    (IMPACT, "Fuse_Length", Advice::Say("the real key is the flag `Explode_On_Impact`, with `Explosive` or `Flash`")),
    (&["Smoke_Duration", "Smoke_Time", "Fuse", "Fuse_Time", "Duration", "Timer"], "Fuse_Length", Advice::Rename),
    (
        &["Fuse", "Fuse_Time", "Fuse_Length", "Delay"],
        "Bandolier.Timer",
        Advice::Say("a charge has no fuse: for one that fires by itself, put `Timer` inside a `Bandolier` dictionary"),
    ),
    (FLASH, "Flash", Advice::Say("the real key is the flag `Flash`, whose reach and length the rules fix")),
    (FLASH, "Explosive", Advice::Say("remove it: only the flag `Flash` blinds, and only without `Explosive`")),
    (&["Smoke", "Smoke_Range", "Radius"], "Smoke_Radius", Advice::Rename),
    (RADIUS, "Range2", Advice::Rename),
    (RADIUS, "Explosive Range", Advice::Rename),
    (&["Range2"], "Fuse_Length Range", Advice::Rename),
    (&["Explosion2"], "Fuse_Length Explosion", Advice::Rename),
    (
        &["Damage", "Explosion_Damage"],
        "Player_Damage",
        Advice::Say("each kind of target has its own key, such as `Player_Damage`"),
    ),
    (
        &["Throw_Force"],
        "Strong_Throw_Force",
        Advice::Say("the real keys are `Strong_Throw_Force` and `Weak_Throw_Force`"),
    ),
    (&["Weight"], "Mass", Advice::Rename),
    (&["Invulnerable", "Indestructible", "Invincible"], "Can_Be_Damaged", Advice::SetFalse),
    (&["Name", "Description"], "Type", Advice::Say("move it to the `English.dat` beside this file")),
];
const IMPACT: &[&str] = &["Impact", "Impact_Fuse", "Explode_On_Contact"];
const FLASH: &[&str] = &["Flash_Range", "Flash_Radius", "Flash_Duration"];
const RADIUS: &[&str] = &["Radius", "Blast_Radius", "Explosion_Radius", "Explosion_Range"];

#[derive(Clone, Copy)]
enum Advice {
    Rename,
    /// The real key is a bool that means the opposite.
    SetFalse,
    Say(&'static str),
}

/// Replaces the fix of `fault` if the key is a known wrong guess.
pub(super) fn for_guess(fault: Fault, entry: &Entry<'_>, dict: &Dict<'_>, scope: &Scope<'_>) -> Fault {
    let row = GUESSES.iter().find(|(guesses, needs, _)| {
        guesses.iter().any(|guess| keys_match(guess, entry.key)) && needs.split(' ').all(|key| scope.works(key))
    });
    let Some(&(_, needs, advice)) = row else { return fault };
    let real = needs.rsplit(' ').next().unwrap_or(needs);
    let is_off = entry.node.text().and_then(parse_bool) == Some(false);
    match advice {
        Advice::Say(fix) => fault.with_fix(fix),
        // A flag is on even when it is set to `false`.
        _ if is_off => fault,
        Advice::Rename if dict.contains(real) => fault.with_fix(already_there(real)),
        Advice::Rename => fault.with_fix(format!("the real key is `{real}`")).maybe(entry.key_span.clone(), real),
        Advice::SetFalse if dict.contains(real) => fault.with_fix(format!("remove it, and write `{real} false`")),
        Advice::SetFalse => {
            let line = format!("{real} false");
            fault.with_fix(format!("write `{line}`")).maybe(entry.span(), line)
        }
    }
}

/// The key among `candidates` that `key` is a misspelling of.
pub(super) fn misspelt<'c>(key: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<String> {
    let whole = candidates.into_iter().filter(|name| name.len() > 1 && !name.ends_with('*'));
    suggest::nearest(&with_numbers_hidden(key), whole).map(|pattern| with_numbers_of(pattern, key))
}

/// Replaces the fix of `fault` with the key that was meant.
pub(super) fn for_misspelling(fault: Fault, entry: &Entry<'_>, dict: &Dict<'_>, meant: &str) -> Fault {
    if dict.contains(meant) {
        return fault.with_fix(already_there(meant));
    }
    fault.with_fix(format!("did you mean {}?", quoted(meant))).maybe(entry.key_span.clone(), meant)
}

fn already_there(key: &str) -> String {
    format!("remove it: the file already has the real key, {}", quoted(key))
}

//! Items whose keys are each in order, and which still can't do what they are for.

use super::identity::useable_of_type;
use super::keys::{self, Key};
use super::reader::Reader;
use super::report::fault;
use crate::items::{BuildableDef, GarmentDef, ItemDef, ItemKind, Payload, Pickup, ThrowableDef, UseableKind};
use crate::{Millis, TargetKind};

/// When a distraction is first heard, under both presets of the rules.
const FIRST_NOISE: Millis = Millis(2500);

pub(super) fn check(def: &ItemDef, reader: &mut Reader<'_>) {
    check_useable(def, reader);
    match &def.kind {
        ItemKind::Garment(garment) => check_storage(garment, reader),
        ItemKind::Throwable(throwable) => check_first_noise(throwable, reader),
        ItemKind::Buildable(buildable) => {
            if def.useable == Some(UseableKind::Buildable) {
                check_reach(reader);
            }
            check_cascade(buildable, reader);
        }
        ItemKind::Plain | ItemKind::Detonator => {}
    }
}

/// Whether a key is 0 as its author wrote it or left it out. A value that was misread has a warning of its own.
pub(super) fn is_plainly_zero(key: &Key, reader: &Reader<'_>) -> bool {
    reader.entry(key).is_none_or(|entry| entry.node.number() == Some(0.0))
}

fn check_useable(def: &ItemDef, reader: &mut Reader<'_>) {
    let is_meant = reader.entry(&keys::CAN_EQUIP).is_some_and(|entry| entry.node.bool() == Some(false));
    // What nobody can pick up may be for the game alone to place, as an airdrop is.
    let is_fixture = def.buildable().is_some_and(|buildable| buildable.pickup == Pickup::Nobody);
    if def.useable.is_some() || is_fixture || is_meant || reader.entry(&keys::USEABLE).is_some() {
        return;
    }
    let Some(useable) = useable_of_type(&def.type_name) else { return };
    let verb = match def.kind {
        ItemKind::Throwable(_) => "thrown",
        ItemKind::Buildable(_) => "placed",
        _ => "used",
    };
    let line = format!("Useable {useable}");
    let cause = format!("there is no `Useable`, so the item can't be held or {verb}");
    let fix = format!("add `{line}`, or `Can_Player_Equip false` if that is meant");
    reader.warn_at(&[&keys::TYPE], reader.adding(fault("no-useable", cause, fix), &line, false));
}

fn check_storage(garment: &GarmentDef, reader: &mut Reader<'_>) {
    let (set, unset) = match (garment.storage.width, garment.storage.height) {
        (1.., 0) => (&keys::WIDTH, &keys::HEIGHT),
        (0, 1..) => (&keys::HEIGHT, &keys::WIDTH),
        _ => return,
    };
    if is_plainly_zero(unset, reader) {
        let cause = format!("`{}` is missing or 0, so the garment holds nothing", unset.name);
        reader.warn_at(&[set], fault("no-effect", cause, "give it both a `Width` and a `Height`"));
    }
}

fn check_first_noise(throwable: &ThrowableDef, reader: &mut Reader<'_>) {
    let (Payload::Distraction { .. }, Some(fuse)) = (&throwable.payload, throwable.fuse) else { return };
    let is_as_written = reader.entry(&keys::FUSE).is_some_and(|entry| entry.node.number().is_some());
    if fuse.timer() < FIRST_NOISE.timer() && is_as_written {
        let (fuse, first) = (fuse.seconds(), FIRST_NOISE.seconds());
        let cause = format!("this distraction is gone after {fuse} s, before its first noise at {first} s");
        let fix =
            format!("make `Fuse_Length`, which is how long it lasts, at least {first}; or add `Explosive` or `Flash`");
        reader.warn_at(&[&keys::FUSE], fault("no-noise", cause, fix));
    }
}

fn check_reach(reader: &mut Reader<'_>) {
    if is_plainly_zero(&keys::REACH, reader) {
        let cause = "`Range` is how far away the item can be placed, and is missing or 0, so it can't be placed";
        reader.warn_at(
            &[&keys::REACH, &keys::TYPE],
            fault("no-range", cause, "add a reach in metres, such as `Range 4`"),
        );
    }
}

fn check_cascade(buildable: &BuildableDef, reader: &mut Reader<'_>) {
    let Some(blast) = buildable.charge().filter(|blast| blast.range > 0.0 && !buildable.blast_proof) else { return };
    if blast.damage[TargetKind::Barricade] >= buildable.health.max(1) as f32 {
        let cause = "this charge is not blast-proof, so the first to fire destroys the others near it, unfired";
        let fault = fault("fragile-charge", cause, "add the flag `Proof_Explosion`");
        reader.warn_at(&[&keys::HEALTH, &keys::TYPE], reader.adding(fault, keys::BLAST_PROOF.name, false));
    }
}

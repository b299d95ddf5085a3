//! The keys that say which item a file is and how it is used: `GUID`, `ID` and `Useable`.

use bandolier_dat::{Dict, printable};
use uuid::Uuid;

use super::reader::Reader;
use super::report::{Fault, fault};
use super::{Context, SettingValue, keys, names, values};
use crate::items::diagnostic::quoted;
use crate::items::vocabulary::Vocabulary;
use crate::items::{Guid, UseableKind, suggest};

/// Saved worlds hold the GUIDs derived under this, so it can never change.
const GUID_NAMESPACE: Uuid = Uuid::from_u128(0x6f1d_52c8_93ab_4e07_b5c4_0a7e_d2b9_3168);

/// `header` is the `Metadata` block, or else the top level.
pub(super) fn guid(
    name: &str,
    legacy_id: Option<u16>,
    header: &Dict<'_>,
    context: &Context<'_>,
    reader: &mut Reader<'_>,
) -> Guid {
    let entry = header.entry(keys::GUID.name).or_else(|| reader.entry(&keys::GUID));
    let span = entry.as_ref().map(|entry| entry.node.span.clone());
    let written = entry.as_ref().and_then(|entry| entry.node.guid()).filter(|guid| *guid != [0; 16]);
    let guid = written.map_or_else(|| derived_guid(name, legacy_id, context, reader), Guid);
    if let Some(entry) = entry.as_ref().filter(|_| written.is_none()) {
        let fix = "write 32 hex digits that are not all zero, or remove the line";
        reader.report.reject(span, values::malformed(entry, "a valid GUID", fix));
    } else if let Some(other) = context.path_with_guid(guid) {
        let which = if written.is_some() { "this GUID" } else { "the GUID derived from this file's name" };
        let cause = format!("{which} {}", duplicate_of(other, context, reader));
        reader.report.reject(span, fault("duplicate-guid", cause, "give each item a GUID of its own"));
    }
    reader.record_from(&keys::GUID, SettingValue::Text(guid.to_string()), entry.is_some());
    guid
}

/// From the name alone, so that it survives a change of ID. Only a second item of one name needs its ID as well.
fn derived_guid(name: &str, legacy_id: Option<u16>, context: &Context<'_>, reader: &mut Reader<'_>) -> Guid {
    let derive = |text: &str| Guid(Uuid::new_v5(&GUID_NAMESPACE, text.as_bytes()).into_bytes());
    let (Some(other), Some(id)) = (context.path_with_guid(derive(name)), legacy_id) else { return derive(name) };
    let cause = format!(
        "neither this nor {}, which has the same name, has a GUID, so saved items depend on which loads first",
        printable(other)
    );
    reader.report.warn_of_file(fault("duplicate-guid", cause, "give each item a GUID of its own"));
    derive(&format!("{name}/{id}"))
}

pub(super) fn legacy_id(context: &Context<'_>, reader: &mut Reader<'_>) -> Option<u16> {
    let id = Some(reader.whole(&keys::ID)).filter(|&id| id != 0)?;
    if let Some(other) = context.path_with_legacy_id(id) {
        let cause = format!("the ID {id} {}", duplicate_of(other, context, reader));
        let span = reader.entry(&keys::ID).map(|entry| entry.node.span.clone());
        reader.report.reject(span, fault("duplicate-id", cause, "give each item an ID of its own"));
    }
    Some(id)
}

fn duplicate_of(other: &str, context: &Context<'_>, reader: &Reader<'_>) -> String {
    let depth = |path: &str| path.split(['/', '\\']).count();
    let is_found_first = context.unturned && depth(reader.report.path()) < depth(other);
    let aside = if is_found_first { " (Unturned searches breadth first, and would keep this one instead)" } else { "" };
    format!("is a duplicate of the one in {}{aside}", printable(other))
}

pub(super) fn useable(type_name: &str, vocabulary: &Vocabulary, reader: &mut Reader<'_>) -> Option<UseableKind> {
    let expected = useable_of_type(type_name);
    let Some(entry) = reader.entry(&keys::USEABLE) else {
        // Unturned lets players put a garment on from the inventory, which needs no useable.
        let clothing = expected.filter(|&name| name == "Clothing");
        reader.record(&keys::USEABLE, clothing.map_or(SettingValue::None, |name| SettingValue::Text(name.into())));
        return clothing.map(|_| UseableKind::Clothing);
    };
    reader.record(&keys::USEABLE, SettingValue::None);
    let written = entry.node.text().unwrap_or_default();
    let span = entry.node.span.clone();
    let name = match names::usual(written, names::USEABLES.iter().copied()) {
        Some(usual) => {
            if written != usual {
                reader.report.warn(span.clone(), values::inexact(entry.node, usual, "won't let players hold the item"));
            }
            if let Some(fault) = disagreement(type_name, expected, usual) {
                reader
                    .report
                    .warn(span, expected.into_iter().fold(fault, |fault, name| fault.maybe_write(entry.node, name)));
            }
            usual
        }
        None if vocabulary.useables().any(|name| name == written.trim()) => written.trim(),
        None => {
            // Any other name may be a useable that a game adds, unless it looks like a slip.
            let fitting =
                names::USEABLES.iter().copied().filter(|name| disagreement(type_name, expected, name).is_none());
            let meant =
                suggest::nearest(written.trim(), Vec::from_iter(fitting).into_iter().chain(vocabulary.useables()));
            let meant = meant.or(expected);
            if let Some(meant) = meant.filter(|_| reader.report.mistake_in(&span).is_none()) {
                let fault = values::malformed(&entry, "a known useable", format!("write {}", quoted(meant)));
                reader.report.warn(span, fault.maybe_write(entry.node, meant));
            }
            Some(written.trim()).filter(|name| !name.is_empty())?
        }
    };
    reader.record(&keys::USEABLE, SettingValue::Text(name.to_owned()));
    Some(match name {
        "Clothing" => UseableKind::Clothing,
        "Throwable" => UseableKind::Throwable,
        "Detonator" => UseableKind::Detonator,
        "Barricade" | "Structure" => UseableKind::Buildable,
        other => UseableKind::Other(other.to_owned()),
    })
}

pub(super) fn useable_of_type(type_name: &str) -> Option<&'static str> {
    match type_name {
        _ if names::CLOTHING_TYPES.contains(&type_name) => Some("Clothing"),
        _ if names::BARRICADE_TYPES.contains(&type_name) => Some("Barricade"),
        _ => ["Throwable", "Detonator", "Structure"].into_iter().find(|&name| name == type_name),
    }
}

fn disagreement(type_name: &str, expected: Option<&str>, useable: &str) -> Option<Fault> {
    let outcome = match useable {
        _ if expected == Some(useable) => return None,
        "Clothing" => ": using it consumes it, and nothing is worn",
        "Throwable" | "Barricade" | "Structure" | "Detonator" => "",
        _ => expected.map(|_| "")?,
    };
    let cause = format!("`Useable {useable}` disagrees with `Type {type_name}`{outcome}");
    let fix =
        expected.map_or("change one of the two".into(), |usual| format!("write `Useable {usual}`, or change the type"));
    Some(fault("type-mismatch", cause, fix))
}

//! Turns the text of an item file into an [`ItemDef`], and says what is wrong with it.
//!
//! [`keys`] is the table of what can be set. A [`Reader`] looks each key up, holds its value to its limits and records
//! the outcome. Whatever was never looked up is then checked by [`leftovers`].

mod identity;
mod item_type;
mod keys;
mod kinds;
mod leftovers;
mod looks;
mod names;
mod reader;
mod report;
mod setting;
mod values;

use bandolier_dat::{Dict, Document, Node, keys_match};

use reader::Reader;
use report::Report;
pub(super) use report::{Detail, Fault, fault};
pub use setting::{Setting, SettingValue};

use super::catalog::Taken;
use super::raw::RawKeys;
use super::source::{ENGLISH, SourceFile};
use super::{Diagnostic, GridSize, ItemDef, ItemSource, Severity};

pub(super) struct Loaded {
    /// `None` after an error that rejects the item, and for assets that are not items.
    pub(super) def: Option<ItemDef>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) settings: Vec<Setting>,
}

pub(super) fn item(source: &ItemSource, taken: &Taken<'_>, detail: Detail) -> Loaded {
    let mut report = Report::new(&source.file, detail);
    let Some(root) = report.parse() else {
        return Loaded { def: None, diagnostics: report.finish(), settings: Vec::new() };
    };
    check_letter_case(&source.file, &mut report);
    let mut reader = Reader::new(ordinary_keys(&root), report);
    let mut def = definition(source.name(), &root, taken, &mut reader).filter(|_| !reader.report.is_rejected());
    let (mut diagnostics, settings) = reader.finish();
    if let Some(english) = &source.english {
        diagnostics.extend(display_text(english, def.as_mut(), detail));
    }
    Loaded { def, diagnostics, settings }
}

pub(super) fn check_syntax(file: &SourceFile) -> Vec<Diagnostic> {
    let mut report = Report::new(file, Detail::Everything);
    report.parse();
    report.finish()
}

/// Whether a file was plainly meant as an item, however wrong it is.
pub(super) fn is_meant_as_item(file: &SourceFile) -> bool {
    bandolier_dat::parse(&file.text).is_ok_and(|document| item_type::is_meant_as_item(&document.root))
}

/// Whether a file is an `English.dat` or one of its translations.
pub(super) fn is_display_text(file: &SourceFile) -> bool {
    bandolier_dat::parse(&file.text).is_ok_and(|Document { root, .. }| {
        let has_any = |keys: &[&str]| keys.iter().any(|key| root.contains(key));
        has_any(&["Name", "Description"])
            && !has_any(&["Type", "GUID", "ID", "Asset"])
            && !item_type::is_meant_as_item(&root)
    })
}

/// Checks a file that its name keeps from loading. If it is an asset, `misnamed` is reported too.
pub(super) fn stray_file(file: &SourceFile, misnamed: Fault, taken: &Taken<'_>, detail: Detail) -> Vec<Diagnostic> {
    // A map keeps its terrain and objects in binary `.dat` files.
    if file.text.contains(|c| matches!(c, '\u{1}'..='\u{8}')) && !is_meant_as_item(file) {
        return Vec::new();
    }
    let mut report = Report::new(file, detail);
    let Some(root) = report.parse() else { return report.finish() };
    let mut reader = Reader::new(ordinary_keys(&root), report);
    if reader.dict.contains("Type") || item_type::is_meant_as_item(&root) {
        reader.report.skip(None, misnamed);
        definition(file.stem(), &root, taken, &mut reader);
    } else {
        leftovers::check_without_type(&mut reader);
    }
    reader.finish().0
}

fn ordinary_keys<'d>(root: &'d Dict<'d>) -> &'d Dict<'d> {
    root.get("Asset").and_then(Node::dict).unwrap_or(root)
}

fn definition(name: &str, root: &Dict<'_>, taken: &Taken<'_>, reader: &mut Reader<'_>) -> Option<ItemDef> {
    let metadata = root.get("Metadata").and_then(Node::dict);
    let type_name = item_type::read(root, reader)?;
    let legacy_id = identity::legacy_id(taken, reader);
    let guid = identity::guid(name, legacy_id, metadata.unwrap_or(root), taken, reader);
    let useable = identity::useable(type_name, reader);
    let cosmetic = reader.flag(&keys::PRO);
    reader.choice(&keys::RARITY);
    let def = ItemDef {
        name: name.to_owned(),
        display_name: name.to_owned(),
        description: String::new(),
        guid,
        legacy_id,
        type_name: type_name.to_owned(),
        kind: kinds::read(type_name, name, cosmetic, reader),
        size: GridSize { width: reader.whole(&keys::SIZE_X), height: reader.whole(&keys::SIZE_Y) },
        stack_size: reader.whole(&keys::STACK_SIZE),
        equip_length: reader.length(&keys::EQUIP_LENGTH),
        use_length: reader.length(&keys::USE_LENGTH),
        drops_on_death: reader.bool(&keys::DROP_ON_DEATH),
        allows_manual_drop: reader.bool(&keys::MANUAL_DROP),
        held_speed_multiplier: reader.number(&keys::HELD_SPEED),
        skin_lookup_id: Some(reader.whole_or(&keys::SKIN_LOOKUP, legacy_id.unwrap_or(0))).filter(|&id| id != 0),
        color: reader.color_or(&keys::COLOR, looks::color(name, type_name)),
        useable: reader.bool_or(&keys::CAN_EQUIP, useable.is_some()).then_some(useable).flatten(),
        cosmetic,
        raw: RawKeys::new(reader.dict),
    };
    leftovers::check(&def, root, reader);
    Some(def)
}

fn display_text(file: &SourceFile, def: Option<&mut ItemDef>, detail: Detail) -> Vec<Diagnostic> {
    let mut report = Report::new(file, detail);
    if file.file_name() != ENGLISH {
        report.warn_of_letter_case(ENGLISH);
    }
    if let (Some(root), Some(def)) = (report.parse(), def) {
        let text = |key| root.get(key).and_then(Node::text).map(str::trim).filter(|text| !text.is_empty());
        def.display_name = text("Name").unwrap_or(&def.name).to_owned();
        def.description = text("Description").unwrap_or_default().to_owned();
        leftovers::check_display_text(&root, &mut report);
    }
    // Nothing in display text stops an item from working, and the game logs none of it.
    report.finish().into_iter().map(|diagnostic| Diagnostic { severity: Severity::Warning, ..diagnostic }).collect()
}

fn check_letter_case(file: &SourceFile, report: &mut Report<'_>) {
    let expected = file.folder_name().map(|folder| format!("{folder}.dat"));
    for expected in expected.as_deref().into_iter().chain(["Asset.dat"]) {
        if file.file_name() != expected && keys_match(file.file_name(), expected) {
            report.warn_of_letter_case(expected);
        }
    }
}

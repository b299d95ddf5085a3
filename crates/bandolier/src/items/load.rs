//! Turns the text of an item file into an [`ItemDef`], and says what is wrong with it.
//!
//! [`keys`] is the table of what can be set. A [`Reader`] looks each key up, holds its value to its limits and records
//! the outcome. Whatever was never looked up is then checked by [`leftovers`], against the keys that [`unturned`] and a
//! game's own vocabulary have for the item's type.

mod context;
mod extensions;
mod foreign;
mod help;
mod hints;
mod identity;
mod item_type;
mod keys;
mod kinds;
mod leftovers;
mod looks;
mod names;
mod reader;
mod report;
mod scope;
mod setting;
mod slips;
mod unturned;
mod usability;
mod values;

use bandolier_dat::{Dict, Document, Node, keys_match};

pub(super) use context::Context;
pub(super) use foreign::{has_other_syntax, is_foreign};
pub use help::KeyHelp;
use reader::Reader;
use report::Report;
pub(super) use report::{Detail, Fault, fault};
use scope::Scope;
pub use setting::{Setting, SettingValue};

use super::raw::RawKeys;
use super::source::{ENGLISH, SourceFile};
use super::vocabulary::Vocabulary;
use super::{Diagnostic, GridSize, Inspection, ItemDef, ItemSource, Severity};

/// What came of one file.
#[derive(Default)]
pub(super) struct Outcome {
    /// `None` after an error that rejects the item, and for assets that are not items.
    pub(super) def: Option<ItemDef>,
    /// What a rejected item would have been.
    draft: Option<ItemDef>,
    pub(super) is_other_asset: bool,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) settings: Vec<Setting>,
}

impl ItemSource {
    /// What is wrong with the item file's syntax, whatever its keys mean.
    pub fn check_syntax(&self) -> Vec<Diagnostic> {
        let mut report = Report::new(&self.file, Detail::Everything);
        report.parse();
        report.finish()
    }
}

pub(super) fn item(source: &ItemSource, context: &Context<'_>) -> Outcome {
    let mut outcome = item_file(source, context);
    if let Some(english) = source.english.as_ref().filter(|_| !outcome.is_other_asset) {
        outcome.diagnostics.extend(display_text(english, outcome.def.as_mut(), context.detail));
    }
    outcome
}

fn item_file(source: &ItemSource, context: &Context<'_>) -> Outcome {
    let mut report = Report::new(&source.file, context.detail);
    let Some(root) = report.parse() else { return Outcome { diagnostics: report.finish(), ..Outcome::default() } };
    check_letter_case(&source.file, &mut report);
    let mut reader = Reader::new(ordinary_keys(&root), report);
    let def = definition(source.name(), &root, context, &mut reader);
    let is_other_asset = def.is_none() && item_type::is_other_asset(&root, context.vocabulary());
    let (def, draft) = if reader.report.is_rejected() { (None, def) } else { (def, None) };
    let (diagnostics, settings) = reader.finish();
    Outcome { def, draft, is_other_asset, diagnostics, settings }
}

/// Whether a file was plainly meant as an item, however wrong it is.
pub(super) fn is_meant_as_item(file: &SourceFile, vocabulary: &Vocabulary) -> bool {
    bandolier_dat::parse(&file.text).is_ok_and(|document| item_type::is_meant_as_item(&document.root, vocabulary))
}

/// Whether a file is an `English.dat` or one of its translations.
pub(super) fn is_display_text(file: &SourceFile, vocabulary: &Vocabulary) -> bool {
    bandolier_dat::parse(&file.text).is_ok_and(|Document { root, .. }| {
        let has_any = |keys: &[&str]| keys.iter().any(|key| root.contains(key));
        has_any(&["Name", "Description"])
            && !has_any(&["Type", "GUID", "ID", "Asset"])
            && !item_type::is_meant_as_item(&root, vocabulary)
    })
}

/// Checks a file that its name keeps from loading. If it is meant as an item, `misnamed` is reported too.
pub(super) fn stray_file(file: &SourceFile, misnamed: Option<Fault>, context: &Context<'_>) -> Outcome {
    let mut report = Report::new(file, context.detail);
    let Some(root) = report.parse() else { return Outcome { diagnostics: report.finish(), ..Outcome::default() } };
    let mut reader = Reader::new(ordinary_keys(&root), report);
    let is_other_asset = item_type::is_other_asset(&root, context.vocabulary());
    if item_type::is_meant_as_item(&root, context.vocabulary()) || (reader.dict.contains("Type") && !is_other_asset) {
        if let Some(misnamed) = misnamed {
            reader.report.skip(None, misnamed);
        }
        definition(file.stem(), &root, context, &mut reader);
    } else if !is_other_asset {
        leftovers::check_without_type(&mut reader);
    }
    Outcome { is_other_asset, diagnostics: reader.finish().0, ..Outcome::default() }
}

/// Checks one file as a search of its folder would, and lists the keys that work in it.
pub(super) fn inspect(file: SourceFile, context: &Context<'_>) -> Inspection {
    let vocabulary = context.vocabulary();
    if is_foreign(&file, vocabulary) {
        return Inspection::default();
    }
    let name = file.file_name().to_ascii_lowercase();
    let is_named_as_item = name == "asset.dat"
        || name.ends_with(".asset")
        || file.folder_name().is_some_and(|folder| keys_match(folder, file.stem()));
    if !is_named_as_item && !is_meant_as_item(&file, vocabulary) {
        let diagnostics = if keys_match(&name, ENGLISH) {
            display_text(&file, None, context.detail)
        } else {
            stray_file(&file, None, context).diagnostics
        };
        return Inspection { diagnostics, ..Inspection::default() };
    }
    let outcome = item_file(&ItemSource { file, english: None }, context);
    let def = outcome.def.or(outcome.draft);
    let keys = match &def {
        Some(def) => {
            let read = outcome.settings.iter().map(|setting| setting.key).collect();
            help::of_item(&Scope { def, vocabulary, read }, &outcome.settings)
        }
        None if outcome.is_other_asset => Vec::new(),
        None => help::of_any_item(vocabulary),
    };
    Inspection { def, diagnostics: outcome.diagnostics, keys }
}

fn ordinary_keys<'d>(root: &'d Dict<'d>) -> &'d Dict<'d> {
    root.get("Asset").and_then(Node::dict).unwrap_or(root)
}

fn definition(name: &str, root: &Dict<'_>, context: &Context<'_>, reader: &mut Reader<'_>) -> Option<ItemDef> {
    let (metadata, vocabulary) = (root.get("Metadata").and_then(Node::dict), context.vocabulary());
    let type_name = item_type::read(root, vocabulary, reader)?;
    let legacy_id = identity::legacy_id(context, reader);
    let guid = identity::guid(name, legacy_id, metadata.unwrap_or(root), context, reader);
    let useable = identity::useable(type_name, vocabulary, reader);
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
        retired: false,
        raw: RawKeys::new(reader.dict),
    };
    usability::check(&def, reader);
    if context.unturned {
        unturned::check(&def, root, reader);
    }
    let scope = Scope { def: &def, vocabulary, read: reader.keys_read().collect() };
    leftovers::check(&scope, root, context.unturned, reader);
    Some(def)
}

fn display_text(file: &SourceFile, def: Option<&mut ItemDef>, detail: Detail) -> Vec<Diagnostic> {
    let mut report = Report::new(file, detail);
    if file.file_name() != ENGLISH {
        report.warn_of_letter_case(ENGLISH);
    }
    if let Some(root) = report.parse() {
        leftovers::check_display_text(&root, &mut report);
        if let Some(def) = def {
            let text = |key| root.get(key).and_then(Node::text).map(str::trim).filter(|text| !text.is_empty());
            def.display_name = text("Name").unwrap_or(&def.name).to_owned();
            def.description = text("Description").unwrap_or_default().to_owned();
        }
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

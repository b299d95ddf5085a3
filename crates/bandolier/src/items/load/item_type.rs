//! An item's `Type`, and telling items from the other assets that share their folders.
//!
//! A file says what it is twice: by a short name among its own keys, and by a class in its `Metadata`. It is skipped in
//! silence only if one of the two names another sort of asset and nothing in it speaks of an item.

use bandolier_dat::{Dict, Entry, Node};

use super::reader::Reader;
use super::report::fault;
use super::{SettingValue, keys, leftovers, names, ordinary_keys, unturned, values};
use crate::items::diagnostic::quoted;
use crate::items::suggest;
use crate::items::vocabulary::Vocabulary;

/// No other sort of asset has these.
const KEYS_OF_ITEMS_ALONE: [&str; 5] = ["Useable", "Size_X", "Size_Y", "Build", "Construct"];
/// The most keystrokes between a misspelt class and the one that was meant.
const MOST_SLIPS: usize = 2;

/// What a file says that it is.
struct Claim<'d> {
    keys: &'d Dict<'d>,
    /// The `Type` among its own keys.
    written: &'d str,
    /// The `Type` in `Metadata`.
    header: Option<&'d Node<'d>>,
    /// The `Type` that picks its class: the header's, or else the one at the top level.
    outer: &'d str,
}

impl<'d> Claim<'d> {
    fn of(root: &'d Dict<'d>) -> Self {
        let keys = ordinary_keys(root);
        let header = root.get("Metadata").and_then(Node::dict).and_then(|metadata| metadata.get(keys::TYPE.name));
        let written = keys.get(keys::TYPE.name).and_then(Node::text).unwrap_or_default();
        let outer = header.or(root.get(keys::TYPE.name)).and_then(Node::text).unwrap_or(written);
        Self { keys, written, header, outer }
    }

    /// `SDG.Unturned.ItemHatAsset`, without the assembly that may follow.
    fn class_path(&self) -> &'d str {
        self.outer.split(',').next().unwrap_or_default().trim()
    }

    fn class(&self) -> &'d str {
        self.class_path().rsplit('.').next().unwrap_or_default()
    }

    fn item_type<'v>(&self, vocabulary: &'v Vocabulary) -> Option<&'v str> {
        let built_in = names::usual(self.written, names::item_types()).or_else(|| type_of_class(self.class()));
        built_in.or_else(|| names::usual(self.written, vocabulary.types()))
    }

    /// The type or class that makes it some other sort of asset.
    fn other_asset(&self) -> Option<&'d str> {
        let class = self.class();
        let is_of_item = class.starts_with("Item") && !names::NON_ITEM_CLASSES.contains(&class);
        // Not every class ends in `Asset`: the weather's is `WeatherAssetBase`.
        let is_class = class.contains("Asset") || self.class_path().starts_with("SDG.");
        let by_class = (is_class && !is_of_item).then_some(class);
        let by_name = |name| names::usual(name, names::NON_ITEM_TYPES.iter().copied());
        by_name(self.written).or(by_name(self.outer)).or(by_class)
    }

    fn key_of_items(&self) -> Option<Entry<'d>> {
        KEYS_OF_ITEMS_ALONE.into_iter().find_map(|key| self.keys.entry(key))
    }
}

/// Whether a file was plainly meant as an item, however wrong it is.
pub(super) fn is_meant_as_item(root: &Dict<'_>, vocabulary: &Vocabulary) -> bool {
    let claim = Claim::of(root);
    claim.item_type(vocabulary).is_some() || claim.key_of_items().is_some()
}

/// Whether a file says that it is an effect, a vehicle, a level or the like.
pub(super) fn is_other_asset(root: &Dict<'_>, vocabulary: &Vocabulary) -> bool {
    let claim = Claim::of(root);
    claim.other_asset().is_some() && claim.item_type(vocabulary).is_none()
}

/// The type whose class this is, or very nearly is.
fn type_of_class(class: &str) -> Option<&'static str> {
    let class = class.to_ascii_lowercase();
    let classes = names::item_types().filter(|&name| name != "Compass"); // It shares the class of `Map`.
    let classes = classes.map(|name| (unturned::class_of(name).to_ascii_lowercase(), name));
    let alike = classes.filter(|(usual, _)| usual.len().abs_diff(class.len()) <= MOST_SLIPS);
    let mut near: Vec<_> = alike.map(|(usual, name)| (strsim::osa_distance(&usual, &class), name)).collect();
    near.sort_unstable();
    match near[..] {
        [(best, _), (next, _), ..] if best == next => None,
        [(..=MOST_SLIPS, name), ..] => Some(name),
        _ => None,
    }
}

/// The item's `Type` in its usual spelling. `None` if it has no valid one, or is some other sort of asset.
pub(super) fn read<'v>(root: &Dict<'_>, vocabulary: &'v Vocabulary, reader: &mut Reader<'_>) -> Option<&'v str> {
    let claim = Claim::of(root);
    let (type_name, written) = (claim.item_type(vocabulary), claim.written);
    if let Some(other) = claim.other_asset().filter(|_| type_name.is_none()) {
        let entry = claim.key_of_items()?;
        let cause = format!("only items have {}, but this is skipped as {}", quoted(entry.key), quoted(other));
        let fix = "give it an item's `Type`, such as `Supply`, or remove the line";
        reader.report.skip(Some(entry.key_span), fault("not-an-item", cause, fix));
        return None;
    }
    match (type_name, reader.entry(&keys::TYPE)) {
        // With a header the game reads `Type` as an enum, which forgives case and padding.
        (Some(usual), _)
            if written == usual || (claim.header.is_some() && usual.eq_ignore_ascii_case(written.trim())) => {}
        (Some(usual), Some(entry)) => {
            reader.report.warn(entry.node.span.clone(), values::inexact(entry.node, usual, "rejects the item"));
        }
        (Some(usual), None) => {
            let cause = "the game rejects an item that has a class in `Metadata` but no `Type` among its own keys";
            reader.report.warn_of_file(fault("missing-key", cause, format!("add `Type {usual}`")));
        }
        (None, Some(entry)) => {
            let known = Vec::from_iter(names::item_types()).into_iter().chain(vocabulary.types());
            let fix = "use a type such as `Throwable`, `Vest` or `Supply`, or declare this one in a `vocabulary.toml`";
            let mut fault = values::malformed(&entry, "an item type", fix);
            if let Some(near) = suggest::nearest(written.trim(), known) {
                fault = fault.with_fix(format!("write {}", quoted(near))).maybe_write(entry.node, near);
            }
            reader.report.reject(Some(entry.node.span.clone()), fault);
        }
        (None, None) => {
            let fault = fault("missing-key", "there is no `Type`", "add a line such as `Type Throwable`");
            reader.report.reject(None, fault);
        }
    }
    match type_name {
        Some(name) => {
            check_class(&claim, name, reader);
            reader.record(&keys::TYPE, SettingValue::Text(name.to_owned()));
        }
        None => leftovers::check_without_type(reader),
    }
    type_name
}

fn check_class(claim: &Claim<'_>, type_name: &str, reader: &mut Reader<'_>) {
    let Some(header) = claim.header.filter(|_| names::item_types().any(|name| name == type_name)) else { return };
    let (written, usual) = (claim.class_path(), format!("SDG.Unturned.{}", unturned::class_of(type_name)));
    if written != usual && written != unturned::BASE_CLASS {
        let cause = format!(
            "{} is not the class of `Type {type_name}`: the item loads here, but the game goes by the class",
            quoted(written)
        );
        let fault = fault("type-mismatch", cause, format!("write `{usual}`"));
        reader.report.warn(header.span.clone(), fault.maybe_write(header, &usual));
    }
}

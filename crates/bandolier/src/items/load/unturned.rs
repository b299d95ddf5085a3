//! What Unturned itself reads, and what it would refuse or misread in a file that loads here.

mod table;

use std::sync::LazyLock;

use bandolier_dat::{Dict, Node};

use super::reader::Reader;
use super::report::fault;
use super::{keys, ordinary_keys};
use crate::items::ItemDef;
use crate::items::key_set::KeySet;

/// The game keeps the IDs below this for its own items.
const FIRST_FREE_ID: u16 = 2000;

struct GameKey {
    name: &'static str,
    /// Empty for a key of every item.
    types: Vec<&'static str>,
}

static KEYS: LazyLock<KeySet<GameKey>> = LazyLock::new(|| {
    let mut set = KeySet::default();
    for (types, keys) in [("", table::COMMON)].iter().chain(table::BY_TYPE) {
        for name in keys.split(' ') {
            set.entry(name, || GameKey { name, types: Vec::new() }).types.extend(types.split_whitespace());
        }
    }
    set
});

impl GameKey {
    fn is_of(&self, type_name: &str) -> bool {
        self.types.is_empty() || self.types.contains(&type_name)
    }
}

/// Whether the game reads `key` on an item of this type.
pub(super) fn reads(type_name: &str, key: &str) -> bool {
    KEYS.matches(key).iter().any(|known| known.is_of(type_name))
}

/// The keys and patterns of a type.
pub(super) fn keys_of(type_name: &str) -> impl Iterator<Item = &'static str> {
    KEYS.values().filter(move |known| known.is_of(type_name)).map(|known| known.name)
}

/// The types that have `key`, unless every type has.
pub(super) fn types_with(key: &str) -> Vec<&'static str> {
    KEYS.matches(key).iter().flat_map(|known| known.types.iter().copied()).collect()
}

/// The class that reads a type's keys, without its namespace.
pub(super) fn class_of(type_name: &str) -> String {
    format!("Item{}Asset", if type_name == "Compass" { "Map".into() } else { type_name.replace('_', "") })
}

/// Warns of an `ID`, a `GUID` or a header that works here and not there.
pub(super) fn check(def: &ItemDef, root: &Dict<'_>, reader: &mut Reader<'_>) {
    check_id(def, reader);
    let own_guid = ordinary_keys(root).entry(keys::GUID.name).map(|entry| entry.key_span);
    let add_guid = format!("`GUID {}`", def.guid);
    let Some((header, span)) = root.entry("Metadata").and_then(|it| Some((it.node.dict()?, it.key_span))) else {
        if root.contains(keys::GUID.name) {
            return;
        }
        let (cause, fix) = match own_guid {
            Some(_) => (
                "Unturned ignores a `GUID` inside `Asset`, and makes up a random one",
                "move it to the top of the file".to_owned(),
            ),
            None => ("without a `GUID`, each copy of Unturned makes up its own", format!("add {add_guid}")),
        };
        return reader.report.warn(own_guid.unwrap_or(0..0), fault("unturned-guid", cause, fix));
    };
    if !header.contains(keys::GUID.name) {
        let cause = "Unturned refuses an item whose `Metadata` has no `GUID`";
        reader.report.warn(span.clone(), fault("unturned-guid", cause, format!("put {add_guid} inside `Metadata`")));
    }
    let class = format!("SDG.Unturned.{}", class_of(&def.type_name));
    match header.get(keys::TYPE.name) {
        None => {
            let cause = "Unturned refuses an item whose `Metadata` has no `Type`";
            reader.report.warn(span, fault("unturned-class", cause, format!("put `Type {class}` inside `Metadata`")));
        }
        Some(node) if is_base_class(node) && KEYS.values().any(|key| key.types.contains(&def.type_name.as_str())) => {
            let cause = format!("with the class `ItemAsset`, Unturned reads no key of `Type {}`", def.type_name);
            let written = node.text().unwrap_or_default().replacen(BASE_CLASS, &class, 1);
            let fault = fault("unturned-class", cause, format!("write `{class}`"));
            reader.report.warn(node.span.clone(), fault.surely_write(node, &written));
        }
        Some(_) => {}
    }
}

/// It reads the keys that every item has, and no others.
pub(super) const BASE_CLASS: &str = "SDG.Unturned.ItemAsset";

fn is_base_class(node: &Node<'_>) -> bool {
    node.text().and_then(|text| text.split(',').next()).map(str::trim) == Some(BASE_CLASS)
}

fn check_id(def: &ItemDef, reader: &mut Reader<'_>) {
    if def.legacy_id >= Some(FIRST_FREE_ID) || reader.dict.contains("Bypass_ID_Limit") {
        return;
    }
    let cause = match def.legacy_id {
        Some(_) => format!("Unturned refuses a mod's item whose `ID` is below {FIRST_FREE_ID}"),
        None => "Unturned refuses a mod's item that has no `ID`".to_owned(),
    };
    let fix = format!("give it an `ID` from {FIRST_FREE_ID} to 65535, or add the flag `Bypass_ID_Limit`");
    reader.warn_at(&[&keys::ID, &keys::TYPE], fault("unturned-id", cause, fix));
}

//! From text to tables.
//!
//! Serde's untagged and internally tagged enums lose the places of mistakes, so the short forms of the file are
//! spelled out in TOML's own tree first, which keeps them.

mod bulk;

use bandolier::Rules;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Scenario;
use super::error::Fault;
use super::format::File;

type Node<'a> = Spanned<DeValue<'a>>;

const MAX_PLAYERS: usize = 1000;
const MAX_ZONES: usize = 1000;
const MAX_LEVEL_FILES: usize = 1000;
/// Of every other list at the top of the file, and of the items in all other lists together.
const MAX_ENTRIES: usize = 250_000;
const STOCK_KEYS: [&str; 5] = ["count", "quality", "state", "dye", "proof"];

pub(super) fn file(text: &str) -> Result<(File, Rules), Fault> {
    if text.len() > Scenario::MAX_BYTES {
        return Err(Fault::of_file(format_args!("the file is over the limit of {} MiB", Scenario::MAX_BYTES >> 20)));
    }
    bulk::check(text)?;
    let mut listed_items = 0;
    let mut root = DeTable::parse(text).map_err(|error| Fault::of_syntax(error, text))?;
    let rules = root.get_mut().remove("rules").map(rules).transpose()?;
    for (key, node) in root.get_mut().iter_mut() {
        let key: &str = key.get_ref();
        check_list(key, node)?;
        match node.get_mut() {
            DeValue::Table(table) => spell_out(key, table, &mut listed_items)?,
            DeValue::Array(list) => {
                for entry in list.iter_mut() {
                    if let DeValue::Table(table) = entry.get_mut() {
                        spell_out(key, table, &mut listed_items)?;
                    }
                }
            }
            _ => {}
        }
    }
    Ok((File::deserialize(root.into_deserializer())?, rules.unwrap_or_default()))
}

fn rules(node: Node<'_>) -> Result<Rules, Fault> {
    let wrong = Fault::at(&node, "`rules` is \"standard\", \"classic\" or a table of rules");
    match node.get_ref() {
        DeValue::String(name) => Rules::preset(name).ok_or(wrong),
        DeValue::Table(_) => Ok(Rules::deserialize(node.into_deserializer())?),
        _ => Err(wrong),
    }
}

fn check_list(key: &str, node: &Node<'_>) -> Result<(), Fault> {
    let most = match key {
        "player" => MAX_PLAYERS,
        "safe_zone" | "portal" => MAX_ZONES,
        "level" | "terrain" => MAX_LEVEL_FILES,
        _ => MAX_ENTRIES,
    };
    match node.get_ref().as_array().and_then(|list| list.get(most)) {
        Some(extra) => Err(Fault::at(extra, format_args!("this is past the limit of {most} for `{key}`"))),
        None => Ok(()),
    }
}

fn spell_out(section: &str, table: &mut DeTable<'_>, listed_items: &mut usize) -> Result<(), Fault> {
    for key in ["wears", "carries", "cosmetics", "holds"] {
        if let Some(DeValue::Array(list)) = table.get_mut(key).map(Spanned::get_mut) {
            if let Some(extra) = list.get(MAX_ENTRIES - *listed_items) {
                return Err(Fault::at(extra, format_args!("this is past the limit of {MAX_ENTRIES} items in lists")));
            }
            *listed_items += list.len();
            for entry in list.iter_mut().filter(|entry| entry.get_ref().is_str() || entry.get_ref().is_integer()) {
                *entry = Spanned::new(entry.span(), DeValue::Table(table_of("item", entry.clone())));
            }
        }
    }
    let gives = table.get("do").and_then(|action| action.get_ref().as_str()) == Some("give");
    if (gives || matches!(section, "buildable" | "ground"))
        && let Some((key, item)) = table.remove_entry("item")
    {
        let span = item.span();
        let mut stock = table_of("item", item);
        stock.extend(STOCK_KEYS.into_iter().filter_map(|key| table.remove_entry(key)));
        table.insert(key, Spanned::new(span, DeValue::Table(stock)));
    }
    if section == "step" { nest_action(table) } else { Ok(()) }
}

/// Turns `do = "aim", at = P` into `do = { aim = { at = P } }`.
fn nest_action(step: &mut DeTable<'_>) -> Result<(), Fault> {
    let Some((key, action)) = step.remove_entry("do") else { return Ok(()) };
    let name = action.get_ref().as_str().ok_or_else(|| Fault::at(&action, "expected an action, such as \"equip\""))?;
    let shared = ["time", "player"].into_iter().filter_map(|key| step.remove_entry(key)).collect();
    let own = Spanned::new(action.span(), DeValue::Table(std::mem::replace(step, shared)));
    step.insert(key, Spanned::new(action.span(), DeValue::Table(table_of(name, own))));
    Ok(())
}

fn table_of<'a>(key: &str, value: Node<'a>) -> DeTable<'a> {
    DeTable::from_iter([(Spanned::new(value.span(), key.to_owned().into()), value)])
}

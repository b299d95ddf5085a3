//! Loading item files, through the public API.

mod any_input;
mod codes;
mod definitions;
mod dictionary;
mod finding;
mod folders;
mod hints;
mod identity;
mod limits;
mod mods;
mod saved_differently;
mod starter;
mod warnings;

use bandolier::items::{Catalog, Diagnostic, ItemDef, ItemSource};

/// Five lines that load with no warning.
const GRENADE: &str = "Type Throwable\nUseable Throwable\nExplosive\nRange 8\nPlayer_Damage 100\n";
const WALL: &str = "Type Structure\nUseable Structure\nConstruct Wall\nRange 8\n";
const CHARGE: &str =
    "Type Charge\nUseable Barricade\nBuild Charge\nRange 4\nRange2 6\nBarricade_Damage 500\nProof_Explosion\n";

fn source(name: &str, text: &str) -> ItemSource {
    ItemSource::new(format!("{name}/{name}.dat"), text)
}

fn load_named(name: &str, text: &str) -> (Option<ItemDef>, Vec<Diagnostic>) {
    let (catalog, diagnostics) = Catalog::from_sources([source(name, text)]);
    (catalog.iter().next().map(|(_, def)| def.clone()), diagnostics)
}

fn load(text: &str) -> (Option<ItemDef>, Vec<Diagnostic>) {
    load_named("Thing", text)
}

fn def(text: &str) -> ItemDef {
    load(text).0.expect("the item should load")
}

fn codes(diagnostics: &[Diagnostic]) -> Vec<(usize, &'static str)> {
    diagnostics.iter().map(|diagnostic| (diagnostic.line, diagnostic.code)).collect()
}

fn names(catalog: &Catalog) -> Vec<&str> {
    catalog.iter().map(|(_, def)| def.name.as_str()).collect()
}

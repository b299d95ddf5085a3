//! `bandolier items`: list, search and show items.

use std::io::{self, Write};

use anyhow::Result;
use bandolier::TargetKind;
use bandolier::items::{Catalog, FindError, Guid, ItemDef, ItemId, ItemKind, Payload, Role, Setting, ThrowableDef};
use serde::Serialize;

use crate::item_args::{ItemArgs, warn_about};
use crate::output::{self, Stdout, count, printable};
use crate::table;
use crate::target::toughness;

/// List items, search them, or show one with every value and default
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bandolier items
  bandolier items Frag
  bandolier items --search wall --type Structure --items MyMod/Items")]
pub(crate) struct Args {
    /// An internal name, legacy ID or GUID to show. Any other text is searched for
    #[arg(value_name = "ITEM", conflicts_with = "search")]
    item: Option<String>,

    /// List the items whose names, type or description hold all of these words
    #[arg(long, short, value_name = "WORDS")]
    search: Option<String>,

    /// List only items of this type, such as Throwable or Vest
    #[arg(long = "type", value_name = "TYPE")]
    type_name: Option<String>,

    #[command(flatten)]
    items: ItemArgs,

    /// Print a line of JSON for each item
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    id: Option<u16>,
    guid: Guid,
    #[serde(rename = "type")]
    type_name: &'a str,
    display_name: &'a str,
    description: &'a str,
    path: &'a str,
    settings: Vec<Setting>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let catalog = args.items.load()?;
    let mut out = output::stdout();
    match args.item.as_deref().map(|query| (query, catalog.find(query))) {
        Some((_, Ok(item))) => {
            warn_about(&catalog, [item]);
            if args.json {
                out.json_line(&row(&catalog, item))
            } else {
                show(&row(&catalog, item), &catalog[item], &mut out)
            }?;
        }
        Some((query, Err(error))) => {
            let found = search(&catalog, query, args);
            if found.is_empty() || matches!(error, FindError::Ambiguous { .. }) {
                return Err(error.into());
            }
            list(&catalog, &found, args, &mut out)?;
        }
        None => list(&catalog, &search(&catalog, args.search.as_deref().unwrap_or_default(), args), args, &mut out)?,
    }
    Ok(out.flush()?)
}

fn search(catalog: &Catalog, words: &str, args: &Args) -> Vec<ItemId> {
    let words = words.to_lowercase();
    let matches = |def: &ItemDef| {
        let text = format!("{} {} {} {}", def.name, def.display_name, def.type_name, def.description).to_lowercase();
        words.split_whitespace().all(|word| text.contains(word))
            && args.type_name.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(&def.type_name))
    };
    catalog.iter().filter(|(_, def)| matches(def)).map(|(item, _)| item).collect()
}

fn row(catalog: &Catalog, item: ItemId) -> Row<'_> {
    let def = &catalog[item];
    Row {
        name: &def.name,
        id: def.legacy_id,
        guid: def.guid,
        type_name: &def.type_name,
        display_name: &def.display_name,
        description: &def.description,
        path: catalog.source(item).map_or("", |source| source.path()),
        settings: catalog.settings(item),
    }
}

fn list(catalog: &Catalog, items: &[ItemId], args: &Args, out: &mut Stdout) -> io::Result<()> {
    warn_about(catalog, items.iter().copied());
    if args.json {
        return items.iter().try_for_each(|&item| out.json_line(&row(catalog, item)));
    }
    let cells = |def: &ItemDef| {
        let id = def.legacy_id.map_or("-".into(), |id| id.to_string());
        [id, def.name.clone(), def.type_name.clone(), summary(def)]
    };
    let heading = ["ID", "Name", "Type", "Summary"].map(String::from);
    let rows: Vec<_> = [heading].into_iter().chain(items.iter().map(|&item| cells(&catalog[item]))).collect();
    if !items.is_empty() {
        table::write(&rows, table::NO_NUMBERS, out)?;
    }
    writeln!(out, "{}", count(items.len(), "item"))
}

fn show(row: &Row<'_>, def: &ItemDef, out: &mut Stdout) -> io::Result<()> {
    writeln!(out, "{}: {}", printable(row.name), printable(row.display_name))?;
    for line in [row.description, row.path].into_iter().filter(|line| !line.is_empty()) {
        writeln!(out, "{}", printable(line))?;
    }
    writeln!(out)?;
    let mut rows = vec![["Key", "Value", "From", "Meaning"].map(String::from)];
    rows.extend(row.settings.iter().map(|setting| {
        let origin = if setting.is_default { "default" } else { "file" };
        [setting.key, &setting.value.to_string(), origin, setting.meaning].map(String::from)
    }));
    table::write(&rows, table::NO_NUMBERS, out)?;

    let is_setting = |key: &str| {
        row.settings.iter().any(|setting| setting.key.split('.').next().is_some_and(|it| it.eq_ignore_ascii_case(key)))
    };
    let others: Vec<_> = def.keys().map(|(key, _)| key).filter(|key| !is_setting(key)).collect();
    if !others.is_empty() {
        writeln!(out, "\nNot read by the rules: {}", printable(&others.join(", ")))?;
    }
    Ok(())
}

/// The few numbers by which an item is chosen.
fn summary(def: &ItemDef) -> String {
    let mut parts = Vec::new();
    match &def.kind {
        _ if def.cosmetic => parts.push("cosmetic".to_owned()),
        ItemKind::Garment(garment) => {
            let (armor, storage) = (garment.explosion_armor, garment.storage);
            if garment.slot.stops_blasts() && armor != 1.0 {
                parts.push(format!("blast armour {armor}"));
            }
            if storage.width > 0 {
                parts.push(format!("holds {} × {}", storage.width, storage.height));
            }
        }
        ItemKind::Throwable(throwable) => parts.extend(throwable_summary(throwable)),
        ItemKind::Buildable(buildable) if !matches!(buildable.role, Role::Charge(_)) => {
            parts.push(format!("{} health, {}", buildable.health, toughness(buildable)));
            if buildable.locked {
                parts.push("locked".to_owned());
            }
        }
        _ => {}
    }
    if let Some(blast) = def.blast() {
        let (players, structures) = (blast.damage[TargetKind::Player], blast.damage[TargetKind::Structure]);
        parts.insert(0, format!("{} m blast, {players} to players, {structures} to structures", blast.range));
    }
    parts.extend(crate::behaviour::in_words(def));
    parts.join(", ")
}

fn throwable_summary(throwable: &ThrowableDef) -> impl Iterator<Item = String> {
    let payload = match throwable.payload {
        Payload::Flash => Some("flash".to_owned()),
        Payload::Distraction { smoke_radius, .. } if smoke_radius > 0.0 => Some(format!("{smoke_radius} m of smoke")),
        Payload::Distraction { .. } => Some("distraction".to_owned()),
        _ => None,
    };
    let fuse = throwable.fuse.map_or("no fuse".into(), |fuse| format!("{} s fuse", fuse.seconds()));
    [payload, Some(fuse), throwable.sticky.then(|| "sticky".into()), throwable.impact.then(|| "impact".into())]
        .into_iter()
        .flatten()
}

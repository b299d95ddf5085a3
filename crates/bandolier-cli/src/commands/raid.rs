//! `bandolier raid`: how many of each explosive destroy each buildable.

use std::io::{self, Write};
use std::iter;

use anyhow::{Context, Result, bail, ensure};
use bandolier::Rules;
use bandolier::items::{BlastDef, BuildableDef, Catalog, ItemDef, ItemId};
use serde::Serialize;

use super::blast::blast_of;
use crate::item_args::{ItemArgs, warn_about};
use crate::numbers::{self, rounded};
use crate::output::{self, Stdout, printable};
use crate::rules_args::RulesArgs;
use crate::table;
use crate::target::{Hit, Target, toughness};

/// Metres from a wall at which a grenade that bounces off it is taken to go off.
const BOUNCE_DISTANCE: f64 = 1.0;
/// Some 200 times what the whole of Unturned comes to.
const MAX_PAIRS: usize = 1_000_000;

/// Count the explosives that it takes to destroy each buildable
///
/// A charge is placed on the target, so it is its Offset away. A sticky or impact grenade touches the target, so it is
/// its Projectile_Radius away. Any other grenade bounces off, and is taken to be 1 m away.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bandolier raid
  bandolier raid Metal_Wall Brick_Wall --with Charge --distance 2
  bandolier raid --items MyMod/Items --rules classic --csv > raid.csv")]
pub(crate) struct Args {
    /// The buildables to destroy [default: all but charges]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,

    /// A grenade or a charge to use (repeatable) [default: all]
    #[arg(long = "with", value_name = "ITEM")]
    explosives: Vec<String>,

    /// Set off every explosive this many metres from the target
    #[arg(long, value_name = "M", value_parser = numbers::distance, allow_negative_numbers = true)]
    distance: Option<f64>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    rules: RulesArgs,

    /// Print a line of JSON for each pair of target and explosive
    #[arg(long, conflicts_with = "csv")]
    json: bool,

    /// Print the table as CSV
    #[arg(long)]
    csv: bool,
}

struct Raid<'a> {
    rules: &'a Rules,
    explosives: Vec<Explosive<'a>>,
    buildables: Vec<Buildable<'a>>,
}

struct Explosive<'a> {
    item: &'a ItemDef,
    blast: &'a BlastDef,
    distance: f64,
}

struct Buildable<'a> {
    item: &'a ItemDef,
    def: &'a BuildableDef,
    target: Target,
}

#[derive(Serialize)]
struct Pair<'a> {
    target: &'a str,
    target_id: Option<u16>,
    health: Option<u32>,
    armor: f64,
    explosive: &'a str,
    explosive_id: Option<u16>,
    distance: f64,
    damage: u32,
    hits: Option<u32>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (catalog, rules) = (args.items.load()?, args.rules.load()?);
    let raid = Raid::new(args, &catalog, &rules)?;
    let mut out = output::stdout();
    if args.json {
        raid.write_json(&mut out)?;
    } else if args.csv {
        raid.write_csv(&mut out)?;
    } else {
        raid.write_table(&mut out)?;
    }
    Ok(out.flush()?)
}

/// The items that were named or, if none was, all that are `wanted`.
fn choose(catalog: &Catalog, queries: &[String], wanted: impl Fn(&ItemDef) -> bool) -> Result<Vec<ItemId>> {
    if queries.is_empty() {
        return Ok(catalog.iter().filter(|(_, def)| wanted(def)).map(|(item, _)| item).collect());
    }
    queries.iter().map(|query| Ok(catalog.find(query)?)).collect()
}

fn usual_distance(item: &ItemDef) -> f64 {
    let touching = item.throwable().filter(|def| def.sticky || def.impact).map(|def| def.ballistics.radius);
    touching.or(item.buildable().map(|def| def.offset)).map_or(BOUNCE_DISTANCE, |metres| rounded(metres, 6))
}

impl<'a> Raid<'a> {
    fn new(args: &Args, catalog: &'a Catalog, rules: &'a Rules) -> Result<Self> {
        let explosives = choose(catalog, &args.explosives, |def| def.blast().is_some())?;
        let buildables = choose(catalog, &args.targets, |def| def.buildable().is_some() && def.blast().is_none())?;
        let pairs = explosives.len().saturating_mul(buildables.len());
        ensure!(pairs <= MAX_PAIRS, "{pairs} pairs are past the limit of {MAX_PAIRS}: name targets, or use --with");
        warn_about(catalog, explosives.iter().chain(&buildables).copied());
        if pairs == 0 {
            let missing = if explosives.is_empty() { "explosive" } else { "structure or barricade" };
            bail!("there is no {missing} among the items: add --starter, or another folder with --items");
        }

        let explosive = |item: &'a ItemDef| {
            Ok(Explosive { item, blast: blast_of(item)?, distance: args.distance.unwrap_or(usual_distance(item)) })
        };
        let buildable = |item: &'a ItemDef| {
            let hint = if item.blast().is_some() { ": name an explosive with --with" } else { "" };
            let def =
                item.buildable().with_context(|| format!("`{}` is not a structure or barricade{hint}", item.name))?;
            Ok(Buildable { item, def, target: Target::buildable(rules, def) })
        };
        Ok(Self {
            rules,
            explosives: explosives.iter().map(|&item| explosive(&catalog[item])).collect::<Result<_>>()?,
            buildables: buildables.iter().map(|&item| buildable(&catalog[item])).collect::<Result<_>>()?,
        })
    }

    fn hit(&self, buildable: &Buildable<'_>, explosive: &Explosive<'_>) -> Hit {
        let hit = buildable.target.hit(self.rules, explosive.blast, explosive.distance);
        // A raider counts items, and one of them may go off several times.
        Hit { hits: hit.hits.map(|bursts| bursts.div_ceil(crate::behaviour::bursts(explosive.item))), ..hit }
    }

    fn write_json(&self, out: &mut Stdout) -> io::Result<()> {
        for buildable in &self.buildables {
            for explosive in &self.explosives {
                let Hit { damage, hits, .. } = self.hit(buildable, explosive);
                out.json_line(&Pair {
                    target: &buildable.item.name,
                    target_id: buildable.item.legacy_id,
                    health: buildable.target.health,
                    armor: rounded(buildable.target.armor, 6),
                    explosive: &explosive.item.name,
                    explosive_id: explosive.item.legacy_id,
                    distance: explosive.distance,
                    damage,
                    hits,
                })?;
            }
        }
        Ok(())
    }

    /// One line of the table, with `none` in place of a missing number.
    fn cells(&self, buildable: &Buildable<'_>, explosives: &[&Explosive<'_>], none: &str) -> Vec<String> {
        let number = |number: Option<u32>| number.map_or(none.to_owned(), |number| number.to_string());
        let Buildable { item, def, target } = buildable;
        let about =
            [item.name.clone(), toughness(def).into(), number(item.legacy_id.map(u32::from)), number(target.health)];
        about
            .into_iter()
            .chain(explosives.iter().map(|explosive| number(self.hit(buildable, explosive).hits)))
            .collect()
    }

    fn write_csv(&self, out: &mut Stdout) -> csv::Result<()> {
        let explosives: Vec<_> = self.explosives.iter().collect();
        let heading = heading(explosives.iter().map(|it| format!("{} at {} m", it.item.name, it.distance)));
        // Quoted, a name also stays in one cell where the spreadsheet expects semicolons.
        let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
        for row in iter::once(heading).chain(self.buildables.iter().map(|it| self.cells(it, &explosives, ""))) {
            csv.write_record(row.iter().map(|cell| inert(cell)))?;
        }
        Ok(csv.flush()?)
    }

    fn write_table(&self, out: &mut Stdout) -> io::Result<()> {
        let (useful, harmless): (Vec<_>, Vec<_>) =
            self.explosives.iter().partition(|with| self.buildables.iter().any(|it| self.hit(it, with).damage > 0));
        let distances = useful.iter().map(|it| format!("at {} m", it.distance));
        let mut rows = vec![
            heading(useful.iter().map(|it| it.item.name.clone())),
            iter::repeat_n(String::new(), HEADING.len()).chain(distances).collect(),
        ];
        rows.extend(self.buildables.iter().map(|buildable| self.cells(buildable, &useful, "-")));
        table::write(&rows, 2, out)?;
        if !harmless.is_empty() {
            let names: Vec<_> = harmless.iter().map(|it| format!("{} at {} m", it.item.name, it.distance)).collect();
            writeln!(out, "\nNo damage to any of these: {}", printable(&names.join(", ")))?;
        }
        Ok(())
    }
}

const HEADING: [&str; 4] = ["Target", "Armour", "ID", "Health"];

fn heading(explosives: impl Iterator<Item = String>) -> Vec<String> {
    HEADING.into_iter().map(String::from).chain(explosives).collect()
}

/// A cell that no spreadsheet takes for a formula.
fn inert(cell: &str) -> String {
    let cell = printable(cell);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{cell}") } else { cell.into_owned() }
}

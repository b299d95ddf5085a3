//! `bandolier blast`: what one explosion does to one target, and why.

mod picture;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bandolier::blast::{clothing_armor, launch_speed};
use bandolier::items::{BlastDef, Catalog, FindError, FireDef, ItemDef, ItemId};
use bandolier::{Falloff, Rules, TargetKind};
use serde::Serialize;

use crate::item_args::{ItemArgs, warn_about};
use crate::numbers::{self, round_step, rounded};
use crate::output::{self, Stdout, printable};
use crate::rules_args::RulesArgs;
use crate::target::{Target, damage_key, toughness};
use crate::{behaviour, out_file, table};

/// Show what an explosive does to a target, and why
///
/// The target is in plain sight. Without a distance, prints a table by distance and the lethal radius.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bandolier blast Frag
  bandolier blast Frag --distance 4 --wear Vest --wear Helmet
  bandolier blast Charge --target Metal_Wall --svg charge.svg")]
pub(crate) struct Args {
    /// A grenade or a charge: its internal name, legacy ID or GUID
    #[arg(value_name = "ITEM")]
    item: String,

    /// A buildable item, or player, zombie, animal, barricade, structure, vehicle, resource or object
    #[arg(long, value_name = "KIND_OR_ITEM", default_value = "player")]
    target: String,

    /// Metres to the target's closest point, or to a character's feet
    #[arg(long, value_name = "M", value_parser = numbers::distance, allow_negative_numbers = true)]
    distance: Option<f64>,

    /// Dress the player in this garment (repeatable)
    #[arg(long, value_name = "ITEM")]
    wear: Vec<String>,

    /// The target's health [default: a buildable's own, or 100 for a character]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), allow_negative_numbers = true)]
    health: Option<u32>,

    /// Also draw damage against distance in this file
    #[arg(long, value_name = "FILE.svg", value_parser = out_file::parser("svg"))]
    svg: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    rules: RulesArgs,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// An explosive and a target, with every name looked up.
struct Trial<'a> {
    rules: &'a Rules,
    explosive: &'a ItemDef,
    /// An incendiary has one that does nothing, as far as its fire reaches.
    blast: BlastDef,
    target: Target,
    buildable: Option<&'a ItemDef>,
    worn: Vec<&'a ItemDef>,
}

#[derive(Serialize)]
struct Row {
    damage: u32,
    hits: Option<u32>,
    distance: f64,
    base: f32,
    falloff: f64,
    armor: f64,
    launch_speed: f32,
    #[serde(flatten)]
    aftermath: Option<Aftermath>,
}

/// For an item that does more than go off once.
#[derive(Serialize)]
struct Aftermath {
    bursts: u32,
    fire_damage: u32,
    /// Of every burst and the whole fire, to a target that stays where it is.
    total_damage: u32,
}

#[derive(Serialize)]
struct Overview {
    range: f32,
    health: Option<u32>,
    lethal_radius: Option<f64>,
    rows: Vec<Row>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (catalog, rules) = (args.items.load()?, args.rules.load()?);
    let trial = Trial::new(args, &catalog, &rules)?;
    if let Some(path) = &args.svg {
        out_file::write(path, &picture::draw(&trial, args.distance))?;
    }
    let mut out = output::stdout();
    match (args.distance, args.json) {
        (Some(distance), true) => out.json_line(&trial.row(distance)),
        (Some(distance), false) => explain(&trial, distance, &mut out),
        (None, true) => out.json_line(&trial.overview()),
        (None, false) => tabulate(&trial, &mut out),
    }?;
    Ok(out.flush()?)
}

/// The blast of an item that was named as an explosive.
pub(super) fn blast_of(def: &ItemDef) -> Result<&BlastDef> {
    def.blast().with_context(|| match def.throwable() {
        Some(_) => format!("`{}` has no blast: it is a throwable without the `Explosive` flag", def.name),
        None => format!("`{}` has no blast: its type is {}, not Throwable or Charge", def.name, def.type_name),
    })
}

enum Named {
    Kind(TargetKind),
    Item(ItemId),
}

fn find_target(catalog: &Catalog, query: &str) -> Result<Named> {
    let kind = TargetKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(query.trim()));
    match (kind, catalog.find(query)) {
        // An item called `Barricade` is reached by its own spelling.
        (Some(kind), Ok(item)) if catalog[item].name != query || kind.name() == query => Ok(Named::Kind(kind)),
        (_, Ok(item)) => Ok(Named::Item(item)),
        (Some(kind), Err(_)) => Ok(Named::Kind(kind)),
        (None, Err(error @ FindError::Unknown { .. })) => Err(error).context(what_a_target_is()),
        (None, Err(error)) => Err(error.into()),
    }
}

fn what_a_target_is() -> String {
    format!("a target is a buildable item or a kind ({})", TargetKind::ALL.map(TargetKind::name).join(", "))
}

impl<'a> Trial<'a> {
    fn new(args: &Args, catalog: &'a Catalog, rules: &'a Rules) -> Result<Self> {
        let (item, named) = (catalog.find(&args.item)?, find_target(catalog, &args.target)?);
        let garments = args.wear.iter().map(|query| catalog.find(query)).collect::<Result<Vec<_>, _>>()?;
        let target_item = if let Named::Item(item) = named { Some(item) } else { None };
        warn_about(catalog, garments.iter().copied().chain(target_item).chain([item]));

        let blast = match (catalog[item].blast(), catalog[item].fire()) {
            (None, Some(fire)) => {
                let mut nothing = BlastDef::default();
                nothing.range = fire.radius;
                nothing
            }
            _ => blast_of(&catalog[item])?.clone(),
        };
        let mut target = match named {
            Named::Kind(kind) => Target::bare(kind),
            Named::Item(item) => {
                let fault = || format!("`{}` can't be built: {}", catalog[item].name, what_a_target_is());
                Target::buildable(rules, catalog[item].buildable().with_context(fault)?)
            }
        };
        target.health = args.health.or(target.health);
        let mut worn = outfit(garments.iter().map(|&item| &catalog[item]))?;
        if target.kind == TargetKind::Player {
            target.armor = clothing_armor(worn.iter().filter_map(|def| def.garment()));
        } else if !worn.is_empty() {
            output::note("warning: only players wear clothes, so --wear changes nothing");
            worn.clear();
        }
        let buildable = target_item.map(|item| &catalog[item]);
        Ok(Self { rules, explosive: &catalog[item], blast, target, buildable, worn })
    }

    fn row(&self, distance: f64) -> Row {
        let hit = self.target.hit(self.rules, &self.blast, distance);
        Row {
            damage: hit.damage,
            hits: hit.hits,
            distance,
            base: hit.exposure.base,
            falloff: rounded(hit.exposure.falloff, 6),
            armor: rounded(hit.exposure.armor, 6),
            launch_speed: if self.target.kind.is_mobile() {
                launch_speed(self.rules, &self.blast, distance)
            } else {
                0.0
            },
            aftermath: self.aftermath(distance, hit.damage),
        }
    }

    fn aftermath(&self, distance: f64, damage: u32) -> Option<Aftermath> {
        let (bursts, fire) = (behaviour::bursts(self.explosive), self.explosive.fire());
        let can_burn = self.target.kind.is_character() && !self.target.is_spared_by_pvp(self.rules);
        let fire_damage =
            fire.filter(|fire| can_burn && distance <= fire.radius.into()).map_or(0, FireDef::total_damage);
        let total_damage = damage.saturating_mul(bursts).saturating_add(fire_damage);
        (bursts > 1 || fire.is_some()).then_some(Aftermath { bursts, fire_damage, total_damage })
    }

    fn overview(&self) -> Overview {
        let range = rounded(self.blast.range, 4);
        let step = round_step(range, 16);
        let steps = (0..).map(|index| rounded(f64::from(index) * step, 2)).take_while(|&distance| distance < range);
        Overview {
            range: self.blast.range,
            health: self.target.health,
            lethal_radius: self.target.lethal_radius(self.rules, &self.blast),
            rows: steps.chain([range]).map(|distance| self.row(distance)).collect(),
        }
    }

    /// Such as `Frag against a player in Vest, Helmet`.
    fn title(&self) -> String {
        let kind = self.target.kind;
        let article = if kind.name().starts_with(['a', 'o']) { "an" } else { "a" };
        let target = self.buildable.map_or(format!("{article} {kind}"), |def| def.name.clone());
        let worn: Vec<_> = self.worn.iter().map(|def| def.name.as_str()).collect();
        let clothes = if worn.is_empty() { String::new() } else { format!(" in {}", worn.join(", ")) };
        format!("{} against {target}{clothes}", self.explosive.name)
    }

    fn falloff_formula(&self, distance: &str) -> String {
        let share = format!("{distance} / {} m", self.blast.range);
        let is_quadratic = self.target.kind == TargetKind::Player && self.rules.player_falloff == Falloff::Quadratic;
        if is_quadratic { format!("1 − ({share})²") } else { format!("1 − {share}") }
    }

    fn armor_reason(&self) -> String {
        let piece = |def: &&ItemDef| {
            let garment = def.garment()?;
            let share =
                if garment.slot.stops_blasts() { garment.explosion_armor.to_string() } else { "ignored".into() };
            Some(format!("{} {share}", def.name))
        };
        let pieces: Vec<_> = self.worn.iter().filter_map(piece).collect();
        match self.buildable.and_then(ItemDef::buildable) {
            Some(def) => toughness(def).into(),
            None if pieces.is_empty() => "none".into(),
            None => format!("mean of hat, shirt, vest and pants, 1 where bare: {}", pieces.join(", ")),
        }
    }

    /// The lethal radius, or why there is none.
    fn verdict(&self) -> String {
        let verb = if self.target.kind.is_character() { "kills" } else { "destroys it" };
        let best = self.row(0.0);
        match (self.target.lethal_radius(self.rules, &self.blast), self.target.health, best.hits) {
            _ if self.target.is_spared_by_pvp(self.rules) => "PvP is off, so players take no damage.".into(),
            _ if best.damage == 0 && best.aftermath.is_some_and(|it| it.fire_damage > 0) => {
                "Only its fire does harm.".into()
            }
            _ if best.damage == 0 => "It does no damage at any distance.".into(),
            (Some(radius), Some(health), _) => {
                format!("Lethal radius {radius} m: one hit {verb} from {health} health.")
            }
            (None, Some(health), Some(hits)) => {
                format!("No lethal radius: {health} health takes at least {hits} hits.")
            }
            _ => "Its health is up to the map: give --health to count hits.".into(),
        }
    }
}

/// The garments in the order of their slots, which is the order in which the rules add them up.
fn outfit<'a>(items: impl Iterator<Item = &'a ItemDef>) -> Result<Vec<&'a ItemDef>> {
    let mut slots = BTreeMap::new();
    for def in items {
        let Some(garment) = def.garment() else { bail!("`{}` can't be worn: its type is {}", def.name, def.type_name) };
        if let Some(other) = slots.insert(garment.slot, def) {
            bail!("`{}` and `{}` both go in the {} slot: wear one of them", other.name, def.name, garment.slot);
        }
    }
    Ok(slots.into_values().collect())
}

fn explain(trial: &Trial<'_>, distance: f64, out: &mut Stdout) -> io::Result<()> {
    let (row, kind) = (trial.row(distance), trial.target.kind);
    writeln!(out, "{} at {distance} m: {} damage\n", printable(&trial.title()), row.damage)?;
    let falloff = if row.falloff > 0.0 {
        trial.falloff_formula(&format!("{distance} m"))
    } else {
        format!("the blast ends at {} m", trial.blast.range)
    };
    let product = if trial.target.is_spared_by_pvp(trial.rules) { "PvP is off" } else { "the product, rounded down" };
    let mut lines = vec![
        ["Base".into(), row.base.to_string(), damage_key(kind)],
        ["Falloff".into(), format!("× {}", rounded(row.falloff, 4)), falloff],
        ["Armour".into(), format!("× {}", rounded(row.armor, 4)), trial.armor_reason()],
        ["Damage".into(), row.damage.to_string(), product.into()],
    ];
    if let Some((hits, health)) = row.hits.zip(trial.target.health) {
        lines.push(["Hits".into(), hits.to_string(), format!("to take {health} health")]);
    }
    if row.launch_speed > 0.0 {
        lines.push(["Launch".into(), format!("{} m/s", rounded(row.launch_speed, 2)), "away from the centre".into()]);
    }
    if let Some(Aftermath { bursts, fire_damage, total_damage }) = row.aftermath {
        let sum = format!("{bursts} × {} + {fire_damage} of fire, to a target that stays where it is", row.damage);
        lines.push(["In all".into(), total_damage.to_string(), sum]);
    }
    table::write(&lines, table::NO_NUMBERS, out)?;
    conclude(trial, out)
}

fn tabulate(trial: &Trial<'_>, out: &mut Stdout) -> io::Result<()> {
    let (base, armor) = (trial.blast.damage[trial.target.kind], rounded(trial.target.armor, 4));
    writeln!(out, "{}", printable(&trial.title()))?;
    let (falloff, reason) = (trial.falloff_formula("distance"), trial.armor_reason());
    writeln!(out, "Damage is {base} × ({falloff}) × {armor} for armour ({})\n", printable(&reason))?;
    let columns = if trial.target.kind.is_mobile() { 5 } else { 4 };
    let cells = |row: &Row| {
        let hits = row.hits.map_or("-".into(), |hits| hits.to_string());
        let (distance, launch) = (format!("{:.2} m", row.distance), format!("{:.1} m/s", row.launch_speed));
        [distance, format!("{:.3}", row.falloff), row.damage.to_string(), hits, launch]
    };
    let mut rows = vec![["Distance", "Falloff", "Damage", "Hits", "Launch"].map(String::from)];
    rows.extend(trial.overview().rows.iter().map(cells));
    table::write(&rows.iter().map(|row| &row[..columns]).collect::<Vec<_>>(), 0, out)?;
    conclude(trial, out)
}

fn conclude(trial: &Trial<'_>, out: &mut Stdout) -> io::Result<()> {
    writeln!(out, "\n{}", trial.verdict())?;
    let more = behaviour::in_words(trial.explosive);
    if more.is_empty() { Ok(()) } else { writeln!(out, "A hit is one blast. Besides: {}.", more.join(", ")) }
}

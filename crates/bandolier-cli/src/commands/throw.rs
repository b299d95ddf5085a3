//! `bandolier throw`: where a throwable goes over flat ground.

mod field;
mod picture;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use bandolier::{Swing, TargetKind, Vec3};
use serde::Serialize;

use self::field::{Ending, Field, Moment, Throw};
use crate::item_args::{ItemArgs, warn_about};
use crate::numbers::{self, rounded};
use crate::output::{self, Stdout, printable};
use crate::rules_args::RulesArgs;
use crate::target::Target;
use crate::{out_file, table};

/// Show the arc of a throw, where it lands, and the pitch that reaches farthest
///
/// The thrower stands on flat ground with their feet at the origin, and faces along +X.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  bandolier throw Frag
  bandolier throw Frag --pitch -10 --weak
  bandolier throw Smoke --pitch 45 --olympic --svg smoke.svg")]
pub(crate) struct Args {
    /// A throwable: its internal name, legacy ID or GUID
    #[arg(value_name = "ITEM")]
    item: String,

    /// Degrees above the horizon, from -90 to 90 [default: the pitch that reaches farthest]
    #[arg(long, value_name = "DEGREES", value_parser = numbers::pitch, allow_hyphen_values = true)]
    pitch: Option<f64>,

    /// Throw with the secondary button
    #[arg(long)]
    weak: bool,

    /// Give the thrower the Olympic boost
    #[arg(long)]
    olympic: bool,

    /// Also draw the arc in this file
    #[arg(long, value_name = "FILE.svg", value_parser = out_file::parser("svg"))]
    svg: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    rules: RulesArgs,

    /// Print one JSON object, with a point for each tick
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    path: &'a [Vec3],
    pitch: f64,
    first_impact: Option<Moment>,
    end: Moment,
    ending: Ending,
    farthest: Reach,
}

#[derive(Serialize)]
struct Reach {
    pitch: f64,
    distance: f32,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (catalog, rules) = (args.items.load()?, args.rules.load()?);
    let item = catalog.find(&args.item)?;
    warn_about(&catalog, [item]);
    let def = &catalog[item];
    let Some(throwable) = def.throwable() else {
        bail!("`{}` can't be thrown: its type is {}", def.name, def.type_name)
    };

    let swing = if args.weak { Swing::Weak } else { Swing::Strong };
    let mut field = Field::new(catalog.clone(), rules.clone(), (item, throwable), swing, args.olympic);
    let best_pitch = field.farthest_pitch();
    let (farthest, throw) = (field.throw(best_pitch), field.throw(args.pitch.unwrap_or(best_pitch)));

    let (strength, boost) = (if args.weak { "weak" } else { "strong" }, if args.olympic { " Olympic" } else { "" });
    let title = format!("{}: a {strength}{boost} throw at {}°", def.name, rounded(throw.pitch, 2));
    if let Some(path) = &args.svg {
        out_file::write(path, &picture::draw(&title, &rules, throwable, &throw, &farthest))?;
    }
    let mut out = output::stdout();
    if args.json {
        let Throw { ref path, pitch, first_impact, end, ending, .. } = throw;
        let farthest = Reach { pitch: farthest.pitch, distance: farthest.end.at.x };
        out.json_line(&Summary { path, pitch, first_impact, end, ending, farthest })?;
    } else {
        writeln!(out, "{}\n", printable(&title))?;
        tabulate(&throw, &mut out)?;
        writeln!(out, "\n{}", reach(&farthest))?;
        if let Some(blast) = throwable.blast().filter(|_| throwable.fuse.is_some() || throw.ending == Ending::Impact) {
            let damage = Target::bare(TargetKind::Player).hit(&rules, blast, throw.end.at.length().into()).damage;
            if damage > 0 {
                writeln!(out, "A thrower who stays put takes {damage} damage before armour.")?;
            }
        }
    }
    Ok(out.flush()?)
}

fn tabulate(throw: &Throw, out: &mut Stdout) -> io::Result<()> {
    let peak = Some(throw.peak).filter(|peak| 0.0 < peak.seconds && peak.seconds < throw.end.seconds);
    let moments = [
        ("Released", Some(Moment { seconds: 0.0, at: throw.path[0] })),
        ("Highest", peak),
        ("First impact", throw.first_impact),
        (throw.ending.phrase(), Some(throw.end)),
    ];
    let cells = |(name, moment): (&str, Option<Moment>)| {
        let Moment { seconds, at } = moment?;
        Some([name.to_owned(), format!("{seconds:.2} s"), metres(at.x), metres(at.y)])
    };
    let mut rows = vec![["", "Time", "Distance", "Height"].map(String::from)];
    rows.extend(moments.into_iter().filter_map(cells));
    table::write(&rows, 1, out)
}

fn reach(farthest: &Throw) -> String {
    let aloft = if farthest.first_impact.is_none() { ", still in the air" } else { "" };
    format!("A pitch of {}° reaches farthest: {}{aloft}.", farthest.pitch, metres(farthest.end.at.x))
}

fn metres(length: f32) -> String {
    format!("{:.2} m", rounded(length, 2))
}

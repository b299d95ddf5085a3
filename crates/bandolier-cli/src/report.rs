//! A run as one HTML page: a map with a time slider, and a list of events that explains each hit.
//!
//! The page's size is bounded. Paths get coarser and lists are cut, and the page says so.

mod explain;
mod figures;
mod log;
mod relief;
mod track;

use std::path::{Path, PathBuf};

use anyhow::Result;
use askama::Template;
use bandolier::{Event, TICK, Tick, Vec3};
use bandolier_net::memory::Conditions;
use bandolier_world::Game;
use serde::Serialize;

use self::figures::{Figure, Figures};
use self::log::{Entry, Log, Strike};
use self::relief::{Picture, Relief};
use crate::out_file;
use crate::output::{self, count, fitted};
use crate::story::labels::Labels;

/// Figures, changes of health, blasts and noises after the first tick. The page ends on the tick that passes this.
const MAX_RECORDS: usize = 100_000;
/// Columns of a name.
const LONGEST_NAME: usize = 48;

const STYLE: &str = include_str!("../templates/report/page.css");
const SCRIPTS: [&str; 4] = [
    include_str!("../templates/report/scene.js"),
    include_str!("../templates/report/labels.js"),
    include_str!("../templates/report/map.js"),
    include_str!("../templates/report/controls.js"),
];

/// Gathers a page tick by tick.
pub(crate) struct Report {
    path: PathBuf,
    title: String,
    /// With its seed.
    link: Option<(Conditions, u64)>,
    figures: Figures,
    log: Log,
    rings: Rings,
    relief: Relief,
    last_tick: Tick,
    /// What the scene began with, which its own file bounds.
    first_records: Option<usize>,
    is_cut: bool,
}

#[derive(Default, Serialize)]
struct Rings {
    blasts: Vec<Ring>,
    flashes: Vec<Ring>,
    noises: Vec<Ring>,
    zones: Vec<Ring>,
}

#[derive(Serialize)]
struct Ring {
    tick: Tick,
    at: [i32; 3],
    radius: i32,
    /// What went off.
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    strikes: Vec<Strike>,
}

#[derive(Template)]
#[template(path = "report/page.html")]
struct Page<'a> {
    title: &'a str,
    summary: String,
    caveats: &'a [String],
    entries: &'a [Entry],
    scene: Scene<'a>,
}

/// What `scene.js` describes.
#[derive(Serialize)]
struct Scene<'a> {
    last_tick: Tick,
    ticks_per_second: u128,
    level: Vec<Picture>,
    figures: &'a [Figure],
    #[serde(flatten)]
    rings: &'a Rings,
}

impl Ring {
    fn new(tick: Tick, at: Vec3, radius: f32) -> Self {
        Self {
            tick,
            at: at.to_array().map(centimetres),
            radius: centimetres(radius),
            name: String::new(),
            strikes: Vec::new(),
        }
    }
}

impl Report {
    /// If `title` is a path, only its last part is shown: the page is for sharing.
    pub(crate) fn new(path: &Path, title: &str, link: Option<(Conditions, u64)>) -> Self {
        Self {
            path: path.to_owned(),
            link,
            title: fitted(&Path::new(title).file_name().unwrap_or_default().to_string_lossy(), 2 * LONGEST_NAME),
            figures: Figures::new(),
            log: Log::default(),
            rings: Rings::default(),
            relief: Relief::default(),
            last_tick: Tick(0),
            first_records: None,
            is_cut: false,
        }
    }

    /// Takes in the tick that has just run.
    pub(crate) fn observe(&mut self, tick: Tick, game: &Game, events: &[Event], labels: &Labels) {
        self.is_cut = self.first_records.is_some_and(|first| self.records() > first + MAX_RECORDS);
        if self.is_cut {
            return;
        }
        self.last_tick = tick;
        self.figures.observe(tick, game, labels);
        self.relief.observe(tick, game);
        for event in events {
            let strike = self.log.note(tick, event, game, labels, &self.figures);
            let rings = &mut self.rings;
            let named = |ring: Ring| Ring { name: self.log.source.clone(), ..ring };
            match *event {
                Event::Exploded(ref blast) => rings.blasts.push(named(Ring::new(tick, blast.at, blast.range))),
                Event::Noise { at, radius, .. } => rings.noises.push(Ring::new(tick, at, radius)),
                Event::FlashWentOff { at, .. } => {
                    rings.flashes.push(named(Ring::new(tick, at, game.engine.rules().flash_range)));
                }
                _ => {}
            }
            if let Some((strike, blast)) = strike.zip(rings.blasts.last_mut()) {
                blast.strikes.push(strike);
            }
        }
        self.log.end_tick(tick, game);
        self.first_records = self.first_records.or(Some(self.records()));
    }

    /// Writes the page, and repeats on standard error what it leaves out.
    pub(crate) fn finish(mut self, game: &Game) -> Result<()> {
        self.rings.zones.extend(game.world.safe_zones().iter().map(|it| Ring::new(Tick(0), it.center, it.radius)));
        let caveats = self.caveats();
        let (last_tick, ticks_per_second) = (self.last_tick, 1000 / TICK.as_millis());
        let level = self.relief.pictures(game)?;
        let scene = Scene { last_tick, ticks_per_second, level, figures: &self.figures.all, rings: &self.rings };
        let page = Page {
            title: &self.title,
            summary: self.summary(game),
            caveats: &caveats,
            entries: &self.log.entries,
            scene,
        };
        out_file::write(&self.path, &page)?;
        caveats.iter().for_each(|caveat| output::note(format_args!("warning: the report is shortened. {caveat}")));
        Ok(())
    }

    fn records(&self) -> usize {
        self.figures.records + self.rings.blasts.len() + self.rings.flashes.len() + self.rings.noises.len()
    }

    fn summary(&self, game: &Game) -> String {
        let rules = crate::rules_args::describe(game.engine.rules());
        let link = self.link.map_or("with no network".to_owned(), |(Conditions { delay, jitter, loss, .. }, seed)| {
            let (delay, jitter, loss) =
                (delay.as_millis(), jitter.as_millis(), crate::numbers::rounded(loss * 100.0, 2));
            format!(
                "over a link with {delay} ms of delay each way, {jitter} ms of jitter and {loss}% loss (seed {seed})"
            )
        });
        let (players, blasts) =
            (count(game.engine.players().count(), "player"), count(self.rings.blasts.len(), "blast"));
        let Log { deaths, destroyed, .. } = self.log;
        let seconds = self.last_tick.seconds();
        format!("{seconds} s under {rules}, {link} · {players} · {blasts} · {deaths} dead · {destroyed} destroyed")
    }

    fn caveats(&self) -> Vec<String> {
        let cut = self.is_cut.then(|| format!("It ends at {:.2} s, as it can hold no more.", self.last_tick.seconds()));
        cut.into_iter().chain(self.figures.caveat()).chain(self.log.caveats()).collect()
    }
}

/// Whole numbers keep the page small.
fn centimetres(metres: f32) -> i32 {
    (metres * 100.0).round() as i32
}

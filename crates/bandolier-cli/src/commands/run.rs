//! `bandolier run`: a scenario, played and told.

mod ending;
mod link;
mod plugins;
mod summary;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bandolier::{Event, Tick};
use bandolier_net::memory::Conditions;
use bandolier_server::Recorder;
use bandolier_world::Game;
use bandolier_world::scenario::{Names, RefusedStep, Scenario, Script};

use self::ending::Ending;
use self::plugins::{PluginArgs, Plugins};
use crate::item_args::ItemArgs;
use crate::out_file;
use crate::output::{self, Stdout};
use crate::report::Report;
use crate::rules_args::RulesArgs;
use crate::scenario_file::ScenarioFile;
use crate::story::json;
use crate::story::labels::Labels;
use crate::story::sentence::Sentence;
use crate::story::timeline::Timeline;

/// Play a scenario and print what happens
///
/// Without a file it plays the built-in raid. `--rules` replaces the file's own rules.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  bandolier run\n  bandolier run examples/cover.toml --rules classic --json\n  bandolier run --link 100,30,20 --seed 7"
)]
pub(crate) struct Args {
    /// The scenario's TOML file
    scenario: Option<PathBuf>,

    #[command(flatten)]
    items: ItemArgs,

    #[command(flatten)]
    rules: RulesArgs,

    #[command(flatten)]
    plugins: PluginArgs,

    /// Print every event as a line of JSON, and then an `end` line
    #[arg(long)]
    json: bool,

    /// Show noises, bounces and bookkeeping in the timeline too
    #[arg(long, short)]
    verbose: bool,

    /// Also write a page with a map, a time slider and each hit explained
    #[arg(long, value_name = "FILE.html", value_parser = out_file::parser("html"))]
    report: Option<PathBuf>,

    /// Also write a recording for `bandolier replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Play through a server and a client for each player, over a link with this one-way delay, jitter and loss
    #[arg(long, value_name = "DELAY_MS,JITTER_MS,LOSS_PERCENT", value_parser = link::conditions)]
    link: Option<Conditions>,

    /// Seeds the link's jitter and loss, and plugins' `math.random`. Nothing else is random
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
}

/// One tick, just after it ran.
struct Frame<'a> {
    /// Counted from the start of the scenario, which under a link is not the start of the game.
    tick: Tick,
    game: &'a Game,
    events: &'a [Event],
    names: &'a Names,
    /// What lay behind the last so many refusals among the events.
    refusals: &'a [RefusedStep],
}

impl<'a> Frame<'a> {
    fn new(tick: Tick, game: &'a Game, events: &'a [Event], script: &'a Script) -> Self {
        Self { tick, game, events, names: script.names(), refusals: script.refusals() }
    }
}

/// Everything that follows a run, tick by tick.
struct Audience {
    labels: Labels,
    ending: Ending,
    /// `None` for JSON.
    timeline: Option<Timeline>,
    report: Option<Report>,
    recorder: Option<Recorder>,
    out: Stdout,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let file = match &args.scenario {
        Some(path) => ScenarioFile::read(path)?,
        None => ScenarioFile::built_in("the built-in raid", Scenario::raid()),
    };
    let (mut map, script) = file.stage(args.items.load()?, args.rules.load_or(file.scenario.rules())?)?;
    let mut plugins = Plugins::read(&args.plugins, args.seed)?;
    let recorder = args.record.as_ref().map(|path| {
        Recorder::create(path, &mut map.game, &map.names).with_context(|| format!("can't record to {}", path.display()))
    });
    let recorder = recorder.transpose()?;

    let labels = Labels::new(&map.game, &map.names);
    let timeline = (!args.json).then(|| Timeline::new(&labels, args.verbose));
    let report =
        args.report.as_ref().map(|path| Report::new(path, &file.title, args.link.map(|link| (link, args.seed))));
    let audience = Audience {
        labels,
        ending: Ending::new(&map.game, &map.names),
        timeline,
        report,
        recorder,
        out: output::stdout(),
    };
    match args.link {
        Some(conditions) => link::play(map.game, script, conditions, args.seed, &mut plugins, audience)?,
        None => play(map.game, script, &mut plugins, audience)?,
    }
    plugins.finish()
}

fn play(mut game: Game, mut script: Script, plugins: &mut Plugins, mut audience: Audience) -> Result<()> {
    plugins.start(&mut game, &script)?;
    for tick in (0..=script.last_tick().0).map(Tick) {
        let mut events = script.tick_with(&mut game, plugins.hooks());
        events.extend_from_slice(game.events());
        audience.watch(&Frame::new(tick, &game, &events, &script))?;
        for player in plugins.turn((tick, &events), &mut game, &mut script, &mut audience)? {
            game.leave(player);
        }
    }
    audience.finish(&Frame::new(script.last_tick(), &game, &[], &script))
}

impl Audience {
    fn watch(&mut self, frame: &Frame<'_>) -> Result<()> {
        self.labels.observe(frame.game, frame.names);
        self.ending.observe(frame);
        if let Some(recorder) = &mut self.recorder {
            recorder.follow_names(frame.names);
            recorder.follow(frame.game);
        }
        if let Some(report) = &mut self.report {
            report.observe(frame.tick, frame.game, frame.events, &self.labels);
        }
        let is_refusal = |event: &Event| matches!(event, Event::Refused { .. });
        let untraced =
            frame.events.iter().filter(|event| is_refusal(event)).count().saturating_sub(frame.refusals.len());
        let mut steps = std::iter::repeat_n(None, untraced).chain(frame.refusals.iter().map(Some));
        for event in frame.events {
            let step = if is_refusal(event) { steps.next().flatten() } else { None };
            if let Some(timeline) = &mut self.timeline {
                let mut sentence = Sentence::of(frame.tick, event, &self.labels);
                if let Some(step) = step {
                    sentence = sentence.with_step(step);
                }
                timeline.write_sentence(frame.tick, sentence, &mut self.out)?;
            } else {
                let mut line = json::event(frame.tick, event, &self.labels);
                line.extend(step.map(json::refused_step).unwrap_or_default());
                self.out.json_line(&line)?;
            }
        }
        Ok(())
    }

    fn finish(mut self, last: &Frame<'_>) -> Result<()> {
        match &self.timeline {
            Some(timeline) => summary::write(last, &self.ending, timeline.folded(), &self.labels, &mut self.out)?,
            None => self.out.json_line(&self.ending.json(last, &self.labels))?,
        }
        self.out.flush()?;
        self.recorder.map_or(Ok(()), Recorder::close).context("the recording is incomplete")?;
        self.report.map_or(Ok(()), |report| report.finish(last.game))
    }
}

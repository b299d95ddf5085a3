//! `bandolier replay`: a recording, run again, checked and told.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bandolier::{BodyId, Event, PlayerId};
use bandolier_server::{RecordingError, Replay};
use bandolier_world::Game;
use serde_json::json;

use crate::output::{self, count, printable};
use crate::story::json;
use crate::story::labels::Labels;
use crate::story::timeline::Timeline;

/// Run a recording again, check it tick by tick, and print what happened
///
/// It needs no other file. If the replay differs from the match it names the first tick that does, and exits with 1.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file from `serve --record` or `run --record`
    #[arg(value_name = "FILE")]
    recording: PathBuf,

    /// Show only what this player did, and what was done to them: a name, or a seat such as '#3' (repeatable)
    #[arg(long, value_name = "PLAYER")]
    player: Vec<String>,

    /// Show only what happened to things with this text in their label, such as `wall` or '#12'
    #[arg(long, value_name = "TEXT")]
    target: Option<String>,

    /// Print every event as a line of JSON, and then an `end` line
    #[arg(long)]
    json: bool,

    /// Show noises, bounces and bookkeeping in the timeline too
    #[arg(long, short)]
    verbose: bool,

    /// Only check the recording
    #[arg(long, short, conflicts_with_all = ["player", "target", "verbose"])]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  bandolier replay friday.rec --target wall
  bandolier replay friday.rec --player Ash --json";

pub(crate) fn run(args: &Args) -> Result<()> {
    let context = || format!("can't replay {}", args.recording.display());
    let mut replay = Replay::open(&args.recording).with_context(context)?;
    let (start, mut labels) = (replay.game().engine.now(), Labels::new(replay.game(), replay.names()));
    let (mut timeline, mut out) = (Timeline::new(&labels, args.verbose), output::stdout());
    let mut filter = Filter::new(args, replay.game());

    while let Some(tick) = replay.tick().map_err(|error| explain(error, &replay)).with_context(context)? {
        let game = replay.game();
        labels.observe(game, replay.names());
        filter.observe(game);
        for event in game.events().iter().filter(|event| !args.quiet && filter.shows(event, game, &labels)) {
            if args.json {
                out.json_line(&json::event(tick, event, &labels))?;
            } else {
                timeline.write(tick, event, &labels, &mut out)?;
            }
        }
    }

    let (game, hash) = (replay.game(), format!("{:016x}", replay.hash()));
    let (last, ticks) = (game.engine.now().0.saturating_sub(1), game.engine.now().0 - start.0);
    if args.json {
        let complete = replay.is_complete();
        out.json_line(&json!({ "tick": last, "event": "end", "ticks": ticks, "hash": hash, "complete": complete }))?;
    } else {
        for player in filter.seats.iter().filter_map(|&seat| game.engine.player(seat)) {
            let (seat, account) = (player.id(), player.account());
            writeln!(out, "#{} {} has the account {account}", seat.0, printable(game.name(seat)))?;
        }
        writeln!(out, "{} replayed exactly, to the hash {hash}", count(ticks as usize, "tick"))?;
    }
    out.flush()?;
    if !replay.is_complete() {
        output::note(format_args!("warning: the recording was cut short after tick {last}, or is still being written"));
    }
    if !args.player.is_empty() && filter.seats.is_empty() {
        bail!("nobody in the recording is called {}", args.player.join(" or "));
    }
    Ok(())
}

fn explain(error: RecordingError, replay: &Replay) -> anyhow::Error {
    let (theirs, ours) = (printable(replay.release()), env!("CARGO_PKG_VERSION"));
    match error {
        RecordingError::Differs { .. } if theirs != ours => {
            anyhow::anyhow!("{error}; release {theirs} recorded it and this is {ours}, so try that release")
        }
        _ => error.into(),
    }
}

struct Filter {
    /// In lower case, as is `target`.
    players: Vec<String>,
    /// Everyone who has had one of those names so far: a name is neither unique nor for good.
    seats: Vec<PlayerId>,
    target: Option<String>,
}

impl Filter {
    fn new(args: &Args, game: &Game) -> Self {
        let players = args.player.iter().map(|name| name.to_lowercase()).collect();
        let mut filter = Self { players, seats: Vec::new(), target: args.target.as_deref().map(str::to_lowercase) };
        game.engine.players().for_each(|player| filter.consider(player.id(), game));
        filter
    }

    fn observe(&mut self, game: &Game) {
        for event in game.events() {
            if let Event::Joined { player, .. } = *event {
                self.consider(player, game);
            }
        }
    }

    fn consider(&mut self, seat: PlayerId, game: &Game) {
        let is_meant = |wanted: &String| match wanted.strip_prefix('#').and_then(|digits| digits.parse().ok()) {
            Some(number) => seat == PlayerId(number),
            None => game.name(seat).to_lowercase() == *wanted,
        };
        if self.players.iter().any(is_meant) && !self.seats.contains(&seat) {
            self.seats.push(seat);
        }
    }

    fn shows(&self, event: &Event, game: &Game, labels: &Labels) -> bool {
        let target = target_of(event);
        let involved = [event.actor(), target.and_then(|body| game.engine.player_of_body(body))];
        let is_target = |text: &String| {
            let label = target.map(|body| labels.body(body).to_lowercase()).unwrap_or_default();
            // `#12` is not a part of `#120`.
            if text.starts_with('#') { label.ends_with(text) } else { label.contains(text) }
        };
        (self.players.is_empty() || involved.iter().flatten().any(|seat| self.seats.contains(seat)))
            && self.target.as_ref().is_none_or(is_target)
    }
}

/// The body that an event happened to.
fn target_of(event: &Event) -> Option<BodyId> {
    match event {
        Event::Damaged(damage) => Some(damage.target),
        Event::Died(death) | Event::Destroyed(death) => Some(death.target),
        Event::Spared { target: body, .. }
        | Event::Launched { target: body, .. }
        | Event::Placed { body, .. }
        | Event::Salvaged { body, .. }
        | Event::Stuck { body, .. }
        | Event::MannequinChanged { mannequin: body, .. }
        | Event::ChargeFired { charge: body, .. } => Some(*body),
        _ => None,
    }
}

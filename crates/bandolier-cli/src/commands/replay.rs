//! `bandolier replay`: a recording, run again, checked and told.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bandolier::{BodyId, Event, PlayerId, Subject};
use bandolier_server::{Divergence, DivergenceCause, Participant, RecordingError, Replay};
use serde_json::json;

use crate::output::{self, count, printable};
use crate::story::json;
use crate::story::labels::Labels;
use crate::story::timeline::Timeline;

/// Print what happened in a recording, and verify it by running it again
///
/// It needs no other file. If the replay differs from the match it names the first tick that does, and exits with 1.
/// That is only a warning where an older release or another game recorded it.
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
    let mut labels = Labels::of_replay(&replay);
    let (mut timeline, mut out) = (Timeline::new(&labels, args.verbose), output::stdout());
    let (start, mut filter) = (replay.now(), Filter::new(args, &replay));

    loop {
        let tick = match replay.tick() {
            // The rest of the match is still shown, and the verdict has the difference.
            Ok(Some(tick)) | Err(RecordingError::Differs { tick, .. }) => tick,
            Ok(None) => break,
            Err(error) => return Err(error).with_context(context),
        };
        labels.observe_replay(&replay);
        filter.observe(&replay);
        for event in replay.events().iter().filter(|event| !args.quiet && filter.shows(event, &labels)) {
            if args.json {
                out.json_line(&json::event(tick, event, &labels))?;
            } else {
                timeline.write(tick, event, &labels, &mut out)?;
            }
        }
    }

    let (hash, divergence) = (format!("{:016x}", replay.hash()), replay.divergence());
    let (last, ticks) = (replay.now().0.saturating_sub(1), replay.now().0 - start.0);
    let verified = divergence.map_or(ticks, |it| it.tick.0 - start.0);
    if args.json {
        out.json_line(&json!({
            "tick": last, "event": "end", "ticks": ticks, "hash": hash, "complete": replay.is_complete(),
            "verified_ticks": verified, "release": replay.release(), "game": replay.game_name(),
        }))?;
    } else {
        for it in filter.seats.iter().filter_map(|&seat| replay.participant(seat)) {
            writeln!(out, "#{} {} has the account {}", it.player.0, printable(&it.name), it.account)?;
        }
        match (count(ticks as usize, "tick"), divergence) {
            (ticks, None) => writeln!(out, "{ticks} replayed exactly, to the hash {hash}")?,
            (ticks, Some(_)) => writeln!(out, "{ticks} read as recorded, and the first {verified} verified")?,
        }
    }
    out.flush()?;
    if !replay.is_complete() {
        output::note(format_args!("warning: the recording was cut short after tick {last}, or is still being written"));
    }
    divergence.map_or(Ok(()), |it| explain(it, &replay)).with_context(context)?;
    if !args.player.is_empty() && filter.seats.is_empty() {
        bail!("nobody in the recording is called {}", args.player.join(" or "));
    }
    Ok(())
}

/// A warning where there is a reason for it, and otherwise an error.
fn explain(Divergence { tick, cause, .. }: Divergence, replay: &Replay) -> Result<()> {
    let (release, game) = (printable(replay.release()), printable(replay.game_name()));
    let reason = match cause {
        DivergenceCause::OlderRelease => {
            format!("the simulation has been corrected since release {release}, which can verify it")
        }
        DivergenceCause::OwnCode => "its game was changed by code of its own, which `replay` lacks".to_owned(),
        DivergenceCause::OtherGame => format!("it is a match of {game}, whose own program can verify it"),
        _ => bail!(
            "the replay first differs from the match on tick {tick}, at {:.2} s, so the file may have been altered",
            tick.seconds()
        ),
    };
    output::note(format_args!("warning: from tick {tick} on, the match is shown but not verified: {reason}"));
    Ok(())
}

struct Filter {
    /// In lower case, as is `target`.
    players: Vec<String>,
    /// Everyone who has had one of those names so far: a name is neither unique nor for good.
    seats: BTreeSet<PlayerId>,
    /// The bodies that they have had.
    bodies: BTreeSet<BodyId>,
    target: Option<String>,
}

impl Filter {
    fn new(args: &Args, replay: &Replay) -> Self {
        let players = args.player.iter().map(|name| name.to_lowercase()).collect();
        let (seats, bodies) = Default::default();
        let mut filter = Self { players, seats, bodies, target: args.target.as_deref().map(str::to_lowercase) };
        for participant in replay.participants() {
            filter.consider(participant);
        }
        filter
    }

    fn observe(&mut self, replay: &Replay) {
        for event in replay.events() {
            if let Event::Joined { player, .. } = *event
                && let Some(joined) = replay.participant(player)
            {
                self.consider(joined);
            }
        }
    }

    fn consider(&mut self, Participant { player, name, body, .. }: &Participant) {
        let is_meant = |wanted: &String| match wanted.strip_prefix('#').and_then(|digits| digits.parse().ok()) {
            Some(seat) => *player == PlayerId(seat),
            None => name.to_lowercase() == *wanted,
        };
        if self.players.iter().any(is_meant) || self.seats.contains(player) {
            self.seats.insert(*player);
            self.bodies.extend(body);
        }
    }

    fn shows(&self, event: &Event, labels: &Labels) -> bool {
        let target = target_of(event);
        let is_involved = event.actor().is_some_and(|player| self.seats.contains(&player))
            || matches!(event.subject(), Some(Subject::Player(player)) if self.seats.contains(&player))
            || target.is_some_and(|body| self.bodies.contains(&body));
        let is_target = |text: &String| {
            let label = target.map(|body| labels.body(body).to_lowercase()).unwrap_or_default();
            // `#12` is not a part of `#120`.
            if text.starts_with('#') { label.ends_with(text) } else { label.contains(text) }
        };
        (self.players.is_empty() || is_involved) && self.target.as_ref().is_none_or(is_target)
    }
}

/// The body that an event happened to, or that its projectile met.
fn target_of(event: &Event) -> Option<BodyId> {
    if let Some(Subject::Body(body)) = event.subject() { Some(body) } else { event.surface() }
}

//! `bandolier replay`: recordings, run again, checked and told.

mod filter;
mod teller;

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bandolier::Tick;
use bandolier_server::{Divergence, DivergenceCause, RecordingError, Replay};
use serde_json::json;

use self::filter::{Filter, FilterArgs};
use self::teller::Teller;
use crate::output::{self, count, printable};

/// Print what happened in a recording, and verify it by running it again
///
/// It needs no other file. If the replay differs from the match it names the first tick that does, and exits with 1.
/// That is only a warning where an older release or another game recorded it.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files from `serve --record` or `run --record`. Several are played in the order of their numbers
    #[arg(value_name = "FILE", required = true)]
    recordings: Vec<PathBuf>,

    #[command(flatten)]
    filter: FilterArgs,

    /// Print every event as a line of JSON, and then an `end` line
    #[arg(long)]
    json: bool,

    /// Show noises, bounces and bookkeeping in the timeline too
    #[arg(long, short)]
    verbose: bool,

    /// Only check the recording
    #[arg(long, short, conflicts_with_all = ["player", "target", "item", "since", "near", "verbose"])]
    quiet: bool,
}

const EXAMPLES: &str = "\
Examples:
  bandolier replay friday.rec --target wall
  bandolier replay friday.rec --player Ash --json
  bandolier replay match.rec* --item Helmet --since 12h --near 40,0,-12,5";

pub(crate) fn run(args: &Args) -> Result<()> {
    // `match.rec.2` comes before `match.rec.10`, and `match.rec` is the latest.
    let number = |path: &Path| path.extension().and_then(|it| it.to_str()?.parse().ok()).unwrap_or(u32::MAX);
    let mut files: Vec<_> = args.recordings.iter().map(PathBuf::as_path).collect();
    files.sort_by_key(|path| number(path));

    let (mut files, mut has_found_player) = (VecDeque::from(files), false);
    while let Some(first) = files.pop_front() {
        let mut file = first;
        has_found_player |=
            play(args, &mut file, &mut files).with_context(|| format!("can't replay {}", file.display()))?;
    }
    if !args.filter.player.is_empty() && !has_found_player {
        bail!("nobody in the recording is called {}", args.filter.player.join(" or "));
    }
    Ok(())
}

/// Plays one run of a server: `file`, and those that go on from it. Returns whether a player who was asked for is in it.
fn play<'a>(args: &Args, file: &mut &'a Path, later: &mut VecDeque<&'a Path>) -> Result<bool> {
    let mut replay = Replay::open(file)?;
    let (start, mut out) = (replay.now(), output::stdout());
    let (mut filter, mut teller) = (Filter::new(&args.filter, &replay)?, Teller::new(&replay, args.json, args.verbose));
    loop {
        match replay.tick() {
            // The rest of the match is still shown, and the verdict has the difference.
            Ok(Some(tick)) | Err(RecordingError::Differs { tick, .. }) => {
                filter.observe(&replay);
                if !args.quiet {
                    teller.tell(tick, &replay, &filter, &mut out)?;
                }
            }
            // A file that can't be read says why when its own turn comes.
            Ok(None) => match later.pop_front_if(|next| replay.go_on_with(next).unwrap_or(false)) {
                Some(next) => *file = next,
                None => break,
            },
            Err(error) => return Err(error.into()),
        }
    }
    if !args.json {
        for it in filter.seats().filter_map(|seat| replay.participant(seat)) {
            writeln!(out, "#{} {} has the account {}", it.player.0, printable(&it.name), it.account)?;
        }
    }
    write_verdict(&replay, start, args.json, &mut out)?;
    out.flush()?;
    if !replay.is_complete() {
        let last = replay.now().0.saturating_sub(1);
        output::note(format_args!("warning: the recording was cut short after tick {last}, or is still being written"));
    }
    replay.divergence().map_or(Ok(()), |it| explain(it, &replay))?;
    Ok(filter.seats().next().is_some())
}

fn write_verdict(replay: &Replay, start: Tick, as_json: bool, out: &mut impl Write) -> Result<()> {
    let (hash, divergence) = (format!("{:016x}", replay.hash()), replay.divergence());
    let (last, ticks) = (replay.now().0.saturating_sub(1), replay.now().0 - start.0);
    let verified = divergence.map_or(ticks, |it| it.tick.0 - start.0);
    let line = match (count(ticks as usize, "tick"), divergence) {
        _ if as_json => json!({
            "tick": last, "event": "end", "ticks": ticks, "hash": hash, "complete": replay.is_complete(),
            "verified_ticks": verified, "release": replay.release(), "game": replay.game_name(),
        })
        .to_string(),
        (ticks, None) => format!("{ticks} replayed exactly, to the hash {hash}"),
        (ticks, Some(Divergence { cause: DivergenceCause::OtherGame | DivergenceCause::Resumed, .. })) => {
            format!("{ticks} read as recorded")
        }
        (ticks, Some(_)) => format!("{ticks} read as recorded, and the first {verified} verified"),
    };
    Ok(writeln!(out, "{line}")?)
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
        DivergenceCause::Resumed => "it goes on from an earlier file, so give that one too".to_owned(),
        _ => bail!(
            "the replay first differs from the match on tick {tick}, at {:.2} s, so the file may have been altered",
            tick.seconds()
        ),
    };
    output::note(format_args!("warning: from tick {tick} on, the match is shown but not verified: {reason}"));
    Ok(())
}

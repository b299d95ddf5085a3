//! `bandolier bots`: real clients that play, to try a server or to load one.

mod brain;
mod report;

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use bandolier::{Account, TICK};
use bandolier_net::quic::{Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, Disconnect, Login};
use indicatif::{ProgressBar, ProgressStyle};

use self::brain::Brain;
use self::report::{Report, Tally};
use crate::exit::Reported;
use crate::{interrupt, output};

/// The time between two bots' starts. It is no simple fraction of a tick, so that they don't all send together.
const STAGGER: Duration = Duration::from_micros(7_640);
const JOIN_TIMEOUT: Duration = Duration::from_secs(30);
/// A bot that has fallen further behind than this drops the ticks, as a game would.
const MAX_LAG: Duration = Duration::from_millis(100);
/// The least time between two rounds of the bots, so that a crowd is not woken one by one.
const ROUND: Duration = Duration::from_millis(2);

/// Connect bots that walk, dress, throw, detonate, trade and respawn
///
/// Each is a real client with a key of its own, which is never written down. The exit status is 1 if any fails to join
/// or is dropped.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bandolier bots localhost --count 50 --seconds 60")]
pub(crate) struct Args {
    /// The server's host name or address, with a port unless it is the default one
    #[arg(value_name = "ADDR")]
    server: String,

    /// How many bots
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    count: u16,

    /// How long they play, once all have joined
    #[arg(long, value_name = "S", default_value = "30", value_parser = parse_seconds)]
    seconds: Duration,

    /// The server's password
    #[arg(long, default_value = "", hide_default_value = true)]
    password: String,

    /// Makes the bots the same players each time. Anyone who knows the seed can log in as them
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

struct Bot {
    client: Client,
    connection: Connection,
    brain: Brain,
    tally: Tally,
    started: Instant,
    due: Instant,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (stop, dialer) = (interrupt::flag()?, Dialer::new(&args.server, Pins::in_memory())?);
    let bots = play(args, &dialer, &stop)?;
    let report = Report::new(bots.iter().map(|bot| (&bot.tally, bot.connection.traffic(), bot.client.ended())));

    let mut out = output::stdout();
    if args.json {
        out.json_line(&report)?
    } else {
        report.write(&mut out)?
    }
    out.flush()?;
    if report.is_clean() { Ok(()) } else { Err(Reported.into()) }
}

fn play(args: &Args, dialer: &Dialer, stop: &AtomicBool) -> Result<Vec<Bot>> {
    let style = ProgressStyle::with_template("{msg:7} {wide_bar} {pos}/{len}")?;
    let progress = ProgressBar::new(args.count.into()).with_style(style).with_message("joining");
    let (mut bots, start) = (Vec::<Bot>::new(), Instant::now());
    let mut all_in: Option<Instant> = None;

    while !stop.load(Ordering::Relaxed) && all_in.is_none_or(|since| since.elapsed() < args.seconds) {
        let round = Instant::now();
        if bots.len() < args.count.into() && round >= start + STAGGER * bots.len() as u32 {
            bots.push(Bot::start(bots.len() + 1, args, dialer)?);
        }
        bots.iter_mut().for_each(Bot::advance);

        let ended = bots.iter().filter(|bot| bot.client.ended().is_some()).count();
        let settled = ended + bots.iter().filter(|bot| bot.client.session().is_some()).count();
        match all_in {
            _ if ended == usize::from(args.count) => break,
            Some(since) => progress.set_position(since.elapsed().as_secs()),
            None if settled < args.count.into() => progress.set_position(settled as u64),
            None => {
                all_in = Some(Instant::now());
                progress.set_length(args.seconds.as_secs());
                progress.set_message("seconds");
            }
        }
        thread::sleep(ROUND.saturating_sub(round.elapsed()));
    }
    progress.finish_and_clear();
    Ok(bots)
}

impl Bot {
    fn start(number: usize, args: &Args, dialer: &Dialer) -> Result<Self> {
        let identity = match args.seed {
            Some(seed) => Identity::from_seed(Account::named(&format!("bot {seed} {number}")).0),
            None => Identity::generate()?,
        };
        let client = Client::new(Login::new(format!("bot-{number}")).with_password(&args.password));
        let (brain, now) = (Brain::new(identity.account(), args.count), Instant::now());
        Ok(Self { client, connection: dialer.dial(&identity), brain, tally: Tally::default(), started: now, due: now })
    }

    /// Runs the ticks that are due.
    fn advance(&mut self) {
        let now = Instant::now();
        if now.saturating_duration_since(self.due) > MAX_LAG {
            self.due = now - TICK;
        }
        while self.due <= now && self.client.ended().is_none() {
            self.connection.receive(&mut self.client);
            if let Some(session) = self.client.session_mut() {
                self.tally.observe(session);
                self.brain.think(session);
            } else if self.started.elapsed() > JOIN_TIMEOUT {
                self.client.end(Disconnect::Transport("the server did not let it in within 30 s".to_owned()));
            }
            self.connection.tick(&mut self.client);
            self.due += self.client.tick_interval();
        }
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

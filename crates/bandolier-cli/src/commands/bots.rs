//! `bandolier bots`: real clients that play, to try a server or to load one.

mod brain;
mod report;

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::Result;
use bandolier::{Account, TICK};
use bandolier_net::quic::{Connection, Dialer, Identity, Pins};
use bandolier_net::{Client, Disconnect, Login, MemoryAssetCache, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use self::brain::Brain;
use self::report::{Report, Tally};
use crate::exit::Reported;
use crate::output;

/// The time between two bots' starts. It is no simple fraction of a tick, so that they don't all send together.
const STAGGER: Duration = Duration::from_micros(7_640);
const BOTS_PER_THREAD: usize = 50;
/// Each socket has one thread and one buffer, and 500 bots on one overflow it.
const BOTS_PER_SOCKET: usize = 250;
const JOIN_TIMEOUT: Duration = Duration::from_secs(30);
/// A bot that has fallen further behind than this drops the ticks, as a game would.
const MAX_LAG: Duration = Duration::from_millis(100);
/// The least time between two rounds of the bots, so that a crowd is not woken one by one.
const ROUND: Duration = Duration::from_millis(5);

/// Connect bots that walk, dress, throw, detonate, trade and respawn
///
/// Each is a real client with a key of its own, which is never written down. The exit status is 1 if any fails to join
/// or is dropped. A server takes 60 connections a minute from one address, so run a larger crowd on its own machine.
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

/// What the bots' threads share.
struct Crowd<'a> {
    args: &'a Args,
    dialers: &'a [Dialer],
    stop: &'a AtomicBool,
    /// Each bot's key is made from this and its number.
    secret: String,
    /// So that the bots share one copy of a level.
    assets: MemoryAssetCache,
    start: Instant,
    /// How many bots have joined or failed to.
    settled: AtomicUsize,
}

struct Bot {
    client: Client,
    connection: Connection,
    account: Account,
    /// How many bots there are.
    crowd: u16,
    brain: Brain,
    tally: Tally,
    /// Since when it has had no session: from its start, or from a transfer.
    joining_since: Option<Instant>,
    due: Instant,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (stop, pins) = (bandolier_server::stop_on_signals()?, Pins::in_memory());
    let sockets = 0..usize::from(args.count).div_ceil(BOTS_PER_SOCKET);
    let dialers = sockets.map(|_| Dialer::new(&args.server, pins.clone())).collect::<Result<Vec<_>, _>>()?;
    let bots = play(args, &dialers, stop)?;
    let report = Report::new(bots.iter().map(|bot| (&bot.tally, bot.connection.traffic(), bot.client.ended())));
    drop(dialers);
    for bot in bots {
        bot.connection.close();
    }

    let mut out = output::stdout();
    if args.json {
        out.json_line(&report)?
    } else {
        report.write(&mut out)?
    }
    out.flush()?;
    if report.is_clean() { Ok(()) } else { Err(Reported.into()) }
}

/// Shares the bots among the cores, and shows their progress until the time is up or none is left.
fn play(args: &Args, dialers: &[Dialer], stop: &AtomicBool) -> Result<Vec<Bot>> {
    let count = usize::from(args.count);
    let threads = thread::available_parallelism().map_or(1, usize::from).min(count.div_ceil(BOTS_PER_THREAD));
    let style = ProgressStyle::with_template("{msg:7} {wide_bar} {pos}/{len}")?;
    let progress = ProgressBar::new(args.count.into()).with_style(style).with_message("joining");
    let secret = args
        .seed
        .map_or_else(|| Identity::generate().map(|it| format!("{:?}", it.seed())), |seed| Ok(seed.to_string()))?;
    let assets = MemoryAssetCache::default();
    let crowd = Crowd { args, dialers, stop, secret, assets, start: Instant::now(), settled: AtomicUsize::new(0) };

    thread::scope(|scope| {
        let crowd = &crowd;
        let shares: Vec<_> =
            (0..threads).map(|first| scope.spawn(move || crowd.run((first..count).step_by(threads)))).collect();
        let goes_on = || !stop.load(Ordering::Relaxed) && !shares.iter().all(|share| share.is_finished());
        while goes_on() && crowd.settled.load(Ordering::Relaxed) < count {
            progress.set_position(crowd.settled.load(Ordering::Relaxed) as u64);
            thread::sleep(TICK);
        }
        let all_in = Instant::now();
        progress.set_length(args.seconds.as_secs());
        progress.set_message("seconds");
        while goes_on() && all_in.elapsed() < args.seconds {
            progress.set_position(all_in.elapsed().as_secs());
            thread::sleep(TICK);
        }
        stop.store(true, Ordering::Relaxed);
        progress.finish_and_clear();
        Ok(shares.into_iter().flat_map(|share| share.join().unwrap_or_else(|it| panic::resume_unwind(it))).collect())
    })
}

impl Crowd<'_> {
    /// Starts the bots with these indices, each at its time, and ticks them until they have all ended or must stop.
    fn run(&self, indices: impl Iterator<Item = usize>) -> Vec<Bot> {
        let (mut waiting, mut bots, mut settled) = (indices.peekable(), Vec::new(), 0);
        while !self.stop.load(Ordering::Relaxed) {
            let round = Instant::now();
            // Those who start later find the level in the cache.
            let is_downloading = waiting.peek().is_some()
                && bots.iter().any(|bot: &Bot| matches!(bot.client.progress(), Progress::Downloading { .. }));
            while !is_downloading
                && let Some(index) = waiting.next_if(|&index| round >= self.start + STAGGER * index as u32)
            {
                bots.push(Bot::start(index + 1, self));
            }
            let (mut ended, mut now_settled) = (0, 0);
            for bot in &mut bots {
                bot.advance();
                ended += usize::from(bot.client.ended().is_some());
                now_settled += usize::from(bot.client.ended().is_some() || bot.tally.has_played());
            }
            self.settled.fetch_add(now_settled - std::mem::replace(&mut settled, now_settled), Ordering::Relaxed);
            if ended == bots.len() && waiting.peek().is_none() {
                break;
            }
            thread::sleep(ROUND.saturating_sub(round.elapsed()));
        }
        bots
    }
}

impl Bot {
    fn start(number: usize, crowd: &Crowd<'_>) -> Self {
        let identity = Identity::from_seed(Account::named(&format!("bot {} {number}", crowd.secret)).0);
        let login = Login::new(format!("bot-{number}")).with_password(&crowd.args.password);
        let client = Client::new(login).with_asset_cache(crowd.assets.clone());
        let (brain, now) = (Brain::new(identity.account(), crowd.args.count), Instant::now());
        Self {
            client,
            connection: crowd.dialers[number % crowd.dialers.len()].dial(&identity),
            account: identity.account(),
            crowd: crowd.args.count,
            brain,
            tally: Tally::default(),
            joining_since: Some(now),
            due: now,
        }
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
                // Its places and its plan mean nothing in another world.
                if self.joining_since.take().is_some() {
                    self.brain = Brain::new(self.account, self.crowd);
                    session.set_watching(false);
                }
                self.tally.observe(session);
                self.brain.think(session);
            } else if self.joining_since.get_or_insert(now).elapsed() > JOIN_TIMEOUT {
                self.client.end(Disconnect::transport("the server did not let it in within 30 s"));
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

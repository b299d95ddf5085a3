//! Times a whole server tick against a physics engine's bare step. `docs/performance.md` explains the figures.
//!
//! `cargo bench --bench raid -- --capacity` searches instead for the most players that hold 50 Hz.

mod hills;
mod hosted;
mod rapier;
mod scene;
mod script;
mod served;

use std::time::{Duration, Instant};

use bandolier::{TICK, TICK_SECONDS, Vec3};

use crate::hosted::Hosted;
use crate::rapier::{Cues, Yardstick};
use crate::scene::Layout;
use crate::served::{Lap, Served, Work};

const PLAYERS: usize = 1000;
const CROWD: usize = 200;
/// The contenders take turns, so that a slow moment of the machine falls on all of them, in runs that are long enough
/// for each to have the caches to itself. Together the runs outlast the cascade.
const TURNS: usize = 6;
const TICKS_PER_TURN: usize = 100;

fn main() {
    if std::env::args().any(|argument| argument == "--capacity") {
        for threads in [1, 2] {
            println!("{threads} thread(s): {} players hold 50 Hz", capacity(threads));
        }
    } else {
        compare();
    }
}

/// One of our scenes, and Rapier's copy of it.
struct Pair {
    ours: Served,
    rapier: Yardstick,
}

impl Pair {
    fn of(ours: Served) -> Self {
        Self { rapier: Yardstick::new(&ours.game), ours }
    }

    /// Returns what happened on each tick.
    fn take_turns(&mut self) -> Vec<Cues> {
        let tick = |_| {
            self.ours.tick();
            Cues::of(&self.ours.game)
        };
        let cues: Vec<_> = (0..TICKS_PER_TURN).map(tick).collect();
        cues.iter().for_each(|cues| self.rapier.step(cues));
        cues
    }

    /// Prints both, and returns the medians of our simulation, our full tick, and Rapier.
    fn report(&self, name: &str) -> [f64; 3] {
        let [sim, full] = report(name, &self.ours);
        [sim, full, row("  Rapier", self.rapier.laps.iter().copied())]
    }
}

fn compare() {
    let before = resident_megabytes();
    let small = Served::new(PLAYERS, Layout::Spread, 1);
    let memory = resident_megabytes() - before;
    let (mut control, mut small) = (Yardstick::without_grenades(&small.game), Pair::of(small));
    let [mut breach, mut level] = [Layout::Breach, Layout::Level].map(|it| Pair::of(Served::new(PLAYERS, it, 1)));
    let mut hosted = Hosted::new(PLAYERS);
    let mut large = Served::new(10 * PLAYERS, Layout::Spread, 1);
    let mut crowd = Served::new(CROWD, Layout::Crowd, 1);
    for _ in 0..TURNS {
        for mut cues in small.take_turns() {
            cues.thrown.clear();
            control.step(&cues);
        }
        (0..TICKS_PER_TURN).for_each(|_| large.tick());
        (0..TICKS_PER_TURN).for_each(|_| crowd.tick());
        (0..TICKS_PER_TURN).for_each(|_| hosted.tick());
        breach.take_turns();
        level.take_turns();
    }
    let Work { walls_felled, deaths, drops, .. } = breach.ours.work;

    println!("{:<44}{:>10}{:>10}", "ms per tick, one thread", "median", "99%");
    let [sim, full, rapier] = small.report("1,000 players");
    row("  Rapier without grenades", control.laps.iter().copied());
    row("  our rules on Rapier's queries", hosted.laps.iter().copied());
    let [_, full_large] = report("10,000 players", &large);
    let [_, full_breach, rapier_breach] = breach.report("1,000 in a breach");
    println!("  {walls_felled} walls fell, {deaths} players died, {drops} stacks dropped");
    let [_, full_level, rapier_level] = level.report("1,000 on a level");
    report("200 players in one room", &crowd);
    println!();
    row("an empty world", idle_laps(0));
    row("50,000 idle walls, 20,000 resting grenades", idle_laps(PLAYERS));
    row("one blast among 5,120 charges", charge_field_laps());
    println!("\nmemory of the 1,000-player world and its server: {memory:.0} MB\n");

    for run in [&small.ours, &large, &level.ours] {
        check_work(run);
    }
    assert!(
        walls_felled > 2000 && deaths > 500 && drops > deaths,
        "{walls_felled} walls, {deaths} deaths, {drops} drops"
    );
    let share_of_hits = hosted.hits as f64 / small.ours.work.hits as f64;
    assert!((0.8..1.25).contains(&share_of_hits), "on Rapier's queries, blasts hit {share_of_hits} times as much");
    for pair in [&small, &breach, &level] {
        pair.rapier.check_against(&pair.ours.game);
    }

    let ratios = [
        ("sim_vs_rapier", sim / rapier),
        ("full_vs_rapier", full / rapier),
        ("growth_10x", full_large / full),
        ("breach_vs_rapier", full_breach / rapier_breach),
        ("level_vs_rapier", full_level / rapier_level),
    ];
    println!("{{{}}}", ratios.map(|(name, ratio)| format!("\"{name}\": {ratio:.4}")).join(", "));
}

/// A fast tick means nothing if the players have stopped playing.
fn check_work(served: &Served) {
    let (work, ticks) = (&served.work, served.laps.len() as f64);
    let alive_each = work.alive as f64 / ticks / served.players() as f64;
    assert!((1.9..2.1).contains(&alive_each), "{alive_each} grenades were alive for each player");
    assert_eq!((work.charges, work.refusals), (512, 0), "charges fired, and presses refused");
    assert!(work.hits > work.blasts && work.garments > 0);
}

/// Prints a scene's rows, and returns its median simulation and median full tick.
fn report(name: &str, served: &Served) -> [f64; 2] {
    let phase = |name: &str, time: fn(&Lap) -> Duration| row(name, served.laps.iter().map(time));
    println!();
    let full = phase(&format!("{name}, full tick"), Lap::full);
    phase("  decoding inputs", |lap| lap.inputs);
    let sim = phase("  simulation", Lap::sim);
    phase("    movement", |lap| lap.movement);
    phase("    useables, flight, blasts and noise", |lap| lap.rules);
    phase("  building packets", |lap| lap.packets);

    let (work, ticks) = (&served.work, served.laps.len() as u64);
    let per_client = |bytes: u64| bytes as f32 / served.players() as f32 / (ticks as f32 * TICK_SECONDS) / 1000.0;
    println!(
        "  in {ticks} ticks: {} throws, {} blasts, {} hits, {} spared, {} garments, {} charges",
        work.throws, work.blasts, work.hits, work.covered, work.garments, work.charges
    );
    println!(
        "  {} grenades alive, {} of them moving; each client {:.1} kB/s down and {:.1} kB/s up",
        work.alive / ticks,
        work.moving / ticks,
        per_client(work.bytes_out),
        per_client(work.bytes_in)
    );
    [sim, full]
}

/// Prints the median and the 99th percentile, and returns the median.
fn row(name: &str, laps: impl IntoIterator<Item = Duration>) -> f64 {
    let [median, slow] = percentiles(laps).map(|time| time.as_secs_f64() * 1000.0);
    println!("{name:<44}{median:>10.4}{slow:>10.4}");
    median
}

fn percentiles(laps: impl IntoIterator<Item = Duration>) -> [Duration; 2] {
    let mut laps: Vec<_> = laps.into_iter().collect();
    laps.sort();
    [50, 99].map(|percent| laps[laps.len() * percent / 100])
}

fn idle_laps(bases: usize) -> Vec<Duration> {
    let mut game = scene::build_idle(bases);
    let lap = |_| {
        let start = Instant::now();
        game.tick();
        start.elapsed()
    };
    // The grenades fall, and make their one noise.
    let laps = (0..1000).map(lap).collect::<Vec<_>>().split_off(200);
    assert_eq!((game.engine.projectiles().len(), game.engine.moving_projectiles().len()), (20 * bases, 0));
    laps
}

fn charge_field_laps() -> Vec<Duration> {
    let (mut game, charge) = scene::build_charge_field();
    game.tick();
    let lap = |_| {
        game.engine.set_off(charge, Vec3::Y * 0.05, None);
        let start = Instant::now();
        game.tick();
        let lap = start.elapsed();
        assert!(game.events().len() > 4000, "the blast should reach most of them");
        lap
    };
    (0..100).map(lap).collect()
}

/// The most players, to a thousand, for whom 99 ticks in 100 take under 20 ms.
fn capacity(threads: usize) -> usize {
    let (mut holds, mut fails) = (0, 48);
    while fails - holds > 1 {
        // It works up from small worlds, which are quick to try.
        let thousands = ((holds + fails) / 2).min((2 * holds).max(4));
        let mut served = Served::new(thousands * 1000, Layout::Spread, threads);
        (0..TURNS * TICKS_PER_TURN).for_each(|_| served.tick());
        check_work(&served);
        let [median, slow] = percentiles(served.laps.iter().map(Lap::full));
        eprintln!("{thousands},000 players: median {median:.1?}, 99% {slow:.1?}");
        *(if slow < TICK { &mut holds } else { &mut fails }) = thousands;
    }
    holds * 1000
}

fn resident_megabytes() -> f64 {
    memory_stats::memory_stats().map_or(f64::NAN, |stats| stats.physical_mem as f64 / 1e6)
}

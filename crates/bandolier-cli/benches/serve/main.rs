//! What a whole server costs with real clients, beside two bare transports. `docs/performance.md` explains the figures.
//!
//! Every server and every crowd of clients is a process of its own, on loopback. Processor time is read from `/proc`, so
//! this runs on Linux. After `--`, `--hold` keeps 1,000 bots for a minute instead, `--crowd` counts the bytes for 250 on
//! the built-in map, and `--join` only times joins.

mod join;
mod process;
mod served;
mod yardsticks;

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::served::{Map, Served};
use crate::yardsticks::Yardstick;

const CLIENTS: usize = 500;
/// The contenders take turns, so that a slow minute of the machine falls on all of them.
const TURNS: usize = 3;
/// From when the last client is in until the measuring starts.
const SETTLE: Duration = Duration::from_secs(2);
const WINDOW: Duration = Duration::from_secs(10);

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => join::report().and_then(|()| compare()),
        ["--join"] => join::report(),
        ["--hold"] => hold(1000, Map::Spread),
        ["--crowd"] => hold(250, Map::BuiltIn),
        [role @ ("--server" | "--clients"), name, address] => yardsticks::play(role, name, address.parse()?),
        _ => anyhow::bail!("expected no argument, or one of --hold, --crowd and --join"),
    }
}

fn compare() -> Result<()> {
    println!("{:<44}{:>10}{:>10}{:>10}", "processor ms per client per second", "bandolier", "renet", "UDP");
    let mut turns = Vec::new();
    for turn in 1..=TURNS {
        let costs = [measure_ours()?, Yardstick::Renet.measure()?, Yardstick::Udp.measure()?];
        turns.push(row(&format!("  turn {turn}"), costs.map(|share| share * 1000.0 / CLIENTS as f64)));
    }
    let median = |contender: usize| {
        let mut costs: Vec<_> = turns.iter().map(|costs| costs[contender]).collect();
        costs.sort_by(f64::total_cmp);
        costs[TURNS / 2]
    };
    let [ours, renet, udp] = row(&format!("median, {CLIENTS} clients"), [0, 1, 2].map(median));
    println!("\n{{\"serve_vs_renet\": {:.3}, \"serve_vs_udp\": {:.3}}}", ours / renet, ours / udp);
    Ok(())
}

fn row(name: &str, costs: [f64; 3]) -> [f64; 3] {
    let [ours, renet, udp] = costs;
    println!("{name:<44}{ours:>10.3}{renet:>10.3}{udp:>10.3}");
    costs
}

/// The share of a core that `bandolier serve` takes.
fn measure_ours() -> Result<f64> {
    let served = Served::start(CLIENTS, Map::Spread, SETTLE + WINDOW + SETTLE)?;
    std::thread::sleep(SETTLE);
    let [share] = process::core_shares([&served.server], WINDOW)?;
    // A cheap server means nothing if the bots have stopped playing.
    let (report, _) = served.finish()?;
    ensure!(report["ticks_per_second"]["median"].as_f64() > Some(48.0), "the bots fell behind: {report}");
    ensure!(report["actions"]["thrown"].as_u64() > Some(CLIENTS as u64 / 4), "the bots hardly threw: {report}");
    Ok(share)
}

fn hold(bots: usize, map: Map) -> Result<()> {
    let minute = Duration::from_secs(60);
    let served = Served::start(bots, map, minute)?;
    let [server, crowd] = process::core_shares([&served.server, &served.bots], minute - SETTLE)?;
    let (report, log) = served.finish()?;
    println!("{}\n\ncores: {server:.2} for the server, and {crowd:.2} for the bots\n{report}", log.join("\n"));
    Ok(())
}

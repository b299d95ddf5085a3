//! The manual's figures for a fleet. They only print, and want a release build and a quiet machine.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use super::postgres::Cluster;
use super::serve;
use crate::folder::Folder;
use crate::running::{Player, Process};

const BOTS_IN_EACH: usize = 20;
const LENGTH: Duration = Duration::from_secs(30);

/// The median, the 99th percentile and the most, in milliseconds.
fn spread(mut seconds: Vec<f64>) -> String {
    seconds.sort_by(f64::total_cmp);
    let [median, high, most] =
        [0.5, 0.99, 1.0].map(|share| seconds[((seconds.len() - 1) as f64 * share) as usize] * 1e3);
    format!("median {median:.0} ms, 99% {high:.0} ms, most {most:.0} ms, of {}", seconds.len())
}

fn load() -> String {
    fs::read_to_string("/proc/loadavg").unwrap().trim().to_owned()
}

#[test]
#[ignore = "a measurement"]
fn the_time_of_a_transfer() {
    let (folder, cluster) = (Folder::with(&[]), Cluster::new());
    cluster.control("start");
    let worlds = ["north", "south"];
    let mut servers = worlds.map(|world| serve(&folder, &cluster.database().url(), world, &[]));
    let (mut ash, mut times) = (Player::join(&servers[0], 1, "Ash"), Vec::new());
    for (from, to) in [(0, 1), (1, 0)].into_iter().cycle().take(100) {
        // So that it falls anywhere between two heartbeats.
        let rested = Instant::now() + Duration::from_millis(fastrand::u64(..250));
        ash.until(|_| Instant::now() > rested);
        let start = Instant::now();
        writeln!(servers[from].process.0.stdin.as_ref().unwrap(), "transfer Ash {}", worlds[to]).unwrap();
        ash.until_at(&servers[to]);
        times.push(start.elapsed().as_secs_f64());
        assert!(servers[from].next_answer().starts_with("moved"));
    }
    servers.iter_mut().for_each(crate::running::Server::stop);
    println!("from the command to playing in the other world: {}; load {}", spread(times), load());
}

fn metrics<const N: usize>(address: &str, names: [&str; N]) -> [f64; N] {
    let (mut stream, mut text) = (TcpStream::connect(address).unwrap(), String::new());
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut text).unwrap();
    let value = |name| text.lines().find_map(|line| line.strip_prefix(&format!("bandolier_{name} "))?.parse().ok());
    names.map(|name| value(name).unwrap())
}

/// Processor seconds of a process and all its children, living or dead.
fn processor_time(pid: &str) -> f64 {
    let read = |file: &str| fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap_or_default();
    let (stat, children) = (read("stat"), read(&format!("task/{pid}/children")));
    let times = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(4);
    times
        .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
        .chain(children.split_whitespace().map(processor_time))
        .sum()
}

/// `WORLDS` sets another number than twenty.
#[test]
#[ignore = "a measurement"]
fn twenty_worlds_with_twenty_bots_each() {
    let count = std::env::var("WORLDS").map_or(20, |count| count.parse().unwrap());
    let (folder, cluster) = (Folder::with(&[]), Cluster::new());
    cluster.control("start");
    let database = cluster.database();
    let start = |number| serve(&folder, &database.url(), &format!("world {number}"), &["--metrics", "0"]);
    let servers: Vec<_> = (0..count).map(start).collect();
    let pages: Vec<_> =
        servers.iter().map(|it| it.logged("metrics on").rsplit(' ').next().unwrap().to_owned()).collect();
    let crowd = |server: &crate::running::Server| {
        let mut bots =
            folder.command(&["bots", &server.address, "--count", &BOTS_IN_EACH.to_string(), "--seconds", "300"]);
        let bots = Process(bots.stdout(Stdio::null()).spawn().unwrap());
        (0..BOTS_IN_EACH).for_each(|_| _ = server.logged("joined"));
        bots
    };
    let crowds: Vec<_> = servers.iter().map(crowd).collect();

    let postmaster = fs::read_to_string(cluster.0.path().join("data/postmaster.pid")).unwrap();
    let totals = || {
        let sql = |sql| database.sql(sql).parse::<f64>().unwrap();
        let of = |process: &Process| processor_time(&process.0.id().to_string());
        [
            ("PostgreSQL, ms of processor", 1e3 * processor_time(postmaster.lines().next().unwrap())),
            ("server, ms of processor", 1e3 * servers.iter().map(|server| of(&server.process)).sum::<f64>()),
            ("bots, ms of processor", 1e3 * crowds.iter().map(of).sum::<f64>()),
            ("saves", sql("SELECT sum(last_commit) FROM bandolier.worlds")),
            ("kB of write-ahead log", sql("SELECT pg_current_wal_lsn() - '0/0'") / 1e3),
            ("ticks", pages.iter().map(|page| metrics(page, ["ticks_total"])[0]).sum()),
        ]
    };
    let (before, start, mut lags, mut fewest) = (totals(), Instant::now(), Vec::new(), f64::MAX);
    while start.elapsed() < LENGTH {
        for [lag, players] in pages.iter().map(|page| metrics(page, ["save_lag_seconds", "players_online"])) {
            lags.push(lag);
            fewest = fewest.min(players);
        }
        thread::sleep(Duration::from_millis(500));
    }
    let (after, seconds) = (totals(), start.elapsed().as_secs_f64());
    let late = lags.iter().filter(|&&lag| lag > 0.25).count();
    println!("{count} worlds, at least {fewest} players in each; load {}", load());
    println!("what a crash would lose: {}; {late} over 250 ms\nfor each world, each second:", spread(lags));
    for ((name, before), (_, after)) in before.into_iter().zip(after) {
        println!("  {name}: {:.1}", (after - before) / seconds / f64::from(count));
    }
}

//! The closing summary: who got in, how the connections did, and what the bots did.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Instant;

use bandolier::Event;
use bandolier_net::quic::Traffic;
use bandolier_net::{Disconnect, Session, Stats};
use serde::Serialize;

use crate::numbers::rounded;
use crate::output::{count, printable};

/// The keys of [`Report::actions`].
const ACTIONS: [&str; 9] =
    ["worn", "thrown", "detonated", "dropped", "picked_up", "mannequins", "respawned", "stored", "taken"];

/// One bot's part.
#[derive(Default)]
pub(super) struct Tally {
    /// When it joined, and when it last had a session.
    played: Option<(Instant, Instant)>,
    ticks: u64,
    stats: Stats,
    actions: [u64; ACTIONS.len()],
}

impl Tally {
    pub(super) fn has_played(&self) -> bool {
        self.played.is_some()
    }

    pub(super) fn observe(&mut self, session: &Session) {
        let now = Instant::now();
        self.played.get_or_insert((now, now)).1 = now;
        self.ticks += 1;
        self.stats = session.stats();
        for event in session.events().iter().filter(|event| event.actor() == Some(session.id())) {
            self.actions[match event {
                Event::Worn { effect: true, .. } => 0,
                Event::Thrown { .. } => 1,
                Event::ChargeFired { .. } => 2,
                Event::Dropped { reason: bandolier::DropReason::Requested, .. } => 3,
                Event::PickedUp { .. } => 4,
                Event::MannequinChanged { .. } => 5,
                Event::Respawned { .. } => 6,
                Event::Stored { .. } => 7,
                Event::Taken { .. } => 8,
                _ => continue,
            }] += 1;
        }
    }
}

#[derive(Default, Serialize)]
pub(super) struct Report {
    bots: usize,
    joined: usize,
    /// Of those that joined.
    dropped: usize,
    /// 50, unless this machine is too slow for so many bots, which then load the server less than players would.
    ticks_per_second: Spread,
    round_trip_ms: Spread,
    /// For each bot, in UDP payload from the handshake on.
    down_bytes_per_second: Spread,
    up_bytes_per_second: Spread,
    corrections: u64,
    /// Ticks on which the server had no input from a bot. Each run of them is corrected.
    late_ticks: u64,
    actions: serde_json::Map<String, serde_json::Value>,
    /// How many bots each reason kept out or dropped.
    faults: BTreeMap<String, usize>,
}

#[derive(Default, Serialize)]
struct Spread {
    median: f64,
    most: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.map(|value| rounded(value, 1)).collect();
        values.sort_by(f64::total_cmp);
        let [median, most] = [values.get(values.len() / 2), values.last()].map(|it| it.copied().unwrap_or_default());
        Self { median, most }
    }
}

impl Report {
    pub(super) fn new<'a>(bots: impl Iterator<Item = (&'a Tally, Traffic, Option<&'a Disconnect>)>) -> Self {
        let (mut report, mut actions, mut links) = (Self::default(), [0; ACTIONS.len()], Vec::new());
        let mut paces = Vec::new();
        for (tally, traffic, ended) in bots {
            report.bots += 1;
            report.corrections += tally.stats.corrections;
            report.late_ticks += tally.stats.late_ticks;
            actions = std::array::from_fn(|index| actions[index] + tally.actions[index]);
            if let Some(reason) = ended {
                *report.faults.entry(reason.to_string()).or_default() += 1;
            }
            if let Some((first, last)) = tally.played {
                report.dropped += usize::from(ended.is_some());
                let seconds = (last - first + bandolier::TICK).as_secs_f64();
                links.push((traffic, seconds));
                paces.push(tally.ticks as f64 / seconds);
            }
        }
        Self {
            joined: links.len(),
            ticks_per_second: Spread::of(paces.into_iter()),
            round_trip_ms: Spread::of(links.iter().map(|(it, _)| it.round_trip.as_secs_f64() * 1e3)),
            down_bytes_per_second: Spread::of(links.iter().map(|(it, seconds)| it.bytes_received as f64 / seconds)),
            up_bytes_per_second: Spread::of(links.iter().map(|(it, seconds)| it.bytes_sent as f64 / seconds)),
            actions: ACTIONS.iter().zip(actions).map(|(&name, count)| (name.to_owned(), count.into())).collect(),
            ..report
        }
    }

    pub(super) fn is_clean(&self) -> bool {
        self.joined == self.bots && self.dropped == 0
    }

    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "joined       {} of {}", self.joined, self.bots)?;
        writeln!(out, "dropped      {}", self.dropped)?;
        if self.joined > 0 {
            for (name, spread, scale, unit) in [
                ("pace", &self.ticks_per_second, 1.0, "ticks/s"),
                ("round trip", &self.round_trip_ms, 1.0, "ms"),
                ("down", &self.down_bytes_per_second, 1e3, "kB/s"),
                ("up", &self.up_bytes_per_second, 1e3, "kB/s"),
            ] {
                writeln!(
                    out,
                    "{name:12} {:.1} {unit} median, {:.1} at most",
                    spread.median / scale,
                    spread.most / scale
                )?;
            }
            writeln!(out, "corrections  {}", self.corrections)?;
            writeln!(out, "late ticks   {}", self.late_ticks)?;
            let actions: Vec<_> = self.actions.iter().map(|(name, count)| format!("{count} {name}")).collect();
            writeln!(out, "actions      {}", actions.join(", ").replace('_', " "))?;
        }
        for (reason, &bots) in &self.faults {
            writeln!(out, "{:12} {}", count(bots, "bot"), printable(reason))?;
        }
        Ok(())
    }
}

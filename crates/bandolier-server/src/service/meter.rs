//! The log's periodic line: players, tick time, traffic and how far saving lags.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bandolier::{TICK, Ticks};
use bandolier_net::{Authority, ConnectionId, Server, Traffic, Transport};

const PERIOD: Duration = Duration::from_secs(10);
/// An empty server reports once in this many periods.
const IDLE_PERIODS: u32 = 60;
/// The most that a crash should lose.
const PROMISED_LOSS: Duration = Duration::from_millis(250);

pub(super) struct Meter {
    since: Instant,
    idle_periods: u32,
    tick_times: Vec<Duration>,
    most_unsaved: Ticks,
    /// Each connection's totals at the end of the last period.
    traffic: BTreeMap<ConnectionId, Traffic>,
}

impl Meter {
    pub(super) fn new() -> Self {
        let (idle_periods, tick_times, most_unsaved, traffic) = Default::default();
        Self { since: Instant::now(), idle_periods, tick_times, most_unsaved, traffic }
    }

    pub(super) fn count<A: Authority>(
        &mut self,
        tick_time: Duration,
        unsaved: Ticks,
        server: &Server<A>,
        transport: &dyn Transport<A>,
    ) {
        self.tick_times.push(tick_time);
        self.most_unsaved = self.most_unsaved.max(unsaved);
        if self.since.elapsed() < PERIOD {
            return;
        }
        let traffic = server.players().map(|(id, _)| (id, transport.traffic(id).unwrap_or_default())).collect();
        let idle_periods = if server.players().len() == 0 { self.idle_periods + 1 } else { 0 };
        let mut period = std::mem::replace(self, Self { traffic, idle_periods, ..Self::new() });
        if idle_periods == 0 || idle_periods % IDLE_PERIODS == 1 {
            period.log(&self.traffic);
        }
        let unsaved = TICK * period.most_unsaved.0;
        if unsaved > PROMISED_LOSS {
            tracing::warn!("the disk is not keeping up: a crash would have lost {} ms", unsaved.as_millis());
        }
    }

    fn log(&mut self, traffic: &BTreeMap<ConnectionId, Traffic>) {
        let seconds = self.since.elapsed().as_secs_f64();
        self.tick_times.sort_unstable();
        let [median, p99, most] = [50, 99, 100]
            .map(|percent| self.tick_times[(self.tick_times.len() - 1) * percent / 100].as_secs_f64() * 1e3);
        let rate = |bytes: fn(&Traffic) -> u64| {
            let new = traffic.iter().map(|(id, now)| bytes(now).saturating_sub(self.traffic.get(id).map_or(0, bytes)));
            new.sum::<u64>() as f64 / 1e3 / seconds / traffic.len().max(1) as f64
        };
        tracing::info!(
            "{} online; {:.1} ticks/s of {median:.2} ms (99% {p99:.2}, most {most:.2}); \
            each client {:.1} kB/s down, {:.1} up; at most {} ms unsaved",
            traffic.len(),
            self.tick_times.len() as f64 / seconds,
            rate(|it| it.bytes_sent),
            rate(|it| it.bytes_received),
            (TICK * self.most_unsaved.0).as_millis(),
        );
    }
}

//! Playing a scenario through a server and one client for each player, over a link in memory.

mod agreement;
mod seat;

use std::time::Duration;

use anyhow::{Result, bail};
use bandolier::{Command, Event, Tick, Ticks};
use bandolier_net::memory::{Conditions, Network};
use bandolier_net::{Goodbye, Notice, ServerConfig, Session};
use bandolier_world::scenario::Script;
use bandolier_world::{Game, Input};

use self::seat::Seat;
use super::{Audience, Frame, Plugins};
use crate::output::{self, printable};

/// Of delay and of jitter. A longer round trip outlasts the inputs that a client keeps.
const MAX_MILLIS: f64 = 2000.0;
/// How long after the end a client has to come to agree with the server.
const SETTLING: Ticks = Ticks(1000);

/// Parses `DELAY_MS,JITTER_MS,LOSS_PERCENT`.
pub(super) fn conditions(text: &str) -> Result<Conditions, String> {
    let numbers: Vec<_> = text.split(',').map(|part| part.trim().parse::<f64>()).collect();
    let time = |millis: f64| Duration::from_secs_f64(millis.abs() / 1000.0);
    match numbers[..] {
        [Ok(delay @ 0.0..=MAX_MILLIS), Ok(jitter @ 0.0..=MAX_MILLIS), Ok(loss @ 0.0..=100.0)] => {
            Ok(Conditions::new(time(delay), time(jitter), loss as f32 / 100.0))
        }
        _ => {
            Err(format!("expected a delay and a jitter of 0 to {MAX_MILLIS} ms and a loss of 0 to 100, like 100,30,20"))
        }
    }
}

struct Linked {
    network: Network,
    script: Script,
    seats: Vec<Seat>,
    /// The game's tick on which everyone had joined.
    start: Option<Tick>,
}

pub(super) fn play(
    game: Game,
    script: Script,
    link: Conditions,
    seed: u64,
    plugins: &mut Plugins,
    mut audience: Audience,
) -> Result<()> {
    let mut run = Linked::new(game, script, link, seed);
    let last = loop {
        let (tick, events) = run.step(plugins)?;
        audience.watch(&Frame::new(tick, &run.network.game, &events, &run.script))?;
        for player in plugins.turn((tick, &events), &mut run.network.game, &mut run.script, &mut audience)? {
            run.seats[player.0 as usize].kick(&run.network);
        }
        if run.start.is_some() && tick >= run.script.last_tick() && run.seats.iter().all(Seat::is_done) {
            break tick;
        }
    };
    audience.finish(&Frame::new(last, &run.network.game, &[], &run.script))?;
    run.warn_about_lost_steps();
    run.warn_about_disagreements();
    Ok(())
}

impl Linked {
    fn new(game: Game, script: Script, link: Conditions, seed: u64) -> Self {
        let seats = game.engine.players().map(Seat::new).collect();
        Self { network: Network::new(game, ServerConfig::default(), link, seed), script, seats, start: None }
    }

    /// Runs one tick of the server. Those before everyone has joined all count as tick 0.
    fn step(&mut self, plugins: &mut Plugins) -> Result<(Tick, Vec<Event>)> {
        let (now, mut events) = (self.network.game.engine.now(), Vec::new());
        self.seats.iter_mut().for_each(|seat| seat.attend(&mut self.network, &mut events));
        if self.start.is_none() && !self.seats.iter().any(Seat::is_connecting) {
            self.start = Some(now);
            plugins.start(&mut self.network.game, &self.script)?;
        }
        let acting = if self.start.is_some() { &mut self.seats[..] } else { &mut [] };
        acting.iter_mut().for_each(|seat| seat.act_offline(&mut self.script, &self.network.game));
        let act = |connection, session: &mut Session, game: &Game| {
            if let Some(seat) = acting.get_mut(session.id().0 as usize).filter(|it| it.connection() == Some(connection))
            {
                seat.act(session, &mut self.script, game);
            }
        };
        self.network.step_knowing(act, |game| _ = game.tick_with(plugins.hooks()));
        self.script.observe(&self.network.game);
        self.check_connections()?;
        for input in self.network.game.inputs() {
            if let Input::Command(player, command) = input {
                self.seats[player.0 as usize].in_transit -= u64::from(is_counted(command));
            }
        }

        let since_start = |tick: Tick| Tick(tick.0.saturating_sub(self.start.unwrap_or(now).0));
        for mut event in self.network.game.events().iter().cloned() {
            match &mut event {
                Event::Joined { .. } | Event::Left { .. } if self.start.is_none() => continue,
                Event::Flashed { until, .. } => *until = since_start(*until),
                _ => {}
            }
            events.push(event);
        }
        Ok((since_start(now), events))
    }

    fn check_connections(&self) -> Result<()> {
        for notice in self.network.server.notices() {
            if let Notice::Left { connection, reason, .. } | Notice::TurnedAway { connection, reason, .. } = notice
                && !matches!(reason, Goodbye::Left | Goodbye::Replaced)
                && let Some(seat) = self.seats.iter().find(|seat| seat.connection() == Some(*connection))
            {
                bail!("the server dropped {}: {reason}", self.name(seat));
            }
        }
        Ok(())
    }

    fn warn_about_lost_steps(&self) {
        for seat in self.seats.iter().filter(|seat| seat.in_transit > 0) {
            let (name, steps) = (self.name(seat), output::count(seat.in_transit as usize, "step"));
            output::note(format_args!("warning: the server's rate limit refused {steps} of {name}"));
        }
    }

    fn warn_about_disagreements(&mut self) {
        let mut doubtful: Vec<_> = self.seats.iter().filter_map(|seat| Some((seat, seat.connection()?, ""))).collect();
        for _ in 0..SETTLING.0 {
            doubtful.retain_mut(|(_, connection, about)| {
                let session = self.network.session(*connection);
                let found = session.map_or(Some("being connected"), |it| agreement::dispute(it, &self.network.game));
                found.inspect(|found| *about = found).is_some()
            });
            if doubtful.is_empty() {
                return;
            }
            self.network.step(|_, _| {});
        }
        for (seat, _, about) in doubtful {
            let name = self.name(seat);
            output::note(format_args!("warning: the client of {name} never agreed with the server about {about}"));
        }
    }

    fn name(&self, seat: &Seat) -> String {
        printable(self.network.game.name(seat.player)).into_owned()
    }
}

/// A client merges aims, so fewer of them may arrive than were sent. Rewinds are the server's own.
fn is_counted(command: &Command) -> bool {
    !matches!(command, Command::Aim(_) | Command::Rewind(_))
}

//! Commands about the server as a whole.

use std::path::Path;
use std::time::Duration;

use bandolier::{GroupId, TICK, Tick};

use super::{Call, Caller, ConsoleCommand};
use crate::{Service, Simulation, back_up};

/// Seconds before a timed stop at which players are warned.
const WARNINGS: [u64; 9] = [3600, 1800, 600, 300, 60, 30, 10, 5, 1];
const TICKS_A_SECOND: u64 = 1000 / TICK.as_millis() as u64;
/// Long enough for what happened just before a backup to have been saved.
const SAVE_LAG: Duration = Duration::from_millis(250);

/// A stop that players have been told of.
pub(crate) struct Countdown {
    ends_at: Tick,
    /// Empty, or ready to end a sentence.
    reason: String,
}

pub(super) fn commands<G: Simulation>() -> Vec<ConsoleCommand<G>> {
    vec![
        ConsoleCommand::new("list", "", "who is online", list),
        ConsoleCommand::new("say", "TEXT", "announce something to everyone", say),
        ConsoleCommand::new("reload", "", "read the item files and the rules again", reload),
        ConsoleCommand::new("backup", "FILE", "copy the world to a new file", backup),
        ConsoleCommand::new(
            "stop",
            "[TIME [REASON] | cancel]",
            "save everything and stop, now or after warnings",
            stop,
        ),
    ]
}

fn list<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    call.mark_as_query();
    let Service { game, server, transport, .. } = &*service;
    let lines = game.engine().online().iter().filter_map(|&id| {
        let (player, connection) = (game.engine().player(id)?, server.connection_of(id));
        let (mut line, body) =
            (format!("\n{}  {:.8}", service.label(id), player.account()), game.body(player.body()?)?);
        if let Some(address) = connection.and_then(|it| transport.remote_addr(it)) {
            line += &format!("  {address}");
        }
        if let Some(traffic) = connection.and_then(|it| transport.traffic(it)) {
            line += &format!("  {} ms", traffic.round_trip.as_millis());
        }
        if player.profile().group != GroupId::NONE {
            line += &format!("  group {}", player.profile().group.0);
        }
        Some(format!("{line}  {} health  at {:.0}", body.health, body.position))
    });
    Ok(format!("{} online{}", game.engine().online().len(), lines.collect::<String>()))
}

fn say<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    if call.text().is_empty() {
        return Err(call.usage());
    }
    service.announce(call.text());
    Ok(format!("said to {} online", service.server.players().len()))
}

fn reload<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    if !call.text().is_empty() {
        return Err(call.usage());
    }
    service.reload_command(call.loaded.take())
}

fn backup<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [file] = call.arguments()[..] else { return Err(call.usage()) };
    if let Some(world) = service.world_name() {
        return Err(format!("this world is in a database: use `bandolier world {world} --database URL --backup FILE`"));
    }
    let world = service.store().ok_or("this server has no world file")?.path().to_owned();
    // An admin is trusted with the game, and not with the machine's folders.
    let to = match (call.caller(), Path::new(file).file_name()) {
        (Caller::Player(_), Some(name)) if name == file => world.with_file_name(name).with_added_extension("backup"),
        (Caller::Player(_), _) => return Err("from chat, a backup goes beside the world: give only a name".to_owned()),
        _ => file.into(),
    };
    let answer = format!("backing up to {to:?}: the log will say how that went");
    call.finish_later(move || {
        std::thread::sleep(SAVE_LAG);
        back_up(&world, &to).map_err(|error| format!("can't back up to {to:?}: {error}"))?;
        Ok(format!("backed up to {to:?}"))
    });
    Ok(answer)
}

fn stop<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    match call.arguments()[..] {
        [] => {
            service.stop();
            Ok("stopping".to_owned())
        }
        ["cancel"] => {
            service.countdown.take().ok_or("no stop is planned")?;
            service.announce("The server is not stopping after all.");
            Ok("the stop is cancelled".to_owned())
        }
        [time, ref reason @ ..] => {
            // A plain number can only mean seconds here.
            let seconds = time.parse().or_else(|_| humantime::parse_duration(time).map(|it| it.as_secs()));
            let seconds: u64 = seconds.map_err(|_| call.usage())?;
            let ends_at = Tick(service.game.engine().now().0.saturating_add(seconds.saturating_mul(TICKS_A_SECOND)));
            let reason = if reason.is_empty() { String::new() } else { format!(": {}", reason.join(" ")) };
            service.announce(&warning(seconds, &reason));
            service.countdown = Some(Countdown { ends_at, reason });
            Ok(format!("stopping in {}", humantime::format_duration(Duration::from_secs(seconds))))
        }
    }
}

fn warning(seconds: u64, reason: &str) -> String {
    format!("The server stops in {}{reason}", humantime::format_duration(Duration::from_secs(seconds)))
}

impl<G: Simulation> Service<G> {
    pub(crate) fn advance_countdown(&mut self) {
        let Some(Countdown { ends_at, reason }) = &self.countdown else { return };
        let left = ends_at.0.saturating_sub(self.game.engine().now().0);
        if left == 0 {
            self.stop();
        } else if let Some(seconds) = WARNINGS.into_iter().find(|seconds| seconds * TICKS_A_SECOND == left) {
            self.announce(&warning(seconds, reason));
        }
    }
}

//! The owner's commands: list, give, kick and stop.

use std::sync::mpsc;

use bandolier::PlayerId;
use bandolier_dat::printable;
use bandolier_net::Goodbye;
use bandolier_world::Input;

use super::Service;

const HELP: &str = "\
list                      who is online
give PLAYER ITEM [COUNT]  create items in an inventory, online or not
kick PLAYER               end a player's connection
stop                      save everything and stop
A PLAYER is a seat such as #3, or a name. Put quotes around anything with a space in it.";

/// Gives commands to a running [`Service`]. Try `help`.
#[derive(Clone, Debug)]
pub struct Console(mpsc::Sender<Request>);

#[derive(Debug)]
pub(super) struct Request {
    line: String,
    reply: mpsc::Sender<String>,
}

impl Console {
    pub(super) fn new() -> (Self, mpsc::Receiver<Request>) {
        let (sender, requests) = mpsc::channel();
        (Self(sender), requests)
    }

    /// Runs one line between two ticks, and waits for the answer, which is safe to print. `None` once it has stopped.
    pub fn ask(&self, line: &str) -> Option<String> {
        let (reply, answer) = mpsc::channel();
        self.0.send(Request { line: line.to_owned(), reply }).ok()?;
        answer.recv().ok()
    }
}

impl Service {
    pub(super) fn answer(&mut self, Request { line, reply }: Request) {
        let answer = self.obey(&line).unwrap_or_else(|fault| format!("error: {}", printable(&fault)));
        // Whoever asked may have gone.
        _ = reply.send(answer);
    }

    fn obey(&mut self, line: &str) -> Result<String, String> {
        let mut words = words(line.trim());
        let command = words.next().unwrap_or_default().to_lowercase();
        match (command.as_str(), &words.collect::<Vec<_>>()[..]) {
            ("" | "help", _) => Ok(HELP.to_owned()),
            ("list", []) => Ok(self.list()),
            ("give", [player, item]) => self.give(player, item, "1"),
            ("give", [player, item, count]) => self.give(player, item, count),
            ("kick", [player]) => self.kick(player),
            ("stop", []) => {
                self.stopping = true;
                Ok("stopping".to_owned())
            }
            _ => Err("expected list, give PLAYER ITEM [COUNT], kick PLAYER, stop or help".to_owned()),
        }
    }

    fn list(&self) -> String {
        let online = self.game.engine.online();
        let lines = online.iter().filter_map(|&player| {
            let (account, body) = (self.game.engine.player(player)?.account(), self.game.character(player)?);
            let connection = self.server.connection_of(player)?;
            let (address, traffic) = (self.listener.remote_addr(connection)?, self.listener.traffic(connection)?);
            let (label, trip) = (self.label(player), traffic.round_trip.as_millis());
            Some(format!(
                "\n{label}  {account:.8}  {address}  {trip} ms  {} health  at {:.0}",
                body.health, body.motion.position
            ))
        });
        format!("{} online{}", online.len(), lines.collect::<String>())
    }

    fn give(&mut self, player: &str, item: &str, count: &str) -> Result<String, String> {
        let (player, catalog) = (self.find(player)?, self.game.engine.catalog().clone());
        let item = catalog.find(item).map_err(|error| error.to_string())?;
        let count = count.parse::<std::num::NonZeroU32>().map_err(|_| format!("`{count}` is not a count"))?;
        self.game.apply(Input::Give(player, item.into(), count.get())).map_err(|refusal| refusal.to_string())?;
        let done = format!("gave {count} × {} to {}", printable(&catalog[item].name), self.label(player));
        tracing::info!("the console {done}");
        Ok(done)
    }

    fn kick(&mut self, player: &str) -> Result<String, String> {
        let player = self.find(player)?;
        let label = self.label(player);
        let connection = self.server.connection_of(player).ok_or_else(|| format!("{label} is not online"))?;
        self.server.disconnect(connection, Goodbye::Kicked);
        Ok(format!("kicked {label}"))
    }

    /// A seat always means the seat, so nobody can draw another's gifts by taking `#3` for a name.
    fn find(&self, wanted: &str) -> Result<PlayerId, String> {
        let engine = &self.game.engine;
        if let Some(seat) = wanted.strip_prefix('#').and_then(|digits| digits.parse().ok()).map(PlayerId) {
            return engine.player(seat).map(|_| seat).ok_or_else(|| format!("nobody has seat {wanted}"));
        }
        let lowercase = wanted.to_lowercase();
        let seats = engine.players().map(|player| player.id());
        let mut named: Vec<_> = seats.filter(|&seat| self.game.name(seat).to_lowercase() == lowercase).collect();
        if named.iter().any(|&seat| self.game.body(seat).is_some()) {
            named.retain(|&seat| self.game.body(seat).is_some());
        }
        match named[..] {
            [player] => Ok(player),
            [] => Err(format!("nobody is called \"{wanted}\"")),
            _ => {
                let seats: Vec<_> = named.iter().take(10).map(|seat| format!("#{}", seat.0)).collect();
                Err(format!(
                    "{} players are called \"{wanted}\": use a seat, such as {}",
                    named.len(),
                    seats.join(", ")
                ))
            }
        }
    }
}

/// Splits at spaces, except between double quotes.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let parts = line.split('"').enumerate();
    parts.flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
}

//! The owner's commands.

use std::num::NonZeroU32;

use bandolier::support::printable;
use bandolier::{Edit, GroupId, Item, ItemState, PlayerId, Profile, Quality, Reload};
use bandolier_net::Goodbye;

use super::Service;
use crate::Simulation;

const HELP: &str = "\
list                      who is online
give PLAYER ITEM [COUNT]  create items in an inventory, online or not
                          after it: quality=0..100 dye=RRGGBB proof=HEX state=HEX
group PLAYER N            put a player in a group, or with 0 in none
boost PLAYER [on|off]     the Olympic boost, which throws further
kick PLAYER               end a player's connection
reload                    read the item files and the rules again
stop                      save everything and stop
A PLAYER is a seat such as #3, or a name. Put double quotes around anything with a space in it.";

impl<G: Simulation> Service<G> {
    /// Runs one line of the console at once, and returns the answer, which is safe to print. Try `help`.
    pub fn run_command(&mut self, line: &str) -> String {
        self.run_request(line, None)
    }

    pub(super) fn run_request(&mut self, line: &str, loaded: Option<Result<Reload, String>>) -> String {
        let words = words(line);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (command, arguments) = words.split_first().unwrap_or((&"help", &[]));
        let outcome = match (command.to_lowercase().as_str(), arguments) {
            ("help", _) => Ok(HELP.to_owned()),
            ("list", []) => Ok(self.list()),
            ("give", [player, item, rest @ ..]) => self.give(player, item, rest),
            ("group", [player, group]) => self.group(player, group),
            ("boost", [player]) => self.boost(player, "on"),
            ("boost", [player, switch]) => self.boost(player, switch),
            ("kick", [player]) => self.kick(player),
            ("reload", []) => self.reload_command(loaded),
            ("stop", []) => {
                self.stop();
                Ok("stopping".to_owned())
            }
            _ => {
                Err("expected list, give PLAYER ITEM [COUNT], group PLAYER N, boost PLAYER, kick PLAYER, reload, stop or help"
                    .to_owned())
            }
        };
        outcome.unwrap_or_else(|fault| format!("error: {}", printable(&fault)))
    }

    fn list(&self) -> String {
        let engine = self.game.engine();
        let lines = engine.online().iter().filter_map(|&id| {
            let (player, connection) = (engine.player(id)?, self.server.connection_of(id));
            let (mut line, body) =
                (format!("\n{}  {:.8}", self.label(id), player.account()), self.game.body(player.body()?)?);
            if let Some(address) = connection.and_then(|it| self.transport.remote_addr(it)) {
                line += &format!("  {address}");
            }
            if let Some(traffic) = connection.and_then(|it| self.transport.traffic(it)) {
                line += &format!("  {} ms", traffic.round_trip.as_millis());
            }
            if player.profile().group != GroupId::NONE {
                line += &format!("  group {}", player.profile().group.0);
            }
            Some(format!("{line}  {} health  at {:.0}", body.health, body.position))
        });
        format!("{} online{}", engine.online().len(), lines.collect::<String>())
    }

    fn give(&mut self, player: &str, item: &str, rest: &[&str]) -> Result<String, String> {
        let (player, catalog) = (self.find(player)?, self.game.engine().catalog().clone());
        let id = catalog.find(item).map_err(|error| error.to_string())?;
        let (count, settings) = match rest {
            [count, settings @ ..] if !count.contains('=') => {
                (count.parse::<NonZeroU32>().map_err(|_| format!("`{count}` is not a count"))?.get(), settings)
            }
            settings => (1, settings),
        };
        let item = describe(Item::new(id), settings)?;
        self.check_proof(player, &item)?;
        self.edit(Edit::Give { player, item, count }).map_err(|refusal| refusal.to_string())?;
        Ok(logged(format!("gave {count} × {} to {}", printable(&catalog[id].name), self.label(player))))
    }

    /// A proof that fails would only show when the garment was worn, and then as a plain one.
    fn check_proof(&self, player: PlayerId, item: &Item) -> Result<(), String> {
        let engine = self.game.engine();
        let (Some(proof), Some(owner)) = (item.state.record(ItemState::SKIN_PROOF), engine.player(player)) else {
            return Ok(());
        };
        let key = engine.economy_key().ok_or("this server has no economy key to check a proof with")?;
        let verdict = key.verify_for(proof, owner.account(), engine.catalog()[item.id].skin_lookup_id);
        verdict
            .map(drop)
            .map_err(|error| format!("{error}; {} has the account {}", self.label(player), owner.account()))
    }

    fn group(&mut self, player: &str, group: &str) -> Result<String, String> {
        let player = self.find(player)?;
        let group = GroupId(group.parse().map_err(|_| format!("`{group}` is not a group's number"))?);
        self.edit_profile(player, |profile| profile.group = group)?;
        let group = if group == GroupId::NONE { "no group".to_owned() } else { format!("group {}", group.0) };
        Ok(logged(format!("put {} in {group}", self.label(player))))
    }

    fn boost(&mut self, player: &str, switch: &str) -> Result<String, String> {
        let (player, switch) = (self.find(player)?, switch.to_lowercase());
        if !["on", "off"].contains(&switch.as_str()) {
            return Err(format!("expected on or off, not `{switch}`"));
        }
        self.edit_profile(player, |profile| profile.olympic = switch == "on")?;
        Ok(logged(format!("turned the Olympic boost {switch} for {}", self.label(player))))
    }

    fn edit_profile(&mut self, player: PlayerId, edit: impl FnOnce(&mut Profile)) -> Result<(), String> {
        let mut profile = self.game.engine().player(player).map(|it| it.profile().clone()).unwrap_or_default();
        edit(&mut profile);
        self.edit(Edit::Profile { player, profile: Box::new(profile) }).map_err(|refusal| refusal.to_string())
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
        let engine = self.game.engine();
        if let Some(seat) = wanted.strip_prefix('#').and_then(|digits| digits.parse().ok()).map(PlayerId) {
            return engine.player(seat).map(|_| seat).ok_or_else(|| format!("nobody has seat {wanted}"));
        }
        let lowercase = wanted.to_lowercase();
        let mut named: Vec<_> =
            engine.players().filter(|it| self.game.name(it.id()).to_lowercase() == lowercase).collect();
        if named.iter().any(|player| player.body().is_some()) {
            named.retain(|player| player.body().is_some());
        }
        match named[..] {
            [player] => Ok(player.id()),
            [] => Err(format!("nobody is called \"{wanted}\"")),
            _ => {
                let seats: Vec<_> = named.iter().take(10).map(|player| format!("#{}", player.id().0)).collect();
                Err(format!(
                    "{} players are called \"{wanted}\": use a seat, such as {}",
                    named.len(),
                    seats.join(", ")
                ))
            }
        }
    }
}

fn logged(done: String) -> String {
    tracing::info!("the console {done}");
    done
}

/// Applies settings such as `quality=40`. A dye and a proof go into the state, whatever their order.
fn describe(mut item: Item, settings: &[&str]) -> Result<Item, String> {
    let mut records = Vec::new();
    for setting in settings {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let bytes =
            || hex::decode(value.trim_start_matches('#')).map_err(|_| format!("`{key}` needs pairs of hex digits"));
        match key.to_lowercase().as_str() {
            "quality" => {
                let quality = value.parse::<u8>().ok().and_then(|percent| Quality::try_from(percent).ok());
                item.quality = quality.ok_or("`quality` runs from 0 to 100")?;
            }
            "state" => item.state = ItemState::from_bytes(bytes()?).map_err(|error| error.to_string())?,
            "proof" => records.push((ItemState::SKIN_PROOF, bytes()?)),
            "dye" => {
                let color: [u8; 3] = bytes()?.try_into().map_err(|_| "`dye` needs six hex digits, such as c81e1e")?;
                records.push((ItemState::DYE, color.to_vec()));
            }
            _ => return Err(format!("expected quality=, dye=, proof= or state=, not `{setting}`")),
        }
    }
    for (tag, bytes) in records {
        item.state.set_record(tag, &bytes).map_err(|error| error.to_string())?;
    }
    Ok(item)
}

/// Splits at spaces, except between double quotes. A shell's rules would take `#3` for a comment, and trip on `O'Neil`.
fn words(line: &str) -> Vec<String> {
    let line = line.trim().replace('\t', " ") + "\n";
    let (mut bytes, mut ends) = (vec![0; line.len()], vec![0; line.len()]);
    let mut reader = csv_core::ReaderBuilder::new().delimiter(b' ').build();
    let (_, read, written, count) = reader.read_record(line.as_bytes(), &mut bytes, &mut ends);
    ends.truncate(count);
    // A quote that is never closed runs to the end of the line.
    if read == line.len() && written > ends.last().copied().unwrap_or(0) {
        ends.push(written - 1);
    }
    let starts = [0].into_iter().chain(ends.iter().copied());
    let fields = starts.zip(&ends).map(|(start, &end)| String::from_utf8_lossy(&bytes[start..end]).into_owned());
    fields.filter(|word| !word.is_empty()).collect()
}

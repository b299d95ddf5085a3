//! Groups, whose members share charges, locks and a chat channel.

use std::collections::BTreeMap;

use bandolier::{GroupId, PlayerId, Tick, Ticks};
use bandolier_net::quic::{self, Identity};
use serde::{Deserialize, Serialize};

use super::{Call, Caller, ConsoleCommand};
use crate::{Record, Service, Simulation};

/// Two minutes.
const INVITATION_LIFE: Ticks = Ticks(6000);
/// Players' own groups count up from here, which leaves the short numbers to maps and the owner.
const FIRST_OWN_GROUP: u64 = 1_000_000;
const FIRST_FLEET_GROUP: u64 = 1 << 32;

/// When each invitation lapses, by who made it and who may take it up.
pub(crate) type Invitations = BTreeMap<(PlayerId, PlayerId), Tick>;

/// How many groups players have formed. No number is used twice, since buildables keep theirs.
#[derive(Default, Serialize, Deserialize)]
struct GroupsFormed(u64);

impl Record for GroupsFormed {
    const KIND: &'static str = "bandolier.groups_formed";
    type Key = ();
}

/// Members take their group from world to world, so in a fleet its number is moved up by a random offset. That needs no
/// database, and stays below 2⁵³, where JSON loses digits.
pub(crate) fn random_offset() -> Result<u64, quic::Error> {
    let random = Identity::generate()?.seed().iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Ok(FIRST_FLEET_GROUP + (random >> 12))
}

/// The number in a fleet of a group that was formed in one world. The map's and the owner's keep theirs.
pub(crate) fn renumbered(group: GroupId, offset: u64) -> GroupId {
    if (FIRST_OWN_GROUP..FIRST_FLEET_GROUP).contains(&group.0) { GroupId(group.0 + offset) } else { group }
}

pub(super) fn commands<G: Simulation>() -> Vec<ConsoleCommand<G>> {
    vec![
        ConsoleCommand::new("group", "PLAYER N", "put a player in a group, or with 0 in none", set_group),
        ConsoleCommand::new("invite", "PLAYER", "invite a player to your group, or to form one", invite).for_everyone(),
        ConsoleCommand::new("join", "PLAYER", "take up that player's invitation", join).for_everyone(),
        ConsoleCommand::new("leave", "", "leave your group", leave).for_everyone(),
        ConsoleCommand::new("g", "TEXT", "say something to your group", say).for_everyone(),
    ]
}

fn speaker(call: &Call) -> Result<PlayerId, String> {
    if let Caller::Player(player) = call.caller() { Ok(player) } else { Err("only a player can do that".to_owned()) }
}

/// The caller, and the player whom they name. Players can't be expected to put a name in quotes.
fn pair<G: Simulation>(service: &Service<G>, call: &Call) -> Result<(PlayerId, PlayerId), String> {
    let (own, name) = (speaker(call)?, call.arguments().join(" "));
    let other = if name.is_empty() { Err(call.usage()) } else { service.find_player(&name) }?;
    if own == other { Err("that is you".to_owned()) } else { Ok((own, other)) }
}

fn set_group<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player, group] = call.arguments()[..] else { return Err(call.usage()) };
    let player = service.find_player(player)?;
    let group = GroupId(group.parse().map_err(|_| format!("`{group}` is not a group's number"))?);
    service.edit_profile(player, |profile| profile.group = group)?;
    let group = if group == GroupId::NONE { "no group".to_owned() } else { format!("group {}", group.0) };
    Ok(format!("put {} in {group}", service.label(player)))
}

fn invite<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let ((host, guest), now) = (pair(service, call)?, service.game.engine().now());
    service.check_not_muted(host)?;
    if service.server.connection_of(guest).is_none() {
        return Err(format!("{} is not online", service.label(guest)));
    }
    service.invitations.retain(|_, lapses_at| *lapses_at > now);
    service.invitations.insert((host, guest), now + INVITATION_LIFE);
    service.tell(guest, &format!("{} invites you to their group: type /join #{}", service.label(host), host.0));
    Ok(format!("invited {}, for two minutes", service.label(guest)))
}

fn join<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let ((guest, host), now) = (pair(service, call)?, service.game.engine().now());
    if service.invitations.remove(&(host, guest)).is_none_or(|lapses_at| lapses_at <= now) {
        return Err(format!("you have no invitation from {}", service.label(host)));
    }
    let mut group = service.group_of(host);
    if group == GroupId::NONE {
        let formed = service.records().update(&(), |formed: &mut GroupsFormed| formed.0 += 1);
        group = GroupId(FIRST_OWN_GROUP + formed.map_err(|error| error.to_string())?.0);
        if service.world_name().is_some() {
            group = renumbered(group, random_offset().map_err(|error| error.to_string())?);
        }
        service.edit_profile(host, |profile| profile.group = group)?;
    }
    service.tell_group(group, None, &format!("{} has joined the group", service.label(guest)));
    service.edit_profile(guest, |profile| profile.group = group)?;
    Ok(format!("you are now in the group of {}", service.label(host)))
}

fn leave<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let (player, group) = membership(service, call)?;
    service.edit_profile(player, |profile| profile.group = GroupId::NONE)?;
    service.tell_group(group, None, &format!("{} has left the group", service.label(player)));
    Ok("you have left the group".to_owned())
}

fn say<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let (player, group) = membership(service, call)?;
    service.check_not_muted(player)?;
    if call.text().is_empty() {
        return Err(call.usage());
    }
    service.tell_group(group, Some(player), call.text());
    Ok(String::new())
}

fn membership<G: Simulation>(service: &Service<G>, call: &Call) -> Result<(PlayerId, GroupId), String> {
    let player = speaker(call)?;
    let group = service.group_of(player);
    if group == GroupId::NONE { Err("you are in no group".to_owned()) } else { Ok((player, group)) }
}

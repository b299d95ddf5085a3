//! Commands about who may play, speak and command.

use std::net::IpAddr;

use bandolier::Account;
use bandolier_net::Goodbye;
use ipnet::IpNet;

use super::{Call, Caller, ConsoleCommand};
use crate::service::access::{AddressBan, Sanction, Standing, WhitelistIsOn, household};
use crate::service::rulings::Decree;
use crate::{Service, Simulation};

pub(super) fn commands<G: Simulation>() -> Vec<ConsoleCommand<G>> {
    vec![
        ConsoleCommand::new("kick", "PLAYER [REASON]", "end a connection; they can join again", kick),
        ConsoleCommand::new("ban", "PLAYER [TIME] [REASON]", "keep an account out, for good or for a time", ban),
        ConsoleCommand::new(
            "banip",
            "PLAYER|ADDRESS [TIME] [REASON]",
            "the same for an address or a range",
            ban_address,
        ),
        ConsoleCommand::new("unban", "PLAYER|ADDRESS", "lift a ban", unban),
        ConsoleCommand::new("mute", "PLAYER [TIME] [REASON]", "keep an account out of chat", mute),
        ConsoleCommand::new("unmute", "PLAYER", "let it speak again", unmute),
        ConsoleCommand::new("bans", "", "the bans and mutes in force", bans),
        ConsoleCommand::new(
            "whitelist",
            "[on|off|add|remove PLAYER]",
            "let in only these accounts, and admins",
            whitelist,
        ),
        ConsoleCommand::new("admin", "[add|remove PLAYER]", "who may give all these commands in chat", admin),
    ]
}

pub(super) fn parse_switch(word: &str) -> Result<bool, String> {
    match word.to_lowercase().as_str() {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(format!("expected on or off, not `{word}`")),
    }
}

/// An address stands for its whole household.
fn parse_range(text: &str) -> Option<IpNet> {
    text.parse().map(|range: IpNet| range.trunc()).or_else(|_| text.parse::<IpAddr>().map(household)).ok()
}

impl<G: Simulation> Service<G> {
    /// An account need not have joined yet.
    fn find_account(&self, wanted: &str) -> Result<Account, String> {
        wanted.parse().or_else(|_| {
            let player = self.game.engine().player(self.find_player(wanted)?);
            player.map(|player| player.account()).ok_or_else(|| "there is no such player".to_owned())
        })
    }

    fn label_account(&self, account: Account) -> String {
        let player = self.game.engine().player_of_account(account);
        player.map_or_else(|| account.to_string(), |player| self.label_with_account(player))
    }

    /// Changes an account's standing, puts out whoever that bars, and returns the account's label.
    fn edit_standing(&mut self, wanted: &str, edit: impl FnOnce(&mut Standing)) -> Result<String, String> {
        let account = self.find_account(wanted)?;
        let before: Standing = self.records().get(&account).unwrap_or_default();
        let after = self.records().update(&account, edit).map_err(|error| error.to_string())?;
        for decree in Decree::between(account, &before, &after) {
            self.share(&decree);
        }
        self.expel_barred();
        Ok(self.label_account(account))
    }

    /// A line for each account of which `describe` has something to say.
    fn list_standings(&mut self, describe: impl Fn(&Standing) -> Option<String>) -> Vec<String> {
        let all = self.records().all::<Standing>();
        all.iter().filter_map(|(&account, it)| Some(self.label_account(account) + &describe(it)?)).collect()
    }
}

fn kick<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player, ref reason @ ..] = call.arguments()[..] else { return Err(call.usage()) };
    let player = service.find_player(player)?;
    let label = service.label(player);
    let connection = service.server.connection_of(player).ok_or_else(|| format!("{label} is not online"))?;
    let goodbye =
        if reason.is_empty() { Goodbye::Kicked } else { Goodbye::Refused(format!("kicked: {}", reason.join(" "))) };
    service.server.disconnect(connection, goodbye);
    Ok(format!("kicked {label}"))
}

fn ban<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player, ref terms @ ..] = call.arguments()[..] else { return Err(call.usage()) };
    if parse_range(player).is_some() && service.find_player(player).is_err() {
        return ban_address(service, call);
    }
    let ban = Sanction::parse(terms)?;
    Ok(format!("banned {}{ban}", service.edit_standing(player, |standing| standing.ban = Some(ban.clone()))?))
}

fn ban_address<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [target, ref terms @ ..] = call.arguments()[..] else { return Err(call.usage()) };
    let range = parse_range(target).map_or_else(|| address_of(service, target), Ok)?;
    let ban = AddressBan(Sanction::parse(terms)?);
    service.records().put(&range.to_string(), &ban).map_err(|error| error.to_string())?;
    service.share(&Decree::AddressBan(range.to_string(), Some(ban.0.clone())));
    service.expel_barred();
    Ok(format!("banned {range}{}", ban.0))
}

fn address_of<G: Simulation>(service: &Service<G>, player: &str) -> Result<IpNet, String> {
    let player = service.find_player(player)?;
    let address = service.server.connection_of(player).and_then(|it| service.transport.remote_addr(it));
    let offline = || format!("{} is not online: the log has the address from which they joined", service.label(player));
    address.map(|address| household(address.ip())).ok_or_else(offline)
}

fn unban<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [target] = call.arguments()[..] else { return Err(call.usage()) };
    if let Some(range) = parse_range(target).map(|range| range.to_string()) {
        service.records().get::<AddressBan>(&range).ok_or_else(|| format!("{range} is not banned: see bans"))?;
        service.records().remove::<AddressBan>(&range);
        service.share(&Decree::AddressBan(range.clone(), None));
        return Ok(format!("unbanned {range}"));
    }
    let mut ban = None;
    let label = service.edit_standing(target, |standing| ban = standing.ban.take())?;
    ban.map(|_| format!("unbanned {label}")).ok_or_else(|| format!("{label} is not banned"))
}

fn mute<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player, ref terms @ ..] = call.arguments()[..] else { return Err(call.usage()) };
    let mute = Sanction::parse(terms)?;
    Ok(format!("muted {}{mute}", service.edit_standing(player, |standing| standing.mute = Some(mute.clone()))?))
}

fn unmute<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    let [player] = call.arguments()[..] else { return Err(call.usage()) };
    let mut mute = None;
    let label = service.edit_standing(player, |standing| mute = standing.mute.take())?;
    mute.map(|_| format!("unmuted {label}")).ok_or_else(|| format!("{label} is not muted"))
}

fn bans<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    call.mark_as_query();
    let mut lines = service.list_standings(|it| Some(format!(" is banned{}", it.ban.as_ref()?.in_force()?)));
    let ranges = service.records().all::<AddressBan>();
    lines.extend(ranges.iter().filter_map(|(range, ban)| Some(format!("{range} is banned{}", ban.0.in_force()?))));
    lines.extend(service.list_standings(|it| Some(format!(" is muted{}", it.mute.as_ref()?.in_force()?))));
    Ok(listing(format!("{} in force", lines.len()), lines))
}

fn whitelist<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    match call.arguments()[..] {
        [] => call.mark_as_query(),
        [switch] => {
            let is_on = parse_switch(switch)?;
            service.records().put(&(), &WhitelistIsOn(is_on)).map_err(|error| error.to_string())?;
            service.share(&Decree::Whitelist(is_on));
            service.expel_barred();
        }
        [verb @ ("add" | "remove"), player] => {
            let label = service.edit_standing(player, |standing| standing.is_whitelisted = verb == "add")?;
            return Ok(format!("{label} is {} the whitelist", if verb == "add" { "on" } else { "off" }));
        }
        _ => return Err(call.usage()),
    }
    let lines = service.list_standings(|standing| standing.is_whitelisted.then(String::new));
    let state = if WhitelistIsOn::get(service.records()) { "on" } else { "off" };
    Ok(listing(format!("the whitelist is {state}, with {} on it", lines.len()), lines))
}

fn admin<G: Simulation>(service: &mut Service<G>, call: &mut Call) -> Result<String, String> {
    match call.arguments()[..] {
        [] => {
            call.mark_as_query();
            let lines = service.list_standings(|standing| standing.is_admin.then(String::new));
            Ok(listing(format!("admins: {}", lines.len()), lines))
        }
        _ if matches!(call.caller(), Caller::Player(_)) => Err("only the owner's console can change admins".to_owned()),
        [verb @ ("add" | "remove"), player] => {
            let label = service.edit_standing(player, |standing| standing.is_admin = verb == "add")?;
            Ok(format!("{label} is {} admin", if verb == "add" { "now an" } else { "no longer an" }))
        }
        _ => Err(call.usage()),
    }
}

fn listing(heading: String, lines: Vec<String>) -> String {
    lines.iter().fold(heading, |text, line| text + "\n" + line)
}

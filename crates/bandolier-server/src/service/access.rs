//! Who may join, speak and command. All of it is kept in the world's records, and none of it is in a recording.

use std::collections::BTreeMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use bandolier::{Account, PlayerId};
use bandolier_net::{Admission, ConnectionId, Goodbye, PendingLogin};
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::{Caller, Service};
use crate::{Record, Records, Simulation, clock};

/// Accounts cost nothing to make, and each gets a seat and a kit. One address may bring this many in an hour.
const NEWCOMERS_AN_HOUR: u32 = 20;
const HOUR: Duration = Duration::from_secs(3600);
/// A hundred years.
const LONGEST_SANCTION: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

pub(super) type LoginCheck<G> = Arc<dyn Fn(&mut Service<G>, &PendingLogin) -> Result<(), String> + Send + Sync>;

/// What the owner has decided about one account.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    pub(crate) is_admin: bool,
    pub(crate) is_whitelisted: bool,
    pub(crate) ban: Option<Sanction>,
    pub(crate) mute: Option<Sanction>,
}

/// Keyed by a range such as `203.0.113.0/24`.
#[derive(Serialize, Deserialize)]
pub(crate) struct AddressBan(pub(super) Sanction);

#[derive(Serialize, Deserialize)]
pub(crate) struct WhitelistIsOn(pub(super) bool);

/// When a player last joined or left, in seconds since 1970.
#[derive(Serialize, Deserialize)]
pub(crate) struct LastSeen(pub(crate) u64);

impl Record for Standing {
    const KIND: &'static str = "bandolier.standing";
    type Key = Account;
}

impl Record for AddressBan {
    const KIND: &'static str = "bandolier.address_ban";
    type Key = String;
}

impl Record for WhitelistIsOn {
    const KIND: &'static str = "bandolier.whitelist_is_on";
    type Key = ();
}

impl Record for LastSeen {
    const KIND: &'static str = "bandolier.last_seen";
    type Key = PlayerId;
}

impl WhitelistIsOn {
    pub(super) fn get(records: &mut Records) -> bool {
        records.get(&()).is_some_and(|Self(is_on)| is_on)
    }
}

/// A ban or a mute. It prints as the end of a sentence.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sanction {
    /// In seconds since 1970.
    until: Option<u64>,
    reason: String,
}

impl Sanction {
    /// From `[TIME] [REASON]`.
    pub(super) fn parse(words: &[&str]) -> Result<Self, String> {
        let (length, reason) = match words {
            // Taking a mistyped time for a reason would ban someone for good.
            [time, reason @ ..] if time.starts_with(|first: char| first.is_ascii_digit()) => {
                let length = humantime::parse_duration(time).ok().filter(|&length| length <= LONGEST_SANCTION);
                (Some(length.ok_or_else(|| format!("`{time}` is not a time such as 30m, 12h or 7d"))?), reason)
            }
            reason => (None, reason),
        };
        Ok(Self { until: length.map(|length| clock::seconds(SystemTime::now() + length)), reason: reason.join(" ") })
    }

    pub(super) fn in_force(&self) -> Option<&Self> {
        self.until.is_none_or(|until| until > clock::seconds(SystemTime::now())).then_some(self)
    }
}

impl fmt::Display for Sanction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(until) = self.until {
            write!(f, " until {}", humantime::format_rfc3339_seconds(clock::time(Duration::from_secs(until))))?;
        }
        if self.reason.is_empty() { Ok(()) } else { write!(f, ": {}", self.reason) }
    }
}

/// The addresses that one customer has: a single one in IPv4, and a /64 in IPv6.
pub(super) fn household(address: IpAddr) -> IpNet {
    let address = address.to_canonical();
    IpNet::new_assert(address, if address.is_ipv4() { 32 } else { 64 }).trunc()
}

/// The accounts that have lately been let in for the first time.
#[derive(Default)]
pub(super) struct Newcomers {
    /// When each household's hour began, and how many it has brought since.
    by_household: BTreeMap<IpNet, (Instant, u32)>,
}

impl Newcomers {
    fn admit(&mut self, address: IpAddr, now: Instant) -> bool {
        self.by_household.retain(|_, (since, _)| now - *since < HOUR);
        let (_, count) = self.by_household.entry(household(address)).or_insert((now, 0));
        *count = count.saturating_add(1);
        *count <= NEWCOMERS_AN_HOUR || address.to_canonical().is_loopback()
    }
}

impl<G: Simulation> Service<G> {
    /// Whether a caller may give every command: the owner, or a player whom the owner has made an admin.
    pub fn is_admin(&mut self, caller: Caller) -> bool {
        if let Caller::Player(player) = caller { self.standing_of(player).is_admin } else { true }
    }

    /// Adds a check that every login must pass, after the bans and the whitelist. Its error is shown to the player.
    pub fn add_login_check(
        &mut self,
        check: impl Fn(&mut Self, &PendingLogin) -> Result<(), String> + Send + Sync + 'static,
    ) {
        self.login_checks.push(Arc::new(check));
    }

    pub(super) fn check_not_muted(&mut self, player: PlayerId) -> Result<(), String> {
        let mute = self.standing_of(player).mute;
        mute.as_ref().and_then(Sanction::in_force).map_or(Ok(()), |mute| Err(format!("you are muted{mute}")))
    }

    /// Turns away whoever is barred, before the game's own code sees them.
    pub(super) fn screen_logins(&mut self) {
        let fresh: Vec<_> = self.server.pending_logins().into_iter().filter(|login| login.waited.0 == 0).collect();
        let ranges = if fresh.is_empty() { Vec::new() } else { self.banned_ranges() };
        for login in fresh {
            let (connection, account) = (login.connection, login.account);
            let access = self.check_access(connection, account, &ranges);
            if access.is_ok() && !self.screen_for_fleet(connection, account) {
                continue;
            }
            let verdict = access
                .and_then(|()| self.login_checks.clone().iter().try_for_each(|check| check(self, &login)))
                .and_then(|()| self.check_room(connection, account));
            match verdict {
                Err(reason) => {
                    tracing::info!(%account, "{:?} may not join: {reason}", login.login.name);
                    self.server.answer(connection, Admission::Refuse(reason));
                }
                Ok(()) if self.admits_by_itself => _ = self.server.answer(connection, Admission::Accept),
                Ok(()) => {}
            }
        }
    }

    /// Puts out whoever is connected and would now be turned away.
    pub(super) fn expel_barred(&mut self) {
        let ranges = self.banned_ranges();
        for (connection, player) in self.server.players().collect::<Vec<_>>() {
            self.expel_if_barred(connection, player, &ranges);
        }
    }

    /// A ban can come while a player is still fetching the level, so joining is checked too.
    pub(super) fn note_joined(&mut self, connection: ConnectionId, player: PlayerId) {
        let ranges = self.banned_ranges();
        self.expel_if_barred(connection, player, &ranges);
        // A file that was copied from a fleet has the seats of those who had left.
        self.records().remove::<crate::travel::Away>(&player);
        self.note_seen(player);
    }

    pub(super) fn note_seen(&mut self, player: PlayerId) {
        // A number always has a form in JSON.
        _ = self.records().put(&player, &LastSeen(clock::seconds(SystemTime::now())));
    }

    fn expel_if_barred(&mut self, connection: ConnectionId, player: PlayerId, ranges: &[(IpNet, Sanction)]) {
        let Some(account) = self.game.engine().player(player).map(|it| it.account()) else { return };
        if let Err(reason) = self.check_access(connection, account, ranges) {
            self.server.disconnect(connection, Goodbye::Refused(reason));
        }
    }

    fn standing_of(&mut self, player: PlayerId) -> Standing {
        let account = self.game.engine().player(player).map(|it| it.account());
        account.and_then(|account| self.records().get(&account)).unwrap_or_default()
    }

    fn banned_ranges(&mut self) -> Vec<(IpNet, Sanction)> {
        let bans = self.records().all::<AddressBan>().into_iter().filter(|(_, ban)| ban.0.in_force().is_some());
        bans.filter_map(|(range, ban)| Some((range.parse().ok()?, ban.0))).collect()
    }

    fn check_access(
        &mut self,
        from: ConnectionId,
        account: Account,
        ranges: &[(IpNet, Sanction)],
    ) -> Result<(), String> {
        let standing: Standing = self.records().get(&account).unwrap_or_default();
        if let Some(ban) = standing.ban.as_ref().and_then(Sanction::in_force) {
            return Err(format!("you are banned{ban}"));
        }
        // These two are how an owner lets in someone who shares an address with a cheat.
        if standing.is_admin || standing.is_whitelisted {
            return Ok(());
        }
        let address = self.transport.remote_addr(from).map(|address| address.ip().to_canonical());
        if let Some((_, ban)) = ranges.iter().find(|(range, _)| address.is_some_and(|it| range.contains(&it))) {
            return Err(format!("your address is banned{ban}"));
        }
        if WhitelistIsOn::get(self.records()) {
            return Err(format!("this server has a whitelist: ask its owner to add your account, {account}"));
        }
        Ok(())
    }

    pub(super) fn check_room(&mut self, from: ConnectionId, account: Account) -> Result<(), String> {
        let engine = self.game.engine();
        // In a fleet this was asked before the account was claimed.
        if engine.player_of_account(account).is_some() || self.fleet.is_resident(account) {
            return Ok(());
        }
        // A seat that has been pruned has no name.
        if engine.players().filter(|player| !self.game.name(player.id()).is_empty()).count() >= self.policy.max_seats {
            return Err("this world has no room for new players".to_owned());
        }
        let is_admitted =
            self.transport.remote_addr(from).is_none_or(|it| self.newcomers.admit(it.ip(), Instant::now()));
        if is_admitted { Ok(()) } else { Err("too many new players have come from your address: try later".to_owned()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_household_brings_only_so_many_newcomers_in_an_hour() {
        let (mut newcomers, start) = (Newcomers::default(), Instant::now());
        let mut admitted = |address: &dyn Fn(u32) -> String, now| {
            (0..100).filter(|&number| newcomers.admit(address(number).parse().unwrap(), now)).count()
        };
        assert_eq!(admitted(&|number| format!("2001:db8::{number}"), start), 20);
        assert_eq!(admitted(&|number| format!("::ffff:192.0.2.{number}"), start), 100);
        assert_eq!(admitted(&|_| "127.0.0.1".to_owned(), start), 100);
        assert_eq!(admitted(&|_| "2001:db8::1".to_owned(), start + HOUR / 2), 0);
        assert_eq!(admitted(&|_| "2001:db8::1".to_owned(), start + HOUR), 20);
    }
}

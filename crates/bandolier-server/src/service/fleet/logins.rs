//! Logins of accounts that are not known to be in this world. They are held while the database is asked.

use bandolier::{Account, Tick, Ticks};
use bandolier_net::{ConnectionId, Goodbye};

use crate::backend::Location;
use crate::store::courier::DATABASE_AWAY;
use crate::store::link::{Link, Question};
use crate::{Service, Simulation};

/// Between two questions about a player whose last world has yet to save their departure.
const ASK_AGAIN: Ticks = Ticks(2);

pub(super) struct HeldLogin {
    account: Account,
    /// `None` while a question is out.
    ask_at: Option<Tick>,
    /// Whether it is a newcomer for whom there is room.
    may_claim: bool,
}

impl<G: Simulation> Service<G> {
    /// Returns whether a login goes on as on any server. If not, it has been held or turned away.
    pub(in crate::service) fn screen_for_fleet(&mut self, connection: ConnectionId, account: Account) -> bool {
        if self.link().is_none() {
            return true;
        }
        if !self.fleet.is_resident(account) {
            self.server.hold_login(connection, true);
            let ask_at = Some(self.game.engine().now());
            self.fleet.held.insert(connection, HeldLogin { account, ask_at, may_claim: false });
            self.ask_about_logins();
            return false;
        }
        let expected = &self.fleet.expected;
        let kept_places = expected.iter().filter(|&&it| self.connection_of_account(it).is_none()).count();
        let has_place = expected.contains(&account) || self.connection_of_account(account).is_some();
        if !has_place && kept_places > 0 && self.server.players().len() + kept_places >= self.fleet.capacity {
            self.server.disconnect(connection, Goodbye::Full);
            return false;
        }
        true
    }

    pub(super) fn ask_about_logins(&mut self) {
        let (now, is_reachable) = (self.game.engine().now(), self.link().is_some_and(Link::is_reachable));
        for (connection, mut login) in std::mem::take(&mut self.fleet.held) {
            let is_resident = self.fleet.is_resident(login.account);
            if !self.server.hold_login(connection, !is_resident) || is_resident {
                continue;
            }
            if !is_reachable {
                self.server.disconnect(connection, Goodbye::Refused(DATABASE_AWAY.to_owned()));
                continue;
            }
            // Until their departure is saved, the database would say that they are here.
            if !self.fleet.departures.contains_key(&login.account)
                && login.ask_at.take_if(|at| *at <= now).is_some()
                && let Some(link) = self.link()
            {
                link.ask(Question::Locate(connection, login.account, login.may_claim));
            }
            self.fleet.held.insert(connection, login);
        }
    }

    pub(super) fn handle_location(
        &mut self,
        connection: ConnectionId,
        account: Account,
        found: Result<Location, &str>,
    ) {
        let now = self.game.engine().now();
        let Some(login) = self.fleet.held.get_mut(&connection) else { return };
        login.ask_at = Some(now + ASK_AGAIN);
        // They have come, and perhaps begun to leave again, since the question was put.
        if self.fleet.residents.contains(&account) || self.fleet.departures.contains_key(&account) {
            return;
        }
        let goodbye = match found {
            Ok(Location::Coming) => return,
            Ok(Location::Here(_)) => {
                self.fleet.residents.insert(account);
                return;
            }
            Ok(Location::Nowhere) => {
                (login.may_claim, login.ask_at) = (true, Some(now));
                let Err(reason) = self.check_room(connection, account) else { return };
                Goodbye::Refused(reason)
            }
            Ok(Location::Elsewhere(_, Some(address))) => Goodbye::Transferred(address),
            Ok(Location::Elsewhere(world, None)) => {
                Goodbye::Refused(format!("you are in the world \"{world}\", whose server is down: try again later"))
            }
            Err(reason) => Goodbye::Refused(reason.to_owned()),
        };
        self.server.disconnect(connection, goodbye);
    }
}

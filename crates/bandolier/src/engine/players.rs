//! Players coming, going and coming back to life.

use super::Engine;
use crate::{Account, BodyId, Change, Dazzle, Event, Player, PlayerId, Profile, PutAwayReason};

impl Engine {
    /// The seat of an account, which is made, offline and with nothing, if it is new.
    pub fn enroll(&mut self, account: Account) -> PlayerId {
        self.roster.of_account(account).unwrap_or_else(|| {
            let id = self.roster.next_seat();
            self.roster.seat(Player::new(id, account, &self.setup.catalog, &self.setup.rules));
            self.scene.journal.touch(Change::Status(id));
            id
        })
    }

    /// Brings a player online in a body that the host has made. A returning account gets its seat and belongings back.
    ///
    /// An account that is online already leaves first, so it never has two inventories.
    pub fn join(&mut self, account: Account, body: BodyId) -> PlayerId {
        let player = self.enroll(account);
        self.leave(player);
        self.roster.set_body(player, Some(body));
        if self.roster.get(player).is_some_and(|player| !player.is_alive()) {
            self.scene.retire(body);
        } else {
            self.scene.bodies.revive(body);
        }
        self.scene.journal.emit(Event::Joined { player });
        self.scene.journal.touch(Change::Status(player));
        player
    }

    /// Takes a player offline, cancelling any use. They keep their belongings, and the credit for what they threw.
    ///
    /// Removing their body is up to the host. The rules ignore it from here on.
    pub fn leave(&mut self, id: PlayerId) {
        let Some(player) = self.roster.get_mut(id) else { return };
        let Some(body) = player.body() else { return };
        player.put_away(PutAwayReason::Disconnected, &mut self.scene.journal);
        self.scene.retire(body);
        self.roster.set_body(id, None);
        self.scene.journal.emit(Event::Left { player: id });
        self.scene.journal.touch(Change::Status(id));
    }

    /// Brings a dead player back to life, and returns whether they were dead. Health and position are up to the host.
    pub fn respawn(&mut self, id: PlayerId) -> bool {
        let Some(player) = self.roster.get_mut(id).filter(|player| !player.is_alive()) else { return false };
        player.status.alive = true;
        player.status.dazzle = Dazzle::default();
        if let Some(body) = player.body() {
            self.scene.bodies.revive(body);
        }
        self.scene.journal.emit(Event::Respawned { player: id });
        self.scene.journal.touch(Change::Status(id));
        true
    }

    /// Changes a player's group, boost, cosmetics or throw modifiers. An unknown player is ignored.
    pub fn edit_profile(&mut self, id: PlayerId, edit: impl FnOnce(&mut Profile)) {
        if let Some(player) = self.roster.get_mut(id) {
            edit(&mut player.status.profile);
            self.scene.journal.touch(Change::Status(id));
        }
    }

    /// One player.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.roster.get(id)
    }

    /// Every player, online or not, by seat.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.roster.iter()
    }

    /// The players who are online, by seat.
    pub fn online(&self) -> &[PlayerId] {
        self.roster.online()
    }

    /// The seat of an account that has one.
    pub fn player_of_account(&self, account: Account) -> Option<PlayerId> {
        self.roster.of_account(account)
    }

    /// The online player who has this body.
    pub fn player_of_body(&self, body: BodyId) -> Option<PlayerId> {
        self.roster.of_body(body)
    }
}

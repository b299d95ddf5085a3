//! Players coming, going and coming back to life.

use super::{Engine, ServerTick};
use crate::player::Linger;
use crate::scene::Scene;
use crate::{Account, BodyId, Change, Dazzle, Event, Millis, Player, PlayerId, Profile, PutAwayReason};

impl Engine {
    /// The seat of an account, which is made, offline and with nothing, if it is new.
    pub fn enroll(&mut self, account: Account) -> PlayerId {
        self.roster.of_account(account).unwrap_or_else(|| {
            let id = self.roster.next_seat();
            self.roster.seat(Player::new(id, account, &self.setup.catalog, &self.setup.rules));
            self.scene.journal.mark_changed(Change::Status(id));
            id
        })
    }

    /// Brings a player online in a body that the host has made. A returning account gets its seat and belongings back.
    ///
    /// An account that is online already leaves first, so it never has two inventories. Give a player whose
    /// [body lingers](Player::lingering_body) that same body, or a reconnect shakes off what is stuck to it.
    pub fn join(&mut self, account: Account, body: BodyId) -> PlayerId {
        let player = self.enroll(account);
        self.leave(player);
        if let Some(old) = self.roster.end_linger(player).filter(|&old| old != body) {
            self.scene.end_linger(player, old);
        }
        self.unstick(body);
        self.roster.set_body(player, Some(body));
        if self.roster.get(player).is_some_and(|player| !player.is_alive()) {
            self.scene.mark_gone(body);
        } else {
            self.scene.bodies.mark_present(body);
        }
        self.scene.journal.emit(Event::Joined { player });
        self.scene.journal.mark_changed(Change::Status(player));
        player
    }

    /// Takes a player offline, cancelling any use. They keep their belongings, and the credit for what they threw.
    ///
    /// Removing their body is up to the host. The rules ignore it from here on, unless it
    /// [lingers](Player::lingering_body): then it counts until [`Event::LingerEnded`].
    pub fn leave(&mut self, id: PlayerId) {
        let Some(player) = self.roster.get_mut(id) else { return };
        let Some(body) = player.body() else { return };
        player.put_away(PutAwayReason::Disconnected, &mut self.scene.journal);
        player.rewind = Millis(0);
        let linger = self.setup.rules.linger;
        let lingers = linger.0 > 0 && player.is_alive();
        self.roster.set_body(id, None);
        if lingers {
            self.roster.start_linger(id, Linger { body, until: self.now + linger.timer() });
        } else {
            self.scene.mark_gone(body);
        }
        self.scene.journal.emit(Event::Left { player: id });
        self.scene.journal.mark_changed(Change::Status(id));
    }

    /// Brings a dead player back to life, and returns whether they were dead. Health and position are up to the host.
    pub fn respawn(&mut self, id: PlayerId) -> bool {
        let Some(player) = self.roster.get_mut(id).filter(|player| !player.is_alive()) else { return false };
        player.status.alive = true;
        player.status.dazzle = Dazzle::default();
        if let Some(body) = player.body() {
            self.scene.bodies.mark_present(body);
            self.scene.history.forget(body);
            self.unstick(body);
        }
        self.scene.journal.emit(Event::Respawned { player: id });
        self.scene.journal.mark_changed(Change::Status(id));
        true
    }

    /// Changes a player's group, boost, cosmetics or throw modifiers. An unknown player is ignored, and a NaN counts as 0.
    pub fn edit_profile(&mut self, id: PlayerId, edit: impl FnOnce(&mut Profile)) {
        if let Some(player) = self.roster.get_mut(id) {
            edit(&mut player.status.profile);
            player.status.profile.throw.make_finite();
            self.scene.journal.mark_changed(Change::Status(id));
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

    /// The player who has this body: one who is online, or whose body [lingers](Player::lingering_body).
    pub fn player_of_body(&self, body: BodyId) -> Option<PlayerId> {
        self.roster.of_body(body)
    }
}

impl ServerTick<'_> {
    pub(super) fn end_lingering(&mut self) {
        while let Some(player) = self.roster.expired_linger(self.now)
            && let Some(body) = self.roster.end_linger(player)
        {
            self.scene.end_linger(player, body);
        }
    }
}

impl Scene {
    pub(super) fn end_linger(&mut self, player: PlayerId, body: BodyId) {
        self.mark_gone(body);
        self.journal.emit(Event::LingerEnded { player, body });
        self.journal.mark_changed(Change::Status(player));
    }
}

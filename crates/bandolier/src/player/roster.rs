//! Every player that an engine knows, online or not.

use std::collections::BTreeSet;

use crate::player::Linger;
use crate::support::IdMap;
use crate::{Account, BodyId, Player, PlayerId, Tick};

#[derive(Default)]
pub(crate) struct Roster {
    seats: Vec<Player>,
    /// The first seat. It is 0, except on a predicting client, which knows its own player alone.
    first: u32,
    by_account: std::collections::BTreeMap<Account, PlayerId>,
    /// Those who are online, and those whose bodies linger.
    by_body: IdMap<BodyId, PlayerId>,
    lingering: BTreeSet<(Tick, PlayerId)>,
    /// Sorted, so that timers run in the same order however players came and went.
    online: Vec<PlayerId>,
}

impl Roster {
    pub(crate) fn get(&self, id: PlayerId) -> Option<&Player> {
        self.seats.get(id.0.checked_sub(self.first)? as usize)
    }

    pub(crate) fn get_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.seats.get_mut(id.0.checked_sub(self.first)? as usize)
    }

    /// Everyone, to read.
    pub(crate) fn seats(&self) -> Seats<'_> {
        Seats { runs: [&self.seats, &[], &[]], by_body: &self.by_body }
    }

    /// One player to change, and everyone else to read.
    pub(crate) fn split_mut(&mut self, id: PlayerId) -> Option<(&mut Player, Seats<'_>)> {
        let (before, rest) = self.seats.split_at_mut_checked(id.0.checked_sub(self.first)? as usize)?;
        let (player, after) = rest.split_first_mut()?;
        Some((player, Seats { runs: [before, &[], after], by_body: &self.by_body }))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Player> {
        self.seats.iter()
    }

    pub(crate) fn online(&self) -> &[PlayerId] {
        &self.online
    }

    pub(crate) fn of_account(&self, account: Account) -> Option<PlayerId> {
        self.by_account.get(&account).copied()
    }

    pub(crate) fn of_body(&self, body: BodyId) -> Option<PlayerId> {
        self.by_body.get(&body).copied()
    }

    pub(crate) fn next_seat(&self) -> PlayerId {
        PlayerId(self.seats.len() as u32)
    }

    /// Puts a player in their seat, which is a taken one, the next one, or any if the roster is empty.
    pub(crate) fn seat(&mut self, mut player: Player) {
        let (id, body) = (player.id, player.status.body.take());
        self.set_body(id, None);
        self.by_account.insert(player.account, id);
        if self.seats.is_empty() {
            self.first = id.0;
        }
        match self.get_mut(id) {
            Some(seated) => *seated = player,
            None => self.seats.push(player),
        }
        self.set_body(id, body);
    }

    /// Brings a player online with a body, or takes them offline.
    pub(crate) fn set_body(&mut self, id: PlayerId, body: Option<BodyId>) {
        let Some(player) = self.get_mut(id) else { return };
        if let Some(old) = std::mem::replace(&mut player.status.body, body) {
            self.by_body.remove(&old);
        }
        if let Some(body) = body {
            self.by_body.insert(body, id);
        }
        match (self.online.binary_search(&id), body) {
            (Err(index), Some(_)) => self.online.insert(index, id),
            (Ok(index), None) => _ = self.online.remove(index),
            _ => {}
        }
    }

    /// Keeps a body in the world for a player who has just gone offline.
    pub(crate) fn start_linger(&mut self, id: PlayerId, linger: Linger) {
        let Some(player) = self.get_mut(id) else { return };
        player.linger = Some(linger);
        self.by_body.insert(linger.body, id);
        self.lingering.insert((linger.until, id));
    }

    /// Returns the body that lingered, if any.
    pub(crate) fn end_linger(&mut self, id: PlayerId) -> Option<BodyId> {
        let Linger { body, until } = self.get_mut(id)?.linger.take()?;
        self.by_body.remove(&body);
        self.lingering.remove(&(until, id));
        Some(body)
    }

    /// A player whose body has lingered long enough.
    pub(crate) fn expired_linger(&self, now: Tick) -> Option<PlayerId> {
        self.lingering.first().filter(|&&(until, _)| until <= now).map(|&(_, id)| id)
    }
}

/// Players to read, as runs of consecutive seats.
#[derive(Clone, Copy)]
pub(crate) struct Seats<'a> {
    runs: [&'a [Player]; 3],
    by_body: &'a IdMap<BodyId, PlayerId>,
}

impl<'a> Seats<'a> {
    /// Puts back the player whom [`Roster::split_mut`] took out.
    pub(crate) fn with(self, player: &'a Player) -> Self {
        Self { runs: [self.runs[0], std::slice::from_ref(player), self.runs[2]], ..self }
    }

    pub(crate) fn get(&self, id: PlayerId) -> Option<&'a Player> {
        self.runs.into_iter().find_map(|run| run.get(id.0.checked_sub(run.first()?.id.0)? as usize))
    }

    pub(crate) fn of_body(&self, body: BodyId) -> Option<PlayerId> {
        self.by_body.get(&body).copied()
    }
}

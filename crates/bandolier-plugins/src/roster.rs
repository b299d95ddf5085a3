//! What plugins call players and bodies.
//!
//! A plugin names a player by text, as `run --json` does. But anyone may log in under any name, and one player must
//! never get what is meant for another. So a name belongs to the first seat that had it, and whoever else takes it is
//! called `Ash#7`, by their seat.

use std::borrow::Cow;

use bandolier::items::{Catalog, ItemId};
use bandolier::{Account, BodyId, Change, Damage, Death, Event, PlayerId, TargetKind, Tick};
use bandolier_server::json::Naming;
use bandolier_world::Names;
use rustc_hash::FxHashMap;

use crate::host::{Host, World};

/// A player who rejoins under a new name keeps this many old ones, since a timer may still hold them.
const FORMER_LABELS: usize = 4;
const GROUND: &str = "the ground";

#[derive(Default)]
pub(crate) struct Roster {
    seats: FxHashMap<PlayerId, Seat>,
    /// In lower case.
    by_label: FxHashMap<String, PlayerId>,
    by_account: FxHashMap<Account, PlayerId>,
    by_body: FxHashMap<BodyId, PlayerId>,
    online: Vec<PlayerId>,
    names: Names,
    ground: Option<BodyId>,
    /// Events speak of bodies that have just gone, so these outlast them by a tick.
    buildables: FxHashMap<BodyId, ItemId>,
    gone: Vec<BodyId>,
    harmed: FxHashMap<BodyId, TargetKind>,
    followed: Option<Tick>,
}

#[derive(Default)]
struct Seat {
    name: String,
    /// The last is the present one.
    labels: Vec<String>,
    body: Option<BodyId>,
    /// A hook can't ask the game for it.
    health: u32,
}

impl Roster {
    pub(crate) fn new(host: &dyn Host, ground: Option<BodyId>) -> Self {
        let engine = host.engine();
        let mut roster = Self { ground, online: engine.online().to_vec(), ..Self::default() };
        roster.learn_names(host);
        roster.buildables.extend(engine.all_placed().map(|(body, placed)| (body, placed.item.id)));
        for player in engine.players() {
            roster.learn_player(player.id(), host);
        }
        roster
    }

    /// Catches up with the last tick, unless it has already.
    pub(crate) fn follow(&mut self, host: &dyn Host) {
        let engine = host.engine();
        if self.followed.replace(engine.now()) == Some(engine.now()) {
            return;
        }
        for body in self.gone.drain(..) {
            self.buildables.remove(&body);
        }
        self.harmed.clear();
        self.learn_names(host);
        self.online.clear();
        self.online.extend_from_slice(engine.online());
        for event in engine.events() {
            match *event {
                Event::Joined { player, .. } => self.learn_player(player, host),
                Event::Placed { body, item, .. } => _ = self.buildables.insert(body, item),
                Event::Died(Death { target, kind, .. }) | Event::Destroyed(Death { target, kind, .. }) => {
                    self.harmed.insert(target, kind);
                }
                Event::Damaged(Damage { target, kind, .. }) if !kind.is_buildable() => {
                    self.harmed.insert(target, kind);
                }
                _ => {}
            }
        }
        for change in engine.changes() {
            if let Change::Placed(body) = *change {
                match engine.placed(body) {
                    Some(placed) => _ = self.buildables.insert(body, placed.item.id),
                    None => self.gone.push(body),
                }
            }
        }
        for &body in host.changed_bodies() {
            self.note_health(body, host);
        }
    }

    pub(crate) fn note_health(&mut self, body: BodyId, host: &dyn Host) {
        if let Some(seat) = self.by_body.get(&body).and_then(|player| self.seats.get_mut(player)) {
            seat.health = host.health(body).unwrap_or(0);
        }
    }

    /// In the middle of a tick, only a player's is known, as it was before that tick.
    pub(crate) fn health(&self, body: BodyId, world: &World<'_>) -> Option<u32> {
        match world {
            World::BetweenTicks(host) => host.health(body),
            World::MidTick(_) => Some(self.seats.get(self.by_body.get(&body)?)?.health),
        }
    }

    pub(crate) fn online(&self) -> &[PlayerId] {
        &self.online
    }

    /// The name that a player chose.
    pub(crate) fn display_name(&self, player: PlayerId) -> &str {
        self.seats.get(&player).map_or("", |seat| &seat.name)
    }

    pub(crate) fn label(&self, player: PlayerId) -> Cow<'_, str> {
        let label = self.seats.get(&player).and_then(|seat| seat.labels.last());
        label.map_or_else(|| format!("#{}", player.0).into(), Cow::from)
    }

    /// By a label in any letter case, an account, or a seat such as `#3`.
    pub(crate) fn find_player(&self, text: &str, world: &World<'_>) -> Option<PlayerId> {
        let player = match (text.parse::<Account>(), text.strip_prefix('#').and_then(|seat| seat.parse().ok())) {
            (Ok(account), _) => *self.by_account.get(&account)?,
            (_, Some(seat)) => PlayerId(seat),
            _ => *self.by_label.get(&text.to_lowercase())?,
        };
        world.player(player).map(|_| player)
    }

    /// The outer `None` is for text that names nothing, and the inner for a player who has no body.
    pub(crate) fn find_body(&self, text: &str, world: &World<'_>) -> Option<Option<BodyId>> {
        if let Some(player) = self.find_player(text, world).and_then(|player| world.player(player)) {
            return Some(player.body().or(player.lingering_body()));
        }
        let numbered = || text.rsplit_once(" #")?.1.parse().ok().map(BodyId);
        self.names.body(text).or_else(numbered).or(self.ground.filter(|_| text == GROUND)).map(Some)
    }

    pub(crate) fn naming<'a, 'w>(&'a self, world: &'a World<'w>) -> Labels<'a, 'w> {
        Labels { roster: self, world }
    }

    fn learn_names(&mut self, host: &dyn Host) {
        let known = self.names.iter().len();
        let Some(names) = host.body_names().filter(|names| names.iter().len() > known) else { return };
        for (body, name) in names.iter().skip(known) {
            self.names.insert(body, name);
        }
    }

    fn learn_player(&mut self, id: PlayerId, host: &dyn Host) {
        let Some(player) = host.engine().player(id) else { return };
        let (name, seat) = (host.player_name(id).trim(), self.seats.entry(id).or_default());
        self.by_account.insert(player.account(), id);
        if let Some(body) = player.body() {
            if let Some(old) = seat.body.replace(body) {
                self.by_body.remove(&old);
            }
            self.by_body.insert(body, id);
            seat.health = host.health(body).unwrap_or(0);
        }
        if seat.name == name {
            return;
        }
        // No plain name has a `#` in it, so none can be taken for a numbered one.
        let is_free = self.by_label.get(&name.to_lowercase()).is_none_or(|&holder| holder == id)
            && !(name.contains('#') || name.eq_ignore_ascii_case(GROUND) || name.parse::<Account>().is_ok())
            && !self.names.iter().any(|(_, taken)| taken.eq_ignore_ascii_case(name));
        let label = if is_free { name.to_owned() } else { format!("{name}#{}", id.0) };
        seat.labels.retain(|old| old.to_lowercase() != label.to_lowercase());
        if seat.labels.len() > FORMER_LABELS {
            self.by_label.remove(&seat.labels.remove(0).to_lowercase());
        }
        self.by_label.insert(label.to_lowercase(), id);
        seat.labels.push(label);
        seat.name = name.to_owned();
    }
}

pub(crate) struct Labels<'a, 'w> {
    roster: &'a Roster,
    world: &'a World<'w>,
}

impl Naming for Labels<'_, '_> {
    fn catalog(&self) -> &Catalog {
        self.world.catalog()
    }

    fn player(&self, player: PlayerId) -> Cow<'_, str> {
        self.roster.label(player)
    }

    fn body(&self, body: BodyId) -> Cow<'_, str> {
        let Self { roster, world } = *self;
        if let Some(player) = world.player_of_body(body).or(roster.by_body.get(&body).copied()) {
            return roster.label(player);
        }
        if let Some(name) = roster.names.name(body).or((roster.ground == Some(body)).then_some(GROUND)) {
            return name.into();
        }
        let what = match world.placed(body).map(|placed| placed.item.id).or(roster.buildables.get(&body).copied()) {
            Some(item) => self.item(item),
            None => roster.harmed.get(&body).copied().or_else(|| world.kind(body)).map_or("solid", TargetKind::name),
        };
        format!("{what} #{}", body.0).into()
    }
}

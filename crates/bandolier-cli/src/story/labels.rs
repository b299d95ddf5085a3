//! What players, bodies and items are called in output.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use bandolier::items::{Catalog, ItemId, Payload};
use bandolier::{BodyId, Damage, Event, Millis, PlayerId};
use bandolier_server::Replay;
use bandolier_server::json::Naming;
pub(crate) use bandolier_server::json::stance;
use bandolier_world::scenario::Names;
use bandolier_world::{Game, World};

/// A label for everything in a game. Events speak of bodies that are gone, so labels are kept for good.
///
/// A body without a name is called by what it is and its id: `Metal_Wall #12`. Labels are not escaped.
pub(crate) struct Labels {
    catalog: Arc<Catalog>,
    players: HashMap<PlayerId, String>,
    bodies: HashMap<BodyId, String>,
}

impl Labels {
    /// Labels all that is in a game now.
    pub(crate) fn new(game: &Game, names: &Names) -> Self {
        let bodies = HashMap::from([(World::GROUND, "the ground".to_owned())]);
        let mut labels = Self { catalog: game.engine.catalog().clone(), players: HashMap::new(), bodies };
        game.engine.players().for_each(|player| labels.learn_player(player.id(), game));
        let all = game.world.blocks().map(|(body, _)| body).chain(game.world.characters().map(|(body, _)| body));
        all.for_each(|body| labels.learn_body(body, None, game, names));
        labels
    }

    /// The same for the start of a recording. Of another game's bodies nothing is known until an event names them.
    pub(crate) fn of_replay(replay: &Replay) -> Self {
        replay.game().map(|game| Self::new(game, replay.names())).unwrap_or_else(|| Self {
            catalog: replay.catalog().clone(),
            players: replay.participants().map(|it| (it.player, it.name.clone())).collect(),
            bodies: (replay.names().iter().map(|(body, name)| (body, name.to_owned())))
                .chain(replay.participants().filter_map(|it| Some((it.body?, it.name.clone()))))
                .collect(),
        })
    }

    /// Labels what the last tick added.
    pub(crate) fn observe(&mut self, game: &Game, names: &Names) {
        for event in game.events() {
            match *event {
                Event::Joined { player, .. } => self.learn_player(player, game),
                Event::Placed { body, item, .. } => self.learn_body(body, Some(item), game, names),
                _ => {}
            }
        }
        game.changed_bodies().iter().for_each(|&body| self.learn_body(body, None, game, names));
    }

    /// The same for a recording, which may have no game to ask.
    pub(crate) fn observe_replay(&mut self, replay: &Replay) {
        self.catalog = replay.catalog().clone();
        for event in replay.events() {
            if let Event::Joined { player, .. } = *event
                && let Some(joined) = replay.participant(player)
            {
                self.players.insert(player, joined.name.clone());
                self.bodies.extend(joined.body.map(|body| (body, joined.name.clone())));
            } else if let Event::Placed { body, item, .. } = *event {
                self.bodies.insert(body, body_label(body, self.item(item), replay.names()));
            } else if let Event::Damaged(Damage { target, kind, .. }) | Event::Spared { target, kind, .. } = *event {
                self.bodies.entry(target).or_insert_with(|| body_label(target, kind.name(), replay.names()));
            }
        }
    }

    pub(crate) fn player(&self, player: PlayerId) -> &str {
        self.players.get(&player).map_or("someone", String::as_str)
    }

    pub(crate) fn body(&self, body: BodyId) -> &str {
        self.bodies.get(&body).map_or("something", String::as_str)
    }

    pub(crate) fn item(&self, item: ItemId) -> &str {
        Naming::item(self, item)
    }

    /// The radius of the cloud around a thrown item, and how long that lasts if it ever ends.
    pub(crate) fn smoke(&self, item: ItemId) -> Option<(f32, Option<Millis>)> {
        let def = self.catalog.get(item)?.throwable()?;
        match def.payload {
            Payload::Distraction { smoke_radius, .. } if smoke_radius > 0.0 => Some((smoke_radius, def.fuse)),
            _ => None,
        }
    }

    /// Every label of a player or a body, in no order.
    pub(crate) fn all(&self) -> impl Iterator<Item = &str> {
        self.players.values().chain(self.bodies.values()).map(String::as_str)
    }

    fn learn_player(&mut self, player: PlayerId, game: &Game) {
        self.players.insert(player, game.name(player).to_owned());
        self.bodies.extend(game.body(player).map(|body| (body, game.name(player).to_owned())));
    }

    fn learn_body(&mut self, body: BodyId, item: Option<ItemId>, game: &Game, names: &Names) {
        self.bodies.entry(body).or_insert_with(|| {
            let item = item.or(game.engine.placed(body).map(|placed| placed.item.id));
            let kind = game.world.character(body).map(|it| it.kind).or_else(|| game.world.block(body)?.kind);
            let what = item.map(|item| self.catalog[item].name.as_str()).or(kind.map(|kind| kind.name()));
            body_label(body, what.unwrap_or("solid"), names)
        });
    }
}

fn body_label(body: BodyId, what: &str, names: &Names) -> String {
    names.name(body).map_or_else(|| format!("{what} #{}", body.0), str::to_owned)
}

impl Naming for Labels {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn player(&self, player: PlayerId) -> Cow<'_, str> {
        Self::player(self, player).into()
    }

    fn body(&self, body: BodyId) -> Cow<'_, str> {
        Self::body(self, body).into()
    }
}

//! How a run ended, as the `end` line.

use std::collections::HashMap;

use bandolier::{BodyId, Event, Player, Projectile, Slots, Stack, Vec3};
use bandolier_world::Game;
use bandolier_world::scenario::Names;
use serde_json::{Value, json};

use super::Frame;
use crate::story::json::{self, Object};
use crate::story::labels::Labels;

/// What the game forgets about the things that a scenario named.
pub(super) struct Ending {
    things: HashMap<BodyId, Trace>,
}

#[derive(Clone, Copy)]
struct Trace {
    first_health: u32,
    first_seen: Vec3,
    last_seen: Vec3,
}

/// A named body other than a solid or a player.
pub(super) struct Thing<'a> {
    pub(super) name: &'a str,
    pub(super) health: u32,
    pub(super) first_health: u32,
    pub(super) at: Vec3,
    pub(super) first_seen: Vec3,
    pub(super) body: BodyId,
}

impl Ending {
    pub(super) fn new(game: &Game, names: &Names) -> Self {
        let mut ending = Self { things: HashMap::new() };
        names.iter().for_each(|(body, _)| ending.trace(body, game));
        ending
    }

    pub(super) fn observe(&mut self, frame: &Frame<'_>) {
        for event in frame.events {
            let (body, at) = match event {
                Event::Placed { body, at, .. } => (*body, *at),
                Event::Died(death) => (death.target, death.at),
                _ => continue,
            };
            if frame.names.name(body).is_some() {
                self.see(body, at, frame.game);
            }
        }
        for &body in frame.game.changed_bodies().iter().filter(|&&body| frame.names.name(body).is_some()) {
            self.trace(body, frame.game);
        }
    }

    pub(super) fn things<'a>(&'a self, last: &'a Frame<'_>) -> impl Iterator<Item = Thing<'a>> {
        last.names.iter().filter_map(|(body, name)| {
            let Trace { first_health, first_seen, last_seen } = *self.things.get(&body)?;
            let (health, at) = (last.game.world.health(body), position(body, last.game).unwrap_or(last_seen));
            Some(Thing { name, health, first_health, at, first_seen, body })
        })
    }

    pub(super) fn json(&self, last: &Frame<'_>, labels: &Labels) -> Value {
        let (game, engine) = (last.game, &last.game.engine);
        let players = engine.players().map(|it| (labels.player(it.id()).to_owned(), player(it, game, labels)));
        let things = self.things(last).map(|it| (it.name.to_owned(), thing(&it, game, labels)));
        json!({
            "tick": last.tick,
            "event": "end",
            "players": Object::from_iter(players),
            "things": Object::from_iter(things),
            "ground": Vec::from_iter(engine.ground().map(|ground| stack(&ground.stack, labels))),
            "projectiles": engine.projectiles().len(),
            "smoke": Vec::from_iter(clouds(game).into_iter().map(|(at, radius)| {
                json!({ "at": json::short(json!(at)), "radius": json::short(json!(radius)) })
            })),
            "fires": Vec::from_iter(engine.fires().map(|fire| {
                json!({ "at": json::short(json!(fire.at)), "radius": json::short(json!(fire.radius)) })
            })),
        })
    }

    fn trace(&mut self, body: BodyId, game: &Game) {
        if let Some(at) = position(body, game) {
            self.see(body, at, game);
        }
    }

    fn see(&mut self, body: BodyId, at: Vec3, game: &Game) {
        let first = Trace { first_health: game.world.health(body), first_seen: at, last_seen: at };
        self.things.entry(body).or_insert(first).last_seen = at;
    }
}

/// The centre and radius of each cloud of smoke, in the order of their projectiles' ids.
pub(super) fn clouds(game: &Game) -> Vec<(Vec3, f32)> {
    let mut projectiles: Vec<_> = game.engine.projectiles().collect();
    projectiles.sort_by_key(|projectile| projectile.id);
    let cloud = |it: &Projectile| Some((it.flight.position, it.smoke_radius(game.engine.catalog())?));
    projectiles.into_iter().filter_map(cloud).collect()
}

/// `None` for a solid, and for a body that is gone.
fn position(body: BodyId, game: &Game) -> Option<Vec3> {
    let centre = game.world.block(body).filter(|block| block.kind.is_some()).map(|block| block.center);
    centre.or_else(|| Some(game.world.character(body)?.motion.position))
}

fn player(player: &Player, game: &Game, labels: &Labels) -> Value {
    let character = game.character(player.id());
    json!({
        "health": character.map(|character| character.health),
        "at": json::short(json!(character.map(|character| character.motion.position))),
        "carries": Vec::from_iter(player.inventory().iter().map(|carried| stack(&carried.stack, labels))),
        "wears": slots(player.outfit(), |garment| json::garment(garment, labels).into()),
        "holds": player.hand().map(|hand| labels.item(hand.item())),
        "online": player.body().is_some(),
    })
}

fn thing(thing: &Thing<'_>, game: &Game, labels: &Labels) -> Value {
    let mut fields = json::object(json!({ "health": thing.health, "at": json::short(json!(thing.at)) }));
    if let Some(mannequin) = game.engine.placed(thing.body).and_then(|placed| placed.mannequin.as_deref()) {
        fields.insert("wears".to_owned(), slots(&mannequin.garments, |item| json::item(item, labels).into()));
        fields.insert("cosmetics".to_owned(), slots(&mannequin.cosmetics, |&item| labels.item(item).into()));
        fields.extend(json::pose(mannequin.pose));
    }
    if let Some(contents) = game.engine.placed(thing.body).and_then(|placed| placed.storage.as_deref()) {
        fields.insert("holds".to_owned(), contents.iter().map(|it| Value::from(stack(&it.stack, labels))).collect());
    }
    fields.into()
}

fn stack(stack: &Stack, labels: &Labels) -> Object {
    let mut fields = json::item(&stack.item, labels);
    fields.shift_insert(1, "count".to_owned(), stack.count.into());
    fields
}

fn slots<T>(slots: &Slots<T>, show: impl Fn(&T) -> Value) -> Value {
    slots.iter().map(|(slot, value)| (slot.name(), show(value))).collect()
}

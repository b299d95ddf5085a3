//! Everything that the map shows as a shape: bodies, projectiles, fires and ground items, with their paths and health.

use std::collections::BTreeMap;

use bandolier::{BodyId, Change, Event, FireId, Projectile, ProjectileId, StackId, TargetKind, Tick, Vec3};
use bandolier_world::{Block, Game};
use serde::Serialize;

use super::track::Track;
use super::{LONGEST_NAME, centimetres};
use crate::output::fitted;
use crate::story::labels::Labels;

/// Metres by which a path may differ from the real one, until there are too many points.
const FINEST_TOLERANCE: f32 = 0.02;
/// Of all paths together, not counting their ends.
const MAX_POINTS: usize = 100_000;

pub(super) struct Figures {
    pub(super) all: Vec<Figure>,
    by_key: BTreeMap<Key, usize>,
    tolerance: f32,
    points: usize,
    /// Figures and changes of health, which can't be thinned as paths can.
    pub(super) records: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Body(BodyId),
    Projectile(ProjectileId),
    Stack(StackId),
    Fire(FireId),
}

#[derive(Serialize)]
pub(super) struct Figure {
    name: String,
    look: Look,
    track: Track,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    health: Vec<(Tick, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Tick>,
    /// Size and yaw.
    #[serde(skip_serializing_if = "Option::is_none")]
    block: Option<([i32; 3], f32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smoke: Option<i32>,
    /// The radius in which a fire burns, or a mine is set off.
    #[serde(skip_serializing_if = "Option::is_none")]
    reach: Option<i32>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Look {
    Player,
    Beast,
    Solid,
    Breakable,
    Charge,
    Projectile,
    Loot,
    Fire,
}

impl Figure {
    fn new(name: &str, look: Look, tick: Tick, at: Vec3) -> Self {
        let name = fitted(name, LONGEST_NAME);
        let (health, until, block, smoke, reach) = Default::default();
        Self { name, look, track: Track::new(tick, at), health, until, block, smoke, reach }
    }
}

impl Figures {
    pub(super) fn new() -> Self {
        Self { all: Vec::new(), by_key: BTreeMap::new(), tolerance: FINEST_TOLERANCE, points: 0, records: 0 }
    }

    /// The place in [`all`](Self::all) of a body that has been seen.
    pub(super) fn index(&self, body: BodyId) -> Option<usize> {
        self.by_key.get(&Key::Body(body)).copied()
    }

    pub(super) fn caveat(&self) -> Option<String> {
        // Each coarsening adds its own error, and they sum to less than twice the last.
        let error = 2.0 * self.tolerance;
        (self.tolerance > FINEST_TOLERANCE).then(|| format!("Paths are simplified, to within {error} m on each axis."))
    }

    /// Takes in the tick that has just run. What stands still costs nothing, characters aside.
    pub(super) fn observe(&mut self, tick: Tick, game: &Game, labels: &Labels) {
        for event in game.events() {
            self.hear(game, tick, event);
        }
        let mut bodies: Vec<_> = game.world.characters().map(|(body, _)| body).collect();
        bodies.extend(game.changed_bodies());
        if tick == Tick(0) {
            bodies.extend(game.world.blocks().map(|(body, _)| body));
        }
        bodies.sort_unstable();
        for body in bodies {
            self.see_body(game, tick, body, labels);
        }
        let stopped = game.engine.changes().iter().filter_map(|change| match change {
            Change::Projectile(id) => game.engine.projectile(*id),
            _ => None,
        });
        for Projectile { id, flight, .. } in game.engine.moving_projectiles().chain(stopped) {
            self.visit(Key::Projectile(*id), tick, flight.position);
        }
        if tick == Tick(0) {
            for lying in game.engine.ground() {
                self.see_stack(game, tick, lying.stack.id);
            }
        }
        for change in game.engine.changes() {
            if let Change::Ground(id) = *change {
                self.see_stack(game, tick, id);
            }
        }
        if self.points > MAX_POINTS {
            self.coarsen();
        }
    }

    fn hear(&mut self, game: &Game, tick: Tick, event: &Event) {
        match *event {
            Event::Thrown { item, projectile, at, .. } | Event::Fumbled { item, projectile, at, .. } => {
                let catalog = game.engine.catalog();
                let smoke = game.engine.projectile(projectile).and_then(|it| it.smoke_radius(catalog));
                let figure = Figure::new(&catalog[item].name, Look::Projectile, tick, at);
                self.add(Key::Projectile(projectile), Figure { smoke: smoke.map(centimetres), ..figure });
            }
            Event::ProjectileGone { projectile, at, .. } => {
                self.visit(Key::Projectile(projectile), tick, at);
                self.end(Key::Projectile(projectile), tick);
            }
            Event::FireStarted { fire, item, at, radius, .. } => {
                let figure = Figure::new(&format!("{} fire", game.engine.catalog()[item].name), Look::Fire, tick, at);
                self.add(Key::Fire(fire), Figure { reach: Some(centimetres(radius)), ..figure });
            }
            Event::FireEnded { fire, .. } => self.end(Key::Fire(fire), tick),
            Event::Died(ref death) | Event::Destroyed(ref death) => {
                self.visit(Key::Body(death.target), tick, death.at);
                self.set_health(death.target, tick, 0);
            }
            // A new life is a new figure, so that no path leads from the corpse to the spawn point.
            Event::Respawned { player, .. } => {
                if let Some(key) = game.body(player).map(Key::Body) {
                    self.end(key, tick);
                    self.by_key.remove(&key);
                }
            }
            _ => {}
        }
    }

    fn see_body(&mut self, game: &Game, tick: Tick, body: BodyId, labels: &Labels) {
        let (key, block) = (Key::Body(body), game.world.block(body));
        let (look, at) = match (game.world.character(body), block) {
            (Some(it), _) if it.kind == TargetKind::Player => (Look::Player, it.motion.position),
            (Some(it), _) => (Look::Beast, it.motion.position),
            (_, Some(&Block { kind: None, center, .. })) => (Look::Solid, center),
            (_, Some(&Block { blocks_walking: false, center, .. })) => (Look::Charge, center),
            (_, Some(block)) => (Look::Breakable, block.center),
            (None, None) => return self.end(key, tick),
        };
        if !self.by_key.contains_key(&key) {
            let block = block.map(|block| (block.size.to_array().map(centimetres), block.yaw));
            let def = game.engine.placed(body).and_then(|placed| game.engine.catalog()[placed.item.id].buildable());
            let reach = def.and_then(|def| def.trigger_radius).map(centimetres);
            self.add(key, Figure { block, reach, ..Figure::new(labels.body(body), look, tick, at) });
        }
        self.visit(key, tick, at);
        if !matches!(look, Look::Solid | Look::Charge) {
            self.set_health(body, tick, game.world.health(body));
        }
    }

    fn see_stack(&mut self, game: &Game, tick: Tick, id: StackId) {
        let key = Key::Stack(id);
        let Some(lying) = game.engine.ground_stack(id) else {
            // Dropped again, it is a new figure.
            self.end(key, tick);
            self.by_key.remove(&key);
            return;
        };
        if !self.by_key.contains_key(&key) {
            self.add(key, Figure::new(&game.engine.catalog()[lying.stack.item.id].name, Look::Loot, tick, lying.at));
        }
        self.visit(key, tick, lying.at);
    }

    fn add(&mut self, key: Key, figure: Figure) {
        self.by_key.insert(key, self.all.len());
        self.all.push(figure);
        self.records += 1;
    }

    fn visit(&mut self, key: Key, tick: Tick, at: Vec3) {
        let Some(&index) = self.by_key.get(&key) else { return };
        let track = &mut self.all[index].track;
        let before = track.len();
        track.visit(tick, at, self.tolerance);
        self.points += track.len() - before;
    }

    fn set_health(&mut self, body: BodyId, tick: Tick, health: u32) {
        let Some(changes) = self.index(body).map(|index| &mut self.all[index].health) else { return };
        if changes.last().is_none_or(|&(_, last)| last != health) {
            changes.push((tick, health));
            self.records += usize::from(changes.len() > 1);
        }
    }

    fn end(&mut self, key: Key, tick: Tick) {
        if let Some(&index) = self.by_key.get(&key) {
            self.all[index].until.get_or_insert(tick);
        }
    }

    /// Leaves room for as many points again, so that this is seldom needed.
    fn coarsen(&mut self) {
        while self.points > MAX_POINTS / 2 {
            self.tolerance *= 2.0;
            self.all.iter_mut().for_each(|figure| figure.track.coarsen(self.tolerance));
            self.points = self.all.iter().map(|figure| figure.track.len() - 1).sum();
        }
    }
}

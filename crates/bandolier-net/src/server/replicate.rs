//! Turns what a tick changed into each region's records.

use bandolier::support::IdMap;
use bandolier::{BodyId, Change, Engine, Projectile, ProjectileId, StackId, Tick};
use glam::Vec3;
use rustc_hash::FxHashSet;

use super::peer::{Owed, Peers};
use super::regions::{Habit, RegionIndex, Regions};
use super::walkers::{Walker, Walkers};
use crate::wire;
use crate::wire::messages::{Appearance, EventOrder, Record, Role, Thing};
use crate::wire::pose::{Look, PoseSample};
use crate::wire::region::Region;
use crate::{Authority, BodyState, Replica};

/// Ticks for which a character that has stopped goes on sending poses, before one reliable record ends them.
const SETTLING_TICKS: u8 = 10;
/// A projectile's region is checked once in this many ticks, in which it flies a small part of one.
const PROJECTILE_CHECK_PERIOD: u64 = 8;

pub(super) struct Replicator<R: Replica> {
    pub(super) regions: Regions,
    /// Each body as clients last heard of it.
    bodies: IdMap<BodyId, (RegionIndex, BodyState<R::Shape>)>,
    walkers: Walkers,
    ground: IdMap<StackId, RegionIndex>,
    projectiles: IdMap<ProjectileId, (RegionIndex, Region)>,
    /// Bodies that clients can't be told of, because the game gave them a value such as NaN.
    withheld: FxHashSet<BodyId>,
    /// Those of them that the server's log has yet to mention.
    pub(super) newly_withheld: Vec<BodyId>,
}

impl<R: Replica> Replicator<R> {
    pub(super) fn new<A: Authority<Replica = R>>(game: &A, region_width: f32) -> Self {
        let (bodies, walkers, ground, projectiles, withheld, newly_withheld) = Default::default();
        let mut this = Self {
            regions: Regions::new(region_width),
            bodies,
            walkers,
            ground,
            projectiles,
            withheld,
            newly_withheld,
        };
        game.bodies().for_each(|body| this.update_body(game, body, true));
        let engine = game.engine();
        engine.ground().for_each(|ground| this.update_ground(engine, ground.stack.id));
        engine.projectiles().for_each(|projectile| this.update_projectile(engine, projectile.id));
        // Nobody is listening yet, so that news is dropped.
        this.regions.news = Default::default();
        this
    }

    pub(super) fn record_tick<A: Authority<Replica = R>>(&mut self, game: &A, peers: &mut Peers<R>) {
        let engine = game.engine();
        self.regions.begin(Tick(engine.now().0.saturating_sub(1)));
        for &body in game.changed_bodies() {
            self.update_body(game, body, engine.changes().binary_search(&Change::Placed(body)).is_ok());
        }
        let mut owe = |player, owed: Owed| peers.of_player_mut(player).map(|peer| peer.owes = peer.owes.max(owed));
        for &change in engine.changes() {
            match change {
                Change::Status(player) => _ = owe(player, Owed::Status),
                Change::Inventory(player) | Change::Outfit(player) => _ = owe(player, Owed::Belongings),
                Change::Placed(body) if game.changed_bodies().binary_search(&body).is_err() => {
                    self.update_body(game, body, true)
                }
                Change::Ground(stack) => self.update_ground(engine, stack),
                Change::Projectile(projectile) => self.update_projectile(engine, projectile),
                _ => {}
            }
        }
        self.follow_walkers(game);
        self.follow_projectiles(engine);
        // After the state, so that a client already knows of whatever an event names.
        let mut order = EventOrder::FIRST;
        for event in engine.events() {
            self.route(&mut order, event, engine, peers);
        }
        self.regions.seal();
    }

    pub(super) fn region_of_body(&self, body: BodyId) -> Option<RegionIndex> {
        self.walkers.get(body).map(|walker| walker.index).or_else(|| Some(self.bodies.get(&body)?.0))
    }

    fn update_body<A: Authority<Replica = R>>(&mut self, game: &A, id: BodyId, role_changed: bool) {
        let state = game.body(id);
        let state = match state {
            Some(state) if !wire::is_sane(&state, game.engine().catalog().len()) => {
                self.withhold(id);
                None
            }
            _ => {
                self.withheld.remove(&id);
                state
            }
        };
        if let Some((index, known)) = self.bodies.get(&id)
            && state.as_ref().is_none_or(|state| state.walks != known.walks)
        {
            self.regions.relocate(Thing::Body(id), habit(known), Some(*index), None);
            self.walkers.remove(id);
            self.bodies.remove(&id);
        }
        let Some(state) = state else { return };
        if let Some((index, known)) = self.bodies.get_mut(&id)
            && !role_changed
            && known.shape == state.shape
            // A character that comes back to life is somewhere else at once.
            && if state.walks { known.health > 0 || state.health == 0 } else { known.position == state.position }
        {
            known.health = state.health;
            return self.regions.record_health(*index, id, habit(&state), state.health);
        }

        let width = self.regions.width;
        let large = !state.walks && R::reach(&state.shape) > width / 2.0;
        let region = if large { Region::Everywhere } else { Region::at(state.position, width) };
        let index = self.regions.index(region);
        if state.walks {
            let player = game.engine().player_of_body(id);
            let last = PoseSample::new(id, state.position, Look::default());
            let still_for = self.walkers.get(id).map_or(SETTLING_TICKS, |_| 0);
            self.walkers.insert(Walker { region, index, player, aim: Vec3::X, last, still_for });
        }
        let before = self.bodies.insert(id, (index, state.clone())).map(|known| known.0);
        self.regions.relocate(Thing::Body(id), habit(&state), before, Some(index));
        self.regions.record(index, &describe_body(game, id, state));
    }

    fn withhold(&mut self, id: BodyId) {
        if self.withheld.insert(id) {
            self.newly_withheld.push(id);
        }
    }

    fn update_ground(&mut self, engine: &Engine, id: StackId) {
        let ground = engine.ground_stack(id);
        let index = ground.map(|ground| self.regions.index(Region::at(ground.at, self.regions.width)));
        let before = if let Some(index) = index { self.ground.insert(id, index) } else { self.ground.remove(&id) };
        self.regions.relocate(Thing::Ground(id), Habit::Lively, before, index);
        if let Some((ground, index)) = ground.zip(index) {
            self.regions.record_ground(index, ground.public());
        }
    }

    fn update_projectile(&mut self, engine: &Engine, id: ProjectileId) {
        let Some(projectile) = engine.projectile(id) else {
            return self.regions.relocate(
                Thing::Projectile(id),
                Habit::Lively,
                self.projectiles.remove(&id).map(|known| known.0),
                None,
            );
        };
        if let Some(index) = self.follow_projectile(projectile) {
            return self.regions.record::<()>(index, &Record::Flight(id, projectile.flight));
        }
        let region = Region::at(projectile.flight.position, self.regions.width);
        let index = self.regions.index(region);
        self.projectiles.insert(id, (index, region));
        self.regions.relocate(Thing::Projectile(id), Habit::Lively, None, Some(index));
        self.regions.record::<()>(index, &describe_projectile(projectile));
    }

    /// Moves a projectile that clients know of to the region that it has flown into, and returns that.
    fn follow_projectile(&mut self, projectile: &Projectile) -> Option<RegionIndex> {
        let (before, was) = *self.projectiles.get(&projectile.id)?;
        let region = was.following(projectile.flight.position, self.regions.width);
        if region == was {
            return Some(before);
        }
        let index = self.regions.index(region);
        self.projectiles.insert(projectile.id, (index, region));
        self.regions.cross::<()>(Thing::Projectile(projectile.id), (before, index), &describe_projectile(projectile));
        Some(index)
    }

    fn follow_projectiles(&mut self, engine: &Engine) {
        let tick = self.regions.tick;
        for projectile in engine.moving_projectiles() {
            if u64::from((tick - projectile.thrown_at).0) % PROJECTILE_CHECK_PERIOD == 0 {
                self.follow_projectile(projectile);
            }
        }
    }

    fn follow_walkers<A: Authority<Replica = R>>(&mut self, game: &A) {
        let mut place = 0;
        for (id, position) in game.walkers() {
            // Walking is not a change, so nothing else would notice that a character has gone wrong or come right.
            if !wire::is_sane(&position, 0) || (!self.withheld.is_empty() && self.withheld.contains(&id)) {
                self.update_body(game, id, true);
            }
            let Some(walker) = self.walkers.visit(id, place) else { continue };
            place += 1;
            let aim = walker.player.and_then(|player| game.engine().player(player)).map_or(Vec3::X, |it| it.aim());
            let look = if aim == walker.aim { walker.last.look() } else { Look::new(aim) };
            let sample = PoseSample::new(id, position, look);
            walker.still_for = if sample == walker.last { walker.still_for.saturating_add(1) } else { 0 };
            (walker.aim, walker.last) = (aim, sample);
            if walker.still_for > SETTLING_TICKS {
                continue;
            }

            let region = walker.region.following(position, self.regions.width);
            if region != walker.region
                && let Some(state) = sendable_body(game, id)
            {
                let index = self.regions.index(region);
                self.bodies.insert(id, (index, state.clone()));
                self.regions.cross(Thing::Body(id), (walker.index, index), &describe_body(game, id, state));
                (walker.region, walker.index) = (region, index);
            }
            if walker.still_for == SETTLING_TICKS {
                self.regions.record::<()>(walker.index, &Record::Settled(sample));
            } else {
                self.regions.pose(walker.index, &sample, position);
            }
        }
    }
}

fn habit<Shape>(body: &BodyState<Shape>) -> Habit {
    if body.walks { Habit::Lively } else { Habit::Still }
}

/// A body, unless it is gone or has a value that clients would not take.
fn sendable_body<A: Authority>(game: &A, id: BodyId) -> Option<BodyState<<A::Replica as Replica>::Shape>> {
    game.body(id).filter(|state| wire::is_sane(state, game.engine().catalog().len()))
}

/// Writes a thing in full, with nothing that only its owner may see.
pub(super) fn describe<A: Authority>(game: &A, thing: Thing, bytes: &mut Vec<u8>) {
    let record = match thing {
        Thing::Body(id) => sendable_body(game, id).map(|state| describe_body(game, id, state)),
        Thing::Ground(id) => {
            game.engine().ground_stack(id).map(|ground| Record::Ground(ground.public().stack, ground.at))
        }
        Thing::Projectile(id) => game.engine().projectile(id).map(describe_projectile),
    };
    record.inspect(|record| wire::write(bytes, record));
}

fn describe_body<A: Authority, Shape>(game: &A, id: BodyId, state: BodyState<Shape>) -> Record<Shape> {
    let engine = game.engine();
    let role = match state.walks.then(|| engine.player(engine.player_of_body(id)?)).flatten() {
        Some(player) => Role::Player(Box::new(Appearance {
            id: player.id(),
            name: game.name(player.id()).to_owned(),
            outfit: player.outfit().public(),
            holding: player.hand().map(|hand| hand.holding()),
            look: Look::new(player.aim()),
        })),
        None => engine.placed(id).map_or(Role::Scenery, |placed| Role::Placed(placed.public())),
    };
    Record::Body(id, state, role)
}

fn describe_projectile<Shape>(projectile: &Projectile) -> Record<Shape> {
    let mut public = projectile.clone();
    public.blast = None;
    Record::Projectile(public)
}

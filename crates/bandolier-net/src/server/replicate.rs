//! Turns what a tick changed into each region's records.

use bandolier::support::IdMap;
use bandolier::{Change, Contact, Engine, FireId, Flight, Projectile, ProjectileId, StackId, Tick};
use glam::Vec3;

use super::bodies::{Bodies, describe_body, sendable_body};
use super::flights::{Deflection, FlightSteps};
use super::peer::{Dirty, Peers};
use super::regions::{Mobility, RegionIndex, Regions};
use crate::wire;
use crate::wire::messages::{Entity, EventOrder, Record};
use crate::wire::region::Region;
use crate::{Authority, Replica};

/// A projectile's region is checked once in this many ticks, in which it flies a small part of one.
const PROJECTILE_CHECK_PERIOD: u64 = 8;

pub(super) struct Replicator<R: Replica> {
    pub(super) regions: Regions,
    pub(super) bodies: Bodies<R>,
    pub(super) flight_steps: FlightSteps,
    ground: IdMap<StackId, RegionIndex>,
    projectiles: IdMap<ProjectileId, (RegionIndex, Region)>,
    fires: IdMap<FireId, RegionIndex>,
}

impl<R: Replica> Replicator<R> {
    pub(super) fn new<A: Authority<Replica = R>>(game: &A, region_width: f32) -> Self {
        let (flight_steps, ground, projectiles, fires) = Default::default();
        let mut this = Self {
            regions: Regions::new(region_width),
            bodies: Bodies::new(),
            flight_steps,
            ground,
            projectiles,
            fires,
        };
        for body in game.bodies() {
            this.bodies.update(game, body, true, &mut this.regions);
        }
        let engine = game.engine();
        for ground in engine.ground() {
            this.update_ground(engine, ground.stack.id);
        }
        for projectile in engine.projectiles() {
            this.update_projectile(engine, projectile.id);
        }
        for fire in engine.fires() {
            this.update_fire(engine, fire.id);
        }
        // Nobody is listening yet, so those deltas are dropped.
        this.regions.deltas = Default::default();
        this
    }

    pub(super) fn record_tick<A: Authority<Replica = R>>(&mut self, game: &A, peers: &mut Peers<R>) {
        let engine = game.engine();
        self.regions.begin(Tick(engine.now().0.saturating_sub(1)));
        for &body in game.changed_bodies() {
            let role_changed = engine.changes().binary_search(&Change::Placed(body)).is_ok();
            self.bodies.update(game, body, role_changed, &mut self.regions);
            if self.bodies.has_unreported_wound(body)
                && let Some(peer) = engine.player_of_body(body).and_then(|player| peers.of_player_mut(player))
            {
                peer.is_wounded = true;
            }
        }
        self.flight_steps.read(engine, self.regions.tick, self.regions.width / 4.0, |body| self.bodies.is_moving(body));
        let mut mark_dirty = |player, dirty: Dirty| {
            if let Some(peer) = peers.of_player_mut(player) {
                peer.dirty = peer.dirty.max(dirty);
            }
        };
        for &change in engine.changes() {
            match change {
                Change::Status(player) => mark_dirty(player, Dirty::Status),
                Change::Inventory(player) | Change::Outfit(player) => mark_dirty(player, Dirty::Belongings),
                Change::Placed(body) if game.changed_bodies().binary_search(&body).is_err() => {
                    self.bodies.update(game, body, true, &mut self.regions);
                }
                Change::Ground(stack) => self.update_ground(engine, stack),
                Change::Projectile(projectile) => self.update_projectile(engine, projectile),
                Change::Fire(fire) => self.update_fire(engine, fire),
                _ => {}
            }
        }
        self.bodies.stream_poses(game, &mut self.regions);
        self.bodies.report_wounds(&mut self.regions);
        self.follow_projectiles(engine);
        // After the state, so that a client already knows of whatever an event names.
        let mut order = EventOrder::FIRST;
        for index in 0..engine.events().len() {
            self.route(&mut order, index, engine, peers);
        }
        self.regions.seal();
    }

    fn update_ground(&mut self, engine: &Engine, id: StackId) {
        let ground = engine.ground_stack(id);
        let index = ground.map(|ground| self.regions.index(Region::at(ground.at, self.regions.width)));
        let before = if let Some(index) = index { self.ground.insert(id, index) } else { self.ground.remove(&id) };
        self.regions.relocate(Entity::Ground(id), Mobility::Dynamic, before, index);
        if let Some((ground, index)) = ground.zip(index) {
            self.regions.record_ground(index, ground.public());
        }
    }

    fn update_fire(&mut self, engine: &Engine, id: FireId) {
        let fire = engine.fire(id);
        let index = fire.map(|fire| self.regions.index(Region::at(fire.at, self.regions.width)));
        let before = if let Some(index) = index { self.fires.insert(id, index) } else { self.fires.remove(&id) };
        self.regions.relocate(Entity::Fire(id), Mobility::Dynamic, before, index);
        if let Some((fire, index)) = fire.zip(index) {
            self.regions.record::<()>(index, &Record::Fire(fire.clone()));
        }
    }

    fn update_projectile(&mut self, engine: &Engine, id: ProjectileId) {
        let step = self.flight_steps.get(id);
        let Some(projectile) = engine.projectile(id) else {
            let Some((index, _)) = self.projectiles.remove(&id) else { return };
            return if step.gone_at.and_then(|at| self.regions.existing_at(at)) == Some(index) {
                self.regions.remove_silently(Entity::Projectile(id), index)
            } else {
                self.regions.relocate(Entity::Projectile(id), Mobility::Dynamic, Some(index), None)
            };
        };
        if let Some(index) = self.follow_projectile(projectile) {
            if self.leave_out(projectile, index) {
                return;
            }
            // A burst changes its fuse too.
            let record = match projectile.flight {
                _ if projectile.bursts > 0 => describe_projectile(projectile),
                Flight { position, velocity, contact: Contact::Resting(on), .. } if velocity == Vec3::ZERO => {
                    Record::Rested(id, position, on)
                }
                flight => Record::Flight(id, flight),
            };
            return self.regions.record::<()>(index, &record);
        }
        let region = Region::at(step.release.map_or(projectile.flight.position, |it| it.at), self.regions.width);
        let index = self.regions.index(region);
        self.projectiles.insert(id, (index, region));
        self.regions.relocate(Entity::Projectile(id), Mobility::Dynamic, None, Some(index));
        // A release is recorded later, in its turn among the events.
        if step.release.is_none() || (step.deflection != Deflection::None && !self.leave_out(projectile, index)) {
            self.flight_steps.forget_release(id);
            self.regions.record::<()>(index, &describe_projectile(projectile));
        }
    }

    /// Leaves what deflected a projectile to clients, if that is needed and safe. Returns whether it has.
    fn leave_out(&mut self, projectile: &Projectile, index: RegionIndex) -> bool {
        self.regions.is_busy(index) && self.regions.is_settled(index) && self.flight_steps.leave_out(projectile)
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
        self.regions.cross::<()>(Entity::Projectile(projectile.id), (before, index), &describe_projectile(projectile));
        Some(index)
    }

    fn follow_projectiles(&mut self, engine: &Engine) {
        let tick = self.regions.tick;
        for projectile in engine.moving_projectiles() {
            if u64::from((tick - projectile.thrown_at).0) % PROJECTILE_CHECK_PERIOD == PROJECTILE_CHECK_PERIOD - 1 {
                self.follow_projectile(projectile);
            }
        }
    }
}

/// Writes an entity in full, with nothing that only its owner may see.
pub(super) fn describe<A: Authority>(game: &A, entity: Entity, bytes: &mut Vec<u8>) {
    let record = match entity {
        Entity::Body(id) => sendable_body(game, id).map(|state| describe_body(game, id, state)),
        Entity::Ground(id) => {
            game.engine().ground_stack(id).map(|ground| Record::Ground(ground.public().stack, ground.at))
        }
        Entity::Projectile(id) => game.engine().projectile(id).map(describe_projectile),
        Entity::Fire(id) => game.engine().fire(id).cloned().map(Record::Fire),
    };
    if let Some(record) = record {
        wire::write(bytes, &record);
    }
}

fn describe_projectile<Shape>(projectile: &Projectile) -> Record<Shape> {
    let mut public = projectile.clone();
    public.blast = None;
    Record::Projectile(public)
}

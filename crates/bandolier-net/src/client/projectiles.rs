//! Projectiles on a client. It flies each with the server's own code, from the last bounce that it has heard of.

use std::collections::{BTreeMap, VecDeque};

use bandolier::predict::Predictor;
use bandolier::{Contact, Event, Explosion, Flight, Geometry, Projectile, ProjectileId, Tick, Ticks};
use glam::Vec3;

use super::interpolation::fade;
use crate::wire::brief;
use crate::wire::region::Region;

/// The most ticks that late news is flown forward by.
const MAX_CATCH_UP: Ticks = Ticks(100);

/// A projectile as a client sees it. The player's own runs ahead of the server, from the tick of its release.
#[derive(Clone, Debug)]
pub struct ShownProjectile {
    projectile: Projectile,
    /// The next tick that it flies.
    next: Tick,
    error: Vec3,
    source: Source,
    /// The tick whose end the server last described.
    told_at: Tick,
    /// Its flight before each recent tick that changed it, so that a late launch can be applied where it happened.
    history: VecDeque<(Tick, Flight)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Source {
    Predicted,
    /// Predicted once, but not by the latest reconciliation.
    Stale,
    Server(Region),
}

impl ShownProjectile {
    fn new(projectile: Projectile, next: Tick, source: Source) -> Self {
        Self { projectile, next, error: Vec3::ZERO, source, told_at: Tick(0), history: VecDeque::new() }
    }

    /// Its id, item, fuse and true flight.
    pub fn projectile(&self) -> &Projectile {
        &self.projectile
    }

    /// Where to draw it: on its true path, but for a correction that is still fading out.
    pub fn position(&self) -> Vec3 {
        self.projectile.flight.position + self.error
    }

    /// Whether the server has confirmed it. One that it refuses disappears.
    pub fn is_confirmed(&self) -> bool {
        matches!(self.source, Source::Server(_))
    }

    /// Returns its bounce, if it has one. Bounces are only sounds, so the server never sends them.
    fn fly(&mut self, predictor: &Predictor, geometry: &dyn Geometry) -> Option<Event> {
        let tick = self.next;
        self.next = tick.next();
        // It waits for the server's word once its fuse is over, and while what it is stuck to is dead or out of view.
        let is_spent = self.projectile.ends_at.is_some_and(|end| tick > end);
        let lacks_anchor =
            matches!(self.projectile.flight.contact, Contact::Stuck { to, .. } if geometry.pose(to).is_none());
        if is_spent || lacks_anchor {
            return None;
        }
        let before = self.projectile.flight;
        let event = predictor.fly(&mut self.projectile, geometry);
        if self.projectile.flight != before {
            self.history.pop_front_if(|(oldest, _)| tick - *oldest >= MAX_CATCH_UP);
            self.history.push_back((tick, before));
        }
        event.filter(|event| matches!(event, Event::Bounced { .. }))
    }

    /// Flies it up to a tick that is not yet on show, and returns the bounces that this skips.
    fn skip_to(&mut self, next: Tick, predictor: &Predictor, geometry: &dyn Geometry) -> Vec<Event> {
        (0..(next - self.next).min(MAX_CATCH_UP).0).filter_map(|_| self.fly(predictor, geometry)).collect()
    }

    /// Takes a new path that is known up to `next`, and flies it to the age that is on show.
    ///
    /// If the path is already past that age, returns the bounces that this skips.
    fn correct(
        &mut self,
        projectile: Projectile,
        next: Tick,
        predictor: &Predictor,
        geometry: &dyn Geometry,
    ) -> Vec<Event> {
        let shown = self.position();
        let target = projectile.thrown_at + (self.next - self.projectile.thrown_at);
        let skipped = self.skip_to(self.next + (next - target), predictor, geometry);
        (self.projectile, self.next) = (projectile, next);
        self.history.clear();
        for _ in 0..(target - next).min(MAX_CATCH_UP).0 {
            self.fly(predictor, geometry);
        }
        self.error = shown - self.projectile.flight.position;
        skipped
    }
}

#[derive(Debug, Default)]
pub(super) struct Projectiles {
    shown: BTreeMap<ProjectileId, ShownProjectile>,
    /// Own throws that have been predicted, and that the server has yet to report.
    unacknowledged: Vec<ProjectileId>,
}

impl Projectiles {
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &ShownProjectile> {
        self.shown.values()
    }

    /// Shows what the predictor has just released, for the first time or again.
    pub(super) fn predict_thrown(&mut self, predictor: &Predictor, geometry: &dyn Geometry) {
        for projectile in predictor.thrown() {
            self.predict(projectile.clone(), predictor, geometry);
        }
    }

    fn predict(&mut self, projectile: Projectile, predictor: &Predictor, geometry: &dyn Geometry) {
        let Projectile { id, thrown_at, .. } = projectile;
        match self.shown.get_mut(&id) {
            Some(shown) if shown.is_confirmed() => {}
            Some(shown) => {
                shown.correct(projectile, thrown_at, predictor, geometry);
                shown.source = Source::Predicted;
            }
            None => {
                self.shown.insert(id, ShownProjectile::new(projectile, thrown_at, Source::Predicted));
                self.unacknowledged.push(id);
            }
        }
    }

    /// Notes that the server has reported this throw.
    pub(super) fn acknowledge(&mut self, id: ProjectileId) {
        self.unacknowledged.retain(|&other| other != id);
    }

    /// Marks the unconfirmed throws before a reconciliation.
    pub(super) fn mark_stale(&mut self) {
        for id in &self.unacknowledged {
            if let Some(shown) = self.shown.get_mut(id).filter(|shown| !shown.is_confirmed()) {
                shown.source = Source::Stale;
            }
        }
    }

    /// Removes the throws that are still stale. The caller knows that no release is still to come.
    pub(super) fn drop_stale(&mut self) {
        self.unacknowledged.retain(|id| {
            let is_stale = self.shown.get(id).is_some_and(|shown| shown.source == Source::Stale);
            if is_stale {
                self.shown.remove(id);
            }
            !is_stale
        });
    }

    /// Takes the server's word for a projectile at the end of `tick`. A new one is flown on to `now`.
    ///
    /// Returns the bounces that a known one had yet to show.
    pub(super) fn confirm(
        &mut self,
        projectile: Projectile,
        (region, tick): (Region, Tick),
        now: Tick,
        predictor: &Predictor,
        geometry: &dyn Geometry,
    ) -> Vec<Event> {
        let source = Source::Server(region);
        let is_new = !self.shown.contains_key(&projectile.id);
        let fresh = || ShownProjectile::new(projectile.clone(), now.next(), source);
        let shown = self.shown.entry(projectile.id).or_insert_with(fresh);
        let mut bounces = shown.correct(projectile, tick.next(), predictor, geometry);
        (shown.source, shown.told_at) = (source, tick);
        if is_new {
            shown.error = Vec3::ZERO;
            bounces.clear();
        }
        bounces
    }

    /// Does to a projectile what a blast did on the server, at the end of `tick`. Returns the bounces that it skips.
    pub(super) fn launch(
        &mut self,
        id: ProjectileId,
        (explosion, tick): (&Explosion, Tick),
        predictor: &Predictor,
        geometry: &dyn Geometry,
    ) -> Vec<Event> {
        let Some(shown) = self.shown.get_mut(&id).filter(|shown| shown.is_confirmed() && shown.told_at < tick) else {
            return Vec::new();
        };
        let position = shown.position();
        let skipped = shown.skip_to(tick.next(), predictor, geometry);
        let mut launched = shown.projectile.clone();
        let then = shown.history.iter().find(|(before, _)| *before > tick).map_or(launched.flight, |entry| entry.1);
        let push = brief::launch(predictor.engine(), explosion, then.position).unwrap_or_default();
        launched.flight = Flight::free(then.position, then.velocity + push);
        shown.correct(launched, tick.next(), predictor, geometry);
        shown.error = position - shown.projectile.flight.position;
        skipped
    }

    /// A confirmed projectile with its flight replaced, and its region.
    pub(super) fn with_flight(&self, id: ProjectileId, flight: Flight) -> Option<(Projectile, Region)> {
        let shown = self.shown.get(&id)?;
        let Source::Server(region) = shown.source else { return None };
        let mut projectile = shown.projectile.clone();
        projectile.flight = flight;
        Some((projectile, region))
    }

    pub(super) fn set_region(&mut self, id: ProjectileId, region: Region) {
        if let Some(shown) = self.shown.get_mut(&id).filter(|shown| shown.is_confirmed()) {
            shown.source = Source::Server(region);
        }
    }

    pub(super) fn remove(&mut self, id: ProjectileId) {
        self.shown.remove(&id);
    }

    pub(super) fn retain_regions(&mut self, seen: impl Fn(Region) -> bool) {
        self.shown.retain(|_, shown| !matches!(shown.source, Source::Server(region) if !seen(region)));
    }

    pub(super) fn advance(&mut self, predictor: &Predictor, geometry: &dyn Geometry, events: &mut Vec<Event>) {
        for shown in self.shown.values_mut() {
            shown.error = fade(shown.error);
            events.extend(shown.fly(predictor, geometry));
        }
    }
}

//! What a tick's events say of each projectile, so that clients aren't told as state what they can work out.

use bandolier::support::IdMap;
use bandolier::{BodyId, Contact, Engine, Event, Projectile, ProjectileId, Tick};
use glam::Vec3;

use crate::wire::brief::{self, Release};

/// What a tick did to one projectile, besides flying it.
#[derive(Clone, Copy, Default)]
pub(super) struct FlightStep {
    /// If it was thrown.
    pub(super) release: Option<Release>,
    pub(super) gone_at: Option<Vec3>,
    pub(super) deflection: Deflection,
    /// Whether clients have been left to work its deflection out.
    is_left_out: bool,
}

/// What changed a projectile's path. Of several, the greatest counts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Deflection {
    #[default]
    None,
    /// A bounce off a body that stands still, or a launch by a near blast that is as its item describes it.
    Foreseeable,
    Other,
}

#[derive(Default)]
pub(super) struct FlightSteps {
    steps: IdMap<ProjectileId, FlightStep>,
    /// In order, with the index of each one's `Exploded` among the tick's events.
    launches: Vec<(usize, ProjectileId)>,
}

impl FlightSteps {
    /// A blast is near if it is within `near` metres, so that nearly all who see the projectile hear of it.
    pub(super) fn read(&mut self, engine: &Engine, tick: Tick, near: f32, is_moving: impl Fn(BodyId) -> bool) {
        self.steps.clear();
        self.launches.clear();
        let mut blast = None;
        for (index, event) in engine.events().iter().enumerate() {
            match *event {
                Event::Thrown { projectile: id, .. } => {
                    let release = engine.projectile(id).and_then(|projectile| Release::new(event, projectile, tick));
                    self.steps.entry(id).or_default().release = release;
                }
                Event::ProjectileGone { projectile, at, .. } => {
                    self.steps.entry(projectile).or_default().gone_at = Some(at)
                }
                Event::Exploded(ref explosion) => blast = Some((index, explosion)),
                Event::ProjectileLaunched { projectile, at, velocity, .. } => {
                    let cause = blast.filter(|(_, explosion)| {
                        explosion.at.distance(at) <= near && brief::launch(engine, explosion, at) == Some(velocity)
                    });
                    self.launches.extend(cause.map(|(index, _)| (index, projectile)));
                    self.deflect(projectile, cause.is_some());
                }
                Event::Bounced { projectile, body, .. } => self.deflect(projectile, !is_moving(body)),
                Event::Stuck { projectile, .. } | Event::Fumbled { projectile, .. } => self.deflect(projectile, false),
                _ => {}
            }
        }
    }

    pub(super) fn get(&self, id: ProjectileId) -> FlightStep {
        self.steps.get(&id).copied().unwrap_or_default()
    }

    /// Leaves a projectile's deflection to clients if they can work it out, and returns whether they can.
    pub(super) fn leave_out(&mut self, projectile: &Projectile) -> bool {
        let Some(step) = self.steps.get_mut(&projectile.id) else { return false };
        // Where it comes to rest is always sent, which puts right a client whose world was out of date.
        let flies_on = projectile.flight.contact == Contact::Free && projectile.bursts == 0;
        step.is_left_out = flies_on && step.deflection == Deflection::Foreseeable;
        step.is_left_out
    }

    /// For a projectile that is described in full after all.
    pub(super) fn forget_release(&mut self, id: ProjectileId) {
        self.steps.entry(id).and_modify(|step| step.release = None);
    }

    /// The projectiles that clients have to launch themselves, for the `Exploded` with this index.
    pub(super) fn left_to_launch(&self, explosion: usize) -> impl Iterator<Item = ProjectileId> {
        let first = self.launches.partition_point(|&(index, _)| index < explosion);
        let launched = self.launches[first..].iter().take_while(move |(index, _)| *index == explosion);
        launched.map(|&(_, id)| id).filter(|&id| self.get(id).is_left_out)
    }

    fn deflect(&mut self, id: ProjectileId, is_foreseeable: bool) {
        let deflection = &mut self.steps.entry(id).or_default().deflection;
        *deflection = (*deflection).max(if is_foreseeable { Deflection::Foreseeable } else { Deflection::Other });
    }
}

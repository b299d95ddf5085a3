//! The flight phase of a tick, and the timers of projectiles.

use glam::Vec3;

use super::{Engine, ServerTick};
use crate::items::{ItemId, ThrowableDef};
use crate::projectile::{FlightContext, Touch, first_flight, next_noise, next_timer};
use crate::scene::{Bodies, Detonation};
use crate::setup::Setup;
use crate::{Cause, Change, Contact, Event, Geometry, GoneReason, Millis, PlayerId, Projectile, Swing};

/// A trajectory ends here if nothing else has ended it.
const LONGEST_TRAJECTORY: Millis = Millis(180_000);

impl Engine {
    /// The path that an item would take if the player released it now, from the code that really flies it.
    ///
    /// It starts at the point of release and has one more point for each tick, until the fuse ends or the projectile
    /// stops. It is empty if the item is not a throwable or the player has no body.
    pub fn trajectory(&self, player: PlayerId, item: ItemId, swing: Swing, geometry: &dyn Geometry) -> Vec<Vec3> {
        let Setup { catalog, rules, .. } = &self.setup;
        let (Some(player), Some(def)) = (self.player(player), catalog[item].throwable()) else { return Vec::new() };
        let Some(eye) = player.body().and_then(|body| geometry.eye(body)) else { return Vec::new() };
        let ignores = |body, kind| Some(body) == player.body() || self.scene.bodies.is_intangible(body, kind);
        let air = FlightContext { geometry, gravity: rules.gravity, ignores: &ignores };

        let mut flight = first_flight(player, eye, def, swing, rules, &air);
        let mut path = vec![flight.position];
        for _ in 0..=def.fuse.unwrap_or(LONGEST_TRAJECTORY).min(LONGEST_TRAJECTORY).timer().0 {
            flight.step(def, &air);
            path.push(flight.position);
            if flight.contact != Contact::Free || has_left_world(flight.position, &self.setup, geometry) {
                break;
            }
        }
        path
    }

    /// Moves a copy of a projectile by one tick, as a client does between the server's updates.
    pub(crate) fn fly_copy(&self, projectile: &mut Projectile, geometry: &dyn Geometry) -> Option<Event> {
        let touch = step(projectile, &self.setup, &self.scene.bodies, geometry)?;
        event_of(projectile, touch)
    }
}

impl ServerTick<'_> {
    pub(super) fn fly(&mut self) {
        let scene = &mut *self.scene;
        let mut lost = Vec::new();
        scene.projectiles.step_awake(|projectile| {
            let id = projectile.id;
            if let Some(touch) = step(projectile, self.setup, &scene.bodies, self.host) {
                scene.journal.mark_changed(Change::Projectile(id));
                if let Some(event) = event_of(projectile, touch) {
                    scene.journal.emit(event);
                }
                if matches!(touch, Touch::Impact { .. }) {
                    scene.detonations.push(Detonation::Projectile { id, cause: Cause::Impact });
                }
            }
            if has_left_world(projectile.flight.position, self.setup, self.host) {
                lost.push(id);
            }
        });
        for id in lost {
            scene.remove_projectile(id, GoneReason::LeftWorld);
        }
    }

    /// Makes the noises of distractions, and queues the projectiles whose fuses have ended.
    pub(super) fn run_projectile_timers(&mut self) {
        while let Some(projectile) = self.scene.projectiles.due(self.now) {
            let (id, at) = (projectile.id, projectile.flight.position);
            let ended = projectile.ends_at.is_some_and(|end| end <= self.now);
            let noisy = next_noise(projectile, self.setup, self.now) == Some(self.now);
            let timer = if ended { None } else { next_timer(projectile, self.setup, self.now.next()) };
            self.scene.projectiles.set_timer(id, timer);
            if noisy {
                self.scene.noise(self.host, at, self.setup.rules.distraction_noise);
            }
            if ended {
                self.scene.detonations.push(Detonation::Projectile { id, cause: Cause::Fuse });
            }
        }
    }
}

fn step(projectile: &mut Projectile, setup: &Setup, bodies: &Bodies, geometry: &dyn Geometry) -> Option<Touch> {
    let def = setup.catalog[projectile.item].throwable()?;
    // Only its first burst waits for an impact.
    let def = if projectile.bursts > 0 { &ThrowableDef { impact: false, ..def.clone() } } else { def };
    let thrower = projectile.thrower_body;
    let ignores = |body, kind| Some(body) == thrower || bodies.is_intangible(body, kind);
    projectile.flight.step(def, &FlightContext { geometry, gravity: setup.rules.gravity, ignores: &ignores })
}

fn has_left_world(at: Vec3, setup: &Setup, geometry: &dyn Geometry) -> bool {
    !at.abs().cmple(Vec3::splat(setup.rules.world_extent)).all() || geometry.is_out_of_world(at)
}

fn event_of(projectile: &Projectile, touch: Touch) -> Option<Event> {
    let Projectile { id, item, flight, .. } = *projectile;
    match touch {
        Touch::Bounced { body, at, speed } => Some(Event::Bounced { projectile: id, item, body, at, speed }),
        Touch::Stuck(body) | Touch::Impact { stuck_to: Some(body) } => {
            Some(Event::Stuck { projectile: id, item, body, at: flight.position })
        }
        Touch::Impact { stuck_to: None } | Touch::Rested | Touch::Fell => None,
    }
}

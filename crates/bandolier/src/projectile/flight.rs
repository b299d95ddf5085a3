//! One tick of one projectile's motion: a sphere swept through the host's geometry, so it can't tunnel at any speed.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::items::{Ballistics, Payload, ThrowableDef};
use crate::{BodyId, Geometry, Hit, Pose, Sweep, TICK_SECONDS, TargetKind, finite};

/// Metres short of a surface at which a sweep stops, against rounding.
pub(crate) const SKIN: f32 = 0.001;
/// Surfaces met in one tick: a corner has three, and the last sweep leaves it.
const MAX_SWEEPS: usize = 4;
/// Below this speed into a surface a projectile slides. Above it, it bounces.
const BOUNCE_SPEED: f32 = 1.0;
/// A sliding projectile leaves at this share of its speed, so that the next sweep clearly heads away from the surface.
const OVERBOUNCE: f32 = 0.001;
/// Slower than this on a surface is at rest.
const REST_SPEED: f32 = 0.02;
/// Metres that a carrier moves before what is stuck to it does. Less could be rounding.
const FOLLOW_SLACK: f32 = 0.005;

/// Where a projectile is and how it moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flight {
    /// Its centre.
    pub position: Vec3,
    /// Metres a second.
    pub velocity: Vec3,
    /// What holds it.
    pub contact: Contact,
}

/// What holds a projectile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Contact {
    /// Nothing: it flies, bounces or slides.
    Free,
    /// It lies on these two bodies, which may be one and the same, and costs nothing until either goes.
    Resting([BodyId; 2]),
    /// It is attached to a body, and follows it.
    #[non_exhaustive]
    Stuck {
        /// The body.
        to: BodyId,
        /// Where, in the body's own frame.
        offset: Vec3,
    },
}

impl Contact {
    /// A [`Stuck`](Self::Stuck), for restoring a save.
    pub fn stuck(to: BodyId, offset: Vec3) -> Self {
        Self::Stuck { to, offset }
    }

    pub(crate) fn supports(self) -> impl Iterator<Item = BodyId> {
        let bodies = match self {
            Self::Free => None,
            Self::Resting(bodies) => Some(bodies),
            Self::Stuck { to, .. } => Some([to, to]),
        };
        bodies.into_iter().flatten()
    }
}

/// The first contact or change of state in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Touch {
    Bounced {
        body: BodyId,
        at: Vec3,
        speed: f32,
    },
    Stuck(BodyId),
    /// It has stopped where it hit, and is to go off.
    Impact {
        stuck_to: Option<BodyId>,
    },
    Rested,
    Fell,
}

/// The world as one projectile meets it.
pub(crate) struct FlightContext<'a> {
    pub(crate) geometry: &'a dyn Geometry,
    pub(crate) gravity: f32,
    pub(crate) ignores: &'a dyn Fn(BodyId, Option<TargetKind>) -> bool,
}

impl FlightContext<'_> {
    pub(crate) fn sweep(&self, def: &ThrowableDef, from: Vec3, direction: Vec3, distance: f32) -> Option<Hit> {
        let sweep = Sweep::ray(from, direction, distance).with_radius(def.ballistics.radius);
        self.geometry.sweep(&sweep.with_mobiles(def.sticky || def.impact).ignoring(self.ignores))
    }
}

impl Flight {
    /// In the air, or sliding: held by nothing.
    pub fn free(position: Vec3, velocity: Vec3) -> Self {
        Self { position, velocity, contact: Contact::Free }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let offset = if let Contact::Stuck { offset, .. } = self.contact { offset } else { Vec3::ZERO };
        [self.position, self.velocity, offset].into_iter().all(finite::is_valid)
    }

    pub(crate) fn step(&mut self, def: &ThrowableDef, air: &FlightContext<'_>) -> Option<Touch> {
        match self.contact {
            Contact::Free => self.fly(def, air),
            Contact::Resting(_) => None,
            Contact::Stuck { to, offset } => {
                let Some(pose) = air.geometry.pose(to) else {
                    self.contact = Contact::Free;
                    return Some(Touch::Fell);
                };
                self.follow(def, air, to, pose, offset);
                None
            }
        }
    }

    /// Keeps up with a body that has moved, but stays on its side of any wall that it presses against.
    fn follow(&mut self, def: &ThrowableDef, air: &FlightContext<'_>, carrier: BodyId, pose: Pose, offset: Vec3) {
        let place = pose.world_point(offset);
        if place.distance(self.position) < FOLLOW_SLACK {
            return;
        }
        // This is inside the carrier whether its pose is at its feet or at its centre.
        let core = pose.world_point(Vec3::Y * offset.y / 2.0);
        let (direction, distance) = (place - core).normalize_and_length();
        let ignores = |body, kind| body == carrier || (air.ignores)(body, kind);
        let sweep = Sweep::ray(core, direction, distance).with_radius(def.ballistics.radius).ignoring(&ignores);
        self.position = air.geometry.sweep(&sweep).map_or(place, |hit| core + direction * hit.distance);
    }

    fn fly(&mut self, def: &ThrowableDef, air: &FlightContext<'_>) -> Option<Touch> {
        self.velocity.y -= air.gravity * TICK_SECONDS;
        self.velocity *= (1.0 - def.ballistics.drag * TICK_SECONDS).max(0.0);

        let start = self.position;
        let mut seconds_left = TICK_SECONDS;
        let mut bounce = None;
        let mut touched: Option<[Hit; 2]> = None;
        let mut wedged = true;
        for _ in 0..MAX_SWEEPS {
            let speed = self.velocity.length();
            let distance = speed * seconds_left;
            let hit =
                if distance > 0.0 { air.sweep(def, self.position, self.velocity / speed, distance) } else { None };
            let Some(hit) = hit else {
                self.position += self.velocity * seconds_left;
                wedged = false;
                break;
            };
            // Backing off along the path, not along the normal, never enters space that the sweep didn't test.
            self.position += self.velocity / speed * (hit.distance - SKIN).max(0.0);
            seconds_left -= hit.distance / speed;
            if let Some(touch) = self.stop_if_caught(def, air, hit) {
                return Some(touch);
            }
            let inward = -self.velocity.dot(hit.normal);
            if inward > BOUNCE_SPEED {
                bounce.get_or_insert(Touch::Bounced { body: hit.body, at: self.position, speed: inward });
            }
            self.velocity = rebound(self.position, self.velocity, hit.normal, &def.ballistics);
            touched = Some([touched.map_or(hit, |[_, last]| last), hit]);
        }

        let supports = touched?;
        let still = self.velocity.length() < REST_SPEED || (wedged && self.position.distance(start) < SKIN);
        let held_up = supports.iter().any(|hit| hit.normal.y > 0.0);
        let on_mobile = supports.iter().any(|hit| hit.kind.is_some_and(TargetKind::is_mobile));
        if still && held_up && !on_mobile {
            self.velocity = Vec3::ZERO;
            self.contact = Contact::Resting(supports.map(|hit| hit.body));
            return bounce.or(Some(Touch::Rested));
        }
        bounce
    }

    /// Stops a sticky or impact projectile at its hit.
    fn stop_if_caught(&mut self, def: &ThrowableDef, air: &FlightContext<'_>, hit: Hit) -> Option<Touch> {
        let goes_off = def.impact && !matches!(def.payload, Payload::Distraction { .. });
        if !goes_off && !def.sticky {
            return None;
        }
        self.velocity = Vec3::ZERO;
        self.contact = match air.geometry.pose(hit.body) {
            Some(pose) if def.sticky => Contact::Stuck { to: hit.body, offset: pose.local_point(self.position) },
            // Terrain need not have a pose.
            _ => Contact::Resting([hit.body; 2]),
        };
        Some(if goes_off { Touch::Impact { stuck_to: def.sticky.then_some(hit.body) } } else { Touch::Stuck(hit.body) })
    }
}

/// The velocity after a hit. Sliding loses speed to Coulomb friction. A bounce loses more, as a grenade tumbles.
fn rebound(at: Vec3, velocity: Vec3, normal: Vec3, ballistics: &Ballistics) -> Vec3 {
    let inward = (-velocity.dot(normal)).max(0.0);
    let (along, along_speed) = (velocity + normal * inward).normalize_and_length();
    let (outward, tumble) =
        if inward > BOUNCE_SPEED { (inward * ballistics.bounce, ballistics.friction / 2.0) } else { (0.0, 0.0) };
    let kept = (along_speed - ballistics.friction * (inward + outward)).max(0.0) * (1.0 - tumble).max(0.0);
    // Far from the origin, a slower departure would lose to the rounding of each move and creep into the surface.
    let rounding = if kept > 0.0 { at.abs().dot(normal.abs()) * f32::EPSILON / TICK_SECONDS } else { 0.0 };
    along * kept + normal * outward.max(kept * OVERBOUNCE).max(rounding)
}

//! How the rules reach a game's world.
//!
//! The rules own items and nothing else. Shapes, positions and health stay in the game, which names each thing by a
//! [`BodyId`] and lends itself to the engine once a tick. [`Geometry`] is the read-only half, which is all that a
//! predicting client needs. [`Host`] adds the effects.

mod checked;
pub(crate) mod space;

use std::fmt;

use glam::{Quat, Vec3};

pub(crate) use self::checked::CheckedHost;
use crate::items::BuildableDef;
use crate::{BodyId, Damage, Placed, TargetKind};

/// How far a character's eye is above its feet, unless [`Geometry::eye`] says otherwise.
pub const EYE_HEIGHT: f32 = 1.75;

/// Questions about a game's world.
pub trait Geometry {
    /// The first body that the sweep [accepts](Sweep::accepts) and touches. Terrain is a body too.
    ///
    /// A sweep that starts touching or inside a body hits it at distance 0 if it heads further in, and otherwise
    /// passes.
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit>;

    /// Appends every body that has a [`TargetKind`] and may lie within `radius`, in any order. Extra ones are harmless.
    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>);

    /// The same for characters alone. The default picks them from the targets, so override it if there are many others.
    fn characters_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        let earlier = found.len();
        self.targets_within(center, radius, found);
        found.extract_if(earlier.., |target| !target.kind.is_character()).for_each(drop);
    }

    /// Where a body is, or `None` once it is gone. A character's position is the point between its feet.
    fn pose(&self, body: BodyId) -> Option<Pose>;

    /// Where a character looks and throws from.
    fn eye(&self, body: BodyId) -> Option<Vec3> {
        Some(self.pose(body)?.position + Vec3::Y * EYE_HEIGHT)
    }

    /// Whether a point is in a safe zone.
    fn is_safe(&self, _point: Vec3) -> bool {
        false
    }

    /// Whether a point is beyond the world, as under a level. Projectiles and stacks that fall there are destroyed.
    fn is_out_of_world(&self, _point: Vec3) -> bool {
        false
    }
}

/// A game's world, as the rules change it.
pub trait Host: Geometry {
    /// Takes the damage's `amount` from the health of its `target`.
    ///
    /// A host removes what this destroys, now or some ticks later: the rules ignore it from here on. A player's body
    /// may stay, and counts again after [`Engine::respawn`](crate::Engine::respawn).
    fn damage(&mut self, damage: &Damage) -> Outcome;

    /// Adds a velocity to a character or a vehicle.
    fn launch(&mut self, body: BodyId, velocity: Vec3);

    /// Creates the body of a buildable, centred on `placed.at` and turned by its `yaw` (see [`Pose::upright`]).
    ///
    /// It starts with `buildable.health`. For one that was salvaged damaged, that is less than its item's own by the
    /// [`damage`](crate::ItemState::damage) in the item's state.
    fn place(&mut self, placed: &Placed, buildable: &BuildableDef) -> BodyId;

    /// Removes a buildable that was picked up or fired.
    fn remove(&mut self, body: BodyId);

    /// Lets whatever listens within `radius` react to a noise.
    fn hear(&mut self, _at: Vec3, _radius: f32) {}

    /// Moves a body at once: a charge that follows its vehicle, or a character who has appeared inside something.
    ///
    /// With the default, which does nothing, the charge still goes off in the right place but the character stays stuck.
    fn set_pose(&mut self, _body: BodyId, _pose: Pose) {}

    /// The health that a buildable has left, so that its damage stays with it when it is salvaged.
    ///
    /// With the default, the rules count the damage that this engine dealt, and know nothing of repairs or earlier runs.
    fn health(&self, _body: BodyId) -> Option<u32> {
        None
    }

    /// Says that a body has become a charge, or is one no longer. It is a hint for speed: a host may file charges apart,
    /// and leave them out of each sweep that [hits none](Sweep::hits_charges).
    fn mark_charge(&mut self, _body: BodyId, _is_charge: bool) {}
}

/// What damage did to a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It has health left.
    Survived,
    /// It is dead or destroyed.
    Destroyed,
}

/// A body's position and rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// A character's feet, or any other body's centre.
    pub position: Vec3,
    /// Its rotation.
    pub rotation: Quat,
}

impl Pose {
    /// A pose turned about the vertical by `yaw` radians, anticlockwise seen from above.
    pub fn upright(position: Vec3, yaw: f32) -> Self {
        let (sin, cos) = libm::sincosf(yaw / 2.0);
        Self { position, rotation: Quat::from_xyzw(0.0, sin, 0.0, cos) }
    }

    /// The yaw that turns +X towards `direction`.
    pub fn yaw_of(direction: Vec3) -> f32 {
        libm::atan2f(-direction.z, direction.x)
    }

    pub(crate) fn yaw(self) -> f32 {
        Self::yaw_of(self.rotation * Vec3::X)
    }

    pub(crate) fn local_point(self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.position)
    }

    pub(crate) fn world_point(self, local: Vec3) -> Vec3 {
        self.position + self.rotation * local
    }
}

/// A body that a blast may reach.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// The body.
    pub body: BodyId,
    /// Which damage value it takes.
    pub kind: TargetKind,
    /// A character's feet, or any other body's closest point to the centre.
    pub point: Vec3,
}

impl Target {
    /// A target whose feet or closest point are at `point`.
    pub fn new(body: BodyId, kind: TargetKind, point: Vec3) -> Self {
        Self { body, kind, point }
    }
}

/// A ray, or a sphere moved along one.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    /// Where it starts.
    pub from: Vec3,
    /// A unit vector.
    pub direction: Vec3,
    /// How far it goes.
    pub distance: f32,
    /// The sphere's radius; 0 for a ray.
    pub radius: f32,
    hits_mobiles: bool,
    hits_charges: bool,
    ignores: &'a dyn Fn(BodyId, Option<TargetKind>) -> bool,
}

impl<'a> Sweep<'a> {
    /// A ray that hits everything but characters and vehicles.
    pub fn ray(from: Vec3, direction: Vec3, distance: f32) -> Self {
        Self { from, direction, distance, radius: 0.0, hits_mobiles: false, hits_charges: true, ignores: &|_, _| false }
    }

    /// The same path, travelled by a sphere.
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets whether characters and vehicles are hit too.
    #[must_use]
    pub fn with_mobiles(self, hits_mobiles: bool) -> Self {
        Self { hits_mobiles, ..self }
    }

    /// Passes through the bodies for which `ignores` is true.
    #[must_use]
    pub fn ignoring(self, ignores: &'a dyn Fn(BodyId, Option<TargetKind>) -> bool) -> Self {
        Self { ignores, hits_charges: true, ..self }
    }

    /// For a sweep that already ignores every charge.
    pub(crate) fn past_charges(self) -> Self {
        Self { hits_charges: false, ..self }
    }

    /// Whether this body can stop the sweep. `kind` is `None` for terrain and other indestructible solids.
    pub fn accepts(&self, body: BodyId, kind: Option<TargetKind>) -> bool {
        (self.hits_mobiles || !kind.is_some_and(TargetKind::is_mobile)) && !(self.ignores)(body, kind)
    }

    /// Whether any character or vehicle can stop it. If not, a host need not search them.
    pub fn hits_mobiles(&self) -> bool {
        self.hits_mobiles
    }

    /// Whether any [charge](Host::mark_charge) can stop it. If not, a host need not search them.
    pub fn hits_charges(&self) -> bool {
        self.hits_charges
    }
}

impl fmt::Debug for Sweep<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sweep({} + {} × {}, radius {})", self.from, self.direction, self.distance, self.radius)
    }
}

/// Where a [`Sweep`] first touched something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What it touched.
    pub body: BodyId,
    /// That body's kind; `None` for an indestructible solid.
    pub kind: Option<TargetKind>,
    /// How far it had travelled.
    pub distance: f32,
    /// The surface's outward unit normal.
    pub normal: Vec3,
}

impl Hit {
    /// A hit on `body` after `distance`, where its surface faces `normal`.
    pub fn new(body: BodyId, kind: Option<TargetKind>, distance: f32, normal: Vec3) -> Self {
        Self { body, kind, distance, normal }
    }
}

//! A look at the game in the middle of a tick.

use std::fmt;

use glam::{Vec3, Vec3Swizzles};

use crate::host::space::{CHARACTER_HEIGHT, CHARACTER_RADIUS, Obstacles};
use crate::items::{BuildableDef, Catalog};
use crate::player::Seats;
use crate::scene::Scene;
use crate::setup::Setup;
use crate::{
    BodyId, Fire, Geometry, GroundStack, Hit, Placed, Player, PlayerId, Pose, Refusal, Rules, StackId, Sweep, Target,
    TargetKind, Tick,
};

/// Metres by which a character may touch a space without being in it.
const TOUCH_MARGIN: f32 = 0.01;

/// What [`Hooks`](crate::Hooks) and a [`Useable`](crate::Useable) can read while a tick has borrowed the engine and
/// the host.
///
/// It is also the host's [`Geometry`], without the bodies that are dead or destroyed but not yet removed.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) seats: Seats<'a>,
    pub(crate) scene: &'a Scene,
    pub(crate) geometry: &'a dyn Geometry,
    pub(crate) now: Tick,
}

impl<'a> View<'a> {
    pub(crate) fn new(
        setup: &'a Setup,
        seats: Seats<'a>,
        scene: &'a Scene,
        geometry: &'a dyn Geometry,
        now: Tick,
    ) -> Self {
        Self { setup, seats, scene, geometry, now }
    }

    /// The tick that is running.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The items that exist.
    pub fn catalog(&self) -> &'a Catalog {
        &self.setup.catalog
    }

    /// The rules in force.
    pub fn rules(&self) -> &'a Rules {
        &self.setup.rules
    }

    /// One player, online or not.
    pub fn player(&self, id: PlayerId) -> Option<&'a Player> {
        self.seats.get(id)
    }

    /// The player who has this body, online or lingering.
    pub fn player_of_body(&self, body: BodyId) -> Option<PlayerId> {
        self.seats.of_body(body)
    }

    /// One buildable.
    pub fn placed(&self, body: BodyId) -> Option<&'a Placed> {
        self.scene.bodies.placed(body)
    }

    /// Every fire, oldest first.
    pub fn fires(&self) -> impl Iterator<Item = &'a Fire> + use<'a> {
        self.scene.fires.all()
    }

    /// One stack on the ground.
    pub fn ground_stack(&self, id: StackId) -> Option<&'a GroundStack> {
        self.scene.ground.get(id)
    }

    /// Every stack on the ground.
    pub fn ground(&self) -> impl ExactSizeIterator<Item = &'a GroundStack> + use<'a> {
        self.scene.ground.all()
    }

    pub(crate) fn obstacles(self) -> Obstacles<'a, impl Fn(BodyId, Option<TargetKind>) -> bool> {
        self.scene.bodies.obstacles(self.geometry)
    }

    pub(crate) fn buildable(&self, body: BodyId) -> Result<(&'a Placed, &'a BuildableDef), Refusal> {
        let placed = self.placed(body).ok_or(Refusal::Gone)?;
        Ok((placed, self.catalog()[placed.item.id].buildable().ok_or(Refusal::Gone)?))
    }

    /// Whether a living character overlaps an upright box.
    pub(crate) fn has_character_in(&self, pose: Pose, size: Vec3) -> bool {
        let half = size / 2.0;
        let mut near = Vec::new();
        self.targets_within(pose.position, half.length() + CHARACTER_HEIGHT + CHARACTER_RADIUS, &mut near);
        near.iter().filter(|target| target.kind.is_character()).any(|target| {
            let feet = pose.local_point(target.point);
            let gap = feet.xz().distance(feet.xz().clamp(-half.xz(), half.xz()));
            gap < CHARACTER_RADIUS - TOUCH_MARGIN
                && feet.y < half.y - TOUCH_MARGIN
                && feet.y + CHARACTER_HEIGHT > TOUCH_MARGIN - half.y
        })
    }

    fn is_present(&self, body: BodyId) -> bool {
        !self.scene.bodies.is_gone(body)
    }
}

impl Geometry for View<'_> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.geometry.sweep(&sweep.ignoring(&|body, kind| !(self.is_present(body) && sweep.accepts(body, kind))))
    }

    fn targets_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        let earlier = found.len();
        self.geometry.targets_within(center, radius, found);
        found.extract_if(earlier.., |target| !self.is_present(target.body)).for_each(drop);
    }

    fn characters_within(&self, center: Vec3, radius: f32, found: &mut Vec<Target>) {
        let earlier = found.len();
        self.geometry.characters_within(center, radius, found);
        found.extract_if(earlier.., |target| !self.is_present(target.body)).for_each(drop);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.geometry.pose(body).filter(|_| self.is_present(body))
    }

    fn eye(&self, body: BodyId) -> Option<Vec3> {
        self.geometry.eye(body).filter(|_| self.is_present(body))
    }

    fn is_safe(&self, point: Vec3) -> bool {
        self.geometry.is_safe(point)
    }

    fn is_out_of_world(&self, point: Vec3) -> bool {
        self.geometry.is_out_of_world(point)
    }
}

impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("now", &self.now).finish_non_exhaustive()
    }
}

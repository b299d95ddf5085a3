//! A client's copy of an Avian server's world.

use std::collections::BTreeMap;
use std::fmt;

use avian3d::prelude::ColliderOf;
use bandolier::{BodyId, Geometry, Hit, Pose, Sweep};
use bandolier_net::{BodyState, Replica};
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::AvianShape;
use super::shape::isometry;
use crate::avian::space::{Solid, Space};
use crate::avian::sync::{self, ColliderSync};
use crate::controller::{Controller, Obstacles, StandardController};
use crate::{Body, ToBevy, ToRules};

/// What an Avian server sends once, at join. Its encoding changes with the protocol, so don't store it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AvianMap<C> {
    pub(crate) controller: C,
}

/// The world of a client that has joined an Avian server: this app's own level, and the server's bodies in view.
///
/// [`Connecting::avian`](crate::Connecting::avian) makes one. A game needs only its name, for a transport of its own.
pub struct AvianReplica<C: Controller = StandardController> {
    controller: C,
    pub(crate) space: Space,
    /// The prefab of each body that the server has sent.
    pub(crate) prefabs: BTreeMap<BodyId, Option<String>>,
    /// The id of each collider of the level.
    level: EntityHashMap<BodyId>,
    /// The level's ids count down from the top, and the server's count up.
    next_level_id: u64,
    /// `None` until the simulation starts.
    sync: Option<ColliderSync>,
}

impl<C: Controller> AvianReplica<C> {
    pub(crate) fn restart(&mut self, ecs: &mut World) {
        for (_, id) in self.level.drain() {
            self.space.remove(id);
        }
        self.sync = Some(ColliderSync::new(ecs));
        self.read_level(ecs);
    }

    /// Copies what has changed among the colliders that the server has too, and doesn't send.
    pub(crate) fn read_level(&mut self, ecs: &World) {
        let Some(sync) = &mut self.sync else { return };
        let changes = sync.changes(ecs);
        for (entity, solid) in changes.bodies {
            let rigid_body = ecs.get::<ColliderOf>(entity).map_or(entity, |of| of.body);
            let is_level = !sync::is_replicated(ecs, entity) && ecs.get::<Body>(rigid_body).is_none();
            if let Some(solid) = solid.filter(|solid| is_level && solid.blocks_walking) {
                let id = *self.level.entry(entity).or_insert_with(|| {
                    self.next_level_id -= 1;
                    BodyId(self.next_level_id)
                });
                self.space.insert(id, solid);
            } else if let Some(id) = self.level.remove(&entity) {
                self.space.remove(id);
            }
        }
        self.space.safe_zones = changes.safe_zones;
    }

    /// The bodies that the server has sent, each with its prefab.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = (BodyId, &Solid, Option<&str>)> {
        self.prefabs.iter().filter_map(|(&id, prefab)| Some((id, self.space.get(id)?, prefab.as_deref())))
    }

    fn move_to(&mut self, id: BodyId, position: Vec3) {
        self.space.edit(id, |solid| solid.origin.translation = position);
    }
}

impl<C: Controller> Replica for AvianReplica<C> {
    type Map = AvianMap<C>;
    type Shape = AvianShape;
    type Steer = C::Input;
    type Motion = C::State;

    const VERSION: u32 = C::VERSION;

    fn from_map(AvianMap { controller }: AvianMap<C>) -> Self {
        Self { controller, space: default(), prefabs: default(), level: default(), next_level_id: u64::MAX, sync: None }
    }

    fn reach(shape: &AvianShape) -> f32 {
        shape.reach()
    }

    fn put(&mut self, id: BodyId, body: &BodyState<AvianShape>) {
        self.prefabs.insert(id, body.shape.prefab.clone());
        self.space.insert(id, AvianShape::to_solid(body));
    }

    fn move_body(&mut self, id: BodyId, body: &BodyState<AvianShape>) {
        self.space.edit(id, |solid| solid.origin = isometry(body.position, body.rotation));
    }

    fn forget(&mut self, id: BodyId) {
        if self.prefabs.remove(&id).is_some() {
            self.space.remove(id);
        }
    }

    fn set_position(&mut self, id: BodyId, position: bandolier::Vec3) {
        self.move_to(id, position.to_bevy());
    }

    fn set_motion(&mut self, id: BodyId, state: C::State) {
        self.move_to(id, C::feet(&state));
    }

    fn predict(&self, state: &mut C::State, input: C::Input, speed_multiplier: f32) {
        self.controller.step(state, input, speed_multiplier, &Obstacles(&self.space));
    }

    fn position(state: &C::State) -> bandolier::Vec3 {
        C::feet(state).to_rules()
    }
}

impl<C: Controller> Geometry for AvianReplica<C> {
    fn sweep(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        self.space.sweep(sweep)
    }

    fn targets_within(&self, center: bandolier::Vec3, radius: f32, found: &mut Vec<bandolier::Target>) {
        self.space.targets_within(center, radius, found);
    }

    fn pose(&self, body: BodyId) -> Option<Pose> {
        self.space.pose(body)
    }

    fn is_safe(&self, point: bandolier::Vec3) -> bool {
        self.space.is_safe(point)
    }
}

impl<C: Controller> fmt::Debug for AvianReplica<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AvianReplica").field("space", &self.space).finish_non_exhaustive()
    }
}

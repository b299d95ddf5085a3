//! The client of an Avian server.

use bandolier_net::{Client, ClientTransport, Login, Session, quic};
use bevy::prelude::*;

use super::{ClientWorld, Connecting, Link, dial};
use crate::mirror::Mirror;
use crate::{AvianReplica, Controller, StandardController, ToRules, Walk};

impl Connecting {
    /// Dials a Bevy server that uses the [`StandardController`], with this user's saved identity and pinned servers.
    ///
    /// This app needs Avian's plugins and the same level as the server, since it predicts on its own colliders.
    pub fn avian(server: &str, login: Login) -> Result<Self, quic::Error> {
        Ok(Self::avian_over::<StandardController>(dial(server)?, login))
    }

    /// Logs in to a Bevy server whose controller is `C`, over any transport.
    pub fn avian_over<C: Controller>(transport: impl ClientTransport<AvianReplica<C>> + 'static, login: Login) -> Self {
        Self(Box::new(Link { transport: Box::new(transport), client: Client::new(login) }))
    }
}

impl<C: Controller> ClientWorld for AvianReplica<C> {
    fn steer(walk: Walk, player: EntityRef) -> C::Input {
        C::input(walk, player)
    }

    fn start(&mut self, ecs: &mut World) {
        self.restart(ecs);
    }

    fn read_ecs(&mut self, ecs: &World) {
        self.read_level(ecs);
    }

    fn mirror_bodies(session: &Session<Self>, mirror: &mut Mirror) {
        let (world, changed) = (session.world(), session.changed_bodies());
        for (id, solid, prefab) in world.bodies() {
            if session.player().body() == Some(id) {
                let entity = mirror.body(id);
                let velocity = session.motion().map_or(Vec3::ZERO, C::velocity);
                mirror.target(entity, solid.kind, solid.health);
                mirror.motion(entity, session.position(), velocity.to_rules());
            } else {
                mirror.avian_body(id, solid, prefab, mirror.everything || changed.binary_search(&id).is_ok());
            }
        }
        for &id in changed.iter().filter(|&&id| world.space.get(id).is_none()) {
            mirror.mark_body_gone(id);
        }
    }
}

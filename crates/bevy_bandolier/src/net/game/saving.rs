//! What an Avian server keeps in the world file, beyond what every game does.

use avian3d::parry::math::Pose as Isometry;
use bandolier::{BodyId, Engine, Hooks};
use bandolier_server::{LoadError, PlayerBody, Record, Save, Saved, Simulation};
use serde::{Deserialize, Serialize};

use super::{AvianGame, OfflineBody, Seat};
use crate::avian::host::buildable_solid;
use crate::avian::space::Solid;
use crate::{Controller, Health, ToBevy, ToRules};

/// A [`Persistent`](crate::Persistent) body.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBody {
    name: String,
    position: bandolier::Vec3,
    rotation: bandolier::Quat,
    health: u32,
}

impl Record for SavedBody {
    const KIND: &str = "avian_body";
    type Key = BodyId;
}

impl SavedBody {
    pub(crate) fn restore(&self, solid: &mut Solid) {
        solid.origin = crate::net::shape::isometry(self.position, self.rotation);
        solid.health.current = self.health.min(solid.health.max);
    }
}

impl<C: Controller> Simulation for AvianGame<C> {
    const NAME: &str = "bevy_bandolier";
    type Input = ();

    fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    fn last_body(&self) -> BodyId {
        self.last_id
    }

    fn tick(&mut self, hooks: &mut dyn Hooks) {
        self.run_tick(hooks);
    }

    fn pending_bodies(&self) -> &[BodyId] {
        &self.changing
    }

    fn save(&self, save: &mut Save<'_>) {
        save.players(|player| {
            let OfflineBody { feet, velocity, health } = self.body_of(player)?;
            let mut body = PlayerBody::new(feet.to_rules(), health.current);
            (body.velocity, body.max_health) = (velocity.to_rules(), health.max);
            Some(body)
        });
        save.bodies(|id| {
            let (name, solid) = (self.persistent.get(&id)?.clone(), self.bodies.space.get(id)?);
            let Isometry { translation, rotation, .. } = solid.origin;
            Some(SavedBody {
                name,
                position: translation.to_rules(),
                rotation: rotation.to_rules(),
                health: solid.health.current,
            })
        });
    }

    fn load(&mut self, saved: Saved<'_>) -> Result<(), LoadError> {
        *self = Self {
            kit: std::mem::take(&mut self.kit),
            player_health: self.player_health,
            kill_height: self.kill_height,
            last_id: saved.last_body,
            ..Self::with_controller(saved.engine, self.controller.clone())
        };
        for seat in saved.players {
            let offline = seat.body.map(|body| OfflineBody {
                feet: body.position.to_bevy(),
                velocity: body.velocity.to_bevy(),
                health: Health { current: body.health, max: body.max_health },
            });
            self.seats.insert(seat.player, Seat { name: seat.name, offline });
        }
        for it in saved.buildables {
            let whole = self.engine.catalog()[it.placed.item.id].buildable().map_or(0, |def| def.health);
            let health = Health { current: it.def.health.max(1), max: whole.max(it.def.health).max(1) };
            self.bodies.space.insert(it.body, buildable_solid(&it.placed, &it.def, health));
            self.replicated.insert(it.body, None);
        }
        for (id, body) in saved.records.all::<SavedBody>() {
            self.unclaimed.insert(body.name.clone(), (id, body));
        }
        Ok(())
    }
}

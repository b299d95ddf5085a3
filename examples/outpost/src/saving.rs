//! All that the game needs to be served, saved, recorded and replayed.

use bandolier::{BodyId, Engine, Hooks, PlayerId, Refusal, Vec3};
use bandolier_server::{Arrival, LoadError, PlayerBody, Record, Save, Saved, Simulation};
use serde::{Deserialize, Serialize};

use crate::Outpost;
use crate::game::Seat;
use crate::hills::ground_at;
use crate::valley::{Body, Form};

#[derive(Serialize, Deserialize)]
struct Zombie(Vec3, u32);

impl Record for Zombie {
    const KIND: &str = "zombie";
    type Key = BodyId;
}

#[derive(Serialize, Deserialize)]
struct Kills(u32);

impl Record for Kills {
    const KIND: &str = "kills";
    type Key = ();
}

/// What the server's own code can ask of the world.
#[derive(Debug, Serialize, Deserialize)]
pub enum Input {
    /// Gives a living player all their health back.
    Heal(PlayerId),
}

impl Simulation for Outpost {
    const NAME: &str = "outpost";
    type Input = Input;

    fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    fn last_body(&self) -> BodyId {
        BodyId(self.valley.last_id)
    }

    fn tick(&mut self, hooks: &mut dyn Hooks) {
        self.advance(hooks);
    }

    fn apply(&mut self, Input::Heal(player): Input) -> Result<(), Refusal> {
        self.heal(player, u32::MAX);
        Ok(())
    }

    fn pending_bodies(&self) -> &[BodyId] {
        &self.valley.touched
    }

    fn arrive(&mut self, Arrival { player, name, body, at, .. }: Arrival<'_>) {
        let parked = body.map(|body| Body::walking(Form::Player, ground_at(at.unwrap_or_default()), body.health));
        self.seats.insert(player, Seat { name: name.to_owned(), parked, ..Seat::default() });
    }

    fn save(&self, save: &mut Save<'_>) {
        save.players(|player| self.body_of(player).map(|body| PlayerBody::new(body.position, body.health)));
        let zombie = |id| self.valley.bodies.get(&id).filter(|body| body.shape == Form::Zombie);
        save.bodies(|id| zombie(id).map(|body| Zombie(body.position, body.health)));
        save.put(&(), &Kills(self.kills));
    }

    fn load(&mut self, saved: Saved<'_>) -> Result<(), LoadError> {
        *self = Self::new(saved.engine);
        self.valley.last_id = saved.last_body.0;
        self.kills = saved.records.get(&()).map_or(0, |Kills(kills)| kills);
        for seat in saved.players {
            let parked = seat.body.map(|body| Body::walking(Form::Player, body.position, body.health));
            self.seats.insert(seat.player, Seat { name: seat.name, parked, ..Seat::default() });
        }
        for (id, Zombie(feet, health)) in saved.records.all() {
            self.valley.bodies.insert(id, Body::walking(Form::Zombie, feet, health));
        }
        for it in saved.buildables {
            self.valley
                .bodies
                .insert(it.body, Body::still(Form::buildable(&it.placed, &it.def), it.placed.at, it.def.health));
        }
        Ok(())
    }
}

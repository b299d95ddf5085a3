//! The game as the netcode sees it, on the server and on each client.

use bandolier::{Account, BodyId, Command, Engine, PlayerId, Vec3};
use bandolier_net::{Authority, Replica};

use crate::valley::{Body, Form, Heading};
use crate::{Outpost, Valley};

impl Authority for Outpost {
    type Replica = Valley;

    fn engine(&self) -> &Engine {
        &self.engine
    }

    fn map(&self) {}

    fn join(&mut self, account: Account, name: &str) -> PlayerId {
        self.enter(account, name)
    }

    fn leave(&mut self, player: PlayerId) {
        self.exit(player);
    }

    fn name(&self, player: PlayerId) -> &str {
        self.seats.get(&player).map_or("", |seat| &seat.name)
    }

    fn submit(&mut self, player: PlayerId, command: Command) {
        self.engine.submit(player, command);
    }

    fn steer(&mut self, player: PlayerId, heading: Heading) {
        self.seats.entry(player).and_modify(|seat| seat.heading = heading);
    }

    fn respawn(&mut self, player: PlayerId) {
        self.revive(player);
    }

    fn motion(&self, id: BodyId) -> Option<Vec3> {
        Some(self.valley.bodies.get(&id)?.position)
    }

    fn body(&self, id: BodyId) -> Option<Body> {
        self.valley.bodies.get(&id).cloned()
    }

    fn bodies(&self) -> impl Iterator<Item = BodyId> {
        self.valley.bodies.keys().copied()
    }

    fn changed_bodies(&self) -> &[BodyId] {
        &self.changed
    }

    fn walkers(&self) -> impl Iterator<Item = (BodyId, Vec3)> {
        self.valley.bodies.iter().filter(|(_, body)| body.walks).map(|(&id, body)| (id, body.position))
    }
}

impl Replica for Valley {
    type Map = ();
    type Shape = Form;
    type Steer = Heading;
    type Motion = Vec3;

    fn from_map((): ()) -> Self {
        Self::default()
    }

    fn reach(form: &Form) -> f32 {
        if let Form::Buildable { size, .. } = form { size.length() / 2.0 } else { 1.0 }
    }

    fn put(&mut self, id: BodyId, body: &Body) {
        self.bodies.insert(id, body.clone());
    }

    fn forget(&mut self, id: BodyId) {
        self.bodies.remove(&id);
    }

    fn set_position(&mut self, id: BodyId, position: Vec3) {
        self.move_to(id, position);
    }

    fn set_motion(&mut self, id: BodyId, feet: Vec3) {
        self.move_to(id, feet);
    }

    fn predict(&self, feet: &mut Vec3, heading: Heading, speed_multiplier: f32) {
        *feet = self.walk(*feet, heading, speed_multiplier);
    }

    fn position(feet: &Vec3) -> Vec3 {
        *feet
    }
}

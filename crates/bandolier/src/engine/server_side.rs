//! The server's [`Side`], which carries out what players' actions ask for.

use glam::Vec3;

use crate::event::Journal;
use crate::hooks::{Answer, Referee};
use crate::inventory::StackIds;
use crate::items::BuildableDef;
use crate::player::{PlayerContext, Seats, Side, WorldEffect};
use crate::scene::{Detonation, Scene};
use crate::setup::Setup;
use crate::{Attempt, BodyId, Change, Event, Host, Placed, Player, Projectile, Refusal, Tick, View};

/// Everything but the player who acts. Other players it can only read.
pub(super) struct ServerSide<'a> {
    pub(super) setup: &'a Setup,
    pub(super) others: Seats<'a>,
    pub(super) scene: &'a mut Scene,
    pub(super) host: &'a mut dyn Host,
    pub(super) referee: Referee<'a>,
    pub(super) now: Tick,
}

/// A player with the server's side open to them, for the actions that no client predicts.
pub(super) struct ServerContext<'a> {
    pub(super) player: &'a mut Player,
    pub(super) body: BodyId,
    pub(super) feet: Vec3,
    pub(super) side: ServerSide<'a>,
}

impl ServerContext<'_> {
    /// The narrower context, for code that clients run too.
    pub(super) fn shared(&mut self) -> PlayerContext<'_> {
        let (body, feet, ServerSide { setup, now, .. }) = (self.body, self.feet, &self.side);
        PlayerContext { body, feet, setup, now: *now, player: self.player, side: &mut self.side }
    }

    pub(super) fn view(&self) -> View<'_> {
        self.side.view(self.player)
    }

    pub(super) fn eye(&self) -> Result<Vec3, Refusal> {
        self.side.host.eye(self.body).ok_or(Refusal::Absent)
    }

    /// Checks that nothing but the thing itself is between the eye and a point on it.
    pub(super) fn check_in_sight(&self, point: Vec3, thing: Option<BodyId>) -> Result<(), Refusal> {
        let cover = self.side.scene.bodies.cover(self.side.host, self.eye()?, point, |body, _| Some(body) == thing);
        if cover.is_some() { Err(Refusal::Obstructed) } else { Ok(()) }
    }
}

impl ServerSide<'_> {
    fn place(&mut self, placed: Placed) {
        let def = self.setup.catalog[placed.item.id].buildable().expect("only a buildable should be placed");
        let def = &BuildableDef { health: def.health_with(&placed.item.state), ..def.clone() };
        let body = self.host.place(&placed, def);
        self.scene.journal.emit(Event::Placed { player: placed.owner, item: placed.item.id, body, at: placed.at });
        self.scene.add_placed(body, placed, def, &self.setup.rules, self.now);
    }
}

impl Side for ServerSide<'_> {
    fn view<'a>(&'a self, player: &'a Player) -> View<'a> {
        View::new(self.setup, self.others.with(player), self.scene, self.host, self.now)
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.scene.journal
    }

    fn stack_ids(&mut self) -> &mut StackIds {
        &mut self.scene.stack_ids
    }

    fn apply(&mut self, player: &Player, effect: WorldEffect) {
        match effect {
            WorldEffect::Noise { at, radius } => self.scene.noise(self.host, at, radius),
            WorldEffect::Drop { item, count, from, reason } => {
                self.scene.drop_items(Some(player.id), (item, count), from, reason, self.host, self.now);
            }
            WorldEffect::Light(projectile) => {
                self.scene.journal.mark_changed(Change::Projectile(projectile.id));
                self.scene.cooking.insert(projectile.id, projectile);
            }
            WorldEffect::Throw(projectile) => {
                self.scene.cooking.remove(&projectile.id);
                self.scene.add_projectile(projectile, self.setup, self.now);
            }
            WorldEffect::Place(placed) => self.place(placed),
            WorldEffect::Fire(charge) => self.scene.detonations.push(Detonation::Charge { charge, player: player.id }),
            WorldEffect::Launch(body, velocity) => self.scene.detonations.push(Detonation::Launch { body, velocity }),
            WorldEffect::Hurt(damage) => self.scene.detonations.push(Detonation::Hit(Box::new(damage))),
        }
    }

    fn attempt(&mut self, player: &Player, attempt: &Attempt<'_>) -> Result<(), Refusal> {
        let view = View::new(self.setup, self.others.with(player), self.scene, self.host, self.now);
        self.referee.attempt(player, attempt, &view).map_err(|objection| self.scene.journal.object(objection))
    }

    fn edit_projectile(&mut self, thrower: &Player, projectile: &mut Projectile) {
        let view = View::new(self.setup, self.others.with(thrower), self.scene, self.host, self.now);
        self.referee.edit_projectile(thrower, projectile, &view);
    }

    fn open_call(&mut self) -> u32 {
        self.referee.log.open_call()
    }

    fn settle_call(&mut self, call: u32, live: Option<Answer>) -> Option<Answer> {
        self.referee.log.settle_call(call, live)
    }
}

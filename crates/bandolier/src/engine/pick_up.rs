//! Taking a stack from the ground, or a buildable from the world.

use glam::Vec3;

use super::server_side::ServerContext;
use crate::items::Pickup;
use crate::{Attempt, BodyId, Event, GroundStack, Item, MannequinAction, Refusal, StackId};

impl ServerContext<'_> {
    pub(super) fn pick_up(&mut self, id: StackId) -> Result<(), Refusal> {
        let GroundStack { stack, at, .. } = self.view().ground_stack(id).ok_or(Refusal::Gone)?.clone();
        self.check_within_reach(at + Vec3::Y * GroundStack::HEIGHT, 0.0, None)?;
        self.check_can_carry(&stack.item)?;
        self.shared().attempt(Attempt::PickUp { stack: &stack })?;

        let count = stack.count - self.shared().add(&stack.item, stack.count);
        self.side.scene.take_from_ground(id, count);
        let (player, item) = (self.player.id, stack.item.id);
        self.shared().emit(Event::PickedUp { player, item, count: count.into(), stack: id });
        Ok(())
    }

    pub(super) fn salvage(&mut self, body: BodyId) -> Result<(), Refusal> {
        let (placed, def) = self.view().buildable(body)?;
        match def.pickup {
            Pickup::Nobody => return Err(Refusal::Fixed),
            Pickup::Owner if !placed.belongs_to(self.player) => return Err(Refusal::NotOwned),
            Pickup::Owner | Pickup::Anyone => {}
        }
        self.check_within_reach(placed.at, def.size.length() / 2.0, Some(body))?;
        if placed.stored().next().is_some() {
            return Err(Refusal::NotEmpty);
        }
        let damage = match self.side.host.health(body) {
            Some(left) => def.health.saturating_sub(left),
            None => self.side.scene.bodies.damage(body),
        };
        let mut item = placed.item.clone();
        // With no room in its state for the damage, it would come back whole.
        item.state.set_damage(damage).map_err(|_| Refusal::NoRoom)?;
        let is_dressed = placed.mannequin.as_ref().is_some_and(|it| it.garments.iter().next().is_some());
        self.check_can_carry(&item)?;
        self.shared().attempt(Attempt::Salvage { body })?;
        if is_dressed {
            self.shared().attempt(Attempt::Mannequin { body, action: MannequinAction::Remove })?;
        }

        let salvaged = Event::Salvaged { player: self.player.id, item: item.id, body };
        self.shared().stow(item, 1);
        self.shared().emit(salvaged);
        self.side.scene.remove_placed(body, self.side.host, self.side.now);
        self.side.host.remove(body);
        Ok(())
    }

    /// Checks that a point, on a thing that extends `extent` from it, is near enough and in sight.
    pub(super) fn check_within_reach(&self, point: Vec3, extent: f32, thing: Option<BodyId>) -> Result<(), Refusal> {
        if self.eye()?.distance(point) > self.side.setup.rules.pick_up_reach + extent {
            return Err(Refusal::OutOfReach);
        }
        self.check_in_sight(point, thing)
    }

    fn check_can_carry(&self, item: &Item) -> Result<(), Refusal> {
        self.side.setup.check_can_exist(item)?;
        if self.player.inventory.has_room_for(item, &self.side.setup.catalog) { Ok(()) } else { Err(Refusal::NoRoom) }
    }
}

//! Requests in, events out.

use bandolier::items::Slot;
use bandolier::{Cell, Command, Event, Item, MannequinAction, Subject, Which};
use bevy::prelude::*;
use bevy::time::TimeSystems;

use crate::{EntityMap, ToBevy};

/// Adds a message that is still dropped after two frames while virtual time is paused.
///
/// Bevy drops old messages only after a fixed step, and there are none then. Our ticks go on regardless.
pub(crate) fn plugin<M: Message>(app: &mut App) {
    let drop_old = |time: Res<Time<Virtual>>, mut was_paused: Local<bool>, mut messages: ResMut<Messages<M>>| {
        let is_paused = time.effective_speed() == 0.0;
        // In the first paused frame Bevy does it, for the fixed step of the frame before.
        if std::mem::replace(&mut *was_paused, is_paused) && is_paused {
            messages.update();
        }
    };
    app.add_message::<M>().add_systems(First, drop_old.after(TimeSystems));
}

/// A [`LocalPlayer`](crate::LocalPlayer) asks for something. It acts once, on the next tick, at any frame rate.
///
/// If it is refused, a [`Happened`] with [`Event::Refused`] says why.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// Who asks.
    pub player: Entity,
    /// What for.
    pub intent: Intent,
}

impl Request {
    /// A request of this player.
    pub fn new(player: Entity, intent: Intent) -> Self {
        Self { player, intent }
    }
}

/// What a player can ask for: a [`bandolier::Command`], with entities in place of ids.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Intent {
    /// Take a carried item in hand.
    Equip(Which),
    /// Empty the hands.
    PutAway,
    /// Wear, throw hard, place or plunge, by what is held.
    Primary,
    /// Throw softly, or toggle the charge that a detonator is aimed at.
    Secondary,
    /// Add a [`Charge`](crate::Charge) to the held detonator's selection.
    Select(Entity),
    /// Take a [`Charge`](crate::Charge) out of that selection.
    Deselect(Entity),
    /// Take off a garment.
    TakeOff(Slot),
    /// Move a stack within the inventory, or onto an equal stack.
    Move(Which, Cell),
    /// Drop a whole stack.
    Drop(Which),
    /// Pick up a [`GroundItem`](crate::GroundItem).
    PickUp(Entity),
    /// Take a [`Buildable`](crate::Buildable) into the inventory.
    Salvage(Entity),
    /// Change a [`Mannequin`](crate::Mannequin).
    Mannequin(Entity, MannequinAction),
    /// Come back to life, with full health. The living are ignored.
    Respawn,
    /// Any command of the rules, as it is.
    Command(Command),
    /// Let go of the primary button. Send it whenever that comes up: it is never refused, and a cookable throwable or a
    /// held use waits for it.
    ReleasePrimary,
    /// The same for the secondary button.
    ReleaseSecondary,
    /// Look into a [`Chest`](crate::Chest).
    Open(Entity),
    /// Stop looking into it.
    Close,
    /// Put a carried stack into a [`Chest`](crate::Chest): at a cell, or anywhere.
    Store(Entity, Which, Option<Cell>),
    /// Take a stack out of a [`Chest`](crate::Chest): to a cell, or anywhere.
    Take(Entity, Which, Option<Cell>),
    /// Move a stack within a [`Chest`](crate::Chest).
    Arrange(Entity, Which, Cell),
}

/// Creates items in any player's inventory, before the same frame's [`Request`]s.
///
/// It is refused if they don't all fit, and always on the client of a server.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Give {
    /// Who gets them.
    pub player: Entity,
    /// What they get.
    pub item: Item,
    /// How many.
    pub count: u32,
}

impl Give {
    /// A gift to this player.
    pub fn new(player: Entity, item: impl Into<Item>, count: u32) -> Self {
        Self { player, item: item.into(), count }
    }
}

/// An event of the rules, with its ids looked up. Each comes once and in order.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Happened {
    /// The event.
    pub event: Event,
    /// The player who acted or, for harm, who caused it.
    pub actor: Option<Entity>,
    /// The body, player, projectile, fire or stack that it happened to. One that it ended is [`Gone`](crate::Gone).
    pub subject: Option<Entity>,
    /// Where, for an event that says.
    pub at: Option<Vec3>,
}

impl Happened {
    pub(crate) fn new(event: Event, map: &EntityMap) -> Self {
        let mut happened = Self { actor: None, subject: None, at: event.position().map(ToBevy::to_bevy), event };
        happened.look_up(map);
        happened
    }

    /// Fills in the entities that were not known before.
    pub(crate) fn look_up(&mut self, map: &EntityMap) {
        self.actor = self.actor.or_else(|| map.player(self.event.actor()?));
        self.subject = self.subject.or_else(|| entity_of(self.event.subject()?, map));
    }
}

fn entity_of(subject: Subject, map: &EntityMap) -> Option<Entity> {
    match subject {
        Subject::Body(body) => map.body(body),
        Subject::Player(player) => map.player(player),
        Subject::Projectile(projectile) => map.projectile(projectile),
        Subject::Stack(stack) => map.ground_stack(stack),
        Subject::Fire(fire) => map.fire(fire),
        _ => None,
    }
}

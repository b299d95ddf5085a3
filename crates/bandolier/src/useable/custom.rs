//! Useables that a game adds.

use std::fmt;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::engine::Turn;
use crate::items::{ItemDef, UseableKind};
use crate::scene::Detonation;
use crate::{
    Action, Attempt, Button, Change, Damage, DestroyReason, Event, Item, ItemState, Player, Refusal, Tick, View, finite,
};

/// A game's own useable, registered with [`Engine::add_useable`](crate::Engine::add_useable).
///
/// The engine runs its equip phase, timers, cues and cancelling as for any other. One value serves every player, so
/// anything to remember belongs in the item's state. It runs on the server only, and is not predicted.
///
/// ```
/// use bandolier::{UseContext, Useable};
///
/// struct Whistle;
///
/// impl Useable for Whistle {
///     fn commit(&self, using: &mut UseContext<'_>) {
///         using.noise(48.0);
///     }
/// }
/// ```
pub trait Useable: Send + Sync {
    /// Accepts or refuses a press. The default accepts the primary button.
    fn start(&self, using: &UseContext<'_>) -> Result<(), Refusal> {
        if using.button() == Button::Primary { Ok(()) } else { Err(Refusal::NoSuchAction) }
    }

    /// The share of `Use_Length` after which the use commits. Until then the player can cancel it at no cost.
    fn commit_percent(&self, _using: &UseContext<'_>) -> u8 {
        100
    }

    /// Runs on each tick from the press until the commit point. A cancel doesn't undo what this has done.
    fn sustain(&self, _using: &mut UseContext<'_>) {}

    /// Runs once, at the commit point.
    fn commit(&self, using: &mut UseContext<'_>);
}

/// What a [`Useable`] can see and do.
pub struct UseContext<'a> {
    turn: Turn<'a>,
    button: Button,
}

impl UseContext<'_> {
    /// Who is using it.
    pub fn player(&self) -> &Player {
        self.turn.player
    }

    /// Where their feet are.
    pub fn position(&self) -> Vec3 {
        self.turn.feet
    }

    /// Which button they pressed.
    pub fn button(&self) -> Button {
        self.button
    }

    /// The held item's definition, with any keys of the game's own.
    pub fn def(&self) -> &ItemDef {
        self.turn.held_def()
    }

    /// The held item, until the last of its stack is consumed.
    pub fn item(&self) -> Option<&Item> {
        Some(&self.turn.player.held()?.stack.item)
    }

    /// The rest of the game, and the geometry of its world.
    pub fn view(&self) -> View<'_> {
        self.turn.view()
    }

    /// Deals damage later in this tick, as [`Engine::hurt`](crate::Engine::hurt) does, credited to this player and item.
    pub fn hurt(&mut self, damage: Damage) {
        let (instigator, item) = (Some(self.turn.player.id), Some(self.turn.hand().item));
        self.turn.scene.detonations.push(Detonation::Hit(Box::new(Damage { instigator, item, ..damage })));
    }

    /// Destroys one of the held stack. When none is left at the end of the use, another of its kind is equipped.
    pub fn consume(&mut self) {
        if let Some(item) = self.turn.take_one_held() {
            self.turn.destroy(item.id, 1, DestroyReason::Consumed);
        }
    }

    /// Replaces the state of every item in the held stack. An item that counts its own uses needs `Stack_Size 1`.
    pub fn set_state(&mut self, state: ItemState) {
        let stack = self.turn.hand().stack;
        if let Some(item) = self.turn.player.inventory.item_mut(stack) {
            item.state = state;
            self.turn.touch(Change::Inventory);
        }
    }

    /// Makes a noise at the player. A NaN counts as 0.
    pub fn noise(&mut self, radius: f32) {
        self.turn.scene.noise(self.turn.host, self.turn.feet, finite::quantity(radius));
    }

    /// Emits an [`Event::Signal`], for the game to act on after the tick. A NaN counts as 0, and the limit is ±10¹⁵.
    pub fn signal(&mut self, name: &str, value: f32) {
        let (player, item) = (self.turn.player.id, self.turn.hand().item);
        self.turn.emit(Event::Signal { player, item, name: name.to_owned(), value: finite::value(value) });
    }
}

impl fmt::Debug for UseContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UseContext").field("player", &self.turn.player.id).field("button", &self.button).finish()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Started { button: Button, commit_at: Tick, ends_at: Tick },
    Committed { button: Button, ends_at: Tick },
}

fn registered<'a>(turn: &Turn<'a>) -> Option<&'a dyn Useable> {
    let Some(UseableKind::Other(name)) = &turn.held_def().useable else { return None };
    turn.setup.useables.get(name).map(AsRef::as_ref)
}

pub(super) fn press(turn: &mut Turn<'_>, button: Button) -> Result<(), Refusal> {
    let useable = registered(turn).ok_or(Refusal::NoSuchAction)?;
    let using = UseContext { turn: turn.reborrow(), button };
    useable.start(&using)?;
    let commit_percent = useable.commit_percent(&using).min(100);
    turn.attempt(Attempt::Use { item: turn.hand().item, button })?;
    let commit_at = turn.after_use_percent(commit_percent);
    turn.start_use(super::Stage::Custom(Stage::Started { button, commit_at, ends_at: turn.after_use_percent(100) }));
    Ok(())
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Idle => None,
            Self::Started { button, .. } | Self::Committed { button, .. } => Some(Action::Custom(button)),
        }
    }

    pub(super) fn tick(self, turn: &mut Turn<'_>) {
        match self {
            Self::Started { button, commit_at, .. } if turn.now < commit_at => {
                if let Some(useable) = registered(turn) {
                    useable.sustain(&mut UseContext { turn: turn.reborrow(), button });
                }
            }
            Self::Started { button, ends_at, .. } => {
                if let Some(useable) = registered(turn) {
                    useable.commit(&mut UseContext { turn: turn.reborrow(), button });
                }
                let committed = Self::Committed { button, ends_at };
                turn.set_stage(super::Stage::Custom(committed));
                committed.tick(turn);
            }
            Self::Committed { ends_at, .. } if turn.now >= ends_at => {
                turn.end_use();
                if turn.player.held().is_none() {
                    turn.draw_next();
                }
            }
            Self::Idle | Self::Committed { .. } => {}
        }
    }
}

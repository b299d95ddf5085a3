//! Useables that a game adds.

use std::fmt;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::blast::Exposure;
use crate::hooks::Answer;
use crate::items::{ItemDef, UseableKind};
use crate::player::{PlayerContext, WorldEffect};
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
    cx: PlayerContext<'a>,
    button: Button,
    /// What it has done so far in this call.
    effects: Vec<UseEffect>,
}

/// One thing that a game's useable did. Its serde names are stored in recordings, as part of a decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UseEffect {
    Hurt(Damage),
    Consume,
    SetState(ItemState),
    Noise(f32),
    Signal { name: String, value: f32 },
}

impl<'a> UseContext<'a> {
    fn new(cx: PlayerContext<'a>, button: Button) -> Self {
        Self { cx, button, effects: Vec::new() }
    }

    /// Who is using it.
    pub fn player(&self) -> &Player {
        self.cx.player
    }

    /// Where their feet are.
    pub fn position(&self) -> Vec3 {
        self.cx.feet
    }

    /// Which button they pressed.
    pub fn button(&self) -> Button {
        self.button
    }

    /// The held item's definition, with any keys of the game's own.
    pub fn def(&self) -> &ItemDef {
        self.cx.held_def()
    }

    /// The held item, until the last of its stack is consumed.
    pub fn item(&self) -> Option<&Item> {
        Some(&self.cx.player.held()?.stack.item)
    }

    /// The rest of the game, and the geometry of its world.
    pub fn view(&self) -> View<'_> {
        self.cx.view()
    }

    /// Deals damage later in this tick, as [`Engine::hurt`](crate::Engine::hurt) does, credited to this player and item.
    pub fn hurt(&mut self, damage: Damage) {
        let (instigator, item) = (Some(self.cx.player.id), Some(self.cx.hand().item));
        let damage = Damage { instigator, item, exposure: damage.exposure.filter(Exposure::is_valid), ..damage };
        self.effects.push(UseEffect::Hurt(damage.clone()));
        self.cx.apply(WorldEffect::Hurt(damage));
    }

    /// Destroys one of the held stack. When none is left at the end of the use, another of its kind is equipped.
    pub fn consume(&mut self) {
        self.effects.push(UseEffect::Consume);
        if let Some(item) = self.cx.take_one_held() {
            self.cx.destroy(item.id, 1, DestroyReason::Consumed);
        }
    }

    /// Replaces the state of every item in the held stack. An item that counts its own uses needs `Stack_Size 1`.
    pub fn set_state(&mut self, state: ItemState) {
        self.effects.push(UseEffect::SetState(state.clone()));
        let stack = self.cx.hand().stack;
        if let Some(item) = self.cx.player.inventory.item_mut(stack) {
            item.state = state;
            self.cx.mark_changed(Change::Inventory);
        }
    }

    /// Makes a noise at the player. A NaN counts as 0.
    pub fn noise(&mut self, radius: f32) {
        let radius = finite::quantity(radius);
        self.effects.push(UseEffect::Noise(radius));
        self.cx.apply(WorldEffect::Noise { at: self.cx.feet, radius });
    }

    /// Emits an [`Event::Signal`], for the game to act on after the tick. A NaN counts as 0, and the limit is ±10¹⁵.
    pub fn signal(&mut self, name: &str, value: f32) {
        let (player, item) = (self.cx.player.id, self.cx.hand().item);
        let value = finite::value(value);
        self.effects.push(UseEffect::Signal { name: name.to_owned(), value });
        self.cx.emit(Event::Signal { player, item, name: name.to_owned(), value });
    }

    fn replay(&mut self, effect: UseEffect) {
        match effect {
            UseEffect::Hurt(damage) => self.hurt(damage),
            UseEffect::Consume => self.consume(),
            UseEffect::SetState(state) => self.set_state(state),
            UseEffect::Noise(radius) => self.noise(radius),
            UseEffect::Signal { name, value } => self.signal(&name, value),
        }
    }
}

impl fmt::Debug for UseContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UseContext").field("player", &self.cx.player.id).field("button", &self.button).finish()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Idle,
    Started { button: Button, commit_at: Tick, ends_at: Tick },
    Committed { button: Button, ends_at: Tick },
}

fn registered<'a>(cx: &PlayerContext<'a>) -> Option<&'a dyn Useable> {
    let Some(UseableKind::Other(name)) = &cx.held_def().useable else { return None };
    cx.setup.useables.get(name).map(AsRef::as_ref)
}

pub(super) fn press(cx: &mut PlayerContext<'_>, button: Button) -> Result<(), Refusal> {
    let live = registered(cx).map(|useable| {
        let using = UseContext::new(cx.reborrow(), button);
        match useable.start(&using) {
            Ok(()) => Answer::UseStarted { commit_percent: useable.commit_percent(&using) },
            Err(reason) => Answer::UseRefused(reason),
        }
    });
    let commit_percent = match cx.side.decide(live) {
        Some(Answer::UseStarted { commit_percent }) => commit_percent.min(100),
        Some(Answer::UseRefused(reason)) => return Err(reason),
        _ => return Err(Refusal::NoSuchAction),
    };
    cx.attempt(Attempt::Use { item: cx.hand().item, button })?;
    let commit_at = cx.after_use_percent(commit_percent);
    cx.start_use(super::Stage::Custom(Stage::Started { button, commit_at, ends_at: cx.after_use_percent(100) }));
    Ok(())
}

/// Calls the held item's useable or, in a replay that lacks it, does what it did then.
fn call(cx: &mut PlayerContext<'_>, button: Button, method: fn(&dyn Useable, &mut UseContext<'_>)) {
    let useable = registered(cx);
    let mut using = UseContext::new(cx.reborrow(), button);
    if let Some(useable) = useable {
        method(useable, &mut using);
        let effects = using.effects;
        cx.side.decide((!effects.is_empty()).then_some(Answer::UseEffects(effects)));
    } else if let Some(Answer::UseEffects(effects)) = using.cx.side.decide(None) {
        for effect in effects {
            using.replay(effect);
        }
    }
}

impl Stage {
    pub(super) fn action(self) -> Option<Action> {
        match self {
            Self::Idle => None,
            Self::Started { button, .. } | Self::Committed { button, .. } => Some(Action::Custom(button)),
        }
    }

    pub(super) fn tick(self, cx: &mut PlayerContext<'_>) {
        match self {
            Self::Started { button, commit_at, .. } if cx.now < commit_at => {
                call(cx, button, |useable, using| useable.sustain(using));
            }
            Self::Started { button, ends_at, .. } => {
                call(cx, button, |useable, using| useable.commit(using));
                let committed = Self::Committed { button, ends_at };
                cx.set_stage(super::Stage::Custom(committed));
                committed.tick(cx);
            }
            Self::Committed { ends_at, .. } if cx.now >= ends_at => {
                cx.end_use();
                if cx.player.held().is_none() {
                    cx.draw_next();
                }
            }
            Self::Idle | Self::Committed { .. } => {}
        }
    }
}

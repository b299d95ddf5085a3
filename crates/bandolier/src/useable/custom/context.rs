//! What a game's useable can see and do. Each thing that it does is kept as a value, for replays that lack its code.

use std::fmt;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Request, Signal, Step, Use};
use crate::blast::Exposure;
use crate::items::{ItemDef, ItemId};
use crate::player::{PlayerContext, WorldEffect};
use crate::useable::throwable;
use crate::{
    BodyId, Button, Change, Damage, DestroyReason, Event, Hit, Item, ItemState, Player, Refusal, StateTooLarge, Sweep,
    Ticks, View, finite,
};

/// What a [`Useable`](crate::Useable) can see and do.
///
/// On a client that predicts it, what it does to its holder, its signals and its projectiles all show at once. Damage,
/// pushes, noise and dropped items are left to the server, and the [`view`](Self::view) has only the holder among its players.
pub struct UseContext<'a> {
    pub(super) cx: PlayerContext<'a>,
    using: Use,
    /// What it has done so far in this call.
    pub(super) effects: Vec<UseEffect>,
    pub(super) request: Request,
}

/// One thing that a game's useable did. Its serde names are stored in recordings, as part of a decision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UseEffect {
    Hurt(Damage),
    Consume,
    SetState(ItemState),
    Noise(f32),
    Signal(Signal),
    Take { item: ItemId, count: u32 },
    Give { item: Item, count: u32 },
    Throw { item: ItemId, velocity: Vec3 },
    Release,
    Cancel,
    Launch { body: BodyId, velocity: Vec3 },
}

impl<'a> UseContext<'a> {
    pub(super) fn new(cx: PlayerContext<'a>, using: Use) -> Self {
        Self { cx, using, effects: Vec::new(), request: Request::Continue }
    }

    /// Who is using it.
    pub fn player(&self) -> &Player {
        self.cx.player
    }

    /// Where their feet are.
    pub fn position(&self) -> Vec3 {
        self.cx.feet
    }

    /// Where they look from.
    pub fn eye(&self) -> Vec3 {
        self.cx.eye().unwrap_or(self.cx.feet)
    }

    /// Which button they pressed.
    pub fn button(&self) -> Button {
        self.using.button
    }

    /// The time since the press, which is 0 on its own tick.
    pub fn elapsed(&self) -> Ticks {
        self.cx.now - self.using.pressed_at
    }

    /// Whether the use still waits for a [release](crate::UsePlan::until_release).
    pub fn is_held(&self) -> bool {
        self.using.plan.is_held && self.using.step == Step::Held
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

    /// The first thing that a sweep touches, with characters where this player saw them: lag compensation.
    ///
    /// It hits characters and vehicles too, but never the player's own body. Only characters are taken back in time, by
    /// the player's [`rewind`](Player::rewind), and only those within [`Rules::rewind_range`](crate::Rules::rewind_range).
    /// A sweep that is not finite hits nothing.
    pub fn cast(&self, sweep: Sweep<'_>) -> Option<Hit> {
        let Sweep { from, direction, distance, radius, .. } = sweep;
        if !finite::is_valid(from) || distance.is_nan() {
            return None;
        }
        let (view, own, wanted) = (self.view(), self.cx.body, sweep.with_mobiles(true));
        let ignores = |body, kind| body == own || !wanted.accepts(body, kind);
        let checked = Sweep::ray(from, direction.try_normalize()?, finite::quantity(distance));
        let checked = checked.with_radius(finite::quantity(radius)).with_mobiles(true).ignoring(&ignores);
        view.scene.history.cast(&checked, self.cx.player.rewind().min(view.rules().max_rewind), &view)
    }

    /// Deals damage later in this tick, as [`Engine::hurt`](crate::Engine::hurt) does, credited to this player and item.
    pub fn hurt(&mut self, damage: Damage) {
        let (instigator, item) = (Some(self.cx.player.id), Some(self.cx.hand().item));
        let damage = Damage { instigator, item, exposure: damage.exposure.filter(Exposure::is_valid), ..damage };
        self.effects.push(UseEffect::Hurt(damage.clone()));
        self.cx.apply(WorldEffect::Hurt(damage));
    }

    /// Pushes a character or a vehicle later in this tick, as [`Engine::launch`](crate::Engine::launch) does.
    ///
    /// It is not predicted, even for the player's own body. A NaN counts as 0.
    pub fn launch(&mut self, body: BodyId, velocity: Vec3) {
        let velocity = finite::point(velocity);
        self.effects.push(UseEffect::Launch { body, velocity });
        self.cx.apply(WorldEffect::Launch(body, velocity));
    }

    /// Destroys one of the held stack. When none is left at the end of the use, another of its kind is equipped.
    pub fn consume(&mut self) {
        self.effects.push(UseEffect::Consume);
        if let Some(item) = self.cx.take_one_held() {
            self.cx.destroy(&item, 1, DestroyReason::Consumed);
        }
    }

    /// Destroys up to `count` of an item that the player carries, from as many stacks as it takes. Returns how many.
    pub fn take(&mut self, item: ItemId, count: u32) -> u32 {
        let (mut left, mut inside) = (count, Vec::new());
        while left > 0
            && let Some(stack) = self.cx.player.inventory.find(item).map(|carried| carried.stack.id)
            && let Some((found, taken)) = self.cx.player.inventory.take(stack, left.try_into().unwrap_or(u16::MAX))
        {
            left -= u32::from(taken);
            inside.extend(found.contents);
        }
        let count = count - left;
        if count > 0 {
            self.effects.push(UseEffect::Take { item, count });
            self.cx.mark_changed(Change::Inventory);
            self.cx.destroy(&item.into(), count, DestroyReason::Consumed);
            for packed in inside {
                self.cx.destroy(&packed.item(), packed.count.into(), DestroyReason::Consumed);
            }
        }
        count
    }

    /// Creates items in the player's inventory. Those that don't fit fall at their feet.
    ///
    /// It refuses a cosmetic, an unknown item, and more than 65,535 at once.
    pub fn give(&mut self, item: impl Into<Item>, count: u32) -> Result<(), Refusal> {
        let (item, stowed) = (item.into(), count.try_into().map_err(|_| Refusal::Invalid)?);
        self.cx.setup.check_can_exist(&item)?;
        if count > 0 {
            self.effects.push(UseEffect::Give { item: item.clone(), count });
            self.cx.side.journal().created(Some(self.cx.player.id), &item, count);
            self.cx.stow(item, stowed);
        }
        Ok(())
    }

    /// Launches a projectile of any throwable from where the player would throw it, credited to them.
    ///
    /// It uses nothing up, so [`take`](Self::take) the ammunition too. It refuses in a safe zone, and for an item that
    /// is not a throwable or a velocity that is not finite.
    pub fn throw(&mut self, item: ItemId, velocity: Vec3) -> Result<(), Refusal> {
        self.cx.setup.check_can_exist(&item.into())?;
        if !finite::is_valid(velocity) {
            return Err(Refusal::Invalid);
        }
        throwable::launch(&mut self.cx, item, velocity)?;
        self.effects.push(UseEffect::Throw { item, velocity });
        Ok(())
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

    /// One [record](ItemState::record) of the held item's state.
    pub fn record(&self, tag: u8) -> Option<&[u8]> {
        self.item()?.state.record(tag)
    }

    /// Sets one record of the held item's state, as [`set_state`](Self::set_state) does, and keeps the others.
    pub fn set_record(&mut self, tag: u8, data: &[u8]) -> Result<(), StateTooLarge> {
        let Some(mut state) = self.item().map(|item| item.state.clone()) else { return Ok(()) };
        state.set_record(tag, data)?;
        self.set_state(state);
        Ok(())
    }

    /// Makes a noise at the player. A NaN counts as 0.
    pub fn noise(&mut self, radius: f32) {
        let radius = finite::quantity(radius);
        self.effects.push(UseEffect::Noise(radius));
        self.cx.apply(WorldEffect::Noise { at: self.cx.feet, radius });
    }

    /// Emits an [`Event::Signal`], for the game to act on after the tick. A NaN counts as 0, and the limit is ±10¹⁵.
    pub fn signal(&mut self, name: &str, value: f32) {
        self.emit(Signal::new(name).value(value));
    }

    /// The same, for a signal that has a place, a target or witnesses.
    pub fn emit(&mut self, signal: Signal) {
        self.effects.push(UseEffect::Signal(signal.clone()));
        let (player, item) = (self.cx.player.id, self.cx.hand().item);
        // One from a recording has not been through the builder.
        let (value, at) = (finite::value(signal.value), signal.at.map(finite::point));
        let Signal { name, target, is_witnessed: witnessed, .. } = signal;
        self.cx.emit(Event::Signal { player, item, name, value, at, target, witnessed });
    }

    /// Goes on after this call as if the button had been released, if the use [waits](Self::is_held) for that.
    pub fn release(&mut self) {
        self.effects.push(UseEffect::Release);
        if self.request == Request::Continue {
            self.request = Request::Release;
        }
    }

    /// Ends the use after this call, as [cancelled](Event::UseCancelled). What it has done stays done.
    pub fn cancel(&mut self) {
        self.effects.push(UseEffect::Cancel);
        self.request = Request::Cancel;
    }

    pub(super) fn replay(&mut self, effect: UseEffect) {
        match effect {
            UseEffect::Hurt(damage) => self.hurt(damage),
            UseEffect::Consume => self.consume(),
            UseEffect::SetState(state) => self.set_state(state),
            UseEffect::Noise(radius) => self.noise(radius),
            UseEffect::Signal(signal) => self.emit(signal),
            UseEffect::Take { item, count } => _ = self.take(item, count),
            UseEffect::Give { item, count } => _ = self.give(item, count),
            UseEffect::Throw { item, velocity } => _ = self.throw(item, velocity),
            UseEffect::Release => self.release(),
            UseEffect::Cancel => self.cancel(),
            UseEffect::Launch { body, velocity } => self.launch(body, velocity),
        }
    }
}

impl fmt::Debug for UseContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UseContext").field("player", &self.cx.player.id).field("button", &self.button()).finish()
    }
}

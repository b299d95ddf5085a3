//! The hand: the equip phase that every item shares, and the way to each useable's own stages.
//!
//! A useable is a small state machine in a file of its own. Its `Stage` enum holds the ticks on which things are due,
//! `press` starts a use, and `tick` moves it on. Up to the commit point a use can be cancelled at no cost. After it,
//! the hand is locked until the use ends. All of it runs in a [`PlayerContext`], so the server and a predicting client
//! run the same code. A new useable needs a variant of [`Stage`], and then the compiler lists the matches to fill in.

pub(crate) mod buildable;
pub(crate) mod clothing;
pub(crate) mod custom;
pub(crate) mod detonator;
pub(crate) mod throwable;

use serde::{Deserialize, Serialize};

use crate::items::{Catalog, ItemDef, ItemId, UseableKind};
use crate::player::{PlayerContext, WorldEffect};
use crate::{
    Attempt, BodyId, Button, Change, Event, Millis, Player, PlayerId, PutAwayReason, Refusal, StackId, Swing, Tick,
    Which,
};

/// A held item and what it is doing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hand {
    item: ItemId,
    stack: StackId,
    since: Tick,
    own_length: Option<Millis>,
    stage: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    Equipping { ready_at: Tick },
    Clothing(clothing::Stage),
    Throwable(throwable::Stage),
    Detonator(detonator::Stage),
    Buildable(buildable::Stage),
    Custom(custom::Stage),
}

/// What a hand is doing, as far as an animation needs to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Drawing the item, for its `equip_length`.
    Equipping,
    /// Waiting for a press.
    Idle,
    /// Using it, for the [`length`](Holding::length) of that use, or longer if a cascade is.
    Using(Action),
}

/// The kinds of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Putting on a garment.
    Wear,
    /// Throwing.
    Swing(Swing),
    /// Plunging a detonator.
    Plunge,
    /// Placing a buildable.
    Place,
    /// A game's own useable.
    Custom(Button),
    /// Holding a lit throwable, which is swung this hard when the button is released.
    Cook(Swing),
}

/// The part of a [`Hand`] that other players see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Holding {
    /// What is held.
    pub item: ItemId,
    /// What it is doing.
    pub phase: Phase,
    /// When that phase began or, for a use that waited for a release, when that came.
    pub since: Tick,
    /// Whether the use waits for its button to be released.
    #[serde(default)]
    pub held: bool,
    /// The length that a game's useable chose for this use, if that is not the item's `use_length`.
    #[serde(default)]
    pub own_length: Option<Millis>,
}

impl Holding {
    /// An item that has been in this phase `since` that tick, as a client works it out from cues.
    pub fn new(item: ItemId, phase: Phase, since: Tick) -> Self {
        Self { item, phase, since, held: false, own_length: None }
    }

    /// How long the phase lasts, for pacing its animation. An idle hand has no length, and nor has a `held` use.
    pub fn length(&self, catalog: &Catalog) -> Option<Millis> {
        match self.phase {
            Phase::Equipping => Some(catalog[self.item].equip_length),
            Phase::Using(_) if !self.held => Some(self.own_length.unwrap_or(catalog[self.item].use_length)),
            Phase::Using(_) | Phase::Idle => None,
        }
    }
}

impl Hand {
    /// What is held.
    pub fn item(&self) -> ItemId {
        self.item
    }

    /// The stack that it came from, which is gone once the last of it has been thrown.
    pub fn stack(&self) -> StackId {
        self.stack
    }

    /// What it is doing.
    pub fn phase(&self) -> Phase {
        let action = match &self.stage {
            Stage::Equipping { .. } => return Phase::Equipping,
            Stage::Clothing(stage) => stage.action(),
            Stage::Throwable(stage) => stage.action(),
            Stage::Detonator(stage) => stage.action(),
            Stage::Buildable(stage) => stage.action(),
            Stage::Custom(stage) => stage.action(),
        };
        action.map_or(Phase::Idle, Phase::Using)
    }

    /// The item, its phase and when that began.
    pub fn holding(&self) -> Holding {
        let (held, own_length) = (self.held_button().is_some(), self.own_length);
        Holding { held, own_length, ..Holding::new(self.item, self.phase(), self.since) }
    }

    /// The button whose [release](crate::Command::Release) the use waits for.
    pub fn held_button(&self) -> Option<Button> {
        match self.stage {
            Stage::Throwable(stage) => stage.held_button(),
            Stage::Custom(custom::Stage::Using(using)) => using.held_button(),
            _ => None,
        }
    }

    /// The tick on which a cooked throwable goes off, while it is still in the hand.
    pub fn fuse_ends_at(&self) -> Option<Tick> {
        self.lit().map(|lit| lit.ends_at)
    }

    /// Whether the use under way may have a projectile still to throw.
    pub fn may_yet_throw(&self) -> bool {
        match self.stage {
            Stage::Throwable(stage) => !matches!(stage, throwable::Stage::Idle | throwable::Stage::Released { .. }),
            Stage::Custom(_) => self.is_busy() && !self.is_committed(),
            _ => false,
        }
    }

    pub(crate) fn lit(&self) -> Option<throwable::Lit> {
        if let Stage::Throwable(stage) = self.stage { stage.lit() } else { None }
    }

    pub(crate) fn is_just_drawn(&self, now: Tick) -> bool {
        matches!(self.stage, Stage::Equipping { .. }) && now == self.since.next()
    }

    /// Whether a use is under way.
    pub fn is_busy(&self) -> bool {
        matches!(self.phase(), Phase::Using(_))
    }

    /// Whether a use is past its commit point, so that the item can't be put away until it ends.
    pub fn is_committed(&self) -> bool {
        match &self.stage {
            // These commit as they end.
            Stage::Equipping { .. } | Stage::Clothing(_) | Stage::Buildable(_) => false,
            Stage::Throwable(stage) => stage.lit().is_some() || matches!(stage, throwable::Stage::Released { .. }),
            Stage::Detonator(stage) => matches!(stage, detonator::Stage::Plunged(_)),
            Stage::Custom(custom::Stage::Idle) => false,
            Stage::Custom(custom::Stage::Using(using)) => matches!(using.step, custom::Step::Committed { .. }),
        }
    }

    /// A detonator's selected charges, oldest first.
    pub fn selected(&self) -> &[BodyId] {
        match &self.stage {
            Stage::Detonator(detonator::Stage::Selecting(charges)) => charges,
            _ => &[],
        }
    }

    /// A plunged detonator's charges that have yet to fire, in order.
    pub fn queued(&self) -> &[BodyId] {
        match &self.stage {
            Stage::Detonator(detonator::Stage::Plunged(cascade)) => cascade.unfired(),
            _ => &[],
        }
    }

    /// The [`Event::UseStarted`] of the use under way.
    pub(crate) fn use_cue(&self, player: PlayerId) -> Option<Event> {
        let Holding { item, phase: Phase::Using(action), held, own_length, .. } = self.holding() else { return None };
        let asked = matches!(self.stage, Stage::Custom(custom::Stage::Using(using)) if using.plan.is_witnessed);
        // Whoever missed the start of a held use would see nothing of it for as long as it lasted.
        Some(Event::UseStarted { player, item, action, held, own_length, witnessed: asked || held })
    }

    /// Whether the hand may have something to do on this tick without a command.
    pub(crate) fn has_timer(&self) -> bool {
        self.phase() != Phase::Idle
    }
}

impl Player {
    pub(crate) fn check_uncommitted(&self) -> Result<(), Refusal> {
        if self.hand().is_some_and(Hand::is_committed) { Err(Refusal::Busy) } else { Ok(()) }
    }

    /// The hand, if it has finished equipping and is not busy.
    pub(crate) fn idle_hand(&self) -> Result<&Hand, Refusal> {
        let hand = self.hand().ok_or(Refusal::EmptyHands)?;
        match hand.phase() {
            Phase::Equipping => Err(Refusal::Equipping),
            Phase::Using(_) => Err(Refusal::Busy),
            Phase::Idle => Ok(hand),
        }
    }
}

impl<'a> PlayerContext<'a> {
    pub(crate) fn equip(&mut self, which: Which) -> Result<(), Refusal> {
        self.player.check_uncommitted()?;
        let carried = self.player.carried(which)?;
        let (stack, item) = (carried.stack.id, carried.stack.item.id);
        if self.player.hand().is_some_and(|hand| hand.stack == stack) {
            return Ok(());
        }
        let def = &self.setup.catalog[item];
        def.useable.as_ref().ok_or(Refusal::NotEquippable)?;
        self.attempt(Attempt::Equip { item: &carried.stack.item.clone() })?;

        self.put_away(PutAwayReason::Switched);
        let stage = Stage::Equipping { ready_at: self.now + def.equip_length.timer() };
        let status = &mut self.player.status;
        status.hand = Some(Hand { item, stack, since: self.now, own_length: None, stage });
        status.counters.equips = status.counters.equips.wrapping_add(1);
        self.mark_changed(Change::Status);
        self.emit(Event::Equipped { player: self.player.id, item });
        Ok(())
    }

    pub(crate) fn press(&mut self, button: Button) -> Result<(), Refusal> {
        match self.player.idle_hand()?.stage {
            Stage::Equipping { .. } => Err(Refusal::Equipping),
            Stage::Clothing(_) => clothing::press(self, button),
            Stage::Throwable(_) => throwable::press(self, button),
            Stage::Detonator(_) => detonator::press(self, button),
            Stage::Buildable(_) => buildable::press(self, button),
            Stage::Custom(_) => custom::press(self, button),
        }
    }

    /// A button that no use waits for changes nothing, so a game can report every one that comes up.
    pub(crate) fn release(&mut self, button: Button) {
        let Some(hand) = self.player.hand().filter(|hand| hand.held_button() == Some(button)) else { return };
        match hand.stage {
            Stage::Throwable(stage) => stage.start_swing(self),
            Stage::Custom(custom::Stage::Using(using)) => using.release(self),
            _ => {}
        }
    }

    pub(crate) fn run_timers(&mut self) {
        self.finish_equipping();
        let Some(hand) = self.player.hand() else { return };
        match &hand.stage {
            Stage::Equipping { .. } | Stage::Detonator(detonator::Stage::Selecting(_)) => {}
            Stage::Detonator(detonator::Stage::Plunged(cascade)) => cascade.clone().tick(self),
            &Stage::Clothing(stage) => stage.tick(self),
            &Stage::Throwable(stage) => stage.tick(self),
            &Stage::Buildable(stage) => stage.tick(self),
            &Stage::Custom(stage) => stage.tick(self),
        }
    }

    /// Runs before commands too, so that a press on the very tick that the phase ends is accepted.
    pub(crate) fn finish_equipping(&mut self) {
        let Some(&Hand { item, stage: Stage::Equipping { ready_at }, .. }) = self.player.hand() else { return };
        if self.now >= ready_at {
            self.become_idle();
            self.emit(Event::Ready { player: self.player.id, item });
        }
    }

    pub(crate) fn put_away(&mut self, reason: PutAwayReason) {
        self.player.put_away(reason, self.side.journal());
    }

    fn hand(&self) -> &Hand {
        self.player.hand().expect("a useable should only run while it is held")
    }

    fn hand_mut(&mut self) -> &mut Hand {
        self.player.status.hand.as_mut().expect("a useable should only run while it is held")
    }

    fn held_def(&self) -> &'a ItemDef {
        &self.setup.catalog[self.hand().item]
    }

    /// The tick on which this share of a use that starts now has passed.
    fn after_use_percent(&self, percent: u8) -> Tick {
        self.now + self.held_def().use_length.percent(percent).timer()
    }

    fn set_stage(&mut self, stage: Stage) {
        self.hand_mut().stage = stage;
        self.mark_changed(Change::Status);
    }

    fn become_idle(&mut self) {
        (self.hand_mut().since, self.hand_mut().own_length) = (self.now, None);
        self.set_stage(match self.held_def().useable {
            Some(UseableKind::Clothing) => Stage::Clothing(clothing::Stage::Idle),
            Some(UseableKind::Throwable) => Stage::Throwable(throwable::Stage::Idle),
            Some(UseableKind::Detonator) => Stage::Detonator(detonator::Stage::Selecting(Vec::new())),
            Some(UseableKind::Buildable) => Stage::Buildable(buildable::Stage::Idle),
            Some(UseableKind::Other(_)) | None => Stage::Custom(custom::Stage::Idle),
        });
    }

    fn start_use(&mut self, stage: Stage) {
        let plan = if let Stage::Custom(custom::Stage::Using(using)) = stage { Some(using.plan) } else { None };
        let own_length = plan.map(|plan| plan.length).filter(|&length| length != self.held_def().use_length);
        (self.hand_mut().since, self.hand_mut().own_length) = (self.now, own_length);
        self.set_stage(stage);
        let counters = &mut self.player.status.counters;
        counters.uses = counters.uses.wrapping_add(1);
        if let Some(cue) = self.hand().use_cue(self.player.id) {
            self.emit(cue);
        }
    }

    /// Moves a use that has waited for its button on to its timed part.
    fn release_into(&mut self, stage: Stage) {
        self.hand_mut().since = self.now;
        self.set_stage(stage);
        if let Phase::Using(action) = self.hand().phase() {
            self.emit(Event::Released { player: self.player.id, item: self.hand().item, action });
        }
    }

    fn make_use_noise(&mut self) {
        self.apply(WorldEffect::Noise { at: self.feet, radius: self.setup.rules.use_noise });
    }

    fn end_use(&mut self) {
        self.become_idle();
        self.emit(Event::UseEnded { player: self.player.id, item: self.hand().item });
    }

    fn cancel_use(&mut self) {
        self.become_idle();
        self.emit(Event::UseCancelled { player: self.player.id, item: self.hand().item });
    }

    /// Stops a use that turned out to be impossible at its commit point. The item stays in hand.
    fn abandon_use(&mut self, reason: Refusal) {
        self.cancel_use();
        self.refuse(reason);
    }

    /// After an item is used up: equips afresh the rest of its stack, or else another of its kind, or else nothing.
    fn draw_next(&mut self) {
        let next = self.player.carried(self.hand().item.into()).map(|carried| carried.stack.id);
        self.put_away(PutAwayReason::Consumed);
        if let Ok(stack) = next
            && let Err(reason) = self.equip(stack.into())
        {
            self.refuse(reason);
        }
    }
}

//! Everything that changes a game from outside, as values that can be logged.
//!
//! Each [`Input`] has a method on [`Game`], which logs it and does the work. [`Game::apply`] calls that method, so a
//! replay of the log takes the same path as the match did.

use bandolier::items::ItemDef;
use bandolier::{
    Account, BodyId, Change, Command, Edit, HandedBack, Item, Placed, PlayerId, Profile, Refusal, StackId, TargetKind,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Game;
use crate::{Block, Character, Motion, Steer};

/// Something from outside that changes a [`Game`]. Its serde names are stored in recordings, and never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// A player comes online under a name, or replaces their own earlier login.
    Join(Account, String),
    /// A player goes offline, and their body leaves the world once it has [lingered](bandolier::Rules::linger).
    Leave(PlayerId),
    /// A player asks the rules for something.
    Command(PlayerId, Command),
    /// A player's movement input changes.
    Steer(PlayerId, Steer),
    /// A dead player asks to live again. The living are ignored.
    Respawn(PlayerId),
    /// A player gets this many of an item.
    Give(PlayerId, Item, u32),
    /// A player's profile is replaced.
    Profile(PlayerId, Box<Profile>),
    /// Game code changes items, or deals damage: [`Game::edit`].
    Edit(Box<Edit>),
    /// [`Game::heal`].
    Heal(BodyId, u32),
    /// [`Game::teleport`].
    Teleport(BodyId, Vec3),
    /// [`Game::add_character`].
    AddCharacter(Box<Character>),
    /// [`Game::add_block`].
    AddBlock(Block),
    /// [`Game::build`].
    Build(Box<Placed>, Option<Vec3>),
    /// [`Game::remove`].
    Remove(BodyId),
}

#[derive(Debug, Default)]
pub(super) struct InputLog {
    is_on: bool,
    pending: Vec<Input>,
    last_tick: Vec<Input>,
}

impl InputLog {
    pub(super) fn note(&mut self, input: impl FnOnce() -> Input) {
        if self.is_on {
            self.pending.push(input());
        }
    }

    pub(super) fn end_tick(&mut self) {
        std::mem::swap(&mut self.pending, &mut self.last_tick);
        self.pending.clear();
    }
}

impl Game {
    /// Applies an input. No value can make it panic. What a player sends is never refused here, but by an event.
    pub fn apply(&mut self, input: Input) -> Result<(), Refusal> {
        match input {
            Input::Join(account, name) => _ = self.join(account, &name),
            Input::Leave(player) => self.leave(player),
            Input::Command(player, command) => self.submit(player, command),
            Input::Steer(player, steer) => self.steer(player, steer),
            Input::Respawn(player) => self.respawn(player),
            Input::Give(player, item, count) => self.give(player, item, count)?,
            Input::Profile(player, profile) => self.set_profile(player, *profile)?,
            Input::Edit(edit) => self.edit(*edit)?,
            Input::Heal(body, amount) => self.heal(body, amount),
            Input::Teleport(body, feet) => self.teleport(body, feet)?,
            Input::AddCharacter(character) => _ = self.add_character(*character)?,
            Input::AddBlock(block) => _ = self.add_block(block)?,
            Input::Build(placed, size) => _ = self.build(*placed, size).map_err(|_| Refusal::Invalid)?,
            Input::Remove(body) => self.remove(body)?,
        }
        Ok(())
    }

    /// Queues a player's command for the next tick. A refusal comes as an event.
    pub fn submit(&mut self, player: PlayerId, command: Command) {
        self.log.note(|| Input::Command(player, command));
        self.engine.submit(player, command);
    }

    /// Creates items in a player's inventory: all of them, or none.
    pub fn give(&mut self, player: PlayerId, item: impl Into<Item>, count: u32) -> Result<(), Refusal> {
        let item = item.into();
        self.log.note(|| Input::Give(player, item.clone(), count));
        self.engine.give(player, item, count)
    }

    /// Replaces a player's profile. An unknown player is ignored.
    pub fn set_profile(&mut self, player: PlayerId, profile: Profile) -> Result<(), Refusal> {
        let profile = Box::new(profile);
        self.log.note(|| Input::Profile(player, profile.clone()));
        match self.engine.apply(Edit::Profile { player, profile }) {
            Err(Refusal::Absent) => Ok(()),
            outcome => outcome,
        }
    }

    /// Makes an edit to the rules' state, as [`Engine::apply`](bandolier::Engine::apply) does, and logs it.
    pub fn edit(&mut self, edit: Edit) -> Result<(), Refusal> {
        self.log.note(|| Input::Edit(Box::new(edit.clone())));
        self.engine.apply(edit)
    }

    /// Creates a stack on the ground, through an [`Edit::AddToGround`].
    pub fn add_to_ground(&mut self, item: impl Into<Item>, count: u16, at: Vec3) -> Result<StackId, Refusal> {
        self.edit(Edit::AddToGround { item: item.into(), count, at })?;
        match self.engine.pending_changes().last() {
            Some(&Change::Ground(stack)) => Ok(stack),
            _ => unreachable!("the new stack should be the latest change"),
        }
    }

    /// Gives a living character health, up to its most. Any other body is ignored.
    pub fn heal(&mut self, body: BodyId, amount: u32) {
        self.log.note(|| Input::Heal(body, amount));
        self.world.heal(body, amount);
    }

    /// Puts a character's feet at a point, at rest. If that is inside something, the next tick moves it out.
    pub fn teleport(&mut self, body: BodyId, feet: Vec3) -> Result<(), Refusal> {
        self.log.note(|| Input::Teleport(body, feet));
        self.world.character(body).ok_or(Refusal::Gone)?;
        if !feet.is_finite() {
            return Err(Refusal::Invalid);
        }
        self.world.set_motion(body, Motion::at(self.world.unburied(feet)));
        self.engine.unstick(body);
        Ok(())
    }

    /// Adds a zombie or an animal. If it is inside something, the next tick moves it out.
    pub fn add_character(&mut self, character: Character) -> Result<BodyId, Refusal> {
        self.log.note(|| Input::AddCharacter(Box::new(character)));
        if !matches!(character.kind, TargetKind::Zombie | TargetKind::Animal) {
            return Err(Refusal::Invalid);
        }
        let body = self.world.add_character(character);
        self.engine.unstick(body);
        Ok(body)
    }

    /// Adds a solid, a vehicle, a resource or an object. For a buildable, see [`build`](Self::build).
    pub fn add_block(&mut self, block: Block) -> Result<BodyId, Refusal> {
        self.log.note(|| Input::AddBlock(block));
        if block.kind.is_some_and(TargetKind::is_character) {
            return Err(Refusal::Invalid);
        }
        Ok(self.world.add_block(block))
    }

    /// Creates a buildable in both the world and the rules. `size` replaces its item's own.
    ///
    /// It is handed back if [`Engine::add_placed`](bandolier::Engine::add_placed) won't take it.
    pub fn build(&mut self, placed: Placed, size: Option<Vec3>) -> Result<BodyId, HandedBack<Placed>> {
        self.log.note(|| Input::Build(Box::new(placed.clone()), size));
        let (body, Placed { at, yaw, .. }, item) = (self.world.next_id(), &placed, placed.item.id);
        let def = self.engine.catalog().get(item).and_then(ItemDef::buildable);
        let block = def.map(|def| Block {
            size: size.unwrap_or(def.size),
            health: def.health_with(&placed.item.state),
            ..Block::buildable(def, *at).turned(*yaw)
        });
        self.engine.add_placed(body, placed)?;
        self.world.put_block(body, block.expect("the rules should take only buildables"));
        Ok(body)
    }

    /// Removes any body but a player's. A buildable breaks, and whatever rested on the body falls.
    pub fn remove(&mut self, body: BodyId) -> Result<(), Refusal> {
        self.log.note(|| Input::Remove(body));
        if self.engine.player_of_body(body).is_some() {
            return Err(Refusal::Invalid);
        }
        let block = self.world.block(body).map(|block| block.center);
        let at = block.or(self.world.character(body).map(|it| it.motion.position)).ok_or(Refusal::Gone)?;
        self.world.remove_body(body);
        self.engine.report_destroyed(body, at);
        Ok(())
    }

    /// Starts keeping each tick's [`inputs`](Self::inputs).
    pub fn log_inputs(&mut self) {
        self.log.is_on = true;
    }

    /// The inputs that were applied before the last tick, once [`log_inputs`](Self::log_inputs) has been called.
    pub fn inputs(&self) -> &[Input] {
        &self.log.last_tick
    }

    /// Those that have been applied since the last tick.
    pub fn pending_inputs(&self) -> &[Input] {
        &self.log.pending
    }
}

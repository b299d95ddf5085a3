//! Playing a file's steps: each becomes an [`Input`] when its tick comes.

mod act;
mod legs;
mod litter;
mod refusals;

use std::collections::VecDeque;

use bandolier::{Account, Action, Button, Command, Event, Hooks, PlayerId, Tick};
use bandolier_dat::Lines;
use glam::Vec3;

use self::act::Act;
use self::legs::Legs;
use self::litter::Litter;
use self::refusals::Tracer;
pub use self::refusals::{RefusedStep, StepSource};
use super::error::Fault;
use super::format::{File, text};
use super::items::Items;
use super::{Map, Names};
use crate::{Game, Input};

/// The steps of a scenario that are still to come.
///
/// [`tick`](Self::tick) plays them straight into a game. To play them through clients instead, send each player's
/// [`inputs`](Self::inputs) and let the script [`observe`](Self::observe) the server's game after each of its ticks.
#[derive(Debug)]
pub struct Script {
    actors: Vec<Actor>,
    scene: Scene,
    tracer: Tracer,
    chat: Vec<Chat>,
    last_tick: Tick,
}

/// What a `chat` step types. It is no input to a game, but a server's own code may answer it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Chat {
    /// Who types it.
    pub player: PlayerId,
    /// The line. One that starts with `/` is a command.
    pub text: String,
    /// Whether they count as an admin for this line.
    pub is_admin: bool,
}

/// What steps refer to.
#[derive(Debug)]
struct Scene {
    names: Names,
    litter: Litter,
}

#[derive(Debug, Default)]
struct Actor {
    steps: VecDeque<Step>,
    legs: Legs,
    /// For each primary press that the game has yet to run, the name of what it places.
    presses: VecDeque<Option<String>>,
    pressed: Option<String>,
    placing: Option<String>,
    last_button: Option<Button>,
}

#[derive(Debug)]
struct Step {
    tick: Tick,
    /// Its turn among everyone's steps.
    order: usize,
    act: Act,
    source: StepSource,
}

impl Script {
    /// Also brings online everyone who doesn't join later.
    pub(super) fn new(file: &File, source: &str, items: &mut Items, map: &mut Map) -> Result<Self, Fault> {
        let missing = || Fault::of_file("missing key `seconds`, which says how long the scenario runs");
        let mut last_tick = file.seconds.ok_or_else(missing)?.0;
        let mut actors: Vec<_> = file.players().map(|_| Actor::default()).collect();
        let lines = Lines::new(source);
        for (order, step) in file.steps_in_order().into_iter().enumerate() {
            let seat = map.game.engine.enroll(Account::named(text(&step.player)));
            let (steps, act) = (&mut actors[seat.0 as usize].steps, Act::new(step.action.get_ref(), items)?);
            let tick = earliest(steps, &act, step.time.get_ref().0);
            last_tick = last_tick.max(tick);
            steps.push_back(Step { tick, order, act, source: StepSource::new(step, source, &lines) });
        }
        for (player, actor) in file.players().zip(&actors) {
            if !actor.steps.front().is_some_and(|step| matches!(step.act, Act::Join { late: true })) {
                map.game.join(Account::named(text(&player.name)), text(&player.name));
            }
        }
        map.game.log_inputs();
        let scene = Scene { names: map.names.clone(), litter: Litter::new(&map.game.engine) };
        Ok(Self { actors, scene, tracer: Tracer::default(), chat: Vec::new(), last_tick })
    }

    /// The last tick to run, counting from 0.
    pub fn last_tick(&self) -> Tick {
        self.last_tick
    }

    /// The map's names, and those of what steps have placed so far.
    pub fn names(&self) -> &Names {
        &self.scene.names
    }

    /// The step behind each refusal of the last tick: first those that [`tick`](Self::tick) returned, then the game's.
    pub fn refusals(&self) -> &[RefusedStep] {
        &self.tracer.refused
    }

    /// Applies the steps that are due, in file order, and runs one tick. Returns the `give` steps that found no room.
    pub fn tick(&mut self, game: &mut Game) -> Vec<Event> {
        self.tick_with(game, &mut ())
    }

    /// The same, under hooks.
    pub fn tick_with(&mut self, game: &mut Game, hooks: &mut dyn Hooks) -> Vec<Event> {
        let (now, mut refusals) = (game.engine.now(), Vec::new());
        let seats = (0..).map(PlayerId).zip(&self.actors);
        let mut due: Vec<_> = seats
            .flat_map(|(player, actor)| {
                actor.steps.iter().take_while(|step| step.tick <= now).map(move |step| (step.order, player))
            })
            .collect();
        due.sort_unstable();
        let mut refused_steps = Vec::new();
        for (_, player) in due {
            let step = self.actors[player.0 as usize].steps.front().map(|step| step.source.clone());
            if let Some(Err(reason)) = self.next_step(player, feet(game, player), game).map(|it| game.apply(it)) {
                refusals.push(Event::refused(player, reason));
                refused_steps.push(RefusedStep { step, limit: None });
            }
        }
        for (player, actor) in (0..).map(PlayerId).zip(&mut self.actors) {
            if let Some(steer) = actor.legs.change(|| feet(game, player)) {
                _ = game.apply(Input::Steer(player, steer));
            }
        }
        game.tick_with(hooks);
        self.observe(game);
        self.tracer.refused.splice(..0, refused_steps);
        refusals
    }

    /// Takes the lines that `chat` steps have typed since the last call.
    pub fn take_chat(&mut self) -> Vec<Chat> {
        std::mem::take(&mut self.chat)
    }

    /// Takes what one player does up to their own tick `now`, believing that they stand at `feet`.
    pub fn inputs(&mut self, player: PlayerId, now: Tick, feet: Vec3, game: &Game) -> Vec<Input> {
        let (seat, mut inputs) = (player.0 as usize, Vec::new());
        while self.actors.get(seat).and_then(|actor| actor.steps.front()).is_some_and(|step| step.tick <= now) {
            inputs.extend(self.next_step(player, feet, game));
        }
        let steer = self.actors.get_mut(seat).and_then(|actor| actor.legs.change(|| feet));
        inputs.extend(steer.map(|steer| Input::Steer(player, steer)));
        inputs
    }

    /// Learns from the tick that just ran what lies on the ground, and which bodies the named presses placed.
    pub fn observe(&mut self, game: &Game) {
        self.scene.litter.observe(&game.engine);
        self.tracer.observe(game);
        // Of several presses in one tick, it is the first that starts a use.
        let pressers = game.inputs().iter().filter_map(|input| match input {
            Input::Command(player, Command::Primary) => Some(player.0 as usize),
            _ => None,
        });
        let names: Vec<_> =
            pressers.filter_map(|it| Some((it, self.actors.get_mut(it)?.presses.pop_front()?))).collect();
        for (seat, name) in names.into_iter().rev() {
            self.actors[seat].pressed = name;
        }
        for event in game.events() {
            let Some(actor) = event.actor().and_then(|player| self.actors.get_mut(player.0 as usize)) else { continue };
            match *event {
                Event::UseStarted { action: Action::Place, .. } => actor.placing = actor.pressed.take(),
                Event::Placed { body, .. } => {
                    if let Some(name) = actor.placing.take() {
                        self.scene.names.insert(body, &name);
                    }
                }
                _ => {}
            }
        }
    }

    fn next_step(&mut self, player: PlayerId, feet: Vec3, game: &Game) -> Option<Input> {
        let actor = &mut self.actors[player.0 as usize];
        let Step { act, source, .. } = actor.steps.pop_front()?;
        if let Act::Primary { places } = &act {
            actor.presses.push_back(places.clone());
            actor.last_button = Some(Button::Primary);
        } else if let Act::Command(Command::Secondary) = act {
            actor.last_button = Some(Button::Secondary);
        }
        if let Act::Chat { text, is_admin } = &act {
            self.chat.push(Chat { player, text: text.clone(), is_admin: *is_admin });
        }
        let button = actor.last_button.unwrap_or(Button::Primary);
        let input = act.perform(game.engine.player(player)?, feet, &mut actor.legs, button, &self.scene, game)?;
        if let Input::Command(_, command) = input {
            self.tracer.note_sent(player, command, source);
        }
        Some(input)
    }
}

/// A game queues commands for its tick but applies other inputs at once. To keep a player's steps in order, one of
/// those that follows a command on the same tick waits for the next, and so do the steps behind it.
fn earliest(earlier: &VecDeque<Step>, act: &Act, written: Tick) -> Tick {
    let tick = earlier.back().map_or(written, |step| step.tick.max(written));
    let same_tick = earlier.iter().rev().take_while(|step| step.tick == tick);
    let overtakes =
        act.is_immediate() && same_tick.take_while(|it| !it.act.is_immediate()).any(|it| it.act.is_queued());
    if overtakes { tick.next() } else { tick }
}

fn feet(game: &Game, player: PlayerId) -> Vec3 {
    game.character(player).map_or(Vec3::ZERO, |character| character.motion.position)
}
